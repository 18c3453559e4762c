//! One problem, listed: its starts, all that they reach, and which of those are legal.

use std::collections::BTreeSet;

use itertools::Itertools;
use num_bigint::BigUint;
use selfstab_base::{Error, Limit, Work};
use selfstab_state::{Expr, Interval, Scheduler, Shift, UnaryOp};

use super::listing::Listing;
use super::look::Look;
use super::symmetry::Canon;
use super::symmetry::Symmetry;
use super::system::{Halt, System};
use super::table::{Arrivals, Table};
use crate::graph::Crew;
use crate::model::{Narrowing, NoStart, explain_halt, nothing_assumed};
use crate::{Census, Problem};

pub(crate) struct Search<'a> {
    pub(super) problem: Problem<'a>,
    pub(super) system: System<'a>,
    pub(super) listing: Listing,
    /// The limit that runs meet at the edge of a truncation, if they reach it.
    pub(super) edge: Option<Limit>,
    /// For each node: whether it is legal, and whether it is not. Where the edge leaves that open, it is neither.
    pub(super) legal: Vec<bool>,
    pub(super) illegal: Vec<bool>,
    /// Whether it is legal and breaks `safe`, and whether it breaks an `invariant`.
    pub(super) is_unsafe: Vec<bool>,
    pub(super) breaks_invariant: Vec<bool>,
    /// Whether the fairness is heeded. It is, except to tell if a verdict under the random demon is sure.
    pub(super) is_fair: bool,
    /// For each response, whether it is legal and meets the trigger; and the same for the reply.
    pub(super) responses: Vec<[Vec<bool>; 2]>,
    /// The most steps from each node until it is legal, once they are known.
    pub(super) heights: Option<Vec<u32>>,
    /// Under a bound on the faults: the orbits that they lead to, and where those end that take 0, 1, … of them.
    pub(super) corrupted: Option<(Table, Vec<usize>)>,
    /// The counts of all states, unless the search has not listed the legal ones.
    pub census: Option<Census>,
    pub narrowing: Narrowing,
}

impl Listing {
    /// Whether each node is legal, and whether it is illegal. Under `legal always`, the listing has followed all
    /// that meet the condition.
    fn legality(&self, system: &System<'_>) -> Result<[Vec<bool>; 2], Limit> {
        let mut illegal = complement(&self.meets_legal);
        self.halted.iter().for_each(|&(node, halt)| illegal[node] &= halt != Halt::Legal);
        if system.protocol.goal().always {
            let breaking = illegal.iter().positions(|&is| is);
            illegal = self.graph.reversed(&system.crew)?.reach(breaking, |_| true, &system.crew)?;
        }
        let legal = self.meets_legal.iter().zip(&illegal).map(|(&meets, &breaks)| meets && !breaks);
        Ok([legal.collect(), illegal])
    }

    /// The same where runs halt only at the edge of a truncation, beyond which nothing is known.
    fn known_legality(&self, system: &System<'_>) -> Result<[Vec<bool>; 2], Limit> {
        let ([mut legal, mut illegal], edge) =
            (self.legality(system)?, self.halted.iter().map(|&(node, _)| node));
        edge.clone().for_each(|node| (legal[node], illegal[node]) = (false, false));
        if system.protocol.goal().always && !self.halted.is_empty() {
            let unknown = self.graph.reversed(&system.crew)?.reach(edge, |_| true, &system.crew)?;
            legal
                .iter_mut()
                .zip(unknown)
                .for_each(|(is_legal, is_unknown)| *is_legal &= !is_unknown);
        }
        Ok([legal, illegal])
    }

    /// The least and the greatest value that a variable of this `declaration` has in a listed orbit.
    fn values(&self, system: &System<'_>, declaration: usize) -> Option<Interval> {
        let (protocol, symmetry) = (system.protocol, &system.symmetry);
        let of_variable = |variable: usize| {
            let (domain, field) = (protocol.domain(variable), symmetry.packing.fields[variable]);
            if symmetry.shift.as_ref().is_some_and(|(shift, _)| shift.includes(protocol, variable))
            {
                return Some(Interval::of_numbers(domain));
            }
            let positions = (0..self.table.len()).map(|node| field.get(self.table.key(node)));
            let (low, high) = positions.minmax().into_option()?;
            Some(Interval { low: domain.value(low), high: domain.value(high) })
        };
        protocol.declared_by(declaration).filter_map(of_variable).reduce(Interval::hull)
    }

    /// How many states are `legal`, and how many meet the condition of `legal` and have no move.
    fn count_legal(&self, system: &System<'_>, legal: &[bool]) -> Result<[BigUint; 2], Limit> {
        let is_terminal = |node: usize| {
            self.meets_legal[node]
                && self.graph.successors(node).is_empty()
                && self.halt(node).is_none()
        };
        Ok([
            system.count(&self.table, |node| legal[node])?,
            system.count(&self.table, is_terminal)?,
        ])
    }
}

pub(super) fn complement(set: &[bool]) -> Vec<bool> {
    set.iter().map(|is| !is).collect()
}

