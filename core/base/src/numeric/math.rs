//! Results have the first operand's type and saturate to it. An `f64` holds every scalar exactly,
//! and has enough bits that a root rounded through it is the correctly rounded root.

use super::{Broadcast, Scalar, Vector, saturate_cast};

/// A direction in which to round to a whole number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Round {
    /// To the nearest, and ties to even.
    #[default]
    NearestEven,
    /// Toward negative infinity.
    Down,
    /// Toward positive infinity.
    Up,
    /// Dropping the fraction.
    TowardZero,
}

fn in_f64<V: Vector>(value: V, function: impl Fn(f64) -> f64) -> V {
    V::from_fn(|i| function(value.lane(i).cast()).cast())
}

fn pairs_in_f64<V: Vector>(a: V, b: impl Broadcast<V>, function: impl Fn(f64, f64) -> f64) -> V {
    V::from_fn(|i| function(a.lane(i).cast(), b.lane(i).cast()).cast())
}

/// Rounds to a whole number of the same type.
pub fn round<V: Vector>(value: V, direction: Round) -> V {
    in_f64(value, |x| match direction {
        Round::NearestEven => x.round_ties_even(),
        Round::Down => x.floor(),
        Round::Up => x.ceil(),
        Round::TowardZero => x.trunc(),
    })
}

/// Rounds to a whole number, then saturates to `To`.
pub fn round_to<To: Vector>(value: impl Broadcast<To>, direction: Round) -> To {
    saturate_cast(round(value, direction))
}

/// The lesser of each pair. It passes over a NaN operand, and orders -0 below +0.
pub fn min<V: Vector + Broadcast<V>>(a: V, b: V) -> V {
    pairs_in_f64(a, b, |x, y| if x.is_nan() || (!y.is_nan() && y.total_cmp(&x).is_lt()) { y } else { x })
}

/// The greater of each pair. It passes over a NaN operand, and orders -0 below +0.
pub fn max<V: Vector + Broadcast<V>>(a: V, b: V) -> V {
    pairs_in_f64(a, b, |x, y| if x.is_nan() || (!y.is_nan() && y.total_cmp(&x).is_gt()) { y } else { x })
}

/// `min(max(value, low), high)`, so NaN gives `low`. The bounds are saturated to `V` first.
pub fn clamp<V: Vector + Broadcast<V>>(value: V, low: impl Broadcast<V>, high: impl Broadcast<V>) -> V {
    min(max(value, saturate_cast(low)), saturate_cast(high))
}

/// The magnitude, saturated: that of `-128_i8` is 127.
pub fn abs<V: Vector>(value: V) -> V {
    in_f64(value, f64::abs)
}

/// The square root. A negative float gives NaN, and a negative integer 0.
pub fn sqrt<V: Vector>(value: V) -> V {
    in_f64(value, f64::sqrt)
}

/// e to the power of `value`.
pub fn exp<V: Vector>(value: V) -> V {
    in_f64(value, f64::exp)
}

/// `base` to the power of `exponent`, which is a vector or a scalar of any element type.
pub fn pow<V: Vector>(base: V, exponent: impl Broadcast<V>) -> V {
    pairs_in_f64(base, exponent, f64::powf)
}
