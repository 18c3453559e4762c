//! Partial functions from tuples to whole numbers, as edge-valued diagrams (after Ciardo and Siminiceanu).
//!
//! A value is the function's peak, less what each edge on the tuple's path loses. So functions that
//! differ by a constant share their nodes, and a sum of local terms is as small as its terms.
//!
//! They are kept in a [`Forest`] of their own. A node there has its *span*, the most that any path loses,
//! and then each child followed by its loss. Invariant: some edge of a node loses nothing.

use selfstab_base::{Budget, Limit, Memo};

use crate::{Forest, Node};

/// The span of a function that lacks some value.
const PARTIAL: u32 = i32::MAX as u32;

/// More than any two values differ by.
const FAR: i32 = i32::MAX / 2;

/// A function of the digits from some level on. It is valid until the next collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function {
    peak: i32,
    shape: Node,
}

impl Function {
    /// The function that is 0 everywhere.
    pub const ZERO: Self = Self { peak: 0, shape: Node::EMPTY };
    /// The function that has no value anywhere.
    pub const NOWHERE: Self = Self { peak: 0, shape: Node::FULL };

    /// The greatest value.
    pub fn peak(self) -> Option<i32> {
        (self != Self::NOWHERE).then_some(self.peak)
    }

    /// What it has in common with exactly those functions that differ from it by a constant.
    pub fn shape(self) -> Node {
        self.shape
    }

    /// The function with `amount` added to each value.
    #[must_use]
    #[inline]
    pub fn plus(self, amount: i32) -> Self {
        if self == Self::NOWHERE { self } else { Self { peak: self.peak + amount, ..self } }
    }

    /// The function of the same shape whose peak is 0, and the amount by which this one is higher.
    #[inline]
    pub fn levelled(self) -> (Self, i32) {
        (Self { peak: 0, ..self }, self.peak)
    }
}

/// Such functions over one list of digits.
pub struct Functions {
    forest: Forest,
    /// By the shapes, and the height of the first's peak over the second's.
    maxima: Memo<(Node, Node, i32), Function>,
    differences: Memo<(Node, Node), (i32, i32)>,
    sums: Memo<(Node, Node), Function>,
    restrictions: Memo<(Node, Node), Function>,
    /// Children of the nodes under construction, innermost last.
    scratch: Vec<Function>,
    words: Vec<Node>,
    compared: u64,
    /// When their [work](Self::work) is past this, operations fail with [`Limit::GaveWay`].
    pub allowance: u64,
}

impl Functions {
    /// For digits of these `widths`.
    pub fn new(widths: &[usize], budget: &Budget) -> Result<Self, Limit> {
        Ok(Self {
            forest: Forest::new(widths.iter().map(|it| 2 * it + 1).collect(), budget)?,
            maxima: Memo::new(budget)?,
            sums: Memo::new(budget)?,
            differences: Memo::new(budget)?,
            restrictions: Memo::new(budget)?,
            scratch: Vec::new(),
            words: Vec::new(),
            compared: 0,
            allowance: u64::MAX,
        })
    }

    /// How many values the digit at `level` has.
    #[inline]
    pub fn width(&self, level: usize) -> usize {
        self.forest.widths()[level] / 2
    }

    /// As [`Forest::work`], with each pair of nodes that has been compared.
    pub fn work(&self) -> u64 {
        self.forest.work() + self.compared
    }

    /// The function that is left once the first digit is known.
    #[inline(always)]
    pub fn child(&self, function: Function, digit: usize) -> Function {
        let words = self.forest.store.children(function.shape);
        match (words.get(1 + 2 * digit), words.get(2 + 2 * digit)) {
            (Node::FULL, _) => Function::NOWHERE,
            (shape, loss) => Function { peak: function.peak - loss.0 as i32, shape },
        }
    }

    /// The value at a tuple.
    pub fn value(&self, function: Function, digits: &[u32]) -> Option<i32> {
        digits.iter().fold(function, |rest, &it| self.child(rest, it as usize)).peak()
    }

    /// The function at `level` with these children.
    pub fn node(&mut self, level: usize, children: &[Function]) -> Result<Function, Limit> {
        let Some(peak) = children.iter().filter_map(|it| it.peak()).max() else {
            return Ok(Function::NOWHERE);
        };
        self.afford()?;
        if peak > i32::MAX / 4 {
            return Err(Limit::Size("a count outgrew 2²⁹"));
        }
        self.words.clear();
        self.words.push(Node::EMPTY);
        let mut span = 0;
        for child in children {
            let loss = child.peak().map_or(0, |it| (peak - it) as u32);
            span = span.max(loss + self.span(child.shape));
            self.words.extend([child.shape, Node(loss)]);
        }
        self.words[0] = Node(span.min(PARTIAL));
        Ok(Function { peak, shape: self.forest.node(level, &self.words)? })
    }

    /// The function at `level` whose child for each digit is given by `child`.
    #[inline]
    pub fn build(
        &mut self,
        level: usize,
        mut child: impl FnMut(&mut Self, usize) -> Result<Function, Limit>,
    ) -> Result<Function, Limit> {
        let start = self.scratch.len();
        let filled = (0..self.width(level))
            .try_for_each(|digit| child(self, digit).map(|child| self.scratch.push(child)));
        let mut scratch = std::mem::take(&mut self.scratch);
        let node = filled.and_then(|()| self.node(level, &scratch[start..]));
        scratch.truncate(start);
        self.scratch = scratch;
        node
    }

