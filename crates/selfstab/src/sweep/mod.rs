//! Questions about many instances: the least value that stabilizes, tables, the results files
//! that keep their work, and the other files that are written.

mod min_k;
mod output;
mod results;
mod table;

pub use min_k::{MinK, MinKStatus, min_k, minimize};
pub use output::OutputFile;
pub use table::directory::{Heading, Holdings};
pub use table::{Blank, Guess, Job, Measure, Plan, Row, Sweep, Table, table};
