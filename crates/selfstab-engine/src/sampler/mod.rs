//! Random starts: states that meet `assume` and `start`, in instances of any size.
//!
//! Blind draws come first, since they favour no start. Where the starts are too rare for that, a
//! [`search`] repairs the last draw. It can reach every start, though not each with the same chance.
//!
//! Invariant: the states depend on the random numbers alone, and each is confirmed by evaluation.

mod ranges;
mod search;

use rand::Rng;
use selfstab_base::{Budget, Error, Fail};
use selfstab_state::{Expr, Protocol, State, Variable};

use self::search::{Outcome, Search};

/// The most blind draws for the first state.
const FIRST_DRAWS: u64 = 10_000;

/// The most blind draws for each later state, and the least for the first.
const LATER_DRAWS: u64 = 16;

/// Large instances have fewer first draws, so that those evaluate about this many terms.
const BLIND_TERMS: u64 = 50_000_000;

/// Draws starts of one protocol. Keep it for the next draw: it builds its search only once.
pub struct Sampler<'a> {
    protocol: &'a Protocol,
    draws: u64,
    search: Option<Search<'a>>,
}

impl<'a> Sampler<'a> {
    /// For the starts of `protocol`.
    pub fn new(protocol: &'a Protocol) -> Self {
        let mut terms = protocol.variables().len() as u64;
        [&protocol.goal().assume, &protocol.goal().start]
            .iter()
            .for_each(|condition| condition.visit(&mut |_| terms += 1));
        let draws = (BLIND_TERMS / terms).clamp(LATER_DRAWS, FIRST_DRAWS);
        Self { protocol, draws, search: None }
    }

    /// A random start. It is an error if there is none, or if a long search finds none.
    pub fn start(&mut self, random: &mut impl Rng, budget: &Budget) -> Result<State, Error> {
        let protocol = self.protocol;
        let is_start = |state: &[i64]| -> Result<bool, Error> {
            Ok(protocol.is_assumed(state)? && protocol.is_start(state)?)
        };
        let mut state = State::new();
        for attempt in 0..std::mem::replace(&mut self.draws, LATER_DRAWS) {
            budget.poll()?;
            state = self.blind_draw(attempt % 2 == 1, random);
            if protocol.has_liars() {
                state = self.with_liars(state, attempt == 0, random);
            }
            if is_start(&state)? {
                return Ok(state);
            }
        }
        let search = self.search.get_or_insert_with(|| Search::new(protocol));
        let outcome = search.repair(&mut state, random, budget)?;
        let conditions = match protocol.goal() {
            goal if goal.start == Expr::TRUE => "`assume`",
            goal if goal.assume == Expr::TRUE => "`start`",
            _ => "`assume` and `start`",
        };
        match outcome {
            Outcome::Found if is_start(&state)? => Ok(state),
            Outcome::Found => Err(Error::defect(format!("a random start breaks {conditions}"))),
            Outcome::Impossible => Err(Error::input(format!("no state satisfies {conditions}"))),
            Outcome::GaveUp => Err(Error::input(format!(
                "a long search found no state that satisfies {conditions}; give the start state"
            ))),
        }
    }

    /// A random value for `variable`, and not one of those to `avoid` if there is another. They must
    /// be distinct and rising.
    pub fn value(&self, variable: usize, avoid: &[i64], random: &mut impl Rng) -> i64 {
        let domain = self.protocol.domain(variable).starts();
        let mut gaps = Vec::from_iter(avoid.iter().filter_map(|&value| domain.index_of(value)));
        if gaps.len() as u64 == domain.size() {
            gaps.clear();
        }
        let rank = random.random_range(0..domain.size() - gaps.len() as u64);
        domain.value(gaps.into_iter().fold(rank, |index, gap| index + u64::from(gap <= index)))
    }

    /// `state` with few enough liars, which blind draws would hardly ever give: with `the_most`, or with any number.
    fn with_liars(&self, mut state: State, the_most: bool, random: &mut impl Rng) -> State {
        let (flags, most) =
            (self.protocol.flags(), self.protocol.goal().lowering.byzantine.unwrap_or(0));
        let count = if the_most { most } else { random.random_range(0..=most) };
        state.truncate(flags.start);
        self.protocol
            .state_among(&rand::seq::index::sample(random, flags.len(), count).into_vec(), state)
    }

    /// Any tuple of values. `assume` commonly asks for distinct constants, which chance would hardly
    /// ever give on a long ring, so they can be `dealt` out without repeats.
    fn blind_draw(&self, dealt: bool, random: &mut impl Rng) -> State {
        let declarations = self.protocol.declarations();
        let mut drawn = vec![Vec::new(); declarations.len()];
        let draw = |(variable, &Variable { declaration, .. })| {
            let drawn: &mut Vec<i64> = &mut drawn[declaration];
            let value = self.value(variable, drawn, random);
            if let (true, Err(place)) =
                (dealt && declarations[declaration].constant, drawn.binary_search(&value))
            {
                drawn.insert(place, value);
            }
            value
        };
        self.protocol.variables().iter().enumerate().map(draw).collect()
    }
}
