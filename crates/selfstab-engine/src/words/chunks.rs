//! Arrays with a bit for each state, in chunks of several words.

use num_bigint::BigUint;

/// So many words are skipped together where they are empty.
pub(super) const CHUNK: usize = 8;

pub(super) type Chunk = [u64; CHUNK];

pub(super) const BITS: usize = 64 * CHUNK;

#[inline]
pub(super) fn meet(one: &Chunk, other: &Chunk, op: impl Fn(u64, u64) -> u64) -> Chunk {
    std::array::from_fn(|word| op(one[word], other[word]))
}

#[inline]
pub(super) fn is_empty(chunk: &Chunk) -> bool {
    chunk.iter().fold(0, |any, word| any | word) == 0
}

#[inline]
pub(super) fn has(chunks: &[Chunk], bit: usize) -> bool {
    chunks.as_flattened()[bit / 64] >> (bit % 64) & 1 == 1
}

/// The positions of the bits of `words`, rising.
#[inline]
pub(super) fn members(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| {
        let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        rests
            .take_while(|&rest| rest != 0)
            .map(move |rest| 64 * index + rest.trailing_zeros() as usize)
    })
}

pub(super) fn count(chunks: &[Chunk]) -> BigUint {
    chunks.as_flattened().iter().map(|it| u64::from(it.count_ones())).sum::<u64>().into()
}

pub(super) fn first_bit(chunks: &[Chunk]) -> Option<usize> {
    let (index, word) = chunks.as_flattened().iter().enumerate().find(|it| *it.1 != 0)?;
    Some(64 * index + word.trailing_zeros() as usize)
}

/// A set of machines.
pub(crate) type MoverMask = u32;

/// The steps of some movers that add one amount to the number of a state.
#[derive(Clone)]
pub(super) struct Group {
    pub movers: MoverMask,
    pub by: isize,
    /// The chunks of states that have such a step, each after its index, rising.
    pub from: Vec<(usize, Chunk)>,
}

impl Group {
    pub fn has(&self, state: usize) -> bool {
        let place = self.from.binary_search_by_key(&(state / BITS), |&(chunk, _)| chunk);
        place.is_ok_and(|place| has(&[self.from[place].1], state % BITS))
    }
}
