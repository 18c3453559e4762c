//! Diagrams against the tables that they stand for: every set over a few digits, and random ones
//! over enough digits to make the forest grow and collect.

use std::collections::HashSet;
use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use selfstab_base::{Budget, Limit, Limits};
use selfstab_diagram::{Forest, Function, Functions, Node};

type Operation = fn(&mut Forest, Node, Node) -> Result<Node, Limit>;
type Meaning = fn(u32, u32) -> u32;

const OPERATIONS: [(Operation, Meaning); 3] = [
    (Forest::and, |left, right| left & right),
    (Forest::or, |left, right| left | right),
    (Forest::minus, |left, right| left & !right),
];

/// Shapes with few enough tuples to list every pair of sets.
const SHAPES: [&[usize]; 6] = [&[], &[5], &[2, 3], &[3, 2], &[1, 3, 1, 2], &[2, 2, 2]];

fn forest(widths: &[usize]) -> Forest {
    Forest::new(widths.to_vec(), &Budget::default()).unwrap()
}

/// Every tuple, in lexicographic order.
fn tuples(widths: &[usize]) -> Vec<Vec<u32>> {
    widths.iter().fold(vec![Vec::new()], |starts, &width| {
        let longer =
            |start: Vec<u32>| (0..width as u32).map(move |it| [&start[..], &[it]].concat());
        starts.into_iter().flat_map(longer).collect()
    })
}

fn diagram(forest: &mut Forest, level: usize, table: &[u32]) -> Result<Node, Limit> {
    let Some(&width) = forest.widths().get(level) else { return Ok(Node::leaf(table[0])) };
    let part = table.len() / width;
    forest.build(level, |forest, digit| diagram(forest, level + 1, &table[digit * part..][..part]))
}

fn table(forest: &Forest, node: Node) -> Vec<u32> {
    let value = |tuple: &Vec<u32>| forest.follow(node, tuple).value().unwrap();
    tuples(forest.widths()).iter().map(value).collect()
}

/// Every set, at the index whose bits are its table.
fn every_set(forest: &mut Forest) -> Vec<Node> {
    let size: usize = forest.widths().iter().product();
    let bits = |set: u32| (0..size).map(|tuple| set >> tuple & 1).collect::<Vec<_>>();
    (0..1 << size).map(|set| diagram(forest, 0, &bits(set)).unwrap()).collect()
}

fn random_table(random: &mut ChaCha8Rng, size: usize, values: u32) -> Vec<u32> {
    (0..size).map(|_| random.random_range(0..values)).collect()
}

#[test]
fn each_function_has_its_own_node_and_its_own_table() {
    let mut forest = forest(&[2, 3]);
    let mut nodes = HashSet::new();
    for values in tuples(&[3; 6]) {
        let node = diagram(&mut forest, 0, &values).unwrap();
        assert_eq!(table(&forest, node), values);
        assert_eq!(diagram(&mut forest, 0, &values), Ok(node));
        assert_eq!(node.value().is_some(), values.iter().all(|&value| value == values[0]));
        assert!(nodes.insert(node));
    }
    // All but the constant functions of one digit, and of two.
    assert_eq!(forest.inner_nodes(nodes).len(), (27 - 3) + (729 - 3));
}

#[test]
fn every_operation_on_every_pair_of_sets() {
    for widths in SHAPES {
        let mut forest = forest(widths);
        let sets = every_set(&mut forest);
        for (operation, meaning) in OPERATIONS {
            for (left, right) in
                (0..sets.len()).flat_map(|it| (0..sets.len()).map(move |by| (it, by)))
            {
                let expected = sets[meaning(left as u32, right as u32) as usize];
                assert_eq!(operation(&mut forest, sets[left], sets[right]), Ok(expected));
            }
        }
    }
}

#[test]
fn singletons_and_first_tuples_of_every_set() {
    for widths in SHAPES {
        let mut forest = forest(widths);
        let (sets, tuples) = (every_set(&mut forest), tuples(widths));
        for (place, tuple) in tuples.iter().enumerate() {
            assert_eq!(forest.singleton(tuple), Ok(sets[1 << place]));
        }
        for (bits, &set) in sets.iter().enumerate() {
            assert_eq!(forest.count(set), bits.count_ones().into());
            let least = tuples.get(bits.trailing_zeros() as usize);
            assert_eq!(forest.first(set).as_ref(), least, "{widths:?}, set {bits}");
        }
    }
}

#[test]
fn roots_keep_their_meaning_while_the_forest_grows_and_collects() {
    let widths = [3, 4, 2, 5, 3, 4];
    let size = widths.iter().product();
    let (mut forest, mut random) = (forest(&widths), ChaCha8Rng::seed_from_u64(1993));
    let mut held = Vec::new();
    for round in 0..120 {
        let fresh = random_table(&mut random, size, 2);
        let node = diagram(&mut forest, 0, &fresh).unwrap();
        held.push((forest.root(node), fresh.clone()));
        let (other, other_table) = &held[random.random_range(0..held.len())];
        let (operation, meaning) = OPERATIONS[round % 3];
        let result = operation(&mut forest, node, other.node()).unwrap();
        let expected = fresh.iter().zip(other_table).map(|(&a, &b)| meaning(a, b)).collect();
        held.push((forest.root(result), expected));
        if round % 20 == 19 {
            held.retain(|_| random.random_bool(0.5));
            forest.collect().unwrap();
            for (root, expected) in &held {
                assert_eq!(&table(&forest, root.node()), expected);
                assert_eq!(diagram(&mut forest, 0, expected), Ok(root.node()));
            }
        }
    }
}

