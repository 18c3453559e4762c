//! The list against every stretch, and the search against cycles that are known to exist.

use itertools::iproduct;
use selfstab_state::Demon::{self, Central, Distributed};

use super::stretch::{Part, Point};
use super::*;
use crate::window::Window;
use crate::{Algorithm, Ring};

fn alg3(n: usize, l: u64, demon: Demon) -> GapRing {
    Ring { algorithm: Algorithm::Three, n, l, demon }.into()
}

/// Every cluster of this span, from position 0. Its last point has no height yet.
fn every_cluster(span: u16, l: u16) -> Vec<Vec<Point>> {
    if span == 0 {
        return vec![Vec::new()];
    }
    let mut all = Vec::new();
    for (left, space) in iproduct!(0..span, 1..=l).filter(|(left, space)| left + space <= span) {
        for (first, second) in
            iproduct!(every_cluster(left, l), every_cluster(span - left - space, l))
        {
            let joint = Point { position: left, height: span - 1 };
            all.push([first, vec![joint], moved(&second, left + space)].concat());
        }
    }
    all
}

fn moved(points: &[Point], by: u16) -> Vec<Point> {
    points.iter().map(|it| Point { position: it.position + by, ..*it }).collect()
}

/// The range of the first probe, hop by hop, if these stretches repeat for ever.
fn plain_range(ring: &GapRing, coasts: bool, pattern: &[&[Point]]) -> i32 {
    let mut points: Vec<Point> = Vec::new();
    for stretch in pattern.iter().cycle().take(ring.n + 2 * ring.l as usize) {
        points.extend(moved(stretch, points.last().map_or(0, |it| it.position)));
    }
    let heights = (0..ring.n as u16 - 2).rev().chain((ring.demon == Distributed).then_some(0));
    let hop = |at, height| points.iter().find(|it| it.position > at && it.height >= height);
    let end = heights.fold(0, |at, height| hop(at, height).unwrap().position);
    let last = points.iter().rfind(|it| it.position <= end + ring.l as u16).unwrap().position;
    if coasts { last.min(end + ring.l as u16 - 1).into() } else { end.into() }
}

#[test]
fn no_pair_of_stretches_has_a_longer_range_than_a_listed_pair() {
    for (n, l, demon, coasts) in iproduct!(3..=6, 1..=4, [Central, Distributed], [false, true]) {
        let (ring, top) = (alg3(n, l.into(), demon), n as u16 - 2);
        let line = Line::new(&ring, coasts);
        let listed = stretch::list(line, None, &Budget::default()).unwrap().stretches;
        let mut best = std::collections::BTreeMap::new();
        for (one, other) in iproduct!(&listed, &listed) {
            let range = stretch::range(line, &[one, other], 0);
            assert_eq!(range, plain_range(&ring, coasts, &[&one.points, &other.points]));
            let known = best.entry([one.width, other.width]).or_insert(range);
            *known = range.max(*known);
        }
        let all = Vec::from_iter(iproduct!(1..=l, 0..=top).flat_map(|(space, span)| {
            let last = Point { position: span, height: top };
            every_cluster(span, l)
                .into_iter()
                .map(move |it| moved(&[it, vec![last]].concat(), space))
        }));
        for (one, other) in iproduct!(&all, &all) {
            let widths = [one, other].map(|it| i32::from(it[it.len() - 1].position));
            assert!(
                plain_range(&ring, coasts, &[one, other]) <= best[&widths],
                "{one:?} {other:?}"
            );
        }
    }
}

#[test]
fn fates_keep_their_order_and_a_coarsened_list_is_as_good() {
    for (n, l, demon, coasts) in
        iproduct!([5, 9, 14], [1, 3], [Central, Distributed], [false, true])
    {
        let list = |splits| {
            stretch::list(Line::new(&alg3(n, l, demon), coasts), splits, &Budget::default())
        };
        let exact = list(None).unwrap().stretches;
        for listed in
            [None, Some(0), Some(1), Some(2)].map(|splits| list(splits).unwrap().stretches)
        {
            for Part { fates, .. } in &listed {
                assert!(
                    fates.is_sorted_by(|low, high| low < high || low == high && low.exit() == 0)
                );
                assert!((1..fates.len()).all(|slot| fates[slot].exit() < slot));
            }
            let matches = |it: &Part, own: &Part| it.width == own.width && it.is_as_good_as(own);
            assert!(exact.iter().all(|own| listed.iter().any(|it| matches(it, own))));
        }
    }
}

/// The search alone proves `stable_from`, and finds a cycle for the k below it.
fn rediscover_the_last_cycle(ring: GapRing) {
    let budget = Budget::default();
    let mut window = Window::new(ring.clone(), &budget).unwrap();
    let (k, mut record) = (window.stable_from().unwrap() - 1, BestProof::default());
    let mut prover =
        Prover::new(&ring, Line::new(&ring, ring.l > 2), &mut record, &budget).unwrap();
    let found = prover.grow_and_search(k, k, Effort::Full, &mut record).unwrap();
    window
        .replayed(&found.unwrap_or_else(|| panic!("{ring:?} has no pattern for {k}")), k)
        .unwrap();
    assert!(prover.grow_and_search(k + 1, k + 1, Effort::Full, &mut record).unwrap().is_none());
    assert_eq!(record.0.unwrap().floor, k + 1, "{ring:?}");
}

#[test]
fn the_search_finds_the_highest_cycle() {
    let small = iproduct!(5..=10, 1..=8, [Central, Distributed]);
    // Only coasting settles (10, 4) and (13, 6), and the other two take several batches.
    let larger = [(13, 6), (19, 3), (20, 2)].map(|(n, l)| (n, l, Central));
    small.chain(larger).for_each(|(n, l, demon)| rediscover_the_last_cycle(alg3(n, l, demon)));
}

#[test]
#[ignore = "takes minutes"]
fn the_search_finds_the_highest_cycle_of_larger_rings() {
    let rings = iproduct!(11..=20, 1..=8, [Central, Distributed]);
    rings.for_each(|(n, l, demon)| rediscover_the_last_cycle(alg3(n, l, demon)));
}

#[test]
fn the_stretches_of_a_pattern_may_differ() {
    let (ring, budget) = (alg3(9, 2, Central), Budget::default());
    let line = Line::new(&ring, false);
    let listed = stretch::list(line, None, &budget).unwrap().stretches;
    let pattern = [6, 7, 5].map(|width| listed.iter().find(|it| it.width == width).unwrap());
    let least = (0..3).map(|first| stretch::range(line, &pattern, first)).min().unwrap();
    let floor = line.floor_for(least);
    let cycle = schedule::schedule(&ring, &pattern, floor).unwrap();
    let replayed = Window::new(ring.clone(), &budget).unwrap().replayed(&cycle, floor).unwrap();
    assert_eq!(replayed.trace.shift, Some(18));
    assert!(schedule::schedule(&ring, &pattern, floor + 1).is_none());
}
