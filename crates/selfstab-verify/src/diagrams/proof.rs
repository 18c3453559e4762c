//! What the sets of a certificate have to show. docs/methods/certificates.md says why it is enough.
//!
//! The proof never iterates to a fixpoint. It asks the [`Evidence`] for each set, and confirms it by
//! a step or two. Nothing is assumed of a set before that.

use std::collections::BTreeSet;

use selfstab_base::Limit;
use selfstab_state::{Demon, Fairness, Liveness, Notion, Signs, Stabilization};
use serde::{Deserialize, Serialize};

use super::local::Moves;
use super::model::{Debt, Model, Steps};
use super::sets::Set;
use crate::error::ensure;
use crate::{Unit, VerifyError};

/// A set that the proof needs next. The fields are of use only to whoever makes a certificate.
pub enum Need<'a> {
    /// A superset of this.
    Superset(&'a Set),
    /// A superset of `from` that has all of `within` that one of `steps` leads to from it; or, `backward`, from which one leads to it.
    Closed {
        /// What it must contain.
        from: &'a Set,
        /// Where it must be closed.
        within: &'a Set,
        /// Under what.
        steps: &'a Steps,
        /// In which direction.
        backward: bool,
    },
    /// A further [cut](Moves::cut), if there is one.
    Cut,
    /// The first layer of the proof that a further machine moves only finitely often, if there is one.
    Mover,
    /// The next layer of that proof.
    Moving,
    /// The next layer of those that can reach some goal: a subset of this, if it has anything new.
    Attracted(Option<&'a Set>),
    /// A part of `left` in which every endless fair run of `steps` within it ends up.
    Endless {
        /// Where such runs are known to end up.
        left: &'a Set,
        /// Where coins are tossed, only the choices that stay there.
        steps: &'a Steps,
        /// If given, a run that ends up in here does not count.
        harmless: Option<&'a Set>,
    },
}

/// What a layer says beside its set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    /// It is the first of those that bound the moves of this machine.
    Bounds(usize),
    /// It is a [cut](Moves::cut) for the moves of this machine.
    Cuts(usize),
    /// A run in the part that it drops would be unfair: the duty of this number has no step there.
    /// Under a fairness, the first duties are those to the machines.
    Starves(usize),
    /// Such a run would be legal for ever, which is all that pseudo-stabilization asks.
    Legal,
    /// No step from what was left leads into the part that it drops.
    Transient,
}

/// The sets of a certificate.
pub trait Evidence {
    /// The next of the list called `part`, if there is one.
    fn next(
        &mut self,
        part: &str,
        need: Need<'_>,
    ) -> Result<Option<(Set, Option<Reason>)>, VerifyError>;

    /// Whether the sets for `unit` tell the time that has been taken, and not the time that is left.
    fn is_forward(&self, unit: Unit) -> bool;
}

/// A proof under way, which has confirmed which states are legal and which can be reached.
pub struct Derivation<'a> {
    pub(super) model: &'a Model<'a>,
    pub(super) evidence: &'a mut dyn Evidence,
    notion: Notion,
    debts: Vec<Debt>,
    pub(super) starts: Set,
    /// Of a set that has the starts, and that no step leaves.
    legal: Set,
    pub(super) illegal: Set,
}

impl<'a> Derivation<'a> {
    /// Confirms the scope.
    pub fn new(
        model: &'a Model<'a>,
        notion: Notion,
        evidence: &'a mut dyn Evidence,
    ) -> Result<Self, VerifyError> {
        let (protocol, states) = (model.bits.protocol, &model.states);
        let starts = model.condition(protocol.goal().start_under(notion), states)?;
        if !notion.narrows_starts(protocol) {
            model.refuse_faults(states)?;
        }
        let mut proof = Self {
            model,
            evidence,
            notion,
            debts: model.debts(notion)?,
            starts,
            illegal: model.legal_is(false)?,
            legal: model.legal_is(true)?,
        };
        if protocol.goal().always {
            proof.illegal =
                proof.attracted("illegal", proof.illegal.clone(), &model.faultless(states)?)?;
            proof.legal = proof.legal.minus(&proof.illegal)?;
            proof.closure()?;
        }
        if let Some(faults) = notion.faults {
            ensure(model.shift.is_none(), || {
                "a shift does not go with a bound on the faults".to_owned()
            })?;
            let near = (0..faults.min(protocol.machines().len()))
                .try_fold(proof.legal.clone(), |it, _| proof.corrupted(&it))?;
            proof.starts = proof.starts.and(&near)?;
        }
        ensure(!proof.starts.is_empty(), || "no state is a start".to_owned())?;
        if notion.narrows_starts(protocol) {
            let reached =
                proof.closed("reached", &proof.starts.clone(), states, &model.steps, false)?;
            model.refuse_faults(&reached)?;
            (proof.legal, proof.illegal) =
                (proof.legal.and(&reached)?, proof.illegal.and(&reached)?);
        }
        Ok(proof)
    }

