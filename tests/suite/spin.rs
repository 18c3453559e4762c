//! The Promela export, run through SPIN: it must reach the verdict that the engines reach.
//!
//! Each case has one kind of violation at most, so the kind is compared too. They need `spin` and a
//! C compiler.

use std::process::Command;

use selfstab_base::{Budget, Limits};
use selfstab_engine::{Engine, Portfolio, Problem};
use selfstab_lang::export::{Subject, promela};
use selfstab_lang::{Params, Program, catalogue};
use selfstab_state::{Demon, Fairness, Protocol, Verdict, Violation};

/// What the command in the model's opening comment prints. It is only spared the compiler's optimizing.
fn spin(protocol: &Protocol, demon: Demon, fairness: Fairness) -> String {
    let directory = tempfile::tempdir().unwrap();
    let subject = Subject { title: "a test */ of é".to_owned(), demon, notion: fairness.into() };
    let model = promela(protocol, &subject).unwrap();
    std::fs::write(directory.path().join("model.pml"), &model).unwrap();
    let (_, advised) = model.lines().find_map(|line| line.split_once("Run:")).unwrap();
    let advised = advised.replace("FILE", "model.pml").replace("-O2", "-O0");
    let output =
        Command::new("sh").args(["-c", &advised]).current_dir(&directory).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{advised}: {text}");
    text
}

/// Checks that both the engines and SPIN find `expected`.
#[track_caller]
fn compare(protocol: &Protocol, demon: Demon, fairness: Fairness, expected: Option<Violation>) {
    let budget = Budget::start(&Limits::new());
    let problem = Problem { notion: fairness.into(), ..Problem::new(protocol, demon, &budget) };
    let (found, is_endless) = match Portfolio::new(Engine::Auto).decide(problem).unwrap().verdict {
        Verdict::Stabilizes => (None, false),
        Verdict::Fails(found) => (Some(found.violation), found.trace.shift.is_some()),
        Verdict::Undecided(limit) => panic!("{limit}"),
    };
    assert_eq!(found, expected);
    let wanted = match expected {
        None => "errors: 0".to_owned(),
        Some(_) if is_endless => "acceptance cycle (at depth".to_owned(),
        Some(violation) => format!("assertion violated  !({violation})"),
    };
    let output = spin(protocol, demon, fairness);
    assert!(output.contains(&wanted), "expected `{wanted}` in:\n{output}");
    assert!(expected.is_some() || !output.contains("Search not completed"), "{output}");
}

fn built_in(name: &str, values: &[(&str, i64)]) -> Protocol {
    let params = values.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
    catalogue::find(name).unwrap().program().instantiate(&params).unwrap()
}

fn written(text: &str) -> Protocol {
    Program::parse(text).unwrap().instantiate(&Params::new()).unwrap()
}

#[test]
#[ignore = "needs SPIN"]
fn algorithm_2_needs_one_more_state_under_the_distributed_demon() {
    let ring = built_in("alg2", &[("n", 4), ("l", 2), ("k", 5)]);
    compare(&ring, Demon::Central, Fairness::None, None);
    compare(&ring, Demon::Distributed, Fairness::None, Some(Violation::Cycle));
}

#[test]
#[ignore = "needs SPIN"]
fn neighbours_rest_under_the_locally_central_demon() {
    compare(&built_in("matching", &[("n", 4)]), Demon::LocallyCentral, Fairness::None, None);
}

#[test]
#[ignore = "needs SPIN"]
fn nobody_rests_under_the_synchronous_demon() {
    compare(&built_in("unison", &[("n", 4), ("k", 3)]), Demon::Synchronous, Fairness::None, None);
}

#[test]
#[ignore = "needs SPIN"]
fn fairness_rules_out_just_the_unfair_cycles() {
    // Machine 0 blinks for ever, and machine 1 can finish only if `when` holds.
    let blinker = |when: &str| {
        written(&format!(
            "chain 2\nvar do in bool\nmachine 0 {{ true -> do[0] := not do[0] }}\n\
             machine 1 {{ {when} and not do[1] -> do[1] := true }}\nlegal do[1]"
        ))
    };
    compare(&blinker("true"), Demon::Central, Fairness::Weak, None);
    compare(&blinker("do[0]"), Demon::Central, Fairness::Weak, Some(Violation::Cycle));
    compare(&blinker("do[0]"), Demon::Central, Fairness::Strong, None);
    compare(&blinker("false"), Demon::Central, Fairness::Strong, Some(Violation::Cycle));
}

