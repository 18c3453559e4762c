//! Lists the orbits that meet a condition, without visiting all states.
//!
//! Values are chosen one variable at a time. A choice is given up as soon as intervals show that the condition
//! fails, or that no canonical state begins that way: twins are out of order, or some image begins lower.

use std::ops::Range;

use itertools::Itertools;
use num_bigint::BigUint;
use selfstab_base::{Error, Limit, Work};
use selfstab_state::{Expr, Interval};

use super::code::Code;
use super::symmetry::{Canon, Symmetry};
use super::system::System;
use super::table::{Arrivals, Table};

/// The choices of the first variables are shared out once there are this many.
const PARTS: usize = 1 << 10;

/// What all parts of one enumeration share.
struct Plan<'s> {
    system: &'s System<'s>,
    /// `assume` and the condition, and their code. An `assume` that may fault rules out nothing early.
    conditions: [&'s Expr; 2],
    code: Code,
    /// Whether it is for orbits. Otherwise no symmetry is used, and a variable that is not read gets one value.
    lists_orbits: bool,
    /// For each place in the packing's order: whether the code reads its variable.
    is_read: Vec<bool>,
    /// For each place: the plain variables of its machine so far, each with that of the previous twin.
    rivals: Vec<Vec<(usize, usize)>>,
    /// Where vectors have all images: for each place and element, the leading bits of the image that are then known.
    known: Vec<u64>,
}

/// Some choices, under way.
struct Descent<'s> {
    plan: &'s Plan<'s>,
    /// The place at which it reports its choices.
    end: usize,
    positions: Vec<u64>,
    boxes: Vec<Interval>,
    bounds: Vec<Interval>,
    /// The vector before each place.
    vectors: Vec<u64>,
    work: u64,
}

/// Takes a vector, the positions of its values, and whether the conditions surely hold.
type Report<'r> = &'r mut dyn FnMut(&[u64], &[u64], bool) -> Result<(), Error>;

impl System<'_> {
    /// The orbits of the states that meet `condition`.
    pub fn orbits(&self, condition: &Expr) -> Result<Table, Error> {
        let (symmetry, budget) = (&self.symmetry, &self.crew.budget);
        let (conditions, words) =
            ([&self.protocol.goal().assume, condition], symmetry.packing.words);
        let mut table = Table::new(words, budget)?;
        if symmetry.refines() && conditions == [&Expr::TRUE; 2] {
            return self.fill_by_changes(&mut table).map(|()| table);
        }
        let plan = Plan::new(self, conditions, true);
        let (mut prefixes, mut end) = (vec![(Vec::new(), conditions == [&Expr::TRUE; 2])], 0);
        let order = &symmetry.packing.order;
        while end + 1 < order.len()
            && prefixes.len() < PARTS
            && self.protocol.domain(order[end]).size() <= 1 << 10
        {
            let (mut longer, mut descent) = (Vec::new(), Descent::new(&plan, end + 1));
            for (prefix, is_sure) in &prefixes {
                descent.resume(prefix, *is_sure, &mut |_, positions, is_sure| {
                    longer.push((
                        order[..=end].iter().map(|&variable| positions[variable]).collect(),
                        is_sure,
                    ));
                    Ok(())
                })?;
            }
            (prefixes, end) = (longer, end + 1);
        }
        let size = order
            .iter()
            .map(|&variable| self.protocol.domain(variable).size())
            .fold(1, u64::saturating_mul);
        let (crew, share) = (
            self.crew.for_items(usize::try_from(size / 16).unwrap_or(usize::MAX)),
            prefixes.len() / PARTS + 1,
        );
        let (shares, is_exact) = (
            prefixes.chunks(share).collect_vec(),
            !plan.code.may_fault(0) && !plan.code.may_fault(1),
        );
        let arrivals = crew.each(shares.len(), |part| {
            let (mut found, mut canon, mut descent) =
                (Arrivals::new(budget)?, Canon::new(symmetry), Descent::new(&plan, order.len()));
            for (prefix, is_sure) in shares[part] {
                descent.resume(prefix, *is_sure, &mut |vector, _, is_sure| {
                    let key = canon.of(vector);
                    let is_first = symmetry.refines() || key.iter().eq(&vector[..words]);
                    if is_first && (is_sure && is_exact || plan.holds(key)?) {
                        found.push(key)?;
                    }
                    Ok(())
                })?;
            }
            Ok::<_, Error>(found)
        })?;
        table.add(&arrivals, !symmetry.refines(), &self.crew)?;
        Ok(table)
    }

    /// Calls `visit` for each way in which the variables that `assume` and `condition` read can meet them,
    /// until it fails. The condition need not be symmetric. It gives the number of ways for the other variables.
    fn for_each_way(
        &self,
        condition: &Expr,
        mut visit: impl FnMut() -> Result<(), Limit>,
    ) -> Result<BigUint, Error> {
        let (plan, packing) = (
            Plan::new(self, [&self.protocol.goal().assume, condition], false),
            &self.symmetry.packing,
        );
        Descent::new(&plan, packing.order.len()).resume(&[], false, &mut |vector, _, _| {
            if plan.holds(&vector[..packing.words])? { Ok(visit()?) } else { Ok(()) }
        })?;
        let others = packing.order.iter().zip(&plan.is_read).filter(|&(_, is_read)| !is_read);
        Ok(others.map(|(&variable, _)| self.protocol.domain(variable).size()).product())
    }

    /// Whether some state meets `condition`.
    pub fn has_state(&self, condition: &Expr) -> Result<bool, Error> {
        match self.for_each_way(condition, || Err(Limit::GaveWay)) {
            Err(error) if error.limit() == Some(Limit::GaveWay) => Ok(true),
            ended => ended.map(|_| false),
        }
    }

    /// How many states `assume` allows.
    pub fn count_allowed(&self) -> Result<BigUint, Error> {
        let mut ways = 0_u64;
        let others = self.for_each_way(&Expr::TRUE, || {
            ways += 1;
            Ok(())
        })?;
        Ok(others * ways)
    }
}

