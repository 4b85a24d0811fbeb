//! Convolutions on the CPU. Twin of `linear.cuh`. A tap of zero is skipped.

use std::any::TypeId;
use std::ops::Mul;

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::Simd;

use super::fold::{Lane, Term, taps, terms};
use super::lanewise::{map_chunk, map_row, truncate_chunk, truncate_row};
use super::rows::{CHUNK, Load, load_reals, padded, walk};
use super::weigh::{ROWS, Stacks};
use super::{Call, small_taps};
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::{Token, half};
use oxpp_base::numeric::{Scalar, truncate_f32, truncate_f64};

/// Multiply-adds that take as long as moving a byte.
const TERMS_PER_COST: usize = 4;
/// Sums up to this are divided exactly by [`Division`]'s `f32` reciprocal.
const SMALL_SUM: u64 = 1 << 20;

/// Bytes of sums that are made and stored at a time, so that they stay in the first-level cache, and
/// memory is busy while the next are made.
const PIECE_BYTES: usize = 1536;

/// Makes output elements, given as bytes, from sums. `None` stores the sums themselves.
type Finish<'a, A> = Option<&'a (dyn Fn(Token, &[A], &mut [u8]) + Sync)>;

/// An integer type in which sums are kept.
pub trait Exact: Lane + Into<i64> {
    fn wrapped(value: i32) -> Self;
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
exact!(i32, i64);

pub(super) fn load_integers<T: Scalar, A: Exact>() -> Load<A> {
    Load::Converted(|_, token, from, to| map_row(token, cast_slice(from), to, |value: T| A::wrapped(value.cast())))
}

/// Adds a call's bias to its sums, or for a signed result to their magnitudes, divides them, and truncates.
#[derive(Clone, Copy)]
pub(super) struct Division {
    bias: i32,
    reciprocal: f64,
    /// The same, if the sums are small enough to be divided as `f32`.
    narrow: Option<[f32; 2]>,
}

impl Division {
    /// With the bias, the sums are at most `bound`.
    pub fn new(call: &Call, bound: u64) -> Self {
        let (bias, reciprocal) = (call.settings.bias, call.settings.reciprocal);
        let narrow = [bias as f32, (reciprocal * (1.0 + 2.0 * f64::from(f32::EPSILON))) as f32];
        Self { bias, reciprocal, narrow: (bound <= SMALL_SUM).then_some(narrow) }
    }

    /// `None` for the types whose sums are never small.
    #[inline(always)]
    fn narrow<A>(self) -> Option<[f32; 2]> {
        self.narrow.filter(|_| size_of::<A>() == 4)
    }

