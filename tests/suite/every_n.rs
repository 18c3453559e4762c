//! `prove`, through the public API. The soundness of the method is tested in `selfstab-prove`.

use selfstab::{
    Algorithm, Basis, Demon, Limits, Options, Params, Proof, Verdict, Violation, check, prove,
};
use serde_json::json;

use crate::certificates::{accepts, claim, parsed};

fn proof(text: &str) -> Proof {
    prove(&Algorithm::from_source("mine", text).unwrap(), &Params::new(), &Options::new()).unwrap()
}

/// A ring that clears its bits where `guard` holds.
fn clearing(require: &str, guard: &str) -> String {
    format!(
        "param n\nrequire {require}\nring n\nvar x in 0..1\nmachine i in 0..n-1 {{\nx[i] == 1 and ({guard}) -> x[i] := 0\n}}\nlegal all(i in 0..n-1: x[i] == 0)"
    )
}

#[test]
fn a_proof_is_certified_and_shows_nothing_else() {
    let found =
        prove(&Algorithm::builtin("dijkstra-3").unwrap(), &Params::new(), &Options::new()).unwrap();
    assert_eq!(
        (found.verdict(), found.from_n(), found.basis()),
        (Verdict::Stabilizes, Some(3), Some(Basis::Proof))
    );
    assert_eq!(Proof::from_json(&found.to_json()).unwrap(), found);
    let mut honest = parsed(found.certificate(&Limits::new()));
    assert!(
        claim(&honest).unwrap().starts_with(
            "dijkstra-3, central demon, no fairness: stabilizes for every n >= 3; O(n^"
        )
    );
    assert!(!accepts(&honest, "/from_n", json!(2)) && !accepts(&honest, "/every_n", json!([])));
    assert!(
        !accepts(&honest, "/every_n/0/liveness", json!(null))
            && !accepts(&honest, "/every_n/0/shortest", json!(5))
    );
    let stages = honest["every_n"][0]["convergence"]["stages"].as_array().unwrap().clone();
    assert!(!accepts(&honest, "/every_n/0/convergence/stages", json!(stages[..stages.len() - 1])));
    honest["algorithm"] = "mine".into();
    let text = honest["protocol"].as_str().unwrap().to_owned();
    for (old, new) in [
        ("left:   ", "left: i != 700 and "),
        ("left:   ", "left: n != 900 and "),
        ("left:   ", "left: n != 9 and "),
        ("S[i] := S[i+1]", "S[i] := S[i]"),
        ("== 1", "== 2"),
        ("live  every machine", "silent"),
    ] {
        assert!(
            text.contains(old) && !accepts(&honest, "/protocol", text.replace(old, new).into()),
            "{new}"
        );
    }
}

#[test]
fn a_failure_is_the_check_of_the_least_size() {
    let (ring, options) =
        (Algorithm::builtin("dijkstra-k").unwrap(), Options::new().demon(Demon::Distributed));
    let found = prove(&ring, &Params::new().k(5), &options).unwrap();
    assert_eq!(found.trace(), check(&ring, &Params::new().n(6).k(5), &options).unwrap().trace());
    assert!(claim(&parsed(found.certificate(&Limits::new()))).unwrap().contains("n = 6, k = 5"));
    // Below the threshold of tables that are proved, and past the first search.
    let late = proof(&clearing("true", "n != 30"));
    assert_eq!((late.param("n"), late.violation()), (Some(30), Some(Violation::Deadlock)));
    assert!(prove(&ring, &Params::new().n(4).k(5), &options).is_err());
}

#[test]
fn what_is_outside_the_fragment_is_undecided_with_its_line() {
    for guard in ["i != 700", "n != 900"] {
        let found = proof(&clearing("true", guard));
        assert_eq!(
            (found.verdict(), found.line(), found.checked_to()),
            (Verdict::Undecided, Some(6), Some(64))
        );
        assert!(found.certificate(&Limits::new()).is_err());
    }
    let on_graphs =
        prove(&Algorithm::builtin("mis").unwrap(), &Params::new(), &Options::new()).unwrap();
    assert!(matches!(on_graphs.limit(), Some(selfstab::Limit::Unsupported(_))), "{on_graphs}");
    assert!(on_graphs.to_string().contains("unsupported"), "{on_graphs}");
    assert_eq!(Proof::from_json(&on_graphs.to_json()).unwrap(), on_graphs);
    assert!(on_graphs.line().is_some() && on_graphs.to_string().contains("on a graph"));
    let growing =
        proof(&clearing("true", "true").replace("in 0..1", "in 0..n").replace("== 1", "> 0"));
    assert!(growing.line() == Some(4) && growing.to_string().contains("grows with n"), "{growing}");
}

#[test]
fn require_is_honoured() {
    // Neighbours cannot all differ on an odd ring, and only a long ring has five machines.
    let odd = "param n\nrequire n mod 2 == 1\nring n\nvar x in 0..1\nmachine i in 0..n-1 { false -> x[i] := 0 }\nlegal any(i in 0..n-1: x[i] == x[i-1])";
    let long = odd
        .replace("n mod 2 == 1", "n >= 5")
        .replace("any(i in 0..n-1: x[i] == x[i-1])", "count(i in 0..n-1: x[i] <= 1) >= 5");
    for (text, from_n, words) in [
        (odd.to_owned(), 3, "3 that `require` allows;"),
        (long, 5, "n >= 5;"),
        (clearing("n != 4", "n != 4"), 2, "2 that `require`"),
    ] {
        let found = proof(&text);
        assert_eq!(found.from_n(), Some(from_n), "{found}");
        let honest =
            parsed(Proof::from_json(&found.to_json()).unwrap().certificate(&Limits::new()));
        assert!(claim(&honest).unwrap().contains(words));
        assert!(!accepts(
            &honest,
            "/protocol",
            text.replace("require ", "require true or ").into()
        ));
    }
}

#[test]
fn a_fault_that_a_sum_would_hide_stops_the_proof() {
    let text = |domain: &str, legal: &str| {
        format!(
            "param n\nrequire n >= 100\nring n\nvar x in {domain}\nmachine i in 0..n-1 {{ x[i] != 1 -> x[i] := 1 }}\nlegal {legal}"
        )
    };
    for text in [
        text(
            "{0, 1, none}",
            "any(i in 0..n-1: x[i] == 1) and max(i in 0..n-1: x[i]) == 1 and all(i in 0..n-1: x[i] == 1)",
        ),
        text("0..1", "sum(i in 0..n-1: (1 - x[i]) * 10^17) == 0"),
    ] {
        assert_eq!(proof(&text).verdict(), Verdict::Undecided, "{text}");
    }
}

#[test]
fn sizes_below_the_threshold_do_not_stand_in_the_way() {
    let text = "param k = 1, n, d = max_degree\nring n\nvar x in 0..k\nmachine i in 0..n-1 { false -> x[i] := 0 }\nlegal n < 4 or count(i in 0..n-1: true) >= 4";
    assert_eq!(proof(text).from_n(), Some(2));
}

#[test]
fn a_parameter_that_follows_n_is_stated() {
    let text = clearing("true", "k > 0").replace("param n", "param n, k");
    let (ring, params) = (Algorithm::from_source("mine", &text).unwrap(), Params::new().k("n"));
    let found = prove(&ring, &params, &Options::new()).unwrap();
    assert!(found.to_string().contains("(k = n): undecided"), "{found}");
    assert_eq!(Proof::from_json(&found.to_json()).unwrap(), found);
}
