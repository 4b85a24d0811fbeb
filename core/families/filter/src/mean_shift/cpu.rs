//! Mean shift on the CPU. A vector lies along a window's row, and walks down it. Twin of `mean_shift.cuh`.

use std::slice;

use bytemuck::cast_slice_mut;
use fearless_simd::{Bytes, Select, Simd, SimdBase};
use oxpp_base::cpu;
use oxpp_base::cuda::DevicePlane;
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::blockwise::dot_shorts;
use oxpp_base::simd::{Token, dispatch};

use super::MeanShiftParams;

/// The most rows whose sums fit 16 bits.
const BAND: i32 = 255;
/// Pixels of a row in a task.
const PIECE: usize = 256;

/// Its planes are in host memory.
struct Job(MeanShiftParams);

// SAFETY: threads write through it only the pixels of their own tasks.
unsafe impl Sync for Job {}

/// # Safety
/// The planes must be in host memory, as the parameters describe them, and apart.
pub unsafe fn run(params: MeanShiftParams) {
    let (job, token) = (&Job(params), Token::current());
    let (width, height, side) = (params.src.scalars as usize, params.height as usize, 2 * params.radius as usize + 1);
    // SAFETY: each row is one task's.
    cpu::share(height, 8 * width * height, &|rows| rows.for_each(|y| unsafe { job.widen(token, y as i32) }));
    let across = width.div_ceil(PIECE);
    cpu::share(across * height, (width * height).saturating_mul(16 * side * side), &|tasks| {
        for (left, y) in tasks.map(|task| (task % across * PIECE, task / across)) {
            dispatch!(token, simd => for x in left..width.min(left + PIECE) {
                // SAFETY: every row has been widened, and this pixel is this task's.
                unsafe { job.shift(simd, x, y as i32) }
            });
        }
    });
}

#[inline(always)]
fn row_of(plane: DevicePlane, y: i32) -> *mut u8 {
    plane.data.wrapping_offset(y as isize * plane.step as isize)
}

impl Job {
    /// # Safety
    /// The row must be one of the image's, and this thread's alone.
    unsafe fn widen(&self, token: Token, y: i32) {
        let MeanShiftParams { src, widened, radius, .. } = self.0;
        // SAFETY: both planes have that row, of pixels of four bytes.
        let (from, to) = unsafe {
            let from = slice::from_raw_parts(row_of(src, y).cast::<[u8; 4]>(), src.scalars as usize);
            (from, slice::from_raw_parts_mut(row_of(widened, y), 4 * widened.scalars as usize))
        };
        let (before, rest) = cast_slice_mut::<_, u32>(to).split_at_mut(2 * radius as usize);
        let (middle, after) = rest.split_at_mut(from.len());
        dispatch!(token, simd => for (to, from) in middle.iter_mut().zip(from) {
            *to = u32::from_le_bytes(*from) & 0xff_ffff | 1 << 24;
        });
        before.fill(middle[0]);
        after.fill(middle[from.len() - 1]);
    }

    /// # Safety
    /// The pixel must be one of the image's, and this thread's alone, and every row must be widened.
    #[inline(always)]
    unsafe fn shift<S: Simd>(&self, simd: S, x: usize, y: i32) {
        let MeanShiftParams { src, dst, places, radius, truncates, .. } = self.0;
        // SAFETY: the source has that pixel.
        let own = unsafe { *row_of(src, y).cast::<[u8; 4]>().add(x) };
        let (mut place, mut colour) = ([x as i32, y], [own[0], own[1], own[2]].map(i32::from));
        for _ in 0..self.0.iterations {
            // SAFETY: every row is widened.
            let [first, second, third, columns, rows, count] = unsafe { self.sums(simd, place, colour) };
            if count == 0 {
                break;
            }
            let mean = |origin: i32, sum: u32| {
                let below = origin + ((sum + if truncates { 0 } else { count / 2 }) / count) as i32;
                below + i32::from(truncates && below < 0 && !sum.is_multiple_of(count))
            };
            let next = [mean(place[0] - radius, columns), mean(place[1] - radius, rows)];
            let shade = [mean(0, first), mean(0, second), mean(0, third)];
            let moved = next[0].abs_diff(place[0]) + next[1].abs_diff(place[1]);
            let changed: u32 = (0..3).map(|c| shade[c].abs_diff(colour[c]).pow(2)).sum();
            (place, colour) = (next, shade);
            if moved == 0 || moved + changed <= self.0.tolerance {
                break;
            }
        }
        // SAFETY: each output that is not null has that pixel, in that type.
        unsafe {
            *row_of(dst, y).cast::<[u8; 4]>().add(x) = [colour[0] as u8, colour[1] as u8, colour[2] as u8, own[3]];
            match (places.data.is_null(), self.0.has_wide_places) {
                (true, _) => {}
                (false, true) => *row_of(places, y).cast::<[i32; 2]>().add(x) = place,
                (false, false) => *row_of(places, y).cast::<[i16; 2]>().add(x) = place.map(Scalar::cast),
            }
        }
    }

