//! What the JSON of a trace says of a channel, which is all that is needed to read its queues back.

use selfstab_state::{Channel, Declaration, Domain, Kind};
use serde::{Deserialize, Serialize};

use super::values::MachineValues;

#[derive(Serialize, Deserialize)]
pub(super) struct ChannelRecord {
    pub name: String,
    fields: Vec<FieldRecord>,
    capacity: usize,
    unordered: bool,
}

#[derive(Serialize, Deserialize)]
struct FieldRecord {
    name: String,
    values: Vec<MachineValues>,
    /// All that there are, if it holds symbols.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    symbols: Vec<String>,
}

impl ChannelRecord {
    /// That of `declaration`, if it is of a channel.
    pub fn new(declaration: &Declaration) -> Option<Self> {
        let Channel { fields, queue } = declaration.channel.as_ref()?;
        let fields = fields.iter().map(|(field, domain)| FieldRecord {
            name: field.name.clone(),
            values: domain.values().map(|value| MachineValues::new(value, field, None)).collect(),
            symbols: field.symbols.clone(),
        });
        let (name, fields) = (declaration.name.clone(), fields.collect());
        Some(Self { name, fields, capacity: queue.capacity(), unordered: queue.is_unordered() })
    }

    /// The declaration that it was made from, unless there can be none.
    pub fn declaration(&self) -> Option<Declaration> {
        let field = |FieldRecord { name, values, symbols }: &FieldRecord| {
            let kind = match values.first()? {
                MachineValues::Boolean(_) => Kind::Boolean,
                _ if symbols.is_empty() => Kind::Integer,
                _ => Kind::Symbol,
            };
            let field = Declaration::new(name, kind, symbols.clone());
            let values = values.iter().map(|value| value.value(&field)).collect::<Option<_>>()?;
            Some((field, Domain::set(values)?))
        };
        let fields = self.fields.iter().map(field).collect::<Option<_>>()?;
        let channel = Some(Channel::new(fields, self.capacity as u64, self.unordered)?);
        Some(Declaration {
            is_link: true,
            channel,
            ..Declaration::new(&self.name, Kind::Queue, Vec::new())
        })
    }
}
