//! The Markov decision process: a node for each orbit of illegal states, with the demon's choices.
//!
//! Node 0 stands for all other states, which are legal or never reached, and has no choice. A choice
//! is a lottery for each of its movers.

use std::ops::Range;

use selfstab_base::{Budget, Limit, Reservation, Work};
use selfstab_state::encoding::Encoding;
use selfstab_state::{Demon, Scheduler, TimeUnit};

use super::lotteries::{Lotteries, Lottery};
use super::symmetry;
use crate::Problem;

/// The bits of a state's class.
pub(super) const ILLEGAL: u8 = 1;
pub(super) const START: u8 = 2;

const MAX_TICKETS: usize = 1 << 30;

pub(super) struct Process<'a> {
    pub lotteries: Lotteries<'a>,
    /// The node of each state, by its number.
    pub node_of: Vec<u32>,
    /// The least number in each node.
    pub numbers: Vec<u32>,
    /// The nodes of illegal starts.
    pub starts: Vec<usize>,
    /// Where each node's choices begin, and then where they all end.
    first_choice: Vec<u32>,
    /// The same for each choice in `tickets`, which are indices of lotteries, by rising level.
    first_ticket: Vec<u32>,
    tickets: Vec<u32>,
    memory: Reservation,
    /// What the lotteries of the random demon take. Each has the moves of several machines.
    drawn_bytes: u64,
    draws: Reservation,
    _nodes: Reservation,
}

impl<'a> Process<'a> {
    pub fn new(
        problem: Problem<'_>,
        encoding: &'a Encoding<'a>,
        classes: Vec<u8>,
    ) -> Result<Self, Limit> {
        let (budget, lotteries) = (problem.budget, Lotteries::new(encoding, problem.demon));
        let generators = symmetry::generators(problem, &lotteries)?;
        let mut process = Self {
            _nodes: budget.reserve(4 * classes.len() as u64)?,
            lotteries,
            node_of: vec![0; classes.len()],
            numbers: vec![0],
            starts: Vec::new(),
            first_choice: vec![0, 0],
            first_ticket: vec![0],
            tickets: Vec::new(),
            memory: budget.reserve(0)?,
            drawn_bytes: 0,
            draws: budget.reserve(0)?,
        };
        let (mut open, mut moves) = (Vec::new(), vec![Vec::new(); encoding.levels.len()]);
        let may_excuse = problem.protocol.has_unsure_machines();
        for (number, class) in classes.iter().enumerate() {
            if class & ILLEGAL == 0 || process.node_of[number] != 0 {
                continue;
            }
            let node = process.nodes();
            if node.is_multiple_of(1024) {
                budget.spend(1024 * Work::STATE * encoding.levels.len() as u64)?;
                budget.progress(
                    "listing the choices",
                    number as u64,
                    Some(classes.len() as u64),
                )?;
            }
            process.numbers.push(number as u32);
            process.starts.extend((class & START != 0).then_some(node));
            open.push(number as u32);
            while let Some(member) = open.pop() {
                if std::mem::replace(&mut process.node_of[member as usize], node as u32) == 0 {
                    open.extend(generators.iter().map(|it| it.apply(member)));
                }
            }
            let digits = process.digits(node);
            for (level, moves) in moves.iter_mut().enumerate() {
                match process.lotteries.tabulated(level, &digits) {
                    Some(known) => known.clone_into(moves),
                    None => *moves = process.lotteries.evaluate(level, &digits),
                }
            }
            if problem.demon == Demon::Random {
                process.add_draw(problem, &moves.concat())?;
            } else {
                // Compiling has shown that every condition has a value.
                let excused = may_excuse
                    .then(|| problem.protocol.excused(problem.demon, &encoding.state(&digits, 0)));
                let excused = excused.and_then(Result::ok).unwrap_or_default();
                process.add_choices(problem, (&moves, &excused), 0, &mut Vec::new())?;
            }
            process.first_choice.push(process.choices() as u32);
        }
        Ok(process)
    }

    /// Adds the one choice of the random demon, which draws among the `moves` of the privileged machines.
    fn add_draw(&mut self, problem: Problem<'_>, moves: &[u32]) -> Result<(), Limit> {
        let known = self.lotteries.all.len();
        let drawn = self.lotteries.draw(moves);
        if self.lotteries.has_overflowed {
            return Err(Limit::Size("the probabilities of one step need over 128 bits"));
        } else if let Some((_, new)) = self.lotteries.all.get_index(known) {
            self.drawn_bytes += (128 + size_of_val(&new.outcomes[..])) as u64;
            self.draws.resize(self.drawn_bytes)?;
        }
        self.add_choices(problem, (&[], &[]), 0, &mut Vec::from_iter(drawn))
    }

