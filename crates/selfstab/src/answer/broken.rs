//! Which claim a counterexample breaks.

use selfstab_base::Error;
use selfstab_state::Counterexample;
use selfstab_state::replay::{Breach, Replay};
use serde::{Deserialize, Serialize};

/// The `safe` or `invariant` line that a run breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Broken(pub(crate) BrokenRecord);

/// A [`Broken`], as a field of a record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct BrokenRecord {
    line: usize,
    name: Option<String>,
    binding: Option<String>,
    step: bool,
}

impl Broken {
    /// Where it is written, from 1.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// Its name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// If its condition is an `all`: the first value for which that is false, such as `i = 2`.
    pub fn binding(&self) -> Option<&str> {
        self.0.binding.as_deref()
    }

    /// Whether the run's last step breaks it, and not its last state.
    pub fn is_by_step(&self) -> bool {
        self.0.step
    }
}

impl BrokenRecord {
    pub fn of(found: &Counterexample, replay: Replay<'_>) -> Result<Option<Self>, Error> {
        Ok(replay.breach(found)?.map(|Breach { claim, binding }| Self {
            line: claim.origin.line,
            name: claim.name.clone(),
            binding,
            step: claim.kind.is_of_steps(),
        }))
    }

    /// That a run of so many `steps` breaks it, where its line begins with `keyword`.
    pub fn sentence(&self, keyword: &str, steps: usize) -> String {
        let Self { line, name, binding, step } = self;
        let legal = if keyword == "safe" { "legal " } else { "" };
        let subject = match (step, steps) {
            (true, 1) => "This step breaks".to_owned(),
            (true, _) => "The last step of this run breaks".to_owned(),
            (false, 0) => format!("This {legal}state breaks"),
            (false, _) => format!("This run ends in a {legal}state that breaks"),
        };
        let words = [Some(keyword), step.then_some("step"), name.as_deref()];
        let words = Vec::from_iter(words.into_iter().flatten()).join(" ");
        let binding = binding.as_ref().map_or(String::new(), |binding| format!(", for {binding}"));
        format!("{subject} `{words}` on line {line}{binding}:")
    }
}
