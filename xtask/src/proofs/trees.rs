//! Builds the sawtooth of docs/methods/bounds.md: 256 trees that favour one probe in each period.
//!
//! The probe is followed from its first stride down, and a node is cut only when its halves would
//! no longer fit that probe. Coq follows the probe again through the finished trees.

use std::collections::BTreeMap;

use super::Generated;
use super::syntax::{self, list};

const TREES: i64 = 256;
const SHORTEST: i64 = 28_346_342;
const FIRST_STRIDE: i64 = 37_795_000;
/// The probe is followed down to this stride. What it covers after that is too little to matter.
const LAST_STRIDE: i64 = 4000;

/// By width, how many nodes there are; or else the width of one child.
type ByWidth = BTreeMap<i64, i64>;

struct Tree {
    length: i64,
    /// The nodes that are not cut yet, and how the others were.
    uncut: ByWidth,
    cuts: ByWidth,
    /// The probe crosses in this many hops, as long as it leaves with a stride of at least `low`.
    hops: i64,
    low: i64,
    /// The stride with which it left this tree one period earlier.
    last: i64,
}

impl Tree {
    /// The uncut nodes and the further cuts, once no node is wider than twice `stride`. One child
    /// is a multiple of the stride, unless the other would then have cost a hop a period earlier.
    fn refined(&self, stride: i64) -> (ByWidth, ByWidth) {
        let (mut nodes, mut cuts) = (self.uncut.clone(), ByWidth::new());
        while let Some(widest) = nodes.last_entry().filter(|widest| *widest.key() > 2 * stride) {
            let (width, count) = widest.remove_entry();
            let fitting = width / (2 * stride) * stride;
            let child = if width - fitting <= self.last { fitting } else { width / 2 };
            cuts.insert(width, child);
            for part in [child, width - child] {
                *nodes.entry(part).or_default() += count;
            }
        }
        (nodes, cuts)
    }

    /// Takes the probe across, and gives the stride that it has left, unless that is too short.
    fn cross(&mut self, stride: i64) -> Option<i64> {
        while stride - self.hops < self.low {
            let left = Some(stride - self.hops).filter(|&left| left >= LAST_STRIDE)?;
            let (nodes, cuts) = self.refined(left);
            let pieces = |width: i64| if width > left { 2 } else { 1 };
            let hops: i64 = nodes.iter().map(|(&width, count)| count * pieces(width)).sum();
            if hops <= self.hops {
                let longest_piece = |&width: &i64| (width + pieces(width) - 1) / pieces(width);
                self.low = nodes.keys().map(longest_piece).fold(0, i64::max);
                self.cuts.extend(cuts);
                self.uncut = nodes;
                break;
            }
            self.hops = hops;
        }
        self.last = stride - self.hops;
        Some(self.last)
    }

    /// The cuts that are not in the middle, widest first, as (least width, greatest width, child).
    fn rules(&self) -> String {
        let (mut rules, mut previous) = (Vec::<[i64; 3]>::new(), 0);
        for (&width, &child) in &self.cuts {
            match rules.last_mut() {
                Some([_, high, same]) if (*high, *same) == (previous, child) => *high = width,
                _ if child != width / 2 => rules.push([width, width, child]),
                _ => {}
            }
            previous = width;
        }
        list(rules.iter().rev().map(|[low, high, child]| format!("({low},{high},{child})")))
    }
}

fn sawtooth() -> Vec<Tree> {
    let tree = |number: i64| {
        let length = SHORTEST + (FIRST_STRIDE - number - 1 - SHORTEST) % TREES;
        let (uncut, cuts) = ([(length, 1)].into(), ByWidth::new());
        Tree { length, uncut, cuts, hops: 1, low: length, last: FIRST_STRIDE }
    };
    let (mut trees, mut stride) = (Vec::from_iter((0..TREES).map(tree)), FIRST_STRIDE);
    loop {
        // Of the periods in which no number of hops changes, only the last has to be followed.
        let hops: i64 = trees.iter().map(|tree| tree.hops).sum();
        let low = trees.iter().map(|tree| tree.low).fold(0, i64::max);
        stride -= ((stride - low) / hops - 1).max(0) * hops;
        match trees.iter_mut().try_fold(stride, |stride, tree| tree.cross(stride)) {
            Some(left) => stride = left,
            None => return trees,
        }
    }
}

pub fn file() -> Generated {
    let about = "One period of 256 trees, whose lengths form a falling sawtooth. Each has its length and \
                 some rules (a, b, x): a node of width a to b has a child of width x. All other nodes \
                 are halved.";
    let rows = sawtooth().into_iter().map(|tree| format!("  ({}, {})", tree.length, tree.rules()));
    let definition = format!(
        "Import ListNotations.\n\nDefinition sawtooth : list (Z * list (Z * Z * Z)) := [\n{}].\n",
        Vec::from_iter(rows).join(";\n")
    );
    syntax::file("generated/Trees.v", about, "Statements ZArith List", &[definition])
}
