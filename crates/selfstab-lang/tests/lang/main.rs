//! The language, through its public interface.

mod catalogue;
mod claims;
mod errors;
mod export;
mod formula;
mod graphs;
mod limits;
mod meaning;
mod mutation;
mod random;
mod text;

use selfstab_lang::{Error, Params, Program};
use selfstab_state::{Protocol, State};

const SAMPLE: &str = include_str!("../../../../tests/samples/every-feature.stab");

fn params(values: &[(&str, i64)]) -> Params {
    values.iter().map(|&(name, value)| (name.to_owned(), value)).collect()
}

/// The protocol of a text that needs no parameters.
fn protocol(text: &str) -> Result<Protocol, Error> {
    Program::parse(text)?.instantiate(&Params::new())
}

/// A ring of three with one variable and no rules, followed by `rest`.
fn idle_ring(rest: &str) -> String {
    format!("ring 3\nvar S in 0..2\nmachine i in 0..2 {{}}\n{rest}")
}

/// Every tuple of values.
fn states(protocol: &Protocol) -> Vec<State> {
    protocol.domains().fold(vec![Vec::new()], |states, domain| {
        let extended = |state: &State| -> Vec<State> {
            domain.values().map(|value| [state.as_slice(), &[value]].concat()).collect()
        };
        states.iter().flat_map(extended).collect()
    })
}
