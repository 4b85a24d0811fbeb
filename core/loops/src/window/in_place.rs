//! Walks an image on the CPU for [`store_squares`](super::squares::store_squares), with no copy of its rows.
//!
//! That reads nothing beyond its windows, so a band's middle is one block of the source's own rows. The few outputs
//! whose windows cross the left or right edge are made apart: their pixels are gathered into a small image, in which
//! many rows' edges lie side by side and fill whole vectors.

use std::marker::PhantomData;
use std::ops::Range;
use std::slice;

use bytemuck::{Pod, bytes_of, cast_slice, cast_slice_mut};
use oxpp_base::os::memory::{self, Gather};
use oxpp_base::simd::Token;
use oxpp_base::simd::store::{Buffer, CACHE_LINE, CHUNK, Store};
use oxpp_base::{Plane, cpu};

use super::block::{Block, BlockScratch};
use super::call::WindowCall;
use super::pixels::{Pixel, by_pixel_size, constant_pixel, gather};
use super::squares::{MOST_ROWS, ROWS};

/// Bytes of output in a task, as long as its rows are within these.
const BAND_BYTES: usize = 128 << 10;
const BAND_ROWS: Range<usize> = 32..256;
/// Longer rows are shared among threads in strips, by the general walk.
const LONGEST_ROW_BYTES: usize = 128 << 10;

/// The outputs whose windows lie within the source's rows, if they fill a vector and leave only a few.
pub fn middle(call: &WindowCall<'_>) -> Option<Range<usize>> {
    let (x, width) = (&call.x, call.size.width);
    let [start, end] =
        [0, x.size as i64 - (x.window - 1) as i64].map(|at| (at - x.start).clamp(0, width as i64) as usize);
    let suits = end.saturating_sub(start) * call.channels >= CHUNK
        && width - (end - start) < x.window
        && x.size * call.channels * call.element_bytes <= LONGEST_ROW_BYTES;
    suits.then_some(start..end)
}

