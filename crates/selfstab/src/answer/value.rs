//! What is known of one quantity: a whole number, an interval that provably holds it, or bounds.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::BigInt;
use num_rational::BigRational;
use selfstab_engine::chance::Bracket;
use selfstab_lang::enclosure::{between, whole};
use serde::{Deserialize, Serialize};

/// Up to so many significant digits survive being a float.
const MAX_DIGITS: i32 = 15;

/// A longer fraction is shown to people only where it has a line of its own.
const SHORT: usize = 24;

/// A number that is proved to lie between [`low`](Self::low) and [`high`](Self::high), rounding included.
/// It displays as its fraction if that is known and short, and otherwise as `low..high`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Estimate(pub(crate) Value);

/// In JSON it is a number, an interval or `"unbounded"`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Value {
    Exactly(i64),
    /// An expected time or a probability, in decimals.
    Between {
        low: f64,
        high: f64,
        exact: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
    Word(Word),
    /// A whole number of which only these bounds are proved.
    #[serde(skip)]
    Range(Option<i64>, Option<i64>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Word {
    Unbounded,
}

/// Its floats are finite.
impl Eq for Value {}

impl Estimate {
    /// What the value is at least. It is infinite if the value is [unbounded](Self::is_unbounded).
    pub fn low(&self) -> f64 {
        self.0.ends()[0].unwrap_or(f64::INFINITY)
    }

    /// What the value is at most.
    pub fn high(&self) -> f64 {
        self.0.ends()[1].unwrap_or(f64::INFINITY)
    }

    /// Whether fair demons can make the expected time as large as they like.
    pub fn is_unbounded(&self) -> bool {
        matches!(self.0, Value::Word(_))
    }

    /// The value in lowest terms, such as `48/7` or `10`, if that was asked for and found.
    pub fn exact(&self) -> Option<&str> {
        let Value::Between { exact, .. } = &self.0 else { return None };
        exact.as_deref()
    }

    /// All that is known of it, as part of a sentence.
    pub(super) fn in_words(&self) -> String {
        let between = format!("between {} and {}", self.low(), self.high());
        let value = match self.exact() {
            _ if self.is_unbounded() => "unbounded".to_owned(),
            Some(whole) if !whole.contains('/') => format!("exactly {whole}"),
            Some(fraction) => format!("exactly {fraction}, which is {between}"),
            None => between,
        };
        self.reason().map_or(value.clone(), |reason| format!("{value} ({reason})"))
    }

    /// Why it lacks the fraction, or the precision, that was asked for.
    pub fn reason(&self) -> Option<&str> {
        let Value::Between { reason, .. } = &self.0 else { return None };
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

impl Value {
    pub const UNBOUNDED: Self = Self::Word(Word::Unbounded);

    /// A worst time.
    pub fn counted(count: u64) -> Self {
        Self::Exactly(count.try_into().unwrap_or(i64::MAX))
    }

    /// `found`, rounded outward to a little more than the `precision`. `None` is unbounded.
    pub fn estimated(found: Option<&Bracket>, precision: f64) -> Self {
        let Some(Bracket { bounds, exact, .. }) = found else { return Self::UNBOUNDED };
        let fraction = exact.as_ref().and_then(|fraction| fraction.as_ref().ok());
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

    /// What it is at least and at most, as far as there are such numbers.
    pub fn ends(&self) -> [Option<f64>; 2] {
        match *self {
            Self::Exactly(value) => [Some(value as f64); 2],
            Self::Between { low, high, .. } => [Some(low), Some(high)],
            Self::Word(_) => [None; 2],
            Self::Range(low, high) => [low, high].map(|end| end.map(|end| end as f64)),
        }
    }

    /// The whole number that it is known to be, if any.
    pub fn whole(&self) -> Option<i64> {
        whole(&self.enclosure()?)
    }

    /// The closest that it is known, as fractions, unless it is unbounded or a mere range.
    pub fn enclosure(&self) -> Option<[BigRational; 2]> {
        match self {
            &Self::Exactly(value) => Some(between(value, value)),
            Self::Word(_) | Self::Range(..) => None,
            Self::Between { exact: Some(exact), .. } => {
                exact.parse().ok().map(|fraction: BigRational| [fraction.clone(), fraction])
            }
            &Self::Between { low, high, .. } => {
                Some([BigRational::from_float(low)?, BigRational::from_float(high)?])
            }
        }
    }

    /// Becomes the worse of two values, the one that compares as `worse` to the other. It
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
            &Self::Between { low: rival_low, high: rival_high, reason: ref theirs, .. },
        ) = (rival[severe].cmp(&kept[mild]) == worse, &mut *self, &rival_record)
        {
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
    let is_inward = |end: f64| {
        BigRational::from_float(end).is_some_and(|exact| exact.cmp(value) as i8 == -outward)
    };
    Some(float(nearest.clone()))
        .filter(|&end| !is_inward(end))
        .unwrap_or_else(|| float(nearest + outward))
}

#[test]
fn an_end_stays_outside_as_a_decimal_and_as_a_float() {
    let ends = |text: &str| [-1, 1].map(|outward| rounded(&text.parse().unwrap(), 3, outward));
    assert_eq!([ends("48/7"), ends("2"), ends("0")], [[6.857, 6.858], [2.0, 2.0], [0.0, 0.0]]);
    // The float nearest to a tenth is above it, and that nearest to three tenths below.
    assert_eq!([ends("1/10"), ends("3/10")], [[0.099, 0.1], [0.3, 0.301]]);
}
