//! Walks an image on the CPU. A task is a band of rows of one strip of columns.
//!
//! Source rows enter a ring once, converted and with their borders, so the arithmetic sees plain slices
//! and no edges.

use std::ops::Range;
use std::slice;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::{Call, RUN};
use crate::Plane;
use crate::cpu::store::{Buffer, Store, prefetch};
use crate::cpu::{self, Token, dispatch, half};
use crate::numeric::Scalar;

/// The arithmetic works in whole blocks of vectors, so every row has this many spare bytes.
const SLACK_BYTES: usize = 512;
/// Bytes across a strip, so that the ring stays in the second-level cache.
const STRIP_BYTES: usize = 6 << 10;

/// Converts elements, given as bytes, to the type that the arithmetic works in.
pub type Load<W> = fn(&Call, Token, &[u8], &mut [W]);

/// Working memory that the arithmetic may use as it likes.
pub type Scratch = [Buffer; 4];

/// The source of up to [`RUN`] rows of a strip.
pub struct Block<'a, W> {
    pub call: &'a Call,
    pub token: Token,
    /// Output row `r` has its window in the rows from `r` on. Each has [`padded`] scalars and the halo.
    pub rows: &'a [&'a [W]],
    /// Output rows. `rows` holds enough for a whole run, whatever this is.
    pub count: usize,
    /// Output pixels in a row.
    pub width: usize,
    /// The first output, which lies before the image in a run that starts early.
    pub x: i64,
    pub y: i64,
    store: Store,
}

/// `count` values, and the slack that whole blocks of vectors need, for any type.
pub fn padded(count: usize) -> usize {
    count.next_multiple_of(64) + SLACK_BYTES
}

/// `out[i] = function(from[i])`, vectorised if `function` owns what it captures.
#[inline(always)]
pub fn map_row<A: Copy, B>(token: Token, from: &[A], out: &mut [B], function: impl Fn(A) -> B) {
    #[inline(always)]
    fn each<A: Copy, B>(from: &[A], out: &mut [B], function: impl Fn(A) -> B) {
        for (out, value) in out.iter_mut().zip(from) {
            *out = function(*value);
        }
    }
    dispatch!(token, simd => each(from, out, function));
}

/// `out[i] = function(the i-th value of each row)`, vectorised.
#[inline(always)]
pub fn zip_rows<const N: usize, D>(token: Token, rows: [&[f32]; N], out: &mut [D], function: impl Fn([f32; N]) -> D) {
    #[inline(always)]
    fn each<const N: usize, D>(rows: [&[f32]; N], out: &mut [D], function: impl Fn([f32; N]) -> D) {
        assert!(rows.iter().all(|row| row.len() >= out.len()));
        for (i, out) in out.iter_mut().enumerate() {
            let mut values = [0.0; N];
            for (value, row) in values.iter_mut().zip(rows) {
                // SAFETY: the assertion covers it.
                *value = unsafe { *row.get_unchecked(i) };
            }
            *out = function(values);
        }
    }
    dispatch!(token, simd => each(rows, out, function));
}

/// A [`Load`] of floats.
pub fn load_reals<T: Scalar, W: Scalar>(_: &Call, token: Token, from: &[u8], to: &mut [W]) {
    if size_of::<T>() == 2 && !T::INTEGER {
        return half::widen(token, cast_slice(from), cast_slice_mut(to));
    }
    map_row(token, cast_slice(from), to, T::cast);
}

impl<W> Block<'_, W> {
    pub fn scalars(&self) -> usize {
        self.width * self.call.channels
    }

    /// Stores output row `r`, which has the source's channels.
    pub fn store<D: Pod>(&self, r: usize, results: &[D]) {
        self.store_in(self.call.dst, r, cast_slice(&results[..self.scalars()]));
    }

    /// Stores row `r` of any output of the call.
    pub fn store_in(&self, plane: Plane, r: usize, results: &[u8]) {
        let (call, pixel) = (self.call, results.len() / self.width);
        // The row that this one's successor in the next block will be the first to read.
        let ahead = call.y.start + self.y + (r + RUN + call.y.window - 1) as i64;
        let left = (call.x.start + self.x) * (call.channels * call.element_bytes) as i64;
        prefetch(
            call.src.data.wrapping_offset((ahead * call.src.step as i64 + left) as isize),
            (self.width + call.x.window) * call.channels * call.element_bytes,
        );
        let Ok(y) = usize::try_from(self.y + r as i64) else { return };
        let results = &results[(-self.x).max(0) as usize * pixel..];
        assert!(r < self.count && self.x.max(0) as usize * pixel + results.len() <= plane.row_bytes);
        // SAFETY: `walk`'s caller vouches for the outputs, and these belong to this block alone.
        let out = unsafe { slice::from_raw_parts_mut(plane.row(y).add(self.x.max(0) as usize * pixel), results.len()) };
        self.store.write(self.token, results, out);
    }
}

