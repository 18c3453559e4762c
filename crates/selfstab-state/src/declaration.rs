//! The names and types of variables, and how a file writes their values.

use itertools::Itertools;

use crate::{Domain, NONE};

/// The type of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A whole number.
    Integer,
    /// False or true, stored as 0 or 1.
    Boolean,
    /// A name from an `enum` line, stored as its position among them all.
    Symbol,
}

/// What the variables of one name have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Declaration {
    /// Their name.
    pub name: String,
    /// How their values are shown.
    pub kind: Kind,
    /// Whether they are never written.
    pub constant: bool,
    /// Whether neighbours may write them too.
    pub is_shared: bool,
    /// Whether they are for claims alone. They may be assigned from any variables, and no guard, weight
    /// or other variable depends on them.
    pub is_ghost: bool,
    /// The names of the values 0, 1, and so on, if they are symbols.
    pub symbols: Vec<String>,
    /// Whether a machine has one for each neighbour.
    pub is_link: bool,
    /// Whether their values are used as indices of machines.
    pub is_pointer: bool,
}

impl Declaration {
    /// That of plain variables: one for each machine, which it alone writes.
    pub fn new(name: &str, kind: Kind, symbols: Vec<String>) -> Self {
        let name = name.to_owned();
        Self {
            name,
            kind,
            symbols,
            constant: false,
            is_shared: false,
            is_ghost: false,
            is_link: false,
            is_pointer: false,
        }
    }

    /// Whether a fault can change them.
    pub fn is_corruptible(&self) -> bool {
        !self.constant && !self.is_ghost
    }

    /// `value`, as a file would write it.
    pub fn show(&self, value: i64) -> String {
        match self.kind {
            _ if value == NONE => "none".to_owned(),
            Kind::Boolean => (value != 0).to_string(),
            _ => self.symbols.get(value as usize).cloned().unwrap_or_else(|| value.to_string()),
        }
    }

    /// The value that a file would write as `word`.
    pub fn read(&self, word: &str) -> Option<i64> {
        let symbol = self.symbols.iter().position(|it| it == word).map(|it| it as i64);
        symbol.or(match &*word.to_lowercase().replace('−', "-") {
            "none" | "null" => Some(NONE),
            _ if self.kind == Kind::Symbol => None,
            "false" => Some(0),
            "true" => Some(1),
            digits => digits.parse().ok(),
        })
    }

    /// `domain`, as a file would write it.
    pub fn show_all(&self, domain: &Domain) -> String {
        match self.kind {
            Kind::Symbol => format!("{{{}}}", domain.values().map(|it| self.show(it)).format(", ")),
            _ => domain.to_string(),
        }
    }
}
