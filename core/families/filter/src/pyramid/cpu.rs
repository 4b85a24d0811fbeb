//! A pyramid's next layer on the CPU: sums along the source's rows into a ring, and then down its columns.
//!
//! For the first pass each lane of a vector is a row, so that no rate needs gathers.

use std::any::TypeId;
use std::ops::Range;
use std::slice;

use bytemuck::{cast_slice, cast_slice_mut, pod_read_unaligned};
use fearless_simd::{Bytes, Simd, SimdBase, SimdCvtFloat, SimdCvtTruncate, SimdFloat};
use oxpp_base::cpu;
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::blockwise::{BLOCK, turn};
use oxpp_base::simd::picks::{self, load_word_fours};
use oxpp_base::simd::reorder::pack_in_order;
use oxpp_base::simd::store::{Buffer, CACHE_LINE, Store, prefetch};
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::window::{HostCall, WindowCall};

use super::params::PyramidTerms;
use super::terms::TermTable;
use crate::rounding::finished;

/// Rows of the larger layer in a task.
const TASK_ROWS: usize = 256;
/// Output scalars across a task.
const STRIP: usize = 768;
/// Scalars of the larger layer whose rows are lanes at one time.
const PART: usize = 192;
/// The lanes of the widest vector.
const MOST_LANES: usize = CACHE_LINE / 4;

/// The source rows that are a vector's lanes. `None` is one of the border's constant.
type Rows<'a, T> = [Option<&'a [T]>; MOST_LANES];

/// The output columns of a task.
#[derive(Default)]
struct Strip {
    columns: Range<usize>,
    terms: TermTable,
    /// Some of those, counted from the first, and the source pixels that they take.
    parts: Vec<(Range<usize>, Range<i64>)>,
}

impl Strip {
    fn new(call: &WindowCall<'_>, step: PyramidTerms, taps: &[f32], columns: Range<usize>) -> Self {
        let (terms, count) = (TermTable::new(step, &call.x, taps, columns.clone()), columns.len());
        let width = ((PART / call.channels) as f32 / if step.enlarges { 1.0 } else { step.rate }).ceil() as usize;
        let parts = (0..count).step_by(width).map(|x| x..count.min(x + width));
        Self { parts: parts.map(|part| (part.clone(), terms.reach(part))).gather(), columns, terms }
    }

    /// Sums along each of the `rows`, into equal parts of `lines` that have three scalars to spare.
    fn sum_rows<T: Scalar>(
        &self,
        source: &Source<'_, T>,
        rows: &Rows<'_, T>,
        [wide, narrow]: &mut [Buffer; 2],
        lines: &mut [f32],
    ) {
        let (token, channels) = (source.token, source.call.channels);
        let lanes = picks::lanes(token);
        for (part, reach) in &self.parts {
            let wide = wide.first((reach.end - reach.start) as usize * channels * lanes);
            let narrow = narrow.first((part.len() * channels).next_multiple_of(4) * lanes);
            dispatch!(token, simd => source.load(simd, rows, reach.clone(), wide));
            let across = [across::<1>, across::<2>, across::<3>, across::<4>][channels - 1];
            across(token, &self.terms, part.clone(), reach.start, wide, narrow);
            scatter(token, narrow, lines, part.start * channels);
        }
    }
}

struct Source<'a, T> {
    token: Token,
    call: &'a WindowCall<'a>,
    /// What stands outside for a constant border.
    constant: [T; 4],
}

impl<T: Scalar> Source<'_, T> {
    fn row(&self, y: i64) -> Option<&[T]> {
        let call = self.call;
        // SAFETY: the border's index is a row of the source, whose elements have `T`'s size.
        let row = |y| unsafe { slice::from_raw_parts(call.src.row(y).cast(), call.x.size * call.channels) };
        call.border.index(y, call.y.size).map(row)
    }

    /// Makes a vector of `wide` for each scalar of these pixels.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, rows: &Rows<'_, T>, Range { start, end }: Range<i64>, wide: &mut [f32]) {
        let (call, channels, lanes, each) = (self.call, self.call.channels, S::f32s::LEN, BLOCK / size_of::<T>());
        let place = |x: i64| (x - start) as usize * channels * lanes;
        let mut inside = 0.clamp(start, end)..(call.x.size as i64).clamp(start, end);
        let count = (inside.end - inside.start) as usize * channels;
        if count < each || rows[..lanes].iter().any(Option::is_none) {
            inside = end..end;
        } else {
            let (mut starts, wide) = ([std::ptr::null(); MOST_LANES], &mut wide[place(inside.start)..]);
            for (start, row) in starts.iter_mut().zip(rows[..lanes].iter().flatten()) {
                *start = row[inside.start as usize * channels..][..count].as_ptr();
                prefetch(start.wrapping_add(2 * count).cast(), count * size_of::<T>());
            }
            for x in (0..count).step_by(each).map(|x| x.min(count - each)) {
                // SAFETY: the block ends within the `count` scalars of each row.
                let words = unsafe { load_word_fours(simd, |lane| starts[lane].add(x).cast()) };
                let vectors = &mut wide[x * lanes..][..each * lanes];
                for i in 0..each {
                    let (word, bits) = (words[i * size_of::<T>() / 4], 8 * size_of::<T>() as u32);
                    let scalars = (word >> (i as u32 * bits % 32)) & (u32::MAX >> (32 - bits));
                    let values =
                        if T::INTEGER { S::f32s::float_from(scalars.bitcast::<S::i32s>()) } else { word.bitcast() };
                    values.store_slice(&mut vectors[i * lanes..][..lanes]);
                }
            }
        }
        for x in (start..inside.start).chain(inside.end..end) {
            let (column, vectors) = (call.border.index(x, call.x.size), &mut wide[place(x)..][..channels * lanes]);
            for (lane, row) in rows[..lanes].iter().enumerate() {
                let pixel = row.zip(column).map_or(&self.constant[..], |(row, x)| &row[x * channels..]);
                (0..channels).for_each(|c| vectors[c * lanes + lane] = pixel[c].cast());
            }
        }
    }
}

