//! Whatever is proved, with no search of small sizes, is true: against the engines, and step by step.

use itertools::Itertools;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab_base::{Budget, Limit};
use selfstab_engine::{Engine, Portfolio, Problem};
use selfstab_lang::uniform::{Condition, Irregular, Line};
use selfstab_lang::{Params, Program, catalogue};
use selfstab_state::{ClaimKind, Demon, Protocol, Verdict};
use selfstab_verify::every_n::{Descent, LineProof, confirm};

/// More with `SELFSTAB_SEEDS=5000 cargo test --release -p selfstab-prove`.
fn seeds(usually: u64) -> std::ops::Range<u64> {
    0..std::env::var("SELFSTAB_SEEDS").map_or(usually, |seeds| seeds.parse().unwrap())
}

fn built_in(name: &str) -> String {
    catalogue::find(name).unwrap().source().to_owned()
}

fn instance(program: &Program, n: usize) -> Protocol {
    program
        .instantiate(&Params::from([("n".into(), n as i64)]))
        .unwrap_or_else(|it| panic!("n = {n}: {it}\n{}", program.source()))
}

/// Each with the states of all machines.
fn words(line: &Line, n: usize) -> Vec<Vec<u8>> {
    (0..n).map(|it| 0..line.states(line.kind(it, n)) as u8).multi_cartesian_product().collect()
}

/// The machines in the view of `machine`, from the left.
fn around(line: &Line, machine: usize, n: usize) -> impl Iterator<Item = Option<usize>> {
    let (first, wraps) = (machine + n - line.reach[0], line.wraps);
    (first..=machine + n + line.reach[1]).map(move |it| (wraps || it / n == 1).then_some(it % n))
}

fn view(line: &Line, word: &[u8], machine: usize) -> impl Iterator<Item = u8> {
    around(line, machine, word.len()).map(|it| it.map_or(0, |it| word[it]))
}

fn sum(condition: &Condition, line: &Line, word: &[u8], machines: std::ops::Range<usize>) -> u16 {
    let mark = |it| *condition.marks.get(line.kind(it, word.len()), view(line, word, it));
    machines.fold(0, |sum, it| condition.sums[usize::from(sum)][usize::from(mark(it))])
}

fn compare_tables(line: &Line, protocol: &Protocol, text: &str) {
    let (n, words) = (protocol.machines().len(), words(line, protocol.machines().len()));
    assert!(words.iter().map(|it| line.values(it)).sorted().eq(protocol.tuples()), "{text}");
    for word in words {
        let (state, holds) = (line.values(&word), |it: &Condition| {
            it.holds[usize::from(sum(it, line, &word, 0..n))]
        });
        assert_eq!(Ok(holds(&line.legal)), protocol.is_legal(&state), "{state:?}\n{text}");
        assert!(
            !holds(&line.legal)
                || Ok(line
                    .claims
                    .iter()
                    .all(|(kind, claim)| *kind != ClaimKind::Safe || holds(claim)))
                    == protocol.is_safe(&state),
            "{state:?}\n{text}"
        );
        let by_tables = (0..n).flat_map(|it| {
            line.moves
                .get(line.kind(it, n), view(line, &word, it))
                .iter()
                .map(move |&new| (it, new))
        });
        let by_tables = by_tables
            .map(|(it, new)| (it, line.values(&[&word[..it], &[new], &word[it + 1..]].concat())));
        let by_rules = protocol
            .steps(Demon::Central, &state)
            .unwrap()
            .into_iter()
            .map(|(moves, next)| (moves[0].machine, next));
        assert!(by_tables.sorted().eq(by_rules.sorted().dedup()), "{state:?}\n{text}");
        compare_claims(line, protocol, &word, text);
    }
}

/// The last claim, in the state of `word` or of each step from it.
fn compare_claims(line: &Line, protocol: &Protocol, word: &[u8], text: &str) {
    let Some((kind, condition)) = line.claims.last().filter(|claim| claim.0 != ClaimKind::Safe)
    else {
        return;
    };
    let (n, state) = (word.len(), line.values(word));
    let options = |machine: usize| {
        let moves = line.moves.get(line.kind(machine, n), view(line, word, machine));
        let moves = moves.iter().filter(|_| kind.is_of_steps()).map(|&new| (new, true));
        moves.chain([(word[machine], false)]).collect_vec()
    };
    for step in (0..n).map(options).multi_cartesian_product().take(64) {
        let next = line.values(&step.iter().map(|&(new, _)| new).collect_vec());
        let values =
            protocol.step_values(&state, step.iter().positions(|&(_, moves)| moves), &next);
        let deed = |(machine, &(new, moves))| {
            line.deed(line.kind(machine, n), [word[machine], new], moves)
        };
        let deeds = step.iter().enumerate().map(deed).collect_vec();
        let holds = condition.holds[usize::from(sum(condition, line, &deeds, 0..n))];
        assert_eq!(holds, protocol.broken(*kind, &values).unwrap().is_none(), "{values:?}\n{text}");
    }
}

