//! McKay's graph6 and sparse6, which write a graph as one line, six bits to a character. After the
//! number of nodes, graph6 has the upper triangle of the adjacency matrix, and sparse6 the edges.
//!
//! petgraph's reader panics on a damaged line, so this one is our own.

use selfstab_base::{Error, Fail};

use crate::Graph;
use crate::graph::directed;

/// The pairs of nodes, in the order of their bits.
pub(crate) fn pairs(nodes: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..nodes).flat_map(|high| (0..high).map(move |low| (low, high)))
}

/// `line` without spaces around it, or the header that may open a file.
pub(crate) fn bare(line: &str) -> &str {
    line.trim().trim_start_matches(">>graph6<<").trim_start_matches(">>sparse6<<")
}

/// Whether `line` is meant as one of McKay's formats, whatever graph it has.
pub(crate) fn is_meant(line: &str) -> bool {
    let digits = digits(line.trim().trim_start_matches([':', '&']));
    line.starts_with(">>")
        || digits.is_some_and(|digits| line.starts_with([':', '&']) || fits(sized(&digits)))
}

fn digits(text: &str) -> Option<Vec<u8>> {
    text.bytes().map(|byte| (63..127).contains(&byte).then(|| byte - 63)).collect()
}

/// The number of nodes, and the digits after it.
fn sized(digits: &[u8]) -> (usize, &[u8]) {
    let (size, rest) =
        digits.split_at(if matches!(digits, [63, _, _, _, ..]) { 4 } else { digits.len().min(1) });
    let size = &size[size.len() / 4..];
    (size.iter().fold(0, |nodes, &digit| nodes << 6 | usize::from(digit)), rest)
}

/// Whether `digits` are as many as the upper triangle needs.
fn fits((nodes, digits): (usize, &[u8])) -> bool {
    digits.len() == (nodes * nodes.saturating_sub(1) / 2).div_ceil(6)
}

fn bits(digits: &[u8]) -> impl Iterator<Item = bool> {
    digits.iter().flat_map(|digit| (0..6).rev().map(move |place| digit >> place & 1 == 1))
}

/// The edges of sparse6. Each entry is a bit that advances the current node, and then a node. One
/// that is greater becomes the current node, and any other is joined to it.
fn sparse_edges(nodes: usize, digits: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    let width = nodes.next_power_of_two().ilog2();
    let (mut bits, mut current) = (bits(digits), 0);
    std::iter::from_fn(move || {
        loop {
            current += usize::from(bits.next()?);
            let node =
                (0..width).try_fold(0, |node, _| Some(node << 1 | usize::from(bits.next()?)))?;
            if node <= current {
                return (current < nodes).then_some((node, current));
            }
            current = node;
        }
    })
}

impl Graph {
    /// Reads one line of graph6 or sparse6.
    pub fn from_graph6(line: &str) -> Result<Self, Error> {
        let line = bare(line);
        let refuse =
            |cause: &str| Err(Error::input(format!("`{line:.20}` is not graph6: {cause}")));
        if line.starts_with('&') || line.starts_with(">>digraph6") {
            return Err(directed());
        } else if line.starts_with(';') {
            return refuse("it is incremental sparse6; convert the file with nauty's `copyg -g`");
        }
        let sparse = line.strip_prefix(':');
        let Some(digits) = digits(sparse.unwrap_or(line)) else {
            return refuse("that has only the characters from `?` to `~`");
        };
        let (nodes, digits) = sized(&digits);
        if sparse.is_some() {
            Self::new(nodes, sparse_edges(nodes, digits))
        } else if fits((nodes, digits)) {
            let edges = pairs(nodes).zip(bits(digits));
            Self::new(nodes, edges.filter_map(|(pair, is_edge)| is_edge.then_some(pair)))
        } else {
            refuse(&format!("its length does not fit a graph of {nodes} nodes"))
        }
    }

    /// The graph as one line of graph6.
    pub fn to_graph6(&self) -> String {
        let nodes = self.nodes();
        let size = if nodes < 63 {
            vec![nodes]
        } else {
            vec![63, nodes >> 12, nodes >> 6 & 63, nodes & 63]
        };
        let mut digits = vec![0; (nodes * (nodes - 1) / 2).div_ceil(6)];
        for (low, high) in self.edges() {
            let bit = high * (high - 1) / 2 + low;
            digits[bit / 6] |= 32 >> (bit % 6);
        }
        size.into_iter().chain(digits).map(|digit| char::from(digit as u8 + 63)).collect()
    }
}
