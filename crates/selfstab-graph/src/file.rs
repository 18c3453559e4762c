//! Files of graphs: which format one has, and what it holds.

use std::path::Path;
use std::sync::Arc;

use selfstab_base::{Error, Fail, text};
use serde::{Deserialize, Serialize};

use crate::list::List;
use crate::{Class, Graph, Reading, dot, edges, graph6};

const MAX_BYTES: u64 = 16 << 20;

/// The graphs that a file or an argument gives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Content {
    /// The family of this name, with the node that is to be its root.
    Sized(Option<String>),
    Class(Class),
    One(Arc<Graph>),
    List(Arc<List>),
}

/// Formats that are not read: the name, the extensions, and the function of networkx that reads it.
const FOREIGN: [(&str, &[&str], &str); 4] = [
    ("GraphML", &["graphml"], "read_graphml"),
    ("GML", &["gml"], "read_gml"),
    ("GEXF", &["gexf"], "read_gexf"),
    ("Pajek", &["paj"], "read_pajek"),
];

/// The graphs at `path`. DOT and graph6 are known by their extensions or else by how they begin, since
/// a pipe has no extension. Anything else is a list of edges.
pub(crate) fn read(path: &Path) -> Result<(Content, Reading), Error> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let text = text::read(path, MAX_BYTES, too_long())?;
    let words = opening(&text);
    let found = match &*extension {
        "dot" | "gv" => dot::read(&text).map(|graph| one(graph, Vec::new())),
        "g6" | "graph6" | "s6" | "sparse6" => list(&text),
        _ if is_dot(&text, &words) => dot::read(&text).map(|graph| one(graph, Vec::new())),
        _ if text.trim_start().lines().next().is_some_and(graph6::is_meant) => list(&text),
        _ => refuse_foreign(&extension, &text, &words)
            .and_then(|()| edges::file(&text))
            .map(|(graph, ignored)| one(graph, ignored)),
    };
    found.map_err(|error| error.at(path.display()))
}

/// The lines of graph6 or sparse6 that `reader` has.
pub(crate) fn read_list(
    name: &str,
    reader: impl std::io::Read,
) -> Result<(Content, Reading), Error> {
    list(&text::read_from(reader, Path::new(name), MAX_BYTES, too_long())?)
        .map_err(|error| error.at(name))
}

fn too_long() -> Error {
    Error::input("the file is larger than the limit of 16 MiB")
}

fn one(graph: Graph, ignored: Vec<String>) -> (Content, Reading) {
    let mut reading = Reading { ignored, ..Reading::default() };
    reading.count(&graph);
    (Content::One(graph.into()), reading)
}

fn list(text: &str) -> Result<(Content, Reading), Error> {
    List::read(text).map(|(list, reading)| (Content::List(list.into()), reading))
}

/// The first few words of `text`, after any lines of comments.
fn opening(text: &str) -> Vec<&str> {
    let lines = text.lines().filter(|line| !line.starts_with('#') && !line.starts_with("//"));
    lines.flat_map(str::split_whitespace).take(40).collect()
}

fn is_dot(text: &str, words: &[&str]) -> bool {
    let first = words.first().and_then(|word| word.split('{').next()).unwrap_or_default();
    let opens = ["graph", "digraph", "strict"].contains(&&*first.to_lowercase());
    // In networkx's lists of edges a brace opens the data of each edge.
    first.starts_with("/*")
        || opens && text.contains('{') && (text.contains("--") || text.contains("->"))
}

/// Refuses by name a format that would otherwise be taken for a list of edges.
fn refuse_foreign(extension: &str, text: &str, words: &[&str]) -> Result<(), Error> {
    let first = words.first().copied().unwrap_or_default().to_lowercase();
    let is_xml = first.starts_with("<?xml") || first.starts_with("<graphml");
    let is_gml = words.windows(2).any(|pair| pair == ["graph", "["]) || first == "graph[";
    let extension = match extension {
        _ if is_xml && extension != "gexf" => "graphml",
        _ if is_gml => "gml",
        // networkx opens an adjacency list with the time, and a list of edges with nothing.
        _ if text.lines().nth(1).is_some_and(|line| line.starts_with("# GMT ")) => "adjlist",
        _ if first.starts_with("*vertices") || first.starts_with("*network") => "paj",
        _ => extension,
    };
    let has_problem_line = text.lines().find(|line| !line.starts_with('c') && !line.is_empty());
    let is_dimacs = has_problem_line.is_some_and(|line| {
        matches!(line.split_whitespace().take(5).collect::<Vec<_>>()[..], ["p", _, _, _])
    });
    let foreign = FOREIGN.iter().find(|(_, extensions, _)| extensions.contains(&extension));
    let (name, way) = match (foreign, extension) {
        (Some((name, _, reader)), _) => (
            *name,
            format!(
                "networkx: `nx.write_edgelist(nx.{reader}(FILE), \"net.csv\", delimiter=\",\")`"
            ),
        ),
        _ if is_dimacs || ["col", "clq", "dimacs"].contains(&extension) => {
            ("DIMACS", "`awk '$1 == \"e\" { print $2, $3 }' FILE > net.edges`".to_owned())
        }
        _ if first.starts_with("%%matrixmarket") => {
            ("Matrix Market", "`grep -v '^%' FILE | tail -n +2 > net.edges`".to_owned())
        }
        (_, "adjlist") => {
            ("an adjacency list", "networkx's `read_adjlist` and `write_edgelist`".to_owned())
        }
        (_, "json") => ("JSON", "networkx's `node_link_graph` and `write_edgelist`".to_owned()),
        _ => return Ok(()),
    };
    Err(Error::input(format!(
        "this is {name}, which is not read; convert it to a list of edges with {way}"
    )))
}