/// The value of each stage, straight from the definition of a label.
fn rank(descent: &Descent, line: &Line, word: &[u8], frozen: Option<usize>) -> Vec<i64> {
    let (n, line) =
        (word.len(), line.narrow.as_deref().filter(|_| descent.is_narrow).unwrap_or(line));
    let code = |it: Option<usize>| {
        it.map_or(63 << 7, |it| {
            (line.kind(it, n) as u16) << 7
                | u16::from(frozen == Some(it)) << 6
                | u16::from(word[it])
        })
    };
    let has = |it: usize| descent.among.contains(&word[it]);
    let aside = |machines: std::ops::Range<usize>| {
        machines
            .filter(|&it| it > 0)
            .fold(0, |all, it| all | if has(it) { 1 } else { 2 * u16::from(has(it - 1)) })
    };
    let label = |it: usize| {
        let near = around(line, it, n)
            .enumerate()
            .sorted_by_key(|it| it.0.abs_diff(line.reach[0]))
            .map(|it| code(it.1));
        let seam = around(line, 0, n)
            .take(line.reach[0] + line.reach[1])
            .map(|it| if line.wraps { code(it) } else { 0 });
        let sums = [
            sum(&line.legal, line, word, 0..it),
            sum(&line.legal, line, word, it + 1..n),
            frozen.is_some_and(|frozen| frozen < it).into(),
        ];
        near.chain(sums)
            .chain(seam)
            .chain([(it % line.class[1]) as u16, aside(0..it), aside(it + 1..n)])
            .collect_vec()
    };
    let labels = (0..n).map(label).collect_vec();
    let value = |stage: &selfstab_verify::every_n::Stage| {
        let weights = labels.iter().map(|label| {
            stage
                .weights
                .iter()
                .find(|it| it.0 == label[..stage.prefix])
                .map_or([0; 3], |it| it.1.map(i64::from))
        });
        (0..).zip(weights).map(|(i, [c, a, b])| c + i * a + (n as i64 - 1 - i) * b).sum()
    };
    descent.stages.iter().map(value).collect()
}

/// Single moves are steps of every demon but the synchronous one.
fn assert_ranks_fall(proof: &LineProof, line: &Line, n: usize, text: &str) {
    let is_legal = |word: &[u8]| line.legal.holds[usize::from(sum(&line.legal, line, word, 0..n))];
    for (word, mover) in words(line, n).iter().cartesian_product(0..n) {
        for &new in line.moves.get(line.kind(mover, n), view(line, word, mover)) {
            let next = [&word[..mover], &[new], &word[mover + 1..]].concat();
            let falls = |descent, frozen| {
                rank(descent, line, &next, frozen) < rank(descent, line, word, frozen)
            };
            let holds = match (is_legal(word), &proof.liveness) {
                (false, _) => is_legal(&next) || falls(&proof.convergence, None),
                (true, Some(descent)) if line.liveness == selfstab_state::Liveness::Silent => {
                    falls(descent, None)
                }
                (true, descent) => descent
                    .iter()
                    .all(|descent| (0..n).all(|it| it == mover || falls(descent, Some(it)))),
            };
            assert!(holds, "{word:?} to {next:?}\n{text}");
        }
    }
}

