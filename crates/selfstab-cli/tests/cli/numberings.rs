//! A result covers every root or numbering that its graph leaves open, and so does its certificate.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Outcome, command, finish};

/// A wrong election, which is right if the numbers rise along a path or round a cycle.
const LOCAL_MINIMUM: &str = "param n\ngraph n\nvar lead in bool
let low(i) = all(j in neighbours(i): i < j)
machine i in 0..n-1 { lead[i] != low(i) -> lead[i] := low(i) }
legal terminal\nsafe count(i in 0..n-1: lead[i]) == 1\n";

const MIS_BY_NUMBER: &str = "param n\ngraph n\nvar s in bool
let dom(i) = any(j in neighbours(i) where j < i: s[j])
machine i in 0..n-1 { s[i] == dom(i) -> s[i] := not dom(i) }\nlegal terminal\n";

/// It stabilizes if no machine is k or more away from the root.
const SHALLOW: &str = "param n, k\ngraph n\nvar on in bool
machine i in 0..n-1 { not on[i] and dist(0, i) < k -> on[i] := true }\nlegal all(i in 0..n-1: on[i])\n";

/// A directory with the files that these tests ask about.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        for (name, text) in [
            ("local-minimum.stab", LOCAL_MINIMUM),
            ("mis.stab", MIS_BY_NUMBER),
            ("shallow.stab", SHALLOW),
            ("named.stab", &SHALLOW.replace("dist(0, i)", "(if i == 1 then dist(0, i) else 0)")),
            ("connected-4.g6", "CF\nCU\nCV\nC]\nC^\nC~\n"),
            ("trees-6.g6", "Eh_G\nEiQ?\nEi_G\nEia?\nEkE?\nEsa?\n"),
            ("trees-6.s6", ":EaYbN\n:EaXeN\n:EaXbN\n:EaXaN\n:EaWmN\n:EaGaN\n"),
            ("sizes.g6", "A_\nBg\nCs\n"),
            ("from-one.edges", "2 3\n1 2\n3 4\n"),
            ("from-zero.edges", "0 1\n2 0\n1 3\n"),
        ] {
            desk.write(name, text);
        }
        desk
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn run(&self, arguments: &str) -> Outcome {
        finish(command(arguments).current_dir(&self.0))
    }

    fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --format json")).json()
    }

    fn certificate(&self, arguments: &str) -> Value {
        let outcome = self.run(&format!("{arguments} --certificate made.json"));
        let text = fs::read_to_string(self.0.path().join("made.json"));
        serde_json::from_str(&text.unwrap_or_else(|_| panic!("{outcome:?}"))).unwrap()
    }

    fn verify(&self, certificate: &Value) -> String {
        self.write("shown.json", &certificate.to_string());
        let outcome = self.run("verify shown.json");
        outcome.stdout + &outcome.stderr
    }
}

#[test]
fn a_wrong_election_fails_on_a_family() {
    let desk = Desk::new();
    let found = desk.json("check local-minimum.stab --graph cycle -n 6 --every");
    // Each number from 1 to 4 joins the rising arc on one side or the other.
    assert_eq!(
        json!([found["verdict"], found["graphs"]["count"], found["graphs"]["failing"]]),
        json!(["fails", 60, 60 - 8])
    );
    let given = desk.run("check local-minimum.stab --graph cycle -n 6 --numbering given").stdout;
    assert!(
        given.starts_with(
            "local-minimum.stab on cycle in one numbering with n = 6, central demon: stabilizes"
        ),
        "{given}"
    );
}

#[test]
fn a_list_of_a_class_has_the_times_of_the_class() {
    let desk = Desk::new();
    let found = desk.json("time mis.stab --graph connected-4.g6 --measure moves");
    assert_eq!(json!([found["moves"], found["graphs"]["count"]]), json!([10, 38]));
    for list in ["trees-6.g6", "trees-6.s6"] {
        let found = desk.json(&format!("time bfs-tree --graph {list} --measure moves,rounds"));
        assert_eq!(
            json!([found["moves"], found["rounds"], found["graphs"]["count"]]),
            json!([29, 5, 20])
        );
    }
    assert_eq!(desk.json("time bfs-tree --graph from-one.edges --measure moves")["moves"], 10);
    assert_eq!(
        desk.json("time bfs-tree --graph from-one.edges --root 2 --measure moves")["moves"],
        9
    );
}

