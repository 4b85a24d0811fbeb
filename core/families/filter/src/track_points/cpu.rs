//! The tracker on the CPU. Twin of `track_points.cuh`.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::store::Buffer;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Plane, Size, cpu};

use super::{Call, TRACKER_THREADS, TrackerTerms};
use crate::sixteen::{LANES, load, store};

/// A cell's work on one level, as bytes moved.
const COST: usize = 64;

/// A rectangle of an image, which has at least one of the image's pixels.
#[derive(Clone, Copy)]
pub struct Patch {
    image: Plane,
    width: usize,
    channels: usize,
    corner: [i32; 2],
    size: Size,
    pitch: usize,
}

/// Writes a patch's rows as floats. The image must be readable, and the floats writable.
pub type Fetch = unsafe fn(Token, &Patch, *mut f32);

pub unsafe fn fetch<T: Scalar>(token: Token, patch: &Patch, to: *mut f32) {
    /// Converts `count` scalars of each row, which are at least `N`. The last run overlaps the one before.
    #[inline(always)]
    unsafe fn rows<T: Scalar, const N: usize>(patch: Patch, first: usize, count: usize, to: *mut f32) {
        for r in 0..patch.size.height {
            let y = (patch.corner[1] + r as i32).max(0).min(patch.image.height as i32 - 1);
            let (from, to) =
                (patch.image.row(y as usize).cast::<T>().wrapping_add(first), to.wrapping_add(r * patch.pitch));
            let mut start = 0;
            loop {
                // SAFETY: the run ends within `count`, which both rows have.
                let values = unsafe { from.add(start).cast::<[T; N]>().read() };
                let mut reals = [0.0; N];
                reals.iter_mut().zip(values).for_each(|(real, value)| *real = value.cast());
                // SAFETY: the same.
                unsafe { to.add(start).cast::<[f32; N]>().write(reals) };
                if start + N == count {
                    break;
                }
                start = (start + N).min(count - N);
            }
        }
    }

    let Patch { width, channels, corner: [x, _], size, pitch, .. } = *patch;
    let (start, end) = ((-x).max(0) as usize * channels, size.width.min((width as i32 - x) as usize) * channels);
    let (first, count) = (x.max(0) as usize * channels, end - start);
    // SAFETY: the cells from `start` to `end` are those within the image, and the others are within the patch's rows.
    unsafe {
        dispatch!(token, simd => match count {
            LANES.. => rows::<T, LANES>(*patch, first, count, to.add(start)),
            4.. => rows::<T, 4>(*patch, first, count, to.add(start)),
            _ => rows::<T, 1>(*patch, first, count, to.add(start)),
        });
        let copy_column = |from: usize, cell: usize| {
            (0..size.height).for_each(|r| *to.add(r * pitch + cell) = *to.add(r * pitch + from))
        };
        (0..start).rev().for_each(|cell| copy_column(cell + channels, cell));
        (end..size.width * channels).for_each(|cell| copy_column(cell - channels, cell));
    }
}

/// # Safety
/// The call must be in host memory, and `fetch` for its element.
pub(super) unsafe fn track(call: &Call<'_>, fetch: Fetch) {
    let terms = call.terms;
    let cost = COST * terms.array as usize * call.pyramids[0].len();
    let batch = (cpu::TASK_COST / cost).max(4);
    cpu::share(call.count.div_ceil(batch), cost.saturating_mul(call.count), &|batches| {
        let (token, mut buffer) = (Token::current(), Buffer::default());
        // The last vector of each pass runs over.
        let length = (terms.array as usize).next_multiple_of(LANES) + LANES;
        let arrays = buffer.first::<f32>(5 * length);
        for row in arrays[4 * length..].chunks_mut(terms.pitch.value as usize).take(terms.window[1] as usize) {
            row[..terms.window[0] as usize * terms.channels.value as usize].fill(f32::from_bits(u32::MAX));
        }
        let start = arrays.as_mut_ptr();
        let [patch, samples, across, down, in_window] = [0, 1, 2, 3, 4].map(|array| start.wrapping_add(array * length));
        for first in batches.map(|index| index * batch) {
            dispatch!(token, simd => {
                let mut tracker = Tracker { simd, token, fetch, terms, patch, samples, across, down, in_window, held: None };
                for i in first..call.count.min(first + batch) {
                    // SAFETY: each row has an entry for each point, and the arrays are as the tracker needs them.
                    unsafe {
                        let [point, guess] = [call.points, call.guesses].map(|row| *row.data.cast::<[f32; 2]>().add(i));
                        let (place, error) = tracker.follow(call, point, guess);
                        *call.places.data.cast::<[f32; 2]>().add(i) = place;
                        *call.found.data.add(i) = error.is_some().into();
                        call.errors.inspect(|errors| *errors.data.cast::<f32>().add(i) = error.unwrap_or(0.0));
                    }
                }
            });
        }
    });
}