impl System<'_> {
    /// The orbits of `table` that are `kept`.
    pub fn subset(&self, table: &Table, kept: &[bool]) -> Result<Table, Limit> {
        let arrivals = self.crew.coarser().parts(0..table.len(), |nodes| {
            let mut found = Arrivals::new(&self.crew.budget)?;
            nodes
                .filter(|&node| kept[node])
                .try_for_each(|node| found.push(table.key(node)))
                .map(|()| found)
        })?;
        let mut subset = Table::new(self.symmetry.packing.words, &self.crew.budget)?;
        subset.add(&arrivals, true, &self.crew).map(|_| subset)
    }

    /// The orbits of all legal states, with their counts.
    fn legal_orbits(&self) -> Result<(Table, [BigUint; 2]), Error> {
        let candidates = self.orbits(&self.protocol.goal().legal)?;
        let count = candidates.len();
        let listing = Listing::explore(self, candidates, |_, is_legal| is_legal, |_| Ok(()))?;
        let [legal, _] = listing.legality(self)?;
        debug_assert!(!legal[count..].contains(&true));
        Ok((self.subset(&listing.table, &legal)?, listing.count_legal(self, &legal)?))
    }

    /// `table`, or else the error that says what it lacks.
    fn nonempty(&self, table: Table, lack: impl FnOnce() -> Error) -> Result<Table, Error> {
        if table.len() > 0 {
            Ok(table)
        } else {
            Err(if self.has_state(&Expr::TRUE)? { lack() } else { nothing_assumed() })
        }
    }
}

/// The starts are listed by a recursion over the variables.
const MAX_VARIABLES: usize = 1 << 11;

impl<'a> Search<'a> {
    /// The listing of `problem`, under the symmetries of an earlier `look`. It gives way after `max_work`.
    pub fn of(problem: Problem<'a>, look: Option<Look<'a>>, max_work: u64) -> Result<Self, Error> {
        let Problem { protocol, demon, thresholds, budget, .. } = problem;
        budget.poll()?;
        if protocol.variables().len() > MAX_VARIABLES {
            return Err(Limit::Size("the bfs engine takes at most 2,048 variables").into());
        }
        let symmetry = look.map_or_else(|| Symmetry::new(problem), |look| Ok(look.symmetry))?;
        let share =
            if max_work < budget.allowance() { budget.metered(max_work) } else { budget.clone() };
        let mut system = System::new(symmetry, Scheduler::of(demon), Crew::new(&share, thresholds));
        system.truncation = problem.truncation;
        let found = Self::new(problem, system);
        if share.allowance() < budget.allowance() {
            let has_given_way = share.spent() > max_work;
            budget.spend(share.spent().min(max_work))?;
            if has_given_way {
                return Err(Limit::GaveWay.into());
            }
        }
        let mut search = found?;
        search.system.crew.budget = budget.clone();
        Ok(search)
    }

    /// The shift that its orbits are under.
    pub fn shift(&self) -> Option<Shift> {
        self.system.symmetry.shift.as_ref().map(|(shift, _)| shift.clone())
    }

