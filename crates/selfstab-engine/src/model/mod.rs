//! A protocol compiled for searching: its predicates as sets of tuples, and its steps as transducers.
//!
//! Expressions are [evaluated](evaluate) as diagrams, which give each machine's [rules]. Those make a demon's
//! [steps] as one set of [pairs], from which a transducer is [read](transduce).

mod claims;
mod conserving;
mod evaluate;
mod faults;
mod layers;
mod movers;
mod nearby;
mod pairs;
mod queues;
mod recurrent;
mod rules;
pub(crate) mod settling;
mod space;
mod steps;
pub(crate) mod symmetry;
mod transduce;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use num_bigint::BigUint;
use selfstab_base::{Budget, Error, ErrorKind, Fail, Limit};
use selfstab_diagram::{Forest, Node};
use selfstab_state::encoding::Encoding;
use selfstab_state::{Demon, Duty, Expr, Interval, Scheduler, Signs};

use self::evaluate::{Evaluator, Truth};
pub(crate) use self::faults::{explain_fault, explain_halt, explain_state};
use self::pairs::Pairs;
use self::rules::Rules;
use crate::Thresholds;
use crate::space::Region;
use crate::step_kind::{Movers, Needed, StepKind};
use crate::transducer::Transducer;

/// Invariant: `assume` and `start` have a value in every state. Where anything else has none, there is no such move
/// and the condition is false, so whoever asks about those states has to look at the [faults](Region::Halting).
/// The forest is never collected, so the nodes stay valid.
pub(crate) struct Model<'a> {
    pub encoding: Rc<Encoding<'a>>,
    pub forest: Forest,
    /// The tuples that stand for values which `assume` allows.
    pub states: Node,
    pub legal: Node,
    pub illegal: Node,
    /// The states in which a rule or the condition of `legal` has no value.
    halting: Node,
    /// Those that meet that condition, and in which `safe` or a `leads to` has none.
    unclear: Node,
    /// The legal states that break `safe`.
    pub unsafe_states: Node,
    /// The states in which an `invariant` is false, or has no value.
    broken: Node,
    /// The states in which no machine can move.
    pub stuck: Node,
    /// Those of them that are legal.
    terminal_legal: Node,
    /// The states in which no machine is surely privileged.
    ending: Node,
    /// For each machine, the tuples in which it is surely privileged.
    pub privileged: Vec<Node>,
    /// Among liars: for each machine, the tuples in which it is not one of them.
    honest: Vec<Node>,
    /// The states that meet `start`.
    pub start: Node,
    /// Those that do but for their ghosts.
    start_after_faults: Node,
    /// Each [tracked duty](selfstab_state::Protocol::tracked_duties), and the tuples in which it is enabled.
    duties: Vec<(Duty, Node)>,
    /// The trigger and the reply of each response.
    responses: Vec<Node>,
    /// The lines of the rules that some machine can use in some state.
    usable_lines: BTreeSet<usize>,
    rules: Vec<Rules>,
    /// Where chance picks outcomes: the most actions that a machine has enabled at once.
    most_enabled: u32,
    pairs: Pairs<'a>,
    /// The moves of each machine among the pairs, once they are needed.
    moves: Vec<Node>,
    /// The steps, and the transducers, that several questions ask for.
    step_sets: Vec<((Movers, Needed), Node)>,
    built: Vec<(StepKind, Arc<Transducer>)>,
    thresholds: &'static Thresholds,
    pub budget: &'a Budget,
}

impl<'a> Model<'a> {
    pub fn new(
        encoding: Encoding<'a>,
        thresholds: &'static Thresholds,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        Self::within(encoding, thresholds, budget, u64::MAX)
    }