impl<'s> Plan<'s> {
    fn new(system: &'s System<'s>, conditions: [&'s Expr; 2], lists_orbits: bool) -> Self {
        let (protocol, Symmetry { packing, twins, listed, .. }) =
            (system.protocol, &system.symmetry);
        let (order, code) = (&packing.order, Code::new(protocol, conditions));
        let plain = |machine: usize| {
            let owned = order
                .iter()
                .copied()
                .enumerate()
                .filter(move |&(_, own)| protocol.variables()[own].owner == machine);
            owned.filter(|&(_, own)| {
                !protocol.declaration(own).is_pointer && !protocol.declaration(own).is_link
            })
        };
        let mut rivals = vec![Vec::new(); order.len()];
        for (&before, &twin) in
            twins.iter().filter(|_| lists_orbits).flat_map(|class| class.iter().tuple_windows())
        {
            let mut pairs = Vec::new();
            for ((place, own), (_, theirs)) in plain(twin).zip(plain(before)) {
                pairs.push((own, theirs));
                rivals[place].clone_from(&pairs);
            }
        }
        let places = (0..order.len()).filter(|_| lists_orbits && system.symmetry.has_images());
        let known = places.cartesian_product(listed).map(|(place, map)| {
            let is_known = |&&image: &&usize| {
                order[..=place].iter().any(|&variable| map.variables[variable] == image)
            };
            order
                .iter()
                .take_while(is_known)
                .fold(0, |bits, &image| bits | packing.fields[image].bits())
        });
        let is_read = order.iter().map(|&variable| code.reads(variable)).collect();
        Self { system, conditions, is_read, code, lists_orbits, rivals, known: known.collect() }
    }

    /// Whether the state `key` meets the conditions, by the plain evaluator. One that has no value is false, since no
    /// run need reach the state; but `assume` and `start` say which are reached, so they must have one.
    fn holds(&self, key: &[u64]) -> Result<bool, Error> {
        let (protocol, state) = (self.system.protocol, self.system.symmetry.packing.state(key));
        for condition in self.conditions {
            match protocol.eval(condition, &state) {
                Err(_) if protocol.is_assumed(&state).and(protocol.is_start(&state)).is_err() => {
                    return Err(self.system.explain(key));
                }
                Ok(0) | Err(_) => return Ok(false),
                Ok(_) => {}
            }
        }
        Ok(true)
    }
}

impl<'s> Descent<'s> {
    fn new(plan: &'s Plan<'s>, end: usize) -> Self {
        let boxes = plan
            .system
            .protocol
            .domains()
            .map(|domain| Interval { low: domain.min(), high: domain.max() })
            .collect_vec();
        let vectors = vec![0; (boxes.len() + 1) * plan.system.symmetry.width];
        Self {
            plan,
            end,
            positions: vec![0; boxes.len()],
            boxes,
            bounds: Vec::new(),
            vectors,
            work: 0,
        }
    }

