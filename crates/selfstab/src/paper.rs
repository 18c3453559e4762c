//! Every claim of both papers, checked, as one result.
//!
//! Invariant: a claim whose test met a limit is undecided, and then the result has that limit.

use selfstab_base::claims::{Finding, Standing, Statement};
use selfstab_base::{Budget, Error, Fail, Limit, Limits};
use selfstab_bounds::claims::{Comparison, Measured, comparison};
use selfstab_report::json::JsonLimit;
use selfstab_report::page::{Cell, Grid, Page};
use selfstab_report::{Format, written};
use serde_json::{Value, json};

/// A paper's name in CSV and JSON, and its heading.
type Source = (&'static str, &'static str);

const REPORT: Source = (
    "l-exclusion",
    "Flatebo, Datta and Schoone, \"Self-Stabilizing l-Exclusion Algorithms\" (1993)",
);
const ORDMAN: Source =
    ("token-systems", "Ordman, \"A Mutual Exclusion Problem Needing Exponentially Many Tokens\"");

/// What stands in place of a paper's name where a claim is ours.
const OURS: &str = "selfstab";

/// Tests every lemma, theorem, corollary and figure of the 1993 report and of Ordman's paper on
/// token systems, each on a fixed range of instances. It takes some seconds.
///
/// ```no_run
/// let result = selfstab::paper(&selfstab::Limits::new())?;
/// for claim in result.claims().iter().filter(|claim| claim.holds() == Some(false)) {
///     println!("{}: {}", claim.name(), claim.evidence());
/// }
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn paper(limits: &Limits) -> Result<Paper, Error> {
    let budget = Budget::start(limits);
    let mut result = Paper { claims: Vec::new(), comparison: Vec::new(), limit: None };
    for statement in selfstab_bounds::claims::all() {
        result.test(REPORT, statement, &budget)?;
    }
    for statement in selfstab_tokens::claims::all() {
        result.test(ORDMAN, statement, &budget)?;
    }
    for row in comparison(&budget.about("Section 5.3")) {
        match row {
            Ok(row) => result.comparison.push(row),
            Err(error) => _ = result.note("Section 5.3", error)?,
        }
    }
    Ok(result)
}

/// What [`paper`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Paper {
    claims: Vec<Claim>,
    comparison: Vec<Comparison>,
    limit: Option<Limit>,
}

/// One claim of a paper, and how its test came out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    /// The paper that makes it, or that it is about.
    about: &'static str,
    is_ours: bool,
    name: &'static str,
    statement: &'static str,
    range: String,
    recorded: bool,
    holds: Option<bool>,
    evidence: String,
    standing: Standing,
}

fn word(holds: Option<bool>) -> &'static str {
    match holds {
        Some(true) => "confirmed",
        Some(false) => "refuted",
        None => "undecided",
    }
}

impl Claim {
    /// Which paper makes it: `"l-exclusion"` or `"token-systems"`. It is `"selfstab"` for a remark
    /// or repair of ours, which neither paper makes.
    pub fn paper(&self) -> &str {
        if self.is_ours { OURS } else { self.about }
    }

    /// Where the paper makes it, such as `"Lemma 4.7"`.
    pub fn name(&self) -> &str {
        self.name
    }

    /// What it says, in a line.
    pub fn statement(&self) -> &str {
        self.statement
    }

    /// The instances that were tested.
    pub fn range(&self) -> &str {
        &self.range
    }

    /// Whether it holds on all of them, unless a limit left that undecided.
    pub fn holds(&self) -> Option<bool> {
        self.holds
    }

    /// What was found, or which limit was met.
    pub fn evidence(&self) -> &str {
        &self.evidence
    }

    /// How far it is known to hold: `"proved in Coq for all sizes"`, `"proved on paper"` or
    /// `"tested on a range"`. That is on record, and this run has not checked any proof.
    pub fn standing(&self) -> &str {
        self.standing.name()
    }

    /// The theorem of `docs/proofs/Main.v` that proves it, if there is one.
    pub fn coq_theorem(&self) -> Option<&str> {
        if let Standing::InCoq(theorem) = self.standing { Some(theorem) } else { None }
    }

    /// Whether it was decided, and otherwise than selfstab's documentation records.
    pub fn is_unexpected(&self) -> bool {
        self.holds == Some(!self.recorded)
    }

    fn outcome(&self) -> String {
        format!("{}{}", word(self.holds), if self.is_unexpected() { ", UNEXPECTED" } else { "" })
    }

    fn cells(&self) -> [Cell; 6] {
        let (outcome, standing) = (self.outcome(), self.standing());
        [self.name(), self.statement(), self.range(), &outcome, self.evidence(), standing]
            .map(Cell::from)
    }
}

