//! The exact search of one window, on a decision diagram with a level for each gap.
//!
//! It starts from the whole window and keeps the states that can reach a release into the states
//! kept, until nothing changes. Invariant: no state with an endless run in the window is dropped.
//! What is left at the end has such a run, so a walk that stays inside it must close a cycle.

use selfstab_base::{Budget, Error, Fail, FastMap, Limit, Memo};
use selfstab_diagram::{Forest, Node, Root};
use selfstab_state::Move;

use super::gaps::{GapCycle, after_move, has_full_steps};
use crate::GapRing;
use crate::gap_ring::Effect;

const RELEASE: u32 = 0;
const CLOSE: u32 = 1;
const FULL_STEP: u32 = 2;

/// A cycle in the window at `floor` whose gaps stay below `k`, if there is one.
pub(super) fn find_cycle(
    ring: &GapRing,
    floor: u64,
    k: u64,
    budget: &Budget,
) -> Result<Option<GapCycle>, Error> {
    let mut search = GapSearch::new(ring, floor, k, budget)?;
    let mut kept = search.window.clone();
    let mut round = 0;
    loop {
        budget.progress("searching a window", round, None)?;
        let fewer = search.before_a_release_into(kept.node())?;
        if fewer == kept.node() || fewer == Node::EMPTY {
            return search.walk(fewer, budget);
        }
        kept = search.forest.root(fewer);
        if search.forest.collect_if_grown()? {
            search.known.clear();
        }
        round += 1;
    }
}

struct GapSearch<'a> {
    ring: &'a GapRing,
    floor: u64,
    forest: Forest,
    /// Results by operation, set, and argument and level.
    known: Memo<(u32, Node, u32), Node>,
    window: Root,
    /// For each rule of machine 0, the states in which it applies, and those that it can lead to.
    raises: Vec<[Root; 2]>,
    /// The states with each total from the floor up, as far as full steps have asked for them.
    layers: Vec<Root>,
}

impl<'a> GapSearch<'a> {
    fn new(ring: &'a GapRing, floor: u64, k: u64, budget: &Budget) -> Result<Self, Limit> {
        let widths = ring.box_bounds().map(|bound| k.min(bound + 1) as usize).collect();
        let mut forest = Forest::new(widths, budget)?;
        let mut above =
            |low: i64, high: i64| totals(&mut forest, floor + low as u64, floor + high as u64);
        let window = above(0, ring.l as i64)?;
        let raises = ring.raises.iter().map(|raise| {
            let after = match raise.effect {
                Effect::Set(target) => above(target, target)?,
                Effect::Add(_) => window.clone(),
            };
            Ok([above(raise.low, raise.high)?, after])
        });
        let raises = raises.collect::<Result<_, Limit>>()?;
        Ok(Self {
            ring,
            floor,
            forest,
            known: Memo::new(budget)?,
            window,
            raises,
            layers: Vec::new(),
        })
    }

    /// The states that reach `target` by steps in the window, of which only the last releases.
    fn before_a_release_into(&mut self, target: Node) -> Result<Node, Limit> {
        let released = self.before_release(target, 0)?;
        let mut frontier = self.forest.and(released, self.window.node())?;
        if has_full_steps(self.ring.demon) {
            for excess in 0..self.ring.l as u32 {
                let before = self.before_full_steps(target, excess)?;
                frontier = self.forest.or(frontier, before)?;
            }
        }
        // Each pass undoes a move of machine 0, and so lowers the frontier's largest total.
        let mut found = Node::EMPTY;
        while frontier != Node::EMPTY {
            let closed = self.close(frontier, 0)?;
            found = self.forest.or(found, closed)?;
            frontier = self.before_refill(closed)?;
        }
        Ok(found)
    }

    /// The states `excess` above the floor from which a step of all machines leads into `set`.
    fn before_full_steps(&mut self, set: Node, excess: u32) -> Result<Node, Limit> {
        let mut before = Node::EMPTY;
        for (_, amount) in self.ring.refills(excess.into()) {
            let by_rule = self.before_all_move(set, 0, amount as usize)?;
            before = self.forest.or(before, by_rule)?;
        }
        if before == Node::EMPTY {
            return Ok(before);
        }
        for total in self.floor + self.layers.len() as u64..=self.floor + u64::from(excess) {
            self.layers.push(totals(&mut self.forest, total, total)?);
        }
        self.forest.and(before, self.layers[excess as usize].node())
    }

