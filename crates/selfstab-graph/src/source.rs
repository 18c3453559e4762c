//! Where graphs come from, and which of them a question is about.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use selfstab_base::{Error, Fail, Named, text, unknown};
use selfstab_budget::Budget;
use serde::{Deserialize, Serialize};

use crate::class::Small;
use crate::{Class, Graph, Labelling, dot, edges, family, graph6};

const MAX_FILE_BYTES: u64 = 16 << 20;

/// What `--graph` gives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// What results call it.
    pub name: String,
    content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Content {
    /// The family of this name, with the node that is to be its root.
    Sized(Option<String>),
    Class(Class),
    One(Arc<Graph>),
    List(Arc<[Graph]>),
}

impl Source {
    /// A family or a class by its name, a list of edges, or else the file at this path.
    pub fn load(text: &str) -> Result<Self, Error> {
        let path = Path::new(text);
        let content = if family::SIZED.contains(&text) {
            Content::Sized(None)
        } else if let Ok(class) = Class::parse(text) {
            Content::Class(class)
        } else if let Some(graph) = family::shaped(text) {
            Content::One(graph?.into())
        } else if path.exists() || text.contains(['.', '/', '\\']) {
            return Self::open(path);
        } else if text.contains(',')
            || text.contains('-') && selfstab_base::did_you_mean(text, family::SIZED).is_none()
        {
            Content::One(edges::inline(text)?.into())
        } else {
            let classes = Class::ALL.iter().map(|it| it.name());
            return Err(unknown(
                "graph",
                text,
                family::SIZED.into_iter().chain(family::SHAPED).chain(classes),
            ));
        };
        Ok(Self { name: text.to_owned(), content })
    }

    /// The file at `path`, whose extension says its format.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (name, too_long) = (
            path.display().to_string(),
            Error::input("the file is larger than the limit of 16 MiB"),
        );
        let text = text::read(path, MAX_FILE_BYTES, too_long)?;
        let content = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("dot" | "gv") => dot::read(&text).map(|it| Content::One(it.into())),
            Some("edges" | "edgelist" | "txt" | "csv" | "tsv") => {
                edges::file(&text).map(|it| Content::One(it.into()))
            }
            Some("g6" | "graph6") => graph6::list(&text).map(|it| Content::List(it.into())),
            _ => Err(Error::input("name the file .dot, .gv, .edges or .g6, to say its format")),
        };
        Ok(Self { content: content.map_err(|error| error.at(&name))?, name })
    }

    /// The lines of graph6 that `reader` has.
    pub fn read_graph6(name: &str, reader: impl std::io::Read) -> Result<Self, Error> {
        let too_long = Error::input("there is more than the limit of 16 MiB");
        let graphs = text::read_from(reader, Path::new(name), MAX_FILE_BYTES, too_long)?;
        Ok(Self::list(name, graph6::list(&graphs).map_err(|error| error.at(name))?))
    }

    /// One graph.
    pub fn one(name: &str, graph: Graph) -> Self {
        Self { name: name.to_owned(), content: Content::One(graph.into()) }
    }

    /// These graphs, of which there is at least one, as they are.
    pub fn list(name: &str, graphs: Vec<Graph>) -> Self {
        Self { name: name.to_owned(), content: Content::List(graphs.into()) }
    }

    /// The same graphs, each with the node called `root` as its node 0.
    pub fn rooted_at(self, root: &str) -> Result<Self, Error> {
        let content = match &self.content {
            Content::Sized(_) => Content::Sized(Some(root.to_owned())),
            Content::One(graph) => Content::One(graph.rooted_at(root)?.into()),
            Content::List(graphs) => {
                Content::List(graphs.iter().map(|it| it.rooted_at(root)).collect::<Result<_, _>>()?)
            }
            Content::Class(class) => {
                return Err(Error::input(format!("`{class}` tries every root, so it takes none")));
            }
        };
        Ok(Self { content, ..self })
    }

    /// Whether the number of nodes is still to be chosen.
    pub fn needs_size(&self) -> bool {
        matches!(self.content, Content::Sized(_) | Content::Class(_))
    }

    /// The graph, if it is a single one of a given size.
    pub fn only(&self) -> Option<Graph> {
        self.nodes()?;
        self.select(0, Labelling::Labelled).ok()?.only().map(Arc::unwrap_or_clone)
    }

    /// Whether it is a class, or a list of several.
    pub fn is_many(&self) -> bool {
        matches!(&self.content, Content::Class(_))
            || matches!(&self.content, Content::List(graphs) if graphs.len() > 1)
    }

    /// The number of nodes, if that is chosen and the same for all graphs.
    pub fn nodes(&self) -> Option<usize> {
        match &self.content {
            Content::One(graph) => Some(graph.nodes()),
            Content::List(graphs) => {
                Some(graphs[0].nodes()).filter(|&it| graphs.iter().all(|g| g.nodes() == it))
            }
            Content::Sized(_) | Content::Class(_) => None,
        }
    }

    /// A text that differs for any two sources of different graphs. Stored results are keyed by it.
    pub fn key(&self) -> String {
        let of = |it: &Graph| format!("{} {};", it.to_graph6(), it.names().join("\n"));
        match &self.content {
            Content::Sized(root) => {
                format!("{} {}", self.name, root.as_deref().unwrap_or_default())
            }
            Content::Class(class) => class.to_string(),
            Content::One(graph) => of(graph),
            Content::List(graphs) => {
                ["given ".to_owned()].into_iter().chain(graphs.iter().map(of)).collect()
            }
        }
    }

    /// The graphs for a file of this `labelling`, with so many `nodes` if it [needs](Self::needs_size) that.
    pub fn select(&self, nodes: i64, labelling: Labelling) -> Result<Selection, Error> {
        let nodes = usize::try_from(nodes)
            .map_err(|_| Error::input(format!("no graph has {nodes} nodes")))?;
        Ok(match &self.content {
            Content::Sized(root) => {
                let graph = family::sized(&self.name, nodes)?;
                Selection(Members::One(
                    root.iter().try_fold(graph, |it, root| it.rooted_at(root))?.into(),
                ))
            }
            Content::Class(class) => {
                class.admit(nodes, labelling)?;
                Selection(Members::Class(*class, nodes, labelling, Arc::default()))
            }
            Content::One(graph) => Selection(Members::One(graph.clone())),
            Content::List(graphs) => Selection(Members::List(graphs.clone())),
        })
    }
}

