//! Walks an image on the CPU. A task is a band of rows of one strip of columns.
//!
//! Source rows enter a ring once, converted and with their borders, so the arithmetic sees plain slices
//! and no edges.

use std::marker::PhantomData;
use std::ops::Range;
use std::slice;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use fearless_simd::Simd;
use oxpp_base::Plane;
use oxpp_base::cpu;
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::store::{Buffer, CACHE_LINE, CHUNK, Store, prefetch, store_lines};
use oxpp_base::simd::{Token, half};

use super::call::WindowCall;
use super::lanewise::map_row;
use super::params::RUN;
use super::ring::{Ring, SLACK_BYTES};

/// The most scalars beyond its windows that the arithmetic reads, where it may be given the source's own rows.
const OVERRUN: usize = 128;
/// Arithmetic that stores parts of rows takes this many at a time, so the next to be stored is that far below.
const ROWS_AHEAD: isize = 4;
/// Bytes across a strip, so that the ring stays in the second-level cache.
const STRIP_BYTES: usize = 8 << 10;
/// The tallest window that is read in place.
const IN_PLACE_ROWS: usize = 9;

type Converter<'a, W> = &'a (dyn Fn(Token, &[u8], &mut [W]) + Sync);

/// How elements come to be of the type that the arithmetic works in.
#[derive(Clone, Copy)]
pub enum Load<'a, W> {
    /// From their bytes.
    Converted(Converter<'a, W>),
    /// They are of that type, and go through the ring: a walk down many of the source's rows would evict
    /// its own cache lines, if the step is a power of two.
    Copied,
    /// They are of that type, and are read where they are if they need no border.
    InPlace,
}

/// Working memory that the arithmetic may use as it likes.
pub type BlockScratch = [Buffer; 5];

/// The source of up to [`RUN`] rows of a strip.
pub struct Block<'a, W> {
    pub call: &'a WindowCall<'a>,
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
    /// Whether the block above it was the last to have this scratch memory.
    pub continues: bool,
    store: Store,
    output_pixel: usize,
    /// Only the thread that is given a block stores its outputs.
    thread: PhantomData<*const ()>,
}

/// `count` values, and the slack that whole blocks of vectors need.
pub fn padded<T>(count: usize) -> usize {
    count.next_multiple_of(64) + SLACK_BYTES / size_of::<T>()
}

/// A [`Load`] of floats.
pub fn load_reals<T: Scalar, W: Scalar>() -> Load<'static, W> {
    match (T::INTEGER, size_of::<T>()) {
        (false, 2) => Load::Converted(&|token, from, to| half::widen(token, cast_slice(from), cast_slice_mut(to))),
        (false, _) => Load::InPlace,
        (true, _) => Load::Converted(&|token, from, to| map_row(token, cast_slice(from), to, T::cast)),
    }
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
        prefetch(self.ahead(r, x), pixels.len() * call.channels * call.element_bytes);
        let Ok(y) = usize::try_from(self.y + r as i64) else { return };
        let results = &results[(-x).max(0) as usize * pixel..];
        assert!(r < self.count && x.max(0) as usize * pixel + results.len() <= plane.row_bytes);
        // SAFETY: the plane is writable, and these pixels belong to this block alone.
        let out = unsafe { slice::from_raw_parts_mut(plane.row(y).add(x.max(0) as usize * pixel), results.len()) };
        self.store.prepare(out.as_ptr().wrapping_offset(ROWS_AHEAD * plane.step), out.len());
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
        let (first, y) = (self.x as usize * self.call.channels * size_of::<D>(), self.y as usize + r);
        assert!(self.x >= 0 && self.y >= 0 && r < self.count && first + count * size_of::<D>() <= dst.row_bytes);
        assert!(self.call.channels * size_of::<D>() == self.output_pixel);
        let out = dst.row(y).wrapping_add(first);
        let is_direct = self.store == Store::Plain || (streaming && out.addr().is_multiple_of(CACHE_LINE));
        let (direct, chunks) = (if is_direct { count / CHUNK } else { 0 }, count.div_ceil(CHUNK));
        let (spare, ahead) = (spare.first::<[D; CHUNK]>(chunks - direct), self.ahead(r, self.x));
        // No source is wider than its results or its arithmetic, and a constant unrolls the prefetches.
        let (source_bytes, bytes) = (CHUNK * size_of::<W>().min(size_of::<D>()), size_of::<[D; CHUNK]>());
        for chunk in 0..chunks {
            prefetch(ahead.wrapping_add(chunk * source_bytes), source_bytes);
            self.store.prepare(out.wrapping_offset(dst.step).wrapping_add(chunk * bytes), bytes);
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
    fn ahead(&self, r: usize, x: i64) -> *const u8 {
        let call = self.call;
        let row = call.y.start + self.y + (r + RUN + call.y.window - 1) as i64;
        let left = (call.x.start + x + call.x.window as i64 - 1) * (call.channels * call.element_bytes) as i64;
        call.src.data.wrapping_offset((row * call.src.step as i64 + left) as isize)
    }
}

