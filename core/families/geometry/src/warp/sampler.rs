//! Interpolates a run of pixels anywhere in an image, whose edge repeats.

use oxpp_base::Plane;
use oxpp_base::simd::store::prefetch;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::sample::{Interpolation, Real, Sample, lagrange, lanczos, norm, two_parameter_cubic};

use super::packed;
use super::params::WarpParams;
use super::positions::{Coverage, RUN, Run};

/// How many source rows below a run are asked for ahead of their use.
const ROWS_AHEAD: isize = 8;

/// Writes the run's sampled pixels.
///
/// # Safety
/// `src` must be readable pixels of `C` scalars, for which `run` was located, and the run's pixels writable at `to`.
pub unsafe fn sample<T: Sample, const C: usize>(
    token: Token,
    params: &WarpParams,
    src: &Plane,
    run: &Run,
    to: *mut u8,
) {
    let keeps_alpha = params.pairs.keeps_alpha;
    let suits = packed::suits::<T, C>(src) && params.filter == Interpolation::Linear;
    if suits && run.coverage == Coverage::Inner && !keeps_alpha {
        // SAFETY: the source suits it, the run is inner, and its pixels are writable at `to`.
        return unsafe { packed::linear::<T, C>(token, src, &run.at, to) };
    }
    let mut pixels = [[T::zeroed(); C]; RUN];
    let source = Source { plane: src, last: [(src.row_bytes / size_of::<[T; C]>()) as i32 - 1, src.height as i32 - 1] };
    // SAFETY: the source is readable. The packed positions are all inner, and the pixels have room for them.
    unsafe {
        if suits && run.coverage == Coverage::Inner {
            packed::linear::<T, C>(token, src, &run.at, pixels.as_mut_ptr().cast());
        } else if let Some(part) = suits.then(|| run.inner_part(token, params)).flatten() {
            packed::linear::<T, C>(token, src, &part.at, pixels.as_mut_ptr().cast());
            source.linear_at_edge(token, run, &part.left_out, &mut pixels);
        } else {
            source.filter(token, params, run, &mut pixels);
        }
    }

    let to = to.cast::<[T; C]>();
    if run.coverage == Coverage::Inner && !keeps_alpha {
        // SAFETY: an inner run has `RUN` pixels, which are writable at `to`.
        return unsafe { to.copy_from_nonoverlapping(pixels.as_ptr(), RUN) };
    }
    for i in (0..RUN).filter(|&i| run.sampled[i]) {
        // SAFETY: a sampled pixel is one of the run's, which are writable at `to`.
        unsafe {
            if keeps_alpha {
                to.add(i).cast::<T>().copy_from(pixels[i].as_ptr(), C - 1)
            } else {
                to.add(i).write(pixels[i])
            }
        }
    }
}

/// For each axis, each pixel's first tap and each tap's weight.
struct Taps {
    first: [[i32; RUN]; 2],
    weights: [[[f32; RUN]; 6]; 2],
}

