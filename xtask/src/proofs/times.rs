//! Writes the test of Coq's rules against the product's: the worst times of small rings.

use anyhow::Result;

use super::Generated;
use super::syntax::{self, constructor};
use crate::product::{DEMONS, Product, number};

const ABOUT: &str = "The rules of Statements.v have the worst times that `selfstab time` finds. A row is \
                     an algorithm, a demon, n, l, k, and the steps, or -1 where the ring fails.";

/// The largest k at which Coq still lists the states in a moment.
fn largest_k(demon: &str, n: i64, l: i64) -> i64 {
    match (demon, n, l) {
        (_, 3, _) => 9,
        ("central", 4, 1) => 7,
        (_, 2 | 4, _) => 5,
        ("central", ..) => 4,
        _ => 3,
    }
}

pub fn file(product: &Product) -> Result<Generated> {
    let mut rows = Vec::new();
    for (algorithm, demon) in
        ["alg2", "alg3"].into_iter().flat_map(|name| DEMONS.map(|d| (name, d)))
    {
        for (n, l) in (2..=5).flat_map(|n| (1..=3).map(move |l| (n, l))) {
            for k in l + 1..=largest_k(demon, n, l) {
                let found = product
                    .ask(&format!("time {algorithm} -n {n} -l {l} -k {k} --demon {demon}"))?;
                let steps =
                    if found["verdict"] == "fails" { -1 } else { number(&found, "/steps")? };
                let [algorithm, demon] = [algorithm, demon].map(constructor);
                rows.push(format!("({algorithm},{demon},{n},{l},{k},{steps})"));
            }
        }
    }
    let agrees = "(fun '(a, d, n, l, k, steps) => worst_steps a d (Z.to_nat n) l k =? steps)";
    let test = syntax::for_each("times_agree", agrees, &rows);
    Ok(syntax::file("generated/Times.v", ABOUT, "Enumeration", &[test]))
}
