//! The evidence that windows have no cycle, as the checker takes it: a lemma, ranks for small ones, or patterns.

use selfstab_base::{Budget, Error, Limit};
use selfstab_lang::Params;
use selfstab_state::{Demon, Protocol};
use selfstab_verify::ranking::Space;
use selfstab_verify::window::{Frame, ReportRing, Window};
use selfstab_verify::{
    Guide, Lemma, Patterns, Ranking, Ranks, Rules, Tier, VerifyError, WindowRanks,
};
use serde::Serialize;

use super::{Kept, Specialist};
use crate::window::{self, MAX_SEARCHED, PatternProof};
use crate::{GapRing, Walks, recognise};

/// Ranks the states of a space, unless it has a cycle.
type Rank = fn(&dyn Space, &Budget) -> Result<Option<Ranks>, VerifyError>;

/// Makes the special kinds of evidence.
pub struct Certifier<'a> {
    /// The rules, as the checker reads them.
    pub rules: &'a Rules,
    /// Who may move together.
    pub demon: Demon,
    /// What the search has kept.
    pub kept: &'a Kept,
    /// Ranks the states of a space, unless it has a cycle.
    pub rank: Rank,
    /// When to give up.
    pub budget: &'a Budget,
}

/// The fields of a certificate which show that all values from some one on stabilize.
#[derive(Default, Serialize)]
pub struct Tail {
    /// That value. Smaller ones need a case each.
    #[serde(skip)]
    pub from: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    windows: Option<Vec<WindowRanks>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patterns: Option<Patterns>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lemma: Option<Lemma>,
}

impl Tail {
    /// Whether the smaller values are likely to have hundreds of long traces.
    pub fn is_of_a_large_family(&self) -> bool {
        self.patterns.is_some()
    }
}

impl Certifier<'_> {
    /// Whether `protocol` has windows under this very demon, which are far smaller than its diagrams.
    pub fn has_own_windows(&self, protocol: &Protocol) -> Result<bool, Error> {
        Ok(matches!(self.demon, Demon::Central | Demon::Distributed)
            && self.rules.report_instance(protocol)?.is_some())
    }

    /// The lemma that `protocol` stabilizes by, if one applies.
    pub fn by_lemma(&self, protocol: &Protocol) -> Result<Option<Ranking>, Error> {
        let gaps = recognise::instance(protocol, self.demon).map(|(gaps, _)| gaps);
        for keeps in [None, gaps.as_ref().and_then(|gaps| u16::try_from(gaps.keeps).ok())] {
            if let Some((ring, k)) = self.rules.keeping(protocol, keeps, self.budget)? {
                let lemma = lemma(ring, gaps.as_ref(), k, self.budget)?;
                return Ok(lemma.map(|lemma| Ranking::Lemma { lemma, keeps }));
            }
        }
        Ok(None)
    }

    /// A ranking of the windows of `protocol`, if it has the report's rules and no window has a cycle.
    pub fn over_windows(&self, protocol: &Protocol) -> Result<Option<Ranking>, Error> {
        let ring = self.rules.report_instance(protocol)?;
        let Some((ring, frames)) = ring.and_then(|(ring, k)| Some((ring, ring.frames_of(k)?)))
        else {
            return Ok(None);
        };
        let gaps = recognise::instance(protocol, self.demon).map(|(gaps, _)| gaps);
        Ok(match self.clear(ring, gaps, &frames)? {
            Cleared { left: 1.., .. } => None,
            Cleared { windows, patterns: None, .. } => Some(Ranking::Windows(windows)),
            Cleared { windows, patterns: Some(patterns), .. } => {
                Some(Ranking::Patterns { patterns, windows })
            }
        })
    }

    /// The evidence for the values of the `open` parameter from `first` on, or from as near to it as
    /// there is any. There is none unless the checker knows the rules too.
    pub fn tail(
        &self,
        Specialist(gaps): Specialist,
        fixed: &Params,
        open: &str,
        first: i64,
    ) -> Result<Option<Tail>, Error> {
        let Some(ring) = self.rules.report_family(fixed, open)? else { return Ok(None) };
        // The windows start above `first` only where the demon is weaker than they allow for.
        let from = first.max(ring.least_k());
        // Ranks and patterns trust less, but on a long ring they do not reach as low.
        if gaps.n > MAX_SEARCHED
            && let lemma @ Some(_) = lemma(ring, Some(&gaps), from, self.budget)?
        {
            return Ok(Some(Tail { from, lemma, ..Tail::default() }));
        }
        let frames = ring.frames_from(from).unwrap_or_default();
        let Cleared { left, windows, patterns } = self.clear(ring, Some(gaps), &frames)?;
        Ok(Some(Tail { from: from + left as i64, windows: Some(windows), patterns, lemma: None }))
    }

    /// Clears `frames` from the top. The checker knows the rules as `ring`, and the solvers as `gaps`.
    /// A proof that was kept saves a search, if it goes low enough.
    fn clear(
        &self,
        ring: ReportRing,
        gaps: Option<GapRing>,
        frames: &[Frame],
    ) -> Result<Cleared, Error> {
        let (known, budget) = (self.kept.0.as_deref(), self.budget);
        ring.ensure_small()?;
        let states = |frames: &[Frame]| -> Result<usize, Limit> {
            frames.iter().map(|&frame| Ok(Window::new(ring, frame, budget)?.size())).sum()
        };
        let patterns = match gaps {
            Some(gaps) if !states(frames).is_ok_and(|states| states <= FEW_STATES) => {
                let mut search = window::Window::new(gaps.under_covering_demon(), budget)?;
                let floor = frames[0].floor as u64;
                let proof = match known.filter(|proof| proof.floor <= floor) {
                    None => search.prove(floor)?,
                    known => known,
                };
                proof.map(|it| stored(it, budget)).transpose()?
            }
            _ => None,
        };
        let is_left = |frame: &Frame| patterns.as_ref().is_none_or(|it| frame.floor < it.floor);
        let frames = &frames[..frames.partition_point(is_left)];
        // A window that is too large is refused before any is ranked.
        states(frames)?;
        let mut windows = Vec::new();
        for &frame in frames.iter().rev() {
            let budget = budget.about(&format!("window at floor {}", frame.floor));
            let ranks = (self.rank)(&Window::new(ring, frame, &budget)?, &budget);
            let Some(ranks) = ranks? else { break };
            windows.push(WindowRanks { floor: frame.floor, ranks });
        }
        windows.reverse();
        Ok(Cleared { left: frames.len() - windows.len(), windows, patterns })
    }
}

