//! The warp loop on the CPU. A task is a tile, so that a turned source stays in the caches.

use oxpp_base::simd::Token;
use oxpp_base::simd::store::prefetch;
use oxpp_base::{Plane, cpu};

use super::params::WarpParams;
use super::positions::{Coverage, RUN, Run};

const TILE_WIDTH: usize = 8 * RUN;
const TILE_HEIGHT: usize = 32;
/// What one pixel costs, in bytes moved.
const PIXEL_COST: usize = 32;

/// [`sample`](super::sampler::sample) for one format.
pub type RunFunction = unsafe fn(Token, &WarpParams, &Plane, &Run, *mut u8);

/// The parameters, for every thread.
struct Shared<'a>(&'a WarpParams);

// SAFETY: the parameters' pointers are only read, and each output pixel has one writer.
unsafe impl Sync for Shared<'_> {}

/// # Safety
/// As for `Warper::run`. The planes must be the parameters' pairs, in host memory and `sample`'s format.
pub unsafe fn run(sample: RunFunction, params: &WarpParams, planes: &[[Plane; 2]]) {
    let (width, height) = (params.pairs.dst.width as usize, params.pairs.dst.height as usize);
    let (across, down) = (width.div_ceil(TILE_WIDTH), height.div_ceil(TILE_HEIGHT));
    let (token, shared) = (Token::current(), &Shared(params));
    cpu::share(planes.len() * across * down, planes.len() * width * height * PIXEL_COST, &|tasks| {
        let (params, mut run) = (shared.0, Run::EMPTY);
        for task in tasks {
            let (pair, left, top) =
                (task / across / down, task % across * TILE_WIDTH, task / across % down * TILE_HEIGHT);
            let ([src, dst], pixel_bytes) = (&planes[pair], planes[pair][1].row_bytes / width);
            for y in top..height.min(top + TILE_HEIGHT) {
                for x in (left..width.min(left + TILE_WIDTH)).step_by(RUN) {
                    // SAFETY: the pair is one of the parameters', and the place lies within what is written.
                    unsafe { run.locate(token, params, pair, x, y) };
                    if run.coverage != Coverage::None {
                        let to = dst.row(y).wrapping_add(x * pixel_bytes);
                        prefetch(to.wrapping_offset(2 * dst.step), RUN * pixel_bytes);
                        // SAFETY: the run lies within the row, and belongs to this task alone.
                        unsafe { sample(token, params, src, &run, to) };
                    }
                }
            }
        }
    });
}
