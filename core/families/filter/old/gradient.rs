//! Gradients, and the detectors that are built on them, on the CPU. Twin of `gradient.cuh`, which says
//! what each setting is.

use std::f32::consts::{FRAC_PI_2, PI};

use bytemuck::cast_slice;

use super::Call;
use super::lanewise::{map_row, zip_rows};
use super::linear::truncated;
use super::rows::{Block, CHUNK, load_reals, walk};
use oxpp_base::simd::store::Buffer;
use oxpp_base::simd::{Token, dispatch};
use crate::loops::hysteresis::{CPU_MARK_PIXELS, Marks};
use oxpp_base::numeric::Scalar;
use oxpp_base::BorderRule;

const COST: usize = 8;
/// Of 22.5 degrees.
const TANGENT: f32 = 0.414_213_57;

/// The operator's side. A detector's window is that and a margin.
pub(super) fn side(call: &Call) -> usize {
    2 * call.x.centre + 1
}

#[inline(always)]
fn squared_length(x: f32, y: f32) -> f32 {
    x.mul_add(x, y * y)
}

#[inline(always)]
fn angle(gx: f32, gy: f32) -> f32 {
    let (x, y) = (gx.abs(), gy.abs());
    let (smaller, larger) = if y > x { (x, y) } else { (y, x) };
    let t = if larger == 0.0 { 0.0 } else { smaller / larger };
    let mut sum = 0.002_866_225_7_f32;
    for term in
        [-0.016_165_737, 0.042_909_615, -0.075_289_64, 0.106_562_64, -0.142_089, 0.199_935_51, -0.333_331_47, 1.0]
    {
        sum = sum.mul_add(t * t, term);
    }
    let octant = if y > x { FRAC_PI_2 - sum * t } else { sum * t };
    let half = if gx < 0.0 { PI - octant } else { octant };
    if gy < 0.0 { -half } else { half }
}

/// Weighs the rows that `at` gives across the operator, and multiplies by `sign`.
fn smooth<'a>(call: &Call, token: Token, at: &dyn Fn(usize) -> &'a [f32], sign: f32, out: &mut [f32]) {
    let [outer, middle, ..] = call.settings.values;
    match side(call) {
        3 => zip_rows(token, std::array::from_fn(at), out, move |[a, b, c]| sign * outer.mul_add(a + c, middle * b)),
        _ => zip_rows(token, std::array::from_fn(at), out, move |[a, b, c, d, e]| {
            sign * c.mul_add(6.0, (b + d).mul_add(4.0, a + e))
        }),
    }
}

fn slope<'a>(call: &Call, token: Token, at: &dyn Fn(usize) -> &'a [f32], out: &mut [f32]) {
    match side(call) {
        3 => zip_rows(token, [0, 2].map(at), out, move |[a, c]| c - a),
        _ => zip_rows(token, [0, 1, 3, 4].map(at), out, move |[a, b, d, e]| (d - b).mul_add(2.0, e - a)),
    }
}

fn magnitudes(call: &Call, token: Token, gradients: [&[f32]; 2], out: &mut [f32]) {
    match call.settings.mode {
        2 => zip_rows(token, gradients, out, move |[x, y]| squared_length(x, y).sqrt()),
        1 => zip_rows(token, gradients, out, move |[x, y]| x.abs() + y.abs()),
        _ => zip_rows(token, gradients, out, move |[x, y]| x.abs().max(y.abs())),
    }
}

/// A block's gradients, with the detector's margin.
struct Gradients<'a> {
    x: &'a [f32],
    y: &'a [f32],
    pitch: usize,
}

