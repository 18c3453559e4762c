//! The least value of a parameter that stabilizes: decides the members of a family for a scan, each
//! from memory or by the solvers.

use std::sync::Arc;

use selfstab_base::{Budget, Error, ErrorKind, Fail, Limit, Work};
use selfstab_bounds::specialist::SpecialSolvers;
use selfstab_engine::{Engine, Finding, Portfolio};
use selfstab_report::json::{Json, JsonLimit};
use selfstab_state::{Basis, Signs};

use super::inquiry::{Inquiry, problem};
use super::memory::{Known, Lesson, Settled};
use super::revisions::{CURRENT, Revisions};
use super::scan::{Decision, Judge, Least, scan};
use crate::answer::{FinePrint, Heading, MinK, MinKRecord, MinKStatus, WarningRecord};
use crate::question::{Candidates, Member, Method, Question};

impl Inquiry<'_> {
    /// What [`minimize`](crate::minimize()) finds. A broken `require` is no error here.
    pub(super) fn least(&mut self) -> Result<MinK, Error> {
        let (question, known) = (self.question, self.memory.known);
        let Method { engine, symmetry, .. } = question.method;
        if symmetry
            && [Engine::Auto, SpecialSolvers::ENGINE].contains(&engine)
            && let Ok(Some(specialist)) = question.specialist()
        {
            self.special.take_every_value(specialist, &self.budget);
        }
        Members::new(question, known, Ok(self)).least(None)
    }

    /// Whether the `member` with this `value` stabilizes, on what basis, and by which methods. A limit is
    /// an error of that kind.
    fn decide(
        &mut self,
        member: &Member,
        value: i64,
        budget: &Budget,
    ) -> Result<(bool, Basis, Revisions), Error> {
        self.signs = None;
        if let Some(graphs) = member.many() {
            let (tally, limit) = self.survey(member, graphs, &[], false, budget)?;
            limit.map_or(Ok(()), Err)?;
            self.signs = Some(tally.signs.clone());
            return Ok((!tally.fails(), Basis::Search, Revisions::general()));
        }
        if let Some((basis, stabilizes)) = self.special.decide(value, budget)? {
            return Ok((
                stabilizes,
                basis,
                Revisions::of([SpecialSolvers::ENGINE.name()], CURRENT),
            ));
        }
        let protocol = member.protocol(budget)?;
        let finding = self.portfolio.decide(problem(self.question, &protocol, budget))?;
        self.signs = finding.signs();
        let Finding { engine, basis, verdict, .. } = finding;
        match verdict {
            selfstab_state::Verdict::Undecided(limit) => Err(limit.into()),
            verdict => Ok((
                verdict == selfstab_state::Verdict::Stabilizes,
                basis.unwrap_or(Basis::Search),
                Revisions::of([engine], CURRENT),
            )),
        }
    }

    /// The signs of the member with this `value`, which stabilizes. There are none where a method
    /// that knows the rules has spared compiling them.
    fn signs_of(&mut self, value: i64, kept: Option<Signs>) -> Result<Option<Signs>, Error> {
        let (member, budget) = (self.question.family.member(Some(value))?, self.budget.clone());
        if self.special.stable_from().is_some() {
            return Ok(None);
        } else if kept.is_some() {
            return Ok(kept);
        }
        let protocol = member.many().is_none().then(|| member.protocol(&budget)).transpose()?;
        // Only a search tells whether a `leads to` is ever triggered, or how far unbounded variables go.
        match protocol
            .filter(|protocol| protocol.goal().responses.is_empty() && !protocol.is_unbounded())
        {
            Some(protocol) => {
                Ok(Some(Portfolio::census(problem(self.question, &protocol, &budget))?.into()))
            }
            None => self.decide(&member, value, &budget).map(|_| self.signs.take()),
        }
    }
}

/// The least value that the `known` values make, when `limit` has kept any search from starting.
/// Bounds that need no search may still use the work that is `spare`.
pub(crate) fn recalled(
    question: &Arc<Question>,
    known: &Known,
    limit: Limit,
    spare: &Budget,
) -> Result<MinK, Error> {
    Members::new(question, known, Err(limit)).least(Some(spare))
}

/// A family, with what is known of its members and the means of finding out more.
struct Members<'a, 'b> {
    question: &'a Arc<Question>,
    known: &'a Known,
    /// The solvers, or the limit that has kept them from starting.
    inquiry: Result<&'a mut Inquiry<'b>, Limit>,
    spent: u64,
    /// The work that is left, once it is rationed.
    ration: Option<u64>,
    /// The first value that a search has found to stabilize, with its signs.
    signs: Option<(i64, Signs)>,
}

impl<'a, 'b> Members<'a, 'b> {
    fn new(
        question: &'a Arc<Question>,
        known: &'a Known,
        inquiry: Result<&'a mut Inquiry<'b>, Limit>,
    ) -> Self {
        Self { question, known, inquiry, spent: 0, ration: None, signs: None }
    }

