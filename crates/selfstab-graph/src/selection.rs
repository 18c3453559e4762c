//! The graphs that one question is about: those that were given, or each of their roots or numberings.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use selfstab_base::{Budget, Error, Fail};
use serde::{Deserialize, Serialize};

use crate::class::Small;
use crate::list::List;
use crate::numbering::{MAX_NUMBERINGS, Numberings};
use crate::{Class, Cover, Graph, Labelling, Metric, Shape, symmetry};

/// The graphs that one question is about. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Selection {
    given: Given,
    cover: Option<Cover>,
    /// Unless the graphs are taken as they come.
    variants: Option<Arc<Variants>>,
    /// Unless it has them all.
    part: Option<Arc<Part>>,
}

/// The graphs of one shape, among those of a selection.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    shape: Shape,
    first: Arc<Graph>,
    /// Their positions in the whole selection. They are listed when first needed.
    #[serde(skip)]
    members: OnceLock<Vec<u32>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Given {
    One(Arc<Graph>),
    List(Arc<List>),
    /// A class is listed when it is first needed.
    Class(Class, usize, Labelling, Arc<OnceLock<Vec<Small>>>),
}

#[derive(Debug)]
enum Variants {
    /// A graph's index and a node, for each orbit of each graph. They are listed when first needed.
    Roots(OnceLock<Vec<(u32, u32)>>),
    /// Those of each graph, after their count up to and including that graph.
    Numberings(Vec<(usize, Numberings)>),
}

impl Given {
    fn count(&self) -> Option<usize> {
        match self {
            Self::One(_) => Some(1),
            Self::List(graphs) => Some(graphs.len()),
            Self::Class(.., listed) => listed.get().map(Vec::len),
        }
    }

    fn get(&self, index: usize) -> Arc<Graph> {
        match self {
            Self::One(graph) => graph.clone(),
            Self::List(graphs) => graphs.get(index).into(),
            Self::Class(.., listed) => {
                listed.get().map_or(&[][..], Vec::as_slice)[index].to_graph().into()
            }
        }
    }

    fn iter(&self) -> impl Iterator<Item = Arc<Graph>> {
        (0..self.count().unwrap_or(0)).map(|index| self.get(index))
    }

    fn numberings(&self, keeps_root: bool) -> Result<Variants, Error> {
        let (mut all, mut count) = (Vec::new(), 0_usize);
        for graph in self.iter() {
            let own = Numberings::of(&graph, keeps_root);
            count = count.saturating_add(own.count());
            if count > MAX_NUMBERINGS {
                return Err(Error::input(
                    "the rules may depend on the numbers of machines, and there are more numberings \
                     than the limit of 2,000,000; `--numbering given` takes the nodes as they come, \
                     and says nothing of other numberings",
                ));
            }
            all.push((count, own));
        }
        Ok(Variants::Numberings(all))
    }

    fn roots(&self, budget: &Budget) -> Result<Vec<(u32, u32)>, Error> {
        let (mut all, mut memory) = (Vec::new(), budget.reserve_aside(0)?);
        for (index, graph) in (0..).zip(self.iter()) {
            budget.progress("listing roots", index.into(), self.count().map(|all| all as u64))?;
            all.extend(symmetry::roots(&graph).into_iter().map(|root| (index, root as u32)));
            memory.resize(2 * size_of_val(&all[..]) as u64)?;
        }
        Ok(all)
    }
}

impl Selection {
    /// What `cover` makes of the `given` graphs. Too many numberings are refused.
    pub(crate) fn new(given: Given, cover: Option<Cover>) -> Result<Self, Error> {
        let variants = match cover {
            None | Some(Cover::OneRoot | Cover::OneNumbering) => None,
            Some(Cover::EveryRoot) => Some(Variants::Roots(OnceLock::new())),
            Some(Cover::EveryNumbering) => Some(given.numberings(false)?),
            Some(Cover::EveryNumberingWithRoot) => Some(given.numberings(true)?),
        };
        Ok(Self { given, cover, variants: variants.map(Arc::new), part: None })
    }

    /// A selection for each combination of values that `metrics` take on its graphs, rising.
    pub fn split(&self, metrics: &[Metric], budget: &Budget) -> Result<Vec<Self>, Error> {
        let mut parts = BTreeMap::<Vec<i64>, Vec<u32>>::new();
        let count = self.list_whole(budget)?;
        for index in 0..count {
            budget.progress("sorting graphs", index as u64, Some(count as u64))?;
            let graph = self.in_whole(index);
            let values = metrics.iter().map(|metric| metric.of(&graph)).collect();
            parts.entry(values).or_default().push(index as u32);
        }
        let part = |members: Vec<u32>| {
            let first = self.in_whole(members[0] as usize);
            let shape = Shape::of(&first, metrics);
            self.clone().within(Some(Part { shape, first, members: members.into() }))
        };
        Ok(parts.into_values().map(part).collect())
    }

    /// The same graphs, or only a `part` into which they have been [split](Self::split).
    #[must_use]
    pub fn within(self, part: Option<Part>) -> Self {
        Self { part: part.map(Arc::new), ..self }
    }

    /// The part that it is of a whole, if it is one.
    pub fn part(&self) -> Option<&Part> {
        self.part.as_deref()
    }

