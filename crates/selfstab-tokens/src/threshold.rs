//! Does one token type suffice? The answer comes with labels or a trade, checked either way.

use selfstab_base::{Budget, Error, Fail, Limit, Limits};
use selfstab_report::json::JsonLimit;
use selfstab_report::page::{Grid, Page};
use selfstab_report::written;
use serde_json::{Value, json};

use crate::check::confirm;
use crate::labelling::{Labelling, trade_of};
use crate::{Problem, System, TokenType, Trade};

/// The least separator of `problem` with its labels, or a trade that proves there are none.
pub fn threshold(problem: &Problem, limits: &Limits) -> Result<Threshold, Error> {
    let answer = decide(problem, &Budget::start(limits));
    let answer = answer.or_else(|error| error.into_limit().map(Answer::Undecided))?;
    Ok(Threshold { problem: problem.clone(), answer })
}

/// Whether a problem is a threshold hypergraph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    /// It is. This is the least separator, with labels for it.
    Labels(TokenType),
    /// It is not, as this trade proves.
    Trade(Trade),
    Undecided(Limit),
}

pub(crate) fn decide(problem: &Problem, budget: &Budget) -> Result<Answer, Error> {
    budget.progress("labels", 0, None)?;
    let mut labelling = Labelling::new(problem, problem.sets(), budget);
    match labelling.relax()? {
        Ok(relaxed) => {
            budget.progress("least separator", 0, None)?;
            let least = labelling.least(&relaxed, u64::MAX)?;
            let least = least.unwrap_or_else(|| labelling.scaled(&relaxed));
            confirm(problem, &System::of(vec![least.clone()]), budget)?;
            Ok(Answer::Labels(least))
        }
        Err(contradiction) => {
            let trade = shortened(trade_of(&contradiction), problem, budget)?;
            if !trade.is_valid(problem) {
                return Err(Error::defect("a trade failed its check"));
            }
            Ok(Answer::Trade(trade))
        }
    }
}

/// A swap between two of the trade's sets, if there is one: it is easier to check by eye.
fn shortened(trade: Trade, problem: &Problem, budget: &Budget) -> Result<Trade, Limit> {
    for (index, &(second, _)) in trade.excluded.iter().enumerate() {
        for &(first, _) in &trade.excluded[..index] {
            budget.poll()?;
            if let Some(swap) = Trade::by_swap(problem, first.min(second), first.max(second)) {
                return Ok(swap);
            }
        }
    }
    Ok(trade)
}

/// The result of [`threshold`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Threshold {
    problem: Problem,
    answer: Answer,
}

written!(Threshold, Threshold::record, |it, _| it.page());

impl Threshold {
    /// Whether the problem is a threshold hypergraph; `None` at a limit.
    pub fn is_threshold(&self) -> Option<bool> {
        self.limit().is_none().then(|| self.least().is_some())
    }

    /// The least separator: the number of tokens.
    pub fn separator(&self) -> Option<u64> {
        self.least().map(|least| least.copies)
    }

    /// Labels for that separator: what each process demands. A label may be 0.
    pub fn labels(&self) -> Option<&[u64]> {
        self.least().map(|least| &least.demands[..])
    }

    /// A trade, which proves that the problem is not a threshold hypergraph, if it is not.
    pub fn trade(&self) -> Option<Trade> {
        let Answer::Trade(trade) = &self.answer else { return None };
        Some(trade.clone())
    }

    /// The limit that left the question open.
    pub fn limit(&self) -> Option<Limit> {
        let Answer::Undecided(limit) = self.answer else { return None };
        Some(limit)
    }

    fn least(&self) -> Option<&TokenType> {
        let Answer::Labels(least) = &self.answer else { return None };
        Some(least)
    }

    fn record(&self) -> Value {
        let side = |sets: Vec<(Vec<usize>, u64)>| -> Value {
            sets.into_iter().map(|(set, times)| json!({"set": set, "times": times})).collect()
        };
        let trade =
            |it: Trade| json!({"excluded": side(it.excluded()), "allowed": side(it.allowed())});
        json!({
            "threshold": self.is_threshold(),
            "limit": self.limit().map(JsonLimit),
            "names": self.problem.names(),
            "separator": self.separator(),
            "labels": self.labels(),
            "trade": self.trade().map(trade),
        })
    }

    fn page(&self) -> Page {
        match &self.answer {
            Answer::Undecided(limit) => Page::default().line(format!("undecided: {limit}")),
            Answer::Labels(least) => {
                let mut grid = Grid::new(["process", "label", "separator"]);
                for (process, &label) in least.demands.iter().enumerate() {
                    let name = self.problem.name(process);
                    grid.push([name.into(), label.into(), least.copies.into()]);
                }
                Page::default()
                    .line(format!("threshold: the least separator is {}", least.copies))
                    .line("A set is excluded exactly when its labels add up to more.")
                    .grid(grid)
            }
            Answer::Trade(trade) => {
                let mut grid = Grid::new(["side", "times", "set"]);
                for (side, sets) in [("excluded", &trade.excluded), ("allowed", &trade.allowed)] {
                    for &(set, times) in sets {
                        grid.push([side.into(), times.into(), self.problem.show(set).into()]);
                    }
                }
                Page::default()
                    .line("not threshold: these excluded sets can be rearranged into as many allowed ones")
                    .line("Any labels give both sides the same sum, so no separator lies between them.")
                    .grid(grid)
            }
        }
    }
}