    /// Reports all that begins with the positions in `prefix`.
    fn resume(&mut self, prefix: &[u64], is_sure: bool, report: Report<'_>) -> Result<(), Error> {
        for (place, &position) in prefix.iter().enumerate() {
            self.choose(place, position);
            self.narrow(place, position..position + 1);
        }
        self.descend(prefix.len(), is_sure, report)?;
        Ok(self.plan.system.crew.budget.spend(std::mem::take(&mut self.work))?)
    }

    fn narrow(&mut self, place: usize, positions: Range<u64>) {
        let variable = self.plan.system.symmetry.packing.order[place];
        let domain = self.plan.system.protocol.domain(variable);
        self.boxes[variable] =
            Interval { low: domain.value(positions.start), high: domain.value(positions.end - 1) };
    }

    /// Gives the variable at `place` a value, and tells whether no image is then known to be less.
    #[inline]
    fn choose(&mut self, place: usize, position: u64) -> bool {
        let symmetry = &self.plan.system.symmetry;
        let (variable, width) = (symmetry.packing.order[place], symmetry.width);
        let (before, after) = self.vectors[place * width..][..2 * width].split_at_mut(width);
        after.iter_mut().zip(&*before).for_each(|(after, &before)| *after = before);
        symmetry.toggle(after, variable, position);
        self.positions[variable] = position;
        self.work += 8 + width as u64;
        let known = self.plan.known.get(place * width..(place + 1) * width).unwrap_or_default();
        known.iter().zip(&*after).all(|(known, image)| image & known >= after[0] & known)
    }

    fn descend(&mut self, place: usize, is_sure: bool, report: Report<'_>) -> Result<(), Error> {
        let System { protocol, symmetry, crew, .. } = self.plan.system;
        if self.work > Work::SECOND >> 12 {
            crew.budget.spend(std::mem::take(&mut self.work))?;
        }
        if place == self.end {
            return report(
                &self.vectors[place * symmetry.width..][..symmetry.width],
                &self.positions,
                is_sure,
            );
        }
        let variable = symmetry.packing.order[place];
        let (size, at) = (protocol.domain(variable).size(), &self.positions);
        let low = match self.plan.rivals[place].split_last() {
            Some((&(_, rival), before))
                if before.iter().all(|&(own, theirs)| at[own] == at[theirs]) =>
            {
                at[rival]
            }
            _ => 0,
        };
        let has_one = if self.plan.lists_orbits {
            symmetry.pivot() == Some(variable)
        } else {
            !self.plan.is_read[place]
        };
        self.bisect(place, low..if has_one { 1 } else { size }, is_sure, report)?;
        self.narrow(place, 0..size);
        Ok(())
    }

    /// Tries these `positions` at `place`. A large domain is halved until the conditions tell.
    fn bisect(
        &mut self,
        place: usize,
        mut positions: Range<u64>,
        mut is_sure: bool,
        report: Report<'_>,
    ) -> Result<(), Error> {
        if !is_sure && self.plan.is_read[place] {
            let code = &self.plan.code;
            self.narrow(place, positions.clone());
            code.bound(&self.boxes, &mut self.bounds);
            self.work += 8 * self.bounds.len() as u64;
            let bounds = code.outputs[usize::from(code.may_fault(0))..]
                .iter()
                .map(|&output| self.bounds[output]);
            if bounds.clone().contains(&Interval::point(0)) {
                return Ok(());
            }
            is_sure = bounds.clone().all(|bounds| bounds.low > 0);
            let middle = positions.start.midpoint(positions.end);
            if !is_sure && middle > positions.start {
                self.bisect(place, positions.start..middle, false, report)?;
                return self.bisect(place, middle..positions.end, false, report);
            }
        }
        positions.try_for_each(|position| match self.choose(place, position) {
            true => self.descend(place + 1, is_sure, report),
            false => Ok(()),
        })
    }
}
