//! Tables from the library: their cells, their results files, and their jobs.

use std::fs;
use std::path::Path;

use selfstab::{
    Algorithm, Demon, Engine, ErrorKind, Fairness, Job, Limits, Measure, Options, Params, Plan,
    Row, Sweep, Table, table,
};

/// Dijkstra's ring, which the central demon needs n - 1 states for, with a parameter that does nothing.
const RING: &str = "\
param n, k, c = 0
require n >= 3
ring n
var x in 0..k-1
machine 0 { x[0] == x[n-1] -> x[0] := (x[0] + 1) mod k }
machine i in 1..n-1 { x[i] != x[i-1] -> x[i] := x[i-1] }
legal count(i in 0..n-1: privileged(i)) == 1
";

fn ring() -> Algorithm {
    Algorithm::from_source("ring", RING).unwrap()
}

fn alg3() -> Algorithm {
    Algorithm::builtin("alg3").unwrap()
}

fn both() -> Sweep {
    Sweep::new().demons([Demon::Central, Demon::Distributed])
}

fn sizes() -> Params {
    Params::new().n(2..=5).k(2..=6)
}

fn least(table: &Table) -> Vec<Option<i64>> {
    table.rows().iter().map(|row| row.as_min_k().unwrap().min_k()).collect()
}

/// How many cells of a table the file at `path` holds.
fn stored(
    path: &Path,
    algorithm: &Algorithm,
    params: &Params,
    sweep: &Sweep,
    options: &Options,
) -> usize {
    let shown = table(algorithm, params, &sweep.clone().results(path).compute(false), options);
    shown.unwrap().rows().iter().filter(|row| row.limit().is_none()).count()
}

fn lines(path: &Path) -> usize {
    fs::read_to_string(path).unwrap().lines().count()
}

#[test]
fn sweeps_a_file_and_skips_what_it_does_not_allow() {
    let found = table(&ring(), &sizes(), &both(), &Options::new()).unwrap();
    assert_eq!(least(&found), [None, None, Some(2), Some(3), Some(3), Some(4), Some(4), Some(5)]);
    assert_eq!(found.rows().iter().filter(|row| row.is_skipped()).count(), 2);
    assert!(found.is_complete());
}

#[test]
fn minimizes_any_parameter_with_others_that_depend_on_it() {
    let params = Params::new().n(3..=5).k("c+1").set("c", "1..n");
    let found = table(&ring(), &params, &Sweep::new().least("c"), &Options::new()).unwrap();
    assert_eq!(least(&found), [Some(1), Some(2), Some(3)]);
}

#[test]
fn every_way_of_computing_a_table_gives_the_same_one() {
    let directory = tempfile::tempdir().unwrap();
    for &measure in Measure::ALL {
        let params = Params::new().n(1..=4).l(1..=2);
        let is_given_k = matches!(measure, Measure::Verdict | Measure::Time);
        let params = if is_given_k { params.k("2,2*n,2*n+2") } else { params };
        let sweep = both().measure(measure).conjecture("n + l");
        let on = |threads, sweep: &Sweep| {
            table(&alg3(), &params, sweep, &Options::new().limits(Limits::new().threads(threads)))
                .unwrap()
        };
        let alone = on(1, &sweep);
        assert!(alone.is_complete());
        let kept = sweep.clone().results(directory.path().join(measure.name()));
        for other in [on(2, &sweep), on(5, &kept), on(2, &kept), on(1, &kept.compute(false))] {
            assert_eq!(other, alone, "{measure}");
        }
        let mut plan = Plan::new(&alg3(), &params, &sweep, &Options::new()).unwrap();
        for job in plan.jobs().unwrap() {
            let reply = Job::from_json(&job.to_json()).unwrap().run(&Limits::new(), 2).unwrap();
            plan.accept(&reply).unwrap();
        }
        assert_eq!(plan.table(), alone, "{measure}");
        assert_eq!(Table::from_json(&alone.to_json()).unwrap(), alone, "{measure}");
    }
}

#[test]
fn a_cell_that_needs_more_than_its_share_of_memory_gets_all_of_it() {
    let params = Params::new().n(6).l(2).k(13..=16);
    let within = |threads, bytes| {
        let limits = Limits::new().threads(threads).memory(bytes);
        let options = Options::new().engine(Engine::Explicit).limits(limits);
        table(&alg3(), &params, &Sweep::new().measure(Measure::Verdict), &options).unwrap()
    };
    let enough =
        (16..30).map(|bits| 1 << bits).find(|&bytes| within(1, bytes).is_complete()).unwrap();
    assert_eq!(within(4, enough), within(1, enough));
}