impl Taps {
    fn fill(&mut self, token: Token, filter: Interpolation, run: &Run) {
        dispatch!(token, _simd => for axis in 0..2 {
            let (at, rest) = (&run.at[axis], &run.rest[axis]);
            let (first, weights) = (&mut self.first[axis], &mut self.weights[axis]);
            match filter {
                Interpolation::Nearest => weigh(&at.map(|at| at + 0.5), first, weights, |_, _| [1.0]),
                Interpolation::Linear => weigh(at, first, weights, |i, t| [1.0 - (t + rest[i]), t + rest[i]]),
                Interpolation::Cubic => weigh(at, first, weights, #[inline(always)] |_, t| lagrange(t)),
                Interpolation::Lanczos => weigh(at, first, weights, #[inline(always)] |_, t| lanczos_taps(t)),
                _ => weigh(at, first, weights, #[inline(always)] |_, t| two_parameter_cubic(filter, t)),
            }
        });
    }
}

#[inline(always)]
fn lanczos_taps(t: f32) -> [f32; 6] {
    let (mut weights, mut total) = ([-2.0, -1.0, 0.0, 1.0, 2.0, 3.0], 0.0);
    for weight in &mut weights {
        *weight = lanczos(*weight - t);
        total += *weight;
    }
    weights.map(|weight| weight * norm(total))
}

/// The floor of a position that is not negative, and the fraction above it.
#[inline(always)]
fn split(position: f32) -> (i32, f32) {
    const LIMIT: f32 = (i32::MAX as f32).next_down();
    // SAFETY: it is a number within the range of an `i32`.
    let index: i32 = unsafe { if position < LIMIT { position } else { LIMIT }.to_int_unchecked() };
    (index, position - index as f32)
}

#[inline(always)]
fn weigh<const TAPS: usize>(
    at: &[f32; RUN],
    first: &mut [i32; RUN],
    weights: &mut [[f32; RUN]; 6],
    filter: impl Fn(usize, f32) -> [f32; TAPS],
) {
    for i in 0..RUN {
        let (index, t) = split(at[i]);
        first[i] = index - (TAPS as i32 - 1) / 2;
        for (weights, weight) in weights.iter_mut().zip(filter(i, t)) {
            weights[i] = weight;
        }
    }
}

struct Source<'a> {
    plane: &'a Plane,
    /// The last column and the last row.
    last: [i32; 2],
}

impl Source<'_> {
    /// # Safety
    /// The plane must be readable pixels of `P`.
    #[inline(always)]
    unsafe fn pixel<P>(&self, x: i32, y: i32) -> P {
        // SAFETY: the place is clamped into the plane, which is readable pixels of `P`.
        unsafe {
            self.plane
                .row(y.min(self.last[1]).max(0) as usize)
                .cast::<P>()
                .add(x.min(self.last[0]).max(0) as usize)
                .read()
        }
    }

    /// Sums along each row, then down.
    ///
    /// # Safety
    /// The plane must be readable pixels of `C` scalars.
    #[inline(always)]
    unsafe fn window<T: Sample, const C: usize, const TAPS: usize>(
        &self,
        [left, top]: [i32; 2],
        weight: impl Fn(usize, usize) -> f32,
    ) -> [T::Real; C] {
        let mut totals = [T::Real::NOTHING; C];
        for j in 0..TAPS {
            let mut sums = [T::Real::NOTHING; C];
            for i in 0..TAPS {
                // SAFETY: the plane is readable pixels of `C` scalars, and each tap is clamped into it.
                let pixel: [T; C] = unsafe { self.pixel(left + i as i32, top + j as i32) };
                (0..C).for_each(
                    #[inline(always)]
                    |c| sums[c] = sums[c].plus(weight(0, i), pixel[c].load()),
                );
            }
            (0..C).for_each(
                #[inline(always)]
                |c| totals[c] = totals[c].plus(weight(1, j), sums[c]),
            );
        }
        T::Real::normalise(&mut totals, [0, 1].map(|axis| std::array::from_fn::<_, TAPS, _>(|tap| weight(axis, tap))));
        totals
    }

    /// Samples the run's `chosen` pixels, which are few.
    ///
    /// # Safety
    /// As for [`window`](Self::window).
    unsafe fn linear_at_edge<T: Sample, const C: usize>(
        &self,
        token: Token,
        run: &Run,
        chosen: &[bool; RUN],
        pixels: &mut [[T; C]],
    ) {
        if *chosen == [false; RUN] {
            return;
        }
        dispatch!(token, _simd => for i in (0..RUN).filter(|&i| chosen[i]) {
            let ((left, right), (top, down)) = (split(run.at[0][i]), split(run.at[1][i]));
            let weights = [[1.0 - right, right], [1.0 - down, down]];
            // SAFETY: the plane is readable pixels of `C` scalars, and each tap is clamped into it.
            let sums = unsafe { self.window::<T, C, 2>([left, top], |axis, tap| weights[axis][tap]) };
            for (result, sum) in pixels[i].iter_mut().zip(sums) {
                *result = T::finish(sum);
            }
        });
    }

    /// # Safety
    /// As for [`window`](Self::window).
    unsafe fn filter<T: Sample, const C: usize>(
        &self,
        token: Token,
        params: &WarpParams,
        run: &Run,
        pixels: &mut [[T; C]],
    ) {
        let &WarpParams { filter, linear_at_edges, .. } = params;
        let mut taps = Taps { first: [[0; RUN]; 2], weights: [[[0.0; RUN]; 6]; 2] };
        taps.fill(token, filter, run);
        let first = |i: usize| [taps.first[0][i], taps.first[1][i]];
        for [x, y] in (0..RUN).step_by(8).map(first) {
            let ahead = self.plane.translated(x as isize * size_of::<[T; C]>() as isize, y as isize + ROWS_AHEAD);
            prefetch(ahead.data, 8 * size_of::<[T; C]>());
        }
        if filter == Interpolation::Nearest {
            // SAFETY: the plane is readable pixels of `C` scalars, and each tap is clamped into it.
            return (0..run.length).for_each(|i| pixels[i] = unsafe { self.pixel(first(i)[0], first(i)[1]) });
        }
        let mut sums = [[T::Real::NOTHING; C]; RUN];
        dispatch!(token, _simd => {
            for i in (0..RUN).filter(|&i| run.sampled[i]) {
                let (weight, [left, top]) = (|axis: usize, tap: usize| taps.weights[axis][tap][i], first(i));
                let fits = || left >= 0 && top >= 0 && left + 3 <= self.last[0] && top + 3 <= self.last[1];
                let has_four_taps = filter == Interpolation::Cubic
                    || (filter != Interpolation::Linear && (!linear_at_edges || fits()));
                // SAFETY: the plane is readable pixels of `C` scalars, and each tap is clamped into it.
                sums[i] = unsafe {
                    if filter == Interpolation::Lanczos {
                        self.window::<T, C, 6>(first(i), weight)
                    } else if has_four_taps {
                        self.window::<T, C, 4>(first(i), weight)
                    } else {
                        // The two-parameter cubics may give way to this where they would reach past the image.
                        let (first, t) = if filter == Interpolation::Linear {
                            (first(i), [weight(0, 1), weight(1, 1)])
                        } else {
                            ([left + 1, top + 1], [split(run.at[0][i]).1, split(run.at[1][i]).1])
                        };
                        self.window::<T, C, 2>(first, |axis, tap| if tap == 0 { 1.0 - t[axis] } else { t[axis] })
                    }
                };
            }
            T::finish_all(token, sums.as_flattened(), pixels.as_flattened_mut());
        });
    }
}
