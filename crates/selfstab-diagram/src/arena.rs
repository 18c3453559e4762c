//! The words of the nodes. They never move, so threads read them while others add more.
//!
//! A place is the number of a *segment*, and an offset in it. Each segment is twice as long as the last, up to a limit.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::{Mutex, OnceLock, PoisonError};

use selfstab_base::{Budget, Limit, Reservation};

const OFFSET_BITS: usize = 23;
const SEGMENTS: usize = 1 << (31 - OFFSET_BITS);
const FIRST_SEGMENT: usize = 1 << 12;

pub(crate) const TOO_LARGE: Limit = Limit::Size("a decision diagram outgrew 2³¹ edges");

pub(crate) struct Arena {
    segments: Box<[OnceLock<Box<[AtomicU32]>>; SEGMENTS]>,
    end: Mutex<End>,
}

struct End {
    /// How many segments are in use, and their words together.
    segments: usize,
    words: usize,
    /// The places of the last segment that nobody has been given.
    free: Range<usize>,
    memory: Reservation,
}

impl Arena {
    pub fn new(budget: &Budget) -> Result<Self, Limit> {
        let end = End { segments: 0, words: 0, free: 0..0, memory: budget.reserve(0)? };
        Ok(Self { segments: Box::new([const { OnceLock::new() }; SEGMENTS]), end: end.into() })
    }

    /// The words from `place` to the end of its segment.
    #[inline(always)]
    pub fn from(&self, place: usize) -> &[AtomicU32] {
        let segment = self.segments[(place >> OFFSET_BITS) % SEGMENTS].get();
        &segment.expect("a node's segment was allotted")[place % (1 << OFFSET_BITS)..]
    }

    /// Places for the caller alone: at least `words`, and mostly enough for many such nodes.
    #[cold]
    pub fn allot(&self, words: usize) -> Result<Range<usize>, Limit> {
        let end = &mut *self.end.lock().unwrap_or_else(PoisonError::into_inner);
        if end.free.len() < words {
            let length = (end.words + FIRST_SEGMENT).max(words).min(1 << OFFSET_BITS);
            if end.segments == SEGMENTS || length < words {
                return Err(TOO_LARGE);
            }
            end.memory.resize(((end.words + length) * size_of::<AtomicU32>()) as u64)?;
            _ = self.segments[end.segments].set(zeroed(length)?);
            let first = end.segments << OFFSET_BITS;
            (end.segments, end.words, end.free) =
                (end.segments + 1, end.words + length, first..first + length);
        }
        let first = end.free.start;
        end.free.start += (16 * words).max(FIRST_SEGMENT / 4).min(end.free.len());
        Ok(first..end.free.start)
    }

    /// How many words have been allotted.
    pub fn len(&mut self) -> usize {
        let end = self.end.get_mut().unwrap_or_else(PoisonError::into_inner);
        end.words - end.free.len()
    }
}

/// So many zeros, whose pages the system provides when they are first used.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(length: usize) -> Result<Box<[T]>, Limit> {
    bytemuck::try_zeroed_slice_box(length)
        .map_err(|()| Limit::Size("the system refused memory for a decision diagram"))
}
