//! What to simulate, and the short notation for faults.

use std::path::Path;

use selfstab_base::{Error, Fail};
use selfstab_state::Protocol;

use super::pasted::file_in;
use super::state::{fit, owned_by, values};

/// Where a simulation starts, who moves, and what goes wrong on the way. By default it starts in
/// a random state, moves at random from seed 0, and ends at the first legal state.
///
/// ```
/// use selfstab::Scenario;
///
/// let scripted = Scenario::new().start("4,4,2,0,4").schedule("0,0,4,3,2,1");
/// let faulty = Scenario::new().seed(7).fault("20").fault("40:3=0").steps(60);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Scenario {
    pub(super) start: Option<String>,
    pub(super) schedule: Option<String>,
    pub(super) faults: Vec<String>,
    pub(super) steps: Option<usize>,
    pub(super) seed: u64,
}

impl Scenario {
    /// The default scenario.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts in this state: machine 0's variables in order, then machine 1's, and so on, such as
    /// `4,4,2,0,4` or `0/true,1/false`. Any state that selfstab prints does too, such as a row of a trace.
    /// So does the JSON of a trace or a result, or the path of a `.json` file: that gives its first state.
    pub fn start(self, state: impl Into<String>) -> Self {
        Self { start: Some(state.into()), ..self }
    }

    /// Moves these machines, an entry a step, such as `0,4,1+3`, and ends after the last entry.
    /// `+` joins machines that move together. A machine makes its first possible move, unless
    /// `3:1` or `3:keep` names a rule, or `3=5` the values that it ends with. A label alone moves the
    /// first machine that can use it.
    ///
    /// The JSON of a trace or a result, or the path of a `.json` file, replays that run, faults included.
    /// Its first state is then the default start.
    pub fn schedule(self, schedule: impl Into<String>) -> Self {
        Self { schedule: Some(schedule.into()), ..self }
    }

    /// Adds a fault, which takes up a step of its own. `20` gives a random machine other values
    /// in step 20, `20:3` does that to machine 3, and `20:3=5` gives it the value 5.
    pub fn fault(mut self, fault: impl Into<String>) -> Self {
        self.faults.push(fault.into());
        self
    }

    /// Takes this many steps, through legal states too, and at random once the schedule is over.
    pub fn steps(self, steps: usize) -> Self {
        Self { steps: Some(steps), ..self }
    }

    /// The files that its start and its schedule are read from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.start.iter().chain(&self.schedule).filter_map(|given| file_in(given))
    }

    /// Seeds every random choice. One seed gives one run, on any computer.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

/// A corruption of one machine's variables. What it leaves open is drawn at random.
pub(super) struct Fault {
    pub step: usize,
    pub machine: Option<usize>,
    pub values: Option<Vec<i64>>,
}

/// Reads a fault of `protocol`.
pub(super) fn fault(text: &str, protocol: &Protocol) -> Result<Fault, Error> {
    let (step, machine, values) = parts(text, protocol)
        .filter(|(_, machine, values)| machine.is_some() || values.is_none())
        .ok_or_else(|| Error::input("write STEP, STEP:MACHINE or STEP:MACHINE=VALUE"))?;
    match (machine, &values) {
        (Some(machine), _) if machine >= protocol.machines().len() => {
            return Err(Error::input(format!("machine {machine} does not exist")));
        }
        (Some(machine), Some(values)) => fit(values, machine, protocol)?,
        _ => {}
    }
    Ok(Fault { step, machine, values })
}

/// The parts of `A`, `A:B`, `A=VALUES` or `A:B=VALUES`.
fn parts(text: &str, protocol: &Protocol) -> Option<(usize, Option<usize>, Option<Vec<i64>>)> {
    let number = |text: &str| text.trim().parse().ok();
    let (head, given) =
        text.split_once('=').map_or((text, None), |(head, given)| (head, Some(given)));
    let (step, machine) = match head.split_once(':') {
        Some((first, second)) => (number(first)?, Some(number(second)?)),
        None => (number(head)?, None),
    };
    let given = given.map(|given| values(given, owned_by(machine, protocol), protocol));
    Some((step, machine, given.transpose().ok()?))
}
