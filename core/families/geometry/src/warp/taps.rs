//! The source pixels that each pixel of a run takes, and their weights.

use fearless_simd::{Select, Simd, SimdBase, SimdCvtFloat, SimdCvtTruncate, SimdMask};
use oxpp_base::Plane;
use oxpp_base::simd::store::prefetch;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::sample::{Interpolation, lacks_fma, lagrange, lanczos_weights, two_parameter_cubic};

use super::params::WarpParams;
use super::positions::{RUN, Run};

/// How many output rows before their use the source's lines are asked for.
const ROWS_AHEAD: isize = 8;

/// The taps along each axis.
pub fn count(filter: Interpolation) -> usize {
    match filter {
        Interpolation::Nearest => 1,
        Interpolation::Linear => 2,
        Interpolation::Lanczos => 6,
        _ => 4,
    }
}

/// Where a whole window can be loaded from a source.
#[derive(Clone, Copy)]
pub struct Inside {
    /// The greatest first tap along each axis.
    last: [i32; 2],
    /// Bytes from one pixel to the next along each.
    strides: [i32; 2],
}

impl Inside {
    /// For loads of `bytes` from each of `rows`. `None` if there is no such place, or an offset may not fit an `i32`.
    pub fn of(src: &Plane, pixel_bytes: usize, bytes: usize, rows: usize) -> Option<Self> {
        let last = [src.row_bytes.checked_sub(bytes)? / pixel_bytes, src.height.checked_sub(rows)?];
        (src.step.unsigned_abs().max(src.row_bytes) * src.height <= Plane::LIMIT)
            .then(|| Self { last: last.map(|last| last as i32), strides: [pixel_bytes as i32, src.step as i32] })
    }
}

#[repr(C, align(64))]
pub struct Taps {
    /// For each axis, each pixel's first tap and each tap's weight.
    pub first: [[i32; RUN]; 2],
    pub weights: [[[f32; RUN]; 6]; 2],
    /// Where in the source each pixel's window is, or else the nearest one inside.
    pub offsets: [i32; RUN],
    /// A bit for each sampled pixel whose window is inside.
    pub inner: u64,
}

impl Taps {
    pub const EMPTY: Self = Self { first: [[0; RUN]; 2], weights: [[[0.0; RUN]; 6]; 2], offsets: [0; RUN], inner: 0 };

