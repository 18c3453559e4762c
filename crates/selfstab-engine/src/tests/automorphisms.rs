//! Automorphisms: each is one in every state, and those of published algorithms are all found.

use std::sync::Arc;

use itertools::Itertools;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab_base::Budget;
use selfstab_graph::{Labelling, Source};
use selfstab_lang::{Params, Program, catalogue};
use selfstab_state::{Automorphism, Automorphisms, Protocol, State};

use super::agreement::seeds;
use super::random::{random_claims, random_protocol};
use super::{graphs, protocol, random_lottery_protocol};

/// The algorithm of the catalogue or the corpus with this name, or else this text, on a graph of `n` nodes.
pub fn on_graph(algorithm: &str, graph: &str, n: i64) -> Protocol {
    let path = format!("{}/../../benches/corpus/{algorithm}.stab", env!("CARGO_MANIFEST_DIR"));
    let built_in =
        || catalogue::find(algorithm).map_or(algorithm, |found| found.source()).to_owned();
    let text = std::fs::read_to_string(path).unwrap_or_else(|_| built_in());
    let program = Program::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let graph: Arc<_> =
        Source::load(graph).unwrap().select(n, Labelling::Unlabelled).unwrap().sample();
    program.instantiate_on(&Params::new(), Some(&graph), None).unwrap()
}

/// All that can be said of `state`, with its machines and states shown through `map`. It is `None` for an error.
fn meaning(protocol: &Protocol, state: &[i64], map: &Automorphism) -> Option<String> {
    if !protocol.is_assumed(state).ok()? {
        return Some(String::new());
    }
    let mut actions = Vec::new();
    for (machine, choices) in protocol.all_choices(state).ok()?.into_iter().enumerate() {
        for outcomes in choices.chunk_by(|one, next| one.action == next.action) {
            let outcome = |choice| {
                let mut next: State = state.to_vec();
                protocol.apply(machine, choice, &mut next);
                (map.apply(protocol, &next), choice.weight)
            };
            actions.push((
                map.machines[machine],
                outcomes[0].rule,
                outcomes.iter().map(outcome).sorted().collect_vec(),
            ));
        }
    }
    let conditions =
        protocol.goal().conditions().map(|condition| protocol.eval(condition, state).ok());
    Some(format!("{:?} {:?}", actions.iter().sorted().collect_vec(), conditions.collect_vec()))
}

fn is_automorphism(protocol: &Protocol, map: &Automorphism) -> bool {
    let identity = Automorphism::carrying(protocol, (0..map.machines.len()).collect()).unwrap();
    protocol.tuples().all(|state| {
        meaning(protocol, &state, map) == meaning(protocol, &map.apply(protocol, &state), &identity)
    })
}

#[test]
fn what_is_proved_holds_in_every_state() {
    let (budget, mut moving, mut renaming) = (Budget::default(), 0, 0);
    for seed in seeds(400) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (text, protocol) = match seed % 4 {
            0 => (random_protocol(seed, 100), None),
            1 => (random_lottery_protocol(seed, false), None),
            _ => {
                let text = graphs::random_text(seed);
                let text = if rng.random_bool(0.3) { random_claims(&text, "", rng) } else { text };
                // Without its test for `none`, a rule has errors.
                let text =
                    if rng.random_bool(0.2) { text.replace("x[i] != none and", "") } else { text };
                (text.clone(), Some(graphs::on_a_small_graph(&text, rng)))
            }
        };
        let protocol = protocol.unwrap_or_else(|| self::protocol(&text));
        let (group, renamings) = (
            Automorphisms::of(&protocol, &budget).unwrap(),
            Automorphism::of_values(&protocol, &budget).unwrap(),
        );
        assert!(
            group.generators().iter().chain(&renamings).all(|map| is_automorphism(&protocol, map)),
            "{text}"
        );
        moving += usize::from(!group.generators().is_empty());
        renaming += usize::from(!renamings.is_empty());
        let n = protocol.machines().len();
        if n <= 4 {
            let is_proved = |images: &Vec<usize>| {
                Automorphisms::prove(&protocol, std::slice::from_ref(images), &budget)
                    .unwrap()
                    .is_some()
            };
            assert_eq!(
                group.order(),
                (0..n).permutations(n).filter(is_proved).count().max(1).into(),
                "{text}"
            );
        }
    }
    assert!(moving >= 50 && renaming >= 20, "{moving}, {renaming}");
}

