//! Has the plain evaluator say what is wrong in a state where something has no value.
//!
//! A run *halts* in a state where a rule, or the condition of `legal`, has no value. In a truncation that may be its edge.

use selfstab_base::{Error, Fail, Limit};
use selfstab_state::encoding::Encoding;
use selfstab_state::{ClaimKind, EvalError, Protocol, Truncation};

/// The error in the state with these `digits`.
pub(crate) fn explain_fault(encoding: &Encoding<'_>, digits: &[u32]) -> Error {
    explain_state(encoding.protocol, None, &encoding.state(digits, 0))
}

/// That in a `state` of `protocol`, which may be a `truncation` of the rules as they are written.
pub(crate) fn explain_state(
    protocol: &Protocol,
    truncation: Option<&Truncation<'_>>,
    state: &[i64],
) -> Error {
    let (protocol, state) = match truncation.map(|own| (own.original, own.state(state))) {
        None => (protocol, state.to_vec()),
        Some((original, Some(state))) => (original, state),
        Some((_, None)) => return Limit::Outgrown.into(),
    };
    let evaluate_all = || {
        protocol.is_assumed(&state)?;
        protocol.is_start(&state)?;
        go_on(protocol, &state)?;
        protocol.is_safe(&state)?;
        (0..protocol.goal().responses.len())
            .try_for_each(|response| protocol.responds(response, &state).map(drop))?;
        protocol.broken(ClaimKind::Invariant, &state).map(drop)
    };
    evaluate_all()
        .map_or_else(Error::from, |()| Error::defect("a fault does not occur in its state"))
}

/// The limit that makes runs halt in `state`, if that is at the edge of a `truncation`. Anything else is an error.
pub(crate) fn explain_halt(
    protocol: &Protocol,
    truncation: Option<&Truncation<'_>>,
    state: &[i64],
) -> Result<Limit, Error> {
    let Some(truncation) = truncation else { return Err(explain_state(protocol, None, state)) };
    match truncation.state(state).map(|state| go_on(truncation.original, &state)) {
        Some(Err(error)) => Error::from(error).into_limit(),
        _ => Ok(Limit::Outgrown),
    }
}

/// Succeeds unless runs halt in `state`.
fn go_on(protocol: &Protocol, state: &[i64]) -> Result<(), EvalError> {
    for (index, machine) in protocol.machines().iter().enumerate() {
        protocol.choices(index, state)?;
        protocol.is_sure(index, &machine.sure, state)?;
    }
    for duty in &protocol.goal().duties {
        protocol.is_sure(duty.machine, &duty.sure, state)?;
    }
    protocol.is_legal(state).map(drop)
}
