//! One cell's work: what it asks, the keys that it is stored under, and how it is computed.
//!
//! Invariant: two cells with one key have the same row, but for the algorithm's name and comments.
//! Keys are stored, so the way in which they are made must never change.

use crate::query::{
    Family, Inquiry, Instance, Question, Recorded, Settings, Tally, Time, TimeRecord, Verdict,
};
use selfstab_base::{Budget, Error, ErrorKind, Fail, Limit};
use selfstab_bounds::Ring;
use selfstab_engine::{Engine, Estimate, Query};
use selfstab_state::{Basis, Demon, Notion, Stabilization, TimeUnit};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Measure, Row};
use crate::sweep::min_k::{Bounds, Candidates, Decided, Members, Settled, is_at_lower_end};
use crate::sweep::results::revisions::{CURRENT, NAMES};
use crate::sweep::results::{Entry, Revisions, digest};

const KEY_BYTES: usize = 16;

/// The units of a cell whose key names none.
const RELEASED_UNITS: [TimeUnit; 3] = [TimeUnit::Steps, TimeUnit::Moves, TimeUnit::Rounds];

/// How many values a preview tries before it calls a cell skipped.
const SAMPLED_VALUES: usize = 10_000;

/// Values of a cell's open parameter that are decided, and the methods that decided them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Known {
    pub decided: Decided,
    pub by: Revisions,
    /// How far surveys of its graphs have come.
    pub tallies: Vec<Tally>,
    /// The times that an earlier attempt has found.
    #[serde(skip)]
    pub times: Option<Box<Time>>,
    /// Whether rounds, which can cost a hundred times more than the rest, are left for later.
    #[serde(skip)]
    pub defers_rounds: bool,
}

/// One combination of the parameters, under one demon.
#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub family: Family,
    pub measure: Measure,
    /// The units of time that it measures.
    pub units: Vec<TimeUnit>,
    pub settings: Settings,
    pub question: Question,
    /// The key of the finished cell.
    pub key: String,
    /// The key of its single values, which does not depend on the range that is searched.
    pub values_key: String,
}

impl Cell {
    pub(super) fn new(
        family: Family,
        measure: Measure,
        units: Vec<TimeUnit>,
        settings: Settings,
    ) -> Result<Self, Error> {
        let algorithm = &family.algorithm;
        let Notion { fairness, stabilization, faults } = settings.notion;
        let stabilization =
            (stabilization != Stabilization::Strong).then(|| format!(";{stabilization}"));
        let notion = [fairness.to_string()]
            .into_iter()
            .chain(stabilization)
            .chain(faults.map(|it| format!(";{it}")));
        let notion: String = notion.collect();
        let table = [
            if algorithm.is_builtin() { algorithm.name() } else { "" },
            measure.name(),
            family.open().unwrap_or_default(),
            &notion,
            settings.engine.name(),
            if settings.symmetry { "symmetry" } else { "" },
            family.canonical(),
        ];
        let fixed = family.stated().map(|(name, value)| format!("{name}={value};"));
        let tied = family.tied().into_iter().map(|(name, text)| format!("{name}:{text};"));
        let names = family.hides_built_in().then(|| format!("names#{NAMES};"));
        let params: String = fixed.chain(tied).chain([family.graphs_key()]).chain(names).collect();
        let values_key =
            digest(&[&digest(&table, KEY_BYTES), settings.demon.name(), &params], KEY_BYTES);
        let mut searched = String::new();
        if measure == Measure::MinK {
            let candidates = Candidates::of(&family)?;
            searched
                .extend(candidates.ranges().iter().map(|(low, high)| format!("{low}..{high};")));
        }
        searched.extend(
            ((measure == Measure::MinK || family.has_many_graphs()) && settings.every)
                .then_some("every;"),
        );
        searched
            .extend(units.iter().filter(|_| units != RELEASED_UNITS).map(|it| format!("{it};")));
        searched += &settings.odds.key();
        let key = digest(&[&values_key, &searched], KEY_BYTES);
        let question = family.question(&settings);
        Ok(Self { family, measure, units, settings, question, key, values_key })
    }

