//! The forms that make certificates smaller: layers that go forward, cuts, orbits, and constants taken apart.

use std::collections::BTreeMap;
use std::io::Read;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use flate2::read::ZlibDecoder;
use itertools::Itertools;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab::{
    Algorithm, Demon, Engine, Graphs, Limits, Options, Params, TimeUnit, Verdict, check, time,
};
use selfstab_base::Budget;
use selfstab_lang::Program;
use selfstab_state::{Notion, Protocol};
use selfstab_verify::diagrams::{
    Derivation, Diagrams, Evidence, Layer, Model, Moves, Need, Reason, Set, Table,
};
use selfstab_verify::{Unit, VerifyError};
use serde_json::{Value, json};

use crate::certificates::{accepts, claim, parsed};
use crate::forgeries::oracle::Oracle;
use crate::forgeries::random::{random_claims, random_protocol};
use crate::forgeries::{change_claim, change_evidence, is_true};

const UNITS: [Unit; 3] = [Unit::Steps, Unit::Moves, Unit::Rounds];

/// Finds every set forward, which the library does only for large instances.
struct Forward<'a> {
    model: &'a Model<'a>,
    cuts: std::vec::IntoIter<(Set, Option<Reason>)>,
    table: Table,
    parts: BTreeMap<String, Vec<Layer>>,
}

impl Evidence for Forward<'_> {
    fn next(
        &mut self,
        part: &str,
        need: Need<'_>,
    ) -> Result<Option<(Set, Option<Reason>)>, VerifyError> {
        let (set, reason) = match need {
            Need::Superset(set) => (set.clone(), None),
            Need::Closed { from, within, steps, backward } => {
                let (mut set, mut before) = (from.clone(), self.model.constant(false));
                while set != before {
                    let next = self.model.follow(steps, &set, !backward)?.and(within)?.or(&set)?;
                    before = std::mem::replace(&mut set, next);
                }
                (set, None)
            }
            Need::Endless { left, steps, .. } => {
                let kept = self.model.image(steps, left)?.and(left)?;
                if kept == *left {
                    return Ok(None);
                }
                (kept, Some(Reason::Transient))
            }
            Need::Cut if self.cuts.len() > 0 => self.cuts.next().unwrap(),
            Need::Attracted(Some(set)) => (set.clone(), None),
            _ => return Ok(None),
        };
        let number = self.model.store(&mut self.table, &set);
        let layer = reason.map_or(Layer::Plain(number), |reason| Layer::Because(number, reason));
        self.parts.entry(part.to_owned()).or_default().push(layer);
        Ok(Some((set, reason)))
    }

    fn is_forward(&self, _: Unit) -> bool {
        true
    }
}

/// Those of some random sets that are accepted as cuts. A false one could hide a cycle.
fn random_cuts(
    model: &Model,
    protocol: &Protocol,
    rng: &mut ChaCha8Rng,
) -> Vec<(Set, Option<Reason>)> {
    let Some(mut moves) = Moves::new(model).unwrap() else { return Vec::new() };
    let (states, machines) = (protocol.tuples().collect_vec(), protocol.machines().len());
    let cut = |_| {
        let [machine, one, other] = [(); 3].map(|()| rng.random_range(0..machines));
        let state = states.choose(rng).unwrap();
        let [own, one, other] = [machine, one, other].map(|owner| {
            model.has_values(owner, &protocol.own_values(owner, state), None).unwrap()
        });
        let sets = [Ok(own.clone()), own.and(&one), own.and(&one).unwrap().and(&other)];
        let set = sets.choose(rng).unwrap().clone().unwrap();
        let set = if rng.random() { set.not().unwrap() } else { set };
        moves.cut(machine, &set).is_ok().then_some((set, Some(Reason::Cuts(machine))))
    };
    (0..100).filter_map(cut).collect()
}

/// Diagrams that go forward, with the bounds that they show, if the instance stabilizes. The variables are in any order.
fn forward(
    protocol: &Protocol,
    demon: Demon,
    rng: &mut ChaCha8Rng,
) -> Option<(Diagrams, [u64; 3])> {
    let [mut order, mut variables] = [protocol.machines().len(), protocol.variables().len()]
        .map(|count| (0..count).collect_vec());
    order.shuffle(rng);
    variables.shuffle(rng);
    let budget = Budget::default();
    let model = &Model::new(protocol, demon, [&order, &variables], None, &budget).ok()?;
    model.run(|| {
        let mut finder = Forward {
            model,
            cuts: random_cuts(model, protocol, rng).into_iter(),
            table: Table::default(),
            parts: BTreeMap::new(),
        };
        let mut proof = Derivation::new(model, Notion::default(), &mut finder).ok()?;
        proof.stabilizes(false, false).ok()?;
        let bounds = UNITS.map(|unit| proof.bound(unit, 0).unwrap());
        assert!(
            proof.bound(Unit::Rounds, 99).unwrap() >= bounds[2],
            "settling shows too few rounds"
        );
        let diagrams = Diagrams {
            order,
            variables,
            shifted: Vec::new(),
            surely: false,
            forward: UNITS.to_vec(),
            parts: finder.parts,
            nodes: finder.table.count(),
            table: finder.table.packed(model).unwrap(),
        };
        Some((diagrams, bounds))
    })
}

