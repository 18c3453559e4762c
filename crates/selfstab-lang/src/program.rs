//! A `.stab` file that has been read and checked, and the instances that it gives.

use std::sync::Arc;

use selfstab_base::{Budget, unknown};
use selfstab_graph::{Graph, Labelling};
use selfstab_state::{BinaryOp, Lowering, Protocol};

use crate::check::Scope;
use crate::error::Mistake;
use crate::ground::Grounder;
use crate::parse::syntax::Topology;
use crate::source::Source;
use crate::term::{Algorithm, Scalar};
use crate::{Error, Params, SourceError, check, former, parse};

/// An algorithm whose parameters are still open, and the model that it is run in. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Program(Arc<Parts>, Lowering);

#[derive(Debug)]
struct Parts {
    source: Source,
    canonical: String,
    parameters: Vec<Parameter>,
    algorithm: Algorithm,
    scope: Scope,
    labelling: Labelling,
}

/// One name of a `param` line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    name: String,
    default: Option<String>,
}

impl Parameter {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its default as written, such as `l - 1`.
    pub fn default(&self) -> Option<&str> {
        self.default.as_deref()
    }
}

impl Program {
    /// Reads `text`, and checks all that does not depend on the parameters' values.
    pub fn parse(text: &str) -> Result<Self, SourceError> {
        let source = Source::new(text)?;
        let (file, canonical) = parse::file(source.text()).map_err(|it| source.locate(it))?;
        if let Some(today) = former::successor(&canonical) {
            return Self::parse(today);
        }
        let canonical = former::spelling(&canonical).unwrap_or(canonical);
        let (mut algorithm, scope) = check::file(&file).map_err(|it| source.locate(it))?;
        let (labelling, pointers) = crate::labelling::analyse(&algorithm);
        algorithm.declarations.iter_mut().zip(pointers).for_each(|(it, is)| it.is_pointer = is);
        let parameters = algorithm.parameters.iter().map(|(name, default)| Parameter {
            name: name.clone(),
            default: default.as_ref().map(|term| source.excerpt(term.span)),
        });
        let parameters = parameters.collect();
        let parts = Parts { source, canonical, parameters, algorithm, scope, labelling };
        Ok(Self(Arc::new(parts), Lowering::default()))
    }

    /// The same text in another model. Every protocol that it gives is lowered for that model, and
    /// whatever reads its rules without making a protocol refuses it.
    #[must_use]
    pub fn under(&self, lowering: Lowering) -> Self {
        Self(self.0.clone(), lowering)
    }

    /// The model that it is run in.
    pub fn lowering(&self) -> Lowering {
        self.1
    }

    /// Whether it is `other`, comments and layout apart.
    pub fn is_verbatim(&self, other: &Self) -> bool {
        self.canonical() == other.canonical() && self.lowering() == other.lowering()
    }

    /// The text, with `\n` for its line breaks and no byte order mark.
    pub fn source(&self) -> &str {
        self.0.source.text()
    }

    /// The text without comments or layout: a statement or rule a line, one space between tokens.
    /// It is itself a valid file, and stored results are keyed by it, so it must never change.
    pub fn canonical(&self) -> &str {
        &self.0.canonical
    }

    /// The parameters, in the order declared.
    pub fn parameters(&self) -> &[Parameter] {
        &self.0.parameters
    }

    /// For a `graph` file, the parameter that counts the nodes.
    pub fn node_count(&self) -> Option<&str> {
        match (self.0.algorithm.topology, &*self.0.algorithm.size.form) {
            (Topology::Graph, Scalar::Parameter(index)) => Some(self.parameters()[*index].name()),
            _ => None,
        }
    }

    /// The parameters that the number of machines depends on.
    pub fn size_parameters(&self) -> impl Iterator<Item = &str> {
        self.0.algorithm.size_parameters.iter().map(|&index| self.parameters()[index].name())
    }

    /// Whether it has a `let` of this name.
    pub fn defines(&self, name: &str) -> bool {
        self.0.scope.defines(name)
    }

    /// Whether some rule has `random`.
    pub fn is_random(&self) -> bool {
        self.0.algorithm.is_random()
    }

    /// Whether it has a `start` line.
    pub fn has_start(&self) -> bool {
        self.0.algorithm.start.is_some()
    }

