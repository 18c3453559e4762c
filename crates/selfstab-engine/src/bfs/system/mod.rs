//! A protocol compiled for listing: its rules, evaluated on packed states, on all threads.

mod moves;

use std::sync::Mutex;

use itertools::Itertools;
use selfstab_base::{Error, FastMap, Reservation};
use selfstab_state::{Expr, Protocol, Scheduler, Truncation};

pub(super) use self::moves::{Halt, Moves, Twins};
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
        let mut moves = Moves::new(self);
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
