//! Seeded random files. Each part is written twice: as text for the product, and as a function for the oracle.

use itertools::Itertools;
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

/// One machine: its variable, its constant, and its link variable for each other machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Node {
    pub x: i64,
    pub c: i64,
    pub r: [i64; 4],
}

/// What machine `i` sees, with the neighbour `j` that its rule is about.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub file: &'a File,
    pub nodes: &'a [Node],
    pub i: usize,
    pub j: usize,
}

impl Sight<'_> {
    fn around(&self) -> impl Iterator<Item = i64> {
        self.file.neighbours[self.i].iter().map(|&other| self.nodes[other].x)
    }
}

/// What a condition can ask of a state.
pub struct Facts<'a> {
    pub file: &'a File,
    pub nodes: &'a [Node],
    pub liars: &'a [usize],
    /// For each machine, each rule and neighbour by which it can move under some lie.
    pub enabled: Vec<Vec<(usize, usize)>>,
}

impl Facts<'_> {
    pub fn honest(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|machine| !self.liars.contains(machine))
    }

    fn sheltered(&self) -> impl Iterator<Item = usize> {
        self.honest()
            .filter(|&one| !self.file.neighbours[one].iter().any(|j| self.liars.contains(j)))
    }
}

pub type Term = (&'static str, fn(Sight<'_>) -> i64);
pub type Condition = (&'static str, fn(&Facts<'_>) -> bool);

const VALUES: [Term; 12] = [
    ("0", |_| 0),
    ("0", |_| 0),
    ("x[j]", |at| at.nodes[at.j].x),
    ("min(o in neighbours(i): x[o])", |at| at.around().min().unwrap()),
    ("min(x[i], max(o in neighbours(i): x[o]))", |at| {
        at.around().max().unwrap().min(at.nodes[at.i].x)
    }),
    ("min(k - 1, 1 + min(o in neighbours(i): x[o]))", |at| {
        (at.file.k - 1).min(1 + at.around().min().unwrap())
    }),
    ("sum(o in neighbours(i): x[o]) mod k", |at| at.around().sum::<i64>() % at.file.k),
    ("(x[i] + 1) mod k", |at| (at.nodes[at.i].x + 1) % at.file.k),
    ("max(0, x[i] - 1)", |at| (at.nodes[at.i].x - 1).max(0)),
    ("(if count(o in neighbours(i): x[o] > 0) > 1 then 1 else 0)", |at| {
        (at.around().filter(|&x| x > 0).count() > 1).into()
    }),
    ("c[j]", |at| at.nodes[at.j].c),
    ("r[j, i]", |at| at.nodes[at.j].r[at.i]),
];

