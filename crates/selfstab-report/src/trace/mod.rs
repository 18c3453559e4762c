//! A run, with all that is needed to show it: it outlives the protocol that made it.
//!
//! Invariant: there is one state more than there are steps, every state fits the layout, and
//! every machine named exists.

mod channels;
mod copies;
mod display;
mod layout;
mod lies;
mod record;
mod values;
mod watched;

use indexmap::IndexMap;
use selfstab_base::{Budget, Error};
use selfstab_state::{Kind, Protocol};

use self::layout::Layout;
pub use self::record::state_to_json;
pub use self::watched::watch;

/// A run of an algorithm: its states, who is privileged in each, and who moves.
///
/// States are numbered from 0, and step `s` leads from state `s` to state `s + 1`. Booleans are
/// 0 and 1 here, and `false` and `true` when written down. A symbol is its position
/// among all symbols, and `none` is `i64::MIN`: [`show`](Self::show) names them. The accessors panic, as slices do,
/// on an index that is out of range.
///
/// ```
/// use selfstab::{Algorithm, Options, Params};
///
/// let params = Params::new().n(5).l(2).k(6);
/// let result = selfstab::check(&Algorithm::builtin("alg2")?, &params, &Options::new())?;
/// let cycle = result.trace().expect("six states are too few");
/// for step in 0..cycle.steps() {
///     let mover = cycle.moves(step)[0].machine();
///     assert!(cycle.privileged(step).contains(&mover) && !cycle.is_legal(step));
/// }
/// # Ok::<(), selfstab::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// What it is a run of, for its picture.
    pub(crate) title: String,
    variables: Vec<String>,
    pub(crate) layout: Box<Layout>,
    states: Vec<Vec<i64>>,
    privileged: Vec<Vec<usize>>,
    /// Among liars: those of them that are so whatever they are shown.
    surely_privileged: Option<Vec<Vec<usize>>>,
    /// The liars, if the question has a bound on them.
    byzantine: Option<Vec<usize>>,
    /// For Algorithm 3, the report's number of privileges: by state, and then by machine.
    privileges: Option<Vec<Vec<u64>>>,
    legal: Vec<bool>,
    moves: Vec<Vec<Move>>,
    cycle_from: usize,
    origin: Option<Vec<i64>>,
    outcomes: Vec<Vec<usize>>,
    shift: Option<u64>,
    drift: Option<i64>,
    shifted: Vec<String>,
    reads: Vec<Vec<usize>>,
    /// For each expression that is watched, an entry for each state.
    watched: Box<Watched>,
}

type Watched = IndexMap<String, Vec<serde_json::Value>>;

/// One machine's action in a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    machine: usize,
    rule: usize,
    label: Option<String>,
    is_auxiliary: bool,
    shown: Vec<Lie>,
}

/// A value that a Byzantine machine shows to a neighbour, for one move of that neighbour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lie {
    liar: usize,
    variable: usize,
    value: i64,
}

impl Move {
    /// The number of the machine that moved.
    pub fn machine(&self) -> usize {
        self.machine
    }

    /// By which rule, counted from 0 within the machine's block.
    pub fn rule(&self) -> usize {
        self.rule
    }

    /// The rule's label, if it has one.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// Whether it only renews copies, or drops a message unread. Such a move does not count for `live every machine`.
    pub fn is_auxiliary(&self) -> bool {
        self.is_auxiliary
    }

    /// What the machine was shown in place of each variable of a liar that its rule reads.
    pub fn shown(&self) -> &[Lie] {
        &self.shown
    }
}

/// `moves` of `protocol`, with the labels of their rules.
pub fn labelled(protocol: &Protocol, moves: &[selfstab_state::Move]) -> Vec<Move> {
    let label = |&selfstab_state::Move { machine, rule }: &_| {
        let action = protocol.machines()[machine].actions.iter().find(|it| it.rule == rule);
        let label = action.and_then(|action| action.label.clone());
        let is_auxiliary = action.is_some_and(|action| action.is_auxiliary);
        Move { machine, rule, label, is_auxiliary, shown: Vec::new() }
    };
    moves.iter().map(label).collect()
}

