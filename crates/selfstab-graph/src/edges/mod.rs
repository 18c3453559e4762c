//! Lists of edges: `0-1,1-2` in an argument, and files with an edge on each line.
//!
//! A file is a table. [`rows`] cuts it into cells, [`columns`] finds the two that name an edge's ends,
//! and this module makes the graph. Each refuses what could be read as two different graphs.

mod columns;
mod rows;

use std::collections::HashMap;

use itertools::Itertools;
use selfstab_base::{Error, Fail};
use unicode_normalization::UnicodeNormalization;

use self::rows::Row;
use crate::Graph;
use crate::graph::{Draft, directed};

/// What spreadsheets and libraries write where a value is missing.
const MISSING: [&str; 6] = ["", "NA", "<NA>", "N/A", "NaN", "nan"];

/// What a spreadsheet writes for a formula that has no value. A line that begins so is no comment.
const ERRORS: [&str; 7] = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"];

/// Whether `text` is meant as edges, and not as a misspelt name such as `grid-3x3`. Without a comma,
/// it must join numbers, or at least three letters.
pub(crate) fn is_inline(text: &str) -> bool {
    let chains = chains(text).collect_vec();
    let names = chains.iter().flat_map(|chain| chain.split(['-', '<', '>'])).map(str::trim);
    let names = names.filter(|name| !name.is_empty()).collect_vec();
    let is_number = |name: &&str| name.bytes().all(|byte| byte.is_ascii_digit());
    text.contains('-')
        && (chains.len() > 1
            || names.iter().all(is_number)
            || names.len() > 2
                && names.iter().all(|name| is_number(name) || name.chars().count() == 1))
}

fn chains(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ';']).map(str::trim).filter(|chain| !chain.is_empty())
}

/// Reads `0-1,1-2`, where `0-1-2` is the same.
pub(crate) fn inline(text: &str) -> Result<Graph, Error> {
    let mut draft = Draft::default();
    for chain in chains(text) {
        let names = chain.split('-').map(str::trim).filter(|name| !name.is_empty()).collect_vec();
        if chain.contains(['<', '>']) {
            return Err(directed());
        } else if names.len() < 2 || names.iter().any(|name| name.contains(char::is_whitespace)) {
            return Err(Error::input(format!("`{chain:.40}` is not an edge; write `0-1,1-2`")));
        }
        let nodes: Vec<usize> = names.iter().map(|name| draft.node(name)).try_collect()?;
        nodes.into_iter().tuple_windows().try_for_each(|(one, other)| draft.edge(one, other))?;
    }
    refuse_two_spellings(&draft)?;
    draft.finish()
}

/// Reads a file, and says in words which of its rows and columns it has ignored.
pub(crate) fn file(text: &str) -> Result<(Graph, Vec<String>), Error> {
    let table = rows::read(text)?;
    let columns::EdgeColumns { edges, ends, ignored } = columns::find(&table)?;
    table.refuse_second_separator(edges, ends)?;
    let graph = graph(edges, ends)?;
    refuse_comment_like_names(text, &graph)?;
    Ok((graph, ignored))
}

/// Refuses a line such as `#1,hub`, where other names begin as it does.
fn refuse_comment_like_names(text: &str, graph: &Graph) -> Result<(), Error> {
    let has_name = ['#', '%']
        .map(|mark| graph.names().iter().any(|name| name.starts_with(mark)).then_some(mark));
    let is_doubtful = |line: &str| {
        let mut letters = line.trim_start().chars();
        letters.next().is_some_and(|first| has_name.contains(&Some(first)))
            && letters.next().is_some_and(char::is_alphanumeric)
    };
    text.lines().position(is_doubtful).map_or(Ok(()), |line| {
        Err(Error::input(format!(
            "line {}: this may be a comment, or an edge; put the names in quotes",
            line + 1
        )))
    })
}

/// The graph with an edge for each row, between the names in the columns `ends`.
fn graph(rows: &[Row], ends: [usize; 2]) -> Result<Graph, Error> {
    let mut draft = Draft::default();
    for row in rows {
        let mut node = |column: usize| match row.name(column) {
            name if MISSING.contains(&&*name) || ERRORS.contains(&&*name) => Err(Error::input(
                format!("an end of the edge is missing: column {} has `{name}`", column + 1),
            )),
            name => draft.node(&name),
        };
        let nodes = node(ends[0]).and_then(|one| Ok((one, node(ends[1])?)));
        nodes.and_then(|(one, other)| draft.edge(one, other)).map_err(|error| row.blame(error))?;
    }
    refuse_two_spellings(&draft)?;
    draft.finish()
}

/// Refuses names such as `Bob` and `bob`, `1` and `1.0`, or `b` and `b#comment`.
fn refuse_two_spellings(draft: &Draft) -> Result<(), Error> {
    let spelling = |name: &str| match name.parse::<f64>() {
        // Longer numbers than these are rounded.
        Ok(number) if number.abs() < 1e15 => number.to_string(),
        _ => {
            let letters = name.trim_end_matches('.').nfkc().flat_map(char::to_lowercase);
            letters.filter(|letter| !letter.is_whitespace()).collect()
        }
    };
    let mut spelt = HashMap::new();
    let twice =
        draft.names.iter().find_map(|name| Some((spelt.insert(spelling(name), name)?, name)));
    let commented = draft.names.iter().find_map(|name| {
        let (before, comment) = name.split_once('#')?;
        Some((draft.names.get(before.trim())?, name)).filter(|_| !comment.is_empty())
    });
    match twice.or(commented) {
        None => Ok(()),
        Some((one, other)) => Err(Error::input(format!(
            "`{one:.40}` and `{other:.40}` look like one name; spell it one way, or write the graph in DOT"
        ))),
    }
}