/// The graphs that one question is about. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Selection(Members);

#[derive(Clone, Debug)]
enum Members {
    One(Arc<Graph>),
    List(Arc<[Graph]>),
    /// A class is listed when it is first needed.
    Class(Class, usize, Labelling, Arc<OnceLock<Vec<Small>>>),
}

impl Selection {
    /// The one graph, unless this is a class or a list of several.
    pub fn only(&self) -> Option<Arc<Graph>> {
        match &self.0 {
            Members::One(graph) => Some(graph.clone()),
            Members::List(graphs) if graphs.len() == 1 => Some(graphs[0].clone().into()),
            _ => None,
        }
    }

    /// For a class or a list, even of one: what counts as the same graph.
    pub fn kind(&self) -> Option<&'static str> {
        match &self.0 {
            Members::One(_) => None,
            Members::List(_) => Some("given"),
            Members::Class(_, _, labelling, _) => Some(labelling.name()),
        }
    }

    /// The class, if it is one.
    pub fn class(&self) -> Option<Class> {
        if let Members::Class(class, ..) = self.0 { Some(class) } else { None }
    }

    /// A graph that is among them, but perhaps for its numbering. It takes no listing.
    pub fn sample(&self) -> Arc<Graph> {
        match &self.0 {
            Members::Class(_, nodes, ..) => Graph::line(*nodes, false).into(),
            _ => self.get(0),
        }
    }

    /// How many graphs there are. For a class, this lists them.
    pub fn list(&self, budget: &Budget) -> Result<usize, Error> {
        if let Members::Class(class, nodes, labelling, listed) = &self.0
            && listed.get().is_none()
        {
            listed.set(class.members(*nodes, *labelling, budget)?).ok();
        }
        Ok(self.count().unwrap_or(0))
    }

    /// How many graphs there are, if they have been [listed](Self::list).
    pub fn count(&self) -> Option<usize> {
        match &self.0 {
            Members::One(_) => Some(1),
            Members::List(graphs) => Some(graphs.len()),
            Members::Class(.., listed) => listed.get().map(Vec::len),
        }
    }

    /// One of the graphs that have been [listed](Self::list).
    pub fn get(&self, index: usize) -> Arc<Graph> {
        match &self.0 {
            Members::One(graph) => graph.clone(),
            Members::List(graphs) => graphs[index].clone().into(),
            Members::Class(.., listed) => {
                listed.get().map_or(&[][..], Vec::as_slice)[index].to_graph().into()
            }
        }
    }
}
