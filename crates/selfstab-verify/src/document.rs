//! A certificate as it is stored. Fields that the checker does not know are ignored, and are no
//! part of what it confirms.

use std::io::Read;

use selfstab_base::Budget;
use selfstab_graph::Shape;
use selfstab_lang::Params;
use selfstab_state::{Declaration, Feature, Features, Move, NONE, Protocol, Trace};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::constants::Constants;
use crate::diagrams::{Diagrams, Expected};
use crate::error::ensure;
use crate::names::shift;
use crate::{BYTES_PER_CHARACTER, Lemma, Over, Patterns, Ranks, Unit, VerifyError, packing};

/// The `format` that this checker reads.
const FORMAT: u64 = 1;

/// The most bytes that a packed trace may unpack to.
const MAX_PACKED_TRACE: u64 = 1 << 26;

/// What every certificate is about.
#[derive(Deserialize)]
pub(crate) struct Subject {
    pub algorithm: Option<String>,
    pub protocol: String,
    pub demon: String,
    pub fairness: Option<String>,
    pub stabilization: Option<String>,
    pub faults: Option<usize>,
    pub atomicity: Option<String>,
    pub byzantine: Option<usize>,
    pub graph: Option<StoredGraph>,
    pub over: Option<Over>,
    /// In a row of `table --by`: the shape of the graphs that it is about.
    #[serde(default)]
    pub by: Shape,
}

#[derive(Deserialize)]
pub(crate) struct StoredGraph {
    pub graph6: String,
    #[serde(default)]
    pub params: Params,
}

/// The verdict on one instance, with its evidence.
#[derive(Deserialize)]
pub(crate) struct Case {
    pub params: Params,
    pub verdict: String,
    pub violation: Option<String>,
    pub trace: Option<StoredTrace>,
    pub packed_trace: Option<String>,
    /// For unbounded variables: those of the truncation that the ranking is about.
    pub bounds: Option<selfstab_state::Bounds>,
    pub ranking: Option<Ranking>,
    #[serde(default)]
    pub times: Vec<Time>,
    pub rounds: Option<Time>,
    #[serde(default)]
    pub expected: Vec<Expected>,
    /// In a claim about many graphs: the one that this case is on, or else a case for each.
    pub graph: Option<StoredGraph>,
    #[serde(default)]
    pub members: Vec<Case>,
}

/// The least value of a parameter that stabilizes, with a case for each value up to it.
#[derive(Deserialize)]
pub(crate) struct Least {
    pub least: String,
    pub params: Params,
    pub searched: Vec<i64>,
    pub min_k: Option<i64>,
    pub stable_from: Option<i64>,
    pub cases: Vec<Case>,
    /// The windows of every k from `stable_from` on, or from after the cases that start there.
    pub windows: Option<Vec<WindowRanks>>,
    /// In place of the windows from its floor up.
    pub patterns: Option<Patterns>,
    /// In place of all the windows.
    pub lemma: Option<Lemma>,
}

/// That every size stabilizes.
#[derive(Deserialize)]
pub(crate) struct EveryN {
    pub params: Params,
    pub verdict: String,
    pub from_n: i64,
    pub every_n: Vec<crate::every_n::LineProof>,
    /// The sizes that those do not cover.
    pub small: Vec<Case>,
}

/// A worst time: a run that takes it, and ranks that bound every run.
#[derive(Deserialize)]
pub(crate) struct Time {
    pub unit: Unit,
    pub count: u64,
    /// Without one, the count is only a bound.
    pub run: Option<StoredTrace>,
    /// Where the verdict's ranking lists the states, steps and moves have ranks, and rounds may have diagrams.
    pub ranks: Option<Ranks>,
    pub diagrams: Option<Diagrams>,
}

/// The evidence that an instance stabilizes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ranking {
    /// Over every state, or over the orbits of a shift or of automorphisms.
    States {
        /// The names of the shifted variables; none without a shift.
        shifted: Vec<String>,
        /// Automorphisms, each as the image of every machine.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        permutations: Vec<Vec<usize>>,
        /// For [`States::endless`](crate::states::States::endless).
        ranks: Ranks,
        /// For each of [`States::waits`](crate::states::States::waits).
        waits: Vec<Ranks>,
    },
    /// As lists of sets.
    Diagrams(Diagrams),
    /// As lists of sets for each assignment of the constants.
    Constants(Constants),
    /// None is needed.
    Lemma {
        /// The lemma.
        #[serde(flatten)]
        lemma: Lemma,
        /// If the rules are a variant, how many privileges a machine may keep.
        #[serde(skip_serializing_if = "Option::is_none")]
        keeps: Option<u16>,
    },
    /// Over each window in which a cycle could lie, by rising floor.
    Windows(Vec<WindowRanks>),
    /// Over the windows below the floor of a proof by patterns.
    Patterns {
        /// The proof.
        #[serde(flatten)]
        patterns: Patterns,
        /// By rising floor. As a rule there are none.
        windows: Vec<WindowRanks>,
    },
}