#[test]
fn each_way_to_give_a_graph_covers_what_it_leaves_open() {
    let desk = Desk::new();
    let (root, one) = (json!(["one-root", null]), json!(["one-numbering", null]));
    let every = |count: usize| json!(["every-numbering", count]);
    let (roots, kept) = (json!(["every-root", 2]), json!(["every-numbering-with-root", 6]));
    for (graph, rooted, labelled) in [
        ("from-zero.edges", &root, &one),
        ("0-1,1-2,2-3", &root, &one),
        ("from-zero.edges --root 0", &root, &one),
        ("from-zero.edges --root 1", &root, &kept),
        ("from-zero.edges --numbering every", &roots, &every(12)),
        ("from-zero.edges --numbering every --root 0", &root, &kept),
        ("from-one.edges", &roots, &every(12)),
        ("from-one.edges --root 1", &root, &kept),
        ("from-one.edges --numbering given", &root, &one),
        ("path -n 4", &root, &every(12)),
        ("grid:1x4", &root, &every(12)),
        ("path -n 4 --root 0", &root, &kept),
        ("path -n 4 --numbering every", &roots, &every(12)),
        ("sizes.g6", &json!(["every-root", 5]), &every(8)),
        ("sizes.g6 --root 1", &json!(["one-root", 3]), &json!(["every-numbering-with-root", 5])),
        ("trees -n 4", &json!([null, 4]), &json!([null, 16])),
        ("trees -n 4 --numbering given", &json!(["one-root", 2]), &json!(["one-numbering", 2])),
    ] {
        let covered = |algorithm: &str| {
            let found = desk.json(&format!("check {algorithm} --graph {graph}"));
            json!([found["numbering"], found["graphs"]["count"]])
        };
        assert_eq!([&covered("bfs-tree"), &covered("mis.stab")], [rooted, labelled], "{graph}");
        assert_eq!(covered("mis")[0], Value::Null, "{graph}");
    }
}

#[test]
fn too_many_numberings_are_refused_except_where_nothing_is_claimed_of_them() {
    let desk = Desk::new();
    desk.run("check turau --graph cycle -n 12").assert_refused("`--numbering given`");
    desk.run("table turau --graph cycle -n 3..12 --measure moves").assert_refused("with 12 nodes");
    for command in ["simulate", "export --to smv"] {
        assert_eq!(desk.run(&format!("{command} turau --graph cycle -n 12")).status, 0);
    }
    desk.run("simulate turau --graph cycle -n 4 --numbering every")
        .assert_refused("takes one graph");
}

#[test]
fn a_least_value_serves_every_root_and_numbering() {
    let desk = Desk::new();
    for (arguments, least, covered) in [
        ("shallow.stab --graph from-one.edges", 4, "at every root"),
        ("shallow.stab --graph from-one.edges --numbering given", 3, "at one root"),
        ("shallow.stab --graph sizes.g6", 3, "at every root"),
        ("named.stab --graph path -n 4", 4, "in every numbering"),
        ("named.stab --graph path -n 4 --root 1", 3, "in every numbering that keeps the root"),
        ("named.stab --graph path -n 4 --numbering given", 2, "in one numbering"),
    ] {
        let claim = desk.verify(&desk.certificate(&format!("min-k {arguments} -k 1..4")));
        assert!(
            claim.contains(covered) && claim.contains(&format!("so {least} is the least")),
            "{claim}"
        );
    }
    let table = "table shallow.stab --graph path -n 2..5 -k 1..diameter+1 --numbering every";
    assert_eq!(desk.run(&format!("{table} --conjecture diameter+1")).status, 0);
}