    /// Whether some variable is unbounded.
    pub fn is_unbounded(&self) -> bool {
        self.0.algorithm.starts.iter().any(|starts| starts.is_unbounded)
    }

    /// What each `from` is about, in words, and the set after it as that is written.
    pub fn starts(&self) -> impl Iterator<Item = (String, String)> {
        let Parts { source, algorithm, .. } = &*self.0;
        algorithm.starts.iter().map(|starts| {
            // A copy starts with any value of a bounded domain.
            let with_copies = starts.is_unbounded && self.lowering().has_copies();
            let (name, others) = (
                &algorithm.declarations[starts.declaration].name,
                if with_copies { " and its copies" } else { "" },
            );
            (format!("{name}{others}"), source.excerpt(starts.set.span))
        })
    }

    /// What the file provably cannot tell apart.
    pub fn labelling(&self) -> Labelling {
        self.0.labelling
    }

    /// The ring or chain that the parameters `given` make, if they are enough for that.
    pub fn line(&self, given: &Params) -> Result<Arc<Graph>, Error> {
        self.grounder(self.names().map(|name| given.get(name).copied()).collect(), None)
            .graph()
            .map_err(|it| self.locate(it))
    }

    /// A value for every parameter: those `given`, and defaults for the rest. They meet every
    /// `require` line. Exactly a `graph` file needs a `graph`.
    pub fn resolve(&self, given: &Params, graph: Option<&Arc<Graph>>) -> Result<Params, Error> {
        let values = self.settle(given, graph, None)?.parameters;
        Ok(self.named(&values, 0..values.len()))
    }

    /// The protocol of a ring or chain, for the parameters that [`resolve`](Self::resolve) makes of those `given`.
    pub fn instantiate(&self, given: &Params) -> Result<Protocol, Error> {
        self.instantiate_on(given, None, None)
    }

    /// The same for any file, unless `budget` stops the unrolling. This is the one place where a text and
    /// its [model](Self::under) become a protocol.
    pub fn instantiate_on(
        &self,
        given: &Params,
        graph: Option<&Arc<Graph>>,
        budget: Option<&Budget>,
    ) -> Result<Protocol, Error> {
        self.refuse_unknowns()?;
        let grounder = self.settle(given, graph, None)?;
        grounder.instance(&self.0.algorithm, budget).map_err(|mistake| self.locate(mistake))
    }

    /// Refuses a file that leaves rules open.
    pub fn refuse_unknowns(&self) -> Result<(), Error> {
        let mut rules = self.0.algorithm.blocks.iter().flat_map(|block| &block.rules);
        rules.find_map(|rule| rule.unknown.as_ref()).map_or(Ok(()), |unknown| {
            let mistake =
                Mistake::new(unknown.keyword, "this rule is `unknown`, so it cannot be run");
            Err(self.locate(mistake.hint("`selfstab synthesize` finds rules for its place")))
        })
    }

    /// The source and its checked form.
    pub(crate) fn parts(&self) -> (&Source, &Algorithm) {
        (&self.0.source, &self.0.algorithm)
    }

    pub(crate) fn scope(&self) -> &Scope {
        &self.0.scope
    }

    /// The line and the label of each rule. No two rules share a line.
    pub fn rules(&self) -> impl Iterator<Item = (usize, Option<&str>)> {
        let rules = self.0.algorithm.blocks.iter().flat_map(|block| &block.rules);
        rules.map(|rule| (self.0.source.line(rule.guard.span), rule.label.as_deref()))
    }

    /// One protocol that stands for every value of the parameter `modulus`, call it k, with
    /// [`ANY_MODULUS`](crate::ANY_MODULUS) in the place of k and `{0}` for each domain.
    ///
    /// There is one only if k cannot change the form of the rules: every domain is `0..k-1`; k is
    /// otherwise only the right side of `mod`, a term added within its left side, or the left side
    /// of a lower bound in `require`; and no range or index depends on the state. The error is
    /// that of a `require` line which no k meets.
    pub fn instantiate_for_any(
        &self,
        modulus: &str,
        given: &Params,
    ) -> Result<Option<Protocol>, Error> {
        self.refuse_unknowns()?;
        let open = self.names().position(|name| name == modulus);
        let Some(open) = open.filter(|_| self.lowering().is_plain()) else { return Ok(None) };
        match self.settle(given, None, Some(open)) {
            Ok(grounder) => Ok(grounder.instance(&self.0.algorithm, None).ok()),
            Err(error @ Error::Requirement { .. }) => Err(error),
            Err(_) => Ok(None),
        }
    }

