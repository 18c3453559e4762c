//! Builds the transducer from the move tables, from level 0 on.
//!
//! Whether a machine can make a move may depend on digits that come after its own, which are not
//! read yet. So the transducer guesses the move, and carries the condition that the later digits
//! must meet for the guess to be right. A path ends as soon as a digit breaks that condition.
//! A write to a shared variable at a level before the mover's is guessed in the same way.

use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use selfstab_base::{FastMap, Limit, Memo, Work};
use selfstab_diagram::Node;
use selfstab_state::Scheduler;
use selfstab_state::encoding::Local;

use super::Model;
use super::tables::{Effect, Entry, SharedWrites};
use crate::step_kind::{Mark, Movers, Needed, StepKind};
use crate::transducer::{Edge, Stage, Transducer};

/// All that the levels from `level` on need to know of those before. Each context is a stage.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Context {
    level: usize,
    /// The later machines' move tables, with the digits read so far filled in, as an index into
    /// `table_lists`; `None` once no further machine may move.
    tables: Option<usize>,
    /// The condition on the unread digits under which every move guessed so far is possible.
    condition: Node,
    /// How far the previous level's pivot moved, which changes this level's gap.
    carry: u32,
    /// How many machines moved, counted only as far as the kind of step needs.
    moved: usize,
    /// Whether a machine rested. Only [`Movers::OneOrAll`] records it.
    rested: bool,
    /// Whether a bit was changed without a move. Then no machine moves.
    is_excused: bool,
    /// The later levels that must rest because a neighbour moved, as an index into `blocked_lists`.
    blocked: usize,
    /// For each connected group of movers, its neighbours among the later levels; as an index into
    /// `group_lists`. Only [`Movers::Connected`] records them.
    groups: usize,
    /// Before the mover, the writes to shared variables that were guessed, and after it those still
    /// to be made; as an index into `write_lists`.
    writes: usize,
}

/// What happens at one level, where the later digits are in `only`.
struct Deed {
    change: Option<Local>,
    is_move: bool,
    only: Node,
    /// The allowed pairs of an old and a new mark, where that is a bit.
    bits: &'static [(u32, u32)],
    /// The mark, where that is a choice.
    choice: u32,
}

impl Deed {
    const REST: Self =
        Self { change: None, is_move: false, only: Node::FULL, bits: &[(0, 0), (1, 1)], choice: 0 };

    fn moving(change: Local, only: Node) -> Self {
        Self { change: Some(change), is_move: true, only, bits: &[(0, 0), (1, 0)], choice: 0 }
    }
}

/// Each effect that a machine can have, with the later digits that allow it. `None` stands for
/// being unprivileged.
type Options = Rc<[(Option<Effect>, Node)]>;

struct Builder<'a, 'p> {
    model: &'a mut Model<'p>,
    kind: StepKind,
    /// The conditions of the scheduler, where the steps are those of one.
    most: Option<usize>,
    apart: bool,
    all_move: bool,
    transducer: Transducer,
    contexts: Memo<Context, Option<Stage>>,
    stages: FastMap<(usize, Vec<(u32, Edge)>), Stage>,
    table_lists: IndexSet<Vec<Node>>,
    /// For a list of tables and a digit: the first machine's options, and the others' tables.
    readings: Memo<(usize, u32), (Options, usize)>,
    options: FastMap<Node, Options>,
    blocked_lists: IndexSet<Vec<usize>>,
    group_lists: IndexSet<Vec<Vec<usize>>>,
    write_lists: IndexSet<SharedWrites>,
}

impl Transducer {
    /// The steps of this `kind` that the moves in `tables` make up.
    pub fn new(model: &mut Model<'_>, tables: Vec<Node>, kind: StepKind) -> Result<Self, Limit> {
        let Scheduler { most, apart, all_move } =
            if let Movers::Of(scheduler) = kind.movers { scheduler } else { Scheduler::ANY };
        let mut builder = Builder {
            kind,
            most,
            apart,
            all_move,
            transducer: Self::empty(model.budget)?,
            contexts: Memo::new(model.budget)?,
            stages: FastMap::default(),
            table_lists: IndexSet::from([tables]),
            readings: Memo::new(model.budget)?,
            options: FastMap::default(),
            blocked_lists: IndexSet::from([Vec::new()]),
            group_lists: IndexSet::from([Vec::new()]),
            write_lists: IndexSet::from([Vec::new()]),
            model,
        };
        builder.transducer.root = builder.stage(Context {
            level: 0,
            tables: (!matches!(kind.movers, Movers::Fault | Movers::Owe | Movers::Choose))
                .then_some(0),
            condition: if kind.needed == Needed::FromLegal {
                builder.model.legal
            } else {
                Node::FULL
            },
            carry: 0,
            moved: 0,
            rested: false,
            is_excused: false,
            blocked: 0,
            groups: 0,
            writes: 0,
        })?;
        Ok(builder.transducer)
    }
}

