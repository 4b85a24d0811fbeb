//! Mirroring on the CPU. In place, each row is exchanged with its image.

use std::slice;

use fearless_simd::{Simd, SimdBase};
use oxpp_base::simd::blockwise::BLOCK;
use oxpp_base::simd::reorder::store_first;
use oxpp_base::simd::store::Buffer;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{Plane, cpu};
use oxpp_loops::sample::PixelFormat;

use super::params::Reversal;
use crate::output::Output;

/// Each of `planes` is a source and its destination, of which the first `rows` are made.
///
/// # Safety
/// They must be host memory of one size: the sources readable, and the destinations writable. Unless it is in place, no
/// destination may share bytes with a source.
pub unsafe fn run(format: PixelFormat, planes: &[[Plane; 2]], rows: usize, reversal: Reversal) {
    let (Plane { row_bytes, height, .. }, token) = (planes[0][1], Token::current());
    let (traffic, band) = (2 * row_bytes * height * planes.len(), cpu::TASK_COST.div_ceil(row_bytes));
    let (store, bands) = (format.store(if reversal.in_place { 0 } else { traffic }), rows.div_ceil(band));
    let arrange = match format.bytes() {
        _ if !reversal.columns => |_, from: &[u8], to: &mut [u8]| to.copy_from_slice(from),
        1 => reverse::<1>,
        2 => reverse::<2>,
        3 => reverse::<3>,
        4 => reverse::<4>,
        6 => reverse::<6>,
        8 => reverse::<8>,
        12 => reverse::<12>,
        16 => reverse::<16>,
        bytes => unreachable!("no pixel has {bytes} bytes"),
    };
    cpu::share(planes.len() * bands, traffic, &|tasks| {
        let (mut output, mut saved) = (Output::new(store), Buffer::default());
        let saved = saved.first::<u8>(if reversal.in_place { row_bytes } else { 0 });
        // SAFETY: it is given a readable row, and another which belongs to this task alone.
        let mut put = |from: *const u8, to: *mut u8| unsafe {
            let results = slice::from_raw_parts_mut(output.start(to, row_bytes), row_bytes);
            arrange(token, slice::from_raw_parts(from, row_bytes), results);
            output.finish(to, row_bytes);
        };
        for task in tasks {
            let ([src, dst], top) = (planes[task / bands], task % bands * band);
            for y in top..rows.min(top + band) {
                let other = if reversal.rows { height - 1 - y } else { y };
                if !reversal.in_place {
                    put(src.row(other), dst.row(y));
                    continue;
                }
                // SAFETY: it is a source row, which only this task writes.
                saved.copy_from_slice(unsafe { slice::from_raw_parts(src.row(y), row_bytes) });
                if other != y {
                    put(src.row(other), dst.row(y));
                }
                put(saved.as_ptr(), dst.row(other));
            }
        }
        store.finish();
    });
}

fn reverse<const PIXEL: usize>(token: Token, from: &[u8], to: &mut [u8]) {
    dispatch!(token, simd => reverse_at_level::<_, PIXEL>(simd, from, to));
}

/// A vector takes as many whole pixels as it holds. The next store overwrites its spare bytes.
#[inline(always)]
fn reverse_at_level<S: Simd, const PIXEL: usize>(simd: S, from: &[u8], to: &mut [u8]) {
    let (width, length) = (S::u8s::LEN, from.len());
    // SSE2 has no byte shuffle.
    if length < width || (cfg!(target_arch = "x86_64") && width == BLOCK) {
        for (to, from) in to.as_chunks_mut::<PIXEL>().0.iter_mut().zip(from.as_chunks().0.iter().rev()) {
            *to = *from;
        }
        return;
    }
    let step = width / PIXEL * PIXEL;
    let order = S::u8s::from_fn(
        simd,
        #[inline(always)]
        |i| (width + i % PIXEL).saturating_sub((i / PIXEL + 1) * PIXEL) as u8,
    );
    let (mut done, to) = (0, &mut to[..length]);
    while done + width <= length {
        let pixels = S::u8s::from_slice(simd, &from[length - done - width..][..width]);
        pixels.swizzle_dyn(order).store_slice(&mut to[done..][..width]);
        done += step;
    }
    let last = S::u8s::from_slice(simd, &from[..width]).swizzle_dyn(order - (width - step) as u8);
    // SAFETY: they are the row's last whole pixels.
    unsafe { store_first::<S>(last, step, to[length - step..].as_mut_ptr()) };
}
