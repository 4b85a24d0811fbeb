//! The steps that fuse.

#![allow(
    clippy::should_implement_trait,
    reason = "these are the operations' names, and they chain better than operators"
)]

use super::{Action, ImagePipeline};
use crate::loops::map::{Args, Input, Map, Step};
use crate::ops::operand::{per_channel, uniform};
use crate::ops::scale::scaled;
use crate::ops::{self, Convert, ConvertRounded, Limit, Operand, Rounding, Side};
use crate::{Element, Layout, f16};

/// Declares a step, and with `$with_scale` its twin that takes a scale factor.
macro_rules! unary {
    ($($name:ident $(or $with_scale:ident)?: $function:ident of $bound:ident, $args:expr;)*) => {$(
        #[doc = concat!("[`ops::", stringify!($function), "`]")]
        pub fn $name(self) -> Self where T: ops::$bound {
            self.step(<T as ops::$bound>::MAP, &[], $args(T::Scale::default()))
        }

        unary!(@scaled $function $bound $args $(, $with_scale)?);
    )*};
    (@scaled $function:ident $bound:ident $args:expr) => {};
    (@scaled $function:ident $bound:ident $args:expr, $name:ident) => {
        #[doc = concat!("[`ops::", stringify!($function), "`], with a scale factor.")]
        pub fn $name(self, scale: T::Scale) -> Self where T: ops::$bound {
            self.step(<T as ops::$bound>::MAP, &[], $args(scale))
        }
    };
}

/// Declares a step with an operand and its twin with constants, and both with a scale factor.
macro_rules! binary {
    ($($name:ident, $constant:ident $(or $with_scale:ident, $constant_with_scale:ident)?: $bound:ident, $args:expr;)*) => {$(
        #[doc = concat!("[`ops::", stringify!($name), "`], with `b` as the second operand.")]
        pub fn $name(self, b: impl Into<Operand<'a, T, L>>) -> Self where T: ops::$bound {
            self.with_operand([<T as ops::$bound>::MAP, <T as ops::$bound>::WITH_CONSTANTS], b.into(), $args(T::Scale::default()))
        }

        #[doc = concat!("[`ops::", stringify!($name), "`], with a constant for each channel.")]
        pub fn $constant(self, values: L::Values<T::Constant>) -> Self where T: ops::$bound {
            self.$name(Operand::constant(values))
        }

        binary!(@scaled $name $constant $bound $args $(, $with_scale $constant_with_scale)?);
    )*};
    (@scaled $name:ident $constant:ident $bound:ident $args:expr) => {};
    (@scaled $name:ident $constant:ident $bound:ident $args:expr, $with_scale:ident $constant_with_scale:ident) => {
        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), "), with a scale factor.")]
        pub fn $with_scale(self, b: impl Into<Operand<'a, T, L>>, scale: T::Scale) -> Self where T: ops::$bound {
            self.with_operand([<T as ops::$bound>::MAP, <T as ops::$bound>::WITH_CONSTANTS], b.into(), $args(scale))
        }

        #[doc = concat!("[`", stringify!($constant), "`](Self::", stringify!($constant), "), with a scale factor.")]
        pub fn $constant_with_scale(self, values: L::Values<T::Constant>, scale: T::Scale) -> Self where T: ops::$bound {
            self.$with_scale(Operand::constant(values), scale)
        }
    };
}

fn unscaled<Scale>(_: Scale) -> Args {
    Args::default()
}

/// A second operand of [`InPlace`](ops::InPlace) is the step's own input, as it is for a call in place.
impl<'a, T: Element, L: Layout, S: Element, K: Layout> ImagePipeline<'a, T, L, S, K> {
    unary! {
        square or square_scaled: sqr of Sqr, scaled;
        square_root or square_root_scaled: sqrt of Sqrt, scaled;
        ln or ln_scaled: ln of Ln, ops::exponential::ln_args;
        exp or exp_scaled: exp of Exp, scaled;
        abs: abs of Abs, unscaled;
    }

    binary! {
        add, add_c or add_scaled, add_c_scaled: Add, scaled;
        sub, sub_c or sub_scaled, sub_c_scaled: Sub, scaled;
        mul, mul_c or mul_scaled, mul_c_scaled: Mul, scaled;
        div, div_c or div_scaled, div_c_scaled: Div, ops::arithmetic::div_args::<T, L>;
        abs_diff, abs_diff_c: AbsDiff, unscaled;
        and, and_c: And, unscaled;
        or, or_c: Or, unscaled;
        xor, xor_c: Xor, unscaled;
    }

    /// [`ops::not`]
    pub fn not(self) -> Self
    where
        T: ops::Xor,
    {
        self.step(T::MAP, &[uniform(&u32::MAX)], Args::default())
    }

    /// [`ops::threshold`]
    pub fn threshold(self, side: Side, limit: Limit<T, L>) -> Self
    where
        T: ops::Threshold,
    {
        self.step(T::MAP, &[limit.levels, limit.values].map(|values| per_channel::<L>(&values)), side.args())
    }

    /// [`ops::threshold_both`], with the levels as the replacements.
    pub fn clamp(self, low: L::Values<T>, high: L::Values<T>) -> Self
    where
        T: ops::ThresholdBoth,
    {
        self.step(T::MAP, &[low, low, high, high].map(|values| per_channel::<L>(&values)), Args::default())
    }

    /// [`ops::convert`]. Between `f16` and an integer type it goes through `f32`, and still rounds only once.
    pub fn convert<D: Element>(self) -> ImagePipeline<'a, D, L, S, K>
    where
        T: ConvertStep<D>,
    {
        match T::THROUGH_F32 {
            Some(widen) => self.step::<f32>(widen, &[], scaled(0)).step(T::LAST, &[], scaled(0)),
            None => self.step(T::LAST, &[], scaled(0)),
        }
    }

    /// [`ops::convert_rounded`]
    pub fn convert_rounded<D: Element>(self, rounding: Rounding, scale: D::Scale) -> ImagePipeline<'a, D, L, S, K>
    where
        T: ConvertRounded<D>,
    {
        self.step(T::MAP, &[], rounding.args(scale))
    }

    fn with_operand(self, maps: [&'static Map; 2], operand: Operand<'a, T, L>, args: Args) -> Self {
        self.step(operand.choose(maps), &[operand.input], args)
    }

    fn step<D: Element>(self, map: &'static Map, operands: &[Input], args: Args) -> ImagePipeline<'a, D, L, S, K> {
        let size = self.size();
        self.with(size, Action::Pointwise(vec![Step { map, operands: operands.to_vec(), args }]))
    }
}

/// The element types that [`ImagePipeline::convert`] turns into `D`.
pub trait ConvertStep<D>: Element {
    #[doc(hidden)]
    const THROUGH_F32: Option<&'static Map>;
    #[doc(hidden)]
    const LAST: &'static Map;
}

impl<T: Convert<D>, D> ConvertStep<D> for T {
    const THROUGH_F32: Option<&'static Map> = None;
    const LAST: &'static Map = T::MAP;
}

macro_rules! through_f32 {
    ($($from:ty => $to:ty),*) => {$(
        impl ConvertStep<$to> for $from {
            const THROUGH_F32: Option<&'static Map> = Some(<$from as Convert<f32>>::MAP);
            const LAST: &'static Map = <f32 as Convert<$to>>::MAP;
        }
    )*};
}

through_f32!(f16 => u8, f16 => u16, f16 => i16, f16 => i32, u8 => f16, u16 => f16, i16 => f16, i32 => f16);
