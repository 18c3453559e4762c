//! Explores one size under one candidate, depth first, into a graph in which flaws are looked for.
//!
//! A state is one word, with a field for each variable and a bit for each marker. What a machine does depends on a
//! few of those fields, and what the conditions say on others. Both are worked out once for each value of their
//! fields, and remembered from one candidate to the next.

use std::ops::Range;

use itertools::Itertools;
use rand::Rng;
use selfstab_base::{Budget, Error, Fail, FastMap, Limit, Reservation};
use selfstab_sketch::{
    Edge, Facts, Graph, Instance, Knowledge, Literal, Node, Path, Run, Situation, Sketch,
};
use selfstab_state::{Expr, Scheduler, State};

type Word = u128;

/// How many flaws of single states and steps are taken from one graph.
const FLAWS: usize = 12;

/// Past so many, the remembered facts are forgotten.
const MAX_FACTS: usize = 1 << 18;

/// The exploration of one size.
pub struct Explorer<'a> {
    sketch: &'a Sketch,
    instance: &'a Instance,
    candidate: Knowledge,
    /// The bits of each variable and marker.
    fields: Vec<Range<u32>>,
    /// For each machine: the bits that it depends on, and what it does for each of their values.
    machines: Vec<(Word, FastMap<Word, Local>)>,
    /// The same for the conditions.
    conditions: (Word, FastMap<Word, Facts>),
    graph: Graph,
    words: Vec<Word>,
    nodes: FastMap<Word, u32>,
    /// Whether each node has had its turn.
    is_seen: Vec<bool>,
    stack: Vec<u32>,
    /// The legal nodes whose steps have been put off.
    postponed: Vec<u32>,
    /// How many states have been tried as roots, the number of the last, and the stride to the next.
    roots: [u64; 3],
    options: Vec<Vec<Change>>,
    memory: Reservation,
}

/// What one machine does.
struct Local {
    /// Its markers that are set.
    markers: Word,
    duties: u64,
    /// It has none if a known rule has an error of evaluation.
    changes: Option<Vec<Change>>,
    /// The views of the tables on which that rests.
    rows: Vec<Literal>,
}

/// The bits that a move flips, and the duties that it pays.
#[derive(Clone, Copy)]
struct Change(Word, u64);

impl<'a> Explorer<'a> {
    /// One that has no candidate yet.
    pub fn new(sketch: &'a Sketch, instance: &'a Instance, budget: &Budget) -> Result<Self, Error> {
        let (protocol, mut end) = (&instance.protocol, 0);
        let fields = protocol.domains().map(|domain| {
            let start = end;
            end += domain.size().next_power_of_two().ilog2();
            start..end
        });
        let fields = fields.collect_vec();
        if end >= Word::BITS {
            return Err(Error::unsupported(format!(
                "synthesis takes states of fewer than {} bits, with one for each unknown of each machine",
                Word::BITS
            )));
        }
        let mask = |variables: Vec<usize>| {
            let bits = variables.into_iter().flat_map(|variable| fields[variable].clone());
            bits.fold(0, |mask: Word, bit| mask | 1 << bit)
        };
        let machines = protocol.machines().iter().enumerate().map(|(machine, own)| {
            let columns = instance.sites_of(machine).iter().flat_map(|site| &site.columns);
            let seen = own.reads.iter().chain(&own.writes).chain(columns.map(|(seen, _)| seen));
            (mask(seen.copied().collect()), FastMap::default())
        });
        Ok(Self {
            sketch,
            instance,
            candidate: sketch.knowledge([]),
            machines: machines.collect(),
            conditions: (mask(instance.read_by(protocol.goal().conditions())), FastMap::default()),
            fields,
            graph: Graph::default(),
            words: Vec::new(),
            nodes: FastMap::default(),
            is_seen: Vec::new(),
            stack: Vec::new(),
            postponed: Vec::new(),
            roots: [0; 3],
            options: vec![Vec::new(); instance.size()],
            memory: budget.reserve(0)?,
        })
    }

    /// Starts afresh, on `candidate`.
    pub fn begin(&mut self, candidate: &Knowledge, random: &mut impl Rng) {
        let mut has_changed = vec![false; candidate.0.len()];
        for ((old, new), &row) in self.candidate.0.iter().zip(&candidate.0).zip(&self.sketch.rows) {
            has_changed[row as usize] |= old != new;
        }
        for (_, locals) in &mut self.machines {
            locals.retain(|_, local| !local.rows.iter().any(|&row| has_changed[row as usize]));
        }
        if self.conditions.1.len() > MAX_FACTS {
            self.conditions.1.clear();
        }
        self.candidate.clone_from(candidate);
        self.graph.nodes.clear();
        self.graph.edges.clear();
        self.graph.corruptions.clear();
        self.nodes.clear();
        self.words.clear();
        (self.is_seen, self.stack, self.postponed) = Default::default();
        let count = self.count();
        let mut strides = std::iter::repeat_with(|| random.random_range(0..count));
        let stride = strides.find(|&stride| num_integer::gcd(stride, count) == 1).unwrap_or(1);
        self.roots = [0, random.random_range(0..count), stride];
    }

