//! A handle on a stored function: a leaf with its value, or the place of an inner node in its forest.

/// A function of the digits from some level on. It is valid until the next collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(pub(crate) u32);

/// The children of a node under construction.
pub struct Row {
    few: [Node; Self::FEW],
    many: Vec<Node>,
}

impl Row {
    const FEW: usize = 32;

    /// One without any.
    pub const NEW: Self = Self { few: [Node::EMPTY; Self::FEW], many: Vec::new() };

    /// So many empty sets. Few of them take no allocation.
    #[inline(always)]
    pub fn of(&mut self, width: usize) -> &mut [Node] {
        if width > Self::FEW {
            self.many = vec![Node::EMPTY; width];
        }
        self.few.get_mut(..width).unwrap_or(&mut self.many)
    }
}

/// The bit that marks an inner node; the others then give its place in the arena.
pub(crate) const INNER: u32 = 1 << 31;

impl Node {
    /// The empty set: the constant 0.
    pub const EMPTY: Self = Self(0);
    /// The set of all tuples: the constant 1.
    pub const FULL: Self = Self(1);

    /// The constant function with this value, which must be below 2³¹.
    #[inline]
    pub fn leaf(value: u32) -> Self {
        assert!(value < INNER, "a leaf holds 31 bits");
        Self(value)
    }

    /// The value, if the function is constant.
    #[inline]
    pub fn value(self) -> Option<u32> {
        (self.0 < INNER).then_some(self.0)
    }

    #[inline]
    pub(crate) fn inner(place: usize) -> Self {
        Self(INNER | place as u32)
    }

    #[inline]
    pub(crate) fn place(self) -> usize {
        (self.0 & !INNER) as usize
    }
}
