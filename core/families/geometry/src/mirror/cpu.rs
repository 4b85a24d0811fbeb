//! Mirroring on the CPU. In place, each row is exchanged with its image.

use std::slice;

use fearless_simd::{Simd, SimdBase, u8x16};
use oxpp_base::simd::store::Buffer;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Plane, cpu};
use oxpp_loops::sample::PixelFormat;

use super::params::Reversal;

const VECTOR_BYTES: usize = 16;

/// Each of `planes` is a source and its destination, of which the first `rows` are made.
///
/// # Safety
/// They must be host memory of one size: the sources readable, and the destinations writable. Unless it is in place, no
/// destination may share bytes with a source.
pub unsafe fn run(format: PixelFormat, planes: &[[Plane; 2]], rows: usize, reversal: Reversal) {
    let (Plane { row_bytes, height, .. }, token) = (planes[0][1], Token::current());
    let (traffic, band) = (2 * row_bytes * height * planes.len(), cpu::TASK_COST.div_ceil(row_bytes));
    let (store, bands) = (format.store(if reversal.in_place { 0 } else { traffic }), rows.div_ceil(band));
    cpu::share(planes.len() * bands, traffic, &|tasks| {
        let mut buffer = Buffer::default();
        let (near, far) = buffer.first::<u8>(2 * row_bytes).split_at_mut(row_bytes);
        let fetch = |row: *mut u8, to: &mut [u8]| {
            // SAFETY: it is a source row, which only this task writes, if any does.
            let from = unsafe { slice::from_raw_parts(row, row_bytes) };
            if reversal.columns {
                dispatch!(token, simd => reverse(simd, format.bytes(), from, to));
            } else {
                to.copy_from_slice(from);
            }
        };
        // SAFETY: it is a destination row, which belongs to this task alone.
        let put =
            |from: &[u8], row: *mut u8| store.write(token, from, unsafe { slice::from_raw_parts_mut(row, row_bytes) });
        for task in tasks {
            let ([src, dst], top) = (planes[task / bands], task % bands * band);
            for y in top..rows.min(top + band) {
                let other = if reversal.rows { height - 1 - y } else { y };
                fetch(src.row(other), near);
                if reversal.in_place && other != y {
                    fetch(src.row(y), far);
                    put(far, dst.row(other));
                }
                put(near, dst.row(y));
            }
        }
        store.finish();
    });
}

/// A vector takes as many whole pixels as it holds. The next store overwrites its spare bytes.
#[inline(always)]
fn reverse<S: Simd>(simd: S, pixel: usize, from: &[u8], to: &mut [u8]) {
    let (step, length) = (VECTOR_BYTES / pixel * pixel, from.len());
    let order = u8x16::from_fn(simd, |i| (VECTOR_BYTES + i % pixel).saturating_sub((i / pixel + 1) * pixel) as u8);
    let mut done = 0;
    while done + VECTOR_BYTES <= length {
        let pixels = u8x16::from_slice(simd, &from[length - done - VECTOR_BYTES..][..VECTOR_BYTES]);
        pixels.swizzle_dyn(order).store_slice(&mut to[done..][..VECTOR_BYTES]);
        done += step;
    }
    for (to, from) in to[done..].chunks_exact_mut(pixel).zip(from[..length - done].rchunks_exact(pixel)) {
        to.copy_from_slice(from);
    }
}
