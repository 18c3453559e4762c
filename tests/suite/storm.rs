//! The PRISM export, run through Storm with the properties of its opening comment: they must give the
//! verdict and the times that the engines give.
//!
//! It needs stormpy, in `python3` or in the Python that `STORM_PYTHON` names.

use std::collections::BTreeMap;
use std::process::Command;

use selfstab::{
    Algorithm, Demon, ExportFormat, Graphs, Options, Params, TimeUnit, Violation, WorstTime,
};

/// For each model, a line of JSON with the answer to each named property in its comment. stormpy reads a
/// property's filter and leaves it to the caller.
const THROUGH_STORM: &str = r#"
import json, re, sys, stormpy as sp
for path in sys.argv[1:]:
    program, answers = sp.parse_prism_program(path), {}
    for name, text in re.findall(r"^// +(\w+): (filter.*)$", open(path).read(), re.M):
        asked = sp.parse_property(text, program)
        model = sp.build_model[sp.Rational](program, asked)
        found = sp.model_checking(model, asked, environment=sp.environments.exact())
        if text.startswith("filter(forall"):
            answers[name] = str(found.forall_true())
        else:
            answers[name] = str(max(map(found.get_value, model.initial_states), key=float))
    print("answers", json.dumps(answers))
"#;

type Case = (Algorithm, Params, Demon);

/// Checks that Storm answers each of `cases` as selfstab does.
fn compare(cases: &[Case]) {
    let directory = tempfile::tempdir().unwrap();
    let paths = cases.iter().enumerate().map(|(index, case)| {
        let path = directory.path().join(format!("{index}.prism"));
        std::fs::write(&path, export(case)).unwrap();
        path
    });
    let python = std::env::var_os("STORM_PYTHON").unwrap_or("python3".into());
    let output = Command::new(python).args(["-c", THROUGH_STORM]).args(paths).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    let answers = Vec::from_iter(printed.lines().filter_map(|line| line.strip_prefix("answers ")));
    assert_eq!(answers.len(), cases.len(), "{output:?}");
    for (answers, (algorithm, params, demon)) in answers.into_iter().zip(cases) {
        let answers: BTreeMap<&str, &str> = serde_json::from_str(answers).unwrap();
        let options = Options::new().demon(*demon).exact(algorithm.is_random());
        let units = [TimeUnit::Steps, TimeUnit::Moves];
        let result = selfstab::time(algorithm, params, &units, &options).unwrap();
        let context = format!("{answers:?}\n{}\n{result}", algorithm.source());
        let broken = match result.violation() {
            Some(Violation::Closure) => "closure",
            Some(Violation::Safety) => "safe",
            Some(Violation::Starvation) => "live",
            Some(Violation::Nontermination) => "silent",
            Some(_) => "convergence",
            None => {
                assert!(answers.values().all(|&answer| answer != "False"), "{context}");
                for unit in units {
                    let expected = match (result.expected(unit), result.worst(unit)) {
                        (Some(estimate), _) => estimate.exact().unwrap().to_owned(),
                        (_, Some(WorstTime::Exactly(count))) => count.to_string(),
                        _ => panic!("{result}"),
                    };
                    assert_eq!(answers[&*unit.to_string()], expected, "{context}");
                }
                continue;
            }
        };
        assert_eq!((answers[broken], answers["no_fault"]), ("False", "True"), "{context}");
    }
}

fn export((algorithm, params, demon): &Case) -> String {
    selfstab::export(algorithm, params, ExportFormat::Prism, &Options::new().demon(*demon)).unwrap()
}

fn builtin(name: &str) -> Algorithm {
    Algorithm::builtin(name).unwrap()
}

fn written(text: &str, demon: Demon) -> Case {
    (Algorithm::from_source("mine", text).unwrap(), Params::new(), demon)
}

fn on(graph: &str) -> Params {
    Params::new().n(4).graph(Graphs::load(graph).unwrap())
}

/// Its root has one value, and its worst time is 3 steps.
const FIXED_ROOT: &str = "chain 3
    var d[i] in (if i == 0 then 0..0 else 0..2)
    machine 0 { }
    machine i in 1..2 { d[i] != min(d[i-1] + 1, 2) -> d[i] := min(d[i-1] + 1, 2) }
    legal terminal";

