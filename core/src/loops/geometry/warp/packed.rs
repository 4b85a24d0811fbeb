//! Linear sampling of pixels of up to four bytes. Two neighbours are one load, and the arithmetic is
//! then across the run. Its results are those of `sampler`.

use std::any::TypeId;

use fearless_simd::{Bytes, Simd, SimdBase, SimdFloat, SimdInt, f32x16, i32x16, u8x64, u32x16};

use super::positions::{RUN, Run};
use crate::Plane;
use crate::cpu::store::prefetch;
use crate::loops::geometry::samples::Sample;

const LANES: usize = 16;
/// Pixels after the run that may be overwritten.
pub const SPARE: usize = 16;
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
/// `src` must be readable pixels that it [`suits`], and the run inner to it.
#[inline(always)]
pub unsafe fn linear<S: Simd, T: Sample, const C: usize>(
    simd: S,
    src: &Plane,
    run: &Run,
    pixels: &mut [[T; C]; RUN + SPARE],
) {
    let (scalar, pixel, step) = (size_of::<T>(), size_of::<[T; C]>(), src.step);
    let (mut offsets, mut fractions) = ([0; RUN], [[f32x16::splat(simd, 0.0); 2]; RUN / LANES]);
    for (i, fractions) in fractions.iter_mut().enumerate() {
        let (x, y) = (
            f32x16::from_slice(simd, &run.at[0][i * LANES..][..LANES]),
            f32x16::from_slice(simd, &run.at[1][i * LANES..][..LANES]),
        );
        let (column, row): (i32x16<S>, i32x16<S>) = (x.to_int(), y.to_int());
        (row * step as i32 + column * pixel as i32).store_slice(&mut offsets[i * LANES..][..LANES]);
        *fractions = [x - column.to_float::<f32x16<S>>(), y - row.to_float::<f32x16<S>>()];
    }
    for &offset in offsets.iter().step_by(8) {
        prefetch(src.data.wrapping_offset(offset as isize + ROWS_AHEAD * step), 1);
    }

    let mut pairs = [[0_u64; RUN]; 2];
    for (row, pairs) in [src.data, src.row(1)].into_iter().zip(&mut pairs) {
        for (pair, offset) in pairs.iter_mut().zip(&offsets) {
            // SAFETY: an inner position has a row below it, and two pixels to spare after its taps.
            *pair = unsafe {
                let from = row.offset(*offset as isize);
                if pixel > 2 { from.cast::<u64>().read_unaligned() } else { from.cast::<u32>().read_unaligned().into() }
            };
        }
    }

    // Closes the gaps between the pixels in each 16 bytes.
    let order = u8x64::from_fn(
        simd,
        #[inline(always)]
        |i| (i % 16 / pixel % 4 * 4 + i % 16 % pixel) as u8,
    );
    let (bytes, one): (&mut [u8], _) = (bytemuck::cast_slice_mut(pixels.as_flattened_mut()), f32x16::splat(simd, 1.0));
    for (i, [right, down]) in fractions.into_iter().enumerate() {
        let (above, below) = (halves(simd, &pairs[0][i * LANES..]), halves(simd, &pairs[1][i * LANES..]));
        let mut words = u32x16::splat(simd, 0);
        for c in 0..C {
            let (first, second) = (c * scalar, pixel + c * scalar);
            let upper =
                right.mul_add_precise(value::<S, T>(above, second), (one - right) * value::<S, T>(above, first));
            let lower =
                right.mul_add_precise(value::<S, T>(below, second), (one - right) * value::<S, T>(below, first));
            let sum = down.mul_add_precise(lower, (one - down) * upper);
            words |= if T::INTEGER {
                (sum + 0.5).to_int::<i32x16<S>>().bitcast::<u32x16<S>>() << (first * 8 % 32) as u32
            } else {
                sum.bitcast()
            };
        }
        for (j, four) in words.to_bytes().swizzle_dyn_within_blocks(order).as_chunks::<16>().0.iter().enumerate() {
            bytes[(i * LANES + 4 * j) * pixel..][..16].copy_from_slice(four);
        }
    }
}

/// The low and the high words of the first pairs.
#[inline(always)]
fn halves<S: Simd>(simd: S, pairs: &[u64]) -> [u32x16<S>; 2] {
    let (first, second) = bytemuck::cast_slice(&pairs[..LANES]).split_at(LANES);
    u32x16::from_slice(simd, first).deinterleave(u32x16::from_slice(simd, second)).into()
}

/// The scalar at this byte of each pair.
#[inline(always)]
fn value<S: Simd, T: Sample>(halves: [u32x16<S>; 2], byte: usize) -> f32x16<S> {
    let word = halves[byte / 4 % 2];
    if !T::INTEGER {
        return word.bitcast();
    }
    ((word >> (byte % 4 * 8) as u32) & (u32::MAX >> (32 - 8 * size_of::<T>().min(4)))).bitcast::<i32x16<S>>().to_float()
}
