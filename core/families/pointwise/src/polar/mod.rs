//! Between Cartesian and polar coordinates. Twin of `polar.cuh`.

mod from_polar;
mod sine;
#[cfg(test)]
mod tests;
mod to_polar;

use oxpp_base::{settings, shared_types};

pub use self::from_polar::{PolarToCart, polar_to_cart, polar_to_cart_any};
pub use self::to_polar::{cart_to_polar, cart_to_polar_any};

settings! {
    /// The settings of a change to polar coordinates.
    struct CartToPolarSettings {
        /// Whether angles are in degrees. Otherwise they are in radians.
        degrees: bool = false,
        /// Whether angles go from 0 to a whole turn. Otherwise they are within half a turn of 0.
        positive_angles: bool = false,
        /// Whether each magnitude's square is given.
        squares_magnitudes: bool = false,
    }

    /// The settings of a change from polar coordinates.
    struct PolarToCartSettings {
        /// Whether angles are in degrees. Otherwise they are in radians.
        degrees: bool = false,
    }
}

shared_types! {
    /// What a change to polar coordinates works from.
    struct PolarTerms {
        /// Multiplies an angle in radians.
        unit: f32,
        /// Is then added to a negative one.
        turn: f32,
        /// As in the settings.
        squares_magnitudes: bool,
        /// Whether a single output is the angle, and not the magnitude.
        is_angle: bool,
    }
}
