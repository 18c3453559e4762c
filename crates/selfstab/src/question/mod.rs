//! What is asked: an algorithm, its parameters and graphs, the model, and the kind of answer.
//!
//! A [`Question`] is one value from either front to the worker that answers it. Nothing here searches.

mod algorithm;
mod ask;
mod bindings;
mod candidates;
mod family;
mod graphs;
mod member;
mod options;
mod params;

use selfstab_base::{Budget, Error, Fail};
use selfstab_bounds::specialist::Specialist;
use selfstab_graph::Shape;
use selfstab_report::json::Json;
use selfstab_state::Property;
use serde::{Deserialize, Serialize};

pub use self::algorithm::Algorithm;
pub(crate) use self::algorithm::builtin_names;
pub(crate) use self::ask::Quantity;
pub use self::ask::{Ask, Measure};
pub(crate) use self::bindings::Bindings;
pub(crate) use self::candidates::Candidates;
pub(crate) use self::family::Family;
pub use self::graphs::Graphs;
pub(crate) use self::member::{Member, Unrolled};
pub use self::options::Options;
pub(crate) use self::options::{Method, Model, Odds};
pub use self::params::{Params, Values};

/// All that decides an answer. The limits are no part of it: they can only leave the answer undecided.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Question {
    pub family: Family,
    #[serde(with = "ask::Sent")]
    pub ask: Ask,
    pub model: Model,
    pub method: Method,
}

impl Question {
    /// The question in which every parameter has one value, but for any that `ask` leaves open.
    pub fn new(
        algorithm: &Algorithm,
        params: &Params,
        ask: Ask,
        options: &Options,
    ) -> Result<Self, Error> {
        let family = Family::new(algorithm, params, ask.open(algorithm, params))?;
        Ok(Self::about(family, ask.in_order(), options.model, options.method))
    }

    /// The question about `family`, whose members then give the protocols of `model`.
    pub fn about(family: Family, ask: Ask, model: Model, method: Method) -> Self {
        Self { family: family.under(model.notion.lowering), ask, model, method }
    }

    /// The same, about only the graphs of this `shape`. It passes over the shape's names in `params`.
    pub fn of_shape(
        algorithm: &Algorithm,
        params: &Params,
        shape: &Shape,
        ask: Ask,
        options: &Options,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let params = shape.values().fold(params.clone(), |params, (name, _)| params.without(&name));
        let whole = Self::new(algorithm, &params, ask, options)?;
        let mut parts = whole.family.split(&shape.metrics(), budget)?.into_iter();
        let family = parts.find(|part| part.shape() == *shape);
        let family = family.ok_or_else(|| Error::input(format!("no graph has {shape}")))?;
        Ok(Self { family, ..whole })
    }

    pub fn algorithm(&self) -> &Algorithm {
        &self.family.algorithm
    }

    /// Whether chance has a part in its runs, so that its times are expected ones.
    pub fn is_by_chance(&self) -> bool {
        self.algorithm().is_by_chance(self.model.demon)
    }

    /// What is known of its family from the rules. The error is that of a `require` line which no member meets.
    pub fn specialist(&self) -> Result<Option<Specialist>, Error> {
        self.family.specialist(self.model)
    }

    /// The properties that a verdict covers.
    pub fn checked(&self) -> Vec<Json<Property>> {
        let properties = self.algorithm().program.properties(self.model.notion.stabilization);
        properties.into_iter().map(Json).collect()
    }
}
