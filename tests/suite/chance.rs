//! Randomized algorithms through the public API, against an independent program's values.

use selfstab::{
    Algorithm, Check, Demon, Engine, ExportFormat, Fairness, Format, Graphs, Limits, Named,
    Options, Params, Scenario, Sweep, Table, Time, TimeUnit, Verdict, Violation, WorstTime,
};
use serde_json::Value;

fn builtin(name: &str) -> Algorithm {
    Algorithm::builtin(name).unwrap()
}

fn file(text: &str) -> Algorithm {
    Algorithm::from_source("mine", text).unwrap()
}

/// Colouring that draws only among the colours of no neighbour.
pub fn free_colouring() -> Algorithm {
    let drawn = "clash(i) and any(v in 0..k-1: free(v, i)) -> random v in 0..k-1 where free(v, i):";
    let text =
        builtin("random-colouring").source().replace("clash(i)  ->  random v in 0..k-1:", drawn);
    file(&format!("let free(v, i) = all(j in neighbours(i): c[j] != v)\n{text}"))
}

fn synchronous() -> Options {
    Options::new().demon(Demon::Synchronous)
}

fn value(fraction: &str) -> f64 {
    fraction
        .split('/')
        .map(|it| it.parse::<f64>().unwrap())
        .reduce(|top, bottom| top / bottom)
        .unwrap()
}

#[test]
fn every_reference_value_is_found() {
    let mut compared = 0;
    for (line, engine) in include_str!("../data/random.csv")
        .lines()
        .skip(1)
        .zip([Engine::Explicit, Engine::Symbolic].into_iter().cycle())
    {
        let [name, graph, given, demon, closed, verdict, measure, exact] =
            Vec::from_iter(line.split(','))[..]
        else {
            panic!("{line}")
        };
        let (family, n) = graph.split_at(graph.find(char::is_numeric).unwrap());
        let (params, odds) = (
            Params::new().n(n),
            given[2..]
                .split_once('/')
                .map(|(part, whole)| [part.to_owned(), format!("{whole}-{part}")]),
        );
        let (algorithm, params) = match (name, odds) {
            ("herman", Some([heads, tails])) => {
                (builtin(name), params.set("heads", heads).set("tails", tails))
            }
            (_, Some([right, left])) => {
                (builtin(name), params.set("right", right).set("left", left))
            }
            _ => (
                if name == "colour-any" { builtin("random-colouring") } else { free_colouring() },
                params.k(&given[2..]).graph(Graphs::load(family).unwrap()),
            ),
        };
        let options = Options::new().demon(Demon::parse(demon).unwrap()).engine(engine).exact(true);
        let within = measure.strip_prefix("min_prob_legal_within_").map(|it| it.parse().unwrap());
        let units = Vec::from_iter(
            measure.strip_prefix("max_expected_").map(|it| TimeUnit::parse(it).unwrap()),
        );
        let result = selfstab::time(
            &algorithm,
            &params,
            &units,
            &within.into_iter().fold(options, Options::within),
        )
        .unwrap();
        match (verdict, closed) {
            ("not-almost-sure", _) => assert!(
                matches!(result.violation(), Some(Violation::Trap | Violation::Deadlock)),
                "{line}"
            ),
            (_, "False") => assert_eq!(result.violation(), Some(Violation::Closure), "{line}"),
            _ => assert_eq!(
                (result.verdict(), result.surely()),
                (Verdict::Stabilizes, Some(verdict == "sure")),
                "{line}"
            ),
        }
        if let Some(found) =
            units.first().and_then(|&it| result.expected(it)).or(result.probability_within())
        {
            assert_eq!(found.exact(), Some(exact), "{line}");
            assert!(
                (found.low()..=found.high()).contains(&value(exact))
                    && found.high() - found.low() <= 1e-6 * found.high(),
                "{line}"
            );
            compared += 1;
        } else if result.verdict() == Verdict::Fails {
            assert!(
                selfstab::verify(&result.to_json(), &Limits::new()).unwrap().is_valid(),
                "{line}"
            );
        }
    }
    assert_eq!(compared, 139);
}

