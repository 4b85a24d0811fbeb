//! From the separable loop's sums to its outputs on the CPU, a chunk at a time.

use std::any::TypeId;

use bytemuck::{cast_mut, cast_ref, cast_slice, cast_slice_mut};
use fearless_simd::Simd;

use crate::cpu::narrow::to_bytes;
use crate::cpu::store::CHUNK;
use crate::cpu::{Token, half};
use crate::loops::window::lanewise::map_chunk;
use crate::loops::window::linear::Exact;
use crate::numeric::{Scalar, truncate_f32, truncate_f64};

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
        let mut results = [T::zeroed(); CHUNK];
        match (T::INTEGER, size_of::<T>()) {
            (false, 2) => half::narrow(token, cast_slice(sums), cast_slice_mut(&mut results)),
            _ if self.truncate && TypeId::of::<(T, A)>() == TypeId::of::<(u8, f32)>() => {
                to_bytes::<S, false>(simd, cast_ref(sums), cast_mut(&mut results))
            }
            (true, _) if self.truncate => {
                results = map_chunk(
                    sums,
                    #[inline(always)]
                    |sum| truncate_f32(sum.cast()),
                )
            }
            _ => results = map_chunk(sums, Scalar::cast),
        }
        results
    }
}

/// For integer sums, which are truncated after their product with this.
#[derive(Clone, Copy)]
pub struct Reciprocal(pub f64);

impl<A: Exact> Finish<A> for Reciprocal {
    #[inline(always)]
    fn of<S: Simd, T: Scalar>(self, _: S, _: Token, sums: &[A; CHUNK]) -> [T; CHUNK] {
        map_chunk(
            sums,
            #[inline(always)]
            move |sum| truncate_f64(sum.to_f64() * self.0),
        )
    }
}
