//! Pillow's resize of 8-bit images: a pass along each axis in fixed point, with bytes between the two.
//!
//! Source rows go along a vector's worth at a time, into a ring of the rows that the pass down still needs.

use std::ops::Range;
use std::slice;

use oxpp_base::Plane;
use oxpp_base::os::memory::{self, Gather};
use oxpp_base::simd::blockwise::BLOCK;
use oxpp_base::simd::bundles::size as bundle_size;
use oxpp_base::simd::store::{Buffer, CACHE_LINE, Store, prefetch};
use oxpp_base::simd::{Token, dispatch, picks};
use oxpp_loops::sample::channel_slot;

use super::bundles::{self, BundleTable, MOST_ROWS, QUAD};
use super::params::PILLOW_PRECISION;
use super::windows::floor;
use crate::output::Output;
use crate::resize::axis::{Span, TapTable};

const ONE: f64 = (1 << PILLOW_PRECISION) as f64;
/// Bytes of each source row that are turned at once.
const STRIP_BYTES: usize = 768;
/// Rows between the passes, where the one down comes first.
const GROUP: usize = 4 * MOST_ROWS;

/// The nearest weight that the passes have. An `f32` holds it exactly.
#[inline(always)]
pub fn quantise(weight: f64) -> f32 {
    (floor(weight.abs() * ONE + 0.5).copysign(weight) / ONE) as f32
}

/// Everything about a resize but its images.
pub struct FixedPlan {
    token: Token,
    /// `None` if the width stays.
    across: Option<Across>,
    down: BundleTable,
    /// Where the pass down comes first, one that changes nothing and so turns the other's bundles back into rows.
    last: Option<BundleTable>,
}

struct Across {
    table: BundleTable,
    /// Output pixels, in whole fours.
    strips: Vec<Range<usize>>,
    channels: usize,
}

#[derive(Default)]
pub struct Buffers {
    between: Buffer,
    ring: Buffer,
    turned: Buffer,
}

/// One call of [`FixedPlan::passes`].
struct Passes<'a> {
    across: Option<&'a Across>,
    down: &'a BundleTable,
    /// Which of the table's source rows and outputs the two planes start at.
    tops: [usize; 2],
    planes: [Plane; 2],
}

impl FixedPlan {
    /// The taps must lie within the source. There are `scale` source pixels for each output of a row.
    pub fn new([columns, rows]: [&TapTable; 2], scale: f64, channels: usize, down_first: bool) -> Self {
        let token = Token::current();
        let across = (scale != 1.0).then(|| {
            let table = BundleTable::new(token, columns);
            // A strip turns its first output's taps once more, so it is never much narrower than they are.
            let (outputs, pixels) = (table.spans.len(), (STRIP_BYTES / channels).max(4 * columns.taps));
            let width = ((pixels as f64 / scale) as usize + 1).next_multiple_of(QUAD);
            Across { table, strips: (0..outputs).step_by(width).map(|x| x..outputs.min(x + width)).gather(), channels }
        });
        let unchanged = |row: usize, weights: &mut [f32]| {
            weights[0] = 1.0;
            Span { first: row as isize, count: 1 }
        };
        let last = (down_first && across.is_some()).then(|| TapTable::from_fn(0..GROUP, 1, false, unchanged));
        Self {
            token,
            across,
            down: BundleTable::new(token, rows),
            last: last.map(|last| BundleTable::new(token, &last)),
        }
    }

    /// `tops` has the source row and the output that the planes start at.
    ///
    /// # Safety
    /// `src` must be readable and hold every tap of the rows of `dst`, which must be writable. Both have the plan's
    /// widths.
    pub unsafe fn run(&self, output: &mut Output, buffers: &mut Buffers, tops: [usize; 2], [src, dst]: [Plane; 2]) {
        let (Buffers { between, ring, turned }, across, down) = (buffers, self.across.as_ref(), &self.down);
        let Some(last) = &self.last else {
            // SAFETY: the planes are as the passes need them.
            return unsafe { self.passes(Passes { across, down, tops, planes: [src, dst] }, output, ring, turned) };
        };
        let step = src.row_bytes.next_multiple_of(CACHE_LINE) | CACHE_LINE;
        let data = between.first::<u8>(step * GROUP.min(dst.height)).as_mut_ptr();
        for top in (0..dst.height).step_by(GROUP) {
            let shortened = Plane { data, step: step as isize, height: GROUP.min(dst.height - top), ..src };
            let done = Plane { height: shortened.height, ..dst.translated(0, top as isize) };
            let first = Passes { across: None, down, tops: [tops[0], tops[1] + top], planes: [src, shortened] };
            let second = Passes { across, down: last, tops: [0; 2], planes: [shortened, done] };
            // SAFETY: the buffer has the rows between, and they are the second pass's whole source.
            unsafe {
                self.passes(first, &mut Output::new(Store::Plain), ring, turned);
                self.passes(second, output, ring, turned);
            }
        }
    }

