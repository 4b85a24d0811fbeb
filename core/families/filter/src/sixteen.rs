//! Sixteen floats at any address, for loops whose order of additions must not depend on the level.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

pub const LANES: usize = 16;

/// # Safety
/// Sixteen floats must be readable there.
#[inline(always)]
pub unsafe fn load<S: Simd>(simd: S, from: *const f32) -> f32x16<S> {
    // SAFETY: they are readable, and an array is aligned as one float is.
    f32x16::from_slice(simd, unsafe { &*from.cast::<[f32; LANES]>() })
}

/// # Safety
/// Sixteen floats must be writable there.
#[inline(always)]
pub unsafe fn store<S: Simd>(values: f32x16<S>, to: *mut f32) {
    // SAFETY: they are writable, and an array is aligned as one float is.
    values.store_slice(unsafe { &mut *to.cast::<[f32; LANES]>() });
}
