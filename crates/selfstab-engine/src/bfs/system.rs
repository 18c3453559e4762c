//! A protocol compiled for listing: the moves and steps of packed states, on all threads.

use std::convert::Infallible;
use std::ops::Range;
use std::sync::Mutex;

use itertools::Itertools;
use selfstab_base::{Error, FastMap, Reservation};
use selfstab_state::{Expr, Protocol, Scheduler, Truncation};

use super::code::{Code, Columns, LANES};
use super::symmetry::Symmetry;
use super::table::Table;
use crate::graph::Crew;
use crate::model::explain_state;

/// Where an action's expressions are in the code.
struct Action {
    machine: usize,
    rule: usize,
    /// The [tracked duties](Protocol::tracked_duties) that it pays, numbered on from the machines.
    duties: Vec<usize>,
    is_auxiliary: bool,
    guard: usize,
    writes: Vec<(usize, usize)>,
    /// Where both ends of a queue may move at once: each message that it sends, after its queue. That is then not among `writes`.
    sends: Vec<(usize, usize)>,
}

pub(super) struct System<'a> {
    pub protocol: &'a Protocol,
    /// See [`Problem::truncation`](crate::Problem::truncation).
    pub truncation: Option<&'a Truncation<'a>>,
    pub scheduler: Scheduler,
    pub symmetry: Symmetry<'a>,
    pub crew: Crew,
    /// Its first output is `legal`.
    pub code: Code,
    actions: Vec<Action>,
    /// How many duties are tracked.
    pub duties: usize,
    /// The machines and duties that have a condition for being sure, each with where that is in the code.
    sure: Vec<(usize, usize)>,
    /// For each machine, its earlier twins that are sorted with it, the nearest first.
    earlier_twins: Vec<Vec<usize>>,
    /// Columns that no thread is using.
    spare: Mutex<Vec<(Columns, Reservation)>>,
}

/// Which steps may be left out because a twin of the same values makes their images.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Twins {
    /// None.
    Apart,
    /// Those that it is quick to find in a canonical state, which are all.
    Sorted,
    /// All, in any state.
    Unsorted,
}

/// What has no value in a state.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Halt {
    /// Some rule, while the condition of `legal` has one.
    Rule,
    /// That condition.
    Legal,
}

/// One state, and what can happen in it.
pub(super) struct Moves<'s> {
    system: &'s System<'s>,
    /// Whether it meets the condition of `legal`.
    pub is_legal: bool,
    /// Whether runs halt in it, since a rule or that condition has no value. It then has no moves.
    pub halt: Option<Halt>,
    /// Each privileged machine, with its moves among `flips`.
    pub privileged: Vec<(usize, Range<usize>)>,
    /// The machines and duties whose condition for being sure is false.
    unsure: Vec<usize>,
    /// The bits of a vector that each move flips.
    flips: Vec<u64>,
    /// The [`sends`](Action::sends) of the moves: each a move, a queue and a message.
    sent: Vec<(usize, usize, i64)>,
    /// Room for the vector of a step with those added.
    delivered: Vec<u64>,
    /// Where duties are tracked: the action of each move, by its position among those of the system.
    actions: Vec<u32>,
    /// The state's vector, and then that after each of `movers`.
    vectors: Vec<u64>,
    /// Those of the step that is being visited, rising.
    pub movers: Vec<usize>,
    /// The move that each of them makes, and room for further ones.
    made: Vec<usize>,
    /// For each privileged machine, a twin that has to move if it does.
    leaders: Vec<Option<usize>>,
}

