//! Seeded randomized protocols: verdicts and times against a plain solver in fractions.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use num_rational::BigRational;
use num_traits::{One, Zero};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab_base::{Budget, Limits, Named};
use selfstab_state::{
    Demon, Fairness, Liveness, Notion, Protocol, Stabilization, State, TimeUnit, Verdict, Violation,
};

use super::agreement::seeds;
use super::oracle::{Debts, Oracle, debts, is_owed, is_sure, mover_sets, surely_privileged};
use super::protocol;
use super::random::{random_claims, random_demands};
use super::refined::refined;
use super::shortcuts::WAYS;
use crate::chance::{Accuracy, Quantity, measure};
use crate::{Portfolio, Problem};

/// A ring or a chain whose rules mostly toss coins. If it `may_share`, some write a neighbour.
pub(crate) fn random_lottery_protocol(seed: u64, may_share: bool) -> String {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let (n, k) = *[(2, 3), (3, 2), (3, 2), (3, 3), (4, 2)].choose(rng).unwrap();
    let is_shared = may_share && rng.random_bool(0.2);
    let guards = [
        "S[i] == S[j]",
        "S[i] == S[j]",
        "S[i] != S[j]",
        "S[i] > S[j]",
        "S[i] > 0",
        "S[i] == S[j] and i != 0",
        "j == (i + 1) mod n and S[i] == S[j]",
    ];
    let mut actions = vec![
        "random v in 0..k-1: S[i] := v",
        "random v in 0..k-1: S[i] := v",
        "random v in 0..k-1 weight v + 1: S[i] := v",
        "random v in 0..k-1 where v != S[j]: S[i] := v",
        "random v in 0..S[i] weight 1 + S[j] * v: S[i] := v",
        "random v in {0, S[j]} weight 2 + i: S[i] := v",
        "S[i] := S[j]",
    ];
    actions.extend(
        [["random m in {i, j}: S[m] := 0", "random v in 0..1: S[i] := 0, S[j] := v"]; 3]
            .concat()
            .into_iter()
            .filter(|_| is_shared),
    );
    let (topology, shared) =
        (["ring", "ring", "chain"].choose(rng).unwrap(), if is_shared { "shared " } else { "" });
    let mut text = format!(
        "param n = {n}, k = {k}\n{topology} n\n{shared}var S in 0..k-1\nmachine i in 0..n-1 {{\n"
    );
    for _ in 0..*[1, 1, 2].choose(rng).unwrap() {
        text += &format!(
            "for j in neighbours(i): {} -> {}\n",
            guards.choose(rng).unwrap(),
            actions.choose(rng).unwrap()
        );
    }
    text += if rng.random_bool(0.15) {
        "i == 0 and not all(m in neighbours(0): S[m] == 0) -> S[i] := S[i]\n"
    } else {
        ""
    };
    let goals = [
        "terminal",
        "terminal",
        "terminal",
        "count(m in 0..n-1: privileged(m)) <= 2",
        "true\nsilent",
        "true\nlive every machine",
        "S[0] == 0",
    ];
    text + &format!(
        "false -> random v in 0..1: S[i] := 0\n}}\nlegal {}\n",
        goals.choose(rng).unwrap()
    )
}

type States = BTreeSet<usize>;

/// The movers, the probability of each next state, and what is paid.
type Choice = (BTreeSet<usize>, BTreeMap<usize, BigRational>, Debts);

/// The one choice of the random demon, if the central demon has any `choices`.
fn drawn(choices: &[Choice]) -> Vec<Choice> {
    let (machines, mut chances) = (choices.iter().counts_by(|choice| &choice.0), BTreeMap::new());
    for (movers, outcomes, _) in choices {
        let ways = BigRational::from_integer((machines.len() * machines[movers]).into());
        for (&next, chance) in outcomes {
            *chances.entry(next).or_insert_with(BigRational::zero) += chance / &ways;
        }
    }
    Vec::from_iter(choices.first().map(|first| (first.0.clone(), chances, Debts::new())))
}

/// Every reached state with every choice of the demon.
struct Plain<'a> {
    protocol: &'a Protocol,
    states: Vec<State>,
    legal: States,
    choices: Vec<Vec<Choice>>,
}

