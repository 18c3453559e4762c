//! One instance's verdict, with its evidence.
//!
//! Invariant: a result has a violation and a trace exactly when it fails, and has a limit when
//! it is undecided.

use num_bigint::BigUint;
use selfstab_base::{Error, ErrorKind, Fail, Limit, named};
use selfstab_engine::{Engine, Finding, Portfolio, Starts};
use selfstab_report::json::{self, Json, JsonLimit};
use selfstab_report::page::{Cell, Grid, Page, counted};
use selfstab_report::{Format, Trace, entitle};
use selfstab_state::replay::Replay;
use selfstab_state::{Basis, Expr, Property, Protocol, Shift, Signs, Violation};
use serde::{Deserialize, Serialize};

use crate::query::certificate::Evidence;
use crate::query::explanation::{Unanswered, explain};
use crate::query::{
    Algorithm, Family, FinePrint, Inquiry, Instance, Options, Params, Question, Recorded, Settings,
    WarningRecord,
};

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
    let (family, settings) = (Family::new(algorithm, params, None)?, Settings::of(options));
    Inquiry::new(&family, settings, settings.budget()).check(&family.instance(None)?)
}

impl Inquiry {
    /// What [`check`] finds for `instance`.
    pub fn check(&mut self, instance: &Instance) -> Result<Check, Error> {
        if let Some(graphs) = instance.many() {
            let evidence = Evidence::default().about(instance);
            return Ok(Check { evidence, ..self.check_all(instance, graphs, &[])?.0 });
        }
        let protocol = match instance.protocol(&self.budget) {
            Ok(protocol) => protocol,
            Err(error) => return self.stopped(instance, error),
        };
        let finding =
            self.portfolio.decide(self.settings.problem(instance, &protocol, &self.budget))?;
        let mut evidence = Evidence::of(self);
        evidence.signs = finding.census.clone().map(Signs::from);
        Ok(Check { evidence, ..self.result(instance, finding, Some(&protocol))? })
    }

    /// The undecided result, if `error` is a limit that was met before any search.
    pub(crate) fn stopped(&self, instance: &Instance, error: Error) -> Result<Check, Error> {
        self.result(instance, Finding::stopped(self.settings.engine, error.into_limit()?), None)
    }

    /// `finding`, as it is shown. A violation whose trace would pass the limits is left undecided.
    pub(crate) fn result(
        &self,
        instance: &Instance,
        finding: Finding,
        protocol: Option<&Protocol>,
    ) -> Result<Check, Error> {
        let scope = instance.starts().scope().or_else(|| self.settings.scope(&instance.algorithm));
        let census = finding.census.as_ref();
        let states =
            protocol.filter(|_| instance.starts() == Starts::All).map(Protocol::count_states);
        let shift = finding.shift.as_ref().map(Shift::modulus);
        let assumes_nothing = protocol.is_some_and(|it| it.goal().assume == Expr::TRUE);
        let allowed = census.map(|it| &it.allowed).or(states.as_ref().filter(|_| assumes_nothing));
        let signs = finding.census.clone().map(Signs::from);
        let mut record = CheckRecord {
            question: instance.question(&self.settings),
            engine: finding.engine.to_owned(),
            symmetry: shift.is_some(),
            states: states.as_ref().map(ToString::to_string),
            orbits: states.as_ref().zip(shift).map(|(states, size)| (states / size).to_string()),
            allowed_states: allowed.map(ToString::to_string),
            legal_states: census.map(|it| it.legal.to_string()),
            terminal_legal_states: census.map(|census| census.terminal_legal.to_string()),
            legal_runs_can_end: signs.as_ref().and_then(|signs| signs.legal_runs_can_end),
            reached_states: census.and_then(|it| it.reached.as_ref()).map(ToString::to_string),
            checked: self.settings.checked(&instance.algorithm),
            scope,
            verdict: Json(Verdict::Undecided),
            surely: finding.surely,
            basis: None,
            limit: None,
            warnings: signs.map_or(Vec::new(), |signs| {
                WarningRecord::of_signs(&signs, &instance.algorithm.program)
            }),
            violation: None,
            unanswered: None,
            trace: None,
        };
        match (finding.verdict, protocol) {
            (selfstab_state::Verdict::Stabilizes, _) => record.verdict.0 = Verdict::Stabilizes,
            (selfstab_state::Verdict::Undecided(limit), _) => record.limit = Some(JsonLimit(limit)),
            (selfstab_state::Verdict::Fails(_), None) => {
                return Err(Error::defect("a trace has no rules"));
            }
            (selfstab_state::Verdict::Fails(found), Some(protocol)) => {
                record.warnings.extend(WarningRecord::of_trace(&found.trace));
                let unanswered = Unanswered::of(
                    &found,
                    Replay::new(protocol, self.settings.demon, &self.budget),
                )?;
                match instance.annotate(protocol, found.trace, Some(&self.budget)) {
                    Ok(trace) => {
                        (record.verdict.0, record.unanswered) = (Verdict::Fails, unanswered);
                        (record.violation, record.trace) =
                            (Some(Json(found.violation)), Some(Json(trace)));
                    }
                    Err(error) => record.limit = Some(JsonLimit(error.into_limit()?)),
                }
            }
        }
        if let (Some(Json(Violation::Closure)), Some(protocol)) = (record.violation, protocol) {
            record
                .warnings
                .extend(self.holds_always(instance, protocol)?.then(WarningRecord::not_closed));
        }
        let failing =
            record.limit.is_none().then_some(usize::from(record.verdict.0 == Verdict::Fails));
        record
            .question
            .network
            .iter_mut()
            .flat_map(|it| &mut it.graphs)
            .for_each(|it| it.failing = failing);
        record.basis = finding.basis.filter(|_| record.limit.is_none()).map(Json);
        Check::from_record(record)
    }

