//! From a separable filter's sums to its outputs on the CPU, a chunk at a time.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::Simd;
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::store::CHUNK;
use oxpp_base::simd::{Token, half};
use oxpp_loops::window::lanewise::{map_chunk, truncate_chunk};

use crate::division::{Division, Exact};
use crate::rounding::rounder;

pub trait Finish<A>: Copy + Sync {
    fn of<S: Simd, T: Scalar>(self, simd: S, token: Token, sums: &[A; CHUNK]) -> [T; CHUNK];
}

/// For float sums. Integer outputs are rounded, unless they are truncated.
#[derive(Clone, Copy)]
pub struct Cast {
    pub truncate: bool,
}

impl<A: Scalar> Finish<A> for Cast {
    #[inline(always)]
    fn of<S: Simd, T: Scalar>(self, simd: S, token: Token, sums: &[A; CHUNK]) -> [T; CHUNK] {
        match (T::INTEGER, size_of::<T>()) {
            (false, 2) => {
                let mut results = [T::zeroed(); CHUNK];
                half::narrow(token, cast_slice(sums), cast_slice_mut(&mut results));
                results
            }
            (true, _) if self.truncate => truncate_chunk::<S, T, false>(simd, &map_chunk(sums, Scalar::cast)),
            (true, 1) => {
                let rounder = rounder(false);
                truncate_chunk::<S, T, false>(simd, &map_chunk(sums, move |sum| sum.cast::<f32>() + rounder - rounder))
            }
            _ => map_chunk(sums, Scalar::cast),
        }
    }
}

/// For integer sums.
impl<A: Exact> Finish<A> for Division {
    #[inline(always)]
    fn of<S: Simd, T: Scalar>(self, _: S, _: Token, sums: &[A; CHUNK]) -> [T; CHUNK] {
        map_chunk(
            sums,
            #[inline(always)]
            move |sum| self.wide(sum),
        )
    }
}
