//! Every state of a protocol, or one of each orbit, with its steps found by evaluating the rules.
//!
//! States are numbered in lexicographic order. Under a shift, the state that stands for an orbit
//! is the one in which the first shifted variable has its least value. Under automorphisms, the
//! [minimal](crate::orbits) states stand for all.

use selfstab_base::{Budget, Limit, Reservation};
use selfstab_state::{
    Choice, ClaimKind, Demon, Domain, Liveness, Protocol, Scheduler, Shift, Signs, State,
};

use crate::error::ensure;
use crate::orbits::{self, Minimal};
use crate::ranking::{RankedStep, Space, for_each_state};
use crate::{Unit, VerifyError};

/// The most states, or orbits, that a ranking may cover.
pub const MAX_STATES: usize = 1 << 26;

/// The most ways in which the privileged machines of one state may move or rest.
const MAX_CHOICES: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    /// It breaks `assume`, so it is no state at all.
    Excluded,
    Illegal,
    Legal,
}

/// One value of a state, as a digit of the state's number.
struct Digit {
    domain: Domain,
    shifted: bool,
    /// The size of the domain, or 1 for the value that the shift fixes.
    base: usize,
}

/// The states of one instance under one demon.
pub struct States<'a> {
    pub(crate) protocol: &'a Protocol,
    demon: Demon,
    budget: &'a Budget,
    digits: Vec<Digit>,
    /// The position of the value that the shift fixes.
    anchor: Option<usize>,
    /// Under automorphisms, this numbers the states, and the digits do not.
    minimal: Option<Minimal<'a>>,
    classes: Vec<Class>,
    /// The numbers of the legal states, rising.
    legal: Vec<u32>,
    _memory: Reservation,
}

impl<'a> States<'a> {
    /// Lists the states, up to `shift` or to `permutations` of the machines. Those are refused unless they are proved to be symmetries.
    pub fn new(
        protocol: &'a Protocol,
        demon: Demon,
        shift: Option<&Shift>,
        permutations: &[Vec<usize>],
        budget: &'a Budget,
    ) -> Result<Self, VerifyError> {
        ensure(shift.is_none_or(|shift| shift.is_evident(protocol)), || {
            "the rules do not show that shifting those variables is a symmetry".to_owned()
        })?;
        // An orbit forgets which machine waits.
        let is_plain = shift.is_none() && protocol.goal().liveness != Liveness::EveryMachine;
        ensure(permutations.is_empty() || is_plain, || {
            "permutations do not go with a shift, or with `live every machine`".to_owned()
        })?;
        let maps = orbits::automorphisms(protocol, permutations, budget)?;
        let minimal =
            (!maps.is_empty()).then(|| Minimal::new(protocol, maps, budget)).transpose()?;
        let is_shifted = |variable| shift.is_some_and(|shift| shift.includes(protocol, variable));
        let anchor = (0..protocol.variables().len()).find(|&variable| is_shifted(variable));
        let digit = |(position, domain): (usize, &Domain)| Digit {
            domain: domain.clone(),
            shifted: is_shifted(position),
            base: if anchor == Some(position) { 1 } else { domain.size() as usize },
        };
        let digits: Vec<Digit> = protocol.domains().enumerate().map(digit).collect();
        let size = digits.iter().fold(1usize, |size, digit| size.saturating_mul(digit.base));
        let size = minimal.as_ref().map_or(size, Minimal::len);
        if size > MAX_STATES {
            return Err(Limit::Size("a ranking covers at most 2^26 states or orbits").into());
        }
        let _memory = budget.reserve((size * (size_of::<Class>() + size_of::<u32>())) as u64)?;
        let (classes, legal) = (Vec::with_capacity(size), Vec::new());
        let mut states =
            Self { protocol, demon, budget, digits, anchor, minimal, classes, legal, _memory };
        for index in 0..size {
            if index % 4096 == 0 {
                budget.progress("listing states", index as u64, Some(size as u64))?;
            }
            let state = states.state(index);
            let class = if !protocol.is_assumed(&state)? {
                Class::Excluded
            } else if protocol.is_legal(&state)? {
                states.legal.push(index as u32);
                Class::Legal
            } else {
                Class::Illegal
            };
            states.classes.push(class);
        }
        ensure(states.classes.iter().any(|&class| class != Class::Excluded), || {
            "`assume` allows no state".to_owned()
        })?;
        Ok(states)
    }

    /// The steps that a ranking has to end: those from illegal states, and under `silent` those
    /// from legal ones too.
    pub fn endless(&self) -> impl Space {
        let silent = self.protocol.goal().liveness == Liveness::Silent;
        Convergence { states: self, unit: Unit::Steps, silent }
    }

    /// The steps from illegal states, each lowering the rank by the time that it takes.
    pub fn timed(&self, unit: Unit) -> impl Space {
        Convergence { states: self, unit, silent: false }
    }

