//! Labels a mask's regions on the CPU. The mask becomes bits first, and its zeros then cost next to nothing.

use std::mem::MaybeUninit;
use std::slice;

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Plane, Size};

use super::cpu::Writer;
use crate::bands::{bits_of, each_band};
use crate::runs::bands::{Bands, LinkedRow};
use crate::runs::words::{WORD, spread_over_runs, word_at};
use crate::runs::{product, split_into_parts};

/// A row's nonzero pixels.
#[derive(Clone, Copy)]
struct Members<'a>(&'a [u64]);

impl Members<'_> {
    /// The pixels whose left neighbour is one.
    #[inline(always)]
    fn after(self, index: usize) -> u64 {
        self.0[index] << 1 | self.0.get(index.wrapping_sub(1)).map_or(0, |word| word >> 63)
    }
}

impl LinkedRow for Members<'_> {
    /// Zeros belong to the run before them, and those that start a row are a run that nothing touches.
    #[inline(always)]
    fn starts<S: Simd>(self, _: S, index: usize) -> u64 {
        self.0[index] & !self.after(index) | u64::from(index == 0)
    }

    #[inline(always)]
    fn up<S: Simd>(self, _: S, above: Self, index: usize) -> u64 {
        self.0[index] & above.0[index]
    }

    #[inline(always)]
    fn corners<S: Simd>(self, _: S, above: Self, index: usize, wanted: [u64; 2]) -> [u64; 2] {
        [wanted[0] & self.0[index] & above.after(index), wanted[1] & above.0[index] & self.after(index)]
    }
}

/// The bytes of the bands and of the bits.
pub fn parts(size: Size) -> [usize; 2] {
    [Bands::bytes(size), product([size.width.div_ceil(WORD), size.height, size_of::<u64>()])]
}

/// # Safety
/// `src` must be readable bytes, and `dst` writable `u32`s of the same size, with fewer than 2^32 pixels. `memory` must
/// be aligned and hold the [`parts`].
pub unsafe fn label_mask(src: &Plane, dst: &Plane, memory: *mut u8, diagonal: bool) {
    let (size, token) = (src.size(1), Token::current());
    let ([for_bands, data], across) = (split_into_parts(memory, parts(size)), size.width.div_ceil(WORD));
    let bits = &Plane { data, step: 8 * across as isize, row_bytes: 8 * across, ..*src };
    each_band(size, 1, &|rows| {
        dispatch!(token, simd => for y in rows {
            // SAFETY: the source is readable, and this row of bits is this task's alone.
            let (pixels, words) = unsafe {
                (slice::from_raw_parts(src.row(y), size.width), slice::from_raw_parts_mut(bits.row(y).cast::<u64>(), across))
            };
            for (index, word) in words.iter_mut().enumerate() {
                *word = !bits_of(simd, word_at(pixels, (index * WORD) as isize, &mut MaybeUninit::uninit()), 0);
            }
        });
    });
    // SAFETY: the bits are filled, and nothing writes them any more.
    let members = |y: usize| Members(unsafe { slice::from_raw_parts(bits.row(y).cast(), across) });
    // SAFETY: that part of the memory is for the bands.
    let (bands, bytes) = (unsafe { Bands::join(size, for_bands, diagonal, members) }, dst.row_bytes * dst.height);
    bands.each_row(bytes, || {
        let mut writer = Writer::new(bytes);
        move |y, starts: &[u64], labels: &[u32]| {
            // SAFETY: the row is writable, and this task's alone.
            let (row, members) = (unsafe { slice::from_raw_parts_mut(dst.row(y).cast(), size.width) }, members(y).0);
            dispatch!(token, simd => writer.write(token, starts, labels, row, #[inline(always)] |index, starts, labels, word| {
                label_word(simd, members[index], starts, labels, word);
            }));
        }
    });
}

#[inline(always)]
fn label_word<S: Simd>(simd: S, members: u64, starts: u64, labels: &[u32], word: &mut [u32; WORD]) {
    if members == 0 {
        return word.fill(0);
    }
    spread_over_runs(simd, starts, labels, word);
    for (i, part) in word.as_chunks_mut().0.iter_mut().enumerate() {
        let is_member = mask32x16::from_bitmask(simd, members >> (16 * i));
        is_member.select(u32x16::load_array_ref(simd, part) + 1, u32x16::splat(simd, 0)).store_array(part);
    }
}