impl<'a> System<'a> {
    pub fn new(symmetry: Symmetry<'a>, scheduler: Scheduler, crew: Crew) -> Self {
        let protocol = symmetry.packing.protocol;
        let machines = protocol.machines().iter().enumerate();
        let all = || {
            machines
                .clone()
                .flat_map(|(machine, own)| own.actions.iter().map(move |action| (machine, action)))
        };
        // The values that an action writes, and the messages that it sends, each after its variable.
        let effects = |machine: usize, action: &'a selfstab_state::Action| {
            let (mut writes, mut sends) = (Vec::new(), Vec::new());
            for (variable, value) in action.assignments() {
                if scheduler.joins_neighbours() && protocol.sender(*variable) == Some(machine) {
                    sends.extend(value.additions().into_iter().map(|message| (*variable, message)));
                } else {
                    writes.push((*variable, value));
                }
            }
            [writes, sends]
        };
        let parts = all().flat_map(|(machine, action)| {
            [&action.guard]
                .into_iter()
                .chain(effects(machine, action).into_iter().flatten().map(|(_, value)| value))
        });
        let tracked = protocol.tracked_duties();
        let conditions = protocol.machines().iter().map(|machine| &machine.sure);
        let conditions = conditions.chain(tracked.iter().map(|duty| &duty.sure));
        let mut parts: Vec<&Expr> = parts.collect();
        parts.extend(conditions.clone().flatten());
        let code = Code::new(protocol, [&protocol.goal().legal].into_iter().chain(parts));
        let mut outputs = code.outputs[1..].iter().copied();
        let mut duties = FastMap::<(usize, usize), Vec<usize>>::default();
        for (number, duty) in (protocol.machines().len()..).zip(&tracked) {
            duty.actions
                .iter()
                .for_each(|&action| duties.entry((duty.machine, action)).or_default().push(number));
        }
        let positions = machines.clone().flat_map(|(_, own)| 0..own.actions.len());
        let actions = all().zip(positions).map(|((machine, action), position)| {
            let duties = duties.remove(&(machine, position)).unwrap_or_default();
            let guard = outputs.next().unwrap_or(0);
            let [writes, sends] = effects(machine, action).map(|own| {
                own.into_iter().map(|(variable, _)| variable).zip(&mut outputs).collect()
            });
            Action {
                machine,
                rule: action.rule,
                duties,
                is_auxiliary: action.is_auxiliary,
                guard,
                writes,
                sends,
            }
        });
        let (actions, mut earlier_twins) =
            (actions.collect(), vec![Vec::new(); protocol.machines().len()]);
        let sure = conditions.positions(Option::is_some).zip(outputs).collect();
        for class in symmetry.twins.iter().filter(|_| symmetry.sorts()) {
            class
                .iter()
                .enumerate()
                .for_each(|(rank, &twin)| earlier_twins[twin].extend(class[..rank].iter().rev()));
        }
        Self {
            protocol,
            truncation: None,
            scheduler,
            symmetry,
            crew,
            code,
            actions,
            duties: tracked.len(),
            sure,
            earlier_twins,
            spare: Mutex::default(),
        }
    }

    /// Shows `visit` the position and the moves of each of `keys`. It gives the machine and the rule of each
    /// action that was enabled.
    pub fn expand<'k>(
        &self,
        mut keys: impl Iterator<Item = &'k [u64]>,
        mut visit: impl FnMut(usize, &mut Moves<'_>) -> Result<(), Error>,
    ) -> Result<Vec<(usize, usize)>, Error> {
        let spare = || self.spare.lock().expect("no thread panics with the lock");
        let (symmetry, budget, taken) = (&self.symmetry, &self.crew.budget, spare().pop());
        let (mut columns, memory) = match taken {
            Some(taken) => taken,
            None => {
                budget.reserve(self.code.bytes()).map(|memory| (self.code.columns(), memory))?
            }
        };
        let (privileged, unsure, flips, actions, movers, made, leaders) = Default::default();
        let mut moves = Moves {
            system: self,
            is_legal: false,
            halt: None,
            privileged,
            unsure,
            flips,
            sent: Vec::new(),
            delivered: Vec::new(),
            actions,
            made,
            vectors: vec![0; symmetry.width],
            movers,
            leaders,
        };
        let (mut is_used, mut block, mut done) = (vec![false; self.actions.len()], Vec::new(), 0);
        // For each lane, the actions that are enabled in it.
        let (mut enabled, mut counts) = (vec![0_u32; LANES * self.actions.len()], [0; LANES]);
        loop {
            block.clear();
            block.extend(keys.by_ref().take(LANES));
            if block.is_empty() {
                break;
            }
            budget.spend((block.len() * (32 + self.code.size())) as u64)?;
            self.code.run(&symmetry.packing, &block, &mut columns);
            let unclear = columns.faults[self.code.outputs[0]];
            let legal = columns.holds(self.code.outputs[0]) & !unclear;
            let mut faulty =
                self.sure.iter().fold(unclear, |all, &(_, sure)| all | columns.faults[sure]);
            counts.fill(0);
            for (index, action) in self.actions.iter().enumerate() {
                let mut lanes = columns.holds(action.guard) & u64::MAX >> (LANES - block.len());
                let values = action.writes.iter().chain(&action.sends);
                faulty |= values.fold(columns.faults[action.guard], |all, write| {
                    all | lanes & columns.faults[write.1]
                });
                is_used[index] |= lanes & !columns.faults[action.guard] != 0;
                while lanes != 0 {
                    let lane = lanes.trailing_zeros() as usize;
                    enabled[lane * self.actions.len() + counts[lane]] = index as u32;
                    counts[lane] += 1;
                    lanes &= lanes - 1;
                }
            }
            for (lane, key) in block.iter().enumerate() {
                let actions = enabled[lane * self.actions.len()..][..counts[lane]]
                    .iter()
                    .map(|&at| &self.actions[at as usize]);
                moves.halt = None;
                if faulty >> lane & 1 == 1
                    || moves.load(key, actions, |value| columns.values[value][lane]).is_none()
                {
                    moves.halt =
                        Some(if unclear >> lane & 1 == 1 { Halt::Legal } else { Halt::Rule });
                    moves.privileged.clear();
                    counts[lane] = 0;
                }
                if self.duties > 0 {
                    enabled[lane * self.actions.len()..][..counts[lane]]
                        .clone_into(&mut moves.actions);
                }
                let unsure = self.sure.iter().filter(|&&(_, sure)| columns.values[sure][lane] == 0);
                moves.unsure.clear();
                moves.unsure.extend(unsure.map(|&(owner, _)| owner));
                moves.is_legal = legal >> lane & 1 == 1;
                visit(done + lane, &mut moves)?;
            }
            done += block.len();
        }
        spare().push((columns, memory));
        let used = self.actions.iter().zip(is_used).filter(|&(_, is_used)| is_used);
        Ok(used.map(|(action, _)| (action.machine, action.rule)).collect())
    }

    /// For each node of `table`: whether it is `asked` about, and `condition` holds there.
    pub fn select(
        &self,
        table: &Table,
        asked: impl Fn(usize) -> bool + Sync,
        condition: &Expr,
    ) -> Result<Vec<bool>, Error> {
        self.select_or(table, asked, condition, |key| Err(self.explain(key)))
    }

    /// The same, where a key for which it has no value counts too, unless `on_fault` makes that an error.
    pub fn select_or(
        &self,
        table: &Table,
        asked: impl Fn(usize) -> bool + Sync,
        condition: &Expr,
        on_fault: impl Fn(&[u64]) -> Result<(), Error> + Sync,
    ) -> Result<Vec<bool>, Error> {
        if *condition == Expr::TRUE {
            return Ok((0..table.len()).map(asked).collect());
        }
        let (code, budget) = (Code::new(self.protocol, [condition]), &self.crew.budget);
        let parts = self.crew.coarser().parts(0..table.len(), |part| {
            let (nodes, mut holds) =
                (Vec::from_iter(part.clone().filter(|&node| asked(node))), vec![false; part.len()]);
            if nodes.is_empty() {
                return Ok(holds);
            }
            let (_memory, mut columns) = (budget.reserve(code.bytes())?, code.columns());
            for block in nodes.chunks(LANES) {
                budget.spend((block.len() * code.size()) as u64)?;
                let keys = Vec::from_iter(block.iter().map(|&node| table.key(node)));
                code.run(&self.symmetry.packing, &keys, &mut columns);
                let (values, faults) =
                    (&columns.values[code.outputs[0]], columns.faults[code.outputs[0]]);
                for (lane, node) in block.iter().enumerate() {
                    let is_faulty = faults >> lane & 1 == 1;
                    if is_faulty {
                        on_fault(keys[lane])?;
                    }
                    holds[node - part.start] = is_faulty || values[lane] != 0;
                }
            }
            Ok::<_, Error>(holds)
        })?;
        Ok(parts.concat())
    }

    /// The error in a state where something has no value.
    pub fn explain(&self, key: &[u64]) -> Error {
        explain_state(self.protocol, self.truncation, &self.symmetry.packing.state(key))
    }
}

