//! What a table measures, and how its work is kept and divided.

use std::path::PathBuf;
use std::time::Duration;

use itertools::Itertools;
use selfstab_base::{Error, Fail, Named};
use selfstab_bounds::specialist::PARAMETER;
use selfstab_state::{Demon, Fairness, TimeUnit};

use super::layout::{Layout, Style};
use crate::question::{Algorithm, Ask, Family, Measure, Model, Options, Params, Values};

/// The settings of a [`table`](crate::table()). By default it finds the least k in every cell, or
/// the verdict where there is no k to minimize. It takes the demon of its [`Options`](crate::Options), and keeps nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Sweep {
    pub(super) measure: Option<Measure>,
    pub(super) least: Option<String>,
    pub(super) units: Vec<TimeUnit>,
    pub(super) demons: Vec<Demon>,
    pub(super) fairnesses: Vec<Fairness>,
    pub(super) faults: Option<Values>,
    pub(super) byzantine: Option<Values>,
    pub(super) by: Vec<String>,
    pub(super) guesses: bool,
    pub(super) layout: Layout,
    pub(super) style: Style,
    pub(super) conjecture: Option<String>,
    pub(super) results: Option<PathBuf>,
    pub(super) only_recall: bool,
    pub(super) shard: Option<(usize, usize)>,
    pub(super) cell_timeout: Option<Duration>,
    pub(super) force: bool,
}

impl Sweep {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// What each cell holds.
    pub fn measure(self, measure: Measure) -> Self {
        Self { measure: Some(measure), ..self }
    }

    /// Minimizes this parameter instead of k.
    pub fn least(self, parameter: impl Into<String>) -> Self {
        Self { least: Some(parameter.into()), ..self }
    }

    /// Gives every combination of the parameters a cell under each of these demons.
    pub fn demons(self, demons: impl IntoIterator<Item = Demon>) -> Self {
        Self { demons: demons.into_iter().unique().collect(), ..self }
    }

    /// Gives it a cell under each of these, too.
    pub fn fairnesses(self, fairnesses: impl IntoIterator<Item = Fairness>) -> Self {
        Self { fairnesses: fairnesses.into_iter().unique().collect(), ..self }
    }

    /// And for each of these [bounds on the faults](crate::Options::faults), which may use
    /// the parameters. The table then treats `faults` as one more parameter.
    pub fn faults(self, faults: impl Into<Values>) -> Self {
        Self { faults: Some(faults.into()), ..self }
    }

    /// Likewise for each of these [bounds on the liars](crate::Options::byzantine), as the parameter `byzantine`.
    pub fn byzantine(self, liars: impl Into<Values>) -> Self {
        Self { byzantine: Some(liars.into()), ..self }
    }

    /// Divides many graphs by `edges`, `diameter` or `max_degree`. Each combination of their values gets
    /// a cell, which has them among its parameters, and holds one answer for all of its graphs.
    pub fn by(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let by = names.into_iter().map(|name| name.as_ref().trim().to_owned()).unique().collect();
        Self { by, ..self }
    }

    /// Measures the [time](Measure::Time), and only in these units. The first of them, in the order
    /// steps, moves, rounds, movers, is the one that is conjectured about and guessed.
    pub fn units(self, units: impl IntoIterator<Item = TimeUnit>) -> Self {
        Self { measure: Some(Measure::Time), units: units.into_iter().collect(), ..self }
    }

    /// Sets the [measure](Self::measure) by its name, or the [units](Self::units) by theirs. No names change nothing.
    pub fn measures_named(self, names: &[impl AsRef<str>]) -> Result<Self, Error> {
        let names = names.iter().map(|name| name.as_ref().trim());
        match (
            names.clone().map(TimeUnit::parse).collect::<Result<Vec<_>, _>>(),
            names.clone().exactly_one(),
        ) {
            (Ok(units), _) if units.is_empty() => Ok(self),
            (Ok(units), _) => Ok(self.units(units)),
            (_, Ok(name)) => {
                Measure::parse(name).map(|measure| self.measure(measure)).map_err(|_| {
                    let known = Measure::ALL.iter().map(|measure| measure.name());
                    selfstab_base::unknown(
                        "measure",
                        name,
                        known.chain(TimeUnit::CHOICES.iter().map(|unit| unit.name())),
                    )
                })
            }
            (Err(error), _) => Err(error.at("only times can be measured together")),
        }
    }

    /// Looks for [a formula](super::Table::guesses) that fits each series of cells.
    pub fn guess(self, guesses: bool) -> Self {
        Self { guesses, ..self }
    }

    /// Shows a column for each value of this parameter, or of `demon` or `fairness`.
    pub fn pivot(mut self, name: impl Into<String>) -> Self {
        self.layout.pivot = Some(name.into());
        self
    }