    /// # Safety
    /// As for [`run`](Self::run), with these passes in place of the plan's.
    unsafe fn passes(&self, passes: Passes<'_>, output: &mut Output, ring: &mut Buffer, turned: &mut Buffer) {
        let (Passes { across, down, tops, planes: [src, dst] }, token) = (passes, self.token);
        // Rows of bundles that are made together.
        let (size, rows) = (bundle_size(token), if across.is_some() { picks::lanes(token) } else { QUAD });
        let batch = rows / size;
        let scalars = across.map_or(dst.row_bytes, |across| across.table.spans.len() * across.channels);
        let (pitch, slots) = (
            QUAD * scalars.next_multiple_of(CACHE_LINE) + CACHE_LINE,
            (down.stride + batch - 1).next_multiple_of(batch),
        );
        let ring = ring.first::<u8>(slots * pitch);
        let source_row = |y: usize| src.row(y.saturating_sub(tops[0]).min(src.height - 1)).cast_const();
        // The next row of bundles, and its place in the ring.
        let (mut end, mut slot) = (down.spans[tops[1]].start as usize, 0);
        for y in 0..dst.height {
            let span = &down.spans[tops[1] + y];
            while end < span.end as usize {
                let (rows, to) =
                    (std::array::from_fn(|i| source_row(size * end + i)), &mut ring[slot * pitch..][..batch * pitch]);
                // SAFETY: the rows are clamped into the source, which is readable.
                unsafe {
                    match across {
                        Some(across) => across.run(token, rows, &src, turned, to),
                        None => {
                            let rows = std::array::from_fn(|i| slice::from_raw_parts(rows[i], src.row_bytes));
                            dispatch!(token, simd => bundles::zip_rows(simd, rows, to, pitch));
                        }
                    }
                }
                (end, slot) = (end + batch, if slot + batch < slots { slot + batch } else { 0 });
            }
            let (start, first) = (ring.as_ptr(), slot + slots - (end - span.start as usize));
            let (length, first) = (ring.len(), if first < slots { first } else { first - slots } * pitch);
            let row = move |bundle: usize| {
                start.wrapping_add((first + bundle * pitch).min((first + bundle * pitch).wrapping_sub(length)))
            };
            let to = (output.start(dst.row(y), dst.row_bytes), dst.row_bytes);
            // SAFETY: the ring holds the span's rows of bundles, and the destination is writable.
            unsafe {
                dispatch!(token, simd => bundles::weigh_down(simd, down, tops[1] + y, row, to));
                output.finish(dst.row(y), dst.row_bytes);
            }
        }
    }
}

impl Across {
    /// Resizes a vector's worth of `rows` into the equal rows of bundles in `to`.
    ///
    /// # Safety
    /// They must be readable rows of `src`, which has the table's width. The table must be for the level.
    unsafe fn run(
        &self,
        token: Token,
        mut rows: [*const u8; MOST_ROWS],
        src: &Plane,
        turned: &mut Buffer,
        to: &mut [u8],
    ) {
        let mut padded: Vec<[u8; BLOCK]>;
        if src.row_bytes < BLOCK {
            padded = memory::filled([0; BLOCK], MOST_ROWS);
            for (row, copy) in rows.iter_mut().zip(&mut padded) {
                // SAFETY: the row is readable.
                copy[..src.row_bytes].copy_from_slice(unsafe { slice::from_raw_parts(*row, src.row_bytes) });
                *row = copy.as_ptr();
            }
        }
        let strips = [Self::strips::<1>, Self::strips::<3>, Self::strips::<4>][channel_slot(self.channels as u32)];
        // SAFETY: each row has the source's bytes, and at least a block.
        unsafe { strips(self, token, &rows, &Plane { row_bytes: src.row_bytes.max(BLOCK), ..*src }, turned, to) }
    }

    /// # Safety
    /// As for [`run`](Self::run), with rows of at least a block.
    unsafe fn strips<const C: usize>(
        &self,
        token: Token,
        rows: &[*const u8; MOST_ROWS],
        src: &Plane,
        turned: &mut Buffer,
        to: &mut [u8],
    ) {
        let (table, lanes, size) = (&self.table, picks::lanes(token), bundle_size(token));
        let to = (to.as_mut_ptr(), to.len() / (lanes / size));
        // Each four outputs ask for their share of the next rows, which then arrive behind the arithmetic.
        let share = (src.row_bytes * lanes).div_ceil(table.spans.len() / QUAD).next_multiple_of(CACHE_LINE);
        let (mut ahead, mut asked) = (rows[0].wrapping_offset(lanes as isize * src.step), 0);
        for strip in &self.strips {
            let (origin, last) = (table.spans[strip.start].start as usize, &table.spans[strip.end - 1]);
            let turned =
                turned.first::<u8>((last.start as usize - origin + table.stride + BLOCK / size) * C * QUAD * lanes);
            // SAFETY: the rows are readable, `turned` has a stride of bundles for the last output, and `to` all
            // outputs.
            dispatch!(token, simd => unsafe {
                let (to, (mut row, mut x)) = (to, (ahead, asked));
                bundles::turn_rows::<_, C>(simd, rows, src.row_bytes, origin * size..last.end as usize * size, turned);
                for first in strip.clone().step_by(QUAD) {
                    prefetch(row.wrapping_add(x), share);
                    (row, x) =
                        if x + share < src.row_bytes { (row, x + share) } else { (row.wrapping_offset(src.step), 0) };
                    bundles::weigh_across::<_, C>(simd, table, first, (turned.as_ptr(), origin), to);
                }
                (ahead, asked) = (row, x);
            });
        }
    }
}
