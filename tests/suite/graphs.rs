//! Algorithms on graphs, through the public API: reference values, known figures, evidence and sweeps.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use selfstab::{
    Algorithm, Cancel, Catalogue, Check, Demon, Graphs, Job, Limits, Measure, Named, Numbering,
    Options, Params, Plan, Row, Scenario, Sweep, Time, TimeUnit, Verdict, WorstTime,
};

const LINKS: &str = include_str!("../samples/on-graphs.stab");

pub fn on(graphs: &str) -> Params {
    Params::new().graph(Graphs::load(graphs).unwrap())
}

fn builtin(name: &str) -> Algorithm {
    Algorithm::builtin(name).unwrap()
}

fn worst(name: &str, params: Params, demon: Demon, unit: TimeUnit) -> usize {
    let result =
        selfstab::time(&builtin(name), &params, &[unit], &Options::new().demon(demon)).unwrap();
    let Some(WorstTime::Exactly(count)) = result.worst(unit) else { panic!("{result}") };
    count as usize
}

fn compare_with_reference(is_chosen: impl Fn(usize) -> bool) {
    let rows = include_str!("../data/graphs.csv").lines().filter(|it| !it.starts_with('#'));
    for row in rows {
        let [name, given, graph, n, demon, count, failing, ref times @ ..] =
            row.split(',').collect::<Vec<_>>()[..]
        else {
            panic!("{row}")
        };
        if !is_chosen(n.parse().unwrap()) {
            continue;
        }
        // The reference has every numbering of a class, and one of any other graph.
        let (graphs, is_class) =
            (Graphs::load(graph).unwrap(), ["connected", "trees"].contains(&graph));
        let graphs = if is_class { graphs } else { graphs.numbering(Numbering::Given) };
        let params = given
            .split_once('=')
            .into_iter()
            .fold(Params::new().graph(graphs).n(n), |all, (name, value)| all.set(name, value));
        let (units, times): (Vec<_>, Vec<_>) = TimeUnit::ALL
            .iter()
            .zip(times)
            .filter_map(|(&unit, time)| Some((unit, WorstTime::Exactly(time.parse().ok()?))))
            .unzip();
        let result = selfstab::time(
            &builtin(name),
            &params,
            &units,
            &Options::new().demon(Demon::parse(demon).unwrap()).every(true),
        )
        .unwrap();
        let alone = (Some(1), Some(usize::from(result.verdict() == Verdict::Fails)));
        assert_eq!(
            result.graphs().map_or(alone, |it| (it.count(), it.failing())),
            (count.parse().ok(), failing.parse().ok()),
            "{row}"
        );
        assert_eq!(Vec::from_iter(units.iter().filter_map(|&it| result.worst(it))), times, "{row}");
    }
}

#[test]
fn small_graphs_have_the_reference_values() {
    compare_with_reference(|n| n <= 4);
}

#[test]
#[ignore = "takes five minutes in a release build"]
fn larger_graphs_have_the_reference_values() {
    compare_with_reference(|n| n > 4);
}

#[test]
fn the_textbook_has_its_known_figures() {
    use {Demon::*, TimeUnit::*};
    for n in 3..=5_usize {
        let (all, diameter) = (|| on("connected").n(n), n - 1);
        assert_eq!(worst("hsu-huang", all(), Central, Moves), n * n / 2 + n - 2);
        assert_eq!(worst("mis", all(), Central, Moves), 2 * n - 3);
        assert_eq!(worst("grundy", all(), Central, Moves), [4, 6, 9][n - 3]);
        assert_eq!(worst("bfs-tree", on("path").n(n), Distributed, Rounds), diameter);
        assert_eq!(
            worst("min-unison", on("trees").n(n).k("2*diameter-1"), Synchronous, Steps),
            3 * diameter - 2
        );
        assert_eq!(worst("pif", on("trees").n(n), Distributed, Rounds), diameter);
    }
    for n in 3..=4_usize {
        assert_eq!(worst("turau", on("connected").n(n), Distributed, Moves), 2 * n);
        assert_eq!(worst("async-unison", on("connected").n(n), Distributed, Rounds), 2 * n - 3);
        assert_eq!(worst("least-id", on("connected").n(n), Central, Moves), [10, 21][n - 3]);
    }
    // Its clocks can wait for one another round a cycle that is as long as their period.
    let unison = |k| {
        selfstab::check(&builtin("async-unison"), &on("cycle").n(4).k(k), &Options::new())
            .unwrap()
            .verdict()
    };
    assert_eq!([unison(4), unison(5)], [Verdict::Fails, Verdict::Stabilizes]);
}

