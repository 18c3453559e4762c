//! Writes docs/case-studies/results.md: `results.md.in`, with every figure from the product.
//!
//! Finished cells are kept beside it in results.jsonl, a results file of `selfstab table`. So a run
//! computes only the cells that it lacks, and deleting it computes everything again. Every run
//! verifies every cell. The certificates are kept in `target/certificates`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::markdown::table as markdown;
use crate::product::{DEMONS, Product, number};
use crate::proofs::values::{LONG_REACH, SHORT_REACH};
use crate::shell::{command, read, release_binary, root, target};

const RESULTS_FILE: &str = "docs/case-studies/results.jsonl";

/// For l = 1, 2, …, the largest n of the exact tables under each demon.
const REACH: [[i64; 2]; 8] =
    [[26, 26], [34, 30], [24, 24], [24, 24], [22, 22], [21, 21], [20, 20], [20, 20]];

/// The long rings, for which there are only bounds, and their values of l.
pub const LONG_RINGS: [i64; 5] = [50, 60, 100, 200, 1000];
pub const LONG_LS: [i64; 3] = [2, 3, 8];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ring {
    demon: &'static str,
    l: i64,
    n: i64,
}

/// What the product says about one ring that it decides exactly.
struct Exact {
    min_k: i64,
    stable_from: i64,
    /// The report's lower and upper bound, where it gives them.
    report: Option<(i64, i64)>,
    constructed: Constructed,
}

/// The cycle of `selfstab witness`.
struct Constructed {
    /// One more than its k: a lower bound on `stable_from`.
    bound: i64,
    /// How far its values advance before it repeats.
    period: i64,
}

type Table = BTreeMap<Ring, Exact>;

/// Regenerates the page.
pub fn run() -> Result<()> {
    let product = Product(release_binary()?);
    let mut table = Table::new();
    for (l, reach) in (1..).zip(REACH) {
        for (demon, largest) in DEMONS.into_iter().zip(reach) {
            table.extend(product.exact(demon, l, largest)?);
        }
    }
    keep_only_cells(&root().join(RESULTS_FILE))?;
    let parts = [
        ("central", exact_table(&table, "central")),
        ("distributed", exact_table(&table, "distributed")),
        ("not-monotone", not_monotone(&table)),
        ("coq", in_coq(&table)),
        ("report", against_the_report(&table)),
        ("long-rings", long_rings(&product)?),
        ("conjectures", conjectures(&table)),
        ("periods", periods(&table)),
    ];
    let fill = |page: String, (name, part): (&str, String)| {
        page.replace(&format!("{{{name}}}"), part.trim_end())
    };
    let page = parts.into_iter().fold(include_str!("results.md.in").to_owned(), fill);
    Ok(std::fs::write(root().join("docs/case-studies/results.md"), page)?)
}

impl Product {
    /// Has the checker confirm a cell.
    fn verify(&self, Ring { demon, l, n }: Ring, min_k: i64, stable_from: i64) -> Result<()> {
        let file = target().join(format!("certificates/alg3-{n}-{l}-{demon}.json"));
        if !file.exists() {
            std::fs::create_dir_all(target().join("certificates"))?;
            let question = format!("min-k alg3 -n {n} -l {l} --demon {demon} --certificate");
            read(command(&self.0).args(question.split(' ')).arg(&file))?;
        }
        let claim = read(command(&self.0).arg("verify").arg(&file))?;
        let parts = [
            format!("valid: alg3 with n = {n}, l = {l}, {demon} demon"),
            format!("every k >= {stable_from}; so {min_k} is the least k among {}", l + 1),
            format!("{}; stabilizes", stable_from - 1),
        ];
        ensure!(parts.iter().all(|part| claim.contains(part)), "{file:?} shows only: {claim}");
        Ok(())
    }

    fn exact(&self, demon: &'static str, l: i64, largest: i64) -> Result<Table> {
        eprintln!("l = {l}, {demon} demon, n up to {largest}");
        let cells = format!("-n 3..{largest} -l {l} --demon {demon}");
        let table = self.ask(&format!("table alg3 {cells} --results {RESULTS_FILE}"))?;
        let entry = |row: &Value| {
            let ring = Ring { demon, l, n: number(row, "/params/n")? };
            ensure!(row["status"] == "exact", "a cell is not exact: {row}");
            let (min_k, stable_from) = (number(row, "/min_k")?, number(row, "/stable_from")?);
            self.verify(ring, min_k, stable_from)?;
            let (report, constructed) = (report_bounds(row).ok(), self.construct(ring)?);
            Ok((ring, Exact { min_k, stable_from, report, constructed }))
        };
        table["rows"].as_array().context("a table has rows")?.iter().map(entry).collect()
    }