#[test]
fn a_stored_cell_serves_only_the_same_question() {
    let directory = tempfile::tempdir().unwrap();
    let path = &directory.path().join("results");
    let (params, sweep, options) = (Params::new().n(4).k(2..=6), Sweep::new(), Options::new());
    assert!(table(&ring(), &params, &sweep.clone().results(path), &options).unwrap().is_complete());
    assert_eq!(
        stored(path, &ring(), &params.clone().set("c", 0).k("2,3..n+2"), &sweep, &options),
        1
    );

    let edited = Algorithm::from_source("ring", &RING.replace("+ 1", "+ 2")).unwrap();
    assert_eq!(stored(path, &edited, &params, &sweep, &options), 0);
    for other in [params.clone().n(5), params.clone().k(4..=6), params.clone().set("c", "k")] {
        assert_eq!(stored(path, &ring(), &other, &sweep, &options), 0, "{other:?}");
    }
    for other in [
        options.clone().demon(Demon::Distributed),
        options.clone().fairness(Fairness::Weak),
        options.clone().engine(Engine::Symbolic),
        options.clone().symmetry(false),
    ] {
        assert_eq!(stored(path, &ring(), &params, &sweep, &other), 0, "{other:?}");
    }
    assert_eq!(stored(path, &ring(), &params, &sweep.measure(Measure::Verdict), &options), 0);
}

#[test]
fn a_renamed_and_commented_file_reuses_its_cells_under_its_own_name() {
    let directory = tempfile::tempdir().unwrap();
    let path = &directory.path().join("results");
    let (sweep, options) = (Sweep::new().measure(Measure::Verdict), Options::new());
    let params = Params::new().n(4).k(2..=3);
    assert!(table(&ring(), &params, &sweep.clone().results(path), &options).unwrap().is_complete());
    let renamed = Algorithm::from_source("Ringé", &format!("# é\n\n{RING}")).unwrap();
    let shown = table(&renamed, &params, &sweep.clone().results(path).compute(false), &options);
    assert_eq!(shown.unwrap(), table(&renamed, &params, &sweep, &options).unwrap());
}

#[test]
fn an_undecided_cell_is_tried_again_from_the_value_that_it_reached() {
    let directory = tempfile::tempdir().unwrap();
    let path = &directory.path().join("results");
    let (params, sweep) = (Params::new().n(6).l(2), Sweep::new().results(path));
    let options = Options::new().engine(Engine::Explicit);
    let starved = options.clone().limits(Limits::new().memory(400 << 10));
    let first = table(&alg3(), &params, &sweep, &starved).unwrap();
    let reached = first.rows()[0].as_min_k().unwrap().at_least().unwrap();
    assert!(!first.is_complete() && reached > 3, "{first}");
    assert_eq!(lines(path) as i64, reached - 3);

    let shown = table(&alg3(), &params, &sweep.clone().compute(false), &options).unwrap();
    assert_eq!(shown.rows()[0].as_min_k().unwrap().at_least(), Some(reached));
    let whole = table(&alg3(), &params, &sweep, &options).unwrap();
    assert_eq!(least(&whole), [Some(18)]);
    let last = whole.rows()[0].as_min_k().unwrap().decided_to().unwrap();
    assert_eq!(lines(path), (3..=last).count() + 1, "a line for each k, and one for the cell");
}

#[test]
fn an_altered_line_is_computed_again() {
    let directory = tempfile::tempdir().unwrap();
    let path = &directory.path().join("results");
    let sweep = both().results(path);
    let sound = table(&ring(), &sizes(), &sweep, &Options::new()).unwrap();
    let text = fs::read_to_string(path).unwrap();
    fs::write(path, text.replace(":false", ":true").replace("\"min_k\":3", "\"min_k\":2")).unwrap();
    let mut plan = Plan::new(&ring(), &sizes(), &sweep, &Options::new()).unwrap();
    assert!(plan.warnings()[0].contains("torn or damaged") && !plan.table().is_complete());
    plan.run().unwrap();
    assert_eq!(plan.table(), sound);
}

#[test]
fn an_error_in_one_cell_keeps_those_before_it() {
    let broken =
        Algorithm::from_source("ring", &RING.replace("mod k", "mod (k + n div 5)")).unwrap();
    let options = Options::new().limits(Limits::new().threads(1));
    let mut plan = Plan::new(&broken, &sizes(), &Sweep::new(), &options).unwrap();
    let error = plan.run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Protocol);
    assert!(error.to_string().starts_with("n = 5, c = 0, central: k = 2"), "{error}");
    assert_eq!(least(&plan.table()), [None, Some(2), Some(3), None]);
}

