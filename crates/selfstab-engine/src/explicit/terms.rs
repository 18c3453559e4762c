//! A stage's relation within one tile, as a few vector operations.
//!
//! The pairs of bits that the stage relates are covered greedily, first by operations on one
//! word, then by putting one such operation in each lane of a vector. Any relation can be
//! covered, and the regular ones that rules give take few terms.

use selfstab_base::FastMap;

use super::layout::{LANES, Layout};
use crate::transducer::{Stage, Transducer};

pub(super) type Vector = [u64; LANES];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Operation {
    /// The source word, rotated right by the operand.
    Rotate,
    /// All ones if the source word has any bit of the operand.
    Test,
}

/// The source words of a vector's lanes, within a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Load {
    /// Consecutive words, from this one. Masked lanes may lie outside the tile.
    Consecutive(i32),
    /// This word, in every lane.
    Broadcast(i32),
}

/// In each lane, the bits of `mask` that have a successor if the operation sets them.
pub(super) struct Term {
    pub operand: Vector,
    pub mask: Vector,
    pub operation: Operation,
    pub load: Load,
}

/// One lane of a term.
struct Piece {
    lane: usize,
    source: i32,
    operation: Operation,
    operand: u64,
    mask: u64,
}

/// The terms for each vector of a tile.
pub(super) fn terms(layout: &Layout, transducer: &Transducer, stage: Stage) -> Vec<Vec<Term>> {
    let mut pairs = Vec::new();
    list_pairs(layout, transducer, layout.tile_level, stage, (0, 0), &mut pairs);
    let words = |&(from, to): &(u32, u32)| (from / 64, to / 64);
    pairs.sort_unstable_by_key(words);
    let mut pieces: Vec<Vec<Piece>> = Vec::new();
    pieces.resize_with(layout.block_words(layout.tile_level) / LANES, Vec::new);
    for group in pairs.chunk_by(|left, right| words(left) == words(right)) {
        let (word, source) = words(&group[0]);
        let (vector, lane) = (word as usize / LANES, word as usize % LANES);
        let piece = |(operation, operand, mask)| Piece {
            lane,
            source: source as i32,
            operation,
            operand,
            mask,
        };
        pieces[vector].extend(cover_word(group).into_iter().map(piece));
    }
    pieces.into_iter().map(cover_vector).collect()
}

/// Adds the bits of each tuple and successor that go on from the ranks `from` and `to`.
fn list_pairs(
    layout: &Layout,
    transducer: &Transducer,
    level: usize,
    stage: Stage,
    (from, to): (usize, usize),
    pairs: &mut Vec<(u32, u32)>,
) {
    let Some(&width) = layout.widths.get(level) else {
        return pairs.push((layout.tile_bits[from], layout.tile_bits[to]));
    };
    for digit in 0..width {
        for edge in transducer.follow(stage, digit) {
            let ranks = (from * width + digit, to * width + edge.to as usize);
            list_pairs(layout, transducer, level + 1, edge.next, ranks, pairs);
        }
    }
}

/// Operations, with operand and mask, that cover pairs of bits between two words.
fn cover_word(pairs: &[(u32, u32)]) -> Vec<(Operation, u64, u64)> {
    // The uncovered pairs twice over: as masks by rotation, and as masks by source bit.
    let (mut by_rotation, mut by_source) = ([0u64; 64], [0u64; 64]);
    let (mut rotations, mut sources) = (0u64, 0u64);
    for &(from, to) in pairs {
        let (rotation, source) = (to.wrapping_sub(from) % 64, to % 64);
        by_rotation[rotation as usize] |= 1 << (from % 64);
        by_source[source as usize] |= 1 << (from % 64);
        (rotations, sources) = (rotations | 1 << rotation, sources | 1 << source);
    }
    let fullest = |masks: &[u64; 64], used| {
        ones(used).map(|index| (masks[index].count_ones(), index)).max().unwrap_or_default()
    };
    let mut cover = Vec::new();
    loop {
        let (rotated, rotation) = fullest(&by_rotation, rotations);
        if rotated == 0 {
            return cover;
        }
        let mask = by_source[fullest(&by_source, sources).1];
        let tested = ones(sources).filter(|&source| by_source[source] & mask == mask);
        let tested = tested.fold(0u64, |tested, source| tested | 1 << source);
        let mut remove = |bit: usize, source: usize| {
            by_source[source] &= !(1 << bit);
            by_rotation[source.wrapping_sub(bit) % 64] &= !(1 << bit);
        };
        if mask.count_ones() * tested.count_ones() > rotated {
            ones(mask).for_each(|bit| ones(tested).for_each(|source| remove(bit, source)));
            cover.push((Operation::Test, tested, mask));
        } else {
            let mask = std::mem::take(&mut by_rotation[rotation]);
            ones(mask).for_each(|bit| by_source[(bit + rotation) % 64] &= !(1 << bit));
            cover.push((Operation::Rotate, rotation as u64, mask));
        }
    }
}

fn cover_vector(mut pieces: Vec<Piece>) -> Vec<Term> {
    let shapes = |piece: &Piece| {
        [Load::Consecutive(piece.source - piece.lane as i32), Load::Broadcast(piece.source)]
            .map(|load| (piece.operation, load))
    };
    // For each shape of term, how many pieces of each lane would fit it.
    let mut fitting: FastMap<(Operation, Load), [u32; LANES]> = FastMap::default();
    for piece in &pieces {
        shapes(piece).into_iter().for_each(|it| fitting.entry(it).or_default()[piece.lane] += 1);
    }
    let lanes = |counts: &[u32; LANES]| counts.iter().filter(|&&count| count > 0).count();
    let mut terms = Vec::new();
    while !pieces.is_empty()
        && let Some((_, (operation, load))) = fitting.iter().map(|(&it, n)| (lanes(n), it)).max()
    {
        let mut term = Term { operand: [0; LANES], mask: [0; LANES], operation, load };
        pieces.retain(|piece| {
            let fits = term.mask[piece.lane] == 0 && shapes(piece).contains(&(operation, load));
            if fits {
                (term.operand[piece.lane], term.mask[piece.lane]) = (piece.operand, piece.mask);
                shapes(piece)
                    .into_iter()
                    .for_each(|it| fitting.entry(it).or_default()[piece.lane] -= 1);
            }
            !fits
        });
        terms.push(term);
    }
    // Terms of one kind together make the kernel's branches predictable.
    terms.sort_by_key(|term| (term.operation, term.load));
    terms.shrink_to_fit();
    terms
}

/// The positions of the set bits, rising.
fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        position
    })
}
