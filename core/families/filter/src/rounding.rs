//! From floats to results. Twin of `rounding.cuh`.
//!
//! Adding a *rounder* and taking it away rounds to the nearest integer, with ties to even. A rounder of zero leaves the
//! fraction for the conversion to drop, so the choice needs no branch.

use oxpp_base::numeric::{Scalar, truncate_f32};

/// For results of up to 16 bits.
#[inline]
pub fn rounder(truncates: bool) -> f32 {
    if truncates { 0.0 } else { 1.5 / f32::EPSILON }
}

/// One result, saturated. A float is left as it is.
#[inline(always)]
pub fn finished<D: Scalar>(value: f32, rounder: f32) -> D {
    if D::INTEGER { truncate_f32(value + rounder - rounder) } else { value.cast() }
}

/// One result, truncated and saturated if `D` is an integer.
#[inline(always)]
pub fn truncated<D: Scalar>(value: f32) -> D {
    if D::INTEGER { truncate_f32(value) } else { value.cast() }
}
