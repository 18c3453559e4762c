//! The dual simplex method in integers, for inequalities that arrive one at a time.
//!
//! It keeps the lexicographically least point that satisfies the inequalities seen so far, as the
//! apex of a cone with one tight inequality for each variable.
//!
//! Invariant: the apex is `apex / scale`; ray j raises the left side of tight inequality j by
//! `scale` and keeps the others tight; every ray is lexicographically positive. So each pivot
//! raises the apex, and none is repeated. `scale` is the determinant of the tight inequalities,
//! which makes every division exact (Bareiss).

use selfstab_base::Limit;

use crate::{Set, TokenType};

/// An inequality over the supply, which is variable 0, and the demands of some processes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Inequality {
    /// The set demands at least one more than the supply.
    Blocks(Set),
    /// The set demands at most the supply.
    Admits(Set),
    /// A variable is at least a number.
    AtLeast(usize, i64),
    /// A variable is at most a number.
    AtMost(usize, i64),
}

/// Inequalities with positive multipliers, whose sum says that zero is positive.
pub(crate) type Contradiction = Vec<(Inequality, u64)>;

const TOO_LARGE: Limit = Limit::Size("the labels need numbers above 2^53");

#[derive(Clone)]
pub(crate) struct Simplex {
    /// The variable of each process that has one.
    variable: [u8; Set::CAPACITY],
    tight: Vec<Inequality>,
    apex: Vec<i64>,
    /// One after another, each as long as the apex.
    rays: Vec<i64>,
    scale: i64,
}

impl Simplex {
    /// Starts at the origin, with a variable for the supply and then one for each of `processes`.
    pub(crate) fn new(processes: Set) -> Self {
        let mut variable = [0; Set::CAPACITY];
        for (process, number) in processes.iter().zip(1..=u8::MAX) {
            variable[process] = number;
        }
        let size = processes.len() + 1;
        let tight = (0..size).map(|variable| Inequality::AtLeast(variable, 0)).collect();
        let rays = (0..size * size).map(|cell| i64::from(cell % (size + 1) == 0)).collect();
        Self { variable, tight, apex: vec![0; size], rays, scale: 1 }
    }

    /// The numerators of the point.
    pub(crate) fn apex(&self) -> &[i64] {
        &self.apex
    }

    /// Their common denominator.
    pub(crate) fn scale(&self) -> i64 {
        self.scale
    }

    /// The tight inequalities that alone force the supply to be as large as it is.
    pub(crate) fn binding(&self) -> impl Iterator<Item = Inequality> {
        let rays = self.rays.chunks_exact(self.apex.len());
        self.tight.iter().zip(rays).filter(|(_, ray)| ray[0] > 0).map(|(&tight, _)| tight)
    }

    /// By how much the point satisfies `inequality`, times the scale; negative if it does not.
    pub(crate) fn slack(&self, inequality: Inequality) -> i128 {
        let right_side = match inequality {
            Inequality::Blocks(_) => 1,
            Inequality::Admits(_) => 0,
            Inequality::AtLeast(_, bound) => bound,
            Inequality::AtMost(_, bound) => -bound,
        };
        i128::from(self.left_side(inequality, &self.apex))
            - i128::from(right_side) * i128::from(self.scale)
    }

    /// The left side at `vector`, with the inequality written as "left is at least right".
    fn left_side(&self, inequality: Inequality, vector: &[i64]) -> i64 {
        let demand =
            |set: Set| set.iter().map(|p| vector[usize::from(self.variable[p])]).sum::<i64>();
        match inequality {
            Inequality::Blocks(set) => demand(set) - vector[0],
            Inequality::Admits(set) => vector[0] - demand(set),
            Inequality::AtLeast(variable, _) => vector[variable],
            Inequality::AtMost(variable, _) => -vector[variable],
        }
    }

    /// Makes tight an inequality that the point violates, or shows that no point satisfies it.
    pub(crate) fn pivot(&mut self, violated: Inequality) -> Result<Option<Contradiction>, Limit> {
        let size = self.apex.len();
        let gains: Vec<i64> =
            self.rays.chunks_exact(size).map(|ray| self.left_side(violated, ray)).collect();
        let ray = |index: usize| &self.rays[index * size..][..size];
        let times = |index, factor: i64| ray(index).iter().map(move |&x| wide(x, factor));
        let cheapest = (0..size)
            .filter(|&index| gains[index] > 0)
            .min_by(|&a, &b| times(a, gains[b]).cmp(times(b, gains[a])));
        let Some(leaving) = cheapest else {
            let used = self.tight.iter().zip(gains).filter(|&(_, gain)| gain < 0);
            let used = used.map(|(&tight, gain)| (tight, gain.unsigned_abs()));
            return Ok(Some(used.chain([(violated, self.scale.unsigned_abs())]).collect()));
        };

        let (along, scale, new_scale) = (ray(leaving).to_vec(), self.scale, gains[leaving]);
        let slack = i64::try_from(self.slack(violated)).map_err(|_| TOO_LARGE)?;
        let eliminate = |vector: &mut [i64], gain: i64| -> Result<(), Limit> {
            if gain != 0 || new_scale != scale {
                for (entry, &step) in vector.iter_mut().zip(&along) {
                    *entry = divide(wide(*entry, new_scale) - wide(step, gain), scale)?;
                }
            }
            Ok(())
        };
        eliminate(&mut self.apex, slack)?;
        for (index, ray) in self.rays.chunks_exact_mut(size).enumerate() {
            if index != leaving {
                eliminate(ray, gains[index])?;
            }
        }
        self.scale = divide(new_scale.into(), 1)?;
        self.tight[leaving] = violated;
        Ok(None)
    }
}

fn wide(a: i64, b: i64) -> i128 {
    i128::from(a) * i128::from(b)
}

/// An exact quotient, small enough that a sum over all variables cannot overflow.
fn divide(product: i128, scale: i64) -> Result<i64, Limit> {
    let quotient = if scale == 1 { product } else { product / i128::from(scale) };
    if quotient.unsigned_abs() > TokenType::MAX_COPIES.into() {
        return Err(TOO_LARGE);
    }
    Ok(quotient as i64)
}
