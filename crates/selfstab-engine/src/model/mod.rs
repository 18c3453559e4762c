//! A protocol compiled for searching: its predicates as sets of tuples, its rules as tables.

mod conserving;
mod moves;
mod nearby;
mod predicates;
mod recurrent;
mod space;
pub(crate) mod symmetry;
pub(crate) mod tables;
mod transduce;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use num_bigint::BigUint;
use selfstab_base::{Budget, Error, ErrorKind, Fail, Limit};
use selfstab_diagram::{Forest, Node};
use selfstab_state::encoding::Encoding;
use selfstab_state::{Demon, Expr, Scheduler, Signs};

use self::predicates::{Evaluator, Truth};
use self::tables::Tables;
use crate::Thresholds;
use crate::space::Region;
use crate::step_kind::{Movers, Needed, StepKind};
use crate::transducer::Transducer;

/// Invariant: in every state, every action and predicate that matters there has a value.
/// The forest is never collected, so the nodes stay valid.
pub(crate) struct Model<'a> {
    pub encoding: Rc<Encoding<'a>>,
    pub forest: Forest,
    pub tables: Tables,
    /// The tuples that `assume` allows.
    pub states: Node,
    pub legal: Node,
    pub illegal: Node,
    /// The legal states that break `safe`.
    pub unsafe_states: Node,
    /// The states in which no machine can move.
    pub stuck: Node,
    /// Those of them that are legal.
    terminal_legal: Node,
    /// For the machine at each level, the tuples in which it can move.
    pub privileged: Vec<Node>,
    /// The states that meet `start`.
    pub start: Node,
    /// The trigger and the reply of each response.
    responses: Vec<Node>,
    /// The transducers that several questions ask for.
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
        let mut forest = Forest::new(encoding.widths.clone(), budget)?;
        let tables = Tables::new(&encoding, &mut forest, thresholds, budget)?;
        let mut evaluator = Evaluator::new(&encoding, &tables, &mut forest, budget, 0);
        let goal = evaluator.goal()?;
        let [assume, legal, safe, start, responses @ ..] = &goal[..] else {
            return Err(Error::defect("a goal lacks a condition"));
        };
        let privileges =
            encoding.levels.iter().map(|it| evaluator.truth(&Expr::Enabled(it.machine)));
        let privileges: Vec<Truth> = privileges.collect::<Result<_, _>>()?;

        let states = assume.holds;
        let legal_states = forest.and(states, legal.holds)?;
        let mut faulty =
            responses.iter().try_fold(safe.faulty, |all, it| forest.or(all, it.faulty))?;
        faulty = forest.and(faulty, legal_states)?;
        faulty = forest.or(faulty, start.faulty)?;
        let mut stuck = states;
        for privilege in &privileges {
            faulty = forest.or(faulty, privilege.faulty)?;
            stuck = forest.minus(stuck, privilege.holds)?;
        }
        faulty = forest.or(faulty, legal.faulty)?;
        faulty = forest.and(faulty, states)?;
        faulty = forest.or(faulty, assume.faulty)?;
        if let Some(digits) = forest.first(faulty) {
            return Err(explain_fault(&encoding, &digits));
        }
        if states == Node::EMPTY {
            return Err(nothing_assumed());
        }
        Ok(Self {
            states,
            legal: legal_states,
            illegal: forest.minus(states, legal_states)?,
            unsafe_states: forest.minus(legal_states, safe.holds)?,
            terminal_legal: forest.and(stuck, legal_states)?,
            stuck,
            privileged: privileges.iter().map(|privilege| privilege.holds).collect(),
            start: forest.and(states, start.holds)?,
            responses: responses.iter().map(|it| it.holds).collect(),
            built: Vec::new(),
            encoding: encoding.into(),
            forest,
            tables,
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
    /// The responses whose trigger no legal run meets.
    pub untriggered: BTreeSet<usize>,
}

impl Narrowing {
    /// These counts, or else those found `earlier`.
    pub fn or(self, earlier: &Self) -> Self {
        Self {
            reached: self.reached.or_else(|| earlier.reached.clone()),
            untriggered: &self.untriggered | &earlier.untriggered,
            ..self
        }
    }
}

impl Model<'_> {
    pub fn diagram(&self, region: Region) -> Node {
        match region {
            Region::States => self.states,
            Region::Legal => self.legal,
            Region::Illegal => self.illegal,
            Region::Unsafe => self.unsafe_states,
            Region::Stuck => self.stuck,
            Region::Privileged(level) => self.privileged[level],
            Region::Start => self.start,
            Region::Trigger(response) => self.responses[2 * response],
            Region::Reply(response) => self.responses[2 * response + 1],
        }
    }

    /// The steps of this kind.
    pub fn transducer(&mut self, kind: StepKind) -> Result<Arc<Transducer>, Limit> {
        if let Some((_, built)) = self.built.iter().find(|it| it.0 == kind) {
            return Ok(built.clone());
        }
        let built = match kind.needed {
            Needed::OnCycles => self.for_cycles(kind.only(Needed::All))?,
            _ => Transducer::new(self, self.tables.diagrams.clone(), kind)?.into(),
        };
        if kind.only(Needed::All) == StepKind::by(kind.movers) {
            self.built.push((kind, built.clone()));
        }
        Ok(built)
    }

    /// The steps of this kind, less some that are on no cycle.
    fn for_cycles(&mut self, kind: StepKind) -> Result<Arc<Transducer>, Limit> {
        let steps = match self.recurrent_tables()? {
            Some(tables) => Transducer::new(self, tables, kind)?.into(),
            _ => self.transducer(kind)?,
        };
        let is_simple = matches!(
            kind.movers,
            Movers::Of(Scheduler::SINGLE) | Movers::OneOrAll | Movers::Connected
        );
        let fewer = (is_simple && self.encoding.protocol.is_line()).then(|| steps.conserving(self));
        Ok(fewer.transpose()?.flatten().map_or(steps, Arc::new))
    }

    /// How many values a machine's [choice](crate::step_kind::Mark::Choice) can have.
    pub fn choices(&self, demon: Demon) -> u32 {
        (self.tables.most_enabled() as u32 + u32::from(!Scheduler::of(demon).all_move)).max(1)
    }

    pub fn census(&self) -> Census {
        let count = |set| self.forest.count(set) * self.encoding.modulus;
        let machines = self.encoding.protocol.machines().iter().enumerate();
        let usable = machines.flat_map(|(machine, it)| {
            it.actions.iter().filter(move |it| self.tables.usable.contains(&(machine, it.rule)))
        });
        let usable_lines = usable.map(|action| action.origin.line).collect();
        Census {
            allowed: count(self.states),
            legal: count(self.legal),
            terminal_legal: count(self.terminal_legal),
            reached: None,
            usable_lines,
            untriggered_lines: BTreeSet::new(),
        }
    }
}

pub(crate) fn nothing_assumed() -> Error {
    Error::new(ErrorKind::Protocol, "no values of the constants satisfy `assume`")
}

pub(crate) fn nothing_starts() -> Error {
    Error::new(ErrorKind::Protocol, "no state meets `start`, so there is no run to check")
}

/// Has the plain evaluator say what is wrong in a state where something has no value.
pub(crate) fn explain_fault(encoding: &Encoding<'_>, digits: &[u32]) -> Error {
    let (protocol, state) = (encoding.protocol, encoding.state(digits, 0));
    let evaluate_all = || {
        protocol.is_assumed(&state)?;
        for machine in 0..encoding.levels.len() {
            protocol.choices(machine, &state)?;
        }
        protocol.is_legal(&state)?;
        protocol.is_start(&state)?;
        protocol.is_safe(&state)?;
        (0..protocol.goal().responses.len())
            .try_for_each(|it| protocol.responds(it, &state).map(drop))
    };
    evaluate_all()
        .map_or_else(Error::from, |()| Error::defect("a fault does not occur in its state"))
}