impl<'a> Plain<'a> {
    fn new(protocol: &'a Protocol, demon: Demon, oracle: &Oracle<'_>) -> Self {
        let states = oracle.states();
        let choices = |state: &State| {
            let sets = mover_sets(protocol, demon, state);
            let mut found = Vec::new();
            for movers in sets {
                let own =
                    movers.iter().map(|&it| protocol.choices(it, state).unwrap()).collect_vec();
                for actions in own
                    .iter()
                    .map(|it| it.chunk_by(|one, next| one.action == next.action))
                    .multi_cartesian_product()
                {
                    let mut chances = BTreeMap::new();
                    for outcome in actions.iter().copied().multi_cartesian_product() {
                        let (mut next, mut chance) = (state.clone(), BigRational::one());
                        for (&machine, choice, action) in
                            itertools::izip!(&movers, outcome, &actions)
                        {
                            protocol.apply(machine, choice, &mut next);
                            chance *= BigRational::new(
                                choice.weight.into(),
                                action.iter().map(|it| it.weight).sum::<u64>().into(),
                            );
                        }
                        *chances
                            .entry(states.iter().position(|it| *it == next).unwrap())
                            .or_insert_with(BigRational::zero) += chance;
                    }
                    let paid = movers
                        .iter()
                        .zip(&actions)
                        .flat_map(|(&machine, action)| debts(protocol, machine, action[0].action));
                    found.push((movers.iter().copied().collect(), chances, paid.collect()));
                }
            }
            if demon == Demon::Random { drawn(&found) } else { found }
        };
        let legal = (0..states.len()).filter(|&it| oracle.is_legal(&states[it])).collect();
        Self { protocol, choices: states.iter().map(choices).collect(), legal, states }
    }

    fn illegal(&self) -> States {
        (0..self.states.len()).filter(|it| !self.legal.contains(it)).collect()
    }

    /// Whether `states` hold a fair end component that meets `through`, in which one machine may be `resting`.
    /// With no `fairness`, not even the file's `fair` lines count.
    fn has_trap(
        &self,
        states: &States,
        through: &States,
        resting: Option<usize>,
        fairness: Option<Fairness>,
    ) -> bool {
        let safe = |state: usize| {
            let is_safe = move |it: &&Choice| {
                it.1.keys().all(|it| states.contains(it))
                    && resting.is_none_or(|machine| !it.2.contains(&machine))
            };
            self.choices[state].iter().filter(is_safe)
        };
        let edges = states.iter().flat_map(|&from| {
            safe(from).flat_map(move |it| it.1.keys().map(move |&to| (from, to)))
        });
        let components = kosaraju_scc(&DiGraphMap::<usize, ()>::from_edges(edges));
        let smaller =
            |part: States| part != *states && self.has_trap(&part, through, resting, fairness);
        if components.len() != 1 || components[0].len() != states.len() {
            return components.into_iter().any(|it| smaller(it.into_iter().collect()));
        }
        let paid: Debts = states
            .iter()
            .flat_map(|&state| safe(state))
            .flat_map(|choice| choice.2.clone())
            .collect();
        let wronged = |state: usize, kind| -> Debts {
            let unpaid = self.choices[state].iter().flat_map(|choice| &choice.2 - &paid);
            unpaid
                .filter(|&debt| is_sure(self.protocol, debt, &self.states[state]))
                .filter(|&debt| {
                    fairness.is_some_and(|fairness| is_owed(self.protocol, fairness, debt, kind))
                })
                .collect()
        };
        let fair: States = states
            .iter()
            .copied()
            .filter(|&state| wronged(state, Fairness::Strong).is_empty())
            .collect();
        let always_wronged =
            states.iter().map(|&state| wronged(state, Fairness::Weak)).reduce(|a, b| &a & &b);
        !states.is_disjoint(through)
            && if fair == *states { always_wronged.unwrap().is_empty() } else { smaller(fair) }
    }