impl<'a> Gradients<'a> {
    fn of(block: &Block<'_, f32>, across: &mut Buffer, planes: &'a mut Buffer) -> Self {
        let (call, token, channels) = (block.call, block.token, block.call.channels);
        let margins = call.x.window - side(call);
        let (width, height) = (block.width + margins, block.count + margins);
        let (pitch, lines) = (width * channels, height + side(call) - 1);
        let (slopes, sums) = across.first::<f32>(2 * lines * pitch).split_at_mut(lines * pitch);
        for (row, (slopes, sums)) in
            block.rows.iter().zip(slopes.chunks_exact_mut(pitch).zip(sums.chunks_exact_mut(pitch)))
        {
            slope(call, token, &|i| &row[i * channels..], slopes);
            smooth(call, token, &|i| &row[i * channels..], 1.0, sums);
        }
        let (x, y) = planes.first::<f32>(2 * height * pitch).split_at_mut(height * pitch);
        smooth(call, token, &|j| &slopes[j * pitch..], call.settings.values[2], x);
        slope(call, token, &|j| &sums[j * pitch..], y);
        if channels == 3 {
            keep_longest(token, x, y);
        }
        if margins > 0 && call.border == BorderRule::Replicate {
            repeat_edges(block, &mut x[..width * height], width);
            repeat_edges(block, &mut y[..width * height], width);
        }
        Self { x: &x[..width * height], y: &y[..width * height], pitch: width }
    }

    fn from(&self, row: usize, column: usize) -> [&'a [f32]; 2] {
        [self.x, self.y].map(|plane| &plane[row * self.pitch + column..])
    }
}

/// Leaves one channel: the longest of each pixel's three gradients, and of equal ones the first.
fn keep_longest(token: Token, x: &mut [f32], y: &mut [f32]) {
    const C: usize = 3;
    let pixels = x.len() / C;
    dispatch!(token, simd => for first in (0..pixels).step_by(CHUNK) {
        // The compiler does not vectorise a loop that writes where it reads.
        let (count, mut longest) = (CHUNK.min(pixels - first), [[0.0; CHUNK]; 2]);
        let [xs, ys] = [&*x, &*y].map(|plane| &plane.as_chunks::<C>().0[first..][..count]);
        for i in 0..count {
            let (mut best, mut length) = ((xs[i][0], ys[i][0]), squared_length(xs[i][0], ys[i][0]));
            for c in 1..C {
                let other = squared_length(xs[i][c], ys[i][c]);
                (best, length) = if other > length { ((xs[i][c], ys[i][c]), other) } else { (best, length) };
            }
            (longest[0][i], longest[1][i]) = best;
        }
        x[first..][..count].copy_from_slice(&longest[0][..count]);
        y[first..][..count].copy_from_slice(&longest[1][..count]);
    });
}

/// A replicated border repeats the edge's gradients, as NPP's does.
fn repeat_edges(block: &Block<'_, f32>, plane: &mut [f32], width: usize) {
    let (call, height) = (block.call, plane.len() / width);
    let inside = |axis: &super::Axis, first: i64, count: usize| {
        let origin = axis.start + first + axis.centre as i64;
        [0, axis.size as i64 - 1].map(|edge| (edge - origin).clamp(0, count as i64 - 1) as usize)
    };
    let ([left, right], [top, bottom]) = (inside(&call.x, block.x, width), inside(&call.y, block.y, height));
    for row in plane.chunks_exact_mut(width) {
        let (first, last) = (row[left], row[right]);
        row[..left].fill(first);
        row[right..].fill(last);
    }
    for row in (0..top).chain(bottom + 1..height) {
        let from = row.clamp(top, bottom) * width;
        plane.copy_within(from..from + width, row * width);
    }
}

/// # Safety
/// As for [`super::Filter::run`], in host memory, from elements `S` to `D`.
pub unsafe fn vectors<S: Scalar, D: Scalar>(call: &Call) {
    // SAFETY: the caller's promise.
    unsafe {
        walk(call, COST, load_reals::<S, f32>(), &|block, [across, planes, reals, results, ..]| {
            let (token, gradients) = (block.token, Gradients::of(block, across, planes));
            let (reals, results) = (reals.first::<f32>(block.width), results.first::<D>(block.width));
            for r in 0..block.count {
                let [x, y] = gradients.from(r, 0);
                if call.vectors[2].is_some() {
                    magnitudes(call, token, [x, y], reals);
                }
                for (plane, values) in call.vectors.iter().zip([x, y, reals]) {
                    if let Some(plane) = plane {
                        map_row(token, values, results, truncated::<D>);
                        block.store_in(*plane, r, cast_slice(results));
                    }
                }
                if let Some(plane) = call.vectors[3] {
                    angles(token, [x, y], reals);
                    block.store_in(plane, r, cast_slice(reals));
                }
            }
        });
    }
}

