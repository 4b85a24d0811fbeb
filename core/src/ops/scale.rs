//! Multiplying by a power of two and rounding, as NPP's `Sfs` functions do. Twin of `scale.cuh`.

use oxpp_kernels::params::{ROUND_AWAY, ROUND_EVEN, ROUND_ZERO};

use crate::loops::map::Args;
use crate::numeric::Scalar;

/// How a result that falls between two values is rounded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rounding {
    /// To the nearest, and ties to even: `NPP_RND_NEAR`.
    #[default]
    NearestEven = ROUND_EVEN as isize,
    /// To the nearest, and ties away from zero: `NPP_RND_FINANCIAL`.
    NearestAway = ROUND_AWAY as isize,
    /// Toward zero: `NPP_RND_ZERO`.
    TowardZero = ROUND_ZERO as isize,
}

/// `i32` or `()`: see [`Element::Scale`](crate::Element::Scale).
pub trait ScaleFactor: Copy + Default {
    /// The result is multiplied by 2 to the minus this.
    fn exponent(self) -> i32;
}

impl ScaleFactor for i32 {
    fn exponent(self) -> i32 {
        self
    }
}

impl ScaleFactor for () {
    fn exponent(self) -> i32 {
        0
    }
}

/// `scale`, and its power of two as `factor`. Beyond an `f32`'s range every result is 0 or saturated.
pub(super) fn scaled(scale: impl ScaleFactor) -> Args {
    let scale = scale.exponent().clamp(-127, 149);
    let bits = if scale <= 126 { (127 - scale) << 23 } else { 1 << (149 - scale) };
    Args { scale, factor: f32::from_bits(bits as u32), ..Args::default() }
}

/// A result that was computed in `f32`, scaled if `T` is an integer.
#[inline(always)]
pub(super) fn from_f32<T: Scalar>(value: f32, factor: f32) -> T {
    T::from_f32(if T::INTEGER { value * factor } else { value })
}

/// Exact `magnitude * 2^-scale` for `scale > 0`, rounded by a `ROUND_` mode.
#[inline(always)]
pub(super) fn shift_right(scale: i32, mode: u32) -> impl Fn(u32) -> u32 + Copy {
    let less_one = scale.min(32) - 1;
    let never_up = scale > 32 || mode == ROUND_ZERO;
    let (mask, half) = if never_up { (0, u32::MAX) } else { (u32::MAX >> (31 - less_one), 1 << less_one) };
    let away = u32::from(mode == ROUND_AWAY);
    move |magnitude| {
        let quotient = magnitude >> 1 >> less_one;
        quotient + u32::from(magnitude & mask > half - ((quotient | away) & 1))
    }
}

/// Saturating `magnitude * 2^-scale` for `scale <= 0`.
#[inline(always)]
pub(super) fn shift_left(scale: i32) -> impl Fn(u32) -> u32 + Copy {
    let (count, limit) = if scale > -32 { (-scale, u32::MAX >> -scale) } else { (0, 0) };
    move |magnitude| if magnitude > limit { u32::MAX } else { magnitude << count }
}

#[inline(always)]
pub(super) fn from_magnitude<T: Scalar>(negative: bool, magnitude: u32) -> T {
    if negative { T::from_i32((magnitude.min(1 << 31) as i32).wrapping_neg()) } else { T::from_u32(magnitude) }
}
