//! Pictures of traces and tables, as SVG and as TikZ. Shape and lightness carry all of their meaning, so
//! they can be printed in grey.

mod axes;
mod canvas;
mod chart;
mod figure;
mod on_graph;
mod placement;
mod recognise;
mod scale;
mod series;
mod space_time;
mod tikz;
mod verdicts;

pub use canvas::Language;
pub use chart::{Chart, Measured};
pub use recognise::{is_own_svg, is_own_tikz};
pub use series::{Point, Series};
pub use verdicts::{Verdict, Verdicts};
