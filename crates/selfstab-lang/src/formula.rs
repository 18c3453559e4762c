//! Expressions over parameters alone, as a command line gives them: `2*n+1`, or `3..10,12`.
//!
//! They are read and evaluated by the same passes as a file, so they mean the same.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use selfstab_base::did_you_mean;

use crate::check::{self, FreeNames};
use crate::enclosure::{Enclosure, enclose};
use crate::error::Problem;
use crate::ground::Grounder;
use crate::source::{Source, Span};
use crate::term::{Definitions, Set, Term};
use crate::{Params, SourceError, limits, parse};

/// Something checked, whose free names are parameters.
#[derive(Debug)]
struct Open<T> {
    source: Source,
    names: FreeNames,
    body: T,
}

impl<T> Open<T> {
    fn parse(
        text: &str,
        read: impl FnOnce(&str) -> Result<(T, FreeNames), Problem>,
    ) -> Result<Arc<Self>, SourceError> {
        let source = Source::new(text.trim())?;
        let (body, names) = read(source.text()).map_err(|problem| source.locate(problem))?;
        Ok(Arc::new(Self { source, names, body }))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|(name, _)| name.as_str())
    }

    fn eval<U>(
        &self,
        params: &Params,
        run: impl FnOnce(&mut Grounder<'_>, &T) -> Result<U, Problem>,
    ) -> Result<U, SourceError> {
        let values = self.names.iter().map(|(name, span)| match params.get(name) {
            Some(&value) => Ok(Some(value)),
            None => Err(self.source.locate(no_value(name, *span, params))),
        });
        let definitions = Definitions::default();
        let mut grounder =
            Grounder::new(&self.source, &definitions, values.collect::<Result<_, _>>()?);
        run(&mut grounder, &self.body).map_err(|problem| self.source.locate(problem))
    }
}

fn no_value(name: &str, span: Span, params: &Params) -> Problem {
    let known: Vec<&str> = params.keys().map(String::as_str).collect();
    Problem::new(span, format!("`{name}` has no value here")).hint(
        match did_you_mean(name, known.iter().copied()) {
            Some(question) => question,
            None if known.is_empty() => "write a number".to_owned(),
            None => format!("this may use {}", known.join(", ")),
        },
    )
}

/// An integer that depends on parameters, such as `n*(n-1) div 2`. It displays as written.
#[derive(Clone, Debug)]
pub struct Formula(Arc<Open<Term>>);

impl Formula {
    /// Reads `text`. Every free name in it is taken for a parameter.
    pub fn parse(text: &str) -> Result<Self, SourceError> {
        let open = Open::parse(text, |text| {
            let nodes = parse::expressions(text)?;
            match nodes.get(1) {
                None => check::formula(&nodes[0]),
                Some(second) => Err(Problem::new(second.span, "expected one value, found a list")),
            }
        });
        open.map(Self)
    }

    /// The parameters that it uses, each once.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.names()
    }

    /// Its value. `params` must have all of its [names](Self::names), and may have others.
    pub fn eval(&self, params: &Params) -> Result<i64, SourceError> {
        self.0.eval(params, |grounder, term| grounder.constant(term))
    }

    /// What is known of its value where each name is known as `given` says, if anything is.
    pub fn enclose(&self, given: impl Fn(&str) -> Option<Enclosure>) -> Option<Enclosure> {
        enclose(&self.0.body, &self.names().map(given).collect::<Option<Vec<_>>>()?)
    }
}

/// Integers and ranges that depend on parameters, such as `2,3` or `1,n..2*n+1`. A range includes
/// both ends, and is empty if they are crossed. It displays as written.
#[derive(Clone, Debug)]
pub struct Values(Arc<Open<Vec<Set>>>);

impl Values {
    /// Reads `text`. Every free name in it is taken for a parameter.
    pub fn parse(text: &str) -> Result<Self, SourceError> {
        Open::parse(text, |text| check::values(&parse::expressions(text)?)).map(Self)
    }

    /// The parameters that it uses, each once.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.names()
    }

    /// Its non-empty ranges, of any length, in the order written. They may overlap.
    pub fn ranges(&self, params: &Params) -> Result<Vec<RangeInclusive<i64>>, SourceError> {
        self.0.eval(params, |grounder, sets| {
            let mut ranges = Vec::new();
            for set in sets {
                ranges.extend(grounder.intervals(set)?.iter().map(|it| it.low..=it.high));
            }
            ranges.retain(|range| !range.is_empty());
            Ok(ranges)
        })
    }

    /// Its values in the order written, without repeats. Over [`limits::VALUES`] are refused.
    pub fn eval(&self, params: &Params) -> Result<Vec<i64>, SourceError> {
        let ranges = self.ranges(params)?;
        let count: u128 =
            ranges.iter().map(|it| u128::from(it.end().abs_diff(*it.start())) + 1).sum();
        if count > limits::VALUES as u128 {
            let span = Span { start: 0, end: self.0.source.text().len() };
            let message = format!("these are {count} values, and the limit is {}", limits::VALUES);
            return Err(self.0.source.locate(Problem::new(span, message)));
        }
        let mut seen = BTreeSet::new();
        Ok(ranges.into_iter().flatten().filter(|&value| seen.insert(value)).collect())
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.0.source.text())
    }
}

impl fmt::Display for Values {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.0.source.text())
    }
}