/// Calls `make` for every block. `cost` is its work for a scalar, in bytes that take as long to move.
///
/// # Safety
/// The call must be as a `HostCall`'s. Unless `load` converts, the source's elements must be `W`.
pub(super) unsafe fn walk<W: Pod + Sync>(
    call: &WindowCall<'_>,
    cost: usize,
    load: Load<'_, W>,
    make: &(dyn Fn(&Block<'_, W>, &mut BlockScratch) + Sync),
) {
    let (width, height) = (call.size.width + call.x.lead, call.size.height + call.y.lead);
    let widest = (STRIP_BYTES / size_of::<W>().max(2) / call.channels).max(4 * call.x.window);
    let strip = width.div_ceil(width.div_ceil(widest)).next_multiple_of(64);
    let band = (2 * call.y.window).next_multiple_of(4 * RUN);
    let bands = height.div_ceil(band);
    let output_pixel = call.dst.row_bytes / call.size.width;
    let store = match call.keep_alpha {
        true => Store::KeepAlpha { pixel_bytes: output_pixel },
        false => Store::dense(2 * call.dst.row_bytes * call.dst.height),
    };
    let (token, interior) =
        (Token::current(), interior(call).filter(|_| matches!(load, Load::InPlace) && call.y.window <= IN_PLACE_ROWS));
    let cost = (width * height * call.channels).saturating_mul(2 * call.element_bytes + cost);
    cpu::share(bands * width.div_ceil(strip), cost, &|tasks| {
        let mut rings = [(); 3].map(|()| Ring::new(call, strip, size_of::<W>()));
        rings.iter_mut().filter(|_| interior.is_some()).for_each(Ring::reserve);
        let (mut scratch, mut next) = (BlockScratch::default(), (i64::MIN, 0));
        let converter = if let Load::Converted(load) = load { Some(load) } else { None };
        let convert = converter.map(|load| move |from: &[u8], to: &mut [u8]| load(token, from, cast_slice_mut(to)));
        for task in tasks {
            let (left, top) = (task / bands * strip, task % bands * band);
            let right = width.min(left + strip);
            let [start, end] = interior.map_or([right; 2], |ends| ends.map(|end| end.clamp(left, right)));
            for row in (top..height.min(top + band)).step_by(RUN) {
                let (y, count) = (row as i64 - call.y.lead as i64, RUN.min(height - row));
                let rows = row..row + count + call.y.window - 1;
                for (part, (ring, columns)) in rings.iter_mut().zip([left..start, start..end, end..right]).enumerate() {
                    let (x, width) = (columns.start as i64 - call.x.lead as i64, columns.len());
                    if width == 0 {
                        continue;
                    }
                    // SAFETY: the source is readable host memory, and the middle part is within the interior.
                    let rows = unsafe {
                        (part == 1).then(|| source_rows(call, x, &rows)).flatten().unwrap_or_else(|| {
                            ring.fill(x, width, rows.clone(), convert.as_ref().map(|convert| convert as _));
                            ring.rows(row)
                        })
                    };
                    let continues = std::mem::replace(&mut next, (x, y + RUN as i64)) == (x, y);
                    make(
                        &Block {
                            call,
                            token,
                            rows: &rows,
                            count,
                            width,
                            x,
                            y,
                            continues,
                            store,
                            output_pixel,
                            thread: PhantomData,
                        },
                        &mut scratch,
                    );
                }
            }
        }
        store.finish();
    });
}

/// The columns of outputs, from the first run's start, whose windows and overrun lie within the source's rows.
fn interior(call: &WindowCall<'_>) -> Option<[usize; 2]> {
    let origin = call.x.start - call.x.lead as i64;
    let reach = (call.x.window + OVERRUN.div_ceil(call.channels)) as i64;
    let start = ((-origin).max(0) as usize).next_multiple_of(64);
    let end = (call.x.size as i64 - origin - reach).max(0) as usize / 64 * 64;
    (end >= start + 256).then_some([start, end])
}

/// A run's rows from output `x` on, unless one is a constant border. The last stands for those beyond it.
///
/// # Safety
/// The source must be readable host memory, of elements `W`.
unsafe fn source_rows<'a, W>(call: &WindowCall<'_>, x: i64, rows: &Range<usize>) -> Option<Vec<&'a [W]>> {
    let first = (call.x.start + x) as usize * call.channels;
    let row = |row: usize| {
        let y =
            call.border.index(call.y.start + row.min(rows.end - 1).saturating_sub(call.y.lead) as i64, call.y.size)?;
        // SAFETY: the border's index is a row of the source, whose elements are `W`.
        Some(&unsafe { slice::from_raw_parts(call.src.row(y).cast::<W>(), call.x.size * call.channels) }[first..])
    };
    (rows.start..rows.start + RUN + call.y.window - 1).map(row).collect()
}
