//! Where graphs come from, and how much of their numbering comes with them.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use selfstab_base::{Error, Fail, Named, unknown};
use serde::{Deserialize, Serialize};

use crate::file::Content;
use crate::list::{self, List};
use crate::numbering::Settled;
use crate::selection::Given;
use crate::{
    Class, Cover, Graph, Labelling, Numbering, Reading, Selection, edges, family, file, graph6,
};

/// What `--graph` gives, with `--root` and `--numbering`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// The name under which results show these graphs.
    pub name: String,
    /// A summary of what was read, if the graphs came from a file.
    pub reading: Option<Reading>,
    content: Content,
    /// What the graphs settle of their own numbering.
    written: Settled,
    has_root: bool,
    /// Whether they are taken as they come, if that was asked.
    is_given: Option<bool>,
}

impl Source {
    /// Only a single graph whose nodes are called 0 to n - 1 settles its numbering.
    fn new(name: &str, content: Content) -> Self {
        let written = match &content {
            Content::One(graph) if graph.is_numbered() => Settled::Everything,
            _ => Settled::Nothing,
        };
        Self {
            name: name.to_owned(),
            reading: None,
            content,
            written,
            has_root: false,
            is_given: None,
        }
    }

    /// A family or a class by its name, a list of edges, a line of graph6, or else the file at this path.
    pub fn load(text: &str) -> Result<Self, Error> {
        let path = Path::new(text);
        if !path.exists() {
            // A result writes a graph as `0-1,1-2 (graph6 Bg)`.
            if let Some((edges, _)) = text.split_once(" (graph6 ") {
                return Self::load(edges);
            }
            let line = text.strip_prefix("graph6 ").unwrap_or(text).trim();
            if !line.is_empty() && graph6::is_meant(line) {
                let graph = Graph::from_graph6(line);
                let graph = graph.map_err(|error| error.at(format!("`{line:.40}` as graph6")))?;
                return Ok(Self::one(line, graph).unnumbered());
            }
        }
        let named = match (Class::parse(text), family::shaped(text)) {
            _ if family::SIZED.contains(&text) => Some(Content::Sized(None)),
            (Ok(class), _) => Some(Content::Class(class)),
            (_, shaped) => shaped.transpose()?.map(|graph| Content::One(graph.into())),
        };
        match named {
            Some(_) if path.is_file() => Err(Error::input(format!(
                "`{text}` is a built-in graph and a file; write `./{text}` for the file, or rename it"
            ))),
            Some(content) => Ok(Self { written: Settled::UsualRoot, ..Self::new(text, content) }),
            None if path.exists() || text.contains(['.', '/', '\\']) => Self::open(path),
            None if edges::is_inline(text) => Ok(Self::one(text, edges::inline(text)?)),
            None => Err(family::misspelt(text).unwrap_or_else(|| {
                let classes = Class::ALL.iter().map(|class| class.name());
                unknown(
                    "graph",
                    text,
                    family::SIZED.into_iter().chain(family::SHAPED).chain(classes),
                )
            })),
        }
    }

