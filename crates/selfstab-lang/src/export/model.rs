//! What the Promela, SMV and PRISM exports have in common: named conditions on one state.
//!
//! All define `guard_M_A` for action A of machine M, `privileged_M`, `enabled_M`, `is_stuck`,
//! `is_legal`, `is_safe`, `is_assumed`, and `is_faulty`, which holds where selfstab would report
//! an error in place of a verdict.

use selfstab_base::Error;
use selfstab_state::{Action, Domain, Expr, Interval, Kind, NONE, Protocol};

use super::comment;
use super::printer::{Dialect, Piece, Printer, fits, joined, not, number};

/// One outcome of an action, as text.
pub(super) struct Transition {
    /// Which rule it is, for a comment.
    pub remark: String,
    pub guard: String,
    pub weight: String,
    /// Each variable written, with its new value.
    pub assignments: Vec<(usize, String)>,
}

pub(super) struct Translation<'a> {
    pub printer: Printer<'a>,
    /// The actions of each machine.
    pub machines: Vec<Vec<Transition>>,
}

impl<'a> Translation<'a> {
    pub fn new(protocol: &'a Protocol, dialect: Dialect) -> Result<Self, Error> {
        protocol.domains().try_for_each(|it| fits(Interval::of_numbers(it)))?;
        let mut model = Self { printer: Printer::new(protocol, dialect), machines: Vec::new() };
        let mut faults = Vec::new();
        for machine in 0..protocol.machines().len() {
            model.machine(machine, &mut faults)?;
        }
        let privileged = (0..model.machines.len()).map(|machine| format!("privileged_{machine}"));
        model.printer.define("is_stuck".to_owned(), not(&dialect.any(privileged)));

        let goal = protocol.goal();
        faults.extend(model.condition("is_legal", &goal.legal)?);
        faults.extend(
            model.condition("is_safe", &goal.safe)?.map(|it| given("is_legal", it, dialect)),
        );
        if dialect == Dialect::Prism {
            faults.extend(model.condition("is_start", &goal.start)?);
        }
        let in_assumption = model.condition("is_assumed", &goal.assume)?;
        let in_state = dialect.either(faults).map(|fault| given("is_assumed", fault, dialect));
        let is_faulty = dialect.any(in_assumption.into_iter().chain(in_state));
        model.printer.define("is_faulty".to_owned(), is_faulty);
        Ok(model)
    }

    /// Defines `name` as `expr`, and returns when that faults.
    fn condition(&mut self, name: &str, expr: &Expr) -> Result<Option<String>, Error> {
        let piece = self.printer.print(expr)?;
        self.printer.define(name.to_owned(), self.printer.cast(&piece, Kind::Boolean));
        Ok(piece.fault)
    }

    fn machine(&mut self, machine: usize, faults: &mut Vec<String>) -> Result<(), Error> {
        let (protocol, dialect) = (self.printer.protocol, self.printer.dialect);
        let mut transitions = Vec::new();
        for (position, action) in protocol.machines()[machine].actions.iter().enumerate() {
            let guard = format!("guard_{machine}_{position}");
            faults.extend(self.condition(&guard, &action.guard)?);
            let mut weights = Vec::new();
            for outcome in &action.outcomes {
                let (piece, mut assignments) = (self.printer.print(&outcome.weight)?, Vec::new());
                let weight = self.printer.share(self.printer.cast(&piece, Kind::Integer));
                let is_negative =
                    (piece.range.low < 0 || piece.may_be_none).then(|| format!("({weight} < 0)"));
                faults.extend(
                    dialect
                        .either(piece.fault.into_iter().chain(is_negative))
                        .map(|it| given(&guard, it, dialect)),
                );
                weights.push((piece.range.low <= 0).then(|| dialect.equal(&weight, "0")));
                let is_drawn = dialect.all(
                    [guard.clone()]
                        .into_iter()
                        .chain(weights.last().into_iter().flatten().map(|it| not(it))),
                );
                for (variable, value) in &outcome.assignments {
                    let value = self.printer.print(value)?;
                    let outside = self.outside(&value, protocol.domain(*variable));
                    let text = self.printer.cast(&value, protocol.declaration(*variable).kind);
                    let fault = dialect.either(value.fault.into_iter().chain(outside));
                    faults.extend(fault.map(|fault| given(&is_drawn, fault, dialect)));
                    assignments.push((*variable, text));
                }
                let (remark, guard) = (remark(action), guard.clone());
                transitions.push(Transition { remark, guard, weight, assignments });
            }
            faults.extend(
                weights
                    .into_iter()
                    .collect::<Option<Vec<_>>>()
                    .map(|it| given(&guard, dialect.all(it), dialect)),
            );
        }
        let actions = 0..protocol.machines()[machine].actions.len();
        let guards = || actions.clone().map(|position| format!("guard_{machine}_{position}"));
        let counted = guards().map(|guard| dialect.to_integer(&guard));
        let enabled = joined(counted, " + ").unwrap_or_else(|| number(0));
        self.printer.define(format!("privileged_{machine}"), dialect.any(guards()));
        self.printer.define(format!("enabled_{machine}"), enabled);
        self.machines.push(transitions);
        Ok(())
    }

    /// When `value` is not in `domain`, if that can happen.
    fn outside(&mut self, value: &Piece, domain: &Domain) -> Option<String> {
        let (dialect, range) = (self.printer.dialect, value.range);
        let (low, high) = (domain.min(), domain.max());
        if is_range(domain) && low <= range.low && range.high <= high && !value.may_be_none {
            return None;
        }
        let value = self.printer.share(self.printer.cast(value, Kind::Integer));
        Some(if is_range(domain) {
            dialect.any([
                format!("({value} < {})", number(low)),
                format!("({value} > {})", number(high)),
            ])
        } else {
            dialect.all(domain.values().map(|member| format!("({value} != {})", number(member))))
        })
    }

    /// A line for each variable, that says which identifier it has.
    pub fn glossary(&self) -> Vec<String> {
        let names = self.printer.names.iter().zip(self.printer.protocol.declarations());
        let entry = |(name, variable): (&String, &selfstab_state::Declaration)| {
            let slot = self.printer.dialect.pick(format!("{name}[i]"), format!("{name}_i"));
            let owner = if variable.is_link {
                "link i, by machine and then by neighbour"
            } else {
                "machine i"
            };
            let symbols =
                (0..).zip(&variable.symbols).map(|(value, name)| format!(" {value} is {name}."));
            comment(&format!(
                "{slot} is {} of {owner}.{}",
                variable.name,
                String::from_iter(symbols)
            ))
        };
        let has_none = self.printer.protocol.domains().any(|it| it.contains(NONE));
        names.map(entry).chain(has_none.then(|| format!("{} is none.", number(NONE)))).collect()
    }
}

pub(super) fn is_range(domain: &Domain) -> bool {
    domain.max().abs_diff(domain.min()) == domain.size() - 1 && !domain.contains(NONE)
}

fn given(condition: &str, fault: String, dialect: Dialect) -> String {
    dialect.all([condition.to_owned(), fault])
}

fn remark(action: &Action) -> String {
    match &action.label {
        Some(label) => format!("rule {} ({})", action.rule, comment(label)),
        None => format!("rule {}", action.rule),
    }
}