    /// Rules out every violation. If `by_chance`, a run counts only where it has a positive probability.
    /// If `is_timed`, the caller has yet to confirm a bound on the steps or moves, or by chance on their
    /// expectation. That shows convergence, which is therefore left out here.
    pub fn stabilizes(&mut self, by_chance: bool, is_timed: bool) -> Result<(), VerifyError> {
        let (model, legal, illegal) = (self.model, self.legal.clone(), self.illegal.clone());
        let (goal, reached, steps) =
            (model.bits.protocol.goal(), legal.or(&illegal)?, &model.steps);
        // A run may end where no machine is surely privileged, and has to where none can move.
        let ending =
            model.privileged.iter().try_fold(reached.clone(), |left, it| left.minus(it))?;
        let stuck = match model.bits.protocol.has_unsure_machines() {
            true => ending.minus(&model.sources(steps)?)?,
            false => ending.clone(),
        };
        let deadlocks =
            if self.notion.stabilization == Stabilization::Weak { &stuck } else { &ending };
        model.refuse_any(&illegal.and(deadlocks)?, "an illegal state has no move")?;
        for kind in goal.kinds() {
            model.confirm(kind, if kind.is_of_legal() { &legal } else { &reached })?;
        }
        let takes_every_step = match model.demon {
            Demon::Random => by_chance,
            _ => self.notion.fairness == Fairness::Gouda,
        };
        // No run that counts stays within a set for ever, without the own moves of a machine that rests.
        let ends = |proof: &mut Self, part: &str, within: &Set, resting: Option<usize>| match (
            takes_every_step,
            resting,
        ) {
            (true, None) => proof.escapes(part, within, &stuck),
            (true, Some(machine)) => {
                let can_move = model.sources(&model.only(steps, &model.own_moves(machine)?)?)?;
                proof.escapes(part, &within.minus(&can_move)?, &stuck)
            }
            (false, None) => proof.ends(part, within, steps, None, by_chance),
            (false, Some(machine)) => {
                let others = model.only(steps, &within.minus(&model.own_moves(machine)?)?)?;
                proof.ends(part, within, &others, None, by_chance)
            }
        };
        if self.notion.stabilization == Stabilization::Pseudo && takes_every_step {
            let unsettled = self.closed("convergence", &illegal, &reached, steps, true)?;
            return ends(self, "convergence", &unsettled, None);
        } else if self.notion.stabilization == Stabilization::Pseudo {
            return self.ends("convergence", &reached, steps, Some(&legal), by_chance);
        }
        self.closure()?;
        if self.notion.stabilization == Stabilization::Weak || takes_every_step {
            let recovering = self.attracted("convergence", legal.clone(), &reached)?;
            model.refuse_any(&reached.minus(&recovering)?, "no run is shown to get legal")?;
        } else if !is_timed {
            let lasting = self.lasting(&illegal)?;
            self.ends("convergence", &illegal, &lasting, None, by_chance)?;
        }
        for (index, response) in goal.responses.iter().enumerate() {
            let (part, unanswered) = (
                format!("response {index}"),
                legal.minus(&model.condition(&response.reply, &legal)?)?,
            );
            let asked = model.condition(&response.trigger, &legal)?.and(&unanswered)?;
            let waiting = self.closed(&part, &asked, &unanswered, steps, false)?;
            model.refuse_any(&waiting.and(&ending)?, "a run ends without its reply")?;
            ends(self, &part, &waiting, None)?;
        }
        match goal.liveness {
            Liveness::Unspecified => Ok(()),
            Liveness::Silent => ends(self, "silence", &legal, None),
            Liveness::EveryMachine => {
                model.refuse_any(&ending, "a legal run ends")?;
                (0..model.privileged.len()).try_for_each(|machine| {
                    let honest = model.condition(&model.bits.protocol.honesty(machine), &legal)?;
                    ends(self, &format!("machine {machine}"), &legal.and(&honest)?, Some(machine))
                })
            }
        }
    }

