//! A file with `unknown` rules: what it leaves open, its instances, and its text once rules are found.

use itertools::Itertools;
use selfstab_base::Budget;
use selfstab_state::{BinaryOp, Feature, FoldOp, Protocol};

use crate::ground::Hole;
use crate::parse::syntax::Topology;
use crate::span::Span;
use crate::term::{self, Block, Definitions, Members, Rule, Scalar, Set, Term};
use crate::{Error, Params, Program};

/// One `unknown`, as its file writes it.
#[derive(Clone, Debug)]
pub struct Unknown {
    /// The line of the keyword.
    pub line: usize,
    /// Whether it cannot tell left from right.
    pub is_symmetric: bool,
    /// The variables that it is said to read, such as `x[i-1]`.
    pub reads: Vec<String>,
    /// Those that it writes.
    pub writes: Vec<String>,
    /// The machine whose rule it is, in a form that may stand before `+`.
    machine: String,
    /// On a ring, the number of machines, in a form that may stand after `mod`.
    ring: Option<String>,
}

impl Unknown {
    /// Whether its machines form a ring.
    pub fn is_on_ring(&self) -> bool {
        self.ring.is_some()
    }

    /// An expression for the machine that is `offset` places to the right of the one whose rule it is.
    pub fn machine_at(&self, offset: i64) -> String {
        let (machine, sign) = (&self.machine, if offset < 0 { '-' } else { '+' });
        match &self.ring {
            _ if offset == 0 => machine.clone(),
            Some(size) => format!("({machine} {sign} {}) mod {size}", offset.abs()),
            None => format!("{machine} {sign} {}", offset.abs()),
        }
    }
}

/// A rule in the place of an unknown.
#[derive(Clone, Debug)]
pub struct FoundRule {
    /// What its guard asks beside that of the unknown. Each may stand beside `and`.
    pub conditions: Vec<String>,
    /// Its assignments, with commas between them.
    pub assignments: String,
}

impl Program {
    fn open_rules(&self) -> impl Iterator<Item = (&Block, &Rule, &term::Unknown)> {
        self.parts().1.blocks.iter().flat_map(|block| {
            block.rules.iter().filter_map(move |rule| Some((block, rule, rule.unknown.as_ref()?)))
        })
    }

    /// Its unknowns, in the order of the file.
    pub fn unknowns(&self) -> Vec<Unknown> {
        let (source, algorithm) = self.parts();
        let texts = |terms: &[Term]| terms.iter().map(|term| source.excerpt(term.span)).collect();
        let operand = |span: Span| match source.excerpt(span) {
            word if word.chars().all(char::is_alphanumeric) => word,
            compound => format!("({compound})"),
        };
        let unknowns = self.open_rules().map(|(block, _, unknown)| Unknown {
            line: source.line(unknown.keyword),
            is_symmetric: unknown.is_symmetric,
            reads: texts(&unknown.reads),
            writes: texts(&unknown.writes),
            machine: match &*unknown.machine {
                "" => operand(block.machines.set.span),
                name => name.to_owned(),
            },
            ring: (algorithm.topology == Topology::Ring).then(|| operand(algorithm.size.span)),
        });
        unknowns.collect()
    }

    /// The features that the file uses, in its model.
    pub fn features(&self) -> impl Iterator<Item = Feature> {
        let own = self.parts().1.features().into_iter().map(|(feature, _)| feature);
        Feature::of_lowering(self.lowering()).chain(own)
    }

    /// Whether it asks how many moves a machine has, and not only whether it has one.
    pub fn counts_moves(&self) -> bool {
        let mut pairs = self.canonical().split_whitespace().tuple_windows::<(_, _)>();
        !self.defines("enabled") && pairs.any(|pair| pair == ("enabled", "("))
    }

    /// Whether the domain of this declaration is written in terms of the machines near its owner.
    pub fn names_neighbours(&self, declaration: usize) -> bool {
        let algorithm = self.parts().1;
        has_machines(&algorithm.domains[declaration], &algorithm.definitions)
    }

    /// The instance of a ring or a chain, with a [`Hole`] for each machine and unknown.
    pub fn sketch(&self, given: &Params, budget: &Budget) -> Result<(Protocol, Vec<Hole>), Error> {
        let (mut holes, mut grounder) = (Vec::new(), self.settle(given, None, None)?);
        grounder.holes = Some(&mut holes);
        let protocol = grounder.instance(self.parts().1, Some(budget));
        Ok((protocol.map_err(|mistake| self.locate(mistake))?, holes))
    }

