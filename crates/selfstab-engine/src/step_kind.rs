//! Which steps a search asks a space for.

use selfstab_state::{ClaimKind, Demon, Scheduler};

/// The sets of privileged machines that may move together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Movers {
    /// Those that this scheduler allows.
    Of(Scheduler),
    /// One machine, or every machine there is.
    OneOrAll,
    /// Any machines that are connected through neighbours among them.
    Connected,
    /// No machine: where no bit is set, the next round sets them all.
    NewRound,
    /// No machine: one bit that was clear is set.
    Owe,
    /// One machine, privileged or not, whose variables take any values.
    Fault,
    /// No machine: each choice becomes any.
    Choose,
}

/// What the *mark* says: a further, lowest place of each digit. A machine's move clears its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    /// The machine has yet to move.
    Owed,
    /// The round still waits for it. A step without movers also clears this, while it is not privileged.
    Waiting,
    /// Which of its possible moves it makes, counted from 1, or 0 if it rests. Where the demon
    /// lets none rest, they count from 0.
    Choice,
    /// Nothing that matters to these steps.
    Unread,
}

/// The steps that a question depends on. Others may be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Needed {
    All,
    /// Those that are on some cycle.
    OnCycles,
    /// Those from legal states.
    FromLegal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StepKind {
    pub movers: Movers,
    /// The level of a machine that takes part in no step, except by an auxiliary action.
    pub resting: Option<usize>,
    /// The machines at the levels before this one take part in none at all.
    pub first: usize,
    /// The level of a machine that takes part in every step.
    pub moving: Option<usize>,
    /// The index of a [tracked duty](selfstab_state::Protocol::tracked_duties) that every step pays.
    pub paying: Option<usize>,
    /// A kind of claim about steps that every step breaks. Only steps that the claim is about are needed.
    pub breaking: Option<ClaimKind>,
    /// How many machines move in every step.
    pub count: Option<usize>,
    /// What the digits' marks say, if they have any, and how many values those have.
    pub mark: Option<Mark>,
    pub marks: u32,
    /// Whether each step is turned round, so that a preimage is an image. Only [`Mark::Waiting`] is turned too.
    pub is_reversed: bool,
    pub needed: Needed,
}

impl StepKind {
    pub fn by(movers: Movers) -> Self {
        Self {
            movers,
            resting: None,
            first: 0,
            moving: None,
            paying: None,
            breaking: None,
            count: None,
            mark: None,
            marks: 1,
            is_reversed: false,
            needed: Needed::All,
        }
    }

    pub fn reversed(self) -> Self {
        Self { is_reversed: true, ..self }
    }

    pub fn only(self, needed: Needed) -> Self {
        Self { needed, ..self }
    }

    pub fn of(demon: Demon) -> Self {
        Self::by(Movers::Of(Scheduler::of(demon)))
    }
}
