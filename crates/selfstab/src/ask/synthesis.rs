//! Synthesis: the search proposes rules, and the engines and the prover judge them.
//!
//! Invariant: rules are given out only after the engines have accepted their very text at every size.

use itertools::Itertools;
use selfstab_base::{Budget, Error, ErrorKind, Fail, FastMap, Limit, Work};
use selfstab_engine::{Engine, Portfolio, Problem};
use selfstab_lang::uniform::Irregular;
use selfstab_lang::{Params as Fixed, Program};
use selfstab_report::json::{self, Json, JsonLimit};
use selfstab_sketch::{Sketch, ruled_out};
use selfstab_state::{Protocol, TimeUnit, Trace, Verdict, Worst};
use selfstab_synth::{Completion, Outcome, Search};
use selfstab_verify::impossible::{Refuted, Sizes};
use selfstab_verify::ranges;

use super::every_n::find_stages;
use crate::answer::{FinePrint, Heading, Slowest, Synthesis, SynthesisRecord, SynthesisVerdict};
use crate::question::{Algorithm, Ask, Family, Model, Options, Params, Question};
use crate::seal::sealed;

/// The largest size, which is also the most that can be asked for.
const MAX_SIZE: i64 = 64;

/// Before a proof is tried, the sizes up to this one are checked, each with so much work at most.
const SCREENING: (i64, u64) = (16, Work::SECOND);

/// The work for the first try at a proof. Rules that are found again get twice as much each time.
const PROVING: u64 = 8 * Work::SECOND;

/// The search for a proof is given up when the same rules have been found so many times.
const MAX_TRIES: u32 = 8;

/// A worst time is looked for at the largest size, and at those with up to so many states. Each gets so much work.
const TIMING: (u64, u64) = (1 << 22, Work::SECOND / 2);

/// Finds rules for each `unknown` of a ring or a chain, or proves that there are none.
///
/// The same rules have to serve all the values of n in `params`. Of several values of k it finds the least
/// that has rules. The other parameters have one value each. One [seed](Options::seed) gives one protocol.
///
/// ```
/// use selfstab::{Algorithm, Options, Params, SynthesisVerdict};
///
/// let colouring = Algorithm::from_source("colouring", "
///     param n, k
///     ring n
///     var x in 0..k-1
///     machine i in 0..n-1 { unknown reads x[i-1], x[i+1] writes x[i] }
///     legal all(i in 0..n-1: x[i-1] != x[i])
///     safe terminal
/// ")?;
/// let result = selfstab::synthesize(&colouring, &Params::new().n(3..=5).k(2..=4), &Options::new())?;
/// assert_eq!(result.verdict(), SynthesisVerdict::Found);
/// assert_eq!((result.min_k(), result.impossible_k()), (Some(3), &[2][..]));
/// println!("{}", result.protocol().unwrap_or_default());
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn synthesize(
    algorithm: &Algorithm,
    params: &Params,
    options: &Options,
) -> Result<Synthesis, Error> {
    let (budget, questions) = (&options.budget(), questions(algorithm, params, options)?);
    let (program, notion) = (&algorithm.program, options.model.notion);
    let mut common = questions[0].params.clone();
    common
        .retain(|name, value| questions.iter().all(|asked| asked.params.get(name) == Some(value)));
    let mut record = SynthesisRecord {
        heading: Heading::new(algorithm, &common, None, options.model),
        verdict: Json(SynthesisVerdict::Impossible),
        sizes: Vec::new(),
        min_k: None,
        impossible_k: Vec::new(),
        every_n: false,
        rules: None,
        worst_time: None,
        checked: program.properties(notion.stabilization).into_iter().map(Json).collect(),
        scope: FinePrint::scope_of(program, notion),
        impossible: Vec::new(),
        rules_out: None,
        limit: None,
        seed: options.method.seed,
        protocol: None,
        problem: algorithm.source().to_owned(),
    };
    let mut refutations = Vec::new();
    for asked in &questions {
        let k = asked.params.get("k").copied().filter(|_| questions.len() > 1);
        let budget = &k.iter().fold(budget.clone(), |budget, k| budget.about(&format!("k = {k}")));
        let mut task = Task { algorithm, options, budget, asked: asked.clone(), latest: None };
        match task.run() {
            Ok(Some(refuted)) => {
                record.sizes =
                    record.sizes.iter().merge(&refuted.asked.sizes).dedup().copied().collect();
                record.impossible_k.extend(k);
                record.impossible.push(refuted.asked.clone());
                record.rules_out = Some(ruled_out(program));
                refutations.push(refuted);
                continue;
            }
            Ok(None) => {
                (record.verdict.0, record.min_k, record.every_n) =
                    (SynthesisVerdict::Found, k, options.prove);
            }
            Err(error) => {
                // What has been proved of a smaller k is not thrown away.
                let is_late = error.kind() == ErrorKind::Unsupported && !refutations.is_empty();
                let late = is_late.then(|| Limit::Unsupported(json::intern(error.to_string())));
                let limit = late
                    .map_or_else(|| error.into_limit(), Ok)
                    .map_err(|error| error.at(algorithm.name()))?;
                (record.verdict.0, record.limit) =
                    (SynthesisVerdict::Undecided, Some(JsonLimit(limit)));
            }
        }
        record.sizes = task.asked.sizes.clone();
        if let Some((found, passed)) = &task.latest {
            (record.rules, record.sizes) = (Some(found.rules), passed.sizes.clone());
            record.protocol = Some(finished(found, passed, record.every_n, &record.heading));
            record.worst_time = task.worst_time(found, passed)?;
        }
        break;
    }
    Ok(Synthesis { record, refutations: Some(refutations.into()) })
}

