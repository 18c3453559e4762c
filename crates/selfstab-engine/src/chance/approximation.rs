//! Values in floating point, and what their residual proves of the true ones.

/// Values of the nodes, and a bound on the size of their residual.
pub(super) struct Approximation {
    pub values: Vec<f64>,
    pub error: f64,
    /// For each choice: its cost, and the mean of the values after it.
    pub worth: Vec<f64>,
}

impl Approximation {
    /// What is proved of the true counterpart of `value`, which is one of `values` or `worth`.
    pub fn bounds(&self, value: f64) -> [f64; 2] {
        [
            value / (1.0 + self.error) * (1.0 - 4.0 * f64::EPSILON),
            value / (1.0 - self.error) * (1.0 + 4.0 * f64::EPSILON),
        ]
    }

    /// Whether the true counterpart of `value` may be as great as that of `rival`.
    pub fn may_reach(&self, value: f64, rival: f64) -> bool {
        self.bounds(value)[1] + self.error >= self.bounds(rival)[0]
    }
}
