//! The senses in which a protocol can be asked to stabilize, and which of them go together.

use selfstab_base::{Error, Fail, by_name, named};
use serde::{Deserialize, Serialize};

use crate::{Demon, Expr, Fairness, Goal, Liveness, Lowering, Protocol, Scheduler};

/// What the runs from a start have to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stabilization {
    /// The legal states are closed, and every run gets there (Dijkstra).
    #[default]
    Strong,
    /// The legal states are closed, and from every state some run gets there (after Gouda).
    Weak,
    /// Every run is legal from some point on (after Burns, Gouda and Miller).
    Pseudo,
}

named!(Stabilization, "stabilization", {
    Strong => "strong",
    Weak => "weak",
    Pseudo => "pseudo",
}, from_name);

/// The part of a question that is not in the file: which runs count, and what they have to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notion {
    /// Which endless runs count.
    #[serde(default, with = "by_name")]
    pub fairness: Fairness,
    /// What they have to do.
    #[serde(default, with = "by_name", skip_serializing_if = "is_strong")]
    pub stabilization: Stabilization,
    /// Runs start only where at most this many machines differ from some legal state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub faults: Option<usize>,
    /// The model in which the file is run. The protocol that is asked about has been lowered for it.
    #[serde(flatten)]
    pub lowering: Lowering,
}

fn is_strong(stabilization: &Stabilization) -> bool {
    *stabilization == Stabilization::Strong
}

impl From<Fairness> for Notion {
    fn from(fairness: Fairness) -> Self {
        Self { fairness, ..Self::default() }
    }
}

impl Notion {
    /// What it asks beyond a fairness, such as ", at most 2 faults, weak stabilization".
    pub fn qualifiers(self) -> String {
        let faults =
            self.faults.map(|it| format!(", at most {it} fault{}", if it == 1 { "" } else { "s" }));
        let sense = self.sense().map(|it| format!(", {it}"));
        [self.lowering.qualifiers()].into_iter().chain(faults).chain(sense).collect()
    }

    /// The name of its sense of stabilization, unless that is Dijkstra's.
    pub fn sense(self) -> Option<&'static str> {
        Self { stabilization: self.stabilization, ..Self::default() }.refinement()
    }

    /// Whether a state that recurs in a run that counts takes each of its steps again and again. Such
    /// a run ends up among states that no step leaves. Under the random demon that has probability 1.
    pub fn takes_every_step(self, demon: Demon) -> bool {
        self.fairness == Fairness::Gouda || demon == Demon::Random
    }

    /// Whether some states of `protocol` may be no starts.
    pub fn narrows_starts(self, protocol: &Protocol) -> bool {
        self.faults.is_some() || protocol.goal().start != Expr::TRUE || protocol.is_unbounded()
    }

    /// Refuses a combination with `protocol` and `demon` that has no meaning.
    pub fn suits(self, protocol: &Protocol, demon: Demon) -> Result<(), Error> {
        let goal = protocol.goal();
        if !self.lowering.is_plain() && self.lowering != goal.lowering {
            return Err(Error::defect(
                "the protocol was not lowered for the model that is asked about",
            ));
        }
        let asks_of_legal_runs =
            goal.liveness != Liveness::Unspecified || !goal.responses.is_empty();
        let shared =
            protocol.declarations().iter().find(|own| own.is_shared && own.channel.is_none());
        Err(Error::unsupported(match (self.stabilization, shared) {
            (_, Some(shared)) if !Scheduler::of(demon).is_single() => format!(
                "`shared var {}` needs the central demon, or the random one: under the {demon} demon two machines \
                 could write it in one step",
                shared.name
            ),
            _ if protocol.has_liars() && self.takes_every_step(demon) => format!(
                "{} has no meaning among Byzantine machines: it would make a liar tell every lie in turn",
                if demon == Demon::Random { "the random demon" } else { "Gouda's fairness" }
            ),
            (Stabilization::Weak, _) if protocol.has_liars() => {
                "weak stabilization has no meaning among Byzantine machines: it asks only for some \
                 run, so the liars would help"
                    .to_owned()
            }
            _ if self.faults.is_some() && protocol.is_unbounded() => {
                "a bound on the faults does not go with unbounded variables: faults strike every \
                 legal state, and there may be endlessly many"
                    .to_owned()
            }
            (Stabilization::Weak, _) if self.fairness != Fairness::None => format!(
                "weak stabilization asks only for some run, so {} fairness has no meaning for it",
                self.fairness
            ),
            (Stabilization::Pseudo, _) if asks_of_legal_runs => {
                "pseudo-stabilization has no closed set of legal states, so it gives no meaning \
                 to `live` or `silent`"
                    .to_owned()
            }
            _ => return Ok(()),
        }))
    }

    /// Refuses to ask for a time where there is none.
    pub fn has_times(self) -> Result<(), Error> {
        Err(Error::unsupported(match self.stabilization {
            Stabilization::Strong => return Ok(()),
            Stabilization::Weak => {
                "weak stabilization has no worst time: only some runs have to get legal"
            }
            Stabilization::Pseudo => {
                "pseudo-stabilization has no worst time: a run may leave the legal states \
                 again after any number of steps"
            }
        }))
    }
}

impl Goal {
    /// What a start has to meet under `notion`, beside being near a legal state if that bounds the faults.
    pub fn start_under(&self, notion: Notion) -> &Expr {
        if notion.faults.is_some() { &self.start_after_faults } else { &self.start }
    }
}