    /// The row, with the methods that it rests on. Each value that is not yet `known` is passed to
    /// `on_decided` as soon as it is, and `on_tally` hears how far a survey of many graphs has come.
    pub(super) fn compute(
        &self,
        known: &Known,
        mut on_decided: impl FnMut(i64, Settled, Revisions),
        on_tally: impl FnMut(Tally) + 'static,
        budget: Budget,
    ) -> Result<(Row, Revisions), Error> {
        let Self { family, settings, .. } = self;
        let mut inquiry = match self.measure {
            Measure::MinK => Inquiry::for_every_member(family, settings, budget),
            _ => Inquiry::new(family, settings, budget),
        };
        inquiry.tallies.clone_from(&known.tallies);
        inquiry.on_tally = Some(Box::new(on_tally));
        let row = match self.measure {
            Measure::MinK => {
                let on_decided = &mut |value, settled, method| {
                    let by = if method == Inquiry::SURVEY {
                        general_methods()
                    } else {
                        Revisions::of([method], CURRENT)
                    };
                    on_decided(value, settled, by);
                };
                let (known, inquiry) = (&known.decided, Ok(&mut inquiry));
                Members::new(family, known, inquiry, on_decided).least(settings).map(Row::MinK)
            }
            Measure::Verdict => {
                family.instance(None).and_then(|it| inquiry.check(&it)).map(Row::Check)
            }
            Measure::Time => (family.instance(None))
                .and_then(|instance| self.time(&mut inquiry, &instance, known))
                .map(|result| Row::Time(result.into())),
            Measure::Witness => inquiry.witness(family).map(Row::Check),
        };
        // The report's algorithms have rings and demons for which nothing is constructed.
        let has_gaps =
            || self.measure == Measure::Witness && family.ring_for_witness(settings).is_ok();
        let row = row.or_else(|error| match (error.kind(), error.limit()) {
            (ErrorKind::Unsupported, _) if has_gaps() => {
                Ok(Row::skipped(self.question.clone(), &error))
            }
            (ErrorKind::Requirement, _) => Ok(Row::skipped(self.question.clone(), &error)),
            (_, Some(limit)) => Ok(Row::untouched(self.question.clone(), limit)),
            _ => Err(error.at(self.question.label())),
        })?;
        let mut by = Revisions::of(inquiry.portfolio.used(), CURRENT);
        by.include(&known.by);
        Ok((row, by))
    }

    fn time(
        &self,
        inquiry: &mut Inquiry,
        instance: &Instance,
        known: &Known,
    ) -> Result<Time, Error> {
        let earlier = known.times.as_deref().filter(|it| it.verdict() == Verdict::Stabilizes);
        let missing = self
            .units
            .iter()
            .copied()
            .filter(|&unit| earlier.is_none_or(|it| it.worst(unit).is_none()));
        let (deferred, units): (Vec<_>, Vec<_>) =
            missing.partition(|&it| known.defers_rounds && it == TimeUnit::Rounds);
        let found = inquiry.time(instance, &units)?;
        let is_cut_short = found.limit().is_none()
            && found.verdict() == Verdict::Stabilizes
            && !deferred.is_empty();
        Ok(match earlier {
            _ if is_cut_short => TimeRecord::joined(found, Err(Limit::Interrupted)),
            Some(earlier) => TimeRecord::joined(earlier.clone(), Ok(found)),
            None => found,
        })
    }

    /// A stored row as it is written today, for the order of its keys.
    pub(super) fn rewritten(&self, row: &RawValue) -> Option<Box<RawValue>> {
        let position = |name: &str| self.family.algorithm.parameters().position(|it| it == name);
        let row = Row::from_raw(self.measure, row).ok()?;
        Some(row.restated(|it| it.params.sort_by_key(|(name, _)| position(name))).ok()?.to_raw())
    }

    /// The row that the `known` values make, when `limit` has kept any search from starting.
    pub(super) fn untouched(&self, known: &Decided, limit: Limit) -> Row {
        let family = &self.family;
        let found = match self.measure {
            Measure::MinK => Members::new(family, known, Err(limit), &mut |_, _, _| ())
                .least(&self.settings)
                .ok()
                .map(Row::MinK),
            Measure::Witness => None,
            Measure::Verdict | Measure::Time => (family.instance(None).err())
                .filter(|error| error.kind() == ErrorKind::Requirement)
                .map(|error| Row::skipped(self.question.clone(), &error)),
        };
        found.unwrap_or_else(|| Row::untouched(self.question.clone(), limit))
    }

    /// Whether every instance of the cell breaks `require`.
    pub(super) fn is_skipped(&self, budget: &Budget) -> bool {
        let is_refused = |value| {
            let instance = self.family.instance(value);
            budget.poll().is_ok() && instance.is_err_and(|it| it.kind() == ErrorKind::Requirement)
        };
        match self.measure {
            Measure::MinK => Candidates::of(&self.family)
                .is_ok_and(|all| all.values().take(SAMPLED_VALUES).map(Some).all(is_refused)),
            _ => is_refused(None),
        }
    }

