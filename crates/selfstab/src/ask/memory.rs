//! What earlier attempts at a question have found, and who hears of what this one finds.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::revisions::Revisions;
use super::tally::Tally;
use crate::answer::Answer;

/// What is known of one value of the open parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Settled {
    pub stabilizes: bool,
    /// The counted work that deciding it took. It is kept so that a scan which is resumed goes
    /// exactly as far as an unbroken one.
    pub work: u64,
}

/// What is known of a question that is not yet answered.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Known {
    /// The values of its open parameter that are decided.
    pub decided: BTreeMap<i64, Settled>,
    /// The methods that those rest on.
    pub by: Revisions,
    /// How far surveys of its graphs have come.
    pub tallies: Vec<Tally>,
    /// What an earlier attempt has answered, before a limit or with its dear part put off.
    #[serde(skip)]
    pub earlier: Option<Box<Answer>>,
    /// Whether any [dear part](crate::Ask::has_dear_part) is to be put off.
    #[serde(skip)]
    pub defers: bool,
}

impl Known {
    /// Whether `lesson` contradicts nothing that is known.
    pub fn agrees_with(&self, lesson: &Lesson) -> bool {
        let Lesson::Value(value, settled, _) = lesson else { return true };
        self.decided.get(value).is_none_or(|known| known.stabilizes == settled.stabilizes)
    }

    /// Takes in `lesson`, and tells whether it is new.
    pub fn learn(&mut self, lesson: Lesson) -> bool {
        match lesson {
            Lesson::Value(value, settled, by) => {
                self.by.include(&by);
                self.decided.insert(value, settled).is_none()
            }
            Lesson::Graphs(tally) => tally.keep_in(&mut self.tallies),
        }
    }
}

/// Something that has been found out on the way to an answer, and is worth keeping.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Lesson {
    /// One value of the open parameter, and the methods that decided it.
    Value(i64, Settled, Revisions),
    /// How far a survey has come.
    Graphs(Box<Tally>),
}

/// The past and the future of one attempt.
pub(crate) struct Memory<'a> {
    pub known: &'a Known,
    /// Hears of each lesson as soon as it is learnt.
    pub keeper: Option<&'a mut dyn FnMut(Lesson)>,
}

impl Memory<'_> {
    /// One that knows nothing, and keeps nothing.
    pub fn none() -> Self {
        static NOTHING: LazyLock<Known> = LazyLock::new(Known::default);
        Self { known: &NOTHING, keeper: None }
    }

    pub fn keep(&mut self, lesson: impl FnOnce() -> Lesson) {
        if let Some(keeper) = &mut self.keeper {
            keeper(lesson());
        }
    }
}
