//! Seeded random files with channels: as data, which the oracle runs, and as text, which the product reads.
//!
//! Every value is a bit. A field writes it in one of several ways, so that each kind of domain is met.

use itertools::Itertools;
use rand::prelude::*;

/// The domain of a field, a bit `#` as a value of it, and a value `#` as a bit.
const SPELLINGS: [[&str; 3]; 5] = [
    ["0..1", "#", "#"],
    ["{3, 7}", "(3 + 4 * #)", "(# div 4)"],
    ["{Ask, Ack}", "(if # == 0 then Ask else Ack)", "(if # == Ask then 0 else 1)"],
    ["bool", "(# == 1)", "(if # then 1 else 0)"],
    ["{none, 5}", "(if # == 0 then none else 5)", "(if # == none then 0 else 1)"],
];

/// How a trace shows the two values of each of those.
pub const SHOWN: [[&str; 2]; 5] =
    [["0", "1"], ["3", "7"], ["Ask", "Ack"], ["false", "true"], ["none", "5"]];

pub struct Channel {
    /// The spelling of each field.
    pub fields: Vec<usize>,
    pub capacity: usize,
    pub is_lossy: bool,
    pub is_unordered: bool,
}

#[derive(Clone, Copy)]
pub enum Bit {
    Constant(u8),
    Own,
    Flipped,
    /// A field of the message that is received.
    Field(usize),
    /// The parity of the length of the first channel's queue to the machine's last neighbour.
    Backlog,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Peer {
    First,
    Last,
    /// The `j` of the rule's `for`.
    Each,
    /// The first neighbour if the machine's own bit is 0, and else the last.
    Computed,
}

#[derive(Clone)]
pub struct Rule {
    pub label: &'static str,
    pub has_for: bool,
    pub receive: Option<(usize, Peer)>,
    /// It holds where the two are equal.
    pub guard: Option<[Bit; 2]>,
    pub assigned: Option<Bit>,
    pub sends: Vec<(usize, Vec<Bit>, Peer)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Legal {
    Everything,
    Agreement,
    Zeros,
    /// No message of the first channel has a first field that is 1.
    Clean,
    /// The first channel holds at most one message in all.
    Sparse,
    /// No queue of the first channel has a first field that is 1 before one that is 0.
    Sorted,
}

pub struct File {
    pub is_ring: bool,
    /// Those of each machine, the left one first.
    pub neighbours: Vec<Vec<usize>>,
    pub channels: Vec<Channel>,
    pub rules: Vec<Vec<Rule>>,
    /// The label, whether the line is strong, and whether it has `each`.
    pub fair: Option<(&'static str, bool, bool)>,
    /// Whether `a` has priority over `b`.
    pub has_priority: bool,
    pub legal: Legal,
    pub always: bool,
    pub liveness: &'static str,
    /// Whether it claims that the first channel's queue from 0 to 1 changes only if one of them has `moved`.
    pub has_claim: bool,
}

impl File {
    pub fn random(rng: &mut impl Rng) -> Self {
        let (n, is_ring) = (rng.random_range(2..=3_usize), rng.random());
        let around = |machine: usize| match is_ring {
            true => [(machine + n - 1) % n, (machine + 1) % n].into_iter().dedup().collect(),
            false => (0..n).filter(|other| other.abs_diff(machine) == 1).collect(),
        };
        let channels = Vec::from_iter((0..rng.random_range(2..=4) / 2).map(|_| Channel {
            fields: Vec::from_iter(
                (0..rng.random_range(1..=4) / 2).map(|_| rng.random_range(0..5)),
            ),
            capacity: *[1, 1, 2, 2, 3].choose(rng).unwrap(),
            is_lossy: rng.random(),
            is_unordered: rng.random_bool(0.4),
        }));
        let mut rules = Vec::from_iter((0..n).map(|_| {
            Vec::from_iter((0..rng.random_range(1..=3)).map(|_| Rule::random(&channels, rng)))
        }));
        if rng.random() {
            rules = vec![rules[0].clone(); n];
        }
        let has = |label| rules.iter().flatten().any(|rule| rule.label == label);
        let legal = match (rng.random_range(0..7), &channels[0]) {
            (0, _) => Legal::Everything,
            (1, _) => Legal::Agreement,
            (2, _) => Legal::Sparse,
            (3, first) if !first.fields.is_empty() => Legal::Clean,
            (4, first) if !first.fields.is_empty() && !first.is_unordered => Legal::Sorted,
            _ => Legal::Zeros,
        };
        Self {
            is_ring,
            neighbours: (0..n).map(around).collect(),
            fair: (has("a") && rng.random()).then(|| ("a", rng.random(), rng.random())),
            has_priority: has("a") && has("b") && rng.random_bool(0.3),
            legal,
            always: rng.random_bool(0.6),
            liveness: ["", "", "silent", "live every machine"].choose(rng).unwrap(),
            has_claim: rng.random_bool(0.2),
            channels,
            rules,
        }
    }

