//! The questions, as programs ask them.

use std::sync::Arc;

use selfstab_base::{Error, ErrorKind, Fail};
use selfstab_state::TimeUnit;

use super::every_n::refused;
use super::inquiry::Inquiry;
use super::memory::Memory;
use crate::answer::{Answer, Check, MinK, Proof, Time, Watches};
use crate::question::{Algorithm, Ask, Options, Params, Question};

/// Answers a question of any kind. The other functions each ask one kind, and return its own type.
///
/// ```
/// use selfstab::{Algorithm, Ask, Options, Params};
///
/// let (dijkstra, params) = (Algorithm::builtin("dijkstra-k")?, Params::new().n(5).k(2..=6));
/// let answer = selfstab::ask(&dijkstra, &params, Ask::Least("k".into()), &Options::new())?;
/// assert_eq!(answer.as_min_k().and_then(|least| least.min_k()), Some(4));
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn ask(
    algorithm: &Algorithm,
    params: &Params,
    ask: Ask,
    options: &Options,
) -> Result<Answer, Error> {
    let watches = Watches::new(algorithm, Some(&ask), options)?;
    if ask == Ask::EveryN
        && let Some(refusal) = refused(algorithm, params, options.model)?
    {
        return Ok(Answer::Proof(refusal));
    }
    let question = Arc::new(Question::new(algorithm, params, ask, options)?);
    let mut answer = Inquiry::new(&question, Memory::none(), options.budget()).answer()?;
    answer.watch(&watches)?;
    match answer.read().skip_cause() {
        Some(cause) => Err(Error::new(ErrorKind::Requirement, cause)),
        None => Ok(answer),
    }
}

/// The result in an answer that is known to be of this `kind`.
macro_rules! of_kind {
    ($kind:ident, $answer:expr) => {
        match $answer? {
            Answer::$kind(result) => Ok(result),
            _ => Err(Error::defect("a question got an answer of another kind")),
        }
    };
}

/// Decides whether one instance stabilizes, from every state and under every choice of the demon.
///
/// ```
/// use selfstab::{Algorithm, Options, Params, Verdict, Violation};
///
/// let alg3 = Algorithm::builtin("alg3")?;
/// let result = selfstab::check(&alg3, &Params::new().n(5).l(2).k(12), &Options::new())?;
/// assert_eq!(result.verdict(), Verdict::Fails);
/// assert_eq!(result.violation(), Some(Violation::Cycle));
/// println!("{result}");
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn check(algorithm: &Algorithm, params: &Params, options: &Options) -> Result<Check, Error> {
    of_kind!(Check, ask(algorithm, params, Ask::Verdict, options))
}

/// Decides whether a ring or a chain stabilizes for every number of machines that `require` allows.
///
/// `params` fix the other parameters. The question is undecidable in general, so the result may be
/// undecided, and then says why and up to which size no instance fails.
///
/// ```
/// use selfstab::{Algorithm, Options, Params, Verdict};
///
/// let proof = selfstab::prove(&Algorithm::builtin("colouring")?, &Params::new(), &Options::new())?;
/// assert_eq!((proof.verdict(), proof.from_n()), (Verdict::Stabilizes, Some(2)));
///
/// let refuted = selfstab::prove(&Algorithm::builtin("dijkstra-k")?, &Params::new().k(4), &Options::new())?;
/// assert_eq!((refuted.verdict(), refuted.param("n")), (Verdict::Fails, Some(6)));
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn prove(algorithm: &Algorithm, params: &Params, options: &Options) -> Result<Proof, Error> {
    of_kind!(Proof, ask(algorithm, params, Ask::EveryN, options))
}

/// Finds the least k that stabilizes, by deciding every k up to it. A larger k may fail again, so it
/// then goes on for as much work as that took, or for about a second's worth if that is more.
///
/// It searches the values that `params` give for k. For the rules of `alg2` and `alg3` they may
/// be left out, and are then all k > l.
///
/// ```
/// use selfstab::{Algorithm, Options, Params};
///
/// let alg3 = Algorithm::builtin("alg3")?;
/// let result = selfstab::min_k(&alg3, &Params::new().n(3).l(1), &Options::new())?;
/// // A larger k is not always safer.
/// assert_eq!((result.min_k(), result.stable_from()), (Some(2), Some(4)));
/// assert_eq!(result.failing_k(), [3]);
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn min_k(algorithm: &Algorithm, params: &Params, options: &Options) -> Result<MinK, Error> {
    minimize(algorithm, "k", params, options)
}

/// As [`min_k`], for any parameter: the least of the values that `params` give for it.
///
/// ```
/// use selfstab::{Algorithm, Options, Params};
///
/// let params = Params::new().n(2..=9).l(2).k("n+1");
/// let result = selfstab::minimize(&Algorithm::builtin("alg2")?, "n", &params, &Options::new())?;
/// assert_eq!(result.min_k(), Some(2));
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn minimize(
    algorithm: &Algorithm,
    parameter: &str,
    params: &Params,
    options: &Options,
) -> Result<MinK, Error> {
    of_kind!(MinK, ask(algorithm, params, Ask::Least(parameter.to_owned()), options))
}

/// Finds the longest that an instance can take to reach a legal state, in each of `units`.
/// An instance that fails has no times: the result holds its violation instead. One that tosses coins
/// has [expected times](Time::expected) too.
///
/// ```
/// use selfstab::{Algorithm, Options, Params, TimeUnit, WorstTime};
///
/// let (alg2, params) = (Algorithm::builtin("alg2")?, Params::new().n(3).l(1).k(3));
/// let result = selfstab::time(&alg2, &params, TimeUnit::ALL, &Options::new())?;
/// assert_eq!(result.worst(TimeUnit::Steps), Some(WorstTime::Exactly(4)));
/// assert_eq!(result.run(TimeUnit::Steps).map(|run| run.steps()), Some(4));
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn time(
    algorithm: &Algorithm,
    params: &Params,
    units: &[TimeUnit],
    options: &Options,
) -> Result<Time, Error> {
    of_kind!(Time, ask(algorithm, params, Ask::Times(units.into()), options)).map(|times| *times)
}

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
    of_kind!(Check, ask(algorithm, params, Ask::Witness, options))
}

impl Inquiry<'_> {
    /// The answer to its question.
    pub fn answer(&mut self) -> Result<Answer, Error> {
        let question = self.question;
        question.method.suits(&question.ask)?;
        let mut breakdown = match &question.ask {
            ask @ (Ask::Verdict | Ask::Times(_)) if question.method.breakdown => {
                self.break_down(&question.family.member(None)?, ask.units())?
            }
            _ => None,
        };
        let mut answer = match &question.ask {
            Ask::Verdict => Answer::Check(self.check(&question.family.member(None)?)?),
            Ask::Times(units) => {
                Answer::Time(self.complete_times(&question.family.member(None)?, units)?.into())
            }
            Ask::Least(_) => Answer::MinK(self.least()?),
            Ask::Witness => Answer::Check(self.witness()?),
            Ask::EveryN => Answer::Proof(self.every_n()?),
        };
        if let Some(least) = answer.as_min_k() {
            breakdown = self.break_down_least(least)?;
        }
        if let Some(network) = &mut answer.heading_mut().network {
            network.each_graph = breakdown;
        }
        answer.heading_mut().origin.kept = self.special.kept();
        Ok(answer)
    }
}