impl Builder<'_, '_> {
    fn stage(&mut self, mut context: Context) -> Result<Option<Stage>, Limit> {
        let StepKind { movers, moving, count, marks, .. } = self.kind;
        if context.level == self.model.encoding.levels.len() {
            let enough = context.moved >= count.unwrap_or(1)
                || context.is_excused
                || matches!(movers, Movers::NewRound | Movers::Choose);
            return Ok((enough && context.writes == 0).then_some(Stage::IDENTITY));
        }
        let constrains_resting =
            self.all_move || matches!(movers, Movers::NewRound | Movers::Choose);
        if !self.has_room(&context) && !constrains_resting {
            if moving.is_some_and(|level| level >= context.level) {
                return Ok(None);
            }
            let is_short = count.is_some_and(|count| context.moved < count);
            // Unless the later choices are read too, one could go with some of its outcomes and not with others.
            if self.kind.mark != Some(Mark::Choice)
                && context.condition == Node::FULL
                && context.carry == 0
                && context.writes == 0
                && !is_short
            {
                return Ok(Some(Stage::IDENTITY));
            }
            (context.tables, context.blocked, context.groups) = (None, 0, 0);
        }
        if let Some(&stage) = self.contexts.get(&context) {
            return Ok(stage);
        }
        self.model.budget.progress("compiling the steps", self.contexts.size() as u64, None)?;
        let width = self.model.encoding.widths[context.level];
        self.model.budget.spend(Work::STATE * width as u64)?;
        let mut edges = Vec::new();
        for digit in 0..width as u32 {
            self.add_edges(context, digit, &mut edges)?;
        }
        edges.sort_unstable();
        edges.dedup();
        let key = (context.level, edges);
        let stage = match self.stages.get(&key) {
            _ if key.1.is_empty() => None,
            Some(&stage) => Some(stage),
            None => {
                let stage = self.transducer.push(width * marks as usize, &key.1)?;
                self.stages.insert(key, stage);
                Some(stage)
            }
        };
        self.contexts.insert(context, stage)?;
        Ok(stage)
    }

    /// Whether another machine may still move in the step.
    fn has_room(&self, context: &Context) -> bool {
        self.kind.count != Some(context.moved)
            && !context.is_excused
            && match self.kind.movers {
                Movers::Fault | Movers::Owe => context.moved == 0,
                Movers::Of(scheduler) => scheduler.has_room(context.moved),
                Movers::Connected => context.moved == 0 || context.groups != 0,
                Movers::OneOrAll => context.moved == 0 || !context.rested,
                Movers::NewRound | Movers::Choose => false,
            }
    }

