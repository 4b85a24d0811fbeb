//! Combines shifted rows on the CPU, in one body for every vector width.

use std::slice;

use fearless_simd::{Simd, SimdBase, SimdFloat};
use oxpp_base::os::memory;
use oxpp_base::simd::{Token, dispatch};

use super::call::WindowCall;
use super::params::WINDOW_BAND;

/// Enough independent sums to hide the latency of a multiply-add.
const VECTORS: usize = 8;

/// A type that has vectors.
pub trait Lane: bytemuck::Pod + Default + PartialOrd + Send + Sync {
    type Vector<S: Simd>: SimdBase<S, Element = Self>;

    /// Fused for floats, and wrapping for integers.
    #[inline(always)]
    fn multiply_add<S: Simd>(a: Self::Vector<S>, b: Self::Vector<S>, sum: Self::Vector<S>) -> Self::Vector<S> {
        a * b + sum
    }
}

macro_rules! lanes {
    ($($type:ty: $vector:ident $(by $fused:ident)?;)*) => {$(
        impl Lane for $type {
            type Vector<S: Simd> = S::$vector;

            $(#[inline(always)]
            fn multiply_add<S: Simd>(a: S::$vector, b: S::$vector, sum: S::$vector) -> S::$vector {
                a.$fused(b, sum)
            })?
        }
    )*};
}

lanes! {
    u8: u8s;
    u16: u16s;
    i16: i16s;
    i32: i32s;
    i64: i64s;
    f32: f32s by mul_add_precise;
    f64: f64s by mul_add_precise;
}

/// How a term joins a result.
pub trait Step {
    /// Whether a term may be taken twice.
    const REPEATS: bool = false;

    fn take<S: Simd, V: SimdBase<S>>(result: V, value: V) -> V;
}

pub enum Add {}

impl Step for Add {
    #[inline(always)]
    fn take<S: Simd, V: SimdBase<S>>(sum: V, value: V) -> V {
        sum + value
    }
}

pub enum Larger {}

impl Step for Larger {
    const REPEATS: bool = true;

    #[inline(always)]
    fn take<S: Simd, V: SimdBase<S>>(most: V, value: V) -> V {
        most.max(value)
    }
}

/// One vector, from `first` on in `values`, which may be of a narrower type.
///
/// # Safety
/// `values` must have that many.
#[inline(always)]
pub unsafe fn load<S: Simd, W: Copy + Into<A>, A: Lane>(simd: S, values: &[W], first: usize) -> A::Vector<S> {
    // SAFETY: `values` has a whole vector from `first` on.
    let values = unsafe { values.get_unchecked(first..first + A::Vector::<S>::LEN) };
    if size_of::<W>() == size_of::<A>() {
        // SAFETY: a lossless conversion between lanes of one size is from a type to itself.
        return SimdBase::from_slice(simd, unsafe { slice::from_raw_parts(values.as_ptr().cast(), values.len()) });
    }
    SimdBase::from_fn(
        simd,
        #[inline(always)]
        |i| values[i].into(),
    )
}

/// A place in a window.
#[derive(Clone, Copy)]
pub struct Term<A> {
    pub row: usize,
    /// In scalars.
    pub offset: usize,
    pub tap: A,
}

/// The places of the call's window that `tap_at(column, row)` gives a tap, in the GPU's order.
pub fn terms<A>(call: &WindowCall<'_>, tap_at: impl Fn(usize, usize) -> Option<A>) -> Vec<Term<A>> {
    let mut terms = Vec::new();
    for top in (0..call.y.window).step_by(WINDOW_BAND as usize) {
        for column in 0..call.x.window {
            for row in top..call.y.window.min(top + WINDOW_BAND as usize) {
                if let Some(tap) = tap_at(column, row) {
                    memory::push(&mut terms, Term { row, offset: column * call.channels, tap });
                }
            }
        }
    }
    terms
}

/// Makes at least `count` results, each from `start` and its terms in turn. The rows and `out` are padded.
pub fn fold<F: Step, A: Lane>(token: Token, rows: &[&[A]], terms: &[Term<()>], start: A, out: &mut [A], count: usize) {
    dispatch!(token, simd => fold_in::<_, F, A>(simd, rows, terms, start, out, count));
}

#[inline(always)]
fn fold_in<S: Simd, F: Step, A: Lane>(
    simd: S,
    rows: &[&[A]],
    terms: &[Term<()>],
    start: A,
    out: &mut [A],
    count: usize,
) {
    let lanes = A::Vector::<S>::LEN;
    let block = VECTORS * lanes;
    let length = count.next_multiple_of(block);
    assert!(terms.iter().all(|term| term.offset + length <= rows[term.row].len()));
    for (index, out) in out[..length].chunks_exact_mut(block).enumerate() {
        let mut results = [A::Vector::<S>::splat(simd, start); VECTORS];
        for term in terms {
            // SAFETY: the assertion covers every term of the last block.
            let values = unsafe { rows.get_unchecked(term.row).get_unchecked(index * block + term.offset..) };
            for (v, result) in results.iter_mut().enumerate() {
                // SAFETY: the same assertion leaves a whole block of vectors in `values`.
                *result = F::take(*result, unsafe { load::<S, A, A>(simd, values, v * lanes) });
            }
        }
        for (v, result) in results.iter().enumerate() {
            result.store_slice(&mut out[v * lanes..][..lanes]);
        }
    }
}
