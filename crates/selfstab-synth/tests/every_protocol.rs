//! Holds the method against a list of every protocol of tiny problems, each of which an engine has decided.
//! `SELFSTAB_SEEDS=5000 cargo test --release -p selfstab-synth` tries more problems.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use selfstab_base::{Budget, Error};
use selfstab_engine::{Engine, Portfolio, Problem};
use selfstab_lang::{FoundRule, Params, Program};
use selfstab_sketch::{Clause, Knowledge, Sketch};
use selfstab_state::{Demon, Fairness, Notion, Stabilization, Trace, Verdict};

use selfstab_synth::{Explorer, Outcome, Search, learn};

/// Networks whose unknowns have at most 512 protocols. Each has a rule with the label `a`.
const NETWORKS: [&str; 9] = [
    "ring n\nvar x in 0..1\nmachine i in 0..n-1 { a: unknown reads x[i-1] writes x[i] }",
    "ring n\nvar x in 0..2\nmachine 0 { a: x[0] == x[n-1] -> unknown writes x[0] }
     machine i in 1..n-1 { x[i] != x[i-1] -> x[i] := x[i-1] }",
    "chain n\nvar x in 0..2\nmachine 0 { a: unknown writes x[0] }
     machine i in 1..n-1 { for v in 0..1: x[i] > x[i-1] + v -> x[i] := x[i-1] + v }",
    "ring n\nvar x in 0..1\nmachine 0 { x[0] == x[n-1] -> x[0] := 1 - x[0] }
     machine i in 1..n-1 { a: unknown reads x[i-1] writes x[i] }",
    "ring n\nvar x in 0..1\nmachine i in 0..n-1 { a: x[i] == x[i-1] -> unknown writes x[i]
     x[i] != x[i+1] or i == 0 -> unknown writes x[i] }",
    "ring n\nvar x in 0..2\npriority b > a\nmachine i in 0..n-1 { a: unknown writes x[i]
     b: x[i] == 1 and x[i-1] == 2 -> x[i] := 0 }",
    "ring n\nvar x in 0..2\npriority a > b\nmachine i in 0..n-1 { a: x[i-1] != 0 -> unknown writes x[i]
     b: x[i] != 0 and x[i-1] != 1 -> x[i] := x[i] - 1 }",
    "ring n\nvar x in 0..1\nmachine i in 0..n-1 { x[i] == 0 and x[i-1] > x[i+1] -> x[i] := 1
     a: x[i] == 1 -> unknown symmetric reads x[i-1], x[i+1] writes x[i] }",
    "chain n\nshared var x in 0..1\nmachine 0 { a: x[1] == 1 -> unknown writes x[0], x[1] }
     machine i in 1..n-1 { x[i] < x[i-1] -> x[i] := 1, x[i-1] := 0 }",
];

const LEGAL: [&str; 10] = [
    "count(i in 0..n-1: privileged(i)) == 1",
    "count(i in 0..n-1: privileged(i, a)) <= 1",
    "sum(i in 0..n-1: enabled(i)) <= 2",
    "terminal",
    "true",
    "all(i in 1..n-1: x[i] == x[i-1])",
    "count(i in 1..n-1: x[i] != x[i-1]) <= 1",
    "x[0] != 1",
    "sum(i in 0..n-1: x[i]) <= 1",
    "max(i in 0..n-1 where privileged(i) or i == 1: x[i]) < 2 and x[0] <= x[1]",
];

const CLAIMS: [&str; 16] = [
    "live every machine",
    "silent",
    "safe terminal",
    "safe x[0] == 0 or not privileged(1)",
    "safe x[0] <= x[1]",
    "live true leads to x[0] == 1",
    "live for i in 0..1: x[i] == 1 leads to x[i] != 1",
    "live for v in 0..2: x[0] == v leads to x[0] != v",
    "live privileged(0) leads to privileged(1)",
    "safe step not moved(0) or x'[0] != x[0]",
    "invariant step x'[0] <= x[0] + 1",
    "invariant x[0] == 0 or not terminal",
    "fair weak a",
    "fair strong a",
    "start x[0] == 1",
    "start privileged(1)",
];