    fn add_edges(
        &mut self,
        context: Context,
        digit: u32,
        edges: &mut Vec<(u32, Edge)>,
    ) -> Result<(), Limit> {
        let (level, StepKind { movers, resting, moving, mark, .. }) = (context.level, self.kind);
        let condition = self.model.forest.child(context.condition, digit as usize);
        if condition == Node::EMPTY {
            return Ok(());
        }
        let reading = context.tables.map(|tables| self.read(tables, digit)).transpose()?;
        let options = reading.as_ref().map_or(&[][..], |(options, _)| options);
        let context = Context { tables: reading.as_ref().map(|it| it.1), condition, ..context };
        let mut add =
            |builder: &mut Self, context, deed| builder.add_edge(context, digit, deed, edges);

        if let Some((&(_, change), later)) =
            self.write_lists[context.writes].split_first().filter(|it| it.0.0 == level)
        {
            let writes = self.write_lists.insert_full(later.to_vec()).0;
            return add(
                self,
                Context { writes, ..context },
                Deed { change: Some(change), ..Deed::REST },
            );
        }
        let has_room = self.has_room(&context);
        if has_room
            && resting != Some(level)
            && level >= self.kind.first
            && !self.blocked_lists[context.blocked].contains(&level)
        {
            for &(effect, only) in options {
                if let Some((Effect { own, choice, .. }, writes)) =
                    effect.and_then(|it| Some((it, self.writes_left(&context, it)?)))
                {
                    add(
                        self,
                        Context { writes, ..context },
                        Deed {
                            choice: choice + u32::from(!self.all_move),
                            ..Deed::moving(own, only)
                        },
                    )?;
                }
            }
        }
        if moving == Some(level) || (movers == Movers::OneOrAll && context.moved > 1) {
            return Ok(());
        }
        let (idle, excused) = (allowing(options, None), Context { is_excused: true, ..context });
        match movers {
            _ if self.all_move => {
                return add(self, context, Deed { only: idle, ..Deed::REST });
            }
            Movers::NewRound => return add(self, context, Deed { bits: &[(0, 1)], ..Deed::REST }),
            _ if !has_room => {}
            Movers::Owe => add(self, excused, Deed { bits: &[(0, 1)], ..Deed::REST })?,
            Movers::Fault => {
                let encoding = self.model.encoding.clone();
                for change in encoding.corruptions(level, encoding.local(level, digit, 0)) {
                    add(self, context, Deed::moving(change, Node::FULL))?;
                }
            }
            _ => {
                if mark == Some(Mark::Waiting) && context.moved == 0 {
                    add(self, excused, Deed { only: idle, bits: &[(1, 0)], ..Deed::REST })?;
                }
                for (change, writes) in self.guesses(&context) {
                    add(
                        self,
                        Context { writes, ..context },
                        Deed { change: Some(change), ..Deed::REST },
                    )?;
                }
            }
        }
        add(self, context, Deed::REST)
    }

    /// Adds the edge for `deed` at the level of `context`, unless no step can go on from it.
    fn add_edge(
        &mut self,
        context: Context,
        digit: u32,
        deed: Deed,
        edges: &mut Vec<(u32, Edge)>,
    ) -> Result<(), Limit> {
        let (level, condition) =
            (context.level, self.model.forest.and(context.condition, deed.only)?);
        if condition == Node::EMPTY {
            return Ok(());
        }
        let carry = deed.change.map_or(0, |it| it.pivot);
        let next =
            self.after(Context { level: level + 1, condition, carry, ..context }, deed.is_move);
        let Some(stage) = next.map(|it| self.stage(it)).transpose()?.flatten() else {
            return Ok(());
        };
        let encoding = &self.model.encoding;
        let old = encoding.local(level, digit, 0);
        let new = Local {
            pivot: (old.pivot + carry) % encoding.modulus,
            rest: deed.change.unwrap_or(old).rest,
        };
        let to = encoding.digit(level, new, context.carry);
        let (from, to) = if self.kind.is_reversed { (to, digit) } else { (digit, to) };
        let edge = |to| Edge { to, next: stage, moved: deed.is_move };
        let marks = self.kind.marks;
        let mut allow = |(old, new)| edges.push((marks * from + old, edge(marks * to + new)));
        match self.kind.mark {
            None => allow((0, 0)),
            Some(Mark::Owed | Mark::Waiting) => deed.bits.iter().copied().for_each(allow),
            Some(Mark::Choice) => allow((deed.choice, 0)),
            Some(Mark::Unread) if self.kind.movers == Movers::Choose => {
                (0..marks).cartesian_product(0..marks).for_each(allow)
            }
            Some(Mark::Unread) => (0..marks).for_each(|old| allow((old, 0))),
        }
        Ok(())
    }

    /// The writes that `effect` makes after the level of `context`, if those before it are as guessed.
    fn writes_left(&mut self, context: &Context, effect: Effect) -> Option<usize> {
        if effect.shared == 0 {
            return (context.writes == 0).then_some(0);
        }
        let all = &self.model.tables.shared_writes[effect.shared as usize];
        let (before, after) = all.split_at(all.partition_point(|it| it.0 < context.level));
        (*before == self.write_lists[context.writes])
            .then(|| self.write_lists.insert_full(after.to_vec()).0)
    }

