//! Room for OxiDD under `ulimit -v` and `ulimit -d`.
//!
//! OxiDD maps the stack of its thread and the store of all its nodes at once, and panics or aborts if
//! it cannot. So both are made to fit beforehand. Only the environment can set the size of that stack.

use selfstab_base::{Budget, Limit, mappable_memory};

const VARIABLE: &str = "OXIDD_STACK_SIZE";
const DEFAULT_BYTES: u64 = 1 << 30;

/// An operation recurses once for each bit, and may run a second one from there.
const BYTES_PER_BIT: u64 = 1 << 10;

/// The environment variable, with its value, that lets certificates by diagrams be made and checked
/// under `ulimit -v` or `ulimit -d`. It is `None` without such a limit, or if it is set already.
///
/// The command line and the Python module set it. A Rust program can do so before it starts a thread.
/// Otherwise a limit of less than about 3 GB leaves such a certificate undecided.
pub fn environment_for_ulimit() -> Option<(&'static str, String)> {
    let least = 2 * Budget::STACK_BYTES as u64;
    let bytes = (mappable_memory()? / 16).clamp(least, DEFAULT_BYTES);
    std::env::var_os(VARIABLE).is_none().then(|| (VARIABLE, bytes.to_string()))
}

/// How many bytes the nodes over so many `bits` may take, once there is room for the stack.
pub(super) fn room_for_nodes(bits: u32, budget: &Budget) -> Result<u64, Limit> {
    let stack = std::env::var(VARIABLE).ok().and_then(|text| text.parse().ok());
    let (stack, mappable) = (stack.unwrap_or(DEFAULT_BYTES), mappable_memory().unwrap_or(u64::MAX));
    if stack > mappable / 3 {
        Err(Limit::Size(
            "`ulimit` leaves too little for the stack of the diagrams, which has OXIDD_STACK_SIZE bytes",
        ))
    } else if stack < Budget::STACK_BYTES as u64 + u64::from(bits) * BYTES_PER_BIT {
        Err(Limit::Size(
            "the diagrams need a larger stack than `ulimit` or OXIDD_STACK_SIZE allows",
        ))
    } else {
        Ok(budget.free_memory().min(mappable / 2))
    }
}
