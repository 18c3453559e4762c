//! The algebra that every question is written in: the sets of one protocol's tuples, and its steps.

use std::ops::ControlFlow;

use num_bigint::BigUint;
use selfstab_base::Limit;
use selfstab_state::Expr;

use crate::graph::Run;
use crate::step_kind::StepKind;

/// A run through tuples of digits. Its movers are levels.
pub(crate) type TupleRun = Run<Vec<u32>>;

/// Takes a step's movers and the tuple that it leads to.
pub(crate) type Visitor<'a> = &'a mut dyn FnMut(&[usize], &[u32]) -> ControlFlow<()>;

#[derive(Clone, Copy)]
pub(crate) enum Combine {
    And,
    Or,
    Minus,
}

impl Combine {
    /// The operation on 64 tuples at once.
    #[inline]
    pub fn words(self, left: u64, right: u64) -> u64 {
        match self {
            Self::And => left & right,
            Self::Or => left | right,
            Self::Minus => left & !right,
        }
    }
}

/// A set that the protocol defines. The digits' marks may have any value in it.
#[derive(Clone, Copy)]
pub(crate) enum Region {
    /// The tuples that `assume` allows.
    States,
    Legal,
    Illegal,
    /// The states in which a rule or the condition of `legal` has no value.
    Halting,
    /// The legal states in which `safe` or a `leads to` has none.
    Unclear,
    /// The legal states that break `safe`.
    Unsafe,
    /// The states that break an `invariant`, or in which one has no value.
    Broken,
    /// The states in which no machine can move.
    Stuck,
    /// Those in which none is surely privileged, so that a run may end.
    Ending,
    /// Where the machine at this level is surely privileged.
    Privileged(usize),
    /// Where the [tracked duty](selfstab_state::Protocol::tracked_duties) with this index is enabled.
    Enabled(usize),
    /// Among liars: where this machine is not one of them.
    Honest(usize),
    /// The states that meet `start`.
    Start,
    /// Those that meet the `start` line, whatever their ghosts hold.
    StartAfterFaults,
    /// The states that meet the trigger of the response with this index, where they are legal.
    Trigger(usize),
    /// The same for its reply.
    Reply(usize),
}

/// Asks for the most steps, or moves, in a run from `starts` whose steps all begin in `within`.
pub(crate) struct Longest<'a, S: Sets> {
    /// The demon's steps.
    pub all: StepKind,
    /// Some of them, of which each other is a sequence with the same moves.
    pub fewer: StepKind,
    /// It has no cycle, and no step enters it.
    pub within: &'a S::Set,
    pub starts: &'a S::Set,
    pub counts_moves: bool,
}

/// The operations on sets, whatever holds them.
pub(crate) trait Sets: Sized {
    /// Whether nothing short of trying tells what an operation costs. Only such sets count their [work](Self::work).
    const IS_UNPREDICTABLE: bool = false;

    /// A set of tuples, cheap to clone.
    type Set: Clone + PartialEq;
    /// Some steps, with whatever speeds up their preimages.
    type Relation;

    fn combine(
        &mut self,
        how: Combine,
        left: &Self::Set,
        right: &Self::Set,
    ) -> Result<Self::Set, Limit>;

    /// The tuples of `within` that have a step into `target`.
    fn preimage(
        &mut self,
        steps: &Self::Relation,
        within: &Self::Set,
        target: &Self::Set,
    ) -> Result<Self::Set, Limit>;

    /// The tuples from which some endless run stays in `set`: the greatest fixpoint of `preimage`.
    fn trim(&mut self, steps: &Self::Relation, set: Self::Set) -> Result<Self::Set, Limit>;

    /// The tuples from which some run through `within` arrives in `target`, a subset of it: the
    /// least fixpoint of `preimage` above `target`.
    fn backward_reach(
        &mut self,
        steps: &Self::Relation,
        within: &Self::Set,
        mut target: Self::Set,
    ) -> Result<Self::Set, Limit> {
        loop {
            let outside = self.combine(Combine::Minus, within, &target)?;
            let joining = self.preimage(steps, &outside, &target)?;
            if self.first(&joining).is_none() {
                return Ok(target);
            }
            target = self.combine(Combine::Or, &target, &joining)?;
        }
    }

