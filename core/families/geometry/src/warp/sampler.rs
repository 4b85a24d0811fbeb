//! Interpolates a run of pixels anywhere in an image or its border.

use std::mem::MaybeUninit;

use bytemuck::cast_slice;
use oxpp_base::Plane;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::sample::{Interpolation, Real, Sample};

use super::packed;
use super::params::{WarpBorder, WarpParams};
use super::positions::{RUN, Run, ones};
use super::taps::{self, Inside, Taps, split};

/// Where [`sample`] can load whole windows from a source with pixels of this size.
pub fn inside(src: &Plane, pixel_bytes: usize, filter: Interpolation) -> Option<Inside> {
    let count = taps::count(filter);
    Inside::of(src, pixel_bytes, if count == 1 { pixel_bytes } else { packed::loaded(count * pixel_bytes) }, count)
}

/// Writes the run's sampled pixels, and with a constant border the others too.
///
/// # Safety
/// `src` must be readable pixels of `C` scalars, for which `run` was located and the taps placed by [`inside`].
/// The run's pixels must be writable at `to`.
pub unsafe fn sample<T: Sample, const C: usize>(
    token: Token,
    params: &WarpParams,
    src: &Plane,
    run: &Run,
    taps: &Taps,
    to: *mut u8,
) {
    let (count, pixel, to) = (taps::count(params.filter), size_of::<[T; C]>(), to.cast::<[T; C]>());
    let (border, last) = (&params.border, [(src.row_bytes / pixel) as i32 - 1, src.height as i32 - 1]);
    let source = Source { plane: src, last, border };
    if border.is_constant && run.missed() != 0 {
        let constant: [T; C] = std::array::from_fn(|c| cast_slice(&border.constant)[c]);
        // SAFETY: the array is a whole run, and the run's pixels are writable.
        unsafe { copy_out([constant; RUN].as_ptr(), run.missed(), params.pairs.keeps_alpha, to) };
        if run.sampled == 0 {
            return;
        }
    }
    let (mut buffer, image) = (MaybeUninit::<[[T; C]; RUN]>::uninit(), (!params.pairs.keeps_alpha).then_some(to));
    let pixels = buffer.as_mut_ptr().cast::<[T; C]>();
    // SAFETY: the source is readable, and the taps are placed for these loads. Each sampled pixel is either written to
    // the image or made in the buffer, and only those are copied from it.
    unsafe {
        let (made, written) = match count {
            1 => (run.sampled, source.nearest(run, taps, image, pixels)),
            _ if !packed::suits::<T>() => (0, 0),
            2 => (taps.inner, packed::interpolate::<T, C, 2>(token, src, taps, image, pixels)),
            4 => (taps.inner, packed::interpolate::<T, C, 4>(token, src, taps, image, pixels)),
            _ => (taps.inner, packed::interpolate::<T, C, 6>(token, src, taps, image, pixels)),
        };
        if made != run.sampled {
            source.filter(token, params, run, taps, run.sampled & !made, pixels);
        }
        copy_out(pixels, run.sampled & !written, params.pairs.keeps_alpha, to);
    }
}

/// # Safety
/// The `chosen` pixels must be readable at `from`, and writable at `to`.
#[inline(always)]
unsafe fn copy_out<T, const C: usize>(from: *const [T; C], mut chosen: u64, keeps_alpha: bool, to: *mut [T; C]) {
    if keeps_alpha {
        // SAFETY: it is a part of a chosen pixel.
        return ones(chosen)
            .for_each(|i| unsafe { to.add(i).cast::<T>().copy_from_nonoverlapping(from.add(i).cast(), C - 1) });
    }
    while chosen != 0 {
        let first = chosen.trailing_zeros() as usize;
        // SAFETY: all of these are chosen.
        unsafe { to.add(first).copy_from_nonoverlapping(from.add(first), (chosen >> first).trailing_ones() as usize) };
        chosen &= chosen.wrapping_add(1 << first);
    }
}

struct Source<'a> {
    plane: &'a Plane,
    /// The last column and the last row.
    last: [i32; 2],
    border: &'a WarpBorder,
}

