//! Finds generators, by refining colours of the machines and singling machines out (after McKay).
//!
//! A machine's colour is a hash of the places in which the protocol's form mentions it. Colours only guide
//! the search: a permutation counts once it is proved.

use std::hash::BuildHasher;

use itertools::Itertools;
use selfstab_base::{Budget, BuildFastHasher, Limit, mix};

use super::proof::Proof;
use super::{Automorphism, Automorphisms};
use crate::forms::{Form, Mark, Op};

/// How many operands a search may visit. That takes about half a second.
const EFFORT: u64 = 1 << 26;

/// What one visit costs, as counted work.
const WORK: u64 = 8;

/// A number for each machine, which every automorphism that is sought keeps.
type Colours = Vec<u64>;

struct Search<'a> {
    proof: &'a Proof<'a>,
    budget: &'a Budget,
    /// How many operands the protocol's form has, and how many have been visited.
    size: u64,
    visited: u64,
}

/// Where the effort runs out, the group is that of the automorphisms which fix some machines.
pub(super) fn group(proof: &Proof<'_>, budget: &Budget) -> Result<Automorphisms, Limit> {
    let size = proof.parts.iter().map(|&id| 1 + proof.forms.form(id).parts.len() as u64).sum();
    let (mut search, count) =
        (Search { proof, budget, size, visited: 0 }, proof.protocol.machines().len());
    // The colours with more and more machines singled out, until all differ.
    let (mut levels, mut base) = (vec![search.refined(vec![1; count])?], Vec::new());
    while let Some(machine) = first_alike(&levels[base.len()]) {
        if search.visited > EFFORT || base.contains(&machine) {
            return Ok(Automorphisms::default());
        }
        levels.push(search.singled(&levels[base.len()], machine)?);
        base.push(machine);
    }
    let (mut group, mut least) = (Automorphisms::default(), Vec::from_iter(0..count));
    for (level, &machine) in base.iter().enumerate().rev() {
        let (mut found, mut joined) = (Vec::new(), least.clone());
        for image in alike(&levels[level], levels[level][machine]) {
            if joined[image] == image && image != machine && search.visited <= EFFORT {
                let theirs = search.singled(&levels[level], image)?;
                let generator = search.matching(&levels[level + 1], &theirs)?;
                generator.iter().for_each(|generator| join(&mut joined, &generator.machines));
                found.extend(generator);
            }
        }
        if search.visited > EFFORT {
            break;
        }
        least = joined;
        group.generators.append(&mut found);
        group.orbits.push(least.iter().filter(|&&own| own == least[machine]).count());
    }
    for machine in 0..count {
        let mut classes = group.twins.iter_mut().filter(|class| least[class[0]] == least[machine]);
        match classes.find(|class| search.are_twins(class[0], machine)) {
            Some(class) => class.push(machine),
            None => group.twins.push(vec![machine]),
        }
        budget.poll()?;
    }
    group.twins.retain(|class| class.len() > 1);
    Ok(group)
}

fn alike(colours: &[u64], colour: u64) -> impl Iterator<Item = usize> {
    colours.iter().positions(move |&own| own == colour)
}

/// The first machine that shares its colour.
fn first_alike(colours: &[u64]) -> Option<usize> {
    let counts = colours.iter().counts();
    colours.iter().position(|colour| counts[colour] > 1)
}

/// Joins the orbits that a permutation with these `images` links. `least` has the least of each machine's.
fn join(least: &mut [usize], images: &[usize]) {
    for (machine, &image) in images.iter().enumerate() {
        let (low, high) = (least[machine].min(least[image]), least[machine].max(least[image]));
        least.iter_mut().filter(|own| low != high && **own == high).for_each(|own| *own = low);
    }
}

fn pair(one: u64, other: u64) -> u64 {
    mix(mix(one).wrapping_add(other).wrapping_add(0x632B_E59B_D9B4_E019))
}

