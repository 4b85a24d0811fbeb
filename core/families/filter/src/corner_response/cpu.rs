//! A corner response on the CPU, a row at a time. Twin of `corner_response.cuh`.

use std::ops::Range;
use std::{ptr, slice};

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory;
use oxpp_base::simd::store::{Buffer, Store};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Border, Plane, Size, cpu};

use super::{CornerMeasure, CornerTerms};
use crate::sixteen::{LANES, load, store};

/// A pixel's work, as bytes moved.
const COST: usize = 16;
/// Rows that the largest operator spans.
const TALLEST: usize = 7;

/// Converts as many elements at the pointer as the slice has floats. They must be readable.
pub type LoadRow = unsafe fn(Token, *const u8, &mut [f32]);

pub unsafe fn load_row<T: Scalar>(token: Token, row: *const u8, reals: &mut [f32]) {
    // SAFETY: that many elements are readable.
    let row = unsafe { slice::from_raw_parts(row.cast::<T>(), reals.len()) };
    dispatch!(token, simd => reals.iter_mut().zip(row).for_each(|(real, value)| *real = value.cast()));
}

/// # Safety
/// The planes must be in host memory, of that size and of the right types, and apart.
pub unsafe fn respond(src: Plane, dst: Plane, size: Size, load_row: LoadRow, terms: CornerTerms) {
    let (radius, block) = (terms.radius as usize, terms.block as usize);
    let band = (cpu::TASK_COST / (COST * size.width)).max(16 * (block + radius));
    let store = Store::dense((src.row_bytes + dst.row_bytes) * size.height);
    cpu::share(size.height.div_ceil(band), COST * size.width * size.height, &|bands| {
        let mut rows = Rows::new(Call { src, dst, size, load_row, terms, store, token: Token::current() });
        for index in bands {
            let outputs = index * band..size.height.min((index + 1) * band);
            // SAFETY: the planes are as this function's are, and no other thread has these rows.
            dispatch!(rows.call.token, simd => unsafe {
                // Constants unroll the usual loops.
                if (radius, block) == (1, 3) { rows.write(simd, outputs, 1, 3) } else { rows.write(simd, outputs, radius, block) }
            });
        }
        store.finish();
    });
}

#[derive(Clone, Copy)]
struct Call {
    src: Plane,
    dst: Plane,
    size: Size,
    load_row: LoadRow,
    terms: CornerTerms,
    store: Store,
    token: Token,
}

/// The latest pairs of rows of floats. A border takes a window to rows that are no further apart, so none evicts
/// another of its window.
struct Ring {
    /// It keeps what `start` leads to.
    _values: Buffer,
    start: *mut f32,
    pitch: usize,
    held: Vec<usize>,
}

impl Ring {
    fn new(rows: usize, pitch: usize) -> Self {
        let mut values = Buffer::default();
        let start = values.first::<f32>(2 * pitch * rows).as_mut_ptr();
        Self { _values: values, start, pitch, held: memory::filled(usize::MAX, rows) }
    }

    /// Where that row's pair is, and whether it has yet to be written.
    #[inline(always)]
    fn claim(&mut self, row: usize) -> (*mut f32, bool) {
        let slot = row % self.held.len();
        (self.start.wrapping_add(2 * self.pitch * slot), std::mem::replace(&mut self.held[slot], row) != row)
    }
}

/// One thread's working memory. Its unsafe methods need what [`respond`] does, and the terms' own radius and block.
struct Rows {
    call: Call,
    /// The width, in whole vectors.
    pitch: usize,
    /// Room on either side of a pitch for the operator or the block.
    lead: usize,
    /// Source rows, smoothed and differenced along their length.
    filtered: Ring,
    gradients: Ring,
    /// The gradients of each row of a block.
    window: Vec<*const f32>,
    /// A source row or the three products' column sums, between leads.
    bordered: Buffer,
    results: Buffer,
}

