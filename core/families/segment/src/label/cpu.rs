//! Labelling on the CPU.

use std::slice;

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::Simd;
use oxpp_base::Plane;
use oxpp_base::simd::store::{Buffer, Store};
use oxpp_base::simd::{Token, dispatch};

use crate::runs::bands::{Bands, LinkedRow};
use crate::runs::words::{WORD, WordScalar, equal_at, run_starts, spread_over_runs};

/// Words of labels that are written at a time, by way of the first cache.
const PIECE_WORDS: usize = 16;

/// Equal pixels are linked.
impl<T: WordScalar> LinkedRow for &[T] {
    #[inline(always)]
    fn starts<S: Simd>(self, simd: S, index: usize) -> u64 {
        run_starts(simd, self, index)
    }

    #[inline(always)]
    fn up<S: Simd>(self, simd: S, above: Self, index: usize) -> u64 {
        equal_at(simd, [self, above], index, false)
    }

    /// Every pixel is in a run, so runs touch by a corner alone only where both rows have a start.
    #[inline(always)]
    fn corners<S: Simd>(self, simd: S, above: Self, index: usize, wanted: [u64; 2]) -> [u64; 2] {
        match wanted[0] & wanted[1] & !u64::from(index == 0) {
            0 => [0; 2],
            both => {
                [both & equal_at(simd, [self, above], index, true), both & equal_at(simd, [above, self], index, true)]
            }
        }
    }
}

/// # Safety
/// `src` must be readable `T`s, and `dst` writable `u32`s of the same size, with fewer than 2^32 pixels. `memory` must
/// be aligned and hold [`Bands::bytes`].
pub unsafe fn label<T: WordScalar>(src: &Plane, dst: &Plane, memory: *mut u8, diagonal: bool) {
    let size = dst.size(size_of::<u32>());
    // SAFETY: the rows are readable, and nothing is written to the images until they are joined.
    unsafe {
        let row = |y: usize| slice::from_raw_parts(src.row(y).cast::<T>(), size.width);
        write(Bands::join(size, memory, diagonal, row), dst);
    }
}

/// # Safety
/// `dst` must be writable `u32`s of the bands' size.
unsafe fn write(bands: Bands, dst: &Plane) {
    let (bytes, token) = (dst.row_bytes * dst.height, Token::current());
    bands.each_row(bytes, || {
        let mut writer = Writer::new(bytes);
        move |y, starts: &[u64], labels: &[u32]| {
            // SAFETY: the row is writable, and this task's alone.
            let row = unsafe { slice::from_raw_parts_mut(dst.row(y).cast(), dst.row_bytes / size_of::<u32>()) };
            dispatch!(token, simd => writer.write(token, starts, labels, row, #[inline(always)] |_, starts, labels, word| {
                spread_over_runs(simd, starts, labels, word);
            }));
        }
    });
}

pub struct Writer {
    store: Store,
    piece: Buffer,
}

impl Writer {
    /// For an image of that many bytes.
    pub fn new(bytes: usize) -> Self {
        Self { store: Store::dense(bytes), piece: Buffer::default() }
    }

    /// `fill` gets each word's index, its starts, the labels from its first pixel's on, and the word to fill.
    #[inline(always)]
    pub fn write(
        &mut self,
        token: Token,
        starts: &[u64],
        labels: &[u32],
        row: &mut [u32],
        fill: impl Fn(usize, u64, &[u32], &mut [u32; WORD]),
    ) {
        let (piece, mut started, mut index) = (self.piece.first::<[u32; WORD]>(PIECE_WORDS), 0, 0);
        for (starts, to) in starts.chunks(PIECE_WORDS).zip(row.chunks_mut(PIECE_WORDS * WORD)) {
            for (&starts, word) in starts.iter().zip(&mut *piece) {
                fill(index, starts, &labels[started + (starts & 1) as usize - 1..], word);
                index += 1;
                started += starts.count_ones() as usize;
            }
            self.store.write(token, cast_slice(&piece.as_flattened()[..to.len()]), cast_slice_mut(to));
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.store.finish();
    }
}