    /// Shows only these columns, which are named as in CSV.
    pub fn columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.layout.columns = names.into_iter().map(Into::into).collect();
        self
    }

    /// The title of the table's [picture](super::Table::to_svg), in place of its caption. It may be empty.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.style.title = Some(title.into());
        self
    }

    /// Whether the vertical axes of that picture are logarithmic. Zeros are then marked below them.
    pub fn log(mut self, log: bool) -> Self {
        self.style.log = log;
        self
    }

    /// Whether its horizontal axis is. That parameter must then be positive.
    pub fn log_x(mut self, log_x: bool) -> Self {
        self.style.log_x = log_x;
        self
    }

    /// Compares each cell with an expression in its parameters.
    ///
    /// A number, such as `(n-2)*l + 1`, predicts the least k, the worst time, the witness's k, or
    /// for verdicts the k from which instances stabilize. A condition, such as `moves <= n*n`, may
    /// also use the cell's `min_k`, `stable_from`, `steps`, `moves`, `rounds` or `movers`. It has to hold in
    /// every cell, or for verdicts in exactly those that stabilize.
    ///
    /// One that uses `edges`, `diameter` or `max_degree` is tested on each graph of a class or a list.
    pub fn conjecture(self, expression: impl Into<String>) -> Self {
        Self { conjecture: Some(expression.into()), ..self }
    }

    /// Appends each decided value and each finished cell to this file, and skips what it holds.
    pub fn results(self, path: impl Into<PathBuf>) -> Self {
        Self { results: Some(path.into()), ..self }
    }

    /// With `false`, nothing is searched, and the table shows what the results file holds.
    pub fn compute(self, compute: bool) -> Self {
        Self { only_recall: !compute, ..self }
    }

    /// Keeps only cell number `part` and every `parts`-th after it, counting from 1.
    pub fn shard(self, part: usize, parts: usize) -> Self {
        Self { shard: Some((part, parts)), ..self }
    }

    /// Leaves a cell undecided once it has run this long, and goes on to the next.
    pub fn cell_timeout(self, timeout: Duration) -> Self {
        Self { cell_timeout: Some(timeout), ..self }
    }

    /// Lets [certificates](super::Plan::certify) replace a table of other rules, and files
    /// that are no certificates. A results file is never replaced.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// What each cell asks of `algorithm` with these `params`.
    pub(super) fn ask(&self, algorithm: &Algorithm, params: &Params, options: &Options) -> Ask {
        let least = self.least.as_deref().unwrap_or(PARAMETER);
        let has_values_to_search = || {
            let lacks_value = algorithm.parameters().any(|name| name == least)
                && algorithm.default_of(least).is_none();
            let is_known =
                |family: &Family| matches!(family.specialist(Model::default()), Ok(Some(_)));
            let families =
                || Family::each(algorithm, params, Some(least), |_| Ok(())).unwrap_or_default();
            self.least.is_some()
                || params.text(least).is_some()
                || lacks_value
                || families().first().is_some_and(is_known)
        };
        let measure = self.measure.unwrap_or_else(|| {
            if has_values_to_search() { Measure::MinK } else { Measure::Verdict }
        });
        Ask::of_cells(
            measure,
            if self.units.is_empty() {
                algorithm.usual_units_under(self.most_random(options.model.demon))
            } else {
                &self.units
            },
            least,
        )
    }

    /// The random demon if some cell has it, and otherwise any. With no demons, all cells have the `usual` one.
    pub(super) fn most_random(&self, usual: Demon) -> Demon {
        self.demons.iter().copied().max_by_key(|&demon| demon == Demon::Random).unwrap_or(usual)
    }

    /// The items of this shard.
    pub(super) fn share<T>(&self, cells: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        let (part, parts) = self.shard.unwrap_or((1, 1));
        cells.skip(part - 1).step_by(parts)
    }

    pub(super) fn validate(&self, measure: Measure) -> Result<(), Error> {
        let cause = match self.shard {
            Some((part, parts)) if !(1..=parts).contains(&part) => {
                format!("there is no shard {part}/{parts}; they are counted from 1 to their number")
            }
            _ if self.least.is_some() && measure != Measure::MinK => {
                format!("the measure `{measure}` minimizes nothing; `least` goes with `min-k`")
            }
            _ if self.guesses && measure == Measure::Verdict => {
                "verdicts have no formula to guess; `guess` goes with `min-k`, a time or `witness`"
                    .to_owned()
            }
            _ if self.only_recall && self.results.is_none() => {
                "a table that computes nothing needs a results file to show".to_owned()
            }
            _ => return Ok(()),
        };
        Err(Error::input(cause))
    }
}