    /// The first violation, given those that exist if the demon has the coins.
    fn violation(
        &self,
        possible: &[Violation],
        Notion { fairness, stabilization, .. }: Notion,
    ) -> Option<Violation> {
        let (goal, illegal) = (self.protocol.goal(), self.illegal());
        let trap =
            |states: &States, resting| self.has_trap(states, states, resting, Some(fairness));
        let has_stuck = |states: &States| {
            states
                .iter()
                .any(|&state| surely_privileged(self.protocol, &self.states[state]).is_empty())
        };
        let is_unanswered = |response| {
            let meets = |it: usize| self.protocol.responds(response, &self.states[it]).unwrap();
            let waits = |it: &usize| self.legal.contains(it) && !meets(*it)[1];
            let mut after: States =
                self.legal.iter().copied().filter(|it| waits(it) && meets(*it)[0]).collect();
            for _ in 0..self.states.len() {
                after.extend(
                    after
                        .iter()
                        .flat_map(|&it| &self.choices[it])
                        .flat_map(|it| it.1.keys().copied())
                        .filter(waits)
                        .collect_vec(),
                );
            }
            has_stuck(&after) || trap(&after, None)
        };
        let starves = || {
            has_stuck(&self.legal)
                || (0..self.protocol.machines().len()).any(|it| trap(&self.legal, Some(it)))
        };
        let remains = |violation: &&Violation| match violation {
            Violation::Cycle if stabilization == Stabilization::Pseudo => {
                self.has_trap(&(&illegal | &self.legal), &illegal, None, Some(fairness))
            }
            Violation::Cycle => trap(&illegal, None),
            Violation::Starvation => {
                (0..goal.responses.len()).any(is_unanswered)
                    || goal.liveness == Liveness::EveryMachine && starves()
            }
            Violation::Nontermination => trap(&self.legal, None),
            _ => true,
        };
        possible
            .iter()
            .find(remains)
            .map(|&it| if it == Violation::Cycle { Violation::Trap } else { it })
    }

    /// The value of each state: by steps back, or by policy iteration and Gaussian elimination.
    fn values(&self, quantity: Quantity) -> Vec<BigRational> {
        let (all, illegal) = (0..self.states.len(), self.illegal());
        let mean = |choice: &Choice, values: &[BigRational]| {
            choice.1.iter().map(|(&it, chance)| chance * &values[it]).sum::<BigRational>()
        };
        let whole = |count: usize| BigRational::from_integer(count.into());
        let unit = match quantity {
            Quantity::Expected(unit) => unit,
            Quantity::Within(steps) => {
                let step = |values: Vec<BigRational>, _| {
                    let least = |it: usize| {
                        self.choices[it]
                            .iter()
                            .filter(|_| illegal.contains(&it))
                            .map(|it| mean(it, &values))
                            .min()
                    };
                    all.clone().map(|it| least(it).unwrap_or(whole(1))).collect()
                };
                return (0..steps).fold(
                    all.clone().map(|it| whole(self.legal.contains(&it).into())).collect(),
                    step,
                );
            }
        };
        let cost =
            |choice: &Choice| whole(if unit == TimeUnit::Moves { choice.0.len() } else { 1 });
        let mut values = vec![whole(0); all.len()];
        loop {
            let mut rows = all
                .clone()
                .map(|row| (0..=all.len()).map(|it| whole((it == row).into())).collect_vec())
                .collect_vec();
            for &state in &illegal {
                let best = self.choices[state]
                    .iter()
                    .max_by_key(|it| cost(it) + mean(it, &values))
                    .unwrap();
                best.1.iter().for_each(|(&it, chance)| rows[state][it] -= chance);
                rows[state][all.len()] = cost(best);
            }
            for (column, row) in
                all.clone().cartesian_product(all.clone()).filter(|(column, row)| column != row)
            {
                if !rows[row][column].is_zero() {
                    let factor = &rows[row][column] / &rows[column][column];
                    rows[row] = rows[row]
                        .iter()
                        .zip(&rows[column])
                        .map(|(own, pivot)| own - &factor * pivot)
                        .collect();
                }
            }
            let next = all.clone().map(|it| &rows[it][all.len()] / &rows[it][it]).collect_vec();
            if std::mem::replace(&mut values, next) == values {
                return values;
            }
        }
    }
}

