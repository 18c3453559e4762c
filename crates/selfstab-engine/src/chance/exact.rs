//! The same values as fractions, in exact arithmetic.
//!
//! The intervals rule out most starts, and most choices, as not the worst. Only what the others reach
//! is solved, by policy iteration. Where floating point gives no intervals, nothing is ruled out.

use indexmap::IndexSet;
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use selfstab_base::{Budget, Limit};
use selfstab_state::TimeUnit;

use super::approximation::Approximation;
use super::lifting::{self, Equation};
use super::process::Process;

const MAX_UNKNOWNS: usize = 1 << 12;
const MAX_OUTCOMES: u64 = 1 << 26;
/// The most operations on words that a chance within some steps may take.
const MAX_WORK: u64 = 1 << 34;

/// A value, and the node of a start that has it unless every start is legal.
type Found = Result<(BigRational, Option<usize>), Limit>;

/// The outcomes of a choice with their weights, and the total of those.
struct Row {
    outcomes: Vec<(u32, u128)>,
    total: u128,
}

impl Row {
    /// It takes its outcomes from the `allowance`.
    fn new(
        process: &Process<'_>,
        node: usize,
        choice: usize,
        allowance: &mut u64,
    ) -> Result<Self, Limit> {
        let total = process.lotteries(choice).try_fold(1_u128, |all, it| all.checked_mul(it.total));
        let total = total
            .filter(|&it| it < lifting::MAX_COEFFICIENT)
            .ok_or(Limit::Size("the weights of one step multiply to over 2⁸⁰"))?;
        *allowance = allowance
            .checked_sub(process.outcome_count(choice))
            .ok_or(Limit::Size("a fraction would take over 2²⁶ outcomes"))?;
        Ok(Self { outcomes: process.outcomes(node, choice, |weight, _| weight), total })
    }

    /// The total times the mean of `values`.
    fn weigh(&self, values: &[BigInt]) -> BigInt {
        self.outcomes.iter().map(|&(node, weight)| &values[node as usize] * weight).sum()
    }
}

/// The worst expected time. What is `known` of the values only saves work.
pub(super) fn expected(
    process: &Process<'_>,
    unit: TimeUnit,
    known: Option<&Approximation>,
    budget: &Budget,
) -> Found {
    let mut starts = process.starts.clone();
    if let Some(known) = known {
        let most = starts.iter().map(|&start| known.values[start]).fold(0.0, f64::max);
        starts.retain(|&start| known.may_reach(known.values[start], most));
    }
    // From here on a node goes by its place in this set.
    let mut nodes = IndexSet::<usize>::from_iter([0].into_iter().chain(starts));
    let (starts, mut allowance, mut memory) = (1..nodes.len(), MAX_OUTCOMES, budget.reserve(0)?);
    let mut choices: Vec<Vec<(u32, Row)>> = Vec::new();
    while let Some(&node) = nodes.get_index(choices.len() + 1) {
        if nodes.len() > MAX_UNKNOWNS {
            return Err(Limit::Size("a fraction would take over 4,096 unknowns"));
        }
        budget.poll()?;
        let mut open = Vec::from_iter(process.choices_of(node));
        if let Some(known) = known {
            open.retain(|&choice| known.may_reach(known.worth[choice], known.values[node]));
            open.sort_by(|&one, &other| known.worth[other].total_cmp(&known.worth[one]));
        }
        let mut rows = Vec::new();
        for choice in open {
            let mut row = Row::new(process, node, choice, &mut allowance)?;
            row.outcomes.iter_mut().for_each(|it| it.0 = nodes.insert_full(it.0 as usize).0 as u32);
            rows.push((process.cost(choice, unit), row));
        }
        memory.resize(
            64 * (MAX_OUTCOMES - allowance).min((nodes.len() * nodes.len() * rows.len()) as u64),
        )?;
        choices.push(rows);
    }
    loop {
        // The first choice of each node is the policy's.
        let equations = choices.iter().zip(1..).map(|(rows, node)| {
            let (cost, Row { outcomes, total }) = &rows[0];
            let others =
                outcomes.iter().map(|&(other, weight)| (other as usize, -(weight as i128)));
            Equation {
                terms: others.chain([(node, *total as i128)]).collect(),
                right: i128::from(*cost) * *total as i128,
            }
        });
        let legal = Equation { terms: vec![(0, 1)], right: 0 };
        let (values, scale) =
            lifting::solve(&Vec::from_iter([legal].into_iter().chain(equations)), budget)?;
        let mut is_best = true;
        for (rows, own) in choices.iter_mut().zip(&values[1..]) {
            let is_better = |(cost, row): &(u32, Row)| {
                &scale * *cost * row.total + row.weigh(&values) > own * row.total
            };
            if let Some(better) = rows.iter().position(is_better) {
                rows.swap(0, better);
                is_best = false;
            }
        }
        if is_best {
            let worst = starts.rev().max_by_key(|&it| &values[it]);
            return Ok((
                BigRational::new(values[worst.unwrap_or(0)].clone(), scale),
                worst.map(|it| nodes[it]),
            ));
        }
    }
}

pub(super) fn within(process: &Process<'_>, steps: u64, budget: &Budget) -> Found {
    let outcomes =
        (0..process.choices()).map(|it| process.outcome_count(it)).fold(0, u64::saturating_add);
    let (mut allowance, mut memory) =
        (MAX_OUTCOMES, budget.reserve(64 * outcomes.min(MAX_OUTCOMES))?);
    let rows = process.all_choices().map(|(node, choice)| {
        budget.poll().and_then(|()| Row::new(process, node, choice, &mut allowance))
    });
    let rows: Vec<Row> = rows.collect::<Result<_, _>>()?;
    // After t steps, every value is a whole multiple of 1 / common^t.
    let common = rows.iter().fold(BigInt::from(1), |all, it| all.lcm(&it.total.into()));
    let (words, terms) = (
        common.bits().saturating_mul(steps) / 64 + 4,
        rows.iter().map(|it| it.outcomes.len() as u64).sum::<u64>(),
    );
    if words.saturating_mul(terms + 1).saturating_mul(steps) > MAX_WORK {
        return Err(Limit::Size("a fraction for so many steps would take too long"));
    }
    memory.resize(32 * terms + 16 * words * process.nodes() as u64)?;
    let mut values = Vec::from_iter((0..process.nodes()).map(|it| BigInt::from(it == 0)));
    for step in 0..steps {
        budget.progress("exact steps", step, Some(steps))?;
        let least = |node| {
            rows[process.choices_of(node)]
                .iter()
                .map(|it| it.weigh(&values) * (&common / it.total))
                .min()
        };
        values = (0..process.nodes())
            .map(|node| least(node).unwrap_or_else(|| &values[0] * &common))
            .collect();
    }
    let worst = process.starts.iter().copied().min_by_key(|&it| &values[it]);
    Ok((BigRational::new(values[worst.unwrap_or(0)].clone(), values[0].clone()), worst))
}
