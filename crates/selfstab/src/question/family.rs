//! An algorithm with its parameters evaluated, but for one that a search may leave open.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use selfstab_base::{Budget, Error, Fail};
use selfstab_bounds::specialist::{self, Specialist};
use selfstab_graph::{Cover, Metric, Part, Selection, Shape, Source};
use selfstab_lang::Params as Fixed;
use selfstab_state::Lowering;
use serde::{Deserialize, Serialize};

use super::algorithm::{Algorithm, SentAlgorithm};
use super::bindings::{Binding, Bindings, with};
use super::graphs::Graphs;
use super::member::Member;
use super::options::Model;
use super::params::{Params, Values};

/// The most families that a set of parameters may stand for.
const MAX_FAMILIES: usize = 100_000;

/// The instances that differ only in the open parameter; a single one if none is open.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "SentFamily", try_from = "SentFamily")]
pub(crate) struct Family {
    /// The rules.
    pub algorithm: Algorithm,
    /// The parameters that do not depend on the open one.
    pub fixed: Fixed,
    pub bindings: Arc<Bindings>,
    /// The graphs, unless they depend on the open parameter.
    pub selection: Option<Selection>,
    specialist: OnceLock<Result<Option<Specialist>, Error>>,
}

impl Family {
    /// The family in which every parameter but `open` has the one value that `params` give it.
    pub fn new(algorithm: &Algorithm, params: &Params, open: Option<&str>) -> Result<Self, Error> {
        const ADVICE: &str = "`table` sweeps over several";
        if params.graphs.len() > 1 {
            return Err(Error::input(format!("the graph is given more than once; {ADVICE}")));
        }
        let bindings = Arc::new(Bindings::new(
            algorithm,
            params,
            params.graphs.first().map(|graphs| &graphs.0),
            open,
        )?);
        Self::of(
            algorithm,
            bindings.evaluate(&bindings.independent, Fixed::new(), None, ADVICE)?,
            &bindings,
        )
    }

    fn of(algorithm: &Algorithm, fixed: Fixed, bindings: &Arc<Bindings>) -> Result<Self, Error> {
        let is_sized = bindings.source.as_ref().is_some_and(Source::needs_size);
        let is_open = is_sized
            && algorithm.program.node_count().is_some_and(|count| !fixed.contains_key(count));
        let selection = if is_open { None } else { bindings.select(&fixed)? };
        Ok(Self {
            algorithm: algorithm.clone(),
            fixed,
            bindings: bindings.clone(),
            selection,
            specialist: OnceLock::new(),
        })
    }

    /// The same rules in the model of `lowering`.
    pub fn under(self, lowering: Lowering) -> Self {
        if lowering == self.algorithm.program.lowering() {
            return self;
        }
        Self { algorithm: self.algorithm.under(lowering), specialist: OnceLock::new(), ..self }
    }

    /// A family for each graph and combination of values, the first changing slowest. `afford` is asked
    /// now and then whether there may be so many.
    pub fn each(
        algorithm: &Algorithm,
        params: &Params,
        open: Option<&str>,
        afford: impl Fn(usize) -> Result<(), Error>,
    ) -> Result<Vec<Self>, Error> {
        let mut sources: Vec<Option<&Source>> =
            params.graphs.iter().map(|graphs| Some(&graphs.0)).collect();
        // Beside a family, a graph that has its own size is not held to the family's.
        let count = algorithm
            .program
            .node_count()
            .filter(|_| sources.iter().flatten().any(|source| source.needs_size()));
        let unsized_params = count.into_iter().fold(params.clone(), Params::without);
        sources.extend(sources.is_empty().then_some(None));
        let mut families = Vec::new();
        for source in sources {
            let params =
                if source.is_none_or(Source::needs_size) { params } else { &unsized_params };
            let bindings = Arc::new(Bindings::new(algorithm, params, source, open)?);
            for fixed in Self::combinations(&bindings, &afford)? {
                families.push(Self::of(algorithm, fixed, &bindings)?);
            }
        }
        Ok(families)
    }

