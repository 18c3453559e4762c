//! The built-in algorithms: ordinary `.stab` files, compiled into the product.
//!
//! The first line of each file is its summary. Its other comments name its legal set and its
//! source.

use crate::Program;

/// One built-in algorithm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    name: &'static str,
    source: &'static str,
}

impl Entry {
    /// The name that commands take.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it is, in one line.
    pub fn summary(&self) -> &'static str {
        self.source.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
    }

    /// Its `.stab` text.
    pub fn source(&self) -> &'static str {
        self.source
    }

    /// Its text, read.
    pub fn program(&self) -> Program {
        Program::parse(self.source).expect("every file of the catalogue is tested to parse")
    }
}

macro_rules! entries {
    ($($name:literal),* $(,)?) => {
        &[$(Entry { name: $name, source: include_str!(concat!("../catalogue/", $name, ".stab")) }),*]
    };
}

/// Every built-in algorithm.
pub fn all() -> &'static [Entry] {
    entries![
        "alg1",
        "alg1-prime",
        "alg2",
        "alg3",
        "alg3-keep",
        "dijkstra-k",
        "dijkstra-3",
        "dijkstra-4",
        "ghosh",
        "unison",
        "colouring",
        "matching",
        "hsu-huang",
        "mis",
        "turau",
        "grundy",
        "bfs-tree",
        "min-unison",
        "async-unison",
        "least-id",
        "pif",
        "herman",
        "israeli-jalfon",
        "random-colouring",
        "snap-wave",
        "fair-layers",
        "population",
        "min-plus-one",
        "counting",
        "flushing",
        "alternating-bit"
    ]
}

/// The built-in algorithm called `name`.
pub fn find(name: &str) -> Option<&'static Entry> {
    all().iter().find(|entry| entry.name == name)
}