    /// The sums of the similar pixels' three channels, columns and rows in the window, and their count.
    ///
    /// # Safety
    /// Every row must be widened.
    #[inline(always)]
    unsafe fn sums<S: Simd>(&self, simd: S, [x, y]: [i32; 2], colour: [i32; 3]) -> [u32; 6] {
        let MeanShiftParams { src, widened, height, radius, value_limit, .. } = self.0;
        let (lanes, side, zero) = (S::u32s::LEN, 2 * radius + 1, S::u32s::splat(simd, 0));
        // Beyond these, a window holds only the edge's column.
        let left = (x.clamp(-radius, src.scalars as i32 - 1 + radius) + radius) as usize;
        let own_even: S::i16s = S::i32s::splat(simd, colour[0] | colour[2] << 16).bitcast();
        let own_odd: S::i16s = S::i32s::splat(simd, colour[1] | 1 << 16).bitcast();
        let mut totals = [zero; 6];
        for column in (0..side as usize).step_by(lanes) {
            let columns = S::i32s::from_fn(simd, |lane| lane as i32) + column as i32;
            let limits = columns.simd_lt(side).select(S::i32s::splat(simd, value_limit), S::i32s::splat(simd, -1));
            let columns: S::u32s = columns.bitcast();
            for top in (0..side).step_by(BAND as usize) {
                let (bottom, mut evens, mut odds) = (side.min(top + BAND), zero, zero);
                // The sum of each row's running count, which weighs a pixel by its height above the bottom.
                let mut heights = S::u16s::splat(simd, 0);
                for row in top..bottom {
                    let first = row_of(widened, (y - radius + row).min(height - 1).max(0)).cast::<u32>();
                    // SAFETY: a widened row has room for the outermost window and the rest of its last vector.
                    let pixels =
                        S::u32s::from_slice(simd, unsafe { slice::from_raw_parts(first.add(left + column), lanes) });
                    let pixels: S::u16s = pixels.bitcast();
                    let (even, odd): (S::i16s, S::i16s) = ((pixels & 0xff).bitcast(), (pixels >> 8).bitcast());
                    let (a, b) = (even - own_even, odd - own_odd);
                    let counts = (dot_shorts(simd, a, a) + dot_shorts(simd, b, b)).simd_le(limits);
                    evens = counts.select(evens + even.bitcast::<S::u32s>(), evens);
                    odds = counts.select(odds + odd.bitcast::<S::u32s>(), odds);
                    heights += odds.bitcast::<S::u16s>();
                }
                let counts = odds >> 16;
                let rows = counts * bottom as u32 - (heights.bitcast::<S::u32s>() >> 16);
                let sums = [evens & 0xffff, odds & 0xffff, evens >> 16, counts * columns, rows, counts];
                for (total, sum) in totals.iter_mut().zip(sums) {
                    *total += sum;
                }
            }
        }
        let mut sums = [0; 6];
        for (sum, total) in sums.iter_mut().zip(totals) {
            *sum = total.reduce_sum();
        }
        sums
    }
}