    /// Whether `protocol` is found to stabilize with `legal always` in place of its `legal`.
    fn holds_always(&self, instance: &Instance, protocol: &Protocol) -> Result<bool, Error> {
        let always = protocol.clone().with_legal_always();
        match Portfolio::new(self.settings.engine).decide(self.settings.problem(
            instance,
            &always,
            &self.budget,
        )) {
            Err(error) if error.kind() == ErrorKind::Internal => Err(error),
            found => Ok(found.is_ok_and(|it| it.verdict == selfstab_state::Verdict::Stabilizes)),
        }
    }
}

/// Whether an instance stabilizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// No [`Violation`] exists.
    Stabilizes,
    /// One does, and a replayed trace shows it.
    Fails,
    /// A [`Limit`](selfstab_base::Limit) stopped the search, so nothing is known.
    Undecided,
}

named!(Verdict, "verdict", {
    Stabilizes => "stabilizes",
    Fails => "fails",
    Undecided => "undecided",
});

/// The result of [`check`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Check {
    pub(crate) record: CheckRecord,
    pub(crate) evidence: Evidence,
}

/// The document of a [`Check`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckRecord {
    /// What was asked.
    #[serde(flatten)]
    pub question: Question,
    pub(crate) engine: String,
    symmetry: bool,
    states: Option<String>,
    orbits: Option<String>,
    allowed_states: Option<String>,
    legal_states: Option<String>,
    terminal_legal_states: Option<String>,
    pub(crate) legal_runs_can_end: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reached_states: Option<String>,
    /// The properties that the verdict covers.
    #[serde(default)]
    pub checked: Vec<Json<Property>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) scope: Option<String>,
    pub(crate) verdict: Json<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) surely: Option<bool>,
    pub(crate) basis: Option<Json<Basis>>,
    /// What stopped the search.
    pub limit: Option<JsonLimit>,
    #[serde(default)]
    pub(crate) warnings: Vec<WarningRecord>,
    pub(crate) violation: Option<Json<Violation>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unanswered: Option<Unanswered>,
    pub(crate) trace: Option<Json<Trace>>,
}

crate::query::result_methods!(Check);

impl Recorded for Check {
    type Record = CheckRecord;

    fn record(&self) -> &CheckRecord {
        &self.record
    }

    fn record_mut(&mut self) -> &mut CheckRecord {
        &mut self.record
    }

    fn restated(mut self, change: impl FnOnce(&mut Question)) -> Result<Self, Error> {
        change(&mut self.record.question);
        Self::from_record(self.record)
    }

    fn summary(&self) -> Vec<(&'static str, Cell)> {
        let violation = self.violation().map(Violation::name);
        let surely = self.surely().map(|it| ("surely", it.into()));
        [("verdict", self.verdict().name().into()), ("violation", violation.into())]
            .into_iter()
            .chain(surely)
            .collect()
    }
}

