//! Expressions over parameters, as a command line gives them: `2*n+1`, or `3..10,12`.
//!
//! They are read and evaluated by the same passes as a file, and with the names of the file that
//! they are about, so they mean what they would mean there.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use itertools::Itertools;
use selfstab_base::did_you_mean;
use selfstab_graph::Metric;
use selfstab_state::{BinaryOp, FoldOp};

use crate::check::{self, Needs};
use crate::enclosure::{Enclosure, enclose, whole};
use crate::error::Mistake;
use crate::ground::Grounder;
use crate::source::Source;
use crate::span::Span;
use crate::term::{Definitions, Scalar, Set, Term};
use crate::{Params, Program, SourceError, limits, parse};

/// Something checked, whose free names are parameters.
#[derive(Debug)]
struct Open<T> {
    source: Source,
    /// The file whose definitions it may use.
    program: Option<Program>,
    needs: Needs,
    body: T,
}

impl<T> Open<T> {
    fn parse(
        text: &str,
        program: Option<&Program>,
        read: impl FnOnce(&str) -> Result<(T, Needs), Mistake>,
    ) -> Result<Arc<Self>, SourceError> {
        let source = Source::new(text.trim())?;
        let (body, needs) = read(source.text()).map_err(|mistake| source.locate(mistake))?;
        Ok(Arc::new(Self { source, program: program.cloned(), needs, body }))
    }

    /// Each name that needs a value, with a place for a complaint about it.
    fn needed(&self) -> impl Iterator<Item = (&str, Span)> {
        let parameters = self.needs.parameters.iter().flatten();
        let shape = self.needs.shape.iter().map(|&name| (name, Span::default()));
        parameters.map(|(name, span)| (name.as_str(), *span)).chain(shape)
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.needed().map(|(name, _)| name).unique()
    }

    fn eval<U>(
        &self,
        params: &Params,
        run: impl FnOnce(&mut Grounder<'_>, &T) -> Result<U, Mistake>,
    ) -> Result<U, SourceError> {
        if let Some((name, span)) = self.needed().find(|(name, _)| !params.contains_key(*name)) {
            return Err(self.source.locate(no_value(name, span, params)));
        }
        let value = |needed: &Option<(String, _)>| params.get(&needed.as_ref()?.0).copied();
        let none = Definitions::default();
        let definitions = self.program.as_ref().map_or(&none, |file| &file.parts().1.definitions);
        let values = self.needs.parameters.iter().map(value).collect();
        let mut grounder = Grounder::new(&self.source, definitions, values);
        let given = |&metric: &Metric| Some((metric, *params.get(metric.name())?));
        grounder.shape = Metric::ALL.iter().filter_map(given).collect();
        run(&mut grounder, &self.body).map_err(|mistake| match self.needs.has_definitions {
            // Its place may be in the file, which is another text.
            true => self.source.locate(Mistake::new(Span::default(), mistake.message())),
            false => self.source.locate(mistake),
        })
    }
}

fn no_value(name: &str, span: Span, params: &Params) -> Mistake {
    let known: Vec<&str> = params.keys().map(String::as_str).collect();
    Mistake::new(span, format!("`{name}` has no value here")).hint(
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
    /// Reads `text`, with the names of `program` if it is about one. Every other name in it is taken
    /// for a parameter.
    pub fn parse(text: &str, program: Option<&Program>) -> Result<Self, SourceError> {
        let open = Open::parse(text, program, |text| {
            let nodes = parse::expressions(text)?;
            match nodes.get(1) {
                None => check::formula(&nodes[0], program.map(Program::scope)),
                Some(second) => Err(Mistake::new(second.span, "expected one value, found a list")),
            }
        });
        open.map(Self)
    }

    /// The parameters that it uses, each once.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.names()
    }

    /// For a formula `if CONDITION then ...`: the two sides, as written, of each comparison that
    /// the condition joins with `and`. `!=` is left out.
    pub fn comparisons(&self) -> Vec<[String; 2]> {
        let Scalar::If([condition, ..]) = &*self.0.body.form else { return Vec::new() };
        let parts = match &*condition.form {
            Scalar::Fold(FoldOp::All, parts) => &parts[..],
            _ => std::slice::from_ref(condition),
        };
        let sides = |part: &Term| match &*part.form {
            Scalar::Binary(op, sides) if *op != BinaryOp::Ne => {
                Some(sides.each_ref().map(|side| self.0.source.excerpt(side.span)))
            }
            _ => None,
        };
        parts.iter().filter_map(sides).collect()
    }

    /// The file whose definitions it uses, if it uses any.
    pub fn program(&self) -> Option<&Program> {
        self.0.program.as_ref().filter(|_| self.0.needs.has_definitions)
    }

    /// Its value. `params` must have all of its [names](Self::names), and may have others.
    pub fn eval(&self, params: &Params) -> Result<i64, SourceError> {
        self.0.eval(params, |grounder, term| grounder.constant(term))
    }

    /// What is known of its value where each name is known as `given` says, if anything is.
    pub fn enclose(&self, given: impl Fn(&str) -> Option<Enclosure>) -> Option<Enclosure> {
        let known = self.names().map(|name| Some((name.to_owned(), given(name)?)));
        let known: Vec<_> = known.collect::<Option<_>>()?;
        // A definition is given only whole numbers that are known, so it never reads such a 0.
        let rounded = known.iter().map(|(name, value)| (name.clone(), whole(value).unwrap_or(0)));
        let rounded = rounded.collect();
        let evaluate = |index, arguments: &[i64]| {
            let term = |form| Term { form: Box::new(form), span: Span::default() };
            let arguments = arguments.iter().map(|&value| term(Scalar::Int(value))).collect();
            let used = term(Scalar::Use(index, arguments));
            self.0.eval(&rounded, |grounder, _| grounder.constant(&used)).ok()
        };
        let names = self.0.needs.parameters.iter().map(|needed| given(&needed.as_ref()?.0));
        enclose(&self.0.body, &Vec::from_iter(names), &evaluate)
    }
}

/// Integers and ranges that depend on parameters, such as `2,3` or `1,n..2*n+1`. A range includes
/// both ends, and is empty if they are crossed. It displays as written.
#[derive(Clone, Debug)]
pub struct Values(Arc<Open<Vec<Set>>>);

impl Values {
    /// Reads `text`, with the names of `program`. Every other name in it is taken for a parameter.
    pub fn parse(text: &str, program: &Program) -> Result<Self, SourceError> {
        let read = |text: &str| check::values(&parse::expressions(text)?, program.scope());
        Open::parse(text, Some(program), read).map(Self)
    }

    /// Whether it names a `let` of the file.
    pub fn has_definitions(&self) -> bool {
        self.0.needs.has_definitions
    }

    /// Whether it names a `let` that hides a built-in name.
    pub fn hides_built_in(&self) -> bool {
        self.0.needs.hides_built_in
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
            return Err(self.0.source.locate(Mistake::new(span, message)));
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