/// A question, unless the draw has no meaning. Half of them are plain enough for both lemmas.
fn draw(random: &mut ChaCha8Rng, budget: &Budget) -> Option<Sketch> {
    let count = *[0, 1, 1, 1, 2].choose(random)?;
    let text = format!(
        "param n\n{}\nlegal {}{}\n{}",
        NETWORKS.choose(random)?,
        if random.random_ratio(1, 3) { "always " } else { "" },
        LEGAL.choose(random)?,
        CLAIMS.choose_multiple(random, count).join("\n")
    );
    let (mut demon, mut notion) = (Demon::Central, Notion::default());
    if random.random() {
        use {Fairness as F, Stabilization as S};
        demon = *[Demon::ALL, &[Demon::Central, Demon::Random]].concat().choose(random)?;
        notion.fairness = *[F::None, F::None, F::Weak, F::Strong, F::Gouda].choose(random)?;
        notion.stabilization = *[S::Strong, S::Strong, S::Weak, S::Pseudo].choose(random)?;
        notion.faults = random.random_ratio(1, 5).then_some(1);
    }
    let sizes = *[&[3][..], &[2, 3], &[2]].choose(random)?;
    let sizes = sizes.iter().map(|&n| Params::from([("n".to_owned(), n)])).collect_vec();
    Sketch::new(&Program::parse(&text).ok()?, &sizes, demon, notion, budget).ok()
}

fn judge(
    sketch: &Sketch,
    program: &Program,
    params: &Params,
    budget: &Budget,
) -> Result<Option<Trace>, Error> {
    let (protocol, asked) = (program.instantiate(params).unwrap(), &sketch.instances[0]);
    let problem = Problem {
        notion: asked.notion,
        symmetry: false,
        ..Problem::new(&protocol, asked.demon, budget)
    };
    match Portfolio::new(Engine::Auto).decide(problem)?.verdict {
        Verdict::Fails(found) => Ok(Some(found.trace)),
        verdict => Ok(None).inspect(|_| assert_eq!(verdict, Verdict::Stabilizes)),
    }
}

/// Every protocol, but for the moves of views that never apply.
fn protocols(sketch: &Sketch) -> Vec<Knowledge> {
    let views = sketch.views().zip(sketch.possible_views().concat());
    let offers = views.filter(|(_, is_possible)| *is_possible).flat_map(|((_, offers), _)| offers);
    let all = offers.copied().unique().powerset().map(|offered| {
        Knowledge(
            sketch.knowledge(offered).0.into_iter().map(|value| value.or(Some(false))).collect(),
        )
    });
    let has_one = |tables: &Knowledge| {
        sketch.views().all(|(_, offers)| {
            offers.iter().filter(|&&offer| tables.of(offer) == Some(true)).count() <= 1
        })
    };
    all.filter(|tables| !sketch.program.counts_moves() || has_one(tables)).collect()
}

/// The file with a rule for each move of `tables`.
fn spelt_out(sketch: &Sketch, tables: &Knowledge) -> Program {
    let rules = sketch.tables.iter().map(|table| {
        let entries = (0..table.views).cartesian_product(0..table.moves);
        let offered =
            entries.filter(|&(view, number)| tables.of(table.offers(view)[number]) == Some(true));
        let spelt = |view, sign| {
            let columns = table.columns.iter().zip(table.digits(view));
            columns.map(move |(column, digit)| {
                format!("{} {sign} {}", column.text, column.values[digit])
            })
        };
        let rule = |(view, number)| FoundRule {
            conditions: spelt(view, "==").collect(),
            assignments: spelt(number, ":=").skip(table.reads).join(", "),
        };
        offered.map(rule).collect()
    });
    Program::parse(&sketch.program.completed(&rules.collect_vec())).unwrap()
}

fn meets(tables: &Knowledge, clause: &Clause) -> bool {
    clause.iter().any(|&literal| tables.of(literal) == Some(true))
}

