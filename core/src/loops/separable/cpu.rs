//! The separable loop on the CPU. A task is a few rows of one strip of columns.
//!
//! Column sums are made straight from the source, and the left and right borders are applied to the
//! sums. So a thread's working memory is a few rows of a strip, however tall the window.

use std::any::TypeId;
use std::ops::Range;
use std::slice;

use bytemuck::{cast_slice, cast_slice_mut};

use super::fir::{self, ROWS, SLACK, Sum};
use super::{Axis, Call};
use crate::cpu::store::{Buffer, Store, prefetch};
use crate::cpu::{self, Token, dispatch, half};
use crate::loops::window::fold::Term;
use crate::loops::window::lanewise::{map_row, truncate_row};
use crate::loops::window::weigh::{LONGEST, Stacks};
use crate::numeric::{Scalar, truncate_f64};

/// Scalars across a strip, so that a window of its rows stays in the second-level cache.
const STRIP: usize = 4096;
const TASK_ROWS: usize = 8 * ROWS;
/// Scalars that are finished and stored at a time: whole pixels and whole vectors.
const PIECE: usize = 3 * SLACK;
/// Multiply-adds that take as long as moving a byte.
const TERMS_PER_COST: usize = 4;

/// # Safety
/// As for [`super::Separable::run`], in host memory, with elements `T` and taps `A`.
pub unsafe fn run_float<T: Scalar, A: Sum + Scalar>(call: &Call) {
    let truncate = call.truncate;
    let finish = move |token, sums: &[A], out: &mut [T]| match (T::INTEGER, size_of::<T>()) {
        (false, 2) => half::narrow(token, cast_slice(sums), cast_slice_mut(out)),
        (true, _) if truncate => truncate_row(token, sums, out, Scalar::cast),
        _ => map_row(token, sums, out, Scalar::cast),
    };
    // SAFETY: the caller's promise.
    unsafe { Filter::new(call, [taps(&call.x), taps(&call.y)], &finish).run() }
}

/// # Safety
/// As for [`super::Separable::run`], in host memory, with elements `T` and `i32` taps on one axis.
pub unsafe fn run_integer<T: Scalar>(call: &Call) {
    // SAFETY: the caller's promise.
    let narrow: [Vec<i32>; 2] = unsafe { [taps(&call.x), taps(&call.y)] };
    let bound = narrow.iter().flatten().map(|tap| u64::from(tap.unsigned_abs())).sum::<u64>() << (8 * size_of::<T>());
    let reciprocal = super::reciprocal(call.divisor);
    let divide = move |sum: f64| truncate_f64::<T>(sum * reciprocal);
    // SAFETY: the caller's promise.
    unsafe {
        if bound <= i32::MAX as u64 {
            Filter::new(call, narrow, &|token, sums, out| map_row(token, sums, out, move |sum| divide(sum.into())))
                .run();
        } else {
            let wide = narrow.map(|taps| taps.into_iter().map(i64::from).collect());
            Filter::new(call, wide, &|token, sums, out| map_row(token, sums, out, move |sum| divide(sum as f64))).run();
        }
    }
}

/// In order of rising source position.
unsafe fn taps<A: Copy>(axis: &Axis) -> Vec<A> {
    let Some(weights) = axis.taps else { return Vec::new() };
    // SAFETY: the caller vouches for the table and its type.
    let mut taps = unsafe { slice::from_raw_parts(weights.table.data.cast::<A>(), weights.count) }.to_vec();
    if weights.reversed {
        taps.reverse();
    }
    taps
}

type Finish<'a, A, T> = &'a (dyn Fn(Token, &[A], &mut [T]) + Sync);

struct Filter<'a, T, A> {
    call: &'a Call,
    token: Token,
    row_taps: Vec<A>,
    column_taps: Vec<A>,
    /// The same taps for the window loop, whose unrolled sums are faster on bytes under a few floats.
    byte_columns: Option<Stacks<f32>>,
    finish: Finish<'a, A, T>,
    store: Store,
    /// Pixels across a strip.
    strip: usize,
    /// What stands for a row outside the image, if the border is constant.
    constant_row: Vec<T>,
}

