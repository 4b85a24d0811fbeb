//! The resize loop on the CPU. A task is a band of output rows. Bytes have shorter methods for some taps, and the rest
//! is summed in strips that stay in the first cache.

use std::any::TypeId;
use std::ops::Range;
use std::slice;

use bytemuck::cast_slice;
use oxpp_base::simd::store::{Buffer, CACHE_LINE, Store};
use oxpp_base::{Plane, cpu};
use oxpp_loops::sample::{PixelFormat, Sample};

use super::axis::TapTable;
use super::columns::sum_columns;
use super::job::{Job, Method};
use super::lanes::{self, BAND, Lanes};
use super::permuted::{self, Permutes, ROWS, WIDEST};
use crate::output::Output;

/// [`Worker::band`] for one type of scalar.
pub type BandFunction = unsafe fn(&mut Worker, &Job<'_>, Range<usize>);

/// # Safety
/// `sum` and `format` must be for the jobs' pixels, and the destinations apart from each other.
pub unsafe fn run(sum: BandFunction, format: PixelFormat, jobs: &[Job<'_>]) {
    let bytes = |plane: Plane| plane.row_bytes * plane.height;
    let traffic: usize = jobs.iter().map(|job| bytes(job.src()) + bytes(job.dst)).sum();
    let (height, store) = (jobs.iter().map(|job| job.dst.height).max().unwrap_or(0), format.store(traffic));
    let cost = traffic * 8 / format.scalar_bytes.min(4);
    let band = cpu::TASK_COST.div_ceil(cost / (jobs.len() * height).max(1) + 1).next_multiple_of(BAND);
    let bands = height.div_ceil(band);
    cpu::share(jobs.len() * bands, cost, &|tasks| {
        let mut worker = Worker::new(store, format.channels);
        for task in tasks {
            let (job, top) = (&jobs[task / bands], task % bands * band);
            // SAFETY: `sum` is for these scalars, and the band belongs to this task alone.
            unsafe { sum(&mut worker, job, top..job.dst.height.min(top + band)) };
        }
        store.finish();
    });
}

pub struct Worker {
    pub output: Output,
    channels: usize,
    buffers: [Buffer; 3],
}

/// Has `make` write `count` scalars of output row `y`, from scalar `x` on.
///
/// # Safety
/// They must lie within the row, which must be this thread's alone. The job's scalars must be `T`.
#[inline(always)]
unsafe fn put<T: Sample>(
    output: &mut Output,
    job: &Job<'_>,
    [x, y]: [usize; 2],
    count: usize,
    make: impl FnOnce(&mut [T]),
) {
    let (to, bytes) = (job.dst.row(y).wrapping_add(x * size_of::<T>()), count * size_of::<T>());
    // SAFETY: the results lie within the row, which belongs to this task alone, or in a buffer. Both are aligned.
    unsafe {
        make(slice::from_raw_parts_mut(output.start(to, bytes).cast(), count));
        output.finish(to, bytes);
    }
}

impl Worker {
    pub fn new(store: Store, channels: usize) -> Self {
        Self { output: Output::new(store), channels, buffers: Default::default() }
    }

    /// Makes these rows of the job's destination.
    ///
    /// # Safety
    /// They must be this thread's alone, and the job's scalars must be `T`.
    pub unsafe fn band<T: Sample>(&mut self, job: &Job<'_>, band: Range<usize>) {
        // SAFETY: the plan chose its method for these scalars, and each row and strip is a part of the band.
        unsafe {
            match &job.plan.method {
                Method::Copies => band.for_each(|y| self.copy_row::<T>(job, y)),
                Method::Squares(squares) => squares.band(&mut self.output, job, band),
                Method::Direct(direct) => direct.band(&mut self.output, job, band),
                Method::Sums { strips, permutes } => {
                    for rows in band.clone().step_by(BAND).map(|top| top..band.end.min(top + BAND)) {
                        strips
                            .iter()
                            .for_each(|strip| self.strip::<T>(job, permutes.as_ref(), rows.clone(), strip.clone()));
                    }
                }
            }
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
        let pick = [pick::<T, 1>, pick::<T, 2>, pick::<T, 3>, pick::<T, 4>][self.channels - 1];
        let pick = |results: &mut [T]| pick(&job.plan.columns, job.source_row(job.rows.spans[y].first), results);
        // SAFETY: the results are one whole row, which is this thread's.
        unsafe { put(&mut self.output, job, [0, y], job.dst.row_bytes / size_of::<T>(), pick) };
    }

    /// # Safety
    /// As for [`band`](Self::band).
    unsafe fn strip<T: Sample>(
        &mut self,
        job: &Job<'_>,
        permutes: Option<&Permutes>,
        band: Range<usize>,
        strip: Range<usize>,
    ) {
        let (token, store, channels, columns) =
            (self.output.token, self.output.store, self.channels, &job.plan.columns);
        let ([rows, wide, narrow], reach) = (&mut self.buffers, Reach::new::<T>(job, &strip, channels));
        let (count, start) = (strip.len() * channels, strip.start * channels);
        let (inputs, outputs) = (reach.scalars.len().next_multiple_of(BAND), count.next_multiple_of(BAND));
        let mut finish = |y: usize, sums: &[T::Real]| {
            // SAFETY: the strip lies within the row, which is this thread's.
            unsafe { put(&mut self.output, job, [start, y], count, |results| T::finish_all(token, sums, results)) }
        };

        if let Some(permutes) = permutes {
            // A linear filter's unused second tap is loaded too. The odd line keeps the rows in different cache sets.
            let pitch = (reach.before + inputs + reach.after + channels + permuted::SPARE).next_multiple_of(2 * WIDEST)
                + WIDEST;
            let (rows, sums) =
                (wide.first::<T::Real>(ROWS * pitch), narrow.first::<T::Real>(ROWS * count.next_multiple_of(WIDEST)));
            let aligned = (job.dst.data.cast::<f32>().wrapping_add(start).addr() | job.dst.step as usize)
                .is_multiple_of(CACHE_LINE);
            let is_direct = TypeId::of::<T>() == TypeId::of::<f32>()
                && (store == Store::Plain || (store == Store::Streaming && aligned));
            for group in band.clone().step_by(ROWS).map(|top| top..band.end.min(top + ROWS)) {
                sum_columns::<T>(token, job, group.clone(), reach.scalars.clone(), &mut rows[reach.before..], pitch);
                rows.chunks_exact_mut(pitch).for_each(|row| reach.repeat_edges(row, channels));
                let (waiting, each) = (sums.as_mut_ptr().cast::<f32>(), sums.len() / ROWS);
                let to = std::array::from_fn(|i| match is_direct && i < group.len() {
                    true => job.dst.row(group.start + i).cast::<f32>().wrapping_add(start),
                    false => waiting.wrapping_add(i * each),
                });
                let streaming = is_direct && store == Store::Streaming;
                // SAFETY: each row of results is in this task's part of the image or in the buffer, and on a line to
                // stream.
                unsafe { permutes.sum_rows(start..start + count, reach.origin, cast_slice(rows), to, streaming) };
                if !is_direct {
                    group.zip(sums.chunks_exact(each)).for_each(|(y, sums)| finish(y, sums));
                }
            }
            return;
        }

        // This pitch keeps the rows in different cache sets.
        let pitch = (inputs.max(outputs) / BAND).next_multiple_of(4) + 2;
        let rows = rows.first::<Lanes<T::Real>>(BAND * pitch);
        sum_columns::<T>(token, job, band.clone(), reach.scalars.clone(), rows.as_flattened_mut(), BAND * pitch);
        let wide = wide.first::<Lanes<T::Real>>(reach.before + inputs + reach.after);
        lanes::gather(token, rows, &mut wide[reach.before..][..inputs]);
        reach.repeat_edges(wide, channels);

        let narrow = narrow.first::<Lanes<T::Real>>(outputs);
        let sum_rows =
            [lanes::sum_rows::<_, 1>, lanes::sum_rows::<_, 2>, lanes::sum_rows::<_, 3>, lanes::sum_rows::<_, 4>];
        sum_rows[channels - 1](token, columns, strip.start, reach.origin, wide, &mut narrow[..count]);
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

#[cfg(test)]
mod tests;
