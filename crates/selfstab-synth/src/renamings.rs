//! The renamings of values that seem to change nothing, such as swapping two colours in every machine.
//!
//! They are tested on samples, and not proved. The image of a run is a run like any other, and those on which
//! "impossible" rests are replayed. So a wrong renaming can cost time, and never gives a wrong answer.

use indexmap::IndexMap;
use itertools::{Itertools, iproduct};
use rand::Rng;
use selfstab_base::{Budget, BuildFastHasher, Limit};
use selfstab_sketch::{
    Breach, Clause, Facts, Instance, Knowledge, Literal, Move, Run, Site, Situation, Sketch,
};
use selfstab_state::State;

/// The most renamings, and the most entries of their maps together.
const MAX_RENAMINGS: usize = 150;
const MAX_ENTRIES: usize = 1 << 21;

/// The most tuples that are listed for one purpose, and how many are drawn of a size that has more.
const MAX_TUPLES: u64 = 1 << 12;
const SAMPLES: usize = 48;

/// A permutation of the values of one declaration, in each machine whose other variables meet a condition. All
/// values are given by their positions in their domains.
#[derive(Clone, Debug)]
struct Generator {
    declaration: usize,
    images: Vec<u64>,
    condition: Vec<(usize, u64)>,
}

/// A group of renamings. The first is the identity.
pub(crate) struct Renamings {
    generators: Vec<Generator>,
    /// Each as the image of every variable, with the generators that give it one after another.
    group: IndexMap<Vec<Literal>, Vec<usize>, BuildFastHasher>,
}

/// What is compared of a state: its facts, its duties, and each move with its target and the claims that it breaks.
type Outlook = (Facts, u64, Vec<(State, u64, [bool; 2])>);

impl Renamings {
    /// The identity alone.
    pub fn none(sketch: &Sketch) -> Self {
        let identity = (0..sketch.rows.len() as Literal).collect();
        Self { generators: Vec::new(), group: IndexMap::from_iter([(identity, Vec::new())]) }
    }

    /// As many as pass the tests, and are within the limits.
    pub fn of(sketch: &Sketch, random: &mut impl Rng, budget: &Budget) -> Result<Self, Limit> {
        let (mut found, mut maps) = (Self::none(sketch), Vec::new());
        let most = MAX_RENAMINGS.min(MAX_ENTRIES / sketch.rows.len());
        let (tables, samples) = (random_tables(sketch, random), samples(sketch, random));
        let samples = samples.into_iter().map(|(instance, state, has_moves)| {
            (outlook(sketch, instance, &tables, &state, has_moves), instance, state, has_moves)
        });
        let samples = samples.collect_vec();
        for generator in generators(&sketch.instances[sketch.instances.len() - 1]) {
            budget.poll()?;
            if 2 * found.group.len() > most {
                break;
            }
            let map = generator.map(sketch).filter(|map| !found.group.contains_key(map));
            let Some(map) = map else { continue };
            let mut renamed = tables.clone();
            map.iter()
                .zip(&tables.0)
                .for_each(|(&image, &value)| renamed.0[image as usize] = value);
            let agrees = |((facts, duties, moves), instance, state, has_moves): &(
                Outlook,
                &Instance,
                State,
                bool,
            )| {
                let images = moves
                    .iter()
                    .map(|(next, pays, breaks)| (generator.apply(instance, next), *pays, *breaks));
                (*facts, *duties, images.sorted().collect())
                    == outlook(
                        sketch,
                        instance,
                        &renamed,
                        &generator.apply(instance, state),
                        *has_moves,
                    )
            };
            if samples.iter().all(agrees) {
                maps.push(map);
                match Self::none(sketch).closed(&maps, most) {
                    Some(larger) => {
                        found.group = larger.group;
                        found.generators.push(generator);
                    }
                    None => drop(maps.pop()),
                }
            }
        }
        Ok(found)
    }

