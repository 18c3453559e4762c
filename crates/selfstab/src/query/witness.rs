//! Failing values of k for Algorithms 2 and 3, by construction, on rings far too long to search.

use selfstab_base::{Error, Fail};
use selfstab_bounds::solvers::Construction;
use selfstab_bounds::witness::{self, Witness};
use selfstab_bounds::{Ring, recognise};
use selfstab_state::Demon;

use crate::query::{Algorithm, Check, Family, Inquiry, Options, Params, Settings, Verdict};

/// Constructs an illegal cycle for the rules of `alg2` or `alg3`, with as large a k as it can.
///
/// The result is a failing [`Check`], and so a lower bound on the k from which the ring
/// stabilizes. It takes n and l up to 1000, and any demon but the synchronous one. Where `params`
/// give k, the cycle is for that k, and the result is undecided if no construction reaches it.
/// On the shortest rings no k > l fails, and the result is that for k = l.
///
/// ```
/// use selfstab::{Algorithm, Options, Params};
///
/// let alg3 = Algorithm::builtin("alg3")?;
/// let result = selfstab::witness(&alg3, &Params::new().n(20).l(2), &Options::new())?;
/// assert_eq!(result.param("k"), Some(171));
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn witness(algorithm: &Algorithm, params: &Params, options: &Options) -> Result<Check, Error> {
    let family = Family::new(algorithm, params, Family::open_for_witness(algorithm, params))?;
    let settings = Settings::of(options);
    Inquiry::new(&family, settings, settings.budget()).witness(&family)
}

impl Family {
    /// The parameter that a witness makes as large as it can: k, unless that is given.
    pub fn open_for_witness(algorithm: &Algorithm, params: &Params) -> Option<&'static str> {
        Some("k").filter(|&k| params.text(k).is_none() && algorithm.parameters().any(|it| it == k))
    }

    /// The report's ring, for which cycles are constructed. Other rules are refused.
    pub fn ring_for_witness(&self, settings: &Settings) -> Result<Ring, Error> {
        settings.refuse_refinement("a constructed cycle")?;
        let ring = match self.open() {
            _ if self.has_many_graphs() => None,
            Some(_) => self.ring(settings)?,
            None => recognise::instance(
                &*self.instance(None)?.protocol(&Default::default())?,
                settings.demon,
            )
            .and_then(|it| it.0.report()),
        };
        ring.ok_or_else(|| Error::unsupported(witness::OTHER_RULES))
    }
}

impl Inquiry {
    /// What [`witness`] finds for `family`.
    pub fn witness(&mut self, family: &Family) -> Result<Check, Error> {
        let ring = family.ring_for_witness(&self.settings)?;
        if ring.demon == Demon::Synchronous {
            return Err(Error::unsupported(witness::SYNCHRONOUS));
        }
        let (k, cycle) = match family.open().map(|_| witness::largest(ring, &self.budget)) {
            None => (None, None),
            Some(Ok(Some(Witness { k, cycle }))) => (Some(k as i64), Some(cycle)),
            Some(Ok(None)) => return self.failure_at_l(family, ring),
            Some(Err(limit)) => return Err(limit.into()),
        };
        let instance = family.instance(k)?;
        let protocol = instance.protocol(&self.budget)?;
        let problem = self.settings.problem(&instance, &protocol, &self.budget);
        let solver = Construction::new(&family.algorithm.program, cycle);
        let finding = self.portfolio.decide_by(solver, problem)?;
        self.result(&instance, finding, Some(&protocol))
    }

    fn failure_at_l(&mut self, family: &Family, ring: Ring) -> Result<Check, Error> {
        let at_l = self.check(&family.instance(Some(ring.l as i64))?)?;
        match at_l.verdict() {
            Verdict::Stabilizes => {
                Err(Error::unsupported("no construction gives a k that fails here"))
            }
            _ => Ok(at_l),
        }
    }
}