    pub fn text(&self) -> String {
        let (topology, n) = (if self.is_ring { "ring" } else { "chain" }, self.neighbours.len());
        let mut lines = vec![format!("{topology} {n}\nenum Ask, Ack\nvar x in 0..1")];
        for (index, channel) in self.channels.iter().enumerate() {
            let fields = channel.fields.iter().enumerate();
            let fields = fields.map(|(field, &of)| format!("f{field} in {}", SPELLINGS[of][0]));
            let [lossy, unordered] =
                [(channel.is_lossy, "lossy"), (channel.is_unordered, "unordered")]
                    .map(|(is, word)| if is { word } else { "" });
            let (fields, capacity) = (fields.format(", "), channel.capacity);
            lines.push(format!(
                "channel c{index}({fields}) capacity {capacity} {lossy} {unordered}"
            ));
        }
        for (machine, rules) in self.rules.iter().enumerate() {
            let rules = rules.iter().map(|rule| self.rule_text(machine, rule)).format("\n  ");
            lines.push(format!("machine i in {{{machine}}} {{\n  {rules}\n}}"));
        }
        lines.extend(self.fair.map(|(label, is_strong, is_each)| {
            let strength = if is_strong { "strong" } else { "weak" };
            format!("fair {strength} {} {label}", if is_each { "each" } else { "" })
        }));
        lines.extend(self.has_priority.then(|| "priority a > b".to_owned()));
        let claim = "invariant step length(c0'[0, 1]) == length(c0[0, 1]) or moved(0) or moved(1)";
        lines.extend(self.has_claim.then(|| claim.to_owned()));
        let always = if self.always { "always " } else { "" };
        lines.extend([format!("legal {always}{}", self.legal_text()), self.liveness.to_owned()]);
        lines.join("\n")
    }

    fn legal_text(&self) -> String {
        let (machines, fields) =
            (format!("0..{}", self.neighbours.len() - 1), &self.channels[0].fields);
        let on_links =
            |fold, body| format!("{fold}(i in {machines}: {fold}(j in neighbours(i): {body}))");
        let named =
            |name: &str| if fields.len() > 1 { format!("({name}, _)") } else { name.to_owned() };
        let bit = |name| SPELLINGS[fields[0]][2].replace('#', name);
        match self.legal {
            Legal::Everything => "true".to_owned(),
            Legal::Agreement => format!("all(i in {machines}: x[i] == x[0])"),
            Legal::Zeros => format!("all(i in {machines}: x[i] == 0)"),
            Legal::Clean => {
                on_links("sum", format!("count({} in c0[i, j]: {} == 1)", named("v"), bit("v")))
                    + " == 0"
            }
            Legal::Sparse => on_links("sum", "length(c0[i, j])".to_owned()) + " <= 1",
            Legal::Sorted => {
                let [v, w] = ["v", "w"].map(named);
                let later =
                    format!("all({w} at q in c0[i, j] where q > p: {} <= {})", bit("v"), bit("w"));
                on_links("all", format!("all({v} at p in c0[i, j]: {later})"))
            }
        }
    }