struct Workspace<'a, T> {
    rows: Vec<&'a [T]>,
    /// [`ROWS`] rows of column sums, with their borders.
    lines: Buffer,
    /// The sums of the columns that a border repeats.
    side: Buffer,
    sums: Buffer,
    results: Buffer,
}

impl<'a, T: Scalar, A: Sum> Filter<'a, T, A> {
    fn new(call: &'a Call, [row_taps, column_taps]: [Vec<A>; 2], finish: Finish<'a, A, T>) -> Self {
        let store = match call.keep_alpha {
            true => Store::KeepAlpha { pixel_bytes: 4 * size_of::<T>() },
            false => Store::dense(2 * call.dst.row_bytes * call.dst.height),
        };
        let widest = (STRIP / call.channels).max(4 * row_taps.len());
        let strip = call.size.width.div_ceil(call.size.width.div_ceil(widest)).next_multiple_of(64);
        let constant = call.border_value[..call.channels].iter().map(|value| T::from_f32(*value)).cycle();
        let constant_length = if call.border.is_constant() { (strip + row_taps.len()) * call.channels } else { 0 };
        let constant_row = constant.take(constant_length).collect();
        let suits = TypeId::of::<(T, A)>() == TypeId::of::<(u8, f32)>() && column_taps.len() <= LONGEST;
        let byte_columns = suits.then(|| {
            let terms = cast_slice(&column_taps).iter().enumerate().map(|(row, &tap)| Term { row, offset: 0, tap });
            Stacks::new(&terms.collect::<Vec<_>>())
        });
        Self { call, token: Token::current(), row_taps, column_taps, byte_columns, finish, store, strip, constant_row }
    }

    /// # Safety
    /// As for [`super::Separable::run`], in host memory.
    unsafe fn run(&self) {
        let size = self.call.size;
        let bands = size.height.div_ceil(TASK_ROWS);
        let unit_cost = 2 * size_of::<T>() + (self.row_taps.len() + self.column_taps.len()) / TERMS_PER_COST;
        let cost = (size.width * size.height * self.call.channels).saturating_mul(unit_cost);
        cpu::share(bands * size.width.div_ceil(self.strip), cost, &|tasks| {
            let mut workspace = Workspace {
                rows: Vec::new(),
                lines: Buffer::default(),
                side: Buffer::default(),
                sums: Buffer::default(),
                results: Buffer::default(),
            };
            for task in tasks {
                let (x, top) = (task / bands * self.strip, task % bands * TASK_ROWS);
                for y in (top..size.height.min(top + TASK_ROWS)).step_by(ROWS) {
                    // SAFETY: the caller's promise, and these outputs belong to this task alone.
                    unsafe {
                        self.filter_rows(
                            &mut workspace,
                            x..size.width.min(x + self.strip),
                            y..size.height.min(y + ROWS),
                        )
                    };
                }
            }
            self.store.finish();
        });
    }

    /// Makes the outputs in `columns` of at most [`ROWS`] `rows`.
    unsafe fn filter_rows<'w>(&'w self, workspace: &mut Workspace<'w, T>, columns: Range<usize>, rows: Range<usize>) {
        let (call, channels) = (self.call, self.call.channels);
        let first = call.x.start + columns.start as i64;
        let end = first + (columns.len() + call.x.window() - 1) as i64;
        let pitch = ((end - first) as usize * channels).next_multiple_of(16) + SLACK + 16;
        let lines = workspace.lines.first::<A>(ROWS * pitch);

        let inside = 0_i64.clamp(first, end)..(call.x.size as i64).clamp(first, end);
        let place = |column: i64| (column - first) as usize * channels;
        if !inside.is_empty() {
            let source = Some(inside.start as usize..inside.end as usize);
            // SAFETY: the caller's promise.
            unsafe { self.sum_columns(&mut workspace.rows, source, &rows, &mut lines[place(inside.start)..], pitch) };
        }
        for outside in [first..inside.start, inside.end..end].into_iter().filter(|range| !range.is_empty()) {
            let stand_in = |column| call.border.index(column, call.x.size);
            let source = outside
                .clone()
                .filter_map(stand_in)
                .map(|x| x..x + 1)
                .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
            let span = source.clone().unwrap_or(0..1);
            let side_pitch = span.len() * channels + SLACK;
            let side = workspace.side.first::<A>(ROWS * side_pitch);
            // SAFETY: the caller's promise.
            unsafe { self.sum_columns(&mut workspace.rows, source, &rows, side, side_pitch) };
            for column in outside {
                let from = (stand_in(column).unwrap_or(0) - span.start) * channels;
                for (r, c) in (0..rows.len()).flat_map(|r| (0..channels).map(move |c| (r, c))) {
                    lines[r * pitch + place(column) + c] = side[r * side_pitch + from + c];
                }
            }
        }

