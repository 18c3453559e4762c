//! The sets that saturation finds for a certificate, in a form that owes nothing to this crate.

use itertools::Itertools;
use selfstab_base::{Error, FastMap, Limit};
use selfstab_diagram::{Forest, Node};
use selfstab_state::encoding::Encoding;
use selfstab_state::{Shift, Stabilization};

use crate::Problem;
use crate::analysis::{Analysis, Marks, Side};
use crate::model::Model;
use crate::space::Region;
use crate::symbolic::Symbolic;

/// The values of a machine's variables, and in a set for rounds whether the round waits for it.
pub type Own = (Vec<i64>, Option<bool>);

/// Builds sets of states, a machine at a time.
pub trait Builder {
    /// A condition on the machines from some one on.
    type Set: Clone;

    /// True or false.
    fn constant(&mut self, value: bool) -> Self::Set;

    /// That `machine` has the values of one of `cases`, and the later machines meet its condition.
    fn choice(&mut self, machine: usize, cases: Vec<(Own, Self::Set)>) -> Result<Self::Set, Limit>;
}

/// What has been found of an instance that stabilizes.
pub struct Ranking<T> {
    /// The states that runs reach, if not all are starts.
    pub reached: Option<T>,
    /// Machines that move only finitely often in an illegal run once those before them rest. Each has the
    /// layers from which it can move 0, 1, 2, … times.
    pub moving: Vec<(usize, Vec<T>)>,
    /// Whether the layers that are left to find had better follow the steps than go against them.
    pub is_forward: bool,
}

/// What is to be shown of the illegal states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// That runs leave them.
    Convergence,
    /// How many steps or moves that takes.
    Time,
    /// Only which of them runs reach.
    Reach,
}

/// Every variable, in the order in which the sets of [`find`] and [`rounds`] read those of each machine.
pub fn variables(problem: Problem<'_>, shift: Option<Shift>) -> Result<Vec<usize>, Limit> {
    let levels = Encoding::new(problem.protocol, shift, problem.thresholds.grain)?.levels;
    let placed = levels.iter().flat_map(|level| &level.places).map(|place| place.variable);
    Ok(placed.chain(0..problem.protocol.variables().len()).unique().collect())
}

/// The machines are in the [usual order](selfstab_state::encoding::order::of). Under a `shift`, the sets have the states
/// in which the first machine's first shifted variable has its least value.
pub fn find<B: Builder>(
    problem: Problem<'_>,
    shift: Option<Shift>,
    purpose: Purpose,
    builder: &mut B,
) -> Result<Ranking<B::Set>, Error> {
    let mut model = Model::new(
        Encoding::new(problem.protocol, shift, problem.thresholds.grain)?,
        problem.thresholds,
        problem.budget,
    )?;
    let encoding = &model.encoding.clone();
    let sets = &mut Symbolic::new(encoding.widths.clone(), problem.thresholds, problem.budget)?;
    let mut analysis = Analysis::new(problem, Marks::None, encoding, &mut model, sets)?;
    analysis.reach()?;
    let reached = problem
        .notion
        .narrows_starts(problem.protocol)
        .then(|| analysis.region(Region::States))
        .transpose()?;
    let (is_forward, counts) = match purpose {
        Purpose::Convergence if problem.notion.stabilization == Stabilization::Strong => {
            analysis.counts_unless_dearer()?.map_or((true, Vec::new()), |counts| (false, counts))
        }
        Purpose::Time => (analysis.cheaper_side()? == Side::Behind, Vec::new()),
        _ => (false, Vec::new()),
    };
    let mut export = Export::new(analysis.sets().forest(), encoding, None, builder);
    let mut moving = Vec::new();
    for (home, layers) in encoding.homes().zip(counts) {
        moving.push((
            encoding.levels[home].machine,
            layers.iter().map(|it| export.set(it.node(), 0)).collect::<Result<_, _>>()?,
        ));
    }
    Ok(Ranking {
        reached: reached.map(|it| export.set(it.node(), 0)).transpose()?,
        moving,
        is_forward,
    })
}

