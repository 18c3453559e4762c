//! The kinds of question, and the quantities that their answers hold.

use std::cmp::Ordering;

use selfstab_base::{Named, named};
use selfstab_bounds::specialist::PARAMETER;
use selfstab_report::json::Json;
use selfstab_state::TimeUnit;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::algorithm::Algorithm;
use super::params::Params;

/// What is asked of an algorithm. Each kind also has a function of its own, such as [`check`](crate::check()).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ask {
    /// Whether one instance stabilizes.
    Verdict,
    /// How long it can take, in these units.
    Times(Vec<TimeUnit>),
    /// The least value of this parameter that stabilizes.
    Least(String),
    /// A constructed cycle, for as large a k as possible.
    Witness,
    /// Whether it stabilizes for every number of machines.
    EveryN,
}

/// An [`Ask`] on its way to another process.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Ask")]
pub(super) enum Sent {
    Verdict,
    Times(#[serde(serialize_with = "write_units", deserialize_with = "read_units")] Vec<TimeUnit>),
    Least(String),
    Witness,
    EveryN,
}

fn write_units<S: Serializer>(units: &[TimeUnit], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(units.iter().copied().map(Json))
}

fn read_units<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<TimeUnit>, D::Error> {
    Ok(Vec::deserialize(from)?.into_iter().map(|Json(unit)| unit).collect())
}

/// What each cell of a table holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Measure {
    /// The least k that stabilizes, or the least value of [another parameter](crate::Sweep::least).
    #[default]
    MinK,
    /// Whether the instance stabilizes.
    Verdict,
    /// The worst time to a legal state, in its usual [units](crate::Sweep::units) or in others. Where coins are
    /// tossed, it is the expected time that is conjectured about, guessed and drawn.
    Time,
    /// The largest k for which a cycle can be constructed.
    Witness,
}

named!(Measure, "measure", {
    MinK => "min-k",
    Verdict => "verdict",
    Time => "time",
    Witness => "witness",
});

impl Ask {
    /// What each cell of a table asks. The `units` serve a time, and the parameter a `least` value.
    pub(crate) fn of_cells(measure: Measure, units: &[TimeUnit], least: &str) -> Self {
        match measure {
            Measure::MinK => Self::Least(least.to_owned()),
            Measure::Verdict => Self::Verdict,
            Measure::Time => Self::Times(units.into()).in_order(),
            Measure::Witness => Self::Witness,
        }
    }

    /// The measure of a table whose cells ask this.
    pub(crate) fn measure(&self) -> Measure {
        match self {
            Self::Verdict | Self::EveryN => Measure::Verdict,
            Self::Times(_) => Measure::Time,
            Self::Least(_) => Measure::MinK,
            Self::Witness => Measure::Witness,
        }
    }

    /// The same, with each unit once and in the order of their declaration.
    pub(super) fn in_order(self) -> Self {
        let Self::Times(units) = self else { return self };
        Self::Times(TimeUnit::CHOICES.iter().copied().filter(|unit| units.contains(unit)).collect())
    }

    /// The units of time that it asks for.
    pub(crate) fn units(&self) -> &[TimeUnit] {
        if let Self::Times(units) = self { units } else { &[] }
    }

    /// Whether it asks for rounds beside other times. They can cost a hundred times more than those.
    pub(crate) fn has_dear_part(&self) -> bool {
        self.units().len() > 1 && self.units().contains(&TimeUnit::Rounds)
    }

    /// Whether its answers stand beside the published bounds on the value from which all stabilize.
    pub(crate) fn has_published_bounds(&self) -> bool {
        matches!(self, Self::Least(_) | Self::Witness)
    }

    /// The parameter whose values it searches, if there is one.
    pub(crate) fn open<'a>(&'a self, algorithm: &'a Algorithm, params: &Params) -> Option<&'a str> {
        match self {
            Self::Least(parameter) => Some(parameter),
            Self::Witness => algorithm
                .parameters()
                .find(|&name| name == PARAMETER && params.text(name).is_none()),
            Self::EveryN => algorithm.program.size().ok(),
            Self::Verdict | Self::Times(_) => None,
        }
    }

