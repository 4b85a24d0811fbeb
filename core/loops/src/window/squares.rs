//! Filters of a small square on the CPU. A vector of outputs in each of four rows goes from loads to stores in
//! registers, so that neighbouring windows share their work, and a row costs little more than its vectors.

use std::marker::PhantomData;

use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::store::{Buffer, CACHE_LINE, Store, prefetch, store_lines};

use super::block::Block;
use super::call::WindowCall;
use super::fold::Lane;

/// Output rows that are made at once.
pub const ROWS: usize = 4;
const LARGEST_SIDE: usize = 7;
/// The most source rows that those take.
pub(super) const MOST_ROWS: usize = LARGEST_SIDE + ROWS - 1;
/// From this many vectors on, a row repays an extra one that aligns the others.
const LONG_ROW: usize = 8;

/// The side of the call's window, if [`store_squares`] takes it.
pub fn square_side(call: &WindowCall<'_>) -> Option<usize> {
    Some(call.x.window).filter(|&side| side == call.y.window && matches!(side, 3 | 5 | LARGEST_SIDE))
}

/// The windows of a vector of outputs in each of [`ROWS`] rows.
#[derive(Clone, Copy)]
pub struct Squares<'a, S, W, const SIDE: usize> {
    simd: S,
    rows: [*const W; MOST_ROWS],
    first: usize,
    channels: usize,
    block: PhantomData<&'a [W]>,
}

impl<S: Simd, W: Lane, const SIDE: usize> Squares<'_, S, W, SIDE> {
    /// Output row `r` has its windows in the rows from `r` on.
    #[inline(always)]
    pub fn at(&self, row: usize, column: usize) -> W::Vector<S> {
        assert!(row < SIDE + ROWS - 1 && column < SIDE);
        // SAFETY: `store_squares` has seen that each row holds the last column of its last vector.
        let values = unsafe { &*self.rows[row].add(self.first + column * self.channels).cast() };
        SimdBase::load_array_ref(self.simd, values)
    }

    /// The same in each row. Beyond the square's rows, it repeats the last.
    #[inline(always)]
    pub fn column(&self, column: usize) -> [W::Vector<S>; MOST_ROWS] {
        let mut values = [self.at(SIDE + ROWS - 2, column); _];
        for (row, value) in values[..SIDE + ROWS - 2].iter_mut().enumerate() {
            *value = self.at(row, column);
        }
        values
    }
}

/// Stores the block's outputs as `make` gives their bytes. An output is `N` times as large as a `W`.
#[inline(always)]
pub fn store_squares<'a, S: Simd, W: Lane, const SIDE: usize, const N: usize>(
    simd: S,
    block: &Block<'a, W>,
    spare: &mut Buffer,
    make: impl Fn(Squares<'a, S, W, SIDE>) -> [[S::u8s; N]; ROWS],
) {
    let (dst, channels, count) = (block.call.dst, block.call.channels, block.scalars());
    let (lanes, unit, bytes) = (W::Vector::<S>::LEN, N * size_of::<W>(), N * S::u8s::LEN);
    // The last vector overlaps the one before, and so ends with the row. So does the last group of rows.
    let (last, left) = (count.saturating_sub(lanes), block.x as usize * channels * unit);
    assert!(SIDE <= LARGEST_SIDE && block.x >= 0 && block.y >= 0 && channels * unit == block.output_pixel);
    assert!(left + count * unit <= dst.row_bytes);
    assert!(block.rows[0].len() >= last + lanes + (SIDE - 1) * channels);
    let is_direct = count >= lanes && block.count >= ROWS && !matches!(block.store, Store::KeepAlpha { .. });
    let (pitch, is_far, source_step) =
        (((last + lanes) * unit).next_multiple_of(CACHE_LINE), block.is_far, block.call.src.step);
    let (ahead, outputs) = (block.ahead(0, block.x), dst.row(block.y as usize).wrapping_add(left));
    // Vectors start again at the first cache line. They stream in the lines that no other vector overlaps.
    let (head, line) = (outputs.addr().wrapping_neg() % CACHE_LINE / unit, lanes.max(CACHE_LINE / unit));
    let is_free = head.div_ceil(lanes) + last.saturating_sub(head).div_ceil(lanes) == last.div_ceil(lanes);
    let aligns =
        is_direct && dst.step % CACHE_LINE as isize == 0 && head < last && (is_free || count >= LONG_ROW * lanes);
    let (head, streamed) = match (aligns, block.store) {
        (true, Store::Streaming) => (head, head + head.next_multiple_of(line)..head + (last - head) / line * line),
        (true, _) => (head, 0..0),
        (false, _) => (0, 0..0),
    };

    for top in (0..block.count).step_by(ROWS).map(|top| top.min(block.count.saturating_sub(ROWS))) {
        let mut rows = [std::ptr::null(); MOST_ROWS];
        for (start, row) in rows.iter_mut().zip(&block.rows[top..top + SIDE + ROWS - 1]) {
            *start = row.as_ptr();
        }
        let (out, step) = match is_direct {
            true => (outputs.wrapping_offset(top as isize * dst.step), dst.step),
            false => (spare.first::<u8>(ROWS * pitch).as_mut_ptr(), pitch as isize),
        };
        let mut first = 0;
        loop {
            let results = make(Squares { simd, rows, first, channels, block: PhantomData });
            let place = |r: usize| out.wrapping_offset(r as isize * step).wrapping_add(first * unit);
            let streaming = streamed.contains(&first);
            if is_far {
                for r in 0..ROWS {
                    prefetch(
                        ahead.wrapping_offset((top + r) as isize * source_step).wrapping_add(first * size_of::<W>()),
                        1,
                    );
                    if !streaming {
                        prefetch(place(r + ROWS), bytes);
                    }
                }
            }
            for (r, results) in results.iter().enumerate() {
                // SAFETY: the vector ends within this block's outputs or the spare row, and only whole lines stream.
                unsafe { store_lines(simd, results.as_ptr().cast(), place(r), bytes, streaming) };
            }
            if first == last {
                break;
            }
            first = (first + lanes).min(if first < head { head } else { last });
        }
        if !is_direct {
            for (r, row) in (top..block.count).zip(spare.first::<u8>(ROWS * pitch).chunks_exact(pitch)) {
                block.store_part(r, 0..block.width, &row[..count * unit]);
            }
        }
    }
}
