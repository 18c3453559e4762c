//! Worst times by one depth-first pass, where a layer for each unit of time would cost far more.
//!
//! A *point* is an illegal state, and for rounds the privileged machines that the round still waits for.
//! Its *height* is the most time that can follow. Only the points that a run can reach are visited.

use std::ops::ControlFlow;

use selfstab_base::{Budget, Limit};
use selfstab_state::TimeUnit;

use super::chunks::{BITS, Chunk, MoverMask, has, members};
use super::moves::Moves;

const MAX_POINTS: usize = 1 << 29;
const TOO_LARGE: Limit = Limit::Size("the runs are too many or too long to follow");

/// A height is stored as this much more, so that two values are left for the search.
const UNSEEN: u16 = 0;
const OPEN: u16 = 1;
const FLOOR: u16 = 2;

type Point = (u32, MoverMask);

/// The movers of each step, and the state that it leads to.
pub(super) type Itinerary = Vec<(MoverMask, usize)>;

/// A time, with the first state and the steps of a run that takes it.
pub(super) type Longest = (u64, usize, Itinerary);

struct Heights<'a> {
    moves: &'a Moves,
    illegal: &'a [Chunk],
    unit: TimeUnit,
    /// For rounds: each state's privileged machines, and where its points begin.
    places: Vec<(MoverMask, u32)>,
    heights: Vec<u16>,
}

/// The worst time, with the first state and the steps of a run that takes it, unless no state is illegal.
/// A cycle of illegal states, which fairness may allow, is left to the other solvers.
pub(super) fn run(
    moves: &Moves,
    illegal: &[Chunk],
    unit: TimeUnit,
    budget: &Budget,
) -> Result<Option<Longest>, Limit> {
    let (states, mut points) = (illegal.len() * BITS, 0);
    let place = |state| {
        let (privileged, start) = (moves.privileged(state), points);
        points += 1 << privileged.count_ones();
        if points > MAX_POINTS { Err(TOO_LARGE) } else { Ok((privileged, start as u32)) }
    };
    let _places = budget.reserve(8 * states as u64)?;
    let places = (0..states)
        .take_while(|_| unit == TimeUnit::Rounds)
        .map(place)
        .collect::<Result<_, _>>()?;
    let _heights = budget.reserve(2 * points.max(states) as u64)?;
    let mut all =
        Heights { moves, illegal, unit, places, heights: vec![UNSEEN; points.max(states)] };

    let (mut worst, mut stack, mut path) = (None, Vec::new(), Vec::new());
    for (index, chunk) in illegal.iter().enumerate() {
        budget.progress(unit.name(), index as u64, Some(illegal.len() as u64))?;
        for state in members(chunk).map(|it| index * BITS + it) {
            let height = all.settle(all.start(state), &mut stack, &mut path)?;
            worst = worst.filter(|&(most, _)| most >= height).or(Some((height, state)));
        }
    }
    Ok(worst.map(|(height, state)| {
        (u64::from(height - FLOOR) + u64::from(unit == TimeUnit::Rounds), state, all.descend(state))
    }))
}

impl Heights<'_> {
    fn start(&self, state: usize) -> Point {
        (state as u32, self.places.get(state).map_or(0, |it| it.0))
    }

    /// The points of a state are numbered by the subsets of its privileged machines.
    #[inline]
    fn place(&self, (state, mut waiting): Point) -> usize {
        let Some(&(privileged, mut place)) = self.places.get(state as usize) else {
            return state as usize;
        };
        while waiting != 0 {
            place += 1 << (privileged & ((waiting & waiting.wrapping_neg()) - 1)).count_ones();
            waiting &= waiting - 1;
        }
        place as usize
    }

    /// What a step from `point` costs, and the point that it leads to unless its state is legal.
    #[inline]
    fn follow(&self, point: Point, movers: MoverMask, state: usize) -> (u16, Option<Point>) {
        let next = has(self.illegal, state).then(|| self.start(state));
        match (self.unit, next) {
            (TimeUnit::Steps, _) => (1, next),
            (TimeUnit::Moves, _) => (movers.count_ones() as u16, next),
            (_, None) => (0, None),
            (_, Some((state, privileged))) => match point.1 & !movers & privileged {
                0 => (1, next),
                waiting => (0, Some((state, waiting))),
            },
        }
    }

    /// The height of `root`. The `stack` has points to open, each with what the step to it costs, and
    /// below those of an open point a marker without a point. The `path` has the places of the open
    /// points, each with its height so far.
    fn settle(
        &mut self,
        root: Point,
        stack: &mut Vec<(u16, Option<Point>)>,
        path: &mut Vec<(usize, u16)>,
    ) -> Result<u16, Limit> {
        let mut current = (usize::MAX, FLOOR);
        stack.push((0, Some(root)));
        while let Some((cost, point)) = stack.pop() {
            let height = match point.map(|it| (it, self.place(it))) {
                None => {
                    let (place, height) =
                        std::mem::replace(&mut current, path.pop().unwrap_or_default());
                    self.heights[place] = height;
                    height
                }
                Some((_, place)) if self.heights[place] >= FLOOR => self.heights[place],
                Some((_, place)) if self.heights[place] == OPEN => return Err(TOO_LARGE),
                Some((point, place)) => {
                    self.heights[place] = OPEN;
                    path.push(std::mem::replace(&mut current, (place, FLOOR)));
                    stack.push((cost, None));
                    let _ = self.moves.steps(point.0 as usize, &mut |movers, state| {
                        let (cost, next) = self.follow(point, movers, state);
                        match next.map_or(FLOOR, |it| self.heights[self.place(it)]) {
                            UNSEEN | OPEN => stack.push((cost, next)),
                            height => current.1 = current.1.max(height.saturating_add(cost)),
                        }
                        ControlFlow::Continue(())
                    });
                    continue;
                }
            };
            current.1 = current.1.max(height.saturating_add(cost));
            if current.1 == u16::MAX {
                return Err(TOO_LARGE);
            }
        }
        Ok(current.1)
    }

    /// The steps from `state` that keep to the heights.
    fn descend(&self, state: usize) -> Itinerary {
        let (mut steps, mut reached) = (Vec::new(), Some(self.start(state)));
        while let Some(point) = reached.take() {
            let _ = self.moves.steps(point.0 as usize, &mut |movers, state| {
                let (cost, next) = self.follow(point, movers, state);
                if next.map_or(FLOOR, |it| self.heights[self.place(it)]) + cost
                    < self.heights[self.place(point)]
                {
                    return ControlFlow::Continue(());
                }
                steps.push((movers, state));
                reached = next;
                ControlFlow::Break(())
            });
        }
        steps
    }
}
