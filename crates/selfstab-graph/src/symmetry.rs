//! The automorphisms of a graph, found by refining colours and singling out nodes.
//!
//! Invariant: colours only guide the search. A permutation counts once it has been checked on the
//! edges. The work is bounded, so some may be missed, which makes orbits smaller and never larger.

use itertools::Itertools;
use selfstab_base::mix;

use crate::Graph;

/// How many nodes and edges a search may visit. That takes about half a second.
const EFFORT: usize = 100_000_000;

/// A number for each node, which every isomorphism that is sought keeps.
type Colours = Vec<u64>;

/// Automorphisms that take each node to the least of its orbit, if they are applied often enough.
pub fn automorphisms(graph: &Graph) -> Vec<Vec<usize>> {
    Orbits::of(graph).automorphisms
}

/// The images of the nodes under some isomorphism, which with `keeps_root` takes node 0 to node 0.
pub fn isomorphism(one: &Graph, other: &Graph, keeps_root: bool) -> Option<Vec<usize>> {
    let mut search = IsomorphismSearch { effort: EFFORT };
    let [own, theirs] = [one, other].map(|graph| search.colours(graph, keeps_root));
    search.isomorphism((one, &own), (other, &theirs))
}

/// The least node of each orbit.
pub(crate) fn roots(graph: &Graph) -> Vec<usize> {
    let Orbits { least, .. } = Orbits::of(graph);
    (0..graph.nodes()).filter(|&node| least[node] == node).collect()
}

/// For each node, the nearest before it that some automorphism takes to it while it fixes all nodes
/// before that one. With `keeps_root`, only those count that fix node 0.
///
/// These are the parents of a forest. Of the numberings that automorphisms take to one another, just
/// one gives each node a greater number than its parent: see `docs/methods/graphs.md`.
pub(crate) fn forest(graph: &Graph, keeps_root: bool) -> Vec<Option<usize>> {
    let (nodes, mut search) = (graph.nodes(), IsomorphismSearch { effort: EFFORT });
    // The colours with the first so many nodes singled out.
    let mut levels = vec![search.colours(graph, keeps_root)];
    for node in 0..nodes {
        let colours = &levels[node];
        let is_alone = alike(colours, colours[node]).count() == 1;
        levels.push(if is_alone { colours.clone() } else { search.singled(graph, colours, node) });
    }
    let (mut orbits, mut parents) = (Orbits::trivial(nodes), vec![None; nodes]);
    for node in (usize::from(keeps_root)..nodes).rev() {
        for image in alike(&levels[node], levels[node][node]).filter(|&image| image > node) {
            if orbits.least[image] == image && search.effort > 0 {
                let theirs = search.singled(graph, &levels[node], image);
                let found = search.isomorphism((graph, &levels[node + 1]), (graph, &theirs));
                orbits.add(found.filter(|images| images[..node].iter().copied().eq(0..node)));
            }
        }
        for later in (node + 1..nodes).filter(|&later| orbits.least[later] == node) {
            parents[later].get_or_insert(node);
        }
    }
    parents
}

/// The nodes of this `colour`.
fn alike(colours: &[u64], colour: u64) -> impl Iterator<Item = usize> {
    colours.iter().positions(move |&own| own == colour)
}

/// Some automorphisms, and the orbits of the group that they generate.
struct Orbits {
    automorphisms: Vec<Vec<usize>>,
    /// For each node, the least of its orbit.
    least: Vec<usize>,
}

impl Orbits {
    fn trivial(nodes: usize) -> Self {
        Self { automorphisms: Vec::new(), least: (0..nodes).collect() }
    }