    /// The signs of the instance.
    pub(crate) fn signs(&self) -> Result<Signs, VerifyError> {
        let (model, protocol) = (self.model, self.model.bits.protocol);
        let (goal, mut usable_lines) = (protocol.goal(), BTreeSet::new());
        for action in protocol.machines().iter().flat_map(|machine| &machine.actions) {
            let line = action.origin.line;
            if !usable_lines.contains(&line)
                && !model.bits.holds(&action.guard, |value| value != 0)?.is_empty()
            {
                usable_lines.insert(line);
            }
        }
        let legal = model.legal_is(true)?;
        let mut guards = protocol.machines().iter().flat_map(|machine| &machine.actions);
        let terminal = guards.try_fold(model.faultless(&legal)?, |stuck, action| {
            stuck.minus(&model.bits.holds(&action.guard, |value| value != 0)?)
        })?;
        let is_triggered = |response: usize| {
            model
                .condition(&goal.responses[response].trigger, &self.legal)
                .map(|states| !states.is_empty())
        };
        Ok(Signs {
            has_illegal_state: !model.states.minus(&legal)?.is_empty(),
            usable_lines,
            legal_runs_can_end: Some(!terminal.is_empty()),
            untriggered_lines: goal.untriggered_lines(is_triggered)?,
        })
    }

    /// The steps without the moves that [cuts](Moves::cut) drop.
    fn uncut(&mut self) -> Result<Steps, VerifyError> {
        const PART: &str = "cuts";
        let (model, mut cut) = (self.model, self.evidence.next(PART, Need::Cut)?);
        if cut.is_none() {
            return Ok(model.steps.clone());
        }
        let mut moves = Moves::new(model)?.ok_or_else(|| {
            VerifyError::refused("cuts do not go with a shift, or with shared variables")
        })?;
        while let Some((set, reason)) = cut {
            model.tidy(PART)?;
            let machine =
                (0..model.privileged.len()).find(|&own| reason == Some(Reason::Cuts(own)));
            let machine = machine.ok_or_else(|| VerifyError::refused("a cut names no machine"))?;
            moves.cut(machine, &set).map_err(|error| error.within(PART))?;
            cut = self.evidence.next(PART, Need::Cut)?;
        }
        Ok(moves.steps()?)
    }

    /// The steps that an endless run `within` a set ends up with: those without the machines that are shown,
    /// one after another, to move only finitely often. Invariant: layer t of a machine has all of
    /// `within` from which a run of the steps so far, inside that set, can move it t times. Such a run can be
    /// divided, since no step leads back into `within` from outside.
    fn lasting(&mut self, within: &Set) -> Result<Steps, VerifyError> {
        const PART: &str = "moving";
        let (model, mut steps) = (self.model, self.uncut()?);
        let covers = |layer: &Set, set: Set| {
            model.refuse_any(&set.minus(layer)?.and(within)?, "moving: a layer lacks a state")
        };
        let mut indivisible = None;
        while let Some((mut layer, reason)) = self.evidence.next(PART, Need::Mover)? {
            let machine =
                (0..model.privileged.len()).find(|&it| reason == Some(Reason::Bounds(it)));
            let moves =
                model.moves(machine.ok_or_else(|| {
                    VerifyError::refused("moving: a first layer names no machine")
                })?)?;
            let divided = match indivisible {
                Some(known) => known,
                None => Moves::indivisible(model, &steps)?,
            };
            let own = model.only(&divided, &moves)?;
            covers(&layer, within.clone())?;
            while !layer.and(within)?.is_empty() {
                let (next, _) = self.take(PART, Need::Moving)?;
                covers(&next, model.preimage(&own, &layer)?)?;
                covers(&next, model.preimage(&divided, &next)?)?;
                layer = next;
            }
            steps = model.only(&steps, &moves.not()?)?;
            indivisible = Some(model.only(&divided, &moves.not()?)?);
        }
        Ok(steps)
    }

