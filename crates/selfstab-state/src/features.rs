//! What a question asks beyond Dijkstra's, so that a method refuses whatever it has not been taught.
//!
//! The *plain* question is whether every run from every state reaches a closed set of legal states,
//! under some demon and fairness, with `safe`, `silent` or `live every machine`. Anything else is a
//! [`Feature`]. Each solver, reduction, export and kind of evidence lists the features that it supports.
//! There is on purpose no list of all features, so a new one is refused until it is named.
//!
//! The patterns here have no `..` and no wildcard. A new field or variant therefore stops the build in
//! this file, where it has to be given a feature or be declared part of the plain question.

use std::fmt;

use crate::{
    Action, Atomicity, Declaration, Demon, Expr, Fairness, Goal, Kind, Liveness, Lowering, Machine,
    Notion, Outcome, Protocol, Scheduler, Stabilization, Variable,
};

/// One way in which a question differs from the plain one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// Only some run from each state has to get legal.
    Weak,
    /// A run may leave the legal states finitely often.
    Pseudo,
    /// Runs start within a few faults of a legal state.
    Faults,
    /// The file has `legal always`.
    Always,
    /// The file has a `start` line.
    Start,
    /// The file has a `leads to`.
    LeadsTo,
    /// Some rule tosses coins.
    Random,
    /// Some variable can be written by its owner's neighbours.
    Shared,
    /// Machines send messages.
    Channel,
    /// Both ends of a queue may move in one step.
    BothEnds,
    /// The file has an `assume` line.
    Assume,
    /// The file has an `invariant` about states.
    Invariant,
    /// The file has a `safe step` or an `invariant step`.
    StepClaim,
    /// Some variable is a ghost.
    Ghost,
    /// The file has a `fair` line.
    RuleFairness,
    /// A state that recurs takes each of its steps.
    Gouda,
    /// Chance picks the moves.
    RandomDemon,
    /// Some variable has endlessly many values.
    Unbounded,
    /// Some action is [auxiliary](Action::is_auxiliary).
    Auxiliary,
    /// Some machine or duty has a [condition](Machine::sure) under which it is sure.
    Unsure,
    /// Machines act on copies of their neighbours' variables.
    ReadWrite,
    /// Some machines may lie.
    Byzantine,
}