#[test]
fn a_certificate_that_lacks_a_root_or_a_numbering_is_refused() {
    let desk = Desk::new();
    for (arguments, claim) in [
        ("time bfs-tree --graph from-one.edges --measure moves", "at every root"),
        ("check bfs-tree --graph sizes.g6", "the 3 graphs in the certificate at every root"),
        ("time mis.stab --graph cycle -n 4 --measure moves", "in every numbering with"),
        ("check mis.stab --graph star -n 4 --root 1", "in every numbering that keeps the root"),
    ] {
        let whole = desk.certificate(arguments);
        let said = desk.verify(&whole);
        assert!(said.starts_with("valid") && said.contains(claim), "{said}");
        for member in 0..whole["members"].as_array().unwrap().len() {
            let mut forged = whole.clone();
            forged["members"].as_array_mut().unwrap().remove(member);
            assert!(desk.verify(&forged).contains("is missing"), "{arguments}");
        }
    }
}

#[test]
fn a_certificate_cannot_be_widened_or_padded() {
    let desk = Desk::new();
    // The star has two roots, and rules that compare numbers can tell more apart.
    let mut forged = desk.certificate("check mis.stab --graph star -n 4");
    forged["over"]["numbering"] = json!("every-root");
    assert!(desk.verify(&forged).contains("tell more apart than the root"));
    forged["over"]["numbering"] = json!("every-numbering-with-root");
    assert!(desk.verify(&forged).contains("is none of those given"));

    let mut forged = desk.certificate("check bfs-tree --graph sizes.g6 --numbering given");
    assert!(desk.verify(&forged).contains("at one root"));
    forged["over"]["numbering"] = json!("every-root");
    assert!(desk.verify(&forged).contains("a root is missing"));

    // A failure on a path says nothing of a star.
    let mut forged = desk.certificate("min-k shallow.stab --graph from-one.edges -k 3");
    forged["over"]["given"] = json!(["Cs"]);
    assert!(desk.verify(&forged).contains("the graph that fails is none of those given"));
}

#[test]
fn a_certificate_of_one_root_does_not_complete_a_table_of_every_root() {
    let desk = Desk::new();
    desk.run("table bfs-tree --graph from-one.edges --measure verdict --certificate cells");
    assert_eq!(desk.run("verify cells").status, 0);
    let narrow = desk.certificate("check bfs-tree --graph from-one.edges --numbering given");
    for file in fs::read_dir(desk.0.path().join("cells")).unwrap() {
        let path = file.unwrap().path();
        if fs::read_to_string(&path).unwrap().contains("\"members\"") {
            fs::write(path, narrow.to_string()).unwrap();
        }
    }
    assert_eq!(desk.run("verify cells").status, 1);
}

#[test]
fn what_was_stored_about_one_numbering_answers_for_that_one_alone() {
    let desk = Desk::new();
    let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/samples");
    let sample = |name: &str| fs::read_to_string(format!("{samples}/{name}")).unwrap();
    let stored = sample("results-one-numbering.jsonl");
    desk.write("results", &stored);
    let results = || fs::read_to_string(desk.0.path().join("results")).unwrap();
    let ask = |numbering: &str| {
        let row = |arguments: &str| {
            desk.json(&format!("table {arguments} --results results {numbering}"))["rows"][0]
                .clone()
        };
        let election = row("local-minimum.stab --graph cycle -n 6 --measure verdict");
        let tree = row("bfs-tree --graph trees-6.g6 --measure moves");
        json!([election["verdict"], election["numbering"], tree["moves"], tree["numbering"]])
    };
    assert_eq!(ask("--numbering given"), json!(["stabilizes", "one-numbering", 23, "one-root"]));
    assert_eq!(results(), stored);
    assert_eq!(ask(""), json!(["fails", "every-numbering", 29, "every-root"]));

    for (name, claim) in [
        ("one-numbering", "on the graph Bw in one numbering"),
        ("one-root", "on the 3 graphs in the certificate at one root"),
        ("every-root", "on the graph Bg at every root"),
        ("every-numbering", "on the graph Bg in every numbering"),
    ] {
        let said = desk.verify(
            &serde_json::from_str(&sample(&format!("certificates/{name}-1.json"))).unwrap(),
        );
        assert!(said.starts_with("valid") && said.contains(claim), "{said}");
    }
}