/// Fills `before` and `after` places around the `width` values that start at `lead`.
#[inline(always)]
fn add_border(row: &mut [f32], lead: usize, width: usize, [before, after]: [usize; 2], border: Border) {
    let mut fill = |x: i64| row[(lead as i64 + x) as usize] = row[lead + border.index(x, width).unwrap_or(0)];
    (1..=before as i64).for_each(|x| fill(-x));
    (width as i64..(width + after) as i64).for_each(fill);
}

/// The weighted sum of the vectors around `at(radius)`.
///
/// # Safety
/// Those from `at(0)` to `at(2 * radius)` must be readable.
#[inline(always)]
unsafe fn smoothed<S: Simd>(
    simd: S,
    terms: &CornerTerms,
    radius: usize,
    at: impl Fn(usize) -> *const f32,
) -> f32x16<S> {
    // SAFETY: they are readable.
    unsafe {
        let mut sum = load(simd, at(radius)) * terms.smoothing[0];
        for i in 1..radius + 1 {
            sum += (load(simd, at(radius - i)) + load(simd, at(radius + i))) * terms.smoothing[i];
        }
        sum
    }
}

/// Their slope. Its outermost weight is always 1.
///
/// # Safety
/// As for [`smoothed`].
#[inline(always)]
unsafe fn differenced<S: Simd>(
    simd: S,
    terms: &CornerTerms,
    radius: usize,
    at: impl Fn(usize) -> *const f32,
) -> f32x16<S> {
    // SAFETY: they are readable.
    unsafe {
        let mut sum = load(simd, at(2 * radius)) - load(simd, at(0));
        for i in 1..radius {
            sum += (load(simd, at(radius + i)) - load(simd, at(radius - i))) * terms.slope[i];
        }
        sum
    }
}

#[inline(always)]
fn measured<S: Simd>(terms: &CornerTerms, xx: f32x16<S>, xy: f32x16<S>, yy: f32x16<S>) -> f32x16<S> {
    let (xx, xy, yy) = (xx * terms.scale, xy * terms.scale, yy * terms.scale);
    let (trace, gap) = (xx + yy, (xx - yy) * 0.5);
    match terms.measure {
        CornerMeasure::LeastEigenvalue => trace * 0.5 - (gap * gap + xy * xy).sqrt(),
        CornerMeasure::Harris => xx * yy - xy * xy - trace * trace * terms.k,
    }
}

impl Rows {
    fn new(call: Call) -> Self {
        let (radius, block, Size { width, height }) =
            (call.terms.radius as usize, call.terms.block as usize, call.size);
        let pitch = width.next_multiple_of(LANES);
        Self {
            call,
            pitch,
            lead: (block / 2).max(radius).next_multiple_of(LANES),
            filtered: Ring::new(height.min(2 * radius + 1), pitch),
            gradients: Ring::new(height.min(block), pitch),
            window: memory::filled(ptr::null(), block),
            bordered: Buffer::default(),
            results: Buffer::default(),
        }
    }

    /// The row that stands for the one `back` rows above `y`.
    #[inline(always)]
    fn inside(&self, y: usize, back: usize) -> usize {
        self.call.terms.border.index(y as i64 - back as i64, self.call.size.height).unwrap_or(0)
    }

    /// No other thread may write these rows.
    #[inline(always)]
    unsafe fn write<S: Simd>(&mut self, simd: S, outputs: Range<usize>, radius: usize, block: usize) {
        let Call { dst, size, store, token, .. } = self.call;
        for y in outputs {
            // SAFETY: the rows are within the images, and the output's is this thread's.
            unsafe {
                for j in 0..block {
                    self.window[j] = self.gradient_row(simd, self.inside(y + j, block / 2), radius);
                }
                let results = &self.measure_window(simd, block)[..size.width];
                store.write(token, bytemuck::cast_slice(results), slice::from_raw_parts_mut(dst.row(y), dst.row_bytes));
            }
        }
    }

