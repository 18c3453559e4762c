//! Both engines against a plain oracle, and against protocols with one known flaw each.

mod agreement;
mod automorphisms;
mod chance;
mod constants;
mod flaws;
mod graphs;
mod listing;
mod notions;
mod oracle;
mod random;
mod refined;
mod runs;
mod shortcuts;
mod starts;
mod threads;
mod unbounded;

use selfstab_lang::{Params, Program};
use selfstab_state::Protocol;

pub(crate) use self::chance::random_lottery_protocol;

pub(crate) fn protocol(text: &str) -> Protocol {
    let program = Program::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    program.instantiate(&Params::new()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}
