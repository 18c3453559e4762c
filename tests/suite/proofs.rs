//! What the product and the manual say is proved in Coq is what `docs/proofs/Main.v` lists.
//!
//! These tests only read that list. `cargo xtask proofs` has Coq check it.

use std::collections::BTreeSet;
use std::time::Duration;

use selfstab::Limits;

const MAIN: &str = include_str!("../../docs/proofs/Main.v");

fn theorems(text: &str) -> BTreeSet<&str> {
    text.lines().filter_map(|line| line.strip_prefix("Theorem ")?.split(' ').next()).collect()
}

/// The words that `text` sets as code.
fn quoted(text: &str) -> BTreeSet<&str> {
    text.split('`').skip(1).step_by(2).collect()
}

#[test]
fn the_claims_that_are_proved_in_coq_are_the_reports_theorems_there() {
    let paper = selfstab::paper(&Limits::new().timeout(Duration::ZERO)).unwrap();
    let cited = BTreeSet::from_iter(paper.claims().iter().filter_map(|claim| claim.coq_theorem()));
    assert_eq!(cited, theorems(MAIN.split_once("(** * The manual *)").unwrap().0));
    for claim in paper.claims() {
        assert_eq!(claim.standing().contains("Coq"), claim.coq_theorem().is_some());
        // A theorem with the name of a claim of the report proves that claim.
        let own_name = claim.name().to_lowercase().replace([' ', '.'], "_");
        if claim.paper() == "l-exclusion" && cited.contains(&*own_name) {
            assert_eq!(claim.coq_theorem(), Some(&*own_name));
        }
    }
}

#[test]
fn each_theorem_has_its_assumptions_printed() {
    let (_, all) = MAIN.split_once("Definition everything :=").unwrap();
    let names = all.split_once('.').unwrap().0.split([' ', '\r', '\n', ',', '(', ')']);
    assert_eq!(BTreeSet::from_iter(names.filter(|name| !name.is_empty())), theorems(MAIN));
}

#[test]
fn the_manual_cites_only_theorems_that_are_there() {
    for page in [
        include_str!("../../docs/case-studies/results.md"),
        include_str!("../../docs/methods/bounds.md"),
    ] {
        let rows = page.lines().filter(|line| line.starts_with('|'));
        let cells =
            rows.flat_map(|row| row.split('|')).filter(|cell| cell.contains("proved in Coq"));
        let cited: Vec<_> = cells.map(quoted).collect();
        assert!(!cited.is_empty());
        for names in cited {
            assert!(!names.is_empty() && names.is_subset(&theorems(MAIN)), "{names:?}");
        }
    }
}
