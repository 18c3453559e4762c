//! Which roots or numberings of a graph a question covers, and the numberings themselves.
//!
//! A numbering that the user did not write is never assumed. What a file can tell of its machines'
//! numbers, and the graph does not settle, is tried in every way.

use itertools::Itertools;
use selfstab_base::named;
use serde::{Deserialize, Serialize};

use crate::{Graph, Labelling, symmetry};

/// The most numberings of a question, over all its graphs.
pub(crate) const MAX_NUMBERINGS: usize = 2_000_000;

/// How the nodes of a graph get the numbers of machines, in place of the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Numbering {
    /// Only the numbering in which the graph is given. The result says nothing of other roots or
    /// numberings.
    Given,
    /// Every numbering that the rules can tell apart. A root that was named stays machine 0.
    Every,
}

named!(Numbering, "numbering", { Given => "given", Every => "every" });

/// How much of a graph's numbering is taken as it comes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Settled {
    Nothing,
    /// Machine 0 of a family. That settles the root of a rooted file, and nothing for a labelled one.
    UsualRoot,
    /// A root that the user has named.
    Root,
    Everything,
}

impl Settled {
    /// What is covered for a file of this `labelling`, unless it cannot tell numberings apart.
    pub fn cover(self, labelling: Labelling) -> Option<Cover> {
        Some(match (labelling, self) {
            (Labelling::Unlabelled, _) => return None,
            (Labelling::Rooted, Self::Nothing) => Cover::EveryRoot,
            (Labelling::Rooted, _) => Cover::OneRoot,
            (Labelling::Labelled, Self::Nothing | Self::UsualRoot) => Cover::EveryNumbering,
            (Labelling::Labelled, Self::Root) => Cover::EveryNumberingWithRoot,
            (Labelling::Labelled, Self::Everything) => Cover::OneNumbering,
        })
    }
}

/// What a question covers of each graph, where the rules can tell some numberings apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cover {
    /// Only the graph's node 0 is tried as the root.
    OneRoot,
    /// Only the numbering in which the graph is given is tried.
    OneNumbering,
    /// Every node is tried as the root.
    EveryRoot,
    /// Every numbering is tried.
    EveryNumbering,
    /// Every numbering in which node 0 keeps its number is tried.
    EveryNumberingWithRoot,
}

named!(Cover, "numbering", {
    OneRoot => "one-root",
    OneNumbering => "one-numbering",
    EveryRoot => "every-root",
    EveryNumbering => "every-numbering",
    EveryNumberingWithRoot => "every-numbering-with-root",
});

impl Cover {
    /// What is covered when a graph is taken in its given numbering. It is `None` for unlabelled
    /// rules, to which the numbering makes no difference.
    pub fn as_given(labelling: Labelling) -> Option<Self> {
        Settled::Everything.cover(labelling)
    }

    /// Whether it covers more than the graph as it comes.
    pub fn renumbers(self) -> bool {
        !matches!(self, Self::OneRoot | Self::OneNumbering)
    }

    /// Such as "at every root", to follow the name of a graph.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::OneRoot => "at one root",
            Self::OneNumbering => "in one numbering",
            Self::EveryRoot => "at every root",
            Self::EveryNumbering => "in every numbering",
            Self::EveryNumberingWithRoot => "in every numbering that keeps the root",
        }
    }
}

/// The numberings of a graph, up to its automorphisms: those in which each node of its
/// [forest](symmetry::forest) has a greater number than its parent. They are counted, and never listed.
///
/// Node by node, each tree chooses its numbers from those that its parent has left, and gives its
/// own root the least. So a numbering is a sequence of choices, which are the digits of its index.
#[derive(Debug)]
pub(crate) struct Numberings {
    /// Each node's parent, and the number of nodes in the tree below it, itself included.
    forest: Vec<(Option<u16>, u16)>,
    /// How many nodes keep their numbers: the root, or none.
    kept: usize,
}

impl Numberings {
    pub fn of(graph: &Graph, keeps_root: bool) -> Self {
        let parents = symmetry::forest(graph, keeps_root);
        let mut forest =
            parents.iter().map(|parent| (parent.map(|node| node as u16), 1)).collect_vec();
        for (node, parent) in parents.into_iter().enumerate().rev() {
            parent.into_iter().for_each(|parent| forest[parent].1 += forest[node].1);
        }
        Self { forest, kept: keeps_root.into() }
    }

    /// Each node that is not kept, with its parent, and the size of its tree. The parent of the
    /// forest's roots is the number of nodes.
    fn trees(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        let trees = self.forest.iter().enumerate().skip(self.kept);
        trees.map(|(node, &(parent, size))| {
            (node, parent.map_or(self.forest.len(), usize::from), size.into())
        })
    }

    /// How many there are, or `usize::MAX` if that is past counting.
    pub fn count(&self) -> usize {
        let mut left = self.forest.iter().map(|&(_, size)| usize::from(size) - 1).collect_vec();
        left.push(self.forest.len() - self.kept);
        self.trees().fold(1, |count, (_, parent, size)| {
            left[parent] -= size;
            count.saturating_mul(binomial(left[parent] + size, size))
        })
    }

    /// Each node's number in the numbering at `index`.
    pub fn get(&self, mut index: usize) -> Vec<usize> {
        let nodes = self.forest.len();
        let (mut numbers, mut left) = (vec![0; nodes], vec![Vec::new(); nodes]);
        left.push((self.kept..nodes).collect());
        for (node, parent, size) in self.trees() {
            let ways = binomial(left[parent].len(), size);
            left[node] = take_subset(&mut left[parent], size, index % ways);
            numbers[node] = left[node].remove(0);
            index /= ways;
        }
        numbers
    }
}

/// Takes from `pool` its subset of this `size` that has `index` in lexicographic order.
fn take_subset(pool: &mut Vec<usize>, size: usize, mut index: usize) -> Vec<usize> {
    let (mut taken, mut later) = (Vec::new(), pool.len());
    pool.retain(|&number| {
        later -= 1;
        let with_it = (size - taken.len()).checked_sub(1).map_or(0, |more| binomial(later, more));
        let rest = index.checked_sub(with_it).inspect(|&rest| index = rest);
        taken.extend(rest.is_none().then_some(number));
        rest.is_some()
    });
    taken
}

/// The ways to choose `some` of `all`, or `usize::MAX` if that is past counting.
fn binomial(all: usize, some: usize) -> usize {
    let Some(others) = all.checked_sub(some) else { return 0 };
    let next = |ways: usize, chosen| Some(ways.checked_mul(all - chosen)? / (chosen + 1));
    (0..some.min(others)).try_fold(1, next).unwrap_or(usize::MAX)
}