/// Whether `text` is proved for all large n. The tables, and any proof, are put to the test on up to so many `states`.
fn is_proved(text: &str, demon: Demon, states: usize) -> bool {
    let (program, budget) =
        (Program::parse(text).unwrap_or_else(|it| panic!("{it}\n{text}")), &Budget::default());
    let Ok(uniform) = program.uniform(&Params::new(), &[], budget) else { return false };
    let sizes = |line: &Line| {
        (uniform.threshold..=12).filter(|it| it % line.class[1] == line.class[0]).collect_vec()
    };
    let few = |line: &Line| {
        sizes(line)
            .into_iter()
            .enumerate()
            .filter(|&(nth, n)| nth == 0 || line.states(line.ends).pow(n as u32) <= states)
            .map(|it| it.1)
            .collect_vec()
    };
    uniform.lines.iter().for_each(|line| {
        few(line).into_iter().for_each(|n| compare_tables(line, &instance(&program, n), text))
    });
    let proofs: Result<Vec<_>, Limit> =
        uniform.lines.iter().map(|it| selfstab_prove::prove(it, 0, demon, budget)).collect();
    let Ok(proofs) = proofs else { return false };
    confirm(&uniform, &proofs, demon, budget).unwrap();
    for (line, proof) in uniform.lines.iter().zip(&proofs) {
        for n in sizes(line) {
            let found = Portfolio::new(Engine::Symbolic).decide(Problem::new(
                &instance(&program, n),
                demon,
                budget,
            ));
            assert_eq!(found.unwrap().verdict, Verdict::Stabilizes, "n = {n}, {demon}\n{text}");
        }
        few(line)
            .into_iter()
            .filter(|_| demon != Demon::Synchronous)
            .for_each(|n| assert_ranks_fall(proof, line, n, text));
    }
    true
}

#[test]
fn the_catalogue_is_proved() {
    for name in ["dijkstra-3", "dijkstra-4", "ghosh", "colouring", "matching"] {
        assert!(is_proved(&built_in(name), Demon::Central, 2200), "{name}");
    }
}

#[test]
fn dijkstras_ring_with_a_fixed_k_is_never_proved() {
    for (k, demon) in (1..=3).cartesian_product([Demon::Central, Demon::Distributed]) {
        assert!(!is_proved(
            &built_in("dijkstra-k").replace("param n, k", &format!("param n, k = {k}")),
            demon,
            100
        ));
    }
}

fn random_text(rng: &mut ChaCha8Rng) -> String {
    let mut pick = |options: &[&str]| (*options.choose(rng).unwrap()).to_owned();
    let (topology, k) = (pick(&["ring", "ring", "chain"]), pick(&["2", "2", "3"]));
    let guards = [
        "x[i] != x[j]",
        "x[i] == x[j]",
        "x[i] > x[j]",
        "x[i] > x[j]",
        "x[i] > 0 and x[j] > 0",
        "x[i] + x[j] == k - 1",
        "x[i] > 0 and i == 1",
        "x[i] > 0 and n mod 2 == 0",
        "x[i] > 0 and n > 5",
    ];
    let sides = ["true", "j == (i - 1) mod n", "j == (i - 1) mod n", "j < i", "j == i + 1"];
    let values = ["x[j]", "x[j]", "0", "0", "(x[i] + 1) mod k", "max(0, x[i] - 1)"];
    let mut rule = || {
        format!(
            "for j in neighbours(i) where {}: {} -> x[i] := {}",
            pick(&sides),
            pick(&guards),
            pick(&values)
        )
    };
    let (first, other, more) = (rule(), rule(), rule());
    let (first, more) = (pick(&[&first, &other, &other]), pick(&[&more, &other, &other]));
    let conditions = [
        "terminal",
        "terminal",
        "terminal",
        "true",
        "count(m in 0..n-1: privileged(m)) == 1",
        "sum(m in 0..n-1: enabled(m)) <= 2",
        "all(m in 1..n-1: x[m] == x[0])",
        "max(m in 0..n-1: x[m]) == min(m in 0..n-1: x[m])",
        "all(m in 1..n-1: x[m] <= x[m-1])",
        "x[n-1] == 0 or terminal",
        "not any(m in 1..n-2 where x[m] > 0: x[m+1] > 0 or privileged(m))",
    ];
    let (legal, safe) = (
        pick(&conditions),
        pick(&[
            "true",
            "true",
            "true",
            "true",
            "count(m in 0..n-1: x[m] > 0) <= 3",
            "not privileged(0)",
        ]),
    );
    format!(
        "param n, k = {k}\n{topology} n\nvar x in 0..k-1\nmachine i in {{0}} {{ {first} }}\nmachine i in 1..n-1 {{\na: {other}\nb: {more}\n}}\n{}\nlegal {legal}\nsafe {safe}\n{}",
        pick(&["", "priority b > a"]),
        pick(&["", "", "silent", "live every machine"]),
    )
}

#[test]
fn random_uniform_protocols_that_are_proved_stabilize() {
    let proved = seeds(120).filter(|&seed| {
        is_proved(
            &random_text(&mut ChaCha8Rng::seed_from_u64(seed)),
            [Demon::Central, Demon::ALL[seed as usize / 2 % 4]][seed as usize % 2],
            300,
        )
    });
    assert!(proved.count() >= 15);
}

