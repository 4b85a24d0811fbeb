//! Exact quotients of integer sums. Twin of `division.cuh`.

use std::hint::black_box;

use bytemuck::cast_slice;
use fearless_simd::{Bytes, Simd, SimdBase};
use oxpp_base::cuda::Divisor;
use oxpp_base::numeric::{Scalar, truncate_f64};
use oxpp_base::shared_types;
use oxpp_base::simd::Token;
use oxpp_base::simd::blockwise::high_products;
use oxpp_base::simd::store::CHUNK;
use oxpp_loops::window::Load;
use oxpp_loops::window::fold::Lane;
use oxpp_loops::window::lanewise::{map_chunk, map_row, truncate_chunk, truncate_row};

/// Sums up to this are divided exactly by [`Division`]'s `f32` reciprocal.
const SMALL_SUM: u64 = 1 << 20;

shared_types! {
    /// How an integer sum becomes a result. It takes the divisor's sign and the bias, is divided, and is truncated.
    struct Quotient {
        /// Added to the magnitude of a signed result's sum, and to an unsigned one's sum.
        bias: i32,
        /// The divisor's magnitude.
        divisor: Divisor,
        /// The least `f32` that is not below the reciprocal's magnitude.
        reciprocal_above: f32,
        /// With the divisor's sign. While a quotient fits 17 bits, it is large enough to reach every whole one, and too
        /// small to reach the next from below.
        reciprocal: f64,
    }
}

impl Quotient {
    /// `divisor` is not zero. Unless it truncates, it rounds to the nearest, with ties away from zero.
    pub fn new(divisor: i32, truncates: bool) -> Self {
        let reciprocal = (1.0 + 4.0 * f64::EPSILON) / f64::from(divisor);
        let near = reciprocal.abs() as f32;
        let is_below = f64::from(near) * f64::from(divisor).abs() < 1.0;
        Self {
            bias: if truncates { 0 } else { (divisor / 2).abs() },
            divisor: Divisor::new(divisor.unsigned_abs()),
            reciprocal_above: if is_below { near.next_up() } else { near },
            reciprocal,
        }
    }

    /// The divisor's sign.
    pub fn sign(&self) -> i32 {
        if self.reciprocal < 0.0 { -1 } else { 1 }
    }
}

/// An integer type in which sums are kept.
pub trait Exact: Lane + Into<i64> {
    fn wrapped(value: i32) -> Self;
    fn plus(self, value: i32) -> Self;
    fn to_f32(self) -> f32;
    fn to_f64(self) -> f64;
}