    /// That time and a run which takes it, if these sets have a quicker way than a preimage for each time.
    /// The run may lack a last step of all the machines that can move.
    fn longest(
        &mut self,
        _: &mut dyn Space<Self>,
        _: Longest<'_, Self>,
    ) -> Result<Option<(u64, TupleRun)>, Limit> {
        Ok(None)
    }

    /// A part of [`trim`](Self::trim): some of the tuples `kept`, which include all that trimming leaves of `whole`.
    /// They are all of `kept` only if that is what it leaves.
    fn trim_further(
        &mut self,
        steps: &Self::Relation,
        _whole: &Self::Set,
        kept: Self::Set,
    ) -> Result<Self::Set, Limit> {
        self.trim(steps, kept)
    }

    /// Whether some tuple is in both.
    fn meet(&mut self, one: &Self::Set, other: &Self::Set) -> Result<bool, Limit> {
        let both = self.combine(Combine::And, one, other)?;
        Ok(self.first(&both).is_some())
    }

    /// The work so far.
    fn work(&self) -> u64 {
        0
    }

    /// Has further operations belong to the `search` with this number, and end with [`Limit::GaveWay`] past this
    /// [`work`](Self::work). The two of a race are 1 and 2. It ends so itself if the sets have had all that they may take.
    fn pause_at(&mut self, _search: usize, _work: u64) -> Result<(), Limit> {
        Ok(())
    }

    /// The lexicographically least tuple.
    fn first(&self, set: &Self::Set) -> Option<Vec<u32>>;

    /// How many tuples there are.
    fn count(&self, set: &Self::Set) -> BigUint;

    fn contains(&self, set: &Self::Set, digits: &[u32]) -> bool;

    /// Shows `visit` the steps from `from` into `target`, in a fixed order, until it breaks off.
    fn for_each_step(
        &self,
        steps: &Self::Relation,
        from: &[u32],
        target: &Self::Set,
        visit: Visitor<'_>,
    );

    /// Extends `run` by its first step into `target`, if it has one.
    fn step_into(
        &self,
        steps: &Self::Relation,
        run: &mut TupleRun,
        target: &Self::Set,
    ) -> Option<()> {
        let mut first = None;
        self.for_each_step(steps, run.last(), target, &mut |movers, next| {
            first = Some((movers.to_vec(), next.to_vec()));
            ControlFlow::Break(())
        });
        first.map(|(movers, next)| run.push(movers, next))
    }
}

/// A compiled protocol, which gives its regions and its steps as `S` holds them.
pub(crate) trait Space<S: Sets> {
    fn region(&mut self, sets: &mut S, region: Region) -> Result<S::Set, Limit>;

    fn steps(&mut self, sets: &mut S, kind: StepKind) -> Result<S::Relation, Limit>;

    /// Whether some state is [halting](Region::Halting) or [unclear](Region::Unclear).
    fn has_faults(&self) -> bool {
        false
    }

    /// The tuples that meet `condition`, which reads only variables.
    fn meeting(&mut self, _: &mut S, _condition: &Expr) -> Result<S::Set, Limit> {
        Err(Limit::Unsupported("a condition that was not compiled"))
    }

    /// The `nth` of some growing sets around the legal states, while they are far smaller than the whole.
    fn near_legal(&mut self, _: &mut S, _: StepKind, _nth: usize) -> Result<Option<S::Set>, Limit> {
        Ok(None)
    }

    /// The least tuple that is in both.
    fn first_in_both(&mut self, regions: [Region; 2]) -> Result<Option<Vec<u32>>, Limit>;

    /// A step from a legal state to an illegal one.
    fn escape(&mut self, kind: StepKind) -> Result<Option<TupleRun>, Limit>;

    /// Whether the machine at `level` is surely privileged.
    fn is_privileged(&self, level: usize, digits: &[u32]) -> bool;
}

/// [`Space::escape`], on these `sets`.
pub(crate) fn escape_on<S: Sets>(
    space: &mut impl Space<S>,
    sets: &mut S,
    kind: StepKind,
) -> Result<Option<TupleRun>, Limit> {
    let steps = space.steps(sets, kind)?;
    let (legal, illegal) =
        (space.region(sets, Region::Legal)?, space.region(sets, Region::Illegal)?);
    let leaving = sets.preimage(&steps, &legal, &illegal)?;
    // A run that lacks its step fails its replay.
    Ok(sets.first(&leaving).map(TupleRun::new).map(|mut run| {
        sets.step_into(&steps, &mut run, &illegal);
        run
    }))
}
