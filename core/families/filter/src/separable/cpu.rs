//! A separable filter on the CPU. A task is a few rows of one strip of columns.
//!
//! Column sums are made straight from the source, and the left and right borders are applied to the
//! sums. So a thread's working memory is a few rows of a strip, however tall the window. Row sums go
//! from registers to the output.

use std::any::TypeId;
use std::ops::Range;
use std::slice;

use bytemuck::{Pod, pod_read_unaligned};
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory;
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::store::{Buffer, CHUNK};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Border, ElementType, cpu};
use oxpp_loops::window::{HostCall, WindowCall};

use super::finish::{Cast, Finish};
use super::params::SeparableTerms;
use super::rows::RowFilter;
use crate::convolve::small_taps::in_sixteenths;
use crate::division::Division;
use crate::fir::{self, ROWS, SLACK, Sum};

/// Scalars across a strip, so that a window of its rows stays in the second-level cache.
const STRIP: usize = 4096;
/// Bytes of column sums across a piece of a strip, so that its rows stay in the first-level cache.
const PIECE_BYTES: usize = 8 << 10;
const TASK_ROWS: usize = 8 * ROWS;
/// Multiply-adds that take as long as moving a byte.
const TERMS_PER_COST: usize = 4;

/// For elements `T`, `f32` taps and any output.
pub fn run_float<T: Scalar>(call: &HostCall<'_>, terms: SeparableTerms) {
    let ([rows, columns], finish) = (taps(call), Cast { truncate: terms.truncates });
    let rounds_bytes = [T::TYPE, terms.output] == [ElementType::U8; 2] && !terms.truncates;
    if rounds_bytes && in_sixteenths(call, &rows, &columns).is_some() {
        return;
    }
    Filter::<T, _, _>::new(call, RowFilter::of_floats(call, terms.output, finish, rows), columns).run();
}

/// For `f64` elements and taps.
pub fn run_double(call: &HostCall<'_>, _: SeparableTerms) {
    run_as::<f64, f64, _>(call, taps(call), Cast { truncate: false });
}

/// For a source and an output of elements `T`.
fn run_as<T: Scalar, A: Sum, F: Finish<A>>(call: &HostCall<'_>, [rows, columns]: [Vec<A>; 2], finish: F) {
    Filter::<T, A, F>::new(call, RowFilter::new::<T>(call, finish, rows), columns).run();
}

/// For elements `T`, and `i32` taps on one axis.
pub fn run_integer<T: Scalar>(call: &HostCall<'_>, terms: SeparableTerms) {
    let narrow = taps::<i32>(call);
    let bound = narrow.iter().flatten().map(|tap| u64::from(tap.unsigned_abs())).sum::<u64>() << (8 * size_of::<T>());
    let finish = Division::new(terms.quotient, bound);
    if bound <= i32::MAX as u64 {
        run_as::<T, _, _>(call, narrow, finish);
    } else {
        let wide = narrow.map(|taps| taps.into_iter().map(i64::from).gather());
        run_as::<T, i64, _>(call, wide, finish);
    }
}

/// Those of rows and of columns, in order of rising source position.
fn taps<A: Pod>(call: &HostCall<'_>) -> [Vec<A>; 2] {
    [0, 1].map(|axis| (0..call.taps[axis].map_or(0, |taps| taps.count())).map(call.taps(axis)).gather())
}

/// Its call is a [`HostCall`]'s, whose source has elements of `T`'s size.
struct Filter<'a, T, A, F> {
    call: &'a WindowCall<'a>,
    token: Token,
    across: RowFilter<'a, A, F>,
    column_taps: Vec<A>,
    /// Pixels across a strip, and across a piece of it.
    strip: usize,
    piece: usize,
    /// What stands for a row outside the image, if the border is constant.
    constant_row: Vec<T>,
}

struct Workspace<'a, T> {
    rows: Vec<&'a [T]>,
    /// [`ROWS`] rows of column sums, with their borders.
    lines: Buffer,
    /// The sums of the columns that a border repeats.
    side: Buffer,
    spare: Buffer,
}

