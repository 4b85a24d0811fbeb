//! Multiplying by a power of two, and rounding.

use std::ops::{Add, Mul, Sub};

use oxpp_base::numeric::{Scalar, raised_by_half, truncate_f32};
use oxpp_base::{ElementType, Result, Rounding, require, settings, shared_types};

settings! {
    /// The choices of add, sub, mul, sqr and sqrt.
    struct ScaleSettings {
        /// An integer result is multiplied by 2 to the minus this, before it is rounded. For floats it must be 0.
        scale: i32 = 0,
    }
}

shared_types! {
    /// What a result is multiplied by.
    struct PowerOfTwo {
        /// From -127 to 149. Beyond those every result is 0 or saturated.
        scale: i32,
        /// 2 to the minus `scale`.
        factor: f32,
        /// The same for results in `f64`, whose scale reaches from -1023 to 1074.
        wide_factor: f64,
    }

    /// The same, and how the product is rounded.
    struct RoundedScale {
        /// The multiplier.
        power: PowerOfTwo,
        /// The rounding.
        rounding: Rounding,
    }
}

impl PowerOfTwo {
    /// For results of type `element`.
    #[inline]
    pub(crate) fn new(scale: i32, element: ElementType) -> Result<Self> {
        require(scale == 0 || element.is_integer(), "scale", "0 for a float type")?;
        let (scale, wide) = (scale.clamp(-127, 149), i64::from(scale).clamp(-1023, 1074));
        let wide_bits = if wide <= 1022 { (1023 - wide) << 52 } else { 1 << (1074 - wide) };
        let bits = if scale <= 126 { (127 - scale) << 23 } else { 1 << (149 - scale) };
        Ok(Self { scale, factor: f32::from_bits(bits as u32), wide_factor: f64::from_bits(wide_bits as u64) })
    }
}

impl RoundedScale {
    /// For results of type `element`.
    #[inline]
    pub(crate) fn new(scale: i32, rounding: Rounding, element: ElementType) -> Result<Self> {
        let power = PowerOfTwo::new(scale, element)?;
        require(rounding == Rounding::NearestEven || element.is_integer(), "rounding", "NearestEven for a float type")?;
        Ok(Self { power, rounding })
    }
}

/// A result that was computed in `f32`, scaled if `T` is an integer.
#[inline(always)]
pub(crate) fn from_f32<T: Scalar>(value: f32, factor: f32) -> T {
    T::from_f32(if T::INTEGER { value * factor } else { value })
}

/// The same with any rounding, for a function that is too long to be compiled once for each.
#[inline(always)]
pub(crate) fn from_f32_rounded<T: Scalar>(value: f32, RoundedScale { power, rounding }: RoundedScale) -> T {
    if !T::INTEGER {
        return T::from_f32(value);
    }
    let scaled = value * power.factor;
    let truncated = if rounding == Rounding::NearestAway { raised_by_half(scaled) } else { scaled }.trunc();
    T::from_f32(if rounding == Rounding::NearestEven { scaled } else { truncated })
}

/// The roundings that end by truncating, or `None` for ties to even.
#[inline(always)]
pub(crate) fn truncating<T: Scalar>(rounding: Rounding) -> Option<impl Fn(f32) -> T + Copy> {
    (rounding != Rounding::NearestEven).then_some(
        #[inline(always)]
        move |value: f32| {
            truncate_f32::<T>(if rounding == Rounding::NearestAway { raised_by_half(value) } else { value })
        },
    )
}

/// A signed integer that holds twice the exact result of an operation on a narrower one.
pub(crate) trait Wide:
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

/// Exact `magnitude * 2^-scale` for `scale > 0`, rounded.
#[inline(always)]
pub(crate) fn scale_down(scale: i32, rounding: Rounding) -> impl Fn(u32) -> u32 + Copy {
    let less_one = scale.min(32) - 1;
    let never_up = scale > 32 || rounding == Rounding::TowardZero;
    let (mask, half) = if never_up { (0, u32::MAX) } else { (u32::MAX >> (31 - less_one), 1 << less_one) };
    let away = u32::from(rounding == Rounding::NearestAway);
    move |magnitude| {
        let quotient = magnitude >> 1 >> less_one;
        quotient + u32::from(magnitude & mask > half - ((quotient | away) & 1))
    }
}

/// Saturating `magnitude * 2^-scale` for `scale <= 0`.
#[inline(always)]
pub(crate) fn scale_up(scale: i32) -> impl Fn(u32) -> u32 + Copy {
    let (count, limit) = if scale > -32 { (-scale, u32::MAX >> -scale) } else { (0, 0) };
    move |magnitude| if magnitude > limit { u32::MAX } else { magnitude << count }
}

#[inline(always)]
pub(crate) fn from_magnitude<T: Scalar>(negative: bool, magnitude: u32) -> T {
    if negative { T::from_i32((magnitude.min(1 << 31) as i32).wrapping_neg()) } else { T::from_u32(magnitude) }
}
