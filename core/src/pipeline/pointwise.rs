//! The steps that fuse.

#![allow(
    clippy::should_implement_trait,
    reason = "these are the operations' names, and they chain better than operators"
)]

use oxpp_base::{AnyValues, Element, Layout, PixelType, Result, Rounding, ScaleFactor};
use oxpp_loops::map::Step;

use super::ImagePipeline;
use crate::ops::{self, Convert, ConvertSettings, Limit, Operand, Side, ThresholdSettings};

/// A step's default settings, with the scale of `$scale`.
macro_rules! scaled {
    ($settings:ident, $scale:expr) => {{
        let mut settings = ops::$settings::DEFAULT;
        settings.scale = $scale.exponent();
        settings
    }};
}

/// Declares a step, and its twin that takes a scale factor.
macro_rules! unary {
    ($($name:ident, $with_scale:ident: $function:ident of $bound:ident by $step:ident($settings:ident);)*) => {$(
        #[doc = concat!("[`ops::", stringify!($function), "`]")]
        pub fn $name(self) -> Self where T: ops::$bound {
            self.$with_scale(T::Scale::default())
        }

        #[doc = concat!("[`ops::", stringify!($function), "`], with a scale factor.")]
        pub fn $with_scale(self, scale: T::Scale) -> Self where T: ops::$bound {
            self.step(|pixel| ops::$step(pixel, scaled!($settings, scale)))
        }
    )*};
}

/// Declares a step with an operand and its twin with constants, and with `$settings` both with a scale factor.
macro_rules! binary {
    ($($name:ident, $constant:ident: $bound:ident by $step:ident $(($settings:ident) or $with_scale:ident, $constant_with_scale:ident)?;)*) => {$(
        #[doc = concat!("[`ops::", stringify!($name), "`], with `b` as the second operand.")]
        pub fn $name(self, b: impl Into<Operand<'a, T, L>>) -> Self where T: ops::$bound {
            self.step(|pixel| ops::$step(pixel, b.into().into() $(, ops::$settings::DEFAULT)?))
        }

        #[doc = concat!("[`ops::", stringify!($name), "`], with a constant for each channel.")]
        pub fn $constant(self, values: L::Values<T::Constant>) -> Self where T: ops::$bound {
            self.$name(Operand::constant(values))
        }

        $(
            #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), "), with a scale factor.")]
            pub fn $with_scale(self, b: impl Into<Operand<'a, T, L>>, scale: T::Scale) -> Self where T: ops::$bound {
                self.step(|pixel| ops::$step(pixel, b.into().into(), scaled!($settings, scale)))
            }

            #[doc = concat!("[`", stringify!($constant), "`](Self::", stringify!($constant), "), with a scale factor.")]
            pub fn $constant_with_scale(self, values: L::Values<T::Constant>, scale: T::Scale) -> Self where T: ops::$bound {
                self.$with_scale(Operand::constant(values), scale)
            }
        )?
    )*};
}

/// A second operand of [`InPlace`](ops::InPlace) is the step's own input, as it is for a call in place.
impl<'a, T: Element, L: Layout, S: Element, K: Layout> ImagePipeline<'a, T, L, S, K> {
    unary! {
        square, square_scaled: sqr of Sqr by sqr_step(ScaleSettings);
        square_root, square_root_scaled: sqrt of Sqrt by sqrt_step(ScaleSettings);
        ln, ln_scaled: ln of Ln by ln_step(LnSettings);
        exp, exp_scaled: exp of Exp by exp_step(ExpSettings);
    }

    binary! {
        add, add_c: Add by add_step(ScaleSettings) or add_scaled, add_c_scaled;
        sub, sub_c: Sub by sub_step(ScaleSettings) or sub_scaled, sub_c_scaled;
        mul, mul_c: Mul by mul_step(ScaleSettings) or mul_scaled, mul_c_scaled;
        div, div_c: Div by div_step(DivSettings) or div_scaled, div_c_scaled;
        abs_diff, abs_diff_c: AbsDiff by abs_diff_step;
        and, and_c: And by and_step;
        or, or_c: Or by or_step;
        xor, xor_c: Xor by xor_step;
    }

    /// [`ops::abs`]
    pub fn abs(self) -> Self
    where
        T: ops::Abs,
    {
        self.with(|steps| steps.step(ops::abs_step(steps.output_pixel())?))
    }

    /// [`ops::not`]
    pub fn not(self) -> Self
    where
        T: ops::Xor,
    {
        self.with(|steps| steps.step(ops::not_step(steps.output_pixel())?))
    }

    /// [`ops::threshold`]
    pub fn threshold(self, side: Side, limit: Limit<T, L>) -> Self
    where
        T: ops::Threshold,
    {
        let [levels, values] = [limit.levels, limit.values].map(|values| AnyValues::new(values.as_ref()));
        self.step(|pixel| ops::threshold_step(pixel, levels, values, ThresholdSettings { side }))
    }

    /// [`ops::threshold_both`], with the levels as the replacements.
    pub fn clamp(self, low: L::Values<T>, high: L::Values<T>) -> Self
    where
        T: ops::ThresholdBoth,
    {
        let [low, high] = [low, high].map(|values| AnyValues::new(values.as_ref()));
        self.step(|pixel| ops::threshold_both_step(pixel, low, low, high, high))
    }

    /// [`ops::convert`]. Between `f16` and an integer type it goes through `f32`, and still rounds only once.
    pub fn convert<D: Element>(self) -> ImagePipeline<'a, D, L, S, K>
    where
        T: ops::ConvertStep<D>,
    {
        self.with(|steps| steps.convert(D::TYPE))
    }

    /// [`ops::convert`], with a rounding and a scale factor.
    pub fn convert_rounded<D: Element>(self, rounding: Rounding, scale: D::Scale) -> ImagePipeline<'a, D, L, S, K>
    where
        T: Convert<D>,
    {
        let settings = ConvertSettings { scale: scale.exponent(), rounding };
        self.with(|steps| steps.step(ops::convert_step(PixelType::of::<T, L>(), D::TYPE, settings)?))
    }

    /// Any pointwise step that keeps the type, with any settings: `step(|pixel| ops::div_step(pixel, b, settings))`.
    pub fn step(self, make: impl FnOnce(PixelType) -> Result<Step<'a>>) -> Self {
        self.with(|steps| steps.step(make(PixelType::of::<T, L>())?))
    }
}
