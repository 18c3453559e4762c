//! The upper bounds of `docs/methods/bounds.md`, which hold for every ring of Algorithm 3.

mod fit;
mod standard;
#[cfg(test)]
mod tests;
mod walks;

use selfstab_base::Budget;
use selfstab_state::Demon;

pub use self::fit::Walks;
pub use self::walks::Tier;
use crate::{Algorithm, Ring};

/// A k from which the ring is proved to stabilize, with no search and no fitting: the least that
/// the formulas give, and the walks with their standard budgets unless `budget` forbids that work.
pub fn proved_bound(ring: Ring, budget: Option<&Budget>) -> Option<u64> {
    let by_walks = Walks::new(ring).and_then(|walks| walks.unfitted(budget).ok());
    by_formula(ring).into_iter().chain(by_walks).min()
}

/// The lesser of the ceiling theorem's k, and that which the longest hops of a single probe give.
pub(crate) fn by_formula(ring: Ring) -> Option<u64> {
    let is_known = matches!(
        ring.demon,
        Demon::Central | Demon::LocallyCentral | Demon::Distributed | Demon::Synchronous
    );
    if !is_known
        || ring.algorithm != Algorithm::Three
        || ring.n < 3
        || ring.n.max(ring.l as usize) > 1 << 24
    {
        return None;
    }
    let (n, l) = (ring.n as u64, ring.l);
    let single_probe = (n - 2) * l + (n - 2) * (n - 3) / 2;
    Some(stable_from(ring, single_probe.min(mean_range(n, l))))
}

/// The k from which `ring` stabilizes if every pattern has a probe that covers at most `range`,
/// without the distributed demon's last hop.
fn stable_from(ring: Ring, range: u64) -> u64 {
    let is_central = matches!(ring.demon, Demon::Central | Demon::LocallyCentral);
    range + ring.n as u64 + if is_central { 0 } else { ring.l }
}

/// The ceiling theorem's bound on the mean range of the probes, rounded down.
fn mean_range(n: u64, l: u64) -> u64 {
    let widest = n + l - 2;
    let empty_hops = (l - 1).min(widest / 3);
    49 * widest * widest / 120 + 3 - empty_hops * (empty_hops + 1) / 2
}
