//! A table as people and spreadsheets read it.
//!
//! CSV has the columns of its measure, and after them those that this table has something for. The
//! formats for people say once what all rows share, and leave out the columns that are empty.

use crate::query::{FinePrint, Network, QUANTITIES, Recorded, WarningRecord};
use indexmap::IndexMap;
use itertools::Itertools;
use selfstab_base::{Error, Fail, Limit, Named, unknown};
use selfstab_report::Format;
use selfstab_report::page::{Cell, Page, counted};
use selfstab_state::{Fairness, Notion, TimeUnit};

use super::conjecture::Expected;
use super::layout::{self, Column, Role};
use super::{Measure, Row, Table, series};
use crate::sweep::MinK;
use crate::sweep::min_k::Bounds;

impl Table {
    pub(super) fn page(&self, format: Format) -> Page {
        let is_csv = format == Format::Csv;
        let (mut columns, others) = self.columns(is_csv && self.layout.pivot.is_none());
        let find =
            |name: &String| columns.iter().chain(&others).find(|it| it.is_called(name)).cloned();
        let pivot = self.layout.pivot.as_ref().and_then(find);
        let relapses = find(&"larger_failing".to_owned());
        let mut shared = Vec::new();
        if !self.layout.columns.is_empty() {
            let chosen = self.layout.columns.iter().filter_map(find).collect_vec();
            // Without the columns that name its rows, a pivot would put several cells in one place.
            columns.retain(|it| {
                pivot.is_some() && it.role == Role::Question && it.constant().is_none()
            });
            columns.retain(|it| chosen.iter().all(|other| other.name != it.name));
            // A bare least value would hide that a larger one fails.
            let hides = is_csv
                && pivot.is_none()
                && chosen.iter().any(|column| column.name == "min_k")
                && chosen.iter().all(|column| column.name != "larger_failing");
            let relapses = relapses.filter(|column| hides && !column.is_empty());
            columns.extend(chosen.into_iter().chain(relapses));
        } else if !is_csv && !self.rows.is_empty() {
            columns.retain(|it| !it.is_empty() && (pivot.is_none() || it.role != Role::Detail));
            let is_shared = |it: &mut Column| it.role != Role::Answer && it.constant().is_some();
            shared.extend(columns.extract_if(.., |it| self.rows.len() > 1 && is_shared(it)));
            columns.retain(|it| {
                it.name != "algorithm"
                    && (!["fairness", "stabilization"].contains(&&*it.name)
                        || it.constant().is_none())
            });
        } else if pivot.is_some() {
            columns.retain(|it| !it.is_empty() && it.role != Role::Detail);
        }
        if is_csv {
            columns.iter_mut().for_each(|it| it.heading.clone_from(&it.name));
        }
        let grid = match &pivot {
            Some(pivot) => {
                columns.retain(|it| it.name != pivot.name);
                layout::pivoted(pivot, &columns)
            }
            None => layout::plain(&columns),
        };
        let shared = shared.iter().filter(|it| it.role == Role::Detail);
        let shared = shared.map(|it| format!("{}: {}", it.heading, it.cells[0].text())).join("; ");
        let shared = (!shared.is_empty()).then(|| format!("In every row, {shared}."));
        let page =
            Page::default().line(self.caption()).grid(grid).lines(shared).lines(self.notes());
        // A pivot has no room for each cell's fine print, so its CSV has that of all cells together.
        let gathered =
            self.fine_print_columns().into_iter().filter(|_| pivot.is_some()).map(|column| {
                column
                    .cells
                    .iter()
                    .map(Cell::text)
                    .filter(|text| !text.is_empty())
                    .unique()
                    .join("; ")
            });
        let gathered = FinePrint::COLUMNS
            .into_iter()
            .zip(gathered)
            .filter(|(name, text)| ["scope", "warnings"].contains(name) && !text.is_empty());
        page.csv_columns(gathered.map(|(name, text)| (name, text.into())))
    }

