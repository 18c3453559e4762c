//! Solves linear equations in fractions, by p-adic lifting (after Dixon).
//!
//! The matrix is factored once, modulo a prime. That gives the solution's digits in base p, one at a
//! time, and fractions are guessed from them until they satisfy every equation exactly.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};
use selfstab_base::{Budget, Limit};

/// With coefficients whose sizes add up to a few times this, every remainder fits in 128 bits.
pub(super) const MAX_COEFFICIENT: u128 = 1 << 80;

/// The greatest primes below 2³¹.
const PRIMES: [u64; 4] = [2_147_483_647, 2_147_483_629, 2_147_483_587, 2_147_483_579];

/// The most operations that the lifting may take.
const MAX_WORK: usize = 1 << 34;

pub(super) struct Equation {
    /// Unknowns, which may repeat, with their coefficients.
    pub terms: Vec<(usize, i128)>,
    pub right: i128,
}

/// The numerators of the solution, and their common denominator. No leading minor may be 0.
pub(super) fn solve(
    equations: &[Equation],
    budget: &Budget,
) -> Result<(Vec<BigInt>, BigInt), Limit> {
    let _memory = budget.reserve(8 * (equations.len() * equations.len()) as u64)?;
    let factors =
        PRIMES.iter().find_map(|&prime| Factors::new(equations, prime, budget).transpose());
    let factors = factors.unwrap_or(Err(Limit::Size(
        "the equations are singular modulo each prime that was tried",
    )))?;
    let work = factors.rows.iter().map(|it| it.lower.len() + it.upper.len() + 64).sum::<usize>();
    let mut rest = Vec::from_iter(equations.iter().map(|it| it.right));
    let (mut residues, mut modulus) = (vec![BigInt::ZERO; equations.len()], BigInt::from(1));
    for digits in (1..).take_while(|it| it * (work + it * equations.len()) <= MAX_WORK) {
        budget.progress("lifting", digits as u64, None)?;
        let next = factors.solve(&rest);
        for (rest, equation) in rest.iter_mut().zip(equations) {
            let used: i128 = equation
                .terms
                .iter()
                .map(|&(it, coefficient)| coefficient * i128::from(next[it]))
                .sum();
            *rest = (*rest - used) / i128::from(factors.prime);
        }
        residues.iter_mut().zip(next).for_each(|(residue, digit)| *residue += &modulus * digit);
        modulus *= factors.prime;
        let holds = |(values, scale): &(Vec<BigInt>, BigInt)| {
            equations.iter().all(|it| {
                it.terms.iter().map(|&(at, coefficient)| &values[at] * coefficient).sum::<BigInt>()
                    == scale * it.right
            })
        };
        if let Some(found) =
            digits.is_power_of_two().then(|| fractions(&residues, &modulus)).flatten().filter(holds)
        {
            return Ok(found);
        }
    }
    Err(Limit::Size("the fraction has too many digits"))
}

/// Small fractions that have these `residues`, over one denominator, by Euclid's algorithm.
fn fractions(residues: &[BigInt], modulus: &BigInt) -> Option<(Vec<BigInt>, BigInt)> {
    let (bound, mut scale) = ((modulus / 2_u8).sqrt(), BigInt::from(1));
    for residue in residues {
        let (mut before, mut now) =
            ((modulus.clone(), BigInt::ZERO), (residue * &scale % modulus, BigInt::from(1)));
        while now.0 > bound {
            let (quotient, remainder) = before.0.div_rem(&now.0);
            let next = (remainder, before.1 - quotient * &now.1);
            before = std::mem::replace(&mut now, next);
        }
        scale = Some(scale * now.1.abs()).filter(|it| *it <= bound && !it.is_zero())?;
    }
    Some((residues.iter().map(|it| it * &scale % modulus).collect(), scale))
}

/// The matrix as L times U, modulo a prime.
struct Factors {
    prime: u64,
    rows: Vec<FactorRow>,
}

/// The entries of one row that are not 0, by column. U has 1 on its diagonal.
struct FactorRow {
    lower: Vec<(u32, u32)>,
    /// That of L's diagonal entry.
    inverse: u64,
    upper: Vec<(u32, u32)>,
}

impl Factors {
    /// `None` if `prime` divides a leading minor.
    fn new(equations: &[Equation], prime: u64, budget: &Budget) -> Result<Option<Self>, Limit> {
        let mut rows: Vec<FactorRow> = Vec::new();
        for equation in equations {
            budget.progress("factoring", rows.len() as u64, Some(equations.len() as u64))?;
            // Sums of products are reduced only when they are read.
            let (mut row, mut lower) = (vec![0_u128; equations.len()], Vec::new());
            equation
                .terms
                .iter()
                .for_each(|&(at, it)| row[at] += it.rem_euclid(prime.into()) as u128);
            let reduced = |sum: u128| (sum % u128::from(prime)) as u64;
            for (column, earlier) in rows.iter().enumerate() {
                let entry = reduced(row[column]);
                if entry != 0 {
                    lower.push((column as u32, entry as u32));
                    earlier.upper.iter().for_each(|&(at, it)| {
                        row[at as usize] += u128::from((prime - entry) * u64::from(it))
                    });
                }
            }
            let pivot = (reduced(row[rows.len()]) as i64).extended_gcd(&(prime as i64));
            if pivot.gcd != 1 {
                return Ok(None);
            }
            let inverse = pivot.x.rem_euclid(prime as i64) as u64;
            let upper = (rows.len() + 1..row.len())
                .map(|at| (at as u32, (reduced(row[at]) * inverse % prime) as u32));
            rows.push(FactorRow { lower, inverse, upper: upper.filter(|it| it.1 != 0).collect() });
        }
        Ok(Some(Self { prime, rows }))
    }

    /// The solution for this `right` side, modulo the prime.
    fn solve(&self, right: &[i128]) -> Vec<u64> {
        let less = |value: i128, entries: &[(u32, u32)], known: &[u64]| {
            let sum: i128 = entries
                .iter()
                .map(|&(at, it)| i128::from(u64::from(it) * known[at as usize]))
                .sum();
            (value - sum).rem_euclid(self.prime.into()) as u64
        };
        let mut found = Vec::new();
        for (row, &right) in self.rows.iter().zip(right) {
            found.push(less(right, &row.lower, &found) * row.inverse % self.prime);
        }
        for (at, row) in self.rows.iter().enumerate().rev() {
            found[at] = less(found[at].into(), &row.upper, &found);
        }
        found
    }
}