#[test]
fn verdicts_and_expected_times_agree_with_fractions() {
    let mut seen = BTreeMap::<String, usize>::new();
    for (seed, &demon) in seeds(200).cartesian_product(Demon::CHOICES) {
        let rng = &mut ChaCha8Rng::seed_from_u64(4 * seed + demon as u64);
        let text = random_lottery_protocol(seed, true);
        let text = if rng.random_bool(0.4) { random_claims(&text, "S", rng) } else { text };
        let has_demands = seed % 4 == 3;
        let text = if has_demands { random_demands(&text, true, rng) } else { text };
        let (protocol, budget) =
            (protocol(&text), Budget::start(&Limits::new().threads(rng.random_range(1..=3))));
        let protocol = if seed % 5 > 2 { refined(&protocol, seed) } else { protocol };
        let notion = Notion {
            lowering: Default::default(),
            fairness: *if has_demands { Fairness::CHOICES } else { Fairness::ALL }
                .choose(rng)
                .unwrap(),
            stabilization: if rng.random_bool(0.2) {
                *Stabilization::ALL.choose(rng).unwrap()
            } else {
                Stabilization::Strong
            },
            faults: rng.random_bool(0.2).then_some(1),
        };
        let Some(oracle) = notion
            .suits(&protocol, demon)
            .ok()
            .and_then(|()| Oracle::new(&protocol, demon).narrowed(notion.faults))
        else {
            continue;
        };
        let (plain, possible) = (Plain::new(&protocol, demon, &oracle), oracle.violations(notion));
        let expected = match notion.takes_every_step(demon) {
            true => possible
                .first()
                .map(|&first| if first == Violation::Cycle { Violation::Trap } else { first }),
            false => plain.violation(&possible, notion),
        };
        let is_sure = match demon {
            Demon::Random => possible.is_empty() && oracle.holds_unfairly(notion),
            _ => possible.is_empty(),
        };
        let context = format!("{demon}, {notion:?}\n{text}");
        let problem = Problem {
            notion,
            symmetry: rng.random_bool(0.8),
            ..Problem::new(&protocol, demon, &budget)
        };
        for (engine, shortcuts, thresholds) in WAYS {
            let found = Portfolio::new(engine)
                .decide(Problem { shortcuts, thresholds, ..problem })
                .unwrap_or_else(|error| panic!("{error}: {engine}, {context}"));
            let violation = if let Verdict::Fails(found) = found.verdict {
                Some(found.violation)
            } else {
                None
            };
            assert_eq!(
                (violation, found.surely),
                (expected, (notion.stabilization != Stabilization::Weak).then_some(is_sure)),
                "{engine}, {context}"
            );
        }
        *seen.entry(format!("{expected:?} {}", possible.is_empty())).or_default() += 1;
        if expected.is_some() || notion.has_times().is_err() {
            continue;
        }
        let quantities = [
            Quantity::Expected(TimeUnit::Steps),
            Quantity::Expected(TimeUnit::Moves),
            Quantity::Within(seed % 4),
        ];
        let compare = |quantity, found: Option<crate::chance::Bracket>| {
            let is_within = matches!(quantity, Quantity::Within(_));
            let is_unbounded =
                !is_within && plain.has_trap(&plain.illegal(), &plain.illegal(), None, None);
            assert_eq!(found.is_none(), is_unbounded, "{context}");
            let Some(found) = found else {
                return *seen.entry("unbounded".into()).or_default() += 1;
            };
            let values = plain.values(quantity);
            let starts = plain
                .states
                .iter()
                .zip(&values)
                .filter(|it| oracle.is_start(it.0, notion.faults))
                .collect::<BTreeMap<_, _>>();
            let worst =
                *if is_within { starts.values().min() } else { starts.values().max() }.unwrap();
            assert_eq!(
                (found.exact, starts[&found.start.states[0]]),
                (Some(Ok(worst.clone())), worst),
                "{quantity:?}, {context}"
            );
            let [low, high] = found.bounds.map(|it| BigRational::from_float(it).unwrap());
            assert!(
                low <= *worst
                    && *worst <= high
                    && found.bounds[1] - found.bounds[0] <= 1e-6 * found.bounds[1],
                "{context}"
            );
        };
        measure(problem, &quantities, Accuracy { precision: 1e-6, exact: true }, compare).unwrap();
    }
    let kinds = [
        "None true",
        "None false",
        "Some(Trap) false",
        "Some(Starvation) false",
        "Some(Nontermination) false",
        "unbounded",
    ];
    assert!(kinds.iter().all(|&it| seen.contains_key(it)), "{seen:?}");
}
