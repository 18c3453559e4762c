//! One instance's verdict, with its evidence.
//!
//! Invariant: a result has a violation and a trace exactly when it fails, and has a limit when
//! it is undecided.

mod method;

use std::collections::BTreeMap;

use selfstab_base::{Error, Limit, named};
use selfstab_bounds::specialist::{PARAMETER, Published, Specialist};
use selfstab_lang::Program;
use selfstab_report::json::{self, Json, JsonLimit};
use selfstab_report::page::{Cell, Grid, Page};
use selfstab_report::{Format, Trace, entitle};
use selfstab_state::{Basis, Property, Signs, Violation};
use serde::{Deserialize, Serialize};

use super::broken::BrokenRecord;
use super::explanation::{Unanswered, explain};
use super::fine_print::FinePrint;
use super::heading::{Heading, result_methods};
use super::tabulated::with_names;
use super::tabulated::{Tabulated, weight_of};
use super::value::Value;
use super::warning::WarningRecord;
use crate::question::Quantity;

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

/// The result of [`check`](crate::check()).
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Check {
    pub(crate) record: CheckRecord,
}

/// The document of a [`Check`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CheckRecord {
    #[serde(flatten)]
    pub heading: Heading,
    pub engine: String,
    pub symmetry: bool,
    #[serde(flatten)]
    pub counts: Counts,
    pub legal_runs_can_end: Option<bool>,
    #[serde(default)]
    pub checked: Vec<Json<Property>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    pub verdict: Json<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub surely: Option<bool>,
    pub basis: Option<Json<Basis>>,
    pub limit: Option<JsonLimit>,
    #[serde(default)]
    pub warnings: Vec<WarningRecord>,
    pub violation: Option<Json<Violation>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unanswered: Option<Unanswered>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub broken: Option<BrokenRecord>,
    pub trace: Option<Json<Trace>>,
}

/// Numbers of states, in digits, as far as the method that gave the verdict has counted them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Counts {
    pub states: Option<String>,
    pub orbits: Option<String>,
    pub allowed_states: Option<String>,
    pub legal_states: Option<String>,
    pub terminal_legal_states: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reached_states: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub reached_values: BTreeMap<String, [i64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub automorphisms: Option<String>,
}

result_methods!(Check);

impl Tabulated for Check {
    fn heading(&self) -> &Heading {
        &self.record.heading
    }

    fn limit(&self) -> Option<Limit> {
        self.limit()
    }

    fn cells(&self) -> Vec<(String, Cell)> {
        let violation = self.violation().map(Violation::name);
        let surely = self.surely().map(|surely| ("surely", surely.into()));
        with_names(
            [("verdict", self.verdict().name().into()), ("violation", violation.into())]
                .into_iter()
                .chain(surely),
        )
    }

    /// A failing instance bounds the value from which all stabilize.
    fn value(&self, quantity: Quantity) -> Option<Value> {
        let failing = self.param(PARAMETER).filter(|_| self.verdict() == Verdict::Fails)?;
        match quantity {
            Quantity::Witnessed => Some(Value::Exactly(failing)),
            Quantity::StableFrom => Some(Value::Range(
                failing.checked_add(1),
                self.specialist().and_then(|specialist| specialist.ceiling(None)),
            )),
            _ => None,
        }
    }

    fn published(&self) -> Option<Published> {
        self.specialist()?.published()
    }

    fn stabilizes(&self) -> Option<bool> {
        self.record.stabilizes()
    }

