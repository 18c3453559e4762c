//! What a table reads of an answer, whatever its kind.

use selfstab_base::Limit;
use selfstab_bounds::specialist::Published;
use selfstab_report::Trace;
use selfstab_report::page::Cell;
use selfstab_state::TimeUnit;

use super::fine_print::FinePrint;
use super::heading::Heading;
use super::value::Value;
use crate::question::Quantity;

/// A sentence that keeps a reader from taking a figure for more than it is.
pub(crate) struct Caveat {
    /// What holds of every cell that has it. A table says it once.
    pub general: String,
    /// What holds of this cell. A table says it for the first.
    pub particular: Option<String>,
}

impl From<String> for Caveat {
    fn from(general: String) -> Self {
        Self { general, particular: None }
    }
}

/// An answer, as a row. The defaults suit one that holds nothing.
pub(crate) trait Tabulated {
    fn heading(&self) -> &Heading;

    /// What kept it from being finished, if anything did.
    fn limit(&self) -> Option<Limit>;

    /// What it has for the [columns](super::columns_of) of its kind, by name.
    fn cells(&self) -> Vec<(String, Cell)>;

    /// The same, where people are shown something else than programs.
    fn cells_for_people(&self) -> Vec<(String, Cell)> {
        Vec::new()
    }

    /// The graphs on which its figures are worst, by the names of their columns, if it is about many.
    fn worst_graphs(&self, _units: &[TimeUnit]) -> Vec<(String, Cell)> {
        Vec::new()
    }

    /// What it has found, such as "13" or "34 steps, 34 moves, 7 rounds".
    fn in_words(&self) -> String {
        self.cells().first().map_or(String::new(), |(_, cell)| format!("`{}`", cell.text()))
    }

    /// What is known of `quantity`, if anything.
    fn value(&self, _quantity: Quantity) -> Option<Value> {
        None
    }

    /// Whether it rules out `value` as the one from which instances stabilize, whatever its figures say.
    fn excludes(&self, _value: i64) -> bool {
        false
    }

    /// The bounds that have been published for its family.
    fn published(&self) -> Option<Published> {
        None
    }

    /// Whether the one instance that it is about stabilizes, if that is decided.
    fn stabilizes(&self) -> Option<bool> {
        None
    }

    /// Whether it is known to hold the times of an algorithm that tosses coins.
    fn is_random(&self) -> bool {
        false
    }

    /// Why the question has no meaning, if it has none.
    fn skip_cause(&self) -> Option<&str> {
        None
    }

    /// What was searched, if it is a search through the values of a parameter.
    fn searched(&self) -> Option<Searched> {
        None
    }

    fn fine_print(&self) -> FinePrint<'_> {
        FinePrint::default()
    }

    fn caveats(&self) -> Vec<Caveat> {
        Vec::new()
    }

    /// About how many values it holds, beyond those that every row has.
    fn weight(&self) -> usize {
        0
    }
}

/// The values that a search was given.
pub(crate) struct Searched {
    /// Such as "2..20", unless they are all that are worth a search.
    pub range: Option<String>,
    /// Such as "l = k-7", for each parameter that follows them.
    pub tied: Vec<String>,
}

/// `cells`, with names of their own.
pub(super) fn with_names<'a>(
    cells: impl IntoIterator<Item = (&'a str, Cell)>,
) -> Vec<(String, Cell)> {
    cells.into_iter().map(|(name, cell)| (name.to_owned(), cell)).collect()
}

/// About how many values `trace` holds.
pub(super) fn weight_of(trace: &Trace) -> usize {
    (trace.steps() + 1) * (trace.state(0).len() + 8)
}