#[test]
fn forward_layers_show_what_the_oracle_finds_and_no_more() {
    let (mut timed, mut refused) = (0, 0);
    for seed in 0..150 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let text = random_protocol(seed, 100);
        let text = if seed % 2 == 0 { random_claims(&text, "S", rng) } else { text };
        let demon = *Demon::ALL.choose(rng).unwrap();
        let algorithm = Algorithm::from_source("random", &text).unwrap();
        let Ok(found) = check(&algorithm, &Params::new(), &Options::new().demon(demon)) else {
            continue;
        };
        let mut honest: Value = serde_json::from_str(&found.to_json()).unwrap();
        let params = serde_json::from_value(honest["params"].clone()).unwrap();
        let protocol = Program::parse(&text).unwrap().instantiate(&params).unwrap();
        let shown = forward(&protocol, demon, rng);
        assert_eq!(shown.is_some(), found.verdict() == Verdict::Stabilizes, "seed {seed}");
        let Some((diagrams, bounds)) = shown else { continue };
        let oracle = Oracle::new(&protocol, demon).narrowed(None).unwrap();
        assert_eq!(UNITS.map(|unit| oracle.worst(unit.into())), bounds.map(Some), "seed {seed}");
        honest["ranking"] = json!({"diagrams": diagrams});
        for (unit, bound) in UNITS.into_iter().zip(bounds).filter(|(_, bound)| *bound > 0) {
            let mut document = honest.clone();
            document["times"] = json!([{"unit": unit, "count": bound}]);
            assert!(claim(&document).is_some(), "seed {seed}");
            document["times"][0]["count"] = json!(bound - 1);
            for _ in 0..3 {
                assert_eq!(claim(&document), None, "seed {seed}");
                change_evidence(&mut document["ranking"]["diagrams"], rng);
            }
            timed += 1;
        }
        for _ in 0..8 {
            let mut forged = honest.clone();
            change_claim(&mut forged, rng);
            (0..rng.random_range(0..2))
                .for_each(|_| change_evidence(&mut forged["ranking"]["diagrams"], rng));
            // A bound on the steps stands in for the proof of convergence.
            let mut bounded = forged.clone();
            bounded["times"] = json!([{"unit": "steps", "count": 1000}]);
            match claim(&forged).or_else(|| claim(&bounded)) {
                Some(claim) => assert!(is_true(&forged), "seed {seed}: {claim}"),
                None => refused += 1,
            }
        }
    }
    assert!(timed > 10 && refused > 20, "{timed}, {refused}");
}

#[test]
fn the_rounds_of_listed_states_are_those_of_the_oracle() {
    let mut timed = 0;
    for seed in 0..300 {
        let text = random_protocol(seed, 100);
        let algorithm = Algorithm::from_source("random", &text).unwrap();
        let options = Options::new().demon(Demon::ALL[seed as usize % Demon::ALL.len()]);
        let found = time(&algorithm, &Params::new(), &[TimeUnit::Rounds], &options);
        let Some(found) = found.ok().filter(|found| found.worst(TimeUnit::Rounds).is_some()) else {
            continue;
        };
        let mut document = parsed(found.certificate(&Limits::new()));
        let Some(count @ 1..) = document["rounds"]["count"].as_u64() else { continue };
        assert!(document["ranking"]["states"].is_object() && is_true(&document), "seed {seed}");
        document["rounds"] = json!({"unit": "rounds", "count": count});
        assert!(claim(&document).is_some(), "seed {seed}");
        assert!(!accepts(&document, "/rounds/count", json!(count - 1)), "seed {seed}");
        timed += 1;
    }
    assert!(timed > 10, "{timed}");
}

#[test]
fn a_set_that_any_machine_can_leave_is_no_cut() {
    let text = "chain 3\nvar x in 0..1\nmachine 0 { true -> x[0] := 1 - x[0] }\n\
        machine 1 { x[1] != x[0] -> x[1] := x[0] }\nmachine 2 { true -> x[2] := 1 - x[2] }\nlegal false";
    let protocol = Program::parse(text).unwrap().instantiate(&Default::default()).unwrap();
    let budget = Budget::default();
    let model = &Model::new(&protocol, Demon::Central, [&[0, 1, 2], &[]], None, &budget).unwrap();
    model.run(|| {
        let mut moves = Moves::new(model).unwrap().unwrap();
        assert!(moves.cut(1, &model.constant(true)).is_ok());
        for (owner, cause) in [(0, "may leave"), (1, "may leave"), (2, "more than machine 1")] {
            let refusal = moves.cut(1, &model.has_values(owner, &[0], None).unwrap()).unwrap_err();
            assert!(refusal.to_string().contains(cause), "{refusal}");
        }
    });
}

