//! What names mean, and what an expression may read where it stands.
//!
//! A local name hides a declared one, and a declared one hides a built-in one, so a built-in name
//! added later changes no file.

use std::collections::{BTreeMap, BTreeSet};

use selfstab_base::did_you_mean;

use super::types::{Type, Types};
use crate::error::Mistake;
use crate::limits;
use crate::parse::syntax::Name;
use crate::span::Span;
use crate::term::Definitions;

pub(super) const BUILT_IN: [&str; 23] = [
    "true",
    "false",
    "bool",
    "abs",
    "min",
    "max",
    "sum",
    "count",
    "all",
    "any",
    "neighbours",
    "privileged",
    "enabled",
    "terminal",
    "none",
    "degree",
    "dist",
    "edges",
    "diameter",
    "max_degree",
    "distinct",
    "moved",
    "byzantine",
];

/// What an expression reads. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(super) enum Reads {
    #[default]
    Parameters,
    /// The metrics of the graph, such as its diameter.
    Shape,
    Neighbours,
    Constants,
    Variables,
    Ghosts,
    Privileges,
    /// Primes, and who has moved.
    Step,
}

/// Where an expression stands: how messages call it, and the most that it may read.
#[derive(Clone, Copy)]
pub(super) struct Place(pub &'static str, pub Reads);

#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    Local(usize, Type),
    Parameter(usize),
    Variable {
        index: usize,
        of: Type,
        reads: Reads,
        is_link: bool,
    },
    /// A channel, by its declaration.
    Channel(usize),
    Symbol(usize),
    /// A `let`, by its position in the file.
    Definition(usize),
}

/// What a user of a `let` has to know about it.
#[derive(Clone, Debug)]
pub(super) struct Signature {
    pub arguments: Vec<Type>,
    pub result: Type,
    pub is_set: bool,
    /// Its position among the definitions of values, or of sets.
    pub index: usize,
    pub usage: Usage,
}

/// What a user of a channel has to know about it.
#[derive(Clone, Debug)]
pub(super) struct Format {
    pub fields: Vec<Type>,
    pub is_unordered: bool,
}

/// What has been seen of the expression being checked.
#[derive(Clone, Debug, Default)]
pub(super) struct Usage {
    pub reads: Reads,
    /// Whether it asks who is Byzantine, through definitions too.
    pub asks_for_liars: bool,
    /// The deepest level reached, through definitions too.
    pub height: usize,
    /// The parameters that it needs, through definitions too.
    pub parameters: BTreeSet<usize>,
    /// Which metrics of the graph it needs, likewise.
    pub shape: BTreeSet<&'static str>,
}

/// The names of a checked file, kept for the formulas that are read beside it.
#[derive(Debug)]
pub(crate) struct Scope {
    pub(super) declared: BTreeMap<String, Meaning>,
    pub(super) signatures: Vec<Signature>,
    pub(super) formats: BTreeMap<usize, Format>,
    pub(super) types: Types,
    pub(super) parameters: Vec<String>,
}

impl Scope {
    /// Whether the file has a `let` of this name.
    pub fn defines(&self, name: &str) -> bool {
        matches!(self.declared.get(name), Some(Meaning::Definition(_)))
    }
}

pub(super) struct Checker<'a> {
    pub types: Types,
    pub declared: BTreeMap<&'a str, Meaning>,
    pub locals: Vec<(&'a str, Type)>,
    /// The definitions checked so far, which are those that may be used.
    pub signatures: Vec<Signature>,
    /// That of each channel, by its declaration.
    pub formats: BTreeMap<usize, Format>,
    pub definitions: Definitions,
    /// In a formula: the file's parameters, and then each undeclared name met so far, which is taken
    /// for one more. `None` in a file.
    pub free_names: Option<Vec<(String, Span)>>,
    pub place: Place,
    pub usage: Usage,
    /// The definitions named since the place was entered.
    pub definitions_named: BTreeSet<&'a str>,
    pub depth: usize,
    /// Each `none`, with the type that it stands in for.
    pub nones: Vec<(Type, Span)>,
}

