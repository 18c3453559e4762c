//! A formula that is given beside a file, such as the `2*n` of `-k 2*n`.
//!
//! Invariant: each name that the file declares means in the formula what it means in the file.
//! Any other name is one more parameter, whose value the caller gives.

use std::collections::BTreeMap;

use selfstab_state::{Declaration, Kind};

use super::expression::Checked;
use super::scope::{BUILT_IN, Checker, Meaning, Place, Reads, Scope};
use super::types::Type;
use super::{each, singleton};
use crate::error::Mistake;
use crate::parse::syntax::{Name, Node};
use crate::span::Span;
use crate::term::{Set, Term};

/// What a formula needs to be evaluated.
#[derive(Debug)]
pub(crate) struct Needs {
    /// By the index that terms use: the name of each parameter that it needs, with its first place.
    pub parameters: Vec<Option<(String, Span)>>,
    /// Which metrics of the graph its definitions need.
    pub shape: Vec<&'static str>,
    /// Whether it names a `let` of the file.
    pub has_definitions: bool,
    /// Whether it names one that hides a built-in name. The keys of stored results rest on this, so
    /// `edges` and `moved`, which older releases did not know, do not count.
    pub hides_built_in: bool,
}

/// Checks an integer.
pub(crate) fn formula(node: &Node<'_>, scope: Option<&Scope>) -> Result<(Term, Needs), Mistake> {
    let mut checker = Checker::beside(scope);
    Ok((checker.term(node, Type::INTEGER)?, checker.needs()))
}

/// Checks integers and sets of them.
pub(crate) fn values(nodes: &[Node<'_>], scope: &Scope) -> Result<(Vec<Set>, Needs), Mistake> {
    let mut checker = Checker::beside(Some(scope));
    let sets = each(nodes, |node| {
        let (checked, found) = checker.infer(node)?;
        checker.types.unify(Type::INTEGER, found, node.span)?;
        Ok(match checked {
            Checked::Value(form) => singleton(Term { form, span: node.span }),
            Checked::Set(form) => Set { form, span: node.span },
        })
    })?;
    Ok((sets, checker.needs()))
}

/// Checks a value of any type that may read the state, and tells how it is shown. It knows the `labels`
/// of the file's rules, and the name `machine` if there is one.
pub(crate) fn watch(
    node: &Node<'_>,
    scope: &Scope,
    labels: &[String],
    machine: Option<&'static str>,
) -> Result<(Term, Declaration), Mistake> {
    let mut checker = Checker { free_names: None, ..Checker::beside(Some(scope)) };
    checker.definitions.labels = labels.to_vec();
    checker.enter(Place("a watch", Reads::Privileges));
    if let Some(text) = machine {
        checker.bind(Name { text, span: Span::default() }, Type::INTEGER)?;
    }
    let of = checker.types.unknown();
    let term = checker.term(node, of)?;
    let kind = checker.types.kind(of);
    let symbols = scope.declared.iter().filter_map(|(name, meaning)| match meaning {
        Meaning::Symbol(index) if kind == Kind::Symbol => Some((index, name.clone())),
        _ => None,
    });
    let symbols = BTreeMap::from_iter(symbols).into_values().collect();
    Ok((term, Declaration::new("", kind, symbols)))
}

impl<'a> Checker<'a> {
    /// A checker of formulas that knows the names of a file, if there is one.
    fn beside(scope: Option<&'a Scope>) -> Self {
        let Some(Scope { declared, signatures, formats, types, parameters }) = scope else {
            return Self { free_names: Some(Vec::new()), ..Self::new() };
        };
        let parameters = parameters.iter().map(|name| (name.clone(), Span::default()));
        Self {
            declared: declared.iter().map(|(name, &meaning)| (name.as_str(), meaning)).collect(),
            signatures: signatures.clone(),
            formats: formats.clone(),
            types: types.clone(),
            free_names: Some(parameters.collect()),
            ..Self::new()
        }
    }

    fn needs(self) -> Needs {
        let Self { free_names, usage, definitions_named, .. } = self;
        let needed = |(index, name)| usage.parameters.contains(&index).then_some(name);
        Needs {
            parameters: free_names.into_iter().flatten().enumerate().map(needed).collect(),
            shape: usage.shape.into_iter().collect(),
            has_definitions: !definitions_named.is_empty(),
            hides_built_in: definitions_named.iter().any(|name| {
                BUILT_IN.contains(name) && !["edges", "moved", "byzantine"].contains(name)
            }),
        }
    }
}