#[test]
fn every_built_in_algorithm_can_be_simulated() {
    // `counting` runs on one graph only: see liars/.
    for algorithm in Catalogue::new().algorithms().iter().filter(|one| one.name() != "counting") {
        let sizes = [("n", 12), ("l", 2), ("k", 200)]
            .into_iter()
            .filter(|(name, _)| algorithm.parameters().any(|it| it == *name));
        let network = if algorithm.source().contains("\ngraph n") {
            on("binary-tree")
        } else {
            Params::new()
        };
        let params = sizes.fold(network, |params, (name, value)| params.set(name, value));
        let result = selfstab::simulate(
            algorithm,
            &params,
            &Scenario::new().fault("0").steps(5),
            &Options::new(),
        )
        .unwrap();
        assert_ne!(result.trace().state(0), result.trace().state(1), "{result}");
    }
}

#[test]
fn every_bounded_algorithm_of_the_catalogue_is_certified() {
    for algorithm in Catalogue::new().algorithms().iter().filter(|it| !it.name().starts_with("alg"))
    {
        let needs = |name: &str| {
            algorithm.parameters().any(|it| it == name) && algorithm.default_of(name).is_none()
        };
        let network = if algorithm.name() == "counting" {
            on("complete")
        } else if algorithm.source().contains("\ngraph n") {
            on("path").n(3)
        } else if algorithm.name() == "alternating-bit" {
            Params::new()
        } else {
            Params::new().n(if algorithm.name() == "flushing" { 2 } else { 4 })
        };
        let params = [("l", 1), ("k", 4)]
            .into_iter()
            .filter(|it| needs(it.0))
            .fold(network, |all, (name, value)| all.set(name, value));
        for &demon in Demon::ALL {
            let result = selfstab::check(algorithm, &params, &Options::new().demon(demon));
            // Only the failures of an algorithm that tosses coins have certificates: see chance.rs.
            if algorithm.is_random()
                && !result.as_ref().is_ok_and(|it| it.verdict() == Verdict::Fails)
            {
                continue;
            }
            let result = result.unwrap();
            let confirmed =
                selfstab::verify(&result.certificate(&Limits::new()).unwrap(), &Limits::new())
                    .unwrap();
            let claim = confirmed.claim().unwrap();
            assert!(
                claim.starts_with(algorithm.name())
                    && claim.contains(&format!(": {}", result.verdict())),
                "{claim}"
            );
        }
    }
}

#[test]
fn a_result_on_graphs_is_the_same_on_any_threads_and_after_its_json() {
    let algorithm = Algorithm::from_source("links", LINKS).unwrap();
    let ask = |threads| {
        selfstab::time(
            &algorithm,
            &on("trees").n(4),
            TimeUnit::ALL,
            &Options::new().limits(Limits::new().threads(threads)),
        )
        .unwrap()
    };
    let result = ask(1);
    assert_eq!(result.verdict(), Verdict::Stabilizes);
    assert_eq!(
        [ask(2), ask(5), Time::from_json(&result.to_json()).unwrap()],
        [&result; 3].map(Clone::clone)
    );
    let (graph, run) =
        (result.worst_graph(TimeUnit::Moves).unwrap(), result.run(TimeUnit::Moves).unwrap());
    let degree = graph.edges().iter().filter(|it| it.0 == 0).count();
    assert_eq!((run.values(0, 0, 2).len(), run.show(0, 1).as_str()), (degree, "Busy"));
}

