//! Where a run of output pixels samples the source.

use std::hint::select_unpredictable;
use std::slice;

use oxpp_base::simd::store::prefetch;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::sample::Interpolation;

use super::listed::{entry_bytes, read_matrix};
use super::params::{PositionKind, Positions, WarpParams};

/// Pixels in a run.
pub const RUN: usize = 64;

/// The x of each pixel of a run, then the y.
pub type Places = [[f32; RUN]; 2];

/// Every position is near the source, also those that are not sampled.
#[repr(C, align(64))]
pub struct Run {
    pub at: Places,
    /// What a linear filter adds to them, from maps of `f64`.
    pub rest: [[f32; RUN]; 2],
    pub sampled: [bool; RUN],
    pub length: usize,
    pub coverage: Coverage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    None,
    Some,
    /// All `RUN` positions are sampled, have no rest, and lie within the parameters' inner bounds.
    Inner,
}

/// A run with the corner of the inner bounds in place of each position outside them.
#[repr(C, align(64))]
pub struct InnerPart {
    pub at: Places,
    /// Those of the replaced positions that are sampled.
    pub left_out: [bool; RUN],
}

/// The order of the roundings is fixed, since it shows in a float image of any detail.
#[inline(always)]
fn dot(row: [f32; 3], u: f32, v: f32) -> f32 {
    row[0].mul_add(u, row[1] * v) + row[2]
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
    prefetch(first.wrapping_offset(2 * step), RUN * size_of::<T>());
    // SAFETY: the map is readable, and has `length` values of `T` from there on.
    unsafe { slice::from_raw_parts(first.cast(), length) }
}

impl Run {
    pub const EMPTY: Self =
        Self { at: [[0.0; RUN]; 2], rest: [[0.0; RUN]; 2], sampled: [false; RUN], length: 0, coverage: Coverage::None };

    /// `x` and `y` count from the corner of what is written, and must lie within it.
    ///
    /// # Safety
    /// As for `Warper::run`, with `pair` one of the pairs.
    pub unsafe fn locate(&mut self, token: Token, params: &WarpParams, pair: usize, x: usize, y: usize) {
        self.length = RUN.min(params.pairs.dst.width as usize - x);
        dispatch!(token, _simd => {
            // SAFETY: the maps or the list are readable for this pair and these `length` pixels.
            unsafe { self.fill(params, pair, x, y) };
            self.admit(params);
        });
    }

    /// `None` if the source is too small to have inner positions, or they have a rest.
    pub fn inner_part(&self, token: Token, params: &WarpParams) -> Option<InnerPart> {
        let (low, high) = (params.inner_low, params.inner_high);
        (low[0] <= high[0] && low[1] <= high[1] && params.positions.kind != PositionKind::WideMaps).then(|| {
            dispatch!(token, _simd => {
                let (mut part, low, high) = (InnerPart { at: self.at, left_out: self.sampled }, low, high);
                for i in 0..RUN {
                    let (x, y) = (part.at[0][i], part.at[1][i]);
                    let inner = is_within([x, y], low, high);
                    part.at[0][i] = select_unpredictable(inner, x, low[0]);
                    part.at[1][i] = select_unpredictable(inner, y, low[1]);
                    part.left_out[i] &= !inner;
                }
                part
            })
        })
    }

    /// # Safety
    /// As for [`locate`](Self::locate).
    #[inline(always)]
    unsafe fn fill(&mut self, params: &WarpParams, pair: usize, x: usize, y: usize) {
        let (positions, corner, length) = (&params.positions, params.pairs.dst, self.length);
        let ([xs, ys], [first, second, third], origin) = (&mut self.at, positions.matrix, positions.origin);
        let v = (corner.y + y as i32) as f32 - origin[1];
        let u = |i: usize| (corner.x + x as i32).wrapping_add(i as i32) as f32 - origin[0];
        match positions.kind {
            PositionKind::Affine => {
                for i in 0..RUN {
                    (xs[i], ys[i]) = (dot(first, u(i), v), dot(second, u(i), v));
                }
            }
            PositionKind::Perspective => {
                for i in 0..RUN {
                    let depth = dot(third, u(i), v);
                    (xs[i], ys[i]) = (dot(first, u(i), v) / depth, dot(second, u(i), v) / depth);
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
                }
            }
            PositionKind::WideMaps => {
                for (axis, (at, rest)) in self.at.iter_mut().zip(&mut self.rest).enumerate() {
                    // SAFETY: maps of this kind hold `f64`, and the run lies within them.
                    let map = unsafe { map_values::<f64>(positions, axis, x, y, length) };
                    for ((at, rest), &wide) in at.iter_mut().zip(rest).zip(map) {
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
    fn admit(&mut self, params: &WarpParams) {
        let (Positions { low, high, floor, edges, has_edges, kind, .. }, [xs, ys]) = (params.positions, &self.at);
        let within = |i: usize, low: [f32; 2], high: [f32; 2]| is_within([xs[i], ys[i]], low, high);
        let is_inner = |i: usize| within(i, params.inner_low, params.inner_high);
        // Rounding keeps the order of an affine run's positions, so its ends bound it.
        let all_inner = if kind == PositionKind::Affine {
            is_inner(0) && is_inner(RUN - 1)
        } else {
            let mut inner = 0;
            for i in 0..RUN {
                inner += u32::from(is_inner(i));
            }
            inner == RUN as u32
        };
        if all_inner && self.length == RUN && !has_edges && kind != PositionKind::WideMaps {
            (self.sampled, self.coverage) = ([true; RUN], Coverage::Inner);
            return;
        }
        for (i, sampled) in self.sampled.iter_mut().enumerate() {
            *sampled = within(i, low, high) & (i < self.length);
        }
        for edge in edges.into_iter().filter(|_| has_edges) {
            for (i, sampled) in self.sampled.iter_mut().enumerate() {
                *sampled &= dot(edge, xs[i], ys[i]) >= 0.0;
            }
        }
        self.coverage = if self.sampled == [false; RUN] { Coverage::None } else { Coverage::Some };
        for ((at, rest), floor) in self.at.iter_mut().zip(&mut self.rest).zip(floor) {
            for i in 0..RUN {
                (at[i], rest[i]) = if self.sampled[i] & (at[i] >= floor) { (at[i], rest[i]) } else { (floor, 0.0) };
            }
        }
    }
}
