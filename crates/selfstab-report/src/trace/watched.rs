//! Further values that are shown along a run. They are kept as its JSON has them.

use selfstab_state::{Declaration, Kind, NONE};
use serde_json::Value;

use super::Trace;
use crate::page::Cell;

/// What is shown where an expression has no value.
const UNDEFINED: &str = "undefined";

/// Adds to `trace` what `values` gives in each state: one value, or else one for each machine.
/// `shown` has their name and their kind.
pub fn watch(
    trace: &mut Trace,
    shown: &Declaration,
    is_per_machine: bool,
    values: impl Fn(&[i64]) -> Vec<Option<i64>>,
) {
    let written = |value: Option<i64>| match (value, shown.kind) {
        (None, _) => UNDEFINED.into(),
        (Some(NONE), _) => Value::Null,
        (Some(value), Kind::Integer) => value.into(),
        (Some(value), Kind::Boolean) => (value != 0).into(),
        (Some(value), Kind::Symbol | Kind::Queue) => shown.show(value).into(),
    };
    let entry = |state: &Vec<i64>| {
        let mut values = values(state).into_iter().map(written);
        if is_per_machine { values.collect() } else { values.next().unwrap_or_default() }
    };
    let entries = trace.states.iter().map(entry).collect();
    trace.watched.insert(shown.name.clone(), entries);
}

/// The values in the `entry` of one state.
pub(super) fn scalars(entry: &Value) -> &[Value] {
    entry.as_array().map_or(std::slice::from_ref(entry), Vec::as_slice)
}

fn cell(value: &Value) -> Cell {
    match value {
        Value::Bool(truth) => (*truth).into(),
        Value::String(word) => word.as_str().into(),
        Value::Null => "none".into(),
        number => Cell::Number(number.to_string()),
    }
}

impl Trace {
    /// The values in a state of an expression that is [watched](Self::watched), as a file would write
    /// them: one, or else one for each machine. Where it has no value, that reads `undefined`.
    pub fn watched_values(&self, expression: &str, state: usize) -> Option<Vec<String>> {
        let values = scalars(&self.watched.get(expression)?[state]);
        Some(values.iter().map(|value| cell(value).text().to_owned()).collect())
    }

    /// The expressions whose values it shows besides the variables.
    pub fn watched(&self) -> impl Iterator<Item = &str> {
        self.watched.keys().map(String::as_str)
    }

    /// The headings of their columns, such as `gap(2)`.
    pub(super) fn watched_headings(&self) -> Vec<String> {
        let headings = self.watched.iter().flat_map(|(text, entries)| {
            let is_name = text.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
            let heading = move |machine| match (entries[0].is_array(), is_name) {
                (false, _) => text.clone(),
                (true, true) => format!("{text}({machine})"),
                (true, false) => format!("{text} at {machine}"),
            };
            (0..scalars(&entries[0]).len()).map(heading)
        });
        headings.collect()
    }

    /// What those columns hold in a state.
    pub(super) fn watched_cells(&self, state: usize) -> impl Iterator<Item = Cell> {
        self.watched.values().flat_map(move |entries| scalars(&entries[state])).map(cell)
    }
}
