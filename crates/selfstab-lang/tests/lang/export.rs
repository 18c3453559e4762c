//! The text of the exports. The workspace's suite runs the Promela through SPIN.

use selfstab_base::{Budget, Error, Limits};
use selfstab_lang::catalogue;
use selfstab_lang::export::{self, Subject};
use selfstab_state::{Demon, Fairness, Protocol};

use crate::{idle_ring, params, protocol};

fn dijkstra(n: i64, k: i64) -> Protocol {
    let program = catalogue::find("dijkstra-k").unwrap().program();
    program.instantiate(&params(&[("n", n), ("k", k)])).unwrap()
}

fn subject(demon: Demon, fairness: Fairness) -> Subject {
    Subject { title: "example".to_owned(), demon, notion: fairness.into() }
}

fn dot(protocol: &Protocol, subject: &Subject) -> Result<String, Error> {
    export::dot(protocol, subject, &Budget::start(&Limits::new()))
}

#[test]
fn the_smv_has_a_property_for_each_violation() {
    insta::assert_snapshot!(
        export::smv(&dijkstra(3, 2), &subject(Demon::Central, Fairness::Weak)).unwrap()
    );
}

#[test]
fn the_graph_marks_legal_states_and_violations() {
    let text = "ring 2\nvar on in bool\nmachine i in 0..1 { on[i] -> on[i] := false }\n\
                legal on[0]\nsafe not on[1]\nsilent";
    let subject = subject(Demon::Distributed, Fairness::None);
    insta::assert_snapshot!(dot(&protocol(text).unwrap(), &subject).unwrap());
}

#[test]
fn the_graph_leaves_out_what_is_not_assumed() {
    let text = idle_ring("const id in 0..2\nassume id[0] < id[1] and id[1] < id[2]\nlegal true");
    let graph = dot(&protocol(&text).unwrap(), &Subject::default()).unwrap();
    assert_eq!(graph.matches("palegreen").count(), 27);
}

#[test]
fn a_title_stays_text() {
    let title = "a */ b /* \"c\" \\N &lt;\nMODULE /-- x".to_owned();
    let (ring, subject) = (dijkstra(2, 2), Subject { title, ..Subject::default() });
    let heading = "a * / b / * \"c\" \\N &lt; MODULE / -- x; central demon; fairness: none\n";
    assert!(export::promela(&ring, &subject).unwrap().starts_with(&format!("/* {heading}")));
    assert!(export::smv(&ring, &subject).unwrap().starts_with(&format!("-- {heading}")));
    let label = r#"label="a */ b /* \"c\" \\N &amp;lt; MODULE /-- x; central demon";"#;
    assert!(dot(&ring, &subject).unwrap().contains(label));
}

#[test]
fn what_a_format_cannot_hold_is_refused() {
    let plain = Subject::default();
    let product = protocol(&idle_ring("legal S[0] * 2000000000 > 0")).unwrap();
    for refused in [export::promela(&product, &plain), export::smv(&dijkstra(2, 1 << 31), &plain)] {
        assert!(refused.unwrap_err().to_string().starts_with("a value may reach"));
    }

    let message = |protocol, subject| dot(protocol, subject).unwrap_err().to_string();
    let (fair, distributed) =
        (subject(Demon::Central, Fairness::Weak), subject(Demon::Distributed, Fairness::None));
    let (small, large) = (dijkstra(2, 2), dijkstra(60, 60));
    let busy =
        protocol("ring 60\nvar S in {0}\nmachine i in 0..59 { true -> S[i] := 0 }\nlegal true")
            .unwrap();
    assert!(message(&small, &fair).contains("cannot show weak fairness"));
    assert!(message(&large, &plain).contains("over 10000 states"));
    assert!(message(&busy, &distributed).contains("over 200000 steps"));
}
