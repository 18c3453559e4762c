//! What to simulate, and the short notations for states, schedules and faults.

use selfstab_base::{Error, Fail};
use selfstab_report::page::counted;
use selfstab_state::{Kind, Protocol};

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
    /// `4,4,2,0,4` or `0/true,1/false`. A state copied from a trace's JSON does too.
    pub fn start(self, state: impl Into<String>) -> Self {
        Self { start: Some(state.into()), ..self }
    }

    /// Moves these machines, an entry a step, such as `0,4,1+3`, and ends after the last entry.
    /// `+` joins machines that move together. A machine makes its first possible move, unless
    /// `3:1` names a rule, or `3=5` the values that it ends with.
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

    /// Seeds every random choice. One seed gives one run, on any computer.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

/// One machine's part in a scheduled step.
pub(super) struct Turn {
    pub machine: usize,
    pub rule: Option<usize>,
    pub values: Option<Vec<i64>>,
}

/// A corruption of one machine's variables. What it leaves open is drawn at random.
pub(super) struct Fault {
    pub step: usize,
    pub machine: Option<usize>,
    pub values: Option<Vec<i64>>,
}

/// Reads a state of `protocol`.
pub(crate) fn read_state(text: &str, protocol: &Protocol) -> Result<Vec<i64>, Error> {
    let state = values(text, protocol)?;
    check_state(&state, protocol).map(|()| state)
}

/// Confirms that `state` is one of `protocol`.
pub(crate) fn check_state(state: &[i64], protocol: &Protocol) -> Result<(), Error> {
    let (machines, width) = (protocol.machines().len(), protocol.declarations().len());
    let needed = protocol.variables().len();
    if state.len() != needed {
        let needs = if needed == machines * width {
            format!("{width} for each of {}", counted(machines, "machine"))
        } else {
            needed.to_string()
        };
        return Err(Error::input(format!(
            "it has {}, and needs {needs}",
            counted(state.len(), "value")
        )));
    }
    for machine in 0..machines {
        fit(&protocol.own_values(machine, state), machine, protocol)?;
    }
    match protocol.is_assumed(state)? {
        true => Ok(()),
        false => Err(Error::input("it breaks `assume`")),
    }
}

/// Reads a schedule. Whether its steps are possible shows only as they are taken.
pub(super) fn schedule(text: &str, protocol: &Protocol) -> Result<Vec<Vec<Turn>>, Error> {
    let joined = text.split('+').map(str::trim).collect::<Vec<_>>().join("+");
    let entries = joined.split(|letter: char| letter.is_whitespace() || ",;".contains(letter));
    let steps = entries.filter(|entry| !entry.is_empty()).enumerate().map(|(index, entry)| {
        let turns = entry.split('+').map(|turn| {
            let (machine, rule, values) = parts(turn, protocol)?;
            Some(Turn { machine, rule, values })
        });
        turns.collect::<Option<_>>().ok_or_else(|| {
            Error::input(format!(
                "entry {index} of the schedule is `{entry}`; write a machine (3), several (1+3), \
                 or a machine and its rule (3:1)"
            ))
        })
    });
    steps.collect()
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
    let (head, given) = match text.split_once('=') {
        Some((head, given)) => (head, Some(values(given, protocol).ok()?)),
        None => (text, None),
    };
    match head.split_once(':') {
        Some((first, second)) => Some((number(first)?, Some(number(second)?), given)),
        None => Some((number(head)?, None, given)),
    }
}

/// All symbols are numbered together, so a word means the same for any variable that can hold it.
fn values(text: &str, protocol: &Protocol) -> Result<Vec<i64>, Error> {
    let words = text.split(|letter: char| letter.is_whitespace() || ",;/[]()\"".contains(letter));
    let value = |word: &str| {
        let symbols =
            protocol.declarations().iter().filter(|declaration| declaration.kind == Kind::Symbol);
        symbols
            .chain(protocol.declarations())
            .find_map(|declaration| declaration.read(word))
            .ok_or_else(|| Error::input(format!("`{word}` is not a value")))
    };
    words.filter(|word| !word.is_empty()).map(value).collect()
}

/// Confirms that `machine` can hold `values`.
fn fit(values: &[i64], machine: usize, protocol: &Protocol) -> Result<(), Error> {
    let owns = &protocol.machines()[machine].owns;
    if values.len() != owns.len() {
        return Err(Error::input(format!("a machine has {}", counted(owns.len(), "value"))));
    }
    for (value, &variable) in values.iter().zip(owns) {
        let domain = protocol.domain(variable);
        if !domain.contains(*value) {
            let (name, declaration) = (protocol.name(variable), protocol.declaration(variable));
            return Err(Error::input(format!(
                "{name} is {}, outside {}",
                declaration.show(*value),
                declaration.show_all(domain)
            )));
        }
    }
    Ok(())
}
