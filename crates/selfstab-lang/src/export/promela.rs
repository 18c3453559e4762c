//! An instance for SPIN: one process that picks any state and then plays the demon.
//!
//! Every state is a start, so a violation needs no run to lead up to it. A run is therefore cut as
//! soon as it stops being of interest: when it becomes legal, or when the machine that it means to
//! starve moves. Any cycle that is left is a violation if it is fair, and the accepting label is
//! passed once every machine has had its due.

use itertools::Itertools;
use selfstab_base::Error;
use selfstab_state::{Fairness, Feature, Features, Liveness, Protocol, Scheduler};

use super::model::{Transition, Translation, is_range};
use super::printer::{Dialect, is_part, not, number};
use super::{Subject, emit, inexpressible};

/// The bytes that SPIN's verifier has for a state, unless it is told otherwise.
const DEFAULT_VECTOR_BYTES: usize = 1024;

/// SPIN refuses a `d_step` of over about 2,000 statements.
const STATEMENTS_A_STEP: usize = 500;

/// SPIN merges a run of plain statements into one step, and gives up at about 250 of them. A run has
/// one for each machine or each variable at most, so past this many it is told not to merge.
const MAX_MERGED: usize = 200;

const INSTRUCTIONS: &str = "\
Read: \"errors: 0\", from a search that was completed, means that the instance stabilizes.
  \"assertion violated\" names a deadlock, closure, safety or starvation violation, or a fault
    (a value outside its domain, a bad index, a division by zero).
  \"acceptance cycle\" is an endless run: a cycle if it is illegal, and otherwise starvation or
    nontermination. Fairness is part of the model, so do not pass -f.
  \"depth limit reached\" is no verdict: raise -m.";

/// A Promela model in which SPIN finds an error exactly if the instance does not stabilize.
pub fn promela(protocol: &Protocol, subject: &Subject) -> Result<String, Error> {
    subject.check(protocol, Features::new(&[Feature::Shared, Feature::Assume]))?;
    let model = Translation::new(protocol, Dialect::Promela)?;
    let (count, names) = (protocol.machines().len(), &model.printer.names);
    let heading = subject.heading();
    // At most four bytes for each variable twice over, each shared term, and two flags a machine.
    let vector =
        4 * (2 * protocol.variables().len() + model.printer.parts().count()) + 2 * count + 128;
    let room = (vector > DEFAULT_VECTOR_BYTES)
        .then(|| format!(" -DVECTORSZ={}", vector.next_power_of_two()));
    // The C compiler would take minutes to optimize the verifier of so large a model.
    let is_large = count.max(protocol.variables().len()) > MAX_MERGED;
    let (spin, cc) = if is_large { ("spin -o3", "cc -O0") } else { ("spin", "cc -O2") };
    let replay = format!(
        "  SPIN stops at the first violation that it meets. \"{spin} -t FILE\" prints the run."
    );
    let run = format!(
        "Run:  {spin} -a FILE && {cc} -DNOREDUCE{} -o pan pan.c && ./pan -a -b -m1000000",
        room.unwrap_or_default()
    );
    let notes = INSTRUCTIONS.lines().map(str::to_owned).chain([replay]).chain(model.glossary());
    let (notes, evaluate) = ([run].into_iter().chain(notes).join("\n * "), evaluate(&model));
    let (declarations, start) = (declarations(&model, subject), start(&model, subject));
    let prints = (0..count).map(|machine| print(&model, machine)).join("\n      ");
    let (starvation, ends) = match protocol.goal().liveness {
        Liveness::Unspecified => ("", "began_legal || is_legal"),
        Liveness::EveryMachine => (
            "\n      starvation = began_legal && is_stuck; assert(!starvation);",
            "began_legal != is_legal || began_legal && moved[starved]",
        ),
        Liveness::Silent => ("", "began_legal != is_legal"),
    };
    let (moves, fairness) =
        (moves(&model, Scheduler::of(subject.demon)), fairness(count, subject.notion.fairness)?);
    let copies = names.iter().enumerate().map(|(declaration, name)| {
        let last = protocol.declared_by(declaration).count() - 1;
        format!("for (each : 0 .. {last}) {{ {name}[each] = next_{name}[each] }};")
    });
    let copies = copies.collect_vec().join("\n      ");
    Ok(format!(
        r#"/* {heading}
 *
 * {notes}
 */

#define MACHINES {count}
{declarations}
active proctype demon() {{
  atomic {{
    /* Start anywhere. */
{start}  }};
  do
  :: atomic {{
      printf("legal: %d, state:", began_legal);
      {prints}
      printf("\n");
      deadlock = !began_legal && is_stuck; assert(!deadlock);
      safety = began_legal && !is_safe; assert(!safety);{starvation}
      /* Each machine moves or rests. All of them read the old state. */
{moves}      if :: !somebody_moved -> goto finished :: else fi;
{fairness}      /* Take the step, and go on only while the run could be a violation. */
      {copies}
      {evaluate}closure = began_legal && !is_faulty && !is_legal; assert(!closure);
      if :: is_faulty || {ends} -> goto finished :: else fi;
      for (each : 0 .. MACHINES - 1) {{ moved[each] = false }};
      each = 0; somebody_moved = false
    }};
    if
    :: turn == MACHINES;
accept_lap: turn = 0
    :: else
    fi
  od;
finished: skip
}}
"#
    ))
}

