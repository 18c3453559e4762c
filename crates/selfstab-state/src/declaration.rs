//! The names and types of variables, and how a file writes their values.

use itertools::Itertools;

use crate::{Domain, NONE, Queue};

/// What text has in place of a liar's value.
pub const NO_VALUE: &str = "-";

/// The type of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A whole number.
    Integer,
    /// False or true, stored as 0 or 1.
    Boolean,
    /// A name from an `enum` line, stored as its position among them all.
    Symbol,
    /// The contents of a queue of a [`Channel`], stored as their number.
    Queue,
}

/// What the variables of one name have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Declaration {
    /// Their name.
    pub name: String,
    /// How their values are shown.
    pub kind: Kind,
    /// Whether they are never written.
    pub constant: bool,
    /// Whether neighbours may write them too.
    pub is_shared: bool,
    /// Whether they are for claims alone. They may be assigned from any variables, and no guard, weight
    /// or other variable depends on them.
    pub is_ghost: bool,
    /// The names of the values 0, 1, and so on, if they are symbols.
    pub symbols: Vec<String>,
    /// Whether a machine has one for each neighbour.
    pub is_link: bool,
    /// Whether their values are used as indices of machines.
    pub is_pointer: bool,
    /// What they hold, if they are queues. Each is a shared link variable of its receiver.
    pub channel: Option<Channel>,
    /// The declaration of their originals, if they are [copies](crate::Protocol::with_copies).
    pub copy_of: Option<Box<Self>>,
}

impl Declaration {
    /// That of plain variables: one for each machine, which it alone writes.
    pub fn new(name: &str, kind: Kind, symbols: Vec<String>) -> Self {
        let name = name.to_owned();
        Self {
            name,
            kind,
            symbols,
            constant: false,
            is_shared: false,
            is_ghost: false,
            is_link: false,
            is_pointer: false,
            channel: None,
            copy_of: None,
        }
    }

    /// The name of that of `owner`, for this `link`. A queue is named by its sender first, and a copy by its original.
    pub fn name_at(&self, owner: usize, link: Option<usize>) -> String {
        if let Some((original, neighbour)) = self.copy_of.as_ref().zip(link) {
            return format!(
                "{}@{owner}",
                original.name_at(neighbour, original.is_link.then_some(owner))
            );
        }
        match link {
            Some(sender) if self.kind == Kind::Queue => format!("{}[{sender},{owner}]", self.name),
            Some(link) => format!("{}[{owner},{link}]", self.name),
            None => format!("{}[{owner}]", self.name),
        }
    }

    /// Whether a fault can change them.
    pub fn is_corruptible(&self) -> bool {
        !self.constant && !self.is_ghost
    }

    /// `value`, as a file would write it.
    pub fn show(&self, value: i64) -> String {
        if let Some(channel) = &self.channel {
            return channel.show(value);
        }
        match self.kind {
            _ if value == NONE => "none".to_owned(),
            Kind::Boolean => (value != 0).to_string(),
            _ => self.symbols.get(value as usize).cloned().unwrap_or_else(|| value.to_string()),
        }
    }

    /// The value that a file would write as `word`.
    pub fn read(&self, word: &str) -> Option<i64> {
        if let Some(channel) = &self.channel {
            return channel.read(word);
        }
        let symbol = self.symbols.iter().position(|it| it == word).map(|it| it as i64);
        symbol.or(match &*word.to_lowercase().replace('−', "-") {
            "none" | "null" => Some(NONE),
            _ if self.kind == Kind::Symbol => None,
            "false" => Some(0),
            "true" => Some(1),
            digits => digits.parse().ok(),
        })
    }

    /// `domain`, as a file would write it.
    pub fn show_all(&self, domain: &Domain) -> String {
        match self.kind {
            Kind::Symbol => format!("{{{}}}", domain.values().map(|it| self.show(it)).format(", ")),
            _ => domain.to_string(),
        }
    }
}

/// The messages of one channel, and the queues that hold them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Channel {
    /// Each field of a message, with its values. A message is numbered by their positions, the first most significant.
    pub fields: Vec<(Declaration, Domain)>,
    /// What its queues can hold.
    pub queue: Queue,
}

impl Channel {
    /// One for messages of these `fields`, unless that passes a limit of [`Queue`].
    pub fn new(
        fields: Vec<(Declaration, Domain)>,
        capacity: u64,
        is_unordered: bool,
    ) -> Option<Self> {
        let messages = fields.iter().map(|(_, domain)| domain.size()).fold(1, u64::saturating_mul);
        Some(Self { fields, queue: Queue::new(messages, capacity, is_unordered)? })
    }

    /// What one more in the position of this `field` adds to the number of a message.
    pub fn unit(&self, field: usize) -> u64 {
        self.fields[field + 1..].iter().map(|(_, domain)| domain.size()).product()
    }

    /// The value of each field of the message with this number.
    pub fn values(&self, message: i64) -> Vec<i64> {
        let value = |(field, (_, domain)): (usize, &(Declaration, Domain))| {
            domain.value(message as u64 / self.unit(field) % domain.size())
        };
        self.fields.iter().enumerate().map(value).collect()
    }

    /// The messages of some `contents`, from the front, such as `<3,1>` or `<(Ask,3),(Ack,1)>`.
    fn show(&self, contents: i64) -> String {
        let messages = self.queue.messages(contents).into_iter().map(|message| {
            let fields = self.fields.iter().zip(self.values(message));
            let values = fields.map(|((field, _), value)| field.show(value)).join(",");
            if self.fields.len() == 1 { values } else { format!("({values})") }
        });
        format!("<{}>", messages.format(","))
    }

    /// The contents that are shown as `text`, or whose JSON that is: an object with a list of lists of values.
    fn read(&self, text: &str) -> Option<i64> {
        let list = match text.strip_prefix('{') {
            Some(object) => object.split_once('[')?.1.rsplit_once(']')?.0,
            None => text.strip_prefix('<')?.strip_suffix('>')?,
        };
        let words =
            list.split(|letter: char| letter.is_whitespace() || ",;/$()[]\"'\\".contains(letter));
        let (mut words, width) = (words.filter(|word| !word.is_empty()), self.fields.len());
        let count = match list.matches(['(', '[']).count() {
            0 if width == 1 => words.clone().count(),
            bracketed => bracketed,
        };
        let mut message = || {
            self.fields.iter().try_fold(0, |number, (field, domain)| {
                Some(number * domain.size() + domain.index_of(field.read(words.next()?)?)?)
            })
        };
        let messages: Vec<i64> =
            (0..count).map(|_| Some(message()? as i64)).collect::<Option<_>>()?;
        (words.next().is_none() && count <= self.queue.capacity())
            .then(|| self.queue.number(&messages))
    }
}
