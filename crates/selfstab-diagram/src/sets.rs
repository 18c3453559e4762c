//! Diagrams as sets of tuples. Both operands of an operation start at the same level.

use num_bigint::BigUint;
use selfstab_base::{FastMap, Limit, Memo};

use crate::{Forest, Node};

const AND: u8 = 0;
const OR: u8 = 1;
const MINUS: u8 = 2;

impl Forest {
    /// The intersection.
    #[inline]
    pub fn and(&mut self, left: Node, right: Node) -> Result<Node, Limit> {
        self.outermost::<AND>(left, right)
    }

    /// The union.
    #[inline]
    pub fn or(&mut self, left: Node, right: Node) -> Result<Node, Limit> {
        self.outermost::<OR>(left, right)
    }

    /// The tuples of `left` that are not in `right`.
    #[inline]
    pub fn minus(&mut self, left: Node, right: Node) -> Result<Node, Limit> {
        self.outermost::<MINUS>(left, right)
    }

    #[inline]
    fn outermost<const OPERATION: u8>(&mut self, left: Node, right: Node) -> Result<Node, Limit> {
        self.apply::<OPERATION, true>(left, right)
    }

    #[inline(always)]
    fn apply<const OPERATION: u8, const IS_OUTERMOST: bool>(
        &mut self,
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
            _ => match self.computed.get((OPERATION, left, right)) {
                Some(known) => known,
                None => {
                    let result = self.digitwise::<OPERATION>(left, right);
                    if IS_OUTERMOST {
                        self.computed.end_epoch();
                    }
                    result?
                }
            },
        })
    }

    /// Applies the operation to the children for each digit. `right` is an inner node.
    #[inline(never)]
    fn digitwise<const OPERATION: u8>(&mut self, left: Node, right: Node) -> Result<Node, Limit> {
        // Neighbouring digits often have the same children.
        let mut last = ((Node::EMPTY, Node::EMPTY), Node::EMPTY);
        let result = self.build_among([left, right], self.level(right), |forest, digit| {
            let parts = (forest.child(left, digit), forest.child(right, digit));
            if parts != last.0 {
                last = (parts, forest.apply::<OPERATION, false>(parts.0, parts.1)?);
            }
            Ok(last.1)
        })?;
        self.computed.insert((OPERATION, left, right), result)?;
        Ok(result)
    }

    /// Whether some tuple is in both. It stops at the first.
    pub fn meet(&self, left: Node, right: Node) -> Result<bool, Limit> {
        let (mut seen, mut open) = (Memo::new(&self.budget)?, vec![(left, right)]);
        while let Some((left, right)) = open.pop() {
            if left == Node::EMPTY || right == Node::EMPTY || seen.get(&(left, right)).is_some() {
                continue;
            } else if left == right || left == Node::FULL || right == Node::FULL {
                return Ok(true);
            }
            seen.insert((left, right), ())?;
            open.extend(
                self.children(left).iter().copied().zip(self.children(right).iter().copied()),
            );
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
