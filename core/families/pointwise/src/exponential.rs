//! Logarithms and exponentials. Twin of `exponential.cuh`.
//!
//! Both back ends take the same `f32` steps, and call no maths library, so they agree to the bit.
//! The polynomials are minimax fits, and the results are within two units in the last place.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use super::scale::{from_f32, scaled};
use super::{ScaleFactor, Source, operation};
use oxpp_loops::map::{Args, Rows, WideFunction};
use oxpp_base::numeric::Scalar;
use oxpp_base::{Layout, Result, Stream, ViewMut, f16};

operation! {
    /// The element types of [`ln`].
    Ln: ln_rows for u8, u16, i16, f16, f32;
}

/// The natural logarithm. That of an integer 0 is the type's minimum. As in NPP, that of a negative
/// integer is the minimum at scale 0, and otherwise 0.
pub fn ln<T: Ln, L: Layout>(
    src: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    scale: T::Scale,
    stream: Stream,
) -> Result<()> {
    T::MAP.run_into(&[src.to_input()], dst, ln_args(scale), stream)
}

pub(super) fn ln_args(scale: impl ScaleFactor) -> Args {
    Args { offset: if scale.exponent() == 0 { f32::NEG_INFINITY } else { 0.0 }, ..scaled(scale) }
}

fn ln_rows<T: Scalar>(rows: Rows<'_>) {
    let Args { factor, offset, .. } = rows.args;
    rows.apply_wide::<T, NaturalLog>(move |x, log| {
        from_f32(if T::INTEGER && x < T::zeroed() { offset } else { log }, factor)
    });
}

operation! {
    /// The element types of [`exp`].
    Exp: exp_rows for u8, u16, i16, f32;
}

/// e to the power of each element. As in NPP, a float result is never infinite, subnormal or NaN.
pub fn exp<T: Exp, L: Layout>(
    src: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    scale: T::Scale,
    stream: Stream,
) -> Result<()> {
    T::MAP.run_into(&[src.to_input()], dst, scaled(scale), stream)
}

fn exp_rows<T: Scalar>(rows: Rows<'_>) {
    let factor = rows.args.factor;
    rows.apply_wide::<T, Exponential>(move |_, power| from_f32(power, factor));
}
