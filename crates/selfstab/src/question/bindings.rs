//! The parameters of a question, each after those that it needs.
//!
//! One that needs the open parameter is *tied* to it, and is evaluated for each of its values. One
//! that needs something in which the graphs differ is *varying*, and is evaluated for each graph.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use selfstab_base::{Error, Fail};
use selfstab_graph::{Graph, Labelling, Metric, Selection, Shape, Source};
use selfstab_lang::{Params as Fixed, Program, SourceError};

use super::algorithm::Algorithm;
use super::params::Params;

pub(crate) fn with(mut values: Fixed, name: &str, value: i64) -> Fixed {
    values.insert(name.to_owned(), value);
    values
}

/// What is given for each parameter, or else its default.
#[derive(Debug)]
pub(crate) struct Bindings {
    algorithm: Algorithm,
    pub source: Option<Source>,
    /// The graphs of a source that has its own size, which all cells of a table share.
    selection: OnceLock<Result<Selection, Error>>,
    pub independent: Vec<Binding>,
    pub open: Option<String>,
    pub searched: Option<Binding>,
    pub tied: Vec<Binding>,
    pub varying: Vec<Binding>,
}

impl Bindings {
    pub fn new(
        algorithm: &Algorithm,
        params: &Params,
        source: Option<&Source>,
        open: Option<&str>,
    ) -> Result<Self, Error> {
        let count = algorithm.program.node_count();
        if count.is_some() != source.is_some() {
            return Err(algorithm.refusal(algorithm.program.wrong_network()));
        }
        // The name of the number of nodes, if the graphs differ in that.
        let unequal = count.filter(|&name| {
            params.text(name).is_none()
                && source.is_some_and(|source| !source.needs_size() && source.nodes().is_none())
        });
        let mut waiting = read(algorithm, params, source, open, unequal)?;
        let (independent, tied, varying) = Default::default();
        let mut all = Self {
            algorithm: algorithm.clone(),
            source: source.cloned(),
            selection: OnceLock::new(),
            independent,
            open: open.map(str::to_owned),
            searched: None,
            tied,
            varying,
        };
        while !waiting.is_empty() {
            let waits = |name: &str| waiting.iter().any(|other| other.name == name);
            // The shape follows from the size, which is then sure to have come.
            let ready =
                (0..waiting.len()).filter(|&index| !waiting[index].values.names().any(waits));
            let Some(ready) = ready.min_by_key(|&index| all.uses_shape(&waiting[index])) else {
                let Binding { name, values, .. } = &waiting[0];
                return Err(Error::input(format!(
                    "{name} = {values} rests on a circular definition"
                )));
            };
            let binding = waiting.remove(ready);
            let is_tied = |name: &str| {
                open == Some(name) || all.tied.iter().any(|binding| binding.name == name)
            };
            let varies = |name: &str| {
                unequal == Some(name) || all.varying.iter().any(|binding| binding.name == name)
            };
            let uses_shape = all.uses_shape(&binding);
            if binding.values.names().any(varies)
                || uses_shape && source.is_some_and(Source::is_many)
            {
                if open == Some(&binding.name) {
                    let Binding { name, values, .. } = binding;
                    return Err(Error::input(format!(
                        "{name} = {values} varies with the graph, and one {name} has to serve them all"
                    )));
                }
                all.varying.push(binding);
            } else if open == Some(&binding.name) {
                all.searched = Some(binding);
            } else if binding.values.names().any(is_tied)
                || uses_shape && algorithm.program.size_parameters().any(is_tied)
            {
                all.tied.push(binding);
            } else {
                all.independent.push(binding);
            }
        }
        Ok(all)
    }

    /// Whether the value of the parameter `name` is [implied](Binding::is_implied) by the others.
    pub fn implies(&self, name: &str) -> bool {
        self.independent.iter().any(|binding| binding.name == name && binding.is_implied)
    }

    fn uses_shape(&self, binding: &Binding) -> bool {
        binding.values.names().any(|name| is_shape(&self.algorithm, name))
    }

    /// The graphs for these `values`, if it is a `graph` file.
    pub fn select(&self, values: &Fixed) -> Result<Option<Selection>, Error> {
        let (program, Some(source)) = (&self.algorithm.program, &self.source) else {
            return Ok(None);
        };
        let select = |nodes| source.select(nodes, self.labelling());
        let selection = match program.node_count().and_then(|name| values.get(name)) {
            _ if !source.needs_size() => self.selection.get_or_init(|| select(0)).clone(),
            Some(&nodes) => select(nodes),
            None => Err(Error::input(format!("`{}` needs a number of nodes first", source.name))),
        };
        selection.map(Some)
    }

    /// What the rules can tell of the numbers of machines.
    pub fn labelling(&self) -> Labelling {
        self.algorithm.program.labelling()
    }