/// Annotates a replayed run of `protocol`, with the numbers of `privileges` in a state if it has such.
/// The `nodes` are the names of the machines, if they are those of a given graph.
pub fn annotate(
    protocol: &Protocol,
    nodes: Vec<String>,
    run: selfstab_state::Trace,
    privileges: Option<impl Fn(&[i64]) -> Vec<u64>>,
    budget: Option<&Budget>,
) -> Result<Trace, Error> {
    let variables = protocol.shown_declarations();
    let (mut privileged, mut legal) = (Vec::new(), Vec::new());
    for (step, state) in run.states.iter().enumerate() {
        if let Some(budget) = budget.filter(|_| step % 256 == 0) {
            budget.afford_result((run.states.len() * state.len()) as u64)?;
        }
        privileged.push(protocol.privileged(state)?);
        legal.push(
            run.legal.as_ref().map_or_else(|| protocol.is_legal(state), |known| Ok(known[step]))?,
        );
    }
    let shifted = run.shifted.iter().flat_map(|shift| shift.names(protocol));
    let mut trace = Trace {
        surely_privileged: None,
        byzantine: None,
        drift: run.drift(),
        variables: variables.iter().map(|it| it.name.clone()).collect(),
        layout: Layout::of(protocol, nodes).into(),
        title: String::new(),
        watched: Box::default(),
        privileged,
        privileges: privileges.map(|count| run.states.iter().map(|state| count(state)).collect()),
        states: run.states,
        legal,
        moves: run.moves.iter().map(|step| labelled(protocol, step)).collect(),
        cycle_from: run.cycle_from,
        origin: run.origin,
        outcomes: run.outcomes,
        shift: run.shift,
        shifted: shifted.collect(),
        reads: (0..protocol.machines().len())
            .map(|machine| protocol.machines_read_by(machine))
            .collect(),
    };
    trace.name_liars(protocol).map(|()| trace)
}

/// Gives `trace` a title, which names the instance that it is a run of.
pub fn entitle(trace: &mut Trace, title: String) {
    trace.title = title;
}

impl Trace {
    /// The names of the variables that each machine has. Under read/write atomicity they end with those of the
    /// [copies](Self::copy), such as `copy of x`.
    pub fn variables(&self) -> &[String] {
        &self.variables
    }

    /// Whether the variable at this position in [`variables`](Self::variables) is a Boolean.
    pub fn is_boolean(&self, variable: usize) -> bool {
        self.layout.declarations[variable].kind == Kind::Boolean
    }

    /// How many machines there are.
    pub fn machines(&self) -> usize {
        self.layout.machines()
    }

    /// How many steps there are, which is also the number of the last state.
    pub fn steps(&self) -> usize {
        self.moves.len()
    }

    /// Every value in a state: machine 0's variables in order, then machine 1's, and so on.
    pub fn state(&self, state: usize) -> &[i64] {
        &self.states[state]
    }

    /// One machine's value of one variable in a state; of a link variable, that for its first neighbour.
    pub fn value(&self, state: usize, machine: usize, variable: usize) -> i64 {
        self.values(state, machine, variable)[0]
    }

    /// All values of one machine's variable in a state. A link variable has one for each neighbour,
    /// in rising order of the neighbours, and any other variable has just one. A channel has one for each
    /// queue that leads to the machine: a number that [`show`](Self::show) and [`messages`](Self::messages) spell out.
    pub fn values(&self, state: usize, machine: usize, variable: usize) -> &[i64] {
        &self.states[state][self.layout.place(machine, variable)]
    }

    /// A `value` of the variable at this position, as a file would write it.
    pub fn show(&self, variable: usize, value: i64) -> String {
        self.layout.declarations[variable].show(value)
    }

