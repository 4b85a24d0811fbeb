//! Multiplying by a power of two and rounding, as NPP's `Sfs` functions do. Twin of `scale.cuh`.

use std::ops::{Add, Mul, Sub};


use oxpp_loops::map::Args;
use oxpp_base::numeric::{Scalar, raised_by_half, truncate_f32};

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

impl Rounding {
    pub(super) fn args(self, scale: impl ScaleFactor) -> Args {
        Args { mode: self as u32, ..scaled(scale) }
    }
}

/// `i32` or `()`: see [`Element::Scale`](oxpp_base::Element::Scale).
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

/// `scale`, and its power of two as `factor` and `precise`. Beyond an `f32`'s range every result is 0 or saturated.
pub(super) fn scaled(scale: impl ScaleFactor) -> Args {
    let scale = scale.exponent().clamp(-127, 149);
    let bits = if scale <= 126 { (127 - scale) << 23 } else { 1 << (149 - scale) };
    let precise = f64::from_bits(((1023 - scale) as u64) << 52);
    Args { scale, factor: f32::from_bits(bits as u32), precise, ..Args::default() }
}

/// A result that was computed in `f32`, scaled if `T` is an integer.
#[inline(always)]
pub(super) fn from_f32<T: Scalar>(value: f32, factor: f32) -> T {
    T::from_f32(if T::INTEGER { value * factor } else { value })
}

/// The rounding of the `ROUND_` modes that end by truncating, or `None` for ties to even.
#[inline(always)]
pub(super) fn truncating<T: Scalar>(mode: u32) -> Option<impl Fn(f32) -> T + Copy> {
    (mode != ROUND_EVEN).then_some(
        #[inline(always)]
        move |value: f32| truncate_f32::<T>(if mode == ROUND_AWAY { raised_by_half(value) } else { value }),
    )
}

/// A signed integer that holds twice the exact result of an operation on a narrower one.
pub(super) trait Wide:
    Copy + Ord + From<i32> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    /// `self * 2^-count` for `count > 0`, with ties to even.
    fn scaled_down(self, count: i32) -> Self;
    /// `self * 2^count`, or something that saturates a `T` just as well.
    fn scaled_up<T>(self, count: i32) -> Self;
    fn saturate<T: Scalar>(self) -> T;
}

macro_rules! wide {
    ($($type:ty),*) => {$(
        impl Wide for $type {
            #[inline(always)]
            fn scaled_down(self, count: i32) -> Self {
                let count = (count as u32).min(Self::BITS - 1);
                (self + ((1 << (count - 1)) - 1) + (self >> count & 1)) >> count
            }

            #[inline(always)]
            fn scaled_up<T>(self, count: i32) -> Self {
                let bits = 8 * size_of::<T>() as i32;
                let limit = 1 << (bits + 1 - count.min(bits));
                self.max(-limit).min(limit) << count.min(bits)
            }

            #[inline(always)]
            fn saturate<T: Scalar>(self) -> T {
                T::from_i32(self.max(i32::MIN.into()).min(i32::MAX.into()) as i32)
            }
        }
    )*};
}

wide!(i32, i64);

/// Exact `magnitude * 2^-scale` for `scale > 0`, rounded by a `ROUND_` mode.
#[inline(always)]
pub(super) fn scale_down(scale: i32, mode: u32) -> impl Fn(u32) -> u32 + Copy {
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
pub(super) fn scale_up(scale: i32) -> impl Fn(u32) -> u32 + Copy {
    let (count, limit) = if scale > -32 { (-scale, u32::MAX >> -scale) } else { (0, 0) };
    move |magnitude| if magnitude > limit { u32::MAX } else { magnitude << count }
}

#[inline(always)]
pub(super) fn from_magnitude<T: Scalar>(negative: bool, magnitude: u32) -> T {
    if negative { T::from_i32((magnitude.min(1 << 31) as i32).wrapping_neg()) } else { T::from_u32(magnitude) }
}
