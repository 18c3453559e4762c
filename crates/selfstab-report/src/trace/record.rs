//! A trace in JSON. Reading checks the shape of one; only `verify` checks that it is a run.

use std::borrow::Cow;

use indexmap::IndexMap;
use itertools::{Itertools, izip};
use selfstab_state::{Declaration, Kind, NONE, Protocol};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::channels::ChannelRecord;
use super::copies::CopyRecord;
use super::values::MachineValues;
use super::watched::scalars;
use super::{Layout, Lie, Move, Trace, Watched};
use crate::json::Json;

/// The fields of a trace. Writing borrows them, since a trace can have millions of values.
#[derive(Serialize, Deserialize)]
pub(super) struct TraceRecord<'a, States> {
    variables: Cow<'a, [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    byzantine: Option<Vec<usize>>,
    states: States,
    moves: Vec<Vec<MoveRecord>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<Vec<MachineValues>>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    corrupted: Option<Vec<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cycle_from: Option<usize>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    outcomes: Cow<'a, [Vec<usize>]>,
    shift: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    drift: Option<i64>,
    shifted: Cow<'a, [String]>,
    privileged: Cow<'a, [Vec<usize>]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    surely_privileged: Option<Cow<'a, [Vec<usize>]>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    privileges: Option<Cow<'a, [Vec<u64>]>>,
    legal: Cow<'a, [bool]>,
    reads: Cow<'a, [Vec<usize>]>,
    #[serde(skip_deserializing)]
    round_ends: Vec<usize>,
    /// The variables that hold symbols, each with all that there are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    symbols: Vec<(String, Vec<String>)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    links: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pointers: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    channels: Vec<ChannelRecord>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    copies: Vec<CopyRecord>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    neighbours: Vec<Vec<usize>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    nodes: Vec<String>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    watched: Cow<'a, Watched>,
}

pub(super) type Written<'a> = TraceRecord<'a, StatesOf<'a>>;
type Read = TraceRecord<'static, Vec<Vec<MachineValues>>>;

/// The states of a trace, which are turned into entries one at a time.
pub(super) struct StatesOf<'a>(&'a Trace);

impl Serialize for StatesOf<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.states.iter().map(|state| self.0.layout.entries(state)))
    }
}

/// A state of `protocol`, as a trace has it.
pub fn state_to_json(protocol: &Protocol, state: &[i64]) -> String {
    serde_json::json!(Layout::of(protocol, Vec::new()).entries(state)).to_string()
}

impl Layout {
    /// One for each machine.
    fn entries(&self, state: &[i64]) -> Vec<MachineValues> {
        let of_machine = |machine| {
            let mut entries = self.declarations.iter().enumerate().map(|(variable, it)| {
                let mut values = self
                    .place(machine, variable)
                    .map(|place| MachineValues::new(state[place], it, self.links[place]));
                match it.is_link {
                    true => MachineValues::Several(values.collect()),
                    false => values.next().unwrap_or(MachineValues::None),
                }
            });
            if entries.len() == 1 {
                entries.next().unwrap_or(MachineValues::None)
            } else {
                MachineValues::Several(entries.collect())
            }
        };
        (0..self.machines()).map(of_machine).collect()
    }
}

#[derive(Serialize, Deserialize)]
struct MoveRecord {
    machine: usize,
    rule: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    auxiliary: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    shown: Vec<LieRecord>,
}

#[derive(Serialize, Deserialize)]
struct LieRecord {
    by: usize,
    variable: String,
    value: MachineValues,
}