    /// The values of `binding`, after those `earlier`. A varying one needs its `graph`.
    pub fn ranges(
        &self,
        binding: &Binding,
        earlier: &Fixed,
        graph: Option<&Graph>,
    ) -> Result<Vec<RangeInclusive<i64>>, Error> {
        let Binding { name, values, .. } = binding;
        let shaped = match graph {
            _ if !self.uses_shape(binding) => None,
            Some(graph) => Some(Shape::of(graph, Metric::ALL)),
            None => Some(Shape::of(
                &*match self.select(earlier)? {
                    Some(only) => only.sample(),
                    None => self
                        .algorithm
                        .program
                        .line(earlier)
                        .map_err(|error| self.algorithm.refusal(error))?,
                },
                Metric::ALL,
            )),
        };
        let shaped = shaped.map(|shape| shape.values().chain(earlier.clone()).collect());
        values
            .ranges(shaped.as_ref().unwrap_or(earlier))
            .map_err(|error| refusal(name, &values.to_string(), &error))
    }

    /// `values`, and the one value of each of `bindings`. Several are refused with this `advice`.
    pub fn evaluate(
        &self,
        bindings: &[Binding],
        values: Fixed,
        graph: Option<&Graph>,
        advice: &str,
    ) -> Result<Fixed, Error> {
        bindings.iter().try_fold(values, |values, binding| {
            match &self.ranges(binding, &values, graph)?[..] {
                [] => Err(binding.empty()),
                [only] if only.start() == only.end() => {
                    Ok(with(values, &binding.name, *only.start()))
                }
                _ => Err(Error::input(format!(
                    "{} needs one value here, not `{}`; {advice}",
                    binding.name, binding.values
                ))),
            }
        })
    }
}

/// Whether `name` stands for a metric of the graph, and not for a parameter.
fn is_shape(algorithm: &Algorithm, name: &str) -> bool {
    Metric::from_name(name).is_some() && algorithm.parameters().all(|parameter| parameter != name)
}

/// A binding for each parameter that needs one, in the order of their declaration.
fn read(
    algorithm: &Algorithm,
    params: &Params,
    source: Option<&Source>,
    open: Option<&str>,
    unequal: Option<&str>,
) -> Result<Vec<Binding>, Error> {
    let is_declared = |name: &str| algorithm.parameters().any(|known| known == name);
    if let Some(name) = params.names().chain(open).find(|name| !is_declared(name)) {
        let unknown = selfstab_base::unknown("parameter", name, algorithm.parameters());
        return Err(unknown.at(algorithm.name()));
    }
    let program = &algorithm.program;
    let (mut bindings, mut missing) = (Vec::<Binding>::new(), Vec::new());
    for name in algorithm.parameters() {
        let nodes =
            source.and_then(Source::nodes).filter(|_| algorithm.program.node_count() == Some(name));
        match (params.text(name), nodes, algorithm.default_of(name)) {
            (Some(text), ..) => bindings
                .push(Binding { given: Some(text.into()), ..Binding::new(name, text, program)? }),
            _ if [open, unequal].contains(&Some(name)) => {}
            (_, Some(nodes), _) => bindings.push(Binding::new(name, &nodes.to_string(), program)?),
            (.., Some(default)) => {
                let binding = Binding::new(name, default, program)?;
                let is_stated = |name: &str| {
                    [open, unequal].contains(&Some(name))
                        || is_shape(algorithm, name)
                        || bindings.iter().any(|other| other.name == name && !other.is_implied)
                };
                let is_implied =
                    binding.values.has_definitions() || !binding.values.names().all(is_stated);
                bindings.push(Binding { is_implied, ..binding });
            }
            _ => missing.push(name),
        }
    }
    if missing.is_empty() {
        return Ok(bindings);
    }
    Err(Error::input(format!(
        "{} needs a value for {}",
        algorithm.name(),
        missing.join(" and for ")
    )))
}

/// A parameter, with its values read.
#[derive(Debug)]
pub(crate) struct Binding {
    pub name: String,
    pub values: selfstab_lang::Values,
    /// Its text, unless it is a default.
    given: Option<String>,
    /// Whether it is a default that needs a `let`, a later parameter or another such default. The
    /// keys of stored results leave those out.
    is_implied: bool,
}

impl Binding {
    pub fn new(name: &str, text: &str, program: &Program) -> Result<Self, Error> {
        let values = selfstab_lang::Values::parse(text, program);
        let values = values.map_err(|error| refusal(name, text, &error))?;
        Ok(Self { name: name.to_owned(), values, given: None, is_implied: false })
    }

    pub fn given(&self) -> Option<(&str, &str)> {
        Some((&self.name, self.given.as_deref()?))
    }

    pub fn empty(&self) -> Error {
        let Self { name, values, .. } = self;
        Error::input(format!("{name} = {values} has no values; a range runs from low to high"))
    }
}

fn refusal(name: &str, text: &str, error: &SourceError) -> Error {
    let hint = error.hint().map_or(String::new(), |hint| format!("; {hint}"));
    Error::input(format!("{name} = {text}: {}{hint}", error.message()))
}
