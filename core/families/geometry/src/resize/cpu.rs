//! The resize loop on the CPU. A task is a band of output rows, done in strips that stay in the first cache.

use std::any::TypeId;
use std::ops::Range;
use std::slice;

use bytemuck::{cast_slice, cast_slice_mut};
use oxpp_base::simd::store::{Buffer, CACHE_LINE, Store};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Plane, cpu};
use oxpp_loops::sample::{PixelFormat, Sample, channel_slot};

use super::axis::TapTable;
use super::columns::sum_columns;
use super::job::Job;
use super::lanes::{self, BAND, Lanes};
use super::permuted;

/// [`Worker::band`] for one type of scalar.
pub type BandFunction = unsafe fn(&mut Worker, &Job<'_>, Range<usize>);

/// # Safety
/// `sum` and `format` must be for the jobs' pixels, and the destinations apart from each other.
pub unsafe fn run(sum: BandFunction, format: PixelFormat, jobs: &[Job<'_>]) {
    let bytes = |plane: Plane| plane.row_bytes * plane.height;
    let traffic: usize = jobs.iter().map(|job| bytes(job.src()) + bytes(job.dst)).sum();
    let bands = jobs.iter().map(|job| job.dst.height.div_ceil(BAND)).max().unwrap_or(0);
    let (token, store) = (Token::current(), format.store(traffic));
    cpu::share(jobs.len() * bands, traffic * 8 / format.scalar_bytes.min(4), &|tasks| {
        let mut worker = Worker::new(token, store, format.channels);
        for task in tasks {
            let (job, top) = (&jobs[task / bands], task % bands * BAND);
            // SAFETY: `sum` is for these scalars, and the band belongs to this task alone.
            unsafe { sum(&mut worker, job, top..job.dst.height.min(top + BAND)) };
        }
        store.finish();
    });
}

pub struct Worker {
    pub token: Token,
    pub store: Store,
    channels: usize,
    buffers: [Buffer; 4],
}

/// Writes scalars to output row `y`, from scalar `x` on.
///
/// # Safety
/// They must lie within the row, which must be this thread's alone.
unsafe fn put<T: Sample>(token: Token, store: Store, job: &Job<'_>, x: usize, y: usize, results: &[T]) {
    let to = job.dst.row(y).wrapping_add(x * size_of::<T>());
    // SAFETY: the results lie within the row, which belongs to this task alone.
    store.write(token, cast_slice(results), unsafe { slice::from_raw_parts_mut(to, size_of_val(results)) });
}

impl Worker {
    pub fn new(token: Token, store: Store, channels: usize) -> Self {
        Self { token, store, channels, buffers: Default::default() }
    }

    /// Makes up to `BAND` rows of the job's destination.
    ///
    /// # Safety
    /// They must be this thread's alone, and the job's scalars must be `T`.
    pub unsafe fn band<T: Sample>(&mut self, job: &Job<'_>, band: Range<usize>) {
        if job.plan.copies {
            // SAFETY: each row is one of the band's.
            band.for_each(|y| unsafe { self.copy_row::<T>(job, y) });
        } else if !band.is_empty() {
            // SAFETY: each strip is a part of the band's rows.
            job.plan.strips.iter().for_each(|strip| unsafe { self.strip::<T>(job, band.clone(), strip.clone()) });
        }
    }

    /// # Safety
    /// As for [`band`](Self::band).
    unsafe fn copy_row<T: Sample>(&mut self, job: &Job<'_>, y: usize) {
        fn pick<T: Sample, const C: usize>(columns: &TapTable, row: &[T], results: &mut [T]) {
            let pixels = row.as_chunks::<C>().0;
            for (result, span) in results.as_chunks_mut::<C>().0.iter_mut().zip(&columns.spans) {
                *result = pixels[(span.first.max(0) as usize).min(pixels.len() - 1)];
            }
        }
        let results = self.buffers[0].first::<T>(job.dst.row_bytes / size_of::<T>());
        let pick = [pick::<T, 1>, pick::<T, 3>, pick::<T, 4>][channel_slot(self.channels as u32)];
        pick(&job.plan.columns, job.source_row(job.rows.spans[y].first), results);
        // SAFETY: the results are one whole row, which is this thread's.
        unsafe { put(self.token, self.store, job, 0, y, results) };
    }

    /// # Safety
    /// As for [`band`](Self::band).
    unsafe fn strip<T: Sample>(&mut self, job: &Job<'_>, band: Range<usize>, strip: Range<usize>) {
        let (token, channels, columns) = (self.token, self.channels, &job.plan.columns);
        let ([rows, wide, narrow, results], reach) = (&mut self.buffers, Reach::new::<T>(job, &strip, channels));
        let (count, start) = (strip.len() * channels, strip.start * channels);
        let (inputs, outputs) = (reach.scalars.len().next_multiple_of(BAND), count.next_multiple_of(BAND));
        let (results, store) = (results.first::<T>(count), self.store);
        let mut finish = |y: usize, sums: &[T::Real]| {
            if TypeId::of::<T>() == TypeId::of::<T::Real>() {
                // SAFETY: the strip lies within the row, which is this thread's.
                return unsafe { put::<T>(token, store, job, start, y, cast_slice(&sums[..count])) };
            }
            dispatch!(token, _simd => T::finish_all(token, sums, results));
            // SAFETY: the strip lies within the row, which is this thread's.
            unsafe { put(token, store, job, start, y, results) };
        };

        if let Some(permutes) = &job.plan.permutes {
            // A linear filter's unused second tap is loaded too.
            let row = wide.first::<T::Real>(reach.before + inputs + reach.after + channels + permuted::SPARE);
            let sums = narrow.first::<T::Real>(count.next_multiple_of(permuted::WIDEST));
            // Where an output row takes at most one new source row, the permutes' loop asks for them all.
            let look_ahead = !job.grows_over(&band);
            for y in band {
                let (ahead, columns) = (job.ahead_of::<T>(y), &mut row[reach.before..][..reach.scalars.len()]);
                sum_columns::<T>(token, job, y, reach.scalars.start, look_ahead, columns);
                reach.repeat_edges(row, channels);
                let to = job.dst.row(y).cast::<f32>().wrapping_add(start);
                let is_direct = TypeId::of::<T>() == TypeId::of::<f32>()
                    && count.is_multiple_of(permuted::WIDEST)
                    && (store == Store::Plain || (store == Store::Streaming && to.addr().is_multiple_of(CACHE_LINE)));
                if is_direct {
                    // SAFETY: these results lie within the row, which belongs to this task alone.
                    let out = unsafe { slice::from_raw_parts_mut(to, count) };
                    permutes.sum_row(start, reach.origin, cast_slice(row), ahead, out, store == Store::Streaming);
                } else {
                    permutes.sum_row(start, reach.origin, cast_slice(row), ahead, cast_slice_mut(sums), false);
                    finish(y, sums);
                }
            }
            return;
        }

        // This pitch keeps the rows in different cache sets.
        let pitch = (inputs.max(outputs) / BAND).next_multiple_of(4) + 2;
        let rows = rows.first::<Lanes<T::Real>>(BAND * pitch);
        for (y, sums) in band.clone().zip(rows.chunks_exact_mut(pitch)) {
            let columns = &mut sums.as_flattened_mut()[..reach.scalars.len()];
            sum_columns::<T>(token, job, y, reach.scalars.start, true, columns);
        }
        let wide = wide.first::<Lanes<T::Real>>(reach.before + inputs + reach.after);
        lanes::gather(token, rows, &mut wide[reach.before..][..inputs]);
        reach.repeat_edges(wide, channels);

        let narrow = narrow.first::<Lanes<T::Real>>(outputs);
        let sum_rows = [lanes::sum_rows::<_, 1>, lanes::sum_rows::<_, 3>, lanes::sum_rows::<_, 4>];
        sum_rows[channel_slot(channels as u32)](token, columns, strip.start, reach.origin, wide, &mut narrow[..count]);
        lanes::scatter(token, narrow, rows);
        band.zip(rows.chunks_exact(pitch)).for_each(|(y, sums)| finish(y, sums.as_flattened()));
    }
}

/// The part of a source row that a strip takes.
struct Reach {
    /// Its first pixel, which may lie before the row.
    origin: isize,
    /// Its scalars in the row, or else the row's nearest pixel.
    scalars: Range<usize>,
    /// How many scalars it has before those, and after them.
    before: usize,
    after: usize,
}

impl Reach {
    fn new<T>(job: &Job<'_>, strip: &Range<usize>, channels: usize) -> Self {
        let (first, end) = (job.plan.columns.spans[strip.start].first, job.plan.columns.spans[strip.end - 1].end());
        let width = (job.src().row_bytes / size_of::<T>() / channels) as isize;
        let start = first.clamp(0, width - 1);
        let (origin, stop, scalars) =
            (first.min(start), end.clamp(start + 1, width), |pixels: isize| pixels.max(0) as usize * channels);
        Self {
            origin,
            scalars: scalars(start)..scalars(stop),
            before: scalars(start - origin),
            after: scalars(end - stop),
        }
    }

    fn repeat_edges<V: Copy>(&self, sums: &mut [V], channels: usize) {
        (0..self.before).rev().for_each(|i| sums[i] = sums[i + channels]);
        (self.before + self.scalars.len()..).take(self.after).for_each(|i| sums[i] = sums[i - channels]);
    }
}
