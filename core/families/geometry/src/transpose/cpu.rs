//! Transposing on the CPU, through tiles, so that reads and writes both run along rows.

use std::slice;

use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::blockwise::{from_blocks, turn};
use oxpp_base::simd::store::{Buffer, CACHE_LINE, Store, prefetch, store_lines};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Plane, cpu};

const VECTOR_BYTES: usize = 16;

/// [`tile`] for one size of pixel.
pub type TileFunction = unsafe fn(Token, &Plane, &Plane, Store, &mut [u8]);

/// # Safety
/// `src` must be readable host memory. `dst` must be writable, apart from it, and of its turned size. `tile` must be
/// for pixels of `pixel` bytes.
pub unsafe fn run(tile: TileFunction, pixel: usize, src: Plane, dst: Plane) {
    let (size, token, traffic) = (src.size(pixel), Token::current(), 2 * src.row_bytes * src.height);
    // Each line of the output is far from the last, so reading it first would cost dearly at any size.
    let (store, width) = (Store::dense(4 * traffic), tile_width(pixel));
    // A task is a run of tiles along the source's rows.
    let run = cpu::TASK_COST.div_ceil(tile_height(pixel) * pixel).next_multiple_of(width);
    let parts = size.width.div_ceil(run);
    cpu::share(parts * size.height.div_ceil(tile_height(pixel)), traffic, &|tasks| {
        let mut buffer = Buffer::default();
        let buffer = buffer.first(tile_height(pixel) * (tile_pitch(pixel) + VECTOR_BYTES * pixel));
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
                unsafe { tile(token, &from, &to, store, buffer) };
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

/// Transposes a tile of pixels of `PIXEL` bytes.
///
/// # Safety
/// `from` must be readable and `to` writable.
pub unsafe fn tile<const PIXEL: usize>(token: Token, from: &Plane, to: &Plane, store: Store, buffer: &mut [u8]) {
    // Rows that are a power of two apart would evict each other, so each is read once, into the buffer.
    let (tile, turned) = buffer.split_at_mut(tile_height(PIXEL) * tile_pitch(PIXEL));
    // Columns go out a few at a time: a vector's worth, where a vector holds whole pixels.
    let side = if PIXEL.is_power_of_two() { VECTOR_BYTES / PIXEL } else { 1 };
    let (width, row_bytes) = (to.height, tile_height(PIXEL) * PIXEL);
    let whole_lines = to.row_bytes == row_bytes && (to.data.addr() | to.step as usize).is_multiple_of(CACHE_LINE);
    dispatch!(token, simd => {
        for (y, row) in tile.chunks_exact_mut(tile_pitch(PIXEL)).take(from.height).enumerate() {
            let row = &mut row[..tile_width(PIXEL) * PIXEL];
            // SAFETY: `from` is readable, and has this row.
            let source = unsafe { slice::from_raw_parts(from.row(y), from.row_bytes) };
            if source.len() != row.len() {
                row[..source.len()].copy_from_slice(source);
                continue;
            }
            // As one copy, it would be a call.
            for (to, from) in row.as_chunks_mut::<CACHE_LINE>().0.iter_mut().zip(source.as_chunks().0) {
                *to = *from;
            }
        }
        for x in (0..width).step_by(side) {
            for y in x * tile_height(PIXEL) / width..(x + side) * tile_height(PIXEL) / width {
                prefetch(from.row(y).wrapping_add(from.row_bytes), tile_width(PIXEL) * PIXEL);
            }
            turn_columns::<_, PIXEL>(simd, &tile[x * PIXEL..], turned);
            for (i, row) in turned.chunks_exact(tile_height(PIXEL) * PIXEL).take(side.min(width - x)).enumerate() {
                // SAFETY: `to` is writable and has this row, whose lines are aligned if they are stored whole.
                unsafe {
                    if whole_lines {
                        let streaming = store == Store::Streaming;
                        store_lines(simd, row.as_ptr(), to.row(x + i), tile_height(PIXEL) * PIXEL, streaming);
                    } else {
                        to.row(x + i).copy_from_nonoverlapping(row.as_ptr(), to.row_bytes);
                    }
                }
            }
        }
    });
}

/// Makes the first columns of `tile` the rows of `turned`.
#[inline(always)]
fn turn_columns<S: Simd, const PIXEL: usize>(simd: S, tile: &[u8], turned: &mut [u8]) {
    let (pitch, side) = (tile_pitch(PIXEL), VECTOR_BYTES / PIXEL);
    if !PIXEL.is_power_of_two() {
        let tile = &tile[..(tile_height(PIXEL) - 1) * pitch + PIXEL];
        return (0..tile_height(PIXEL))
            .for_each(|y| turned[y * PIXEL..][..PIXEL].copy_from_slice(&tile[y * pitch..][..PIXEL]));
    }
    let (tile, turned) =
        (&tile[..(tile_height(PIXEL) - 1) * pitch + VECTOR_BYTES], &mut turned[..tile_height(PIXEL) * VECTOR_BYTES]);
    // Each block of the vectors takes a square, one below another.
    let (bytes, rows) = (S::u8s::LEN, S::u8s::LEN / PIXEL);
    for y in (0..tile_height(PIXEL) / rows).map(|squares| squares * rows) {
        let mut squares = [S::u8s::splat(simd, 0); VECTOR_BYTES];
        for (i, vector) in squares[..side].iter_mut().enumerate() {
            *vector = from_blocks(
                simd,
                #[inline(always)]
                |block| *tile[(y + block * side + i) * pitch..].first_chunk().expect("the tile has these rows"),
            );
        }
        turn::<S, PIXEL>(&mut squares);
        for (i, vector) in squares[..side].iter().enumerate() {
            vector.store_slice(&mut turned[(i * tile_height(PIXEL) + y) * PIXEL..][..bytes]);
        }
    }
}
