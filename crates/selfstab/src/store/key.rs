//! The keys under which the work on a question is stored.
//!
//! Invariant: two questions with one key have the same answer, but for the algorithm's name and comments.
//! Keys are stored, so the way in which they are made must never change. That is why they are spelt out
//! here, and not derived from the question's own form. A new field of a question stops the build here.

use selfstab_base::Error;
use selfstab_state::{Lowering, Notion, Stabilization, TimeUnit};

use super::line::digest;
use crate::question::{Ask, Candidates, Method, Model, Question};

const KEY_BYTES: usize = 16;

/// The units of a question whose key names none.
const UNNAMED_UNITS: [TimeUnit; 3] = [TimeUnit::Steps, TimeUnit::Moves, TimeUnit::Rounds];

/// The revision of how names are read in a parameter's value. The first took a built-in name where
/// the file has a `let` of that name. It is in the keys of the cells that have such a value, so that
/// all other results stay.
const NAMES: u32 = 2;

/// The keys of a question.
#[derive(Clone, Debug)]
pub(crate) struct Keys {
    /// That of its finished answer.
    pub answer: String,
    /// That of the same answer with its breakdown, if it asks for one.
    pub itemized: Option<String>,
    /// That of its lessons, which does not depend on the range that is searched.
    pub lessons: String,
}

impl Keys {
    pub fn of(Question { family, ask, model, method }: &Question) -> Result<Self, Error> {
        let Model { demon, notion: Notion { fairness, stabilization, faults, lowering } } = *model;
        let Lowering { atomicity: _, byzantine } = lowering;
        let Method { engine, symmetry, every, breakdown, lower_bound, seed, odds } = *method;
        let stabilization =
            (stabilization != Stabilization::Strong).then(|| format!(";{stabilization}"));
        let notion: String = [fairness.to_string()]
            .into_iter()
            .chain(stabilization)
            .chain(faults.map(|faults| format!(";{faults}")))
            .chain(lowering.unusual_atomicity().map(|atomicity| format!(";{atomicity}")))
            .chain(byzantine.map(|liars| format!(";byzantine={liars}")))
            .collect();
        let table = [
            if family.algorithm.is_builtin() { family.algorithm.name() } else { "" },
            ask.measure().name(),
            family.open().unwrap_or_default(),
            &notion,
            engine.name(),
            if symmetry { "symmetry" } else { "" },
            family.canonical(),
        ];
        let fixed = family.stated().map(|(name, value)| format!("{name}={value};"));
        let tied = family.tied().into_iter().map(|(name, text)| format!("{name}:{text};"));
        let names = family.hides_built_in().then(|| format!("names#{NAMES};"));
        let params: String = fixed.chain(tied).chain([family.graphs_key()]).chain(names).collect();
        let lessons = digest(&[&digest(&table, KEY_BYTES), demon.name(), &params], KEY_BYTES);

        let (mut searched, is_least) = (String::new(), matches!(ask, Ask::Least(_)));
        if is_least {
            searched.extend(
                Candidates::of(family)?
                    .ranges()
                    .iter()
                    .map(|(low, high)| format!("{low}..{high};")),
            );
        }
        searched.extend(((is_least || family.has_many_graphs()) && every).then_some("every;"));
        searched.extend(
            ask.units()
                .iter()
                .filter(|_| ask.units() != UNNAMED_UNITS)
                .map(|unit| format!("{unit};")),
        );
        searched += &odds.key();
        searched.extend(lower_bound.then(|| format!("lower bound from {seed};")));
        let answer = digest(&[&lessons, &searched], KEY_BYTES);
        let itemized = breakdown.then(|| digest(&[&answer, "each graph"], KEY_BYTES));
        Ok(Self { answer, itemized, lessons })
    }

    /// The key of the row that the question asks for.
    pub fn row(&self) -> &str {
        self.itemized.as_ref().unwrap_or(&self.answer)
    }
}
