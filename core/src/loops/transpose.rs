//! The transpose loop. Both back ends go through square tiles, so that reads and writes both run along rows.

use std::slice;

use fearless_simd::{Bytes, Simd, SimdBase, u8x16, u16x8, u32x4, u64x2};
use oxpp_kernels::TransposeKernel;
use oxpp_kernels::params::{self, Divisor, TRANSPOSE_THREADS, TransposeParams};

use crate::cpu::store::{Buffer, Store, prefetch};
use crate::cpu::{self, Token, dispatch};
use crate::cuda::Launcher;
use crate::{Error, Location, Plane, Result, Size, Stream};

/// Pixels along a side of the CPU's tile. Its rows are whole cache lines of any pixel.
const SIDE: usize = 64;
const VECTOR_BYTES: usize = 16;

/// The loop for one size of pixel.
pub struct Transposer {
    pub kernel: &'static TransposeKernel,
    pub scalar_bytes: usize,
    pub pixel_bytes: usize,
    pub cpu_tile: unsafe fn(Token, &Plane, &mut [u8]),
}

impl Transposer {
    /// The planes must come from views, `dst` from a mutable one, that outlive the call.
    pub fn run(&self, src: Plane, dst: Plane, stream: Stream) -> Result<()> {
        let (size, turned) = (src.size(self.pixel_bytes), dst.size(self.pixel_bytes));
        if turned != Size::new(size.height, size.width) {
            return Err(Error::SizeMismatch(size, turned));
        }
        match super::common_location(dst.location, [src.location])? {
            _ if size.is_empty() => {}
            Location::Host => self.run_on_cpu(src, dst, size),
            Location::Device => self.run_on_gpu(src, dst, size, stream)?,
        }
        Ok(())
    }

    fn run_on_gpu(&self, src: Plane, dst: Plane, size: Size, stream: Stream) -> Result<()> {
        let describe = |plane: Plane| params::Plane {
            data: plane.data,
            step: plane.step as i32,
            scalars: (plane.row_bytes / self.scalar_bytes) as u32,
        };
        let (across, down) = (size.width.div_ceil(self.kernel.side), size.height.div_ceil(self.kernel.side));
        let (width, height, tiles_across) = (size.width as i32, size.height as i32, Divisor::new(across as u32));
        let params = TransposeParams { src: describe(src), dst: describe(dst), width, height, tiles_across };
        // SAFETY: transpose kernels take `TransposeParams`, and stay within the planes.
        unsafe {
            Launcher::new(stream, dst.data)?.launch(self.kernel.kernel, across * down, TRANSPOSE_THREADS, &params)
        }
    }

    fn run_on_cpu(&self, src: Plane, dst: Plane, size: Size) {
        let (pixel, token, traffic) = (self.pixel_bytes, Token::current(), 2 * src.row_bytes * src.height);
        let (store, across) = (Store::dense(traffic), size.width.div_ceil(SIDE));
        // A task is a run of tiles along the source's rows.
        let run = cpu::TASK_COST.div_ceil(SIDE * SIDE * pixel);
        let parts = across.div_ceil(run);
        cpu::share(parts * size.height.div_ceil(SIDE), traffic, &|tasks| {
            let mut buffer = Buffer::default();
            let turned = buffer.first::<u8>(SIDE * SIDE * pixel);
            for task in tasks {
                let (first, y) = (task % parts * run, task / parts * SIDE);
                for x in (first..across.min(first + run)).map(|tile| tile * SIDE) {
                    let (width, height) = (SIDE.min(size.width - x), SIDE.min(size.height - y));
                    let tile =
                        Plane { row_bytes: width * pixel, height, ..src.translated((x * pixel) as isize, y as isize) };
                    // Neither side runs along rows for long enough for the processor to see it.
                    for i in 0..SIDE {
                        prefetch(tile.row(i).wrapping_add(SIDE * pixel), SIDE * pixel);
                        if store == Store::Plain {
                            prefetch(dst.row(x + i).wrapping_add(y * pixel), SIDE * pixel);
                        }
                    }
                    // SAFETY: the tile lies within the source.
                    unsafe { (self.cpu_tile)(token, &tile, turned) };
                    for (column, row) in turned.chunks(SIDE * pixel).take(width).enumerate() {
                        // SAFETY: these pixels of the output belong to this task alone.
                        let out =
                            unsafe { slice::from_raw_parts_mut(dst.row(x + column).add(y * pixel), height * pixel) };
                        store.write(token, &row[..out.len()], out);
                    }
                }
            }
            store.finish();
        });
    }
}

/// Transposes a tile of pixels of `PIXEL` bytes into rows of [`SIDE`] pixels.
///
/// # Safety
/// The tile's rows must be readable.
pub unsafe fn cpu_tile<const PIXEL: usize>(token: Token, tile: &Plane, turned: &mut [u8]) {
    // SAFETY: the caller's promise.
    let row = |y: usize| unsafe { slice::from_raw_parts(tile.row(y), tile.row_bytes) };
    // Squares of one vector a side, where a vector holds several pixels.
    let side = if PIXEL.is_power_of_two() { VECTOR_BYTES / PIXEL } else { 1 };
    let (width, height) = (tile.row_bytes / PIXEL, tile.height);
    let (whole_width, whole_height) = if side > 1 { (width / side * side, height / side * side) } else { (0, 0) };
    dispatch!(token, simd => for y in (0..whole_height).step_by(side) {
        for x in (0..whole_width).step_by(side) {
            let mut square = [u8x16::splat(simd, 0); VECTOR_BYTES];
            for (i, vector) in square[..VECTOR_BYTES / PIXEL].iter_mut().enumerate() {
                *vector = u8x16::from_slice(simd, &row(y + i)[x * PIXEL..][..VECTOR_BYTES]);
            }
            for (i, vector) in turn::<_, PIXEL>(square)[..VECTOR_BYTES / PIXEL].iter().enumerate() {
                vector.store_slice(&mut turned[((x + i) * SIDE + y) * PIXEL..][..VECTOR_BYTES]);
            }
        }
    });
    let turned = turned.as_chunks_mut::<PIXEL>().0;
    for y in 0..height {
        for (x, pixel) in
            row(y).as_chunks::<PIXEL>().0.iter().enumerate().skip(if y < whole_height { whole_width } else { 0 })
        {
            turned[x * SIDE + y] = *pixel;
        }
    }
}

/// Interleaving the first half of the rows with the second, once for each bit of a row's number, transposes.
#[inline(always)]
fn turn<S: Simd, const PIXEL: usize>(mut rows: [u8x16<S>; VECTOR_BYTES]) -> [u8x16<S>; VECTOR_BYTES] {
    let side = VECTOR_BYTES / PIXEL;
    macro_rules! zip {
        ($vector:ident, $a:expr, $b:expr) => {{
            let (a, b) = ($vector::<S>::from_bytes($a), $vector::<S>::from_bytes($b));
            (a.zip_low(b).to_bytes(), a.zip_high(b).to_bytes())
        }};
    }
    for _ in 0..side.ilog2() {
        let before = rows;
        for i in 0..side / 2 {
            (rows[2 * i], rows[2 * i + 1]) = match PIXEL {
                1 => zip!(u8x16, before[i], before[i + side / 2]),
                2 => zip!(u16x8, before[i], before[i + side / 2]),
                4 => zip!(u32x4, before[i], before[i + side / 2]),
                _ => zip!(u64x2, before[i], before[i + side / 2]),
            };
        }
    }
    rows
}
