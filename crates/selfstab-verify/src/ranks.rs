//! A list of ranks as it is stored: a plain array where people can read it, packed where not.

use std::fmt;
use std::io::Read;

use selfstab_base::{Budget, Limit};
use serde::de::value::SeqAccessDeserializer;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::VerifyError;
use crate::error::ensure;
use crate::packing::{self, damaged};

/// Longer lists are packed.
const PLAIN_UP_TO: usize = 50_000;

/// Ranks between two looks at the budget.
const CHUNK: usize = 1 << 16;

/// One rank for each state of some space, in its order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Ranks {
    /// The numbers.
    Plain(Vec<u32>),
    /// The numbers in unsigned LEB128, compressed with zlib, in Base64.
    Packed(String),
}

impl Ranks {
    /// The stored form of `ranks`.
    pub fn new(ranks: &[u32], budget: &Budget) -> Result<Self, Limit> {
        if ranks.len() <= PLAIN_UP_TO {
            return Ok(Self::Plain(ranks.to_vec()));
        }
        Self::packed(ranks, budget)
    }

    /// The packed form of `ranks`, however few they are.
    pub fn packed(ranks: &[u32], budget: &Budget) -> Result<Self, Limit> {
        let leb128 = |chunk: &[u32]| {
            let mut bytes = Vec::new();
            for mut rank in chunk.iter().copied() {
                while rank >= 0x80 {
                    bytes.push(rank as u8 | 0x80);
                    rank >>= 7;
                }
                bytes.push(rank as u8);
            }
            bytes
        };
        packing::pack(ranks.chunks(CHUNK).map(leb128), budget).map(Self::Packed)
    }

    /// The ranks, which must be `count` in all. Packed ones are never unpacked past that.
    pub(crate) fn unpack(&self, count: usize, budget: &Budget) -> Result<Vec<u32>, VerifyError> {
        let ranks = match self {
            Self::Plain(ranks) => ranks.clone(),
            Self::Packed(text) => unpack(text, count, budget)?,
        };
        ensure(ranks.len() == count, || {
            format!("there are {} ranks for {count} states", ranks.len())
        })?;
        Ok(ranks)
    }
}

fn unpack(text: &str, count: usize, budget: &Budget) -> Result<Vec<u32>, VerifyError> {
    let mut ranks = Vec::with_capacity(count);
    let (mut rank, mut bits) = (0u64, 0);
    for byte in packing::unpack(text)?.bytes() {
        let byte = byte.map_err(damaged)?;
        ensure(ranks.len() < count, || format!("there are more ranks than the {count} states"))?;
        rank |= u64::from(byte & 0x7f) << bits;
        bits += 7;
        if bits > 35 || rank > u64::from(u32::MAX) {
            return Err(damaged("a rank has more than 32 bits"));
        }
        if byte < 0x80 {
            ranks.push(rank as u32);
            (rank, bits) = (0, 0);
            if ranks.len() % CHUNK == 0 {
                budget.poll()?;
            }
        }
    }
    Ok(ranks)
}

/// By hand, so that a wrong entry is reported with its place in the file.
impl<'de> Deserialize<'de> for Ranks {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct EitherForm;
        impl<'de> Visitor<'de> for EitherForm {
            type Value = Ranks;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("ranks, as an array of numbers or as packed text")
            }

            fn visit_str<E>(self, text: &str) -> Result<Ranks, E> {
                Ok(Ranks::Packed(text.to_owned()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, entries: A) -> Result<Ranks, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(entries)).map(Ranks::Plain)
            }
        }
        deserializer.deserialize_any(EitherForm)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn packed() -> (Vec<u32>, String) {
        let ranks: Vec<u32> = (0..60_000).map(|index| u32::MAX >> (index % 32)).collect();
        match Ranks::new(&ranks, &Budget::default()).unwrap() {
            Ranks::Packed(text) => (ranks, text),
            Ranks::Plain(_) => panic!("a long list is packed"),
        }
    }

    fn refusal(text: &str, count: usize) -> String {
        Ranks::Packed(text.to_owned()).unpack(count, &Budget::default()).unwrap_err().to_string()
    }

    #[test]
    fn packing_keeps_every_rank() {
        let (ranks, text) = packed();
        assert_eq!(Ranks::Packed(text).unpack(ranks.len(), &Budget::default()), Ok(ranks));
    }

    #[test]
    fn the_count_must_be_exact() {
        let (_, text) = packed();
        assert_eq!(refusal(&text, 10), "there are more ranks than the 10 states");
        assert_eq!(refusal(&text, 60_001), "there are 60000 ranks for 60001 states");
    }

    #[test]
    fn damage_is_refused() {
        let (_, text) = packed();
        assert!(refusal("not Base64!", 1).contains("damaged"));
        assert!(refusal("AAAA", 1).contains("damaged"));
        assert!(refusal(&text[..text.len() / 8 * 4], 60_000).contains("ranks"));
        for bytes in [&[0xff, 0xff, 0xff, 0xff, 0x1f][..], &[0x80; 20]] {
            let text = packing::pack([bytes], &Budget::default()).unwrap();
            assert!(refusal(&text, 1).contains("more than 32 bits"));
        }
    }
}