#[test]
fn published_algorithms_have_those_of_their_graphs() {
    for (algorithm, graph, n, order, twins) in [
        ("ranking", "complete", 12, 479_001_600_u64, 1),
        ("hsu-huang", "complete", 9, 362_880, 1),
        ("hsu-huang", "petersen", 10, 120, 0),
        ("grundy", "petersen", 10, 120, 0),
        ("grundy", "torus:4x4", 16, 384, 0),
        ("election", "path", 4, 2, 0),
        ("election", "cycle", 5, 10, 0),
        ("election", "complete", 4, 24, 1),
        ("reset-unison", "cycle", 200, 400, 0),
        ("centers", "binary-tree", 15, 128, 4),
        ("bfs-tree", "complete", 6, 120, 1),
        ("bfs-tree", "cycle", 9, 2, 0),
        ("pif", "star", 6, 120, 1),
        ("random-colouring", "petersen", 10, 120, 0),
        ("matching-ids", "complete", 5, 1, 0),
        ("turau", "complete", 12, 1, 0),
    ] {
        let group = Automorphisms::of(&on_graph(algorithm, graph, n), &Budget::default()).unwrap();
        assert_eq!(
            (group.order(), group.twins().len()),
            (order.into(), twins),
            "{algorithm} on {graph}"
        );
    }
    let colouring = on_graph("random-colouring", "petersen", 10);
    assert_eq!(Automorphism::of_values(&colouring, &Budget::default()).unwrap().len(), 2);
}

#[test]
fn an_order_that_hides_an_error_is_kept() {
    let order = |guard: &str, legal: &str| {
        let text = format!(
            "param n\ngraph n\nvar x in 0..2\nmachine i in 0..n-1 {{ {guard} -> x[i] := 1 }}\nlegal {legal}"
        );
        Automorphisms::of(&on_graph(&text, "complete", 3), &Budget::default()).unwrap().order()
    };
    assert_eq!(order("any(j in neighbours(i): 2 div (x[j] + 1) == 1)", "true"), 6_u32.into());
    assert_eq!(order("any(j in neighbours(i): 2 div x[j] == 1)", "true"), 1_u32.into());
    assert_eq!(order("count(j in neighbours(i): 2 div x[j] == 1) > 0", "true"), 6_u32.into());
    // Where every guard has a value, so has this condition, in any order.
    let least = "min(v in 0..2 where all(j in neighbours(i): x[j] != v): v)";
    assert_eq!(
        order(&format!("x[i] != {least}"), &format!("all(i in 0..n-1: x[i] == {least})")),
        6_u32.into()
    );
}

#[test]
fn a_claim_about_steps_keeps_only_the_automorphisms_that_keep_it() {
    let order = |claim: &str| {
        let text = format!(
            "param n\ngraph n\nvar x in 0..2\nvar p[i] in neighbours(i)\n\
             machine i in 0..n-1 {{ x[i] > x[p[i]] -> x[i] := 0 }}\nlegal true\ninvariant step {claim}"
        );
        Automorphisms::of(&on_graph(&text, "complete", 4), &Budget::default()).unwrap().order()
    };
    for (claim, expected) in [
        ("all(i in 0..n-1: x'[i] == x[i] or moved(i))", 24_u32),
        ("all(i in 0..n-1: p'[i] == p[i] and x'[p'[i]] <= x[p[i]])", 24),
        ("x'[0] <= x[0]", 6),
        ("moved(0) or moved(1)", 4),
        ("x'[0] <= x[1] and x'[1] <= x[0]", 4),
        ("x'[0] <= x[1] and x[0] <= x'[1]", 2),
        ("p'[0] == 1", 2),
    ] {
        assert_eq!(order(claim), expected.into(), "{claim}");
    }
}