#[test]
fn limits_stop_it_and_leave_what_was_built() {
    let values = random_table(&mut ChaCha8Rng::seed_from_u64(1974), 1 << 16, 1000);
    let stopped = |limits: Limits| {
        let mut forest = Forest::new(vec![4; 8], &Budget::start(&limits)).unwrap();
        let earlier = forest.singleton(&[3; 8]).unwrap();
        let limit = diagram(&mut forest, 0, &values).unwrap_err();
        assert_eq!(forest.first(earlier), Some(vec![3; 8]));
        limit
    };
    assert!(matches!(stopped(Limits::new().memory(100_000)), Limit::Memory { .. }));
    assert_eq!(stopped(Limits::new().timeout(Duration::ZERO)), Limit::Timeout);
}

fn function(all: &mut Functions, level: usize, values: &[Option<i32>]) -> Function {
    if let [value] = values {
        return value.map_or(Function::NOWHERE, |it| Function::ZERO.plus(it));
    }
    let part = values.len() / all.width(level);
    all.build(level, |all, it| Ok(function(all, level + 1, &values[it * part..][..part]))).unwrap()
}

#[test]
fn operations_on_partial_functions_are_those_on_their_values() {
    const WIDTHS: [usize; 3] = [3, 2, 2];
    let (random, sets) = (&mut ChaCha8Rng::seed_from_u64(0), &mut forest(&WIDTHS));
    let all = &mut Functions::new(&WIDTHS, &Budget::default()).unwrap();
    for round in 0..3000 {
        let mut draw = || {
            let (base, spread, has_value) =
                (random.random_range(-4..4), random.random_range(1..4), [1.0, 0.8, 0.3][round % 3]);
            Vec::from_iter((0..12).map(|_| {
                random.random_bool(has_value).then(|| base + random.random_range(0..spread))
            }))
        };
        let (left, right) = (draw(), draw());
        let (one, other) = (function(all, 0, &left), function(all, 0, &right));
        let has_right =
            diagram(sets, 0, &Vec::from_iter(right.iter().map(|it| it.is_some().into()))).unwrap();
        let found =
            [all.max(0, one, other), all.sum(0, one, other), all.restrict(one, sets, has_right)];
        type Value = Option<i32>;
        let meanings: [fn(Value, Value) -> Value; 3] =
            [Option::max, |a, b| Some(a? + b?), |a, b| b.and(a)];
        for (found, meaning) in found.into_iter().zip(meanings) {
            let expected = Vec::from_iter(left.iter().zip(&right).map(|(&a, &b)| meaning(a, b)));
            assert_eq!(found, Ok(function(all, 0, &expected)));
        }
        let kept = if round % 100 == 0 { all.collect(one).unwrap() } else { one };
        assert_eq!(Vec::from_iter(tuples(&WIDTHS).iter().map(|it| all.value(kept, it))), left);
        assert_eq!(
            all.first_peak(kept).and_then(|it| all.value(kept, &it)),
            left.into_iter().flatten().max()
        );
    }
}

#[test]
fn threads_share_an_operation_and_count_the_work_of_one() {
    let widths = [3, 4, 2, 5, 3, 4, 40];
    let mut random = ChaCha8Rng::seed_from_u64(27);
    let tables = [(); 3].map(|()| random_table(&mut random, widths.iter().product(), 2));
    let expected = Vec::from_iter(
        (0..tables[0].len()).map(|place| (tables[0][place] | tables[1][place]) & !tables[2][place]),
    );
    let work = |threads| {
        let budget = Budget::start(&Limits::new().threads(threads));
        let mut forest = Forest::with_threads(widths.to_vec(), 8, &budget).unwrap();
        let [one, other, third] =
            tables.each_ref().map(|table| diagram(&mut forest, 0, table).unwrap());
        let mut run = |account, most_work| {
            let found = forest
                .run("", account, most_work, |worker| worker.minus(worker.or(one, other)?, third));
            (found, forest.account(account))
        };
        // What one account leaves unfinished changes nothing for another.
        assert_eq!(run(1, 500).0, Err(Limit::GaveWay));
        let (found, work) = run(2, u64::MAX);
        assert_eq!(run(1, work - 1).0, Err(Limit::GaveWay));
        assert_eq!(run(1, work), (found, work));
        assert_eq!(table(&forest, found.unwrap()), expected);
        assert_eq!(diagram(&mut forest, 0, &expected), found);
        work
    };
    assert_eq!([2, 5, 16].map(work), [work(1); 3]);
}