    /// Refuses a layout that names a column which such a table does not have.
    pub(super) fn check_layout(&self) -> Result<(), Error> {
        let (shown, others) = self.columns(false);
        let all = || shown.iter().chain(&others);
        let find = |name: &str| {
            let known = all().map(|it| it.name.as_str()).unique();
            all().find(|it| it.is_called(name)).ok_or_else(|| unknown("column", name, known))
        };
        if self.rows.is_empty() {
            return Ok(());
        }
        self.layout.columns.iter().try_for_each(|name| find(name).map(drop))?;
        match self.layout.pivot.as_deref().map(find).transpose()? {
            Some(Column { name, role: Role::Answer | Role::Detail, .. }) => Err(Error::input(
                format!("`{name}` is an answer; a pivot is a parameter, `demon` or `fairness`"),
            )),
            _ => Ok(()),
        }
    }

    /// What is measured, and all that the cells have in common.
    pub(super) fn caption(&self) -> String {
        fn common<T: PartialEq>(table: &Table, of: impl Fn(&Row) -> Option<T>) -> Option<T> {
            table.rows.iter().map(of).all_equal_value().ok()?
        }
        let least = || self.rows.iter().filter_map(Row::as_min_k);
        let range = least().map(MinK::given_range).all_equal_value().ok().flatten();
        let range = range.map_or(String::new(), |range| format!(" in {range}"));
        let params = self.parameters().into_iter();
        let graphs =
            common(self, |row| Some(format!(" {}", row.question().network.as_ref()?.in_words())));
        let parts = [format!(
            "{}{}: {}{range}",
            self.algorithm,
            graphs.unwrap_or_default(),
            self.subject()
        )]
        .into_iter()
        .chain(
            params.filter_map(|it| Some(format!("{it} = {}", common(self, |row| row.param(it))?))),
        )
        .chain(least().take(1).flat_map(MinK::tied))
        .chain(common(self, |row| Some(format!("{} demon", row.demon()))))
        .chain(
            common(self, |row| Some(row.fairness()).filter(|&it| it != Fairness::None))
                .map(series::in_words),
        )
        .chain(
            common(self, |row| Notion { faults: None, ..row.question().notion() }.refinement())
                .map(str::to_owned),
        );
        parts.format(", ").to_string()
    }

    /// What is measured, in words.
    pub(super) fn subject(&self) -> String {
        match (self.measure, &self.units[..]) {
            (Measure::MinK, _) => format!("least {}", self.minimized()),
            (Measure::Verdict, _) => "verdicts".to_owned(),
            (Measure::Time, [unit]) if self.is_random() => {
                format!("worst expected {unit} to a legal state")
            }
            (Measure::Time, _) if self.is_random() => {
                "worst expected time to a legal state".to_owned()
            }
            (Measure::Time, [unit]) => format!("worst {unit} to a legal state"),
            (Measure::Time, _) => "worst time to a legal state".to_owned(),
            (Measure::Witness, _) => "k with a constructed cycle".to_owned(),
        }
    }

    pub(super) fn is_random(&self) -> bool {
        self.rows.iter().any(Row::is_random)
    }

    fn minimized(&self) -> &str {
        self.rows.iter().find_map(Row::as_min_k).map_or("k", MinK::minimized)
    }

    /// The names of the rows' parameters. A witness has a k where its blank cell has none.
    pub(super) fn parameters(&self) -> Vec<&str> {
        let fullest = self.rows.iter().max_by_key(|row| row.params().count());
        let names = fullest.into_iter().flat_map(Row::params).map(|(name, _)| name);
        names.chain((self.measure == Measure::Witness).then_some("k")).unique().collect()
    }

    /// The report's bounds for a cell, where it has them.
    pub(super) fn bounds(&self, row: &Row) -> Option<(i64, i64)> {
        if self.measure != Measure::Witness {
            return row.as_min_k()?.paper_bounds();
        }
        row.question().ring().and_then(Bounds::of).map(|bounds| (bounds.lower, bounds.upper))
    }

