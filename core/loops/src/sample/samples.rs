//! Takes scalars into the type that sums are kept in, and back.

use bytemuck::{Pod, cast_slice_mut};
use fearless_simd::{Simd, SimdBase, SimdCvtTruncate, SimdFloat, f32x8, f64x8};
use oxpp_base::f16;
use oxpp_base::numeric::{Scalar, truncate_f32, truncate_f64};
use oxpp_base::simd::reorder::pack_in_order;
use oxpp_base::simd::store::CACHE_LINE;
use oxpp_base::simd::{Token, dispatch};

pub trait Real: Pod + From<f32> + fearless_simd::SimdFloatElement {
    /// Eight of them.
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;

    /// As many as the level's registers hold.
    type Native<S: Simd>: SimdFloat<S, Element = Self>;

    /// Adding to it changes nothing, not even a zero's sign.
    const NOTHING: Self;

    /// `self + weight * value`, rounded once.
    fn plus(self, weight: f32, value: Self) -> Self;

    /// Weights in `f32` add up to one only to 24 bits, which wider sums would show. These are each axis's.
    #[inline(always)]
    fn normalise<const TAPS: usize>(sums: &mut [Self], weights: [[f32; TAPS]; 2]) {
        if size_of::<Self>() == size_of::<f64>() {
            let [across, down] =
                weights.map(|weights| weights.iter().fold(0.0, |total, &weight| total + f64::from(weight)));
            cast_slice_mut::<_, f64>(sums).iter_mut().for_each(|sum| *sum *= 1.0 / (across * down));
        }
    }
}

macro_rules! reals {
    ($($type:ty: $vector:ident $native:ident),*) => {$(
        impl Real for $type {
            type Vector<S: Simd> = $vector<S>;
            type Native<S: Simd> = S::$native;

            const NOTHING: Self = -0.0;

            #[inline(always)]
            fn plus(self, weight: f32, value: Self) -> Self {
                Self::from(weight).mul_add(value, self)
            }
        }

        impl Sample for $type {
            type Real = Self;

            #[inline(always)]
            fn load(self) -> Self {
                self
            }

            #[inline(always)]
            fn finish(sum: Self) -> Self {
                sum
            }

            #[inline(always)]
            fn finish_all(_: Token, sums: &[Self], results: &mut [Self]) {
                results.copy_from_slice(&sums[..results.len()]);
            }
        }
    )*};
}

reals!(f32: f32x8 f32s, f64: f64x8 f64s);

pub trait Sample: Pod {
    type Real: Real;

    fn load(self) -> Self::Real;

    /// Ties go away from zero, and integers saturate.
    fn finish(sum: Self::Real) -> Self;

    /// There are at least as many sums as results.
    #[inline]
    fn finish_all(token: Token, sums: &[Self::Real], results: &mut [Self]) {
        dispatch!(token, _simd => for (result, sum) in results.iter_mut().zip(sums) {
            *result = Self::finish(*sum);
        });
    }
}

/// Truncating this rounds the sum. For an unsigned type, a negative sum becomes 0 either way.
#[inline(always)]
fn half_away(sum: f32, signed: bool) -> f32 {
    sum + if signed { 0.5_f32.copysign(sum) } else { 0.5 }
}

/// Finishes at least a vector of bytes. The last vector overlaps the one before.
#[inline(always)]
fn round_to_bytes<S: Simd>(simd: S, sums: &[f32], results: &mut [u8]) {
    let (width, lanes, most) = (S::u8s::LEN, S::f32s::LEN, S::f32s::splat(simd, 255.0));
    for x in (0..results.len().div_ceil(width)).map(|vector| vector * width) {
        let x = x.min(results.len() - width);
        let (sums, mut whole) = (&sums[x..][..width], [S::i32s::splat(simd, 0); 4]);
        for i in 0..4 {
            whole[i] = S::i32s::truncate_from(most.min(S::f32s::from_slice(simd, &sums[i * lanes..][..lanes]) + 0.5));
        }
        pack_in_order(simd, whole).store_slice(&mut results[x..][..width]);
    }
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Sample for $type {
            type Real = f32;

            #[inline(always)]
            fn load(self) -> f32 {
                self as f32
            }

            #[inline(always)]
            fn finish(sum: f32) -> Self {
                truncate_f32(half_away(sum, Self::MIN != 0))
            }

            #[inline]
            fn finish_all(token: Token, sums: &[f32], results: &mut [Self]) {
                if size_of::<Self>() == 1 && results.len() >= CACHE_LINE {
                    return dispatch!(token, simd => round_to_bytes(simd, sums, cast_slice_mut(results)));
                }
                dispatch!(token, _simd => for (result, sum) in results.iter_mut().zip(sums) {
                    *result = Self::finish(*sum);
                });
            }
        }
    )*};
}

integers!(u8, u16, i16);

impl Sample for i32 {
    type Real = f64;

    #[inline(always)]
    fn load(self) -> f64 {
        self.into()
    }

    #[inline(always)]
    fn finish(sum: f64) -> Self {
        truncate_f64(sum + 0.5_f64.copysign(sum))
    }
}

/// A narrow integer whose sums are kept in `f64`.
#[derive(Clone, Copy, Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct InDoubles<T>(T);

impl<T: Scalar> Sample for InDoubles<T> {
    type Real = f64;

    #[inline(always)]
    fn load(self) -> f64 {
        self.0.cast()
    }

    #[inline(always)]
    fn finish(sum: f64) -> Self {
        Self(<i32 as Sample>::finish(sum).cast())
    }
}

impl Sample for f16 {
    type Real = f32;

    /// `to_f32` chooses its instructions at every call, which no loop can vectorise.
    #[inline(always)]
    fn load(self) -> f32 {
        const REBIAS: f32 = (1_u128 << 112) as f32;
        let (magnitude, sign) = (u32::from(self.to_bits() & 0x7fff), u32::from(self.to_bits() & 0x8000) << 16);
        let not_finite = if magnitude >= 0x7c00 { f32::INFINITY.to_bits() } else { 0 };
        f32::from_bits((f32::from_bits(magnitude << 13) * REBIAS).to_bits() | not_finite | sign)
    }

    #[inline]
    fn finish(sum: f32) -> Self {
        Self::from_f32(sum)
    }

    #[inline]
    fn finish_all(token: Token, sums: &[f32], results: &mut [Self]) {
        oxpp_base::simd::half::narrow(token, &sums[..results.len()], results);
    }
}