#[test]
fn a_conjecture_differs_only_on_what_is_proved() {
    let first = |params: Params, measure, conjecture: &str| {
        let sweep = Sweep::new().measure(measure).conjecture(conjecture);
        let found = table(&ring(), &params.n(2..=5), &sweep, &Options::new()).unwrap();
        found.first_difference().and_then(|row: &Row| row.param("n"))
    };
    let k = |values: &str| Params::new().k(values);
    assert_eq!(first(k("2..6"), Measure::MinK, "n - 1"), None);
    assert_eq!(first(k("2..6"), Measure::MinK, "min(n - 1, 3)"), Some(5));
    assert_eq!(first(k("2..6"), Measure::MinK, "min_k < 3"), Some(4));
    assert_eq!(first(k("2..6"), Measure::MinK, "2 div (4 - n)"), Some(4));
    assert_eq!(first(k("2"), Measure::MinK, "n - 1"), None);
    assert_eq!(first(k("2"), Measure::MinK, "2"), Some(4));
    assert_eq!(first(k("2..6"), Measure::Verdict, "n - 1"), None);
    assert_eq!(first(k("2..6"), Measure::Verdict, "k >= n - 1"), None);
    assert_eq!(first(k("2..6"), Measure::Verdict, "k >= n"), Some(3));
    assert_eq!(first(k("n"), Measure::Time, "moves == steps"), None);
    assert_eq!(first(k("n"), Measure::Time, "0"), Some(3));
    assert_eq!(first(k("2"), Measure::Time, "steps < 1000"), Some(4));
}

#[test]
fn jobs_come_largest_first_and_answer_only_their_own_plan() {
    let plan =
        |params: &Params| Plan::new(&ring(), params, &Sweep::new(), &Options::new()).unwrap();
    let mut own = plan(&Params::new().n([4, 7, 3]).k(2..=8));
    let reply = own.jobs().unwrap()[0].run(&Limits::new(), 1).unwrap();
    own.accept(&reply).unwrap();
    assert_eq!(least(&own.table()), [None, Some(6), None]);
    assert_eq!(own.jobs().unwrap().len(), 2);
    assert!(plan(&sizes()).accept(&reply).unwrap_err().to_string().contains("another table"));
}

/// The sample was written by release 0.1.0, and must never be written again.
#[test]
fn the_stored_sample_opens_however_it_was_saved() {
    let sample = include_str!("../samples/results-1.jsonl");
    let windows = format!("\u{feff}{}", sample.replace('\n', "\r\n"));
    let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let directory = tempfile::tempdir().unwrap();
    let path = &directory.path().join("results");
    let (params, options) = (Params::new().n(3..=4).l(2), Options::new());
    for bytes in [sample.as_bytes(), windows.as_bytes(), &wide] {
        fs::write(path, bytes).unwrap();
        let more = table(&alg3(), &params.clone().l(1), &Sweep::new().results(path), &options);
        assert_eq!(
            stored(path, &alg3(), &params.clone().l(1), &Sweep::new(), &options),
            more.unwrap().rows().len()
        );
        let shown =
            table(&alg3(), &params, &both().results(path).compute(false), &options).unwrap();
        assert_eq!(least(&shown), [Some(5), Some(7), Some(9), Some(10)]);
        for measure in [Measure::Verdict, Measure::Time] {
            let params = Params::new().n([1, 3]).l(2).k(4..=5);
            assert_eq!(stored(path, &alg3(), &params, &Sweep::new().measure(measure), &options), 4);
        }
        assert_eq!(
            stored(path, &alg3(), &params, &Sweep::new().measure(Measure::Witness), &options),
            2
        );
        let own = Params::new().n(4).k(2..=6);
        assert_eq!(stored(path, &ring(), &own, &Sweep::new(), &options), 1);
    }
}

#[test]
fn cells_that_are_never_reached_share_a_little_work_for_their_bounds() {
    let last_bound = |sizes: Params| {
        let plan = Plan::new(&alg3(), &sizes.l(2), &Sweep::new(), &Options::new()).unwrap();
        plan.table().rows().last().unwrap().as_min_k().unwrap().at_most()
    };
    assert_eq!(last_bound(Params::new().n("200,400,1000")), Some(389_555), "by walks");
    assert_eq!(last_bound(Params::new().n(970..=1000)), Some(409_335), "by the ceiling theorem");
}
