//! Which steps a transducer is to hold.

use selfstab_state::Demon;

/// The sets of privileged machines that may move together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Movers {
    /// Those that this demon may choose.
    Of(Demon),
    /// One machine, or every machine there is.
    OneOrAll,
    /// No machine: where no bit is set, the next round sets them all.
    NewRound,
    /// No machine: one bit that was clear is set.
    Owe,
    /// One machine, privileged or not, whose variables take any values.
    Fault,
}

/// What a further, lowest bit of each digit says. A machine's move clears its bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bits {
    /// The machine has yet to move.
    Owed,
    /// The round still waits for it. A step without movers also clears this, while it is not privileged.
    Waiting,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct StepKind {
    pub movers: Movers,
    /// The level of a machine that takes part in no step.
    pub resting: Option<usize>,
    /// The level of a machine that takes part in every step.
    pub moving: Option<usize>,
    /// How many machines move in every step.
    pub count: Option<usize>,
    /// Whether each digit has a further bit.
    pub bits: Option<Bits>,
    /// Whether each step is turned round, so that a preimage is an image. Bits are not turned.
    pub is_reversed: bool,
}

impl StepKind {
    pub fn by(movers: Movers) -> Self {
        Self { movers, resting: None, moving: None, count: None, bits: None, is_reversed: false }
    }

    pub fn reversed(self) -> Self {
        Self { is_reversed: true, ..self }
    }

    pub fn of(demon: Demon) -> Self {
        Self::by(Movers::Of(demon))
    }
}