    fn fine_print(&self) -> FinePrint<'_> {
        self.record.fine_print()
    }

    fn weight(&self) -> usize {
        self.trace().map_or(0, weight_of)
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
            pub fn basis(&self) -> Option<$crate::Basis> {
                self.$($check).+.basis.map(|basis| basis.0)
            }

            /// For an algorithm that tosses coins: whether it stabilizes whatever they do, and not only
            /// with probability 1.
            pub fn surely(&self) -> Option<bool> {
                self.$($check).+.surely
            }

            /// How it fails, if it does.
            pub fn violation(&self) -> Option<$crate::Violation> {
                self.$($check).+.violation.map(|violation| violation.0)
            }

            /// The claim that is broken, if the violation is of safety or of an invariant.
            pub fn broken(&self) -> Option<$crate::Broken> {
                self.$($check).+.broken.clone().map($crate::Broken)
            }

            /// The run that shows the violation, if it fails.
            pub fn trace(&self) -> Option<&Trace> {
                self.$($check).+.trace.as_ref().map(|trace| &trace.0)
            }

            /// What stopped the search, if anything is undecided.
            pub fn limit(&self) -> Option<$crate::Limit> {
                self.$($check).+.limit.map(|limit| limit.0)
            }

            /// The name of the engine that gave the verdict.
            pub fn engine(&self) -> &str {
                &self.$($check).+.engine
            }

            /// The properties that the verdict covers. A document of an earlier release may name none.
            pub fn checked(&self) -> Vec<$crate::Property> {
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
                self.$($check).+.counts.allowed_states.as_deref()
            }

            /// How many of those are legal, on the same terms.
            pub fn legal_states(&self) -> Option<&str> {
                self.$($check).+.counts.legal_states.as_deref()
            }

            /// How many of the legal states have no move, on the same terms.
            pub fn terminal_legal_states(&self) -> Option<&str> {
                self.$($check).+.counts.terminal_legal_states.as_deref()
            }

            /// How many states runs reach, where `from`, `start` or a bound on the faults narrows the starts
            /// and the verdict needed them.
            pub fn reached_states(&self) -> Option<&str> {
                self.$($check).+.counts.reached_states.as_deref()
            }

            /// The least and the greatest value that runs give the unbounded variable of this name, if all
            /// that they reach is known and the variable is not shifted.
            pub fn reached_values(&self, variable: &str) -> Option<std::ops::RangeInclusive<i64>> {
                self.$($check).+.counts.reached_values.get(variable).map(|&[low, high]| low..=high)
            }

            /// Signs that the verdict means less than it seems to.
            pub fn warnings(&self) -> Vec<$crate::Warning> {
                $crate::answer::WarningRecord::shown(&self.$($check).+.warnings)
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

    /// How many automorphisms the search proved and used, in digits, if any but the identity.
    pub fn automorphisms(&self) -> Option<&str> {
        self.record.counts.automorphisms.as_deref()
    }

    pub(crate) fn from_record(mut record: CheckRecord) -> Result<Self, Error> {
        record.validate()?;
        Ok(Self { record })
    }

    fn specialist(&self) -> Option<Specialist> {
        let heading = self.heading();
        Specialist::of_instance(&heading.rules().ok()?.program, &heading.values(), self.demon())
    }

    fn page(&self, format: Format) -> Page {
        match (format, self.trace()) {
            (Format::Csv, None) => {
                self.record.page().grid(Grid::of_row(self.heading().row(self.cells())))
            }
            (Format::Latex, None) => self
                .record
                .page()
                .grid(Grid::of_row(self.heading().row(self.cells().into_iter().take(1)))),
            _ => self.record.page(),
        }
    }
}

impl CheckRecord {
    /// That of a question which `engine` has yet to decide.
    pub fn undecided(heading: Heading, engine: &str) -> Self {
        Self {
            heading,
            engine: engine.to_owned(),
            symmetry: false,
            counts: Counts::default(),
            legal_runs_can_end: None,
            checked: Vec::new(),
            scope: None,
            verdict: Json(Verdict::Undecided),
            surely: None,
            basis: None,
            limit: None,
            warnings: Vec::new(),
            violation: None,
            unanswered: None,
            broken: None,
            trace: None,
        }
    }

    pub fn stabilizes(&self) -> Option<bool> {
        (self.verdict.0 != Verdict::Undecided).then_some(self.verdict.0 == Verdict::Stabilizes)
    }

    /// Takes what the `signs` of its instances of `program` tell.
    pub fn take_signs(&mut self, signs: &Signs, program: &Program) {
        (self.warnings, self.legal_runs_can_end) =
            (WarningRecord::of_signs(signs, program), signs.legal_runs_can_end);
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
            entitle(trace, format!("{}: {violation}", self.heading.describe()));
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
            .line(format!("{}: {}{how}", self.heading.describe(), self.verdict.0))
            .lines(self.limit.map(|limit| format!("Stopped because {}.", limit.0)))
            .lines(self.heading.graph_lines())
            .line(self.method());
        let page = self.shown_print().add_to(page);
        match (self.violation, &self.trace) {
            (Some(Json(violation)), Some(Json(trace))) => {
                let heading = format!(
                    "Violation: {violation}. {}",
                    explain(
                        violation,
                        trace,
                        self.heading.model,
                        self.unanswered.as_ref(),
                        self.broken.as_ref()
                    )
                );
                page.paragraph().line(heading).trace(trace)
            }
            _ => page,
        }
    }
}
