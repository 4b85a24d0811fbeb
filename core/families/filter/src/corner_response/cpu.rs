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
    values: Buffer,
    held: Vec<usize>,
}

impl Ring {
    fn new(rows: usize) -> Self {
        Self { values: Buffer::default(), held: memory::filled(usize::MAX, rows) }
    }

    /// Where that row's pair is, and whether it has yet to be written. `values` is the start of the ring's.
    #[inline(always)]
    fn claim(&mut self, values: *mut f32, row: usize, pitch: usize) -> (*mut f32, bool) {
        let slot = row % self.held.len();
        (values.wrapping_add(2 * pitch * slot), std::mem::replace(&mut self.held[slot], row) != row)
    }

    fn start(&mut self, pitch: usize) -> *mut f32 {
        self.values.first::<f32>(2 * pitch * self.held.len()).as_mut_ptr()
    }
}

/// One thread's working memory.
struct Rows {
    call: Call,
    /// Source rows, smoothed and differenced along their length.
    filtered: Ring,
    gradients: Ring,
    /// The gradients of each row of a block.
    window: Vec<*const f32>,
    /// A source row or the three products' column sums, with their borders.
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

/// The weighted sum of the values around `at(radius)`.
#[inline(always)]
fn smoothed<S: Simd>(terms: &CornerTerms, radius: usize, at: impl Fn(usize) -> f32x16<S>) -> f32x16<S> {
    let mut sum = at(radius) * terms.smoothing[0];
    for i in 1..radius + 1 {
        sum += (at(radius - i) + at(radius + i)) * terms.smoothing[i];
    }
    sum
}

#[inline(always)]
fn differenced<S: Simd>(terms: &CornerTerms, radius: usize, at: impl Fn(usize) -> f32x16<S>) -> f32x16<S> {
    let mut sum = at(2 * radius) - at(0);
    for i in 1..radius {
        sum += (at(radius + i) - at(radius - i)) * terms.slope[i];
    }
    sum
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
        let (block, height) = (call.terms.block as usize, call.size.height);
        Self {
            call,
            filtered: Ring::new(height.min(2 * call.terms.radius as usize + 1)),
            gradients: Ring::new(height.min(block)),
            window: memory::filled(ptr::null(), block),
            bordered: Buffer::default(),
            results: Buffer::default(),
        }
    }

    /// # Safety
    /// As for [`respond`], and no other thread may write these rows. `radius` and `block` must be the terms'.
    #[inline(always)]
    unsafe fn write<S: Simd>(&mut self, simd: S, outputs: Range<usize>, radius: usize, block: usize) {
        let Call { src, dst, size: Size { width, height }, load_row, terms, store: output, token } = self.call;
        let (pitch, lead) = (width.next_multiple_of(LANES), (block / 2).max(radius).next_multiple_of(LANES));
        let (filtered, gradients, span) = (self.filtered.start(pitch), self.gradients.start(pitch), pitch + 2 * lead);
        let (bordered, results) = (self.bordered.first::<f32>(3 * span), self.results.first::<f32>(pitch));
        let inside = |y: usize, back: usize| terms.border.index(y as i64 - back as i64, height).unwrap_or(0);
        let window = &mut self.window[..block];
        // SAFETY: each pair in a ring has two pitches of floats, and each bordered row a lead on both sides of one,
        // which covers the operator and the block. The images' rows are within their height.
        unsafe {
            for y in outputs {
                for (j, entry) in window.iter_mut().enumerate() {
                    let gradient_row = inside(y + j, block / 2);
                    let (pair, is_missing) = self.gradients.claim(gradients, gradient_row, pitch);
                    *entry = pair;
                    if !is_missing {
                        continue;
                    }
                    let mut rows = [filtered; TALLEST];
                    for (i, entry) in rows[..2 * radius + 1].iter_mut().enumerate() {
                        let row = inside(gradient_row + i, radius);
                        let (pair, is_missing) = self.filtered.claim(filtered, row, pitch);
                        *entry = pair;
                        if is_missing {
                            load_row(token, src.row(row), &mut bordered[lead..lead + width]);
                            add_border(bordered, lead, width, [radius; 2], terms.border);
                            for x in (0..pitch).step_by(LANES) {
                                let first = bordered.as_ptr().add(lead + x - radius);
                                store(
                                    smoothed(
                                        &terms,
                                        radius,
                                        #[inline(always)]
                                        |i| load(simd, first.add(i)),
                                    ),
                                    pair.add(x),
                                );
                                store(
                                    differenced(
                                        &terms,
                                        radius,
                                        #[inline(always)]
                                        |i| load(simd, first.add(i)),
                                    ),
                                    pair.add(pitch + x),
                                );
                            }
                        }
                    }
                    for x in (0..pitch).step_by(LANES) {
                        store(
                            smoothed(
                                &terms,
                                radius,
                                #[inline(always)]
                                |i| load(simd, rows[i].add(pitch + x)),
                            ),
                            pair.add(x),
                        );
                        store(
                            differenced(
                                &terms,
                                radius,
                                #[inline(always)]
                                |i| load(simd, rows[i].add(x)),
                            ),
                            pair.add(pitch + x),
                        );
                    }
                }

                let sums = bordered.as_mut_ptr().add(lead);
                for x in (0..pitch).step_by(LANES) {
                    let (gx, gy) = (load(simd, window[0].add(x)), load(simd, window[0].add(pitch + x)));
                    let (mut xx, mut xy, mut yy) = (gx * gx, gx * gy, gy * gy);
                    for pair in &window[1..] {
                        let (gx, gy) = (load(simd, pair.add(x)), load(simd, pair.add(pitch + x)));
                        (xx, xy, yy) = (xx + gx * gx, xy + gx * gy, yy + gy * gy);
                    }
                    store(xx, sums.add(x));
                    store(xy, sums.add(span + x));
                    store(yy, sums.add(2 * span + x));
                }
                for row in bordered.chunks_exact_mut(span) {
                    add_border(row, lead, width, [block / 2, (block - 1) / 2], terms.border);
                }
                for x in (0..pitch).step_by(LANES) {
                    let first = bordered.as_ptr().add(lead + x - block / 2);
                    let (mut xx, mut xy, mut yy) =
                        (load(simd, first), load(simd, first.add(span)), load(simd, first.add(2 * span)));
                    for i in 1..block {
                        xx += load(simd, first.add(i));
                        xy += load(simd, first.add(span + i));
                        yy += load(simd, first.add(2 * span + i));
                    }
                    store(measured(&terms, xx, xy, yy), results.as_mut_ptr().add(x));
                }
                let row = slice::from_raw_parts_mut(dst.row(y), dst.row_bytes);
                output.write(token, bytemuck::cast_slice(&results[..width]), row);
            }
        }
    }
}
