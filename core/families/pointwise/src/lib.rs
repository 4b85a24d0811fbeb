//! The operations in which each pixel depends only on the pixels at its own place.
//!
//! Each takes its sources, then its destination, then its settings, then a [`Stream`](oxpp_base::Stream).
//! All images of a call have one size, unless it says otherwise, and are on one device. A trait lists the element types
//! that each operation has, so one that a type lacks does not compile. Its `_any` twin takes types that are known only
//! at run time, and refuses the others.

oxpp_base::kernel_catalog!();

mod abs;
mod abs_diff;
mod accumulate;
mod add;
mod alpha;
mod arithmetic;
mod cauchy;
mod channels;
mod compare;
mod complex;
mod convert;
mod copy;
mod div;
mod elementary;
mod elements;
mod exact;
mod exponential;
mod function;
mod fused;
mod general;
mod in_range;
mod key;
mod levels;
mod linear;
mod logic;
mod magnitude;
mod math;
mod mixed;
mod mul;
mod mul_add;
mod mul_scale;
mod normalize;
mod operand;
mod pad;
mod planes;
mod polar;
mod power;
mod range;
mod real;
mod scale;
mod shift;
mod swap;
#[cfg(test)]
mod testing;
mod threshold;
mod threshold_magnitude;
mod wide;

pub use abs::{Abs, abs, abs_any, abs_step};
pub use abs_diff::{
    AbsDiff, AbsDiffThreshold, abs_diff, abs_diff_any, abs_diff_step, abs_diff_threshold, abs_diff_threshold_any,
};
pub use accumulate::{
    AddProduct, AddWeighted, AddWeightedSettings, add_product, add_product_any, add_weighted, add_weighted_any,
};
pub use add::{Add, Sub, SubReversed, add, add_any, add_step, sub, sub_any, sub_reversed, sub_reversed_any, sub_step};
pub use alpha::{
    AlphaComp, AlphaCompConstant, BlendLinear, BlendLinearSettings, Colours, Composite, CompositeSettings, SetAlpha,
    blend_linear, blend_linear_any, composite, composite_any, composite_constant, composite_constant_any, premultiply,
    premultiply_any, premultiply_constant, premultiply_constant_any, set_alpha, set_alpha_any,
};
pub use arithmetic::{ArithmeticSettings, Operator, arithmetic, arithmetic_any};
pub use cauchy::{CauchySettings, cauchy, cauchy_any, cauchy_derivatives, cauchy_derivatives_any};
pub use channels::{
    CopyChannel, CopyChannelSettings, Duplicate, SetChannelSettings, copy_channel, copy_channel_any, duplicate,
    duplicate_any, set_channel, set_channel_any,
};
pub use compare::{
    Compare, CompareSettings, CompareWithin, CompareWithinSettings, Comparison, compare, compare_any, compare_within,
    compare_within_any,
};
pub use convert::{Convert, ConvertSettings, ConvertStep, convert, convert_any, convert_step};
pub use copy::{CopyMasked, copy, copy_any, copy_masked, copy_masked_any, copy_step, set, set_any};
pub use div::{Div, DivReversed, DivSettings, div, div_any, div_reversed, div_reversed_any, div_step};
pub use exponential::{Exp, ExpSettings, Ln, LnSettings, exp, exp_any, exp_step, ln, ln_any, ln_step};
pub use function::{
    Atan, Cbrt, Decibels, ExpTo, FunctionSettings, LnTo, SqrtTo, atan, atan_any, cbrt, cbrt_any, decibels,
    decibels_any, exp_to, exp_to_any, ln_to, ln_to_any, sqrt_to, sqrt_to_any,
};
pub use general::Numeric;
pub use in_range::{in_range, in_range_any};
pub use key::{ColourKey, colour_key, colour_key_any, composite_keyed, composite_keyed_any};
pub use levels::{
    ApplyThresholdSettings, ThresholdRule, apply_threshold, apply_threshold_any, compare_elements, compare_elements_any,
};
pub use linear::{
    ConvertScaledSettings, WeightedSumSettings, convert_scaled, convert_scaled_any, weighted_sum, weighted_sum_any,
};
pub use logic::{
    And, Or, Xor, and, and_any, and_step, not, not_any, not_step, or, or_any, or_step, xor, xor_any, xor_step,
};
pub use magnitude::{magnitude, magnitude_any, magnitude_sqr, magnitude_sqr_any};
pub use math::{MathFunction, MathSettings, PowSettings, math, math_any, pow, pow_any};
pub use mixed::{
    AddMixed, DivMixed, MixedSettings, MulMixed, SubMixed, add_mixed, add_mixed_any, div_mixed, div_mixed_any,
    mul_mixed, mul_mixed_any, sub_mixed, sub_mixed_any,
};
pub use mul::{Mul, mul, mul_any, mul_step};
pub use mul_add::{MulAdd, mul_add, mul_add_any};
pub use mul_scale::{MulScale, MulScaleSettings, mul_scale, mul_scale_any};
pub use normalize::{Normalize, NormalizeSettings, normalize, normalize_any};
pub use operand::{AnyOperand, AnyPixels, Operand, Pixels};
pub use pad::{Pad, PadSettings, copy_padded, copy_padded_any};
pub use planes::{Merge, Split, merge, merge_any, split, split_any};
pub use polar::{
    CartToPolarSettings, PolarToCart, PolarToCartSettings, cart_to_polar, cart_to_polar_any, polar_to_cart,
    polar_to_cart_any,
};
pub use power::{Sqr, Sqrt, sqr, sqr_any, sqr_step, sqrt, sqrt_any, sqrt_step};
pub use range::{
    FloatRangeSettings, ScaleRange, ScaleRangeSettings, scale_from_float, scale_from_float_any, scale_range,
    scale_range_any, scale_to_float, scale_to_float_any,
};
pub use scale::ScaleSettings;
pub use shift::{ShiftLeft, ShiftRight, shift_left, shift_left_any, shift_right, shift_right_any};
pub use swap::{
    Swap, SwapAndFill, SwapAndFillSettings, SwapChannelsSettings, Take, swap_and_fill, swap_and_fill_any,
    swap_channels, swap_channels_any,
};
pub use threshold::{
    Limit, Side, Threshold, ThresholdBoth, ThresholdSettings, threshold, threshold_any, threshold_both,
    threshold_both_any, threshold_both_step, threshold_step,
};
pub use threshold_magnitude::{
    ThresholdMagnitude, ThresholdMagnitudeSettings, threshold_magnitude, threshold_magnitude_any,
};