/// As [`find`], for rounds: whether the sets go forward, and one for each round. Backward, entry t has the illegal tuples from
/// which a run can end the round under way, and begin over t more. Forward, it has those that come after t whole rounds, and
/// those that differ from them by waiting for more machines. There are none where rounds are unbounded.
pub fn rounds<B: Builder>(
    problem: Problem<'_>,
    shift: Option<Shift>,
    builder: &mut B,
) -> Result<(bool, Vec<B::Set>), Error> {
    let mut model = Model::new(
        Encoding::new(problem.protocol, shift, problem.thresholds.grain)?,
        problem.thresholds,
        problem.budget,
    )?;
    let encoding = &model.encoding.clone();
    let sets = &mut Symbolic::new(Marks::Bit.widen(encoding), problem.thresholds, problem.budget)?;
    let mut analysis = Analysis::new(problem, Marks::Bit, encoding, &mut model, sets)?;
    analysis.reach()?;
    let (side, layers) = analysis.rounds_under_way()?;
    let mut export = Export::new(analysis.sets().forest(), encoding, Some(side), builder);
    Ok((
        side == Side::Behind,
        layers.iter().map(|layer| export.set(layer.node(), 0)).try_collect()?,
    ))
}

struct Export<'a, B: Builder> {
    forest: &'a Forest,
    encoding: &'a Encoding<'a>,
    /// For sets of rounds, their side.
    side: Option<Side>,
    builder: &'a mut B,
    built: FastMap<(Node, u32), B::Set>,
}

impl<'a, B: Builder> Export<'a, B> {
    fn new(
        forest: &'a Forest,
        encoding: &'a Encoding<'a>,
        side: Option<Side>,
        builder: &'a mut B,
    ) -> Self {
        Self { forest, encoding, side, builder, built: FastMap::default() }
    }

    /// `node` begins at the first level of a machine, and the shifted variable before that has the position `previous`.
    fn set(&mut self, node: Node, previous: u32) -> Result<B::Set, Limit> {
        if node.value().is_some() {
            return Ok(self.builder.constant(node == Node::FULL));
        } else if let Some(set) = self.built.get(&(node, previous)) {
            return Ok(set.clone());
        }
        let (encoding, protocol, first) =
            (self.encoding, self.encoding.protocol, self.forest.level(node));
        let (machine, mut cases) = (encoding.levels[first].machine, Vec::new());
        let (levels, mut paths) = (encoding.levels_of(machine), vec![(vec![0; first], node)]);
        for level in levels.clone() {
            let onward = |(digits, node): (Vec<u32>, Node)| {
                let children = (0..self.forest.widths()[level]).map(move |digit| (digit, node));
                let children =
                    children.map(|(digit, node)| (digit as u32, self.forest.child(node, digit)));
                let children = children.filter(|(_, child)| *child != Node::EMPTY);
                children.map(move |(digit, child)| ([&digits[..], &[digit]].concat(), child))
            };
            paths = paths.into_iter().flat_map(onward).collect();
        }
        let gaps = levels.clone().filter(|&level| encoding.levels[level].is_gap);
        let lowest = gaps.clone().min_by_key(|&level| encoding.levels[level].places[0].variable);
        for (mut digits, rest) in paths {
            let is_set = digits[levels.end - 1] % 2 == 1;
            let waits = self.side.filter(|&side| is_set || side == Side::Ahead).map(|_| is_set);
            digits[levels.end - 1] >>= u32::from(self.side.is_some());
            let mut state = encoding.state(&digits, previous);
            if let Some(lowest) = lowest.filter(|_| first == 0) {
                state =
                    encoding.state(&digits, encoding.difference(0, encoding.pack(lowest, &state)));
            }
            let previous =
                gaps.clone().next_back().map_or(previous, |last| encoding.pack(last, &state));
            cases.push(((protocol.own_values(machine, &state), waits), self.set(rest, previous)?));
        }
        let set = self.builder.choice(machine, cases)?;
        self.built.insert((node, previous), set.clone());
        Ok(set)
    }
}
