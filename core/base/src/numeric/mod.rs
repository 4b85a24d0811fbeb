//! Saturating casts and math on scalars, and on vectors, which are arrays.
//!
//! `include/oxpp/saturate_cast.hpp` and `math.hpp` give the same results in C++ and CUDA.
//!
//! ```
//! use oxpp_base::numeric::{Round, abs, clamp, round_to, saturate_cast};
//!
//! assert_eq!(saturate_cast::<[u8; 4]>([2.5, -1.0, f32::NAN, 300.0]), [2, 0, 0, 255]);
//! assert_eq!(round_to::<i16>(-1.5, Round::Up), -1);
//! assert_eq!(clamp([1, 5, 9], 2, [8, 4, 8]), [2, 4, 8]);
//! assert_eq!(abs(-128_i8), 127);
//! ```

#[doc(hidden)]
pub mod angle;
#[doc(hidden)]
pub mod elementary;
mod math;
mod scalar;
mod vector;

pub use math::*;
pub use scalar::Scalar;
#[doc(hidden)]
pub use scalar::{raised_by_half, truncate_f32, truncate_f64};
pub use vector::{Broadcast, Vector};

use crate::settings;

settings! {
    /// How a result that falls between two integers is rounded.
    enum Rounding {
        /// To the nearest, and ties to even.
        NearestEven,
        /// To the nearest, and ties away from zero.
        NearestAway,
        /// The fraction is dropped.
        TowardZero,
    }
}

/// Converts to `To`'s nearest value. Ties go to even.
///
/// For an integer `To`, NaN gives 0, and values beyond its range, infinities too, give its limits.
/// A float `To` keeps NaN, and overflows to infinity.
#[inline(always)]
pub fn saturate_cast<To: Vector>(value: impl Broadcast<To>) -> To {
    To::from_fn(|i| value.lane(i).cast())
}
