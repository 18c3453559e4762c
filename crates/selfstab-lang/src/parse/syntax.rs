//! A file as it was written: names are still text, and nothing has a type.

use selfstab_state::{BinaryOp, ClaimKind, FoldOp, Liveness, UnaryOp};

use crate::span::Span;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// An expression. Invariant: its height is within the limit on nesting.
#[derive(Debug)]
pub(crate) struct Node<'a> {
    pub form: Box<Form<'a>>,
    pub span: Span,
    pub height: usize,
}

#[derive(Debug)]
pub(crate) enum Form<'a> {
    Number(i64),
    Name(Name<'a>),
    /// `S[i]`
    Index(Name<'a>, Node<'a>),
    /// `r[i, j]`
    Link(Name<'a>, [Node<'a>; 2]),
    /// `S'[i]` or `r'[i, j]`, around the same without its prime.
    Next(Node<'a>),
    Power([Node<'a>; 2]),
    /// `x in set`
    Member([Node<'a>; 2]),
    /// `f(a, b)`
    Call(Name<'a>, Vec<Node<'a>>),
    /// `sum(i in a..b: term)`
    Quantifier(Name<'a>, Binder<'a>, Node<'a>),
    /// `any((kind, v) at p in msg[i, j]: term)`: the same, with names for the fields of a message.
    Messages(Name<'a>, Pattern<'a>, Node<'a>),
    Unary(UnaryOp, Node<'a>),
    Binary(BinaryOp, [Node<'a>; 2]),
    /// A chain of `and`, or one of `or`.
    Logic(FoldOp, Vec<Node<'a>>),
    If([Node<'a>; 3]),
    Range([Node<'a>; 2]),
    Set(Vec<Node<'a>>),
}

impl Form<'_> {
    /// The height of the tallest expression inside.
    pub fn inner_height(&self) -> usize {
        let tallest = |nodes: &[Node<'_>]| nodes.iter().map(|it| it.height).max().unwrap_or(0);
        match self {
            Self::Number(_) | Self::Name(_) => 0,
            Self::Index(_, inner) | Self::Next(inner) | Self::Unary(_, inner) => inner.height,
            Self::Call(_, nodes) | Self::Logic(_, nodes) | Self::Set(nodes) => tallest(nodes),
            Self::Binary(_, nodes) | Self::Range(nodes) => tallest(nodes),
            Self::Link(_, nodes) | Self::Power(nodes) | Self::Member(nodes) => tallest(nodes),
            Self::If(nodes) => tallest(nodes),
            Self::Quantifier(_, Binder { set, filter, .. }, term)
            | Self::Messages(_, Pattern { queue: set, filter, .. }, term) => {
                term.height.max(set.height).max(tallest(filter.as_slice()))
            }
        }
    }
}

/// `name in set where filter`
#[derive(Debug)]
pub(crate) struct Binder<'a> {
    pub name: Name<'a>,
    pub set: Node<'a>,
    pub filter: Option<Node<'a>>,
}

/// `(field, field) at position in queue where filter`
#[derive(Debug)]
pub(crate) struct Pattern<'a> {
    pub fields: Vec<Name<'a>>,
    pub position: Option<Name<'a>>,
    pub queue: Node<'a>,
    pub filter: Option<Node<'a>>,
}

/// `channel name(field in set) capacity value lossy unordered`
#[derive(Debug)]
pub(crate) struct Channel<'a> {
    pub name: Name<'a>,
    pub fields: Vec<(Name<'a>, Node<'a>)>,
    pub capacity: Node<'a>,
    pub is_lossy: bool,
    pub is_unordered: bool,
}

/// `receive channel(field, field) from sender: for binder:`
#[derive(Debug)]
pub(crate) struct Receive<'a> {
    pub channel: Name<'a>,
    pub fields: Vec<Name<'a>>,
    pub sender: Node<'a>,
    pub binders: Vec<Binder<'a>>,
}

/// `send channel(value, value) to receiver`
#[derive(Debug)]
pub(crate) struct Send<'a> {
    pub channel: Name<'a>,
    pub values: Vec<Node<'a>>,
    pub receiver: Node<'a>,
}

#[derive(Debug)]
pub(crate) struct Parameter<'a> {
    pub name: Name<'a>,
    pub default: Option<Node<'a>>,
}

/// `var name[machine] in domain`, or the same with `const`, `shared var` or `ghost var`.
#[derive(Debug)]
pub(crate) struct Variable<'a> {
    pub name: Name<'a>,
    pub constant: bool,
    pub is_shared: bool,
    pub is_ghost: bool,
    pub machine: Option<Name<'a>>,
    /// In `r[i, j]`, the name of the neighbour.
    pub link: Option<Name<'a>>,
    pub domain: Node<'a>,
    /// Whether `..` follows that, so that it is only the least value.
    pub is_open: bool,
    /// The set after `from`.
    pub starts: Option<Node<'a>>,
    /// The value with which a ghost starts.
    pub first: Option<Node<'a>>,
}

/// `let name(arguments) = body`
#[derive(Debug)]
pub(crate) struct Definition<'a> {
    pub name: Name<'a>,
    pub arguments: Vec<Name<'a>>,
    pub body: Node<'a>,
}

#[derive(Debug)]
pub(crate) struct Block<'a> {
    pub machines: Machines<'a>,
    pub rules: Vec<Rule<'a>>,
}

#[derive(Debug)]
pub(crate) enum Machines<'a> {
    One(Node<'a>),
    Each(Binder<'a>),
}

/// `label: for binder: guard -> assignments`
#[derive(Debug)]
pub(crate) struct Rule<'a> {
    pub label: Option<Name<'a>>,
    pub binders: Vec<Binder<'a>>,
    pub receive: Option<Receive<'a>>,
    pub guard: Node<'a>,
    /// `random binder weight expression:`
    pub random: Option<(Binder<'a>, Option<Node<'a>>)>,
    pub assignments: Vec<Assignment<'a>>,
    pub sends: Vec<Send<'a>>,
    /// What stands in the place of the assignments, if they are left open.
    pub unknown: Option<Unknown<'a>>,
}

/// `unknown symmetric reads variables writes variables`
#[derive(Debug)]
pub(crate) struct Unknown<'a> {
    pub is_symmetric: bool,
    pub reads: Vec<Node<'a>>,
    pub writes: Vec<Node<'a>>,
    pub keyword: Span,
    /// The whole rule.
    pub span: Span,
}

/// `variable[machine] := value`
#[derive(Debug)]
pub(crate) struct Assignment<'a> {
    pub variable: Name<'a>,
    pub machine: Node<'a>,
    pub link: Option<Node<'a>>,
    pub value: Node<'a>,
}

/// `live for binder: trigger leads to reply`
#[derive(Debug)]
pub(crate) struct Response<'a> {
    pub binders: Vec<Binder<'a>>,
    pub trigger: Node<'a>,
    pub reply: Node<'a>,
}

/// `safe step name: condition`, and the like.
#[derive(Debug)]
pub(crate) struct Claim<'a> {
    pub kind: ClaimKind,
    pub name: Option<Name<'a>>,
    pub condition: Node<'a>,
}

/// One label of `fair weak each label, label`.
#[derive(Debug)]
pub(crate) struct Fair<'a> {
    pub is_strong: bool,
    pub is_for_each: bool,
    pub label: Name<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topology {
    Ring,
    Chain,
    Graph,
}

/// Every statement, by kind.
#[derive(Debug, Default)]
pub(crate) struct File<'a> {
    pub parameters: Vec<Parameter<'a>>,
    pub requirements: Vec<Node<'a>>,
    pub network: Option<(Topology, Node<'a>)>,
    pub variables: Vec<Variable<'a>>,
    pub channels: Vec<Channel<'a>>,
    pub definitions: Vec<Definition<'a>>,
    pub symbols: Vec<Name<'a>>,
    /// The groups of labels of each `priority` line, the most urgent first.
    pub priorities: Vec<Vec<Vec<Name<'a>>>>,
    pub fair: Vec<Fair<'a>>,
    pub blocks: Vec<Block<'a>>,
    pub legal: Option<Node<'a>>,
    /// Whether that is `legal always`.
    pub always: bool,
    pub claims: Vec<Claim<'a>>,
    pub start: Option<Node<'a>>,
    pub responses: Vec<Response<'a>>,
    pub assumptions: Vec<Node<'a>>,
    pub liveness: Option<Liveness>,
    /// Where something missing is reported.
    pub end: Span,
}