macro_rules! exact {
    ($($type:ty),*) => {$(
        impl Exact for $type {
            #[inline(always)]
            fn wrapped(value: i32) -> Self {
                value as Self
            }

            #[inline(always)]
            fn plus(self, value: i32) -> Self {
                self.wrapping_add(value as Self)
            }

            #[inline(always)]
            fn to_f32(self) -> f32 {
                self as f32
            }

            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}
exact!(i16, i32, i64);

pub fn load_integers<T: Scalar, A: Exact>() -> Load<'static, A> {
    Load::Converted(&|token, from, to| map_row(token, cast_slice(from), to, |value: T| A::wrapped(value.cast())))
}

/// A [`Quotient`] on the CPU.
#[derive(Clone, Copy)]
pub struct Division {
    bias: i32,
    reciprocal: f64,
    /// The same, if the sums are small enough to be divided as `f32`.
    narrow: Option<[f32; 2]>,
}

impl Division {
    /// With the bias, the sums are at most `bound`.
    pub fn new(quotient: Quotient, bound: u64) -> Self {
        let (bias, reciprocal) = (quotient.sign() * quotient.bias, quotient.reciprocal);
        let narrow = [bias as f32, (reciprocal * (1.0 + 2.0 * f64::from(f32::EPSILON))) as f32];
        Self { bias, reciprocal, narrow: (bound <= SMALL_SUM).then_some(narrow) }
    }

    /// `None` for the types whose sums are never small.
    #[inline(always)]
    fn narrow<A>(self) -> Option<[f32; 2]> {
        self.narrow.filter(|_| size_of::<A>() == 4)
    }

    #[inline(always)]
    pub fn wide<A: Exact, D: Scalar>(self, sum: A) -> D {
        self.of_real(sum.to_f64())
    }

    /// The same for a whole number in an `f64`.
    #[inline(always)]
    pub fn of_real<D: Scalar>(self, sum: f64) -> D {
        let bias = f64::from(self.bias);
        truncate_f64((sum + if is_signed::<D>() { bias.copysign(sum) } else { bias }) * self.reciprocal)
    }

    pub fn of_row<A: Exact, D: Scalar>(self, token: Token, sums: &[A], out: &mut [D]) {
        match self.narrow::<A>() {
            Some([bias, reciprocal]) => {
                truncate_row(token, sums, out, move |sum| biased::<D>(sum.to_f32(), bias) * reciprocal)
            }
            None => map_row(token, sums, out, move |sum| self.wide(sum)),
        }
    }

    #[inline(always)]
    pub fn of_chunk<S: Simd, A: Exact, D: Scalar>(self, simd: S, sums: &[A; CHUNK]) -> [D; CHUNK] {
        let Some([bias, reciprocal]) = self.narrow::<A>() else {
            return map_chunk(
                sums,
                #[inline(always)]
                |sum| self.wide(sum),
            );
        };
        let quotients = map_chunk(
            sums,
            #[inline(always)]
            |sum| biased::<D>(sum.to_f32(), bias) * reciprocal,
        );
        truncate_chunk::<S, D, true>(simd, &quotients)
    }
}

#[inline(always)]
fn is_signed<D: Scalar>() -> bool {
    D::from_i32(-1) < D::zeroed()
}

#[inline(always)]
fn biased<D: Scalar>(sum: f32, bias: f32) -> f32 {
    sum + if is_signed::<D>() { bias.copysign(sum) } else { bias }
}

/// Truncating division of 16-bit numbers. The reciprocal is rounded up, by too little to reach the next quotient.
#[derive(Clone, Copy)]
pub struct ShortDivision {
    reciprocal: u16,
    shift: u32,
}

impl ShortDivision {
    /// `None` for 1.
    pub fn by(divisor: u32) -> Option<Self> {
        // No sum reaches this, so a larger divisor gives the same zeros.
        let divisor = divisor.min(1 << 15);
        let shift = divisor.saturating_sub(1).checked_ilog2()?;
        Some(Self { reciprocal: (1_u32 << (16 + shift)).div_ceil(divisor) as u16, shift })
    }

    /// For use in a loop. Hoisted out of it, the reciprocal would be widened, and the compiler lose the 16-bit product.
    #[inline(always)]
    pub fn unhoisted(self) -> Self {
        Self { reciprocal: black_box(self.reciprocal), ..self }
    }

    #[inline(always)]
    pub fn of_magnitudes<S: Simd>(self, simd: S, magnitudes: S::i16s) -> S::i16s {
        (high_products(simd, magnitudes.bitcast(), self.reciprocal) >> self.shift).bitcast()
    }

    /// The bias is added to their magnitudes.
    #[inline(always)]
    pub fn of<S: Simd>(self, simd: S, sums: S::i16s, bias: i16) -> S::i16s {
        let negative = sums >> 15;
        (self.of_magnitudes(simd, sums.abs() + bias) ^ negative) - negative
    }
}

#[cfg(test)]
mod tests {
    use super::ShortDivision;

    #[test]
    fn every_quotient_is_exact() {
        assert!(ShortDivision::by(1).is_none());
        for divisor in (2..=1 << 15).chain([(1 << 15) + 1, 1 << 16, 1 << 31]) {
            let ShortDivision { reciprocal, shift } = ShortDivision::by(divisor).unwrap();
            // The product rises with the sum, so it can only go wrong beside a multiple.
            let edges =
                (0..1 << 15).step_by(divisor as usize).flat_map(|multiple: u32| [multiple.max(1) - 1, multiple]);
            for sum in edges.chain([0x7fff]) {
                assert_eq!((sum * u32::from(reciprocal)) >> 16 >> shift, sum / divisor, "{sum} / {divisor}");
            }
        }
    }
}