#[test]
fn cuts_and_settling_values_show_nothing_of_other_rules() {
    let text = "chain 4\nvar d in 0..4\nlet want(i) = min(4, min(j in neighbours(i): d[j]) + 1)\n\
        machine 0 { d[0] != 0 -> d[0] := 0 }\nmachine i in 1..3 { d[i] != want(i) -> d[i] := want(i) }\n\
        legal terminal\nlive true leads to true";
    let algorithm = Algorithm::from_source("distances", text).unwrap();
    let options = Options::new().demon(Demon::Distributed);
    let found = time(&algorithm, &Params::new(), &[TimeUnit::Rounds], &options).unwrap();
    let mut honest = parsed(found.certificate(&Limits::new()));
    let parts = honest["ranking"]["diagrams"]["parts"].clone();
    assert!(parts["rounds"].is_null() && parts["moving"].is_null());
    honest["rounds"]["run"] = Value::Null;
    assert!(claim(&honest).unwrap().ends_with("worst rounds to a legal state: at most 4"));
    assert!(!accepts(&honest, "/rounds/count", json!(3)));

    honest["rounds"] = Value::Null;
    assert!(accepts_rules(&honest, "legal terminal", "legal terminal\nsafe true"));
    for cycling in ["d[0] := d[0] }", "d[0] := 0\n d[0] == 0 and d[1] == 4 -> d[0] := 4 }"] {
        assert!(!accepts_rules(&honest, "d[0] := 0 }", cycling));
    }
    let first = &parts["cuts"][0][0];
    for wrong in [json!([]), json!([first]), json!([[first, {"cuts": 4}]])] {
        assert!(!accepts(&honest, "/ranking/diagrams/parts/cuts", wrong));
    }
    // The first cut is about machine 0, which machine 3 does not read.
    assert!(!accepts(&honest, "/ranking/diagrams/parts/cuts/0/1/cuts", json!(3)));
}

fn on(graph: &str, n: i64) -> Params {
    Params::new().n(n).graph(Graphs::load(graph).unwrap())
}

/// Whether `document` is accepted with `new` in place of `old` in its rules, under another name.
fn accepts_rules(document: &Value, old: &str, new: &str) -> bool {
    let (mut renamed, text) = (document.clone(), document["protocol"].as_str().unwrap());
    assert!(text.contains(old), "{text}");
    renamed["algorithm"] = json!("other");
    accepts(&renamed, "/protocol", json!(text.replace(old, new)))
}

#[test]
fn a_ranking_over_orbits_needs_every_rank_and_true_automorphisms() {
    for (name, graph, n, demon) in [
        ("hsu-huang", "complete", 5, Demon::Central),
        ("hsu-huang", "cycle", 5, Demon::LocallyCentral),
        ("grundy", "complete", 5, Demon::Central),
    ] {
        let (algorithm, options) = (Algorithm::builtin(name).unwrap(), Options::new().demon(demon));
        let certified = |options: Options| {
            let found =
                time(&algorithm, &on(graph, n), TimeUnit::ALL, &options.engine(Engine::Bfs));
            parsed(found.unwrap().certificate(&Limits::new()))
        };
        let (honest, plain) = (certified(options.clone()), certified(options.symmetry(false)));
        assert!(claim(&honest).is_some() && claim(&honest) == claim(&plain));
        assert!(plain["ranking"]["states"].get("permutations").is_none());
        for place in ["/ranking/states/ranks", "/times/1/ranks"] {
            let ranks = honest.pointer(place).unwrap().as_array().unwrap();
            assert!(4 * ranks.len() < plain.pointer(place).unwrap().as_array().unwrap().len());
            let positive = ranks.iter().map(|rank| rank.as_u64().unwrap()).enumerate();
            for (index, rank) in positive.filter(|(_, rank)| *rank > 0).step_by(ranks.len() / 8) {
                assert!(!accepts(&honest, &format!("{place}/{index}"), json!(rank - 1)));
            }
        }
        for images in [json!([0, 0, 1, 2, 3]), json!([1, 0]), json!([5, 1, 2, 3, 4])] {
            assert!(!accepts(&honest, "/ranking/states/permutations/0", images));
        }
        // These claims single out machines, so the permutations are no longer automorphisms.
        assert!(accepts_rules(&honest, "legal terminal", "legal terminal\nsafe true"));
        let variable = if name == "grundy" { "c[0] <= c[1]" } else { "P[0] != 4" };
        assert!(!accepts_rules(
            &honest,
            "legal terminal",
            &format!("legal terminal\nsafe {variable}")
        ));
        assert!(!accepts_rules(&honest, "legal terminal", "legal terminal\nlive every machine"));
    }
}

