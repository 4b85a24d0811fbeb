//! Finds a region on the CPU by joining runs, whose time does not depend on how it winds, and which threads can share.

use std::slice;

use fearless_simd::Simd;
use oxpp_base::os::memory;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Location, Plane, Point, Size};
use oxpp_loops::flood::Marks;

use crate::runs::bands::{Bands, LinkedRow};
use crate::runs::words::{WORD, add_with_carry, places};

/// Members are linked.
#[derive(Clone, Copy)]
struct Members<'a>(&'a [Marks]);

impl Members<'_> {
    /// Those whose left neighbour is one.
    #[inline(always)]
    fn beside(self, index: usize) -> u64 {
        self.0[index].members << 1 | self.0.get(index.wrapping_sub(1)).map_or(0, |word| word.members >> 63)
    }
}

impl LinkedRow for Members<'_> {
    #[inline(always)]
    fn starts<S: Simd>(self, _: S, index: usize) -> u64 {
        self.0[index].members & !self.beside(index)
    }

    #[inline(always)]
    fn up<S: Simd>(self, _: S, above: Self, index: usize) -> u64 {
        self.0[index].members & above.0[index].members
    }

    #[inline(always)]
    fn corners<S: Simd>(self, _: S, above: Self, index: usize, wanted: [u64; 2]) -> [u64; 2] {
        [wanted[0] & above.beside(index), wanted[1] & self.beside(index)]
    }
}

/// Reaches the members that are connected to `seed`, which is one. The image has fewer than 2^32 pixels.
pub fn reach_region(words: &mut [Marks], size: Size, seed: Point, diagonal: bool) {
    let (across, token) = (size.width.div_ceil(WORD), Token::current());
    let mut block = memory::with_capacity::<u64>(Bands::bytes(size).div_ceil(size_of::<u64>()));
    // SAFETY: the block is aligned for the bands' words, and is theirs alone.
    let mut bands =
        unsafe { Bands::join(size, block.as_mut_ptr().cast(), diagonal, |y| Members(&words[y * across..][..across])) };
    let (wanted, row_bytes) = (bands.label_at(seed.x, seed.y), across * size_of::<Marks>());
    let (data, step) = (words.as_mut_ptr().cast(), row_bytes as isize);
    let marks = &Plane { data, step, row_bytes, height: size.height, location: Location::Host };
    bands.each_row(size.width * size.height, || {
        move |y, starts: &[u64], labels: &[u32]| {
            // SAFETY: the row lies within `words`, and is this task's alone.
            let row = unsafe { slice::from_raw_parts_mut(marks.row(y).cast::<Marks>(), across) };
            let (mut labels, mut continues) = (labels.iter(), false);
            dispatch!(token, simd => for (word, &starts) in row.iter_mut().zip(starts) {
                let mut chosen = 0;
                for (place, &label) in places(starts).zip(&mut labels) {
                    chosen |= u64::from(label == wanted) << place;
                }
                // A carry clears each chosen run.
                let cleared;
                (cleared, continues) = add_with_carry(word.members, chosen, continues);
                word.reached = word.members & !cleared;
            });
        }
    });
}
