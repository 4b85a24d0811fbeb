//! Arithmetic in 64 bits, for the types that do not fit the narrower kind. Twin of `wide.cuh`.

use oxpp_base::numeric::Scalar;
use oxpp_base::{Element, Rounding};
use oxpp_loops::map::Rows;

use crate::scale::RoundedScale;

/// A real element. Unlike a [`Scalar`], it may be an `i64`.
pub(crate) trait Number: Element + PartialOrd {
    fn to_f64(self) -> f64;
    /// Of an integer.
    fn to_i64(self) -> i64;
    /// As `saturate_cast` does.
    fn nearest(value: f64) -> Self;
    fn saturated(value: i64) -> Self;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Number for $type {
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.cast()
            }

            #[inline(always)]
            fn to_i64(self) -> i64 {
                self as i64
            }

            #[inline(always)]
            fn nearest(value: f64) -> Self {
                value.cast()
            }

            #[inline(always)]
            fn saturated(value: i64) -> Self {
                value.max(Self::MIN as i64).min(Self::MAX as i64) as Self
            }
        }
    )*};
}

numbers!(u8, i8, u16, i16, u32, i32, f32, f64);

impl Number for i64 {
    #[inline(always)]
    fn to_f64(self) -> f64 {
        self as f64
    }

    #[inline(always)]
    fn to_i64(self) -> i64 {
        self
    }

    /// `as` would not be vectorised.
    #[inline(always)]
    fn nearest(value: f64) -> Self {
        const LIMIT: f64 = -(i64::MIN as f64);
        let within = if value.abs() < LIMIT { value.round_ties_even() } else { 0.0 };
        // SAFETY: it is a whole number within the type's range.
        let whole = unsafe { within.to_int_unchecked() };
        let raised = if value <= -LIMIT { Self::MIN } else { whole };
        if value >= LIMIT { Self::MAX } else { raised }
    }

    #[inline(always)]
    fn saturated(value: i64) -> Self {
        value
    }
}

/// A result that was computed in `f64`, scaled and rounded.
#[inline(always)]
pub(crate) fn from_f64<D: Number>(value: f64, scaling: RoundedScale) -> D {
    let scaled = value * scaling.power.wide_factor;
    if !D::TYPE.is_integer() {
        return D::nearest(scaled);
    }
    // A whole half would carry the float just below 0.5 up to 1.
    let bias = if scaling.rounding == Rounding::NearestAway { 0.5_f64.next_down() } else { 0.0 };
    let truncated = (scaled + bias.copysign(scaled)).trunc();
    D::nearest(if scaling.rounding == Rounding::NearestEven { scaled } else { truncated })
}

/// Applies a `function` that takes and gives `f64`.
#[inline(always)]
pub(crate) fn apply_in_f64<S: Number, D: Number>(rows: Rows<'_>, scaling: RoundedScale, function: impl Fn(f64) -> f64) {
    rows.apply(
        #[inline(always)]
        move |x: S| from_f64::<D>(function(x.to_f64()), scaling),
    );
}

/// Exact `value * 2^-scale` for `scale > 0`, rounded.
#[inline(always)]
pub(crate) fn scale_down(scale: i32, rounding: Rounding) -> impl Fn(i64) -> i64 + Copy {
    let less_one = scale.min(64) - 1;
    let never_up = scale > 64 || rounding == Rounding::TowardZero;
    let (mask, half) = if never_up { (0, u64::MAX) } else { (u64::MAX >> (63 - less_one), 1 << less_one) };
    let away = u64::from(rounding == Rounding::NearestAway);
    move |value| {
        let (magnitude, quotient) = (value.unsigned_abs(), value.unsigned_abs() >> 1 >> less_one);
        let rounded = (quotient + u64::from(magnitude & mask > half - ((quotient | away) & 1))) as i64;
        if value < 0 { -rounded } else { rounded }
    }
}

/// Saturating `value * 2^-scale` for `scale <= 0`.
#[inline(always)]
pub(crate) fn scale_up(scale: i32) -> impl Fn(i64) -> i64 + Copy {
    let count = (-scale).min(63);
    let (low, high) = (i64::MIN >> count, i64::MAX >> count);
    move |value| if value > high { i64::MAX } else { value.max(low) << count }
}

/// Applies a function whose result is an exact `i64`, which is then scaled, rounded and saturated to a `$type`.
macro_rules! apply_in_i64 {
    ($rows:expr, $scale:expr, $rounding:expr, $type:ty, |$($name:ident: $input:ty),*| $exact:expr) => {
        match $scale {
            0 => $rows.apply(|$($name: $input),*| <$type>::saturated($exact)),
            scale @ 1.. => {
                let scaled = $crate::wide::scale_down(scale, $rounding);
                $rows.apply(move |$($name: $input),*| <$type>::saturated(scaled($exact)))
            }
            scale => {
                let scaled = $crate::wide::scale_up(scale);
                $rows.apply(move |$($name: $input),*| <$type>::saturated(scaled($exact)))
            }
        }
    };
}
pub(crate) use apply_in_i64;
