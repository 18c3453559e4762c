//! Sets as binary decision diagrams, and the table in which a certificate stores them. Only this file uses OxiDD.

use std::collections::HashMap;
use std::sync::Mutex;

use oxidd::bcdd::{self, BCDDFunction, BCDDManagerRef};
use oxidd::{
    BooleanFunction, BooleanFunctionQuant, BooleanOperator, Function, FunctionSubst, HasLevel,
    HasWorkers, Manager, ManagerRef, Subst, WorkerPool,
};
use selfstab_base::{Budget, Limit, Reservation};

use super::stack::room_for_nodes;
use crate::{Ranks, VerifyError};

/// A variable of the diagrams. Their order is that of their numbers.
pub(super) type Bit = u32;

/// What a node takes, with its share of the library's tables.
const NODE_BYTES: u64 = 40;
const CACHE_ENTRY_BYTES: u64 = 24;
const MAX_NODES: u64 = 1 << 27;
const OUT_OF_NODES: Limit =
    Limit::Size("the diagrams of the certificate outgrew the memory allowed, or 2²⁷ nodes");

/// A set of valuations of the bits.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Set(BCDDFunction);

fn made<E>(result: Result<BCDDFunction, E>) -> Result<Set, Limit> {
    result.map(Set).map_err(|_| OUT_OF_NODES)
}

impl Set {
    /// The intersection.
    pub fn and(&self, other: &Self) -> Result<Self, Limit> {
        made(self.0.and(&other.0))
    }

    /// The union.
    pub fn or(&self, other: &Self) -> Result<Self, Limit> {
        made(self.0.or(&other.0))
    }

    /// The difference.
    pub fn minus(&self, other: &Self) -> Result<Self, Limit> {
        self.and(&other.not()?)
    }

    /// The complement.
    pub fn not(&self) -> Result<Self, Limit> {
        made(self.0.not())
    }

    /// Whether it has no member.
    pub fn is_empty(&self) -> bool {
        !self.0.satisfiable()
    }

    pub(super) fn iff(&self, other: &Self) -> Result<Self, Limit> {
        made(self.0.equiv(&other.0))
    }

    /// The intersection with `other`, in which the bits of the cube `bits` are then set free.
    pub(super) fn and_exists(&self, other: &Self, bits: &Self) -> Result<Self, Limit> {
        made(self.0.apply_exists(BooleanOperator::And, &other.0, &bits.0))
    }

    pub(super) fn exists(&self, bits: &Self) -> Result<Self, Limit> {
        made(self.0.exists(&bits.0))
    }

    pub(super) fn renamed(&self, renaming: &Renaming) -> Result<Self, Limit> {
        made(self.0.substitute(&renaming.0))
    }

    pub(super) fn contains(&self, bits: impl IntoIterator<Item = (Bit, bool)>) -> bool {
        self.0.eval(bits)
    }

    /// The value of each bit in some member.
    pub(super) fn pick(&self) -> Option<Vec<bool>> {
        Some(
            self.0
                .pick_cube(|_, _, _| false)?
                .into_iter()
                .map(|it| it == oxidd::util::OptBool::True)
                .collect(),
        )
    }

    /// Its first bit, and what is left where that is false and where it is true; unless it is constant.
    fn split(&self) -> Option<(Bit, Self, Self)> {
        let (high, low) = self.0.cofactors()?;
        let bit = self.0.with_manager_shared(|all, edge| all.get_node(edge).unwrap_inner().level());
        Some((bit, Self(low), Self(high)))
    }
}

/// Replaces some bits by others.
pub(super) struct Renaming(Subst<BCDDFunction>);

/// All the sets over some bits.
pub(super) struct Universe {
    manager: BCDDManagerRef,
    /// The memory of the nodes, and how many of them call for a collection.
    held: Mutex<(Reservation, usize)>,
    _cache: Reservation,
    budget: Budget,
}

impl Universe {
    /// Its cache grows with the `size` of the problem.
    pub fn new(bits: Bit, size: u64, budget: &Budget) -> Result<Self, Limit> {
        let cache = size
            .saturating_mul(8)
            .clamp(1 << 12, 1 << 23)
            .min(budget.free_memory() / 8 / CACHE_ENTRY_BYTES)
            .max(1)
            .next_power_of_two();
        let _cache = budget.reserve(cache * CACHE_ENTRY_BYTES)?;
        let manager = bcdd::new_manager(
            (room_for_nodes(bits, budget)? / NODE_BYTES).min(MAX_NODES) as usize,
            cache as usize,
            1,
        );
        manager.with_manager_exclusive(|all| all.add_vars(bits));
        Ok(Self {
            manager,
            held: Mutex::new((budget.reserve(0)?, 0)),
            _cache,
            budget: budget.clone(),
        })
    }