    /// The text with these `rules` in the place of each unknown, which stays as a comment.
    pub fn completed(&self, rules: &[Vec<FoundRule>]) -> String {
        let source = self.parts().0;
        let (text, mut whole, mut done) = (source.text(), String::new(), 0);
        for ((_, rule, unknown), found) in self.open_rules().zip(rules) {
            let Span { start, end } = unknown.span;
            let before = text[..start].rsplit('\n').next().unwrap_or_default();
            let indent = if before.trim().is_empty() { before } else { "  " };
            let comments = text[start..end].lines().map(|line| format!("# {}", line.trim()));
            let mut lines = comments.collect_vec();
            lines.extend(self.written_out(rule, unknown, found));
            // A comment must not swallow the `}` of a block that is written on one line.
            let after = text[end..].lines().next().unwrap_or_default();
            let ends_block = after.trim_start().starts_with('}');
            lines.extend((ends_block && found.is_empty()).then(String::new));
            whole += &text[done..start];
            whole += &lines.join(&format!("\n{indent}"));
            done = end;
        }
        whole + &text[done..]
    }

    /// A line for each rule that is `found` for `unknown`, with its label and its guard.
    fn written_out(
        &self,
        rule: &Rule,
        unknown: &term::Unknown,
        found: &[FoundRule],
    ) -> Vec<String> {
        let source = self.parts().0;
        let label = rule.label.as_ref().map_or(String::new(), |label| format!("{label}: "));
        if found.is_empty() && rule.label.is_some() {
            // Other lines may name the label, so some rule has to carry it.
            let variable = source.excerpt(unknown.writes[0].span);
            return vec![format!("{label}false  ->  {variable} := {variable}")];
        }
        let own = (rule.guard.span != unknown.keyword).then(|| {
            let guard = source.excerpt(rule.guard.span);
            let is_loose = guard
                .split(|letter: char| !letter.is_alphabetic())
                .any(|word| ["or", "implies", "if"].contains(&word));
            if is_loose { format!("({guard})") } else { guard }
        });
        let guards = found.iter().map(|rule| own.iter().chain(&rule.conditions).join(" and "));
        let guards = guards.map(|guard| if guard.is_empty() { "true".to_owned() } else { guard });
        let guards = guards.collect_vec();
        let width = guards.iter().map(|guard| guard.chars().count()).max().unwrap_or(0);
        let lines = guards.iter().zip(found);
        lines
            .map(|(guard, rule)| format!("{label}{guard:width$}  ->  {}", rule.assignments))
            .collect()
    }
}

/// Whether `set`, which is a domain or a part of one, lists machines by their places beside its owner.
fn has_machines(set: &Set, definitions: &Definitions) -> bool {
    let is_one = |term| is_machine(term, definitions);
    match &*set.form {
        Members::Neighbours(_) => true,
        Members::Listed(terms) => terms.iter().any(is_one),
        Members::Range(ends) => ends.iter().all(is_one),
        Members::Union(sets) | Members::If(_, sets) => {
            sets.iter().any(|part| has_machines(part, definitions))
        }
        Members::Use(index, arguments) => {
            arguments.iter().any(is_one) && has_machines(&definitions.sets[*index], definitions)
        }
    }
}

/// Whether `term` has a form such as `i`, `i - 1` or `(i + 1) mod n`.
fn is_machine(term: &Term, definitions: &Definitions) -> bool {
    let is_one = |term| is_machine(term, definitions);
    match &*term.form {
        Scalar::Local(_) => true,
        Scalar::Binary(BinaryOp::Add | BinaryOp::Sub, sides) => sides.iter().any(is_one),
        Scalar::Binary(BinaryOp::Mod, [left, modulus]) => {
            is_one(left) && !matches!(*modulus.form, Scalar::Int(_))
        }
        Scalar::If([_, branches @ ..]) => branches.iter().any(is_one),
        Scalar::Fold(FoldOp::Min | FoldOp::Max, terms) => terms.iter().any(is_one),
        Scalar::Use(index, arguments) => {
            arguments.iter().any(is_one) && is_one(&definitions.values[*index])
        }
        _ => false,
    }
}
