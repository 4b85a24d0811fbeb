//! What both back ends of a mean work from.

use oxpp_base::shared_types;

use crate::division::Quotient;

shared_types! {
    /// How a window's sum becomes a result.
    struct MeanTerms {
        /// For an integer.
        quotient: Quotient,
        /// Multiplies a float.
        scale: f64,
    }
}