impl Search<'_> {
    fn visit(&mut self) -> Result<(), Limit> {
        self.visited += self.size;
        self.budget.spend(self.size * WORK)
    }

    fn are_twins(&self, one: usize, other: usize) -> bool {
        let machines = self.proof.protocol.machines();
        let others = |of: usize| {
            machines[of].neighbours.iter().filter(|&&third| third != one && third != other)
        };
        others(one).sorted().eq(others(other).sorted()) && {
            let mut images = Vec::from_iter(0..machines.len());
            images.swap(one, other);
            self.proof.of_permutation(&images).is_some()
        }
    }

    /// An automorphism that takes the colours `own` to `theirs`. It first tries the one that moves the fewest.
    fn matching(&mut self, own: &Colours, theirs: &Colours) -> Result<Option<Automorphism>, Limit> {
        if self.visited > EFFORT || !own.iter().sorted().eq(theirs.iter().sorted()) {
            return Ok(None);
        }
        let stays = |machine: usize| own[machine] == theirs[machine];
        let [from, to] = [own, theirs].map(|colours| {
            (0..own.len()).sorted_by_key(|&machine| (colours[machine], stays(machine)))
        });
        let images = from.zip(to).sorted().map(|(_, image)| image).collect_vec();
        self.visit()?;
        let found = self.proof.of_permutation(&images);
        let (None, Some(machine)) = (&found, first_alike(own)) else { return Ok(found) };
        let singled = self.singled(own, machine)?;
        for image in alike(theirs, own[machine]) {
            let theirs = self.singled(theirs, image)?;
            if let found @ Some(_) = self.matching(&singled, &theirs)? {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// `colours`, once `machine` has one of its own.
    fn singled(&mut self, colours: &[u64], machine: usize) -> Result<Colours, Limit> {
        self.refined(self.with_distances(colours, vec![machine]))
    }

    /// Tells machines apart until that tells no more apart.
    fn refined(&mut self, mut colours: Colours) -> Result<Colours, Limit> {
        let mut before = 0;
        loop {
            let counts = colours.iter().copied().counts();
            let rarest = counts.iter().map(|(&colour, &count)| (count, colour)).min();
            if counts.len() <= before || counts.len() == colours.len() || self.visited > EFFORT {
                return Ok(colours);
            }
            before = counts.len();
            self.visit()?;
            let sources = rarest.into_iter().flat_map(|(_, colour)| alike(&colours, colour));
            colours = self.by_mentions(&self.with_distances(&colours, sources.collect()));
        }
    }

    /// Adds to each colour the distance from `sources`, which saves most rounds of refining on a long ring.
    fn with_distances(&self, colours: &[u64], mut sources: Vec<usize>) -> Colours {
        let (mut distances, mut done) = (vec![0; colours.len()], 0);
        sources.iter().for_each(|&source| distances[source] = 1);
        while let Some(&machine) = sources.get(done) {
            for &other in &self.proof.protocol.machines()[machine].neighbours {
                if distances[other] == 0 {
                    distances[other] = distances[machine] + 1;
                    sources.push(other);
                }
            }
            done += 1;
        }
        colours.iter().zip(distances).map(|(&colour, distance)| pair(colour, distance)).collect()
    }

    /// Hashes each form from its parts, then from the forms around it, and each machine from those that mention it.
    fn by_mentions(&self, colours: &[u64]) -> Colours {
        let Proof { forms, parts: ids, .. } = self.proof;
        let named =
            |value: i64| usize::try_from(value).ok().filter(|&machine| machine < colours.len());
        let of_variable = |kind: u64, variable: usize| {
            let variable = forms.declared(variable);
            let shape = pair(variable.declaration as u64, variable.domain.size());
            (pair(kind, shape), [Some(variable.owner), variable.link])
        };
        // What an operation is, apart from the machines that it mentions; and those.
        let head = |op: Op| match op {
            Op::Var(variable) => of_variable(1, variable),
            Op::Proof(Mark::Case(variable)) => of_variable(2, variable),
            Op::Proof(Mark::OfVariable(variable)) => of_variable(3, variable),
            Op::Proof(Mark::Enabled(machine)) => (4, [Some(machine), None]),
            Op::Proof(Mark::Moved(machine)) => (7, [Some(machine), None]),
            Op::Proof(Mark::OfMachine(machine)) => (5, [Some(machine), None]),
            Op::Proof(Mark::Name(value)) if named(value).is_some() => (6, [named(value), None]),
            _ => (BuildFastHasher::default().hash_one(op), [None; 2]),
        };
        // What the place of a part says, and the machine that it stands for.
        let place = |op: Op, position: usize| match op {
            Op::Proof(Mark::Case(variable)) if forms.is_named(variable) => {
                let value = forms.declared(variable).domain.value(position as u64);
                (named(value).map_or(value as u64, |machine| colours[machine]), named(value))
            }
            _ => (if op.commutes() { 0 } else { position as u64 }, None),
        };
        let count = ids.last().map_or(0, |last| last + 1);
        let (mut inner, mut outer, mut next) =
            (vec![0; count], vec![0_u64; count], colours.to_vec());
        for &id in ids {
            let Form { op, parts } = forms.form(id);
            let (kind, machines) = head(*op);
            let own = machines
                .into_iter()
                .flatten()
                .fold(kind, |hash, machine| pair(hash, colours[machine]));
            let parts =
                parts.iter().enumerate().map(|(at, &part)| pair(place(*op, at).0, inner[part]));
            inner[id] = pair(own, parts.fold(0, u64::wrapping_add));
        }
        for &id in ids.iter().rev() {
            let (Form { op, parts }, own) = (forms.form(id), pair(outer[id], inner[id]));
            let mut mention = |machine: Option<usize>, how: u64| {
                machine
                    .into_iter()
                    .for_each(|machine| next[machine] = next[machine].wrapping_add(pair(own, how)));
            };
            head(*op).1.into_iter().zip(0..).for_each(|(machine, role)| mention(machine, role));
            for (position, &part) in parts.iter().enumerate() {
                let (place, machine) = place(*op, position);
                outer[part] = outer[part].wrapping_add(pair(own, place));
                mention(machine, inner[part]);
            }
        }
        next
    }
}