    /// One that gives way once its predicates, or its steps, have taken `max_work` nodes.
    pub fn within(
        encoding: Encoding<'a>,
        thresholds: &'static Thresholds,
        budget: &'a Budget,
        max_work: u64,
    ) -> Result<Self, Error> {
        let (protocol, encoding) = (encoding.protocol, Rc::new(encoding));
        let mut forest = Forest::new(encoding.widths.clone(), budget)?;
        forest.give_way_after(max_work);
        let mut evaluator = Evaluator::new(&encoding, &mut forest, budget)?;
        let rules = evaluator.machines(budget)?;
        let goal = evaluator.goal(0)?;
        let [assume, legal, safe, start, responses @ .., invariant, start_after_faults] = &goal[..]
        else {
            return Err(Error::defect("a goal lacks a condition"));
        };
        let privileges = rules.iter().map(|rules| evaluator.privilege(rules));
        let privileges: Vec<_> = privileges.collect::<Result<_, _>>()?;
        let duties = protocol.tracked_duties();
        let conditions = protocol.machines().iter().map(|machine| &machine.sure);
        let conditions = conditions.chain(duties.iter().map(|duty| &duty.sure));
        let sure = conditions.map(|sure| evaluator.truth(sure.as_ref().unwrap_or(&Expr::TRUE)));
        let sure: Vec<_> = sure.collect::<Result<_, _>>()?;
        let honest = (0..protocol.flags().len()).map(|one| evaluator.truth(&protocol.honesty(one)));
        let honest: Vec<_> = honest.collect::<Result<_, _>>()?;
        let counts = rules.iter().filter(|_| protocol.goal().is_random).map(|rules| rules.enabled);
        let most_enabled = evaluator.greatest(counts);
        let tuples = evaluator.within_domains()?;

        let states = forest.and(tuples, assume.holds)?;
        let legal_states = forest.and(states, legal.holds)?;
        let unclear =
            responses.iter().try_fold(safe.faulty, |all, truth| forest.or(all, truth.faulty))?;
        let (mut faulty, mut stuck) = (Node::EMPTY, states);
        let height = |privilege: &&Truth| Reverse(forest.top(privilege.holds));
        for privilege in privileges.iter().sorted_by_cached_key(height) {
            faulty = forest.or(faulty, privilege.faulty)?;
            stuck = forest.minus(stuck, privilege.holds)?;
        }
        faulty = sure.iter().try_fold(faulty, |all, truth| forest.or(all, truth.faulty))?;
        faulty = forest.or(faulty, legal.faulty)?;
        let (halting, mut undefined) =
            (forest.and(faulty, states)?, forest.and(start.faulty, states)?);
        (stuck, undefined) = (forest.minus(stuck, halting)?, forest.or(undefined, assume.faulty)?);
        if let Some(digits) = forest.first(undefined) {
            return Err(explain_fault(&encoding, &digits));
        }
        if states == Node::EMPTY {
            return Err(nothing_assumed());
        }
        let mut usable_lines = BTreeSet::new();
        for (machine, rules) in protocol.machines().iter().zip(&rules) {
            for effect in &rules.effects {
                let line = machine.actions[effect.action].origin.line;
                if !usable_lines.contains(&line) {
                    let possible = forest.skip(0..rules.top, effect.possible)?;
                    usable_lines
                        .extend((forest.and(possible, states)? != Node::EMPTY).then_some(line));
                }
            }
        }
        let mut enabled = Vec::new();
        for (duty, sure) in duties.into_iter().zip(&sure[rules.len()..]) {
            let Rules { top, effects, .. } = &rules[duty.machine];
            let mut effects = effects.iter().filter(|effect| duty.actions.contains(&effect.action));
            let any =
                effects.try_fold(Node::EMPTY, |any, effect| forest.or(any, effect.possible))?;
            let any = forest.skip(0..*top, any)?;
            enabled.push((duty, forest.and(any, sure.holds)?));
        }
        let both =
            privileges.iter().zip(&sure).map(|(any, sure)| forest.and(any.holds, sure.holds));
        let privileged: Vec<Node> = both.collect::<Result<_, _>>()?;
        let ending = match protocol.has_unsure_machines() {
            true => privileged.iter().try_rfold(states, |left, &sure| forest.minus(left, sure))?,
            false => stuck,
        };
        let illegal = forest.minus(states, legal_states)?;
        let mut pairs = Pairs::new(encoding.clone(), most_enabled as usize, budget)?;
        pairs.forest.give_way_after(max_work);
        Ok(Self {
            states,
            legal: legal_states,
            illegal: forest.minus(illegal, legal.faulty)?,
            halting,
            unclear: forest.and(unclear, legal_states)?,
            unsafe_states: forest.minus(legal_states, safe.holds)?,
            terminal_legal: forest.and(stuck, legal_states)?,
            stuck,
            ending,
            privileged,
            honest: honest.iter().map(|truth| truth.holds).collect(),
            start: forest.and(states, start.holds)?,
            start_after_faults: forest.and(states, start_after_faults.holds)?,
            broken: forest.minus(states, invariant.holds)?,
            duties: enabled,
            responses: responses.iter().map(|truth| truth.holds).collect(),
            usable_lines,
            rules,
            most_enabled,
            pairs,
            moves: Vec::new(),
            step_sets: Vec::new(),
            built: Vec::new(),
            encoding,
            forest,
            thresholds,
            budget,
        })
    }
}

/// What compiling a protocol tells of it, without a search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Census {
    /// How many tuples `assume` allows.
    pub allowed: BigUint,
    /// How many of those are legal.
    pub legal: BigUint,
    /// How many of the legal ones have no move.
    pub terminal_legal: BigUint,
    /// How many runs reach from their starts, where not all are starts and a search has told.
    pub reached: Option<BigUint>,
    /// In a truncation, on the same terms: the values that they reach, by the declaration of each that has a range.
    pub values: BTreeMap<usize, Interval>,
    /// The lines of the rules that some machine can use in some state.
    pub usable_lines: BTreeSet<usize>,
    /// The lines of the `leads to` whose trigger no legal run meets, where a search has told.
    pub untriggered_lines: BTreeSet<usize>,
}

