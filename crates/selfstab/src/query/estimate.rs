//! An expected time or a probability, as an interval in decimals that provably holds it.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::BigInt;
use num_rational::BigRational;
use selfstab_engine::chance::Bracket;
use serde::{Deserialize, Serialize};

use crate::query::time::Word;

/// Up to so many significant digits survive being a float.
const MAX_DIGITS: i32 = 15;

/// A longer fraction is shown to people only where it has a line of its own.
const SHORT: usize = 24;

/// A number that is proved to lie between [`low`](Self::low) and [`high`](Self::high), rounding included.
/// It displays as its fraction if that is known and short, and otherwise as `low..high`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Estimate(pub(crate) EstimateRecord);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum EstimateRecord {
    Between {
        low: f64,
        high: f64,
        exact: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
    Word(Word),
}

/// Its floats are finite.
impl Eq for EstimateRecord {}

impl Estimate {
    /// What the value is at least. It is infinite if the value is [unbounded](Self::is_unbounded).
    pub fn low(&self) -> f64 {
        self.0.ends()[0]
    }

    /// What the value is at most.
    pub fn high(&self) -> f64 {
        self.0.ends()[1]
    }

    /// Whether fair demons can make the expected time as large as they like.
    pub fn is_unbounded(&self) -> bool {
        matches!(self.0, EstimateRecord::Word(_))
    }

    /// The value in lowest terms, such as `48/7` or `10`, if that was asked for and found.
    pub fn exact(&self) -> Option<&str> {
        let EstimateRecord::Between { exact, .. } = &self.0 else { return None };
        exact.as_deref()
    }

    /// Why it lacks the fraction, or the precision, that was asked for.
    pub fn reason(&self) -> Option<&str> {
        let EstimateRecord::Between { reason, .. } = &self.0 else { return None };
        reason.as_deref()
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.exact() {
            _ if self.is_unbounded() => out.write_str("unbounded"),
            Some(exact) if exact.len() <= SHORT => out.write_str(exact),
            _ => write!(out, "{}..{}", self.low(), self.high()),
        }
    }
}

/// The closest that `estimate` is known, as fractions, unless it is unbounded.
pub fn enclosure(estimate: &Estimate) -> Option<[BigRational; 2]> {
    estimate.0.enclosure()
}

impl EstimateRecord {
    /// `found`, rounded outward to a little more than the `precision`. `None` is unbounded.
    pub fn new(found: Option<&Bracket>, precision: f64) -> Self {
        let Some(Bracket { bounds, exact, .. }) = found else { return Self::Word(Word::Unbounded) };
        let fraction = exact.as_ref().and_then(|it| it.as_ref().ok());
        let digits = ((-precision.log10()).ceil() as i32 + 2).min(MAX_DIGITS);
        let [low, high] = [(bounds[0], -1), (bounds[1], 1)].map(|(end, outward)| {
            let exact_end =
                fraction.cloned().or_else(|| BigRational::from_float(end)).unwrap_or_default();
            rounded(&exact_end, digits - 1 - end.max(1e-290).log10().floor() as i32, outward)
        });
        let reason = match exact {
            Some(Err(limit)) => Some(format!("there is no fraction, because {limit}")),
            _ => (high - low > precision * high)
                .then(|| "floating point gives no narrower interval".to_owned()),
        };
        Self::Between { low, high, exact: fraction.map(ToString::to_string), reason }
    }

    fn ends(&self) -> [f64; 2] {
        if let Self::Between { low, high, .. } = *self { [low, high] } else { [f64::INFINITY; 2] }
    }

    fn enclosure(&self) -> Option<[BigRational; 2]> {
        match self {
            Self::Between { exact: Some(exact), .. } => {
                exact.parse().ok().map(|it: BigRational| [it.clone(), it])
            }
            _ => Some([
                BigRational::from_float(self.ends()[0])?,
                BigRational::from_float(self.ends()[1])?,
            ]),
        }
    }

    /// Becomes an estimate of the worse of two values, the one that compares as `worse` to the other. It
    /// tells whether `other` is then the one whose own value is sure to lie in it.
    pub fn take_worse(&mut self, other: Self, worse: Ordering) -> bool {
        let (Some(own), Some(theirs)) = (self.enclosure(), other.enclosure()) else {
            let takes = self.enclosure().is_some();
            takes.then(|| *self = other);
            return takes;
        };
        let (mild, severe) = if worse == Ordering::Greater { (0, 1) } else { (1, 0) };
        let takes = theirs[mild].cmp(&own[mild]) == worse;
        let (kept, rival) = if takes { (theirs, own) } else { (own, theirs) };
        let rival_record = if takes { std::mem::replace(self, other) } else { other };
        if let (
            true,
            Self::Between { low, high, exact, reason },
            Self::Between { reason: theirs, .. },
        ) = (rival[severe].cmp(&kept[mild]) == worse, &mut *self, &rival_record)
        {
            let [rival_low, rival_high] = rival_record.ends();
            if worse == Ordering::Greater {
                *high = high.max(rival_high)
            } else {
                *low = low.min(rival_low)
            }
            (*exact, *reason) = (None, reason.take().or(theirs.clone()));
        }
        takes
    }
}

/// The nearest number of so many decimal `places` that lies `outward` of `value`, both as it is written and as a float.
fn rounded(value: &BigRational, places: i32, outward: i8) -> f64 {
    let scaled = value * BigRational::from_integer(10.into()).pow(places);
    let nearest = if outward < 0 { scaled.floor() } else { scaled.ceil() }.to_integer();
    let float = |digits: BigInt| format!("{digits}e{}", -places).parse::<f64>().unwrap_or(f64::NAN);
    let is_inward =
        |it: f64| BigRational::from_float(it).is_some_and(|it| it.cmp(value) as i8 == -outward);
    Some(float(nearest.clone()))
        .filter(|&it| !is_inward(it))
        .unwrap_or_else(|| float(nearest + outward))
}

#[test]
fn an_end_stays_outside_as_a_decimal_and_as_a_float() {
    let ends = |text: &str| [-1, 1].map(|outward| rounded(&text.parse().unwrap(), 3, outward));
    assert_eq!([ends("48/7"), ends("2"), ends("0")], [[6.857, 6.858], [2.0, 2.0], [0.0, 0.0]]);
    // The float nearest to a tenth is above it, and that nearest to three tenths below.
    assert_eq!([ends("1/10"), ends("3/10")], [[0.099, 0.1], [0.3, 0.301]]);
}
