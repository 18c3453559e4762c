//! Finds the header of a list of edges, and the two columns that name the ends.
//!
//! Headings such as `source` and `target` settle it. Otherwise the ends are the first two columns, or
//! the two after an index. A table that makes sense in more than one way is refused.

use std::collections::BTreeSet;

use itertools::Itertools;
use selfstab_base::{Error, Fail};

use super::graph;
use super::rows::{Row, Table, heading, is_number, named_ends};
use crate::MAX_NODES;
use crate::graph::directed;

/// The most columns of a table: those of the largest adjacency matrix, so that it is refused as one.
const MAX_COLUMNS: usize = MAX_NODES + 1;

/// What they call columns that are no end.
const OTHERS: [&str; 8] =
    ["", "unnamed0", "index", "weight", "weights", "cost", "length", "distance"];

const ADVICE: &str = "a first line such as `source,target,weight` says which columns are the ends";

fn is_integer(cell: &str) -> bool {
    cell.parse::<i64>().is_ok()
}

fn column(rows: &[Row], column: usize) -> impl Iterator<Item = &str> + Clone {
    rows.iter().map(move |row| row.cell(column))
}

/// The cells of two columns.
fn names(rows: &[Row], [one, other]: [usize; 2]) -> BTreeSet<&str> {
    column(rows, one).chain(column(rows, other)).collect()
}

/// Where a table has its edges.
pub(super) struct EdgeColumns<'a> {
    pub edges: &'a [Row],
    /// The columns of their ends.
    pub ends: [usize; 2],
    /// What else the table has, in words.
    pub ignored: Vec<String>,
}

pub(super) fn find(table: &Table) -> Result<EdgeColumns<'_>, Error> {
    refuse_counts(&table.rows)?;
    let (header, edges) = table.rows.split_at(has_header(table)?.into());
    let (header, width) = (header.first(), edges.iter().map(Row::width).max().unwrap_or(0));
    if edges.is_empty() {
        return Err(Error::input("the graph is empty"));
    } else if width > MAX_COLUMNS {
        return Err(Error::input(format!(
            "a line has more columns than the limit of {MAX_COLUMNS}"
        )));
    } else if edges.len() == 1 && (0..2).all(|column| edges[0].cell(column).starts_with(['(', '[']))
    {
        return Err(Error::input(
            "this may be one edge between tuples, or a list of edges; write an edge on each line",
        ));
    }
    refuse_matrix(edges, width)?;
    let shift = usize::from(header.is_some_and(|header| lacks_index_heading(table, header, edges)));
    // The heading of a column, if the header reaches that far.
    let title = |column: usize| match column.checked_sub(shift) {
        None => Some(String::new()),
        Some(column) => {
            header.filter(|header| column < header.width()).map(|header| header.name(column))
        }
    };
    let is_other =
        |column: &usize| title(*column).is_some_and(|title| OTHERS.contains(&&*heading(&title)));
    let ends = match header.and_then(named_ends) {
        Some(ends) if title(width - 1).is_some() => ends.map(|column| column + shift),
        _ => likely_ends(
            edges,
            &(0..width).filter(|column| !is_other(column)).collect_vec(),
            header.is_some(),
        )?,
    };
    let mut ignored =
        Vec::from_iter((table.titles > 0).then(|| "the lines above the header".to_owned()));
    ignored.extend(header.map(|header| {
        let headings = (0..header.width()).map(|column| header.name(column)).join(", ");
        format!("the header `{:.60}`", headings.trim_start_matches(", "))
    }));
    let others = (0..width).filter(|column| !ends.contains(column)).collect_vec();
    for &other in &others {
        refuse_other(table, edges, ends, other, title(other))?;
    }
    let numbers = others.iter().map(|column| column + 1).take(10).join(", ");
    ignored.extend(match others.len() {
        0 => None,
        1 => Some(format!("column {numbers}")),
        2..=10 => Some(format!("columns {numbers}")),
        count => Some(format!("{count} other columns")),
    });
    Ok(EdgeColumns { edges, ends, ignored })
}

