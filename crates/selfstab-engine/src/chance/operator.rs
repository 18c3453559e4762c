//! One step of a process in floating point: for each choice, the mean of some values over its outcomes.

use indexmap::IndexSet;
use itertools::Itertools;
use selfstab_base::{Budget, Limit, Reservation};

use super::process::Process;

pub(super) struct Operator<'a> {
    form: Form<'a>,
    /// No mean passes through more roundings than this.
    pub roundings: f64,
    _memory: Reservation,
}

enum Form<'a> {
    /// For each choice, where its outcomes begin; and each one's node and probability.
    Matrix(Vec<usize>, Vec<(u32, f64)>),
    Product(Product<'a>),
}

/// Movers toss independently, so the mean is taken one level at a time, over an array of all states.
/// Choices that agree in their first levels share that work, and no outcome is ever listed.
struct Product<'a> {
    process: &'a Process<'a>,
    /// The distinct distributions of one level's next digit.
    factors: Vec<Vec<(usize, f64)>>,
    /// The choices, in the order of their factors, each with the first level that is not as before.
    order: Vec<(u32, u32)>,
    /// Their factors from that level on, one after another.
    changes: Vec<u32>,
    /// The values of all states, and then room for what is left after each level.
    arrays: Vec<f64>,
    means: Vec<f64>,
}

impl<'a> Operator<'a> {
    pub fn new(process: &'a Process<'a>, is_product: bool, budget: &Budget) -> Result<Self, Limit> {
        let (levels, counts) = (
            process.lotteries.strides.len(),
            (0..process.choices()).map(|it| process.outcome_count(it)),
        );
        if is_product {
            let values = process.node_of.len() + process.lotteries.strides.iter().sum::<usize>();
            let _memory =
                budget.reserve((8 * values + process.choices() * (8 * levels + 20)) as u64)?;
            let roundings =
                process.lotteries.encoding.widths.iter().map(|it| it + 4).sum::<usize>() as f64;
            return Ok(Self {
                form: Form::Product(Product::new(process, values, budget)?),
                roundings,
                _memory,
            });
        }
        let most = counts.max().unwrap_or(0);
        let (mut bounds, mut outcomes, mut memory) =
            (vec![0], Vec::new(), budget.reserve(most.saturating_mul(48))?);
        for (node, choice) in process.all_choices() {
            if choice % 256 == 255 {
                budget.progress(
                    "listing the outcomes",
                    choice as u64,
                    Some(process.choices() as u64),
                )?;
                memory.resize(48 * most + 32 * outcomes.len() as u64 + 16 * choice as u64)?;
            }
            outcomes.extend(
                process.outcomes(node, choice, |weight, total| weight as f64 / total as f64),
            );
            bounds.push(outcomes.len());
        }
        Ok(Self {
            form: Form::Matrix(bounds, outcomes),
            roundings: (4 * levels) as f64 + most as f64,
            _memory: memory,
        })
    }

    /// Gives each of `means` the mean of `values` for the next of `choices`.
    pub fn apply(
        &mut self,
        values: &[f64],
        choices: impl Iterator<Item = usize>,
        means: &mut [f64],
    ) {
        match &mut self.form {
            Form::Matrix(bounds, outcomes) => choices.zip(means).for_each(|(choice, mean)| {
                *mean = outcomes[bounds[choice]..bounds[choice + 1]]
                    .iter()
                    .map(|&(node, chance)| chance * values[node as usize])
                    .sum();
            }),
            Form::Product(product) => {
                product.apply(values);
                choices.zip(means).for_each(|(choice, mean)| *mean = product.means[choice]);
            }
        }
    }
}

/// [`Process::has_trap`], without listing an outcome: a choice cannot leave some nodes if the mean of being outside
/// them is 0. There is no answer if a product of probabilities might be rounded to 0.
pub(super) fn has_trap(process: &Process<'_>, budget: &Budget) -> Result<Option<bool>, Limit> {
    if process.least_chance() < 1e-280 {
        return Ok(None);
    }
    let (mut operator, _memory) = (
        Operator::new(process, true, budget)?,
        budget.reserve(8 * (process.choices() + process.nodes()) as u64)?,
    );
    let (mut outside, mut means) = (vec![0.0; process.nodes()], vec![0.0; process.choices()]);
    loop {
        budget.poll()?;
        let leaves = |&node: &usize| {
            outside[node] == 0.0 && means[process.choices_of(node)].iter().all(|&mean| mean > 0.0)
        };
        let dropped = (0..process.nodes()).filter(leaves).collect_vec();
        if dropped.is_empty() {
            return Ok(Some(outside.contains(&0.0)));
        }
        dropped.into_iter().for_each(|node| outside[node] = 1.0);
        operator.apply(&outside, 0..process.choices(), &mut means);
    }
}

