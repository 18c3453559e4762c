//! Protocols with exactly one thing wrong, and searches that cannot finish.

use std::time::Duration;

use selfstab_base::{Budget, Error, Limit, Limits};
use selfstab_state::{Demon, Fairness, Scheduler, Verdict, Violation};

use super::oracle::Oracle;
use super::protocol;
use crate::analysis::reductions::fewer_steps;
use crate::step_kind::Movers;
use crate::{Engine, Portfolio, Problem};

const ENGINES: [Engine; 3] = [Engine::Explicit, Engine::Symbolic, Engine::Auto];

fn decide(text: &str, demon: Demon, engine: Engine, limits: &Limits) -> Result<Verdict, Error> {
    let (protocol, budget) = (protocol(text), Budget::start(limits));
    Ok(Portfolio::new(engine).decide(Problem::new(&protocol, demon, &budget))?.verdict)
}

fn ring(n: u32, rules: &str, goal: &str) -> String {
    format!("param n = {n}\nring n\nvar S in 0..2\nmachine i in 0..n-1 {{\n{rules}\n}}\n{goal}\n")
}

fn assert_only(text: &str, demon: Demon, fairness: Fairness, expected: Option<Violation>) {
    let protocol = protocol(text);
    assert_eq!(Oracle::new(&protocol, demon).violations(fairness), Vec::from_iter(expected));
    let budget = Budget::default();
    for engine in ENGINES {
        let problem =
            Problem { notion: fairness.into(), ..Problem::new(&protocol, demon, &budget) };
        match Portfolio::new(engine).decide(problem).unwrap().verdict {
            Verdict::Fails(found) => assert_eq!(Some(found.violation), expected),
            verdict => assert_eq!((verdict, expected), (Verdict::Stabilizes, None)),
        }
    }
}

const FALL: &str = "S[i] > 0 -> S[i] := S[i] - 1";
const SPIN: &str = "true -> S[i] := (S[i] + 1) mod 3";
const ZERO: &str = "legal all(i in 0..n-1: S[i] == 0)";

#[test]
fn each_violation_alone() {
    for (rules, goal, violation) in [
        (FALL, format!("{ZERO}\nsafe S[0] == 0\nsilent"), None),
        ("S[i] > 0 -> S[i] := 3 - S[i]", ZERO.into(), Some(Violation::Cycle)),
        ("S[i] > 0 -> S[i] := S[i]", ZERO.into(), Some(Violation::Cycle)),
        ("S[i] > 1 -> S[i] := 0", ZERO.into(), Some(Violation::Deadlock)),
        (FALL, "legal S[0] != 1".into(), Some(Violation::Closure)),
        (FALL, format!("{ZERO}\nsafe S[0] == 1"), Some(Violation::Safety)),
        (FALL, format!("{ZERO}\nlive every machine"), Some(Violation::Starvation)),
        (
            "i > 0 -> S[i] := 0",
            "legal true\nlive every machine".into(),
            Some(Violation::Starvation),
        ),
        (SPIN, "legal true\nsilent".into(), Some(Violation::Nontermination)),
    ] {
        for &demon in Demon::ALL {
            assert_only(&ring(3, rules, &goal), demon, Fairness::None, violation);
        }
    }
}

#[test]
fn each_fairness_rules_out_more() {
    // Machine 0 spins. Machine 1 can end the illegal run at any time, or only now and then.
    let text = |guard| {
        let rules = format!("i == 0 -> S[i] := (S[i] + 1) mod 3\ni == 1 and {guard} -> S[i] := 0");
        ring(2, &rules, "legal S[1] == 0")
    };
    let cycle = Some(Violation::Cycle);
    for (guard, expected) in [("true", [cycle, None, None]), ("S[0] == 0", [cycle, cycle, None])] {
        for (&fairness, expected) in Fairness::ALL.iter().zip(expected) {
            assert_only(&text(guard), Demon::Central, fairness, expected);
        }
    }
}

#[test]
fn a_cycle_of_joint_steps_through_legal_halfway_states_is_found() {
    // Machines 1 and 2 flip together; either alone would pass through a legal state.
    let text = "param n = 3\nring n\nvar S in 0..1\n\
        machine 0 {\nfalse -> S[0] := 0\n}\nmachine i in 1..2 {\ntrue -> S[i] := 1 - S[i]\n}\n\
        legal S[1] != S[2]";
    for demon in [Demon::Distributed, Demon::Synchronous] {
        let verdict = decide(text, demon, Engine::Auto, &Limits::new()).unwrap();
        assert!(matches!(verdict, Verdict::Fails(it) if it.violation == Violation::Cycle));
    }
}

#[test]
fn a_demon_is_reduced_by_what_machines_read_and_write() {
    let movers = |guard: &str, demon| {
        let rule = format!("{guard} -> S[i] := 0");
        let protocol = protocol(&ring(4, &rule, &format!("const C in 0..2\n{ZERO}")));
        fewer_steps(Problem::new(&protocol, demon, &Budget::default())).movers
    };
    for one_way in ["S[i-1] > 0", "S[i+1] > 0", "S[i-1] > C[i+1]"] {
        assert_eq!(movers(one_way, Demon::Distributed), Movers::OneOrAll, "{one_way}");
    }
    for two_way in ["S[i-1] > S[i+1]", "S[if i == 2 then 3 else i-1] > 0"] {
        assert_eq!(movers(two_way, Demon::Distributed), Movers::Of(Scheduler::ANY));
        assert_eq!(movers(two_way, Demon::LocallyCentral), Movers::Of(Scheduler::SINGLE));
    }
}

#[test]
fn a_fault_names_its_rule_and_state() {
    let error =
        |text: String| decide(&text, Demon::Central, Engine::Auto, &Limits::new()).unwrap_err();
    let message = error(ring(2, "i == 1 -> S[i] := S[i] + 1", ZERO)).to_string();
    assert!(
        message.starts_with("line 5: rule 0 of machine 1, in the state S = [0, 2]"),
        "{message}"
    );
    let message = error(ring(2, FALL, "legal 1 div S[1] == 0")).to_string();
    assert!(message.contains("`legal`") && message.contains("division by zero"), "{message}");
    let impossible = "param n = 3\nring n\nvar S in 0..2\nconst C in bool\nassume C[0] != C[0]\n";
    let text = format!("{impossible}machine i in 0..n-1 {{\n{FALL}\n}}\n{ZERO}");
    assert_eq!(error(text).to_string(), "no values of the constants satisfy `assume`");
}

#[test]
fn a_limit_leaves_the_verdict_undecided() {
    let verdict = |n, engine, limits: Limits| {
        decide(&ring(n, FALL, ZERO), Demon::Central, engine, &limits).unwrap()
    };
    for method in ENGINES {
        let timed_out = verdict(3, method, Limits::new().timeout(Duration::ZERO));
        assert_eq!(timed_out, Verdict::Undecided(Limit::Timeout));
        let starved = verdict(3, method, Limits::new().memory(100));
        assert!(matches!(starved, Verdict::Undecided(Limit::Memory { .. })));
        assert!(matches!(verdict(513, method, Limits::new()), Verdict::Undecided(Limit::Size(_))));
    }
    let too_large = verdict(512, Engine::Explicit, Limits::new());
    assert!(matches!(too_large, Verdict::Undecided(Limit::Memory { .. })));
    assert_eq!(verdict(512, Engine::Auto, Limits::new()), Verdict::Stabilizes);
}