/// Whether `header` has no heading for an index of the rows, as from R's `write.table`.
fn lacks_index_heading(table: &Table, header: &Row, edges: &[Row]) -> bool {
    let is_short = edges.iter().all(|row| row.width() == header.width() + 1);
    let is_index = column(edges, 0).all_unique() && column(edges, 0).all(is_integer);
    // Without quotes, `source,target` above three columns may as well leave out a weight.
    is_short && is_index && !header.cell(0).is_empty() && (table.has_quotes || header.width() > 2)
}

/// Whether the first row is a header. As an edge, a row whose names never come again would be apart
/// from all others, so that is a header unless it looks like them.
fn has_header(table: &Table) -> Result<bool, Error> {
    let Some((first, rest)) = table.rows.split_first() else { return Ok(false) };
    let named = named_ends(first);
    let ends = named.unwrap_or([0, 1]);
    let own = ends.map(|column| first.cell(column));
    let cells = || {
        rest.iter().flat_map(|row| {
            (0..row.width().min(ends[0].max(ends[1]) + 2)).map(|column| row.cell(column))
        })
    };
    // networkx and igraph write no header, and R writes one in quotes.
    let may_be_table = table.separator != ' ' || table.has_quotes;
    let tops_numbers = |index: usize| {
        let cells = column(rest, index).filter(|cell| !cell.is_empty());
        let is_word =
            first.cell(index).contains(char::is_alphabetic) && !is_number(first.cell(index));
        is_word
            && first.cell(index) != "NA"
            && cells.clone().next().is_some()
            && cells.clone().all(is_number)
    };
    if own[0].is_empty() || named.is_some() && (2..first.width()).any(tops_numbers) {
        return Ok(true);
    } else if cells().any(|cell| own.contains(&cell)) {
        let cause = format!(
            "`{}` and `{}` may be headings or nodes; call the nodes otherwise",
            own[0], own[1]
        );
        return if named.is_some() && may_be_table {
            Err(first.blame(Error::input(cause)))
        } else {
            Ok(false)
        };
    }
    // Such as `v#` for `v12`, and `a` for any single letter.
    let shape = |name: &str| match name {
        _ if is_number(name) => "#".to_owned(),
        _ if name.chars().count() == 1 => "a".to_owned(),
        _ => name
            .chars()
            .map(|letter| if letter.is_ascii_digit() { '#' } else { letter })
            .dedup()
            .collect(),
    };
    let shapes: BTreeSet<String> = names(rest, ends).into_iter().map(shape).collect();
    let is_unlike = !rest.is_empty() && own.iter().all(|name| !shapes.contains(&shape(name)));
    let is_evident = (0..first.width().min(MAX_COLUMNS)).any(tops_numbers);
    let is_words = !own.iter().any(|name| is_number(name));
    Ok(named.is_some() || is_words && is_evident || is_unlike && may_be_table)
}

/// The first two of the `columns`, unless the first is an index and the next two are the ends.
fn likely_ends(edges: &[Row], columns: &[usize], has_header: bool) -> Result<[usize; 2], Error> {
    let &[first, second, third, ..] = columns else {
        return columns
            .try_into()
            .map_err(|_| Error::input(format!("no two columns name nodes; {ADVICE}")));
    };
    let (index, names) = (column(edges, first), names(edges, [second, third]));
    let counts_from =
        |start: usize| index.clone().zip(start..).all(|(cell, row)| cell.parse() == Ok(row));
    // Under a header, the first column may also be a date or the like, which repeats.
    let shares_names =
        names.len() < self::names(edges, [second; 2]).len() + self::names(edges, [third; 2]).len();
    let is_apart = (index.clone().all_unique() || has_header && shares_names)
        && index.clone().all(|cell| !names.contains(cell));
    let kinds = names.iter().map(|name| (is_integer(name), is_number(name), name.starts_with('{')));
    if !(counts_from(0) || counts_from(1) || is_apart) || !kinds.clone().all_equal() {
        return Ok([first, second]);
    }
    match [[first, second], [second, third]].map(|ends| graph(edges, ends).map(|_| ends)) {
        [Ok(_), Ok(_)] => Err(Error::input(format!(
            "column {} may be an index or a label of the rows, or an end of each edge; {ADVICE}",
            first + 1
        ))),
        [Err(_), Ok(ends)] => Ok(ends),
        [_, Err(_)] => Ok([first, second]),
    }
}