/// Makes a vector of `narrow` for each scalar of the `outputs`. `wide` starts at source pixel `origin`.
fn across<const C: usize>(
    token: Token,
    terms: &TermTable,
    outputs: Range<usize>,
    origin: i64,
    wide: &[f32],
    narrow: &mut [f32],
) {
    dispatch!(token, simd => {
        let (pixel, origin, wide) = (C * lanes_of(simd), origin, wide);
        for ((first, weights), sums) in terms.of(outputs).zip(narrow.chunks_exact_mut(pixel)) {
            let pixels = &wide[(first - origin) as usize * pixel..][..weights.len() * pixel];
            let term = |tap: usize| pixels.as_ptr().wrapping_add(tap * pixel);
            // SAFETY: there is a pixel for each weight. A known length unrolls the loop.
            let totals: [_; C] = unsafe {
                match weights.len() {
                    2 => weigh(simd, &weights[..2], term),
                    3 => weigh(simd, &weights[..3], term),
                    5 => weigh(simd, &weights[..5], term),
                    _ => weigh(simd, weights, term),
                }
            };
            for (total, to) in totals.iter().zip(sums.chunks_exact_mut(pixel / C)) {
                total.store_slice(to);
            }
        }
    });
}

#[inline(always)]
fn lanes_of<S: Simd>(_: S) -> usize {
    S::f32s::LEN
}

/// The sums of the first `N` vectors of each weight's `term`.
///
/// # Safety
/// Those must be readable.
#[inline(always)]
unsafe fn weigh<S: Simd, const N: usize>(simd: S, weights: &[f32], term: impl Fn(usize) -> *const f32) -> [S::f32s; N] {
    let (lanes, mut sums) = (S::f32s::LEN, [S::f32s::splat(simd, 0.0); N]);
    for (tap, &weight) in weights.iter().enumerate() {
        // SAFETY: the term has `N` readable vectors.
        let values = unsafe { slice::from_raw_parts(term(tap), N * lanes) };
        for i in 0..N {
            sums[i] = S::f32s::from_slice(simd, &values[i * lanes..][..lanes]).mul_add_precise(weight, sums[i]);
        }
    }
    sums
}

/// Makes each lane of `vectors` a row of `lines` from scalar `x` on, four scalars at a time.
fn scatter(token: Token, vectors: &[f32], lines: &mut [f32], x: usize) {
    #[inline(always)]
    fn at_level<S: Simd>(simd: S, vectors: &[f32], lines: &mut [f32], x: usize) {
        let (lanes, pitch) = (S::f32s::LEN, lines.len() / S::f32s::LEN);
        assert!(x + vectors.len() / lanes <= pitch);
        for (x, vectors) in (x..).step_by(4).zip(vectors.chunks_exact(4 * lanes)) {
            let mut square = [S::u8s::splat(simd, 0); BLOCK];
            for i in 0..4 {
                square[i] = S::u8s::from_slice(simd, cast_slice(&vectors[i * lanes..][..lanes]));
            }
            turn::<S, 4>(&mut square);
            for lane in 0..lanes {
                // SAFETY: the assertion keeps these within the lane's row.
                let to = unsafe { lines.get_unchecked_mut(lane * pitch + x..lane * pitch + x + 4) };
                cast_slice_mut(to).copy_from_slice(&square[lane % 4].as_slice()[lane / 4 * BLOCK..][..BLOCK]);
            }
        }
    }
    dispatch!(token, simd => at_level(simd, vectors, lines, x));
}