    fn rule_text(&self, machine: usize, rule: &Rule) -> String {
        let around = &self.neighbours[machine];
        let (first, last) = (around[0], around[around.len() - 1]);
        let peer = |peer| match peer {
            Peer::First => first.to_string(),
            Peer::Last => last.to_string(),
            Peer::Each => "j".to_owned(),
            Peer::Computed => format!("(if x[i] == 0 then {first} else {last})"),
        };
        let bit = |bit| match (bit, rule.receive) {
            (Bit::Constant(value), _) => value.to_string(),
            (Bit::Field(field), Some((channel, _))) => SPELLINGS
                [self.channels[channel].fields[field]][2]
                .replace('#', &format!("v{field}")),
            (Bit::Flipped, _) => "(1 - x[i])".to_owned(),
            (Bit::Backlog, _) => format!("(length(c0[i, {last}]) mod 2)"),
            _ => "x[i]".to_owned(),
        };
        let receive = rule.receive.map_or(String::new(), |(channel, sender)| {
            let names = (0..self.channels[channel].fields.len()).map(|field| format!("v{field}"));
            format!("receive c{channel}({}) from {}: ", names.format(", "), peer(sender))
        });
        let sends = rule.sends.iter().map(|(channel, values, receiver)| {
            let values = values.iter().zip(&self.channels[*channel].fields);
            let values = values.map(|(&value, &of)| SPELLINGS[of][1].replace('#', &bit(value)));
            format!("send c{channel}({}) to {}", values.format(", "), peer(*receiver))
        });
        let assigned = rule.assigned.map(|value| format!("x[i] := {}", bit(value)));
        format!(
            "{}: {}{receive}{} -> {}",
            rule.label,
            if rule.has_for { "for j in neighbours(i): " } else { "" },
            rule.guard.map_or("true".to_owned(), |sides| sides.map(bit).join(" == ")),
            assigned.into_iter().chain(sends).format(", ")
        )
    }
}

impl Rule {
    fn random<R: Rng>(channels: &[Channel], rng: &mut R) -> Self {
        let has_for = rng.random_bool(0.3);
        let peer = |rng: &mut R, usual| match rng.random_range(0..8) {
            0 => Peer::First,
            1 => Peer::Last,
            2 => Peer::Computed,
            _ if has_for => Peer::Each,
            _ => usual,
        };
        let receive = rng
            .random_bool(0.55)
            .then(|| (rng.random_range(0..channels.len()), peer(rng, Peer::First)));
        let fields = receive.map_or(0, |(channel, _)| channels[channel].fields.len());
        let bit = |rng: &mut R| match rng.random_range(0..12) {
            0 => Bit::Backlog,
            1 => Bit::Flipped,
            2 => Bit::Constant(1),
            3..7 if fields > 0 => Bit::Field(rng.random_range(0..fields)),
            7..9 => Bit::Own,
            _ => Bit::Constant(0),
        };
        let sends = Vec::from_iter((0..*[0, 1, 1, 1, 2].choose(rng).unwrap()).map(|_| {
            let channel = rng.random_range(0..channels.len());
            (
                channel,
                channels[channel].fields.iter().map(|_| bit(rng)).collect(),
                peer(rng, Peer::Last),
            )
        }));
        // The two sides of a guard are never both known from the text and the message, so every rule can be enabled.
        let guard = rng.random_bool(0.6).then(|| match bit(rng) {
            Bit::Own | Bit::Flipped => [Bit::Own, Bit::Constant(1)],
            other => [*[Bit::Own, Bit::Flipped].choose(rng).unwrap(), other],
        });
        let assigned = (sends.is_empty() || rng.random_bool(0.7)).then(|| bit(rng));
        Self {
            label: ["a", "b", "c"].choose(rng).unwrap(),
            has_for,
            receive,
            guard,
            assigned,
            sends,
        }
    }
}
