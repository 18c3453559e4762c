//! Diagrams as sets of tuples. Both operands of an operation start at the same level.

use num_bigint::BigUint;
use selfstab_base::{FastMap, Limit, Memo};

use crate::computed::Recent;
use crate::{Forest, Node, Row, Worker};

const AND: u8 = 0;
const OR: u8 = 1;
const MINUS: u8 = 2;

impl Worker<'_> {
    /// The intersection.
    #[inline(always)]
    pub fn and(self, left: Node, right: Node) -> Result<Node, Limit> {
        self.apply::<AND>(None, left, right)
    }

    /// The union.
    #[inline(always)]
    pub fn or(self, left: Node, right: Node) -> Result<Node, Limit> {
        self.apply::<OR>(None, left, right)
    }

    /// The tuples of `left` that are not in `right`.
    #[inline(always)]
    pub fn minus(self, left: Node, right: Node) -> Result<Node, Limit> {
        self.apply::<MINUS>(None, left, right)
    }

    /// A caller that has the `recent` results at hand passes them on.
    #[inline(always)]
    fn apply<const OPERATION: u8>(
        self,
        recent: Option<Recent<'_>>,
        left: Node,
        right: Node,
    ) -> Result<Node, Limit> {
        let commutes = OPERATION != MINUS;
        let (left, right) =
            if commutes { (left.min(right), left.max(right)) } else { (left, right) };
        Ok(match (OPERATION, left, right) {
            (AND | MINUS, Node::EMPTY, _) | (MINUS, _, Node::FULL) => Node::EMPTY,
            (AND, Node::FULL, other) | (OR, Node::EMPTY, other) => other,
            (OR, Node::FULL, _) | (MINUS, _, Node::EMPTY) => left,
            (MINUS, ..) if left == right => Node::EMPTY,
            _ if left == right => left,
            _ => match recent.unwrap_or_else(|| self.store.computed.recent()).get((
                self.code(OPERATION),
                left,
                right,
            )) {
                Some(known) => known,
                None => self.digitwise::<OPERATION>(left, right)?,
            },
        })
    }

    /// Applies the operation to the children for each digit. `right` is an inner node.
    #[inline(never)]
    fn digitwise<const OPERATION: u8>(self, left: Node, right: Node) -> Result<Node, Limit> {
        let (key, began) = ((self.code(OPERATION), left, right), self.desk.ticks.get());
        if let Some(known) = self.store.computed.get_dear(key) {
            return Ok(known);
        }
        let (level, sides) = (self.store.level(right), [self.children(left), self.children(right)]);
        let (mut row, recent) = (Row::NEW, self.store.computed.recent());
        let children = row.of(self.widths()[level]);
        self.fill(
            (0, level),
            children,
            (Node::EMPTY, Node::EMPTY),
            move |digit| (sides[0].get(digit), sides[1].get(digit)),
            #[inline(always)]
            move |worker, _, (left, right)| worker.apply::<OPERATION>(Some(recent), left, right),
        )?;
        let result = self.node(sides, level, children)?;
        self.store.computed.insert(self.is_alone(), key, result, self.desk.ticks.get() - began)?;
        Ok(result)
    }

    /// An account has to ask for the nodes of a result itself, so the computed table tells the accounts apart.
    #[inline(always)]
    fn code(self, operation: u8) -> u8 {
        operation + 3 * self.store.terms.account as u8
    }
}

impl Forest {
    /// As [`Worker::and`].
    #[inline]
    pub fn and(&mut self, left: Node, right: Node) -> Result<Node, Limit> {
        self.worker().and(left, right)
    }

    /// As [`Worker::or`].
    #[inline]
    pub fn or(&mut self, left: Node, right: Node) -> Result<Node, Limit> {
        self.worker().or(left, right)
    }

    /// As [`Worker::minus`].
    #[inline]
    pub fn minus(&mut self, left: Node, right: Node) -> Result<Node, Limit> {
        self.worker().minus(left, right)
    }

    /// Whether some tuple is in both. It stops at the first.
    pub fn meet(&self, left: Node, right: Node) -> Result<bool, Limit> {
        let (mut seen, mut open) = (Memo::new(&self.store.budget)?, vec![(left, right)]);
        while let Some((left, right)) = open.pop() {
            if left == Node::EMPTY || right == Node::EMPTY || seen.get(&(left, right)).is_some() {
                continue;
            } else if left == right || left == Node::FULL || right == Node::FULL {
                return Ok(true);
            }
            seen.insert((left, right), ())?;
            open.extend(self.children(left).zip(self.children(right)));
        }
        Ok(false)
    }

    /// How many tuples a set from level 0 has.
    pub fn count(&self, set: Node) -> BigUint {
        // Level by level: each node, with the number of ways to it.
        let mut ways = FastMap::from_iter([(set, BigUint::from(1_u8))]);
        for &width in self.widths() {
            let mut below = FastMap::<Node, BigUint>::default();
            for (node, count) in ways {
                (0..width).for_each(|it| *below.entry(self.child(node, it)).or_default() += &count);
            }
            ways = below;
        }
        ways.remove(&Node::FULL).unwrap_or_default()
    }

    /// What is left of `node` once these digits are known.
    pub fn follow(&self, node: Node, digits: &[u32]) -> Node {
        digits.iter().fold(node, |node, &digit| self.child(node, digit as usize))
    }

    /// The set, from level 0, of one tuple.
    pub fn singleton(&mut self, digits: &[u32]) -> Result<Node, Limit> {
        digits.iter().enumerate().try_rfold(Node::FULL, |rest, (level, &only)| {
            self.build(level, |_, digit| {
                Ok(if digit == only as usize { rest } else { Node::EMPTY })
            })
        })
    }

    /// The lexicographically least tuple of a set from level 0.
    pub fn first(&self, mut set: Node) -> Option<Vec<u32>> {
        let mut digits = Vec::with_capacity(self.widths().len());
        for &width in self.widths() {
            let digit = (0..width).find(|&digit| self.child(set, digit) != Node::EMPTY)?;
            digits.push(digit as u32);
            set = self.child(set, digit);
        }
        (set != Node::EMPTY).then_some(digits)
    }
}