    fn combinations(
        bindings: &Bindings,
        afford: impl Fn(usize) -> Result<(), Error>,
    ) -> Result<Vec<Fixed>, Error> {
        let mut combinations = vec![Fixed::new()];
        for binding in &bindings.independent {
            let mut extended = Vec::new();
            for earlier in &combinations {
                let mut seen = BTreeSet::new();
                for value in bindings.ranges(binding, earlier, None)?.into_iter().flatten() {
                    if extended.len() == MAX_FAMILIES {
                        return Err(too_many_cells());
                    }
                    if extended.len() % 1024 == 1023 {
                        afford(extended.len())?;
                    }
                    if seen.insert(value) {
                        extended.push(with(earlier.clone(), &binding.name, value));
                    }
                }
            }
            if extended.is_empty() {
                return Err(binding.empty());
            }
            combinations = extended;
        }
        Ok(combinations)
    }

    /// A family for each combination of values that `metrics` take on its graphs, rising.
    pub fn split(&self, metrics: &[Metric], budget: &Budget) -> Result<Vec<Self>, Error> {
        let Some(first) = metrics.first() else { return Ok(vec![self.clone()]) };
        let is_own = |metric: &&Metric| {
            self.algorithm.program.defines(metric.name())
                || self.algorithm.parameters().any(|name| name == metric.name())
        };
        let cause = match (metrics.iter().find(is_own), &self.selection, &self.bindings.source) {
            (Some(own), ..) => format!("the file has its own `{own}`, which hides the graph's"),
            (_, _, None) => format!("`{first}` sorts graphs, and this is no `graph` file"),
            (_, None, _) => "the graphs change with the parameter that is minimized".to_owned(),
            (_, Some(selection), _) => {
                let part = |part| Self { selection: Some(part), ..self.clone() };
                return Ok(selection.split(metrics, budget)?.into_iter().map(part).collect());
            }
        };
        Err(Error::input(format!("there are no rows by {}: {cause}", metrics.iter().join(", "))))
    }

    /// What its graphs have in common because it has been [split](Self::split).
    pub fn shape(&self) -> Shape {
        self.selection.as_ref().map(Selection::shape).unwrap_or_default()
    }

    /// Whether `name` has a value on each of its graphs, and none for all of them together.
    pub fn varies_with_the_graph(&self, name: &str) -> bool {
        let Bindings { source, varying, .. } = &*self.bindings;
        let is_metric =
            Metric::from_name(name).is_some() && self.algorithm.parameters().all(|own| own != name);
        let is_count =
            self.algorithm.program.node_count() == Some(name) && !self.fixed.contains_key(name);
        source.as_ref().is_some_and(Source::is_many)
            && self.selection.is_some()
            && (is_metric || is_count || varying.iter().any(|binding| binding.name == name))
    }

    /// Whether each member is about many graphs, or every root or numbering of one.
    pub fn has_many_graphs(&self) -> bool {
        let renumbers =
            |source: &Source| source.cover(self.bindings.labelling()).is_some_and(Cover::renumbers);
        self.bindings.source.as_ref().is_some_and(|source| source.is_many() || renumbers(source))
    }

    /// Lists its graphs, so that an answer can count them.
    pub fn list_graphs(&self, budget: &Budget) {
        self.selection.iter().for_each(|selection| _ = selection.list(budget));
    }

    /// A text that tells its graphs, and what varies with them, from any others. A ring has none.
    pub fn graphs_key(&self) -> String {
        let varying = self
            .bindings
            .varying
            .iter()
            .filter_map(Binding::given)
            .map(|(name, text)| format!("{name}~{text};"));
        varying
            .chain(self.bindings.source.iter().map(|source| source.key(self.bindings.labelling())))
            .chain(self.shape().values().map(|(name, value)| format!(";by {name}={value}")))
            .collect()
    }

    /// The name of the open parameter.
    pub fn open(&self) -> Option<&str> {
        self.bindings.open.as_deref()
    }

    /// The ranges that were given for the open parameter, if any were.
    pub fn ranges(&self) -> Result<Option<Vec<RangeInclusive<i64>>>, Error> {
        let Some(binding) = &self.bindings.searched else { return Ok(None) };
        let ranges = self.bindings.ranges(binding, &self.fixed, None)?;
        if ranges.is_empty() { Err(binding.empty()) } else { Ok(Some(ranges)) }
    }

