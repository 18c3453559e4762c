//! Writes the exact values of the results as theorems, each from the product's cycle and its potential.

use std::io::Read;
use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use base64::Engine;
use serde_json::Value;

use super::Generated;
use super::syntax::{self, constructor, list};
use crate::product::{DEMONS, Product, array, number};
use crate::results::stored_values;

/// For l = 1, 2, …, the largest n under each demon that the short run checks.
pub const SHORT_REACH: [[i64; 2]; 8] =
    [[12, 12], [20, 16], [12, 12], [2, 2], [2, 2], [2, 2], [2, 2], [2, 2]];

/// The same for the long run. Coq takes less than a minute for each value, and as a rule twice as
/// long for each further machine.
pub const LONG_REACH: [[i64; 2]; 8] =
    [[21, 21], [21, 20], [19, 19], [18, 15], [17, 14], [16, 13], [15, 14], [15, 13]];

const ABOUT: &str = "Exact values of K(n, l). The checker gets the product's potential (whether probes \
                     coast, the weights, how far the charges go, and the tree), and then its cycle \
                     for K - 1 (the first state, and the steps).";

pub fn short_file(product: &Product) -> Result<Generated> {
    let mut parts = Vec::new();
    for (demon, l, [short, _]) in columns() {
        parts.extend(theorems(product, demon, l, 3..=short)?);
    }
    Ok(syntax::file("generated/Values.v", ABOUT, "ExactValue", &parts))
}

/// A file for each column of the tables, so that they build side by side.
pub fn long_files(product: &Product) -> Result<Vec<Generated>> {
    let file = |(demon, l, [short, long]): (&str, i64, [i64; 2])| {
        let parts = theorems(product, demon, l, short + 1..=long)?;
        Ok(syntax::file(&format!("long/{}{l}.v", constructor(demon)), ABOUT, "ExactValue", &parts))
    };
    columns().filter(|(_, _, [short, long])| short < long).map(file).collect()
}

/// Each demon and l, with the reach of both runs.
fn columns() -> impl Iterator<Item = (&'static str, i64, [i64; 2])> {
    let column = |d: usize, row: usize| {
        (DEMONS[d], row as i64 + 1, [SHORT_REACH[row][d], LONG_REACH[row][d]])
    };
    (0..DEMONS.len()).flat_map(move |d| (0..LONG_REACH.len()).map(move |row| column(d, row)))
}

fn theorems(
    product: &Product,
    demon: &str,
    l: i64,
    ns: RangeInclusive<i64>,
) -> Result<Vec<String>> {
    let theorem = |(_, n, _, k): (&str, i64, i64, i64)| {
        let ring = format!("alg3 -n {n} -l {l} --demon {demon}");
        let certificate = product.certificate(&format!("check {ring} -k {k}"))?;
        let potential = potential(&certificate["ranking"]["patterns"])?;
        let cycle = cycle(&product.ask(&format!("witness {ring} -k {}", k - 1))?, k - 1)?;
        Ok(syntax::by_computation(
            &format!("{demon}_{n}_{l}"),
            &format!("stable_from {} {n} {l} {k}", constructor(demon)),
            &format!("exact_value _ _ _ _ {potential}\n    {cycle}"),
        ))
    };
    let is_wanted =
        |cell: &(&str, i64, i64, i64)| (cell.0, cell.2) == (demon, l) && ns.contains(&cell.1);
    stored_values()?.into_iter().filter(is_wanted).map(theorem).collect()
}

/// A small ring's certificate has ranks and no potential, and Coq's search needs none for it.
fn potential(patterns: &Value) -> Result<String> {
    let (charges, tree) = match &patterns["search"] {
        Value::Null => (0, "(Leaf 1)".to_owned()),
        search => {
            let nodes = unpacked(search["tree"].as_str().context("a tree is packed")?)?;
            (array(search, "/charges")?.len(), tree(&mut nodes.into_iter())?)
        }
    };
    let coasts = patterns["coasts"].as_bool().unwrap_or(true);
    let weights = list(patterns["weights"].as_array().into_iter().flatten());
    Ok(format!("{coasts} {weights} {charges}\n    {tree}"))
}

/// The tree whose nodes come each before its children, with 0 for an inner one.
fn tree(nodes: &mut impl Iterator<Item = u64>) -> Result<String> {
    Ok(match nodes.next().context("a tree is cut short")? {
        0 => format!("(Node {} {})", tree(nodes)?, tree(nodes)?),
        value => format!("(Leaf {value})"),
    })
}

/// Numbers that are packed as docs/methods/certificates.md says.
fn unpacked(text: &str) -> Result<Vec<u64>> {
    let (compressed, mut bytes) = (base64::prelude::BASE64_STANDARD.decode(text)?, Vec::new());
    flate2::read::ZlibDecoder::new(&compressed[..]).read_to_end(&mut bytes)?;
    let value =
        |digits: &[u8]| digits.iter().rfold(0, |high, &low| high << 7 | u64::from(low & 127));
    Ok(bytes.split_inclusive(|&byte| byte < 128).map(value).collect())
}

/// The first state on whole numbers, and the steps, in which 2i + r stands for rule r of machine i.
fn cycle(witness: &Value, k: i64) -> Result<String> {
    let state: Vec<i64> = serde_json::from_value(witness["trace"]["states"][0].clone())?;
    let mut first = vec![0];
    for pair in state.windows(2) {
        first.push(first[first.len() - 1] - (pair[0] - pair[1]).rem_euclid(k));
    }
    let code = |choice: &Value| Ok(2 * number(choice, "/machine")? + number(choice, "/rule")?);
    let step = |step| Ok(list(array(step, "")?.iter().map(code).collect::<Result<Vec<_>>>()?));
    let steps = array(witness, "/trace/moves")?.iter().map(step).collect::<Result<Vec<_>>>()?;
    Ok(format!("{}\n    {}", list(first), list(steps)))
}
