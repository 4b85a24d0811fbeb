//! Where a run of output pixels samples the source.

use std::slice;

use fearless_simd::{Select, Simd, SimdBase, SimdCvtFloat, SimdFloat, SimdMask};
use oxpp_base::simd::store::prefetch;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::sample::Interpolation;

use super::listed::{entry_bytes, read_matrix};
use super::params::{PositionKind, Positions, WarpParams};

/// Pixels in a run, which are the bits of a `u64`.
pub const RUN: usize = 64;

/// The x of each pixel of a run, then the y.
pub type Places = [[f32; RUN]; 2];

/// Every position is near the source or within its border's reach, also those that are not sampled.
#[repr(C, align(64))]
pub struct Run {
    pub at: Places,
    /// What a linear filter adds to those that are, from maps of `f64`.
    pub rest: [[f32; RUN]; 2],
    /// A bit for each pixel that is sampled.
    pub sampled: u64,
    length: usize,
}

/// The order of the roundings is fixed, since it shows in a float image of any detail.
#[inline(always)]
fn dot<S: Simd>(row: [f32; 3], u: S::f32s, v: S::f32s) -> S::f32s {
    u.mul_add_precise(row[0], v * row[1]) + row[2]
}

/// The x and the y to which a matrix takes each lane's place.
#[inline(always)]
pub fn projected<S: Simd>(
    [first, second, third]: [[f32; 3]; 3],
    divides: bool,
    u: S::f32s,
    v: S::f32s,
) -> [S::f32s; 2] {
    let (across, down) = (dot::<S>(first, u, v), dot::<S>(second, u, v));
    if !divides {
        return [across, down];
    }
    let depth = dot::<S>(third, u, v);
    [across / depth, down / depth]
}

#[inline(always)]
fn is_within([x, y]: [f32; 2], low: [f32; 2], high: [f32; 2]) -> bool {
    (x >= low[0]) & (x <= high[0]) & (y >= low[1]) & (y <= high[1])
}

/// # Safety
/// The maps must hold `T`, and these pixels.
#[inline(always)]
unsafe fn map_values<'a, T>(positions: &Positions, axis: usize, x: usize, y: usize, length: usize) -> &'a [T] {
    let step = positions.map_steps[axis] as isize;
    let first = positions.maps[axis].wrapping_offset(y as isize * step).wrapping_add(x * size_of::<T>());
    prefetch(first.wrapping_offset(4 * step), RUN * size_of::<T>());
    // SAFETY: the map is readable, and has `length` values of `T` from there on.
    unsafe { slice::from_raw_parts(first.cast(), length) }
}

impl Run {
    pub const EMPTY: Self = Self { at: [[0.0; RUN]; 2], rest: [[0.0; RUN]; 2], sampled: 0, length: 0 };

    /// Places `runs` one below another. `x` and `y` count from the corner of what is written, and all must start within
    /// it.
    ///
    /// # Safety
    /// As for `Warper::run`, with `pair` one of the pairs.
    pub unsafe fn locate(runs: &mut [Self], token: Token, params: &WarpParams, pair: usize, x: usize, y: usize) {
        dispatch!(token, simd => {
            for (i, run) in runs.iter_mut().enumerate() {
                run.length = RUN.min(params.pairs.dst.width as usize - x);
                // SAFETY: the maps or the list are readable for this pair and these `length` pixels.
                unsafe { run.fill(simd, params, pair, x, y + i) };
            }
            for run in runs {
                if params.border.is_endless {
                    for axis in 0..2 {
                        params.border.bring_near(axis, &mut run.at[axis], &mut run.rest[axis]);
                    }
                    run.sampled = u64::MAX >> (RUN - run.length);
                } else {
                    run.admit(simd, &params.positions);
                }
            }
        });
    }

    /// A bit for each of its pixels that is not sampled.
    pub fn missed(&self) -> u64 {
        !self.sampled & u64::MAX >> (RUN - self.length)
    }