    /// What its graphs have in common because they are a part. For a whole that is nothing.
    pub fn shape(&self) -> Shape {
        self.part().map(|part| part.shape.clone()).unwrap_or_default()
    }

    /// The one graph, unless this is a class, a list of several, or every root or numbering.
    pub fn only(&self) -> Option<Arc<Graph>> {
        self.only_given().filter(|_| self.variants.is_none())
    }

    /// The graph that was given, if that is a single one, however many numberings of it are covered.
    pub fn only_given(&self) -> Option<Arc<Graph>> {
        let is_one = !matches!(self.given, Given::Class(..)) && self.given.count() == Some(1);
        is_one.then(|| self.given.get(0))
    }

    /// The graphs as they come. Those of a class must have been [listed](Self::list).
    pub fn given(&self) -> impl Iterator<Item = Arc<Graph>> {
        let shape = self.shape();
        self.given.iter().filter(move |graph| shape.fits(graph))
    }

    /// The graphs of the whole, as they come, that are outside this part.
    pub fn others(&self) -> impl Iterator<Item = Arc<Graph>> {
        let outside = |part: &Arc<Part>| {
            let shape = part.shape.clone();
            self.given.iter().filter(move |graph| !shape.fits(graph))
        };
        self.part.iter().flat_map(outside)
    }

    /// What is covered of each given graph. It is none for a whole class, and for unlabelled rules.
    pub fn cover(&self) -> Option<Cover> {
        self.cover
    }

    /// How the graphs are counted: as `unlabelled`, `rooted` or `labelled` graphs, or just as
    /// `given`. It is `None` for a single graph in its given numbering.
    pub fn kind(&self) -> Option<&'static str> {
        match (self.variants.as_deref(), &self.given) {
            (Some(Variants::Roots(_)), _) => Some(Labelling::Rooted.name()),
            (Some(Variants::Numberings(_)), _) => Some(Labelling::Labelled.name()),
            (None, Given::One(_)) => None,
            (None, Given::Class(_, _, labelling, _)) if self.cover.is_none() => {
                Some(labelling.name())
            }
            (None, _) => Some("given"),
        }
    }

    /// The class of graphs, if the question covers a whole class.
    pub fn class(&self) -> Option<Class> {
        match self.given {
            Given::Class(class, ..) if self.cover.is_none() => Some(class),
            _ => None,
        }
    }

    /// A graph that is among them, but perhaps for its numbering. It takes no listing.
    pub fn sample(&self) -> Arc<Graph> {
        match (self.part(), &self.given) {
            (Some(part), _) => part.first.clone(),
            (_, Given::Class(_, nodes, ..)) => Graph::line(*nodes, false).into(),
            (_, given) => given.get(0),
        }
    }

    /// How many graphs there are. For a class, and for every root, this lists them.
    pub fn list(&self, budget: &Budget) -> Result<usize, Error> {
        let whole = self.list_whole(budget)?;
        if let Some(part) = self.part().filter(|part| part.members.get().is_none()) {
            let parts = self.split(&part.shape.metrics(), budget)?;
            let same = parts.iter().filter_map(Self::part).find(|other| other.shape == part.shape);
            _ = part
                .members
                .set(same.and_then(|same| same.members.get().cloned()).unwrap_or_default());
        }
        Ok(self.count().unwrap_or(whole))
    }

    /// How many graphs there are, if they have been [listed](Self::list).
    pub fn count(&self) -> Option<usize> {
        self.part().map_or(self.count_whole(), |part| part.members.get().map(Vec::len))
    }

    /// One of the graphs that have been [listed](Self::list).
    pub fn get(&self, index: usize) -> Arc<Graph> {
        let position = |part: &Part| part.members.get().map_or(&[][..], Vec::as_slice)[index];
        self.in_whole(self.part().map_or(index, |part| position(part) as usize))
    }

    fn list_whole(&self, budget: &Budget) -> Result<usize, Error> {
        match (self.variants.as_deref(), &self.given) {
            _ if self.count_whole().is_some() => {}
            (Some(Variants::Roots(roots)), given) => _ = roots.set(given.roots(budget)?),
            (_, Given::Class(class, nodes, labelling, listed)) => {
                _ = listed.set(class.members(*nodes, *labelling, budget)?)
            }
            _ => {}
        }
        Ok(self.count_whole().unwrap_or(0))
    }

    fn count_whole(&self) -> Option<usize> {
        match self.variants.as_deref() {
            None => self.given.count(),
            Some(Variants::Roots(roots)) => roots.get().map(Vec::len),
            Some(Variants::Numberings(all)) => all.last().map(|(count, _)| *count),
        }
    }

    fn in_whole(&self, index: usize) -> Arc<Graph> {
        match self.variants.as_deref() {
            None => self.given.get(index),
            Some(Variants::Roots(roots)) => {
                let (graph, root) = roots.get().map_or(&[][..], Vec::as_slice)[index];
                self.given.get(graph as usize).with_root(root as usize).into()
            }
            Some(Variants::Numberings(all)) => {
                let graph = all.partition_point(|(count, _)| *count <= index);
                let before = graph.checked_sub(1).map_or(0, |before| all[before].0);
                self.given.get(graph).renumbered(&all[graph].1.get(index - before)).into()
            }
        }
    }
}
