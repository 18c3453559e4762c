//! The lemmas by which the report's rings stabilize for every large k, with nothing searched.

use selfstab_base::Budget;
use serde::{Deserialize, Serialize};

use crate::error::ensure;
use crate::window::ReportRing;
use crate::{Tier, VerifyError, walks};

/// One of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "lowercase")]
pub enum Lemma {
    /// No window has a state: docs/methods/window.md.
    Window,
    /// No probe gets that far: docs/methods/bounds.md.
    Probe,
    /// Not all probes do: the same page.
    Ceiling,
    /// Nor do all walks: the same page.
    Walks {
        /// Any will do, and good ones give a lower k.
        tiers: Vec<Tier>,
    },
}

impl Lemma {
    /// The first formula that shows `ring` to stabilize with `k` states. The later ones take longer
    /// to prove.
    pub fn applying(ring: ReportRing, k: i64, budget: &Budget) -> Option<Self> {
        [Self::Window, Self::Probe, Self::Ceiling]
            .into_iter()
            .find(|lemma| lemma.confirm(ring, k, budget).is_ok())
    }

    /// Confirms that it applies to `ring` with `k` states, and gives the k from which it does.
    pub(crate) fn confirm(
        &self,
        ring: ReportRing,
        k: i64,
        budget: &Budget,
    ) -> Result<i64, VerifyError> {
        let (n, l) = (ring.n as i64, ring.l as i64);
        let (widest, last_hop) = (n + l - 2, if ring.together { l } else { 0 });
        let empty_hops = (l - 1).min(widest / 3);
        let from_range = |range: i64| range + last_hop + n;
        let least = ring.least_k().max(match self {
            Self::Window => ring.box_total() as i64 + 1,
            _ if ring.keeps != 1 || ring.is_variant || n < 3 => return Err(self.other_rules()),
            Self::Probe => from_range((0..=n - 3).map(|height| l + height).sum()),
            Self::Ceiling => {
                from_range(49 * widest * widest / 120 + 3 - empty_hops * (empty_hops + 1) / 2)
            }
            Self::Walks { tiers } => from_range(walks::range(widest as usize, tiers, budget)?),
        });
        ensure(k >= least, || format!("{} applies only from {least} states on", self.title()))?;
        Ok(least)
    }

    pub(crate) fn other_rules(&self) -> VerifyError {
        VerifyError::refused(format!("{} is not about these rules", self.title()))
    }

    pub(crate) fn title(&self) -> &'static str {
        match self {
            Self::Window => "the window lemma",
            Self::Probe => "the bound on a single probe",
            Self::Ceiling => "the ceiling theorem",
            Self::Walks { .. } => "the walks theorem",
        }
    }
}
