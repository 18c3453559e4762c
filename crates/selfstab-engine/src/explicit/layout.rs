//! Where each tuple's bit is.
//!
//! The first digits pick a *slab*, a separate allocation that fits a core's cache. The middle
//! ones pick a *tile* within it, so that changing one of them moves whole words. The last ones
//! pick a bit of the tile, whose words are a whole number of vectors.

use selfstab_state::encoding::digits;

use super::Bits;
use crate::Thresholds;

/// The words in one vector.
pub(super) const LANES: usize = 8;
/// A tile of fewer words leaves so much of its vector unused that it takes in the next digit too.
/// A wide digit makes for many terms, so there more waste is put up with.
fn min_tile_words(next_width: usize) -> usize {
    if next_width <= 64 { 6 } else { 4 }
}

pub(crate) struct Layout {
    pub(super) widths: Vec<usize>,
    /// The first level within a slab.
    pub(super) slab_level: usize,
    /// The first level within a tile.
    pub(super) tile_level: usize,
    /// For each level from `slab_level` to `tile_level`, the words that the digits from it on take.
    block_words: Vec<usize>,
    /// The bit within a tile of each of its tuples, in their order.
    pub(super) tile_bits: Vec<u32>,
}

impl Layout {
    pub fn new(widths: Vec<usize>, thresholds: &Thresholds) -> Self {
        // As many of the last digits as fit share a word. The one before them fills it up, and
        // goes on into further words; more digits are taken while the words are too few.
        let mut tile_level = widths.len();
        let mut tile_bits = vec![0u32];
        let mut words = 1;
        while tile_level > 0 && words < min_tile_words(widths[tile_level - 1]) {
            tile_level -= 1;
            let (width, inner) = (widths[tile_level], tile_bits.len());
            let per_word = if words == 1 { 64 / inner } else { 1 };
            let base =
                |digit: usize| (digit / per_word * words * 64 + digit % per_word * inner) as u32;
            let digits = 0..width;
            tile_bits =
                digits.flat_map(|it| tile_bits.iter().map(move |bit| base(it) + bit)).collect();
            words *= width.div_ceil(per_word);
        }

        let mut block_words = vec![0; widths.len() + 1];
        block_words[tile_level] = words.next_multiple_of(LANES);
        let mut slab_level = tile_level;
        while slab_level > 0
            && block_words[slab_level] * widths[slab_level - 1] <= thresholds.slab_words
        {
            block_words[slab_level - 1] = block_words[slab_level] * widths[slab_level - 1];
            slab_level -= 1;
        }
        Self { widths, slab_level, tile_level, block_words, tile_bits }
    }

    #[inline]
    pub(super) fn block_words(&self, level: usize) -> usize {
        self.block_words[level]
    }

    pub(super) fn slab_words(&self) -> usize {
        self.block_words[self.slab_level]
    }

    /// The number of slabs, saturating.
    pub(super) fn slabs(&self) -> u64 {
        let head = &self.widths[..self.slab_level];
        head.iter().fold(1, |slabs: u64, &width| slabs.saturating_mul(width as u64))
    }

    /// The most that `slabs` slabs take, with their bookkeeping, saturating.
    pub(super) fn bytes(&self, slabs: u64) -> u64 {
        slabs.saturating_mul(8 * self.slab_words() as u64 + 128)
    }

    /// The most that one set takes, saturating.
    pub fn set_bytes(&self) -> u64 {
        self.bytes(self.slabs())
    }

    fn tuples_per_slab(&self) -> u64 {
        self.widths[self.slab_level..].iter().map(|&width| width as u64).product()
    }

    /// The slab and the bit of the tuple that is `rank`th in lexicographic order.
    pub(super) fn locate(&self, rank: u64) -> (usize, usize) {
        let (slab, within) =
            (rank / self.tuples_per_slab(), (rank % self.tuples_per_slab()) as usize);
        let (tile, within) = (within / self.tile_bits.len(), within % self.tile_bits.len());
        let tile_start = tile * self.block_words[self.tile_level] * 64;
        (slab as usize, tile_start + self.tile_bits[within] as usize)
    }

    /// The tuple at a bit that [`Self::locate`] can give.
    pub(super) fn tuple(&self, slab: usize, bit: usize) -> Vec<u32> {
        let tile_size = self.block_words[self.tile_level] * 64;
        let within = self.tile_bits.partition_point(|&other| (other as usize) < bit % tile_size);
        let within = bit / tile_size * self.tile_bits.len() + within;
        digits(slab as u64 * self.tuples_per_slab() + within as u64, &self.widths)
    }

    /// Tells `visit`, for each tuple in their order, whether it is in `set`.
    pub(super) fn for_each_tuple(&self, set: &Bits, mut visit: impl FnMut(bool)) {
        let none = vec![0; self.slab_words()];
        for slab in &set.slabs {
            let words = slab.as_ref().map_or(&none[..], |it| it.as_raw_slice());
            for tile in words.chunks(self.block_words[self.tile_level]) {
                self.tile_bits
                    .iter()
                    .for_each(|it| visit(tile[*it as usize / 64] >> (it % 64) & 1 == 1));
            }
        }
    }

    /// The digits that all tuples of a slab begin with.
    pub(super) fn prefix(&self, slab: usize) -> Vec<u32> {
        digits(slab as u64, &self.widths[..self.slab_level])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tuple_has_a_bit_of_its_own() {
        for widths in
            [vec![1, 27, 27, 27], vec![3; 9], vec![2, 100, 70], vec![5, 1, 64, 1], vec![1]]
        {
            let layout = Layout::new(widths.clone(), Thresholds::TINY);
            for rank in 0..widths.iter().product::<usize>() as u64 {
                let (slab, bit) = layout.locate(rank);
                assert!(bit < 64 * layout.slab_words());
                assert_eq!(layout.tuple(slab, bit), digits(rank, &widths));
            }
        }
    }

    #[test]
    fn a_large_ring_takes_under_four_bits_an_orbit() {
        for k in 2..=300usize {
            let gaps = 1 + 30 / k.ilog2();
            let orbits = (k as u64).pow(gaps);
            let widths = [vec![1], vec![k; gaps as usize]].concat();
            assert!(8 * Layout::new(widths, Thresholds::USUAL).set_bytes() < 4 * orbits, "k = {k}");
        }
    }
}