    fn grounder(&self, parameters: Vec<Option<i64>>, graph: Option<&Arc<Graph>>) -> Grounder<'_> {
        let mut grounder =
            Grounder::of(&self.0.source, &self.0.algorithm, parameters, graph.cloned());
        grounder.lowering = self.lowering();
        grounder
    }

    /// A grounder that has the value of each parameter but the `open` one.
    pub(crate) fn settle(
        &self,
        given: &Params,
        graph: Option<&Arc<Graph>>,
        open: Option<usize>,
    ) -> Result<Grounder<'_>, Error> {
        self.refuse_unknown(given)?;
        let Parts { source, algorithm, .. } = &*self.0;
        let nodes = match (self.node_count(), graph.map(|it| it.nodes() as i64)) {
            (None, None) => None,
            (Some(name), Some(nodes)) if given.get(name).is_none_or(|&it| it == nodes) => {
                Some((name, nodes))
            }
            (Some(name), Some(nodes)) => {
                return Err(Error::Graph(format!(
                    "the graph has {nodes} nodes, and {name} is {}",
                    given[name]
                )));
            }
            _ => return Err(self.wrong_network()),
        };
        let value =
            |name| nodes.filter(|it| it.0 == name).map(|it| it.1).or(given.get(name).copied());
        let mut grounder = self.grounder(self.names().map(value).collect(), graph);
        for (index, (name, default)) in algorithm.parameters.iter().enumerate() {
            if open == Some(index) {
                grounder.parameters[index] = None;
            } else if grounder.parameters[index].is_none() {
                let missing = || Error::MissingParameter { name: name.clone() };
                let value = grounder.constant(default.as_ref().ok_or_else(missing)?);
                grounder.parameters[index] = Some(value.map_err(|it| self.locate(it))?);
            }
        }
        for requirement in &algorithm.requirements {
            if let Scalar::Binary(BinaryOp::Ge | BinaryOp::Gt, [left, bound]) =
                &*requirement.condition.form
                && grounder.is_open(left)
            {
                grounder.constant(bound).map_err(|it| self.locate(it))?;
            } else if grounder.constant(&requirement.condition).map_err(|it| self.locate(it))? == 0
            {
                return Err(Error::Requirement {
                    condition: source.excerpt(requirement.condition.span),
                    values: self
                        .named(&grounder.parameters, requirement.parameters.iter().copied()),
                });
            }
        }
        if self.lowering().has_copies() {
            algorithm.refuse_copies()?;
        }
        if self.lowering().has_liars() {
            let machines = grounder.constant(&algorithm.size).map_err(|it| self.locate(it))?;
            algorithm.refuse_liars(self.lowering(), machines)?;
        }
        Ok(grounder)
    }

    /// The refusal of a graph for a file that has its own, or of none for one that needs it.
    pub fn wrong_network(&self) -> Error {
        Error::Graph(
            match self.0.algorithm.topology {
                Topology::Graph => {
                    "it runs on any graph, so give one, such as `--graph cycle -n 5`"
                }
                Topology::Ring => {
                    "it is written for a `ring`, so it takes no graph; with `graph n` it would"
                }
                Topology::Chain => {
                    "it is written for a `chain`, so it takes no graph; with `graph n` it would"
                }
            }
            .to_owned(),
        )
    }

    fn refuse_unknown(&self, given: &Params) -> Result<(), Error> {
        match given.keys().find(|name| self.names().all(|known| known != *name)) {
            None => Ok(()),
            Some(name) => {
                Err(Error::UnknownParameter(unknown("parameter", name, self.names()).to_string()))
            }
        }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.parameters().iter().map(Parameter::name)
    }

    fn named(&self, values: &[Option<i64>], indices: impl Iterator<Item = usize>) -> Params {
        indices.filter_map(|it| Some((self.parameters()[it].name.clone(), values[it]?))).collect()
    }

    pub(crate) fn locate(&self, mistake: Mistake) -> Error {
        mistake.limit().map_or_else(|| self.0.source.locate(mistake).into(), Error::Limit)
    }
}
