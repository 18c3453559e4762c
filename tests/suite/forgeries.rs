//! Random true verdicts get certificates, and a plain oracle judges every forgery that is accepted.

#[allow(dead_code, reason = "the engine's own tests use the rest")]
#[path = "../../crates/selfstab-engine/src/tests/oracle.rs"]
pub mod oracle;
#[path = "../../crates/selfstab-engine/src/tests/random.rs"]
pub mod random;

use std::collections::BTreeSet;
use std::io::Read;

use base64::prelude::*;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab::{
    Algorithm, Demon, Fairness, Limits, Named, Options, Params, Stabilization, TimeUnit, Verdict,
    check, time,
};
use selfstab_lang::Program;
use selfstab_state::Notion;
use serde_json::{Value, json};

use self::oracle::Oracle;
use self::random::{random_claims, random_demands, random_protocol, with_shared_writes};
use crate::certificates::{claim, parsed};

pub fn options(demon: Demon, notion: Notion) -> Options {
    notion
        .faults
        .into_iter()
        .fold(Options::new(), Options::faults)
        .demon(demon)
        .fairness(notion.fairness)
        .stabilization(notion.stabilization)
}

/// The text, the demon and the notion that a certificate is about.
fn subject(document: &Value) -> (&str, Demon, Notion) {
    let name = |field: &str| document[field].as_str();
    let notion = Notion {
        lowering: Default::default(),
        fairness: Fairness::parse(name("fairness").unwrap()).unwrap(),
        stabilization: Stabilization::parse(name("stabilization").unwrap_or("strong")).unwrap(),
        faults: document["faults"].as_u64().map(|it| it as usize),
    };
    (name("protocol").unwrap(), Demon::parse(name("demon").unwrap()).unwrap(), notion)
}

/// By the plain search; with coins by the engines, which their own tests compare with one.
pub fn is_true(document: &Value) -> bool {
    let ((text, demon, notion), params) =
        (subject(document), serde_json::from_value(document["params"].clone()).unwrap());
    let protocol = Program::parse(text).unwrap().instantiate(&params).unwrap();
    if protocol.goal().is_random {
        let params = params.iter().fold(Params::new(), |all, (name, value)| all.set(name, *value));
        let found =
            check(&Algorithm::from_source("", text).unwrap(), &params, &options(demon, notion))
                .unwrap();
        return found.verdict() == Verdict::Stabilizes
            && (document["ranking"]["diagrams"]["surely"] != true
                || found.surely() != Some(false));
    }
    let oracle = Oracle::new(&protocol, demon).narrowed(notion.faults).unwrap();
    let mut times =
        document["times"].as_array().into_iter().flatten().chain(document.get("rounds"));
    oracle.violations(notion).is_empty()
        && (document["ranking"]["diagrams"]["surely"] != true || oracle.holds_unfairly(notion))
        && times.all(|it| {
            oracle.worst(TimeUnit::parse(it["unit"].as_str().unwrap()).unwrap())
                == it["count"].as_u64()
        })
}

pub fn change_claim(document: &mut Value, rng: &mut ChaCha8Rng) {
    let mut text = subject(document).0.to_owned();
    match rng.random_range(0..10) {
        0 => document["demon"] = Demon::CHOICES.choose(rng).unwrap().name().into(),
        1 => document["fairness"] = ["none", "weak", "strong"][rng.random_range(0..3)].into(),
        2 => document["stabilization"] = Stabilization::ALL.choose(rng).unwrap().name().into(),
        3 => document["faults"] = [json!(null), json!(1), json!(2)].choose(rng).unwrap().clone(),
        4 => document["params"][["n", "k"][rng.random_range(0..2)]] = rng.random_range(2..4).into(),
        5 => {
            text += [
                "\nsilent",
                "\nlive every machine",
                "\nlive true leads to S[0] == 0",
                "\nsafe step S'[0] == S[0]",
                "\ninvariant step S'[1] <= S[1]",
                "\ninvariant S[0] == S[1]",
            ][rng.random_range(0..6)]
        }
        _ => {
            let changes = [
                (" != ", " == "),
                (" == ", " != "),
                ("<= ", "> "),
                (" > ", " >= "),
                ("+ 1", "+ 0"),
                ("false ->", "true ->"),
                ("always ", ""),
                ("fair ", "# "),
                ("fair strong", "fair weak"),
                (" each", ""),
                ("} = false", "}"),
                ("start ", "start true or "),
                ("legal ", "legal not "),
                ("0..k-1: S", "0..0: S"),
            ];
            let places = changes.iter().flat_map(|&(old, new)| {
                text.match_indices(old).map(move |(at, _)| (at..at + old.len(), new))
            });
            let (range, new) = places.choose(rng).unwrap();
            text.replace_range(range, new);
        }
    }
    document["protocol"] = text.into();
}

