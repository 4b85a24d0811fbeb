//! Linear sampling of pixels of up to four bytes. Two neighbours are one load, and the arithmetic is
//! then across the run. Its results are those of `sampler`.

use std::any::TypeId;

use fearless_simd::{Bytes, Simd, SimdBase, SimdCvtFloat, SimdCvtTruncate, SimdFloat};
use oxpp_base::Plane;
use oxpp_base::simd::blockwise::{BLOCK, unzip_words};
use oxpp_base::simd::store::prefetch;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::sample::Sample;

use super::positions::{Places, RUN};

/// How many source rows below a run are asked for ahead of their use.
const ROWS_AHEAD: isize = 4;

/// Whether the format is one that it takes, and every offset fits an `i32`.
#[inline(always)]
pub fn suits<T: Sample, const C: usize>(src: &Plane) -> bool {
    let types = [TypeId::of::<u8>(), TypeId::of::<u16>(), TypeId::of::<f32>()];
    size_of::<[T; C]>() <= 4
        && types.contains(&TypeId::of::<T>())
        && src.step.unsigned_abs().max(src.row_bytes) * src.height <= Plane::LIMIT
}

/// # Safety
/// `src` must be readable pixels that it [`suits`], the places inner to it, and a run's pixels writable at `to`.
#[inline(always)]
pub unsafe fn linear<T: Sample, const C: usize>(token: Token, src: &Plane, at: &Places, to: *mut u8) {
    // SAFETY: the source suits it, the places are inner, and `to` has room for a run.
    dispatch!(token, simd => unsafe { linear_in::<_, T, C>(simd, src, at, to) });
}

/// # Safety
/// As for [`linear`].
#[inline(always)]
unsafe fn linear_in<S: Simd, T: Sample, const C: usize>(simd: S, src: &Plane, at: &Places, to: *mut u8) {
    let (scalar, pixel, step, lanes) = (size_of::<T>(), size_of::<[T; C]>(), src.step, S::f32s::LEN);
    let (mut offsets, mut fractions) = ([0; RUN], [[0.0; RUN]; 2]);
    for first in (0..RUN / lanes).map(|vector| vector * lanes) {
        let mut whole = [S::i32s::splat(simd, 0); 2];
        for axis in 0..2 {
            let at = S::f32s::from_slice(simd, &at[axis][first..][..lanes]);
            whole[axis] = S::i32s::truncate_from(at);
            (at - S::f32s::float_from(whole[axis])).store_slice(&mut fractions[axis][first..][..lanes]);
        }
        (whole[1] * step as i32 + whole[0] * pixel as i32).store_slice(&mut offsets[first..][..lanes]);
    }
    for &offset in offsets.iter().step_by(8) {
        prefetch(src.data.wrapping_offset(offset as isize + ROWS_AHEAD * step), 1);
    }

    // Closes the gaps between the pixels in each block.
    let order = S::u8s::from_fn(
        simd,
        #[inline(always)]
        |i| (i % BLOCK / pixel % 4 * 4 + i % BLOCK % pixel) as u8,
    );
    let (rows, one) = ([src.data, src.row(1)], S::f32s::splat(simd, 1.0));
    for first in (0..RUN / lanes).map(|vector| vector * lanes) {
        let right = S::f32s::from_slice(simd, &fractions[0][first..][..lanes]);
        let (down, offsets) = (S::f32s::from_slice(simd, &fractions[1][first..][..lanes]), &offsets[first..][..lanes]);
        // SAFETY: an inner position has a row below it, and two pixels to spare after its taps.
        let (above, below) = unsafe { (pairs(simd, rows[0], offsets, pixel), pairs(simd, rows[1], offsets, pixel)) };
        let mut words = S::u32s::splat(simd, 0);
        for c in 0..C {
            let (left, next) = (c * scalar, pixel + c * scalar);
            let upper = right.mul_add_precise(value::<S, T>(above, next), (one - right) * value::<S, T>(above, left));
            let lower = right.mul_add_precise(value::<S, T>(below, next), (one - right) * value::<S, T>(below, left));
            let sum = down.mul_add_precise(lower, (one - down) * upper);
            words |= if size_of::<T>() < 4 {
                S::i32s::truncate_from(sum + 0.5).bitcast::<S::u32s>() << (left * 8 % 32) as u32
            } else {
                sum.bitcast()
            };
        }
        let bytes = words.bitcast::<S::u8s>().swizzle_dyn_within_blocks(order);
        for (block, four) in bytes.as_slice().as_chunks::<BLOCK>().0.iter().enumerate() {
            let start = (first + 4 * block) * pixel;
            // SAFETY: each store ends within the run's pixels. The next overwrites a whole block's excess.
            unsafe {
                if pixel == 3 && start + BLOCK <= RUN * pixel {
                    to.add(start).copy_from_nonoverlapping(four.as_ptr(), BLOCK);
                } else {
                    to.add(start).copy_from_nonoverlapping(four.as_ptr(), 4 * pixel);
                }
            }
        }
    }
}

/// The low and the high words of the pair of pixels at each offset.
///
/// # Safety
/// Eight bytes must be readable at each, or four if that holds the pair.
#[inline(always)]
unsafe fn pairs<S: Simd>(simd: S, row: *const u8, offsets: &[i32], pixel: usize) -> [S::u32s; 2] {
    let at = |i: usize| row.wrapping_offset(offsets[i] as isize);
    if pixel <= 2 {
        // SAFETY: four bytes hold the pair, and are readable at each offset.
        return [S::u32s::from_fn(
            simd,
            #[inline(always)]
            |i| unsafe { at(i).cast::<u32>().read_unaligned() },
        ); 2];
    }
    // Each block's first two pairs and its last two, so that no word has to leave its block.
    let mut halves = [S::u32s::splat(simd, 0); 2];
    for (half, words) in halves.iter_mut().enumerate() {
        // SAFETY: eight bytes are readable at each offset.
        let pair = |i: usize| unsafe { at(i / 2 * 4 + 2 * half + i % 2).cast::<u64>().read_unaligned() };
        *words = S::u64s::from_fn(simd, pair).bitcast();
    }
    unzip_words(simd, halves)
}

/// The scalar at this byte of each pair.
#[inline(always)]
fn value<S: Simd, T: Sample>(halves: [S::u32s; 2], byte: usize) -> S::f32s {
    let word = halves[byte / 4 % 2];
    if size_of::<T>() == 4 {
        return word.bitcast();
    }
    S::f32s::float_from(
        ((word >> (byte % 4 * 8) as u32) & (u32::MAX >> (32 - 8 * size_of::<T>().min(4)))).bitcast::<S::i32s>(),
    )
}
