//! Linear samples between four pixels on the CPU. Twin of `Subpixel` in `small.cuh`.

use super::Call;
use super::rows::{CHUNK, Load, walk};
use crate::cpu::dispatch;
use crate::numeric::{Scalar, raised_by_half, truncate_f32};

const COST: usize = 2;

#[inline(always)]
fn between(a: f32, b: f32, fraction: f32) -> f32 {
    a.mul_add(1.0 - fraction, b * fraction)
}

/// The samples from scalar `first` on.
#[inline(always)]
fn sample<T: Scalar>(rows: &[&[T]], first: usize, channels: usize, [dx, dy]: [f32; 2]) -> [T; CHUNK] {
    let chunk = |row: usize, offset: usize| -> &[T; CHUNK] {
        rows[row][first + offset..].first_chunk().expect("rows are padded")
    };
    let (here, right, below, diagonal) = (chunk(0, 0), chunk(0, channels), chunk(1, 0), chunk(1, channels));
    let mut results = [T::zeroed(); CHUNK];
    for (i, result) in results.iter_mut().enumerate() {
        let (upper, lower) =
            (between(here[i].cast(), right[i].cast(), dx), between(below[i].cast(), diagonal[i].cast(), dx));
        let value = between(upper, lower, dy);
        *result = if T::INTEGER { truncate_f32(raised_by_half(value)) } else { T::from_f32(value) };
    }
    results
}

/// # Safety
/// As for [`super::Filter::run`], in host memory, with elements `T`.
pub unsafe fn interpolate<T: Scalar>(call: &Call) {
    let ([dx, dy, ..], channels) = (call.settings.values, call.channels);
    // SAFETY: the caller's promise.
    unsafe {
        walk::<T>(call, COST, Load::InPlace, &|block, [spare, ..]| {
            dispatch!(block.token, simd => for r in 0..block.count {
                block.store_each(simd, r, spare, #[inline(always)] |first| sample(&block.rows[r..], first, channels, [dx, dy]));
            });
        });
    }
}
