//! The sets of machines that may act together, as a set of steps that looks only at their deeds.
//!
//! An automaton reads the deeds, one machine after another, and its runs are laid out as a diagram.

use itertools::Itertools;
use selfstab_base::{Limit, Memo};
use selfstab_diagram::Node;
use selfstab_state::Scheduler;

use super::pairs::{Axis, Pairs, REST};
use crate::step_kind::Movers;

/// All that the later machines need to know of the deeds so far.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Tally {
    /// How many machines acted, counted only as far as is needed.
    acted: usize,
    /// Whether one rested, where that matters.
    rested: bool,
    /// The homes of the later neighbours of those that acted. For [`Movers::Connected`], there is a list
    /// for each connected group of them.
    groups: Vec<Vec<usize>>,
}

struct Automaton<'s, 'a> {
    pairs: &'s mut Pairs<'a>,
    movers: Movers,
    /// The fewest and the most machines that act.
    counts: (usize, Option<usize>),
    known: Memo<(usize, Tally), Node>,
}

impl Pairs<'_> {
    /// The steps in which `movers` act; so many of them, if there is a `count`. Who has to move under a
    /// scheduler that lets none rest depends on the state, and is not checked here.
    pub fn acting(&mut self, movers: Movers, count: Option<usize>) -> Result<Node, Limit> {
        let counts = match (count, movers) {
            (Some(count), _) => (count, Some(count)),
            (_, Movers::Of(Scheduler { most, apart: _, all_move: _ })) => (1, most),
            (_, Movers::Fault | Movers::Owe) => (1, Some(1)),
            (_, Movers::OneOrAll | Movers::Connected | Movers::NewRound | Movers::Choose) => {
                (1, None)
            }
        };
        let known = Memo::new(self.budget)?;
        Automaton { pairs: self, movers, counts, known }.from(0, Tally::default())
    }
}

impl Automaton<'_, '_> {
    /// The steps from the machine that begins at `level` on.
    fn from(&mut self, level: usize, tally: Tally) -> Result<Node, Limit> {
        let encoding = self.pairs.encoding.clone();
        let Some(machine) = encoding.levels.get(level).map(|level| level.machine) else {
            return Ok(Node::leaf((tally.acted >= self.counts.0).into()));
        };
        let key = (level, tally);
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let home = encoding.level_of[machine];
        let mut onward = |acts| match self.after(&key.1, machine, acts) {
            Some(tally) => self.from(home + 1, tally),
            None => Ok(Node::EMPTY),
        };
        let (resting, acting) = (onward(false)?, onward(true)?);
        let (first, deed) = (self.pairs.at(Axis::Old(level)), self.pairs.at(Axis::Deed(home)));
        let forest = &mut self.pairs.forest;
        let steps =
            forest.build(deed, |_, deed| Ok(if deed == REST { resting } else { acting }))?;
        let steps = forest.skip(first..deed, steps)?;
        self.known.insert(key, steps)?;
        Ok(steps)
    }

    /// The tally after `machine` `acts` or rests, unless that rules out the step.
    fn after(&self, tally: &Tally, machine: usize, acts: bool) -> Option<Tally> {
        let (encoding, (fewest, most)) = (&self.pairs.encoding, self.counts);
        let (home, acted) = (encoding.level_of[machine], tally.acted + usize::from(acts));
        let neighbours = encoding.protocol.machines()[machine].neighbours.iter();
        let neighbours = neighbours.map(|&other| encoding.level_of[other]).filter(|_| acts);
        let later = |homes: Vec<usize>| {
            homes.into_iter().filter(|&other| other > home).sorted().dedup().collect_vec()
        };
        let mut next = Tally { acted: acted.min(most.unwrap_or(fewest)), ..Tally::default() };
        let is_allowed = match self.movers {
            Movers::NewRound | Movers::Choose => acts,
            Movers::OneOrAll => {
                (next.acted, next.rested) = (acted.min(2), tally.rested || !acts);
                !(next.rested && acted > 1)
            }
            Movers::Of(Scheduler { apart: true, .. }) => {
                let blocked = tally.groups.concat();
                next.groups.push(later(neighbours.chain(blocked.clone()).collect()));
                !(acts && blocked.contains(&home))
            }
            Movers::Connected => {
                let (joined, mut groups): (Vec<_>, Vec<_>) =
                    tally.groups.iter().cloned().partition(|group| acts && group.contains(&home));
                groups.extend(acts.then(|| neighbours.chain(joined.concat()).collect()));
                next.groups = groups.into_iter().map(later).sorted().collect();
                // A group that can grow no more has to be the only one.
                next.groups.len() < 2 || !next.groups[0].is_empty()
            }
            Movers::Of(_) | Movers::Fault | Movers::Owe => true,
        };
        (is_allowed && most.is_none_or(|most| acted <= most)).then_some(next)
    }
}