    /// How many tuples can be roots. That is all of them, unless they are too many to number.
    fn count(&self) -> u64 {
        self.instance.count(0..self.instance.width()).min(1 << 62)
    }

    /// Whether there is nothing more to explore.
    pub fn is_exhausted(&self) -> bool {
        self.roots[0] == self.count() && self.stack.is_empty() && self.postponed.is_empty()
    }

    /// Goes on until the graph is worth `effort`, and gives its flaws. Legal states get a quarter of the
    /// effort, and more only when no others are left.
    pub fn probe(&mut self, effort: usize, budget: &Budget) -> Result<Vec<Vec<Run>>, Limit> {
        let spent = |this: &Self| this.roots[0] as usize / 4 + this.graph.edges.len() / 4;
        let mut for_legal = effort / 4;
        while spent(self) < effort {
            let is_last = self.roots[0] == self.count() && self.stack.is_empty();
            if let Some(node) = self.postponed.pop_if(|_| for_legal > 0 || is_last) {
                let before = self.graph.edges.len();
                self.visit(node as usize, true, budget)?;
                for_legal = for_legal.saturating_sub(1 + (self.graph.edges.len() - before) / 4);
            } else if let Some(node) = self.stack.pop() {
                if !self.is_seen[node as usize] {
                    self.visit(node as usize, false, budget)?;
                }
            } else if is_last {
                break;
            } else {
                self.add_root();
            }
        }
        Ok(self.flaws())
    }

    /// The flaws that a run through `states` shows, with as much of what they reach as that takes. Its first
    /// state may be a corruption of `origin`.
    pub fn follow(
        &mut self,
        states: &[State],
        origin: Option<&State>,
        budget: &Budget,
    ) -> Result<Vec<Vec<Run>>, Limit> {
        let given = origin.into_iter().chain(states).map(|state| self.node(self.pack(state)));
        let given = given.collect_vec();
        self.graph
            .corruptions
            .extend(origin.map(|_| [given[0], given[1]].map(|node| node as usize)));
        let mut wanted = self.words.len();
        for node in 0.. {
            if node == wanted || node == self.words.len() {
                let flaws = self.flaws();
                if !flaws.is_empty() || node == self.words.len() {
                    return Ok(flaws);
                }
                wanted *= 2;
            }
            self.visit(node, true, budget)?;
        }
        unreachable!("the states are finitely many")
    }

    fn add_root(&mut self) {
        let ([tried, last, stride], count) = (self.roots, self.count());
        let (mut number, mut word) = ((last + stride) % count, 0);
        self.roots = [tried + 1, number, stride];
        let domains = self.instance.protocol.domains().take(self.instance.width());
        for (domain, field) in domains.zip(&self.fields) {
            word |= Word::from(number % domain.size()) << field.start;
            number /= domain.size();
        }
        let protocol = &self.instance.protocol;
        if protocol.goal().assume == Expr::TRUE
            || protocol.is_assumed(&self.unpack(word)) == Ok(true)
        {
            let node = self.node(word);
            self.stack.push(node);
        }
    }

    fn node(&mut self, word: Word) -> u32 {
        *self.nodes.entry(word).or_insert_with(|| {
            self.words.push(word);
            self.is_seen.push(false);
            self.graph.nodes.push(Node::default());
            self.words.len() as u32 - 1
        })
    }

    /// Finds the facts of `node`, and its steps, unless it is legal and these may wait.
    fn visit(&mut self, node: usize, is_due: bool, budget: &Budget) -> Result<(), Limit> {
        let (instance, word) = (self.instance, self.words[node]);
        let (mut markers, mut duties, mut is_known) = (0, 0, true);
        for machine in 0..instance.size() {
            let key = word & self.machines[machine].0;
            let local = match self.machines[machine].1.get(&key) {
                Some(local) => local,
                None => {
                    let local = self.local(machine, word);
                    self.machines[machine].1.entry(key).or_insert(local)
                }
            };
            (markers, duties) = (markers | local.markers, duties | local.duties);
            is_known &= local.changes.is_some();
            self.options[machine].clear();
            self.options[machine].extend_from_slice(local.changes.as_deref().unwrap_or_default());
        }
        let key = (word | markers) & self.conditions.0;
        let facts = self.conditions.1.get(&key).copied().unwrap_or_else(|| {
            let facts = self.situation(&self.unpack(word)).facts();
            *self.conditions.1.entry(key).or_insert(facts)
        });
        let (first, may_wait) = (self.graph.edges.len(), !is_due && facts.legal == Some(true));
        self.is_seen[node] = true;
        self.postponed.extend(may_wait.then_some(node as u32));
        if is_known && !may_wait {
            self.add_steps(word, budget)?;
        }
        let edges = first as u32..self.graph.edges.len() as u32;
        self.graph.nodes[node] = Node { facts, duties, is_complete: is_known && !may_wait, edges };
        Ok(())
    }