impl Feature {
    /// What a message calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Weak => "weak stabilization",
            Self::Pseudo => "pseudo-stabilization",
            Self::Faults => "a bound on the faults",
            Self::Always => "`legal always`",
            Self::Start => "`start`",
            Self::LeadsTo => "`leads to`",
            Self::Random => "`random`",
            Self::Shared => "`shared var`",
            Self::Channel => "`channel`",
            Self::BothEnds => "`channel` under a demon that moves neighbours together",
            Self::Assume => "`assume`",
            Self::Invariant => "`invariant`",
            Self::StepClaim => "a claim about steps",
            Self::Ghost => "`ghost var`",
            Self::RuleFairness => "`fair`",
            Self::Gouda => "Gouda's fairness",
            Self::RandomDemon => "the random demon",
            Self::Unbounded => "unbounded variables",
            Self::Auxiliary => "stale reads or channels",
            Self::Unsure => "Byzantine machines",
            Self::ReadWrite => "read-write atomicity",
            Self::Byzantine => "a Byzantine machine",
        }
    }

    /// The features that `notion` asks for.
    pub fn of_notion(notion: Notion) -> impl Iterator<Item = Self> {
        let Notion { fairness, stabilization, faults, lowering } = notion;
        let fairness = match fairness {
            Fairness::None | Fairness::Weak | Fairness::Strong => None,
            Fairness::Gouda => Some(Self::Gouda),
        };
        let sense = match stabilization {
            Stabilization::Strong => None,
            Stabilization::Weak => Some(Self::Weak),
            Stabilization::Pseudo => Some(Self::Pseudo),
        };
        Self::of_lowering(lowering).chain(sense).chain(faults.map(|_| Self::Faults)).chain(fairness)
    }

    /// The features that `lowering` asks for.
    pub fn of_lowering(lowering: Lowering) -> impl Iterator<Item = Self> {
        let Lowering { atomicity, byzantine } = lowering;
        let atomicity = match atomicity {
            Atomicity::Composite => None,
            Atomicity::ReadWrite => Some(Self::ReadWrite),
        };
        atomicity.into_iter().chain(byzantine.map(|_| Self::Byzantine))
    }

    /// The feature that `demon` is, if its [scheduler](crate::Scheduler) does not tell all about it.
    pub fn of_demon(demon: Demon) -> Option<Self> {
        match demon {
            Demon::Central | Demon::Distributed | Demon::Synchronous | Demon::LocallyCentral => {
                None
            }
            Demon::Random => Some(Self::RandomDemon),
        }
    }

    /// The feature that `declaration` uses, if it uses one.
    pub fn of_declaration(declaration: &Declaration) -> Option<Self> {
        let Declaration {
            name: _,
            kind,
            constant: _,
            is_shared,
            is_ghost,
            symbols: _,
            is_link: _,
            is_pointer: _,
            copy_of: _,
            channel: _,
        } = declaration;
        let shared = if *kind == Kind::Queue { Self::Channel } else { Self::Shared };
        is_shared.then_some(shared).or(is_ghost.then_some(Self::Ghost))
    }

    /// The features that `protocol` uses. One may come more than once.
    fn of_protocol(protocol: &Protocol) -> impl Iterator<Item = Self> {
        let Protocol { declarations, variables: _, machines: _, goal } = protocol;
        let Goal {
            legal: _,
            always,
            safe: _,
            safe_step,
            invariant,
            invariant_step,
            claims: _,
            start_after_faults: _,
            duties,
            assume,
            start,
            is_random,
            liveness,
            responses,
            lowering,
            origins: _,
        } = goal;
        let (Liveness::Unspecified | Liveness::EveryMachine | Liveness::Silent) = liveness;
        // Of these four, only `domain`, `sure` and `is_auxiliary` make a feature. Weights do, but the goal tells of those.
        let _ = |Variable { declaration: _, owner: _, link: _, domain: _ }| ();
        let _ = |Machine { neighbours: _, actions: _, sure: _, owns: _, reads: _, writes: _ }| ();
        let _ = |Action {
                     rule: _,
                     label: _,
                     guard: _,
                     outcomes: _,
                     is_auxiliary: _,
                     shown: _,
                     origin: _,
                 }| ();
        let _ = |Outcome { weight: _, assignments: _ }| ();
        let of_goal = [
            protocol.is_unbounded().then_some(Self::Unbounded),
            protocol.has_auxiliary_actions().then_some(Self::Auxiliary),
            protocol.sure_conditions().next().map(|_| Self::Unsure),
            always.then_some(Self::Always),
            (*start != Expr::TRUE).then_some(Self::Start),
            (!responses.is_empty()).then_some(Self::LeadsTo),
            is_random.then_some(Self::Random),
            (*assume != Expr::TRUE).then_some(Self::Assume),
            (*invariant != Expr::TRUE).then_some(Self::Invariant),
            ([safe_step, invariant_step] != [&Expr::TRUE; 2]).then_some(Self::StepClaim),
            (!duties.is_empty()).then_some(Self::RuleFairness),
        ];
        Self::of_lowering(*lowering)
            .chain(declarations.iter().filter_map(Self::of_declaration))
            .chain(of_goal.into_iter().flatten())
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// The features that a method supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features(&'static [Feature]);

impl Features {
    /// For a method that knows only the plain question.
    pub const NONE: Self = Self(&[]);

    /// For a method that knows the plain question with any of `features`, alone or together.
    pub const fn new(features: &'static [Feature]) -> Self {
        Self(features)
    }

    /// Succeeds if the method may answer `notion` about `protocol`, and otherwise gives a feature that it lacks.
    pub fn admit(self, protocol: &Protocol, notion: Notion) -> Result<(), Feature> {
        self.admit_all(Feature::of_notion(notion).chain(Feature::of_protocol(protocol)))
    }

    /// The same for a method that serves whatever demon it is given.
    pub fn admit_under(
        self,
        protocol: &Protocol,
        demon: Demon,
        notion: Notion,
    ) -> Result<(), Feature> {
        let both_ends = Scheduler::of(demon).joins_neighbours() && protocol.has_queues();
        self.admit_all(Feature::of_demon(demon))
            .and(self.admit(protocol, notion))
            .and(self.admit_all(both_ends.then_some(Feature::BothEnds)))
    }

    /// Succeeds if the method supports all of `used`, and otherwise gives the first that it lacks.
    pub fn admit_all(self, used: impl IntoIterator<Item = Feature>) -> Result<(), Feature> {
        used.into_iter().find(|feature| !self.0.contains(feature)).map_or(Ok(()), Err)
    }
}

impl Notion {
    /// The name of a feature that it asks for, if there is one. A method that supports none must then refuse.
    pub fn refinement(self) -> Option<&'static str> {
        Feature::of_notion(self).next().map(Feature::name)
    }
}