type Comparison = (&'static str, fn(&i64, &i64) -> bool);

const COMPARISONS: [Comparison; 5] =
    [("!=", i64::ne), ("!=", i64::ne), (">", i64::gt), (">", i64::gt), ("==", i64::eq)];

const CONDITIONS: [Condition; 11] = [
    ("true", |_| true),
    ("all(i in 0..n-1 where not byzantine(i): x[i] == 0)", |at| {
        at.honest().all(|i| at.nodes[i].x == 0)
    }),
    ("all(i in 0..n-1: byzantine(i) or x[i] < k - 1)", |at| {
        at.honest().all(|i| at.nodes[i].x < at.file.k - 1)
    }),
    ("byzantine(0) == true or x[0] == 0", |at| at.liars.contains(&0) || at.nodes[0].x == 0),
    ("all(i in 0..n-1 where sheltered(i): x[i] == 0)", |at| {
        at.sheltered().all(|i| at.nodes[i].x == 0)
    }),
    ("all(i in 0..n-1 where sheltered(i): not privileged(i))", |at| {
        at.sheltered().all(|i| at.enabled[i].is_empty())
    }),
    ("terminal", |at| at.enabled.iter().all(Vec::is_empty)),
    ("count(i in 0..n-1: privileged(i)) <= 1", |at| {
        at.enabled.iter().filter(|own| !own.is_empty()).count() <= 1
    }),
    ("sum(i in 0..n-1: enabled(i)) <= 3", |at| at.enabled.iter().flatten().count() <= 3),
    ("not any(i in 0..n-1: privileged(i, a))", |at| {
        at.enabled.iter().flatten().all(|&(rule, _)| rule != 0)
    }),
    ("terminal or any(i in 0..n-1: byzantine(i))", |at| {
        !at.liars.is_empty() || at.enabled.iter().all(Vec::is_empty)
    }),
];

/// If `x[i]` compares so with `bound`, it becomes `value`. A rule about links also notes the parity of `x[j]`.
pub struct Rule {
    comparison: Comparison,
    bound: Term,
    value: Term,
    notes: bool,
}

impl Rule {
    pub fn has_for(&self) -> bool {
        self.notes || [self.bound.0, self.value.0].iter().any(|text| text.contains("[j"))
    }

    /// What its machine becomes, if the guard holds.
    pub fn apply(&self, at: Sight<'_>) -> Option<Node> {
        let mut node = Node { x: self.value.1(at), ..at.nodes[at.i] };
        if self.notes {
            node.r[at.j] = at.nodes[at.j].x % 2;
        }
        self.comparison.1(&at.nodes[at.i].x, &self.bound.1(at)).then_some(node)
    }

    fn text(&self, label: char) -> String {
        let binder = if self.has_for() { "for j in neighbours(i): " } else { "" };
        let note = if self.notes { ", r[i, j] := x[j] mod 2" } else { "" };
        let (comparison, bound, value) = (self.comparison.0, self.bound.0, self.value.0);
        format!("  {label}: {binder}x[i] {comparison} {bound} -> x[i] := {value}{note}\n")
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    None,
    /// No honest machine raises its `x`, in any step or in one from a legal state.
    Falling {
        always: bool,
    },
    EveryMachine,
    Silent,
    /// An honest machine whose `x` is not 0 gets it there.
    Returns,
}

pub struct File {
    pub neighbours: Vec<Vec<usize>>,
    pub k: i64,
    pub has_constants: bool,
    pub has_links: bool,
    /// Those of machine 0, and those of the others.
    pub rules: [Vec<Rule>; 2],
    pub has_priority: bool,
    /// Whether the first rule is owed moves, and then whether strongly.
    pub fair: Option<bool>,
    pub has_honest_root: bool,
    pub legal: Condition,
    pub always: bool,
    pub safe: Condition,
    pub start: Condition,
    pub claim: Claim,
}

impl File {
    pub fn random(random: &mut ChaCha8Rng) -> Self {
        const GRAPHS: [&[(usize, usize)]; 7] = [
            &[(0, 1)],
            &[(0, 1), (1, 2)],
            &[(0, 1), (0, 2)],
            &[(0, 1), (1, 2), (0, 2)],
            &[(0, 1), (1, 2), (2, 3)],
            &[(0, 1), (1, 2), (2, 3), (0, 3)],
            &[(0, 1), (1, 2), (1, 3), (2, 3)],
        ];
        let edges = *GRAPHS.choose(random).unwrap();
        let n = 1 + edges.iter().map(|edge| edge.1).max().unwrap();
        let ends = || edges.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
        let neighbours =
            (0..n).map(|one| ends().filter(|end| end.0 == one).map(|end| end.1).sorted().collect());
        let has_links = edges.len() <= 2 && random.random_ratio(1, 3);
        let has_constants = n <= 3 && !has_links && random.random_ratio(1, 4);
        let fits = |term: &&Term| {
            (has_links || !term.0.starts_with("r[")) && (has_constants || !term.0.starts_with("c["))
        };
        let (values, count) =
            (VALUES.iter().filter(fits).copied().collect_vec(), random.random_range(1..=2));
        let rules = |random: &mut ChaCha8Rng| {
            let rule = |_| {
                let value = *values.choose(random).unwrap();
                let bound =
                    if random.random_ratio(3, 4) { value } else { *values.choose(random).unwrap() };
                let comparison = *COMPARISONS.choose(random).unwrap();
                Rule { comparison, bound, value, notes: has_links && random.random() }
            };
            (0..count).map(rule).collect()
        };
        let alike = random.random::<bool>().then(|| rules(&mut random.clone()));
        let rules = [rules(random), alike.unwrap_or_else(|| rules(random))];
        let mut condition = |one_in| {
            *CONDITIONS[..if random.random_ratio(1, one_in) { CONDITIONS.len() } else { 1 }]
                .choose(random)
                .unwrap()
        };
        let (legal, safe, start) = (condition(1), condition(8), condition(6));
        let claims = [
            Claim::Falling { always: false },
            Claim::Falling { always: true },
            Claim::EveryMachine,
            Claim::Silent,
            Claim::Returns,
        ];
        Self {
            neighbours: neighbours.collect(),
            k: if has_links || has_constants { 2 } else { random.random_range(2..=3) },
            has_constants,
            has_links,
            rules,
            has_priority: count == 2 && random.random_ratio(1, 4),
            fair: random.random_ratio(1, 5).then(|| random.random()),
            has_honest_root: random.random_ratio(1, 6),
            legal,
            always: random.random_ratio(1, 3),
            safe,
            start,
            claim: if random.random() { Claim::None } else { *claims.choose(random).unwrap() },
        }
    }

    /// As `--graph` takes it.
    pub fn edges(&self) -> String {
        let ends = self
            .neighbours
            .iter()
            .enumerate()
            .flat_map(|(one, others)| others.iter().map(move |&other| (one, other)));
        ends.filter(|(one, other)| one < other)
            .map(|(one, other)| format!("{one}-{other}"))
            .join(",")
    }

    pub fn text(&self) -> String {
        let block =
            |rules: &[Rule]| rules.iter().zip('a'..).map(|(rule, label)| rule.text(label)).join("");
        let falling = "step all(i in 0..n-1 where not byzantine(i): x'[i] <= x[i])";
        let lines = [
            (true, format!("param n, k = {}\ngraph n\nvar x in 0..k-1", self.k)),
            (self.has_constants, "const c in 0..1".to_owned()),
            (self.has_links, "var r[i, j] in 0..1".to_owned()),
            (
                true,
                "let sheltered(i) = not byzantine(i) and not any(j in neighbours(i): byzantine(j))"
                    .to_owned(),
            ),
            (true, format!("machine i in 0..0 {{\n{}}}", block(&self.rules[0]))),
            (true, format!("machine i in 1..n-1 {{\n{}}}", block(&self.rules[1]))),
            (self.has_priority, "priority a > b".to_owned()),
            (
                self.fair.is_some(),
                format!("fair {} a", if self.fair == Some(true) { "strong" } else { "weak" }),
            ),
            (self.has_honest_root, "assume not byzantine(0)".to_owned()),
            (true, format!("legal {}{}", if self.always { "always " } else { "" }, self.legal.0)),
            (self.safe.0 != "true", format!("safe {}", self.safe.0)),
            (self.start.0 != "true", format!("start {}", self.start.0)),
            (
                true,
                match self.claim {
                    Claim::None => String::new(),
                    Claim::Falling { always } => {
                        format!("{} {falling}", if always { "invariant" } else { "safe" })
                    }
                    Claim::EveryMachine => "live every machine".to_owned(),
                    Claim::Silent => "silent".to_owned(),
                    Claim::Returns => {
                        "live for i in 0..n-1 where not byzantine(i): x[i] != 0 leads to x[i] == 0"
                            .to_owned()
                    }
                },
            ),
        ];
        lines.into_iter().filter(|line| line.0).map(|line| line.1 + "\n").collect()
    }
}