/// Sums down the `ring`'s `lines`, which are where each starts. They have whole fours of vectors.
#[inline(always)]
fn down<S: Simd, T: Scalar>(
    simd: S,
    ring: &[f32],
    lines: &[usize],
    weights: &[f32],
    step: PyramidTerms,
    results: &mut [T],
) {
    let (PyramidTerms { scale, rounder, .. }, lanes) = (step, S::f32s::LEN);
    let (lines, length) = (&lines[..weights.len()], results.len().next_multiple_of(4 * lanes));
    assert!(lines.iter().all(|line| line + length <= ring.len()));
    for (x, results) in (0..).step_by(4 * lanes).zip(results.chunks_mut(4 * lanes)) {
        // SAFETY: the assertion keeps these vectors within the ring.
        let sums = unsafe { weigh::<S, 4>(simd, weights, |tap| ring.as_ptr().add(lines[tap] + x)) };
        let mut done = [T::zeroed(); 4 * MOST_LANES];
        if TypeId::of::<T>() == TypeId::of::<u8>() {
            let (most, mut whole) = (S::f32s::splat(simd, 255.0), [S::i32s::splat(simd, 0); 4]);
            for i in 0..4 {
                whole[i] = S::i32s::truncate_from(most.min(sums[i] * scale + rounder - rounder));
            }
            pack_in_order(simd, whole).store_slice(&mut cast_slice_mut(&mut done)[..4 * lanes]);
        } else {
            for i in 0..4 {
                for lane in 0..lanes {
                    done[i * lanes + lane] = finished(sums[i][lane] * scale, rounder);
                }
            }
        }
        // A known length needs no call.
        match results.get_mut(..4 * lanes) {
            Some(whole) => whole.copy_from_slice(&done[..4 * lanes]),
            None => results.copy_from_slice(&done[..results.len()]),
        }
    }
}

/// `T` is unsigned, or `f32`.
pub fn layer<T: Scalar>(host: &HostCall<'_>, step: PyramidTerms) {
    let (call, token): (&WindowCall<'_>, _) = (host, Token::current());
    let (size, channels, taps) = (call.size, call.channels, &(0..call.x.window).map(host.taps::<f32>(0)).gather()[..]);
    assert!(call.element_bytes == size_of::<T>() && call.dst.row_bytes == size.width * channels * size_of::<T>());
    let constant = call.border_bits.map(|bits| pod_read_unaligned::<T>(&bits.to_le_bytes()[..size_of::<T>()]));
    let height = if step.enlarges { TASK_ROWS } else { ((TASK_ROWS as f32 / step.rate) as usize).max(MOST_LANES) };
    let (bands, width, lanes) = (size.height.div_ceil(height), STRIP / channels, picks::lanes(token));
    let cost = (size.width * size.height * channels).saturating_mul(if step.enlarges { 1 } else { 4 } * taps.len());
    cpu::share(bands * size.width.div_ceil(width), cost, &|tasks| {
        let (source, mut strip, mut lines) = (Source { token, call, constant }, Strip::default(), Vec::new());
        let (mut turned, mut ring, mut waiting) = (Default::default(), Buffer::default(), Buffer::default());
        for task in tasks {
            let (left, top) = (task / bands * width, task % bands * height);
            if !strip.columns.contains(&left) {
                strip = Strip::new(call, step, taps, left..size.width.min(left + width));
            }
            let (count, outputs) = (strip.columns.len() * channels, 0..height.min(size.height - top));
            let rows = TermTable::new(step, &call.y, taps, top..top + outputs.end);
            let most = rows.of(outputs.clone()).map(|(_, weights)| weights.len()).fold(1, usize::max);
            let (pitch, slots) =
                (count.next_multiple_of(4 * MOST_LANES) + MOST_LANES, (most + lanes).next_multiple_of(lanes));
            let (ring, reach) = (ring.first::<f32>(slots * pitch), rows.reach(outputs.clone()));
            // The next source row, and its place in the ring.
            let (mut end, mut slot) = (reach.start, 0);
            for (y, (first, weights)) in (top..).zip(rows.of(outputs)) {
                end = end.max(first);
                while end < first + weights.len() as i64 {
                    let rows = std::array::from_fn(|lane| source.row((end + lane as i64).min(reach.end - 1)));
                    strip.sum_rows(&source, &rows, &mut turned, &mut ring[slot * pitch..][..lanes * pitch]);
                    (end, slot) = (end + lanes as i64, (slot + lanes) % slots);
                }
                let oldest = slot + slots - (end - first) as usize;
                lines.clear();
                (oldest..oldest + weights.len())
                    .map(|at| at.min(at.wrapping_sub(slots)) * pitch)
                    .gather_into(&mut lines);
                // SAFETY: the assertion keeps it within the output, and this part belongs to this task alone.
                let out = unsafe { slice::from_raw_parts_mut(call.dst.row(y).cast::<T>().add(left * channels), count) };
                prefetch(out.as_ptr().wrapping_byte_offset(2 * call.dst.step).cast(), size_of_val(out));
                let results = if call.keep_alpha { waiting.first(count) } else { &mut *out };
                dispatch!(token, simd => down(simd, ring, &lines, weights, step, results));
                if call.keep_alpha {
                    let store = Store::KeepAlpha { pixel_bytes: 4 * size_of::<T>() };
                    store.write(token, cast_slice(waiting.first::<T>(count)), cast_slice_mut(out));
                }
            }
        }
    });
}
