//! One instance's states and steps, for programs that ask their own questions.

use itertools::Itertools;
use selfstab_base::{Error, Fail, Limit};
use selfstab_report::Move;
use selfstab_state::replay::Replay;

use crate::question::{Algorithm, Family, Options, Params, Unrolled};

/// The most steps that are listed from one state.
const MAX_STEPS: u64 = 1 << 20;

/// How many tuples of values are tried between two looks at the limits.
const TUPLES_A_POLL: u64 = 64;

/// An algorithm with its parameters fixed, under one demon. It evaluates the rules directly.
///
/// A state has machine 0's values, then machine 1's, and so on, as in [`Trace::state`](crate::Trace::state).
/// Anything else, and a state that `assume` rules out, is refused.
///
/// ```
/// use selfstab::{Algorithm, Instance, Options, Params};
///
/// let dijkstra = Algorithm::builtin("dijkstra-k")?;
/// let ring = Instance::new(&dijkstra, &Params::new().n(3).k(3), &Options::new())?;
/// assert_eq!(ring.privileged(&[0, 1, 2])?, [1, 2]);
/// assert!(!ring.is_legal(&[0, 1, 2])?);
/// let steps = ring.successors(&[0, 1, 2])?;
/// assert_eq!((steps[0].moves()[0].machine(), steps[0].state()), (1, &[0, 0, 2][..]));
/// # Ok::<(), selfstab::Error>(())
/// ```
pub struct Instance {
    protocol: Unrolled,
    options: Options,
}

/// One choice of the demon, and the state that it leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    moves: Vec<Move>,
    state: Vec<i64>,
}

impl Step {
    /// Who moves, by rising machine.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The state afterwards.
    pub fn state(&self) -> &[i64] {
        &self.state
    }
}

impl Instance {
    /// Of `options`, it heeds the demon, and the limits, which hold for each call anew.
    pub fn new(algorithm: &Algorithm, params: &Params, options: &Options) -> Result<Self, Error> {
        options.model.refuse_refinement("an instance")?;
        let protocol =
            Family::one_instance(algorithm, params, options.model)?.protocol(&options.budget())?;
        options.model.notion.suits(&protocol, options.model.demon)?;
        Ok(Self { protocol, options: options.clone() })
    }

    /// How many machines there are.
    pub fn machines(&self) -> usize {
        self.protocol.machines().len()
    }

    /// Every state that `assume` allows, rising. They are made as they are asked for.
    ///
    /// The limits hold for the whole listing, from this call on. One that is met is the last item.
    /// With unbounded variables, the only item is an error.
    pub fn states(&self) -> impl Iterator<Item = Result<Vec<i64>, Error>> + Send + Sync + use<> {
        let (protocol, budget) = (self.protocol.clone(), self.options.budget());
        let allowed = move |(state, tried): (Vec<i64>, u64)| {
            if tried % TUPLES_A_POLL == 0 {
                budget.progress("listing states", tried, None)?;
            }
            Ok::<_, Error>(protocol.is_assumed(&state)?.then_some(state))
        };
        let endless =
            Error::from(Limit::Unsupported("a list of all states of unbounded variables"));
        let states = self.protocol.tuples().zip(0..).map(allowed).filter_map(Result::transpose);
        let states = self.protocol.is_unbounded().then_some(Err(endless)).into_iter().chain(states);
        states.take_while_inclusive(|state| {
            !state.as_ref().is_err_and(|error| error.limit().is_some())
        })
    }

    /// The machines that can move in `state`, rising.
    pub fn privileged(&self, state: &[i64]) -> Result<Vec<usize>, Error> {
        Ok(self.protocol.privileged(self.checked(state)?)?)
    }

    /// Whether `state` is legal. Under `legal always` this follows every run from it.
    pub fn is_legal(&self, state: &[i64]) -> Result<bool, Error> {
        let budget = self.options.budget();
        let replay = Replay::new(&self.protocol, self.options.model.demon, &budget);
        Ok(replay.is_legal(self.checked(state)?)? == Some(true))
    }

    /// Every step that the demon can take from `state`, unless there may be over 2²⁰. Two steps
    /// may lead to the same state.
    pub fn successors(&self, state: &[i64]) -> Result<Vec<Step>, Error> {
        let (protocol, demon) = (&*self.protocol, self.options.model.demon);
        let budget = self.options.budget();
        let most = protocol.most_steps(demon, self.checked(state)?)?;
        if most > MAX_STEPS {
            return Err(Limit::Size("at most 2²⁰ steps are listed from one state").into());
        }
        budget.afford_result(most * state.len() as u64)?;
        let poll = || budget.progress("listing steps", 0, None).map_err(Error::from);
        let step = |(moves, state): (Vec<_>, _)| {
            poll().map(|()| Step { moves: selfstab_report::labelled(protocol, &moves), state })
        };
        protocol.steps_polled(demon, state, poll)?.into_iter().map(step).collect()
    }

    /// The state that is written as for [`Scenario::start`](crate::Scenario::start), or in JSON.
    pub fn parse_state(&self, text: &str) -> Result<Vec<i64>, Error> {
        crate::simulate::read_state(text, &self.protocol).map_err(|error| error.at("the state"))
    }

    /// `state` in JSON, as a trace has it: an entry for each machine.
    pub fn state_to_json(&self, state: &[i64]) -> Result<String, Error> {
        Ok(selfstab_report::state_to_json(&self.protocol, self.checked(state)?))
    }

    fn checked<'a>(&self, state: &'a [i64]) -> Result<&'a [i64], Error> {
        crate::simulate::check_state(state, &self.protocol)
            .map(|()| state)
            .map_err(|error| error.at("the state"))
    }
}

impl std::fmt::Debug for Instance {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Instance").field("machines", &self.machines()).finish_non_exhaustive()
    }
}