#[test]
fn an_interval_holds_the_value_at_any_precision_and_without_symmetry() {
    let params = Params::new().n(9).set("heads", 1).set("tails", 2);
    for (precision, symmetry) in [(0.5, true), (1e-3, false), (1e-10, true), (1e-14, true)] {
        let options = synchronous().precision(precision).symmetry(symmetry);
        let result =
            selfstab::time(&builtin("herman"), &params, &[TimeUnit::Steps], &options).unwrap();
        let found = result.expected(TimeUnit::Steps).unwrap();
        assert!(
            (found.low()..=found.high()).contains(&value("1501354946991433755/123465688137380753")),
            "{found}"
        );
        assert_eq!(found.high() - found.low() > precision * found.high(), found.reason().is_some());
        assert_eq!(
            (found.exact(), result.worst(TimeUnit::Steps)),
            (None, Some(WorstTime::Unbounded))
        );
        assert_eq!(Time::from_json(&result.to_json()).unwrap(), result);
    }
}

#[test]
fn a_costly_fraction_leaves_the_interval_with_the_reason() {
    let params = Params::new().n(5).set("heads", 1_000_003).set("tails", 1_000_033);
    let result = selfstab::time(
        &builtin("herman"),
        &params,
        &[TimeUnit::Steps],
        &synchronous().exact(true).within(2),
    )
    .unwrap();
    let found = result.probability_within().unwrap();
    assert!(
        found.exact().is_none()
            && found.reason().unwrap().contains("2⁸⁰")
            && result.limit().is_none(),
        "{result}"
    );
}

#[test]
fn fairness_can_turn_a_trap_into_an_unbounded_time() {
    let idler = file(
        "chain 2\nvar x in 0..1\nmachine 0 { x[1] == 0 -> x[0] := 0 }\nmachine 1 { x[1] == 0 -> random b in 0..1: x[1] := b }\nlegal x[1] == 1",
    );
    let time = |fairness| {
        selfstab::time(
            &idler,
            &Params::new(),
            &[TimeUnit::Steps],
            &Options::new().fairness(fairness).within(3),
        )
        .unwrap()
    };
    assert_eq!(time(Fairness::None).violation(), Some(Violation::Trap));
    let fair = time(Fairness::Weak);
    assert!(
        fair.expected(TimeUnit::Steps).unwrap().is_unbounded()
            && fair.probability_within().unwrap().high() == 0.0
    );
    assert_eq!(
        serde_json::from_str::<Value>(&fair.to_json()).unwrap()["expected_steps"],
        "unbounded"
    );
}

#[test]
fn a_cycle_that_chance_can_leave_is_no_trap() {
    let stored = include_str!("../samples/certificates/trap-1.json");
    let trace = Check::from_json(stored).unwrap().trace().unwrap().clone();
    assert_eq!([trace.outcomes(0), trace.outcomes(1)], [&[0, 1][..], &[0]]);
    let cause = |change: &dyn Fn(&mut Value)| {
        let mut document = serde_json::from_str(stored).unwrap();
        change(&mut document);
        selfstab::verify(&document.to_string(), &Limits::new()).unwrap().cause().map(str::to_owned)
    };
    assert_eq!(cause(&|_| ()), None);
    let stays_by_luck = |it: &mut Value| {
        it["trace"]["states"].as_array_mut().unwrap().remove(1);
        it["trace"]["moves"].as_array_mut().unwrap().remove(1);
    };
    assert!(cause(&stays_by_luck).unwrap().contains("out of the trap"));
    assert!(cause(&|it| it["violation"] = "cycle".into()).unwrap().contains("no violation"));
    assert!(cause(&|it| it["fairness"] = "weak".into()).unwrap().contains("never moves"));
}

