//! Fits a formula exactly to whole numbers: a polynomial, its floor, or one for each parity.
//!
//! Each is a quasi-polynomial: its coefficients depend on n modulo a period. A *form* says which of
//! them may. It is solved in fractions on as many of the first points as it has unknowns, and counts
//! only if it then gives all later ones. Of those that do, the best confirmed is taken.

use itertools::{Itertools, iproduct};
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};
use selfstab_lang::Formula;

const MAX_DEGREE: usize = 4;
const MAX_PERIOD: usize = 6;
const LEAST_CONFIRMED: usize = 3;
/// Small instances often follow no rule, so this many first points may be left out.
const MAX_IRREGULAR: usize = 4;

/// A formula that gives every point from some first one on.
pub(super) struct Fit {
    pub text: String,
    pub from: i64,
    pub fitted: usize,
    pub confirmed: usize,
}

/// The coefficients, from the constant one up.
type Polynomial = Vec<BigRational>;

#[derive(Clone, Copy)]
struct Form {
    degree: usize,
    period: usize,
    /// How many of the lowest coefficients depend on the residue.
    periodic: usize,
}

/// The best formula in `name` for `points`, which are sorted.
pub(super) fn formula(points: &[(i64, i64)], name: &str) -> Option<Fit> {
    let floors = iproduct!(0..=MAX_DEGREE, 1..=MAX_PERIOD).map(|(degree, period)| Form {
        degree,
        period,
        periodic: 1,
    });
    let parities = (1..=MAX_DEGREE).flat_map(|degree| {
        (2..=degree + 1).map(move |periodic| Form { degree, period: 2, periodic })
    });
    let fits =
        iproduct!(floors.chain(parities), 0..=MAX_IRREGULAR).filter_map(|(form, skipped)| {
            let (points, fitted) = (points.get(skipped..)?, form.unknowns());
            // Leaving points out is a choice too, so each must be paid for with a confirmation.
            let needed = LEAST_CONFIRMED.max(form.period).max(skipped + 2);
            let confirmed = points.len().checked_sub(fitted).filter(|&spare| spare >= needed)?;
            let text = written(&form.solve(&points[..fitted])?, name);
            let formula = Formula::parse(&text, None).ok()?;
            let gives = |&(n, value): &(i64, i64)| {
                formula.eval(&[(name.to_owned(), n)].into()) == Ok(value)
            };
            points.iter().all(gives).then(|| Fit { text, from: points[0].0, fitted, confirmed })
        });
    fits.min_by_key(|fit| (std::cmp::Reverse(fit.confirmed), fit.from, fit.text.len()))
}

impl Form {
    fn unknowns(self) -> usize {
        self.periodic * self.period + self.degree + 1 - self.periodic
    }

    /// The unknown that is the coefficient of this power, for n with this residue.
    fn unknown(self, power: usize, residue: usize) -> usize {
        match power.checked_sub(self.periodic) {
            None => power * self.period + residue,
            Some(above) => self.periodic * self.period + above,
        }
    }

    /// The polynomial for each residue, if exactly one passes through `points`.
    fn solve(self, points: &[(i64, i64)]) -> Option<Vec<Polynomial>> {
        let size = points.len();
        let equation = |&(n, value): &(i64, i64)| {
            let mut row = vec![BigRational::zero(); size + 1];
            for power in 0..=self.degree {
                let residue = n.rem_euclid(self.period as i64) as usize;
                row[self.unknown(power, residue)] = BigInt::from(n).pow(power as u32).into();
            }
            row[size] = BigInt::from(value).into();
            row
        };
        let mut rows = points.iter().map(equation).collect_vec();
        for column in 0..size {
            let found = (column..size).find(|&row| !rows[row][column].is_zero())?;
            let pivot = rows[found].iter().map(|entry| entry / &rows[found][column]).collect_vec();
            rows.swap(column, found);
            for row in &mut rows {
                let factor = row[column].clone();
                row.iter_mut().zip(&pivot).for_each(|(entry, it)| *entry -= &factor * it);
            }
            rows[column] = pivot;
        }
        let polynomial = |residue| {
            (0..=self.degree)
                .map(|power| rows[self.unknown(power, residue)][size].clone())
                .collect()
        };
        Some((0..self.period).map(polynomial).collect())
    }
}

