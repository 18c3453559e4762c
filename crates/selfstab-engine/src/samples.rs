//! Estimates from a few tuples of values, which are the same on every run.

use selfstab_base::mix;
use selfstab_state::{Protocol, State};

const SAMPLES: u64 = 16;

/// The mean of `figure` in a fixed sample of tuples.
pub(crate) fn mean_of_samples(protocol: &Protocol, figure: impl Fn(State) -> f64) -> f64 {
    let sample = |sample: u64| {
        protocol
            .domains()
            .zip(1..)
            .map(|(domain, at)| domain.value(mix(mix(sample << 32 | at)) % domain.size()))
            .collect()
    };
    (0..SAMPLES).map(sample).map(figure).sum::<f64>() / SAMPLES as f64
}
