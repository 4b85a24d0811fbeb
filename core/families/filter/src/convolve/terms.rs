//! What both back ends of a convolution work from.

use oxpp_base::{ElementType, shared_constants, shared_types};

use crate::correlate::FftTerms;
use crate::division::Quotient;
use crate::rounding::rounder;

shared_constants! {
    /// Words of packed taps for each column of a window.
    PACKED_COLUMN_WORDS = 5;
}

shared_types! {
    /// How a convolution's sums become results.
    struct ConvolveTerms {
        /// For integer taps.
        quotient: Quotient,
        /// Multiplies a float result.
        scale: f64,
        /// For an integer result of float taps, in the type of their sums. See `rounding`.
        rounder: f64,
    }

    /// The same for a region whose correlation is made.
    struct LargeConvolveTerms {
        /// The call's.
        terms: ConvolveTerms,
        /// The region's.
        fft: FftTerms,
    }
}

impl ConvolveTerms {
    /// For results of that type.
    pub fn new(output: ElementType, divisor: i32, truncates: bool) -> Self {
        let rounder =
            if output == ElementType::I32 && !truncates { 1.5 / f64::EPSILON } else { rounder(truncates).into() };
        Self { quotient: Quotient::new(divisor, truncates), scale: f64::from(divisor).recip(), rounder }
    }
}