    /// With all products of `maps`, unless those are more than `most`.
    fn closed(mut self, maps: &[Vec<Literal>], most: usize) -> Option<Self> {
        for position in 0..=most {
            let Some((earlier, word)) = self.group.get_index(position) else { return Some(self) };
            let products = maps.iter().enumerate().map(|(generator, map)| {
                let product = earlier.iter().map(|&variable| map[variable as usize]);
                (product.collect_vec(), [word, &[generator][..]].concat())
            });
            for (product, word) in products.collect_vec() {
                self.group.entry(product).or_insert(word);
            }
        }
        None
    }

    /// The image of `clause` under each in turn, with its literals rising.
    pub fn images(&self, clause: &Clause) -> impl Iterator<Item = Clause> {
        self.group.keys().map(move |map| {
            let image = |literal: &Literal| map[literal.unsigned_abs() as usize] * literal.signum();
            let mut image = clause.iter().map(image).collect_vec();
            image.sort_unstable();
            image
        })
    }

    /// The runs of `breach` under the renaming at this `position`.
    pub fn runs(&self, instance: &Instance, breach: &Breach, position: usize) -> Vec<Run> {
        let rename = |state: &State| {
            let word = self.group[position].iter().map(|&generator| &self.generators[generator]);
            word.fold(state.clone(), |state, generator| generator.apply(instance, &state))
        };
        let run = |Run { start, steps, origin, closed }: &Run| {
            let steps = steps.iter().scan(start.clone(), |state, moves| {
                *state = instance.after(state, moves);
                let next = rename(state);
                let image = |&Move(machine, action, _): &Move| {
                    let written = instance.written(machine, action).iter();
                    Move(machine, action, written.map(|&variable| next[variable]).collect())
                };
                Some(moves.iter().map(image).collect())
            });
            let origin = origin.as_ref().map(rename);
            Run { start: rename(start), steps: steps.collect(), origin, closed: *closed }
        };
        breach.runs.iter().map(run).collect()
    }
}

impl Generator {
    /// The variables of the owner of `variable` that the condition reads, each with the value that it asks for.
    fn asked(&self, instance: &Instance, variable: usize) -> impl Iterator<Item = (usize, u64)> {
        let (variables, machines) = (instance.protocol.variables(), instance.protocol.machines());
        let owned = iproduct!(&machines[variables[variable].owner].owns, &self.condition);
        let asked =
            owned.filter(|&(&own, (declaration, _))| variables[own].declaration == *declaration);
        asked.map(|(&own, &(_, digit))| (own, digit))
    }

    fn apply(&self, instance: &Instance, state: &[i64]) -> State {
        let (protocol, mut image) = (&instance.protocol, state.to_vec());
        let digit = |variable: usize| protocol.domain(variable).index_of(state[variable]);
        for variable in protocol.declared_by(self.declaration) {
            let domain = protocol.domain(variable);
            if domain.size() == self.images.len() as u64
                && self.asked(instance, variable).all(|(own, asked)| digit(own) == Some(asked))
            {
                image[variable] = domain.value(self.images[digit(variable).unwrap_or(0) as usize]);
            }
        }
        image
    }

    /// The image of each variable of the tables, if it has just one. One site of each table tells.
    fn map(&self, sketch: &Sketch) -> Option<Vec<Literal>> {
        let mut map = vec![0; sketch.rows.len()];
        let sites = sketch
            .instances
            .iter()
            .rev()
            .flat_map(|own| own.sites.iter().map(move |site| (own, site)));
        for (instance, site) in sites.unique_by(|(_, site)| site.table) {
            let (table, Site { columns, hole, .. }) = (&sketch.tables[site.table], site);
            let asked = |&(column, _): &(usize, _)| {
                self.asked(instance, column).map(|(own, _)| own).chain([column])
            };
            let seen = columns.iter().flat_map(asked).unique().collect_vec();
            if instance.count(seen.iter().copied()) > MAX_TUPLES {
                return None;
            }
            for state in instance.states_over(seen) {
                let image = self.apply(instance, &state);
                let [from, to] = [&state, &image].map(|state| site.view(state));
                let offers = table.offers(from).iter().enumerate().map(|(number, &offer)| {
                    let next = self
                        .apply(instance, &instance.after(&state, &[site.move_numbered(number)]));
                    let values = hole.writes.iter().map(|&variable| next[variable]).collect_vec();
                    (offer, table.offers(to)[site.number(&values)])
                });
                for (variable, image) in offers.chain([(table.enabled(from), table.enabled(to))]) {
                    if ![0, image].contains(&std::mem::replace(&mut map[variable as usize], image))
                    {
                        return None;
                    }
                }
            }
        }
        map.iter().all_unique().then_some(map)
    }
}