    fn construct(&self, Ring { demon, l, n }: Ring) -> Result<Constructed> {
        let witness = self.ask(&format!("witness alg3 -n {n} -l {l} --demon {demon}"))?;
        let (k, shift) = (number(&witness, "/params/k")?, number(&witness, "/trace/shift")?);
        Ok(Constructed { bound: k + 1, period: shift })
    }
}

/// The exact values that the results file holds, each as its demon, n, l and K.
pub fn stored_values() -> Result<BTreeSet<(&'static str, i64, i64, i64)>> {
    let value = |line: &str| {
        let row = &serde_json::from_str::<Value>(line)?["entry"]["cell"]["row"];
        let demon = DEMONS.into_iter().find(|&demon| row["demon"] == demon);
        let (n, l) = (number(row, "/params/n")?, number(row, "/params/l")?);
        Ok((demon.context("a cell has a demon")?, n, l, number(row, "/stable_from")?))
    };
    std::fs::read_to_string(root().join(RESULTS_FILE))?.lines().map(value).collect()
}

fn report_bounds(document: &Value) -> Result<(i64, i64)> {
    Ok((number(document, "/paper/lower")?, number(document, "/paper/upper")?))
}

/// Drops the lines for single values of k, which serve only to resume an unfinished cell.
fn keep_only_cells(file: &Path) -> Result<()> {
    let text = std::fs::read_to_string(file)?;
    let cells = text.split_inclusive('\n').filter(|line| line.contains(r#""entry":{"cell":"#));
    let spare = file.with_extension("jsonl.new");
    std::fs::write(&spare, cells.collect::<String>())?;
    Ok(std::fs::rename(spare, file)?)
}

fn row(first: impl ToString, rest: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    [first.to_string()].into_iter().chain(rest.into_iter().map(|it| it.to_string())).collect()
}

fn exact_table(table: &Table, demon: &'static str) -> String {
    let ls = 1..=REACH.len() as i64;
    let largest = table.keys().filter(|ring| ring.demon == demon).map(|ring| ring.n).max();
    let cell = |ring| match table.get(&ring) {
        Some(it) if it.report.is_some_and(|(lower, _)| lower == it.stable_from) => {
            format!("*{}*", it.stable_from)
        }
        Some(it) => it.stable_from.to_string(),
        None => String::new(),
    };
    let line = |n| row(n, ls.clone().map(|l| cell(Ring { demon, l, n })));
    markdown(row("n", ls.clone().map(|l| format!("l = {l}"))), (3..=largest.unwrap_or(0)).map(line))
}

/// How far Coq has checked each column of the exact tables.
fn in_coq(table: &Table) -> String {
    let count = |reach: [[i64; 2]; 8]| reach.as_flattened().iter().map(|n| n - 2).sum::<i64>();
    let largest = |demon: usize| row(DEMONS[demon], LONG_REACH.map(|column| column[demon]));
    format!(
        "Coq has checked {} of these {} values: in each column, those up to the n below. \
         `cargo xtask proofs` checks {} of\nthem, and with `--long` all.\n\n{}",
        count(LONG_REACH),
        table.len(),
        count(SHORT_REACH),
        markdown(
            row("demon", (1..=LONG_REACH.len()).map(|l| format!("l = {l}"))),
            [0, 1].map(largest)
        )
    )
}

fn not_monotone(table: &Table) -> String {
    let apart = table.iter().filter(|(_, it)| it.min_k != it.stable_from);
    let describe = |(Ring { demon, l, n }, it): (&Ring, &Exact)| {
        format!("- n = {n}, l = {l}, {demon} demon: k = {} stabilizes too.\n", it.min_k)
    };
    apart.map(describe).collect()
}

/// For each column of the exact tables, where it leaves the report's bounds, and its last cell.
fn against_the_report(table: &Table) -> String {
    let bounded: Vec<_> =
        table.iter().filter_map(|(ring, it)| Some((ring, it.stable_from, it.report?))).collect();
    let columns =
        bounded.chunk_by(|one, other| (one.0.demon, one.0.l) == (other.0.demon, other.0.l));
    let rows = columns.map(|column| {
        let last_at = |bound: fn((i64, i64)) -> i64| {
            let met = column.iter().rfind(|&&(_, k, report)| k == bound(report));
            met.map_or("none".to_owned(), |(ring, ..)| ring.n.to_string())
        };
        let (ring, k, (lower, upper)) = column[column.len() - 1];
        let last = format!("n = {}: {lower} ≤ **{k}** ≤ {upper}", ring.n);
        row(ring.demon, [ring.l.to_string(), last_at(|it| it.0), last_at(|it| it.1), last])
    });
    let head = ["l", "last n at the lower bound", "last n at the upper bound", "largest ring"];
    let within = bounded.iter().filter(|&&(_, k, (lower, upper))| (lower..=upper).contains(&k));
    format!(
        "The report's bounds hold in {} of the {} cells for which it gives any.\n\n{}",
        within.count(),
        bounded.len(),
        markdown(row("demon", head), rows)
    )
}

fn long_rings(product: &Product) -> Result<String> {
    let mut rows = Vec::new();
    for (n, l) in LONG_RINGS.into_iter().flat_map(|n| LONG_LS.map(|l| (n, l))) {
        let mut cells = vec![l.to_string()];
        for demon in DEMONS {
            let found = product.ask(&format!("min-k alg3 -n {n} -l {l} --demon {demon}"))?;
            let (least, most) = (number(&found, "/at_least")?, number(&found, "/at_most")?);
            let (lower, upper) = report_bounds(&found)?;
            cells.extend([format!("**{least}..{most}**"), format!("{lower}..{upper}")]);
        }
        cells.push(format!("{:.0}", closed_form(Ring { demon: "central", l, n })));
        rows.push(row(n, cells));
    }
    let head = ["l", "central", "the report", "distributed", "the report", "F(n, l)"];
    Ok(markdown(row("n", head), rows))
}

/// F(n, l), with l more under the distributed demon.
fn closed_form(ring: Ring) -> f64 {
    let (n, l) = (ring.n as f64, ring.l as f64);
    let ahead = if ring.demon == "central" { 0.0 } else { l };
    n + 3.0 * (n + l - 2.0).powi(2) / 8.0 - l * l / 3.0 + ahead
}

fn conjectures(table: &Table) -> String {
    let k = |ring: Ring| table.get(&ring).map(|it| it.stable_from);
    // A test says nothing about a ring that it does not concern, or for which it lacks a cell.
    let tally = |claim: &str, test: &dyn Fn(Ring) -> Option<bool>| {
        let outcomes: Vec<bool> = table.keys().filter_map(|&ring| test(ring)).collect();
        let held = outcomes.iter().filter(|&&holds| holds).count();
        row(claim, [format!("{held} of {}", outcomes.len())])
    };
    let rows = [
        tally("K is one more than the k of `selfstab witness`", &|ring| {
            Some(k(ring)? == table[&ring].constructed.bound)
        }),
        tally("K(n + 1) − K(n) ≥ K(n) − K(n − 1)", &|ring| {
            let beside = |step| k(Ring { n: ring.n + step, ..ring });
            Some(beside(1)? + beside(-1)? >= 2 * k(ring)?)
        }),
        tally("K(n, 1) = K(n − 1, 2) + 2 under the central demon", &|ring| {
            let shorter = k(Ring { n: ring.n - 1, l: 2, ..ring })?;
            (ring.l == 1 && ring.demon == "central").then_some(k(ring)? == shorter + 2)
        }),
        tally("The distributed demon needs between 1 and l more than the central one", &|ring| {
            let more = k(ring)? - k(Ring { demon: "central", ..ring })?;
            (ring.demon != "central").then_some((1..=ring.l).contains(&more))
        }),
    ];
    let misses = table.iter().map(|(&ring, it)| it.stable_from as f64 - closed_form(ring));
    let (least, most) = misses.fold((0.0, 0.0), |all, miss| (miss.min(all.0), miss.max(all.1)));
    format!(
        "{}\nIn every cell K − F lies between {least:.1} and {most:.1}.",
        markdown(row("observation", ["cells that agree"]), rows)
    )
}

/// The terms f(L) that the constructed cycles show for l = 2, and how well they predict.
fn periods(table: &Table) -> String {
    let column = || table.iter().filter(|(ring, _)| (ring.demon, ring.l) == ("central", 2));
    let mut terms = BTreeMap::new();
    for (ring, Exact { constructed: Constructed { bound, period }, .. }) in column() {
        terms.entry(*period).or_insert(bound - ring.n - (ring.n - period) * period);
    }
    let predict =
        |n: i64| terms.range(..=n).map(|(period, term)| n + (n - period) * period + term).max();
    let agreeing = column().filter(|(ring, it)| predict(ring.n) == Some(it.stable_from)).count();
    format!(
        "{}\nThese {} terms give {agreeing} of the {} exact values in that column.",
        markdown(row("L", terms.keys()), [row("f(L)", terms.values())]),
        terms.len(),
        column().count()
    )
}
