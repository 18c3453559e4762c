//! Covering sets with listed offers, within a total cost, by branch and bound.
//!
//! Each branch prices the sets that are still uncovered. What a cover costs above the sum of the
//! prices is at least what its offers cost above their worth, so an offer that alone exceeds that
//! allowance is dropped. Every comparison is between integers.

use std::cmp::Reverse;

use selfstab_base::{Budget, FastMap, Limit};

use super::family::{Family, Offer};
use super::prices::{FractionalCover, UNIT};

/// Offers, cut down to be disjoint, that cover `sets` and cost at most `total`.
///
/// `None` means that there are none, unless `branches` has run down to zero.
pub(super) fn cover(
    sets: Family,
    offers: &[Offer],
    total: u64,
    branches: &mut u64,
    budget: &Budget,
) -> Result<Option<Vec<Offer>>, Limit> {
    if sets.is_empty() {
        return Ok(Some(Vec::new()));
    }
    if *branches == 0 {
        return Ok(None);
    }
    *branches -= 1;

    let _memory = budget.reserve(4 * size_of_val(offers) as u64)?;
    let offers = restricted(offers, sets, total);
    let mut cheapest = vec![total + 1; Family::CAPACITY];
    for offer in &offers {
        offer.family.iter().for_each(|set| cheapest[set] = cheapest[set].min(offer.cost));
    }
    if sets.iter().any(|set| cheapest[set] > total) {
        return Ok(None);
    }
    let mut fractional = FractionalCover::new(sets, |set| cheapest[set]);
    let prices = fractional.prices(&offers, budget)?;
    let Some(allowance) = (total * UNIT).checked_sub(sets.worth(&prices)) else { return Ok(None) };

    // The likeliest offers come last, where they are taken from.
    let excess = |offer: &Offer| offer.cost * UNIT - offer.family.worth(&prices);
    let mut ranked: Vec<_> = fractional.shares(offers.len()).into_iter().zip(offers).collect();
    drop(fractional);
    ranked.retain(|(_, offer)| excess(offer) <= allowance);
    ranked
        .sort_by_cached_key(|(share, offer)| (*share, Reverse(excess(offer)), offer.family.len()));
    let mut offers: Vec<Offer> = ranked.into_iter().map(|(_, offer)| offer).collect();

    let mut choices = vec![0_usize; Family::CAPACITY];
    offers.iter().flat_map(|offer| offer.family.iter()).for_each(|set| choices[set] += 1);
    let Some(hardest) = sets.iter().min_by_key(|&set| choices[set]) else { return Ok(None) };
    while let Some(position) = offers.iter().rposition(|offer| offer.family.contains(hardest)) {
        let chosen = offers.remove(position);
        let left = allowance - excess(&chosen);
        let affordable: Vec<Offer> = offers.iter().copied().filter(|o| excess(o) <= left).collect();
        let rest = cover(sets - chosen.family, &affordable, total - chosen.cost, branches, budget)?;
        if let Some(mut found) = rest {
            found.push(chosen);
            return Ok(Some(found));
        }
        if *branches == 0 {
            break;
        }
    }
    Ok(None)
}

/// The offers cut down to `sets`, each family once and at its lowest cost.
fn restricted(offers: &[Offer], sets: Family, total: u64) -> Vec<Offer> {
    let mut cheapest: FastMap<Family, u64> = FastMap::default();
    for offer in offers.iter().filter(|offer| offer.cost <= total) {
        let cost = cheapest.entry(offer.family & sets).or_insert(offer.cost);
        *cost = offer.cost.min(*cost);
    }
    cheapest.remove(&Family::EMPTY);
    cheapest.into_iter().map(|(family, cost)| Offer { family, cost }).collect()
}