    /// Adds an edge for each step that the `options` allow in the state `word`.
    fn add_steps(&mut self, word: Word, budget: &Budget) -> Result<(), Limit> {
        let (Instance { protocol, demon, .. }, options) =
            (self.instance, std::mem::take(&mut self.options));
        let has_claims = protocol.goal().step_conditions() != [&Expr::TRUE; 2];
        let situation = has_claims.then(|| self.situation(&self.unpack(word)));
        let mut add = |Change(flipped, pays)| {
            let (to, next) = (self.node(word ^ flipped), word ^ flipped);
            let breaks = situation.as_ref().map(|own| own.step_breaks(&self.unpack(next), pays));
            self.graph.edges.push(Edge { pays, to, breaks: breaks.unwrap_or_default() });
            self.stack.extend((!self.is_seen[to as usize]).then_some(to));
            if !self.graph.edges.len().is_multiple_of(1 << 12) {
                return Ok(());
            }
            let nodes = self.words.len() + self.conditions.1.len();
            self.memory
                .resize((200 * nodes + 48 * self.graph.edges.len()) as u64)
                .and(budget.poll())
        };
        let added = match Scheduler::of(*demon) {
            Scheduler::SINGLE => options.iter().flatten().copied().try_for_each(add),
            scheduler => scheduler.for_each_choice(protocol, &options, &[], |choice| {
                let changes = choice.iter().map(|(_, change)| change);
                add(changes.fold(Change(0, 0), |all, own| Change(all.0 ^ own.0, all.1 | own.1)))
            }),
        };
        self.options = options;
        added
    }

    fn situation(&self, state: &[i64]) -> Situation<'a> {
        Situation::new(self.instance, &self.sketch.tables, &self.candidate, state)
    }

    fn local(&self, machine: usize, word: Word) -> Local {
        let (instance, tables, state) = (self.instance, &self.sketch.tables, self.unpack(word));
        let (situation, sites) = (self.situation(&state), instance.sites_of(machine));
        let set = sites.iter().filter(|site| situation.values[site.hole.marker] == Some(1));
        let changes = situation.moves((tables, &self.candidate), &state, machine).map(|moves| {
            let each = moves.into_iter().map(|made| {
                let pays = instance.pays[machine][made.1];
                Change(word ^ self.pack(&instance.after(&state, &[made])), pays)
            });
            each.collect()
        });
        Local {
            markers: set.map(|site| 1 << self.fields[site.hole.marker].start).sum(),
            duties: situation.duties(machine),
            changes,
            rows: sites.iter().map(|site| tables[site.table].enabled(site.view(&state))).collect(),
        }
    }

    fn pack(&self, state: &[i64]) -> Word {
        let digits = self.instance.protocol.domains().zip(state).zip(&self.fields);
        let placed = digits.map(|((domain, &value), field)| {
            Word::from(domain.index_of(value).unwrap_or_default()) << field.start
        });
        placed.sum()
    }

    fn unpack(&self, word: Word) -> State {
        let fields = self.instance.protocol.domains().zip(&self.fields).take(self.instance.width());
        let digit = |field: &Range<u32>| (word >> field.start) as u64 & ((1 << field.len()) - 1);
        fields.map(|(domain, field)| domain.value(digit(field))).collect()
    }

    fn flaws(&self) -> Vec<Vec<Run>> {
        let flaws = self.graph.flaws(self.instance, FLAWS);
        flaws.iter().map(|paths| paths.iter().map(|path| self.run(path)).collect()).collect()
    }

    /// `path` with its moves, which are listed again in the order of the edges.
    fn run(&self, path: &Path) -> Run {
        let (Instance { protocol, demon, .. }, mut node) = (self.instance, path.from);
        let state = |node: usize| self.unpack(self.words[node]);
        let steps = path.edges.iter().map(|&edge| {
            let (state, mut skipped) =
                (state(node), self.graph.nodes[node].edges.start as usize..edge);
            let (situation, known) =
                (self.situation(&state), (&self.sketch.tables[..], &self.candidate));
            let options =
                (0..self.instance.size()).flat_map(|own| situation.moves(known, &state, own));
            node = self.graph.edges[edge].to as usize;
            let listing = Scheduler::of(*demon).for_each_choice(
                protocol,
                &options.collect_vec(),
                &[],
                |choice| {
                    skipped
                        .next()
                        .map(drop)
                        .ok_or_else(|| choice.iter().map(|(_, made)| (*made).clone()).collect())
                },
            );
            listing.expect_err("the edge is one of the steps")
        });
        let steps = steps.collect();
        Run {
            start: state(path.from),
            steps,
            origin: path.origin.map(state),
            closed: path.is_closed,
        }
    }
}
