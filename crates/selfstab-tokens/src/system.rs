//! Token systems.
//!
//! Invariant: no demand is above its supply, and no supply above [`TokenType::MAX_COPIES`], so a
//! sum of demands cannot overflow.

use selfstab_base::{Error, Fail};
use selfstab_report::page::{Cell, Grid};
use serde::Serialize;

use crate::names::find_name;
use crate::problem::check_length;
use crate::{Problem, Set};

/// Tokens that cannot be told apart, and how many of them each process must hold to enter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct TokenType {
    /// The supply: the paper's threshold separator.
    pub copies: u64,
    /// What each process needs: the paper's labels.
    pub demands: Vec<u64>,
}

impl TokenType {
    /// The most copies of one type: the integers up to here survive every reader of JSON.
    pub const MAX_COPIES: u64 = 1 << 53;

    /// A type with this supply and these demands.
    fn new(copies: u64, demands: Vec<u64>) -> Result<Self, Error> {
        if copies > Self::MAX_COPIES {
            return Err(Error::input(format!(
                "there are {copies} copies, and the limit is {}",
                Self::MAX_COPIES
            )));
        }
        if let Some((process, &demand)) = demands.iter().enumerate().find(|&(_, &d)| d > copies) {
            return Err(Error::input(format!(
                "process {process} demands {demand}, above the supply of {copies}"
            )));
        }
        Ok(Self { copies, demands })
    }

    /// The type that blocks just `set`: one token fewer than it has members, who want one each.
    pub fn blocking(set: Set, processes: usize) -> Self {
        let demands = (0..processes).map(|process| u64::from(set.contains(process))).collect();
        Self { copies: set.len() as u64 - 1, demands }
    }

    /// What these processes need together.
    pub fn demand_of(&self, set: Set) -> u64 {
        set.weigh(&self.demands)
    }

    /// Whether these processes together need more than there is.
    pub fn blocks(&self, set: Set) -> bool {
        self.demand_of(set) > self.copies
    }

    /// The processes that need this type.
    pub fn users(&self) -> Set {
        (0..self.demands.len()).filter(|&process| self.demands[process] > 0).collect()
    }
}

/// Types of token, each with its number of copies and what every process demands of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct System {
    pub(crate) types: Vec<TokenType>,
    /// The processes whose demands are listed, if the system names them.
    pub(crate) names: Option<Vec<String>>,
}

/// The JSON of a system.
#[derive(Serialize)]
pub(crate) struct SystemRecord<'a> {
    names: &'a Option<Vec<String>>,
    types: &'a [TokenType],
}

impl System {
    /// The system with these types, each given as its copies and the demands of the processes.
    pub fn new(types: impl IntoIterator<Item = (u64, Vec<u64>)>) -> Result<Self, Error> {
        let checked = |(index, (copies, demands))| {
            TokenType::new(copies, demands).map_err(|it| it.at(format_args!("types[{index}]")))
        };
        types.into_iter().enumerate().map(checked).collect::<Result<_, _>>().map(Self::of)
    }

    /// Each type's copies and demands.
    pub fn types(&self) -> impl ExactSizeIterator<Item = (u64, &[u64])> {
        self.types.iter().map(|kind| (kind.copies, &kind.demands[..]))
    }

    /// The number of tokens, copies included.
    pub fn tokens(&self) -> u128 {
        self.types.iter().map(|kind| u128::from(kind.copies)).sum()
    }

    /// The system as a JSON document.
    pub fn to_json(&self) -> String {
        selfstab_report::json::write(&self.record())
    }

    /// As [`new`](Self::new), for types known to be valid.
    pub(crate) fn of(types: Vec<TokenType>) -> Self {
        Self { types, names: None }
    }

    /// The paper's construction, which suits any problem: a type for each minimal excluding set.
    pub(crate) fn one_type_per_set(problem: &Problem) -> Self {
        let blocking = |&set| TokenType::blocking(set, problem.processes());
        Self::of(problem.sets().iter().map(blocking).collect())
    }

    /// Whether there are enough tokens for all of these processes at once.
    pub(crate) fn admits(&self, set: Set) -> bool {
        !self.types.iter().any(|kind| kind.blocks(set))
    }

    /// The system with one demand for each process of `problem`, in its order. Where both name
    /// their processes, the names decide.
    pub(crate) fn aligned_with(&self, problem: &Problem) -> Result<Self, Error> {
        for (index, kind) in self.types.iter().enumerate() {
            check_length("demands", kind.demands.len(), problem.processes())
                .map_err(|it| it.at(format_args!("types[{index}]")))?;
        }
        let (Some(ours), Some(theirs)) = (&self.names, problem.names()) else {
            return Ok(self.clone());
        };
        check_length("names", ours.len(), theirs.len())?;
        let mut source = vec![0; theirs.len()];
        for (position, name) in ours.iter().enumerate() {
            source[find_name(name, theirs)?] = position;
        }
        let reorder = |kind: &TokenType| TokenType {
            copies: kind.copies,
            demands: source.iter().map(|&position| kind.demands[position]).collect(),
        };
        Ok(Self { types: self.types.iter().map(reorder).collect(), names: Some(theirs.to_vec()) })
    }

    pub(crate) fn record(&self) -> SystemRecord<'_> {
        SystemRecord { names: &self.names, types: &self.types }
    }

    /// A row for each type, and a column for each process.
    pub(crate) fn grid(&self) -> Grid {
        let processes = self.types().next().map_or(0, |(_, demands)| demands.len());
        let numbers = || (0..processes).map(|process| process.to_string()).collect();
        let names = self.names.clone().unwrap_or_else(numbers);
        let mut grid = Grid::new(["type", "copies"].map(String::from).into_iter().chain(names));
        for (index, (copies, demands)) in self.types().enumerate() {
            let demands = demands.iter().map(|&demand| Cell::from(demand));
            grid.push([index.into(), copies.into()].into_iter().chain(demands));
        }
        grid
    }
}
