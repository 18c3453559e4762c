//! The sampler of starts, against a listing of all states and on conditions that chance never meets.

use std::collections::BTreeSet;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab_base::Budget;

use super::protocol;
use crate::Sampler;

fn ring(n: usize, lines: &str) -> String {
    format!(
        "param n = {n}\nring n\nvar S in 0..n\n{lines}\nlegal true\n\
         machine 0 {{ S[0] == S[n-1] -> S[0] := (S[0] + 1) mod (n + 1) }}\n\
         machine i in 1..n-1 {{ S[i] != S[i-1] -> S[i] := S[i-1] }}"
    )
}

#[test]
fn rare_starts_are_found() {
    let budget = Budget::default();
    for (n, lines) in [
        (100, "const id in 1..n\nassume distinct(id)\nstart all(i in 0..n-1: S[i] <= 3)"),
        (40, "const id in 1..n\nassume distinct(id) and id[7] == 1 and id[3] == n"),
        (60, "const id in 1..n+3\nassume all(i in 1..n-1: id[i-1] < id[i])"),
        (200, "const root in bool\nassume count(i in 0..n-1: root[i]) == 1"),
        (50, "const w in 0..1000\nassume sum(i in 0..n-1: w[i]) == 49000"),
        (200, "const c in 0..2\nassume all(i in 0..n-1: c[i] != c[i+1])"),
        (20, "const c in 0..2000000000\nassume all(i in 1..n-1: abs(c[i] - c[i-1]) == 12345)"),
        (30, "start count(i in 0..n-1: privileged(i)) == 1"),
        (30, "start all(i in 0..n-1: S[i] == 1) or all(i in 0..n-1: S[i] == i)"),
        (
            40,
            "const p[i] in neighbours(i) + {none}\nconst d in 0..n\n\
             assume all(i in 0..n-1: if i == 0 then p[i] == none and d[i] == 0 \
             else p[i] != none and d[i] == d[p[i]] + 1)",
        ),
    ] {
        let protocol = protocol(&ring(n, lines));
        let (mut sampler, mut random) = (Sampler::new(&protocol), ChaCha8Rng::seed_from_u64(0));
        let starts: BTreeSet<_> = (0..6)
            .map(|_| sampler.start(&mut random, &budget))
            .map(|start| start.unwrap_or_else(|error| panic!("{lines}: {error}")))
            .collect();
        assert!(starts.len() > 1, "{lines}");
        for start in starts {
            assert!(protocol.has_shape(&start), "{lines}");
            assert!(protocol.is_assumed(&start).unwrap() && protocol.is_start(&start).unwrap());
        }
    }
}

fn number(depth: u32, random: &mut ChaCha8Rng) -> String {
    let machine = random.random_range(0..3);
    let kind = random.random_range(0..if depth == 0 { 4 } else { 11 });
    let mut part = || number(depth - 1, random);
    match kind {
        0 => format!("S[{machine}]"),
        1 => format!("x[{machine}]"),
        2 => format!("{}", machine - 1),
        3 => format!("enabled({machine})"),
        4 => format!("({} - {})", part(), part()),
        5 => format!("({} * {})", part(), part()),
        6 => format!("({} mod 3 + {} div 2)", part(), part()),
        7 => format!("abs(-{})", part()),
        8 => format!("max(i in 0..2 where i == 0 or x[i] > {}: min(S[i], {}))", part(), part()),
        9 => format!("sum(i in 0..2 where S[i] != {}: x[i])", part()),
        _ => format!("(if {} < {} then {} else 1)", part(), part(), part()),
    }
    .replace("(i in", &format!("(i{depth} in"))
    .replace("[i]", &format!("[i{depth}]"))
    .replace(" i ==", &format!(" i{depth} =="))
}

/// Blind draws cannot hit `key`, so the search answers alone, and must find a start just if there is one.
#[test]
fn the_search_finds_a_start_just_if_there_is_one() {
    let (budget, mut random) = (Budget::default(), ChaCha8Rng::seed_from_u64(1));
    let mut outcomes = [0, 0];
    for _ in 0..150 {
        let mut comparison = || {
            let op = *["==", "==", "!=", "<", "<=", ">", ">="].choose(&mut random).unwrap();
            format!("{} {op} {}", number(2, &mut random), number(1, &mut random))
        };
        let [a, b, c, d, e] = [(); 5].map(|()| comparison());
        let lines =
            format!("var x in {{-2, 0, 1}}\nstart {a} and ({b} or not {c}) and {d} and {e}");
        let plain = protocol(&ring(3, &lines));
        let exists = plain.tuples().any(|state| plain.is_start(&state).unwrap());
        let key = "const key in 0..2000000000\nassume key[0] == 77";
        let keyed = protocol(&ring(3, &format!("{lines}\n{key}")));
        match Sampler::new(&keyed).start(&mut random, &budget) {
            Ok(_) => assert!(exists, "{lines}"),
            Err(error) => {
                assert!(!exists && error.to_string().starts_with("no state"), "{lines}: {error}");
            }
        }
        outcomes[usize::from(exists)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 20), "{outcomes:?}");
}
