//! Writes the product's upper bounds, for Coq to compare with its own or to prove.

use anyhow::Result;
use serde_json::Value;

use super::Generated;
use super::syntax::{self, constructor, list};
use crate::product::{DEMONS, Product, array, number};
use crate::results::{LONG_LS, LONG_RINGS, stored_values};

/// Whether the short run checks the fitted tiers of a ring. On the others either Coq takes long, or
/// the product, which fits weights too.
fn is_quick(n: i64, l: i64) -> bool {
    n <= 100 && n > 10 * l + 30
}

pub fn short_file(product: &Product) -> Result<Generated> {
    let rows = |rings: &[(i64, i64)]| -> Result<Vec<String>> {
        let each = rings.iter().flat_map(|&(n, l)| DEMONS.map(|demon| (demon, n, l)));
        let row = |(demon, n, l)| {
            Ok(format!("({},{n},{l},{})", constructor(demon), unfitted(product, demon, n, l)?))
        };
        each.map(row).collect()
    };
    let short = (3..30).flat_map(|n| [1, 2, 3, 8, 40].map(|l| (n, l)));
    let by_formula = Vec::from_iter(short.chain([(100, 50), (1000, 500), (1001, 2), (5000, 7)]));
    let mut parts = vec![
        "(* The lesser of the bound on a single probe and the ceiling theorem. *)\n\
         Definition last_hop d l := match d with Central => 0 | Distributed => l end.\n\
         Definition formula d n l :=\n  \
         Z.min (n + (n - 2) * l + (n - 2) * (n - 3) / 2 + last_hop d l) (ceiling d (Z.to_nat n) l).\n"
            .to_owned(),
        "(* What the product says with no time to search. A row is a demon, n, l and K. *)".to_owned(),
        syntax::for_each("formulas_agree", "(fun '(d, n, l, K) => K =? formula d n l)", &rows(&by_formula)?),
        syntax::for_each(
            "standard_tiers_agree",
            "(fun '(d, n, l, K) =>\n  K =? Z.min (formula d n l) \
             (ring_ceiling (Z.to_nat n) l (standard_tiers (n + l - 2)) + last_hop d l))",
            &rows(&[(30, 1), (35, 2), (41, 8), (50, 3)])?,
        ),
    ];
    let [shorter, longer] = [200, 1000].map(|n| unfitted(product, "central", n, 2));
    parts.push(format!(
        "Theorem two_rings_agree : at_most 200 2 {} /\\ at_most 1000 2 {}.\nProof. exact ring_ceilings. Qed.\n",
        shorter?, longer?
    ));
    let row = |(demon, n, l, k)| format!("({},{n},{l},{k})", constructor(demon));
    parts.push(
        "(* Each exact value of the results lies between the stages and the formulas. *)"
            .to_owned(),
    );
    parts.push(syntax::for_each(
        "values_within_bounds",
        "(fun '(d, n, l, K) => (K <=? formula d n l) &&\n  \
         forallb (fun '(r, s) => if 2 ^ Z.of_nat s * (Z.of_nat r * l) <=? n - 2 + l\n    \
         then stages (Z.to_nat n) l (Z.of_nat r) s <? K else true) (list_prod (seq 1 40) (seq 0 6)))",
        &Vec::from_iter(stored_values()?.into_iter().map(row)),
    ));
    parts.extend(fitted(product, is_quick)?);
    let about = "The product's upper bounds are those of the theorems. The last ones have the tiers \
                 that it has fitted to one ring.";
    Ok(syntax::file("generated/Ceilings.v", about, "TwoRings", &parts))
}

pub fn long_file(product: &Product) -> Result<Generated> {
    let about = "The upper ends for the long rings of the results, from the tiers that the product \
                 has fitted to each.";
    Ok(syntax::file(
        "long/LongRings.v",
        about,
        "OneRing",
        &fitted(product, |n, l| !is_quick(n, l))?,
    ))
}

/// The upper end that `min-k` gives when it has no time to search or to fit anything.
fn unfitted(product: &Product, demon: &str, n: i64, l: i64) -> Result<i64> {
    let question = format!("min-k alg3 -n {n} -l {l} --demon {demon} --timeout 0.000000001s");
    number(&product.ask(&question)?, "/at_most")
}

/// A theorem for each long ring of the results whose upper end comes from walks.
fn fitted(product: &Product, is_wanted: fn(i64, i64) -> bool) -> Result<Vec<String>> {
    let mut theorems = Vec::new();
    for (n, l) in LONG_RINGS.into_iter().flat_map(|n| LONG_LS.map(|l| (n, l))) {
        if !is_wanted(n, l) {
            continue;
        }
        let k = number(&product.ask(&format!("min-k alg3 -n {n} -l {l}"))?, "/at_most")?;
        let certificate = product.certificate(&format!("check alg3 -n {n} -l {l} -k {k}"))?;
        if certificate["ranking"]["patterns"].is_object() {
            continue;
        }
        let tier = |tier: &Value| {
            let budgets = list(array(tier, "/budgets")?);
            Ok(format!("\n    ({}, {}, {budgets})", tier["threshold"], tier["weight"]))
        };
        let tiers: Result<Vec<_>> =
            array(&certificate, "/ranking/lemma/tiers")?.iter().map(tier).collect();
        let checker = format!("fitted_ceiling _ _ _ {}", list(tiers?));
        let (name, statement) = (format!("ring_{n}_{l}"), format!("at_most {n} {l} {k}"));
        theorems.push(syntax::by_computation(&name, &statement, &checker));
    }
    Ok(theorems)
}