    #[inline(always)]
    unsafe fn filtered_row<S: Simd>(&mut self, simd: S, y: usize, radius: usize) -> *const f32 {
        let (Call { src, size, load_row, terms, token, .. }, pitch, lead) = (self.call, self.pitch, self.lead);
        let (pair, is_missing) = self.filtered.claim(y);
        if is_missing {
            let row = self.bordered.first::<f32>(pitch + 2 * lead);
            // SAFETY: it is one of the source's rows.
            unsafe { load_row(token, src.row(y), &mut row[lead..lead + size.width]) };
            add_border(row, lead, size.width, [radius; 2], terms.border);
            for x in (0..pitch).step_by(LANES) {
                let at = |i: usize| row.as_ptr().wrapping_add(lead + x + i - radius);
                // SAFETY: the leads cover the operator, and a pair is two pitches.
                unsafe {
                    store(smoothed(simd, &terms, radius, at), pair.add(x));
                    store(differenced(simd, &terms, radius, at), pair.add(pitch + x));
                }
            }
        }
        pair
    }

    #[inline(always)]
    unsafe fn gradient_row<S: Simd>(&mut self, simd: S, y: usize, radius: usize) -> *const f32 {
        let (terms, pitch, (pair, is_missing)) = (self.call.terms, self.pitch, self.gradients.claim(y));
        if is_missing {
            let mut rows = [ptr::null(); TALLEST];
            // SAFETY: the rows are within the source, and each pair is two pitches.
            unsafe {
                for (i, row) in rows[..2 * radius + 1].iter_mut().enumerate() {
                    *row = self.filtered_row(simd, self.inside(y + i, radius), radius);
                }
                for x in (0..pitch).step_by(LANES) {
                    store(smoothed(simd, &terms, radius, |i| rows[i].add(pitch + x)), pair.add(x));
                    store(differenced(simd, &terms, radius, |i| rows[i].add(x)), pair.add(pitch + x));
                }
            }
        }
        pair
    }

    /// The responses of the row whose gradients are in the window.
    #[inline(always)]
    unsafe fn measure_window<S: Simd>(&mut self, simd: S, block: usize) -> &[f32] {
        let (Call { size, terms, .. }, pitch, lead, window) = (self.call, self.pitch, self.lead, &self.window[..block]);
        let span = pitch + 2 * lead;
        let (sums, results) = (self.bordered.first::<f32>(3 * span), self.results.first::<f32>(pitch));
        for x in (0..pitch).step_by(LANES) {
            // SAFETY: each pair is two pitches, and each row of sums has one after its lead.
            unsafe {
                let (gx, gy) = (load(simd, window[0].add(x)), load(simd, window[0].add(pitch + x)));
                let (mut xx, mut xy, mut yy) = (gx * gx, gx * gy, gy * gy);
                for pair in &window[1..] {
                    let (gx, gy) = (load(simd, pair.add(x)), load(simd, pair.add(pitch + x)));
                    (xx, xy, yy) = (xx + gx * gx, xy + gx * gy, yy + gy * gy);
                }
                let first = sums.as_mut_ptr().add(lead + x);
                store(xx, first);
                store(xy, first.add(span));
                store(yy, first.add(2 * span));
            }
        }
        for row in sums.chunks_exact_mut(span) {
            add_border(row, lead, size.width, [block / 2, (block - 1) / 2], terms.border);
        }
        for x in (0..pitch).step_by(LANES) {
            // SAFETY: the leads cover the block, and the results are a pitch.
            unsafe {
                let first = sums.as_ptr().add(lead + x - block / 2);
                let (mut xx, mut xy, mut yy) =
                    (load(simd, first), load(simd, first.add(span)), load(simd, first.add(2 * span)));
                for i in 1..block {
                    xx += load(simd, first.add(i));
                    xy += load(simd, first.add(span + i));
                    yy += load(simd, first.add(2 * span + i));
                }
                store(measured(&terms, xx, xy, yy), results.as_mut_ptr().add(x));
            }
        }
        results
    }
}