    /// What a row has found, such as "13" or "34 steps, 34 moves, 7 rounds".
    pub(super) fn in_words(&self, row: &Row) -> String {
        let answer = row.answer();
        let figures = row.summary().into_iter().filter(|it| {
            it.1 != Cell::Empty && (self.is_measured(it.0) || TimeUnit::parse(it.0).is_ok())
        });
        let times = figures
            .map(|(name, cell)| format!("{} {}", cell.text(), name.replace('_', " ")))
            .join(", ");
        match (row, row.param("k")) {
            (Row::MinK(result), _) => result.least_in_words().text().to_owned(),
            (_, Some(k)) if self.measure == Measure::Witness => format!("k = {k}"),
            (Row::Time(_), _) if !times.is_empty() => times,
            _ => format!("`{}`", answer[0].text()),
        }
    }

    /// Whether the column with this name holds a time, or a chance, that the table is about.
    fn is_measured(&self, name: &str) -> bool {
        if self.is_random() {
            QUANTITIES.contains(&name)
        } else {
            self.units.iter().any(|unit| unit.name() == name)
        }
    }

    fn column<T: Into<Cell>>(&self, name: &str, role: Role, cell: impl Fn(&Row) -> T) -> Column {
        let cells = self.rows.iter().map(|row| cell(row).into()).collect();
        Column { name: name.to_owned(), heading: name.replace('_', " "), role, cells }
    }

    /// The columns that are shown unless others are asked for, and those others.
    fn columns(&self, is_csv: bool) -> (Vec<Column>, Vec<Column>) {
        let is_witness = self.measure == Measure::Witness;
        let mut columns =
            vec![self.column("algorithm", Role::Question, |_| self.algorithm.as_str())];
        let mut of_graphs = self.graph_columns();
        columns.extend(of_graphs.extract_if(.., |it| it.role == Role::Question));
        columns.extend(self.parameters().into_iter().map(|name| {
            let role = if is_witness && name == "k" { Role::Answer } else { Role::Question };
            Column { heading: name.to_owned(), ..self.column(name, role, |row| row.param(name)) }
        }));
        columns.push(self.column("demon", Role::Question, |row| row.demon().name()));
        columns.push(self.column("fairness", Role::Question, |row| row.fairness().name()));
        let sense = self.column("stabilization", Role::Question, |row| {
            row.question().stabilization.map(|it| it.0.name())
        });
        columns.extend((!sense.is_empty()).then_some(sense));
        let (answers, mut others) = self.answer_columns(is_csv);
        columns.extend(answers.into_iter().chain(of_graphs));
        if is_witness {
            columns.push(
                self.column("paper_lower", Role::Detail, |row| self.bounds(row).map(|it| it.0)),
            );
            columns.push(
                self.column("paper_upper", Role::Detail, |row| self.bounds(row).map(|it| it.1)),
            );
        }
        for column in self.fine_print_columns() {
            let is_shown = !column.is_empty() && (is_csv || column.name == "warnings");
            if is_shown { &mut columns } else { &mut others }.push(column);
        }
        columns.extend(self.conjecture_columns());
        for column in &mut columns {
            column.heading = match column.name.as_str() {
                _ if column.role == Role::Question => continue,
                "min_k" => self.subject(),
                "paper_lower" => "lower".to_owned(),
                "paper_upper" => "upper".to_owned(),
                "comparison" => "against the report".to_owned(),
                _ => continue,
            };
        }
        (columns, others)
    }

    fn fine_print_columns(&self) -> Vec<Column> {
        let column = |(position, name): (usize, &&str)| {
            self.column(name, Role::Detail, |row| row.fine_print().cells()[position].clone())
        };
        FinePrint::COLUMNS.iter().enumerate().map(column).collect()
    }

    /// Those that say which graphs each row covers, and on which of them each measure is worst.
    fn graph_columns(&self) -> Vec<Column> {
        let cells = |row: &Row| {
            let mut cells = row.question().network.as_deref().map_or(Vec::new(), Network::cells);
            if let Row::Time(result) = row {
                cells.extend(result.worst_graph_cells(&self.units));
            }
            cells
        };
        let names = self.rows.iter().flat_map(cells).map(|it| it.0).unique();
        let column = |name| {
            let role =
                if ["graph", "varying"].contains(&name) { Role::Question } else { Role::Detail };
            self.column(name, role, |row| {
                cells(row).into_iter().find(|it| it.0 == name).map(|it| it.1)
            })
        };
        names.map(column).collect()
    }

