//! Which methods a stored result rests on, so that a correction of one drops only its results.
//!
//! To correct a method, raise its number in [`CURRENT`], and name the fault in the manual's page on
//! results files. A fault in the language or in the sweeps raises them all.

use std::collections::BTreeMap;

use selfstab_engine::Engine;
use serde::{Deserialize, Serialize};

/// The revision of each method that has been corrected. Any other is at its first.
pub(crate) const CURRENT: Corrections = &[];

/// Methods, each with the least revision whose results are still trusted.
pub(crate) type Corrections = &'static [(&'static str, u32)];

/// Methods, each with the earliest of its revisions that had a part in some result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Revisions(BTreeMap<String, u32>);

impl Revisions {
    /// `methods`, at the revisions that `corrections` have brought them to.
    pub(crate) fn of<'a>(
        methods: impl IntoIterator<Item = &'a str>,
        corrections: Corrections,
    ) -> Self {
        let revision = |method| {
            corrections
                .iter()
                .find(|correction| correction.0 == method)
                .map_or(1, |correction| correction.1)
        };
        Self(methods.into_iter().map(|method| (method.to_owned(), revision(method))).collect())
    }

    /// The general engines, on which a verdict on many graphs rests.
    pub(crate) fn general() -> Self {
        Self::of(Engine::GENERAL.map(Engine::name), CURRENT)
    }

    pub(crate) fn include(&mut self, other: &Self) {
        for (method, &revision) in &other.0 {
            let earliest = self.0.entry(method.clone()).or_insert(revision);
            *earliest = revision.min(*earliest);
        }
    }

    /// One of these methods that has been corrected since.
    pub(crate) fn outdated(&self, corrections: Corrections) -> Option<&'static str> {
        let is_later = |(method, revision): &&(&str, u32)| {
            self.0.get(*method).is_some_and(|own| own < revision)
        };
        corrections.iter().find(is_later).map(|&(method, _)| method)
    }
}
