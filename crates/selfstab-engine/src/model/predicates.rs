//! Evaluates expressions on all states at once, as diagrams whose leaves are values.

use indexmap::IndexSet;
use selfstab_base::{Budget, FastMap, Limit, Memo};
use selfstab_diagram::{Forest, Node};
use selfstab_state::encoding::Encoding;
use selfstab_state::{BinaryOp, Expr, FoldOp, Interval};

use super::tables::{Entry, Tables};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Value {
    Int(i64),
    /// A `min` or `max` that has had no term yet.
    Nothing,
    Fault,
}

impl Value {
    fn of(result: Option<i64>) -> Self {
        result.map_or(Self::Fault, Self::Int)
    }

    fn int(self) -> Option<i64> {
        match self {
            Self::Int(value) => Some(value),
            _ => None,
        }
    }
}

/// The tuples on which something is true, and those on which it has no value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Truth {
    pub holds: Node,
    pub faulty: Node,
}

pub(super) struct Evaluator<'a> {
    encoding: &'a Encoding<'a>,
    tables: &'a Tables,
    forest: &'a mut Forest,
    budget: &'a Budget,
    /// Level 0's pivot in the states that the tuples are taken for.
    anchor: u32,
    /// Leaves number these. The first two are 0 and 1, so that a boolean diagram is a set.
    values: IndexSet<Value>,
    variables: FastMap<usize, Node>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        encoding: &'a Encoding<'a>,
        tables: &'a Tables,
        forest: &'a mut Forest,
        budget: &'a Budget,
        anchor: u32,
    ) -> Self {
        let values = IndexSet::from([Value::Int(0), Value::Int(1)]);
        Self { encoding, tables, forest, budget, anchor, values, variables: FastMap::default() }
    }

    /// The goal's [conditions](selfstab_state::Goal::conditions).
    pub fn goal(&mut self) -> Result<Vec<Truth>, Limit> {
        self.encoding.protocol.goal().conditions().map(|it| self.truth(it)).collect()
    }

    /// Where `expr` holds, and where it has no value.
    pub fn truth(&mut self, expr: &Expr) -> Result<Truth, Limit> {
        let values = self.eval(expr)?;
        let mut select = |test: fn(Value) -> bool| {
            self.combine([values], |[value]| Value::Int(test(value).into()))
        };
        Ok(Truth {
            holds: select(|value| value.int().is_some_and(|value| value != 0))?,
            faulty: select(|value| value == Value::Fault)?,
        })
    }

    /// The diagram of what `step` makes of each leaf of `diagram` and the value of `expr`, if it has one.
    pub fn refine(
        &mut self,
        diagram: Node,
        expr: &Expr,
        step: &mut dyn FnMut(u32, Option<i64>) -> u32,
    ) -> Result<Node, Limit> {
        let (operands, values) = ([diagram, self.eval(expr)?], &self.values);
        let mut on_leaves =
            |[leaf, value]: [u32; 2]| Node::leaf(step(leaf, values[value as usize].int()));
        pointwise(self.forest, operands, &mut on_leaves, &mut Memo::new(self.budget)?)
    }

    /// The diagram of what `step` makes of the leaves of two.
    pub fn join(
        &mut self,
        operands: [Node; 2],
        step: &mut dyn FnMut([u32; 2]) -> u32,
    ) -> Result<Node, Limit> {
        pointwise(
            self.forest,
            operands,
            &mut |leaves| Node::leaf(step(leaves)),
            &mut Memo::new(self.budget)?,
        )
    }

    fn eval(&mut self, expr: &Expr) -> Result<Node, Limit> {
        match expr {
            Expr::Int(value) => Ok(self.leaf(Value::Int(*value))),
            Expr::Fail(_) | Expr::Next(_) | Expr::Moved(_) => Ok(self.leaf(Value::Fault)),
            Expr::Var(variable) => self.variable(*variable),
            Expr::Enabled(machine) => {
                let (tables, level) = (self.tables, self.encoding.level_of[*machine]);
                self.map_leaves([tables.diagrams[level]], &|_, [leaf]| {
                    let Entry { faulty, enabled, .. } = tables.entry(leaf);
                    if *faulty { Value::Fault } else { Value::Int(*enabled as i64) }
                })
            }
            Expr::Unary(op, operand) => {
                let operand = self.eval(operand)?;
                self.combine([operand], |[it]| Value::of(it.int().and_then(|it| op.apply(it).ok())))
            }
            Expr::Binary(op, operands) => {
                let operands = [self.left_operand(*op, operands)?, self.eval(&operands[1])?];
                self.combine(operands, |[left, right]| {
                    Value::of(left.int().zip(right.int()).and_then(|(a, b)| op.apply(a, b).ok()))
                })
            }
            Expr::If(parts) => {
                let parts = [self.eval(&parts[0])?, self.eval(&parts[1])?, self.eval(&parts[2])?];
                self.combine(parts, |[condition, yes, no]| match condition {
                    Value::Int(0) => no,
                    Value::Int(_) => yes,
                    _ => Value::Fault,
                })
            }
            Expr::Fold(op, terms) => self.fold(*op, terms, i64::MAX),
        }
    }

    /// A sum that only grows, and is only compared with a number, need not be followed past that number.
    fn left_operand(&mut self, op: BinaryOp, operands: &[Expr; 2]) -> Result<Node, Limit> {
        use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
        let protocol = self.encoding.protocol;
        let values = |it| Interval::of(it, protocol.variables(), protocol.machines());
        match (op, operands) {
            (
                Eq | Ne | Lt | Le | Gt | Ge,
                [sum @ Expr::Fold(FoldOp::Sum, terms), Expr::Int(bound @ 0..)],
            ) if terms.iter().all(|it| values(&it.1).low >= 0) && values(sum).high < i64::MAX => {
                self.fold(FoldOp::Sum, terms, bound.saturating_add(1))
            }
            _ => self.eval(&operands[0]),
        }
    }

    /// A result above `ceiling` becomes that.
    fn fold(&mut self, op: FoldOp, terms: &[(Expr, Expr)], ceiling: i64) -> Result<Node, Limit> {
        let mut so_far = self.leaf(op.empty().map_or(Value::Nothing, Value::Int));
        for (condition, term) in terms {
            let operands = [so_far, self.eval(condition)?, self.eval(term)?];
            so_far =
                self.combine(operands, |[so_far, condition, term]| match (condition, term) {
                    _ if so_far == Value::Fault || op.is_settled(so_far.int()) => so_far,
                    (Value::Int(0), _) => so_far,
                    (Value::Int(_), Value::Int(term)) => {
                        Value::of(op.include(so_far.int(), term).ok().map(|it| it.min(ceiling)))
                    }
                    _ => Value::Fault,
                })?;
        }
        self.combine([so_far], |[result]| Value::of(result.int()))
    }

    /// The diagram of one variable. A shifted one depends on all the gaps before its level, so it is
    /// built from that level up, once for each value that the previous pivot can have.
    fn variable(&mut self, variable: usize) -> Result<Node, Limit> {
        if let Some(&node) = self.variables.get(&variable) {
            return Ok(node);
        }
        let encoding = self.encoding;
        let own_level = encoding.level_of[encoding.protocol.variables()[variable].owner];
        let is_shifted = encoding.levels[own_level].variables.contains(&(variable, true));
        let pivots = if is_shifted { encoding.modulus } else { 1 };
        let mut state = encoding.state(&[], 0);
        let mut after: Vec<Node> = Vec::new();
        for level in (0..=own_level).rev() {
            // Level 0 has no gap, so up to level 1 the previous pivot is the anchor.
            let possible = |previous: u32| level > 1 || previous == self.anchor % pivots;
            let possible: Vec<u32> = (0..pivots).filter(|&previous| possible(previous)).collect();
            let mut nodes = vec![Node::EMPTY; pivots as usize];
            for previous in possible {
                nodes[previous as usize] = self.forest.build(level, |_, digit| {
                    let local = encoding.local(level, digit as u32, previous);
                    if level < own_level {
                        return Ok(after[(local.pivot % pivots) as usize]);
                    }
                    encoding.unpack(level, local, &mut state);
                    Ok(leaf(&mut self.values, Value::Int(state[variable])))
                })?;
            }
            after = nodes;
        }
        let node = after[(self.anchor % pivots) as usize];
        self.variables.insert(variable, node);
        Ok(node)
    }

    fn leaf(&mut self, value: Value) -> Node {
        leaf(&mut self.values, value)
    }

    fn combine<const N: usize>(
        &mut self,
        operands: [Node; N],
        operate: impl Fn([Value; N]) -> Value,
    ) -> Result<Node, Limit> {
        self.map_leaves(operands, &|values, leaves| operate(leaves.map(|it| values[it as usize])))
    }

    fn map_leaves<const N: usize>(
        &mut self,
        operands: [Node; N],
        operate: &dyn Fn(&IndexSet<Value>, [u32; N]) -> Value,
    ) -> Result<Node, Limit> {
        let values = &mut self.values;
        let mut on_leaves = |leaves| {
            let value = operate(values, leaves);
            leaf(values, value)
        };
        pointwise(self.forest, operands, &mut on_leaves, &mut Memo::new(self.budget)?)
    }
}

fn leaf(values: &mut IndexSet<Value>, value: Value) -> Node {
    Node::leaf(values.insert_full(value).0 as u32)
}

/// The diagram that has, for each tuple, what `on_leaves` makes of the operands' leaves for it.
pub(super) fn pointwise<const N: usize>(
    forest: &mut Forest,
    operands: [Node; N],
    on_leaves: &mut dyn FnMut([u32; N]) -> Node,
    known: &mut Memo<[Node; N], Node>,
) -> Result<Node, Limit> {
    if let Some(&node) = known.get(&operands) {
        return Ok(node);
    }
    let node = match operands.iter().find(|operand| operand.value().is_none()) {
        None => on_leaves(operands.map(|operand| operand.value().unwrap_or_default())),
        Some(&inner) => forest.build(forest.level(inner), |forest, digit| {
            let children = operands.map(|operand| forest.child(operand, digit));
            pointwise(forest, children, on_leaves, known)
        })?,
    };
    known.insert(operands, node)?;
    Ok(node)
}