/// Gives a result the accessors of the [`CheckRecord`] at this path in it.
macro_rules! verdict_methods {
    ($result:ident, $($check:ident).+) => {
        impl $result {
            /// Whether the instance stabilizes.
            pub fn verdict(&self) -> Verdict {
                self.$($check).+.verdict.0
            }

            /// What the verdict rests on. An undecided one has no basis, and a document of release
            /// 0.1.0 names none.
            pub fn basis(&self) -> Option<selfstab_state::Basis> {
                self.$($check).+.basis.map(|it| it.0)
            }

            /// For an algorithm that tosses coins: whether it stabilizes whatever they do, and not only
            /// with probability 1.
            pub fn surely(&self) -> Option<bool> {
                self.$($check).+.surely
            }

            /// How it fails, if it does.
            pub fn violation(&self) -> Option<selfstab_state::Violation> {
                self.$($check).+.violation.map(|it| it.0)
            }

            /// The run that shows the violation, if it fails.
            pub fn trace(&self) -> Option<&Trace> {
                self.$($check).+.trace.as_ref().map(|it| &it.0)
            }

            /// What stopped the search, if anything is undecided.
            pub fn limit(&self) -> Option<selfstab_base::Limit> {
                self.$($check).+.limit.map(|it| it.0)
            }

            /// The name of the engine that gave the verdict.
            pub fn engine(&self) -> &str {
                &self.$($check).+.engine
            }

            /// The properties that the verdict covers. A document of an earlier release may name none.
            pub fn checked(&self) -> Vec<selfstab_state::Property> {
                self.$($check).+.fine_print().properties()
            }

            /// Whether some legal state has no move, unless the method that gave the verdict cannot tell.
            pub fn legal_runs_can_end(&self) -> Option<bool> {
                self.$($check).+.legal_runs_can_end
            }

            /// Which starts the result covers, where that is not all of them.
            pub fn scope(&self) -> Option<&str> {
                self.$($check).+.scope.as_deref()
            }

            /// How many states `assume` allows, in digits, unless counting would cost more than the verdict.
            pub fn allowed_states(&self) -> Option<&str> {
                self.$($check).+.counts()[0]
            }

            /// How many of those are legal, on the same terms.
            pub fn legal_states(&self) -> Option<&str> {
                self.$($check).+.counts()[1]
            }

            /// How many of the legal states have no move, on the same terms.
            pub fn terminal_legal_states(&self) -> Option<&str> {
                self.$($check).+.counts()[3]
            }

            /// How many states runs reach, where `start` or a bound on the faults narrows the starts
            /// and the verdict needed them.
            pub fn reached_states(&self) -> Option<&str> {
                self.$($check).+.counts()[2]
            }

            /// Signs that the verdict means less than it seems to.
            pub fn warnings(&self) -> Vec<crate::query::Warning> {
                crate::query::WarningRecord::shown(&self.$($check).+.warnings)
            }

            fn question(&self) -> &Question {
                &self.$($check).+.question
            }
        }
    };
}
pub(crate) use verdict_methods;

verdict_methods!(Check, record);

impl Check {
    /// Whether the search took one state of each orbit of a proved shift symmetry.
    pub fn used_symmetry(&self) -> bool {
        self.record.symmetry
    }

    pub(crate) fn from_record(mut record: CheckRecord) -> Result<Self, Error> {
        record.validate()?;
        Ok(Self { record, evidence: Evidence::default() })
    }

    fn page(&self, format: Format) -> Page {
        match (format, self.trace()) {
            (Format::Csv, None) => {
                self.record.page().grid(Grid::of_row(self.question().row(self.summary())))
            }
            (Format::Latex, None) => self
                .record
                .page()
                .grid(Grid::of_row(self.question().row(self.summary()[..1].to_vec()))),
            _ => self.record.page(),
        }
    }
}

impl CheckRecord {
    /// That of a `verdict` which rests on no search of one instance.
    pub(crate) fn without_search(
        question: Question,
        engine: &str,
        verdict: Result<Basis, Limit>,
    ) -> Self {
        Self {
            question,
            engine: engine.to_owned(),
            symmetry: false,
            states: None,
            orbits: None,
            allowed_states: None,
            legal_states: None,
            terminal_legal_states: None,
            legal_runs_can_end: None,
            reached_states: None,
            checked: Vec::new(),
            scope: None,
            verdict: Json(if verdict.is_ok() { Verdict::Stabilizes } else { Verdict::Undecided }),
            surely: None,
            basis: verdict.ok().map(Json),
            limit: verdict.err().map(JsonLimit),
            warnings: Vec::new(),
            violation: None,
            unanswered: None,
            trace: None,
        }
    }

    pub(crate) fn counts(&self) -> [Option<&str>; 4] {
        [
            &self.allowed_states,
            &self.legal_states,
            &self.reached_states,
            &self.terminal_legal_states,
        ]
        .map(Option::as_deref)
    }