impl Ranking {
    /// The features that a ranking of listed states supports.
    pub const LISTED: Features = {
        use Feature::*;
        Features::new(&[Shared, Assume, Invariant, StepClaim, Ghost, RuleFairness, Gouda])
    };

    /// The features that this kind of evidence can prove a claim about.
    pub(crate) fn supports(&self) -> Features {
        match self {
            Self::States { .. } => Self::LISTED,
            Self::Diagrams(_) => Diagrams::SUPPORTS,
            Self::Constants(_) => Constants::SUPPORTS,
            Self::Lemma { .. } | Self::Windows(_) | Self::Patterns { .. } => Features::NONE,
        }
    }
}

/// The ranks of one window.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WindowRanks {
    /// The least total of its gaps.
    pub floor: usize,
    /// For its states.
    pub ranks: Ranks,
}

#[derive(Deserialize)]
pub(crate) struct StoredTrace {
    variables: Vec<String>,
    #[serde(default)]
    byzantine: Vec<usize>,
    states: Vec<Vec<Entry>>,
    moves: Vec<Vec<StoredMove>>,
    origin: Option<Vec<Entry>>,
    cycle_from: Option<usize>,
    shift: Option<u64>,
    drift: Option<i64>,
    shifted: Option<Vec<String>>,
}

/// One machine's part of a state.
#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "a state has a whole number, a boolean, a symbol, null or an array for each machine"
)]
enum Entry {
    Integer(i64),
    Boolean(bool),
    Symbol(Box<str>),
    Several(Box<[Entry]>),
    Queue(Box<serde_json::Map<String, serde_json::Value>>),
    None,
}

#[derive(Deserialize)]
struct StoredMove {
    machine: usize,
    rule: usize,
    #[serde(default)]
    shown: Vec<StoredLie>,
}

#[derive(Deserialize)]
struct StoredLie {
    by: usize,
    variable: String,
    value: Entry,
}

/// The kinds of certificate.
pub(crate) enum Body {
    Case(Box<Case>),
    Least(Least),
    EveryN(EveryN),
    Impossible(crate::impossible::Impossible),
}

/// Reads a certificate, or says what else `text` is.
pub(crate) fn read(text: &str) -> Result<(Subject, Body), VerifyError> {
    #[derive(Deserialize)]
    #[serde(expecting = "a JSON object")]
    struct Outline {
        format: u64,
        verdict: Option<IgnoredAny>,
        cases: Option<IgnoredAny>,
        every_n: Option<IgnoredAny>,
        refutations: Option<IgnoredAny>,
        problem: Option<IgnoredAny>,
    }
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Err(VerifyError::unreadable("the file is empty"));
    }
    let Outline { format, verdict, cases, every_n, refutations, problem } = parse(text)?;
    if format != FORMAT {
        return Err(VerifyError::unreadable(format!(
            "the certificate has format {format}, and this release reads format {FORMAT}"
        )));
    }
    let mut body = match (verdict, cases) {
        (Some(_), None) if refutations.is_some() => Body::Impossible(parse(text)?),
        _ if problem.is_some() => {
            let cause = "not a certificate: `synthesize --certificate FILE` writes one";
            return Err(VerifyError::unreadable(cause));
        }
        (Some(_), None) if every_n.is_some() => Body::EveryN(parse(text)?),
        (Some(_), None) => Body::Case(parse(text)?),
        (None, Some(_)) => Body::Least(parse(text)?),
        _ => {
            return Err(VerifyError::unreadable(
                "not a certificate: `--certificate FILE` writes one for check, min-k and time",
            ));
        }
    };
    let subject: Subject = parse(text)?;
    let params = match &mut body {
        Body::Case(case) => &mut case.params,
        Body::Least(least) => &mut least.params,
        Body::EveryN(claim) => &mut claim.params,
        Body::Impossible(claim) => &mut claim.params,
    };
    // A row repeats its shape among its parameters, and the rules have none of those names.
    for (name, value) in subject.by.values() {
        ensure(params.remove(&name) == Some(value), || {
            format!("`params` and `by` disagree about {name}")
        })?;
    }
    Ok((subject, body))
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, VerifyError> {
    serde_json::from_str(text).map_err(|error| {
        let what = if error.is_eof() { "the file is cut short" } else { "not a certificate" };
        VerifyError::unreadable(format!("{what}: {error}"))
    })
}

