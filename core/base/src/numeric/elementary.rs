//! Logarithms and exponentials of vectors.
//!
//! Both back ends take the same `f32` steps, and call no maths library, so they agree to the bit.
//! The polynomials are minimax fits, and the results are within two units in the last place.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

/// A function of several vectors at once, for a long chain of dependent steps. A whole step is reduced before any is finished.
pub trait WideFunction {
    /// Units that are in flight together: 32, 64 or 128. More hide more latency, until the registers run out.
    const LEAST_STEP: usize = 32;

    /// The exponent and the small rest that make up `x`.
    fn reduce<S: Simd>(x: f32x16<S>) -> [f32x16<S>; 2];

    fn finish<S: Simd>(x: f32x16<S>, reduced: [f32x16<S>; 2]) -> f32x16<S>;

    #[inline(always)]
    fn of<S: Simd>(x: f32x16<S>) -> f32x16<S> {
        Self::finish(x, Self::reduce(x))
    }
}

/// ln 2, in a part whose small multiples are exact and the rest.
const LN2_HIGH: f32 = f32::from_bits(0x3f31_7200);
const LN2_LOW: f32 = f32::from_bits(0x35bf_be8e);

/// `a * b + c`, rounded once.
#[inline(always)]
fn fma<S: Simd>(a: f32x16<S>, b: impl SimdInto<f32x16<S>, S>, c: impl SimdInto<f32x16<S>, S>) -> f32x16<S> {
    a.mul_add_precise(b, c)
}

/// `x` is `2^e * (1 + f)`, with `1 + f` within a factor of √2 of 1.
pub struct NaturalLog;

impl WideFunction for NaturalLog {
    #[inline(always)]
    fn reduce<S: Simd>(x: f32x16<S>) -> [f32x16<S>; 2] {
        let all = |value: f32| f32x16::splat(x.simd, value);
        let subnormal = x.simd_lt(f32::MIN_POSITIVE);
        let bits: i32x16<S> = subnormal.select(x * 8_388_608.0, x).bitcast();
        let exponent = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
        let f = (bits - (exponent << 23)).bitcast::<f32x16<S>>() - 1.0;
        [exponent.to_float::<f32x16<S>>() - subnormal.select(all(23.0), all(0.0)), f]
    }

    #[inline(always)]
    fn finish<S: Simd>(x: f32x16<S>, [e, f]: [f32x16<S>; 2]) -> f32x16<S> {
        let all = |value: f32| f32x16::splat(x.simd, value);
        let mut tail = all(-0.0762211);
        for coefficient in
            [0.12904692, -0.13242976, 0.1418178, -0.16609077, 0.20001976, -0.25001583, 0.33333325, -0.49999988]
        {
            tail = fma(tail, f, coefficient);
        }
        let finite = fma(e, LN2_HIGH, fma(f * f, tail, fma(e, LN2_LOW, f)));
        let (positive, other) =
            (x.simd_eq(f32::INFINITY).select(x, finite), x.simd_eq(0.0).select(all(f32::NEG_INFINITY), all(f32::NAN)));
        x.simd_gt(0.0).select(positive, other)
    }
}

/// `x` is `n ln 2 + r`. The result stays normal and finite, and NaN gives the least.
pub struct Exponential;

impl WideFunction for Exponential {
    const LEAST_STEP: usize = 64;

    #[inline(always)]
    fn reduce<S: Simd>(x: f32x16<S>) -> [f32x16<S>; 2] {
        const SHIFTER: f32 = 1.5 / f32::EPSILON;
        // Arm's maximum would let a signalling NaN through. A sum is a quiet one.
        let x = if cfg!(target_arch = "aarch64") { x + 0.0 } else { x };
        let x = f32x16::from_fn(
            x.simd,
            #[inline(always)]
            |lane| if x[lane] > -88.0 { x[lane] } else { -88.0 },
        )
        .min(89.0);
        let shifted = fma(x, std::f32::consts::LOG2_E, SHIFTER);
        let n = shifted - SHIFTER;
        [shifted, fma(n, -LN2_LOW, fma(n, -LN2_HIGH, x))]
    }

    #[inline(always)]
    fn finish<S: Simd>(_: f32x16<S>, [shifted, r]: [f32x16<S>; 2]) -> f32x16<S> {
        let square = r * r;
        let high = fma(square, 0.0013814602, fma(r, 0.008368716, 0.04166839));
        let power = fma(square, fma(square, high, fma(r, 0.16666521, 0.49999994)), r + 1.0);
        let bits = power.bitcast::<i32x16<S>>() + (shifted.bitcast::<i32x16<S>>() << 23);
        bits.clamp(f32::MIN_POSITIVE.to_bits() as i32, f32::MAX.to_bits() as i32).bitcast()
    }
}
