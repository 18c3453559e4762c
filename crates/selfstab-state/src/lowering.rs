//! The models in which a file can be run, beside Dijkstra's.
//!
//! A flag such as `--atomicity read-write` changes what the rules of a file mean. The language *lowers*
//! the file and the flags to one ordinary protocol, so no solver has to know of the model.

use selfstab_base::{by_name, named};
use serde::{Deserialize, Serialize};

/// How much a machine does in one move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Atomicity {
    /// It reads all of its neighbours and writes its own variables (Dijkstra).
    #[default]
    Composite,
    /// It either copies the variables of one neighbour, or acts on its copies, which may be stale.
    ReadWrite,
}

named!(Atomicity, "atomicity", {
    Composite => "composite",
    ReadWrite => "read-write",
}, from_name);

/// The part of a question that changes which protocol a file stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Lowering {
    /// How much a machine does in one move.
    #[serde(default, with = "by_name", skip_serializing_if = "is_composite")]
    pub atomicity: Atomicity,
    /// At most this many machines follow no rules, and show their neighbours whatever they like.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub byzantine: Option<usize>,
}

fn is_composite(atomicity: &Atomicity) -> bool {
    *atomicity == Atomicity::Composite
}

impl Lowering {
    /// Whether it leaves a file as it is written.
    pub fn is_plain(self) -> bool {
        self == Self::default()
    }

    /// Whether some machine may be a liar.
    pub fn has_liars(self) -> bool {
        self.byzantine.is_some_and(|most| most > 0)
    }

    /// Whether machines keep copies of their neighbours' variables.
    pub fn has_copies(self) -> bool {
        self.atomicity == Atomicity::ReadWrite
    }

    /// Its atomicity, unless that is Dijkstra's.
    pub fn unusual_atomicity(self) -> Option<Atomicity> {
        Some(self.atomicity).filter(|atomicity| !is_composite(atomicity))
    }

    /// Such as ", read-write atomicity" or ", at most 1 Byzantine machine". It is empty if plain.
    pub fn qualifiers(self) -> String {
        let atomicity = self.unusual_atomicity().map(|name| format!(", {name} atomicity"));
        let liars = self.byzantine.map(|most| {
            format!(", at most {most} Byzantine machine{}", if most == 1 { "" } else { "s" })
        });
        atomicity.into_iter().chain(liars).collect()
    }
}