#[test]
fn mutants_that_are_proved_stabilize() {
    let changes = [
        (" == ", " != "),
        (" != ", " == "),
        (" and ", " or "),
        ("i-1", "i+1"),
        ("i+1", "i-1"),
        ("+ 1", "+ 2"),
        ("not ", ""),
        ("== 1", "<= 2"),
        ("== 1", "<= 1"),
        ("0..n-1:", "1..n-1:"),
    ];
    let mutant = |(seed, name, (old, new)): (u64, &str, (&str, &str))| {
        let text = built_in(name).lines().filter(|it| !it.starts_with('#')).join("\n");
        let (at, _) = text.match_indices(old).choose(&mut ChaCha8Rng::seed_from_u64(seed))?;
        Some(format!("{}{new}{}", &text[..at], &text[at + old.len()..]))
            .filter(|it| Program::parse(it).is_ok())
    };
    let mutants =
        itertools::iproduct!(seeds(1), ["dijkstra-3", "dijkstra-4", "ghosh", "colouring"], changes);
    // The mutants of the ring take seconds each, and are left to the longer runs.
    let mutants = mutants.filter(|it| it.0 > 0 || it.1 != "dijkstra-3").filter_map(mutant);
    let outcomes = mutants.unique().map(|it| is_proved(&it, Demon::Central, 100)).counts();
    assert_eq!(outcomes.len(), 2, "{outcomes:?}");
}

#[test]
fn what_tells_machines_or_sizes_apart_has_no_tables() {
    let outcome = |guard: &str| {
        let text = format!(
            "param n\nring n\nvar x in 0..1\nmachine i in 0..n-1 {{\nx[i] == 1 and {guard} -> x[i] := 0\n}}\nlegal all(i in 0..n-1: x[i] == 0)"
        );
        Program::parse(&text)
            .unwrap()
            .uniform(&Params::new(), &[], &Budget::default())
            .map(|it| it.threshold)
    };
    for guard in [
        "i != 700",
        "n != 900",
        "i mod 2 == 0",
        "2 * i != n",
        "i * i != 49",
        "n div 2 != 400",
        "i != n - 700",
        "x[0] == 0",
        "x[i+2] == 0",
        "n mod 1000 != 0",
        "diameter != 450",
    ] {
        assert!(
            matches!(outcome(guard), Err(Irregular::Outside { line: 5, .. })),
            "{guard}: {:?}",
            outcome(guard)
        );
    }
    assert_eq!(["true", "n != 20", "i != 2"].map(outcome), [Ok(3), Ok(21), Ok(7)]);
}

#[test]
fn links_and_pointers_are_left_and_right() {
    let text = "param n\nchain n\nvar r[i, j] in bool\nmachine i in 0..n-1 { for j in neighbours(i): r[i, j] and r[j, i] -> r[i, j] := false }\nlegal terminal";
    assert!(is_proved(text, Demon::Central, 1100));
    let text = "param n\nring n\nvar p[i] in neighbours(i) + {none}\nmachine i in 0..n-1 { p[i] != none and p[p[i]] != i -> p[i] := none }\nlegal terminal";
    assert!(is_proved(text, Demon::Distributed, 2200));
}

#[test]
fn claims_are_proved_only_where_they_hold() {
    let claims = [
        "safe step all(m in 0..n-1: x'[m] == x[m])",
        "safe step x'[0] == x[0] or moved(0)",
        "invariant step all(m in 0..n-1: x'[m] <= x[m])",
        "invariant step all(m in 1..n-1: not (moved(m) and moved(m-1)))",
        "invariant step all(m in 1..n-1: moved(m) implies x'[m] <= x'[m-1] or x[m] > 0)",
        "invariant step count(m in 0..n-1: moved(m)) in {1, 2}",
        "invariant step not (moved(0) and moved(n-1))",
        "invariant all(m in 0..n-1: privileged(m) implies x[m] > 0)",
        "invariant x[0] > 0 or not privileged(0)",
    ];
    let mut proved = 0;
    for seed in 0..72 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let rules = random_text(rng);
        let rules = if rng.random() { rules.replace("legal ", "legal always ") } else { rules };
        let text = format!("{rules}\n{}", claims[seed as usize % claims.len()]);
        proved += usize::from(is_proved(&text, Demon::ALL[seed as usize % 4], 30));
    }
    assert!(proved >= 5, "{proved}");
}
