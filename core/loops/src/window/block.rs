//! What a filter's arithmetic sees of the CPU's loop, and how it stores its results.

use std::marker::PhantomData;
use std::ops::Range;
use std::slice;

use bytemuck::{Pod, cast_slice};
use fearless_simd::Simd;
use oxpp_base::Plane;
use oxpp_base::simd::Token;
use oxpp_base::simd::store::{Buffer, CACHE_LINE, CHUNK, Store, prefetch, store_lines};

use super::call::WindowCall;
use super::params::RUN;

/// Arithmetic that stores parts of rows takes this many at a time, so the next to be stored is that far below.
const ROWS_AHEAD: isize = 4;

/// Working memory that the arithmetic may use as it likes.
pub type BlockScratch = [Buffer; 5];

/// The source of up to [`RUN`] rows of a strip.
pub struct Block<'a, W> {
    pub call: &'a WindowCall<'a>,
    pub token: Token,
    /// Output row `r` has its window in the rows from `r` on. They have one length: at least
    /// [`padded`](super::padded) scalars and the halo.
    pub rows: &'a [&'a [W]],
    /// Output rows. `rows` holds enough for a whole run, whatever this is.
    pub count: usize,
    /// Output pixels in a row.
    pub width: usize,
    /// The first output, which lies before the image in a run that starts early.
    pub x: i64,
    pub y: i64,
    /// Whether the block above it was the last to have this scratch memory.
    pub continues: bool,
    pub(super) store: Store,
    /// The call's [`is_far`](WindowCall::is_far).
    pub(super) is_far: bool,
    pub(super) output_pixel: usize,
    /// Only the thread that is given a block stores its outputs.
    pub(super) thread: PhantomData<*const ()>,
}

impl<W> Block<'_, W> {
    pub fn scalars(&self) -> usize {
        self.width * self.call.channels
    }

    /// Stores output row `r`, which has the source's channels.
    pub fn store<D: Pod>(&self, r: usize, results: &[D]) {
        self.store_part(r, 0..self.width, cast_slice(&results[..self.scalars()]));
    }

    /// The same for some of the row's pixels, as bytes.
    pub fn store_part(&self, r: usize, pixels: Range<usize>, results: &[u8]) {
        assert!(pixels.end <= self.width && results.len() == pixels.len() * self.output_pixel);
        // SAFETY: `walk` has a writable output, whose pixels have that size.
        unsafe { self.store_in(self.call.dst, r, pixels, results) }
    }

    /// The same in another output.
    ///
    /// # Safety
    /// `plane` must be writable host memory of the call's size, in pixels of the size that `results` has, and share no
    /// bytes with the source. `pixels` must lie within the block.
    pub unsafe fn store_in(&self, plane: Plane, r: usize, pixels: Range<usize>, results: &[u8]) {
        let (call, pixel, x) = (self.call, results.len() / pixels.len(), self.x + pixels.start as i64);
        let Ok(y) = usize::try_from(self.y + r as i64) else { return };
        let results = &results[(-x).max(0) as usize * pixel..];
        assert!(r < self.count && x.max(0) as usize * pixel + results.len() <= plane.row_bytes);
        // SAFETY: the plane is writable, and these pixels belong to this block alone.
        let out = unsafe { slice::from_raw_parts_mut(plane.row(y).add(x.max(0) as usize * pixel), results.len()) };
        if self.is_far {
            prefetch(self.ahead(r, x), pixels.len() * call.channels * call.element_bytes);
            self.store.prepare(out.as_ptr().wrapping_offset(ROWS_AHEAD * plane.step), out.len());
        }
        self.store.write(self.token, results, out);
    }

    /// Stores output row `r` as `make` gives it, a chunk from each multiple of [`CHUNK`] in turn. Memory is then busy
    /// during the arithmetic, and not after it.
    #[inline(always)]
    pub fn store_each<S: Simd, D: Pod>(
        &self,
        simd: S,
        r: usize,
        spare: &mut Buffer,
        mut make: impl FnMut(usize) -> [D; CHUNK],
    ) {
        let (dst, count, streaming) = (self.call.dst, self.scalars(), self.store == Store::Streaming);
        let Ok(y) = usize::try_from(self.y + r as i64) else { return };
        let (first, is_far, store) = (self.x as usize * self.call.channels * size_of::<D>(), self.is_far, self.store);
        assert!(self.x >= 0 && r < self.count && first + count * size_of::<D>() <= dst.row_bytes);
        assert!(self.call.channels * size_of::<D>() == self.output_pixel);
        let out = dst.row(y).wrapping_add(first);
        let is_direct = self.store == Store::Plain || (streaming && out.addr().is_multiple_of(CACHE_LINE));
        let (direct, chunks) = (if is_direct { count / CHUNK } else { 0 }, count.div_ceil(CHUNK));
        let (spare, ahead) = (spare.first::<[D; CHUNK]>(chunks - direct), self.ahead(r, self.x));
        // No source is wider than its results or its arithmetic, and a constant unrolls the prefetches.
        let (source_bytes, bytes) = (CHUNK * size_of::<W>().min(size_of::<D>()), size_of::<[D; CHUNK]>());
        for chunk in 0..chunks {
            if is_far {
                prefetch(ahead.wrapping_add(chunk * source_bytes), source_bytes);
                store.prepare(out.wrapping_offset(dst.step).wrapping_add(chunk * bytes), bytes);
            }
            let results = make(chunk * CHUNK);
            if chunk >= direct {
                spare[chunk - direct] = results;
                continue;
            }
            // SAFETY: the assertions keep it within this block's outputs, and only whole lines stream.
            unsafe { store_lines(simd, results.as_ptr().cast(), out.add(chunk * bytes), bytes, streaming) };
        }
        let rest: &[u8] = cast_slice(&spare.as_flattened()[..count - direct * CHUNK]);
        if !rest.is_empty() {
            // SAFETY: these are the last of the outputs that the assertions cover.
            let to = unsafe { slice::from_raw_parts_mut(out.add(direct * bytes), rest.len()) };
            self.store.write(self.token, rest, to);
        }
    }

    /// What the output at `x` in the next block's row `r` will be the first to read.
    #[inline(always)]
    pub(super) fn ahead(&self, r: usize, x: i64) -> *const u8 {
        let call = self.call;
        let row = call.y.start + self.y + (r + RUN + call.y.window - 1) as i64;
        let left = (call.x.start + x + call.x.window as i64 - 1) * (call.channels * call.element_bytes) as i64;
        call.src.data.wrapping_offset((row * call.src.step as i64 + left) as isize)
    }
}