    /// The columns of the results' own summaries: those that are shown, and the others.
    fn answer_columns(&self, is_csv: bool) -> (Vec<Column>, Vec<Column>) {
        let mut names: Vec<&str> = match self.measure {
            Measure::MinK => MinK::COLUMNS.into(),
            Measure::Time => ["verdict"]
                .into_iter()
                .chain(TimeUnit::ALL.iter().chain(&self.units).unique().map(|it| it.name()))
                .collect(),
            Measure::Verdict | Measure::Witness => vec!["verdict", "violation"],
        };
        names = names
            .into_iter()
            .chain(self.rows.iter().flat_map(Row::summary).map(|it| it.0))
            .unique()
            .collect();

        let mut columns = names
            .iter()
            .map(|name| {
                let role = match (*name, self.measure) {
                    ("searched" | "tied", _) => Role::Question,
                    ("min_k" | "holds_from", _) | ("verdict", Measure::Verdict) => Role::Answer,
                    _ if self.is_measured(name) => Role::Answer,
                    _ => Role::Detail,
                };
                Column {
                    name: (*name).to_owned(),
                    heading: name.replace('_', " "),
                    role,
                    cells: Vec::new(),
                }
            })
            .collect_vec();
        for row in &self.rows {
            let mut cells = row.answer_in(&names);
            match row {
                _ if is_csv => {}
                Row::MinK(result) => {
                    (cells[1], cells[2]) =
                        (result.least_in_words(), result.marked(result.stable_from()));
                }
                Row::Blank(_) if self.measure == Measure::MinK => cells[1] = cells[0].clone(),
                // In a pivot, a time stands without its verdict.
                _ if self.layout.pivot.is_some() && cells[0].text() != "stabilizes" => {
                    for (at, _) in columns.iter().enumerate().filter(|it| it.1.role == Role::Answer)
                    {
                        cells[at] = cells[0].clone();
                    }
                }
                _ => {}
            }
            columns.iter_mut().zip(cells).for_each(|(column, cell)| column.cells.push(cell));
        }
        const FOR_PROGRAMS: [&str; 7] = [
            "status",
            "at_least",
            "at_most",
            "tied",
            "at_lower_end",
            "not_searched",
            "larger_failing",
        ];
        columns.into_iter().enumerate().partition_map(|(at, column)| {
            let is_shown = match is_csv {
                true => at < MinK::FIXED_COLUMNS || !column.is_empty(),
                false => {
                    !FOR_PROGRAMS.contains(&&*column.name)
                        && !["_low", "_high", "_exact"].iter().any(|it| column.name.ends_with(it))
                }
            };
            if is_shown {
                itertools::Either::Left(column)
            } else {
                itertools::Either::Right(column)
            }
        })
    }

    fn conjecture_columns(&self) -> Vec<Column> {
        let Some(conjecture) = &self.conjecture else { return Vec::new() };
        let expected = |row: &Row| match conjecture.compare(row).expected {
            Some(Expected::Number(value)) => Cell::from(value),
            Some(Expected::Truth(truth)) => truth.into(),
            None => Cell::Empty,
        };
        let agrees =
            |row: &Row| conjecture.compare(row).agrees.map(|it| if it { "yes" } else { "no" });
        vec![
            self.column("conjecture", Role::Detail, expected),
            self.column("agrees", Role::Detail, agrees),
        ]
    }

