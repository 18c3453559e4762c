//! Gives a random protocol the kinds of action and privilege that no plain file has.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab_state::{Action, BinaryOp, Expr, FoldOp, Machine, Protocol};

/// `protocol` with auxiliary actions, with conditions for being sure, or with both. Most often all machines are treated
/// alike, which keeps the symmetries. Some auxiliary actions have the effect of an own one.
pub fn refined(protocol: &Protocol, seed: u64) -> Protocol {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let (has_auxiliary, has_sure) =
        *[(true, false), (false, true), (true, true)].choose(&mut rng).unwrap();
    let (is_uniform, style) = (rng.random_bool(0.6), rng.random::<u64>());
    let (mut machines, mut goal) = (protocol.machines().to_vec(), protocol.goal().clone());
    // How many guards hold is compared with a number, or the first variable that it reads with 0.
    let condition = |machine: &Machine, rng: &mut ChaCha8Rng| {
        let guards = machine.actions.iter().map(|action| action.guard.clone());
        let count = Expr::fold(FoldOp::Sum, guards);
        let (op, left, right) = match (rng.random_range(0..8), machine.reads.first()) {
            (0 | 1, _) => return None,
            (2, Some(&variable)) => (BinaryOp::Ne, Expr::Var(variable), 0),
            (3, _) => (BinaryOp::Lt, count, 0),
            (4, _) => (BinaryOp::Gt, count, 1),
            _ => (BinaryOp::Le, count, rng.random_range(1..4)),
        };
        Some(Expr::Binary(op, [left, Expr::Int(right)].into()))
    };
    for (index, machine) in machines.iter_mut().enumerate() {
        if is_uniform && index > 0 {
            rng = ChaCha8Rng::seed_from_u64(style);
        }
        let (rule, is_copied) = (rng.random_range(0..2), rng.random_bool(0.6));
        let chosen =
            machine.actions.iter_mut().filter(|action| has_auxiliary && action.rule == rule);
        let copies = Vec::from_iter(chosen.filter_map(|action| {
            action.is_auxiliary = !is_copied;
            is_copied.then(|| Action { rule: 99, is_auxiliary: true, ..action.clone() })
        }));
        machine.actions.extend(copies);
        machine.sure = condition(machine, &mut rng).filter(|_| has_sure);
        for duty in goal.duties.iter_mut().filter(|duty| duty.machine == index) {
            duty.sure = condition(machine, &mut rng).filter(|_| has_sure);
        }
    }
    let (declarations, variables) = (protocol.declarations().into(), protocol.variables().into());
    Protocol::new(declarations, variables, machines, goal).unwrap()
}
