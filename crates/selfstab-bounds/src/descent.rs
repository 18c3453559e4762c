//! What the two fits by gradient descent share. Both only choose numbers, which are then judged exactly.

/// A number that descends by Adam's method.
#[derive(Clone, Copy)]
pub(crate) struct Adam {
    pub value: f64,
    /// The running means of its slope, and of that slope's square.
    mean: f64,
    square: f64,
}

impl Adam {
    pub fn new(value: f64) -> Self {
        Self { value, mean: 0.0, square: 0.0 }
    }

    /// Moves against `slope`, by about `pace` if the slope has been steady.
    pub fn descend(&mut self, slope: f64, pace: f64) {
        self.mean += 0.2 * (slope - self.mean);
        self.square += 0.02 * (slope * slope - self.square);
        self.value -= pace * self.mean / f64::sqrt(self.square + 1e-4);
    }
}

/// About e⁻ˣ. The library's `exp` may round differently from one platform to the next.
pub(crate) fn decay(x: f64) -> f64 {
    (0..6).fold((1.0 - x / 64.0).max(0.0), |power, _| power * power)
}
