//! The hash maps of the searches. This is the only file that names `fxhash`, which is
//! unmaintained (RUSTSEC-2025-0057), so replacing it is a change to this file alone.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

/// A fast map for keys that a search makes itself. Its order is the same on every run.
pub type FastMap<K, V> = HashMap<K, V, BuildFastHasher>;

/// The set that goes with [`FastMap`].
pub type FastSet<K> = HashSet<K, BuildFastHasher>;

/// Their hasher, for the collections of other crates.
pub type BuildFastHasher = BuildHasherDefault<MixedHasher>;

/// Spreads every bit of `word` over the low bits, which are the ones that pick a bucket.
#[inline]
pub fn mix(word: u64) -> u64 {
    let product = (word ^ (word >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    product ^ (product >> 32)
}

/// Fx with a final mix: alone, it sends packed keys that share their low bits to one bucket.
#[derive(Default)]
pub struct MixedHasher(fxhash::FxHasher64);

impl Hasher for MixedHasher {
    #[inline]
    fn finish(&self) -> u64 {
        mix(self.0.finish())
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.0.write_u32(word);
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0.write_u64(word);
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.0.write_usize(word);
    }
}
