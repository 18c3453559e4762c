//! The columns that the answers of each kind can fill.

use itertools::Itertools;
use selfstab_state::TimeUnit;

use super::fine_print::FinePrint;
use crate::question::{Ask, Quantity};

/// What a column is to its row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// It says which cell a row is about.
    Question,
    /// It is what the table measures.
    Answer,
    Detail,
}

/// Who is shown a column without asking for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Readers {
    All,
    /// It is only in CSV. People are told the same in other words.
    Programs,
}

/// One column, before any row has filled it.
#[derive(Clone)]
pub(crate) struct ColumnKind {
    /// Its heading in CSV.
    pub name: String,
    /// Its heading for people.
    pub heading: String,
    pub role: Role,
    pub readers: Readers,
    /// Whether CSV has it even where it is empty.
    pub is_fixed: bool,
    /// The column that would mislead without it.
    pub qualifies: Option<String>,
}

impl ColumnKind {
    /// A detail for all readers, which is shown where some row has it.
    pub fn new(name: impl Into<String>) -> Self {
        let name = name.into();
        Self {
            heading: name.replace('_', " "),
            name,
            role: Role::Detail,
            readers: Readers::All,
            is_fixed: false,
            qualifies: None,
        }
    }

    pub fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub fn headed(self, heading: impl Into<String>) -> Self {
        Self { heading: heading.into(), ..self }
    }

    pub fn fixed(self) -> Self {
        Self { is_fixed: true, ..self }
    }

    fn for_programs(self) -> Self {
        Self { readers: Readers::Programs, ..self }
    }
}

/// The columns that follow the question in a table of `ask`, in their order.
pub(crate) fn columns_of(ask: &Ask, is_random: bool) -> Vec<ColumnKind> {
    let column = |name: &str| ColumnKind::new(name);
    let bounds = || {
        [
            column("paper_lower").headed("lower").fixed(),
            column("paper_upper").headed("upper").fixed(),
        ]
    };
    let mut columns = match ask {
        Ask::Least(_) => {
            let least = Quantity::Least.name();
            let mut columns = vec![
                column("status").fixed().for_programs(),
                column(&least).headed(ask.in_words(false)).role(Role::Answer).fixed(),
                column("stable_from").fixed(),
                column("at_least").fixed().for_programs(),
                column("at_most").fixed().for_programs(),
            ];
            columns.extend(bounds());
            columns.extend([
                column("comparison").headed("against the report").fixed(),
                column("searched").role(Role::Question),
                column("tied").role(Role::Question).for_programs(),
                column("at_lower_end").for_programs(),
                column("not_searched").for_programs(),
                column("holds_from").role(Role::Answer),
                column("failing"),
                ColumnKind {
                    qualifies: Some(least.clone()),
                    ..column("larger_failing").for_programs()
                },
            ]);
            columns
        }
        Ask::Times(units) => {
            let measured = ask.measured(is_random);
            let figure = |quantity: Quantity| {
                ColumnKind::new(quantity.name()).role(if measured.contains(&quantity) {
                    Role::Answer
                } else {
                    Role::Detail
                })
            };
            let times = TimeUnit::ALL.iter().chain(units).unique().copied().map(Quantity::Worst);
            let mut columns = vec![column("verdict").fixed()];
            columns.extend(times.clone().map(|time| figure(time).fixed()));
            columns.extend(times.map(|time| ColumnKind {
                qualifies: Some(time.name()),
                ..ColumnKind::new(bound_on(time)).for_programs()
            }));
            columns.push(column("surely"));
            for quantity in Quantity::OF_CHANCE {
                columns.push(figure(quantity));
                columns.extend(parts_of(quantity).map(|part| ColumnKind::new(part).for_programs()));
            }
            columns
        }
        Ask::Witness => vec![column("verdict").fixed(), column("violation").fixed()],
        Ask::Verdict | Ask::EveryN => vec![
            column("verdict").role(Role::Answer).fixed(),
            column("violation").fixed(),
            column("surely"),
        ],
    };
    columns.extend(
        ["read", "numbering", "graphs", "kind", "failing_graphs", "decided_graphs", "graph6"]
            .map(column),
    );
    let several = ask.units().iter().filter(|_| ask.units().len() > 1);
    columns.extend(several.map(|&unit| ColumnKind::new(worst_graph_of(unit, ask.units()))));
    columns.extend(bounds().into_iter().filter(|_| *ask == Ask::Witness));
    let [others @ .., warnings] = FinePrint::COLUMNS.map(column);
    columns.extend(others.map(ColumnKind::for_programs).into_iter().chain([warnings]));
    columns
}

/// The column for a lower bound on a worst `time`.
pub(super) fn bound_on(time: Quantity) -> String {
    format!("{}_at_least", time.name())
}

/// The columns for the two ends of an interval, and for its fraction.
pub(super) fn parts_of(quantity: Quantity) -> [String; 3] {
    ["low", "high", "exact"].map(|part| format!("{}_{part}", quantity.name()))
}

/// The column for the graph that is worst in `unit`, where these `units` are measured.
pub(super) fn worst_graph_of(unit: TimeUnit, units: &[TimeUnit]) -> String {
    if units.len() == 1 { "graph6".to_owned() } else { format!("{unit}_graph6") }
}
