//! The group under which a search takes one state of each orbit, and the *canonical* key that stands for one.
//!
//! Classes of *twins*, which may be permuted at will, are put in order: by sorting their values, or by
//! [refining](super::refine) where they point at one another. The rest of the group is listed, one element
//! of each coset, and the least result counts. Without twins, a shift also takes the first value to 0.
//!
//! Steps are made on *vectors*. A vector is a key; or, where the whole group is listed and a key is one word, its
//! image under each element. Either way a move flips the same bits of a vector, whoever else moves.

use std::cmp::Ordering;

use indexmap::IndexSet;
use itertools::Itertools;
use num_bigint::BigUint;
use selfstab_base::{Error, Fail};
use selfstab_state::{Automorphism, Automorphisms, Shift};

use super::packing::{Field, Packing};
use super::refine::Refiner;
use crate::{Problem, Shortcuts};

/// The most elements that are listed. Of a larger group, a subgroup is taken.
const MAX_LISTED: usize = 1 << 11;

/// Up to these orders, listing the whole group costs less than sorting twins: with plain values, with a shift,
/// and with pointers or links.
const FEW: [u32; 3] = [24, 120, 720];

/// The most words in all the images of single values.
const MAX_IMAGES: u64 = 1 << 20;

pub(super) struct Symmetry<'a> {
    pub packing: Packing<'a>,
    /// The identity comes first.
    pub listed: Vec<Automorphism>,
    pub twins: Vec<Vec<usize>>,
    /// If twins are told apart by their values alone: the field of each.
    sorted: Vec<Vec<Field>>,
    /// With the fields of the variables that it moves.
    pub shift: Option<(Shift, Vec<Field>)>,
    /// If a vector has all images: for each variable, and each of its values, the vector of that value alone.
    images: Vec<Vec<u64>>,
    /// How many words a vector has.
    pub width: usize,
}

impl<'a> Symmetry<'a> {
    /// The group of this `shift` alone.
    pub fn of_shift(packing: Packing<'a>, shift: Option<Shift>) -> Result<Self, Error> {
        let identity = (0..packing.protocol.machines().len()).collect();
        Self::of_parts(packing, vec![identity], Vec::new(), shift)
    }

    pub fn new(problem: Problem<'a>) -> Result<Self, Error> {
        let (protocol, packing) = (problem.protocol, Packing::new(problem.protocol));
        if !problem.symmetry {
            return Self::of_shift(packing, None);
        }
        let group =
            match Automorphisms::SUPPORTS.admit_under(protocol, problem.demon, problem.notion) {
                Ok(()) => Automorphisms::of(protocol, problem.budget)?,
                Err(_) => Automorphisms::default(),
            };
        // A shift of pointers would not commute with renaming them.
        let commutes = |shift: &Shift| {
            (0..protocol.variables().len())
                .all(|at| !shift.includes(protocol, at) || !protocol.declaration(at).is_pointer)
        };
        let shift = Shift::SUPPORTS.admit_under(protocol, problem.demon, problem.notion).ok();
        let shift = shift.and_then(|()| Shift::evident(protocol)).filter(commutes);
        let few = if is_linked(&packing) { FEW[2] } else { FEW[usize::from(shift.is_some())] };
        let mut twins = group.twins().to_vec();
        if group.order() <= few.into() && problem.shortcuts != Shortcuts::Always
            || !is_linked(&packing) && packing.machines.iter().any(Option::is_none)
        {
            twins.clear();
        }
        // The cosets of the longest run of generators that has few enough.
        let (generators, mut cosets) =
            (group.generators(), vec![(0..protocol.machines().len()).collect()]);
        for count in 1..=generators.len() {
            problem.budget.poll()?;
            let Some(more) = generated(&generators[..count], &twins) else { break };
            cosets = more;
        }
        let shift = shift.filter(|_| twins.is_empty());
        Self::of_parts(packing, cosets, twins, shift)
    }

    fn of_parts(
        packing: Packing<'a>,
        cosets: Vec<Vec<usize>>,
        twins: Vec<Vec<usize>>,
        shift: Option<Shift>,
    ) -> Result<Self, Error> {
        let protocol = packing.protocol;
        let listed: Option<Vec<_>> =
            cosets.into_iter().map(|machines| Automorphism::carrying(protocol, machines)).collect();
        let listed = listed.ok_or_else(|| {
            Error::defect("a product of automorphisms does not fit the variables")
        })?;
        let fields =
            |class: &Vec<usize>| class.iter().filter_map(|&twin| packing.machines[twin]).collect();
        let sorted = twins.iter().filter(|_| !is_linked(&packing)).map(fields).collect();
        let shift = shift.map(|shift| {
            let moved =
                packing.order.iter().filter(|&&variable| shift.includes(protocol, variable));
            let fields = moved.map(|&variable| packing.fields[variable]).collect();
            (shift, fields)
        });
        let values: u64 =
            protocol.domains().map(|domain| domain.size()).fold(0, u64::saturating_add);
        let has_images = listed.len() > 1
            && (packing.words, twins.len(), shift.is_some()) == (1, 0, false)
            && values.saturating_mul(listed.len() as u64) <= MAX_IMAGES;
        let of_variable = |variable: usize| {
            let positions = 0..protocol.domain(variable).size() as u32;
            let image = |(position, map): (u32, &Automorphism)| {
                let mut word = [0];
                packing.fields[map.variables[variable]]
                    .toggle(&mut word, map.position(variable, position).into());
                word[0]
            };
            positions.cartesian_product(&listed).map(image).collect()
        };
        let images = (0..packing.fields.len()).filter(|_| has_images).map(of_variable).collect();
        let width = if has_images { listed.len() } else { packing.words };
        Ok(Self { packing, listed, twins, sorted, shift, images, width })
    }

