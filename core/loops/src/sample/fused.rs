//! Sums that become bytes, where the level has no fused multiply-add and its emulation is slow.

use fearless_simd::{Simd, SimdBase, SimdCvtTruncate, SimdFloat, SimdMask};

/// The most that rounding each product moves a sum of six by six weighted bytes. Terms and sums stay below 1024, so the
/// two ways differ by less than 1e-4 for each of 12 steps, and the second pass's weights add up to less than 2.
const DOUBT: f32 = 1.0 / 512.0;

#[inline(always)]
pub fn lacks_fma<S: Simd>() -> bool {
    cfg!(target_arch = "x86_64") && S::u8s::LEN == 16
}

/// `a * b + c`, which is rounded once if it is `fused`.
#[inline(always)]
pub fn times_plus<S: Simd>(fused: bool, a: S::f32s, b: S::f32s, c: S::f32s) -> S::f32s {
    if fused { a.mul_add_precise(b, c) } else { a * b + c }
}

/// Sums that round as those of `make(true)` do. `make` interpolates bytes by [`times_plus`], with at most six taps
/// along each axis.
#[inline(always)]
pub fn byte_sums<S: Simd, const N: usize>(make: impl Fn(bool) -> [S::f32s; N]) -> [S::f32s; N] {
    if lacks_fma::<S>() {
        let (sums, mut is_sure) = (make(false), true);
        for sum in sums {
            let (low, high) =
                (S::i32s::truncate_from(sum + (0.5 - DOUBT)), S::i32s::truncate_from(sum + (0.5 + DOUBT)));
            is_sure &= low.simd_eq(high).all_true();
        }
        if is_sure {
            return sums;
        }
    }
    make(true)
}