#[test]
fn each_orbit_of_the_constants_needs_its_part() {
    let text = "param n\ngraph n\nconst id in 1..n\nassume distinct(id)\nvar x in 0..5\n\
        let want(i) = count(j in neighbours(i): id[j] < id[i])\n\
        machine i in 0..n-1 { x[i] != want(i) -> x[i] := want(i) }\nlegal terminal";
    let algorithm = Algorithm::from_source("lesser", text).unwrap();
    let options = Options::new().engine(Engine::Symbolic);
    let found = time(&algorithm, &on("cycle", 4), TimeUnit::ALL, &options).unwrap();
    let honest = parsed(found.certificate(&Limits::new()));
    assert!(claim(&honest).unwrap().ends_with("worst moves to a legal state: 4"));
    let parts = honest["ranking"]["constants"]["parts"].as_array().unwrap();
    assert_eq!(parts.len(), 3);
    for wrong in [json!(parts[1..]), json!([parts[0], parts[0], parts[0]])] {
        assert!(!accepts(&honest, "/ranking/constants/parts", wrong));
    }
    for wrong in [json!([]), json!([[1, 0, 2, 3], [1, 2, 3, 0]])] {
        assert!(!accepts(&honest, "/ranking/constants/permutations", wrong));
    }
    assert!(accepts_rules(&honest, "legal terminal", "legal terminal\nsafe true"));
    assert!(!accepts_rules(&honest, "legal terminal", "legal terminal\nsafe id[0] == 1"));
    assert!(!accepts_rules(
        &honest,
        "legal terminal",
        "legal terminal\nsafe all(i in 0..n-1: x[i] != 1)"
    ));
    assert!(!accepts_rules(&honest, "assume distinct(id)", ""));
}

#[test]
fn expected_times_over_orbits_are_those_over_all_states() {
    let (algorithm, params) =
        (Algorithm::builtin("random-colouring").unwrap(), on("cycle", 7).k(3));
    let options = Options::new().demon(Demon::Distributed);
    let found = time(&algorithm, &params, &[TimeUnit::Steps], &options).unwrap();
    let honest = parsed(found.certificate(&Limits::new()));
    let symmetry = &honest["expected"][0]["symmetry"];
    assert!(symmetry["renames"] == true && symmetry["permutations"] != json!([]));
    assert!(accepts(
        &honest,
        "/expected/0/symmetry",
        json!({"permutations": [], "renames": false})
    ));
    assert!(!accepts(&honest, "/expected/0/symmetry/permutations/0", json!([1, 0, 2, 3, 4, 5, 6])));
    let high = honest["expected"][0]["high"].as_f64().unwrap();
    assert!(!accepts(&honest, "/expected/0/high", json!(high * 0.9999)));
    // Nothing else shows convergence.
    assert!(!accepts(&honest, "/expected", json!([])));

    // The first state of an orbit keeps its value, and a later one gets another.
    let packed = BASE64_STANDARD.decode(honest["expected"][0]["values"].as_str().unwrap()).unwrap();
    let mut bytes = Vec::new();
    ZlibDecoder::new(&packed[..]).read_to_end(&mut bytes).unwrap();
    let last = bytes.len() - 8;
    bytes[last] ^= 1;
    let values = selfstab_verify::pack([bytes], &Budget::default()).unwrap();
    assert!(!accepts(&honest, "/expected/0/values", json!(values)));
}

#[test]
fn samples_of_these_forms_keep_verifying() {
    for (name, field, finding) in [
        ("forward", "\"transient\"", "worst rounds to a legal state"),
        ("cuts", "\"cuts\"", "worst rounds to a legal state: 4"),
        ("listed-rounds", "\"permutations\"", "worst rounds to a legal state"),
        ("orbits", "\"permutations\"", "worst moves to a legal state"),
        ("constants", "\"constants\"", "stabilizes"),
        ("expected-orbits", "\"renames\"", "stabilizes with probability 1; worst expected steps"),
    ] {
        let path = format!("{}/samples/certificates/{name}-1.json", env!("CARGO_MANIFEST_DIR"));
        let text = std::fs::read_to_string(path).unwrap();
        assert!(text.contains(field), "{name}");
        assert!(claim(&serde_json::from_str(&text).unwrap()).unwrap().contains(finding), "{name}");
    }
}