    /// The bounds that `values` stand for, which may use the fixed parameters. They are those of the
    /// option `name`, such as `faults`.
    pub fn bounds(&self, name: &str, values: &Values) -> Result<Vec<usize>, Error> {
        let binding = Binding::new(name, &values.0, &self.algorithm.program)?;
        let bounds = self.bindings.ranges(&binding, &self.fixed, None)?.into_iter().flatten();
        let bounds: Result<Vec<usize>, _> =
            bounds.take(MAX_FAMILIES + 1).unique().map(usize::try_from).collect();
        match bounds {
            Ok(bounds) if bounds.is_empty() => Err(binding.empty()),
            Ok(bounds) if bounds.len() > MAX_FAMILIES => Err(too_many_cells()),
            bounds => bounds
                .map_err(|_| Error::input(format!("{name} = {} has a negative value", values.0))),
        }
    }

    /// The parameters that were given in terms of the open one, each as it was written.
    pub fn tied(&self) -> BTreeMap<&str, &str> {
        self.bindings.tied.iter().filter_map(Binding::given).collect()
    }

    /// Parameters, as text, from which [`new`](Self::new) makes this family again.
    fn texts(&self) -> Vec<(String, String)> {
        let given =
            self.bindings.searched.iter().chain(&self.bindings.tied).chain(&self.bindings.varying);
        let given = given.filter_map(Binding::given).map(|(name, text)| (name.into(), text.into()));
        self.stated().map(|(name, value)| (name.clone(), value.to_string())).chain(given).collect()
    }

    /// The fixed parameters by which its results are stored. The others follow from these.
    pub fn stated(&self) -> impl Iterator<Item = (&String, &i64)> {
        self.fixed.iter().filter(|(name, _)| !self.bindings.implies(name))
    }

    /// Whether a parameter that is not [stated](Self::stated) rests on a `let` that hides a built-in name.
    pub fn hides_built_in(&self) -> bool {
        let Bindings { independent, tied, varying, .. } = &*self.bindings;
        let implied = independent.iter().filter(|binding| self.bindings.implies(&binding.name));
        implied.chain(tied).chain(varying).any(|binding| binding.values.hides_built_in())
    }

    /// The algorithm's text without comments or layout.
    pub fn canonical(&self) -> &str {
        self.algorithm.program.canonical()
    }

    /// The member in which the open parameter has this value, or else the only member.
    pub fn member(&self, value: Option<i64>) -> Result<Member, Error> {
        let open = self.bindings.open.iter().zip(value);
        let given = open.fold(self.fixed.clone(), |given, (name, value)| with(given, name, value));
        let advice = "it follows the parameter that is minimized, so ask once for each of them";
        let values = self.bindings.evaluate(&self.bindings.tied, given, None, advice)?;
        let selection = self
            .selection
            .clone()
            .map_or_else(|| self.bindings.select(&values), |selection| Ok(Some(selection)))?;
        Member::of(&self.algorithm, values, &self.bindings, selection)
    }

    /// The instance in which each parameter has the one value that `params` give it. It is for uses
    /// that claim nothing of other numberings, so it takes a graph as it comes.
    pub fn one_instance(
        algorithm: &Algorithm,
        params: &Params,
        model: Model,
    ) -> Result<Member, Error> {
        let family = Self::new(algorithm, &params.clone().given_by_default(), None)?;
        family.under(model.notion.lowering).member(None)
    }

    /// What is known of all its members from their rules, under `model`. The error is that of a
    /// `require` line which no member meets.
    pub fn specialist(&self, model: Model) -> Result<Option<Specialist>, Error> {
        let is_plain = model.notion.refinement().is_none()
            && self.bindings.tied.is_empty()
            && self.bindings.source.is_none();
        let Some(open) = self.open().filter(|_| is_plain) else { return Ok(None) };
        let by_rules = || {
            Specialist::of_family(&self.algorithm.program, &self.fixed, open, model.demon)
                .map_err(|error| self.algorithm.refusal(error))
        };
        Ok(self
            .specialist
            .get_or_init(by_rules)
            .clone()?
            .map(|specialist| specialist.under(model.demon)))
    }

    /// The same, where that can be told without unrolling the rules.
    pub fn evident_specialist(&self, model: Model) -> Option<Specialist> {
        let is_evident =
            self.specialist.get().is_some() || specialist::knows_verbatim(&self.algorithm.program);
        is_evident.then(|| self.specialist(model).ok())??
    }

