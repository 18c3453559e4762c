//! The graphs that a question is asked about.

use std::io::Read;
use std::path::Path;

use itertools::Itertools;
use selfstab_base::{Error, Fail};
use selfstab_graph::{Graph, Numbering, Source};

/// One graph, a family with one graph of each size, or many graphs at once.
///
/// Rules that know machine 0, or compare the numbers of machines, are asked about every root or
/// numbering that the graph does not settle. [`numbering`](Self::numbering) changes that.
///
/// ```
/// use selfstab::{Algorithm, Graphs, Options, Params, TimeUnit, WorstTime};
///
/// let params = Params::new().graph(Graphs::load("connected")?).n(5);
/// let result = selfstab::time(&Algorithm::builtin("hsu-huang")?, &params, &[TimeUnit::Moves], &Options::new())?;
/// assert_eq!(result.worst(TimeUnit::Moves), Some(WorstTime::Exactly(15)));
/// assert_eq!(result.graphs().and_then(|graphs| graphs.count()), Some(21));
/// # Ok::<(), selfstab::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graphs(pub(crate) Source);

impl Graphs {
    /// What `--graph` takes: a family such as `cycle` or `grid:2x3`, a class (`connected`, `trees`),
    /// edges such as `0-1,1-2`, a line of graph6 such as `Bg`, or the path of a file.
    pub fn load(text: &str) -> Result<Self, Error> {
        Source::load(text).map(Self)
    }

    /// The DOT, list of edges, graph6 or sparse6 in a file.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        Source::open(path.as_ref()).map(Self)
    }

    /// The lines of graph6 or sparse6 that `reader` has. Results call them `name`.
    pub fn from_graph6(name: &str, reader: impl Read) -> Result<Self, Error> {
        Source::read_graph6(name, reader).map(Self)
    }

    /// The graph whose `edges` join positions in `nodes`. If the nodes are called 0 to n - 1, those
    /// are the numbers of their machines.
    pub fn from_edges(
        name: &str,
        nodes: &[impl AsRef<str>],
        edges: &[(usize, usize)],
    ) -> Result<Self, Error> {
        let names = || nodes.iter().map(AsRef::as_ref);
        if let Some(twice) = names().duplicates().next() {
            return Err(Error::input(format!("two nodes are called `{twice}`")));
        }
        Ok(Self(Source::one(
            name,
            Graph::named(names().map(String::from).collect(), edges.to_vec())?,
        )))
    }

    /// These single graphs together. If one of them leaves its root or its numbering open, they all do.
    pub fn list(name: &str, graphs: impl IntoIterator<Item = Self>) -> Result<Self, Error> {
        Source::list(name, &graphs.into_iter().map(|graphs| graphs.0).collect_vec()).map(Self)
    }

    /// The same, with the node called `root` as machine 0.
    pub fn rooted_at(self, root: &str) -> Result<Self, Error> {
        self.0.rooted_at(root).map(Self)
    }

    /// The same, where names from 0 to n - 1 are names like any others, and settle no numbering.
    /// That suits a graph that a library has generated.
    #[must_use]
    pub fn unnumbered(self) -> Self {
        Self(self.0.unnumbered())
    }

    /// The same, taken as they come or in every numbering.
    ///
    /// ```
    /// use selfstab::{Algorithm, Graphs, Numbering, Options, Params};
    ///
    /// let path = Graphs::load("path")?.numbering(Numbering::Every);
    /// let result = selfstab::check(&Algorithm::builtin("bfs-tree")?, &Params::new().graph(path).n(5), &Options::new())?;
    /// // An end, its neighbour, or the middle is the root.
    /// assert_eq!(result.graphs().and_then(|graphs| graphs.count()), Some(3));
    /// # Ok::<(), selfstab::Error>(())
    /// ```
    #[must_use]
    pub fn numbering(self, numbering: Numbering) -> Self {
        Self(self.0.numbering(numbering))
    }
}
