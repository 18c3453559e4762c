//! Evaluates expressions on all states at once, as diagrams whose leaves are values.
//!
//! Results are remembered by operation and operands, so a `let` is worked out once however often it is
//! used. No view of a machine is listed: an operation costs as much as its operands have nodes.

use std::cmp::Reverse;

use indexmap::IndexSet;
use selfstab_base::{Budget, FastMap, Limit, Memo};
use selfstab_diagram::{Forest, Node, Row};
use selfstab_state::encoding::{Encoding, Place};
use selfstab_state::{BinaryOp, Expr, FoldOp, Interval, UnaryOp};

/// Values below this in size are their own leaves, modulo twice this. So a boolean diagram is a set.
const SMALL: i64 = 1 << 29;
/// The leaf for no value.
const FAULT: u32 = 2 * SMALL as u32;
/// The leaf of a `min` or `max` that has had no term yet. Those after it number the large values.
const NOTHING: u32 = FAULT + 1;

/// A fold of so many terms takes them as they come.
const FEW_TERMS: usize = 8;

/// What is done to the leaves of up to three diagrams. Unless it says otherwise, a fault gives a fault.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// The second or the third, as the first is true or not.
    If,
    /// A fold so far, with one more term if a condition holds. A result above the ceiling becomes that.
    Include(FoldOp, u32),
    /// The result of a fold, which must have had a term.
    Finish,
    /// Whether there is a value and it is not 0.
    Holds,
    IsFault,
    /// The position of a value in the domain of this variable.
    Position(u32),
    /// The first, and after it the place of the second that has this unit and size.
    Append(u32, u32),
    /// By how much the second position is ahead of the first, modulo the shift's modulus.
    Advance,
}

/// The tuples on which something is true, and those on which it has no value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Truth {
    pub holds: Node,
    pub faulty: Node,
}

