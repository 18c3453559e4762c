//! A demon's steps as a transducer: an automaton that reads a tuple and writes the next one, a
//! digit at a time.
//!
//! The exponentially many choices of a demon are paths through a small acyclic graph, and are never
//! listed. Both engines take preimages under it.

use selfstab_base::{Budget, Limit, Reservation};

/// A state of the transducer (*state* itself is kept for a protocol's). It stands for the relation
/// that remains between the digits from some level on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Stage(pub u32);

impl Stage {
    /// The remaining digits, if there are any, stay as they are and no machine among them moves.
    pub const IDENTITY: Self = Self(0);
}

/// A transition of the transducer: the digit that it writes, and the stage that it enters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Edge {
    pub to: u32,
    pub next: Stage,
    /// Whether this level's machine moves. A gap also changes when only the previous one does, and a
    /// shared variable when a neighbour does.
    pub moved: bool,
}

pub(crate) struct Transducer {
    /// `None` if there is no step at all.
    pub root: Option<Stage>,
    /// For each stage, where its digits begin in `bounds`.
    stages: Vec<u32>,
    /// For each stage and digit, where its edges begin; the next entry is where they end.
    bounds: Vec<u32>,
    edges: Vec<Edge>,
    memory: Reservation,
}

impl Transducer {
    /// One without any step.
    pub fn empty(budget: &Budget) -> Result<Self, Limit> {
        let memory = budget.reserve(0)?;
        Ok(Self { root: None, stages: vec![0], bounds: vec![0], edges: Vec::new(), memory })
    }

    /// Adds a stage with these edges, which are sorted by the digit that they start from.
    pub fn push(&mut self, width: usize, edges: &[(u32, Edge)]) -> Result<Stage, Limit> {
        let size = self.edges.len() + edges.len() + self.bounds.len() + width;
        if size > 1 << 28 {
            return Err(Limit::Size("the steps of this protocol take over 2²⁸ edges to describe"));
        }
        // The vectors double as they grow, and the builder keeps the edges too.
        self.memory.resize((size * 4 * size_of::<Edge>()) as u64)?;
        self.stages.push(self.bounds.len() as u32 - 1);
        let mut edges = edges.iter().peekable();
        for digit in 0..width as u32 {
            while let Some(&(_, edge)) = edges.next_if(|(from, _)| *from == digit) {
                self.edges.push(edge);
            }
            self.bounds.push(self.edges.len() as u32);
        }
        Ok(Stage(self.stages.len() as u32 - 1))
    }

    /// How many stages there are, the identity included.
    pub fn stage_count(&self) -> usize {
        self.stages.len()
    }

    /// The edges from `digit` at any stage but the identity, by rising target.
    #[inline(always)]
    pub fn edges(&self, stage: Stage, digit: usize) -> &[Edge] {
        self.edges_at(stage)(digit)
    }

    /// The same for each digit in turn.
    #[inline(always)]
    pub fn edges_at<'a>(&'a self, stage: Stage) -> impl Fn(usize) -> &'a [Edge] + Copy {
        let (bounds, edges) =
            (&self.bounds[self.stages[stage.0 as usize] as usize..], &self.edges[..]);
        move |digit| &edges[bounds[digit] as usize..bounds[digit + 1] as usize]
    }

    /// The [edges](Self::edges) in two parts. The first that keeps the digit without a move stays within
    /// one sub-diagram, where a fixpoint saturates it: its stage is given apart from the others.
    #[inline(always)]
    pub fn split(
        &self,
        stage: Stage,
        digit: usize,
    ) -> (Option<Stage>, impl Iterator<Item = Edge> + '_) {
        let edges = self.edges(stage, digit);
        let local = edges.iter().position(|edge| edge.to as usize == digit && !edge.moved);
        let others = edges.iter().enumerate().filter(move |&(place, _)| Some(place) != local);
        (local.map(|place| edges[place].next), others.map(|(_, &edge)| edge))
    }

    /// The edges from `digit` at any stage.
    #[inline]
    pub fn follow(&self, stage: Stage, digit: usize) -> impl Iterator<Item = Edge> + '_ {
        let (edges, unchanged) = match stage {
            Stage::IDENTITY => {
                (&[][..], Some(Edge { to: digit as u32, next: stage, moved: false }))
            }
            _ => (self.edges(stage, digit), None),
        };
        edges.iter().copied().chain(unchanged)
    }
}
