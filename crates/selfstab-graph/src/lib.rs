//! The graphs that algorithms run on: one [`Graph`], the named families, the formats of files, every
//! graph of a [`Class`], and every root or numbering of a graph. Nothing here knows of protocols.

mod class;
mod dot;
mod edges;
mod family;
mod file;
mod graph;
mod graph6;
mod list;
mod numbering;
mod reading;
mod selection;
mod shape;
mod source;
pub mod symmetry;
#[cfg(test)]
mod tests;

pub use class::{Class, Labelling};
pub use graph::{Graph, MAX_EDGES, MAX_NODES};
pub use numbering::{Cover, Numbering};
pub use reading::Reading;
pub use selection::{Part, Selection};
pub use shape::{Metric, Shape};
pub use source::Source;
