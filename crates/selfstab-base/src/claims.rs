//! Statements of a paper, each with a test that could refute it.
//!
//! A test covers a stated, finite range of instances. So a refutation is final, and a confirmation
//! is evidence about that range, not a proof for all sizes. A test takes the statement's formula or
//! condition as an argument, and knows nothing of whether it is true.

use std::fmt::Display;

use crate::budget::Budget;
use crate::{Error, Fail};

/// Something that a paper says, or that we say about it.
pub struct Statement {
    /// The place of the statement in its paper, such as "Lemma 4.7".
    pub name: &'static str,
    /// The statement itself, in one line.
    pub text: &'static str,
    /// Whether `docs/case-studies/report.md` records that it holds.
    pub recorded: bool,
    /// Whether it is a remark or repair of ours, which the paper does not make.
    pub is_ours: bool,
    /// What stands behind it beyond the range of its test.
    pub standing: Standing,
    /// The computation that confirms the statement on a finite range, or refutes it.
    pub test: Test,
}

/// How far a statement is known to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// This theorem of `docs/proofs/Main.v` proves it for all sizes.
    InCoq(&'static str),
    /// Its paper proves it, and no machine has checked that proof.
    OnPaper,
    /// It has no proof, and has only been tested on a finite range.
    Tested,
}

impl Standing {
    /// The standing in words, such as "proved on paper".
    pub fn name(self) -> &'static str {
        match self {
            Self::InCoq(_) => "proved in Coq for all sizes",
            Self::OnPaper => "proved on paper",
            Self::Tested => "tested on a range",
        }
    }
}

impl Statement {
    /// Marks the statement as proved by `theorem` of `docs/proofs/Main.v`.
    #[must_use]
    pub fn in_coq(self, theorem: &'static str) -> Self {
        Self { standing: Standing::InCoq(theorem), ..self }
    }

    /// Marks the statement as proved in its paper.
    #[must_use]
    pub fn on_paper(self) -> Self {
        Self { standing: Standing::OnPaper, ..self }
    }
}

/// A statement that is recorded as confirmed.
pub fn holds(name: &'static str, text: &'static str, test: Test) -> Statement {
    Statement { name, text, recorded: true, is_ours: false, standing: Standing::Tested, test }
}

/// A statement that is recorded as refuted.
pub fn fails(name: &'static str, text: &'static str, test: Test) -> Statement {
    Statement { recorded: false, ..holds(name, text, test) }
}

/// A statement of our own, which is recorded as confirmed.
pub fn ours(name: &'static str, text: &'static str, test: Test) -> Statement {
    Statement { is_ours: true, ..holds(name, text, test) }
}

/// How a test came out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// The statement holds throughout the range, with this evidence.
    Confirmed(String),
    /// The statement is false, as this counterexample shows.
    Refuted(String),
}

/// How one instance contradicts a statement, in words, or `None` if it does not.
pub type Objection = Result<Option<String>, Error>;

type Trial = dyn Fn(&Budget) -> Result<Finding, Error>;

/// A computation that confirms or refutes a statement.
pub struct Test {
    /// The instances that it covers.
    pub range: String,
    run: Box<Trial>,
}

impl Test {
    /// The test that `run` makes of the instances in `range`.
    pub fn new(
        range: impl ToString,
        run: impl Fn(&Budget) -> Result<Finding, Error> + 'static,
    ) -> Self {
        Self { range: range.to_string(), run: Box::new(run) }
    }

    /// The test that the first objection to one of `cases` refutes. Without any, its evidence is
    /// their number and what was `shown` of them.
    pub fn of_each<C: Display + 'static>(
        range: impl ToString,
        cases: impl IntoIterator<Item = C>,
        shown: &'static str,
        objection: impl Fn(&C, &Budget) -> Objection + 'static,
    ) -> Self {
        let cases: Vec<C> = cases.into_iter().collect();
        Self::new(range, move |budget| {
            for case in &cases {
                budget.poll()?;
                if let Some(cause) = objection(case, &budget.about(&case.to_string()))? {
                    return Ok(Finding::Refuted(format!("{case}: {cause}")));
                }
            }
            match cases.len() {
                0 => Err(Error::defect("the range holds no instance")),
                1 => Ok(Finding::Confirmed(format!("1 case: {shown}"))),
                count => Ok(Finding::Confirmed(format!("{count} cases: {shown}"))),
            }
        })
    }

    /// Runs the test. An error is a limit or a defect, and says nothing about the statement.
    pub fn run(&self, budget: &Budget) -> Result<Finding, Error> {
        budget.poll()?;
        (self.run)(budget)
    }
}
