//! Makes the tiles' tables, and blends the cells, on the CPU.

use std::mem;
use std::ops::Range;

use fearless_simd::{Simd, SimdBase};
use oxpp_base::numeric::{Scalar, truncate_f32};
use oxpp_base::os::memory;
use oxpp_base::simd::store::{OnLines, prefetch};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{AnyView, Border, Plane, cpu};
use oxpp_loops::reduce::{host_row, host_row_mut};

use super::{ClaheAxis, ClaheTerms};
use crate::histogram::{PADDING, tally};
use crate::pass::Pass;

/// Counting or blending a pixel takes as long as moving about this many bytes.
const PIXEL_COST: usize = 12;
/// Bins that are summed before they become entries, and pixels that are looked up before they are blended.
const BATCH: usize = 256;
/// A tile's rows are too short for the processor to foresee the next.
const ROWS_AHEAD: isize = 4;

/// A tile is counted in `COPIES` histograms of `LENGTH`, as [`tally`] has them.
pub fn equalize<T: Scalar, const COPIES: usize, const LENGTH: usize>(pass: &mut Pass<'_>, terms: &ClaheTerms) {
    let (pass, token, bins) = (&*pass, Token::current(), LENGTH - PADDING);
    let (src, across, down) = (pass.src(), terms.across.tiles as usize, terms.down.tiles as usize);
    // A row for each tile. Unlike an image's aligned memory, so large a block is one that the heap keeps for the next call.
    let (row_bytes, height) = (bins * size_of::<T>(), terms.tiles());
    let mut entries = memory::with_capacity::<T>(bins * height);
    let tables =
        Plane { data: entries.as_mut_ptr().cast(), row_bytes, height, step: row_bytes as isize, ..src.plane() };
    let cost = PIXEL_COST * src.size().width * src.size().height;
    cpu::share(terms.tiles(), cost + row_bytes * height, &|tiles| {
        let mut counters = memory::filled(0, COPIES * LENGTH);
        for tile in tiles {
            count::<T, COPIES, LENGTH>(
                &src,
                terms.across.tile(tile % across),
                terms.down.tile(tile / across),
                &mut counters,
            );
            let (counts, copies) = counters.split_at_mut(LENGTH);
            for copy in copies.chunks_mut(LENGTH) {
                counts.iter_mut().zip(copy).for_each(|(count, more)| *count += mem::take(more));
            }
            // SAFETY: the tables are new memory, and this row is this task's alone.
            make_table::<T>(token, &mut counts[..bins], terms, unsafe { host_row_mut(&tables, tile) });
        }
    });
    // SAFETY: each table has been written, and is only read from here on.
    let tables = unsafe { AnyView::from_plane(tables, src.pixel()) };
    cpu::share((across + 1) * (down + 1), cost, &|cells| {
        for cell in cells {
            let (columns, rows) = (terms.across.cell(cell % (across + 1)), terms.down.cell(cell / (across + 1)));
            let corners =
                [0, 1, 2, 3].map(|i| &host_row(&tables, rows.tiles[i / 2] * across + columns.tiles[i % 2])[..bins]);
            // SAFETY: the pass is borrowed mutably, and each cell is one task's alone.
            unsafe { blend::<T>(token, pass, &columns, &rows, corners) };
        }
    });
}

/// A cell along one axis.
struct Span {
    pixels: Range<usize>,
    /// Those before and after it.
    tiles: [usize; 2],
    /// Where its first pixel would be, if the image went on before its own first.
    start: i32,
    /// How far that is past a tile's centre.
    offset: f32,
    inverse: f32,
}

impl Span {
    /// The share of the tile after.
    #[inline(always)]
    fn weight(&self, pixel: i32) -> f32 {
        (pixel.wrapping_sub(self.start) as f32 + self.offset) * self.inverse
    }
}

impl ClaheAxis {
    fn tile(&self, index: usize) -> Range<usize> {
        index * self.length as usize..(index + 1) * self.length as usize
    }

    fn cell(&self, index: usize) -> Span {
        let start = index as i32 * self.length as i32 - self.length as i32 / 2;
        let [first, end] = [start, start + self.length as i32].map(|at| at.clamp(0, self.pixels as i32) as usize);
        let tiles = [index.saturating_sub(1), index.min(self.tiles as usize - 1)];
        Span { pixels: first..end, tiles, start, offset: 0.5 * (self.length % 2) as f32, inverse: self.inverse }
    }
}

fn count<T: Scalar, const COPIES: usize, const LENGTH: usize>(
    src: &AnyView<'_>,
    columns: Range<usize>,
    rows: Range<usize>,
    counters: &mut [u32],
) {
    let (size, step) = (src.size(), src.plane().step);
    let mirrored = |at: usize, size: usize| Border::Mirror.index(at as i64, size).expect("only a constant has none");
    for y in rows {
        let row = host_row::<T>(src, mirrored(y, size.height));
        let inside = &row[columns.start.min(size.width)..columns.end.min(size.width)];
        prefetch(inside.as_ptr().wrapping_byte_offset(ROWS_AHEAD * step).cast(), size_of_val(inside));
        tally::<T, COPIES, LENGTH>(inside, counters);
        for x in columns.start.max(size.width)..columns.end {
            counters[row[mirrored(x, size.width)].cast::<i32>() as usize] += 1;
        }
    }
}

