//! The lemmas by which the report's rings stabilize for every large k, with nothing searched.

use serde::{Deserialize, Serialize};

use crate::window::ReportRing;

/// One of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lemma {
    /// No window has a state: docs/methods/window.md.
    Window,
    /// No probe gets that far: docs/methods/bounds.md.
    Probe,
    /// Not all probes do: the same page.
    Ceiling,
}

impl Lemma {
    /// The first that shows `ring` to stabilize with `k` states. The later ones take longer to prove.
    pub fn applying(ring: ReportRing, k: i64) -> Option<Self> {
        [Self::Window, Self::Probe, Self::Ceiling]
            .into_iter()
            .find(|it| it.least_k(ring).is_some_and(|least| k >= least))
    }

    /// The k from which it applies to `ring`, if it does at all.
    pub(crate) fn least_k(self, ring: ReportRing) -> Option<i64> {
        let (n, l) = (ring.n as i64, ring.l as i64);
        let (widest, last_hop) = (n + l - 2, if ring.together { l } else { 0 });
        let empty_hops = (l - 1).min(widest / 3);
        match self {
            Self::Window => Some(ring.box_total() as i64 + 1),
            _ if ring.keeps != 1 || ring.is_variant || n < 3 => None,
            Self::Probe => Some((0..=n - 3).map(|height| l + height).sum::<i64>() + last_hop + n),
            Self::Ceiling => Some(
                49 * widest * widest / 120 + n + 3 - empty_hops * (empty_hops + 1) / 2 + last_hop,
            ),
        }
        .map(|least| least.max(ring.least_k()))
    }

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Window => "the window lemma",
            Self::Probe => "the bound on a single probe",
            Self::Ceiling => "the ceiling theorem",
        }
    }
}
