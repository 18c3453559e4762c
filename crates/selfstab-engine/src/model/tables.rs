//! Each machine's moves, as a diagram from tuples to what it can do there.
//!
//! Where a machine reads few others, its actions are evaluated once for each view of those, and
//! otherwise [on diagrams](super::moves). Under a
//! symmetry a view is kept relative to the latest pivot, and so is what a move does.

use indexmap::IndexSet;
use itertools::Itertools;
use selfstab_base::{Budget, FastMap, FastSet, Limit, Work};
use selfstab_diagram::{Forest, Node};
use selfstab_state::State;
use selfstab_state::encoding::{Encoding, Local};

use crate::Thresholds;

const MAX_VIEWS: u64 = 1 << 24;

/// The levels of other machines that a move changes, rising, each with what it does there.
pub(crate) type SharedWrites = Vec<(usize, Local)>;

/// What a move does. A pivot is relative to its level's old one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Effect {
    /// At the mover's level.
    pub own: Local,
    /// Elsewhere, as an index into [`Tables::shared_writes`].
    pub shared: u32,
    /// Where chance picks the outcome: how many possible actions come before this one's.
    pub choice: u32,
}

/// What a machine can do in one view.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    /// Whether one of its actions has no value there.
    pub faulty: bool,
    /// How many of its actions are possible.
    pub enabled: usize,
    /// Their distinct results, sorted.
    pub effects: Vec<Effect>,
}

#[derive(Default)]
pub(crate) struct Tables {
    /// For the machine at each level, a diagram whose leaves number the entries.
    pub diagrams: Vec<Node>,
    entries: IndexSet<Entry>,
    /// The first is empty.
    pub shared_writes: IndexSet<SharedWrites>,
    /// Each machine and rule that has a move in some view.
    pub usable: FastSet<(usize, usize)>,
}

impl Tables {
    pub fn new(
        encoding: &Encoding<'_>,
        forest: &mut Forest,
        thresholds: &Thresholds,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let mut tables = Self { shared_writes: IndexSet::from([Vec::new()]), ..Self::default() };
        for level in 0..encoding.levels.len() {
            budget.progress("compiling", level as u64, Some(encoding.levels.len() as u64))?;
            let reads = encoding.levels_read_by(level);
            if count_views(encoding, level)
                .is_none_or(|views| reads.len() > 3 && views > thresholds.few_views)
            {
                let diagram = tables.compose(encoding, level, forest, budget)?;
                tables.diagrams.push(diagram);
                continue;
            }
            let mut views = Views {
                encoding,
                mover: level,
                reads,
                seen: view_of(encoding, level),
                state: encoding.state(&[], 0),
                written: encoding.levels_written_by(level),
                tables: &mut tables,
                known: FastMap::default(),
                budget,
            };
            let diagram = views.tabulate(forest, 0, Vec::new())?;
            tables.diagrams.push(diagram);
        }
        Ok(tables)
    }

    /// The leaf for `entry`.
    pub fn number(&mut self, entry: Entry) -> u32 {
        self.entries.insert_full(entry).0 as u32
    }

    /// The effect of a move at the level `mover`, which takes the levels that it writes from `old` to `state`.
    /// So many possible actions come before its `choice`.
    pub(super) fn effect(
        &mut self,
        encoding: &Encoding<'_>,
        mover: usize,
        old: &[(usize, Local)],
        state: &[i64],
        choice: usize,
    ) -> Effect {
        let (mut own, mut writes) = (Local::default(), Vec::new());
        for &(level, old) in old {
            match encoding.pack(level, state) {
                new if level == mover => own = encoding.effect(old, new),
                new if new != old => writes.push((level, encoding.effect(old, new))),
                _ => {}
            }
        }
        let shared =
            if writes.is_empty() { 0 } else { self.shared_writes.insert_full(writes).0 as u32 };
        Effect {
            own,
            shared,
            choice: if encoding.protocol.goal().is_random { choice as u32 } else { 0 },
        }
    }

    /// The most actions that a machine has in any view.
    pub fn most_enabled(&self) -> usize {
        self.entries.iter().map(|it| it.enabled).max().unwrap_or(0)
    }

    pub fn entry(&self, leaf: u32) -> &Entry {
        &self.entries[leaf as usize]
    }
}