    /// Adds the choices that begin with `chosen`, and go on with `moves` from `level`. The `excused` machines need not move.
    fn add_choices(
        &mut self,
        problem: Problem<'_>,
        options @ (moves, excused): (&[Vec<u32>], &[usize]),
        level: usize,
        chosen: &mut Vec<u32>,
    ) -> Result<(), Limit> {
        let scheduler @ Scheduler { most: _, apart: _, all_move } = Scheduler::of(problem.demon);
        let is_full = !scheduler.has_room(chosen.len());
        let Some(level) = (level..moves.len()).find(|&it| !is_full && !moves[it].is_empty()) else {
            if self.tickets.len() + chosen.len() > self.tickets.capacity() {
                problem.budget.poll()?;
                if self.tickets.len() > MAX_TICKETS {
                    return Err(Limit::Size("the demon has too many choices to list"));
                }
                self.memory
                    .resize(12 * (self.tickets.len() + self.choices() + 4 * self.nodes()) as u64)?;
            }
            self.tickets.extend(&*chosen);
            self.first_ticket.extend((!chosen.is_empty()).then_some(self.tickets.len() as u32));
            return Ok(());
        };
        let (levels, all) = (&self.lotteries.encoding.levels, &self.lotteries.all);
        let movers = chosen.iter().map(|&lottery| levels[all[lottery as usize].0].machine);
        let may_join = scheduler.may_join(problem.protocol, movers, levels[level].machine);
        let must_move = all_move && !excused.contains(&levels[level].machine);
        for &lottery in moves[level].iter().filter(|_| may_join) {
            chosen.push(lottery);
            self.add_choices(problem, options, level + 1, chosen)?;
            chosen.pop();
        }
        if must_move { Ok(()) } else { self.add_choices(problem, options, level + 1, chosen) }
    }

    pub fn nodes(&self) -> usize {
        self.numbers.len()
    }

    /// How many choices there are in all.
    pub fn choices(&self) -> usize {
        self.first_ticket.len() - 1
    }

    pub fn choices_of(&self, node: usize) -> Range<usize> {
        self.first_choice[node] as usize..self.first_choice[node + 1] as usize
    }

    /// Each choice, after its node.
    pub fn all_choices(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.nodes()).flat_map(|node| self.choices_of(node).map(move |it| (node, it)))
    }

    pub fn digits(&self, node: usize) -> Vec<u32> {
        self.lotteries.digits(self.numbers[node] as usize)
    }

    pub fn tickets(&self, choice: usize) -> &[u32] {
        &self.tickets[self.first_ticket[choice] as usize..self.first_ticket[choice + 1] as usize]
    }

    pub fn lotteries(&self, choice: usize) -> impl Iterator<Item = &Lottery> {
        self.tickets(choice).iter().map(|&it| &self.lotteries.all[it as usize].1)
    }

    pub fn cost(&self, choice: usize, unit: TimeUnit) -> u32 {
        if unit == TimeUnit::Moves { self.tickets(choice).len() as u32 } else { 1 }
    }

    /// How many outcomes `choice` has, saturating.
    pub fn outcome_count(&self, choice: usize) -> u64 {
        self.lotteries(choice).fold(1, |all, it| all.saturating_mul(it.outcomes.len() as u64))
    }

    /// The node of each outcome of a choice, rising, with the product of what `share` makes of its
    /// weight and total in each lottery.
    pub fn outcomes<W>(
        &self,
        node: usize,
        choice: usize,
        share: impl Fn(u128, u128) -> W,
    ) -> Vec<(u32, W)>
    where
        W: Copy + num_traits::One + std::ops::AddAssign,
    {
        let mut outcomes = vec![(self.numbers[node], W::one())];
        for Lottery { outcomes: own, total } in self.lotteries(choice) {
            let joint = itertools::iproduct!(&outcomes, own);
            outcomes = joint
                .map(|(&(at, so_far), &(by, weight))| {
                    ((i64::from(at) + by) as u32, so_far * share(weight, *total))
                })
                .collect();
        }
        outcomes.iter_mut().for_each(|it| it.0 = self.node_of[it.0 as usize]);
        outcomes.sort_unstable_by_key(|it| it.0);
        outcomes.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 += next.1).is_some());
        outcomes
    }

    /// No outcome of a step is less likely than this.
    pub fn least_chance(&self) -> f64 {
        let chances = self.lotteries.all.iter().flat_map(|(_, lottery)| lottery.chances());
        chances
            .fold(1.0, |least, (_, chance)| chance.min(least))
            .powi(self.lotteries.strides.len() as i32)
    }

    /// Whether some nodes each have a choice that no outcome takes out of them.
    pub fn has_trap(&self, budget: &Budget) -> Result<bool, Limit> {
        // For each node, the choices that have not been seen to leave.
        let mut left = Vec::from_iter((0..self.nodes()).map(|it| self.choices_of(it)));
        // The outcomes of the first of those, once they are listed.
        let (mut first, _memory) =
            (vec![Vec::new(); self.nodes()], budget.reserve(96 * self.nodes() as u64)?);
        loop {
            budget.poll()?;
            let mut has_shrunk = false;
            for node in 1..self.nodes() {
                while !left[node].is_empty() {
                    if first[node].is_empty() {
                        first[node] = self.outcomes(node, left[node].start, |_, _| 1_u32);
                    }
                    if first[node].iter().all(|it| !left[it.0 as usize].is_empty()) {
                        break;
                    }
                    first[node].clear();
                    left[node].start += 1;
                    has_shrunk = true;
                }
            }
            if !has_shrunk {
                return Ok(left.iter().any(|it| !it.is_empty()));
            }
        }
    }

    /// Whether a step is better taken machine by machine than outcome by outcome.
    pub fn suits_product(&self) -> bool {
        let outcomes =
            (0..self.choices()).map(|it| self.outcome_count(it)).fold(0, u64::saturating_add);
        let is_shared =
            self.lotteries.encoding.protocol.declarations().iter().any(|it| it.is_shared);
        !is_shared
            && !self.lotteries.is_drawn
            && outcomes
                > 4 * (self.node_of.len() + self.choices() * self.lotteries.strides.len()) as u64
    }
}