    fn of(graph: &Graph) -> Self {
        let (mut orbits, mut search) =
            (Self::trivial(graph.nodes()), IsomorphismSearch { effort: EFFORT });
        let colours = search.colours(graph, false);
        // The least node of each orbit so far, singled out, after a hash of those colours.
        let mut firsts: Vec<(u64, Colours)> = Vec::new();
        for node in 0..graph.nodes() {
            let is_alone = alike(&colours, colours[node]).count() == 1;
            if is_alone || orbits.least[node] < node || search.effort == 0 {
                continue;
            }
            let own = search.singled(graph, &colours, node);
            let hash = own.iter().fold(0_u64, |sum, &colour| sum.wrapping_add(colour));
            let mut similar = firsts.iter().filter(|first| first.0 == hash);
            match similar.find_map(|first| search.isomorphism((graph, &first.1), (graph, &own))) {
                None => firsts.push((hash, own)),
                found => orbits.add(found),
            }
        }
        orbits
    }

    fn add(&mut self, automorphism: Option<Vec<usize>>) {
        for (node, &image) in automorphism.iter().flatten().enumerate() {
            let (one, other) = (self.least[node], self.least[image]);
            if one != other {
                let joined = self.least.iter_mut().filter(|least| **least == one.max(other));
                joined.for_each(|least| *least = one.min(other));
            }
        }
        self.automorphisms.extend(automorphism);
    }
}

struct IsomorphismSearch {
    /// How much of [`EFFORT`] is left.
    effort: usize,
}

impl IsomorphismSearch {
    fn colours(&mut self, graph: &Graph, has_root: bool) -> Colours {
        let plain = vec![1; graph.nodes()];
        if has_root { self.singled(graph, &plain, 0) } else { self.refined(graph, plain) }
    }

    /// `colours`, once `node` has one of its own. Its distances save most rounds of refining.
    fn singled(&mut self, graph: &Graph, colours: &[u64], node: usize) -> Colours {
        let distances = colours.iter().zip(graph.distances(node));
        let colours = distances.map(|(colour, distance)| mix(colour ^ mix(distance as u64 + 1)));
        self.refined(graph, colours.collect())
    }

    /// Tells nodes apart by the colours of their neighbours, until that tells no more apart.
    fn refined(&mut self, graph: &Graph, mut colours: Colours) -> Colours {
        let count = |colours: &Colours| colours.iter().sorted_unstable().dedup().count();
        // To sort a node's colour costs about as much as to visit eight edges.
        let cost: usize = (0..graph.nodes()).map(|node| 16 + graph.neighbours(node).len()).sum();
        let mut before = count(&colours);
        loop {
            self.effort = self.effort.saturating_sub(cost);
            let next = |node: usize| {
                let around = graph.neighbours(node).iter().map(|&other| colours[other]);
                mix(around.fold(mix(colours[node]), u64::wrapping_add))
            };
            colours = (0..graph.nodes()).map(next).collect();
            if std::mem::replace(&mut before, count(&colours)) >= before {
                return colours;
            }
        }
    }

    /// An isomorphism that keeps the colours. It first tries the one that moves the fewest nodes.
    fn isomorphism(
        &mut self,
        (one, own): (&Graph, &Colours),
        (other, theirs): (&Graph, &Colours),
    ) -> Option<Vec<usize>> {
        if !own.iter().sorted_unstable().eq(theirs.iter().sorted_unstable()) {
            return None;
        }
        let stays = |node: usize| own[node] == theirs[node];
        let [from, to] = [own, theirs].map(|colours| {
            (0..own.len()).sorted_by_key(|&node| (colours[node], stays(node))).collect_vec()
        });
        let mut images = vec![0; own.len()];
        from.iter().zip(to).for_each(|(&node, image)| images[node] = image);
        if one.maps_onto(other, &images) {
            return Some(images);
        }
        let open = from.iter().tuple_windows().filter(|&(&node, &next)| own[node] == own[next]);
        let node = open.map(|(&node, _)| node).min_by_key(|&node| stays(node))?;
        let singled = self.singled(one, own, node);
        alike(theirs, own[node]).find_map(|image| {
            let theirs = (self.effort > 0).then(|| self.singled(other, theirs, image))?;
            self.isomorphism((one, &singled), (other, &theirs))
        })
    }
}
