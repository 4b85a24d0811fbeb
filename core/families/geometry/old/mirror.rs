//! The mirror loop. In place, each row is exchanged with its image.

use std::slice;

use fearless_simd::{Simd, SimdBase, u8x16};

use super::pairs::PairSet;
use super::{channel_slot, tile_grid};
use oxpp_base::simd::store::Buffer;
use oxpp_base::cpu;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::cuda::{Launcher, WARP};
use oxpp_base::{Error, Location, Plane, Result, Size, Stream, Temporaries};

const VECTOR_BYTES: usize = 16;

#[derive(Clone, Copy)]
pub struct Reversal {
    pub columns: bool,
    pub rows: bool,
    /// Whether each destination is its own source.
    pub in_place: bool,
}

/// `kernels` are for the pairs' size of scalar, with 1, 3 and 4 channels.
pub fn run(kernels: &[&'static Kernel; 3], pairs: PairSet, reversal: Reversal, stream: Stream) -> Result<()> {
    let Size { width, height } = pairs.dst.size;
    if pairs.src.size != pairs.dst.size {
        return Err(Error::SizeMismatch(pairs.src.size, pairs.dst.size));
    }
    if pairs.is_empty() {
        return Ok(());
    }
    let rows = if reversal.in_place && reversal.rows { height.div_ceil(2) } else { height };
    let mut temporaries = Temporaries::new(stream);
    let pairs = if reversal.in_place { pairs } else { pairs.detached(&mut temporaries)? };
    if pairs.location == Location::Host {
        return cpu::try_run(stream, &mut || {
            pairs.planes(&mut temporaries).map(|planes| run_on_cpu(&pairs, &planes, rows, reversal))
        });
    }
    let (format, skew) = (pairs.format, pairs.skew(MAP_ALIGNMENT as usize));
    let segment = WARP * VECTOR_BYTES / if format.channels == 4 { format.bytes() } else { format.scalar_bytes };
    let columns = if reversal.in_place && !reversal.rows { width.div_ceil(2) } else { width };
    let (grid, warps) = tile_grid((skew + columns).div_ceil(segment), rows, pairs.count)?;
    let params = MirrorParams {
        pairs: pairs.for_kernel(),
        grid,
        warps: warps as u32,
        skew: skew as i32,
        reverses_columns: reversal.columns.into(),
        reverses_rows: reversal.rows.into(),
        in_place: reversal.in_place.into(),
    };
    let (kernel, blocks) = (kernels[channel_slot(params.pairs.channels)], warps.div_ceil(MAP_THREADS as usize / WARP));
    // SAFETY: mirror kernels take `MirrorParams`, and stay within the pairs' parts.
    unsafe { Launcher::new(stream, pairs.first_output())?.launch(kernel, blocks, MAP_THREADS, &params) }
}

fn run_on_cpu(pairs: &PairSet, planes: &[[Plane; 2]], rows: usize, reversal: Reversal) {
    let (format, Plane { row_bytes, height, .. }, token) = (pairs.format, planes[0][1], Token::current());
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
