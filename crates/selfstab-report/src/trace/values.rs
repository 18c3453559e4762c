//! The values of a state, as JSON has them.

use selfstab_state::{Declaration, Kind, NONE};
use serde::{Deserialize, Serialize};

/// A value, or the values of a machine that has several.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum MachineValues {
    Integer(i64),
    Boolean(bool),
    Symbol(Box<str>),
    Several(Box<[MachineValues]>),
    Queue(Box<QueueRecord>),
    None,
}

/// The contents of a queue.
#[derive(Serialize, Deserialize)]
pub(super) struct QueueRecord {
    from: usize,
    /// The values of each, from the front.
    messages: Vec<Vec<MachineValues>>,
}

impl MachineValues {
    /// A `value` of a variable that is for this `link`.
    pub fn new(value: i64, declaration: &Declaration, link: Option<usize>) -> Self {
        if let Some((channel, from)) = declaration.channel.as_ref().zip(link) {
            let message = |message| {
                let values = channel.values(message).into_iter().zip(&channel.fields);
                values.map(|(value, (field, _))| Self::new(value, field, None)).collect()
            };
            let messages = channel.queue.messages(value).into_iter().map(message).collect();
            return Self::Queue(Box::new(QueueRecord { from, messages }));
        }
        match declaration.kind {
            _ if value == NONE => Self::None,
            Kind::Integer => Self::Integer(value),
            Kind::Boolean => Self::Boolean(value != 0),
            Kind::Symbol | Kind::Queue => Self::Symbol(declaration.show(value).into()),
        }
    }

    pub fn scalars(&self) -> Vec<&Self> {
        match self {
            Self::Several(entries) => entries.iter().flat_map(Self::scalars).collect(),
            scalar => vec![scalar],
        }
    }

    /// The machine that sends on it, if it is a queue.
    pub fn sender(&self) -> Option<usize> {
        if let Self::Queue(queue) = self { Some(queue.from) } else { None }
    }

    /// The value, if it is a scalar of the kind of `declaration`.
    pub fn value(&self, declaration: &Declaration) -> Option<i64> {
        match (self, declaration.kind) {
            (Self::Integer(value), Kind::Integer) => Some(*value),
            (Self::Boolean(value), Kind::Boolean) => Some((*value).into()),
            (Self::Symbol(name), Kind::Symbol) => declaration.read(name),
            (Self::Queue(queue), Kind::Queue) => {
                declaration.read(&serde_json::to_string(queue).ok()?)
            }
            (Self::None, Kind::Integer | Kind::Symbol) => Some(NONE),
            _ => None,
        }
    }
}
