//! An instance for PRISM or Storm: a Markov decision process with a module for each machine.
//!
//! Machines that move together synchronize on a label. The synchronous demon has one, and those
//! that choose sets of movers have one for each set.

use itertools::Itertools;
use selfstab_base::{Error, Fail};
use selfstab_state::{Demon, Fairness, Kind, Protocol};

use super::model::{Model, Transition, is_range};
use super::printer::{Dialect, joined, not, number};
use super::{Subject, emit, inexpressible};

const PRISM: Dialect = Dialect::Prism;
const MAX_LABELS: usize = 1 << 12;

const INSTRUCTIONS: &str = r#"Run:  storm --prism FILE --prop 'filter(max, R{"steps"}max=? [F "legal"], "init")'
Read: that is the worst expected number of steps, and R{"moves"} that of moves. Every demon gets
  every start legal with probability 1 exactly if filter(min, Pmin=? [F "legal"], "init") is 1.
  Closure and safety are "legal" => P>=1 [G "legal" & "safe"]. If a state is "faulty" (a value outside
  its domain, a bad weight, a bad index, a division by zero), the answers mean nothing."#;

/// A model in the PRISM language, whose initial states are the starts.
pub fn prism(protocol: &Protocol, subject: &Subject) -> Result<String, Error> {
    subject.check(protocol, &["`random`", "`start`"])?;
    if subject.notion.fairness != Fairness::None {
        return Err(inexpressible(format!("--fairness {}", subject.notion.fairness)));
    }
    let (model, sets) = (Model::new(protocol, PRISM)?, mover_sets(protocol, subject.demon)?);
    let mut out = format!("// {}\n//\n", subject.heading());
    for line in INSTRUCTIONS.lines().map(str::to_owned).chain(model.glossary()) {
        emit!(out, "// {line}");
    }
    emit!(out, "\nmdp\n");
    let is_shared = |variable: &usize| protocol.declaration(*variable).is_shared;
    for variable in (0..protocol.variables().len()).filter(is_shared) {
        emit!(out, "global {}", declaration(&model, variable));
    }
    for (name, text) in &model.printer.definitions {
        emit!(out, "formula {name} = {text};");
    }
    for (machine, transitions) in model.machines.iter().enumerate() {
        emit!(out, "\nmodule machine_{machine}");
        for variable in protocol.machines()[machine].owns.iter().filter(|it| !is_shared(it)) {
            emit!(out, "  {}", declaration(&model, *variable));
        }
        let labels = match subject.demon {
            Demon::Central => vec![String::new()],
            Demon::Synchronous => vec!["step".to_owned()],
            _ => sets.iter().filter(|it| it.contains(&machine)).map(|it| label(it)).collect(),
        };
        for label in labels {
            for outcomes in transitions.chunk_by(|one, next| one.guard == next.guard) {
                emit!(
                    out,
                    "  [{label}] {} -> {};  // {}",
                    outcomes[0].guard,
                    lottery(&model, outcomes),
                    outcomes[0].remark
                );
            }
            if subject.demon == Demon::Synchronous {
                emit!(out, "  [{label}] {} -> true;", not(&format!("privileged_{machine}")));
            } else if transitions.is_empty() {
                emit!(out, "  [{label}] false -> true;");
            }
        }
        emit!(out, "endmodule");
    }
    let integer = |variable| match protocol.declaration(variable).kind {
        Kind::Boolean => PRISM.to_integer(&model.printer.variable(variable)),
        _ => model.printer.variable(variable),
    };
    let listed = protocol.domains().enumerate().filter(|it| !is_range(it.1) || it.1.size() == 1);
    let listed = listed.map(|(variable, domain)| {
        PRISM.any(domain.values().map(|it| PRISM.equal(&integer(variable), &number(it))))
    });
    emit!(
        out,
        "\ninit {} endinit",
        PRISM.all(listed.chain(["is_assumed".into(), "is_start".into()]))
    );
    for name in ["legal", "safe", "faulty"] {
        emit!(out, "label \"{name}\" = is_{name};");
    }
    let movers = (0..model.machines.len()).map(|it| PRISM.to_integer(&format!("privileged_{it}")));
    let moves = match subject.demon {
        Demon::Central => "true : 1;".to_owned(),
        Demon::Synchronous => format!("true : {};", joined(movers, " + ").unwrap_or_default()),
        _ => sets.iter().map(|it| format!("[{}] true : {};", label(it), it.len())).join("\n  "),
    };
    emit!(
        out,
        "rewards \"steps\"\n  true : 1;\nendrewards\nrewards \"moves\"\n  {moves}\nendrewards"
    );
    Ok(out)
}

/// The sets of machines that `demon` may move, if it has a label for each.
fn mover_sets(protocol: &Protocol, demon: Demon) -> Result<Vec<Vec<usize>>, Error> {
    let may_join = |set: &Vec<usize>, neighbours: &[usize]| match demon {
        Demon::Central | Demon::Synchronous => Ok(false),
        Demon::Distributed => Ok(true),
        Demon::LocallyCentral => Ok(!set.iter().any(|it| neighbours.contains(it))),
        other => Err(inexpressible(other)),
    };
    let mut sets = vec![Vec::new()];
    for (index, machine) in protocol.machines().iter().enumerate() {
        for earlier in 0..sets.len() {
            if may_join(&sets[earlier], &machine.neighbours)? {
                sets.push([&sets[earlier][..], &[index]].concat());
            }
        }
        if sets.len() > MAX_LABELS {
            return Err(Error::unsupported(format!(
                "the {demon} demon has over {MAX_LABELS} sets of movers here, and PRISM needs a label for each"
            )));
        }
    }
    Ok(sets.split_off(1))
}

fn label(movers: &[usize]) -> String {
    format!("step_{}", movers.iter().format("_"))
}

fn declaration(model: &Model<'_>, variable: usize) -> String {
    let (protocol, name) = (model.printer.protocol, model.printer.variable(variable));
    match (protocol.declaration(variable).kind, protocol.domain(variable)) {
        (Kind::Boolean, _) => format!("{name} : bool;"),
        (_, domain) => format!("{name} : [{}..{}];", number(domain.min()), number(domain.max())),
    }
}

/// The updates of one action, each with its probability.
fn lottery(model: &Model<'_>, outcomes: &[Transition]) -> String {
    let update = |it: &Transition| {
        let assigned = it
            .assignments
            .iter()
            .map(|(variable, value)| format!("({}' = {value})", model.printer.variable(*variable)));
        assigned.reduce(|all, next| format!("{all} & {next}")).unwrap_or_else(|| "true".to_owned())
    };
    let total = joined(outcomes.iter().map(|it| it.weight.clone()), " + ").unwrap_or_default();
    match outcomes {
        [certain] => update(certain),
        _ => outcomes
            .iter()
            .map(|it| format!("{} / {total} : {}", it.weight, update(it)))
            .join(" + "),
    }
}