fn angles(token: Token, gradients: [&[f32]; 2], out: &mut [f32]) {
    zip_rows(
        token,
        gradients,
        out,
        #[inline(always)]
        move |[x, y]| angle(x, y),
    );
}

/// # Safety
/// As for [`super::Filter::run`], in host memory, from `u8` to the marks in the first of the call's vectors.
pub unsafe fn canny(call: &Call) {
    let (low, high) = (call.settings.bias as f32, call.settings.values[3]);
    let marks = call.vectors[0].expect("Canny has marks");
    // SAFETY: the caller's promise.
    unsafe {
        walk(call, COST, load_reals::<u8, f32>(), &|block, [across, planes, strengths, results, ..]| {
            let (token, gradients) = (block.token, Gradients::of(block, across, planes));
            let (exact, strengths) =
                (across.first::<f32>(gradients.x.len()), strengths.first::<f32>(gradients.x.len()));
            magnitudes(call, token, gradients.from(0, 0), exact);
            map_row(token, exact, strengths, move |strength| f32::from(truncated::<u16>(strength)));
            for r in 0..block.count {
                let [x, y] = gradients.from(r + 1, 1);
                let [a, b, c, d, e, f, g, h, i] =
                    std::array::from_fn(|n| &strengths[(r + n / 3) * gradients.pitch + n % 3..]);
                let results = results.first::<[u8; CPU_MARK_PIXELS]>(block.width.div_ceil(CPU_MARK_PIXELS));
                let (own_results, beyond) = results.as_flattened_mut().split_at_mut(block.width);
                beyond.fill(0);
                zip_rows(
                    token,
                    [x, y, a, b, c, d, e, f, g, h, i],
                    own_results,
                    #[inline(always)]
                    move |[x, y, a, b, c, d, own, f, g, h, i]| {
                        let diagonal = if x * y > 0.0 { (c, g) } else { (a, i) };
                        let steep = if x.abs() <= TANGENT * y.abs() { (b, h) } else { diagonal };
                        let (one, other) = if y.abs() <= TANGENT * x.abs() { (d, f) } else { steep };
                        let peak = if (own >= one) & (own >= other) { own } else { 0.0 };
                        (if peak >= low { Marks::WEAK } else { 0 }) | if peak >= high { Marks::STRONG } else { 0 }
                    },
                );
                // Blocks start at whole words, so these are this block's alone.
                let words = marks.row(block.y as usize + r).cast::<Marks>().add(block.x as usize / CPU_MARK_PIXELS);
                results.iter().enumerate().for_each(|(i, bytes)| words.add(i).write(Marks::of(bytes)));
            }
        });
    }
}

/// # Safety
/// As for [`super::Filter::run`], in host memory, from one channel of `u8` to `f32`.
pub unsafe fn harris(call: &Call) {
    #[inline(always)]
    fn add_products(a: &[f32], b: &[f32], sums: &mut [f32]) {
        sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, (a, b))| *sum = a.mul_add(*b, *sum));
    }

    let (weight, scale, window) = (call.settings.values[3], call.settings.scale as f32, call.x.window + 1 - side(call));
    // SAFETY: the caller's promise.
    unsafe {
        walk(call, COST, load_reals::<u8, f32>(), &|block, [across, planes, sums, results, ..]| {
            let (token, width, gradients) = (block.token, block.width, Gradients::of(block, across, planes));
            let (sums, results) = (sums.first::<f32>(3 * width), results.first::<f32>(width));
            for r in 0..block.count {
                sums.fill(0.0);
                for [x, y] in (0..window * window).map(|i| gradients.from(r + i / window, i % window)) {
                    for (sums, (a, b)) in sums.chunks_exact_mut(width).zip([(x, x), (y, y), (x, y)]) {
                        dispatch!(token, simd => add_products(a, b, sums));
                    }
                }
                zip_rows(token, [0, 1, 2].map(|i| &sums[i * width..]), results, |[xx, yy, xy]| {
                    (xx * yy - xy * xy - weight * ((xx + yy) * (xx + yy))) * scale
                });
                block.store(r, results);
            }
        });
    }
}