        let scalars = columns.len() * channels;
        for (line, y) in lines.chunks_exact(pitch).zip(rows) {
            let out = call.dst.row(y).wrapping_add(columns.start * channels * size_of::<T>());
            // The row that this one's successor in the next group will be the first to read.
            let ahead = call.y.start + (y + ROWS + call.y.window() - 1) as i64;
            let ahead = call.src.data.wrapping_offset(
                (ahead * call.src.step as i64 + inside.start * (channels * size_of::<T>()) as i64) as isize,
            );
            for start in (0..scalars).step_by(PIECE) {
                let count = PIECE.min(scalars - start);
                if !self.row_taps.is_empty() {
                    prefetch(ahead.wrapping_add(start * size_of::<T>()), count * size_of::<T>());
                }
                self.store.prepare(
                    out.wrapping_offset(call.dst.step).wrapping_add(start * size_of::<T>()),
                    count * size_of::<T>(),
                );
                let sums = if self.row_taps.is_empty() {
                    &line[start..]
                } else {
                    let sums = workspace.sums.first(count.next_multiple_of(SLACK));
                    dispatch!(self.token, simd => fir::filter_row(simd, &line[start..], channels, &self.row_taps, sums));
                    sums
                };
                let results = workspace.results.first::<T>(count);
                (self.finish)(self.token, &sums[..count], results);
                // SAFETY: these are outputs of this task, and no source row is being read.
                let out = unsafe { slice::from_raw_parts_mut(out.add(start * size_of::<T>()), size_of_val(results)) };
                self.store.write(self.token, cast_slice(results), out);
            }
        }
    }

    /// The column sums of source `columns`, or of one pixel of constant border, for output `rows`.
    unsafe fn sum_columns<'w>(
        &'w self,
        sources: &mut Vec<&'w [T]>,
        columns: Option<Range<usize>>,
        rows: &Range<usize>,
        out: &mut [A],
        pitch: usize,
    ) {
        let call = self.call;
        let length = columns.as_ref().map_or(1, Range::len) * call.channels;
        let needed = rows.len() + call.y.window() - 1;
        // A short last group repeats its last row, so as not to read one that no output needs.
        sources.extend((0..ROWS + call.y.window() - 1).map(|j| {
            let y = call.border.index(call.y.start + (rows.start + j.min(needed - 1)) as i64, call.y.size);
            match y.zip(columns.as_ref()) {
                // SAFETY: these pixels lie within the source, for which the caller vouches.
                Some((y, columns)) => unsafe {
                    slice::from_raw_parts(call.src.row(y).cast::<T>().add(columns.start * call.channels), length)
                },
                None => &self.constant_row[..length],
            }
        }));
        if self.column_taps.is_empty() {
            dispatch!(self.token, simd => for (r, row) in sources[..rows.len()].iter().enumerate() {
                fir::convert(simd, row, &mut out[r * pitch..]);
            });
        } else {
            let done = self.byte_columns.as_ref().map_or(0, |stacks| {
                let (rows, whole): (Vec<&[u8]>, _) =
                    (sources.iter().map(|row| cast_slice(row)).collect(), length / 32 * 32);
                stacks.weigh(self.token, &rows, 0..whole, cast_slice_mut(out), pitch);
                whole
            });
            sources.iter_mut().for_each(|row| *row = &row[done..]);
            dispatch!(self.token, simd => fir::filter_columns(simd, sources, &self.column_taps, &mut out[done..], pitch));
        }
        sources.clear();
    }
}
