//! Transposing on the CPU, through tiles, so that reads and writes both run along rows.

use std::slice;

use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::blockwise::turn;
use oxpp_base::simd::picks::load_pieces;
use oxpp_base::simd::store::{Buffer, CACHE_LINE, Store, prefetch, store_lines};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Plane, cpu};

const VECTOR_BYTES: usize = 16;
/// Rows that are a multiple of this apart share so few cache sets that 64 would evict each other. Vectors of wider
/// pixels take fewer rows.
const CROWDED_STEP: usize = 1024;

/// [`tile`] for one size of pixel.
pub type TileFunction = unsafe fn(Token, &Plane, &Plane, Store, &mut [Buffer; 2]);

/// # Safety
/// `src` must be readable host memory. `dst` must be writable, apart from it, and of its turned size. `tile` must be
/// for pixels of `pixel` bytes.
pub unsafe fn run(tile: TileFunction, pixel: usize, src: Plane, dst: Plane) {
    let (size, token, traffic) = (src.size(pixel), Token::current(), 2 * src.row_bytes * src.height);
    // Each line of the output is far from the last, so reading it first costs dearly sooner than elsewhere.
    let (store, width) = (Store::dense(2 * traffic), tile_width(pixel));
    // A task is a run of tiles along the source's rows.
    let run = cpu::TASK_COST.div_ceil(tile_height(pixel) * pixel).next_multiple_of(width);
    let parts = size.width.div_ceil(run);
    cpu::share(parts * size.height.div_ceil(tile_height(pixel)), traffic, &|tasks| {
        let buffers = &mut Default::default();
        for task in tasks {
            let (left, y) = (task % parts * run, task / parts * tile_height(pixel));
            for x in (left..size.width.min(left + run)).step_by(width) {
                let (width, height) = (width.min(size.width - x), tile_height(pixel).min(size.height - y));
                let from =
                    Plane { row_bytes: width * pixel, height, ..src.translated((x * pixel) as isize, y as isize) };
                let to = Plane {
                    row_bytes: height * pixel,
                    height: width,
                    ..dst.translated((y * pixel) as isize, x as isize)
                };
                // SAFETY: the tile lies within both images, and its output belongs to this task alone.
                unsafe { tile(token, &from, &to, store, buffers) };
            }
        }
        store.finish();
    });
}

/// Pixels across the CPU's tile: several cache lines.
const fn tile_width(pixel_bytes: usize) -> usize {
    (256 / pixel_bytes).next_power_of_two()
}

/// Bytes from one of its rows to the next. An odd number of cache lines spreads a column over the cache's sets.
const fn tile_pitch(pixel_bytes: usize) -> usize {
    (tile_width(pixel_bytes) * pixel_bytes).next_multiple_of(CACHE_LINE) | CACHE_LINE
}

/// Its rows, which become several whole cache lines too.
const fn tile_height(pixel_bytes: usize) -> usize {
    if pixel_bytes < 4 { tile_width(pixel_bytes) } else { 64 }
}

/// Its columns that leave a buffer together. They are few, so that memory is busy while the next are turned.
const fn tile_columns(pixel_bytes: usize) -> usize {
    if pixel_bytes.is_power_of_two() { VECTOR_BYTES / pixel_bytes } else { 4 }
}

/// Transposes a tile of pixels of `PIXEL` bytes.
///
/// # Safety
/// `from` must be readable and `to` writable.
pub unsafe fn tile<const PIXEL: usize>(
    token: Token,
    from: &Plane,
    to: &Plane,
    store: Store,
    [tile, turned]: &mut [Buffer; 2],
) {
    let (width, row_bytes) = (to.height, tile_height(PIXEL) * PIXEL);
    let whole_lines = to.row_bytes == row_bytes && (to.data.addr() | to.step as usize).is_multiple_of(CACHE_LINE);
    let (streaming, is_crowded) = (whole_lines && store == Store::Streaming, |plane: &Plane| {
        plane.step.unsigned_abs().is_multiple_of(CROWDED_STEP * if PIXEL.is_power_of_two() { PIXEL } else { 1 })
    });
    let mut source = *from;
    // Each row is then read once, and in order.
    if streaming || is_crowded(from) {
        source = Plane {
            data: tile.first(from.height * tile_pitch(PIXEL)).as_mut_ptr(),
            step: tile_pitch(PIXEL) as isize,
            ..source
        };
        // SAFETY: `from` is readable, and the buffer has room for its rows.
        (0..from.height).for_each(|y| unsafe { source.row(y).copy_from_nonoverlapping(from.row(y), from.row_bytes) });
    }
    if !streaming && !is_crowded(to) {
        // SAFETY: the source is readable, and `to` writable.
        return unsafe { turn_plane::<PIXEL>(token, &source, to, store == Store::Streaming) };
    }
    let data = turned.first(tile_columns(PIXEL) * row_bytes).as_mut_ptr();
    dispatch!(token, simd => for x in (0..width).step_by(tile_columns(PIXEL)) {
        let (side, row_bytes, source, to) = (tile_columns(PIXEL), tile_height(PIXEL) * PIXEL, source, *to);
        let turned = Plane { data, step: row_bytes as isize, ..to };
        for y in x * from.height / width..width.min(x + side) * from.height / width {
            prefetch(from.row(y).wrapping_add(from.row_bytes), tile_width(PIXEL) * PIXEL);
        }
        let columns = x..width.min(x + side);
        // SAFETY: the columns are readable, and the buffer has a row for each. `to` is writable and has those rows,
        // whose lines are aligned if they are stored whole.
        unsafe {
            let part = source.part(columns.clone(), 0..from.height, PIXEL);
            if columns.len() < side || !turn_squares::<_, PIXEL>(simd, part, Plane { height: side, ..turned }, false) {
                turn_plane::<PIXEL>(token, &part, &Plane { height: columns.len(), ..turned }, false);
            }
            for i in 0..columns.len() {
                match whole_lines {
                    true => store_lines(simd, turned.row(i), to.row(x + i), row_bytes, streaming),
                    false => to.row(x + i).copy_from_nonoverlapping(turned.row(i), to.row_bytes),
                }
            }
        }
    });
}

