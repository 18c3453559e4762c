//! How a verdict was reached, in words.

use itertools::Itertools;
use num_bigint::BigUint;
use selfstab_engine::{Engine, runs};
use selfstab_report::page::counted;
use selfstab_state::Basis;

use super::{CheckRecord, Verdict};

impl CheckRecord {
    /// A sentence on how the verdict was reached, and on how many states.
    pub(super) fn method(&self) -> String {
        let engine = &self.engine;
        match self.basis.map(|basis| basis.0) {
            Some(Basis::Lemma) => {
                return format!("Basis: a lemma of the {engine} method. Nothing was searched.");
            }
            Some(Basis::Construction) => {
                return "Basis: a constructed cycle, replayed on the rules. Nothing was searched."
                    .into();
            }
            _ => {}
        }
        if engine == runs::NAME {
            return "Only some runs were tried, in a search for long ones.".into();
        }
        let automorphisms = self.counts.automorphisms.as_ref().map_or(String::new(), |count| {
            format!(", up to {}", counted(rounded(count), "automorphism"))
        });
        let reached = self.reached();
        let Some(tuples) = &self.counts.states else {
            let shift = if self.symmetry { ", with the shift symmetry" } else { "" };
            return format!("Engine: {engine}{shift}{automorphisms}.{reached}");
        };
        let states = match &self.counts.allowed_states {
            Some(allowed) => counted(rounded(allowed), "state"),
            None => format!("At most {}", counted(rounded(tuples), "state")),
        };
        // The window method searches only a sliver of the states.
        if engine == Engine::Window.name() {
            let all = rounded(tuples);
            return format!(
                "Engine: {engine}, for the states that can lie on a cycle, of {all} in all."
            );
        }
        let legal = self
            .counts
            .legal_states
            .as_deref()
            .map_or(String::new(), |legal| format!(" ({} legal)", rounded(legal)));
        let symmetry = match self.allowed_orbits() {
            Some(orbits) => format!(
                ", in {} of the shift symmetry",
                counted(rounded(&orbits.to_string()), "orbit")
            ),
            None if self.symmetry
                || self.counts.automorphisms.is_some()
                || self.surely.is_some()
                || self.verdict.0 == Verdict::Undecided =>
            {
                String::new()
            }
            None => ", with no symmetry used".to_owned(),
        };
        format!("Engine: {engine}. {states}{legal}{symmetry}{automorphisms}.{reached}")
    }

    /// A sentence on what runs reach, after a space, if anything is known of that.
    fn reached(&self) -> String {
        let values = self.counts.reached_values.iter();
        let values =
            values.map(|(name, [low, high])| format!("{name} in {low}..{high}")).join(" and ");
        match self.counts.reached_states.as_deref().map(|count| counted(rounded(count), "state")) {
            None if values.is_empty() => String::new(),
            None => format!(" Runs keep {values}."),
            Some(states) if values.is_empty() => format!(" Runs reach {states}."),
            Some(states) => format!(" Runs reach {states}, with {values}."),
        }
    }

    /// All orbits are equally large, and `assume` allows each whole or not at all.
    fn allowed_orbits(&self) -> Option<BigUint> {
        let [allowed, orbits, tuples] =
            [&self.counts.allowed_states, &self.counts.orbits, &self.counts.states]
                .map(|count| count.as_ref()?.parse::<BigUint>().ok());
        Some(allowed? * orbits? / tuples.filter(|tuples| *tuples != BigUint::ZERO)?)
    }
}

/// A count of any length: in full up to nine digits, and else cut to two, such as `8.5e11`.
fn rounded(digits: &str) -> String {
    match digits.as_bytes() {
        [first, second, rest @ ..] if rest.len() > 7 => {
            format!("{}.{}e{}", char::from(*first), char::from(*second), rest.len() + 1)
        }
        _ => digits.to_owned(),
    }
}