written!(Paper, Paper::record, Paper::page);

impl Paper {
    /// The claims of the 1993 report and then Ordman's, each in its paper's order.
    pub fn claims(&self) -> &[Claim] {
        &self.claims
    }

    /// The first limit that left something undecided.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }

    fn test(&mut self, (about, _): Source, said: Statement, budget: &Budget) -> Result<(), Error> {
        let Statement { name, text: statement, recorded, is_ours, standing, test } = said;
        let (holds, evidence) = match test.run(&budget.about(name)) {
            Ok(Finding::Confirmed(evidence)) => (Some(true), evidence),
            Ok(Finding::Refuted(evidence)) => (Some(false), evidence),
            Err(error) => (None, self.note(name, error)?.to_string()),
        };
        let range = test.range;
        self.claims.push(Claim {
            about,
            is_ours,
            name,
            statement,
            range,
            recorded,
            holds,
            evidence,
            standing,
        });
        Ok(())
    }

    /// Keeps the first limit that is met. Any other error is a defect of the test.
    fn note(&mut self, name: &str, error: Error) -> Result<Limit, Error> {
        let defect = |cause| Error::defect(format!("its test of {name} went wrong ({cause})"));
        let limit = error.into_limit().map_err(defect)?;
        self.limit.get_or_insert(limit);
        Ok(limit)
    }

    fn record(&self) -> Value {
        let claim = |claim: &Claim| {
            json!({
                "paper": claim.paper(),
                "about": claim.about,
                "name": claim.name,
                "statement": claim.statement,
                "range": claim.range,
                "outcome": word(claim.holds),
                "recorded": word(Some(claim.recorded)),
                "evidence": claim.evidence,
                "standing": claim.standing(),
                "coq_theorem": claim.coq_theorem(),
            })
        };
        let side = |side: Measured| json!({"stable_from": side.states, "moves": side.moves, "served": side.served});
        let row = |&Comparison { n, l, measured: [alg2, alg3] }| json!({"n": n, "l": l, "alg2": side(alg2), "alg3": side(alg3)});
        json!({
            "claims": self.claims.iter().map(claim).collect::<Value>(),
            "comparison": self.comparison.iter().map(row).collect::<Value>(),
            "limit": self.limit.map(JsonLimit),
        })
    }

    /// CSV has the claims alone; the other formats also have the comparison of Algorithms 2 and 3.
    fn page(&self, format: Format) -> Page {
        const HEADER: [&str; 6] =
            ["claim", "statement", "range", "outcome", "evidence", "standing"];
        if format == Format::Csv {
            let mut grid = Grid::new(["paper"].into_iter().chain(HEADER));
            for claim in self.claims() {
                grid.push([claim.paper().into()].into_iter().chain(claim.cells()));
            }
            return Page::default().grid(grid);
        }
        let mut page = Page::default();
        for ((paper, title), is_ours) in
            [REPORT, ORDMAN].into_iter().flat_map(|paper| [(paper, false), (paper, true)])
        {
            let claims = self
                .claims()
                .iter()
                .filter(|claim| (claim.about, claim.is_ours) == (paper, is_ours));
            page = page.paragraph().line(if is_ours {
                "Our own findings, which that paper does not state"
            } else {
                title
            });
            if format == Format::Text {
                page = page.paragraph().lines(claims.flat_map(text_lines));
            } else {
                let mut grid = Grid::new(HEADER);
                claims.for_each(|claim| grid.push(claim.cells()));
                page = page.grid(grid);
            }
        }
        self.add_comparison(page).paragraph().line(self.summary())
    }

    fn add_comparison(&self, page: Page) -> Page {
        if self.comparison.is_empty() {
            return page;
        }
        let measures = ["states", "moves", "served"].into_iter();
        let measures =
            measures.flat_map(|measure| [format!("{measure} alg2"), format!("{measure} alg3")]);
        let mut grid = Grid::new(["n", "l"].map(String::from).into_iter().chain(measures));
        for &Comparison { n, l, measured: [alg2, alg3] } in &self.comparison {
            let (states, moves) = ([alg2.states, alg3.states], [alg2.moves, alg3.moves]);
            let row = [[n, l], states, moves, [alg2.served, alg3.served]];
            grid.push(row.into_iter().flatten().map(Cell::from));
        }
        let explanation = [
            "Section 5.3 of the 1993 report, measured under the central demon.",
            "States: the k from which every k stabilizes. Moves: the worst time with that k.",
            "Served: how many others keep getting privileges while one is in its critical section.",
        ];
        page.paragraph().lines(explanation).grid(grid)
    }

