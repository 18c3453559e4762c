//! States as a few words, with some bits for the position of each value in its domain.

use itertools::Itertools;
use selfstab_state::{Protocol, State};

/// Some bits of one word.
#[derive(Clone, Copy, Default)]
pub(super) struct Field {
    word: usize,
    shift: u32,
    /// As many low bits as it has.
    mask: u64,
}

impl Field {
    #[inline]
    pub fn get(self, key: &[u64]) -> u64 {
        key[self.word] >> self.shift & self.mask
    }

    /// Flips these `bits` of the field. So it writes a value into an empty field, and erases it again.
    #[inline]
    pub fn toggle(self, key: &mut [u64], bits: u64) {
        key[self.word] ^= bits << self.shift;
    }

    #[inline]
    pub fn set(self, key: &mut [u64], value: u64) {
        self.toggle(key, self.get(key) ^ value);
    }

    /// Its bits, in their place within its word.
    pub fn bits(self) -> u64 {
        self.mask << self.shift
    }
}

/// Where each variable lies in a *key*, which is a packed state. Keys compare as their values do in `order`.
#[derive(Clone)]
pub(super) struct Packing<'a> {
    pub protocol: &'a Protocol,
    /// How many a key has.
    pub words: usize,
    /// The variables, machine by machine.
    pub order: Vec<usize>,
    /// That of each variable.
    pub fields: Vec<Field>,
    /// For each machine, that of all its variables together, if they fit in a word.
    pub machines: Vec<Option<Field>>,
}

impl<'a> Packing<'a> {
    pub fn new(protocol: &'a Protocol) -> Self {
        let variables = protocol.variables();
        let bits =
            |&variable: &usize| u64::BITS - (protocol.domain(variable).size() - 1).leading_zeros();
        let field = |word, shift: u32, bits: u32| Field {
            word,
            shift: shift % 64,
            mask: ((1_u128 << bits) - 1) as u64,
        };
        let (mut order, mut fields, mut machines) =
            (Vec::new(), vec![Field::default(); variables.len()], Vec::new());
        let (mut word, mut free) = (0, u64::BITS);
        for machine in protocol.machines() {
            let all: u32 = machine.owns.iter().map(bits).sum();
            if all > free && free < u64::BITS {
                (word, free) = (word + 1, u64::BITS);
            }
            machines.push(free.checked_sub(all).map(|shift| field(word, shift, all)));
            for variable in machine
                .owns
                .iter()
                .sorted_by_key(|&&own| (variables[own].declaration, variables[own].link))
            {
                if bits(variable) > free {
                    (word, free) = (word + 1, u64::BITS);
                }
                free -= bits(variable);
                fields[*variable] = field(word, free, bits(variable));
                order.push(*variable);
            }
        }
        Self { protocol, words: word + 1, order, fields, machines }
    }

    pub fn state(&self, key: &[u64]) -> State {
        self.protocol
            .domains()
            .zip(&self.fields)
            .map(|(domain, field)| domain.value(field.get(key)))
            .collect()
    }

    pub fn key(&self, state: &[i64]) -> Vec<u64> {
        let mut key = vec![0; self.words];
        for ((domain, field), &value) in self.protocol.domains().zip(&self.fields).zip(state) {
            field.toggle(&mut key, domain.index_of(value).unwrap_or(0));
        }
        key
    }
}
