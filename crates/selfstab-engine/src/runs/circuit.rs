//! A protocol's expressions as a circuit, which evaluates again only what a move has changed.
//!
//! Equal expressions share a *gate*, and a long sum or conjunction is a shallow tree of gates. A gate
//! remembers its value until something that it read changes. So a step costs about as much on a ring of
//! a thousand machines as on one of ten.
//!
//! Invariant: a gate that is not stale has the value of its expression, and has read no stale gate.

use indexmap::IndexSet;
use itertools::Itertools;
use selfstab_base::BuildFastHasher;
use selfstab_state::{BinaryOp, Expr, FoldOp, Notion, Protocol, UnaryOp};

/// The most inputs of a gate for a sum, an `all` or an `any`.
const FAN_IN: usize = 6;

/// The position of a gate. Variable v is gate v.
pub(super) type GateId = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Op {
    Int(i64),
    Var(usize),
    Unary(UnaryOp),
    Binary(BinaryOp),
    If,
    /// Its inputs are its terms.
    Fold(FoldOp),
    /// Its inputs are a condition and a term, in turns.
    FoldWhere(FoldOp),
    Fail,
}

/// One action of a machine.
pub(super) struct Rule {
    pub guard: GateId,
    pub assignments: Vec<(usize, GateId)>,
}

/// The gates of a protocol without coins. All threads share them.
pub(super) struct Wiring<'a> {
    pub protocol: &'a Protocol,
    gates: IndexSet<(Op, Box<[GateId]>), BuildFastHasher>,
    /// For each gate, those that have it as an input.
    users: Vec<Vec<GateId>>,
    /// The actions of each machine.
    pub rules: Vec<Vec<Rule>>,
    /// For each machine, how many of its actions are enabled.
    pub enabled: Vec<GateId>,
    /// And its condition for being sure, if it has one.
    pub sure: Vec<Option<GateId>>,
    pub legal: GateId,
    /// Whether `assume` and `start` hold.
    pub is_start: GateId,
    /// For each variable, the machines that read it.
    pub readers: Vec<Vec<usize>>,
}

impl<'a> Wiring<'a> {
    pub fn new(protocol: &'a Protocol, notion: Notion) -> Self {
        let (variables, goal) = (protocol.variables().len(), protocol.goal());
        let mut wiring = Self {
            protocol,
            gates: (0..variables).map(|variable| (Op::Var(variable), Box::default())).collect(),
            users: vec![Vec::new(); variables],
            rules: Vec::new(),
            enabled: Vec::new(),
            sure: Vec::new(),
            legal: 0,
            is_start: 0,
            readers: vec![Vec::new(); variables],
        };
        for (index, machine) in protocol.machines().iter().enumerate() {
            machine.reads.iter().for_each(|&variable| wiring.readers[variable].push(index));
            let rules = machine.actions.iter().map(|action| Rule {
                guard: wiring.wire(&action.guard),
                assignments: action
                    .assignments()
                    .map(|(to, new)| (*to, wiring.wire(new)))
                    .collect(),
            });
            let rules = rules.collect_vec();
            let enabled = wiring.fold(FoldOp::Sum, rules.iter().map(|rule| rule.guard).collect());
            let sure = machine.sure.as_ref().map(|condition| wiring.wire(condition));
            wiring.enabled.push(enabled);
            wiring.sure.push(sure);
            wiring.rules.push(rules);
        }
        wiring.legal = wiring.wire(&goal.legal);
        let conditions = vec![wiring.wire(&goal.assume), wiring.wire(goal.start_under(notion))];
        wiring.is_start = wiring.fold(FoldOp::All, conditions);
        wiring
    }

    fn wire(&mut self, expr: &Expr) -> GateId {
        let (op, operands) = match expr {
            Expr::Var(variable) => return *variable as GateId,
            Expr::Enabled(machine) => return self.enabled[*machine],
            Expr::Fold(op, terms)
                if terms.iter().all(|(condition, _)| *condition == Expr::TRUE) =>
            {
                let terms = terms.iter().map(|(_, term)| self.wire(term)).collect();
                return self.fold(*op, terms);
            }
            Expr::Fold(op, terms) => {
                let parts = terms.iter().flat_map(|(condition, term)| [condition, term]);
                let inputs = parts.map(|part| self.wire(part)).collect_vec();
                // A group of an extreme may have no term, and so no value.
                if op.empty().is_none() || terms.len() <= FAN_IN {
                    return self.gate(Op::FoldWhere(*op), &inputs);
                }
                let groups = inputs.chunks(2 * FAN_IN);
                let groups = groups.map(|group| self.gate(Op::FoldWhere(*op), group)).collect();
                return self.fold(*op, groups);
            }
            Expr::Int(value) => (Op::Int(*value), &[][..]),
            Expr::Unary(op, operand) => (Op::Unary(*op), std::slice::from_ref(&**operand)),
            Expr::Binary(op, operands) => (Op::Binary(*op), &operands[..]),
            Expr::If(parts) => (Op::If, &parts[..]),
            Expr::Fail(_) | Expr::Next(_) | Expr::Moved(_) => (Op::Fail, &[][..]),
        };
        let inputs = operands.iter().map(|operand| self.wire(operand)).collect_vec();
        self.gate(op, &inputs)
    }