/// Its arrays have the terms' cells and a vector more. Its unsafe methods need that, and readable images of the element
/// that `fetch` is for.
struct Tracker<S> {
    simd: S,
    token: Token,
    fetch: Fetch,
    terms: TrackerTerms,
    patch: *mut f32,
    samples: *mut f32,
    across: *mut f32,
    down: *mut f32,
    /// All bits are set in the window's cells, and none in the others.
    in_window: *mut f32,
    /// The corner of the patch, if it is of this level's next image.
    held: Option<[i32; 2]>,
}

/// The weights of the four pixels around a place.
type Weights = [f32; 4];

impl<S: Simd> Tracker<S> {
    /// The point's place, and its error unless it is lost.
    #[inline(always)]
    unsafe fn follow(&mut self, call: &Call<'_>, point: [f32; 2], guess: [f32; 2]) -> ([f32; 2], Option<f32>) {
        let ([previous, next], mut is_found) = (call.pyramids, false);
        let shrunk = |[x, y]: [f32; 2], level: usize| [x / (1 << level) as f32, y / (1 << level) as f32];
        let mut place = shrunk(guess, previous.len());
        for level in (0..previous.len()).rev() {
            let (size, start) = (previous[level].size(), [2.0 * place[0], 2.0 * place[1]]);
            place = start;
            // SAFETY: these are the call's images.
            is_found = unsafe {
                self.refine([previous[level].plane(), next[level].plane()], size, shrunk(point, level), &mut place)
            };
            if !is_found && level > 0 {
                place = start;
            }
        }
        if !is_found || call.errors.is_none() {
            return (place, is_found.then_some(0.0));
        }
        // SAFETY: it is the call's image, and the cells are the window's.
        let [error] = unsafe {
            let weights = self.load(next[0].plane(), next[0].size(), place, 0);
            self.sums(
                #[inline(always)]
                |i| [self.difference(weights, i).abs()],
            )
        };
        (place, Some(error * self.terms.error_scale))
    }

    /// Moves `place` on one level, and says whether that went well.
    #[inline(always)]
    unsafe fn refine(
        &mut self,
        [previous, next]: [Plane; 2],
        size: Size,
        point: [f32; 2],
        place: &mut [f32; 2],
    ) -> bool {
        let (simd, terms, half) = (self.simd, self.terms, self.half());
        let is_within = |[x, y]: [f32; 2], beyond: [i32; 2]| {
            (0.0..(size.width as i32 + beyond[0]) as f32).contains(&x)
                && (0.0..(size.height as i32 + beyond[1]) as f32).contains(&y)
        };
        if !is_within(point, [0; 2]) {
            return false;
        }
        let (right, below) = (terms.channels.value as usize, terms.pitch.value as usize);
        // SAFETY: the image is the caller's. The samples reach two rows and pixels beyond the window, and the patch three.
        let [xx, xy, yy] = unsafe {
            self.held = None;
            let weights = self.load(previous, size, point, 1);
            self.held = None;
            for i in (0..terms.cells as usize + 2 * (below + right)).step_by(LANES) {
                store(self.sample(weights, i), self.samples.add(i));
            }
            self.sums(
                #[inline(always)]
                |i| {
                    let [top, middle, bottom] =
                        [self.samples.add(i), self.samples.add(i + below), self.samples.add(i + 2 * below)];
                    let falling = load(simd, bottom.add(2 * right)) - load(simd, top);
                    let rising = load(simd, top.add(2 * right)) - load(simd, bottom);
                    let across = (falling + rising) * (3.0 / 32.0)
                        + (load(simd, middle.add(2 * right)) - load(simd, middle)) * (10.0 / 32.0);
                    let down = (falling - rising) * (3.0 / 32.0)
                        + (load(simd, bottom.add(right)) - load(simd, top.add(right))) * (10.0 / 32.0);
                    let (across, down) = (self.windowed(across, i), self.windowed(down, i));
                    store(across, self.across.add(i));
                    store(down, self.down.add(i));
                    [across * across, across * down, down * down]
                },
            )
        };
        // As shares of the trace, whose square may overflow.
        let trace = xx + yy;
        let (xx, xy, yy) = (xx / trace, xy / trace, yy / trace);
        let determinant = xx * yy - xy * xy;
        let has_texture = determinant > f32::EPSILON && determinant * trace * trace >= terms.least_determinant;
        if !has_texture {
            return false;
        }
        let gain = 1.0 / (determinant * trace);
        for _ in 0..terms.iterations {
            if !is_within(*place, half) {
                return false;
            }
            // SAFETY: the image is the caller's, and the cells are the window's.
            let [x, y] = unsafe {
                let weights = self.load(next, size, *place, 0);
                self.sums(
                    #[inline(always)]
                    |i| {
                        let difference = self.difference(weights, i);
                        [difference * load(simd, self.across.add(i)), difference * load(simd, self.down.add(i))]
                    },
                )
            };
            let step = [(xy * y - yy * x) * gain, (xy * x - xx * y) * gain];
            *place = [place[0] + step[0], place[1] + step[1]];
            if step[0].abs() < terms.least_step && step[1].abs() < terms.least_step {
                break;
            }
        }
        place[0].is_finite() && place[1].is_finite()
    }