/// Calls `make` for every block. `cost` is its work for a scalar, in bytes that take as long to move.
///
/// # Safety
/// The call must be as a `HostCall`'s, of elements `W`, and `middle` must be its [`middle`].
pub unsafe fn walk<W: Pod + Sync>(
    call: &WindowCall<'_>,
    middle: Range<usize>,
    cost: usize,
    make: &(dyn Fn(&Block<'_, W>, &mut BlockScratch) + Sync),
) {
    let (height, channels, halo) = (call.size.height, call.channels, call.y.window - 1);
    let band =
        (BAND_BYTES / call.dst.row_bytes).clamp(BAND_ROWS.start, BAND_ROWS.end).min(height).next_multiple_of(ROWS);
    let (length, first) = (call.x.size * channels, (call.x.start + middle.start as i64) as usize * channels);
    let (token, store, is_far, output_pixel) = (Token::current(), call.store(), call.is_far(), call.output_pixel());
    let (edges, mut constant_row) = (Edges::new(call, &middle), Buffer::default());
    let has_constant = [0, height + halo - 1].iter().any(|&row| call.source_row(row).is_none());
    let constant_row = constant_row.first::<W>(if has_constant { length } else { 0 });
    by_pixel_size!(channels * size_of::<W>(), gather(&[], &[], &edges.constant, cast_slice_mut(constant_row)));
    let constant_row = &*constant_row;
    // The last band also takes the rows that would not fill a group.
    let bands = (height / ROWS * ROWS).div_ceil(band).max(1);

    cpu::share(bands, call.cost(cost), &|tasks| {
        let (mut scratch, mut image, most) = (BlockScratch::default(), Vec::new(), band + 2 * ROWS + halo);
        let (mut starts, mut rows) = (memory::with_capacity(most), memory::with_capacity::<&[W]>(most));
        for task in tasks {
            let (top, count) = (task * band, if task + 1 < bands { band } else { height - task * band });
            find_rows(call, top, count, constant_row.as_ptr().cast(), &mut starts);
            rows.clear();
            // SAFETY: each has `length` elements `W`, of which the middle's windows start at `first`.
            rows.extend(
                starts
                    .iter()
                    .map(|start| unsafe { slice::from_raw_parts(start.cast::<W>().add(first), length - first) }),
            );
            let block = Block {
                call,
                token,
                rows: &rows,
                count,
                width: middle.len(),
                x: middle.start as i64,
                y: top as i64,
                continues: false,
                store,
                is_far,
                output_pixel,
                thread: PhantomData,
            };
            make(&block, &mut scratch);
            if !edges.columns.is_empty() {
                // SAFETY: each start is that of a source row or the constant row, and the band is this task's.
                unsafe { edges.make(&block, &starts, &mut image, &mut |block| make(block, &mut scratch)) };
            }
        }
        store.finish();
    });
}

/// Sets `starts` to the source's rows for `count` rows of outputs, in whole groups. The last that is needed stands for
/// those that only fill a group.
fn find_rows(call: &WindowCall<'_>, top: usize, count: usize, constant: *const u8, starts: &mut Vec<*const u8>) {
    let (first, halo) = (call.y.start + top as i64, call.y.window - 1);
    let by_border = |row: usize| call.source_row(top + row.min(count + halo - 1)).map_or(constant, |y| call.src.row(y));
    let [above, below] = [0, call.y.size as i64].map(|y| (y - first).clamp(0, (count + halo) as i64) as usize);
    let inside = call.src.translated(0, first as isize);
    starts.clear();
    starts.extend((0..above).map(by_border));
    starts.extend((above..below).map(|row| inside.row(row).cast_const()));
    starts.extend((below..count.next_multiple_of(ROWS) + halo.next_multiple_of(ROWS)).map(by_border));
}

/// The outputs on either side of the middle.
struct Edges {
    /// For each pixel of their windows, left and then right, the source column that stands for it. A row's line of the
    /// small image has these pixels.
    columns: Vec<Option<usize>>,
    /// For each output, its column and where its window starts in such a line.
    outputs: Vec<[usize; 2]>,
    constant: Pixel,
}

impl Edges {
    fn new(call: &WindowCall<'_>, middle: &Range<usize>) -> Self {
        let (x, most) = (&call.x, 3 * call.x.window);
        let (mut columns, mut outputs) = (Vec::with_capacity(most), Vec::with_capacity(most));
        for side in [0..middle.start, middle.end..call.size.width].into_iter().filter(|side| !side.is_empty()) {
            outputs.extend(side.clone().zip(columns.len()..).map(<[usize; 2]>::from));
            let stand_in = |column: usize| call.border.index(x.start + column as i64, x.size);
            (side.start..side.end + x.window - 1).map(stand_in).gather_into(&mut columns);
        }
        Self { columns, outputs, constant: constant_pixel(call) }
    }

    /// Makes and stores those beside `middle`, whose whole rows start at `rows`, in whole groups.
    ///
    /// The small image has [`ROWS`] rows, which take the lines in turn. The line that many below is then the next one
    /// to the right, so each group of output rows has its windows beside those of the group above.
    ///
    /// # Safety
    /// The rows must be as long as the source's, and these outputs this thread's.
    unsafe fn make<W: Pod>(
        &self,
        middle: &Block<'_, W>,
        rows: &[*const u8],
        buffer: &mut Vec<u64>,
        make: &mut dyn FnMut(&Block<'_, W>),
    ) {
        let (call, line, output_pixel) = (middle.call, self.columns.len(), middle.output_pixel);
        let (pixel, width) = (call.channels * size_of::<W>(), (middle.count.div_ceil(ROWS) * line).max(CHUNK));
        let pitch = ((width + (call.y.window.div_ceil(ROWS) + 1) * line) * pixel).next_multiple_of(CACHE_LINE);
        let step = (width * output_pixel).next_multiple_of(CACHE_LINE);
        buffer.resize(ROWS * (pitch + step) / size_of::<u64>(), 0);
        let (image, results) = cast_slice_mut::<_, u8>(buffer).split_at_mut(ROWS * pitch);
        // SAFETY: the rows are as long as the source's.
        unsafe { by_pixel_size!(pixel, gather_lines(self, rows, image, pitch)) };

        let dst = Plane { data: results.as_mut_ptr(), step: step as isize, row_bytes: step, height: ROWS, ..call.dst };
        let row =
            |row: usize| cast_slice(&image[row % ROWS * pitch + row / ROWS * line * pixel..][..(width + line) * pixel]);
        let lines: [&[W]; MOST_ROWS] = std::array::from_fn(|i| row(i.min(ROWS + call.y.window - 2)));
        let call = &WindowCall { dst, ..*call };
        make(&Block {
            call,
            rows: &lines,
            count: ROWS,
            width,
            x: 0,
            y: 0,
            store: Store::Plain,
            is_far: false,
            ..*middle
        });

        let written = if call.keep_alpha { output_pixel / 4 * 3 } else { output_pixel };
        let band = Plane { height: middle.count, ..middle.call.dst.translated(0, middle.y as isize) };
        // SAFETY: those are the middle's rows of the output.
        unsafe { by_pixel_size!(written, scatter(self, results, step, band, output_pixel)) };
    }
}

/// `rows` are where each row's pixels start, and `image` has [`ROWS`] rows of `pitch` bytes.
///
/// # Safety
/// Each row must be as long as the source's.
unsafe fn gather_lines<const BYTES: usize>(edges: &Edges, rows: &[*const u8], image: &mut [u8], pitch: usize) {
    let (line, groups) = (edges.columns.len() * BYTES, rows.as_chunks::<ROWS>().0);
    assert!(groups.len() * line <= pitch && ROWS * pitch <= image.len());
    for (place, column) in edges.columns.iter().enumerate() {
        let Some(offset) = column.map(|column| column * BYTES) else {
            for (r, index) in (0..ROWS).flat_map(|r| (0..groups.len()).map(move |index| (r, index))) {
                image[r * pitch + index * line + place * BYTES..][..BYTES]
                    .copy_from_slice(&bytes_of(&edges.constant)[..BYTES]);
            }
            continue;
        };
        let mut to = image[place * BYTES..].as_mut_ptr();
        for group in groups {
            for (r, row) in group.iter().enumerate() {
                // SAFETY: a stand-in is a column of the source, and the assertion leaves room for every group's lines.
                unsafe { to.add(r * pitch).copy_from_nonoverlapping(row.add(offset), BYTES) };
            }
            to = to.wrapping_add(line);
        }
    }
}

/// Stores the first `BYTES` of each of the edges' outputs in `band`, from the small image of their `results`.
///
/// # Safety
/// The band must be rows of the call's output, whose edges are this thread's. Its pixels have `pixel` bytes.
unsafe fn scatter<const BYTES: usize>(edges: &Edges, results: &[u8], step: usize, band: Plane, pixel: usize) {
    let line = edges.columns.len() * pixel;
    assert!(band.height.div_ceil(ROWS) * line <= step && ROWS * step <= results.len() && BYTES <= pixel);
    for &[x, place] in &edges.outputs {
        let (mut from, mut to) = (results[place * pixel..].as_ptr(), band.data.wrapping_add(x * pixel));
        let mut store = |count: usize| {
            for r in 0..count {
                // SAFETY: the assertion covers every group's line, and these are outputs of the band.
                unsafe { to.offset(r as isize * band.step).copy_from_nonoverlapping(from.add(r * step), BYTES) };
            }
            (from, to) = (from.wrapping_add(line), to.wrapping_offset(ROWS as isize * band.step));
        };
        (0..band.height / ROWS).for_each(|_| store(ROWS));
        store(band.height % ROWS);
    }
}