impl<'a, T: Scalar, A: Sum, F: Finish<A>> Filter<'a, T, A, F> {
    fn new(call: &'a HostCall<'a>, across: RowFilter<'a, A, F>, column_taps: Vec<A>) -> Self {
        assert!(call.element_bytes == size_of::<T>());
        let row_taps = &across.taps;
        let widest = (STRIP / call.channels).max(4 * row_taps.len());
        let strip = call.size.width.div_ceil(call.size.width.div_ceil(widest)).next_multiple_of(64);
        let element = |bits: &u64| pod_read_unaligned::<T>(&bits.to_le_bytes()[..size_of::<T>()]);
        let constant = call.border_bits[..call.channels].iter().map(element).cycle();
        let constant_length =
            if call.border == Border::Constant { (strip + row_taps.len()) * call.channels } else { 0 };
        let constant_row = constant.take(constant_length).gather();
        let widest = (PIECE_BYTES / size_of::<A>() / call.channels).max(8 * row_taps.len());
        let piece = strip.div_ceil(strip.div_ceil(widest)).next_multiple_of(64);
        Self { call, token: Token::current(), across, column_taps, strip, piece, constant_row }
    }

    fn run(&self) {
        let size = self.call.size;
        let bands = size.height.div_ceil(TASK_ROWS);
        let cost = self.call.cost((self.across.taps.len() + self.column_taps.len()) / TERMS_PER_COST);
        cpu::share(bands * size.width.div_ceil(self.strip), cost, &|tasks| {
            let mut workspace = Workspace {
                rows: Vec::new(),
                lines: Buffer::default(),
                side: Buffer::default(),
                spare: Buffer::default(),
            };
            for task in tasks {
                let (x, top) = (task / bands * self.strip, task % bands * TASK_ROWS);
                let (parts, bottom) = (self.parts(x..size.width.min(x + self.strip)), size.height.min(top + TASK_ROWS));
                for rows in (top..bottom).step_by(ROWS).map(|y| y..bottom.min(y + ROWS)) {
                    for (part, columns) in parts.iter().enumerate().filter(|(_, columns)| !columns.is_empty()) {
                        // SAFETY: these outputs are this task's alone, and part 1 is the middle.
                        unsafe {
                            if part != 1 || self.filter_source(&mut workspace, columns, &rows).is_none() {
                                for left in columns.clone().step_by(self.piece) {
                                    let piece = left..columns.end.min(left + self.piece);
                                    self.filter_rows(&mut workspace, piece, rows.clone());
                                }
                            }
                        }
                    }
                }
            }
            self.across.store.finish();
        });
    }

    /// Cuts a strip in three. The middle part's sums may be taken straight from the source: it has their type, needs no
    /// column filter, and holds all that the part's chunks read.
    fn parts(&self, strip: Range<usize>) -> [Range<usize>; 3] {
        let x = &self.call.x;
        let start = ((-x.start).max(0) as usize).next_multiple_of(CHUNK);
        let end = (x.size as i64 - x.start - (x.window + CHUNK) as i64).max(0) as usize / CHUNK * CHUNK;
        let suits = TypeId::of::<T>() == TypeId::of::<A>() && self.column_taps.is_empty() && end >= start + 4 * CHUNK;
        let [start, end] =
            if suits { [start, end].map(|end| end.clamp(strip.start, strip.end)) } else { [strip.end; 2] };
        [strip.start..start, start..end, end..strip.end]
    }

    /// Makes the outputs of a strip's middle part. `None` at a row of constant border, which the source lacks.
    ///
    /// # Safety
    /// They must lie in the middle one of [`Self::parts`], and be this thread's alone.
    unsafe fn filter_source(
        &self,
        workspace: &mut Workspace<'_, T>,
        columns: &Range<usize>,
        rows: &Range<usize>,
    ) -> Option<()> {
        let call = self.call;
        for y in rows.clone() {
            let source = call.src.row(call.border.index(call.y.start + y as i64, call.y.size)?);
            // SAFETY: a strip has a middle only if the source's elements are `A`, and the outputs are this thread's.
            unsafe {
                let row = slice::from_raw_parts(source.cast::<A>(), call.x.size * call.channels);
                let line = &row[(call.x.start + columns.start as i64) as usize * call.channels..];
                self.across.put(&mut workspace.spare, line, columns, y);
            }
        }
        Some(())
    }