    fn fold(&mut self, op: FoldOp, mut terms: Vec<GateId>) -> GateId {
        while terms.len() > FAN_IN {
            terms = terms.chunks(FAN_IN).map(|group| self.gate(Op::Fold(op), group)).collect();
        }
        match terms[..] {
            [only] if op == FoldOp::Sum && self.is_number(only) => only,
            _ => self.gate(Op::Fold(op), &terms),
        }
    }

    /// Whether `gate` is never `none`.
    fn is_number(&self, gate: GateId) -> bool {
        !matches!(self.gates[gate as usize].0, Op::Int(_) | Op::Var(_) | Op::If)
    }

    fn gate(&mut self, op: Op, inputs: &[GateId]) -> GateId {
        let (gate, is_new) = self.gates.insert_full((op, inputs.into()));
        if is_new {
            self.users.push(Vec::new());
            inputs.iter().for_each(|&input| self.users[input as usize].push(gate as GateId));
        }
        gate as GateId
    }
}

/// The values of the gates in one state.
pub(super) struct Circuit<'a> {
    pub wiring: &'a Wiring<'a>,
    values: Vec<i64>,
    is_stale: Vec<bool>,
    /// How many gates have been evaluated.
    pub evaluated: u64,
}

impl<'a> Circuit<'a> {
    /// One in which every variable is 0.
    pub fn new(wiring: &'a Wiring<'a>) -> Self {
        let is_stale = wiring.gates.iter().map(|(op, _)| !matches!(op, Op::Var(_))).collect();
        Self { wiring, values: vec![0; wiring.gates.len()], is_stale, evaluated: 0 }
    }

    pub fn state(&self) -> &[i64] {
        &self.values[..self.wiring.readers.len()]
    }

    pub fn load(&mut self, state: &[i64]) {
        state.iter().enumerate().for_each(|(variable, &value)| _ = self.set(variable, value));
    }

    /// Gives `variable` this `value`, and returns the one that it had.
    #[inline]
    pub fn set(&mut self, variable: usize, value: i64) -> i64 {
        let old = std::mem::replace(&mut self.values[variable], value);
        if old != value {
            self.outdate_users(variable);
        }
        old
    }

    fn outdate_users(&mut self, gate: usize) {
        for &user in &self.wiring.users[gate] {
            if !std::mem::replace(&mut self.is_stale[user as usize], true) {
                self.outdate_users(user as usize);
            }
        }
    }

    /// The value of `gate`, unless it has none. The plain evaluator tells why not.
    #[inline]
    pub fn get(&mut self, gate: GateId) -> Option<i64> {
        let gate = gate as usize;
        if self.is_stale[gate] { self.evaluate(gate) } else { Some(self.values[gate]) }
    }

    #[inline]
    pub fn holds(&mut self, gate: GateId) -> Option<bool> {
        Some(self.get(gate)? != 0)
    }

    fn evaluate(&mut self, gate: usize) -> Option<i64> {
        let (op, inputs) = &self.wiring.gates[gate];
        let value = match *op {
            Op::Int(value) => value,
            Op::Unary(op) => op.apply(self.get(inputs[0])?).ok()?,
            Op::Binary(op) => op.apply(self.get(inputs[0])?, self.get(inputs[1])?).ok()?,
            Op::If => {
                let branch = if self.holds(inputs[0])? { 1 } else { 2 };
                self.get(inputs[branch])?
            }
            Op::Fold(fold) | Op::FoldWhere(fold) => {
                let (mut so_far, conditions) = (fold.empty(), usize::from(*op != Op::Fold(fold)));
                for term in inputs.chunks(1 + conditions) {
                    if fold.is_settled(so_far) {
                        break;
                    } else if conditions == 0 || self.holds(term[0])? {
                        so_far = Some(fold.include(so_far, self.get(term[conditions])?).ok()?);
                    }
                }
                so_far?
            }
            Op::Var(_) | Op::Fail => return None,
        };
        (self.values[gate], self.is_stale[gate]) = (value, false);
        self.evaluated += 1;
        Some(value)
    }
}