impl From<Census> for Signs {
    fn from(census: Census) -> Self {
        Self {
            has_illegal_state: census.legal != census.allowed,
            usable_lines: census.usable_lines,
            legal_runs_can_end: Some(census.terminal_legal != BigUint::ZERO),
            untriggered_lines: census.untriggered_lines,
        }
    }
}

/// The counts that take a search.
#[derive(Clone, Default)]
pub(crate) struct Narrowing {
    /// The legal states under `legal always`.
    pub legal: Option<BigUint>,
    pub reached: Option<BigUint>,
    pub values: BTreeMap<usize, Interval>,
    /// The responses whose trigger no legal run meets.
    pub untriggered: BTreeSet<usize>,
}

impl Narrowing {
    /// These counts, or else those found `earlier`.
    pub fn or(self, earlier: &Self) -> Self {
        Self {
            reached: self.reached.or_else(|| earlier.reached.clone()),
            values: earlier.values.clone().into_iter().chain(self.values).collect(),
            untriggered: &self.untriggered | &earlier.untriggered,
            ..self
        }
    }
}

impl Model<'_> {
    /// It, with `more` work for each of its forests from now on.
    pub fn allowing(mut self, more: u64) -> Self {
        for forest in [&mut self.forest, &mut self.pairs.forest] {
            forest.give_way_after(forest.work().saturating_add(more));
        }
        self
    }

    /// Refuses a protocol in which something has no value in some state. That is for where every state is a start.
    pub fn refuse_faults(&mut self) -> Result<(), Error> {
        let faulty = self.forest.or(self.halting, self.unclear)?;
        self.forest
            .first(faulty)
            .map_or(Ok(()), |digits| Err(explain_fault(&self.encoding, &digits)))
    }

    pub fn diagram(&self, region: Region) -> Node {
        match region {
            Region::States => self.states,
            Region::Legal => self.legal,
            Region::Illegal => self.illegal,
            Region::Halting => self.halting,
            Region::Unclear => self.unclear,
            Region::Unsafe => self.unsafe_states,
            Region::Stuck => self.stuck,
            Region::Ending => self.ending,
            Region::Privileged(level) => self.privileged[self.encoding.levels[level].machine],
            Region::Honest(machine) => self.honest[machine],
            Region::Start => self.start,
            Region::StartAfterFaults => self.start_after_faults,
            Region::Broken => self.broken,
            Region::Enabled(duty) => self.duties[duty].1,
            Region::Trigger(response) => self.responses[2 * response],
            Region::Reply(response) => self.responses[2 * response + 1],
        }
    }

    /// The steps of this kind.
    pub fn transducer(&mut self, kind: StepKind) -> Result<Arc<Transducer>, Limit> {
        if let Some((_, built)) = self.built.iter().find(|it| it.0 == kind) {
            return Ok(built.clone());
        }
        let steps = self.step_set(kind)?;
        let mut built = self.pairs.transducer(steps, kind)?;
        let is_simple = matches!(
            kind.movers,
            Movers::Of(Scheduler::SINGLE) | Movers::OneOrAll | Movers::Connected
        );
        if kind.needed == Needed::OnCycles && is_simple && self.encoding.protocol.is_line() {
            built = built.conserving(self, kind.is_reversed)?.unwrap_or(built);
        }
        let built = Arc::new(built);
        if (StepKind { is_reversed: false, ..kind.only(Needed::All) }) == StepKind::by(kind.movers)
        {
            self.built.push((kind, built.clone()));
        }
        Ok(built)
    }

    /// How many values a machine's [choice](crate::step_kind::Mark::Choice) can have.
    pub fn choices(&self, demon: Demon) -> u32 {
        (self.most_enabled + u32::from(Scheduler::of(demon).lets_rest(self.encoding.protocol)))
            .max(1)
    }

    pub fn census(&self) -> Census {
        let count = |set| self.forest.count(set) * self.encoding.modulus;
        Census {
            allowed: count(self.states),
            legal: count(self.legal),
            terminal_legal: count(self.terminal_legal),
            reached: None,
            values: BTreeMap::new(),
            usable_lines: self.usable_lines.clone(),
            untriggered_lines: BTreeSet::new(),
        }
    }
}

pub(crate) fn nothing_assumed() -> Error {
    Error::new(ErrorKind::Protocol, "no values of the constants satisfy `assume`")
}

/// Why no state is a start.
#[derive(Clone, Copy)]
pub(crate) enum NoStart {
    Stated,
    NothingLegal,
    AfterFaults,
}

impl NoStart {
    pub fn error(self) -> Error {
        Error::new(
            ErrorKind::Protocol,
            match self {
                Self::Stated => "no state meets `start`, so there is no run to check",
                Self::NothingLegal => "no state is legal, so there is none for faults to corrupt",
                Self::AfterFaults => {
                    "no state that so few faults can leave meets `start`, so there is no run to check"
                }
            },
        )
    }

    /// Whether `error` is one of these.
    pub fn explains(error: &Error) -> bool {
        [Self::Stated, Self::NothingLegal, Self::AfterFaults]
            .iter()
            .any(|reason| reason.error() == *error)
    }
}