#[test]
fn evidence_on_a_graph_is_confirmed_on_that_graph_alone() {
    let (limits, options) = (Limits::new(), Options::new().demon(Demon::Distributed));
    let verify = |text: &str| selfstab::verify(text, &limits).unwrap();
    let links = Algorithm::from_source("links", LINKS).unwrap();
    let timed = selfstab::time(&links, &on("path").n(3), TimeUnit::ALL, &Options::new()).unwrap();
    assert!(
        verify(&timed.certificate(&limits).unwrap()).claim().unwrap().contains("on the graph Bg")
    );
    assert!(verify(include_str!("../samples/certificates/graph-1.json")).is_valid());

    let failing = selfstab::check(&builtin("hsu-huang"), &on("connected").n(3), &options).unwrap();
    assert_eq!(
        (failing.graph().unwrap().graph6(), failing.graphs().unwrap().failing()),
        ("Bw", None)
    );
    assert!(verify(&failing.to_json()).is_valid());
    assert!(!verify(&failing.to_json().replace("Bw", "Bg")).is_valid());
    assert_eq!(Check::from_json(&failing.to_json()).unwrap(), failing);

    let (params, options) = (on("path").n(4).k(2..=5), Options::new().demon(Demon::Synchronous));
    let least = selfstab::min_k(&builtin("min-unison"), &params, &options).unwrap();
    let certificate = least.certificate(&builtin("min-unison"), &params, &options).unwrap();
    assert!(
        verify(&certificate)
            .claim()
            .unwrap()
            .ends_with("so 3 is the least k among 2..3 that stabilizes")
    );
}

#[test]
fn a_survey_goes_on_from_its_results_file_here_or_on_a_worker() {
    let directory = tempfile::tempdir().unwrap();
    let (algorithm, params) = (builtin("mis"), on("connected").n(6));
    let sweep = Sweep::new().units([TimeUnit::Moves]);
    let whole = selfstab::table(&algorithm, &params, &sweep, &Options::new()).unwrap();
    let sweep = sweep.results(directory.path().join("results"));
    let plan = || Plan::new(&algorithm, &params, &sweep, &Options::new()).unwrap();
    // Runs the one job until it has done so many graphs, and returns where it began.
    let work = |plan: &mut Plan, enough: u64| {
        let (cancel, first) = (Cancel::new(), Arc::new(AtomicU64::new(u64::MAX)));
        let (limits, seen) = (Limits::new().threads(2).cancel_with(&cancel), first.clone());
        let limits = limits.on_progress(move |progress| {
            if progress.phase() == "graphs" {
                seen.fetch_min(progress.done(), Ordering::Relaxed);
                (progress.done() >= enough).then(|| cancel.cancel());
            }
        });
        let job = Job::from_json(&plan.jobs().unwrap()[0].to_json()).unwrap();
        plan.accept(&job.run(&limits, 1).unwrap()).unwrap();
        first.load(Ordering::Relaxed)
    };
    assert_eq!(work(&mut plan(), 40), 0);
    let mut resumed = plan();
    assert!((40..112).contains(&work(&mut resumed, 1000)));
    assert_eq!(resumed.table(), whole);
    assert!(plan().jobs().unwrap().is_empty());
}

#[test]
fn a_table_keeps_its_graphs_apart() {
    let directory = tempfile::tempdir().unwrap();
    let sweep = Sweep::new().measure(Measure::Verdict).results(directory.path().join("results"));
    let params = ["path", "cycle", "0-1,0-2,0-3,0-4"]
        .into_iter()
        .fold(Params::new().n(3..=4), |all, it| all.graph(Graphs::load(it).unwrap()));
    for _ in 0..2 {
        let table = selfstab::table(
            &builtin("hsu-huang"),
            &params,
            &sweep,
            &Options::new().demon(Demon::Distributed),
        )
        .unwrap();
        let fails = |row: &Row| matches!(row, Row::Check(it) if it.verdict() == Verdict::Fails);
        assert_eq!(
            Vec::from_iter(table.rows().iter().map(fails)),
            [false, false, true, true, false]
        );
    }
}

#[test]
fn no_table_of_views_limits_a_machine() {
    for demon in [Demon::LocallyCentral, Demon::Distributed] {
        let found =
            selfstab::check(&builtin("bfs-tree"), &on("star").n(21), &Options::new().demon(demon))
                .unwrap();
        assert_eq!(found.verdict(), Verdict::Stabilizes);
    }
    let large = "chain 2\nvar x[i] in if i == 0 then 0..999999 else 0..1\nmachine 0 { x[0] > 1 -> x[0] := x[0] div 2 }\n\
                 machine 1 { }\nlegal x[0] <= 1";
    let found = selfstab::check(
        &Algorithm::from_source("large", large).unwrap(),
        &Params::new(),
        &Options::new(),
    )
    .unwrap();
    assert_eq!(found.verdict(), Verdict::Stabilizes);
}
