//! An instance for PRISM or Storm: a Markov decision process with a module for each machine.
//!
//! Machines that move together synchronize on a label. The synchronous demon has one, and those
//! that choose sets of movers have one for each set.
//!
//! A property speaks of states, and `live every machine` of steps. So for that claim the variable `last`
//! tells by which set of movers a legal state was reached from another. It changes no step and no time.

mod claims;
mod positions;

use itertools::Itertools;
use selfstab_base::{Error, Fail};
use selfstab_state::{Demon, Fairness, Feature, Features, Kind, Liveness, Protocol, Scheduler};

use self::positions::Positions;
use super::model::{Transition, Translation, is_range};
use super::printer::{Dialect, joined, not, number};
use super::{Subject, emit, inexpressible};

const PRISM: Dialect = Dialect::Prism;
const MAX_LABELS: usize = 1 << 12;
const SUPPORTS: Features = {
    use Feature::*;
    Features::new(&[Start, Random, Shared, Assume])
};

/// A model in the PRISM language, whose initial states are the starts.
pub fn prism(protocol: &Protocol, subject: &Subject) -> Result<String, Error> {
    subject.check(protocol, SUPPORTS)?;
    if subject.notion.fairness != Fairness::None {
        return Err(inexpressible(format!("--fairness {}", subject.notion.fairness)));
    }
    let (model, labels) =
        (Translation::new(protocol, PRISM)?, Labels::new(protocol, subject.demon)?);
    let is_live = protocol.goal().liveness == Liveness::EveryMachine;
    let writer = Writer { protocol, model, has_last: is_live && labels != Labels::One, labels };
    let mut out = format!("// {}\n//\n", subject.heading());
    for line in claims::instructions(protocol).into_iter().chain(writer.model.glossary()) {
        emit!(out, "// {line}");
    }
    emit!(out, "\nmdp\n");
    writer.definitions(&mut out);
    (0..protocol.machines().len()).for_each(|machine| writer.module(&mut out, machine));
    writer.observer(&mut out);
    writer.starts(&mut out);
    for name in ["legal", "safe", "faulty", "stuck"] {
        emit!(out, "label \"{name}\" = is_{name};");
    }
    for machine in (0..protocol.machines().len()).filter(|_| is_live) {
        emit!(out, "label \"moving_{machine}\" = {};", writer.is_moving(machine));
    }
    writer.rewards(&mut out);
    Ok(out)
}

/// The labels on which machines synchronize.
#[derive(PartialEq)]
enum Labels {
    /// Machines move alone, and need none.
    None,
    /// All privileged machines move together.
    One,
    /// Each of these sets of movers has its own.
    Each(Vec<Vec<usize>>),
}

impl Labels {
    fn new(protocol: &Protocol, demon: Demon) -> Result<Self, Error> {
        let scheduler @ Scheduler { most: _, apart: _, all_move } = Scheduler::of(demon);
        if all_move {
            return Ok(Self::One);
        } else if scheduler.is_single() {
            return Ok(Self::None);
        }
        let (machines, mut sets) = (Vec::from_iter(0..protocol.machines().len()), Vec::new());
        scheduler.for_each_set(protocol, &machines, |set| {
            sets.push(set.to_vec());
            if sets.len() < MAX_LABELS {
                return Ok(());
            }
            Err(Error::unsupported(format!(
                "the {demon} demon has over {MAX_LABELS} sets of movers here, and PRISM needs a label for each"
            )))
        })?;
        Ok(Self::Each(sets))
    }
}

struct Writer<'a> {
    protocol: &'a Protocol,
    model: Translation<'a>,
    labels: Labels,
    /// Whether there is the variable `last`. It counts the sets of movers from 1, or else the machines.
    has_last: bool,
}