/// Calls `make` for every block. `cost` is its work for a scalar, in bytes that take as long to move.
///
/// # Safety
/// As for [`super::Filter::run`], in host memory.
pub unsafe fn walk<W: Pod + Sync>(
    call: &Call,
    cost: usize,
    load: Load<W>,
    make: &(dyn Fn(&Block<'_, W>, &mut Scratch) + Sync),
) {
    let (width, height) = (call.size.width + call.x.lead, call.size.height + call.y.lead);
    let widest = (STRIP_BYTES / size_of::<W>() / call.channels).max(4 * call.x.window);
    let strip = width.div_ceil(width.div_ceil(widest)).next_multiple_of(64);
    let band = (2 * call.y.window).next_multiple_of(4 * RUN);
    let bands = height.div_ceil(band);
    let store = match call.keep_alpha {
        true => Store::KeepAlpha { pixel_bytes: call.dst.row_bytes / call.size.width },
        false => Store::dense(2 * call.dst.row_bytes * call.dst.height),
    };
    let token = Token::current();
    let cost = (width * height * call.channels).saturating_mul(2 * call.element_bytes + cost);
    cpu::share(bands * width.div_ceil(strip), cost, &|tasks| {
        let mut ring = Ring::new(call, strip, size_of::<W>());
        let mut scratch = Scratch::default();
        for task in tasks {
            let (left, top) = (task / bands * strip, task % bands * band);
            let (x, width) = (left as i64 - call.x.lead as i64, strip.min(width - left));
            for row in (top..height.min(top + band)).step_by(RUN) {
                let (y, count) = (row as i64 - call.y.lead as i64, RUN.min(height - row));
                // SAFETY: the caller's promise.
                unsafe {
                    ring.fill(x, width, row..row + count + call.y.window - 1, &|from, to| {
                        load(call, token, from, cast_slice_mut(to))
                    });
                }
                make(&Block { call, token, rows: &ring.rows(row), count, width, x, y, store }, &mut scratch);
            }
        }
        store.finish();
    });
}

struct Ring<'a> {
    call: &'a Call,
    lines: Buffer,
    /// The elements that stand for a border's pixels.
    side: Buffer,
    /// Bytes in a converted scalar, and in a line.
    unit: usize,
    pitch: usize,
    length: usize,
    /// The strip, and those of its rows that are loaded. They count from the first run's first window.
    x: i64,
    held: Range<usize>,
}

impl<'a> Ring<'a> {
    fn new(call: &'a Call, strip: usize, unit: usize) -> Self {
        // An odd number of cache lines spreads a column of the ring over the cache's sets.
        let pitch = (padded((strip + call.x.window) * call.channels) * unit) | 64;
        let (lines, side) = Default::default();
        Self { call, lines, side, unit, pitch, length: RUN + call.y.window - 1, x: 0, held: 0..0 }
    }

    fn rows<W: Pod>(&mut self, first: usize) -> Vec<&[W]> {
        let (pitch, length) = (self.pitch / self.unit, self.length);
        let lines = self.lines.first::<W>(pitch * length);
        (first..first + length).map(|row| &lines[row % length * pitch..][..pitch]).collect()
    }

    unsafe fn fill(&mut self, x: i64, width: usize, rows: Range<usize>, load: &dyn Fn(&[u8], &mut [u8])) {
        let call = self.call;
        let (size, pixel) = (call.element_bytes, call.element_bytes * call.channels);
        let continues = self.x == x && (self.held.start..=self.held.end).contains(&rows.start);
        let missing = if continues { self.held.end } else { rows.start }..rows.end;
        (self.x, self.held) = (x, rows);

        let mut constant = [0; 32];
        for (to, bits) in constant.chunks_exact_mut(size).zip(call.border_bits) {
            to.copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        let origin = call.x.start + x;
        let (first, end) = (origin.max(call.x.start), origin + (width + call.x.window - 1) as i64);
        let lines = self.lines.first::<u8>(self.pitch * self.length);
        for row in missing {
            let line = &mut lines[row % self.length * self.pitch..][..self.pitch];
            let y = call.y.start + row.saturating_sub(call.y.lead) as i64;
            // SAFETY: the caller vouches for the source's rows.
            let source = call
                .border
                .index(y, call.y.size)
                .map(|y| unsafe { slice::from_raw_parts(call.src.row(y), call.x.size * pixel) });
            let inside = 0_i64.clamp(first, end)..(source.map_or(0, |_| call.x.size) as i64).clamp(first, end);
            let mut convert = |columns: &Range<i64>, from: &[u8]| {
                let start = (columns.start - origin) as usize * call.channels * self.unit;
                load(from, &mut line[start..][..from.len() / size * self.unit]);
            };
            if let Some(source) = source.filter(|_| !inside.is_empty()) {
                convert(&inside, &source[inside.start as usize * pixel..inside.end as usize * pixel]);
            }
            for outside in [first..inside.start, inside.end..end].into_iter().filter(|range| !range.is_empty()) {
                let side = self.side.first::<u8>((outside.end - outside.start) as usize * pixel);
                for (to, column) in side.chunks_exact_mut(pixel).zip(outside.clone()) {
                    match source.zip(call.border.index(column, call.x.size)) {
                        Some((source, x)) if pixel == 1 => to[0] = source[x],
                        Some((source, x)) => to.copy_from_slice(&source[x * pixel..][..pixel]),
                        None => to.copy_from_slice(&constant[..pixel]),
                    }
                }
                convert(&outside, side);
            }
        }
    }
}