#[test]
fn bad_weights_and_questions_are_refused_by_name() {
    let drawing = |lottery: &str| {
        file(&format!(
            "param n\ngraph n\nvar x in 0..3\nmachine i in 0..n-1 {{ draw: x[i] == 1 -> random v in {lottery}: x[i] := v }}\nlegal terminal"
        ))
    };
    for (graph, engine) in [("path", Engine::Explicit), ("complete", Engine::Symbolic)] {
        let params = Params::new().n(6).graph(Graphs::load(graph).unwrap());
        for (lottery, cause) in [
            ("0..1 weight sum(j in neighbours(i): x[j]) - 1", "a weight is -1"),
            ("0..1 weight sum(j in neighbours(i): x[j])", "add up to 0"),
            ("0..1 where v > 1", "add up to 0"),
            ("0..4 weight 1 + sum(j in neighbours(i): x[j])", "outside its domain"),
        ] {
            let refusal =
                selfstab::check(&drawing(lottery), &params, &Options::new().engine(engine))
                    .unwrap_err()
                    .to_string();
            assert!(
                [cause, "(`draw`) of machine", "in the state x = ["]
                    .iter()
                    .all(|it| refusal.contains(it)),
                "{refusal}"
            );
        }
        assert_eq!(
            selfstab::check(&drawing("0..4 weight 4 - v"), &params, &Options::new())
                .unwrap()
                .surely(),
            Some(false)
        );
    }
    let (herman, five) = (builtin("herman"), Params::new().n(5));
    let time =
        |algorithm, units, options| selfstab::time(algorithm, &five, units, &options).map(drop);
    for (outcome, cause) in [
        (time(&herman, TimeUnit::ALL, synchronous()), "rounds are not measured"),
        (time(&herman, &[TimeUnit::Movers], synchronous()), "movers are not measured"),
        (time(&herman, &[], synchronous().precision(f64::NAN)), "relative width"),
        (time(&builtin("dijkstra-3"), &[], synchronous().within(3)), "for rules with `random`"),
        (
            selfstab::export(&herman, &five, ExportFormat::Promela, &synchronous()).map(drop),
            "cannot express `random`",
        ),
    ] {
        assert!(outcome.as_ref().is_err_and(|it| it.to_string().contains(cause)), "{outcome:?}");
    }
}

#[test]
fn a_simulation_tosses_by_the_weights() {
    let coin = file(
        "chain 2\nvar x in 0..2\nmachine 0 { true -> random v in 0..2 weight v * v: x[0] := v }\nmachine 1 { }\nlegal true",
    );
    for scenario in [Scenario::new().steps(1000), Scenario::new().schedule(["0"; 1000].join(","))] {
        let run = selfstab::simulate(&coin, &Params::new(), &scenario, &Options::new()).unwrap();
        let counts =
            [0, 1].map(|value| (1..=1000).filter(|&it| run.trace().state(it)[0] == value).count());
        assert!(counts[0] == 0 && (150..250).contains(&counts[1]), "{counts:?}");
    }
}

#[test]
fn tables_compare_and_draw_expected_times() {
    let table = |conjecture: &str| {
        let sweep = Sweep::new().measure(selfstab::Measure::Time).conjecture(conjecture);
        selfstab::table(
            &builtin("herman"),
            &Params::new().n([3, 5, 9]),
            &sweep,
            &synchronous().within(2),
        )
        .unwrap()
    };
    let differing = |conjecture| table(conjecture).first_difference().and_then(|it| it.param("n"));
    let conjectures = [
        "27*expected_steps <= 4*n^2 and expected_moves == n*expected_steps",
        "27*expected_steps == 4*n*n",
        "12",
        "2*probability_within > 1",
        "expected_steps div 1 <= 3 or steps <= 3",
    ];
    assert_eq!(conjectures.map(differing), [None, Some(5), Some(3), Some(5), Some(9)]);
    let table = table("true");
    assert!(
        table.render(Format::Csv).contains("expected_steps,expected_steps_low,expected_steps_high")
            && table.to_string().contains("16/5")
    );
    assert!(table.to_svg().contains("≈3.20") && table.to_svg().contains("worst expected steps"));
    assert_eq!(Table::from_json(&table.to_json()).unwrap(), table);
    let params = Params::new().n(5).k(2..=5).graph(Graphs::load("cycle").unwrap());
    assert_eq!(
        selfstab::min_k(&builtin("random-colouring"), &params, &Options::new()).unwrap().min_k(),
        Some(3)
    );
}

