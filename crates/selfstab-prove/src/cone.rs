//! Finds a point x with Ax ≤ 0 at which as many rows as possible are strict, by least squares (after Han).
//!
//! Ask for Ax ≤ −1, and minimise the sum of the squared excesses y. At the minimum, y ≥ 0 and Aᵀy = 0, so every
//! row with an excess is 0 on the whole cone. Those rows are then asked to be 0 instead, and the others again to be at
//! most −1, until nothing is in excess. These programs are so degenerate that a simplex method takes far longer.

use itertools::{Itertools, izip};
use selfstab_base::{Budget, Limit};

/// The [work](selfstab_base::Work) of one step of the search, for each entry of the rows.
const WORK_PER_ENTRY: u64 = 3;

/// Columns with their coefficients.
pub(crate) type Row = Vec<(usize, f64)>;

/// The excess that counts as none, and the slope, against the excess, that counts as a minimum.
const FEASIBLE: f64 = 1e-6;
const FLAT: f64 = 1e-4;

/// A row is taken to be tight if its excess is at least this share of the greatest.
const CLEAR: f64 = 0.01;

/// The most steps of one minimisation, and the most minimisations.
const MAX_STEPS: usize = 20_000;
const MAX_ROUNDS: usize = 60;

pub(crate) struct Cone {
    /// The rows, end to end, and where each ends.
    entries: Vec<(u32, f32)>,
    ends: Vec<usize>,
    /// The reciprocal of each column's number of entries.
    scales: Vec<f64>,
    /// Which rows are taken to be 0 on the whole cone.
    pub is_tight: Vec<bool>,
    pub point: Vec<f64>,
}

impl Cone {
    pub fn new(rows: &[Row], columns: usize) -> Self {
        let mut counts = vec![0.0_f64; columns];
        rows.iter().flatten().for_each(|it| counts[it.0] += 1.0);
        Self {
            entries: rows.iter().flatten().map(|it| (it.0 as u32, it.1 as f32)).collect(),
            ends: [0]
                .into_iter()
                .chain(rows.iter().map(Vec::len))
                .scan(0, |end, it| {
                    *end += it;
                    Some(*end)
                })
                .collect(),
            scales: counts.iter().map(|it| it.max(1.0).recip()).collect(),
            is_tight: rows.iter().map(Vec::is_empty).collect(),
            point: vec![0.0; columns],
        }
    }

    /// Whether it finds a point at which the tight rows are 0, all others at most −1, and some of the first `wanted` among those.
    pub fn find_interior(&mut self, wanted: usize, budget: &Budget) -> Result<bool, Limit> {
        for _ in 0..MAX_ROUNDS {
            if self.is_tight[..wanted].iter().all(|&it| it) {
                break;
            }
            let excess = self.minimise(budget)?;
            let greatest = izip!(&excess, &self.is_tight)
                .filter(|it| !it.1)
                .fold(0.0, |most, it| it.0.max(most));
            if greatest <= FEASIBLE {
                return Ok(true);
            }
            izip!(&mut self.is_tight, excess)
                .for_each(|(is_tight, excess)| *is_tight |= excess >= CLEAR * greatest);
        }
        Ok(false)
    }

    /// Moves the point by conjugate gradients, and gives the excess of each row.
    fn minimise(&mut self, budget: &Budget) -> Result<Vec<f64>, Limit> {
        let floors =
            self.is_tight.iter().map(|&it| if it { f64::NEG_INFINITY } else { 0.0 }).collect_vec();
        let mut values = izip!(self.times(&self.point), &self.is_tight)
            .map(|(it, &is_tight)| it + f64::from(!is_tight))
            .collect_vec();
        let (mut direction, mut last) =
            (vec![0.0; self.point.len()], (vec![0.0; self.point.len()], f64::INFINITY));
        let mut steps = 0;
        loop {
            budget.spend(WORK_PER_ENTRY * (self.entries.len() + 4 * values.len()) as u64)?;
            let excess =
                izip!(&values, &floors).map(|(value, floor)| value.max(*floor)).collect_vec();
            let gradient = self.transposed_times(&excess);
            let scaled = izip!(&gradient, &self.scales).map(|(it, scale)| it * scale).collect_vec();
            let (slope, size) = (dot(&gradient, &scaled), dot(&excess, &excess));
            if steps == MAX_STEPS || size <= FEASIBLE * FEASIBLE || slope <= FLAT * FLAT * size {
                return Ok(excess);
            }
            // Polak and Ribière's rule.
            let kept = ((slope - dot(&last.0, &scaled)) / last.1).max(0.0);
            izip!(&mut direction, &scaled).for_each(|(it, scaled)| *it = kept * *it - scaled);
            let along = self.times(&direction);
            let length = best_length(&values, &along, &floors);
            izip!(&mut self.point, &direction).for_each(|(it, by)| *it += length * by);
            izip!(&mut values, along).for_each(|(it, by)| *it += length * by);
            (last, steps) = ((gradient, slope), steps + 1);
        }
    }

    fn rows(&self) -> impl Iterator<Item = &[(u32, f32)]> {
        self.ends.windows(2).map(|it| &self.entries[it[0]..it[1]])
    }

    fn times(&self, vector: &[f64]) -> Vec<f64> {
        self.rows()
            .map(|row| {
                row.iter().map(|&(column, it)| f64::from(it) * vector[column as usize]).sum()
            })
            .collect()
    }

    fn transposed_times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.point.len()];
        for (row, value) in izip!(self.rows(), vector) {
            row.iter().for_each(|&(column, it)| product[column as usize] += f64::from(it) * value);
        }
        product
    }
}

/// How far to go `along`, by Newton's method. The sum of squares is quadratic between the changes of sign.
fn best_length(values: &[f64], along: &[f64], floors: &[f64]) -> f64 {
    let mut length = 0.0;
    for _ in 0..3 {
        let (mut slope, mut curvature) = (0.0, f64::MIN_POSITIVE);
        for (value, by, floor) in izip!(values, along, floors) {
            let (value, counts) = (value + length * by, f64::from(value + length * by > *floor));
            (slope, curvature) = (slope + counts * value * by, curvature + counts * by * by);
        }
        length -= slope / curvature;
    }
    length
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    izip!(one, other).map(|(one, other)| one * other).sum()
}