    /// How many permutations of the machines the group has.
    pub fn permutations(&self) -> BigUint {
        self.twins.iter().flat_map(|class| 1..=class.len()).product::<BigUint>() * self.listed.len()
    }

    /// How many elements it has.
    pub fn order(&self) -> BigUint {
        self.permutations() * self.shift.as_ref().map_or(1, |(shift, _)| shift.modulus())
    }

    /// The variable that is 0 in every canonical key, if there is a shift.
    #[inline]
    pub fn pivot(&self) -> Option<usize> {
        let (shift, _) = self.shift.as_ref()?;
        self.packing
            .order
            .iter()
            .copied()
            .find(|&variable| shift.includes(self.packing.protocol, variable))
    }

    /// About the [work](selfstab_base::Work) of finding one canonical key.
    pub fn work(&self) -> u64 {
        let (listed, variables) = (self.listed.len() as u64, self.packing.fields.len() as u64);
        match () {
            () if self.has_images() => listed,
            () if self.refines() => 400 * listed * variables,
            () => 3 * (listed - 1 + u64::from(self.sorts() || self.shift.is_some())) * variables,
        }
    }

    pub fn has_images(&self) -> bool {
        !self.images.is_empty()
    }

    /// Whether twins of equal values can change places without changing the state.
    pub fn sorts(&self) -> bool {
        !self.sorted.is_empty()
    }

    pub fn refines(&self) -> bool {
        !self.twins.is_empty() && !self.sorts()
    }

    /// Writes the value at `position` of `variable` into `vector`, or erases it.
    #[inline(always)]
    pub fn toggle(&self, vector: &mut [u64], variable: usize, position: u64) {
        match self.images.get(variable) {
            None => self.packing.fields[variable].toggle(vector, position),
            Some(images) => {
                let images = &images[position as usize * self.width..][..self.width];
                vector.iter_mut().zip(images).for_each(|(word, image)| *word ^= image);
            }
        }
    }

    /// Makes `vector` that of `key`. Its first words are then the key.
    #[inline]
    pub fn spread(&self, key: &[u64], vector: &mut [u64]) {
        if self.has_images() {
            vector.fill(0);
            self.packing
                .fields
                .iter()
                .enumerate()
                .for_each(|(variable, field)| self.toggle(vector, variable, field.get(key)));
        } else {
            vector.iter_mut().zip(key).for_each(|(word, &own)| *word = own);
        }
    }
}

/// Whether some value, or some variable, is about a machine other than its owner.
fn is_linked(packing: &Packing<'_>) -> bool {
    packing.protocol.declarations().iter().any(|declared| declared.is_pointer || declared.is_link)
}

/// Of each coset in the group of `generators` and `twins`, the element that keeps twins in order; unless they are too many.
fn generated(generators: &[Automorphism], twins: &[Vec<usize>]) -> Option<Vec<Vec<usize>>> {
    let mut found = IndexSet::from([(0..generators[0].machines.len()).collect_vec()]);
    for done in 0..MAX_LISTED + 1 {
        if done == found.len() {
            return Some(found.into_iter().collect());
        }
        for generator in generators {
            let mut product =
                found[done].iter().map(|&machine| generator.machines[machine]).collect_vec();
            for class in twins {
                let images = class.iter().map(|&twin| product[twin]).sorted();
                class.iter().zip(images).for_each(|(&twin, image)| product[twin] = image);
            }
            found.insert(product);
        }
    }
    None
}

/// Finds canonical keys. Each thread has its own.
pub(super) struct Canon<'s> {
    symmetry: &'s Symmetry<'s>,
    refiner: Refiner<'s>,
    best: Vec<u64>,
    candidate: Vec<u64>,
    vector: Vec<u64>,
    values: Vec<u64>,
    images: Vec<usize>,
}

impl<'s> Canon<'s> {
    pub fn new(symmetry: &'s Symmetry<'s>) -> Self {
        let [best, candidate] = [(); 2].map(|()| vec![0; symmetry.packing.words]);
        let (refiner, vector) =
            (Refiner::new(&symmetry.packing, &symmetry.twins), vec![0; symmetry.width]);
        let values = vec![0; symmetry.twins.iter().map(Vec::len).max().unwrap_or(0)];
        Self { symmetry, refiner, best, candidate, vector, values, images: Vec::new() }
    }