    /// The quantities that its answer may hold, for an algorithm that tosses coins or not.
    pub(crate) fn quantities(&self, is_random: bool) -> Vec<Quantity> {
        let worst = self.units().iter().copied().map(Quantity::Worst);
        match self {
            Self::Times(_) if is_random => worst.chain(self.measured(is_random)).collect(),
            Self::Least(_) => vec![Quantity::Least, Quantity::StableFrom],
            _ => self.measured(is_random),
        }
    }

    /// Those that a table of it is about. A conjectured number or a guess predicts the first.
    pub(crate) fn measured(&self, is_random: bool) -> Vec<Quantity> {
        let units = self.units().iter().copied();
        match self {
            Self::Times(_) if is_random => {
                units.map(Quantity::Expected).chain([Quantity::Within]).collect()
            }
            Self::Times(_) => units.map(Quantity::Worst).collect(),
            Self::Least(_) => vec![Quantity::Least],
            Self::Witness => vec![Quantity::Witnessed],
            Self::Verdict | Self::EveryN => Vec::new(),
        }
    }

    /// The quantities that a chart of it draws, each with the label of its axis.
    pub(crate) fn drawn(&self, is_random: bool) -> Vec<(Quantity, String)> {
        let labelled = |quantity: Quantity| match quantity {
            Quantity::Witnessed => (
                Quantity::StableFrom,
                format!("bounds on the {PARAMETER} from which all stabilize"),
            ),
            Quantity::Least => (quantity, self.in_words(is_random)),
            Quantity::Within => (quantity, "least probability".to_owned()),
            time => (time, format!("worst {}", time.in_words())),
        };
        self.measured(is_random).into_iter().map(labelled).collect()
    }

    /// Such as "least k", for the caption of a table.
    pub(crate) fn in_words(&self, is_random: bool) -> String {
        let expected = if is_random { "expected " } else { "" };
        match (self, self.units()) {
            (Self::Times(_), [unit]) => format!("worst {expected}{unit} to a legal state"),
            (Self::Times(_), _) => format!("worst {expected}time to a legal state"),
            (Self::Least(parameter), _) => format!("least {parameter}"),
            (Self::Witness, _) => format!("{PARAMETER} with a constructed cycle"),
            (Self::Verdict | Self::EveryN, _) => "verdicts".to_owned(),
        }
    }
}

/// Something of which an answer can hold a value. Its name is that of its field in JSON, of its
/// column, and of its figure in a conjecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Quantity {
    /// The longest time to a legal state.
    Worst(TimeUnit),
    /// The greatest expected time, where coins are tossed.
    Expected(TimeUnit),
    /// The least chance of having been legal within so many steps.
    Within,
    /// The least value of a parameter that stabilizes.
    Least,
    /// The least value from which all do.
    StableFrom,
    /// The value for which a cycle was constructed.
    Witnessed,
}

impl Quantity {
    /// Those that an algorithm which tosses coins has beside its worst times.
    pub const OF_CHANCE: [Self; 3] =
        [Self::Expected(TimeUnit::Steps), Self::Expected(TimeUnit::Moves), Self::Within];

    /// The worst time in every unit.
    pub fn worst_times() -> impl Iterator<Item = Self> + Clone {
        TimeUnit::CHOICES.iter().copied().map(Self::Worst)
    }

    pub fn name(self) -> String {
        match self {
            Self::Worst(unit) => unit.name().into(),
            Self::Expected(unit) => format!("expected_{unit}"),
            Self::Within => "probability_within".into(),
            Self::Least => "min_k".into(),
            Self::StableFrom => "stable_from".into(),
            Self::Witnessed => PARAMETER.into(),
        }
    }

    pub fn in_words(self) -> String {
        self.name().replace('_', " ")
    }

    /// The unit of time that it is measured in, if it has one.
    pub fn unit(self) -> Option<TimeUnit> {
        if let Self::Worst(unit) | Self::Expected(unit) = self { Some(unit) } else { None }
    }

    /// How the worse of two values compares with the other.
    pub fn worse(self) -> Ordering {
        if self == Self::Within { Ordering::Less } else { Ordering::Greater }
    }
}