    /// The graphs in the file or the pipe at `path`.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (content, reading) = file::read(path)?;
        Ok(Self { reading: Some(reading), ..Self::new(&path.display().to_string(), content) })
    }

    /// The lines of graph6 or sparse6 that `reader` has.
    pub fn read_graph6(name: &str, reader: impl std::io::Read) -> Result<Self, Error> {
        let (content, reading) = file::read_list(name, reader)?;
        Ok(Self { reading: Some(reading), ..Self::new(name, content) })
    }

    /// Every graph of `class`.
    pub fn class(class: Class) -> Self {
        Self::new(class.name(), Content::Class(class))
    }

    /// A single graph, which results call `name`.
    pub fn one(name: &str, graph: Graph) -> Self {
        Self::new(name, Content::One(graph.into()))
    }

    /// These single graphs together. Of their numberings, as much is settled as each of them settles.
    pub fn list(name: &str, sources: &[Self]) -> Result<Self, Error> {
        let only = |source: &Self| {
            let graph = source.only().map(Arc::unwrap_or_clone);
            graph.ok_or_else(|| Error::input(format!("`{}` is not a single graph", source.name)))
        };
        let list = sources.iter().map(only).process_results(|graphs| List::of(graphs))??;
        let written = sources.iter().map(Self::settled).min().unwrap_or(Settled::Nothing);
        let has_root = sources.iter().all(|source| source.has_root);
        Ok(Self { written, has_root, ..Self::new(name, Content::List(list.into())) })
    }

    /// Makes the node called `root` machine 0 in each graph, as `--root` does.
    pub fn rooted_at(self, root: &str) -> Result<Self, Error> {
        // To move the root changes the other numbers too, in a way that the user has not written.
        let stays = self.written == Settled::Everything && self.is_root(root);
        let content = match self.content {
            Content::Sized(_) => Content::Sized(Some(root.to_owned())),
            Content::One(graph) => Content::One(graph.rooted_at(root)?.into()),
            Content::List(graphs) => {
                Content::List(Arc::unwrap_or_clone(graphs).rooted_at(root)?.into())
            }
            Content::Class(class) => {
                return Err(Error::input(format!("`{class}` tries every root, so it takes none")));
            }
        };
        let written = if stays { Settled::Everything } else { Settled::Root };
        Ok(Self { content, written, has_root: true, ..self })
    }

    fn is_root(&self, name: &str) -> bool {
        match &self.content {
            Content::One(graph) => graph.name(0) == name,
            Content::List(graphs) => {
                (0..graphs.len()).all(|index| graphs.get(index).name(0) == name)
            }
            Content::Sized(_) | Content::Class(_) => false,
        }
    }

    /// Treats the names 0 to n - 1 as mere names, so that they do not settle the numbering.
    pub fn unnumbered(self) -> Self {
        Self { written: if self.has_root { Settled::Root } else { Settled::Nothing }, ..self }
    }

    /// Chooses which numberings a question covers, as `--numbering` does.
    pub fn numbering(self, numbering: Numbering) -> Self {
        Self { is_given: Some(numbering == Numbering::Given), ..self }
    }

    /// Takes each graph in its given numbering, unless every numbering was asked for.
    pub fn given_by_default(self) -> Self {
        Self { is_given: self.is_given.or(Some(true)), ..self }
    }

    /// Makes a question cover the roots or numberings that `cover` names, as an earlier result did.
    pub fn covering(self, cover: Cover) -> Self {
        let has_root = cover == Cover::EveryNumberingWithRoot;
        Self { is_given: Some(!cover.renumbers()), has_root, ..self }
    }

    fn settled(&self) -> Settled {
        match self.is_given {
            None => self.written,
            Some(true) => Settled::Everything,
            Some(false) if self.has_root => Settled::Root,
            Some(false) => Settled::Nothing,
        }
    }

    /// What a question covers of each graph, for a file of this `labelling`. It is none for a whole
    /// class, and for rules that tell no numberings apart.
    pub fn cover(&self, labelling: Labelling) -> Option<Cover> {
        let is_whole = matches!(self.content, Content::Class(_)) && self.is_given != Some(true);
        self.settled().cover(labelling).filter(|_| !is_whole)
    }

    /// Whether the number of nodes is still to be chosen.
    pub fn needs_size(&self) -> bool {
        matches!(self.content, Content::Sized(_) | Content::Class(_))
    }

    /// The graph as it comes, if it is a single one of a given size.
    pub fn only(&self) -> Option<Arc<Graph>> {
        self.nodes()?;
        self.select(0, Labelling::Unlabelled).ok()?.only()
    }

    /// Whether it is a class, or a list of several. The numberings of one graph do not count.
    pub fn is_many(&self) -> bool {
        matches!(&self.content, Content::Class(_))
            || matches!(&self.content, Content::List(graphs) if graphs.len() > 1)
    }

    /// The number of nodes, if that is chosen and the same for all graphs.
    pub fn nodes(&self) -> Option<usize> {
        match &self.content {
            Content::One(graph) => Some(graph.nodes()),
            Content::List(graphs) => graphs.nodes,
            Content::Sized(_) | Content::Class(_) => None,
        }
    }

    /// A text that differs for any two sources that give a file of this `labelling` different graphs.
    /// Stored results are keyed by it. It names the cover where that is not the graphs' own: a whole
    /// class, and any other graphs as they come.
    pub fn key(&self, labelling: Labelling) -> String {
        let is_class = matches!(self.content, Content::Class(_));
        let cover = self.cover(labelling).filter(|cover| is_class || cover.renumbers());
        let cover = cover.map_or(String::new(), |cover| format!("{cover}: "));
        match &self.content {
            Content::Sized(root) => {
                format!("{cover}{} {}", self.name, root.as_deref().unwrap_or_default())
            }
            Content::Class(class) => cover + class.name(),
            Content::One(graph) => cover + &list::key(&graph.to_graph6(), graph),
            Content::List(graphs) => cover + graphs.key(),
        }
    }

    /// The graphs for a file of this `labelling`, with so many `nodes` if it [needs](Self::needs_size) that.
    pub fn select(&self, nodes: i64, labelling: Labelling) -> Result<Selection, Error> {
        let nodes = usize::try_from(nodes)
            .map_err(|_| Error::input(format!("no graph has {nodes} nodes")))?;
        let cover = self.cover(labelling);
        let given = match &self.content {
            Content::Sized(root) => {
                let graph = family::sized(&self.name, nodes)?;
                Given::One(root.iter().try_fold(graph, |graph, root| graph.rooted_at(root))?.into())
            }
            Content::Class(class) => {
                let labelling = if cover.is_some() { Labelling::Unlabelled } else { labelling };
                class.admit(nodes, labelling)?;
                Given::Class(*class, nodes, labelling, Arc::default())
            }
            Content::One(graph) => Given::One(graph.clone()),
            Content::List(graphs) => Given::List(graphs.clone()),
        };
        let size = if self.needs_size() { format!(" with {nodes} nodes") } else { String::new() };
        Selection::new(given, cover).map_err(|error| error.at(format!("{}{size}", self.name)))
    }
}