    /// Makes the outputs in `columns` of at most [`ROWS`] `rows`.
    ///
    /// # Safety
    /// They must be outputs of the call, and this thread's alone.
    unsafe fn filter_rows<'w>(&'w self, workspace: &mut Workspace<'w, T>, columns: Range<usize>, rows: Range<usize>) {
        let (call, channels) = (self.call, self.call.channels);
        let first = call.x.start + columns.start as i64;
        let end = first + (columns.len() + call.x.window - 1) as i64;
        let inside = 0_i64.clamp(first, end)..(call.x.size as i64).clamp(first, end);
        let place = |column: i64| (column - first) as usize * channels;
        // The sums that are made from the source start on a cache line.
        let (pitch, shift) = (place(end).next_multiple_of(16) + SLACK + 16, place(inside.start).wrapping_neg() % 16);
        let lines = &mut workspace.lines.first::<A>(shift + ROWS * pitch)[shift..];
        if !inside.is_empty() {
            let source = Some(inside.start as usize..inside.end as usize);
            // SAFETY: those columns are clamped to the source's.
            unsafe { self.sum_columns(&mut workspace.rows, source, &rows, &mut lines[place(inside.start)..], pitch) };
        }
        let repeat_pixel = [repeat::<A, 1>, repeat::<A, 2>, repeat::<A, 3>, repeat::<A, 4>][channels - 1];
        for mut outside in [first..inside.start, inside.end..end].into_iter().filter(|range| !range.is_empty()) {
            let stand_in = |column| call.border.index(column, call.x.size);
            // Mostly a border repeats columns whose sums are there already.
            while let Some(from) =
                stand_in(outside.start).filter(|&x| !outside.is_empty() && inside.contains(&(x as i64)))
            {
                repeat_pixel(lines, pitch, place(from as i64), place(outside.start));
                outside.start += 1;
            }
            if outside.is_empty() {
                continue;
            }
            let source = outside
                .clone()
                .filter_map(stand_in)
                .map(|x| x..x + 1)
                .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
            let span = source.clone().unwrap_or(0..1);
            let side_pitch = span.len() * channels + SLACK;
            let side = workspace.side.first::<A>(ROWS * side_pitch);
            // SAFETY: the border's stand-ins are columns of the source.
            unsafe { self.sum_columns(&mut workspace.rows, source, &rows, side, side_pitch) };
            for column in outside {
                let from = (stand_in(column).unwrap_or(0) - span.start) * channels;
                for (r, c) in (0..rows.len()).flat_map(|r| (0..channels).map(move |c| (r, c))) {
                    lines[r * pitch + place(column) + c] = side[r * side_pitch + from + c];
                }
            }
        }

        for (r, y) in rows.enumerate() {
            // SAFETY: `y` is one of `rows`, whose outputs are this thread's.
            unsafe { self.across.put(&mut workspace.spare, &lines[r * pitch..][..pitch], &columns, y) };
        }
    }

    /// The column sums of source `columns`, or of one pixel of constant border, for output `rows`.
    ///
    /// # Safety
    /// The columns must lie within the source.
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
        let needed = rows.len() + call.y.window - 1;
        // A short last group repeats its last row, so as not to read one that no output needs.
        memory::reserve(sources, ROWS + call.y.window - 1);
        sources.extend((0..ROWS + call.y.window - 1).map(|j| {
            let y = call.source_row(rows.start + j.min(needed - 1));
            match y.zip(columns.as_ref()) {
                // SAFETY: these pixels lie within the source, which is readable.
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
            dispatch!(self.token, simd => fir::filter_columns(simd, sources, &self.column_taps, out, pitch));
        }
        sources.clear();
    }
}

/// Copies a pixel's sums along each of [`ROWS`] lines.
fn repeat<A: Copy, const CHANNELS: usize>(lines: &mut [A], pitch: usize, from: usize, to: usize) {
    for line in (0..ROWS).map(|r| r * pitch) {
        lines.copy_within(line + from..line + from + CHANNELS, line + to);
    }
}