impl StoredTrace {
    /// The trace whose JSON is packed in `text`.
    pub fn unpack(text: &str, budget: &Budget) -> Result<Self, VerifyError> {
        let mut json = String::new();
        let mut bytes = packing::unpack(text)?.take(MAX_PACKED_TRACE);
        bytes.read_to_string(&mut json).map_err(packing::damaged)?;
        let _memory = budget.reserve(BYTES_PER_CHARACTER * json.len() as u64)?;
        parse(&json)
    }
    /// The trace, still to be replayed. Without `shifted`, a shift applies to every variable.
    pub fn to_trace(&self, protocol: &Protocol) -> Result<Trace, VerifyError> {
        let names: Vec<&String> = protocol.shown_declarations().iter().map(|it| &it.name).collect();
        ensure(self.variables.iter().eq(names.iter().copied()), || {
            format!("the trace has the variables {:?}, and the rules {names:?}", self.variables)
        })?;
        ensure(self.byzantine.iter().all(|&liar| liar < protocol.flags().len()), || {
            format!("the machines {:?} cannot be Byzantine here", self.byzantine)
        })?;
        let is_symbol = |name: &str| {
            protocol.declarations().iter().flat_map(|it| &it.symbols).any(|it| it == name)
        };
        if let Some(Entry::Symbol(name)) = self
            .states
            .iter()
            .flatten()
            .flat_map(Entry::scalars)
            .find(|it| matches!(it, Entry::Symbol(name) if !is_symbol(name)))
        {
            return Err(VerifyError::unreadable(format!(
                "a state has {name:?} where a whole number, a boolean or a symbol of the rules belongs"
            )));
        }
        // A state with a misshapen entry is left empty, which the replay refuses at its step.
        let values = |state: &Vec<Entry>| {
            let of_machine = |(entry, machine): (&Entry, usize)| {
                let owns = protocol.shown_variables(machine);
                let scalars = Some(entry.scalars()).filter(|it| it.len() == owns.len())?;
                scalars
                    .into_iter()
                    .zip(owns)
                    .map(|(it, &own)| it.value(protocol.declaration(own), protocol.sender(own)))
                    .collect::<Option<Vec<_>>>()
            };
            let values = state
                .iter()
                .zip(0..protocol.machines().len())
                .map(of_machine)
                .collect::<Option<Vec<_>>>();
            values
                .filter(|it| it.len() == state.len() && state.len() == protocol.machines().len())
                .map_or(Vec::new(), |values| protocol.state_among(&self.byzantine, values.concat()))
        };
        let moves = |step: &Vec<StoredMove>| {
            step.iter().map(|&StoredMove { machine, rule, .. }| Move { machine, rule }).collect()
        };
        let shifted = match self.shift {
            None | Some(0) => None,
            Some(_) => shift(protocol, self.shifted.as_ref().unwrap_or(&self.variables))?,
        };
        let trace = Trace {
            states: self.states.iter().map(values).collect(),
            moves: self.moves.iter().map(moves).collect(),
            cycle_from: self.cycle_from.unwrap_or(0),
            shift: self.shift,
            falls: self.drift.is_some_and(|drift| drift < 0),
            shifted,
            origin: self.origin.as_ref().map(values),
            ..Trace::default()
        };
        self.confirm_lies(&trace, protocol).map(|()| trace)
    }

    /// Confirms that each move which can be made at all can be made with what it is said to be shown.
    fn confirm_lies(&self, trace: &Trace, protocol: &Protocol) -> Result<(), VerifyError> {
        let steps = self.moves.iter().zip(trace.states.windows(2)).enumerate();
        let is_whole = |ends: &[Vec<i64>]| ends.iter().all(|state| protocol.has_shape(state));
        for (step, (moves, ends)) in
            steps.filter(|(_, (_, ends))| protocol.has_liars() && is_whole(ends))
        {
            for stored in moves.iter().filter(|stored| stored.machine < protocol.machines().len()) {
                let is_told = |(stored, &(variable, value)): (&StoredLie, &(usize, i64))| {
                    let (owner, declaration) =
                        (protocol.variables()[variable].owner, protocol.declaration(variable));
                    (stored.by, &stored.variable, stored.value.value(declaration, None))
                        == (owner, &declaration.name, Some(value))
                };
                let fits = |lie: &&[(usize, i64)]| {
                    lie.len() == stored.shown.len() && stored.shown.iter().zip(*lie).all(is_told)
                };
                let made = Move { machine: stored.machine, rule: stored.rule };
                let lies = protocol.lies_behind(made, &ends[0], &ends[1]);
                let lies = Vec::from_iter(lies.into_iter().flatten());
                ensure(lies.is_empty() || lies.iter().any(fits), || {
                    format!(
                        "in step {step}, machine {} does not move so by what it is shown",
                        made.machine
                    )
                })?;
            }
        }
        Ok(())
    }
}

impl Entry {
    fn scalars(&self) -> Vec<&Self> {
        match self {
            Self::Several(entries) => entries.iter().flat_map(Self::scalars).collect(),
            scalar => vec![scalar],
        }
    }

    /// Its value, for a variable that is a queue if it has a `sender`.
    fn value(&self, declaration: &Declaration, sender: Option<usize>) -> Option<i64> {
        match self {
            Self::Queue(queue) if *queue.get("from")? == sender? => {
                declaration.read(&format!("{{{}}}", queue.get("messages")?))
            }
            _ if sender.is_some() => None,
            Self::Integer(value) => Some(*value),
            Self::Boolean(value) => Some((*value).into()),
            Self::Symbol(name) => {
                declaration.symbols.iter().position(|it| **it == **name).map(|it| it as i64)
            }
            Self::None => Some(NONE),
            Self::Several(_) | Self::Queue(_) => None,
        }
    }
}
