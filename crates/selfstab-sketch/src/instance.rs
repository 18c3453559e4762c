//! One size of a sketch: its protocol, and where each machine looks its moves up in the tables.

use itertools::Itertools;
use selfstab_lang::{Hole, Params};
use selfstab_state::{Demon, Duty, Fairness, NONE, Notion, Protocol, State};
use serde::{Deserialize, Serialize};

use crate::table::Table;

/// One size of a sketch. Its states have no values for the markers.
#[derive(Clone, Debug)]
pub struct Instance {
    /// The value of every parameter.
    pub params: Params,
    /// The rules, with an action and a marker for each site.
    pub protocol: Protocol,
    /// Who may move together.
    pub demon: Demon,
    /// Which runs count, and what they have to do.
    pub notion: Notion,
    /// The unknowns of each machine in turn.
    pub sites: Vec<Site>,
    /// For each machine and action: the duties that it pays, a bit for each. The first are those to the
    /// machines, whether or not any fairness owes them.
    pub pays: Vec<Vec<u64>>,
    /// The duties that weak fairness owes, and those that strong fairness does.
    pub(crate) owed: [u64; 2],
    /// For each machine and action: the variables that it writes.
    written: Vec<Vec<Vec<usize>>>,
}

/// One unknown of one machine.
#[derive(Clone, Debug)]
pub struct Site {
    /// The position of its table.
    pub table: usize,
    /// Its machine, its action and its marker.
    pub hole: Hole,
    /// The variable of each column, with the values that the column's stand for here.
    pub columns: Vec<(usize, Vec<i64>)>,
}

/// A machine, the position of one of its actions, and the values that this writes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move(pub usize, pub usize, pub Vec<i64>);

impl Site {
    /// That of `hole`, whose `variables` are the columns of the table at this `position`.
    pub(crate) fn new(
        (position, table): (usize, &Table),
        hole: Hole,
        variables: &[usize],
        protocol: &Protocol,
    ) -> Self {
        let columns = variables.iter().zip(&table.columns).map(|(&variable, column)| {
            let owner = protocol.variables()[variable].owner;
            let actual = |&value: &i64| match column.pointer {
                Some(_) if value != NONE => beside(protocol, owner, value),
                _ => value,
            };
            (variable, column.values.iter().map(actual).collect())
        });
        Self { table: position, columns: columns.collect(), hole }
    }

    /// The number of its view in `state`.
    #[inline]
    pub fn view(&self, state: &[i64]) -> usize {
        self.columns.iter().fold(0, |view, (variable, values)| {
            let digit = values.iter().position(|&value| value == state[*variable]);
            view * values.len() + digit.expect("a column has the values of its variable")
        })
    }

    /// The number of the move that writes `values`, which are within their domains.
    pub fn number(&self, values: &[i64]) -> usize {
        self.written().iter().zip(values).fold(0, |number, ((_, all), value)| {
            number * all.len() + all.iter().take_while(|&other| other != value).count()
        })
    }

    /// The move with this `number`.
    pub fn move_numbered(&self, mut number: usize) -> Move {
        let mut values = vec![0; self.hole.writes.len()];
        for (value, (_, all)) in values.iter_mut().zip(self.written()).rev() {
            (number, *value) = (number / all.len(), all[number % all.len()]);
        }
        Move(self.hole.machine, self.hole.action, values)
    }

    fn written(&self) -> &[(usize, Vec<i64>)] {
        &self.columns[self.columns.len() - self.hole.writes.len()..]
    }
}

/// The machine that is `offset` places to the right of `machine`. Off a chain it is a number that no machine has.
pub(crate) fn beside(protocol: &Protocol, machine: usize, offset: i64) -> i64 {
    let (count, place) = (protocol.machines().len() as i64, machine as i64 + offset);
    if protocol.machines()[0].neighbours.len() == 2 { place.rem_euclid(count) } else { place }
}

impl Instance {
    /// The most machines and duties together, and the most `leads to`. Each has a bit in a word.
    pub(crate) const MAX_BITS: usize = 64;