impl<'a> Product<'a> {
    fn new(process: &'a Process<'a>, values: usize, budget: &Budget) -> Result<Self, Limit> {
        let (lotteries, levels) = (&process.lotteries, process.lotteries.strides.len());
        // Factor d keeps the digit d. The others are found by lottery and digit.
        let widest = lotteries.encoding.widths.iter().copied().max().unwrap_or(0);
        let mut distinct =
            IndexSet::<_>::from_iter((0..widest).map(|digit| vec![(digit, 1_f64.to_bits())]));
        let (mut known, mut rows) =
            (selfstab_base::FastMap::default(), Vec::with_capacity(process.choices() * levels));
        for (node, choice) in process.all_choices() {
            if choice % 1024 == 1023 {
                budget.poll()?;
            }
            let mut row = process.digits(node);
            for &ticket in process.tickets(choice) {
                let (level, lottery) = &lotteries.all[ticket as usize];
                let (digit, stride) = (i64::from(row[*level]), lotteries.strides[*level] as i64);
                let factor = || {
                    lottery
                        .chances()
                        .map(|(by, chance)| ((digit + by / stride) as usize, chance.to_bits()))
                        .collect()
                };
                row[*level] = *known
                    .entry((ticket, digit))
                    .or_insert_with(|| distinct.insert_full(factor()).0 as u32);
            }
            rows.extend(row);
        }
        let (mut order, mut changes, mut before) = (Vec::new(), Vec::new(), &[][..]);
        for (row, choice) in rows.chunks(levels).zip(0..).sorted_unstable() {
            let same = row.iter().zip(before).take_while(|(one, other)| one == other).count();
            order.push((choice, same as u32));
            changes.extend(&row[same..]);
            before = row;
        }
        let factors = distinct
            .into_iter()
            .map(|it| it.into_iter().map(|(digit, bits)| (digit, f64::from_bits(bits))).collect());
        Ok(Self {
            process,
            factors: factors.collect(),
            order,
            changes,
            arrays: vec![0.0; values],
            means: vec![0.0; process.choices()],
        })
    }

    fn apply(&mut self, values: &[f64]) {
        let (node_of, strides) = (&self.process.node_of, &self.process.lotteries.strides);
        self.arrays
            .iter_mut()
            .zip(node_of)
            .for_each(|(value, &node)| *value = values[node as usize]);
        let rooms = Vec::from_iter(
            strides
                .iter()
                .scan(node_of.len(), |end, size| Some(std::mem::replace(end, *end + size))),
        );
        // Where the array begins that is left before each level.
        let (mut begins, mut changes) = (vec![0; strides.len() + 1], self.changes.iter());
        for &(choice, same) in &self.order {
            for (level, &factor) in (same as usize..strides.len()).zip(&mut changes) {
                let (size, begin) = (strides[level], begins[level]);
                let (earlier, room) = self.arrays.split_at_mut(rooms[level]);
                let (room, part) =
                    (&mut room[..size], |digit: usize| &earlier[begin + digit * size..][..size]);
                begins[level + 1] = match self.factors[factor as usize][..] {
                    [(one, first), (other, second), ref rest @ ..] => {
                        itertools::izip!(&mut *room, part(one), part(other))
                            .for_each(|(mean, a, b)| *mean = first * a + second * b);
                        for &(digit, chance) in rest {
                            room.iter_mut()
                                .zip(part(digit))
                                .for_each(|(mean, value)| *mean += chance * value);
                        }
                        rooms[level]
                    }
                    ref certain => begin + certain[0].0 * size,
                };
            }
            self.means[choice as usize] = self.arrays[begins[strides.len()]];
        }
    }
}

#[test]
fn both_forms_give_the_same_means() {
    use crate::Problem;
    use crate::tests::{protocol, random_lottery_protocol};
    use selfstab_state::encoding::Encoding;

    let budget = Budget::default();
    for (seed, &demon) in (0..60).zip(selfstab_state::Demon::ALL.iter().cycle()) {
        let protocol = protocol(&random_lottery_protocol(seed, false));
        let encoding = Encoding::by_machine(&protocol, 0..protocol.machines().len()).unwrap();
        let class = |state: Vec<i64>| {
            if protocol.is_legal(&state) == Ok(true) { 0 } else { super::process::ILLEGAL }
        };
        let classes = protocol.tuples().map(class).collect();
        let process =
            Process::new(Problem::new(&protocol, demon, &budget), &encoding, classes).unwrap();
        assert_eq!(has_trap(&process, &budget), process.has_trap(&budget).map(Some), "seed {seed}");
        let values = Vec::from_iter((0..process.nodes()).map(|it| (it * it % 17) as f64));
        let [matrix, product] = [false, true].map(|is_product| {
            let mut means = vec![0.0; process.choices()];
            Operator::new(&process, is_product, &budget).unwrap().apply(
                &values,
                0..process.choices(),
                &mut means,
            );
            means
        });
        assert!(
            matrix.iter().zip(&product).all(|(one, other)| (one - other).abs() < 1e-12),
            "seed {seed}"
        );
    }
}
