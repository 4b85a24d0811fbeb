//! The scalar casts, in forms that the compiler can vectorise. `as` from a float is not one.

use half::f16;

use crate::Element;

/// `u8`, `i8`, `u16`, `i16`, `u32`, `i32`, `f16`, `f32` or `f64`.
pub trait Scalar: Element + PartialOrd {
    /// Whether it is one of the six integer types.
    const INTEGER: bool;

    /// [`saturate_cast`](super::saturate_cast) as a method.
    fn cast<To: Scalar>(self) -> To;

    #[doc(hidden)]
    fn from_i32(value: i32) -> Self;
    #[doc(hidden)]
    fn from_u32(value: u32) -> Self;
    #[doc(hidden)]
    fn from_f32(value: f32) -> Self;
    #[doc(hidden)]
    fn from_f64(value: f64) -> Self;
}

/// Arm's conversions saturate, and give 0 for NaN. Its maximum would let a signalling NaN through the clamps below.
const CONVERSIONS_SATURATE: bool = cfg!(target_arch = "aarch64");

/// Clamps, then adds a number so large that the sum's last bits are the rounded integer.
macro_rules! round_by_adding {
    ($value:ident: $float:ty => $integer:ty) => {{
        if CONVERSIONS_SATURATE {
            return $value.round_ties_even() as $integer;
        }
        const SHIFTER: $float = 1.5 / <$float>::EPSILON;
        let (low, high) = (<$integer>::MIN as $float, <$integer>::MAX as $float);
        let number = if low < 0.0 && $value.is_nan() { 0.0 } else { $value };
        let raised = if number > low { number } else { low };
        let clamped = if raised < high { raised } else { high };
        (clamped + SHIFTER).to_bits() as $integer
    }};
}

macro_rules! integers {
    ($($type:ty: $widen:ident($wide:ty);)*) => {$(
        impl Scalar for $type {
            const INTEGER: bool = true;

            #[inline(always)]
            fn cast<To: Scalar>(self) -> To {
                To::$widen(self as $wide)
            }

            #[inline(always)]
            fn from_i32(value: i32) -> Self {
                value.max(Self::MIN as i32).min((Self::MAX as u32).min(i32::MAX as u32) as i32) as Self
            }

            #[inline(always)]
            fn from_u32(value: u32) -> Self {
                value.min(Self::MAX as u32) as Self
            }

            #[inline(always)]
            fn from_f32(value: f32) -> Self {
                if Self::BITS == 32 { Self::from_f64(value.into()) } else { round_by_adding!(value: f32 => $type) }
            }

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                round_by_adding!(value: f64 => $type)
            }
        }
    )*};
}

integers! {
    u8: from_i32(i32);
    i8: from_i32(i32);
    u16: from_i32(i32);
    i16: from_i32(i32);
    i32: from_i32(i32);
    u32: from_u32(u32);
}

macro_rules! floats {
    ($($type:ty: $from:ident;)*) => {$(
        impl Scalar for $type {
            const INTEGER: bool = false;

            #[inline(always)]
            fn cast<To: Scalar>(self) -> To {
                To::$from(self)
            }

            #[inline(always)]
            fn from_i32(value: i32) -> Self {
                value as Self
            }

            #[inline(always)]
            fn from_u32(value: u32) -> Self {
                value as Self
            }

            #[inline(always)]
            fn from_f32(value: f32) -> Self {
                value as Self
            }

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }
        }
    )*};
}

floats! {
    f32: from_f32;
    f64: from_f64;
}

// An integer too large to be exact in an f32 is infinite in an f16 either way.
impl Scalar for f16 {
    const INTEGER: bool = false;

    #[inline(always)]
    fn cast<To: Scalar>(self) -> To {
        To::from_f32(self.to_f32())
    }

    #[inline(always)]
    fn from_i32(value: i32) -> Self {
        f16::from_f32(value as f32)
    }

    #[inline(always)]
    fn from_u32(value: u32) -> Self {
        f16::from_f32(value as f32)
    }

    #[inline(always)]
    fn from_f32(value: f32) -> Self {
        f16::from_f32(value)
    }

    /// `f16::from_f64` rounds twice. Making an inexact f32 odd keeps the second rounding right.
    fn from_f64(value: f64) -> Self {
        let near = value as f32;
        if !near.is_finite() || f64::from(near) == value {
            return f16::from_f32(near);
        }
        let toward_zero = near.to_bits() - u32::from(f64::from(near).abs() > value.abs());
        f16::from_f32(f32::from_bits(toward_zero | 1))
    }
}

/// Truncating this rounds ties away from zero. A whole half would carry the float just below 0.5 up to 1.
#[inline(always)]
pub fn raised_by_half(value: f32) -> f32 {
    value + 0.5_f32.next_down().copysign(value)
}

/// For a value that `T` holds. The compiler would fuse a signed clamp with the conversion before it, into a step
/// that it cannot vectorise.
#[inline(always)]
fn narrowed<T: Scalar>(value: i32) -> T {
    let is_signed = T::INTEGER && T::from_i32(-1) != T::zeroed();
    if is_signed { bytemuck::pod_read_unaligned(&value.to_le_bytes()[..size_of::<T>()]) } else { T::from_i32(value) }
}

/// Drops the fraction and saturates, in a form that is vectorised at every level. NaN gives 0.
#[inline(always)]
pub fn truncate_f32<T: Scalar>(value: f32) -> T {
    if size_of::<T>() == 4 {
        return truncate_f64(value.into());
    }
    if CONVERSIONS_SATURATE {
        return T::from_i32(value as i32);
    }
    let (low, high) = (T::from_i32(i32::MIN).cast::<f32>(), T::from_i32(i32::MAX).cast::<f32>());
    let number = if low < 0.0 && value.is_nan() { 0.0 } else { value };
    let raised = if number > low { number } else { low };
    // SAFETY: it is a number within the range of a 16-bit integer.
    narrowed(unsafe { if raised < high { raised } else { high }.to_int_unchecked() })
}

/// The same from an `f64`.
#[inline(always)]
pub fn truncate_f64<T: Scalar>(value: f64) -> T {
    let (low, high) = (T::from_i32(i32::MIN).cast::<f64>(), T::from_u32(u32::MAX).cast::<f64>());
    if high > i32::MAX.into() {
        return T::from_f64(value.trunc());
    }
    if CONVERSIONS_SATURATE {
        return T::from_i32(value as i32);
    }
    let number = if low < 0.0 && value.is_nan() { 0.0 } else { value };
    let raised = if number > low { number } else { low };
    // SAFETY: it is a number within the range of an `i32`.
    narrowed(unsafe { if raised < high { raised } else { high }.to_int_unchecked() })
}
