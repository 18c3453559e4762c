//! Reads a schedule: in the short notation, as a trace's column of moves has it, or from a trace's JSON.
//!
//! Whether its steps are possible shows only as they are taken.

use itertools::Itertools;
use selfstab_base::{Error, Fail, unknown};
use selfstab_state::{Protocol, Scheduler, State};

use super::pasted::{Pasted, PastedMove};
use super::state::{owned_by, values};

/// One step of a schedule.
pub(super) enum Entry {
    Moves {
        turns: Vec<Turn>,
        /// The rest of a recorded step. Of the moves that fit a turn, one that does the same is made.
        recorded: Option<State>,
    },
    /// A recorded fault: the variables that it changes, with their values.
    Fault(Vec<(usize, i64)>),
}

/// One machine's part in a scheduled step. It names the machine, or a label, or both.
#[derive(Default)]
pub(super) struct Turn {
    pub machine: Option<usize>,
    /// It only chooses among the rules of a label, if there is one.
    pub rule: Option<usize>,
    pub label: Option<String>,
    pub values: Option<Vec<i64>>,
}

/// The steps of a recorded `run`.
pub(super) fn replay(run: &Pasted, protocol: &Protocol) -> Result<Vec<Entry>, Error> {
    let entry = |(step, moves): (usize, &Vec<PastedMove>)| {
        let turn = |PastedMove { machine, rule, label }: &PastedMove| Turn {
            machine: Some(*machine),
            rule: Some(*rule),
            label: label.clone(),
            values: None,
        };
        let recorded = run.state(step + 1, protocol)?;
        if !moves.is_empty() {
            return Ok(Entry::Moves { turns: moves.iter().map(turn).collect(), recorded });
        }
        let (before, after) =
            run.state(step, protocol)?.zip(recorded).ok_or_else(|| lost_fault(step))?;
        let changes =
            after.into_iter().enumerate().filter(|&(index, value)| before[index] != value);
        Ok(Entry::Fault(changes.collect()))
    };
    run.moves.iter().enumerate().map(entry).collect()
}

fn lost_fault(step: usize) -> Error {
    Error::input(format!(
        "step {step} is a fault, and only the JSON of the whole trace says what it changes"
    ))
}

/// Reads the steps in `text`.
pub(super) fn read(
    text: &str,
    protocol: &Protocol,
    scheduler: Scheduler,
) -> Result<Vec<Entry>, Error> {
    let lines = text.split(['\n', ';']).map(|line| shortened(line, scheduler)).join(",");
    let joined = lines.split('+').map(str::trim).join("+");
    let mut is_in_queue = false;
    let entries = joined.split(move |letter: char| {
        is_in_queue = letter == '<' || (is_in_queue && letter != '>');
        !is_in_queue && (letter.is_whitespace() || letter == ',')
    });
    let actions = protocol.machines().iter().flat_map(|machine| &machine.actions);
    let labels = actions.filter_map(|action| action.label.as_deref()).unique().collect_vec();
    let steps = entries.filter(|entry| !entry.is_empty()).enumerate().map(|(index, entry)| {
        let turns: Option<Vec<Turn>> = entry.split('+').map(|text| turn(text, protocol)).collect();
        let turns = turns.ok_or_else(|| {
            Error::input(format!(
                "entry {index} of the schedule is `{entry}`; write a machine (3), several (1+3), \
                 or a machine and its rule (3:1, or 3:LABEL)"
            ))
        })?;
        let mut named = turns.iter().filter_map(|turn| turn.label.as_deref());
        match named.find(|label| !labels.contains(label)) {
            Some("fault") => Err(lost_fault(index)),
            Some(label) => Err(unknown("label", label, labels.iter().copied())
                .at(format!("entry {index} of the schedule is `{entry}`"))),
            None => Ok(Entry::Moves { turns, recorded: None }),
        }
    });
    steps.collect()
}

/// A `line` such as `0 1 (rule 0), 3 (keep)` in the short notation. A trace writes one step so, but
/// where only one machine moves at a time it has to be several. Any other line stays as it is.
fn shortened(line: &str, scheduler: Scheduler) -> String {
    let line = line.trim().trim_matches('"');
    let groups = line.split_terminator(')').map(|group| group.split_once('('));
    let Some(groups) = groups.collect::<Option<Vec<_>>>().filter(|_| !line.contains('=')) else {
        return line.to_owned();
    };
    let mut turns = groups.into_iter().flat_map(|(machines, rule)| {
        let rule = rule.strip_prefix("rule ").unwrap_or(rule).trim();
        let machines = machines.split([' ', ',']).filter(|machine| !machine.is_empty());
        machines.map(move |machine| format!("{machine}:{rule}"))
    });
    turns.join(if scheduler.most == Some(1) { "," } else { "+" })
}

/// Reads `MACHINE`, `MACHINE:RULE` or `LABEL`, and any `=VALUES` after it.
fn turn(text: &str, protocol: &Protocol) -> Option<Turn> {
    let (head, given) =
        text.split_once('=').map_or((text, None), |(head, given)| (head, Some(given)));
    let is_label =
        |word: &str| word.starts_with(|first: char| first.is_alphabetic() || first == '_');
    let (machine, rule) = match head.split_once(':') {
        Some((machine, rule)) => (Some(machine.parse().ok()?), Some(rule)),
        None if is_label(head) => (None, Some(head)),
        None => (Some(head.parse().ok()?), None),
    };
    let values = given.map(|given| values(given, owned_by(machine, protocol), protocol));
    let turn = Turn { machine, values: values.transpose().ok()?, ..Turn::default() };
    Some(match rule {
        Some(label) if is_label(label) => Turn { label: Some(label.to_owned()), ..turn },
        Some(number) => Turn { rule: Some(number.parse().ok()?), ..turn },
        None => turn,
    })
}