fn declarations(model: &Translation<'_>, subject: &Subject) -> String {
    let (protocol, mut out) = (model.printer.protocol, String::new());
    for (name, text) in model.printer.definitions.iter().filter(|it| !is_part(&it.0)) {
        emit!(out, "#define {name} {text}");
    }
    out.push('\n');
    for (name, _) in model.printer.parts() {
        emit!(out, "int {name};");
    }
    for (declaration, name) in model.printer.names.iter().enumerate() {
        let mut domains = protocol.declared_by(declaration).map(|it| protocol.domain(it));
        let is_byte = domains.all(|domain| domain.min() >= 0 && domain.max() <= 255);
        let kind = if is_byte { "byte" } else { "int" };
        let count = protocol.declared_by(declaration).count();
        emit!(out, "{kind} {name}[{count}], next_{name}[{count}];");
    }
    emit!(out, "bool moved[MACHINES], somebody_moved, began_legal;");
    emit!(out, "bool fault, deadlock, closure, safety, starvation;");
    emit!(out, "int each;");
    emit!(out, "int turn;  /* the machines before this one have had their due */");
    if protocol.goal().liveness == Liveness::EveryMachine {
        emit!(out, "int starved;  /* a legal run is followed until this machine moves */");
    }
    if subject.notion.fairness == Fairness::Strong {
        emit!(out, "bool excused[MACHINES];  /* a guess: it is never privileged again */");
    }
    out
}

/// Gives the shared terms their values in the present state. As macros, they would be expanded
/// wherever they are used, and nested ones exponentially often.
fn evaluate(model: &Translation<'_>) -> String {
    let statements = model.printer.parts().map(|(name, text)| format!("{name} = {text}"));
    let steps = statements.chunks(STATEMENTS_A_STEP);
    // A loop's `break` may not lead straight into a `d_step`.
    let steps = steps
        .into_iter()
        .map(|mut it| format!("skip; d_step {{ {} }};\n      ", it.join(";\n        ")));
    steps.collect()
}

/// Picks any state, and whatever else has to be guessed.
fn start(model: &Translation<'_>, subject: &Subject) -> String {
    let (protocol, mut out) = (model.printer.protocol, String::new());
    for (variable, domain) in protocol.domains().enumerate() {
        let slot = model.printer.variable(variable);
        let choice = if is_range(domain) {
            any_between(&slot, domain.min(), domain.max())
        } else {
            let mut options = domain.values().map(|it| format!(":: {slot} = {} ", number(it)));
            format!("if {}fi", options.join(""))
        };
        emit!(out, "    {choice}; next_{slot} = {slot};");
    }
    emit!(out, "    {}fault = is_faulty; assert(!fault);", evaluate(model));
    emit!(out, "    if :: fault || !is_assumed -> goto finished :: else fi;");
    emit!(out, "    began_legal = is_legal;");
    if protocol.goal().liveness == Liveness::EveryMachine {
        let choice = any_between("starved", 0, model.machines.len() as i64 - 1);
        emit!(out, "    if :: began_legal -> {choice} :: else fi;");
    }
    for machine in (0..model.machines.len()).filter(|_| subject.notion.fairness == Fairness::Strong)
    {
        emit!(out, "    if :: !privileged_{machine} -> excused[{machine}] = true :: true fi;");
    }
    out
}

/// A statement that prints the variables of `machine`.
fn print(model: &Translation<'_>, machine: usize) -> String {
    let owns = &model.printer.protocol.machines()[machine].owns;
    let slots = owns.iter().map(|&variable| model.printer.variable(variable)).join(", ");
    format!("printf(\" {}\", {slots});", vec!["%d"; owns.len()].join(","))
}

/// Lets each machine move or rest, as the demon allows.
fn moves(model: &Translation<'_>, Scheduler { most, apart, all_move }: Scheduler) -> String {
    let mut out = String::new();
    for (machine, transitions) in model.machines.iter().enumerate() {
        let neighbours = model.printer.protocol.machines()[machine].neighbours.iter();
        let mut is_free = match most {
            Some(1) => "!somebody_moved && ".to_owned(),
            Some(most) if most <= machine => {
                format!(
                    "{} < {most} && ",
                    (0..machine).map(|other| format!("moved[{other}]")).join(" + ")
                )
            }
            _ => String::new(),
        };
        is_free.extend(neighbours.filter(|_| apart).map(|other| format!("!moved[{other}] && ")));
        emit!(out, "      if");
        for Transition { remark, guard, assignments, .. } in transitions {
            emit!(out, "      :: {is_free}{guard} ->  /* {remark} */");
            for (variable, value) in assignments {
                emit!(out, "        next_{} = {value};", model.printer.variable(*variable));
            }
            emit!(out, "        moved[{machine}] = true; somebody_moved = true");
        }
        let must_move = all_move && !transitions.is_empty();
        emit!(out, "      :: {}\n      fi;", if must_move { "else" } else { "true" });
    }
    out
}

/// Advances `turn` past the machines that this step is fair to.
fn fairness(machines: usize, fairness: Fairness) -> Result<String, Error> {
    if fairness == Fairness::None {
        return Ok("      turn = MACHINES;  /* nothing is due to anybody */\n".to_owned());
    }
    let mut out = "      /* Fairness. */\n".to_owned();
    for machine in 0..machines {
        let (privileged, excused) =
            (format!("privileged_{machine}"), format!("excused[{machine}]"));
        let is_exempt = match fairness {
            Fairness::Weak => not(&privileged),
            Fairness::Strong => {
                emit!(out, "      if :: {excused} && {privileged} -> goto finished :: else fi;");
                excused
            }
            other => return Err(inexpressible(other)),
        };
        let is_served = format!("turn == {machine} && (moved[{machine}] || {is_exempt})");
        emit!(out, "      if :: {is_served} -> turn++ :: else fi;");
    }
    Ok(out)
}

/// Statements that give `slot` any value from `low` to `high`.
fn any_between(slot: &str, low: i64, high: i64) -> String {
    format!("{slot} = {}; do :: {slot} < {} -> {slot}++ :: break od", number(low), number(high))
}
