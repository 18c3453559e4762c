//! The violations in a graph of what is known.
//!
//! Invariant: a flaw is reported only if no protocol with these states and steps stabilizes. Which violation it has
//! may be left open. A cycle on which a machine rests, for example, starves that machine if it is legal, and is as bad
//! if it is not.

use itertools::Itertools;
use selfstab_state::{Liveness, Stabilization};

use crate::graph::{Edge, Graph, Node, Path};
use crate::instance::Instance;

/// The paths that together show a violation.
type Flaw = Vec<Path>;

struct Analysis<'a> {
    graph: &'a Graph,
    instance: &'a Instance,
    /// For each node, whether it is known to be legal, and whether to be illegal.
    legal: Vec<bool>,
    illegal: Vec<bool>,
    /// The nodes that are known to be starts, unless all are.
    starts: Option<Vec<usize>>,
}

impl Graph {
    /// Up to `most` flaws of single states and steps of `instance`, or else one of its longer runs.
    pub fn flaws(&self, instance: &Instance, most: usize) -> Vec<Flaw> {
        let Instance { protocol, notion, .. } = instance;
        let meets = |value| self.nodes.iter().map(move |node| node.facts.legal == Some(value));
        let (mut legal, mut illegal) = (meets(true).collect_vec(), meets(false).collect_vec());
        if protocol.goal().always {
            legal = self.can_reach(|node| node.facts.legal != Some(true) || !node.is_complete);
            legal.iter_mut().for_each(|may_break| *may_break = !*may_break);
            illegal = self.can_reach(|node| node.facts.legal == Some(false));
        }
        let has_no_start = self.nodes.iter().all(|node| node.facts.start == Some(false))
            || notion.faults.is_some() && !illegal.contains(&false);
        if self.is_whole && has_no_start {
            return vec![Flaw::new()];
        }
        let starts = notion.narrows_starts(protocol).then(|| {
            let corrupted = self.corruptions.iter().filter(|[origin, _]| legal[*origin]);
            let mut starts = match notion.faults {
                Some(_) => corrupted.map(|[_, node]| *node).collect_vec(),
                None => (0..self.nodes.len()).collect(),
            };
            starts.retain(|&node| self.nodes[node].facts.start == Some(true));
            starts
        });
        let reached = match &starts {
            Some(starts) => self.reach(starts, |_| true).into_iter().positions(|is| is).collect(),
            None => (0..self.nodes.len()).collect_vec(),
        };
        let analysis = Analysis { graph: self, instance, legal, illegal, starts };
        let local = reached.iter().filter_map(|&node| analysis.local(node)).take(most);
        let mut flaws = local.collect_vec();
        if flaws.is_empty() {
            flaws.extend(analysis.lasting(&reached));
        }
        flaws.into_iter().map(|flaw| analysis.with_stem(flaw)).collect()
    }
}

fn at(node: usize) -> Path {
    Path { from: node, ..Path::default() }
}

