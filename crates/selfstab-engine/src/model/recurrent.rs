//! Drops from the tables moves that no cycle can have, by looking at one machine at a time.
//!
//! Each level's digits are divided into *classes*, such that on a cycle every level stays in one of
//! its own. At first there is one class. For each choice of classes at the other levels, a machine's
//! moves there form a graph on its digits, round which a cycle has to take it. So a move that leaves
//! its strongly connected component is dropped. Digits that no move joins any longer get classes of
//! their own, which narrows the choices for the machines that read them.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use petgraph::Directed;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::GraphMap;
use petgraph::unionfind::UnionFind;
use selfstab_base::{BuildFastHasher, Limit, Memo};
use selfstab_diagram::Node;

use super::Model;
use super::predicates::pointwise;
use super::tables::Entry;

/// After so many nodes and digits have been looked at, the moves that are left are kept.
const MAX_WORK: usize = 1 << 25;

/// Parts of one table, each with the mover's digit once that has been read.
type Views = Vec<(u32, Node)>;

/// One machine's table, as the classes divide it.
struct Division<'a, 'p> {
    model: &'a mut Model<'p>,
    classes: &'a [Vec<u32>],
    mover: usize,
    /// For each leaf of the division, the component of each of the mover's digits.
    components: IndexSet<Rc<[u32]>>,
    /// The digits that the remaining moves join.
    joined: UnionFind<u32>,
    drops_a_move: bool,
    known: Memo<(usize, Views), Node>,
    work: &'a mut usize,
}

impl Model<'_> {
    /// Tables with every move that is on some cycle, if any others could be dropped.
    pub fn recurrent_tables(&mut self) -> Result<Option<Vec<Node>>, Limit> {
        // A gap or a shared variable also changes when its machine rests.
        if self.encoding.modulus > 1 || self.tables.shared_writes.len() > 1 {
            return Ok(None);
        }
        let (encoding, mut tables, mut work) =
            (self.encoding.clone(), self.tables.diagrams.clone(), 0);
        let mut classes = encoding.widths.iter().map(|&it| vec![0; it]).collect_vec();
        let reads = (0..tables.len()).map(|it| encoding.levels_read_by(it)).collect_vec();
        let mut unsettled = BTreeSet::from_iter(0..tables.len());
        let mut mover = 0;
        // In turns round the levels, so that each sees the news of many others at once.
        while let Some(&next) = unsettled.range(mover..).chain(&unsettled).next()
            && work < MAX_WORK
        {
            mover = next;
            unsettled.remove(&mover);
            let mut division = Division {
                components: IndexSet::new(),
                joined: UnionFind::new(classes[mover].len()),
                drops_a_move: false,
                known: Memo::new(self.budget)?,
                model: self,
                classes: &classes,
                mover,
                work: &mut work,
            };
            tables[mover] = division.prune(tables[mover])?;
            let finer = division.joined.into_labeling();
            if finer.iter().unique().count() > classes[mover].iter().unique().count() {
                let readers =
                    (0..tables.len()).filter(|&it| it != mover && reads[it].contains(&mover));
                unsettled.extend(readers);
                classes[mover] = finer;
            }
        }
        Ok((tables != self.tables.diagrams).then_some(tables))
    }
}

impl Division<'_, '_> {
    /// `table` without the moves that leave their component.
    fn prune(&mut self, table: Node) -> Result<Node, Limit> {
        let division = self.divide(0, vec![(0, table)])?;
        if !self.drops_a_move {
            return Ok(table);
        }
        let Model { forest, tables, budget, .. } = self.model;
        let own = forest.build(self.mover, |_, digit| Ok(Node::leaf(digit as u32)))?;
        let own = (0..self.mover).try_rfold(own, |below, it| forest.build(it, |_, _| Ok(below)))?;
        let mut keep = |[entry, part, digit]: [u32; 3]| {
            let (mut entry, component) =
                (Entry::clone(tables.entry(entry)), &self.components[part as usize]);
            entry.effects.retain(|it| component[it.own.rest as usize] == component[digit as usize]);
            Node::leaf(tables.number(entry))
        };
        pointwise(forest, [table, division, own], &mut keep, &mut Memo::new(budget)?)
    }

    /// The diagram from `level` on that gives the components, where the classes so far allow `views`.
    fn divide(&mut self, level: usize, views: Views) -> Result<Node, Limit> {
        if level > self.mover && views.iter().all(|it| it.1.value().is_some()) {
            return Ok(self.leaf(&views));
        }
        let key = (level, views);
        if let Some(&node) = self.known.get(&key) {
            return Ok(node);
        }
        let (classes, is_own) = (&self.classes[level], level == self.mover);
        *self.work += classes.len() * key.1.len();
        let mut children = vec![Node::EMPTY; classes.len()];
        let digits =
            (0..classes.len()).sorted_by_key(|&it| classes[it] * u32::from(!is_own)).collect_vec();
        for class in digits.chunk_by(|&one, &next| is_own || classes[one] == classes[next]) {
            let forest = &self.model.forest;
            let below = key.1.iter().cartesian_product(class).map(|(&(own, part), &digit)| {
                (if is_own { digit as u32 } else { own }, forest.child(part, digit))
            });
            let child =
                self.divide(level + 1, below.dedup().sorted_unstable().dedup().collect())?;
            class.iter().for_each(|&it| children[it] = child);
        }
        let node = self.model.forest.node(level, &children)?;
        self.known.insert(key, node)?;
        Ok(node)
    }

    /// The leaf that numbers the components of the moves in `views`.
    fn leaf(&mut self, views: &Views) -> Node {
        let width = self.classes[self.mover].len();
        let moves = views.iter().flat_map(|&(from, leaf)| {
            let effects = &self.model.tables.entry(leaf.value().unwrap_or_default()).effects;
            effects.iter().map(move |it| (from, it.own.rest))
        });
        // Most moves begin where none ends, and need no graph to be dropped.
        let (mut component, mut is_entered) = (Vec::from_iter(0..width as u32), vec![false; width]);
        moves.clone().for_each(|(_, to)| is_entered[to as usize] = true);
        let graph = GraphMap::<u32, (), Directed, BuildFastHasher>::from_edges(
            moves.clone().filter(|it| is_entered[it.0 as usize]),
        );
        for members in kosaraju_scc(&graph) {
            let least = members.iter().copied().min().unwrap_or_default();
            for member in members {
                component[member as usize] = least;
                self.joined.union(least, member);
            }
        }
        self.drops_a_move |=
            moves.clone().any(|(from, to)| component[from as usize] != component[to as usize]);
        *self.work += 8 * width;
        Node::leaf(self.components.insert_full(component.into()).0 as u32)
    }
}
