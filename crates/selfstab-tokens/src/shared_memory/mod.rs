//! The paper's shared-memory algorithm for the taxpayers, over all interleavings.

mod audit;
mod program;

use itertools::Itertools;
use selfstab_base::{Budget, Error, Fail, Limit, Limits, named};
use selfstab_report::json::{Json, JsonLimit};
use selfstab_report::page::{Grid, Page, counted};
use selfstab_report::written;
use serde_json::{Value, json};

pub(crate) use self::audit::audit;
use self::audit::{Audit, Executed, Execution};
use crate::Legislature;

/// When the exit protocol releases the lock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unlock {
    /// After the member has left the room, as in the paper.
    #[default]
    AfterLeaving,
    /// While the member is still in the room, which is its critical section.
    BeforeLeaving,
}

named!(Unlock, "time of unlocking", { AfterLeaving => "after-leaving", BeforeLeaving => "before-leaving" });

/// Checks Section 3's algorithm for groups of these sizes, one statement a step.
///
/// Endless runs are strongly fair, and a member may rest for ever.
pub fn shared_memory(
    members: &[usize],
    unlock: Unlock,
    limits: &Limits,
) -> Result<SharedMemory, Error> {
    let legislature = Legislature::new(members)?;
    let audit = match audit(&legislature, unlock, &Budget::start(limits)) {
        Ok(audit) => Ok(audit),
        Err(error) => Err(error.into_limit()?),
    };
    Ok(SharedMemory { legislature, unlock, audit })
}

/// The result of [`shared_memory`]. At a limit, every answer is `None`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SharedMemory {
    legislature: Legislature,
    unlock: Unlock,
    audit: Result<Audit, Limit>,
}

/// A replayed run of the algorithm, from its initial state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run<'a>(&'a Execution);

impl Run<'_> {
    /// For each step: the member, the statement that it executed, and who is then in the room.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = (usize, &str, Vec<usize>)> {
        self.0.steps.iter().map(|step| (step.member, step.statement, step.room.to_vec()))
    }

    /// In an endless run, the position of the first of the steps that repeat for ever.
    pub fn repeats_from(&self) -> Option<usize> {
        self.0.repeats_from
    }

    fn record(self) -> Value {
        let step = |it: &Executed| {
            json!({
                "member": it.member,
                "statement": it.statement,
                "N": it.represented,
                "A": it.present,
                "room": it.room.to_vec(),
            })
        };
        let steps: Value = self.0.steps.iter().map(step).collect();
        json!({"repeats_from": self.0.repeats_from, "steps": steps})
    }

    fn shown_on(self, page: Page, title: &str) -> Page {
        let mut grid = Grid::new(["step", "member", "statement", "N", "A", "in the room"]);
        for (index, step) in self.0.steps.iter().enumerate() {
            grid.push([
                index.into(),
                step.member.into(),
                step.statement.into(),
                u32::from(step.represented).into(),
                step.present.iter().join(" ").into(),
                step.room.iter().join(" ").into(),
            ]);
        }
        let repeats =
            self.repeats_from().map(|first| format!("The steps from {first} on repeat for ever."));
        page.paragraph().line(title).lines(repeats).grid(grid)
    }
}

written!(SharedMemory, SharedMemory::record, |it, _| it.page());

impl SharedMemory {
    /// Whether it is safe, is free of deadlock, and admits every allowed set.
    pub fn is_correct(&self) -> Option<bool> {
        self.audit().map(Audit::is_correct)
    }

    /// The number of reachable states.
    pub fn states(&self) -> Option<usize> {
        self.audit().map(|audit| audit.states)
    }

    /// A shortest run that ends with every group in the room.
    pub fn unsafe_run(&self) -> Option<Run<'_>> {
        self.audit()?.unsafe_run.as_ref().map(Run)
    }

    /// A run after which somebody does not rest, and yet nobody ever enters.
    pub fn deadlock(&self) -> Option<Run<'_>> {
        self.audit()?.deadlock.as_ref().map(Run)
    }

    /// An allowed set that is never the set in the room.
    pub fn never_admitted(&self) -> Option<Vec<usize>> {
        self.audit()?.never_admitted.map(|set| set.to_vec())
    }

    /// A member, and a fair run in which it tries for ever.
    pub fn starvation(&self) -> Option<(usize, Run<'_>)> {
        self.audit()?.starvation.as_ref().map(|(member, run)| (*member, Run(run)))
    }

    /// The limit that stopped the search.
    pub fn limit(&self) -> Option<Limit> {
        self.audit.as_ref().err().copied()
    }

    fn audit(&self) -> Option<&Audit> {
        self.audit.as_ref().ok()
    }

    fn record(&self) -> Value {
        json!({
            "members": self.legislature.sizes(),
            "unlock": Json(self.unlock),
            "correct": self.is_correct(),
            "limit": self.limit().map(JsonLimit),
            "states": self.states().map(|states| states.to_string()),
            "shared_bits": self.legislature.shared_bits(),
            "min_tokens": self.legislature.tokens().to_string(),
            "never_admitted": self.never_admitted(),
            "unsafe_run": self.unsafe_run().map(Run::record),
            "deadlock": self.deadlock().map(Run::record),
            "starved": self.starvation().map(|(member, _)| member),
            "starvation": self.starvation().map(|(_, run)| run.record()),
        })
    }

    fn page(&self) -> Page {
        let subject =
            format!("Section 3's algorithm, {}, unlock {}", self.legislature, self.unlock);
        let (bits, tokens) =
            (self.legislature.shared_bits(), counted(self.legislature.tokens(), "token"));
        let memory = format!("It shares {bits} bits; a token system needs {tokens}.");
        let audit = match &self.audit {
            Ok(audit) => audit,
            Err(limit) => {
                return Page::default().lines([format!("{subject}: undecided, {limit}"), memory]);
            }
        };

        let mut properties = Grid::new(["property", "holds"]);
        for (property, holds) in [
            ("safe: some group is always absent", audit.unsafe_run.is_none()),
            ("free of deadlock", audit.deadlock.is_none()),
            ("admits every allowed set", audit.never_admitted.is_none()),
            ("free of starvation (the paper does not claim it)", audit.starvation.is_none()),
        ] {
            properties.push([property.into(), if holds { "yes" } else { "no" }.into()]);
        }
        let (states, rooms) = (audit.states, audit.rooms);
        let page = Page::default()
            .line(format!("{subject}: {}", if audit.is_correct() { "correct" } else { "fails" }))
            .line(format!(
                "All interleavings reach {states} states, with {rooms} different sets in the room."
            ))
            .line(memory)
            .grid(properties)
            .lines(
                audit.never_admitted.map(|set| format!("Never admitted: {}", set.iter().join(" "))),
            );

        // One run is enough to read: the worst fault's.
        match (self.unsafe_run(), self.deadlock(), self.starvation()) {
            (Some(run), ..) => run.shown_on(page, "A run that ends with every group in the room:"),
            (_, Some(run), _) => run.shown_on(page, "A run after which nobody enters:"),
            (.., Some((member, run))) => {
                run.shown_on(page, &format!("A fair run that starves member {member}."))
            }
            _ => page,
        }
    }
}
