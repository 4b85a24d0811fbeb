//! Bands of rows for the CPU's threads, and the words of pixels in them.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use oxpp_base::{Size, cpu};

use crate::runs::words::{WORD, places};

/// Shares out the rows of an image, each of whose pixels takes as long as moving `pixel_cost` bytes.
pub fn each_band(size: Size, pixel_cost: usize, work: &(dyn Fn(Range<usize>) + Sync)) {
    let row_cost = (size.width * pixel_cost).max(1);
    let rows = cpu::TASK_COST.div_ceil(row_cost);
    cpu::share(size.height.div_ceil(rows), row_cost * size.height, &|bands| {
        bands.for_each(|band| work(band * rows..size.height.min((band + 1) * rows)));
    });
}

/// The bytes that equal `value`.
#[inline(always)]
pub fn bits_of<S: Simd>(simd: S, bytes: &[u8; WORD], value: u8) -> u64 {
    u8x64::from_slice(simd, bytes).simd_eq(value).to_bitmask()
}

/// The set bits' places, as indices.
#[inline(always)]
pub fn ones(bits: u64) -> impl Iterator<Item = usize> {
    places(bits).map(|place| place as usize)
}

/// A word's pixels from `x` on, with one more on each side. Where the row lacks them its ends are repeated, in `spare`.
#[inline(always)]
pub fn with_neighbours<'a, T: Copy>(row: &'a [T], x: usize, spare: &'a mut [T; WORD + 2]) -> &'a [T; WORD + 2] {
    if let Some(whole) = row.get(x.wrapping_sub(1)..).and_then(<[T]>::first_chunk) {
        return whole;
    }
    let present = &row[x..row.len().min(x + WORD + 1)];
    spare.fill(present[present.len() - 1]);
    spare[0] = row[x.saturating_sub(1)];
    spare[1..=present.len()].copy_from_slice(present);
    spare
}
