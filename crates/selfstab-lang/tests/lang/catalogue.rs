//! The built-in files. Their verdicts are tested with the engines, in the workspace's suite.

use selfstab_lang::{Error, catalogue};
use selfstab_state::{Demon, Protocol, Shift};

use crate::{params, states};

fn instance(name: &str, values: &[(&str, i64)]) -> Result<Protocol, Error> {
    catalogue::find(name).unwrap().program().instantiate(&params(values))
}

#[test]
fn every_entry_instantiates_and_names_its_legal_set() {
    for entry in catalogue::all() {
        let program = entry.program();
        let open = program.parameters().iter().filter(|it| it.default().is_none());
        let values: Vec<_> = open.map(|it| (it.name(), 4)).collect();
        let complete = || selfstab_graph::Graph::from_graph6("C~").unwrap().into();
        let graph = program.node_count().map(|_| complete());
        assert_eq!(
            program
                .instantiate_on(&params(&values), graph.as_ref(), None)
                .unwrap()
                .machines()
                .len(),
            if entry.name() == "alternating-bit" { 2 } else { 4 }
        );
        assert!(entry.source().lines().nth(1).unwrap().starts_with("# Legal: "));
        assert!(entry.summary().starts_with(char::is_uppercase));
    }
    assert_eq!(catalogue::find("alg4"), None);
}

#[test]
fn the_reports_algorithms_are_evidently_symmetric_at_any_size() {
    for name in ["alg2", "alg3", "alg3-keep"] {
        for (n, l, k) in [(2, 1, 1), (2, 1, 2), (5, 2, 12), (1000, 2, 400_000)] {
            let protocol = instance(name, &[("n", n), ("l", l), ("k", k)]).unwrap();
            assert!(Shift::new(&protocol, vec![0]).unwrap().is_evident(&protocol));
        }
    }
}

#[test]
fn the_reports_algorithms_refuse_what_is_not_an_instance() {
    for name in ["alg2", "alg3"] {
        for (n, l, k, message) in [
            (1, 1, 2, "requires `n >= 2`, but n = 1"),
            (3, 0, 2, "requires `l >= 1`, but l = 0"),
            (3, 1, -2, "requires `k >= 1`, but k = -2"),
            (i64::MAX, 1, 2, "there must be 2 to 10000 machines"),
            (3, 1, i64::MAX, "over the limit of 2147483648 values"),
        ] {
            let error = instance(name, &[("n", n), ("l", l), ("k", k)]).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}

#[test]
fn keeping_one_privilege_is_algorithm_3() {
    for (n, l, k) in [(2, 1, 3), (3, 2, 2), (3, 3, 5), (4, 2, 4)] {
        let values = [("n", n), ("l", l), ("k", k)];
        let (three, keep) =
            (instance("alg3", &values).unwrap(), instance("alg3-keep", &values).unwrap());
        for state in states(&three) {
            let successors = |protocol: &Protocol| -> Vec<_> {
                protocol.steps(Demon::Central, &state).unwrap().into_iter().map(|it| it.1).collect()
            };
            assert_eq!(successors(&three), successors(&keep));
            assert_eq!(three.is_legal(&state), keep.is_legal(&state));
        }
    }
}