    /// The greater of two functions at `level`; where only one has a value, that.
    pub fn max(&mut self, level: usize, one: Function, other: Function) -> Result<Function, Limit> {
        if one == Function::NOWHERE || other == Function::NOWHERE {
            return Ok(if one == Function::NOWHERE { other } else { one });
        }
        let is_first = (one.peak, other.shape) > (other.peak, one.shape);
        let (high, low) = if is_first { (one, other) } else { (other, one) };
        let lead = high.peak - low.peak;
        if high.shape == low.shape || lead as u32 >= self.span(high.shape) {
            return Ok(high);
        }
        let (least, most) = self.differences(level, high, low)?;
        if least >= 0 || most <= 0 {
            return Ok(if least >= 0 { high } else { low });
        }
        let key = (high.shape, low.shape, lead);
        if let Some(known) = self.maxima.get(&key) {
            return Ok(known.plus(low.peak));
        }
        let greater = self
            .build(level, |all, it| all.max(level + 1, all.child(high, it), all.child(low, it)))?;
        self.maxima.insert(key, greater.plus(-low.peak))?;
        Ok(greater)
    }

    /// The least and the most by which `one` is above `other`. No value is far below any value.
    #[inline(always)]
    fn differences(
        &mut self,
        level: usize,
        one: Function,
        other: Function,
    ) -> Result<(i32, i32), Limit> {
        let (least, most) = match (one.shape, other.shape) {
            (Node::FULL, Node::FULL) => return Ok((FAR, -FAR)),
            (Node::FULL, _) => return Ok((-FAR, -FAR)),
            (_, Node::FULL) => return Ok((FAR, FAR)),
            (one, other) if one == other => (0, 0),
            (one, other) => {
                let shapes = (one.min(other), one.max(other));
                let (least, most) = match self.differences.get(&shapes) {
                    Some(&known) => known,
                    None => self.compare(level, shapes)?,
                };
                if one < other { (least, most) } else { (-most, -least) }
            }
        };
        let lead = one.peak - other.peak;
        Ok((least + lead, most + lead))
    }

    /// The same for two `shapes`, with peaks of 0.
    fn compare(&mut self, level: usize, shapes: (Node, Node)) -> Result<(i32, i32), Limit> {
        let [one, other] = [shapes.0, shapes.1].map(|shape| Function { peak: 0, shape });
        let mut range = (FAR, -FAR);
        for digit in 0..self.width(level) {
            let (one, other) = (self.child(one, digit), self.child(other, digit));
            let (least, most) = self.differences(level + 1, one, other)?;
            range = (range.0.min(least), range.1.max(most));
        }
        self.differences.insert(shapes, range)?;
        self.compared += 1;
        self.afford().map(|()| range)
    }

    /// The sum of two functions at `level`, where both have a value.
    pub fn sum(&mut self, level: usize, one: Function, other: Function) -> Result<Function, Limit> {
        let (key, peaks) = ((one.shape, other.shape), one.peak + other.peak);
        match key {
            (Node::FULL, _) | (_, Node::FULL) => return Ok(Function::NOWHERE),
            (Node::EMPTY, shape) | (shape, Node::EMPTY) => {
                return Ok(Function { peak: peaks, shape });
            }
            _ => {}
        }
        if let Some(known) = self.sums.get(&key) {
            return Ok(known.plus(peaks));
        }
        let sum = self
            .build(level, |all, it| all.sum(level + 1, all.child(one, it), all.child(other, it)))?;
        self.sums.insert(key, sum.plus(-peaks))?;
        Ok(sum)
    }

    /// `function`, with values only in `set`. Between collections, all such sets must be of one forest.
    pub fn restrict(
        &mut self,
        function: Function,
        sets: &Forest,
        set: Node,
    ) -> Result<Function, Limit> {
        if set.value().is_some() || function == Function::NOWHERE {
            return Ok(if set == Node::FULL { function } else { Function::NOWHERE });
        }
        let key = (function.shape, set);
        if let Some(known) = self.restrictions.get(&key) {
            return Ok(known.plus(function.peak));
        }
        let part = self.build(sets.level(set), |all, it| {
            all.restrict(all.child(function, it), sets, sets.child(set, it))
        })?;
        self.restrictions.insert(key, part.plus(-function.peak))?;
        Ok(part)
    }

    /// The lexicographically least tuple at which a function from level 0 has its peak.
    pub fn first_peak(&self, mut function: Function) -> Option<Vec<u32>> {
        let peak = Some(function.peak()?);
        let descend = |level| {
            let digit =
                (0..self.width(level)).find(|&it| self.child(function, it).peak() == peak)?;
            function = self.child(function, digit);
            Some(digit as u32)
        };
        (0..self.forest.widths().len()).map(descend).collect()
    }

    /// How many results are remembered.
    pub fn remembered(&self) -> usize {
        self.maxima.size() + self.differences.size() + self.sums.size() + self.restrictions.size()
    }

    /// Frees every function but `kept`, and gives that anew.
    pub fn collect(&mut self, kept: Function) -> Result<Function, Limit> {
        self.maxima.clear();
        self.sums.clear();
        self.differences.clear();
        self.restrictions.clear();
        let root = self.forest.root(kept.shape);
        self.forest.collect()?;
        Ok(Function { shape: root.node(), ..kept })
    }

    fn afford(&self) -> Result<(), Limit> {
        if self.work() > self.allowance { Err(Limit::GaveWay) } else { Ok(()) }
    }

    #[inline(always)]
    fn span(&self, shape: Node) -> u32 {
        match shape {
            Node::EMPTY => 0,
            Node::FULL => PARTIAL,
            _ => self.forest.child(shape, 0).0,
        }
    }
}
