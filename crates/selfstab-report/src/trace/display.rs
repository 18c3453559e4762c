//! A trace as a table, like the figures of the 1993 report: a row a step, a column a value.

use std::fmt;

use itertools::Itertools;
use selfstab_state::{Declaration, Kind, NO_VALUE, NONE};

use super::record::Written;
use super::{Move, Trace};
use crate::Format;
use crate::page::{Cell, Grid, Page};

impl Page {
    /// Adds the table of `trace`, and how it closes.
    pub fn trace(self, trace: &Trace) -> Self {
        self.grid(trace.grid())
            .lines(trace.naming())
            .lines(trace.copies_in_table())
            .lines(trace.liars_in_table())
            .lines(trace.opening())
            .lines(trace.closing())
    }
}

impl Trace {
    /// The trace alone, written in `format`.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Json => crate::json::write(&Written::new(self)),
            _ => Page::default().trace(self).render(format),
        }
    }

    /// Each row has a state, and the moves that are made from it.
    fn grid(&self) -> Grid {
        let (declarations, values): (Vec<_>, Vec<_>) = self.layout.columns().unzip();
        let counted = self.privileges.as_ref().map(|_| "privileges");
        let lies = (!self.byzantine().is_empty()).then_some("shown");
        let watched = self.watched_headings();
        let remarks = ["legal"]
            .into_iter()
            .chain(watched.iter().map(String::as_str))
            .chain(["privileged", "moves"])
            .chain(lies)
            .chain(counted)
            .chain([if self.outcomes.is_empty() { "ends round" } else { "may lead to" }])
            .map(String::from);
        let round_ends = self.round_ends();
        let mut grid = Grid::new(["step".to_owned()].into_iter().chain(values).chain(remarks));
        let values = |state: &[i64]| {
            let cell = |((&value, it), owner): ((&i64, &&Declaration), usize)| match it.kind {
                _ if self.is_absent(owner, value) => NO_VALUE.into(),
                Kind::Boolean => (value != 0).into(),
                Kind::Integer if value != NONE => value.into(),
                _ => it.show(value).into(),
            };
            state
                .iter()
                .zip(&declarations)
                .zip(self.layout.owners())
                .map(cell)
                .collect::<Vec<Cell>>()
        };
        if let Some(origin) = self.origin().filter(|it| *it != self.state(0)) {
            let faults = format!("{} (corrupted)", self.corrupted().iter().format(" "));
            let remarks = ["yes".into()]
                .into_iter()
                .chain(watched.iter().map(|_| Cell::Empty))
                .chain([Cell::Empty, faults.into()])
                .chain(lies.into_iter().chain(counted).map(|_| Cell::Empty));
            grid.push(
                ["before".into()]
                    .into_iter()
                    .chain(values(origin))
                    .chain(remarks)
                    .chain([Cell::Empty]),
            );
        }
        for (step, state) in self.states.iter().enumerate() {
            let legal = Cell::from(if self.legal[step] { "yes" } else { "no" });
            let remarks = [
                Cell::from(self.privileged_in_words(step)),
                Cell::from(self.moves.get(step).map(|moves| describe(moves))),
            ];
            let counts = self.privileges.as_ref().map(|counts| {
                Cell::from(counts[step].iter().map(u64::to_string).collect::<Vec<_>>().join(" "))
            });
            let remarks = [legal]
                .into_iter()
                .chain(self.watched_cells(step))
                .chain(remarks)
                .chain(lies.map(|_| self.lies_in_words(step).into()))
                .chain(counts);
            let last = match self.outcomes.is_empty() {
                true => Cell::from(round_ends.binary_search(&step).ok().map(|it| it + 1)),
                false => Cell::from(self.outcomes(step).iter().join(" ")),
            };
            grid.push([step.into()].into_iter().chain(values(state)).chain(remarks).chain([last]));
        }
        grid
    }

    /// Which node each machine is, unless they go by their numbers.
    fn naming(&self) -> Option<String> {
        let mut nodes = self.layout.nodes.iter().enumerate();
        let named = nodes.clone().map(|(machine, name)| format!("{machine} is {name}"));
        nodes
            .any(|(machine, name)| *name != machine.to_string())
            .then(|| format!("Machine {}.", named.format(", ")))
    }

    /// Such as "machines 1, 4", if faults have corrupted any.
    pub(crate) fn struck(&self) -> Option<String> {
        match &self.corrupted()[..] {
            [] => None,
            [only] => Some(format!("machine {only}")),
            several => Some(format!("machines {}", several.iter().format(", "))),
        }
    }

    /// How its cycle closes, for a picture.
    pub(crate) fn cycle_in_words(&self) -> Option<String> {
        let first = match self.cycle_from()? {
            0 => "the first".to_owned(),
            later => format!("state {later}"),
        };
        let added = self.shift.filter(|&amount| amount > 0).map(|amount| {
            format!(", with {amount} {} {}", self.change(), self.shifted.join(" and "))
        });
        Some(format!("the last state is {first}{}", added.unwrap_or_default()))
    }

    /// What a lap of its cycle does with the amount of its shift.
    fn change(&self) -> &'static str {
        if self.drift.is_some_and(|drift| drift < 0) { "taken from" } else { "added to" }
    }

    fn opening(&self) -> Option<String> {
        self.struck().map(|it| format!("Row 0 is the row `before`, with {it} corrupted."))
    }

    fn closing(&self) -> Option<String> {
        let (first, last) = (self.cycle_from, self.steps());
        Some(match self.shift? {
            0 if !self.outcomes.is_empty() => format!(
                "Row {last} is row {first} again. Whatever the coins do in a row's moves, they lead to one of the rows that it lists."
            ),
            0 => format!("Row {last} is row {first} again, so the run repeats for ever."),
            shift => format!(
                "Row {last} is row {first} with {shift} {} every {}{}, so the same moves repeat for ever.",
                self.change(),
                self.shifted.join(" and "),
                if self.drift.is_some() { "" } else { ", wrapping round" }
            ),
        })
    }
}

/// Such as "0 1 (rule 0), 3 (rule 1)".
fn describe(moves: &[Move]) -> String {
    let by_rule = moves.chunk_by(|one, next| (one.rule, &one.label) == (next.rule, &next.label));
    let each = by_rule.map(|alike| {
        let machines: String = alike.iter().map(|it| format!("{} ", it.machine)).collect();
        match &alike[0].label {
            Some(label) => format!("{machines}({label})"),
            None => format!("{machines}(rule {})", alike[0].rule),
        }
    });
    if moves.is_empty() { "fault".to_owned() } else { each.collect::<Vec<_>>().join(", ") }
}

impl fmt::Display for Trace {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.render(Format::Text).trim_end())
    }
}