    /// Runs `work` on the library's own thread, whose stack suits its recursions.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let workers = self.manager.clone();
        workers.workers().install(work)
    }

    /// Looks at the budget, and now and then frees the nodes of no set.
    pub fn tidy(&self) -> Result<(), Limit> {
        self.budget.poll()?;
        let (memory, threshold) = &mut *self.held.lock().unwrap_or_else(|it| it.into_inner());
        self.manager.with_manager_shared(|all| {
            if all.approx_num_inner_nodes() >= *threshold {
                all.gc();
                let (live, room) =
                    (all.num_inner_nodes(), (self.budget.free_memory() / NODE_BYTES / 2) as usize);
                *threshold = live + (live + (1 << 22)).min(room);
            }
            memory.resize(all.approx_num_inner_nodes() as u64 * NODE_BYTES)
        })
    }

    pub fn constant(&self, value: bool) -> Set {
        Set(self.manager.with_manager_shared(|all| {
            if value { BCDDFunction::t(all) } else { BCDDFunction::f(all) }
        }))
    }

    /// Where `bit` is true.
    pub fn bit(&self, bit: Bit) -> Result<Set, Limit> {
        made(self.manager.with_manager_shared(|all| BCDDFunction::var(all, bit)))
    }

    /// Where each of these bits has the value that goes with it.
    pub fn cube(&self, bits: impl DoubleEndedIterator<Item = (Bit, bool)>) -> Result<Set, Limit> {
        bits.rev().try_fold(self.constant(true), |rest, (bit, value)| {
            if value { rest.and(&self.bit(bit)?) } else { rest.minus(&self.bit(bit)?) }
        })
    }

    pub fn renaming(&self, pairs: impl Iterator<Item = (Bit, Bit)>) -> Result<Renaming, Limit> {
        let (old, new) =
            pairs.map(|(old, new)| Ok((old, self.bit(new)?.0))).collect::<Result<_, Limit>>()?;
        Ok(Renaming(Subst::new(old, new)))
    }

    /// The sets of a [`Table`] over `bits`, each with whether it reads one for which `is_special` holds.
    pub fn import(
        &self,
        table: &Ranks,
        nodes: usize,
        bits: &[Bit],
        is_special: impl Fn(Bit) -> bool,
    ) -> Result<(Vec<(Set, bool)>, Reservation), VerifyError> {
        let memory = self.budget.reserve((nodes as u64).saturating_mul(48))?;
        let numbers = table.unpack(3 * nodes, &self.budget)?;
        let mut sets = vec![(self.constant(false), false), (self.constant(true), false)];
        let mut first_bits = vec![u32::MAX; 2];
        for &[place, low, high] in numbers.as_chunks().0 {
            let number = sets.len();
            if number % 4096 == 0 {
                self.tidy()?;
            }
            let child = |code: u32| {
                let child = if code < 2 {
                    Some(code as usize)
                } else {
                    (number + 1).checked_sub(code as usize)
                };
                child.filter(|&it| first_bits[it] > place)
            };
            let parts = bits.get(place as usize).zip(child(low).zip(child(high)));
            let disorder =
                || VerifyError::refused(format!("node {number} of the diagrams is out of order"));
            let (&bit, (low, high)) = parts.ok_or_else(disorder)?;
            let set = made(self.bit(bit)?.0.ite(&sets[high].0.0, &sets[low].0.0))?;
            sets.push((set, is_special(bit) || sets[low].1 || sets[high].1));
            first_bits.push(place);
        }
        Ok((sets, memory))
    }
}

/// Sets on their way into a certificate. Those numbered 0 and 1 are empty and full, and each later one is
/// a node: the place of its bit, and its two children. Any but those two is written as 1 more than its distance back.
#[derive(Default)]
pub struct Table {
    numbers: HashMap<Set, u32, selfstab_base::BuildFastHasher>,
    pub(super) nodes: Vec<u32>,
}

impl Table {
    /// The number of `set`, which reads only `bits`.
    pub(super) fn add(&mut self, set: &Set, bits: &[Bit]) -> u32 {
        if let Some(&number) = self.numbers.get(set) {
            return number;
        }
        let Some((bit, low, high)) = set.split() else { return u32::from(!set.is_empty()) };
        let children = [low, high].map(|it| self.add(&it, bits));
        let number = self.numbers.len() as u32 + 2;
        self.nodes.push(bits.partition_point(|&it| it < bit) as u32);
        self.nodes.extend(children.map(|it| if it < 2 { it } else { number + 1 - it }));
        self.numbers.insert(set.clone(), number);
        number
    }
}
