//! A run that an earlier result has in its JSON, given back as a start or as a schedule.

use std::path::Path;

use itertools::Itertools;
use selfstab_base::{Error, Fail, text};
use selfstab_state::{Protocol, State};
use serde::Deserialize;
use serde_json::Value;

use super::state::read_state_among;

/// The longest file that is read.
const MAX_BYTES: u64 = 1 << 28;

/// The fields of a trace that say what happens in it.
#[derive(Default, Deserialize)]
pub(super) struct Pasted {
    variables: Vec<String>,
    #[serde(default)]
    byzantine: Vec<usize>,
    states: Vec<Value>,
    pub moves: Vec<Vec<PastedMove>>,
    #[serde(default)]
    neighbours: Vec<Vec<usize>>,
}

#[derive(Deserialize)]
pub(super) struct PastedMove {
    pub machine: usize,
    pub rule: usize,
    pub label: Option<String>,
}

/// The file that a start or a schedule names, if it is a path. No state and no schedule looks like one.
pub(super) fn file_in(given: &str) -> Option<&Path> {
    let path = Path::new(given);
    let is_json = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
    (is_json || path.is_absolute() || given.starts_with("./") || given.starts_with("../"))
        .then_some(path)
}

/// `given`, or what the file holds that it names.
pub(super) fn contents(given: &str) -> Result<String, Error> {
    let Some(path) = file_in(given) else { return text::normalized(given) };
    let contents = text::read_json(path, MAX_BYTES, Error::input("a run may take 256 MiB"))?;
    match contents.trim() {
        "" => Err(Error::input("the file is empty").at(path.display())),
        _ => Ok(contents),
    }
}

impl Pasted {
    /// The run in `text`, if that is the JSON of a result, of a trace, or of a trace's `moves`. Of several
    /// runs it is the first.
    pub fn read(text: &str, protocol: &Protocol) -> Result<Option<Self>, Error> {
        let unreadable = |cause| Error::input(format!("it is not the JSON of a run: {cause}"));
        let text = text.trim();
        if text.starts_with('[') && text.contains("\"machine\"") && text.contains('{') {
            let moves = serde_json::from_str(text).map_err(unreadable)?;
            return Ok(Some(Self { moves, ..Self::default() }));
        } else if !text.starts_with('{') {
            return Ok(None);
        }
        let document: Value = serde_json::from_str(text).map_err(unreadable)?;
        let each =
            |field: &str| document[field].as_object().into_iter().flat_map(|runs| runs.values());
        let mut traces = [&document, &document["trace"]]
            .into_iter()
            .chain(each("runs"))
            .chain(each("worst_starts").map(|start| &start["trace"]));
        let trace = traces.find(|trace| trace["states"].is_array());
        let trace = trace.ok_or_else(|| Error::input("this result has no run"))?;
        let run = Self::deserialize(trace).map_err(unreadable)?;
        run.confirm_instance(protocol).map(|()| Some(run))
    }

    /// Refuses a run with other variables, or on another graph, whose values would mean something else here.
    fn confirm_instance(&self, protocol: &Protocol) -> Result<(), Error> {
        let names = protocol.shown_declarations().iter().map(|declaration| &declaration.name);
        let neighbours = protocol.machines().iter().map(|machine| &machine.neighbours);
        let cause = if !names.clone().eq(&self.variables) {
            let (theirs, ours) = (self.variables.join(", "), names.format(", "));
            format!("that run has the variables {theirs}, and these rules have {ours}")
        } else if self.states.len() != self.moves.len() + 1 {
            "a run has one state more than it has steps".to_owned()
        } else if !self.neighbours.is_empty() && !neighbours.eq(&self.neighbours) {
            let edges = self.neighbours.iter().enumerate().flat_map(|(one, others)| {
                others
                    .iter()
                    .filter(move |&&other| one < other)
                    .map(move |other| format!("{one}-{other}"))
            });
            format!("that run is on another graph, or in another numbering: {}", edges.format(","))
        } else {
            return Ok(());
        };
        Err(Error::input(cause))
    }

    /// One of its states, unless it has only moves.
    pub fn state(&self, index: usize, protocol: &Protocol) -> Result<Option<State>, Error> {
        self.states
            .get(index)
            .map(|state| read_state_among(&self.byzantine, &state.to_string(), protocol))
            .transpose()
    }
}
