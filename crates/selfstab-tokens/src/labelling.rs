//! Can one token type block all of these excluding sets, and with how few copies?
//!
//! It needs demands w ≥ 0 and a supply t with w(e) ≥ t + 1 for each of the sets, and w(A) ≤ t for
//! every allowed set A. A rational solution scales to an integer one, so the linear program decides
//! whether there is a type; branching then finds the least t. All arithmetic is exact. A process
//! in none of the sets may as well demand nothing, so it gets no variable.

use num_integer::gcd;
use selfstab_base::{Budget, Limit};

use crate::allowed::AllowedSets;
use crate::simplex::{Contradiction, Inequality, Simplex};
use crate::{Problem, Set, TokenType, Trade};

/// The search for a type that blocks some minimal excluding sets and no allowed set.
pub(crate) struct Labelling<'a> {
    sets: &'a [Set],
    users: Set,
    allowed: AllowedSets,
    demands: Vec<u64>,
    budget: &'a Budget,
}

/// The rational labelling with the least supply, or the reason why there is none.
pub(crate) type Relaxed = Result<Simplex, Contradiction>;

impl<'a> Labelling<'a> {
    pub(crate) fn new(problem: &Problem, sets: &'a [Set], budget: &'a Budget) -> Self {
        let users = Set::union_of(sets);
        let allowed = AllowedSets::among(problem, users);
        Self { sets, users, allowed, demands: vec![0; problem.processes()], budget }
    }

    pub(crate) fn relax(&mut self) -> Result<Relaxed, Limit> {
        self.settle(Simplex::new(self.users), &[])
    }

    /// The type that a rational labelling scales to.
    pub(crate) fn scaled(&mut self, point: &Simplex) -> TokenType {
        let divisor = point.apex().iter().fold(0, |d, x| gcd(d, x.unsigned_abs())).max(1);
        self.read_demands(point);
        let demands = self.demands.iter().map(|demand| demand / divisor).collect();
        TokenType { copies: point.apex()[0].unsigned_abs() / divisor, demands }
    }

    /// The type with the fewest copies, unless that is more than `most`.
    pub(crate) fn least(
        &mut self,
        relaxed: &Simplex,
        most: u64,
    ) -> Result<Option<TokenType>, Limit> {
        let scaled = self.scaled(relaxed);
        let fewest = relaxed.apex()[0].unsigned_abs().div_ceil(relaxed.scale().unsigned_abs());
        for copies in fewest..scaled.copies.min(most.saturating_add(1)) {
            if let Some(found) = self.with_supply(relaxed, copies as i64)? {
                return Ok(Some(found));
            }
        }
        Ok((scaled.copies <= most).then_some(scaled))
    }

    /// Branches on fractional demands. None exceeds the supply, so the tree is finite.
    fn with_supply(&mut self, relaxed: &Simplex, copies: i64) -> Result<Option<TokenType>, Limit> {
        let supply = vec![Inequality::AtLeast(0, copies), Inequality::AtMost(0, copies)];
        let mut branches = vec![(relaxed.clone(), supply)];
        while let Some((start, bounds)) = branches.pop() {
            let Ok(point) = self.settle(start, &bounds)? else { continue };
            let Some(variable) = point.apex().iter().position(|x| x % point.scale() != 0) else {
                return Ok(Some(self.scaled(&point)));
            };
            let floor = point.apex()[variable] / point.scale();
            for bound in
                [Inequality::AtLeast(variable, floor + 1), Inequality::AtMost(variable, floor)]
            {
                branches.push((point.clone(), [&bounds[..], &[bound]].concat()));
            }
        }
        Ok(None)
    }

    /// Pivots until no inequality is violated.
    fn settle(&mut self, mut point: Simplex, bounds: &[Inequality]) -> Result<Relaxed, Limit> {
        while let Some(violated) = self.violated(&point, bounds)? {
            self.budget.poll()?;
            if let Some(contradiction) = point.pivot(violated)? {
                return Ok(Err(contradiction));
            }
        }
        Ok(Ok(point))
    }

    fn violated(
        &mut self,
        point: &Simplex,
        bounds: &[Inequality],
    ) -> Result<Option<Inequality>, Limit> {
        let signs = (0..point.apex().len()).map(|variable| Inequality::AtLeast(variable, 0));
        let blocks = self.sets.iter().map(|&set| Inequality::Blocks(set));
        let listed = signs.chain(bounds.iter().copied()).chain(blocks);
        let worst = listed.map(|each| (point.slack(each), each)).min_by_key(|&(slack, _)| slack);
        if let Some((..0, inequality)) = worst {
            return Ok(Some(inequality));
        }
        self.read_demands(point);
        let supply = point.apex()[0].unsigned_abs();
        Ok(self.allowed.heavier_than(supply, &self.demands, self.budget)?.map(Inequality::Admits))
    }

    fn read_demands(&mut self, point: &Simplex) {
        for (process, numerator) in self.users.iter().zip(&point.apex()[1..]) {
            self.demands[process] = numerator.unsigned_abs();
        }
    }
}

/// The trade that a contradiction among the unbranched inequalities spells.
pub(crate) fn trade_of(contradiction: &Contradiction) -> Trade {
    let (mut excluded, mut allowed) = (Vec::new(), Vec::new());
    for &(inequality, times) in contradiction {
        match inequality {
            Inequality::Blocks(set) => excluded.push((set, times)),
            Inequality::Admits(set) => allowed.push((set, times)),
            Inequality::AtLeast(..) | Inequality::AtMost(..) => {}
        }
    }
    Trade::balanced(excluded, allowed)
}

/// The excluding sets that the linear program's answer rests on.
pub(crate) fn core_of(relaxed: &Relaxed) -> Vec<Set> {
    let blocked = |inequality| match inequality {
        Inequality::Blocks(set) => Some(set),
        _ => None,
    };
    match relaxed {
        Ok(point) => point.binding().filter_map(blocked).collect(),
        Err(contradiction) => contradiction.iter().filter_map(|used| blocked(used.0)).collect(),
    }
}