impl Moves<'_> {
    /// Takes the state `key`, with its enabled `actions`. It fails if one assigns a value outside a domain.
    #[inline]
    fn load<'x>(
        &mut self,
        key: &[u64],
        actions: impl Iterator<Item = &'x Action>,
        value: impl Fn(usize) -> i64,
    ) -> Option<()> {
        let System { protocol, symmetry, .. } = self.system;
        symmetry.spread(key, &mut self.vectors[..symmetry.width]);
        self.privileged.clear();
        self.sent.clear();
        for (count, action) in actions.enumerate() {
            self.sent.extend(
                action.sends.iter().map(|&(queue, message)| (count, queue, value(message))),
            );
            match self.privileged.last_mut() {
                Some((machine, own)) if *machine == action.machine => own.end += 1,
                _ => self.privileged.push((action.machine, count..count + 1)),
            }
            if self.flips.len() < (count + 1) * symmetry.width {
                self.flips.resize((count + 1) * symmetry.width, 0);
                self.vectors.resize((count + 2) * symmetry.width, 0);
            }
            let flips = &mut self.flips[count * symmetry.width..][..symmetry.width];
            if let [only] = flips {
                *only = 0
            } else {
                flips.fill(0)
            }
            for &(variable, written) in &action.writes {
                symmetry.toggle(flips, variable, symmetry.packing.fields[variable].get(key));
                symmetry.toggle(
                    flips,
                    variable,
                    protocol.domain(variable).index_of(value(written))?,
                );
            }
        }
        Some(())
    }

    /// Shows `visit` the movers of each step, rising, and the vector that it leads to, until it fails.
    #[inline]
    pub fn for_each_step<E>(
        &mut self,
        twins: Twins,
        mut visit: impl FnMut(&[usize], &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.visit_steps(twins, &mut |moves, vector| visit(&moves.movers, vector))
    }

    /// The machines that are surely privileged, rising.
    pub fn surely_privileged(&self) -> impl Iterator<Item = usize> {
        let machines = self.privileged.iter().map(|(machine, _)| *machine);
        machines.filter(|machine| !self.unsure.contains(machine))
    }

    /// Those, and then the tracked duties that are enabled.
    pub fn debts(&self) -> Vec<usize> {
        let mut debts = self.with_duties(self.surely_privileged(), 0..self.actions.len());
        debts.retain(|debt| !self.unsure.contains(debt));
        debts
    }

    /// Those movers of the step that is being visited whose actions are not auxiliary.
    pub fn own_movers(&self) -> impl Iterator<Item = usize> {
        let is_own = |made: usize| {
            self.actions.get(made).is_none_or(|&at| !self.system.actions[at as usize].is_auxiliary)
        };
        self.movers
            .iter()
            .zip(&self.made)
            .filter(move |(_, made)| is_own(**made))
            .map(|(mover, _)| *mover)
    }

    /// Shows `visit` the movers of each step and then the duties that it pays, rising.
    pub fn for_each_payment(&mut self, mut visit: impl FnMut(&[usize])) {
        let Ok(()) = self.visit_steps::<Infallible>(Twins::Sorted, &mut |moves, _| {
            match moves.actions.is_empty() {
                true => visit(&moves.movers),
                false => visit(&moves.with_duties(
                    moves.movers.iter().copied(),
                    moves.made[..moves.movers.len()].iter().copied(),
                )),
            }
            Ok(())
        });
    }

    /// Some `machines`, and then the duties that these `moves` pay.
    fn with_duties(
        &self,
        machines: impl Iterator<Item = usize>,
        moves: impl Iterator<Item = usize>,
    ) -> Vec<usize> {
        let duties =
            moves.flat_map(|made| &self.system.actions[self.actions[made] as usize].duties);
        machines.chain(duties.copied().sorted_unstable().dedup()).collect()
    }

    /// Shows `visit` each step while it is being made, with the vector that it leads to.
    #[inline]
    pub fn visit_steps<E>(
        &mut self,
        twins: Twins,
        visit: &mut impl FnMut(&Self, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let System { symmetry, earlier_twins, .. } = self.system;
        let values = |machine: usize| {
            symmetry.packing.machines[machine].map(|field| field.get(&self.vectors))
        };
        let window = match twins {
            Twins::Apart => 0,
            Twins::Sorted => 1,
            Twins::Unsorted => usize::MAX,
        };
        let leader = |&(machine, _): &(usize, _)| {
            earlier_twins[machine]
                .iter()
                .copied()
                .take(window)
                .find(|&twin| values(twin) == values(machine))
        };
        self.leaders.clear();
        self.leaders.extend(self.privileged.iter().map(leader));
        self.movers.clear();
        self.made.resize(self.privileged.len(), 0);
        self.extend(0, visit)
    }

    /// Makes `delivered` the vector after the movers, with the messages that they send.
    fn deliver(&mut self) {
        let (System { protocol, symmetry, .. }, made) =
            (self.system, &self.made[..self.movers.len()]);
        self.vectors[made.len() * symmetry.width..][..symmetry.width]
            .clone_into(&mut self.delivered);
        for &(_, queue, message) in self.sent.iter().filter(|(own, ..)| made.contains(own)) {
            let before = symmetry.packing.fields[queue].get(&self.delivered);
            let after = protocol.add_message(queue, before as i64, message) as u64;
            symmetry.toggle(&mut self.delivered, queue, before);
            symmetry.toggle(&mut self.delivered, queue, after);
        }
    }

    /// Visits the steps that add to the movers some of the privileged machines from the place `first` on.
    fn extend<E>(
        &mut self,
        first: usize,
        visit: &mut impl FnMut(&Self, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let System { protocol, scheduler, symmetry, .. } = self.system;
        let (Scheduler { most: _, apart: _, all_move }, width) = (*scheduler, symmetry.width);
        let (depth, count) = (self.movers.len(), self.privileged.len());
        // The first machine from some place on that has to move.
        let next_due = |this: &Self, from: usize| {
            let mut places = from..if all_move { count } else { 0 };
            places.find(|&place| !this.unsure.contains(&this.privileged[place].0))
        };
        for place in first..next_due(self, first).map_or(count, |due| due + 1) {
            let (machine, own) = self.privileged[place].clone();
            if self.leaders[place].is_some_and(|leader| !self.movers.contains(&leader))
                || !scheduler.may_join(protocol, self.movers.iter().copied(), machine)
            {
                continue;
            }
            self.movers.push(machine);
            for choice in own {
                let (before, after) = self.vectors[depth * width..].split_at_mut(width);
                let (after, flips) = (&mut after[..width], &self.flips[choice * width..][..width]);
                after
                    .iter_mut()
                    .zip(&*before)
                    .zip(flips)
                    .for_each(|((after, before), flip)| *after = before ^ flip);
                self.made[depth] = choice;
                if next_due(self, place + 1).is_none() {
                    if self.sent.is_empty() {
                        visit(self, &self.vectors[(depth + 1) * width..][..width])?;
                    } else {
                        self.deliver();
                        visit(self, &self.delivered)?;
                    }
                }
                if place + 1 < count && scheduler.has_room(depth + 1) {
                    self.extend(place + 1, visit)?;
                }
            }
            self.movers.pop();
        }
        Ok(())
    }
}