    pub(crate) fn new(
        params: Params,
        protocol: Protocol,
        sites: Vec<Site>,
        demon: Demon,
        notion: Notion,
    ) -> Self {
        let (machines, mut owed) = (protocol.machines(), [0; 2]);
        let of_machines = (0..machines.len())
            .map(|machine| protocol.own_duty(machine, notion.fairness == Fairness::Strong));
        let duties = of_machines.chain(protocol.goal().duties.iter().cloned());
        let mut pays = machines.iter().map(|machine| vec![0; machine.actions.len()]).collect_vec();
        for (bit, Duty { machine, actions, is_strong, .. }) in duties.enumerate() {
            actions.into_iter().for_each(|action| pays[machine][action] |= 1 << bit);
            if bit >= machines.len() || notion.fairness != Fairness::None {
                owed[usize::from(is_strong)] |= 1 << bit;
            }
        }
        let assigned = machines.iter().map(|machine| {
            let actions = machine.actions.iter();
            actions.map(|action| action.assignments().map(|(variable, _)| *variable).collect())
        });
        let mut written: Vec<Vec<Vec<usize>>> = assigned.map(Vec::from_iter).collect();
        for Site { hole, .. } in &sites {
            written[hole.machine][hole.action] = hole.writes.clone();
        }
        Self { params, protocol, demon, notion, sites, pays, owed, written }
    }

    /// How many machines there are.
    pub fn size(&self) -> usize {
        self.protocol.machines().len()
    }

    /// How many values a state has.
    pub fn width(&self) -> usize {
        self.protocol.variables().len() - self.sites.len()
    }

    /// How many tuples of values these `variables` have, as far as 64 bits can tell.
    pub fn count(&self, variables: impl IntoIterator<Item = usize>) -> u64 {
        let sizes = variables.into_iter().map(|variable| self.protocol.domain(variable).size());
        sizes.fold(1, u64::saturating_mul)
    }

    /// A state for each way of giving values to `variables`, in which the others have their least.
    pub fn states_over(&self, variables: Vec<usize>) -> impl Iterator<Item = State> {
        let least = self.protocol.domains().take(self.width()).map(|domain| domain.min());
        let least = least.collect_vec();
        (0..self.count(variables.iter().copied())).map(move |mut number| {
            let mut state = least.clone();
            for &variable in &variables {
                let domain = self.protocol.domain(variable);
                (number, state[variable]) =
                    (number / domain.size(), domain.value(number % domain.size()));
            }
            state
        })
    }

    /// The unknowns of `machine`.
    pub fn sites_of(&self, machine: usize) -> &[Site] {
        let before = |machine| self.sites.partition_point(|site| site.hole.machine < machine);
        &self.sites[before(machine)..before(machine + 1)]
    }

    /// The site for which this `action` of `machine` stands, unless it is a known rule.
    pub fn site(&self, machine: usize, action: usize) -> Option<&Site> {
        self.sites_of(machine).iter().find(|site| site.hole.action == action)
    }

    /// The variables that this `action` of `machine` writes.
    pub fn written(&self, machine: usize, action: usize) -> &[usize] {
        &self.written[machine][action]
    }

    /// Whether `values` are one in the domain of each of `variables`.
    pub(crate) fn fits(
        &self,
        variables: impl ExactSizeIterator<Item = usize>,
        values: &[i64],
    ) -> bool {
        let fits = |(variable, &value)| self.protocol.domain(variable).contains(value);
        variables.len() == values.len() && variables.zip(values).all(fits)
    }

    /// Whether a move names an action, and writes values within their domains.
    pub(crate) fn has_shape(&self, Move(machine, action, values): &Move) -> bool {
        let written = self.written.get(*machine).and_then(|actions| actions.get(*action));
        written.is_some_and(|written| self.fits(written.iter().copied(), values))
    }

    /// `state` after `moves`.
    pub fn after(&self, state: &[i64], moves: &[Move]) -> State {
        let mut next = state.to_vec();
        for Move(machine, action, values) in moves {
            let written = self.written(*machine, *action).iter().zip(values);
            written.for_each(|(&variable, &value)| next[variable] = value);
        }
        next
    }
}