    /// Whether the algorithm is defined just below `value`, and the values that were given leave that out.
    pub fn is_at_lower_end(&self, value: i64) -> bool {
        let (Some(below), Ok(Some(given))) = (value.checked_sub(1), self.ranges()) else {
            return false;
        };
        !given.iter().any(|range| range.contains(&below)) && self.member(Some(below)).is_ok()
    }
}

/// A [`Family`] on its way to another process of the same release.
#[derive(Serialize, Deserialize)]
struct SentFamily {
    algorithm: SentAlgorithm,
    params: Vec<(String, String)>,
    graphs: Option<Source>,
    part: Option<Part>,
    open: Option<String>,
}

impl From<Family> for SentFamily {
    fn from(family: Family) -> Self {
        let Bindings { source, open, .. } = &*family.bindings;
        Self {
            algorithm: SentAlgorithm::new(&family.algorithm),
            params: family.texts(),
            graphs: source.clone(),
            part: family.selection.as_ref().and_then(Selection::part).cloned(),
            open: open.clone(),
        }
    }
}

impl TryFrom<SentFamily> for Family {
    type Error = Error;

    fn try_from(sent: SentFamily) -> Result<Self, Error> {
        let SentFamily { algorithm, params, graphs, part, open } = sent;
        let params =
            params.into_iter().fold(Params::new(), |all, (name, text)| all.set(&name, text));
        let whole = Self::new(
            &algorithm.open()?,
            &graphs.map(Graphs).into_iter().fold(params, Params::graph),
            open.as_deref(),
        )?;
        Ok(Self { selection: whole.selection.map(|graphs| graphs.within(part)), ..whole })
    }
}

fn too_many_cells() -> Error {
    Error::input("a table may have at most 100,000 cells")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn algorithm() -> Algorithm {
        let source = "param n, l = 2, k, c = l - 1\nring n\nvar x in 0..1\n\
                      machine i in 0..n-1 { x[i] == 1 -> x[i] := 0 }\nlegal true";
        Algorithm::from_source("toy", source).unwrap()
    }

    fn each(params: &Params, open: Option<&str>) -> Vec<String> {
        let text = |family: Family| {
            Vec::from_iter(family.texts().iter().map(|(name, text)| format!("{name}={text}")))
                .join(" ")
        };
        Family::each(&algorithm(), params, open, |_| Ok(()))
            .unwrap()
            .into_iter()
            .map(text)
            .collect()
    }

    #[test]
    fn values_may_use_defaults_and_later_parameters() {
        assert_eq!(each(&Params::new().n("k+c").k("3*l"), None), ["c=1 k=6 l=2 n=7"]);
    }

    #[test]
    fn combinations_follow_dependent_ranges_and_drop_repeats() {
        let expected = ["c=1 k=3 l=2 n=3", "c=1 k=3 l=2 n=4", "c=1 k=4 l=2 n=4"];
        assert_eq!(each(&Params::new().n("2..4,3").k("3..n"), None), expected);
    }

    #[test]
    fn the_open_parameter_and_those_tied_to_it_wait_for_a_value() {
        let params = Params::new().n([3, 4]).k("n..9").set("c", "k-1");
        assert_eq!(each(&params, Some("k")), ["l=2 n=3 k=n..9 c=k-1", "l=2 n=4 k=n..9 c=k-1"]);
        let family = Family::new(&algorithm(), &params.n(3), Some("k")).unwrap();
        assert_eq!(family.member(Some(7)).unwrap().values["c"], 6);
    }

    #[test]
    fn refusals_name_their_cause() {
        let base = Params::new().n(3).k(4);
        for (params, cause) in [
            (Params::new(), "toy needs a value for n and for k"),
            (base.clone().set("K", 1), "unknown parameter `K`; did you mean `k`?"),
            (base.clone().n("9..3"), "n = 9..3 has no values"),
            (base.clone().n("k").k("n"), "circular"),
            (base.clone().k("m+1"), "`m` has no value"),
            (base.clone().n("1..1000").k("1..1000"), "at most 100,000 cells"),
        ] {
            let refusal =
                Family::each(&algorithm(), &params, None, |_| Ok(())).unwrap_err().to_string();
            assert!(refusal.contains(cause), "{refusal}");
        }
    }
}
