//! Linear samples between four pixels on the CPU. Twin of `Subpixel` in `small.cuh`.

use super::Call;
use super::rows::{CHUNK, Load, walk};
use oxpp_base::simd::dispatch;
use oxpp_base::numeric::{Scalar, raised_by_half, truncate_f32, truncate_f64};

const COST: usize = 2;

#[inline(always)]
fn interpolated<T: Scalar>(corners: [T; 4], [dx, dy]: [f32; 2]) -> T {
    macro_rules! sum_in {
        ($real:ty) => {{
            let between = |a: $real, b: $real, fraction: $real| a.mul_add(1.0 - fraction, b * fraction);
            let along = |row: usize| between(corners[2 * row].cast(), corners[2 * row + 1].cast(), dx.into());
            between(along(0), along(1), dy.into())
        }};
    }
    match (T::INTEGER, size_of::<T>()) {
        (true, 4) => {
            let value = sum_in!(f64);
            truncate_f64(value + 0.5_f64.copysign(value))
        }
        (true, _) => truncate_f32(raised_by_half(sum_in!(f32))),
        (false, _) => T::from_f32(sum_in!(f32)),
    }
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
        *result = interpolated([here[i], right[i], below[i], diagonal[i]], [dx, dy]);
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