const SPARSE: &str = "chain 3
    var x[i] in (if i == 0 then {none} else {none, -7, -6, 3, 100000000})
    var on[i] in (if i == 0 then {true} else bool)
    machine 0 { }
    machine i in 1..2 {
      x[i] == 100000000 -> x[i] := 3
      x[i] == 3 -> x[i] := if on[i-1] then -7 else -6
      x[i] in {-7, -6} -> x[i] := if x[i] == -7 then -6 else none
    }
    legal terminal";

/// Its weights add up to more than 2³².
const HEAVY: &str = "chain 2\nvar x in 0..8\nlegal terminal
    machine i in 0..1 { x[i] > 0 -> random v in 0..8 weight 2^29 - v: x[i] := v }";

#[test]
#[ignore = "needs stormpy"]
fn storm_finds_the_same_times() {
    let mut cases = vec![
        (builtin("herman"), Params::new().n(5).set("tails", 2), Demon::Synchronous),
        (builtin("israeli-jalfon"), Params::new().n(5).set("left", 3), Demon::Central),
        (crate::chance::free_colouring(), on("cycle").k(3), Demon::LocallyCentral),
        (builtin("hsu-huang"), on("star"), Demon::Central),
    ];
    cases.extend([FIXED_ROOT, SPARSE, HEAVY].map(|text| written(text, Demon::Central)));
    for &demon in Demon::ALL {
        cases.push((builtin("random-colouring"), on("star").k(4), demon));
        cases.push((builtin("dijkstra-3"), Params::new().n(4), demon));
    }
    compare(&cases);
}

#[test]
#[ignore = "needs stormpy"]
fn storm_finds_each_violation_under_every_demon() {
    let mut cases = Vec::new();
    for (first, second, goal) in [
        ("false", "false", "legal s[0] == 0"),
        ("true", "false", "legal s[1] == 0"),
        ("true", "false", "legal s[0] == 0"),
        ("false", "false", "legal true\nsafe s[0] == 0"),
        ("true", "false", "legal true\nsilent"),
        ("s[0] == 1", "s[1] == 1", "legal true\nsilent"),
        ("true", "false", "legal true\nlive every machine"),
        ("true", "true", "legal true\nlive every machine"),
        ("s[0] == s[1]", "s[0] != s[1]", "legal true\nlive every machine"),
        ("s[0] == 1", "s[1] == 1", "legal true\nlive every machine\nstart s[0] + s[1] == 2"),
    ] {
        let text = format!(
            "chain 2\nvar s in 0..1\nmachine 0 {{ {first} -> s[0] := 1 - s[0] }}
            machine 1 {{ {second} -> s[1] := 1 - s[1] }}\n{goal}"
        );
        cases.extend(Demon::ALL.iter().map(|&demon| written(&text, demon)));
    }
    compare(&cases);
}

/// Storm takes more than PRISM does, so these are read off the text.
#[test]
fn the_export_keeps_to_what_prism_takes() {
    let text = |rules| export(&written(rules, Demon::Central));
    assert!(text(FIXED_ROOT).contains("v_d_0 : [0..1];"));
    assert!(text(FIXED_ROOT).contains("init ((v_d_0 = 0) &"));
    assert!(text(SPARSE).contains("position_v_x_1 : [0..4];"));
    assert!(text(HEAVY).contains(" / (0.0 + "));
}

#[test]
fn no_export_drops_a_claim() {
    let rules = "ring 2\nvar s in 0..1\nmachine 0 { true -> s[0] := 1 - s[0] }\nmachine 1 { }";
    for claim in [
        "legal true\nlive every machine",
        "legal true\nsilent",
        "legal true\nsafe s[0] == 0",
        "legal true\nstart s[0] == 0",
        "legal true\nlive s[0] == 0 leads to s[1] == 0",
        "legal always true",
    ] {
        for format in
            [ExportFormat::Promela, ExportFormat::Smv, ExportFormat::Dot, ExportFormat::Prism]
        {
            let text = |goal: &str| {
                let (algorithm, params, _) = written(&format!("{rules}\n{goal}"), Demon::Central);
                selfstab::export(&algorithm, &params, format, &Options::new())
            };
            match text(claim) {
                Ok(model) => assert_ne!(model, text("legal true").unwrap(), "{format}: {claim}"),
                Err(refusal) => {
                    let refusal = refusal.to_string();
                    assert!(claim.contains(refusal.split('`').nth(1).unwrap()), "{refusal}");
                }
            }
        }
    }
}