    #[inline(always)]
    fn half(&self) -> [i32; 2] {
        [(self.terms.window[0] - 1) / 2, (self.terms.window[1] - 1) / 2]
    }

    /// Has the patch hold what the window around `centre` is sampled from, with a rim of 0 or 1.
    #[inline(always)]
    unsafe fn load(&mut self, image: Plane, size: Size, centre: [f32; 2], rim: i32) -> Weights {
        let (terms, half, whole) = (self.terms, self.half(), [centre[0].floor(), centre[1].floor()]);
        let extent = [terms.window[0] + 1 + 2 * rim, terms.window[1] + 1 + 2 * rim];
        // Further out, the border gives the same patch.
        let start = |axis: usize, size: usize| {
            (whole[axis] as i32).saturating_sub(half[axis] + rim).max(1 - extent[axis]).min(size as i32 - 1)
        };
        let corner = [start(0, size.width), start(1, size.height)];
        if self.held.replace(corner) != Some(corner) {
            let (channels, pitch) = (terms.channels.value as usize, terms.pitch.value as usize);
            let patch = Patch {
                image,
                width: size.width,
                channels,
                corner,
                size: Size::new(extent[0] as usize, extent[1] as usize),
                pitch,
            };
            // SAFETY: the image is readable, and an array has room for a window with its rim.
            unsafe { (self.fetch)(self.token, &patch, self.patch) };
        }
        let (x, y) = (centre[0] - whole[0], centre[1] - whole[1]);
        [(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y]
    }

    #[inline(always)]
    unsafe fn sample(&self, weights: Weights, i: usize) -> f32x16<S> {
        let (simd, right) = (self.simd, self.terms.channels.value as usize);
        // SAFETY: the patch has a row and a pixel more than is sampled.
        unsafe {
            let (upper, lower) = (self.patch.add(i), self.patch.add(i + self.terms.pitch.value as usize));
            (load(simd, upper) * weights[0] + load(simd, upper.add(right)) * weights[1])
                + (load(simd, lower) * weights[2] + load(simd, lower.add(right)) * weights[3])
        }
    }

    /// The next image's samples less the previous one's.
    #[inline(always)]
    unsafe fn difference(&self, weights: Weights, i: usize) -> f32x16<S> {
        let rim = (self.terms.pitch.value + self.terms.channels.value) as usize;
        // SAFETY: the samples have a rim around the window's cells.
        unsafe { self.windowed(self.sample(weights, i) - load(self.simd, self.samples.add(i + rim)), i) }
    }

    /// Zero outside the window, where the arrays may hold anything.
    #[inline(always)]
    unsafe fn windowed(&self, values: f32x16<S>, i: usize) -> f32x16<S> {
        // SAFETY: the vector starts at one of the window's cells.
        let kept: u32x16<S> = unsafe { load(self.simd, self.in_window.add(i)) }.bitcast();
        (values.bitcast::<u32x16<S>>() & kept).bitcast()
    }

    /// Adds up the terms of the window's cells in the order that the GPU's threads do.
    #[inline(always)]
    fn sums<const N: usize>(&self, terms: impl Fn(usize) -> [f32x16<S>; N]) -> [f32; N] {
        let (zeros, cells, threads) =
            ([f32x16::splat(self.simd, 0.0); N], self.terms.cells as usize, TRACKER_THREADS as usize);
        let mut totals = zeros;
        for first in (0..threads).step_by(LANES) {
            let (mut parts, mut i) = (zeros, first);
            while i < cells {
                for (part, term) in parts.iter_mut().zip(&terms(i)) {
                    *part += *term;
                }
                i += threads;
            }
            for (total, part) in totals.iter_mut().zip(&parts) {
                *total += *part;
            }
        }
        let mut sums = [0.0; N];
        for (sum, total) in sums.iter_mut().zip(&totals) {
            let (low, high) = total.split();
            let (low, high) = (low + high).split();
            let four = low + high;
            *sum = (four[0] + four[2]) + (four[1] + four[3]);
        }
        sums
    }
}
