//! Integer sums of pixels for an output that stays in the caches. Each row is made from the one above it, in one pass.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::blockwise::BLOCK;
use oxpp_base::simd::byte_sums::add_running_sums;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::reduce::{host_row, host_row_mut};

use super::call::IntegralCall;

/// The fewest pixels in a row.
pub const LEAST_WIDTH: usize = BLOCK;

/// `sums` are those of the output row above, without the call's start.
///
/// # Safety
/// Nothing else may use the output rows that end those source rows.
pub unsafe fn integrate_rows(token: Token, call: &IntegralCall<'_>, rows: Range<usize>, sums: &mut [i32]) {
    let (dst, start) = (call.dst(), call.start as i32);
    sums.iter_mut().for_each(|sum| *sum = sum.wrapping_add(start));
    let mut above = &*sums;
    dispatch!(token, simd => for y in rows {
        // SAFETY: the call holds a mutable view of the output, and nothing else uses this row.
        let outputs = unsafe { host_row_mut::<i32>(&dst, y + 1) };
        let pixels = host_row::<u8>(call.src(), y);
        outputs[0] = start;
        scan(simd, pixels, above, outputs);
        if !pixels.len().is_multiple_of(BLOCK) {
            let last = pixels.len() - BLOCK;
            scan(simd, &pixels[last..], &above[last..], &mut outputs[last..]);
        }
        above = outputs;
    });
}

/// Whole blocks. Both rows of sums start with the column before the pixels, which is known.
#[inline(always)]
fn scan<S: Simd>(simd: S, pixels: &[u8], above: &[i32], outputs: &mut [i32]) {
    let mut carry = S::i32s::splat(simd, outputs[0].wrapping_sub(above[0]));
    let sums = above[1..].as_chunks().0.iter().zip(outputs[1..].as_chunks_mut().0);
    for (pixels, (above, outputs)) in pixels.as_chunks().0.iter().zip(sums) {
        add_running_sums(simd, pixels, &mut carry, above, outputs);
    }
}