    /// Under `live every machine`, for each machine the legal steps in which it does not move.
    /// These spaces hold only the legal states.
    pub fn waits(&self) -> impl ExactSizeIterator<Item = impl Space> {
        let live = self.protocol.goal().liveness == Liveness::EveryMachine;
        let machines = if live { self.protocol.machines().len() } else { 0 };
        (0..machines).map(|machine| Waiting { states: self, machine })
    }

    /// Confirms what needs no ranking: no deadlock, closure, the claims, and under `live every
    /// machine` no legal run that ends.
    pub(crate) fn check_each(&self) -> Result<(), VerifyError> {
        let protocol = self.protocol;
        for_each_state(self.classes.len(), "checking states", self.budget, |index| {
            let state = self.state(index);
            let fault = |what: &str| format!("the state {} {what}", protocol.describe(&state));
            let can_move = || Ok::<_, VerifyError>(!protocol.privileged(&state)?.is_empty());
            self.check_claims(index, &state)?;
            match self.classes[index] {
                Class::Excluded => Ok(()),
                Class::Illegal => ensure(can_move()?, || fault("is illegal and has no move")),
                Class::Legal => {
                    let must_move = protocol.goal().liveness == Liveness::EveryMachine;
                    ensure(!must_move || can_move()?, || fault("starves every machine"))?;
                    let mut escape = None;
                    self.steps(index, |to, _| {
                        escape = escape.or((self.classes[to] != Class::Legal).then_some(to));
                    })?;
                    let Some(to) = escape else { return Ok(()) };
                    let what = format!("is legal and has a step to the illegal {}", self.text(to));
                    Err(VerifyError::refused(fault(&what)))
                }
            }
        })
    }

    /// Confirms the claims about `state`, which has this `index`, and about the steps from it.
    fn check_claims(&self, index: usize, state: &[i64]) -> Result<(), VerifyError> {
        let (protocol, class) = (self.protocol, self.classes[index]);
        let applies = |kind: &ClaimKind| {
            class == Class::Legal || (class == Class::Illegal && !kind.is_of_legal())
        };
        for kind in protocol.goal().kinds().filter(applies) {
            let mut broken = Ok(None);
            if kind.is_of_steps() {
                self.steps(index, |_, moves| {
                    let mut next = state.to_vec();
                    protocol.apply_all(moves.iter().copied(), &mut next);
                    let movers = moves.iter().map(|&(mover, _)| mover);
                    if broken == Ok(None) {
                        broken = protocol.broken(kind, &protocol.step_values(state, movers, &next));
                    }
                })?;
            } else {
                broken = protocol.broken(kind, state);
            }
            ensure(broken?.is_none(), || match kind {
                ClaimKind::Safe => {
                    format!("the state {} is legal and not safe", protocol.describe(state))
                }
                _ => format!("`{}` is broken, at {}", kind.keywords(), protocol.describe(state)),
            })?;
        }
        Ok(())
    }

    /// The signs of the instance.
    pub(crate) fn signs(&self) -> Result<Signs, VerifyError> {
        let protocol = self.protocol;
        let mut signs = Signs {
            has_illegal_state: self.classes.contains(&Class::Illegal),
            legal_runs_can_end: Some(false),
            ..Signs::default()
        };
        let mut unseen = Vec::from_iter(protocol.machines().iter().enumerate());
        for (index, &class) in self.classes.iter().enumerate() {
            let may_end = class == Class::Legal && signs.legal_runs_can_end == Some(false);
            if unseen.is_empty() && !may_end {
                continue;
            }
            if index % 1024 == 0 {
                self.budget.poll()?;
            }
            let state = self.state(index);
            if may_end {
                signs.legal_runs_can_end = Some(protocol.privileged(&state)?.is_empty());
            }
            // A tuple that `assume` excludes may have a fault.
            unseen.retain(|&(number, machine)| {
                let choices = protocol.choices(number, &state).unwrap_or_default();
                signs.usable_lines.extend(
                    choices.iter().map(|choice| machine.actions[choice.action].origin.line),
                );
                machine
                    .actions
                    .iter()
                    .any(|action| !signs.usable_lines.contains(&action.origin.line))
            });
        }
        Ok(signs)
    }

    pub(crate) fn size(&self) -> usize {
        self.classes.len()
    }

    pub(crate) fn is_illegal(&self, index: usize) -> bool {
        self.classes[index] == Class::Illegal
    }

    /// For each machine, which it is in the state that stands for `state`.
    pub(crate) fn images(&self, state: &[i64]) -> Vec<usize> {
        let mut images = Vec::from_iter(0..self.protocol.machines().len());
        if let Some(minimal) = &self.minimal {
            minimal.index(state, |map| {
                images.iter_mut().for_each(|image| *image = map.machines[*image])
            });
        }
        images
    }

    pub(crate) fn state(&self, mut index: usize) -> State {
        if let Some(minimal) = &self.minimal {
            return minimal.state(index);
        }
        let mut state = vec![0; self.digits.len()];
        for (digit, value) in self.digits.iter().zip(&mut state).rev() {
            *value = digit.domain.value((index % digit.base) as u64);
            index /= digit.base;
        }
        state
    }