/// The proof for some sizes that a result calls impossible, which is searched for again.
pub(crate) fn refute(
    algorithm: &Algorithm,
    asked: &Sizes,
    options: &Options,
    budget: &Budget,
) -> Result<Refuted, Error> {
    let mut task = Task { algorithm, options, budget, asked: asked.clone(), latest: None };
    task.run()?.ok_or_else(|| {
        Error::input("the result is wrong: there are rules for what it calls impossible")
    })
}

/// The sizes and the other parameters, for each value of k that `require` allows, rising.
fn questions(
    algorithm: &Algorithm,
    params: &Params,
    options: &Options,
) -> Result<Vec<Sizes>, Error> {
    let (program, name) = (&algorithm.program, algorithm.name());
    if program.unknowns().is_empty() {
        return Err(Error::input(format!(
            "{name} has no `unknown` rule to find; `check` decides it"
        )));
    } else if program.node_count().is_some() || !params.graphs.is_empty() {
        return Err(Error::unsupported(
            "synthesis serves a `ring` or a `chain`, and takes no graph",
        ));
    } else if !options.watch.is_empty() {
        return Err(Error::unsupported("synthesis shows no run, so there is nothing to watch"));
    }
    let size = program.size().ok();
    let families =
        Family::each(algorithm, params, size.filter(|size| params.text(size).is_some()), |_| {
            Ok(())
        })?;
    if !families.iter().map(|family| family.fixed.get("k")).all_unique() {
        return Err(Error::input("only the number of machines and k may have several values"));
    }
    let (mut questions, mut refusal) = (Vec::new(), None);
    for family in families.iter().sorted_by_key(|family| family.fixed.get("k")) {
        let given = family.ranges()?;
        if given.iter().flatten().any(|range| *range.end() > MAX_SIZE || *range.start() < 0) {
            return Err(Error::input(format!("synthesis takes 2 to {MAX_SIZE} machines")));
        }
        let values = given.map_or(vec![None], |given| {
            given.into_iter().flatten().map(Some).sorted().dedup().collect()
        });
        let mut asked = Sizes { params: family.fixed.clone(), sizes: Vec::new() };
        for &value in &values {
            let member = match family.member(value) {
                Err(error) if error.kind() == ErrorKind::Requirement => {
                    refusal.get_or_insert(error);
                    continue;
                }
                member => member?,
            };
            let line = program.line(&member.values).map_err(|error| algorithm.refusal(error))?;
            asked.sizes.push(line.nodes() as i64);
            if let Some((tied, formula)) = family.tied().first_key_value() {
                if values.len() > 1 || options.prove {
                    return Err(Error::input(format!(
                        "one table serves all sizes, so {tied} cannot be {formula}"
                    )));
                }
                asked.params = member.values;
            }
        }
        asked.params.retain(|name, _| Some(name.as_str()) != size);
        questions.extend((!asked.sizes.is_empty()).then_some(asked));
    }
    refusal.filter(|_| questions.is_empty()).map_or(Ok(questions), Err)
}

