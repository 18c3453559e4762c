//! The rings that the window method serves, in terms of their gaps.
//!
//! Machine 0 raises the total of the gaps, modulo k, to at most l. Any other machine passes its gap
//! on, and keeps up to c of it. Algorithm 2 has c = 0 and Algorithm 3 has c = 1.

use std::fmt::Write;

use selfstab_base::{Error, Fail};
use selfstab_lang::{Params, Program};
use selfstab_state::{Demon, Protocol};

use crate::{Algorithm, Ring};

/// One ring of that family, with the number of states k left open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GapRing {
    /// How many machines there are: at least 2.
    pub n: usize,
    /// How many privileges are allowed: at least 1.
    pub l: u64,
    /// Who may move together.
    pub demon: Demon,
    /// The most that a machine other than 0 can keep. Its rule r keeps r.
    pub keeps: u64,
    /// Machine 0's rules. One applies to the total 0, and each raises it to at most l.
    pub(crate) raises: Vec<Raise>,
    pub(crate) algorithm: Option<Algorithm>,
}

/// A rule of machine 0, which applies where the total modulo k is from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Raise {
    pub low: i64,
    pub high: i64,
    pub effect: Effect,
}

/// What a rule makes of a gap, or for machine 0 of the total.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    Set(i64),
    Add(i64),
}

impl Raise {
    /// What it adds to this total.
    pub fn amount(self, total: i64) -> i64 {
        match self.effect {
            Effect::Set(target) => target - total,
            Effect::Add(amount) => amount,
        }
    }
}

impl From<Ring> for GapRing {
    fn from(Ring { algorithm, n, l, demon }: Ring) -> Self {
        let top = l.min(i64::MAX as u64) as i64;
        let below = |bound: i64, effect| Raise { low: 0, high: bound - 1, effect };
        let (keeps, mut raises) = match algorithm {
            Algorithm::Two => (0, vec![below(top, Effect::Add(1))]),
            Algorithm::Three => (1, [top, top - 1].map(|it| below(it, Effect::Set(it))).into()),
        };
        raises.retain(|raise| raise.low <= raise.high);
        Self { n, l, demon, keeps, raises, algorithm: Some(algorithm) }
    }
}

impl GapRing {
    /// The same ring, if it is one of the report's.
    pub fn report(&self) -> Option<Ring> {
        let Self { n, l, demon, .. } = *self;
        self.algorithm.map(|algorithm| Ring { algorithm, n, l, demon })
    }

    /// The same ring under another demon.
    #[must_use]
    pub fn under(self, demon: Demon) -> Self {
        Self { demon, ..self }
    }

    /// The same ring under the central or the distributed demon. What stabilizes there does so under
    /// its own: see "Reductions" in `docs/methods/engines.md`. Any other demon stays, and the window method refuses it.
    #[must_use]
    pub fn under_covering_demon(self) -> Self {
        match self.demon {
            Demon::LocallyCentral => self.under(Demon::Central),
            Demon::Synchronous => self.under(Demon::Distributed),
            _ => self,
        }
    }

    /// The instance with k states, whose rules are numbered as they are here.
    pub(crate) fn protocol(&self, k: u64) -> Result<Protocol, Error> {
        if let Some(ring) = self.report() {
            return Ok(ring.protocol(k)?);
        }
        let Self { n, l, keeps, .. } = *self;
        let (last, total) = (n - 1, "(S[0] - S[-1]) mod k");
        let mut text = format!("param k = {k}\nring {n}\nvar S in 0..k-1\nmachine 0 {{\n");
        for Raise { low, high, effect } in &self.raises {
            let value = match effect {
                Effect::Set(target) => format!("S[-1] + {target}"),
                Effect::Add(amount) => format!("S[0] + {amount}"),
            };
            _ = writeln!(text, "{low} <= {total} and {total} <= {high} -> S[0] := ({value}) mod k");
        }
        _ = writeln!(text, "}}\nlet gap(i) = (S[i-1] - S[i]) mod k\nmachine i in 1..{last} {{");
        (0..=keeps)
            .for_each(|r| _ = writeln!(text, "gap(i) > {r} -> S[i] := (S[i-1] - {r}) mod k"));
        _ = writeln!(text, "}}\nlegal sum(i in 1..{last}: gap(i)) <= {l}");
        _ = writeln!(text, "safe count(i in 0..{last}: privileged(i)) <= {l}\nlive every machine");
        Program::parse(&text)
            .map_err(Error::defect)?
            .instantiate(&Params::new())
            .map_err(Error::defect)
    }
}
