//! Pictures of traces and tables, as SVG, and of a run on its graph as TikZ too. Shape and lightness carry all of their meaning, so
//! they can be printed in grey.

mod axes;
mod canvas;
mod chart;
mod figure;
mod on_graph;
mod placement;
mod recognise;
mod space_time;
mod verdicts;

pub use chart::{Chart, Point, Series};
pub use recognise::{is_own_svg, is_own_tikz};
pub use verdicts::Verdicts;
