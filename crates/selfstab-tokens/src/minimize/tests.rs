//! The two searches that lower bounds rest on, each against trying everything.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use selfstab_base::Budget;

use super::Objective;
use super::costs::Costs;
use super::cover::cover;
use super::family::{Family, Offer};
use super::offers::{self, Wanted};
use crate::tests::sampled::random_problem;
use crate::{Legislature, Problem};

fn family_of(bits: usize) -> Family {
    (0..usize::BITS as usize).filter(|set| bits >> set & 1 == 1).collect()
}

#[test]
fn the_families_found_are_all_the_maximal_ones_that_are_wanted() {
    let (mut random, budget) = (ChaCha8Rng::seed_from_u64(5), Budget::default());
    let with_twins = [
        Problem::readers_writers(4, 2).unwrap(),
        Legislature::new(&[1, 1, 7]).unwrap().problem().unwrap(),
        Legislature::new(&[1, 2, 4]).unwrap().problem().unwrap(),
    ];
    let others: Vec<_> = (0..30).map(|i| random_problem(&mut random, 6, 12, 2 + i % 3)).collect();
    for problem in with_twins.iter().chain(&others) {
        let count = problem.sets().len();
        let sets: Family = (0..count).collect();
        for (objective, dearest) in [(Objective::Types, 1), (Objective::Tokens, 10)] {
            let mut costs = Costs::new(problem, objective, &budget).unwrap();
            let offer = |family| Offer { family, cost: costs.of(family).unwrap() };
            let all: Vec<Offer> = (1..1 << count).map(family_of).map(offer).collect();
            for cap in 1..=dearest {
                let prices = &(0..count).map(|_| random.random_range(0..5)).collect::<Vec<u64>>();
                let within_cap = all.iter().filter(|offer| offer.cost <= cap).map(|o| o.family);
                let within_cap: Vec<Family> = within_cap.collect();
                let most = within_cap.iter().map(|f| f.worth(prices)).max().unwrap_or(0);
                for worth in [0, most / 2, most, most + 1] {
                    let mut expected = within_cap.clone();
                    expected.retain(|&family| {
                        family.worth(prices) >= worth
                            && (sets - family)
                                .iter()
                                .all(|set| costs.of(family.with(set)).unwrap() > cap)
                    });
                    let wanted = Wanted { sets, cap, prices, worth, sample: None };
                    let sample =
                        offers::find(&mut costs, Wanted { sample: Some(1), ..wanted }).unwrap();
                    assert_eq!(sample.is_empty(), expected.is_empty(), "{problem:?}");
                    let found = offers::find(&mut costs, wanted).unwrap();
                    assert_eq!(found.len(), expected.len(), "{problem:?}");
                    assert!(found.iter().all(|offer| expected.contains(&offer.family)));
                }
            }
        }
    }
}

#[test]
fn a_cover_is_found_at_the_least_total_and_not_below_it() {
    const SETS: usize = 12;
    let (mut random, budget) = (ChaCha8Rng::seed_from_u64(6), Budget::default());
    for _ in 0..200 {
        let mut priced: Vec<(usize, u64)> = (0..SETS).map(|set| (1 << set, 4)).collect();
        for _ in 0..30 {
            let bits = random.random_range(0..1 << SETS) & random.random_range(0..1 << SETS);
            priced.push((bits, random.random_range(3..8)));
        }
        let mut least = vec![0; 1 << SETS];
        for wanted in 1..least.len() {
            let useful = priced.iter().filter(|(bits, _)| bits & wanted != 0);
            least[wanted] = useful.map(|(bits, cost)| least[wanted & !bits] + cost).min().unwrap();
        }
        let (sets, least) = (family_of(least.len() - 1), least[least.len() - 1]);
        let offer = |&(bits, cost)| Offer { family: family_of(bits), cost };
        let offers: Vec<Offer> = priced.iter().map(offer).collect();
        let mut branches = u64::MAX;
        assert_eq!(cover(sets, &offers, least - 1, &mut branches, &budget), Ok(None));
        let found = cover(sets, &offers, least, &mut branches, &budget).unwrap().unwrap();
        assert_eq!(found.iter().fold(Family::EMPTY, |all, offer| all | offer.family), sets);
        assert_eq!(found.iter().map(|offer| offer.cost).sum::<u64>(), least);
    }
}