impl<'a> Checker<'a> {
    pub fn new() -> Self {
        Self {
            types: Types::new(),
            declared: BTreeMap::new(),
            locals: Vec::new(),
            signatures: Vec::new(),
            formats: BTreeMap::new(),
            definitions: Definitions::default(),
            free_names: None,
            place: Place("a formula", Reads::Shape),
            usage: Usage::default(),
            definitions_named: BTreeSet::new(),
            depth: 0,
            nones: Vec::new(),
        }
    }

    /// Starts on a statement.
    pub fn enter(&mut self, place: Place) {
        self.place = place;
        self.usage = Usage::default();
        self.definitions_named.clear();
        self.locals.clear();
        self.depth = 0;
    }

    pub fn declare(&mut self, name: Name<'a>, meaning: Meaning) -> Result<(), Mistake> {
        if !matches!(meaning, Meaning::Variable { .. }) {
            usable(name)?;
        }
        match self.declared.insert(name.text, meaning) {
            None => Ok(()),
            Some(_) => Err(Mistake::new(name.span, format!("`{}` is declared twice", name.text))
                .hint("parameters, variables and definitions all need different names")),
        }
    }

    pub fn bind(&mut self, name: Name<'a>, of: Type) -> Result<(), Mistake> {
        usable(name)?;
        if self.locals.len() == limits::NESTING {
            let message = format!("over {} names are bound here at once", limits::NESTING);
            return Err(Mistake::new(name.span, message));
        }
        self.locals.push((name.text, of));
        Ok(())
    }

    pub fn meaning(&self, name: &str) -> Option<Meaning> {
        match self.locals.iter().rposition(|&(local, _)| local == name) {
            Some(index) => Some(Meaning::Local(index, self.locals[index].1)),
            None => self.declared.get(name).copied(),
        }
    }

    /// The index of the label `name`.
    pub fn label(&self, Name { text, span }: Name<'_>) -> Result<usize, Mistake> {
        let labels = &self.definitions.labels;
        labels.binary_search_by_key(&text, String::as_str).map_err(|_| {
            Mistake::new(span, format!("no rule has the label `{text}`")).hint(
                did_you_mean(text, labels.iter().map(String::as_str))
                    .unwrap_or_else(|| format!("label a rule as in `{text}: guard -> ...`")),
            )
        })
    }

    /// Notes that `name` reads this much, unless the place forbids it.
    pub fn read(&mut self, reads: Reads, name: Name<'_>) -> Result<(), Mistake> {
        self.usage.reads = self.usage.reads.max(reads);
        let Place(place, allowed) = self.place;
        if reads <= allowed {
            return Ok(());
        }
        let hint = match allowed {
            _ if reads == Reads::Step => {
                let message =
                    format!("{place} cannot ask about a step, as `{}` does here", name.text);
                let hint = "only `safe step` and `invariant step` may use a prime or `moved`";
                return Err(Mistake::new(name.span, message).hint(hint));
            }
            Reads::Variables if reads == Reads::Ghosts => {
                "a ghost is for claims alone: no guard, weight or real variable may depend on it"
            }
            Reads::Parameters | Reads::Neighbours => "it is worked out from the parameters alone",
            Reads::Shape => "it may use the parameters, `edges`, `diameter` and `max_degree`",
            Reads::Constants => "it may read parameters and `const` values, which no move changes",
            Reads::Variables | Reads::Ghosts | Reads::Privileges | Reads::Step => {
                "only `legal`, `safe`, `invariant`, `start` and `live` may ask who can move; share a guard through a `let`"
            }
        };
        Err(Mistake::new(name.span, format!("{place} cannot use `{}`", name.text)).hint(hint))
    }