    /// Fills those of each run that samples anything. Without an inside, no pixel is inner.
    pub fn fill<const N: usize>(
        all: &mut [Self; N],
        token: Token,
        params: &WarpParams,
        runs: &[Run],
        src: &Plane,
        inside: Option<Inside>,
    ) {
        let filter = params.filter;
        dispatch!(token, simd => {
            macro_rules! each_axis {
                (|$at:ident, $rest:pat_param, $first:ident, $weights:pat_param| $body:expr) => {
                    for (taps, run) in all.iter_mut().zip(runs).filter(|(_, run)| run.sampled != 0) {
                        for axis in 0..2 {
                            let ($at, $rest) = (&run.at[axis], &run.rest[axis]);
                            let ($first, $weights) = (&mut taps.first[axis], &mut taps.weights[axis]);
                            $body;
                        }
                    }
                };
            }
            match filter {
                Interpolation::Nearest if params.positions.truncates => each_axis!(|at, _, first, _| {
                    (0..RUN).for_each(|i| first[i] = truncated(at[i]))
                }),
                Interpolation::Nearest => each_axis!(|at, _, first, _| nearest(simd, at, first)),
                Interpolation::Linear => each_axis!(|at, rest, first, weights| {
                    weigh(simd, at, first, weights, |i, t| [1.0 - (t + rest[i]), t + rest[i]])
                }),
                Interpolation::Cubic => each_axis!(|at, _, first, weights| {
                    weigh(simd, at, first, weights, #[inline(always)] |_, t| lagrange(t))
                }),
                Interpolation::Lanczos => each_axis!(|at, _, first, weights| {
                    weigh_by_lanczos(simd, at, first, weights)
                }),
                _ => each_axis!(|at, _, first, weights| {
                    weigh(simd, at, first, weights, #[inline(always)] |_, t| two_parameter_cubic(filter, t))
                }),
            }
            for (taps, run) in all.iter_mut().zip(runs).filter(|(_, run)| run.sampled != 0) {
                taps.inner = match inside {
                    Some(inside) => run.sampled & taps.place(simd, inside),
                    None => 0,
                };
            }
            if let [first, .., last] = &all[..] {
                // Where the runs further down will be, if they go on as these do.
                let drift = last.offsets[RUN / 2] as isize - first.offsets[RUN / 2] as isize;
                let ahead = src.data.wrapping_offset(drift / (N as isize - 1) * ROWS_AHEAD);
                for (i, taps) in all.iter().enumerate() {
                    for pixel in (0..RUN / 8).map(|eighth| 8 * eighth + 2 * i % 8) {
                        prefetch(ahead.wrapping_offset(taps.offsets[pixel] as isize), 1);
                    }
                }
            }
        });
    }

    /// Sets the offsets, and returns a bit for each that is its pixel's own.
    #[inline(always)]
    fn place<S: Simd>(&mut self, simd: S, Inside { last, strides }: Inside) -> u64 {
        let (lanes, mut own) = (S::i32s::LEN, 0);
        for i in (0..RUN / lanes).map(|vector| vector * lanes) {
            let x = S::i32s::from_slice(simd, &self.first[0][i..][..lanes]);
            let y = S::i32s::from_slice(simd, &self.first[1][i..][..lanes]);
            let (left, top) = (x.max(0).min(last[0]), y.max(0).min(last[1]));
            (left * strides[0] + top * strides[1]).store_slice(&mut self.offsets[i..][..lanes]);
            own |= (x.simd_eq(left) & y.simd_eq(top)).to_bitmask() << i;
        }
        own
    }
}

const LIMIT: f32 = (i32::MAX as f32).next_down();

/// For a run's position, which is never far below zero.
#[inline(always)]
fn truncated(position: f32) -> i32 {
    // SAFETY: it is a number within the range of an `i32`.
    unsafe { if position < LIMIT { position } else { LIMIT }.to_int_unchecked() }
}

/// The floor of such a position, and the fraction above it.
#[inline(always)]
pub fn split<S: Simd>(_: S, position: f32) -> (i32, f32) {
    // SSE2 has no instruction for it.
    if !lacks_fma::<S>() {
        let floor = if position < LIMIT { position } else { LIMIT }.floor();
        // SAFETY: it is a number within the range of an `i32`.
        return (unsafe { floor.to_int_unchecked() }, position - floor);
    }
    let whole = truncated(position);
    let index = whole - i32::from(position < whole as f32);
    (index, position - index as f32)
}

#[inline(always)]
fn nearest<S: Simd>(simd: S, at: &[f32; RUN], first: &mut [i32; RUN]) {
    for i in 0..RUN {
        first[i] = split(simd, at[i] + 0.5).0;
    }
}

#[inline(always)]
fn weigh<S: Simd, const TAPS: usize>(
    simd: S,
    at: &[f32; RUN],
    first: &mut [i32; RUN],
    weights: &mut [[f32; RUN]; 6],
    filter: impl Fn(usize, f32) -> [f32; TAPS],
) {
    for i in 0..RUN {
        let (index, t) = split(simd, at[i]);
        first[i] = index - (TAPS as i32 - 1) / 2;
        for (weights, weight) in weights.iter_mut().zip(filter(i, t)) {
            weights[i] = weight;
        }
    }
}

#[inline(always)]
fn weigh_by_lanczos<S: Simd>(simd: S, at: &[f32; RUN], first: &mut [i32; RUN], weights: &mut [[f32; RUN]; 6]) {
    let lanes = S::f32s::LEN;
    for i in (0..RUN / lanes).map(|vector| vector * lanes) {
        let at = S::f32s::from_slice(simd, &at[i..][..lanes]);
        let whole = S::i32s::truncate_from(at.min(LIMIT));
        let index = at.simd_lt(S::f32s::float_from(whole)).select(whole - 1, whole);
        (index - 2).store_slice(&mut first[i..][..lanes]);
        for (weights, weight) in weights.iter_mut().zip(lanczos_weights(simd, at - S::f32s::float_from(index))) {
            weight.store_slice(&mut weights[i..][..lanes]);
        }
    }
}