/// Refuses a first line of two numbers that count the nodes and the edges below it.
fn refuse_counts(rows: &[Row]) -> Result<(), Error> {
    let Some((first, rest)) = rows.split_first() else { return Ok(()) };
    let (nodes, edges) = (names(rest, [0, 1]).len(), rest.len());
    let counts = [0, 1].map(|column| first.cell(column).parse::<usize>().ok());
    // A graph may be written with each edge both ways.
    let fits =
        |edges| [[nodes, edges], [edges, nodes]].contains(&counts.map(Option::unwrap_or_default));
    let is_short = first.width() == 2 || rest.iter().any(|row| row.width() != first.width());
    if edges > 1
        && is_short
        && (fits(edges) || edges % 2 == 0 && counts == [Some(nodes), Some(edges / 2)])
    {
        let cause = "this may be an edge, or the counts of nodes and edges; delete it if it counts \
                     them, and otherwise move it further down";
        return Err(first.blame(Error::input(cause)));
    }
    Ok(())
}

/// Refuses a square of numbers that is symmetric and has zeros on its diagonal, perhaps after a column of names.
fn refuse_matrix(rows: &[Row], width: usize) -> Result<(), Error> {
    let Some(first @ (0 | 1)) = width.checked_sub(rows.len()).filter(|_| width > 2) else {
        return Ok(());
    };
    let entry = |row: usize, column: usize| rows[row].cell(first + column).parse::<f64>().ok();
    let is_symmetric = (0..rows.len())
        .tuple_combinations()
        .all(|(one, other)| entry(one, other) == entry(other, one));
    if is_symmetric && (0..rows.len()).all(|node| entry(node, node) == Some(0.0)) {
        return Err(Error::input("this is an adjacency matrix; write an edge on each line"));
    }
    Ok(())
}

/// Refuses the column `other`, which has this `title`, where to ignore it could give another graph than was meant.
fn refuse_other(
    table: &Table,
    edges: &[Row],
    ends: [usize; 2],
    other: usize,
    title: Option<String>,
) -> Result<(), Error> {
    if let Some(title) = title {
        let is_directed = heading(&title) == "type"
            && column(edges, other).any(|cell| heading(cell) == "directed");
        return if is_directed { Err(directed()) } else { Ok(()) };
    } else if other < ends[0] {
        return Ok(());
    }
    let nodes = names(edges, ends);
    let is_data = |cell: &str| is_number(cell) || cell.starts_with('{') || cell == "NA";
    let is_spaced = table.separator == ' ' && !table.has_quotes;
    // In an adjacency list, each line begins with another node, and names only nodes.
    let sources: BTreeSet<&str> = column(edges, ends[0]).collect();
    let lists_back = |row: &Row| {
        let back = edges.iter().find(|back| back.cell(ends[0]) == row.cell(other));
        back.is_some_and(|back| {
            (ends[1]..back.width()).any(|column| back.cell(column) == row.cell(ends[0]))
        })
    };
    let is_adjacency = sources.len() == edges.len()
        && sources == nodes
        && edges.len() <= MAX_NODES
        && edges.iter().all(lists_back);
    let has_gaps = column(edges, other).any(str::is_empty);
    let has_nodes = column(edges, other).any(|cell| nodes.contains(cell));
    let is_unclear = is_spaced || has_gaps || has_nodes || edges.len() == 1;
    let doubt = |row: &Row| match row.cell(other) {
        "" if has_nodes => Some("the lines have different numbers of columns".to_owned()),
        "" => None,
        cell if is_adjacency || !is_data(cell) && is_unclear => Some(format!(
            "`{:.40}` may be a label, a further neighbour, or part of a name",
            row.name(other)
        )),
        _ => None,
    };
    match edges.iter().find_map(|row| Some((row, doubt(row)?))) {
        Some((row, cause)) => Err(row.blame(Error::input(format!(
            "{cause}; write an edge on each line and quote a name that has spaces, or else {ADVICE}"
        )))),
        None => Ok(()),
    }
}