    /// The states from which the last machine's move leads into `set`.
    fn before_release(&mut self, set: Node, level: usize) -> Result<Node, Limit> {
        if set == Node::EMPTY {
            return Ok(set);
        }
        if level + 2 == self.ring.n {
            let most_kept = self.ring.keeps as usize;
            return self.forest.build(level, |forest, gap| {
                let mut kept = 0..gap.min(most_kept + 1);
                Ok(Node::leaf(kept.any(|kept| forest.child(set, kept) == Node::FULL).into()))
            });
        }
        self.by_digit(RELEASE, set, level, 0, |search, gap, _| {
            search.before_release(search.forest.child(set, gap), level + 1)
        })
    }

    /// The states of the window from which machine 0's move leads into `set`.
    fn before_refill(&mut self, set: Node) -> Result<Node, Limit> {
        let mut before = Node::EMPTY;
        for (raise, [from, to]) in self.ring.raises.iter().zip(self.raises.clone()) {
            let after = self.forest.and(set, to.node())?;
            let lower = match raise.effect {
                Effect::Add(amount) => self.before_adding(after, 0, amount as usize)?,
                Effect::Set(_) => {
                    let mut children = vec![Node::EMPTY; self.forest.widths()[0]];
                    for gap in (1..children.len()).rev() {
                        children[gap - 1] =
                            self.forest.or(self.forest.child(after, gap), children[gap])?;
                    }
                    self.forest.node(0, &children)?
                }
            };
            let by_rule = self.forest.and(lower, from.node())?;
            before = self.forest.or(before, by_rule)?;
        }
        Ok(before)
    }

    /// The states that reach `set` by any moves between the gaps from `level` on.
    fn close(&mut self, set: Node, level: usize) -> Result<Node, Limit> {
        if set.value().is_some() || level + 2 == self.ring.n {
            return Ok(set);
        }
        // The machine between this gap and the next first moves into a gap that it keeps, for which
        // the answer is already among the `lower` ones.
        self.by_digit(CLOSE, set, level, 0, |search, gap, lower| {
            let mut union = search.forest.child(set, gap);
            for (kept, &after) in lower.iter().enumerate().take(search.ring.keeps as usize + 1) {
                let before = search.before_adding(after, level + 1, gap - kept)?;
                union = search.forest.or(union, before)?;
            }
            search.close(union, level + 1)
        })
    }

    /// The states that are in `set` once `amount` is added to the gap at `level`.
    fn before_adding(&mut self, set: Node, level: usize, amount: usize) -> Result<Node, Limit> {
        if set == Node::EMPTY {
            return Ok(set);
        }
        let width = self.forest.widths()[level];
        self.forest.build(level, |forest, gap| {
            Ok(if gap + amount < width { forest.child(set, gap + amount) } else { Node::EMPTY })
        })
    }

    /// The states that enter `set` if every machine moves, and the gap at `level` gains `gain`.
    fn before_all_move(&mut self, set: Node, level: usize, gain: usize) -> Result<Node, Limit> {
        if set == Node::EMPTY || level + 1 == self.ring.n {
            return Ok(set);
        }
        let width = self.forest.widths()[level];
        let kept_below = width.saturating_sub(gain).min(self.ring.keeps as usize + 1);
        self.by_digit(FULL_STEP, set, level, gain, |search, gap, _| {
            (0..gap.min(kept_below)).try_fold(Node::EMPTY, |union, kept| {
                let after = search.forest.child(set, kept + gain);
                let before = search.before_all_move(after, level + 1, gap - kept)?;
                search.forest.or(union, before)
            })
        })
    }

    /// A remembered operation on `set`, given by its child for each gap and the lower children.
    #[inline]
    fn by_digit(
        &mut self,
        operation: u32,
        set: Node,
        level: usize,
        argument: usize,
        mut child: impl FnMut(&mut Self, usize, &[Node]) -> Result<Node, Limit>,
    ) -> Result<Node, Limit> {
        // A constant set does not tell its level, so the key does.
        let key = (operation, set, (argument * self.ring.n + level) as u32);
        if let Some(&result) = self.known.get(&key) {
            return Ok(result);
        }
        let width = self.forest.widths()[level];
        let mut children = Vec::with_capacity(width);
        for gap in 0..width {
            children.push(child(self, gap, &children)?);
        }
        let result = self.forest.node(level, &children)?;
        self.known.insert(key, result)?;
        Ok(result)
    }