    /// The number of the state that stands for `state`.
    fn index(&self, state: &[i64]) -> usize {
        if let Some(minimal) = &self.minimal {
            return minimal.index(state, |_| ());
        }
        let place = |position: usize| {
            let place = self.digits[position].domain.index_of(state[position]);
            place.expect("a move keeps each value in its domain")
        };
        let offset = self.anchor.map_or(0, place);
        self.digits.iter().enumerate().fold(0, |index, (position, digit)| {
            let place = match place(position) {
                place if !digit.shifted => place,
                place if place < offset => place + digit.domain.size() - offset,
                place => place - offset,
            };
            index * digit.base + place as usize
        })
    }

    fn text(&self, index: usize) -> String {
        self.protocol.describe(&self.state(index))
    }

    /// Calls `visit` with the target and the moves of every step from the state `from`.
    pub(crate) fn steps(
        &self,
        from: usize,
        mut visit: impl FnMut(usize, &[(usize, &Choice)]),
    ) -> Result<(), VerifyError> {
        let (protocol, state) = (self.protocol, self.state(from));
        let (scheduler, options) = (Scheduler::of(self.demon), protocol.all_choices(&state)?);
        if !scheduler.is_single() && scheduler.most_choices(&options, &[]) > MAX_CHOICES {
            return Err(Limit::Size("a ranking covers at most 2^20 steps from one state").into());
        }
        let (mut next, mut listed) = (state.clone(), 0_u64);
        scheduler.for_each_choice(protocol, &options, &[], |moves| {
            next.copy_from_slice(&state);
            protocol.apply_all(moves.iter().copied(), &mut next);
            visit(self.index(&next), moves);
            listed += 1;
            if listed.is_multiple_of(1024) { Ok(self.budget.poll()?) } else { Ok(()) }
        })
    }
}

struct Convergence<'a> {
    states: &'a States<'a>,
    unit: Unit,
    silent: bool,
}

impl Space for Convergence<'_> {
    fn size(&self) -> usize {
        self.states.size()
    }

    fn steps(&self, from: usize, visit: &mut dyn FnMut(RankedStep)) -> Result<(), VerifyError> {
        let class = self.states.classes[from];
        if class == Class::Excluded || (class == Class::Legal && !self.silent) {
            return Ok(());
        }
        self.states.steps(from, |to, moves| {
            let fall = if self.unit == Unit::Moves { moves.len() as u32 } else { 1 };
            visit(RankedStep { to: (self.states.classes[to] == class).then_some(to), fall });
        })
    }

    fn describe(&self, index: usize) -> String {
        self.states.text(index)
    }
}

struct Waiting<'a> {
    states: &'a States<'a>,
    machine: usize,
}

impl Space for Waiting<'_> {
    fn size(&self) -> usize {
        self.states.legal.len()
    }

    fn steps(&self, from: usize, visit: &mut dyn FnMut(RankedStep)) -> Result<(), VerifyError> {
        let legal = &self.states.legal;
        self.states.steps(legal[from] as usize, |to, moves| {
            if moves.iter().all(|&(mover, _)| mover != self.machine) {
                visit(RankedStep { to: legal.binary_search(&(to as u32)).ok(), fall: 1 });
            }
        })
    }

    fn describe(&self, index: usize) -> String {
        self.states.text(self.states.legal[index] as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::tests::built_in;

    #[test]
    fn the_steps_are_those_of_the_semantics() {
        let (protocol, budget) = (built_in("alg3", 4, 2, 4), Budget::default());
        for &demon in Demon::ALL {
            let states = States::new(&protocol, demon, None, &[], &budget).unwrap();
            assert_eq!(states.classes.len(), 256);
            for from in 0..256 {
                let mut found = Vec::new();
                let keep = |to, moves: &[(usize, &Choice)]| {
                    found.push((
                        Vec::from_iter(moves.iter().map(|(mover, _)| *mover)),
                        states.state(to),
                    ))
                };
                states.steps(from, keep).unwrap();
                let steps = protocol.steps(demon, &states.state(from)).unwrap().into_iter();
                let mut expected: Vec<(Vec<usize>, State)> = steps
                    .map(|(moves, to)| (moves.iter().map(|it| it.machine).collect(), to))
                    .collect();
                found.sort();
                expected.sort();
                assert_eq!(found, expected);
            }
        }
    }

    #[test]
    fn an_orbit_has_one_number() {
        let (protocol, budget) = (built_in("alg3", 3, 2, 5), Budget::default());
        let shift = Shift::new(&protocol, vec![0]).unwrap();
        let states = States::new(&protocol, Demon::Central, Some(&shift), &[], &budget).unwrap();
        assert_eq!(states.classes.len(), 25);
        for (index, amount) in (0..25).flat_map(|index| (0..5).map(move |it| (index, it))) {
            assert_eq!(states.index(&shift.apply(&protocol, &states.state(index), amount)), index);
        }
    }
}