impl Writer<'_> {
    fn is_shared(&self, variable: usize) -> bool {
        self.protocol.declaration(variable).is_shared
    }

    fn is_boolean(&self, variable: usize) -> bool {
        self.protocol.declaration(variable).kind == Kind::Boolean
    }

    /// The PRISM variable behind `variable`, and its positions if it holds those and not the values.
    fn stored(&self, variable: usize) -> (String, Option<Positions>) {
        let (name, domain) =
            (self.model.printer.variable(variable), self.protocol.domain(variable));
        if is_range(domain) {
            (name, None)
        } else {
            (format!("position_{name}"), Some(Positions::of(domain)))
        }
    }

    fn declaration(&self, variable: usize) -> String {
        let ((name, positions), domain) = (self.stored(variable), self.protocol.domain(variable));
        if self.is_boolean(variable) {
            return format!("{name} : bool;");
        }
        // PRISM takes no range of one value. `init` rules out the second that such a range gets.
        let low = if positions.is_some() { 0 } else { domain.min() };
        format!("{name} : [{}..{}];", number(low), number(low + domain.size().max(2) as i64 - 1))
    }

    fn definitions(&self, out: &mut String) {
        let variables = 0..self.protocol.variables().len();
        for variable in variables.clone().filter(|&variable| self.is_shared(variable)) {
            emit!(out, "global {}", self.declaration(variable));
        }
        if self.has_last && self.labels == Labels::None {
            emit!(out, "global last : [0..{}];", self.protocol.machines().len());
        }
        for variable in variables {
            if let (stored, Some(positions)) = self.stored(variable) {
                let name = self.model.printer.variable(variable);
                emit!(out, "formula {name} = {};", positions.value(&stored));
            }
        }
        for (name, text) in &self.model.printer.definitions {
            emit!(out, "formula {name} = {text};");
        }
    }

    fn module(&self, out: &mut String, machine: usize) {
        emit!(out, "\nmodule machine_{machine}");
        let owns = self.protocol.machines()[machine].owns.iter();
        for &variable in owns.filter(|&&variable| !self.is_shared(variable)) {
            emit!(out, "  {}", self.declaration(variable));
        }
        let labels = match &self.labels {
            Labels::None => vec![String::new()],
            Labels::One => vec!["step".to_owned()],
            Labels::Each(sets) => {
                sets.iter().filter(|set| set.contains(&machine)).map(|set| label(set)).collect()
            }
        };
        let transitions = &self.model.machines[machine];
        let actions = transitions.chunk_by(|one, next| one.guard == next.guard).map(|outcomes| {
            let Transition { guard, remark, .. } = &outcomes[0];
            format!("{guard} -> {};  // {remark}", self.lottery(machine, outcomes))
        });
        let mut commands = Vec::from_iter(actions);
        if self.labels == Labels::One {
            commands.push(format!("{} -> true;", not(&format!("privileged_{machine}"))));
        } else if commands.is_empty() {
            commands.push("false -> true;".to_owned());
        }
        for (label, command) in labels.iter().cartesian_product(&commands) {
            emit!(out, "  [{label}] {command}");
        }
        emit!(out, "endmodule");
    }

    /// The updates of one action, each with its probability.
    fn lottery(&self, machine: usize, outcomes: &[Transition]) -> String {
        let assign = |(variable, value): &(usize, String)| match self.stored(*variable) {
            (name, None) => format!("({name}' = {value})"),
            (name, Some(positions)) => format!("({name}' = {})", positions.position(value)),
        };
        let update = |outcome: &Transition| {
            let last = (self.has_last && self.labels == Labels::None).then(|| note_last(machine));
            let parts = outcome.assignments.iter().map(assign).chain(last);
            parts.reduce(|all, next| format!("{all} & {next}")).unwrap_or_else(|| "true".to_owned())
        };
        // The sum starts with a decimal, because one of integers would wrap at 32 bits.
        let total =
            format!("(0.0 + {})", outcomes.iter().map(|outcome| &outcome.weight).join(" + "));
        let drawn =
            |outcome: &Transition| format!("{} / {total} : {}", outcome.weight, update(outcome));
        match outcomes {
            [certain] => update(certain),
            _ => outcomes.iter().map(drawn).join(" + "),
        }
    }

    /// The module that keeps `last` where steps have labels, since those may write no global variable.
    fn observer(&self, out: &mut String) {
        if self.has_last
            && let Labels::Each(sets) = &self.labels
        {
            emit!(out, "\nmodule observer\n  last : [0..{}];", sets.len());
            for (index, set) in sets.iter().enumerate() {
                emit!(out, "  [{}] true -> {};", label(set), note_last(index));
            }
            emit!(out, "endmodule");
        }
    }

    fn starts(&self, out: &mut String) {
        let domains = self.protocol.domains().enumerate();
        let pinned = domains.filter(|(_, domain)| domain.size() == 1).map(|(variable, domain)| {
            match self.stored(variable) {
                (name, _) if self.is_boolean(variable) => {
                    PRISM.equal(&name, &PRISM.truth(domain.min() != 0))
                }
                (name, None) => PRISM.equal(&name, &number(domain.min())),
                (name, Some(_)) => PRISM.equal(&name, "0"),
            }
        });
        let last = self.has_last.then(|| PRISM.equal("last", "0"));
        let conditions = pinned.chain(last).chain(["is_assumed".into(), "is_start".into()]);
        emit!(out, "\ninit {} endinit", PRISM.all(conditions));
    }

    /// A condition that a legal run meets again and again exactly if `machine` keeps moving in it.
    fn is_moving(&self, machine: usize) -> String {
        let is_last = |index: usize| PRISM.equal("last", &(index + 1).to_string());
        let has_moved = match &self.labels {
            Labels::One => return format!("privileged_{machine}"),
            Labels::None => is_last(machine),
            Labels::Each(sets) => {
                PRISM.any(sets.iter().positions(|set| set.contains(&machine)).map(is_last))
            }
        };
        PRISM.all([has_moved, not("is_stuck")])
    }

    fn rewards(&self, out: &mut String) {
        let machines = 0..self.protocol.machines().len();
        let movers = machines.map(|machine| PRISM.to_integer(&format!("privileged_{machine}")));
        let moves = match &self.labels {
            Labels::None => "true : 1;".to_owned(),
            Labels::One => format!("true : {};", joined(movers, " + ").unwrap_or_default()),
            Labels::Each(sets) => {
                let each = sets.iter().map(|set| format!("[{}] true : {};", label(set), set.len()));
                // Without the first line, Storm refuses the rewards of an instance that has no step.
                format!("true : 0;\n  {}", each.format("\n  "))
            }
        };
        emit!(out, "rewards \"steps\"\n  true : 1;\nendrewards");
        emit!(out, "rewards \"moves\"\n  {moves}\nendrewards");
    }
}

/// The update of `last` for the movers with this `index`.
fn note_last(index: usize) -> String {
    format!("(last' = {})", PRISM.choose("is_legal", &(index + 1).to_string(), "0"))
}

fn label(movers: &[usize]) -> String {
    format!("step_{}", movers.iter().format("_"))
}
