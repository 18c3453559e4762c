//! The report's bounded algorithms on one ring, with the number of states k left open.

use std::sync::LazyLock;

use selfstab_base::Limit;
use selfstab_lang::{Params, Program, catalogue};
use selfstab_state::{Demon, Protocol};

/// A bounded algorithm of Flatebo, Datta and Schoone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Algorithm {
    /// Algorithm 2: a machine passes on all of its privileges.
    Two,
    /// Algorithm 3: a machine may also keep one.
    Three,
}

impl Algorithm {
    /// Both algorithms.
    pub const ALL: [Self; 2] = [Self::Two, Self::Three];

    /// Its name in the catalogue.
    pub fn name(self) -> &'static str {
        match self {
            Self::Two => "alg2",
            Self::Three => "alg3",
        }
    }

    /// The algorithm with this [name](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|algorithm| algorithm.name() == name)
    }

    /// Its text in the catalogue, which is read once.
    pub(crate) fn program(self) -> &'static Program {
        static PROGRAMS: LazyLock<[Program; 2]> = LazyLock::new(|| {
            Algorithm::ALL.map(|it| catalogue::find(it.name()).expect("it is built in").program())
        });
        &PROGRAMS[self as usize]
    }
}

/// Everything about an instance but k.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ring {
    /// The rules.
    pub algorithm: Algorithm,
    /// How many machines there are: at least 2.
    pub n: usize,
    /// How many privileges are allowed: at least 1.
    pub l: u64,
    /// Who may move together.
    pub demon: Demon,
}

impl Ring {
    /// The number of privileges of each machine in `state`, as Section 5 of the report counts them.
    pub fn privileges(self, k: u64, state: &[i64]) -> Vec<u64> {
        let gap = |high: i64, low: i64| (high - low).rem_euclid(k as i64) as u64;
        let first = self.l.saturating_sub(gap(state[0], state[self.n - 1]));
        [first].into_iter().chain(state.windows(2).map(|pair| gap(pair[0], pair[1]))).collect()
    }
    /// The instance with k states.
    pub fn protocol(self, k: u64) -> Result<Protocol, Limit> {
        const OUT_OF_RANGE: Limit = Limit::Size("n, l or k is outside the language's limits");
        let named = |(name, value): (&str, u64)| Some((name.to_owned(), value.try_into().ok()?));
        let values = [("n", self.n as u64), ("l", self.l), ("k", k)];
        let params: Params =
            values.into_iter().map(named).collect::<Option<_>>().ok_or(OUT_OF_RANGE)?;
        self.algorithm.program().instantiate(&params).map_err(|_| OUT_OF_RANGE)
    }
}