/// Tests one question, and tells whether it has a solution.
fn agrees_with_the_list(sketch: &Sketch, random: &mut ChaCha8Rng, budget: &Budget) -> bool {
    let first = &sketch.instances[0];
    let about = format!("{}\n{} {:?}", sketch.program.source(), first.demon, first.notion);
    let (mut solutions, mut clauses) = (Vec::new(), Vec::new());
    for tables in protocols(sketch) {
        let program = spelt_out(sketch, &tables);
        let passes = sketch.instances.iter().all(|instance| {
            let verdict = judge(sketch, &program, &instance.params, budget);
            let passes = verdict == Ok(None);
            let is_refuted = sketch.refutes(instance, &[], &tables, budget).unwrap();
            // The graph of all states does not say which are near a legal one.
            assert!(
                passes != is_refuted || !passes && instance.notion.faults.is_some(),
                "{about}\n{}",
                program.source()
            );
            if let Ok(Some(Trace { states, origin, .. })) = verdict {
                let mut explorer = Explorer::new(sketch, instance, budget).unwrap();
                explorer.begin(&tables, random);
                let runs = explorer.follow(&states, origin.as_ref(), budget).unwrap().remove(0);
                let breach = learn(sketch, instance, runs, &tables, budget).unwrap().expect(&about);
                assert!(
                    sketch.confirms(&breach, budget).unwrap() && !meets(&tables, &breach.clause),
                    "{about}"
                );
                clauses.push(breach.clause);
            }
            passes
        });
        solutions.extend(passes.then_some(tables));
    }
    for (solution, clause) in solutions.iter().cartesian_product(&clauses) {
        assert!(
            meets(solution, clause),
            "{about}\n{clause:?} denies\n{}",
            spelt_out(sketch, solution).source()
        );
    }
    let premises = sketch.premises(budget).unwrap();
    let is_left = |solution| premises.iter().all(|premise| meets(solution, premise));
    assert_eq!(
        solutions.iter().any(is_left),
        !solutions.is_empty(),
        "the lemmas lose every solution of {about}"
    );

    let mut search = Search::new(sketch.clone(), random.random(), budget).unwrap();
    match search.run(&|program, params| judge(sketch, program, params, budget), budget) {
        Ok(outcome) => {
            assert_eq!(matches!(outcome, Outcome::Found(_)), !solutions.is_empty(), "{about}")
        }
        Err(error) => assert!(error.to_string().contains("no state"), "{about}\n{error}"),
    }
    !solutions.is_empty()
}

#[test]
fn clauses_lemmas_and_outcomes_agree_with_the_list_of_all_protocols() {
    let seeds = std::env::var("SELFSTAB_SEEDS").map_or(16, |seeds| seeds.parse().unwrap());
    let (budget, mut counts) = (&Budget::default(), [0; 2]);
    for seed in 0..seeds {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        if let Some(sketch) = draw(random, budget) {
            counts[usize::from(agrees_with_the_list(&sketch, random, budget))] += 1;
        }
    }
    assert!(
        counts.iter().all(|&count| count >= seeds / 10),
        "{counts:?} are impossible and solvable"
    );
}

/// Each of these has solutions, and none that a lemma would leave.
#[test]
fn a_lemma_is_left_out_where_it_would_lose_every_solution() {
    let (budget, random) = (&Budget::default(), &mut ChaCha8Rng::seed_from_u64(0));
    let gouda = Notion::from(Fairness::Gouda);
    let hub = "invariant step x[0] == 0 or x'[0] == 0\nlive for v in 0..2: true leads to x[0] == v";
    let cases = [
        // From 0 it has to go to both 1 and 2.
        (format!("legal true\n{hub}"), Demon::Central, gouda),
        (format!("legal true\n{hub}"), Demon::Random, Notion::default()),
        // It has to go on moving, to go through 1, or to take one step at a time.
        ("legal privileged(0)".to_owned(), Demon::Central, Notion::default()),
        (
            "legal true\nsilent\nlive x[0] == 2 leads to x[0] == 1\nlive true leads to x[0] == 0"
                .to_owned(),
            Demon::Central,
            Notion::default(),
        ),
        (
            "legal x[0] == 0\nsilent\ninvariant step x'[0] >= x[0] - 1".to_owned(),
            Demon::Central,
            Notion::default(),
        ),
    ];
    for (goal, demon, notion) in cases {
        let text = format!(
            "chain 2\nvar x in 0..2\nmachine 0 {{ unknown writes x[0] }}\nmachine 1 {{ }}\n{goal}"
        );
        let sketch =
            Sketch::new(&Program::parse(&text).unwrap(), &[Params::new()], demon, notion, budget);
        assert!(agrees_with_the_list(&sketch.unwrap(), random, budget), "{goal}");
    }
}