/// The variables on which the moves of the machine at `level` depend, rising: those that it reads,
/// all those of a level that it writes, and the pivots by which a level's others are known.
pub(super) fn view_of(encoding: &Encoding<'_>, level: usize) -> Vec<usize> {
    let reads = &encoding.protocol.machines()[encoding.levels[level].machine].reads;
    let written = encoding.levels_written_by(level).into_iter();
    let written = written.flat_map(|it| &encoding.levels[it].variables).map(|it| it.0);
    let pivots =
        encoding.levels_read_by(level).into_iter().flat_map(|it| encoding.levels[it].pivot);
    reads.iter().copied().chain(written).chain(pivots).sorted().dedup().collect()
}

/// How many views of the machine at `level` differ by more than a shift, unless they are too many.
pub(super) fn count_views(encoding: &Encoding<'_>, level: usize) -> Option<u64> {
    let sizes = view_of(encoding, level).into_iter().map(|it| encoding.protocol.domain(it).size());
    let views = sizes.fold(1, u64::saturating_mul);
    Some(views / u64::from(encoding.modulus)).filter(|&views| views <= MAX_VIEWS)
}

struct Views<'a> {
    encoding: &'a Encoding<'a>,
    /// The level of the machine, and the levels that it reads and writes.
    mover: usize,
    reads: Vec<usize>,
    written: Vec<usize>,
    /// The variables of its view.
    seen: Vec<usize>,
    /// Scratch; only the levels in `reads` matter.
    state: State,
    tables: &'a mut Tables,
    known: FastMap<(usize, Vec<Local>), Node>,
    budget: &'a Budget,
}

impl Views<'_> {
    /// The table from `level` on, where the levels read so far are `view`.
    fn tabulate(
        &mut self,
        forest: &mut Forest,
        level: usize,
        view: Vec<Local>,
    ) -> Result<Node, Limit> {
        if view.len() == self.reads.len() {
            let entry = self.entry(&view);
            return Ok(Node::leaf(self.tables.number(entry)));
        }
        let key = (level, view);
        if let Some(&node) = self.known.get(&key) {
            return Ok(node);
        }
        let encoding = self.encoding;
        let width = if self.reads.contains(&level) { encoding.widths[level] } else { 1 };
        self.budget.spend(Work::STATE * width as u64)?;
        // Digits that differ only in what the machine does not see have the same child.
        let (is_read, mut children) = (self.reads.contains(&level), FastMap::default());
        let node = forest.build(level, |forest, digit| {
            let local = encoding.local(level, digit as u32, 0);
            let local = encoding.only(level, local, if is_read { &self.seen } else { &[] });
            if let Some(&child) = children.get(&local) {
                return Ok(child);
            }
            let relative = |it: &Local| Local {
                pivot: encoding.difference(it.pivot, local.pivot),
                rest: it.rest,
            };
            let view = key.1.iter().chain(is_read.then_some(&local)).map(relative).collect();
            let child = self.tabulate(forest, level + 1, view)?;
            children.insert(local, child);
            Ok(child)
        })?;
        self.known.insert(key, node);
        Ok(node)
    }

    fn entry(&mut self, view: &[Local]) -> Entry {
        let (encoding, protocol) = (self.encoding, self.encoding.protocol);
        for (&read, &local) in self.reads.iter().zip(view) {
            encoding.unpack(read, local, &mut self.state);
        }
        let machine = encoding.levels[self.mover].machine;
        let Ok(choices) = protocol.choices(machine, &self.state) else {
            return Entry { faulty: true, ..Entry::default() };
        };
        self.tables.usable.extend(choices.iter().map(|choice| (machine, choice.rule)));
        let old = encoding.pack_all(&self.written, &self.state);
        let actions = choices.chunk_by(|one, next| one.action == next.action);
        let outcomes = actions
            .clone()
            .enumerate()
            .flat_map(|(rank, action)| action.iter().map(move |it| (rank, it)));
        let effect = |(rank, choice)| {
            protocol.apply(machine, choice, &mut self.state);
            self.tables.effect(encoding, self.mover, &old, &self.state, rank)
        };
        let effects = outcomes.map(effect).sorted().dedup().collect();
        Entry { faulty: false, enabled: actions.count(), effects }
    }
}