    /// The messages in a state of the queue from one machine to another, front first, each with the values of its fields.
    /// There is no answer if the variable at this position is no channel, or has no such queue.
    pub fn messages(
        &self,
        state: usize,
        channel: usize,
        from: usize,
        to: usize,
    ) -> Option<Vec<Vec<i64>>> {
        let queue = self.layout.place_for(to, channel, from)?;
        let channel = self.layout.declarations[channel].channel.as_ref()?;
        let messages = channel.queue.messages(self.states[state][queue]).into_iter();
        Some(messages.map(|message| channel.values(message)).collect())
    }

    /// The machines that can move in a state, in rising order.
    pub fn privileged(&self, state: usize) -> &[usize] {
        &self.privileged[state]
    }

    /// Whether a state is legal.
    pub fn is_legal(&self, state: usize) -> bool {
        self.legal[state]
    }

    /// The moves of a step, by rising machine. A step without any is a fault of a simulation.
    pub fn moves(&self, step: usize) -> &[Move] {
        &self.moves[step]
    }

    /// The states in which rounds end, rising. A round ends when every machine that was [surely
    /// privileged](Self::surely_privileged) at its start has moved or ceased to be so. A fault starts a round afresh.
    pub fn round_ends(&self) -> Vec<usize> {
        let (mut ends, mut waiting) = (Vec::new(), self.surely_privileged(0).to_vec());
        for (moves, state) in self.moves.iter().zip(1..) {
            let privileged = self.surely_privileged(state);
            let has_moved =
                |machine: &usize| moves.binary_search_by_key(machine, |it| it.machine).is_ok();
            waiting.retain(|it| privileged.binary_search(it).is_ok() && !has_moved(it));
            if waiting.is_empty() || moves.is_empty() {
                ends.extend((!moves.is_empty()).then_some(state));
                privileged.clone_into(&mut waiting);
            }
        }
        ends
    }

    /// For a run that ends in a cycle: the state at which that begins. It is 0 unless a stem leads there.
    pub fn cycle_from(&self) -> Option<usize> {
        self.shift.map(|_| self.cycle_from)
    }

    /// For a step of a randomized algorithm's trap: every state to which chance may take it, rising.
    /// Other steps have none.
    pub fn outcomes(&self, step: usize) -> &[usize] {
        step.checked_sub(self.cycle_from)
            .and_then(|it| self.outcomes.get(it))
            .map_or(&[], Vec::as_slice)
    }

    /// Under a bound on the faults: the legal state from which they have made state 0.
    pub fn origin(&self) -> Option<&[i64]> {
        self.origin.as_deref()
    }

    /// The machines in which state 0 differs from the [`origin`](Self::origin), rising.
    pub fn corrupted(&self) -> Vec<usize> {
        let differs = |origin: &[i64], machine| {
            let mut places =
                (0..self.variables.len()).flat_map(|it| self.layout.place(machine, it));
            places.any(|it| origin[it] != self.states[0][it])
        };
        (0..self.machines())
            .filter(|&it| self.origin().is_some_and(|origin| differs(origin, it)))
            .collect()
    }

    /// For a cycle: the last state is the cycle's first with this much added to every
    /// [`shifted`](Self::shifted) variable, modulo its size. With 0, it closes exactly. For unbounded
    /// variables it is the size of the [`drift`](Self::drift).
    pub fn shift(&self) -> Option<u64> {
        self.shift
    }

    /// For a cycle on which unbounded variables rise or fall for ever: what each lap adds to every
    /// [`shifted`](Self::shifted) variable.
    pub fn drift(&self) -> Option<i64> {
        self.drift
    }

    /// The variables that [`shift`](Self::shift) applies to.
    pub fn shifted(&self) -> &[String] {
        &self.shifted
    }

    /// The machines whose variables the rules of `machine` mention, and itself, rising.
    pub fn reads(&self, machine: usize) -> &[usize] {
        &self.reads[machine]
    }
}