/// It leaves the counts at zero, for the next tile.
fn make_table<T: Scalar>(token: Token, counts: &mut [u32], terms: &ClaheTerms, table: &mut [T]) {
    dispatch!(token, simd => {
        let (ClaheTerms { across, down, limit, scale }, bins) = (*terms, counts.len() as u32);
        let excess = across.length * down.length - counts.iter().fold(0_u32, |kept, &count| kept.wrapping_add(count.min(limit)));
        // Each bin gets an even share of the excess, and every so many get one of the rest.
        let (even, rest) = (excess / bins, excess % bins);
        let (rest_per_bin, mut before) = (1.0 / (bins / rest.max(1)) as f32, 0);
        let batches = counts.as_chunks_mut::<BATCH>().0.iter_mut().zip(table.as_chunks_mut::<BATCH>().0);
        for (first, (counts, entries)) in (0..).step_by(BATCH).zip(batches) {
            let sums = running_sums(simd, counts, limit, even, before);
            for (i, (entry, sum)) in entries.iter_mut().zip(&sums.0).enumerate() {
                // Half a bin keeps the quotient clear of whole numbers, so it is exact.
                let of_rest = u32::from(truncate_f32::<u16>(((first + i as i32) as f32 + 0.5) * rest_per_bin)) + 1;
                *entry = (sum.wrapping_add(of_rest.min(rest)) as i32 as f32 * scale).cast();
            }
            before = sums.0[BATCH - 1];
        }
    });
}

/// Those of the clipped counts plus `even`, after `before`. It clears the counts.
#[inline(always)]
fn running_sums<S: Simd>(
    simd: S,
    counts: &mut [u32; BATCH],
    limit: u32,
    even: u32,
    before: u32,
) -> OnLines<[u32; BATCH]> {
    let (mut sums, mut carry, lanes) = (OnLines([0; BATCH]), S::u32s::splat(simd, before), S::u32s::LEN);
    for (counts, sums) in counts.chunks_exact_mut(lanes).zip(sums.0.chunks_exact_mut(lanes)) {
        let mut own = S::u32s::from_slice(simd, counts).min(S::u32s::splat(simd, limit)) + even;
        own += own.shift_elements_right::<1>(0);
        own += own.shift_elements_right::<2>(0);
        own += own.shift_elements_right::<4>(0);
        own += own.shift_elements_right::<8>(0);
        (own + carry).store_slice(sums);
        carry += S::u32s::splat(simd, own[lanes - 1]);
        counts.fill(0);
    }
    sums
}

/// # Safety
/// Nothing else may use that cell of the destination.
unsafe fn blend<T: Scalar>(token: Token, pass: &Pass<'_>, columns: &Span, rows: &Span, corners: [&[T]; 4]) {
    let (bits, step) = (8 * size_of::<T>(), pass.src().plane().step);
    // The entries of one value, in a word for bytes, and otherwise in a word for each pair of corners.
    let entries = |value: usize, corners: &[&[T]]| {
        corners.iter().rev().fold(0, |word, corner| word << bits | corner[value].cast::<u32>())
    };
    let of_bytes: [u32; 256] = std::array::from_fn(|value| if bits == 8 { entries(value, &corners) } else { 0 });
    let mut words = OnLines([[0_u32; BATCH]; 2]);
    let make = |[x, y]: [usize; 2], from: &[u8], to: &mut [u8]| {
        prefetch(from.as_ptr().wrapping_offset(ROWS_AHEAD * step), from.len());
        let (from, to): (&[T], &mut [T]) = (bytemuck::cast_slice(from), bytemuck::cast_slice_mut(to));
        for (x, (from, to)) in (x..).step_by(BATCH).zip(from.chunks(BATCH).zip(to.chunks_mut(BATCH))) {
            let [upper, lower] = &mut words.0;
            for ((upper, lower), value) in upper.iter_mut().zip(lower.iter_mut()).zip(from) {
                let value = value.cast::<i32>() as usize;
                if size_of::<T>() == 1 {
                    *upper = of_bytes[value];
                } else {
                    (*upper, *lower) = (entries(value, &corners[..2]), entries(value, &corners[2..]));
                }
            }
            let mut results = OnLines([T::zeroed(); BATCH]);
            mix(token, &words.0, columns, x, rows.weight(y as i32), &mut results.0[..to.len().next_multiple_of(16)]);
            to.copy_from_slice(&results.0[..to.len()]);
        }
    };
    // SAFETY: nothing else uses the cell.
    unsafe { pass.each_piece(columns.pixels.clone(), rows.pixels.clone(), make) };
}

/// Blends the entries of the pixels from column `x` on.
fn mix<T: Scalar>(token: Token, words: &[[u32; BATCH]; 2], columns: &Span, x: usize, down: f32, results: &mut [T]) {
    dispatch!(token, simd => {
        let (columns, x, down) = (Span { pixels: 0..0, ..*columns }, x as i32, down);
        for (i, ((result, &upper), &lower)) in results.iter_mut().zip(&words[0]).zip(&words[1]).enumerate() {
            let bits = 8 * size_of::<T>();
            let lower = if bits == 8 { upper >> 16 } else { lower };
            let entry = |word: u32, index: usize| (word >> (index * bits) & ((1 << bits) - 1)) as i32 as f32;
            let across = columns.weight(x.wrapping_add(i as i32));
            let above = entry(upper, 0) + (entry(upper, 1) - entry(upper, 0)) * across;
            let below = entry(lower, 0) + (entry(lower, 1) - entry(lower, 0)) * across;
            // The blend is within the type's range, so adding 2^23 rounds it into the last bits.
            let rounded = (above + (below - above) * down + 8_388_608.0).to_bits();
            *result = bytemuck::pod_read_unaligned(&rounded.to_le_bytes()[..size_of::<T>()]);
        }
    });
}
