//! Each kind of certificate shows its claim, and no other.

use selfstab::{
    Algorithm, Demon, ErrorKind, Fairness, Graphs, Limits, Options, Params, Plan, Sweep, TimeUnit,
    check, time, verify, verify_file,
};
use selfstab_lang::Program;
use serde_json::{Value, json};

pub fn claim(document: &Value) -> Option<String> {
    match verify(&document.to_string(), &Limits::new()) {
        Ok(found) => found.claim().map(str::to_owned),
        Err(error) => {
            assert_ne!(error.kind(), ErrorKind::Internal, "{error}");
            None
        }
    }
}

pub fn parsed(certificate: Result<String, selfstab::Error>) -> Value {
    serde_json::from_str(&certificate.unwrap()).unwrap()
}

/// Whether `document` is accepted with `value` at `pointer`.
pub fn accepts(document: &Value, pointer: &str, value: Value) -> bool {
    let mut changed = document.clone();
    *changed.pointer_mut(pointer).expect(pointer) = value;
    claim(&changed).is_some()
}

fn builtin(name: &str) -> Algorithm {
    Algorithm::builtin(name).unwrap()
}

#[test]
fn a_ring_past_the_reach_of_lists_is_certified() {
    let honest = parsed(
        check(&builtin("dijkstra-3"), &Params::new().n(18), &Options::new())
            .unwrap()
            .certificate(&Limits::new()),
    );
    assert_eq!(
        claim(&honest).unwrap(),
        "dijkstra-3 with n = 18, central demon, no fairness: stabilizes"
    );
    let text = honest.to_string();
    assert!((1..20).all(|it| verify(&text[..text.len() * it / 20], &Limits::new()).is_err()));
    for (field, value) in [
        ("nodes", json!(u64::MAX)),
        ("nodes", json!(1)),
        ("order", json!([0, 0])),
        ("shifted", json!(["T"])),
        ("table", json!([0, 9, 9])),
    ] {
        assert!(!accepts(&honest, &format!("/ranking/diagrams/{field}"), value));
    }
    assert_eq!(verify(&text, &Limits::new().memory(1 << 20)).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn what_needs_fairness_is_certified_only_under_it() {
    let text = "chain 2\nvar x in 0..1\nmachine 0 { true -> x[0] := 1 - x[0] }\nmachine 1 { x[1] == 1 -> x[1] := 0 }\nlegal x[1] == 0";
    let certify = |text: &str, fairness| {
        parsed(
            check(
                &Algorithm::from_source("spinner", text).unwrap(),
                &Params::new(),
                &Options::new().fairness(fairness),
            )
            .unwrap()
            .certificate(&Limits::new()),
        )
    };
    assert!(!accepts(&certify(text, Fairness::Weak), "/fairness", json!("none")));
    assert!(!accepts(&certify(text, Fairness::None), "/fairness", json!("weak")));
    assert!(!accepts(
        &certify(&text.replace("x[1] == 1", "x[1] > x[0]"), Fairness::Strong),
        "/fairness",
        json!("weak")
    ));
}

#[test]
fn a_time_is_neither_more_nor_less_than_its_evidence() {
    let honest = parsed(
        time(
            &builtin("dijkstra-k"),
            &Params::new().n(4).k(4),
            TimeUnit::ALL,
            &Options::new().demon(Demon::Distributed),
        )
        .unwrap()
        .certificate(&Limits::new()),
    );
    assert!(
        claim(&honest)
            .unwrap()
            .ends_with("worst rounds to a legal state: 5; worst steps to a legal state: 13; worst moves to a legal state: 17")
    );
    assert!(
        !accepts(&honest, "/rounds/count", json!(4))
            && !accepts(&honest, "/rounds/count", json!(6))
    );
    let mut bound = honest.clone();
    bound["rounds"]["run"] = Value::Null;
    assert!(
        claim(&bound).unwrap().contains("rounds to a legal state: at most 5;")
            && !accepts(&bound, "/rounds/count", json!(4))
    );

    let options = Options::new().demon(Demon::Synchronous).exact(true);
    let found =
        time(&builtin("herman"), &Params::new().n(7), &[TimeUnit::Steps], &options).unwrap();
    assert_eq!(found.uncertified(), ["unbounded steps", "the fraction of the expected steps"]);
    let honest = parsed(found.certificate(&Limits::new()));
    assert!(
        claim(&honest)
            .unwrap()
            .contains("with probability 1; worst expected steps: between 6.85714")
    );
    let changes =
        [("low", 6.8571429), ("high", 6.8571428), ("low", -1.0), ("low", 6.8), ("high", 7.0)];
    assert_eq!(
        changes.map(|(end, value)| accepts(&honest, &format!("/expected/0/{end}"), json!(value))),
        [false, false, false, true, true]
    );
    assert!(!accepts(&honest, "/expected/0/unit", json!("moves")));
}

#[test]
fn a_class_needs_each_of_its_graphs_once() {
    for (name, class, n, count) in [
        ("hsu-huang", "connected", 4, "6 unlabelled graphs, which stand for all 38"),
        ("bfs-tree", "trees", 4, "4 rooted graphs, which stand for all 16"),
        ("turau", "connected", 3, "4 labelled graphs, which stand for all 4"),
    ] {
        let params = Params::new().n(n).graph(Graphs::load(class).unwrap());
        let found = time(&builtin(name), &params, TimeUnit::ALL, &Options::new()).unwrap();
        let honest = parsed(
            selfstab::Time::from_json(&found.to_json()).unwrap().certificate(&Limits::new()),
        );
        assert!(
            claim(&honest).is_some_and(|it| it.contains(count)
                && it.contains("rounds")
                && !it.contains("at most")),
            "{:?}",
            claim(&honest)
        );
        let members = honest["members"].as_array().unwrap();
        for dropped in 0..members.len() {
            let mut others = members.clone();
            others[dropped] = others[(dropped + 1) % members.len()].clone();
            assert!(!accepts(&honest, "/members", json!(others)));
            others.remove(dropped);
            assert!(!accepts(&honest, "/members", json!(others)));
        }
        assert!(!accepts(&honest, "/params/n", json!(n + 1)));
        assert!(!accepts(
            &honest,
            "/over/class",
            json!(if class == "trees" { "connected" } else { "trees" })
        ));
        assert!(name != "bfs-tree" || !accepts(&honest, "/over/varying/D", json!("diameter - 1")));
        if name == "bfs-tree" {
            assert!(!accepts(&honest, "/over/varying/D", json!("D")));
            let mut commented = honest.clone();
            commented["over"]["varying"]["D"] =
                format!("{} # ): fails", honest["over"]["varying"]["D"].as_str().unwrap()).into();
            assert_eq!(claim(&commented), claim(&honest));
        }
    }
    let stars = check(
        &builtin("mis"),
        &Params::new().n(9).graph(Graphs::load("trees").unwrap()),
        &Options::new(),
    )
    .unwrap();
    assert!(
        claim(&parsed(stars.certificate(&Limits::new())))
            .unwrap()
            .contains("47 unlabelled graphs, which stand for all 4782969")
    );

    let (params, options) = (
        Params::new().n(4).k(2..=9).graph(Graphs::load("trees").unwrap()),
        Options::new().demon(Demon::Synchronous),
    );
    let least = selfstab::min_k(&builtin("min-unison"), &params, &options).unwrap();
    let shown =
        claim(&parsed(least.certificate(&builtin("min-unison"), &params, &options))).unwrap();
    assert!(
        shown.starts_with("min-unison on every tree with n = 4")
            && shown.contains(": fails on some graph for k = 2"),
        "{shown}"
    );
}

#[test]
fn a_lemma_is_named_and_applies_only_where_it_does() {
    for (name, k, lemma) in [
        ("alg3", 100_000, "the window lemma"),
        ("alg3", 40_000, "the ceiling theorem"),
        ("alg2", 599, "the window lemma"),
        ("alg3-keep", 100_000, "the window lemma"),
    ] {
        let honest = parsed(
            check(&builtin(name), &Params::new().n(300).l(2).k(k), &Options::new())
                .unwrap()
                .certificate(&Limits::new()),
        );
        assert!(claim(&honest).unwrap().contains(lemma));
        assert!(!accepts(&honest, "/params/k", json!(if name == "alg2" { 596 } else { 30_000 })));
        let mut other = honest.clone();
        other["algorithm"] = "mine".into();
        assert!(!accepts(
            &other,
            "/protocol",
            honest["protocol"].as_str().unwrap().replace("<= l", "< l").into()
        ));
    }
    // The checker's thresholds are those of the solver.
    for (n, l, demon) in (7..9).flat_map(|n| {
        (1..3).flat_map(move |l| [Demon::Central, Demon::Distributed].map(|it| (n, l, it)))
    }) {
        let decide = |k: i32| {
            check(&builtin("alg3"), &Params::new().n(n).l(l).k(k), &Options::new().demon(demon))
                .unwrap()
        };
        let (k, found) = (l + 1..50)
            .rev()
            .map(|k| (k, decide(k)))
            .take_while(|it| it.1.basis() == Some(selfstab::Basis::Lemma))
            .last()
            .unwrap();
        let honest = parsed(found.certificate(&Limits::new()));
        assert!(
            honest["ranking"]["lemma"].is_object() && !accepts(&honest, "/params/k", json!(k - 1))
        );
    }
}

#[test]
fn a_table_gets_a_directory_of_certificates() {
    let directory = tempfile::tempdir().unwrap();
    assert!(verify_file(&directory, &Limits::new()).is_err());
    let list = Graphs::list("two", ["0-1,1-2", "0-1,1-2,2-0"].map(|it| Graphs::load(it).unwrap()))
        .unwrap();
    for (name, params, measure, cells) in [
        ("alg3", Params::new().n(1..=5).l(2), "min-k", 4),
        ("mis", Params::new().graph(list), "time", 1),
        ("dijkstra-k", Params::new().n(4).k(2..=3), "verdict", 2),
    ] {
        let mut plan = Plan::new(
            &builtin(name),
            &params,
            &Sweep::new().measures_named(&[measure]).unwrap().force(true),
            &Options::new(),
        )
        .unwrap();
        plan.run().unwrap();
        assert_eq!(plan.certify(&directory).unwrap(), cells);
        let found = verify_file(&directory, &Limits::new()).unwrap();
        assert_eq!(found.is_complete(), Some(true), "{found}");
        assert_eq!(found.claim().unwrap().lines().count(), 1 + cells, "{found}");
    }
    let file = std::fs::read_dir(&directory)
        .unwrap()
        .map(|it| it.unwrap().path())
        .find(|it| it.to_string_lossy().contains("n4-k3"))
        .unwrap();
    std::fs::write(
        &file,
        std::fs::read_to_string(&file).unwrap().replace("central", "distributed"),
    )
    .unwrap();
    assert!(
        verify_file(&directory, &Limits::new())
            .unwrap()
            .cause()
            .is_some_and(|it| it.starts_with("n4-k3"))
    );
}

#[test]
fn the_samples_keep_their_claims() {
    let samples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/certificates");
    for (name, finding) in [
        ("diagrams", "weak fairness: stabilizes; worst rounds to a legal state: "),
        ("rounds", "worst rounds to a legal state: 5;"),
        ("notions", "at most 1 fault, pseudo-stabilization: stabilizes"),
        ("expected", "stabilizes with probability 1; worst expected steps: between 3.19"),
        ("class", "6 unlabelled graphs, which stand for all 38"),
        ("lemma", "stabilizes, by the ceiling theorem"),
        ("every-n", "stabilizes for every n >= 3"),
    ] {
        let found = verify_file(samples.join(format!("{name}-1.json")), &Limits::new()).unwrap();
        assert!(found.claim().is_some_and(|it| it.contains(finding)), "{found}");
    }
}

#[test]
fn every_k_is_about_the_ring_that_the_claim_names() {
    let text = selfstab_lang::catalogue::find("alg2").unwrap().program().canonical().to_owned();
    let tail = |text: String, open: &str, params: Value, first: i64| {
        claim(&json!({
            "format": 1, "algorithm": "alg2", "protocol": text, "demon": "central", "least": open, "params": params,
            "searched": [], "min_k": null, "stable_from": first, "cases": [], "windows": [],
        }))
    };
    assert!(tail(text.clone(), "k", json!({"n": 5, "l": 1}), 5).is_some());
    let swap = |word| match word {
        "n" => "k",
        "k" => "n",
        other => other,
    };
    let lines = text.lines().filter(|it| !it.starts_with("require"));
    let swapped = lines
        .map(|it| Vec::from_iter(it.split(' ').map(swap)).join(" ") + "\n")
        .collect::<String>();
    assert!(Program::parse(&swapped).unwrap().size().unwrap() == "k");
    assert_eq!(tail(swapped, "n", json!({"l": 1, "k": 5}), 5), None);
    assert_eq!(tail(text.replacen("param n", "param n = 2", 1), "k", json!({"l": 1}), 2), None);
}

#[test]
fn a_lemma_covers_a_variant_however_it_is_written() {
    let text = |first: &str, second: &str| {
        format!(
            "param n, l, k\nring n\nvar S in 0..k-1\nmachine 0 {{ {first} }}\nmachine i in 1..n-1 {{\n(S[i-1] - S[i]) mod k >= 2 -> S[i] := (S[i-1] - 1) mod k\n{second}\n}}\n\
             legal sum(i in 1..n-1: (S[i-1] - S[i]) mod k) <= l\nsafe count(i in 0..n-1: privileged(i)) <= l\nlive every machine"
        )
    };
    let (counts, copies) = (
        "(S[0] - S[n-1]) mod k < l -> S[0] := (S[0] + 1) mod k",
        "S[i] != S[i-1] -> S[i] := S[i-1]",
    );
    let jumps = "for j in 0..1: (S[0] - S[n-1]) mod k < l - j -> S[0] := (S[n-1] + l - j) mod k";
    let certify = |first, k: i32| {
        let rules = Algorithm::from_source("mine", &text(first, copies)).unwrap();
        parsed(
            check(&rules, &Params::new().n(12).l(3).k(k), &Options::new())
                .unwrap()
                .certificate(&Limits::new()),
        )
    };
    let honest = certify(counts, 100);
    assert!(
        claim(&honest).unwrap().ends_with("by the window lemma, which applies from 100 states on")
    );
    assert!(
        !accepts(&honest, "/params/k", json!(99))
            && !accepts(&honest, "/ranking/lemma/keeps", json!(0))
    );
    for (first, second) in [
        (counts.replace("< l", "<= l"), copies.to_owned()),
        (counts.replace("< l", "== 1"), copies.to_owned()),
        (counts.replace("+ 1", "+ 0"), copies.to_owned()),
        (counts.replace("< l", "< l and S[0] != 7"), copies.to_owned()),
        (counts.to_owned(), format!("i != 5 and {copies}")),
        (counts.to_owned(), format!("(S[i-1] - S[i]) mod k != 77 and {copies}")),
        (counts.to_owned(), format!("S[i+1] != S[i] and {copies}")),
    ] {
        assert!(!accepts(&honest, "/protocol", text(&first, &second).into()), "{first}; {second}");
    }
    // The sharper lemmas are about Algorithm 3 alone.
    let sharper = certify(jumps, 99);
    assert!(claim(&sharper).is_some() && sharper["ranking"]["lemma"]["name"] != "window");
    assert!(!accepts(&sharper, "/protocol", text(counts, copies).into()));
}