    /// What some later mover, given the guesses so far, may write at the level of `context`; each with
    /// the guesses that it makes.
    fn guesses(&mut self, context: &Context) -> Vec<(Local, usize)> {
        let mut neighbours = self.model.encoding.protocol.machines()
            [self.model.encoding.levels[context.level].machine]
            .neighbours
            .iter();
        let is_awaited = |&it: &usize| self.model.encoding.level_of[it] > context.level;
        if self.model.tables.shared_writes.len() == 1 || !neighbours.any(is_awaited) {
            return Vec::new();
        }
        let so_far = self.write_lists[context.writes].clone();
        let all = self.model.tables.shared_writes.iter();
        let next = all
            .filter_map(|it| it.strip_prefix(&so_far[..])?.first())
            .filter(|it| it.0 == context.level);
        let guess = |&write: &(usize, Local)| {
            (write.1, self.write_lists.insert_full([&so_far[..], &[write]].concat()).0)
        };
        next.sorted().dedup().map(guess).collect()
    }

    /// Records in `next` whether the machine before it `has_moved`, unless that rules out the step.
    fn after(&mut self, mut next: Context, has_moved: bool) -> Option<Context> {
        let is_one_or_all = self.kind.movers == Movers::OneOrAll;
        let most = self.kind.count.or(self.most).unwrap_or(if is_one_or_all { 2 } else { 1 });
        next.moved = most.min(next.moved + usize::from(has_moved));
        next.rested |= is_one_or_all && !has_moved;
        let (encoding, level) = (&self.model.encoding, next.level - 1);
        let neighbours =
            encoding.protocol.machines()[encoding.levels[level].machine].neighbours.iter();
        let neighbours = neighbours.map(|&it| encoding.level_of[it]).filter(|_| has_moved);
        let later = |levels: Vec<usize>| {
            levels.into_iter().filter(|&it| it > level).sorted().dedup().collect_vec()
        };
        if self.apart {
            let blocked = neighbours.chain(self.blocked_lists[next.blocked].iter().copied());
            next.blocked = self.blocked_lists.insert_full(later(blocked.collect())).0;
        } else if self.kind.movers == Movers::Connected {
            let groups = self.group_lists[next.groups].iter().cloned();
            let (joined, mut groups): (Vec<_>, Vec<_>) =
                groups.partition(|it| has_moved && it.contains(&level));
            groups.extend(has_moved.then(|| neighbours.chain(joined.concat()).collect()));
            let groups = groups.into_iter().map(later).sorted().collect_vec();
            next.groups = match &groups[..] {
                // A group that can grow no more has to be the only one.
                [first, others @ ..] if first.is_empty() => others.is_empty().then_some(0)?,
                _ => self.group_lists.insert_full(groups).0,
            };
        }
        Some(next)
    }

    fn read(&mut self, tables: usize, digit: u32) -> Result<(Options, usize), Limit> {
        if let Some(reading) = self.readings.get(&(tables, digit)) {
            return Ok(reading.clone());
        }
        let child = |&table: &Node| self.model.forest.child(table, digit as usize);
        let mut remaining: Vec<Node> = self.table_lists[tables].iter().map(child).collect();
        let options = self.options(remaining.remove(0))?;
        let reading = (options, self.table_lists.insert_full(remaining).0);
        self.readings.insert((tables, digit), reading.clone())?;
        Ok(reading)
    }

    fn options(&mut self, table: Node) -> Result<Options, Limit> {
        if let Some(options) = self.options.get(&table) {
            return Ok(Rc::clone(options));
        }
        let options: Options = match table.value() {
            Some(leaf) => match self.model.tables.entry(leaf) {
                Entry { enabled: 0, .. } => Rc::new([(None, Node::FULL)]),
                entry => entry.effects.iter().map(|&effect| (Some(effect), Node::FULL)).collect(),
            },
            None => {
                let level = self.model.forest.level(table);
                let children = self.model.forest.children(table).to_vec();
                let below: Vec<Options> =
                    children.into_iter().map(|it| self.options(it)).collect::<Result<_, _>>()?;
                let effects = below.iter().flat_map(|it| it.iter().map(|&(effect, _)| effect));
                let with_digits = |effect| {
                    let child = |_: &mut _, digit: usize| Ok(allowing(&below[digit], effect));
                    Ok((effect, self.model.forest.build(level, child)?))
                };
                effects.sorted_unstable().dedup().map(with_digits).collect::<Result<_, Limit>>()?
            }
        };
        self.options.insert(table, Rc::clone(&options));
        Ok(options)
    }
}

/// The later digits that allow `effect`, among options that are sorted by effect.
fn allowing(options: &[(Option<Effect>, Node)], effect: Option<Effect>) -> Node {
    let found = options.binary_search_by_key(&effect, |&(effect, _)| effect);
    found.map_or(Node::EMPTY, |index| options[index].1)
}
