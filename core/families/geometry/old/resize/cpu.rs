//! The resize loop on the CPU. A task is a band of output rows, done in strips that stay in the first cache.

use std::any::TypeId;
use std::ops::Range;
use std::slice;

use bytemuck::{cast_slice, cast_slice_mut};

use super::axis::Table;
use super::columns::sum_columns;
pub use super::lanes::BAND;
use super::lanes::{self, Lanes};
use super::permuted::{self, Ahead, Permutes};
use oxpp_base::Plane;
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::store::{Buffer, CACHE_LINE, Store};
use oxpp_base::cpu;
use oxpp_base::simd::{Token, dispatch};
use crate::loops::geometry::channel_slot;
use crate::loops::geometry::pairs::PixelFormat;
use crate::loops::geometry::samples::Sample;

/// Scalars across a strip, in the source or the output, whichever has more.
const STRIP: usize = 512;
/// How many output rows before its use the permutes ask for a source row.
const ROWS_AHEAD: usize = 2;

/// Everything about a resize but its images and its rows' taps.
pub struct Plan {
    columns: Table,
    strips: Vec<Range<usize>>,
    permutes: Option<Permutes>,
    copies: bool,
}

pub struct Job<'a> {
    pub src: Plane,
    pub dst: Plane,
    pub plan: &'a Plan,
    pub rows: &'a Table,
}

impl Plan {
    /// There are `scale` source pixels for each output. With `copies`, an output is one of them.
    pub fn new(columns: Table, scale: f32, format: PixelFormat, copies: bool) -> Self {
        // Strips of whole cache lines let streaming stores fill them.
        let width = (((STRIP / format.channels) as f32 / scale.max(1.0)) as usize).max(1);
        let width = width.next_multiple_of(width.next_power_of_two().min(64 / format.scalar_bytes));
        let permutes = columns.uniform
            && matches!(columns.taps, 2 | 4 | 6)
            && format.scalar_bytes <= size_of::<f32>()
            && width.is_multiple_of(permuted::WIDEST);
        let permutes = permutes.then(|| Permutes::new(Token::current(), &columns, format.channels)).flatten();
        // Permutes keep one row at a time, so more of it fits.
        let width = if permutes.is_some() { 2 * width } else { width };
        let outputs = columns.spans.len();
        let strips = (0..outputs).step_by(width).map(|x| x..outputs.min(x + width)).gather();
        Self { columns, strips, permutes, copies }
    }
}

impl Job<'_> {
    /// Whether these output rows are as close as the source's, or closer.
    fn grows_over(&self, band: &Range<usize>) -> bool {
        self.rows.spans[band.end - 1].end() - self.rows.spans[band.start].end() < band.len() as isize
    }

    /// The last source row of the output row [`ROWS_AHEAD`] below `y`.
    fn ahead_of<T>(&self, y: usize) -> Ahead {
        let span = self.rows.spans[(y + ROWS_AHEAD).min(self.rows.spans.len() - 1)];
        Ahead { row: self.source_row::<T>(span.end() - 1).as_ptr().cast(), scalar_bytes: size_of::<T>() }
    }

    #[inline(always)]
    pub(super) fn source_row<T>(&self, y: isize) -> &[T] {
        let row = self.src.row(y.clamp(0, self.src.height as isize - 1) as usize);
        // SAFETY: a job's source is readable host memory that is aligned for its scalars.
        unsafe { slice::from_raw_parts(row.cast(), self.src.row_bytes / size_of::<T>()) }
    }
}

/// [`Worker::band`] for one type of scalar.
pub type BandFunction = fn(&mut Worker, &Job<'_>, Range<usize>);

/// The destinations must be writable, and apart from each other and the sources.
pub fn run(sum: BandFunction, format: PixelFormat, jobs: &[Job<'_>]) {
    let bytes = |plane: Plane| plane.row_bytes * plane.height;
    let traffic: usize = jobs.iter().map(|job| bytes(job.src) + bytes(job.dst)).sum();
    let bands = jobs.iter().map(|job| job.dst.height.div_ceil(BAND)).max().unwrap_or(0);
    let (token, store) = (Token::current(), format.store(traffic));
    cpu::share(jobs.len() * bands, traffic * 8 / format.scalar_bytes.min(4), &|tasks| {
        let mut worker = Worker::new(token, store, format.channels);
        for task in tasks {
            let (job, top) = (&jobs[task / bands], task % bands * BAND);
            sum(&mut worker, job, top..job.dst.height.min(top + BAND));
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
fn put<T: Sample>(token: Token, store: Store, job: &Job<'_>, x: usize, y: usize, results: &[T]) {
    let to = job.dst.row(y).wrapping_add(x * size_of::<T>());
    // SAFETY: the results lie within the row, which belongs to this task alone.
    store.write(token, cast_slice(results), unsafe { slice::from_raw_parts_mut(to, size_of_val(results)) });
}

impl Worker {
    pub fn new(token: Token, store: Store, channels: usize) -> Self {
        Self { token, store, channels, buffers: Default::default() }
    }

    /// Makes up to `BAND` rows of the job's destination, which must be this thread's alone.
    pub fn band<T: Sample>(&mut self, job: &Job<'_>, band: Range<usize>) {
        if job.plan.copies {
            band.for_each(|y| self.copy_row::<T>(job, y));
        } else if !band.is_empty() {
            job.plan.strips.iter().for_each(|strip| self.strip::<T>(job, band.clone(), strip.clone()));
        }
    }

    fn copy_row<T: Sample>(&mut self, job: &Job<'_>, y: usize) {
        fn pick<T: Sample, const C: usize>(columns: &Table, row: &[T], results: &mut [T]) {
            let pixels = row.as_chunks::<C>().0;
            for (result, span) in results.as_chunks_mut::<C>().0.iter_mut().zip(&columns.spans) {
                *result = pixels[(span.first.max(0) as usize).min(pixels.len() - 1)];
            }
        }
        let results = self.buffers[0].first::<T>(job.dst.row_bytes / size_of::<T>());
        let pick = [pick::<T, 1>, pick::<T, 3>, pick::<T, 4>][channel_slot(self.channels as u32)];
        pick(&job.plan.columns, job.source_row(job.rows.spans[y].first), results);
        put(self.token, self.store, job, 0, y, results);
    }

    fn strip<T: Sample>(&mut self, job: &Job<'_>, band: Range<usize>, strip: Range<usize>) {
        let (token, channels, columns) = (self.token, self.channels, &job.plan.columns);
        let ([rows, wide, narrow, results], reach) = (&mut self.buffers, Reach::new::<T>(job, &strip, channels));
        let (count, start) = (strip.len() * channels, strip.start * channels);
        let (inputs, outputs) = (reach.scalars.len().next_multiple_of(BAND), count.next_multiple_of(BAND));
        let (results, store) = (results.first::<T>(count), self.store);
        let mut finish = |y: usize, sums: &[T::Real]| {
            if TypeId::of::<T>() == TypeId::of::<T::Real>() {
                return put::<T>(token, store, job, start, y, cast_slice(&sums[..count]));
            }
            dispatch!(token, _simd => T::finish_all(token, sums, results));
            put(token, store, job, start, y, results);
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
        let width = (job.src.row_bytes / size_of::<T>() / channels) as isize;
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