impl Source<'_> {
    /// # Safety
    /// The plane must be readable pixels of `P`.
    #[inline(always)]
    unsafe fn pixel<P>(&self, x: i32, y: i32) -> P {
        let (left, top) = (x.min(self.last[0]).max(0), y.min(self.last[1]).max(0));
        let own = self.plane.row(top as usize).cast_const().cast::<P>().wrapping_add(left as usize);
        let is_constant = self.border.is_constant & ((left != x) | (top != y));
        // SAFETY: the place is clamped into the plane, which is readable pixels of `P`. The constant holds one too.
        unsafe { if is_constant { self.border.constant.as_ptr().cast() } else { own }.read() }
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
        let (mut totals, mut across, mut down) = ([T::Real::NOTHING; C], [0.0; TAPS], [0.0; TAPS]);
        for tap in 0..TAPS {
            (across[tap], down[tap]) = (weight(0, tap), weight(1, tap));
        }
        let (columns, rows) = (self.border.taps::<TAPS>(0, left), self.border.taps::<TAPS>(1, top));
        for (j, &down) in down.iter().enumerate() {
            let mut sums = [T::Real::NOTHING; C];
            for (i, &across) in across.iter().enumerate() {
                // SAFETY: the plane is readable pixels of `C` scalars, and each tap is clamped into it.
                let pixel: [T; C] = unsafe { self.pixel(columns[i], rows[j]) };
                (0..C).for_each(
                    #[inline(always)]
                    |c| sums[c] = sums[c].plus(across, pixel[c].load()),
                );
            }
            (0..C).for_each(
                #[inline(always)]
                |c| totals[c] = totals[c].plus(down, sums[c]),
            );
        }
        T::Real::normalise(&mut totals, [across, down]);
        totals
    }

    /// Copies the sampled pixels to the `image` and returns their bits, or without one to `pixels`.
    ///
    /// # Safety
    /// The plane must be readable pixels of `P`, the taps placed for them, and the sampled pixels writable.
    #[inline(always)]
    unsafe fn nearest<P>(&self, run: &Run, taps: &Taps, image: Option<*mut P>, pixels: *mut P) -> u64 {
        let (to, from) = (image.unwrap_or(pixels), self.plane.data);
        // SAFETY: an inner pixel's offset is in the plane, any other is clamped into it, and all are sampled.
        unsafe {
            let copy = |i: usize| to.add(i).copy_from_nonoverlapping(from.offset(taps.offsets[i] as isize).cast(), 1);
            if taps.inner == u64::MAX {
                (0..RUN).for_each(copy)
            } else {
                ones(taps.inner).for_each(copy)
            }
            for i in ones(run.sampled & !taps.inner) {
                let [[x], [y]] = [self.border.taps(0, taps.first[0][i]), self.border.taps(1, taps.first[1][i])];
                to.add(i).write(self.pixel(x, y));
            }
        }
        if image.is_some() { run.sampled } else { 0 }
    }

    /// Interpolates the `chosen` pixels one by one. Where `packed` makes none, it writes all the run's.
    ///
    /// # Safety
    /// As for [`window`](Self::window), with a run writable at `pixels`.
    unsafe fn filter<T: Sample, const C: usize>(
        &self,
        token: Token,
        params: &WarpParams,
        run: &Run,
        taps: &Taps,
        chosen: u64,
        pixels: *mut [T; C],
    ) {
        let &WarpParams { filter, linear_at_edges, .. } = params;
        let mut waiting = if packed::suits::<T>() { None } else { Some([[T::Real::NOTHING; C]; RUN]) };
        dispatch!(token, simd => for i in ones(chosen) {
            // SAFETY: it is read through a reference. The compiler would make plain reads one slow gather.
            let weight = |axis: usize, tap: usize| unsafe { std::ptr::read_volatile(&taps.weights[axis][tap][i]) };
            let first @ [left, top] = [taps.first[0][i], taps.first[1][i]];
            let fits = || left >= 0 && top >= 0 && left + 3 <= self.last[0] && top + 3 <= self.last[1];
            let has_four_taps = filter == Interpolation::Cubic
                || (filter != Interpolation::Linear && (!linear_at_edges || fits()));
            // SAFETY: the plane is readable pixels of `C` scalars, and each tap is clamped into it.
            let sums = unsafe {
                if filter == Interpolation::Lanczos {
                    self.window::<T, C, 6>(first, weight)
                } else if has_four_taps {
                    self.window::<T, C, 4>(first, weight)
                } else {
                    // The two-parameter cubics may give way to this where they would reach past the image.
                    let (first, t) = if filter == Interpolation::Linear {
                        (first, [weight(0, 1), weight(1, 1)])
                    } else {
                        ([left + 1, top + 1], [split(simd, run.at[0][i]).1, split(simd, run.at[1][i]).1])
                    };
                    self.window::<T, C, 2>(first, |axis, tap| if tap == 0 { 1.0 - t[axis] } else { t[axis] })
                }
            };
            match &mut waiting {
                Some(waiting) => waiting[i] = sums,
                // SAFETY: it is one of the run's pixels.
                None => unsafe { pixels.add(i).write(sums.map(T::finish)) },
            }
        });
        if let Some(sums) = &waiting {
            let mut results = [[T::zeroed(); C]; RUN];
            T::finish_all(token, sums.as_flattened(), results.as_flattened_mut());
            // SAFETY: a run is writable there.
            unsafe { pixels.copy_from_nonoverlapping(results.as_ptr(), RUN) };
        }
    }
}