    fn new(problem: Problem<'a>, system: System<'a>) -> Result<Self, Error> {
        let (protocol, goal) = (problem.protocol, problem.protocol.goal());
        let (start, is_narrowed) =
            (goal.start_under(problem.notion), problem.notion.narrows_starts(protocol));
        let (mut counts, mut corrupted) = (None, None);
        let starts = match problem.notion.faults {
            None => system.nonempty(system.orbits(start)?, || NoStart::Stated.error())?,
            Some(faults) => {
                if !system.has_state(start)? {
                    return Err(if system.has_state(&Expr::TRUE)? {
                        NoStart::Stated.error()
                    } else {
                        nothing_assumed()
                    });
                }
                let (table, legal) = system.legal_orbits()?;
                let mut table = system.nonempty(table, || NoStart::NothingLegal.error())?;
                let (mut layer, groups) = (0..table.len(), system.corruptible());
                let mut ends = vec![layer.end];
                while ends.len() <= faults && !layer.is_empty() {
                    layer = system.widen(&mut table, layer, |_| groups.clone())?;
                    ends.push(layer.end);
                }
                let starts = system.subset(&table, &system.select(&table, |_| true, start)?)?;
                (counts, corrupted) = (Some(legal), Some((table, ends)));
                system.nonempty(starts, || NoStart::AfterFaults.error())?
            }
        };
        let explain = |key: &[u64]| {
            explain_halt(protocol, problem.truncation, &system.symmetry.packing.state(key))
        };
        let on_halt = |key: &[u64]| {
            system.crew.budget.count(Work::GATE * system.code.size() as u64);
            explain(key).map(drop)
        };
        let listing = Listing::explore(&system, starts, |_, _| true, on_halt)?;
        let ([legal, illegal], table) = (listing.known_legality(&system)?, &listing.table);
        // Wider bounds may help, unless every run that halts has passed 64 bits.
        let limits = listing.halted.iter().filter_map(|&(node, _)| explain(table.key(node)).ok());
        let edge = limits.take_while_inclusive(|&limit| limit != Limit::Outgrown).last();
        let among_legal = |condition| system.select(table, |node| legal[node], condition);
        let responses = goal
            .responses
            .iter()
            .map(|response| Ok([among_legal(&response.trigger)?, among_legal(&response.reply)?]));
        let responses: Vec<[Vec<bool>; 2]> = responses.collect::<Result<_, Error>>()?;
        let denied =
            |claim: &Expr| (*claim != Expr::TRUE).then(|| Expr::unary(UnaryOp::Not, claim.clone()));
        let is_unsafe =
            denied(&goal.safe).map(|denied| system.select(table, |node| legal[node], &denied));
        // An invariant that has no value counts as broken. If no earlier violation is found, the replay reports that.
        let breaks_invariant = denied(&goal.invariant).map(|denied| {
            system.select_or(table, |node| listing.halt(node).is_none(), &denied, |_| Ok(()))
        });
        let [is_unsafe, breaks_invariant] =
            [is_unsafe, breaks_invariant].map(|found| found.unwrap_or(Ok(Vec::new())));
        let (is_unsafe, breaks_invariant) = (is_unsafe?, breaks_invariant?);

        let everything = || system.count(table, |_| true);
        // The other states of a truncation are of no interest.
        let has_others = is_narrowed && problem.truncation.is_none();
        if !has_others {
            counts = Some(listing.count_legal(&system, &legal)?);
        } else if goal.always && counts.is_none() {
            counts = Some(system.legal_orbits()?.1);
        }
        let ranged = problem
            .truncation
            .iter()
            .flat_map(|truncation| &truncation.ranged)
            .filter(|_| edge.is_none());
        let narrowing = Narrowing {
            legal: counts.as_ref().filter(|_| goal.always).map(|[legal, _]| legal.clone()),
            reached: (is_narrowed && edge.is_none()).then(everything).transpose()?,
            values: ranged.filter_map(|&own| Some((own, listing.values(&system, own)?))).collect(),
            untriggered: BTreeSet::new(),
        };
        let census = |[legal, terminal_legal]: [BigUint; 2]| {
            let mut usable_lines = usable_lines(&system, &listing);
            for action in protocol
                .machines()
                .iter()
                .flat_map(|machine| &machine.actions)
                .filter(|_| has_others)
            {
                if !usable_lines.contains(&action.origin.line) && system.has_state(&action.guard)? {
                    usable_lines.insert(action.origin.line);
                }
            }
            let allowed = if is_narrowed || goal.assume == Expr::TRUE {
                system.count_allowed()?
            } else {
                everything()?
            };
            let (reached, values, untriggered_lines) = Default::default();
            Ok::<_, Error>(Census {
                allowed,
                legal,
                terminal_legal,
                reached,
                values,
                usable_lines,
                untriggered_lines,
            })
        };
        let census = counts.map(census).transpose()?;
        Ok(Self {
            problem,
            system,
            listing,
            edge,
            legal,
            illegal,
            is_unsafe,
            breaks_invariant,
            is_fair: true,
            responses,
            heights: None,
            corrupted,
            census,
            narrowing,
        })
    }

    /// How many permutations of the machines its symmetry has.
    pub fn permutations(&self) -> BigUint {
        self.system.symmetry.permutations()
    }

    /// The starts are the nodes below this one.
    pub(super) fn starts(&self) -> usize {
        self.listing.frontiers[0]
    }

    /// The node of the orbit of `key`, if runs reach it.
    pub(super) fn node_of(&self, canon: &mut Canon<'_>, key: &[u64]) -> Option<usize> {
        self.listing.table.find(canon.of_key(key)).map(|node| node as usize)
    }

    /// Of the `wanted` nodes that runs reach soonest, the one with the least key.
    pub(super) fn nearest(&self, wanted: impl Fn(usize) -> bool) -> Option<usize> {
        let frontiers = [0].iter().chain(&self.listing.frontiers).tuple_windows();
        let least = |(&first, &end)| {
            (first..end)
                .filter(|&node| wanted(node))
                .min_by_key(|&node| self.listing.table.key(node))
        };
        frontiers.filter_map(least).next()
    }
}

/// The lines of the rules that some machine uses in a listed state, or in an image of one.
fn usable_lines(system: &System<'_>, listing: &Listing) -> BTreeSet<usize> {
    let (symmetry, mut used) = (&system.symmetry, BTreeSet::new());
    for &(machine, rule) in &listing.used {
        used.extend(symmetry.listed.iter().map(|map| (map.machines[machine], rule)));
    }
    let machines = system.protocol.machines().iter().enumerate();
    let lines = machines.flat_map(|(machine, own)| {
        let class = symmetry
            .twins
            .iter()
            .find(|class| class.contains(&machine))
            .cloned()
            .unwrap_or(vec![machine]);
        let used = &used;
        own.actions
            .iter()
            .filter(move |action| class.iter().any(|&twin| used.contains(&(twin, action.rule))))
    });
    lines.map(|action| action.origin.line).collect()
}