pub fn change_evidence(diagrams: &mut Value, rng: &mut ChaCha8Rng) {
    let nodes = diagrams["nodes"].as_u64().unwrap();
    let layers = diagrams["parts"]
        .as_object_mut()
        .unwrap()
        .values_mut()
        .choose(rng)
        .and_then(Value::as_array_mut)
        .filter(|it| !it.is_empty());
    let Some((place, layers)) = layers.map(|it| (rng.random_range(0..it.len()), it)) else {
        return;
    };
    let most = nodes.min(1 << rng.random_range(0..8));
    let set = rng.random_range(0..most + 2);
    match rng.random_range(0..7) {
        0 => layers.shuffle(rng),
        1 => _ = layers.remove(place),
        2 => layers[place] = set.into(),
        3 => layers[place] = json!([set, {"starves": rng.random_range(0..3)}]),
        4 => layers[place] = json!([set, "legal"]),
        5 => diagrams["surely"] = true.into(),
        _ => {
            let Some(packed) = diagrams["table"].as_str() else { return };
            let mut bytes = Vec::new();
            flate2::read::ZlibDecoder::new(&BASE64_STANDARD.decode(packed).unwrap()[..])
                .read_to_end(&mut bytes)
                .unwrap();
            let mut numbers = Vec::from_iter(
                bytes
                    .split_inclusive(|it| *it < 128)
                    .map(|it| it.iter().rfold(0, |high, it| 128 * high + u32::from(it & 127))),
            );
            numbers.choose_mut(rng).into_iter().for_each(|it| *it ^= 1);
            diagrams["table"] = numbers.into();
        }
    }
}

fn lottery(rng: &mut ChaCha8Rng) -> String {
    let guard = ["S[i] == S[j]", "S[i] != S[j]", "S[i] > S[j]", "S[i] > 0"].choose(rng).unwrap();
    let draw = ["0..k-1", "0..k-1 weight v + 1", "0..k-1 where v != S[j]", "{0, S[j]}"]
        .choose(rng)
        .unwrap();
    let legal = [
        "terminal",
        "count(m in 0..n-1: privileged(m)) <= 2",
        "true\nsilent",
        "true\nlive every machine",
    ]
    .choose(rng)
    .unwrap();
    format!(
        "param n = 3, k = {}\nchain n\nvar S in 0..k-1\nmachine i in 0..n-1 {{ for j in neighbours(i): {guard} -> random v in {draw}: S[i] := v }}\nlegal {legal}",
        rng.random_range(2..4)
    )
}

#[test]
fn random_verdicts_are_certified_and_their_forgeries_refused() {
    let (mut seen, mut refused) = (BTreeSet::new(), 0);
    for seed in 0..std::env::var("SELFSTAB_SEEDS").map_or(700, |it| it.parse().unwrap()) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (demon, stabilization) = (
            *Demon::CHOICES.choose(rng).unwrap(),
            [Stabilization::Strong, *Stabilization::ALL.choose(rng).unwrap()][seed as usize % 2],
        );
        let notion = Notion {
            lowering: Default::default(),
            stabilization,
            fairness: *Fairness::CHOICES.choose(rng).unwrap(),
            faults: rng.random_bool(0.2).then(|| rng.random_range(0..3)),
        };
        let text = match seed % 5 {
            0 => lottery(rng),
            1 if demon == Demon::Central => with_shared_writes(&random_protocol(seed, 100), rng),
            _ => random_protocol(seed, 100),
        };
        let text = random_claims(&text, "S", rng);
        let text = if seed % 5 > 2 { random_demands(&text, true, rng) } else { text };
        // This line asks nothing, and calls for diagrams.
        let text = text
            + if stabilization == Stabilization::Strong { "live true leads to true" } else { "" };
        let (algorithm, options) =
            (Algorithm::from_source("random", &text).unwrap(), options(demon, notion));
        let certificate = match check(&algorithm, &Params::new(), &options) {
            Ok(found) if found.verdict() != Verdict::Stabilizes => continue,
            Ok(_) if stabilization == Stabilization::Strong => {
                time(&algorithm, &Params::new(), options.usual_units(&algorithm), &options)
                    .unwrap()
                    .certificate(&Limits::new())
            }
            Ok(found) => found.certificate(&Limits::new()),
            Err(_) => continue,
        };
        let honest = parsed(
            certificate.inspect_err(|it| panic!("seed {seed}: {it}\n{demon}, {notion:?}\n{text}")),
        );
        assert!(is_true(&honest), "seed {seed}");
        let shown = format!("{}{}", claim(&honest).unwrap(), honest["ranking"]);
        seen.extend(
            [
                "rounds",
                "expected",
                "probability",
                "coins",
                "starves",
                "\"legal\"",
                "illegal",
                "reached",
                "silence",
                "machine 0",
                "weak stab",
            ]
            .into_iter()
            .filter(|it| shown.contains(it)),
        );
        for _ in 0..8 {
            let mut forged = honest.clone();
            if rng.random() {
                forged
                    .as_object_mut()
                    .unwrap()
                    .retain(|field, _| !["times", "rounds", "expected"].contains(&field.as_str()));
            }
            change_claim(&mut forged, rng);
            (0..rng.random_range(0..2))
                .for_each(|_| change_evidence(&mut forged["ranking"]["diagrams"], rng));
            match claim(&forged) {
                Some(claim) => assert!(is_true(&forged), "seed {seed}: {claim}\n{forged}"),
                None => refused += 1,
            }
        }
    }
    assert!(seen.len() == 11 && refused > 200, "{seen:?}, {refused}");
}
