//! An instance for NuSMV: a transition relation, and a property for each violation.
//!
//! `moved_M` says that machine M took part in the last step. A state with no move repeats, with
//! nobody moving, so that every run is endless and a run that has ended is fair. Every state is a
//! start, so each property needs to speak only of runs that show the violation from their first
//! state on.

use itertools::Itertools;
use selfstab_base::Error;
use selfstab_state::{
    Demon, Fairness, Feature, Features, Kind, Liveness, Machine, Protocol, Scheduler,
};

use super::model::{Transition, Translation, is_range};
use super::printer::{Dialect, joined, not, stand_in};
use super::{Subject, emit, inexpressible};

const SMV: Dialect = Dialect::Smv;

const INSTRUCTIONS: &str = "\
Run:  NuSMV FILE
Read: the instance stabilizes exactly if every property is true. Each is named after the
  violation that it rules out, and a false one comes with a run. If no_fault is false (a value
  outside its domain, a bad index, a division by zero), the others mean nothing.";

/// An SMV model whose properties all hold exactly if the instance stabilizes.
pub fn smv(protocol: &Protocol, subject: &Subject) -> Result<String, Error> {
    subject.check(protocol, Features::new(&[Feature::Shared, Feature::Assume]))?;
    let model = Translation::new(protocol, SMV)?;
    let mut out = String::new();
    emit!(out, "-- {}\n--", subject.heading());
    for line in INSTRUCTIONS.lines().map(str::to_owned).chain(model.glossary()) {
        emit!(out, "-- {line}");
    }
    declarations(&mut out, &model);
    for machine in 0..model.machines.len() {
        moves(&mut out, &model, machine);
    }
    demon(&mut out, protocol, subject.demon);
    fairness(&mut out, protocol, subject.notion.fairness)?;
    properties(&mut out, protocol, subject.notion.fairness);
    Ok(out)
}

fn declarations(out: &mut String, model: &Translation<'_>) {
    let protocol = model.printer.protocol;
    let mut fixed = Vec::new();
    emit!(out, "\nMODULE main\nVAR");
    for (machine, description) in protocol.machines().iter().enumerate() {
        for &variable in &description.owns {
            let (slot, domain) = (model.printer.variable(variable), protocol.domain(variable));
            if protocol.declaration(variable).kind == Kind::Boolean {
                emit!(out, "  {slot} : boolean;");
                if domain.size() == 1 {
                    fixed.push(SMV.equal(&slot, &SMV.truth(domain.min() != 0)));
                }
            } else if is_range(domain) {
                emit!(out, "  {slot} : {} .. {};", domain.min(), domain.max());
            } else {
                emit!(out, "  {slot} : {{{}}};", domain.values().map(stand_in).format(", "));
            }
        }
        emit!(out, "  moved_{machine} : boolean;");
    }
    emit!(out, "\nDEFINE");
    for (name, text) in &model.printer.definitions {
        emit!(out, "  {name} := {text};");
    }
    let moved = (0..model.machines.len()).map(|machine| format!("moved_{machine}"));
    emit!(out, "  somebody_moved := {};", SMV.any(moved));
    emit!(out, "\nINIT (is_assumed | is_faulty) & !somebody_moved");
    if !fixed.is_empty() {
        emit!(out, "INVAR {}", SMV.all(fixed));
    }
}

/// The machine rests, or moves by one of its actions. A variable that nobody writes keeps its value.
fn moves(out: &mut String, model: &Translation<'_>, machine: usize) {
    let machines = model.printer.protocol.machines();
    let Machine { owns, writes, neighbours, .. } = &machines[machine];
    let next = |variable: usize, assignments: &[(usize, String)]| {
        let slot = model.printer.variable(variable);
        let assigned = assignments.iter().find(|(written, _)| *written == variable);
        SMV.equal(&format!("next({slot})"), assigned.map_or(&slot, |(_, value)| value))
    };
    let resting = owns.iter().map(|&variable| {
        let writers = neighbours.iter().filter(|&&it| machines[it].writes.contains(&variable));
        SMV.any(writers.map(|it| format!("next(moved_{it})")).chain([next(variable, &[])]))
    });
    emit!(out, "\nTRANS\n    !next(moved_{machine}) & {}", SMV.all(resting));
    for Transition { remark, guard, assignments, .. } in &model.machines[machine] {
        let effect = SMV.all(owns.iter().merge(writes).dedup().map(|&it| next(it, assignments)));
        emit!(out, "  | next(moved_{machine}) & {guard} & {effect}  -- {remark}");
    }
}

fn demon(out: &mut String, protocol: &Protocol, demon: Demon) {
    let Scheduler { most, apart, all_move } = Scheduler::of(demon);
    let machines = 0..protocol.machines().len();
    emit!(out, "\n-- The {demon} demon.\nTRANS is_stuck | next(somebody_moved)");
    if let Some(most) = most {
        let movers = machines.clone().map(|machine| format!("toint(moved_{machine})"));
        emit!(out, "INVAR {} <= {most}", joined(movers, " + ").unwrap_or_default());
    }
    for machine in machines {
        if all_move {
            emit!(out, "TRANS privileged_{machine} -> next(moved_{machine})");
        }
        let neighbours = protocol.machines()[machine].neighbours.iter();
        for other in neighbours.filter(|&&other| apart && other > machine) {
            emit!(out, "INVAR !(moved_{machine} & moved_{other})");
        }
    }
}

fn fairness(out: &mut String, protocol: &Protocol, fairness: Fairness) -> Result<(), Error> {
    for machine in 0..protocol.machines().len() {
        match fairness {
            Fairness::None => {}
            Fairness::Weak => emit!(out, "JUSTICE moved_{machine} | !privileged_{machine}"),
            Fairness::Strong => emit!(out, "COMPASSION (privileged_{machine}, moved_{machine})"),
            other => return Err(inexpressible(other)),
        }
    }
    Ok(())
}

fn properties(out: &mut String, protocol: &Protocol, fairness: Fairness) {
    // CTL is quicker, but NuSMV honours COMPASSION only in LTL.
    let (spec, eventually) =
        if fairness == Fairness::Strong { ("LTLSPEC", "F") } else { ("CTLSPEC", "AF") };
    emit!(out, "\nINVARSPEC NAME no_fault := {}", not("is_faulty"));
    emit!(out, "{spec} NAME no_cycle := {eventually} (is_legal | is_stuck)");
    emit!(out, "INVARSPEC NAME no_deadlock := is_legal | !is_stuck");
    emit!(out, "INVARSPEC NAME no_closure := is_legal -> next(is_legal)");
    emit!(out, "INVARSPEC NAME no_safety := is_legal -> is_safe");
    match protocol.goal().liveness {
        Liveness::Unspecified => {}
        Liveness::EveryMachine => {
            let machines = 0..protocol.machines().len();
            let moves = machines.map(|it| format!("({eventually} (!is_legal | moved_{it}))"));
            emit!(out, "{spec} NAME no_starvation := {}", SMV.all(moves));
        }
        Liveness::Silent => {
            emit!(out, "{spec} NAME no_nontermination := {eventually} (!is_legal | is_stuck)");
        }
    }
}
