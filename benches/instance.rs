//! The instances that the benchmarks run on.

use selfstab_base::Budget;
use selfstab_engine::{Engine, Portfolio, Problem, Query};
use selfstab_lang::{Params, catalogue};
use selfstab_state::{Demon, Protocol};

pub fn alg3(n: i64, l: i64, k: i64) -> Protocol {
    let params = Params::from([("n".into(), n), ("l".into(), l), ("k".into(), k)]);
    let program = catalogue::find("alg3").expect("a built-in algorithm").program();
    program.instantiate(&params).expect("valid parameters")
}

/// The bytes of a bit set of all states of `protocol`.
pub fn set_bytes(protocol: &Protocol) -> u64 {
    let budget = Budget::default();
    let problem = Problem::new(protocol, Demon::Central, &budget);
    let estimate = Portfolio::new(Engine::Explicit).estimate(problem, Query::Verdict);
    estimate.ok().and_then(|it| it.explicit_memory).expect("bit sets serve any finite protocol")
}