    /// Notes that `name` asks who is Byzantine. That is a constant, but one that no machine can know.
    pub fn ask_for_liars(&mut self, name: Name<'_>) -> Result<(), Mistake> {
        self.usage.asks_for_liars = true;
        let Place(place, allowed) = self.place;
        if allowed == Reads::Variables {
            let message =
                format!("{place} cannot ask who is Byzantine, as `{}` does here", name.text);
            let hint = "no machine can tell a liar; only conditions and ghosts may ask";
            return Err(Mistake::new(name.span, message).hint(hint));
        }
        self.read(Reads::Constants, name)
    }

    /// Notes that the expression at `span` reaches so many levels below the present one.
    pub fn reach(&mut self, levels: usize, span: Span) -> Result<(), Mistake> {
        self.usage.height = self.usage.height.max(self.depth + levels);
        if self.usage.height > limits::NESTING { Err(Mistake::too_deep(span)) } else { Ok(()) }
    }

    /// The complaint that `name` cannot be used as it was.
    pub fn misused(&self, name: Name<'_>) -> Mistake {
        let text = name.text;
        let (what, hint) = match (self.meaning(text), text) {
            (Some(Meaning::Variable { is_link: true, .. }), _) => (
                "a variable of each link",
                format!("say whose, and for which neighbour, as in `{text}[i, j]`"),
            ),
            (Some(Meaning::Channel(_)), _) => (
                "a channel",
                format!(
                    "ask about a queue as in `length({text}[i, j])` or `any(v in {text}[i, j]: v == 0)`"
                ),
            ),
            (None, "length") if !self.formats.is_empty() => {
                ("a function of a queue", "write `length(CHANNEL[i, j])`".to_owned())
            }
            (None, "dist") => ("a function of two machines", "write `dist(i, j)`".to_owned()),
            (None, "distinct") => (
                "a condition on a variable",
                "write its name alone, as in `distinct(id)`".to_owned(),
            ),
            (Some(Meaning::Variable { .. }), _) => {
                ("a variable of each machine", format!("say whose, as in `{text}[i]`"))
            }
            (Some(Meaning::Definition(_)), _) => {
                ("a definition", format!("use it as `{text}`, or as `{text}(arguments)`"))
            }
            (Some(_), _)
            | (None, "true" | "false" | "bool" | "none" | "terminal")
            | (None, "edges" | "diameter" | "max_degree") => {
                ("neither a variable nor a function", format!("write just `{text}`"))
            }
            (None, "min" | "max") => {
                ("a function", format!("write `{text}(a, b)` or `{text}(i in 0..n-1: S[i])`"))
            }
            (None, "sum" | "count" | "all" | "any") => {
                ("a quantifier", format!("write `{text}(i in 0..n-1: ...)`"))
            }
            (None, "privileged" | "enabled") => {
                ("a function of a machine", format!("write `{text}(i)`, or `{text}(i, LABEL)`"))
            }
            (None, _) if BUILT_IN.contains(&text) => {
                ("a function of one integer", format!("write `{text}(i)`"))
            }
            (None, _) => return self.unknown(name),
        };
        Mistake::new(name.span, format!("`{text}` is {what}")).hint(hint)
    }

    fn unknown(&self, name: Name<'_>) -> Mistake {
        let locals = self.locals.iter().map(|&(local, _)| local);
        let known = locals.chain(self.declared.keys().copied()).chain(BUILT_IN);
        let hint = match did_you_mean(name.text, known) {
            Some(question) => question,
            None if self.free_names.is_some() => {
                "a formula may use only parameters and the file's `let`s".to_owned()
            }
            None => "declare it with `param`, `var` or `let`, or bind it with `in`".to_owned(),
        };
        Mistake::new(name.span, format!("unknown name `{}`", name.text)).hint(hint)
    }
}

/// Refuses the words that mean something else at the start of an expression.
fn usable(name: Name<'_>) -> Result<(), Mistake> {
    if ["if", "not", "true", "false"].contains(&name.text) {
        let mistake = Mistake::new(name.span, format!("`{}` cannot be a name here", name.text));
        return Err(mistake.hint("it could not be told from the keyword; choose another"));
    }
    Ok(())
}