impl<'a> Written<'a> {
    pub(super) fn new(trace: &'a Trace) -> Self {
        let told = |Lie { liar, variable, value }| {
            let declaration = &trace.layout.declarations[variable];
            let (variable, value) =
                (declaration.name.clone(), MachineValues::new(value, declaration, None));
            LieRecord { by: liar, variable, value }
        };
        let stored = |Move { machine, rule, label, is_auxiliary, shown }| MoveRecord {
            machine,
            rule,
            label,
            auxiliary: is_auxiliary,
            shown: shown.into_iter().map(told).collect(),
        };
        let moves = trace.moves.iter().map(|step| step.iter().cloned().map(stored).collect());
        let Layout { declarations, neighbours, nodes, .. } = &*trace.layout;
        let those = |test: fn(&Declaration) -> bool| declarations.iter().filter(move |it| test(it));
        Self {
            symbols: those(|it| it.kind == Kind::Symbol)
                .map(|it| (it.name.clone(), it.symbols.clone()))
                .collect(),
            channels: declarations.iter().filter_map(ChannelRecord::new).collect(),
            links: those(|it| it.is_link && it.channel.is_none() && it.copy_of.is_none())
                .map(|it| it.name.clone())
                .collect(),
            copies: trace.layout.copy_records(),
            pointers: those(|it| it.is_pointer).map(|it| it.name.clone()).collect(),
            neighbours: neighbours.clone(),
            nodes: nodes.clone(),
            watched: Cow::Borrowed(&trace.watched),
            variables: Cow::from(&trace.variables),
            byzantine: trace.byzantine.clone(),
            surely_privileged: trace.surely_privileged.as_ref().map(Cow::from),
            states: StatesOf(trace),
            moves: moves.collect(),
            origin: trace.origin().map(|it| trace.layout.entries(it)),
            corrupted: trace.origin().map(|_| trace.corrupted()),
            cycle_from: trace.cycle_from().filter(|&it| it > 0),
            outcomes: Cow::from(&trace.outcomes),
            shift: trace.shift,
            drift: trace.drift,
            shifted: Cow::from(&trace.shifted),
            privileged: Cow::from(&trace.privileged),
            privileges: trace.privileges.as_ref().map(Cow::from),
            legal: Cow::from(&trace.legal),
            reads: Cow::from(&trace.reads),
            round_ends: trace.round_ends(),
        }
    }
}

impl Read {
    /// Which variables are Booleans shows in the first values of the first machine that is no liar.
    fn layout(&self) -> Option<Layout> {
        let honest = (0..).find(|machine| !self.byzantine.iter().flatten().contains(machine))?;
        let (state, degree) =
            (self.states.first()?, self.neighbours.get(honest).map_or(1, Vec::len));
        let mut first =
            state.get(honest)?.scalars().into_iter().filter(|value| value.sender().is_none());
        let declared = |name: &String| {
            if let Some(channel) = self.channels.iter().find(|channel| channel.name == *name) {
                return channel.declaration();
            }
            let symbols =
                self.symbols.iter().find(|it| it.0 == *name).map_or(Vec::new(), |it| it.1.clone());
            let (is_link, is_pointer) = (self.links.contains(name), self.pointers.contains(name));
            let kind = match first.nth(if is_link { degree.checked_sub(1)? } else { 0 })? {
                MachineValues::Boolean(_) => Kind::Boolean,
                _ if symbols.is_empty() => Kind::Integer,
                _ => Kind::Symbol,
            };
            Some(Declaration { is_link, is_pointer, ..Declaration::new(name, kind, symbols) })
        };
        let originals = &self.variables[..self.variables.len().checked_sub(self.copies.len())?];
        let mut declarations: Vec<_> = originals.iter().map(declared).collect::<Option<_>>()?;
        for copies in &self.copies {
            let original = declarations.iter().find(|own| own.name == copies.of)?;
            declarations.push(original.of_copies());
        }
        let is_plain = self.neighbours.is_empty() && self.links.is_empty() && self.nodes.is_empty();
        let fits = !declarations.is_empty()
            && (is_plain || self.neighbours.len() == state.len())
            && [0, state.len()].contains(&self.nodes.len())
            && self
                .neighbours
                .iter()
                .all(|own| !own.is_empty() && own.iter().all(|&it| it < state.len()));
        let senders = |machine: usize, channel: usize| {
            if let Some(copies) = channel.checked_sub(originals.len()) {
                let from = self.copies[copies].from.get(machine).into_iter().flatten().copied();
                return from.filter(|&neighbour| neighbour < state.len()).collect();
            }
            let queues = match &state[machine] {
                MachineValues::Several(entries) if self.variables.len() > 1 => entries.get(channel),
                only => Some(only),
            };
            let queues = queues.into_iter().flat_map(MachineValues::scalars);
            queues
                .filter_map(MachineValues::sender)
                .filter(|&sender| sender < state.len())
                .collect()
        };
        fits.then(|| {
            Layout::new(
                declarations,
                state.len(),
                self.neighbours.clone(),
                self.nodes.clone(),
                senders,
            )
        })
    }