/// The polynomials for the residues as one floor if they are one, and else as cases.
fn written(cases: &[Polynomial], name: &str) -> String {
    let constants = || cases.iter().map(|case| &case[0]);
    let (least, most) = constants().minmax().into_option().expect("there is a residue");
    if cases.iter().map(|case| &case[1..]).all_equal() && most - least < BigRational::one() {
        // Any constant from the greatest up to the least plus 1 has the same floors.
        let serves_zero = !most.is_positive() && (least + BigRational::one()).is_positive();
        let constant = if serves_zero { BigRational::zero() } else { most.clone() };
        return floor(&[&[constant], &cases[0][1..]].concat(), name);
    }
    let case = |(residue, it): (usize, &Polynomial)| match cases.len() {
        period if residue + 1 < period => {
            format!("if {name} mod {period} == {residue} then {}", floor(it, name))
        }
        _ => floor(it, name),
    };
    cases.iter().enumerate().map(case).join(" else ")
}

/// Such as `3*n*(n - 2) div 4`.
fn floor(polynomial: &[BigRational], name: &str) -> String {
    let divisor = polynomial.iter().fold(BigInt::one(), |all, it| all.lcm(it.denom()));
    let whole =
        polynomial.iter().map(|coefficient| (coefficient * &divisor).to_integer()).collect_vec();
    let Some(lowest) = whole.iter().position(|coefficient| !coefficient.is_zero()) else {
        return "0".to_owned();
    };
    let is_sum = whole.iter().filter(|coefficient| !coefficient.is_zero()).count() > 1;
    let factor = if is_sum && lowest > 0 {
        whole.iter().fold(BigInt::zero(), |all, it| all.gcd(it))
    } else {
        BigInt::one()
    };
    let product = |coefficient: BigInt, power: usize| {
        let number = (!coefficient.is_one() || power == 0).then(|| coefficient.to_string());
        number.into_iter().chain(vec![name.to_owned(); power]).join("*")
    };
    let lowest = if is_sum { lowest } else { 0 };
    let terms = whole.iter().enumerate().rev().filter(|(_, it)| !it.is_zero());
    let sum = terms
        .map(|(power, it)| product(it / &factor, power - lowest))
        .join(" + ")
        .replace("-1*", "-")
        .replace("+ -", "- ");
    let dividend = match lowest {
        0 if divisor.is_one() || !is_sum => sum,
        0 => format!("({sum})"),
        _ => format!("{}*({sum})", product(factor, lowest)),
    };
    if divisor.is_one() { dividend } else { format!("{dividend} div {divisor}") }
}

#[test]
fn formulas_are_found_only_where_further_points_confirm_them() {
    let found = |last, value: fn(i64) -> i64| {
        let fit = formula(&(3..=last).map(|n| (n, value(n))).collect_vec(), "n")?;
        Some((fit.text, fit.from, fit.fitted, fit.confirmed))
    };
    let is = |text: &str, from, fitted, confirmed| Some((text.to_owned(), from, fitted, confirmed));
    assert_eq!(found(7, |n| 3 * n - 4), is("3*n - 4", 3, 2, 3));
    assert_eq!(found(6, |n| 3 * n - 4), None);
    assert_eq!(found(9, |n| 3 * n * (n - 2) / 4), is("3*n*(n - 2) div 4", 3, 4, 3));
    assert_eq!(found(12, |n| (n + 1) / 3), is("(n + 1) div 3", 3, 4, 6));
    assert_eq!(found(9, |n| if n < 5 { 0 } else { 7 }), is("7", 5, 1, 4));
    assert_eq!(
        found(9, |n| if n % 2 == 0 { n } else { 2 * n + 1 }),
        is("if n mod 2 == 0 then n else 2*n + 1", 3, 4, 3)
    );
    assert_eq!(found(20, |n| 1 << n), None);
}
