//! Fourier transforms on the CPU: along the rows, and along strips of columns that are turned into rows.

use std::ops::Range;
use std::slice;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex32;
use oxpp_base::simd::store::{Buffer, CACHE_LINE, prefetch};
use oxpp_base::{Plane, Result, Stream, Temporaries, cpu};
use rustfft::Fft;

use super::plans::Plan;
use super::{Kind, Transform};
use crate::staging::require_room;

const COMPLEX_BYTES: usize = size_of::<Complex32>();
/// Complex numbers in a cache line.
const LINE: usize = CACHE_LINE / COMPLEX_BYTES;
/// Columns that are transformed together.
const STRIP: usize = 2 * LINE;
/// Rows of a strip that are turned together, so that a column's part is whole vectors.
const RUN: usize = 8;
/// One pass over a byte, in bytes that take as long to move.
const COST: usize = 6;

/// # Safety
/// `src` must be readable host memory and `dst` writable, with the transform's types and sizes.
pub(super) unsafe fn run(transform: Transform, mut src: Plane, dst: Plane, stream: Stream) -> Result<()> {
    let (Transform { kind, size, settings }, mut temporaries) = (transform, Temporaries::new(stream));
    let has_same_rows = (src.data, src.step) == (dst.data, dst.step) && src.with_separate_rows().is_ok();
    if !has_same_rows {
        // SAFETY: the source is readable.
        unsafe { temporaries.detach(&mut src, [&dst]) }?;
    }
    let between = if kind == Kind::ToReal && transform.has_columns() { Some(temporaries.like(&src)?) } else { None };
    cpu::run(stream, || {
        let rows = Plan::get(kind, size.width, settings.inverse);
        let columns = transform.has_columns().then(|| Plan::get(Kind::Complex, size.height, settings.inverse));
        // SAFETY: each pass has planes of its types and sizes, which are apart or have the same rows.
        unsafe {
            match (columns, between) {
                (Some(Plan::Complex(columns)), Some(between)) => {
                    along_columns(&*columns, src, between);
                    along_rows(&rows, between, dst, settings.scale);
                }
                (Some(Plan::Complex(columns)), None) => {
                    // The second pass must not fail after the first has written.
                    require_room(strip_length(&*columns, &dst) * COMPLEX_BYTES);
                    along_rows(&rows, src, dst, settings.scale);
                    along_columns(&*columns, dst, dst);
                }
                _ => along_rows(&rows, src, dst, settings.scale),
            }
        }
    })
}

/// # Safety
/// The planes must have the plan's types and lengths, and be apart or have the same rows.
unsafe fn along_rows(plan: &Plan, src: Plane, dst: Plane, scale: f32) {
    let (band, length) = (cpu::TASK_COST.div_ceil(COST * dst.row_bytes), src.row_bytes / size_of::<f32>());
    cpu::share(dst.height.div_ceil(band), COST * dst.row_bytes * dst.height, &|tasks| {
        let (mut samples, mut scratch) = (Buffer::default(), Buffer::default());
        let (samples, scratch) = (samples.first::<f32>(length), scratch.first(plan.scratch_length()));
        for y in tasks.flat_map(|task| task * band..dst.height.min((task + 1) * band)) {
            // SAFETY: the row is readable, and is borrowed only until it has been copied.
            let given = unsafe { slice::from_raw_parts(src.row(y).cast::<f32>(), length) };
            samples.iter_mut().zip(given).for_each(|(sample, given)| *sample = given * scale);
            // SAFETY: the row is writable, and this task's alone.
            let out = unsafe { slice::from_raw_parts_mut(dst.row(y), dst.row_bytes) };
            let transformed = match plan {
                Plan::Complex(plan) => {
                    plan.process_with_scratch(cast_slice_mut(samples), scratch);
                    out.copy_from_slice(cast_slice(samples));
                    Ok(())
                }
                Plan::FromReal(plan) => plan.process_with_scratch(samples, cast_slice_mut(out), scratch),
                Plan::ToReal(plan) => {
                    // These are their own conjugates, so any imaginary part is rounding.
                    samples[1] = 0.0;
                    if plan.len().is_multiple_of(2) {
                        samples[length - 1] = 0.0;
                    }
                    plan.process_with_scratch(cast_slice_mut(samples), cast_slice_mut(out), scratch)
                }
            };
            transformed.expect("the lengths are the plan's");
        }
    });
}

/// From one turned column to the next. An odd number of cache lines spreads them over the cache's sets.
fn pitch(height: usize) -> usize {
    height.next_multiple_of(LINE) | LINE
}

/// The complex numbers that one thread needs: a turned strip, and then the plan's scratch.
fn strip_length(plan: &dyn Fft<f32>, plane: &Plane) -> usize {
    STRIP.min(plane.row_bytes / COMPLEX_BYTES) * pitch(plane.height) + plan.get_inplace_scratch_len()
}

/// # Safety
/// The planes must be complex, of one size and the plan's height, and be apart or have the same rows.
unsafe fn along_columns(plan: &dyn Fft<f32>, src: Plane, dst: Plane) {
    let (width, height, pitch) = (dst.row_bytes / COMPLEX_BYTES, dst.height, pitch(dst.height));
    cpu::share(width.div_ceil(STRIP), COST * dst.row_bytes * height, &|tasks| {
        let mut buffer = Buffer::default();
        let (turned, scratch) = buffer.first(strip_length(plan, &dst)).split_at_mut(STRIP.min(width) * pitch);
        for columns in tasks.map(|task| task * STRIP..width.min((task + 1) * STRIP)) {
            let turned: &mut [Complex32] = &mut turned[..columns.len() * pitch];
            // SAFETY: these columns of the source are readable, and no other task writes them.
            walk(&src, columns.clone(), turned, |place, value| *value = unsafe { *place });
            turned.chunks_exact_mut(pitch).for_each(|column| plan.process_with_scratch(&mut column[..height], scratch));
            // SAFETY: these columns are writable, and this task's alone.
            walk(&dst, columns, turned, |place, value| unsafe { *place = *value });
        }
    });
}

/// Gives `visit` each place in those columns, and its value in the turned strip.
#[inline(always)]
fn walk(
    plane: &Plane,
    columns: Range<usize>,
    turned: &mut [Complex32],
    visit: impl Fn(*mut Complex32, &mut Complex32),
) {
    let (strip, whole_runs) = (plane.part(columns, 0..plane.height, COMPLEX_BYTES), plane.height / RUN * RUN);
    let place = |x: usize, y: usize| strip.row(y).cast::<Complex32>().wrapping_add(x);
    for top in (0..whole_runs).step_by(RUN) {
        (top + 2 * RUN..top + 3 * RUN).for_each(|y| prefetch(strip.row(y), STRIP * COMPLEX_BYTES + CACHE_LINE));
        for (x, column) in turned.chunks_exact_mut(pitch(strip.height)).enumerate() {
            column[top..top + RUN].iter_mut().enumerate().for_each(|(y, value)| visit(place(x, top + y), value));
        }
    }
    for (x, column) in turned.chunks_exact_mut(pitch(strip.height)).enumerate() {
        (whole_runs..strip.height).for_each(|y| visit(place(x, y), &mut column[y]));
    }
}