impl Analysis<'_> {
    /// What is wrong with `node` or with one of its steps.
    fn local(&self, node: usize) -> Option<Flaw> {
        let (Node { facts, duties, .. }, goal) =
            (&self.graph.nodes[node], self.instance.protocol.goal());
        let may_not_end = self.illegal[node]
            || facts.is_unsafe
            || goal.liveness == Liveness::EveryMachine
            || facts.triggers & facts.waiting != 0;
        if facts.breaks_invariant || *duties == 0 && may_not_end {
            return Some(vec![at(node)]);
        } else if facts.is_unsafe && self.legal[node] {
            return Some(self.with_legality(vec![at(node)], node));
        }
        let is_closed = self.instance.notion.stabilization != Stabilization::Pseudo;
        let is_wrong = |&Edge { to, breaks: [safe, invariant], .. }: &Edge| {
            invariant || self.legal[node] && (safe || is_closed && self.illegal[to as usize])
        };
        let (position, edge) = self.graph.steps(node).find(|(_, edge)| is_wrong(edge))?;
        let step = vec![Path { edges: vec![position], ..at(node) }];
        Some(if edge.breaks[1] { step } else { self.with_legality(step, node) })
    }

    /// A run among the `reached` nodes that never gets legal, or breaks a claim about legal runs.
    fn lasting(&self, reached: &[usize]) -> Option<Flaw> {
        let Instance { protocol, notion, demon, .. } = self.instance;
        let (goal, graph) = (protocol.goal(), self.graph);
        let (is_weak, is_gouda) =
            (notion.stabilization == Stabilization::Weak, notion.takes_every_step(*demon));
        let cyclic = graph.components(reached, 0).members.concat();
        let is_illegal = |node: usize| self.illegal[node];
        if let Some(cycle) = self.cycle(&cyclic, 0, is_gouda || is_weak, is_illegal) {
            let breaks = |node: usize| graph.nodes[node].facts.legal == Some(false);
            let way_out = self.path_to(&[cycle.from], |_| true, breaks);
            return Some(vec![cycle, way_out]);
        }
        // Only weak stabilization allows an illegal cycle, so only there need a cycle be shown legal.
        let resting = match goal.liveness {
            Liveness::Unspecified => Vec::new(),
            Liveness::Silent => vec![0],
            Liveness::EveryMachine => (0..self.instance.size()).map(|bit| 1 << bit).collect(),
        };
        for resting in resting {
            let counts = |node: usize| !is_weak || self.legal[node];
            if let Some(cycle @ Path { from, .. }) = self.cycle(&cyclic, resting, is_gouda, counts)
            {
                return Some(if is_weak {
                    self.with_legality(vec![cycle], from)
                } else {
                    vec![cycle]
                });
            }
        }
        (0..goal.responses.len()).find_map(|response| {
            let waits = |node: usize| graph.nodes[node].facts.waiting >> response & 1 == 1;
            let asks =
                |node: usize| waits(node) && graph.nodes[node].facts.triggers >> response & 1 == 1;
            let waiting = cyclic.iter().copied().filter(|&node| waits(node)).collect_vec();
            if !is_weak && let Some(cycle) = self.cycle(&waiting, 0, is_gouda, asks) {
                return Some(vec![cycle]);
            }
            let asking = reached.iter().copied().filter(|&node| self.legal[node] && asks(node));
            let asking = asking.collect_vec();
            let after = graph.reach(&asking, waits);
            let end = reached.iter().find(|&&node| after[node] && graph.nodes[node].duties == 0);
            let cycle = || self.cycle(&waiting, 0, is_gouda, |node| after[node]);
            let end = end.map(|&node| at(node)).or_else(cycle)?;
            let wait @ Path { from, .. } = self.path_to(&asking, waits, |node| node == end.from);
            Some(self.with_legality(vec![wait, end], from))
        })
    }

    /// A fair cycle among `nodes` that pays no `resting` duty, from a node that is `wanted`. If it
    /// has to take every step, it is a whole component that no step leaves.
    fn cycle(
        &self,
        nodes: &[usize],
        resting: u64,
        takes_every_step: bool,
        wanted: impl Fn(usize) -> bool,
    ) -> Option<Path> {
        let (graph, [weak, strong], mut left) = (self.graph, self.instance.owed, nodes.to_vec());
        while left.iter().any(|&node| wanted(node)) {
            let components = graph.components(&std::mem::take(&mut left), resting);
            for (position, members) in components.members.iter().enumerate() {
                let Some(&first) = members.iter().find(|&&node| wanted(node)) else { continue };
                let is_inner = |edge: &Edge| {
                    components.of[edge.to as usize] as usize == position && edge.pays & resting == 0
                };
                let edges =
                    members.iter().flat_map(|&node| graph.steps(node)).map(|(_, edge)| edge);
                if takes_every_step {
                    let is_complete = |&node: &usize| graph.nodes[node].is_complete;
                    if members.iter().all(is_complete) && { edges }.all(is_inner) {
                        return Some(Path { is_closed: true, ..at(first) });
                    }
                    continue;
                }
                let unpaid =
                    edges.filter(|edge| is_inner(edge)).fold(!0, |all, edge| all & !edge.pays);
                let duties = members.iter().map(|&node| graph.nodes[node].duties & unpaid);
                if duties.clone().any(|duties| duties & strong != 0) {
                    let is_fair = |&&node: &&usize| graph.nodes[node].duties & unpaid & strong == 0;
                    left.extend(members.iter().filter(is_fair));
                } else if duties.fold(weak, |all, duties| all & duties) == 0 {
                    return Some(self.tour(first, is_inner));
                }
            }
        }
        None
    }

    /// A short fair cycle from `first`, by the `inner` edges of a fair component.
    fn tour(&self, first: usize, inner: impl Fn(&Edge) -> bool) -> Path {
        let (graph, [weak, strong], mut tour) = (self.graph, self.instance.owed, at(first));
        let duties = |edge: &Edge| graph.nodes[edge.to as usize].duties;
        loop {
            let edges = tour.edges.iter().map(|&edge| &graph.edges[edge]);
            let (always, ever, paid) = edges.fold((!0, 0, 0), |(always, ever, paid), edge| {
                (always & duties(edge), ever | duties(edge), paid | edge.pays)
            });
            let owed =
                if tour.edges.is_empty() { 0 } else { (weak & always | strong & ever) & !paid };
            if owed == 0 && !tour.edges.is_empty() && graph.end(&tour) == first {
                return tour;
            }
            let wanted = |edge: &Edge| match owed {
                0 => edge.to as usize == first,
                _ => owed & (edge.pays | weak & !duties(edge)) != 0,
            };
            let more = graph.path(&[graph.end(&tour)], &inner, wanted);
            tour.edges.extend(more.expect("the component is connected and fair").edges);
        }
    }

    /// A shortest path from one of `sources` through `allowed` nodes to a `wanted` one, which is known to exist.
    fn path_to(
        &self,
        sources: &[usize],
        allowed: impl Fn(usize) -> bool,
        wanted: impl Fn(usize) -> bool,
    ) -> Path {
        let longer =
            || self.graph.path(sources, |edge| allowed(edge.to as _), |edge| wanted(edge.to as _));
        let found = sources.iter().find(|&&node| wanted(node)).map(|&node| at(node));
        found.or_else(longer).expect("the node has been reached")
    }

    /// `flaw`, with what shows `node` to be legal.
    fn with_legality(&self, mut flaw: Flaw, node: usize) -> Flaw {
        flaw.push(Path { is_closed: self.instance.protocol.goal().always, ..at(node) });
        flaw
    }

    /// `flaw`, with a path to it from a start.
    fn with_stem(&self, mut flaw: Flaw) -> Flaw {
        let Some(starts) = &self.starts else { return flaw };
        let stem = self.path_to(starts, |_| true, |node| node == flaw[0].from);
        let mut pairs = self.graph.corruptions.iter();
        let origin = pairs.find(|&&[origin, node]| node == stem.from && self.legal[origin]);
        let origin = origin.map(|[origin, _]| *origin);
        flaw.push(Path { origin, ..stem });
        origin.into_iter().fold(flaw, |flaw, origin| self.with_legality(flaw, origin))
    }
}
