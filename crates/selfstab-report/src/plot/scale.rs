//! A linear or a logarithmic scale, with round numbers as its ticks.

use itertools::Itertools;

/// A value's *position* is the value itself, or its logarithm to base 10.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// The positions at its ends.
    pub ends: (f64, f64),
    is_log: bool,
    /// Whether its ticks are whole numbers.
    is_whole: bool,
}

impl Scale {
    /// A horizontal one for `values`, with some air on both sides.
    pub fn across(values: impl Iterator<Item = f64>, is_log: bool) -> Self {
        let scale = Self::over(values, is_log);
        let (left, right) = scale.ends;
        let air =
            ((right - left) * 0.04).max(if is_log { 0.03 } else { 0.4 }).max(right.abs() * 1e-12);
        Self { ends: (left - air, right + air), ..scale }
    }

    /// A vertical one. A linear one includes 0 and 1, and a logarithmic one spans a factor of 2 at least.
    pub fn upward(values: impl Iterator<Item = f64>, is_log: bool) -> Self {
        let scale = Self::over(values.chain([0.0, 1.0].into_iter().filter(|_| !is_log)), is_log);
        let (low, high) = scale.ends;
        let air = (high - low) * 0.08;
        let ends = match is_log {
            true => (low - air.max(0.15 - air), high + air.max(0.15 - air)),
            false => (low, high + air),
        };
        Self { ends, ..scale }
    }

    fn over(values: impl Iterator<Item = f64>, is_log: bool) -> Self {
        let values = values.collect_vec();
        let is_whole = values.iter().all(|value| value.fract() == 0.0);
        let scale = Self { ends: (0.0, 0.0), is_log, is_whole };
        let positions = values.into_iter().filter_map(|value| scale.position(value));
        Self { ends: positions.minmax().into_option().unwrap_or_default(), ..scale }
    }

    /// Where `value` is. A logarithmic scale has no place for one that is not positive.
    pub fn position(&self, value: f64) -> Option<f64> {
        if self.is_log { (value > 0.0).then(|| value.log10()) } else { Some(value) }
    }

    /// At most about `most` ticks, each with its position and its label.
    pub fn ticks(&self, most: f64) -> Vec<(f64, String)> {
        let ((low, high), most) = (self.ends, most.max(2.0));
        let values = if !self.is_log {
            self.multiples(low, high, most)
        } else if high - low < 0.7 {
            // Ticks that are evenly apart in value crowd towards the high end.
            self.multiples(10_f64.powf(low), 10_f64.powf(high), most * 0.6)
        } else {
            let within = |digits: &[u8], stride: i32| {
                let powers =
                    (low.floor() as i32..=high.ceil() as i32).filter(|power| power % stride == 0);
                let values = powers
                    .cartesian_product(digits)
                    .map(|(power, &digit)| decimal(digit.into(), power));
                values.filter(|value| (low..=high).contains(&value.log10())).collect_vec()
            };
            let decades = high - low;
            match most / decades {
                6.0.. => within(&[1, 2, 3, 5], 1),
                3.0.. => within(&[1, 2, 5], 1),
                2.0.. => within(&[1, 3], 1),
                _ => within(&[1], (decades / most).ceil() as i32),
            }
        };
        let values = values.into_iter().filter(|value| !self.is_whole || value.fract() == 0.0);
        values.filter_map(|value| Some((self.position(value)?, written(value)))).collect()
    }

    /// The multiples, between two values, of the least round number that fits at most `most` times.
    fn multiples(&self, low: f64, high: f64, most: f64) -> Vec<f64> {
        let powers = if self.is_whole { 0..20 } else { -12..20 };
        let mut round = powers.cartesian_product([1, 2, 5]);
        let step =
            round.find(|&(power, digit)| decimal(digit, power) * most.max(2.0) >= high - low);
        let Some((power, digit)) = step else { return Vec::new() };
        let step = decimal(digit, power);
        let multiples = (low / step).ceil() as i128..=(high / step).floor() as i128;
        multiples.map(|multiple| decimal(multiple * digit, power)).collect()
    }
}

/// `digits` times 10 to the `power`, as the float that prints so.
fn decimal(digits: i128, power: i32) -> f64 {
    format!("{digits}e{power}").parse().unwrap_or_default()
}

/// A round number, in powers of ten where it is a long one of a single digit.
fn written(value: f64) -> String {
    let (plain, scientific) = (value.to_string(), format!("{value:e}"));
    match scientific.split_once('e') {
        Some((digit, power)) if plain.len() > 6 && digit.len() == 1 && value > 1.0 => {
            let raised = |digit: char| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit.to_digit(10)? as usize);
            let factor = if digit == "1" { String::new() } else { format!("{digit}×") };
            format!("{factor}10{}", String::from_iter(power.chars().filter_map(raised)))
        }
        _ => plain.replace('-', "−"),
    }
}

#[test]
fn ticks_are_round() {
    let labels = |values: &[f64], is_log, most| {
        let ticks = Scale::upward(values.iter().copied(), is_log).ticks(most);
        ticks.into_iter().map(|(_, label)| label).join(" ")
    };
    assert_eq!(labels(&[3.0, 87.0], false, 6.0), "0 20 40 60 80");
    assert_eq!(labels(&[0.35], false, 6.0), "0 0.2 0.4 0.6 0.8 1");
    assert_eq!(labels(&[0.0, 2.0, 150.0], true, 8.0), "2 5 10 20 50 100 200");
    assert_eq!(labels(&[1.0, 1e8], true, 5.0), "1 100 10000 10⁶ 10⁸");
    assert_eq!(labels(&[17.0, 20.0], true, 10.0), "15 20 25");
}