#[test]
#[ignore = "needs SPIN"]
fn a_shared_variable_is_written_by_a_neighbour() {
    for (written_back, violation) in [("x[i]", None), ("2", None), ("0", Some(Violation::Cycle))] {
        let text = format!(
            "chain 3\nshared var x in 0..2\nmachine 2 {{}}\nlegal x[0] <= x[1] and x[1] <= x[2]\n\
            machine i in 0..1 {{ x[i] > x[i+1] -> x[i+1] := {written_back} }}"
        );
        compare(&written(&text), Demon::Central, Fairness::None, violation);
    }
}

#[test]
#[ignore = "needs SPIN"]
fn every_other_violation_is_found() {
    for (rule, goal, violation) in [
        ("false", "legal S[0] == 0", Violation::Deadlock),
        ("true", "legal S[0] == 0", Violation::Closure),
        ("false", "legal true\nsafe S[0] == 0", Violation::Safety),
        ("true", "legal true\nlive every machine", Violation::Starvation),
        ("true", "legal true\nsilent", Violation::Nontermination),
    ] {
        let text = format!(
            "chain 2\nvar S in 0..1\nmachine 0 {{ {rule} -> S[0] := 1 - S[0] }}\nmachine 1 {{}}\n{goal}"
        );
        compare(&written(&text), Demon::Central, Fairness::None, Some(violation));
    }
}

#[test]
#[ignore = "needs SPIN"]
fn arithmetic_and_awkward_names_mean_the_same_there() {
    // Each function of variables is compared with the same function of constants, folded here.
    let text = "chain 2\nconst timeout[i] in if i == 0 then -4..4 else -3..3\nvar état in {-7, 300}\n\
        assume timeout[1] != 0\nmachine i in 0..1 {}\nlegal true\n\
        let f(a, b) = a div b + 10 * (a mod b) + 100 * (a div 3) + 1000 * (a mod 3)\n\
        let g(a, b) = min(j in -2..2 where j != a: abs(j - b)) + 10 * max(a, -b) + 100 * sum(j in a..b: j)\n\
        let agree(a, b) = f(timeout[0], timeout[1]) == f(a, b) and g(timeout[0], timeout[1]) == g(a, b)\n\
        safe any(a in -4..4: any(b in -3..3 where b != 0: timeout[0] == a and timeout[1] == b and agree(a, b)))";
    compare(&written(text), Demon::Central, Fairness::None, None);
}

#[test]
#[ignore = "needs SPIN"]
fn the_advised_command_takes_many_machines() {
    let text = "chain 260\nvar x[i] in if i == 0 then 300..301 else {300}\n\
        machine i in 0..259 { i == 0 and x[i] > 300 -> x[i] := 300 }\nlegal x[0] == 300";
    compare(&written(text), Demon::Central, Fairness::None, None);
}

#[test]
#[ignore = "needs SPIN"]
fn nested_shared_terms_are_not_expanded() {
    let nested = (0..30).fold("x[0]".to_owned(), |inner, _| format!("abs({inner} - 1)"));
    let text = format!(
        "chain 2\nvar x in 0..3\nmachine i in 0..1 {{ x[i] > 0 -> x[i] := 0 }}\nlegal {nested} == 0"
    );
    compare(&written(&text), Demon::Central, Fairness::None, None);
}

#[test]
#[ignore = "needs SPIN"]
fn a_value_outside_its_domain_is_a_fault() {
    let chain = written(
        "chain 2\nvar S in 0..255\nmachine 0 { true -> S[0] := S[0] + 1 }\nmachine 1 {}\nlegal true",
    );
    assert!(chain.choices(0, &[255, 0]).is_err());
    let output = spin(&chain, Demon::Central, Fairness::None);
    assert!(output.contains("assertion violated  !(fault)"), "{output}");
}

#[test]
#[ignore = "needs SPIN"]
fn symbols_pointers_and_links_on_a_graph() {
    let graph =
        std::sync::Arc::new(selfstab_graph::Graph::new(3, [(0, 1), (0, 2), (1, 2)]).unwrap());
    let on = |program: Program| program.instantiate_on(&Params::new(), Some(&graph), None).unwrap();
    let matching = on(catalogue::find("hsu-huang").unwrap().program());
    compare(&matching, Demon::Central, Fairness::None, None);
    compare(&matching, Demon::Distributed, Fairness::None, Some(Violation::Cycle));
    compare(
        &on(Program::parse(include_str!("../samples/on-graphs.stab")).unwrap()),
        Demon::Central,
        Fairness::None,
        None,
    );
}
