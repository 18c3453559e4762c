//! A checked program: names are indices, and values and sets are different types.
//!
//! Invariant: every term is well typed, reads only what its place allows, and stays within the
//! limit on nesting even with the definitions that it uses written out.

use selfstab_state::{
    Action, BinaryOp, ClaimKind, Declaration, Feature, FoldOp, Liveness, UnaryOp,
};

use crate::parse::syntax::Topology;
use crate::span::Span;

/// An integer or a boolean.
#[derive(Debug)]
pub(crate) struct Term {
    pub form: Box<Scalar>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Scalar {
    Int(i64),
    /// A symbol, or `none`.
    Atom(i64),
    Parameter(usize),
    /// A bound name, counted from the outermost of the enclosing statement.
    Local(usize),
    /// Something about the machine with this index.
    Of(Attribute, Term),
    /// The link variable of this declaration that one machine has for another.
    Link(usize, [Term; 2]),
    /// The value after a step of this variable or link variable.
    Next(Term),
    Distance([Term; 2]),
    /// A number of the graph, such as its diameter.
    Metric(selfstab_graph::Metric),
    /// Whether no machine can move.
    Terminal,
    /// Whether no two variables of this declaration are equal.
    Distinct(usize),
    Power([Term; 2]),
    Member(Term, Set),
    /// One of [`Definitions::values`], with its arguments.
    Use(usize, Vec<Term>),
    Unary(UnaryOp, Term),
    Binary(BinaryOp, [Term; 2]),
    If([Term; 3]),
    Fold(FoldOp, Vec<Term>),
    Quantifier(FoldOp, Binder, Term),
    /// A fold over the messages of a queue that pass a filter. It binds the position, and then each field.
    Messages(FoldOp, QueueRef, Option<Term>, Term),
}

/// The queue of a channel from one machine to another.
#[derive(Debug)]
pub(crate) struct QueueRef {
    /// The declaration of the channel.
    pub channel: usize,
    pub ends: [Term; 2],
    /// Whether it is as a step leaves it.
    pub is_next: bool,
}

#[derive(Debug)]
pub(crate) struct Channel {
    /// Its position among the declarations, which is after those of the variables.
    pub declaration: usize,
    pub fields: Vec<(Declaration, Set)>,
    pub capacity: Term,
    pub is_lossy: bool,
    pub is_unordered: bool,
}

/// What a rule receives. It binds each field, and then its own `binders`.
#[derive(Debug)]
pub(crate) struct Receive {
    /// The declaration of the channel.
    pub channel: usize,
    pub sender: Term,
    pub binders: Vec<Binder>,
}

#[derive(Debug)]
pub(crate) struct Send {
    /// The declaration of the channel.
    pub channel: usize,
    pub values: Vec<Term>,
    pub receiver: Term,
}

/// The label of the move that loses a message.
pub(crate) const LOSE: &str = "lose";

#[derive(Clone, Copy, Debug)]
pub(crate) enum Attribute {
    Variable(usize),
    Degree,
    /// Its possible moves; with the index of one of [`Definitions::labels`], those by rules of that label.
    Enabled(Option<usize>),
    /// Whether there is such a move.
    Privileged(Option<usize>),
    /// Whether it moves in a step.
    Moved,
    /// Whether it is a liar.
    Byzantine,
}

/// A set of integers or of booleans.
#[derive(Debug)]
pub(crate) struct Set {
    pub form: Box<Members>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Members {
    Range([Term; 2]),
    Listed(Vec<Term>),
    Neighbours(Term),
    Union([Set; 2]),
    /// One of [`Definitions::sets`], with its arguments.
    Use(usize, Vec<Term>),
    If(Term, [Set; 2]),
}

/// Binds the next local name to each member of `set` that passes `filter`.
#[derive(Debug)]
pub(crate) struct Binder {
    pub set: Set,
    pub filter: Option<Term>,
}

/// The bodies of the `let` lines. Their arguments are their first local names.
#[derive(Debug, Default)]
pub(crate) struct Definitions {
    pub values: Vec<Term>,
    pub sets: Vec<Set>,
    /// The labels of the rules, rising.
    pub labels: Vec<String>,
    /// Whether [`LOSE`] is among them for a lossy channel, and not for a rule of the file.
    pub names_loss: bool,
}

impl Definitions {
    /// Whether the file means `action` where it writes `label`. Its own labels win over those of the model.
    pub fn names(&self, label: &str, action: &Action) -> bool {
        action.label.as_deref() == Some(label)
            && (!action.is_auxiliary || self.names_loss && label == LOSE)
    }
}

#[derive(Debug)]
pub(crate) struct Block {
    pub machines: Binder,
    pub rules: Vec<Rule>,
}

#[derive(Debug)]
pub(crate) struct Rule {
    pub label: Option<String>,
    pub binders: Vec<Binder>,
    pub receive: Option<Receive>,
    pub guard: Term,
    /// What chance binds, and its weight.
    pub random: Option<(Binder, Option<Term>)>,
    pub assignments: Vec<Assignment>,
    pub sends: Vec<Send>,
    pub unknown: Option<Unknown>,
}

/// The part of a rule that is left open.
#[derive(Debug)]
pub(crate) struct Unknown {
    pub is_symmetric: bool,
    pub reads: Vec<Term>,
    pub writes: Vec<Term>,
    /// The name that its block gives the machine; empty if there is none.
    pub machine: String,
    pub keyword: Span,
    /// The whole rule.
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Assignment {
    pub variable: usize,
    pub machine: Term,
    pub link: Option<Term>,
    pub value: Term,
}

/// A `leads to`, for each way of binding its `for`s.
#[derive(Debug)]
pub(crate) struct Response {
    /// Each with the name that it binds, and how its values are shown.
    pub binders: Vec<(Binder, Declaration)>,
    pub trigger: Term,
    pub reply: Term,
}

/// A `safe` or an `invariant` line.
#[derive(Debug)]
pub(crate) struct Claim {
    pub kind: ClaimKind,
    pub name: Option<String>,
    pub condition: Term,
    /// If the condition is an `all`: the name that it binds, and how its values are shown.
    pub bound: Option<Declaration>,
}

/// One label of a `fair` line.
#[derive(Debug)]
pub(crate) struct Fair {
    pub is_strong: bool,
    /// Whether moves are owed for each value of the rules' `for`.
    pub is_for_each: bool,
    pub label: String,
    pub span: Span,
}

/// What follows the `from` of a declaration.
#[derive(Debug)]
pub(crate) struct Starts {
    pub declaration: usize,
    /// Its local names are those of a domain.
    pub set: Set,
    /// Whether the domain is a range that has no upper end.
    pub is_unbounded: bool,
}

#[derive(Debug)]
pub(crate) struct Requirement {
    pub condition: Term,
    /// The parameters that it needs.
    pub parameters: Vec<usize>,
}

/// A whole file.
#[derive(Debug)]
pub(crate) struct Algorithm {
    /// Each parameter's name and default.
    pub parameters: Vec<(String, Option<Term>)>,
    pub requirements: Vec<Requirement>,
    pub definitions: Definitions,
    pub topology: Topology,
    pub size: Term,
    /// The parameters that the size needs.
    pub size_parameters: Vec<usize>,
    pub declarations: Vec<Declaration>,
    pub channels: Vec<Channel>,
    /// A domain for each declaration but a channel's. Its first local name is the machine, and its second the link.
    pub domains: Vec<Set>,
    pub starts: Vec<Starts>,
    /// Each ghost that has a first value, by its declaration. The local names are those of a domain.
    pub first_values: Vec<(usize, Term)>,
    pub blocks: Vec<Block>,
    /// The groups of labels of each `priority` line, the most urgent first. No label is there twice.
    pub priorities: Vec<Vec<Vec<String>>>,
    pub fair: Vec<Fair>,
    pub legal: Term,
    /// Whether that is `legal always`.
    pub always: bool,
    pub claims: Vec<Claim>,
    pub start: Option<Term>,
    pub responses: Vec<Response>,
    pub assumptions: Vec<Term>,
    pub liveness: Liveness,
}

impl Algorithm {
    /// The features that the file uses, each with a place where it does. The patterns have no `..`, so a
    /// new field stops the build here until it is given a feature, or is declared part of the plain question.
    pub fn features(&self) -> Vec<(Feature, Span)> {
        let Self {
            parameters: _,
            requirements: _,
            definitions: _,
            topology: _,
            size: _,
            size_parameters: _,
            declarations,
            channels,
            domains,
            starts,
            blocks,
            priorities: _,
            legal,
            always,
            claims,
            fair,
            first_values: _,
            start,
            responses,
            assumptions,
            liveness: _,
        } = self;
        let _ = |Assignment { variable: _, machine: _, link: _, value: _ }| ();
        let rules = blocks.iter().flat_map(|Block { machines: _, rules }| rules);
        let of_rules = rules.filter_map(
            |Rule {
                 label: _,
                 binders: _,
                 receive: _,
                 guard,
                 random,
                 assignments: _,
                 sends: _,
                 unknown: _,
             }| { random.as_ref().map(|_| (Feature::Random, guard.span)) },
        );
        let of_variables = declarations.iter().zip(domains).filter_map(|(declaration, domain)| {
            Some((Feature::of_declaration(declaration)?, domain.span))
        });
        let of_goal = [
            (Feature::Assume, assumptions.first()),
            (Feature::Always, always.then_some(legal)),
            (Feature::Start, start.as_ref()),
            (Feature::LeadsTo, responses.first().map(|response| &response.trigger)),
        ];
        let of_goal = of_goal.into_iter().filter_map(|(feature, term)| Some((feature, term?.span)));
        let of_claims = claims.iter().filter(|claim| claim.kind != ClaimKind::Safe).map(|claim| {
            let feature =
                if claim.kind.is_of_steps() { Feature::StepClaim } else { Feature::Invariant };
            (feature, claim.condition.span)
        });
        let of_fair = fair.iter().map(|line| (Feature::RuleFairness, line.span));
        let of_channels = channels.iter().map(|channel| (Feature::Channel, channel.capacity.span));
        let of_starts = starts.iter().map(|Starts { declaration: _, set, is_unbounded }| {
            (if *is_unbounded { Feature::Unbounded } else { Feature::Start }, set.span)
        });
        of_channels
            .chain(of_rules)
            .chain(of_starts)
            .chain(of_variables)
            .chain(of_goal)
            .chain(of_claims)
            .chain(of_fair)
            .collect()
    }

    /// Whether some rule tosses coins.
    pub fn is_random(&self) -> bool {
        self.blocks.iter().flat_map(|it| &it.rules).any(|it| it.random.is_some())
    }
}