    #[inline(always)]
    fn wide<A: Exact, D: Scalar>(self, sum: A) -> D {
        let (sum, bias) = (sum.to_f64(), f64::from(self.bias));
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

/// One result, truncated and saturated if `D` is an integer.
#[inline(always)]
pub(super) fn truncated<D: Scalar>(value: f32) -> D {
    if D::INTEGER { truncate_f32(value) } else { value.cast() }
}

unsafe fn convolve<A: Lane>(call: &Call, terms: &[Term<A>], load: Load<A>, finish: Finish<'_, A>) {
    let (stacks, channels, output_pixel) = (Stacks::new(terms), call.channels, call.dst.row_bytes / call.size.width);
    let piece = PIECE_BYTES / size_of::<A>() / channels;
    let pitch = padded::<A>(piece * channels);
    // SAFETY: the caller's promise.
    unsafe {
        walk(call, terms.len() / TERMS_PER_COST, load, &|block, [sums, results, ..]| {
            let (sums, results) = (sums.first(ROWS * pitch), results.first(piece * output_pixel));
            for (top, x) in
                (0..block.count).step_by(ROWS).flat_map(|top| (0..block.width).step_by(piece).map(move |x| (top, x)))
            {
                let pixels = x..block.width.min(x + piece);
                let (count, rows) = (pixels.len() * channels, &block.rows[top..top + ROWS + call.y.window - 1]);
                stacks.weigh(block.token, rows, x * channels..x * channels + count, sums, pitch);
                for (r, sums) in (top..block.count).zip(sums.chunks_exact(pitch)) {
                    let results = finish.map_or(cast_slice(&sums[..count]), |finish| {
                        finish(block.token, &sums[..count], &mut results[..pixels.len() * output_pixel]);
                        &results[..pixels.len() * output_pixel]
                    });
                    block.store_part(call.dst, r, pixels.clone(), results);
                }
            }
        });
    }
}

/// # Safety
/// As for [`super::Filter::run`], in host memory, from elements `S` to `D` with taps `K`. Sums are `A`.
pub unsafe fn with_floats<S: Scalar, D: Scalar, K: Scalar, A: Lane + Scalar + Mul<Output = A>>(call: &Call) {
    // SAFETY: the caller's promise.
    let tap_at = unsafe { taps::<K>(call) }.expect("a convolution has taps");
    let terms = terms(call, |column, row| Some(tap_at(column, row).cast::<A>()).filter(|tap| *tap != A::default()));
    let scale: A = call.settings.scale.cast();
    let finish = |token, sums: &[A], out: &mut [u8]| match (D::INTEGER, size_of::<D>()) {
        // No filter of halves has a scale.
        (false, 2) => half::narrow(token, cast_slice(sums), cast_slice_mut(out)),
        (false, _) => map_row(token, sums, cast_slice_mut(out), move |sum| (sum * scale).cast::<D>()),
        (true, 4) => map_row(token, sums, cast_slice_mut(out), move |sum| truncate_f64::<D>((sum * scale).cast())),
        (true, _) => truncate_row::<A, D>(token, sums, cast_slice_mut(out), move |sum| (sum * scale).cast()),
    };
    let is_plain = !D::INTEGER && size_of::<D>() == size_of::<A>() && call.settings.scale == 1.0;
    // SAFETY: the caller's promise.
    unsafe { convolve::<A>(call, &terms, load_reals::<S, A>(), (!is_plain).then_some(&finish)) }
}

/// # Safety
/// As for [`super::Filter::run`], in host memory, from elements `S` to `D` with `i32` taps.
pub unsafe fn with_integers<S: Scalar, D: Scalar>(call: &Call) {
    unsafe fn in_lanes<D: Scalar, A: Exact>(call: &Call, terms: &[Term<i32>], bound: u64, load: Load<A>) {
        let division = Division::new(call, bound);
        let finish = |token, sums: &[A], out: &mut [u8]| division.of_row::<A, D>(token, sums, cast_slice_mut(out));
        // SAFETY: the caller's promise.
        unsafe {
            convolve(
                call,
                &in_type(terms),
                load,
                (divides(call) || TypeId::of::<D>() != TypeId::of::<A>()).then_some(&finish),
            )
        }
    }

    // SAFETY: the caller's promise.
    let tap_at = unsafe { taps::<i32>(call) }.expect("a convolution has taps");
    let terms = terms(call, |column, row| Some(tap_at(column, row)).filter(|tap| *tap != 0));
    let weight: u64 = terms.iter().map(|term| u64::from(term.tap.unsigned_abs())).sum();
    let bound =
        weight.saturating_mul(1 << (8 * size_of::<S>())).saturating_add(call.settings.bias.unsigned_abs().into());
    // SAFETY: the caller's promise.
    unsafe {
        match bound {
            ..=0x7fff if TypeId::of::<S>() == TypeId::of::<u8>() => small_taps::convolve::<D>(call, &terms),
            ..=0x7fff_ffff => in_lanes::<D, i32>(call, &terms, bound, load_integers::<S, i32>()),
            _ => in_lanes::<D, i64>(call, &terms, bound, load_integers::<S, i64>()),
        }
    }
}

fn in_type<A: Exact>(terms: &[Term<i32>]) -> Vec<Term<A>> {
    terms.iter().map(|&Term { row, offset, tap }| Term { row, offset, tap: A::wrapped(tap) }).gather()
}

/// Whether the call does more with its integer sums than saturate them.
fn divides(call: &Call) -> bool {
    call.settings.divisor.value != 1 || call.settings.reciprocal < 0.0 || call.settings.bias != 0
}
