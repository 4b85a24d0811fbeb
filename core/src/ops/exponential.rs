//! Logarithms and exponentials. Twin of `exponential.cuh`.
//!
//! Both back ends take the same `f32` steps, and call no maths library, so they agree to the bit.
//! The polynomials are minimax fits, and the results are within two units in the last place.

use super::scale::{from_f32, scaled};
use super::{ScaleFactor, Source, operation};
use crate::loops::map::{Args, Rows};
use crate::numeric::Scalar;
use crate::{Layout, Result, Stream, ViewMut, f16};

/// ln 2, in a part whose small multiples are exact and the rest.
const LN2_HIGH: f32 = f32::from_bits(0x3f31_7200);
const LN2_LOW: f32 = f32::from_bits(0x35bf_be8e);

#[inline(always)]
fn polynomial<const N: usize>(x: f32, highest_first: [f32; N]) -> f32 {
    let mut sum = highest_first[0];
    for coefficient in &highest_first[1..] {
        sum = sum.mul_add(x, *coefficient);
    }
    sum
}

/// `x` is `2^e * (1 + f)`, with `1 + f` within a factor of √2 of 1.
#[inline(always)]
fn natural_log(x: f32) -> f32 {
    let subnormal = x < f32::MIN_POSITIVE;
    let bits = if subnormal { x * 8_388_608.0 } else { x }.to_bits() as i32;
    let exponent = bits.wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let f = f32::from_bits(bits.wrapping_sub(exponent << 23) as u32) - 1.0;
    let e = (exponent - if subnormal { 23 } else { 0 }) as f32;
    let tail = polynomial(
        f,
        [-0.0762211, 0.12904692, -0.13242976, 0.1418178, -0.16609077, 0.20001976, -0.25001583, 0.33333325, -0.49999988],
    );
    let finite = e.mul_add(LN2_HIGH, (f * f).mul_add(tail, e.mul_add(LN2_LOW, f)));
    let positive = if x == f32::INFINITY { x } else { finite };
    let other = if x == 0.0 { f32::NEG_INFINITY } else { f32::NAN };
    if x > 0.0 { positive } else { other }
}

/// `x` is `n ln 2 + r`. As in NPP, the result stays normal and finite, and NaN gives the least.
#[inline(always)]
fn exponential(x: f32) -> f32 {
    const SHIFTER: f32 = 1.5 / f32::EPSILON;
    let x = if x > -88.0 { x } else { -88.0 };
    let x = if x < 89.0 { x } else { 89.0 };
    let shifted = x.mul_add(std::f32::consts::LOG2_E, SHIFTER);
    let n = shifted - SHIFTER;
    let r = n.mul_add(-LN2_LOW, n.mul_add(-LN2_HIGH, x));
    // In pairs, since one long chain of dependent steps would leave the processor idle.
    let square = r * r;
    let high = square.mul_add(0.0013814602, r.mul_add(0.008368716, 0.04166839));
    let power = square.mul_add(square.mul_add(high, r.mul_add(0.16666521, 0.49999994)), 1.0 + r);
    let bits = power.to_bits().wrapping_add(shifted.to_bits() << 23) as i32;
    f32::from_bits(bits.clamp(f32::MIN_POSITIVE.to_bits() as i32, f32::MAX.to_bits() as i32) as u32)
}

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
    let offset = if scale.exponent() == 0 { f32::NEG_INFINITY } else { 0.0 };
    T::MAP.run_into(&[src.to_input()], dst, Args { offset, ..scaled(scale) }, stream)
}

fn ln_rows<T: Scalar>(rows: Rows<'_>) {
    let Args { factor, offset, .. } = rows.args;
    rows.apply(
        #[inline(always)]
        move |x: T| {
            let log = natural_log(x.cast());
            from_f32::<T>(if T::INTEGER && x.cast::<f32>() < 0.0 { offset } else { log }, factor)
        },
    );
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
    rows.apply(
        #[inline(always)]
        move |x: T| from_f32::<T>(exponential(x.cast()), factor),
    );
}