#[test]
fn a_class_has_the_worst_figures_of_its_graphs() {
    let time = |graphs: &str, options: &Options| {
        let params = Params::new().n(4).graph(Graphs::load(graphs).unwrap());
        selfstab::time(
            &builtin("random-colouring"),
            &params,
            &[TimeUnit::Moves],
            &options.clone().within(4),
        )
        .unwrap()
    };
    for options in [Options::new(), Options::new().exact(true)] {
        let all = time("connected", &options);
        let each = ["path", "star", "cycle", "complete", "0-1,1-2,0-2,2-3", "0-1,1-2,0-2,2-3,1-3"]
            .map(|it| time(it, &options));
        let slowest = each
            .iter()
            .filter_map(|it| it.expected(TimeUnit::Moves))
            .max_by(|one, other| one.low().total_cmp(&other.low()));
        let least = each
            .iter()
            .filter_map(Time::probability_within)
            .min_by(|one, other| one.low().total_cmp(&other.low()));
        // The path and the cycle tie, and how wide an interval is depends on how its graph is numbered.
        let [found, slowest] = [all.expected(TimeUnit::Moves), slowest].map(Option::unwrap);
        assert!(found.low() <= 7.5 && 7.5 <= found.high() && found.high() - found.low() <= 7.5e-6);
        assert_eq!(
            (found.low(), found.exact(), all.probability_within(), all.surely()),
            (slowest.low(), slowest.exact(), least, Some(false))
        );
        assert!(all.worst_start_graph(TimeUnit::Moves).is_some_and(|it| it.graph6() != "C~"));
    }
}

#[test]
fn a_time_past_floating_point_is_found_as_a_fraction() {
    // The demon prefers the coin that takes k tosses to the one that takes k - 1.
    let rare = file(
        "param k\nchain 2\nvar s in 0..1\nlegal terminal\nmachine i in 0..1 {
        for less in 0..1: s[i] == 1 -> random v in 0..1 weight (if v == 0 then 1 else k - 2 + less): s[i] := v }",
    );
    for k in [1000, 10_i64.pow(13), 10_i64.pow(15), 10_i64.pow(18) + 1] {
        let options = Options::new().exact(true);
        let result = selfstab::time(&rare, &Params::new().k(k), &[TimeUnit::Steps], &options);
        let steps = result.unwrap().expected(TimeUnit::Steps).unwrap();
        assert_eq!((steps.exact(), steps.reason()), (Some(&*(2 * k).to_string()), None));
        assert!((steps.low() as i64..=steps.high() as i64).contains(&(2 * k)), "{steps:?}");
    }
}

#[test]
fn a_time_past_floating_point_spares_the_verdict_and_the_chance() {
    let rare = file(
        "param n\ngraph n\nvar x in 0..1\nlegal terminal
        machine i in 0..n-1 { x[i] == 1 -> random b in 0..1 weight 1 + b * 10^17: x[i] := b }",
    );
    for graphs in ["path", "trees"] {
        let params = Params::new().n(4).graph(Graphs::load(graphs).unwrap());
        let result =
            selfstab::time(&rare, &params, &[TimeUnit::Steps], &Options::new().within(3)).unwrap();
        assert_eq!(
            (result.verdict(), result.expected(TimeUnit::Steps)),
            (Verdict::Stabilizes, None)
        );
        assert!(
            result.limit().is_some()
                && (graphs == "trees" || result.probability_within().is_some())
        );
        let weak = selfstab::check(
            &rare,
            &params,
            &Options::new().stabilization(selfstab::Stabilization::Weak),
        )
        .unwrap();
        assert_eq!((weak.verdict(), weak.surely()), (Verdict::Stabilizes, None));
    }
}