    /// # Safety
    /// As for [`locate`](Self::locate).
    #[inline(always)]
    unsafe fn fill<S: Simd>(&mut self, simd: S, params: &WarpParams, pair: usize, x: usize, y: usize) {
        let (positions, corner, length) = (&params.positions, params.pairs.dst, self.length);
        let ([xs, ys], matrix, origin) = (&mut self.at, positions.matrix, positions.origin);
        let v = S::f32s::splat(simd, (corner.y + y as i32) as f32 - origin[1]);
        let place = |axis: usize, i: usize| [(corner.x + x as i32).wrapping_add(i as i32), corner.y + y as i32][axis];
        match positions.kind {
            kind @ (PositionKind::Affine | PositionKind::Perspective) => {
                let lanes = S::f32s::LEN;
                for i in (0..RUN / lanes).map(|vector| vector * lanes) {
                    let columns = S::i32s::from_fn(simd, |lane| (i + lane) as i32) + (corner.x + x as i32);
                    let u = S::f32s::float_from(columns) - origin[0];
                    let [across, down] = projected::<S>(matrix, kind == PositionKind::Perspective, u, v);
                    across.store_slice(&mut xs[i..][..lanes]);
                    down.store_slice(&mut ys[i..][..lanes]);
                }
            }
            PositionKind::Maps => {
                for (axis, at) in self.at.iter_mut().enumerate() {
                    // SAFETY: maps of this kind hold `f32`, and the run lies within them.
                    let map = unsafe { map_values(positions, axis, x, y, length) };
                    // A known length needs no call.
                    match map.first_chunk() {
                        Some(whole) => *at = *whole,
                        None => at[..length].copy_from_slice(map),
                    }
                    if positions.is_relative {
                        at.iter_mut().enumerate().for_each(|(i, at)| *at += place(axis, i) as f32);
                    }
                }
            }
            PositionKind::WideMaps => {
                for (axis, (at, rest)) in self.at.iter_mut().zip(&mut self.rest).enumerate() {
                    // SAFETY: maps of this kind hold `f64`, and the run lies within them.
                    let map = unsafe { map_values::<f64>(positions, axis, x, y, length) };
                    for (i, ((at, rest), &wide)) in at.iter_mut().zip(rest).zip(map).enumerate() {
                        let wide = if positions.is_relative { wide + f64::from(place(axis, i)) } else { wide };
                        let above = params.filter == Interpolation::Linear && f64::from(wide as f32) > wide;
                        *at = if above { (wide as f32).next_down() } else { wide as f32 };
                        *rest = (wide - f64::from(*at)) as f32;
                    }
                }
            }
            kind => {
                let rows = if kind == PositionKind::ListedAffine { 2 } else { 3 };
                let backward = params.pairs.list.wrapping_add(pair * params.pairs.stride as usize + entry_bytes(0));
                // SAFETY: the pair's entry is aligned and readable, and has this many rows.
                let matrix = unsafe { read_matrix(backward, rows) };
                let starts = matrix.map(|row| row[1].mul_add(y as f64, row[2]));
                for i in 0..RUN {
                    let dot =
                        |row: usize| matrix[row][0].mul_add((x as i32).wrapping_add(i as i32).into(), starts[row]);
                    let inverse_depth = if rows == 2 { 1.0 } else { 1.0 / dot(2) };
                    (xs[i], ys[i]) = ((dot(0) * inverse_depth) as f32, (dot(1) * inverse_depth) as f32);
                }
            }
        }
    }

    #[inline(always)]
    fn admit<S: Simd>(&mut self, simd: S, positions: &Positions) {
        let &Positions { low, high, floor, ref edges, has_edges, kind, .. } = positions;
        let (lanes, [xs, ys]) = (S::f32s::LEN, &mut self.at);
        let is_plain = |i: usize| is_within([xs[i], ys[i]], floor, high);
        // Rounding keeps the order of an affine run's positions, so its ends bound it.
        if kind == PositionKind::Affine && !has_edges && is_plain(0) && is_plain(RUN - 1) {
            self.sampled = u64::MAX >> (RUN - self.length);
            return;
        }
        let (mut sampled, mut kept) = (0, [0; 2]);
        for i in (0..RUN / lanes).map(|vector| vector * lanes) {
            let (x, y) = (S::f32s::from_slice(simd, &xs[i..][..lanes]), S::f32s::from_slice(simd, &ys[i..][..lanes]));
            let mut within = x.simd_ge(low[0]) & x.simd_le(high[0]) & y.simd_ge(low[1]) & y.simd_le(high[1]);
            for &edge in &edges[..if has_edges { edges.len() } else { 0 }] {
                within &= dot::<S>(edge, x, y).simd_ge(0.0);
            }
            let keeps = [within & x.simd_ge(floor[0]), within & y.simd_ge(floor[1])];
            keeps[0].select(x, S::f32s::splat(simd, floor[0])).store_slice(&mut xs[i..][..lanes]);
            keeps[1].select(y, S::f32s::splat(simd, floor[1])).store_slice(&mut ys[i..][..lanes]);
            sampled |= within.to_bitmask() << i;
            if kind == PositionKind::WideMaps {
                kept = [kept[0] | keeps[0].to_bitmask() << i, kept[1] | keeps[1].to_bitmask() << i];
            }
        }
        self.sampled = sampled & u64::MAX >> (RUN - self.length);
        if kind == PositionKind::WideMaps {
            (0..2).for_each(|axis| ones(sampled & !kept[axis]).for_each(|i| self.rest[axis][i] = 0.0));
        }
    }
}

/// The pixels of a run that have their bit set.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let pixel = (bits != 0).then(|| bits.trailing_zeros() as usize % RUN);
        bits &= bits.wrapping_sub(1);
        pixel
    })
}