pub(super) struct Evaluator<'a> {
    pub encoding: &'a Encoding<'a>,
    pub forest: &'a mut Forest,
    /// For each machine that has been compiled, how many of its actions are enabled.
    pub enabled: Vec<Node>,
    /// The level at which the diagrams begin, and the position of the first shifted variable from there on.
    frame: (usize, u32),
    large: IndexSet<i64>,
    variables: FastMap<usize, Node>,
    /// Among steps, where nothing is read off the encoding: the diagram of each part that reads a step.
    pub given: FastMap<Expr, Node>,
    known: Memo<(Operation, [Node; 3]), Node>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        encoding: &'a Encoding<'a>,
        forest: &'a mut Forest,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        Ok(Self {
            encoding,
            forest,
            enabled: Vec::new(),
            frame: (0, 0),
            large: IndexSet::new(),
            variables: FastMap::default(),
            given: FastMap::default(),
            known: Memo::new(budget)?,
        })
    }

    /// One that works in another `forest`, where the same leaves stand for the same values.
    pub fn among(self, forest: &'a mut Forest, budget: &Budget) -> Result<Self, Limit> {
        Ok(Self { large: self.large, ..Self::new(self.encoding, forest, budget)? })
    }

    /// From now on diagrams begin at `level`, and the first shifted variable from there on has the position `anchor`.
    pub fn begin_at(&mut self, level: usize, anchor: u32) {
        // What is known of other levels is seldom asked for again, and a small memo is quicker.
        if self.frame.0 != level {
            self.known.reset();
        }
        if std::mem::replace(&mut self.frame, (level, anchor)) != self.frame {
            self.variables.clear();
        }
    }

    /// The goal's [conditions](selfstab_state::Goal::conditions), in the states that have this `anchor`.
    pub fn goal(&mut self, anchor: u32) -> Result<Vec<Truth>, Limit> {
        self.begin_at(0, anchor);
        self.encoding.protocol.goal().conditions().map(|condition| self.truth(condition)).collect()
    }

    /// Where `expr` holds, and where it has no value.
    pub fn truth(&mut self, expr: &Expr) -> Result<Truth, Limit> {
        let values = self.eval(expr)?;
        self.truth_of(values)
    }

    /// The same for a diagram of `values`.
    pub fn truth_of(&mut self, values: Node) -> Result<Truth, Limit> {
        Ok(Truth {
            holds: self.apply(Operation::Holds, &[values])?,
            faulty: self.apply(Operation::IsFault, &[values])?,
        })
    }

    /// The greatest of some `counts`, or 0.
    pub fn greatest(&self, counts: impl Iterator<Item = Node> + Clone) -> u32 {
        self.leaves(counts).filter(|&leaf| leaf < FAULT).max().unwrap_or(0)
    }

    fn leaves(&self, diagrams: impl Iterator<Item = Node> + Clone) -> impl Iterator<Item = u32> {
        let inner = self.forest.inner_nodes(diagrams.clone()).into_iter();
        let children = inner.flat_map(|node| self.forest.children(node));
        children.chain(diagrams).filter_map(Node::value)
    }

    /// `values`, but a fault in the set `faulty`.
    pub fn spoil(&mut self, values: Node, faulty: Node) -> Result<Node, Limit> {
        self.apply(Operation::If, &[faulty, Node::leaf(FAULT), values])
    }

    /// The tuples whose places give each variable a position within its domain.
    pub fn within_domains(&mut self) -> Result<Node, Limit> {
        let (encoding, mut all) = (self.encoding, Node::FULL);
        for (variable, domain) in encoding.protocol.domains().enumerate() {
            if encoding.span(variable).len() > 1 {
                let is_within = &mut |position| Node::leaf((position < domain.size()).into());
                let within = by_position(self.forest, encoding, variable, 0, 0, is_within)?;
                let within = self.forest.skip(0..encoding.span(variable).start, within)?;
                all = self.forest.and(all, within)?;
            }
        }
        Ok(all)
    }

    pub fn eval(&mut self, expr: &Expr) -> Result<Node, Limit> {
        match expr {
            Expr::Var(_) | Expr::Enabled(_) | Expr::Next(_) | Expr::Moved(_)
                if !self.given.is_empty() =>
            {
                Ok(self.given[expr])
            }
            Expr::Int(value) => Ok(leaf(&mut self.large, Some(*value))),
            Expr::Fail(_) | Expr::Next(_) | Expr::Moved(_) => Ok(Node::leaf(FAULT)),
            Expr::Var(variable) => self.variable(*variable),
            Expr::Enabled(machine) => Ok(self.enabled[*machine]),
            Expr::Unary(op, operand) => {
                let operand = self.eval(operand)?;
                self.apply(Operation::Unary(*op), &[operand])
            }
            Expr::Binary(op, operands) => {
                let operands = [self.left_operand(*op, operands)?, self.eval(&operands[1])?];
                self.apply(Operation::Binary(*op), &operands)
            }
            Expr::If(parts) => {
                let parts = [self.eval(&parts[0])?, self.eval(&parts[1])?, self.eval(&parts[2])?];
                self.apply(Operation::If, &parts)
            }
            Expr::Fold(op, terms) => self.fold(*op, terms, u32::MAX),
        }
    }

    /// A sum that only grows, and is only compared with a number, need not be followed past that number.
    fn left_operand(&mut self, op: BinaryOp, operands: &[Expr; 2]) -> Result<Node, Limit> {
        use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
        let protocol = self.encoding.protocol;
        let values = |expr| Interval::of(expr, protocol.variables(), protocol.machines());
        match (op, operands) {
            (
                Eq | Ne | Lt | Le | Gt | Ge,
                [sum @ Expr::Fold(FoldOp::Sum, terms), Expr::Int(bound @ 0..SMALL)],
            ) if terms.iter().all(|(_, term)| values(term).low >= 0)
                && values(sum).high < i64::MAX =>
            {
                self.fold(FoldOp::Sum, terms, *bound as u32 + 1)
            }
            _ => self.eval(&operands[0]),
        }
    }

    /// The greatest `ceiling` is none.
    fn fold(&mut self, op: FoldOp, terms: &[(Expr, Expr)], ceiling: u32) -> Result<Node, Limit> {
        let (first, include) = (
            Node::leaf(op.empty().map_or(NOTHING, |value| value as u32)),
            Operation::Include(op, ceiling),
        );
        let mut parts = Vec::new();
        for (condition, term) in terms {
            parts.push([self.eval(condition)?, self.eval(term)?]);
        }
        // A term costs as much as all that is above its last level. So where the order is free, the lowest go first.
        let commutes = matches!(op, FoldOp::All | FoldOp::Any) || ceiling < u32::MAX;
        if commutes
            && parts.len() > FEW_TERMS
            && self.leaves(parts.iter().flatten().copied()).all(|leaf| leaf < FAULT)
        {
            parts.sort_by_cached_key(|part| {
                Reverse(part.map(|node| self.forest.top(node)).into_iter().min())
            });
        }
        let mut so_far = first;
        for [condition, term] in parts {
            so_far = self.apply(include, &[so_far, condition, term])?;
        }
        if op.empty().is_some() { Ok(so_far) } else { self.apply(Operation::Finish, &[so_far]) }
    }

    fn variable(&mut self, variable: usize) -> Result<Node, Limit> {
        if let Some(&node) = self.variables.get(&variable) {
            return Ok(node);
        }
        let (encoding, (top, anchor)) = (self.encoding, self.frame);
        let (span, large) = (encoding.span(variable), &mut self.large);
        let value = &mut |position| leaf(large, Some(encoding.value(variable, position)));
        let node = if span.is_empty() || !encoding.levels[span.start].is_gap {
            let own = by_position(self.forest, encoding, variable, 0, 0, value)?;
            self.forest.skip(top..span.start, own)?
        } else {
            // It depends on all the gaps before it. So it is built from its own level up, once for each
            // position that the shifted variable before can have.
            let first = (top..).find(|&level| encoding.levels[level].is_gap).unwrap_or(top);
            let mut below = Vec::from_iter((0..encoding.modulus.into()).map(value));
            let second = (first + 1..span.end).find(|&level| encoding.levels[level].is_gap);
            for level in (first + 1..span.end).rev() {
                let mut nodes = below.clone();
                for previous in
                    (0..encoding.modulus).filter(|&p| Some(level) > second || p == anchor)
                {
                    nodes[previous as usize] = self.forest.build(level, |_, digit| {
                        let gap = if encoding.levels[level].is_gap { digit as u32 } else { 0 };
                        Ok(below[encoding.difference(previous, gap) as usize])
                    })?;
                }
                below = nodes;
            }
            self.forest.skip(top..first + 1, below[anchor as usize])?
        };
        self.variables.insert(variable, node);
        Ok(node)
    }

    /// The diagram that has, for each tuple, what `operation` makes of the operands' leaves for it.
    pub fn apply(&mut self, operation: Operation, operands: &[Node]) -> Result<Node, Limit> {
        let mut all = [Node::EMPTY; 3];
        all[..operands.len()].copy_from_slice(operands);
        self.pointwise(operation, all)
    }

    #[inline]
    fn pointwise(&mut self, operation: Operation, operands: [Node; 3]) -> Result<Node, Limit> {
        let leaves = operands.map(Node::value);
        Ok(match (operation, leaves) {
            (_, [Some(first), Some(second), Some(third)]) => {
                self.on_leaves(operation, [first, second, third])
            }
            (Operation::If | Operation::Include(..), [Some(FAULT), ..]) => operands[0],
            (Operation::If, [Some(condition), ..]) => operands[if condition == 0 { 2 } else { 1 }],
            (Operation::Include(..), [_, Some(0), _])
            | (Operation::Include(FoldOp::All, _), [Some(0), ..] | [_, Some(1), Some(1)])
            | (Operation::Include(FoldOp::Any, _), [Some(1), ..] | [_, Some(1), Some(0)])
            | (Operation::Include(FoldOp::Sum, _), [_, Some(1), Some(0)]) => operands[0],
            _ => return self.digitwise(operation, operands),
        })
    }

    /// Some operand is no leaf.
    #[inline(never)]
    fn digitwise(&mut self, operation: Operation, operands: [Node; 3]) -> Result<Node, Limit> {
        if let Some(&node) = self.known.get(&(operation, operands)) {
            return Ok(node);
        }
        let level = self.forest.level(operands[0].max(operands[1]).max(operands[2]));
        let (mut row, mut last) = (Row::NEW, None);
        let children = row.of(self.forest.widths()[level]);
        for (digit, child) in children.iter_mut().enumerate() {
            let parts = operands.map(|operand| self.forest.child(operand, digit));
            *child = match last {
                Some((same, result)) if same == parts => result,
                _ => self.pointwise(operation, parts)?,
            };
            last = Some((parts, *child));
        }
        let node = self.forest.node(level, children)?;
        self.known.insert((operation, operands), node)?;
        Ok(node)
    }

    #[inline]
    fn on_leaves(&mut self, operation: Operation, leaves: [u32; 3]) -> Node {
        let [first, second, third] = leaves.map(|leaf| match leaf {
            FAULT | NOTHING => None,
            ..FAULT => Some((i64::from(leaf) + SMALL) % (2 * SMALL) - SMALL),
            _ => Some(self.large[(leaf - NOTHING - 1) as usize]),
        });
        let value = || match operation {
            Operation::Unary(op) => op.apply(first?).ok(),
            Operation::Binary(op) => op.apply(first?, second?).ok(),
            Operation::If => {
                if first? != 0 {
                    second
                } else {
                    third
                }
            }
            Operation::Include(op, ceiling) => {
                let ceiling = if ceiling == u32::MAX { i64::MAX } else { ceiling.into() };
                Some(op.include(first, second.and(third)?).ok()?.min(ceiling))
            }
            Operation::Finish => first,
            Operation::Holds => Some(first.is_some_and(|value| value != 0).into()),
            Operation::IsFault => Some(first.is_none().into()),
            Operation::Position(variable) => {
                Some(self.encoding.protocol.domain(variable as usize).index_of(first?)? as i64)
            }
            Operation::Append(unit, size) => {
                let part = Place { variable: 0, unit, size }.of(second? as u32);
                Some(first? * i64::from(size) + i64::from(part))
            }
            Operation::Advance => {
                Some(self.encoding.difference(second? as u32, first? as u32).into())
            }
        };
        match operation {
            Operation::Include(op, _)
                if leaves[0] == FAULT || op.is_settled(first) || second == Some(0) =>
            {
                Node::leaf(leaves[0])
            }
            _ => {
                let value = value();
                leaf(&mut self.large, value)
            }
        }
    }
}

#[inline]
fn leaf(large: &mut IndexSet<i64>, value: Option<i64>) -> Node {
    Node::leaf(match value {
        None => FAULT,
        Some(value) if (-SMALL..SMALL).contains(&value) => value.rem_euclid(2 * SMALL) as u32,
        Some(value) => NOTHING + 1 + large.insert_full(value).0 as u32,
    })
}

/// The diagram of some `leaf` for each position of `variable`, which is not shifted. It begins after the first
/// `done` of the variable's levels, whose places have added up to `so_far`.
fn by_position(
    forest: &mut Forest,
    encoding: &Encoding<'_>,
    variable: usize,
    done: usize,
    so_far: u64,
    leaf: &mut dyn FnMut(u64) -> Node,
) -> Result<Node, Limit> {
    let Some(level) = encoding.span(variable).nth(done) else { return Ok(leaf(so_far)) };
    forest.build(level, |forest, digit| {
        let own = encoding.levels[level]
            .parts(digit as u32)
            .find(|(place, _)| place.variable == variable);
        let part = own.map_or(0, |(place, part)| u64::from(part) * u64::from(place.unit));
        by_position(forest, encoding, variable, done + 1, so_far + part, leaf)
    })
}
