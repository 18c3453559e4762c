//! The liars of a run, and what they show.

use itertools::Itertools;
use selfstab_base::Error;
use selfstab_state::{NO_VALUE, NONE, Protocol};

use super::{Lie, Move, Trace};

impl Lie {
    /// The machine that tells it.
    pub fn liar(&self) -> usize {
        self.liar
    }

    /// The position in [`Trace::variables`] of the variable that it is about.
    pub fn variable(&self) -> usize {
        self.variable
    }

    /// The value that is shown.
    pub fn value(&self) -> i64 {
        self.value
    }
}

impl Trace {
    /// Takes in who lies in this run of `protocol`, and takes out of its states what the file does not have.
    pub(super) fn name_liars(&mut self, protocol: &Protocol) -> Result<(), Error> {
        self.byzantine =
            protocol.goal().lowering.byzantine.map(|_| protocol.liars(&self.states[0]));
        if !protocol.has_liars() {
            return Ok(());
        }
        let sure = self.states.iter().map(|state| protocol.surely_privileged(state));
        self.surely_privileged = Some(sure.try_collect()?);
        for step in 0..self.steps() {
            let trapped =
                self.outcomes(step).iter().map(|&row| &self.states[row][..]).collect_vec();
            let ends = [step, step + 1].map(|row| &self.states[row][..]);
            for Move { machine, rule, shown, .. } in &mut self.moves[step] {
                let made = selfstab_state::Move { machine: *machine, rule: *rule };
                let lie = protocol.lie_behind(made, ends, &trapped)?;
                shown.extend(lie.iter().map(|&(variable, value)| {
                    let variable = &protocol.variables()[variable];
                    Lie { liar: variable.owner, variable: variable.declaration, value }
                }));
            }
        }
        for state in self.states.iter_mut().chain(&mut self.origin) {
            let value = |at| if protocol.is_absent(at, state) { NONE } else { state[at] };
            *state = (0..protocol.flags().start).map(value).collect();
        }
        Ok(())
    }

    /// The machines that are Byzantine throughout the run, rising. They have no values but their
    /// constants, and a state has `none` in place of the others.
    pub fn byzantine(&self) -> &[usize] {
        self.byzantine.as_deref().unwrap_or_default()
    }

    /// The machines that are privileged in a state whatever the liars show them, rising.
    pub fn surely_privileged(&self, state: usize) -> &[usize] {
        &self.surely_privileged.as_ref().unwrap_or(&self.privileged)[state]
    }

    /// Whether a `value` of `machine` stands for one that it does not have.
    pub(crate) fn is_absent(&self, machine: usize, value: i64) -> bool {
        value == NONE && self.byzantine().contains(&machine)
    }

    /// A `value` that `machine` has of the variable at this position, as text.
    pub(crate) fn show_own(&self, machine: usize, variable: usize, value: i64) -> String {
        if self.is_absent(machine, value) { NO_VALUE.into() } else { self.show(variable, value) }
    }

    /// The privileged machines of a state, such as "1 3?".
    pub(super) fn privileged_in_words(&self, state: usize) -> String {
        let is_sure = |machine| self.surely_privileged(state).binary_search(machine).is_ok();
        let named = self.privileged[state].iter();
        named
            .map(|machine| format!("{machine}{}", if is_sure(machine) { "" } else { "?" }))
            .join(" ")
    }

    /// What the movers of a step are shown, such as "d[2] = 0 to 1, d[2] = 5 to 3".
    pub(crate) fn lies_in_words(&self, step: usize) -> String {
        let each = self.moves.get(step).into_iter().flatten().flat_map(
            |Move { machine, shown, .. }| {
                shown.iter().map(move |&Lie { liar, variable, value }| {
                    let declaration = &self.layout.declarations[variable];
                    let link =
                        if declaration.is_link { format!(",{machine}") } else { String::new() };
                    format!(
                        "{}[{liar}{link}] = {} to {machine}",
                        declaration.name,
                        declaration.show(value)
                    )
                })
            },
        );
        each.format(", ").to_string()
    }

    /// Such as "Machine 2 is Byzantine.", if the question allows for liars.
    pub(crate) fn liars_in_words(&self) -> Option<String> {
        self.surely_privileged.as_ref()?;
        Some(match self.byzantine() {
            [] => "No machine is Byzantine in this run.".to_owned(),
            [only] => format!("Machine {only} is Byzantine."),
            several => format!("Machines {} are Byzantine.", several.iter().format(", ")),
        })
    }

    /// That sentence, and what the marks in the table mean.
    pub(super) fn liars_in_table(&self) -> Option<String> {
        let has_unsure = self.surely_privileged.as_ref()? != &self.privileged;
        let marks = " A machine with `?` is privileged under some lies only, so it need not move.";
        Some(self.liars_in_words()? + if has_unsure { marks } else { "" })
    }
}
