//! Types, found by unification: the arguments of a `let` carry none in the text.

use selfstab_state::Kind;

use crate::error::Mistake;
use crate::span::Span;

/// The type of a value, or of a set's members. It may not be known yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Type(usize);

impl Type {
    pub const INTEGER: Self = Self(0);
    pub const BOOLEAN: Self = Self(1);
    pub const SYMBOL: Self = Self(2);
}

/// A union-find forest. Invariant: a type points at an earlier one, so the known three stay roots.
#[derive(Clone, Debug)]
pub(super) struct Types {
    parents: Vec<Type>,
}

impl Types {
    pub fn new() -> Self {
        Self { parents: vec![Type::INTEGER, Type::BOOLEAN, Type::SYMBOL] }
    }

    pub fn unknown(&mut self) -> Type {
        let fresh = Type(self.parents.len());
        self.parents.push(fresh);
        fresh
    }

    /// What `of` has turned out to be. An integer, if nothing says otherwise.
    pub fn kind(&mut self, of: Type) -> Kind {
        match self.root(of) {
            Type::BOOLEAN => Kind::Boolean,
            Type::SYMBOL => Kind::Symbol,
            _ => Kind::Integer,
        }
    }

    /// Makes the type `found` at `span` equal to `wanted`.
    pub fn unify(&mut self, wanted: Type, found: Type, span: Span) -> Result<(), Mistake> {
        match (self.root(wanted), self.root(found)) {
            (Type::INTEGER, Type::BOOLEAN) => {
                Err(Mistake::new(span, "expected an integer, found a boolean")
                    .hint("booleans are not integers: write `if condition then 1 else 0`"))
            }
            (Type::BOOLEAN, Type::INTEGER) => {
                Err(Mistake::new(span, "expected a boolean, found an integer")
                    .hint("integers are not booleans: write a comparison, `true` or `false`"))
            }
            (wanted, found) if wanted != found && wanted.max(found) == Type::SYMBOL => {
                let [wanted, found] =
                    [wanted, found].map(|it| ["an integer", "a boolean", "a symbol"][it.0]);
                Err(Mistake::new(span, format!("expected {wanted}, found {found}"))
                    .hint("a symbol can only be compared with another, by `==`, `!=` or `in`"))
            }
            (first, second) => {
                self.parents[first.max(second).0] = first.min(second);
                Ok(())
            }
        }
    }

    fn root(&mut self, mut of: Type) -> Type {
        while self.parents[of.0] != of {
            self.parents[of.0] = self.parents[self.parents[of.0].0];
            of = self.parents[of.0];
        }
        of
    }
}