/// The candidates: swaps and affine maps of each declaration, everywhere or for given values of other variables.
fn generators(instance: &Instance) -> Vec<Generator> {
    let protocol = &instance.protocol;
    let owned =
        protocol.machines()[instance.size() / 2].owns.iter().filter(|&&own| own < instance.width());
    let sizes =
        owned.map(|&own| (protocol.variables()[own].declaration, protocol.domain(own).size()));
    let sizes = sizes.unique().filter(|&(_, size)| (2..=16).contains(&size)).collect_vec();
    let mut generators = Vec::new();
    for (others, &(declaration, size)) in iproduct!(sizes.iter().powerset().take(16), &sizes) {
        let values =
            others.iter().map(|&&(other, size)| (0..size).map(move |digit| (other, digit)));
        let swaps = (0..size).tuple_combinations().map(|(one, other)| {
            let mut images = (0..size).collect_vec();
            images.swap(one as usize, other as usize);
            images
        });
        let affine = iproduct!(1..size, [0, 1, size - 1]).map(|(factor, term)| {
            (0..size).map(|digit| (factor * digit + term) % size).collect_vec()
        });
        let permutations = swaps.chain(affine).filter(|images| images.iter().all_unique()).unique();
        if others.iter().all(|(other, _)| *other != declaration) {
            let each = iproduct!(values.multi_cartesian_product(), permutations.collect_vec());
            generators.extend(each.take(256).map(|(condition, images)| Generator {
                declaration,
                images,
                condition,
            }));
        }
    }
    generators
}

/// Tables in which about a third of the views have a move.
fn random_tables(sketch: &Sketch, random: &mut impl Rng) -> Knowledge {
    let offers = sketch
        .views()
        .filter_map(|(_, offers)| offers.get(random.random_range(0..3 * offers.len())));
    let tables = sketch.knowledge(offers.copied());
    Knowledge(tables.0.into_iter().map(|value| value.or(Some(false))).collect())
}

/// Some states of each size, and all of the smallest. Each says whether its moves are to be compared too.
fn samples<'a>(sketch: &'a Sketch, random: &mut impl Rng) -> Vec<(&'a Instance, State, bool)> {
    let (mut samples, mut room) = (Vec::new(), MAX_TUPLES);
    for instance in &sketch.instances {
        let variables = (0..instance.width()).collect_vec();
        for _ in 0..SAMPLES {
            let domains = instance.protocol.domains().take(instance.width());
            let state = domains.map(|domain| domain.value(random.random_range(0..domain.size())));
            samples.push((instance, state.collect(), true));
        }
        if let Some(left) = room.checked_sub(instance.count(variables.iter().copied())) {
            samples.extend(instance.states_over(variables).map(|state| (instance, state, false)));
            room = left;
        }
    }
    samples
}

fn outlook(
    sketch: &Sketch,
    instance: &Instance,
    tables: &Knowledge,
    state: &[i64],
    has_moves: bool,
) -> Outlook {
    let situation = Situation::new(instance, &sketch.tables, tables, state);
    let machines = (0..instance.size()).filter(|_| has_moves);
    let moves =
        machines.clone().flat_map(|own| situation.moves((&sketch.tables, tables), state, own));
    let moves = moves.flatten().map(|made| {
        let (pays, next) = (instance.pays[made.0][made.1], instance.after(state, &[made]));
        let breaks = situation.step_breaks(&next, pays);
        (next, pays, breaks)
    });
    let duties = machines.fold(0, |duties, machine| duties | situation.duties(machine));
    (situation.facts(), duties, moves.sorted().collect())
}