    /// Its fine print as it is shown: only a verdict that stabilizes has had every property checked.
    pub(crate) fn shown_print(&self) -> FinePrint<'_> {
        match self.verdict.0 {
            Verdict::Stabilizes => self.fine_print(),
            _ => FinePrint { checked: &[], legal_runs_can_end: None, ..self.fine_print() },
        }
    }

    /// What goes with the verdict.
    pub fn fine_print(&self) -> FinePrint<'_> {
        FinePrint {
            checked: &self.checked,
            scope: self.scope.as_deref(),
            legal_runs_can_end: self.legal_runs_can_end,
            warnings: &self.warnings,
        }
    }

    /// Confirms that the evidence fits the verdict, and gives the trace its title.
    pub(crate) fn validate(&mut self) -> Result<(), Error> {
        if let (Some(Json(trace)), Some(Json(violation))) = (&mut self.trace, self.violation) {
            entitle(trace, format!("{}: {violation}", self.question.describe()));
        }
        let fails = self.verdict.0 == Verdict::Fails;
        let fits = [self.violation.is_some(), self.trace.is_some()] == [fails; 2]
            && (self.limit.is_some() || self.verdict.0 != Verdict::Undecided);
        if fits { Ok(()) } else { Err(json::malformed("the evidence does not fit the verdict")) }
    }

    /// The verdict, how it was reached, and the trace if there is one.
    pub(crate) fn page(&self) -> Page {
        let how = match self.surely.filter(|_| self.verdict.0 == Verdict::Stabilizes) {
            Some(true) => ", whatever the coins do",
            Some(false) => " with probability 1, though not whatever the coins do",
            None => "",
        };
        let page = Page::default()
            .line(format!("{}: {}{how}", self.question.describe(), self.verdict.0))
            .lines(self.limit.map(|limit| format!("Stopped because {}.", limit.0)))
            .lines(self.question.graph_lines())
            .line(self.method());
        let page = self.shown_print().add_to(page);
        match (self.violation, &self.trace) {
            (Some(Json(violation)), Some(Json(trace))) => {
                let heading = format!(
                    "Violation: {violation}. {}",
                    explain(
                        violation,
                        trace,
                        self.question.notion().stabilization,
                        self.unanswered.as_ref()
                    )
                );
                page.paragraph().line(heading).trace(trace)
            }
            _ => page,
        }
    }

    fn method(&self) -> String {
        let engine = &self.engine;
        match self.basis.map(|it| it.0) {
            Some(Basis::Lemma) => {
                return format!("Basis: a lemma of the {engine} method. Nothing was searched.");
            }
            Some(Basis::Construction) => {
                return "Basis: a constructed cycle, replayed on the rules. Nothing was searched."
                    .into();
            }
            _ => {}
        }
        let Some(tuples) = &self.states else { return format!("Engine: {engine}.") };
        let states = match &self.allowed_states {
            Some(allowed) => counted(rounded(allowed), "state"),
            None => format!("At most {}", counted(rounded(tuples), "state")),
        };
        // The window method searches only a sliver of the states.
        if engine == Engine::Window.name() {
            let all = rounded(tuples);
            return format!(
                "Engine: {engine}, for the states that can lie on a cycle, of {all} in all."
            );
        }
        let legal = self
            .legal_states
            .as_deref()
            .map_or(String::new(), |it| format!(" ({} legal)", rounded(it)));
        let symmetry = match self.allowed_orbits() {
            Some(orbits) => format!(
                ", in {} of the shift symmetry",
                counted(rounded(&orbits.to_string()), "orbit")
            ),
            None if self.symmetry
                || self.surely.is_some()
                || self.verdict.0 == Verdict::Undecided =>
            {
                String::new()
            }
            None => ", with no symmetry used".to_owned(),
        };
        let reached = self
            .reached_states
            .as_ref()
            .map_or(String::new(), |it| format!(" Runs reach {}.", counted(rounded(it), "state")));
        format!("Engine: {engine}. {states}{legal}{symmetry}.{reached}")
    }

    /// All orbits are equally large, and `assume` allows each whole or not at all.
    fn allowed_orbits(&self) -> Option<BigUint> {
        let [allowed, orbits, tuples] = [&self.allowed_states, &self.orbits, &self.states]
            .map(|count| count.as_ref()?.parse::<BigUint>().ok());
        Some(allowed? * orbits? / tuples.filter(|it| *it != BigUint::ZERO)?)
    }
}

/// A count of any length: in full up to nine digits, and else cut to two, such as `8.5e11`.
fn rounded(digits: &str) -> String {
    match digits.as_bytes() {
        [first, second, rest @ ..] if rest.len() > 7 => {
            format!("{}.{}e{}", char::from(*first), char::from(*second), rest.len() + 1)
        }
        _ => digits.to_owned(),
    }
}