    /// How the cell's largest instance would be solved; `None` if that breaks `require`.
    pub(super) fn estimate(&self, budget: &Budget) -> Result<Option<Estimate>, Error> {
        let query = match self.measure {
            Measure::Witness => return Ok(Some(CONSTRUCTION)),
            Measure::Time => Query::Worst(TimeUnit::Steps),
            Measure::MinK | Measure::Verdict => Query::Verdict,
        };
        let instance = match self.largest_instance() {
            Err(error) if error.kind() == ErrorKind::Requirement => return Ok(None),
            other => other?,
        };
        Inquiry::new(&self.family, &self.settings, budget.clone())
            .estimate(&instance, query)
            .map(Some)
    }

    /// The line of the results file for one value.
    pub(super) fn value_entry(
        &self,
        value: i64,
        Settled { stabilizes, work }: Settled,
        by: Revisions,
    ) -> Entry {
        let about = self.question.describe();
        Entry::Value { key: self.values_key.clone(), about, value, stabilizes, by: Some(by), work }
    }

    /// The line for a tally of its graphs.
    pub(super) fn tally_entry(&self, tally: Tally) -> Entry {
        Entry::Graphs {
            key: self.values_key.clone(),
            tally: tally.into(),
            by: Some(general_methods()),
        }
    }

    /// The methods that may have had a part in a line which names none.
    pub(super) fn possible_methods(&self) -> Revisions {
        let mut methods = match self.settings.engine {
            Engine::Auto => vec![Engine::Explicit.name(), Engine::Symbolic.name()],
            chosen => vec![chosen.name()],
        };
        if self.settings.engine == Engine::Auto && self.family.is_verbatim() {
            methods.push(Engine::Window.name());
        }
        methods.extend((self.measure == Measure::Witness).then_some(Basis::Construction.name()));
        Revisions::of(methods, &[])
    }

    /// A stored row, under the name and comments that the algorithm has now.
    pub(super) fn adopt(&self, mut row: Row) -> Option<Row> {
        let algorithm = &self.family.algorithm;
        // The reason for skipping a cell quotes the name, and costs nothing to find again.
        if row.is_skipped() && row.question().algorithm != algorithm.name() {
            return None;
        }
        if let Row::MinK(result) = &mut row {
            result.record.paper =
                self.family.ring(&self.settings).ok().flatten().and_then(Bounds::of);
            result.record.at_lower_end = is_at_lower_end(&self.family, result.min_k());
        }
        let checked = self.settings.checked(algorithm);
        match &mut row {
            Row::MinK(result) => result.record.checked = checked,
            Row::Check(result) => result.record_mut().checked = checked,
            Row::Time(result) => result.record_mut().check.checked = checked,
            Row::Blank(_) => {}
        }
        let renamed = row.restated(|question| {
            question.algorithm = algorithm.name().to_owned();
            question
                .network
                .iter_mut()
                .zip(&self.question.network)
                .for_each(|(stored, asked)| stored.restate(asked));
            question.protocol = question.protocol.take().map(|_| algorithm.source().to_owned());
        });
        renamed.ok()
    }

    /// For a scan, the instance at the end of its range, or at the report's bound if that is less.
    fn largest_instance(&self) -> Result<Instance, Error> {
        if self.measure != Measure::MinK {
            return self.family.instance(None);
        }
        let candidates = Candidates::of(&self.family)?;
        let ranges = candidates.ranges();
        let (first, last) = (ranges[0].0, ranges[ranges.len() - 1].1);
        // The distributed demon's bound holds for every demon. Where the report has none, that
        // of the next ring is guess enough.
        let next =
            |it: Ring| Ring { n: it.n.max(3), l: it.l.max(2), demon: Demon::Distributed, ..it };
        let ring = self.family.ring(&self.settings).ok().flatten();
        let bound = ring
            .and_then(|ring| Bounds::of(ring).or_else(|| Bounds::of(next(ring))))
            .map(|it| it.upper);
        let proved = || {
            Inquiry::for_every_member(&self.family, &self.settings, Budget::default())
                .portfolio
                .stable_from()
        };
        let bound = bound.or_else(|| (last == i64::MAX).then(|| proved().unwrap_or(first)));
        self.family.instance(Some(bound.map_or(last, |it| it.clamp(first, last))))
    }
}

fn general_methods() -> Revisions {
    Revisions::of([Engine::Explicit.name(), Engine::Symbolic.name()], CURRENT)
}

const CONSTRUCTION: Estimate = Estimate {
    engine: "construction",
    is_specialised: false,
    explicit_memory: None,
    may_sweep: false,
};