    fn least(mut self, spare: Option<&Budget>) -> Result<MinK, Error> {
        let Question { family, model, method, .. } = &**self.question;
        let candidates = Candidates::of(family)?;
        let scan = scan(&candidates, &mut self, method.every)?;
        // Without time to search there is none to unroll the rules.
        let specialist = match &self.inquiry {
            Ok(inquiry) => {
                family.list_graphs(&inquiry.budget);
                self.question.specialist().ok().flatten()
            }
            Err(_) => family.evident_specialist(*model),
        };
        let (status, at_least, at_most) = match scan.least {
            Least::Exact(least) => (MinKStatus::Exact, Some(least), Some(least)),
            Least::NoneInRange => (MinKStatus::NoneInRange, None, None),
            Least::AllExcluded => (MinKStatus::Skipped, None, None),
            Least::Between { at_least, at_most } => {
                // The theorems need no solver, so they also bound a cell that none has reached.
                let ceiling = specialist.as_ref().and_then(|specialist| specialist.ceiling(spare));
                let ceiling =
                    ceiling.and_then(|ceiling| candidates.at_or_after(at_least.max(ceiling)));
                let ceiling = ceiling.filter(|&ceiling| self.allows(ceiling));
                (MinKStatus::Undecided, Some(at_least), at_most.into_iter().chain(ceiling).min())
            }
        };
        let min_k = at_least.filter(|_| status == MinKStatus::Exact);
        let kept =
            self.signs.take().filter(|&(value, _)| Some(value) == min_k).map(|(_, signs)| signs);
        let signs = match min_k
            .zip(self.inquiry.as_mut().ok())
            .map(|(least, inquiry)| inquiry.signs_of(least, kept))
        {
            Some(Err(error)) => error.into_limit().map(|_| None)?,
            signs => signs.transpose()?.flatten(),
        };
        let (program, first) = (&family.algorithm.program, candidates.values().next());
        MinK::from_record(MinKRecord {
            heading: Heading::of_family(self.question),
            least: family.open().unwrap_or_default().to_owned(),
            tied: family
                .tied()
                .into_iter()
                .map(|(name, text)| (name.into(), text.trim().into()))
                .collect(),
            status: Json(status),
            min_k,
            at_lower_end: min_k.is_some_and(|least| family.is_at_lower_end(least)),
            stable_from: scan.stable_from,
            decided_to: scan.decided_to,
            holds_from: method.every.then_some(scan.holds_from),
            at_least,
            at_most,
            searched: candidates
                .ranges()
                .iter()
                .map(|&(low, high)| (low, (high != i64::MAX).then_some(high)))
                .collect(),
            failing_k: scan.failing,
            checked: self.question.checked(),
            legal_runs_can_end: signs.as_ref().and_then(|signs| signs.legal_runs_can_end),
            scope: FinePrint::scope_of(program, model.notion),
            paper: specialist.and_then(|specialist| specialist.published()),
            warnings: signs.map_or(Vec::new(), |signs| WarningRecord::of_signs(&signs, program)),
            limit: scan.limit.or(self.inquiry.err()).map(JsonLimit),
            skipped: first
                .filter(|_| status == MinKStatus::Skipped)
                .and_then(|first| family.member(Some(first)).err())
                .map(|cause| cause.to_string()),
        })
    }

    /// The decision on a value that is not yet known, and the work that it took.
    fn search(&mut self, value: i64) -> Result<(Decision, u64), Error> {
        let (family, inquiry) =
            (&self.question.family, self.inquiry.as_mut().map_err(|limit| *limit)?);
        let subject = format!("{} = {value}", family.open().unwrap_or_default());
        let budget = inquiry.budget.about(&subject).metered(self.ration.unwrap_or(u64::MAX));
        budget.progress("deciding", 0, None)?;
        let found = family.member(Some(value)).and_then(|member| {
            inquiry.decide(&member, value, &budget).map_err(|error| error.at(&subject))
        });
        let (stabilizes, basis, by) = match found {
            Err(error) if error.kind() == ErrorKind::Requirement => {
                return Ok((Decision::Excluded, Work::INSTANCE));
            }
            // A value that was not needed for the answer may be too large, or have no meaning.
            Err(error) if self.ration.is_some() && error.kind() != ErrorKind::Internal => {
                inquiry.budget.poll()?;
                return Ok((Decision::Left, 0));
            }
            other => other?,
        };
        let settled = Settled { stabilizes, work: budget.spent() };
        // A lemma covers its hundreds of thousands of values again in less time than storing them takes.
        if stabilizes || basis != Basis::Lemma {
            inquiry.memory.keep(|| Lesson::Value(value, settled, by));
        }
        if stabilizes && self.signs.is_none() {
            self.signs = inquiry.signs.take().map(|signs| (value, signs));
        }
        Ok(decision(settled))
    }
}

fn decision(Settled { stabilizes, work }: Settled) -> (Decision, u64) {
    (if stabilizes { Decision::Stabilizes } else { Decision::Fails }, work)
}

impl Judge for Members<'_, '_> {
    fn decide(&mut self, value: i64) -> Result<Decision, Error> {
        let (decision, work) = match self.known.decided.get(&value) {
            Some(&settled) => decision(settled),
            None => self.search(value)?,
        };
        self.spent = self.spent.saturating_add(work);
        match &mut self.ration {
            Some(left) if work > *left => return Ok(Decision::Left),
            Some(left) => *left -= work,
            None => {}
        }
        Ok(decision)
    }

    fn ration(&mut self) {
        self.ration = Some(self.spent.max(Work::SECOND));
    }

    fn allows(&self, value: i64) -> bool {
        self.question.family.member(Some(value)).is_ok()
    }

    fn proved_from(&self) -> Option<i64> {
        self.inquiry.as_ref().ok()?.special.stable_from()
    }

    fn prove(&mut self) -> Result<(), Error> {
        self.inquiry.as_mut().map_err(|limit| *limit)?.special.tighten()
    }
}