    fn summary(&self) -> String {
        let count = |holds| self.claims().iter().filter(|claim| claim.holds() == holds).count();
        let tally = |is_ours| {
            let claims = || self.claims().iter().filter(|claim| claim.is_ours == is_ours);
            let [confirmed, refuted] = [true, false]
                .map(|holds| claims().filter(|claim| claim.holds == Some(holds)).count());
            format!("{confirmed} confirmed and {refuted} refuted")
        };
        let decided = format!("The papers' claims: {}. Our own: {}", tally(false), tally(true));
        let decided = match self.claims().iter().filter(|claim| claim.is_unexpected()).count() {
            0 => format!("{decided}. All are as the documentation records."),
            some => format!("{decided}. Of all these, {some} NOT as the documentation records."),
        };
        match self.limit() {
            None => decided,
            Some(limit) => {
                format!("Unfinished, with {} undecided: {limit}. {decided}", count(None))
            }
        }
    }
}

/// Six columns are too wide for a terminal, so there a claim takes four lines.
fn text_lines(claim: &Claim) -> [String; 4] {
    let theorem = claim.coq_theorem().map_or(String::new(), |name| format!(", as {name}"));
    [
        format!("{:<9}  {}: {}", claim.outcome(), claim.name(), claim.statement()),
        format!("{:<9}    range     {}", "", claim.range()),
        format!("{:<9}    evidence  {}", "", claim.evidence()),
        format!("{:<9}    standing  {}{theorem}", "", claim.standing()),
    ]
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use selfstab_base::ErrorKind;
    use selfstab_base::claims::{Test, fails, holds};

    use super::*;

    fn tested(statements: impl IntoIterator<Item = Statement>) -> Result<Paper, Error> {
        let mut result = Paper { claims: Vec::new(), comparison: Vec::new(), limit: None };
        statements
            .into_iter()
            .try_for_each(|statement| result.test(REPORT, statement, &Budget::default()))?;
        Ok(result)
    }

    #[test]
    fn without_time_every_claim_of_both_papers_is_undecided() {
        let result = paper(&Limits::new().timeout(Duration::ZERO)).unwrap();
        assert_eq!(result.limit(), Some(Limit::Timeout));
        assert!(
            result.claims().iter().all(|claim| claim.holds().is_none() && !claim.is_unexpected())
        );
        for (paper, _) in [REPORT, ORDMAN] {
            assert!(result.claims().iter().any(|claim| claim.paper() == paper));
        }
        assert_eq!(result.render(Format::Csv).lines().count(), 1 + result.claims().len());
        assert!(result.to_string().contains("Unfinished"));
    }

    #[test]
    fn an_outcome_other_than_the_recorded_one_stands_out_in_every_format() {
        let refuted = || Test::new("n = 3", |_| Ok(Finding::Refuted("k = 3 fails".to_owned())));
        let result =
            tested([holds("Lemma 1", "", refuted()), fails("Lemma 2", "", refuted())]).unwrap();
        let unexpected: Vec<bool> = result.claims().iter().map(Claim::is_unexpected).collect();
        assert_eq!(unexpected, [true, false]);
        for format in [Format::Text, Format::Csv, Format::Markdown, Format::Latex] {
            assert_eq!(result.render(format).matches("UNEXPECTED").count(), 1, "{format:?}");
        }
        let document: serde_json::Value = serde_json::from_str(&result.to_json()).unwrap();
        let first = &document["claims"][0];
        assert_eq!([&first["outcome"], &first["recorded"]], ["refuted", "confirmed"]);
    }

    #[test]
    fn our_own_claims_stand_under_no_author_and_count_for_none() {
        let confirmed = || Test::new("n = 3", |_| Ok(Finding::Confirmed(String::new())));
        let claims = [
            holds("Lemma 1", "", confirmed()),
            selfstab_base::claims::ours("Repair", "", confirmed()),
        ];
        let result = tested(claims).unwrap();
        assert_eq!(Vec::from_iter(result.claims().iter().map(Claim::paper)), ["l-exclusion", OURS]);
        let text = result.to_string();
        assert!(text.find("Our own findings") < text.find("Repair"), "{text}");
        assert!(text.contains("claims: 1 confirmed and 0 refuted. Our own: 1 confirmed"), "{text}");
    }

    #[test]
    fn a_broken_test_is_an_error_and_no_outcome() {
        let broken = Test::new("", |_| Err(Error::input("no rule")));
        let error = tested([holds("Lemma 1", "", broken)]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Internal);
    }
}