    /// Confirms that no fair run of `steps` stays `within` for ever, unless it ends up in `harmless`.
    /// Invariant: the states that such a run visits again and again are all `left`.
    fn ends(
        &mut self,
        part: &str,
        within: &Set,
        steps: &Steps,
        harmless: Option<&Set>,
        by_chance: bool,
    ) -> Result<(), VerifyError> {
        const UNRANKED: &str = "a step does not lower the rank";
        let (model, mut left) = (self.model, within.clone());
        let refuse_any = |wrong: Set, cause| model.refuse_any(&wrong, &format!("{part}: {cause}"));
        while !left.is_empty() {
            let steps = &if by_chance { model.confined(steps, &left)? } else { steps.clone() };
            let (kept, reason) = self.take(part, Need::Endless { left: &left, steps, harmless })?;
            let mut dropped = left.minus(&kept)?;
            let (wrong, cause) = match reason {
                Some(Reason::Transient) => {
                    (model.image(steps, &left)?, "a step enters what is dropped")
                }
                None => (model.preimage(steps, &left)?, UNRANKED),
                Some(_) => (model.preimage(steps, &left.and(&kept)?)?, UNRANKED),
            };
            refuse_any(dropped.and(&wrong)?, cause)?;
            match (reason, harmless) {
                (None | Some(Reason::Transient), _) => {}
                (Some(Reason::Legal), Some(harmless)) => {
                    refuse_any(dropped.minus(harmless)?, "a state is not legal")?
                }
                (Some(Reason::Starves(duty)), _) if duty < self.debts.len() => {
                    let Debt { paying, enabled, is_strong } = &self.debts[duty];
                    let own = model.only(steps, paying)?;
                    refuse_any(
                        dropped.and(&model.preimage(&own, &left)?)?,
                        "a machine that is said to starve can move",
                    )?;
                    if !is_strong {
                        refuse_any(
                            dropped.minus(enabled)?,
                            "a machine that is said to starve has no privilege",
                        )?;
                    }
                    dropped = dropped.and(enabled)?;
                }
                _ => {
                    return Err(VerifyError::refused(format!(
                        "{part}: a layer has a reason that the claim does not allow"
                    )));
                }
            }
            left = left.minus(&dropped)?;
        }
        Ok(())
    }

    /// Confirms that no run which takes every step stays `within` for ever. The states that such a run
    /// visits again and again have no way out, and here each has a way out of the set or to a `stuck` state.
    fn escapes(&mut self, part: &str, within: &Set, stuck: &Set) -> Result<(), VerifyError> {
        let outside = self.model.states.minus(within)?.or(stuck)?;
        let escaping = self.attracted(part, outside, within)?;
        self.model
            .refuse_any(&within.minus(&escaping)?, &format!("{part}: no run is shown to get out"))
    }

    /// `goal`, with states of `within` from which some run is shown to get there.
    fn attracted(&mut self, part: &str, mut goal: Set, within: &Set) -> Result<Set, VerifyError> {
        loop {
            self.model.tidy(part)?;
            let nearer = self.model.preimage(&self.model.steps, &goal)?.and(within)?.or(&goal)?;
            let need = Need::Attracted((nearer != goal).then_some(&nearer));
            let Some((layer, _)) = self.evidence.next(part, need)? else { return Ok(goal) };
            self.model.refuse_any(
                &layer.minus(&nearer)?,
                &format!("{part}: a state has no step to an earlier layer"),
            )?;
            goal = goal.or(&layer)?;
        }
    }

    /// A set as in [`Need::Closed`].
    pub(super) fn closed(
        &mut self,
        part: &str,
        from: &Set,
        within: &Set,
        steps: &Steps,
        backward: bool,
    ) -> Result<Set, VerifyError> {
        let set = self.take(part, Need::Closed { from, within, steps, backward })?.0.and(within)?;
        let next = self.model.follow(steps, &set, !backward)?;
        self.model.refuse_any(
            &next.and(within)?.or(from)?.minus(&set)?,
            &format!("{part}: the set lacks a state"),
        )?;
        Ok(set)
    }

    fn closure(&self) -> Result<(), VerifyError> {
        let leaving = self.model.preimage(&self.model.steps, &self.illegal)?.and(&self.legal)?;
        self.model.refuse_any(&self.model.faultless(&leaving)?, "a step leaves the legal states")
    }

    /// The states that differ from one of `set` in the variables of at most one machine.
    fn corrupted(&self, set: &Set) -> Result<Set, Limit> {
        let bits = &self.model.bits;
        bits.protocol.machines().iter().try_fold(set.clone(), |any, machine| {
            self.model.tidy("faults")?;
            let variables =
                machine.owns.iter().filter(|&&it| bits.protocol.declaration(it).is_corruptible());
            let own = Vec::from_iter(variables.flat_map(|&it| bits.position[it].clone()));
            any.or(&set.exists(&bits.cube(&own, 0)?)?.and(&self.model.states)?)
        })
    }

    pub(super) fn take(
        &mut self,
        part: &str,
        need: Need<'_>,
    ) -> Result<(Set, Option<Reason>), VerifyError> {
        self.model.tidy(part)?;
        self.evidence.next(part, need)?.ok_or_else(|| {
            VerifyError::refused(format!("{part}: the sets run out before the proof ends"))
        })
    }
}