    /// What a reader could otherwise take the figures for.
    pub(super) fn caveats(&self) -> Vec<String> {
        let (k, least) = (self.minimized(), || self.rows.iter().filter_map(Row::as_min_k));
        let mut notes = Vec::new();
        if !least().map(MinK::given_range).all_equal() {
            let ranges = least().filter_map(MinK::given_range).collect_vec();
            let (first, last) = (&ranges[0], &ranges[ranges.len() - 1]);
            notes.push(format!(
                "The values of {k} searched change from cell to cell: first {first}, last {last}."
            ));
        }
        if least().any(MinK::is_at_lower_end) {
            notes.push(format!("At most (≤): that is the lower end of what was searched, and a smaller {k} may stabilize too."));
        }
        let mut relapsing =
            self.rows.iter().filter_map(|row| Some((row, row.as_min_k()?.relapse()?)));
        notes.extend(relapsing.next().map(|(row, relapse)| {
            let (cells, first) = (counted(1 + relapsing.count(), "cell"), row.question().label());
            format!("A {k} above the least fails again in {cells}. At {first}, {k} = {relapse}.")
        }));
        let unsearched = least().filter(|result| result.not_searched().is_some()).count();
        if unsearched > 0 {
            notes.push(format!("In {}, some larger values of {k} were not searched, and may fail; `--every` decides them.", counted(unsearched, "cell")));
        }
        let times = self
            .rows
            .iter()
            .filter_map(|row| if let Row::Time(result) = row { result.within() } else { None });
        notes.extend(times.take(1).map(|it| {
            format!("The probability is the least of being legal within {}.", counted(it, "step"))
        }));
        let mut estimates = self
            .rows
            .iter()
            .flat_map(|row| QUANTITIES.iter().filter_map(move |it| Some((row, row.estimate(it)?))));
        notes.extend(estimates.find_map(|(row, it)| {
            Some(format!("At {}, {}.", row.question().label(), it.reason()?))
        }));
        let mut estimates =
            self.rows.iter().flat_map(|row| QUANTITIES.iter().filter_map(|it| row.estimate(it)));
        if estimates.any(|it| it.exact().is_some_and(|exact| exact != it.to_string())) {
            notes.push(
                "A long fraction is shown as an interval. CSV and JSON have it in full.".to_owned(),
            );
        }
        let mut warned = IndexMap::<String, (&Row, usize)>::new();
        for row in &self.rows {
            for warning in WarningRecord::shown(row.fine_print().warnings) {
                warned.entry(warning.message().to_owned()).or_insert((row, 0)).1 += 1;
            }
        }
        notes.extend(warned.into_iter().map(|(message, (first, cells))| {
            format!(
                "Warning in {}, first at {}: {message}.",
                counted(cells, "cell"),
                first.question().label()
            )
        }));
        notes.extend(
            self.rows
                .iter()
                .find_map(|row| row.fine_print().scope)
                .map(|scope| format!("Each verdict covers only some starts. The first: {scope}.")),
        );
        notes
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = self.caveats();
        if self.layout == layout::Layout::default()
            && self.rows.iter().any(|row| self.bounds(row).is_some())
        {
            notes.push("Lower and upper are the 1993 report's bounds on the least k.".to_owned());
        }
        let prints = || self.rows.iter().map(Row::fine_print);
        let legal_runs_can_end = Some(prints().any(|print| print.legal_runs_can_end == Some(true)));
        notes.extend(prints().find_map(|print| FinePrint { legal_runs_can_end, ..print }.checks()));
        let skipped: Vec<_> = self.rows.iter().filter_map(Row::skip_cause).collect();
        if let Some(cause) = skipped.first() {
            notes.push(format!("Skipped: {}. The first: {cause}.", counted(skipped.len(), "cell")));
        }
        let unfinished: Vec<_> =
            self.rows.iter().filter_map(|it| Some((it, it.limit()?))).collect();
        if let Some((row, limit)) = unfinished.first() {
            let (all, cell) = (counted(self.rows.len(), "cell"), row.question().label());
            let first = match limit {
                // This includes the cells that nothing has begun.
                Limit::Interrupted => format!("The first: {cell}"),
                _ => format!("At {cell}, {limit}"),
            };
            notes.push(format!("Unfinished: {} of {all}. {first}.", unfinished.len()));
        }
        notes.extend(self.conjecture());
        notes.extend(self.guesses().iter().map(ToString::to_string));
        notes
    }
}