    /// Follows steps inside `set`, where every state has one, until a state comes again.
    fn walk(&self, set: Node, budget: &Budget) -> Result<Option<GapCycle>, Error> {
        let Some(mut gaps) = self.forest.first(set) else { return Ok(None) };
        let mut memory = budget.reserve(0)?;
        let mut places: FastMap<Vec<u32>, usize> = FastMap::default();
        let mut steps = Vec::new();
        while !places.contains_key(&gaps) {
            if steps.len() % 1024 == 1023 {
                memory.resize((steps.len() * (256 + 8 * self.ring.n)) as u64)?;
                budget.poll()?;
            }
            let lost = || Error::defect("a window lacks a step that its fixpoint promises");
            let (moves, next) = self.step_within(set, &gaps).ok_or_else(lost)?;
            places.insert(std::mem::replace(&mut gaps, next), steps.len());
            steps.push(moves);
        }
        let first = places[&gaps];
        let on_cycle = places.iter().filter(|&(_, &place)| place >= first);
        let widest = on_cycle.flat_map(|(gaps, _)| gaps).copied().max().unwrap_or(0);
        Ok(Some(GapCycle { start: gaps, steps: steps.split_off(first), widest }))
    }

    /// A step from `gaps` into `set`, and where it leads.
    fn step_within(&self, set: Node, gaps: &[u32]) -> Option<(Vec<Move>, Vec<u32>)> {
        let total: u64 = gaps.iter().copied().map(u64::from).sum();
        let refills = || self.ring.refills((total - self.floor) as i64);
        let passes = (1..self.ring.n).flat_map(|machine| {
            let gap = gaps[machine - 1];
            let kept = 0..gap.min(self.ring.keeps as u32 + 1);
            kept.map(move |kept| (Move { machine, rule: kept as usize }, gap - kept))
        });
        let refill_moves = refills().map(|(rule, amount)| (Move { machine: 0, rule }, amount));
        let mut singles = refill_moves
            .chain(passes)
            .map(|(it, amount)| (vec![it], after_move(gaps, it.machine, amount)));
        let fits = |next: &[u32]| {
            next.iter().zip(self.forest.widths()).all(|(&gap, &width)| (gap as usize) < width)
        };
        singles.find(|(_, next)| fits(next) && self.forest.follow(set, next) == Node::FULL).or_else(
            || {
                refills().filter(|_| has_full_steps(self.ring.demon)).find_map(|(rule, amount)| {
                    self.full_step_within(set, gaps, Move { machine: 0, rule }, amount)
                })
            },
        )
    }

    /// A step of all machines into `set`, given machine 0's move and what it adds.
    fn full_step_within(
        &self,
        set: Node,
        gaps: &[u32],
        refill: Move,
        amount: u32,
    ) -> Option<(Vec<Move>, Vec<u32>)> {
        // The ways to move the machines so far, one for each rest of `set` and amount handed on.
        let mut ways = vec![(set, amount, vec![refill], Vec::new())];
        for (level, &gap) in gaps.iter().enumerate() {
            let mut longer: Vec<(Node, u32, Vec<Move>, Vec<u32>)> = Vec::new();
            for (rest, gain, moves, next) in &ways {
                let room = (self.forest.widths()[level] as u32).saturating_sub(*gain);
                for kept in 0..gap.min(self.ring.keeps as u32 + 1).min(room) {
                    let rest = self.forest.child(*rest, (kept + gain) as usize);
                    let is_known = longer.iter().any(|way| (way.0, way.1) == (rest, gap - kept));
                    if rest != Node::EMPTY && !is_known {
                        let moved = Move { machine: level + 1, rule: kept as usize };
                        let moves = [moves, &[moved][..]].concat();
                        longer.push((rest, gap - kept, moves, [next, &[kept + gain][..]].concat()));
                    }
                }
            }
            ways = longer;
        }
        ways.into_iter().next().map(|(_, _, moves, next)| (moves, next))
    }
}

/// The states whose gaps add up to between `low` and `high`.
fn totals(forest: &mut Forest, low: u64, high: u64) -> Result<Root, Limit> {
    let widths = forest.widths().to_vec();
    let mut before: u64 = widths.iter().map(|&width| width as u64 - 1).sum();
    let mut after = 0;
    // For each sum of the gaps before a level, from `first` on, the ways to complete it.
    let (mut first, mut sets) = (low, vec![Node::FULL; (high - low + 1) as usize]);
    for (level, &width) in widths.iter().enumerate().rev() {
        (before, after) = (before - (width as u64 - 1), after + (width as u64 - 1));
        let sums = low.saturating_sub(after)..=high.min(before);
        let completions = |sum: u64| sets.get(sum.checked_sub(first)? as usize).copied();
        let above = sums.clone().map(|sum| {
            forest.build(level, |_, gap| Ok(completions(sum + gap as u64).unwrap_or(Node::EMPTY)))
        });
        (first, sets) = (*sums.start(), above.collect::<Result<_, _>>()?);
    }
    Ok(forest.root(sets.first().copied().unwrap_or(Node::EMPTY)))
}
