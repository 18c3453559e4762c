//! Rounds a point of a cone to whole numbers, without leaving the face that it is on.
//!
//! Gaussian elimination on the tight rows expresses some columns by the others. Those others are scaled and
//! rounded, and the scale is doubled until the remaining rows are still strict.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use num_integer::Integer;
use selfstab_base::{Budget, Limit};

use crate::cone::Row;

/// A coefficient that counts as 0.
const NOISE: f64 = 1e-9;
const MAX_DENOMINATOR: i64 = 1000;
const MAX_WEIGHT: f64 = (1 << 30) as f64;

type Sum = BTreeMap<usize, f64>;

/// Whole numbers in about the direction of `point`, at which the tight rows are 0 and the others negative.
pub(crate) fn whole(
    rows: &[Row],
    is_tight: &[bool],
    point: &[f64],
    budget: &Budget,
) -> Result<Option<Vec<i32>>, Limit> {
    let tight = rows.iter().zip(is_tight).filter(|it| *it.1).map(|it| it.0);
    let sums = eliminate(tight, point.len(), budget)?;
    let denominator = |value: &f64| {
        (1..=MAX_DENOMINATOR)
            .find(|&it| (value * it as f64 - (value * it as f64).round()).abs() < 1e-6)
    };
    let common = sums
        .iter()
        .flat_map(Sum::values)
        .try_fold(1, |all: i64, it| Some(all.lcm(&denominator(it)?)).filter(|&it| it < 1 << 20));
    let attempt = |scale: f64| {
        let value = |sum: &Sum| {
            sum.iter().map(|(&column, it)| it * (point[column] * scale).round()).sum::<f64>()
        };
        let values = common.map(|common| {
            sums.iter().map(|it| (value(it) * common as f64).round()).collect_vec()
        })?;
        let is_strict = |row: &Row| row.iter().map(|it| it.1 * values[it.0]).sum::<f64>() < 0.0;
        let fits = values.iter().all(|it| it.abs() < MAX_WEIGHT)
            && rows.iter().zip(is_tight).all(|(row, &is_tight)| is_tight || is_strict(row));
        fits.then(|| values.into_iter().map(|it| it as i32).collect())
    };
    Ok((0..20).find_map(|it| attempt(f64::from(1 << it))))
}

/// Each column as a sum of those that `rows` leave free.
fn eliminate<'a>(
    rows: impl Iterator<Item = &'a Row>,
    columns: usize,
    budget: &Budget,
) -> Result<Vec<Sum>, Limit> {
    let mut sums = (0..columns).map(|it| Sum::from([(it, 1.0)])).collect_vec();
    // For a free column, those whose sums have it or have had it.
    let mut users = (0..columns).map(|it| BTreeSet::from([it])).collect_vec();
    for row in rows.sorted_by_key(|it| it.len()) {
        budget.poll()?;
        let mut reduced = Sum::new();
        row.iter().for_each(|&(column, it)| add(&mut reduced, it, &sums[column]));
        // The least coefficient seldom brings a fraction, and few users little work.
        let Some((&pivot, &own)) = reduced
            .iter()
            .min_by_key(|&(&column, it)| ((it.abs() * 64.0) as u64, users[column].len()))
        else {
            continue;
        };
        for user in std::mem::take(&mut users[pivot]) {
            if let Some(&share) = sums[user].get(&pivot) {
                add(&mut sums[user], -share / own, &reduced);
                reduced
                    .keys()
                    .filter(|&&it| it != pivot)
                    .for_each(|&it| _ = users[it].insert(user));
            }
        }
    }
    Ok(sums)
}

fn add(sum: &mut Sum, factor: f64, other: &Sum) {
    for (&column, it) in other {
        let value = sum.remove(&column).unwrap_or(0.0) + factor * it;
        sum.extend((value.abs() > NOISE).then_some((column, value)));
    }
}