/// With `look_ahead`, it asks for what lies to the right of `from` and below `to`.
///
/// # Safety
/// `from` must be readable, and `to` writable and of its turned size.
#[inline(never)]
unsafe fn turn_plane<const PIXEL: usize>(token: Token, from: &Plane, to: &Plane, look_ahead: bool) {
    // SAFETY: the planes are as each way needs them.
    dispatch!(token, simd => unsafe {
        if !turn_squares::<_, PIXEL>(simd, *from, *to, look_ahead) {
            turn_pixels::<PIXEL>(*from, *to);
        }
    });
}

/// Returns false, and does nothing, unless vectors hold whole pixels and fit the planes. The last ones overlap.
///
/// # Safety
/// As for [`turn_plane`].
#[inline(always)]
unsafe fn turn_squares<S: Simd, const PIXEL: usize>(simd: S, from: Plane, to: Plane, look_ahead: bool) -> bool {
    // Each block of the vectors takes a square, one below another.
    let (side, rows, width) = (VECTOR_BYTES / PIXEL, S::u8s::LEN / PIXEL, to.height);
    if !PIXEL.is_power_of_two() || width < side || from.height < rows {
        return false;
    }
    // A line's worth of columns at a time, so that both sides' lines are used up while they are cached.
    for left in (0..width).step_by(CACHE_LINE / PIXEL) {
        for y in (0..from.height).step_by(rows).map(|y| y.min(from.height - rows)) {
            for x in (left..width.min(left + CACHE_LINE / PIXEL)).step_by(side).map(|x| x.min(width - side)) {
                if look_ahead {
                    let part = (x - left.min(x)) / side * (rows / 4);
                    (0..rows / 4)
                        .for_each(|i| prefetch(from.row(y + part + i).wrapping_add(left * PIXEL + 2 * CACHE_LINE), 1));
                    (0..side).for_each(|i| prefetch(to.row(x + i + CACHE_LINE / PIXEL).wrapping_add(y * PIXEL), 1));
                }
                let (mut squares, mut row) =
                    ([S::u8s::splat(simd, 0); VECTOR_BYTES], from.row(y).wrapping_add(x * PIXEL));
                let square = side as isize * from.step;
                for vector in &mut squares[..side] {
                    // SAFETY: the squares lie within the source.
                    *vector =
                        unsafe { load_pieces::<S, VECTOR_BYTES>(simd, |block| row.offset(block as isize * square)) };
                    row = row.wrapping_offset(from.step);
                }
                turn::<S, PIXEL>(&mut squares);
                for (i, vector) in squares[..side].iter().enumerate() {
                    // SAFETY: it is their place in the destination.
                    vector.store_slice(unsafe { slice::from_raw_parts_mut(to.row(x + i).add(y * PIXEL), S::u8s::LEN) });
                }
            }
        }
    }
    true
}

/// # Safety
/// As for [`turn_plane`].
#[inline(always)]
unsafe fn turn_pixels<const PIXEL: usize>(from: Plane, to: Plane) {
    for x in 0..to.height {
        // One move takes a pixel and the start of the next, which is overwritten. The last column and row have no next.
        let moved = if x + 1 < to.height { from.height - 1 } else { 0 };
        // SAFETY: each copy lies within a row of each plane.
        let copy = |y: usize, bytes| unsafe {
            to.row(x).add(y * PIXEL).copy_from_nonoverlapping(from.row(y).add(x * PIXEL), bytes)
        };
        (0..moved).for_each(|y| copy(y, PIXEL.next_power_of_two()));
        (moved..from.height).for_each(|y| copy(y, PIXEL));
    }
}
