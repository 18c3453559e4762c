//! Counts the work on diagrams in a way that does not depend on the threads.
//!
//! An operation that completes has done the same work on any number of them. One that is broken off has not, and leaves
//! other results behind. So it is charged exactly what it was allowed, and its account is *open* until the same operation
//! is taken up again and completes. Before any other could use those results, they are all collected.

use selfstab_base::{FastMap, Limit};
use selfstab_diagram::{ACCOUNTS, Forest, Key, Node, Root, Worker};

/// What an operation makes of its two operands.
pub(super) type Operation<'a> = &'a (dyn Fn(Worker<'_>, Node, Node) -> Result<Node, Limit> + Sync);

#[derive(Default)]
struct Account {
    /// What it has been charged since the last collection.
    charged: u64,
    /// The operation that was broken off.
    open: Option<Key>,
}

pub(super) struct Ledger {
    accounts: [Account; ACCOUNTS],
    current: usize,
    /// The results of whole operations in a race. A turn that is taken up again passes over those.
    completed: FastMap<Key, Node>,
    /// All that has ever been charged.
    pub work: u64,
    /// Past either of these, operations are broken off.
    pub max_work: u64,
    pause: u64,
    /// With more than this in the accounts, an operation ends with a collection.
    most_charged: u64,
    /// The nodes that the last collection left. The next one waits for as much work, since it copies them.
    left: u64,
}

impl Ledger {
    pub fn new(most_charged: u64) -> Self {
        let (accounts, current, completed, work, left) = Default::default();
        let (max_work, pause) = (u64::MAX, u64::MAX);
        Self { accounts, current, completed, work, max_work, pause, most_charged, left }
    }

    /// Charges further operations to the `account` with this index, and breaks them off past `pause`.
    pub fn switch(&mut self, account: usize, pause: u64) {
        (self.current, self.pause) = (account, pause);
    }

    /// Runs an `operation`, which no other shares its `code` with.
    pub fn run(
        &mut self,
        forest: &mut Forest,
        (code, phase): (u32, &'static str),
        [left, right]: [&Root; 2],
        operation: Operation<'_>,
    ) -> Result<Root, Limit> {
        let key = || (code, left.node(), right.node());
        if let Some(&known) = self.completed.get(&key()) {
            return Ok(forest.root(known));
        } else if self.accounts[self.current].open.is_some_and(|open| open != key()) {
            self.collect(forest)?;
        }
        let (key @ (_, left, right), account) = (key(), &mut self.accounts[self.current]);
        let allowed = self.max_work.min(self.pause).saturating_sub(self.work);
        let most = account.charged.saturating_add(allowed);
        let found = forest.run(phase, self.current, most, |worker| operation(worker, left, right));
        let charged = forest.account(self.current).min(most.saturating_add(1));
        self.work += charged - account.charged;
        *account = Account { charged, open: found.is_err().then_some(key) };
        let result = forest.root(found?);
        if self.current > 0 {
            self.completed.insert(key, result.node());
        }
        let charged: u64 = self.accounts.iter().map(|account| account.charged).sum();
        if charged > self.most_charged.max(self.left) {
            self.collect(forest)?;
        }
        Ok(result)
    }

    fn collect(&mut self, forest: &mut Forest) -> Result<(), Limit> {
        (self.accounts, self.completed) = Default::default();
        self.left = forest.collect()?;
        Ok(())
    }
}
