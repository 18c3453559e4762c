//! What the Excluded Taxpayer Problem needs: counted for any size, built and searched when small.

use selfstab_base::{Budget, Error, Fail, Limit, Limits};
use selfstab_report::json::JsonLimit;
use selfstab_report::page::{Cell, Grid, Page};
use selfstab_report::written;
use serde_json::{Value, json};

use crate::minimize::optimum;
use crate::{Legislature, Objective, Set, System};

/// The constructions are built up to this many minimal excluding sets.
const MAX_BUILT_SETS: usize = 4096;

/// They are shown as tables up to this many types.
const MAX_SHOWN_TYPES: usize = 32;

/// The optima are searched for up to these sizes, which takes seconds for the largest.
const MAX_SEARCHED_MEMBERS: usize = 24;
const MAX_SEARCHED_SETS: usize = 1024;

/// The numbers of types and tokens for groups of these sizes. Where the problem is small enough,
/// also both constructions, and a search for the optima that makes no use of the formulas.
pub fn taxpayer(members: &[usize], limits: &Limits) -> Result<Taxpayer, Error> {
    let legislature = Legislature::new(members)?;
    let mut result = Taxpayer { legislature, built: None, searched: None, limit: None };
    if let Err(error) = result.build_and_search(&Budget::start(limits)) {
        result.limit = Some(error.into_limit()?);
    }
    Ok(result)
}

/// The result of [`taxpayer`]. Counts are decimal text, since they can have any length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Taxpayer {
    legislature: Legislature,
    /// The paper's construction, and the one with fewest types.
    built: Option<[System; 2]>,
    /// The fewest types, and the fewest tokens.
    searched: Option<[u64; 2]>,
    limit: Option<Limit>,
}

written!(Taxpayer, Taxpayer::record, |it, _| it.page());

impl Taxpayer {
    /// The number of minimal excluding sets, and so of types in the paper's construction.
    pub fn excluding_sets(&self) -> String {
        self.legislature.excluding_sets().to_string()
    }

    /// The fewest types, by Theorem 4.5.
    pub fn min_types(&self) -> String {
        self.legislature.types().to_string()
    }

    /// The fewest tokens, by Theorem 4.7. Both constructions have this many.
    pub fn min_tokens(&self) -> String {
        self.legislature.tokens().to_string()
    }

    /// The bits of shared memory with which Section 3's algorithm does the same job.
    pub fn shared_bits(&self) -> u64 {
        self.legislature.shared_bits()
    }

    /// The paper's construction, checked, if it was built.
    pub fn paper_system(&self) -> Option<&System> {
        self.built.as_ref().map(|[paper, _]| paper)
    }

    /// The construction with fewest types, checked, if it was built.
    pub fn fewest_types(&self) -> Option<&System> {
        self.built.as_ref().map(|[_, fewest]| fewest)
    }

    /// Whether the search found the optima that the theorems give; `None` if there was none.
    pub fn confirmed(&self) -> Option<bool> {
        let by_theorems = [self.min_types(), self.min_tokens()];
        self.searched.map(|optima| optima.map(|optimum| optimum.to_string()) == by_theorems)
    }

    /// The limit that stopped the building or the search. The counts do not depend on them.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }

    fn build_and_search(&mut self, budget: &Budget) -> Result<(), Error> {
        let (legislature, members) = (&self.legislature, self.legislature.members());
        let sets = usize::try_from(legislature.excluding_sets()).unwrap_or(usize::MAX);
        if sets <= MAX_BUILT_SETS && members <= Set::CAPACITY {
            let built = [legislature.paper_system(budget)?, legislature.fewest_types(budget)?];
            self.built = Some(built);
        }
        if sets <= MAX_SEARCHED_SETS && members <= MAX_SEARCHED_MEMBERS {
            let problem = legislature.problem()?;
            let optimum = |objective| optimum(&problem, objective, budget);
            self.searched = Some([optimum(Objective::Types)?, optimum(Objective::Tokens)?]);
        }
        Ok(())
    }

    fn record(&self) -> Value {
        json!({
            "members": self.legislature.sizes(),
            "processes": self.legislature.members(),
            "excluding_sets": self.excluding_sets(),
            "min_types": self.min_types(),
            "min_tokens": self.min_tokens(),
            "shared_bits": self.shared_bits(),
            "confirmed": self.confirmed(),
            "limit": self.limit.map(JsonLimit),
            "types": self.fewest_types().map(|system| &system.types),
            "paper": self.paper_system().map(|system| json!({"types": system.types})),
        })
    }

    fn page(&self) -> Page {
        let mut counts = Grid::new(["system", "types", "tokens"]);
        let row =
            |name: &str, types, tokens| [name.into(), Cell::Number(types), Cell::Number(tokens)];
        counts.push(row("the paper's construction", self.excluding_sets(), self.min_tokens()));
        counts.push(row("with fewest types", self.min_types(), self.min_tokens()));
        if let Some([types, tokens]) = self.searched {
            counts.push(row("the optima, by search", types.to_string(), tokens.to_string()));
        }
        let search = match (self.confirmed(), self.limit) {
            (Some(true), _) => "The search confirms Theorems 4.5 and 4.7.".into(),
            (Some(false), _) => "The search contradicts Theorem 4.5 or 4.7.".into(),
            (None, Some(limit)) => format!("The counts are not confirmed by search: {limit}."),
            (None, None) => {
                "The counts are those of Theorems 4.5 and 4.7; this size is not searched.".into()
            }
        };
        let mut page = Page::default()
            .line(format!("The Excluded Taxpayer Problem, {}", self.legislature))
            .grid(counts)
            .line(search)
            .line(format!("With shared memory, {} bits suffice.", self.shared_bits()));
        let titles = ["The paper's construction", "The construction with fewest types"];
        for (title, system) in titles.into_iter().zip(self.built.iter().flatten()) {
            page = if system.types().len() <= MAX_SHOWN_TYPES {
                page.paragraph()
                    .line(format!("{title}, with each member's demands:"))
                    .grid(system.grid())
            } else {
                page.line(format!("{title} was built and checked; the JSON has it."))
            };
        }
        page
    }
}