    /// The trace, unless the parts do not fit together.
    fn into_trace(self) -> Option<Trace> {
        let layout = self.layout()?;
        let Self {
            variables,
            states,
            moves,
            origin,
            cycle_from,
            outcomes,
            shift,
            drift,
            shifted,
            privileged,
            surely_privileged,
            byzantine,
            privileges,
            legal,
            reads,
            watched,
            ..
        } = self;
        let (machines, columns) =
            (layout.machines(), Vec::from_iter(layout.columns().map(|it| it.0)));
        let movers = moves.iter().flatten().map(|it| &it.machine);
        let fits = [moves.len() + 1, privileged.len(), legal.len()] == [states.len(); 3]
            && privileges.as_ref().is_none_or(|it| it.len() == states.len())
            && surely_privileged.as_ref().is_none_or(|sure| sure.len() == states.len())
            && reads.len() == machines
            && watched.values().all(|entries| {
                entries.len() == states.len()
                    && entries.iter().map(|entry| scalars(entry).len()).all_equal()
            })
            && cycle_from.is_none_or(|it| it < moves.len())
            && movers
                .chain(privileged.iter().chain(&*reads).chain(&byzantine).flatten())
                .chain(moves.iter().flatten().flat_map(|made| &made.shown).map(|lie| &lie.by))
                .all(|&machine| machine < machines);

        let values = |state: Vec<MachineValues>| {
            let scalars = Vec::from_iter(state.iter().flat_map(MachineValues::scalars));
            let values = izip!(&scalars, &columns, layout.owners()).map(|(scalar, it, owner)| {
                let is_liars = byzantine.iter().flatten().contains(&owner);
                scalar
                    .value(it)
                    .or((is_liars && matches!(scalar, MachineValues::None)).then_some(NONE))
            });
            (state.len() == machines && scalars.len() == columns.len())
                .then(|| values.collect::<Option<_>>())?
        };
        let heard = |LieRecord { by, variable, value }| {
            let variable = variables.iter().position(|name| *name == variable)?;
            Some(Lie { liar: by, variable, value: value.value(&layout.declarations[variable])? })
        };
        let restored = |MoveRecord { machine, rule, label, auxiliary, shown }| {
            Some(Move {
                machine,
                rule,
                label,
                is_auxiliary: auxiliary,
                shown: shown.into_iter().map(heard).collect::<Option<_>>()?,
            })
        };
        let states = states.into_iter().map(values).collect::<Option<_>>()?;
        let origin = origin.map_or(Some(None), |it| values(it).map(Some))?;
        let moves = moves
            .into_iter()
            .map(|step| step.into_iter().map(restored).collect())
            .collect::<Option<_>>()?;
        fits.then_some(Trace {
            title: String::new(),
            variables: variables.into_owned(),
            layout: layout.clone().into(),
            states,
            privileged: privileged.into_owned(),
            surely_privileged: surely_privileged.map(Cow::into_owned),
            byzantine,
            privileges: privileges.map(Cow::into_owned),
            legal: legal.into_owned(),
            moves,
            cycle_from: cycle_from.unwrap_or(0),
            origin,
            outcomes: outcomes.into_owned(),
            shift,
            drift,
            shifted: shifted.into_owned(),
            reads: reads.into_owned(),
            watched: watched.into_owned().into(),
        })
    }
}

impl Serialize for Json<Trace> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Written::new(&self.0).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json<Trace> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let trace = Read::deserialize(deserializer)?.into_trace();
        trace
            .map(Json)
            .ok_or_else(|| D::Error::custom("the parts of the trace do not fit together"))
    }
}
