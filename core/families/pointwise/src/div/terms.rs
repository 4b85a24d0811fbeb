//! What both back ends are told of a division.

use oxpp_base::shared_types;

use crate::scale::RoundedScale;

shared_types! {
    /// What is done to a quotient.
    struct DivTerms {
        /// How an integer is scaled and rounded.
        scaling: RoundedScale,
        /// This joins a dividend whose divisor is zero: 1 makes 0 / 0 saturate.
        added_over_zero: f32,
    }
}