    /// The canonical key of the orbit of `vector`.
    #[inline]
    pub fn of(&mut self, vector: &[u64]) -> &[u64] {
        if self.symmetry.has_images() {
            self.best[0] = vector.iter().copied().fold(u64::MAX, u64::min);
        } else {
            self.least(vector);
        }
        &self.best
    }

    /// The same for a key.
    pub fn of_key(&mut self, key: &[u64]) -> &[u64] {
        let mut vector = std::mem::take(&mut self.vector);
        self.symmetry.spread(key, &mut vector);
        self.of(&vector);
        self.vector = vector;
        &self.best
    }

    /// The image of each machine under an element that takes `vector` to its canonical key.
    #[inline]
    pub fn images(&mut self, vector: &[u64]) -> &[usize] {
        let symmetry = self.symmetry;
        let element = if symmetry.has_images() {
            vector.iter().position_min().unwrap_or(0)
        } else {
            self.least(vector)
        };
        let listed = &symmetry.listed[element].machines;
        if symmetry.twins.is_empty() {
            return listed;
        }
        self.carry(vector, element);
        let mut places = (0..listed.len()).collect_vec();
        if symmetry.refines() {
            places = self.refiner.least(&self.candidate).images;
        }
        for (class, fields) in symmetry.twins.iter().zip(&symmetry.sorted) {
            let ranked =
                class.iter().zip(fields).sorted_by_key(|(_, field)| field.get(&self.candidate));
            ranked.zip(class).for_each(|((&twin, _), &place)| places[twin] = place);
        }
        self.images = listed.iter().map(|&machine| places[machine]).collect();
        &self.images
    }

    /// How many elements of the group fix the canonical `key`.
    pub fn stabilizer(&mut self, key: &[u64]) -> BigUint {
        let symmetry = self.symmetry;
        if symmetry.has_images() {
            symmetry.spread(key, &mut self.vector);
            return self.vector.iter().filter(|&&image| image == key[0]).count().into();
        }
        let fixes = |&element: &usize| {
            self.normalize(key, element);
            self.candidate == key
        };
        let cosets = BigUint::from((0..symmetry.listed.len()).filter(fixes).count());
        if symmetry.refines() {
            return cosets * self.refiner.least(key).count;
        }
        let runs = symmetry
            .sorted
            .iter()
            .flat_map(|class| class.chunk_by(|one, next| one.get(key) == next.get(key)));
        runs.flat_map(|run| 2..=run.len()).fold(cosets, |count, factor| count * factor)
    }

    /// Makes `best` the canonical key, and gives the listed element that leads there.
    #[inline]
    fn least(&mut self, key: &[u64]) -> usize {
        let mut least = 0;
        for element in 0..self.symmetry.listed.len() {
            self.normalize(key, element);
            if element == 0 || self.candidate.cmp(&self.best) == Ordering::Less {
                std::mem::swap(&mut self.candidate, &mut self.best);
                least = element;
            }
        }
        least
    }

    /// Makes `candidate` the image of `key` under a listed `element`.
    #[inline]
    fn carry(&mut self, key: &[u64], element: usize) {
        if element == 0 {
            return self.candidate.iter_mut().zip(key).for_each(|(word, &own)| *word = own);
        }
        let (fields, map) = (&self.symmetry.packing.fields, &self.symmetry.listed[element]);
        self.candidate.fill(0);
        for (variable, (field, &image)) in fields.iter().zip(&map.variables).enumerate() {
            fields[image]
                .toggle(&mut self.candidate, map.position(variable, field.get(key) as u32).into());
        }
    }

    /// The same, with the twins put in order or the values shifted.
    #[inline]
    fn normalize(&mut self, key: &[u64], element: usize) {
        self.carry(key, element);
        let (symmetry, key) = (self.symmetry, &mut self.candidate[..]);
        if let Some((shift, fields)) = &symmetry.shift {
            let amount = fields[0].get(key);
            for field in fields.iter().filter(|_| amount != 0) {
                let value = field.get(key);
                field.set(key, value + if value < amount { shift.modulus() } else { 0 } - amount);
            }
        }
        if symmetry.refines() {
            key.copy_from_slice(&self.refiner.least(key).key);
        }
        for class in &symmetry.sorted {
            // A step leaves most twins in order, so an insertion sort has little to do.
            let (values, mut first_moved) = (&mut self.values[..class.len()], class.len());
            for (mut place, field) in class.iter().enumerate() {
                let value = field.get(key);
                while place > 0 && values[place - 1] > value {
                    values[place] = values[place - 1];
                    place -= 1;
                    first_moved = first_moved.min(place);
                }
                values[place] = value;
            }
            class
                .iter()
                .zip(&*values)
                .skip(first_moved)
                .for_each(|(field, &value)| field.set(key, value));
        }
    }
}