/// The text of what was `found`, with a `require` for each parameter that was fixed.
fn finished(found: &Completion, passed: &Sizes, every_n: bool, heading: &Heading) -> String {
    let Model { demon, notion } = heading.model;
    let reach = if every_n {
        "proved for every n".into()
    } else {
        format!("checked for n = {}", ranges(&passed.sizes))
    };
    let model = format!("{demon} demon, fairness {}{}", notion.fairness, notion.qualifiers());
    let required = passed.params.iter().map(|(name, value)| format!("require {name} == {value}\n"));
    sealed(&format!(
        "{}\n\n# These rules were {reach}: {model}.\n{}",
        found.text.trim_end(),
        required.collect::<String>()
    ))
}

/// The work on one value of k.
struct Task<'a> {
    algorithm: &'a Algorithm,
    options: &'a Options,
    budget: &'a Budget,
    /// It gains each size at which some rules fail on their way to a proof.
    asked: Sizes,
    /// The latest rules that the engines have accepted, and where.
    latest: Option<(Completion, Sizes)>,
}

/// What a try at a proof comes to.
enum Trial {
    Proved,
    FailsAt(i64),
    Unsettled(Limit),
}

impl Task<'_> {
    /// Gives the proof that there are no rules, or else leaves those that it has found as the latest.
    fn run(&mut self) -> Result<Option<Refuted>, Error> {
        let (budget, mut tries) = (self.budget, FastMap::<String, u32>::default());
        let mut search = Search::new(self.sketch()?, self.options.method.seed, budget)?;
        loop {
            let judge = |program: &Program, params: &Fixed| self.violation(program, params, budget);
            let found = match search.run(&judge, budget)? {
                Outcome::Impossible(proof) => {
                    return Ok(Some(Refuted { asked: self.asked.clone(), proof }));
                }
                Outcome::Found(found) => found,
            };
            self.latest = Some((found.clone(), self.asked.clone()));
            if !self.options.prove {
                return Ok(None);
            }
            let tries = tries.entry(found.text.clone()).or_default();
            match self.try_to_prove(&found, PROVING << *tries)? {
                Trial::Proved => return Ok(None),
                Trial::FailsAt(n) => {
                    self.asked.sizes.insert(self.asked.sizes.partition_point(|&size| size < n), n);
                    search.extend(self.sketch()?, budget)?;
                }
                Trial::Unsettled(limit) if *tries + 1 == MAX_TRIES => return Err(limit.into()),
                Trial::Unsettled(_) => *tries += 1,
            }
        }
    }

    fn sketch(&self) -> Result<Sketch, Error> {
        let (program, Model { demon, notion }) = (&self.algorithm.program, self.options.model);
        Sketch::new(program, &self.asked.instances(program), demon, notion, self.budget)
    }

    /// What the engines are asked about a `protocol`. Without symmetries, a cycle closes exactly.
    fn problem<'p>(&self, protocol: &'p Protocol, budget: &'p Budget) -> Problem<'p> {
        let Model { demon, notion } = self.options.model;
        Problem {
            notion,
            symmetry: false,
            wants_runs: false,
            ..Problem::new(protocol, demon, budget)
        }
    }

    fn unroll(&self, program: &Program, params: &Fixed) -> Result<Protocol, Error> {
        program
            .instantiate_on(params, None, Some(self.budget))
            .map_err(|error| self.algorithm.refusal(error))
    }

    /// A run that shows that `program` does not stabilize, if there is one.
    fn violation(
        &self,
        program: &Program,
        params: &Fixed,
        budget: &Budget,
    ) -> Result<Option<Trace>, Error> {
        let protocol = self.unroll(program, params)?;
        let budget = budget.about(&format!("n = {}", protocol.machines().len()));
        match Portfolio::new(self.options.method.engine)
            .decide(self.problem(&protocol, &budget))?
            .verdict
        {
            Verdict::Stabilizes => Ok(None),
            Verdict::Fails(found) => Ok(Some(found.trace)),
            Verdict::Undecided(limit) => Err(limit.into()),
        }
    }

    /// Tries to prove what was `found` for every n, with so much `work` for the ranking. Work is counted and
    /// not timed, so that the outcome is the same on every computer.
    fn try_to_prove(&self, found: &Completion, work: u64) -> Result<Trial, Error> {
        let (budget, algorithm) =
            (self.budget, Algorithm::from_source(self.algorithm.name(), &found.text)?);
        let outside = |reason: Irregular| match reason {
            Irregular::Limit(limit) => limit,
            outside => Limit::Unsupported(json::intern(outside.to_string())),
        };
        algorithm.program.size().map_err(outside)?;
        let first_failing = |last: i64, work: u64| {
            let others = (2..=last).filter(|n| !self.asked.sizes.contains(n)).collect();
            let others = Sizes { params: self.asked.params.clone(), sizes: others };
            for (&n, params) in others.sizes.iter().zip(others.instances(&algorithm.program)) {
                match self.violation(&algorithm.program, &params, &budget.metered(work)) {
                    Ok(Some(_)) => return Ok(Some(n)),
                    Err(error) if error.kind() != ErrorKind::Requirement => return Err(error),
                    _ => {}
                }
            }
            Ok(None)
        };
        let params = self
            .asked
            .params
            .iter()
            .fold(Params::new(), |all, (name, value)| all.set(name, *value));
        let question = Question::new(&algorithm, &params, Ask::EveryN, self.options)?;
        // Rules that the proofs do not cover would only be fed ever larger sizes.
        algorithm.program.uniform(&self.asked.params, &[], budget).map_err(outside)?;
        match first_failing(SCREENING.0, SCREENING.1) {
            Ok(Some(n)) => return Ok(Trial::FailsAt(n)),
            Ok(None) => {}
            Err(error) => error.into_limit().and_then(|_| Ok(budget.poll()?))?,
        }
        match find_stages(&question, &budget.metered(work))?.map_err(outside) {
            Ok(stages) => Ok(first_failing(stages.shown.from as i64 - 1, u64::MAX)?
                .map_or(Trial::Proved, Trial::FailsAt)),
            Err(limit @ Limit::Unsupported(_)) => Err(limit.into()),
            Err(Limit::Timeout) => Ok(budget
                .poll()
                .map(|()| Trial::Unsettled(Limit::Size("no ranking was found in good time")))?),
            Err(limit) => Ok(budget.poll().map(|()| Trial::Unsettled(limit))?),
        }
    }

    /// The worst time of what was `found`, at the largest of the sizes that it has `passed` at which that takes little work.
    fn worst_time(&self, found: &Completion, passed: &Sizes) -> Result<Option<Slowest>, Error> {
        let (program, Model { demon, notion }) =
            (&Algorithm::from_source("", &found.text)?.program, self.options.model);
        if notion.has_times().is_err() || self.algorithm.is_by_chance(demon) {
            return Ok(None);
        }
        for (place, (&n, params)) in
            passed.sizes.iter().zip(passed.instances(program)).rev().enumerate()
        {
            let (budget, (most_states, work)) = (self.budget, TIMING);
            let times = self.unroll(program, &params).and_then(|protocol| {
                let engine = match protocol.count_states() > most_states.into() {
                    true if place > 0 => return Err(Limit::GaveWay.into()),
                    true => Engine::Symbolic,
                    false => Engine::Auto,
                };
                Portfolio::new(engine)
                    .time(self.problem(&protocol, &budget.metered(work)), &[TimeUnit::Steps])
            });
            let steps = match times
                .map(|(_, mut times)| times.pop())
                .or_else(|error| error.into_limit().map(|_| None))?
            {
                Some((_, Worst::Counted(count) | Worst::Attained { count, .. })) => Some(count),
                Some((_, Worst::Unbounded)) => None,
                Some((_, Worst::Undecided(_))) | None => continue,
            };
            return Ok(Some(Slowest { n, steps }));
        }
        Ok(None)
    }
}