/// Ranks trust fewer lemmas than patterns do, so they serve up to this many states in all.
const FEW_STATES: usize = 1 << 20;

/// The evidence for the last of some windows, as far down as none has a cycle.
struct Cleared {
    /// How many windows come before those.
    left: usize,
    /// The ranks of those below the floor of `patterns`, by rising floor.
    windows: Vec<WindowRanks>,
    patterns: Option<Patterns>,
}

/// A lemma by which every k from `k` on stabilizes, if there is one. The tiers of the walks are
/// fitted again, which gives the same ones as the first time.
fn lemma(
    ring: ReportRing,
    gaps: Option<&GapRing>,
    k: i64,
    budget: &Budget,
) -> Result<Option<Lemma>, Limit> {
    let by_formula = Lemma::applying(ring, k, budget);
    let walks = gaps.and_then(GapRing::report).and_then(Walks::new);
    let Some(mut walks) = walks.filter(|walks| by_formula.is_none() && walks.may_reach(k as u64))
    else {
        return Ok(by_formula);
    };
    walks.lower_to(k as u64, budget)?;
    let stored = |crate::Tier { threshold, weight, budgets }| Tier { threshold, weight, budgets };
    let tiers = walks.best().filter(|&(least, _)| least <= k as u64).map(|(_, tiers)| tiers);
    Ok(tiers.map(|tiers| Lemma::Walks { tiers: tiers.iter().cloned().map(stored).collect() }))
}

fn stored(proof: &PatternProof, budget: &Budget) -> Result<Patterns, Limit> {
    let PatternProof { floor, coasts, splits, weights, charges, tree, branches } = proof.clone();
    // Only differences of a potential matter, so its least value can be 1.
    let search = tree.iter().flatten().min().map(|least| {
        let nodes = tree.iter().map(|node| node.map_or(0, |value| value.abs_diff(*least) + 1));
        let packed = Ranks::packed(&nodes.collect::<Vec<_>>(), budget)?;
        // The checker may hold a branch for a while before it meets one that covers it.
        Ok(Guide { charges, nodes: tree.len(), tree: packed, branches: 2 * branches })
    });
    Ok(Patterns { floor: floor as usize, coasts, splits, weights, search: search.transpose()? })
}
