//! The graphs that have names.

use itertools::{Itertools, iproduct};
use selfstab_base::{Error, Fail};

use crate::{Class, Graph, MAX_NODES};

/// The families that have a member for each number of nodes.
pub(crate) const SIZED: [&str; 5] = ["path", "cycle", "star", "complete", "binary-tree"];

/// The others, as they are written.
pub(crate) const SHAPED: [&str; 4] = ["grid:2x3", "torus:3x3", "hypercube:3", "petersen"];

/// The member of one of the [`SIZED`] families.
pub(crate) fn sized(family: &str, nodes: usize) -> Result<Graph, Error> {
    match family {
        "path" => Graph::new(nodes, (0..nodes).tuple_windows()),
        "cycle" => Graph::new(nodes, (0..nodes).map(|it| (it, (it + 1) % nodes))),
        "star" => Graph::new(nodes, (1..nodes).map(|it| (0, it))),
        "complete" => Graph::new(nodes, (0..nodes).tuple_combinations()),
        _ => Graph::new(nodes, (1..nodes).map(|it| ((it - 1) / 2, it))),
    }
}

/// The graph that `text` names, if it begins as one of the [`SHAPED`] does.
pub(crate) fn shaped(text: &str) -> Option<Result<Graph, Error>> {
    let (name, size) = text.split_once(':').unwrap_or((text, ""));
    let example = SHAPED.into_iter().find(|it| it.split(':').next() == Some(name))?;
    let sizes =
        size.split(['x', 'X', '×']).map(|it| it.trim().parse::<usize>().ok().filter(|&it| it > 0));
    Some(match (name, sizes.collect::<Option<Vec<_>>>().as_deref()) {
        ("grid" | "torus", Some(&[rows, columns])) => grid(rows, columns, name == "torus"),
        ("hypercube", Some(&[dimensions @ ..32])) => {
            let edges = iproduct!(0..1 << dimensions, 0..dimensions)
                .map(|(node, bit)| (node, node ^ 1 << bit));
            Graph::new(1 << dimensions, edges)
        }
        ("petersen", _) if size.is_empty() => Graph::new(
            10,
            (0..5).flat_map(|it| [(it, (it + 1) % 5), (it, it + 5), (it + 5, (it + 2) % 5 + 5)]),
        ),
        _ => Err(Error::input(format!(
            "`{text:.40}` is no graph of up to {MAX_NODES} nodes; write it as in `{example}`"
        ))),
    })
}

/// The nodes are numbered row by row.
fn grid(rows: usize, columns: usize, wraps: bool) -> Result<Graph, Error> {
    let edges = iproduct!(0..rows, 0..columns).flat_map(|(row, column)| {
        let beside = [(row + 1, column), (row, column + 1)].into_iter();
        let beside = beside.filter(move |it| wraps || it.0 < rows && it.1 < columns);
        beside.map(move |it| (row * columns + column, it.0 % rows * columns + it.1 % columns))
    });
    Graph::new(rows.saturating_mul(columns), edges.filter(|(one, other)| one != other))
}

/// The refusal of `text`, if it is a family's name and a size that are joined in another way.
pub(crate) fn misspelt(text: &str) -> Option<Error> {
    let name = text
        .trim_end_matches(|letter: char| letter.is_ascii_digit() || "xX×-_:=(), ".contains(letter));
    let sizes = text[name.len()..].split(|letter: char| !letter.is_ascii_digit());
    let size = sizes.filter(|size| !size.is_empty()).join("x");
    let meant = match name.to_lowercase() {
        _ if size.is_empty() => return None,
        name if [Class::Connected.name(), Class::Trees.name()]
            .iter()
            .chain(&SIZED)
            .contains(&&*name) =>
        {
            format!("{name} -n {size}")
        }
        name => Some(format!("{name}:{size}")).filter(|meant| shaped(meant).is_some())?,
    };
    Some(Error::input(format!("unknown graph `{text}`; did you mean `{meant}`?")))
}
