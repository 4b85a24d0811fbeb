//! The warp loop on the CPU. A task is a tile, so that a turned source stays in the caches.

use oxpp_base::simd::Token;
use oxpp_base::simd::store::prefetch;
use oxpp_base::{Plane, cpu};

use super::params::WarpParams;
use super::positions::{RUN, Run};
use super::sampler;
use super::taps::Taps;

const TILE_WIDTH: usize = 8 * RUN;
const TILE_HEIGHT: usize = 32;
/// Rows whose runs take each step together. A step waits for the one before, and the other runs fill that time.
const TOGETHER: usize = 4;
/// What one pixel costs, in bytes moved.
const PIXEL_COST: usize = 32;

/// [`sample`](super::sampler::sample) for one format.
pub type RunFunction = unsafe fn(Token, &WarpParams, &Plane, &Run, &Taps, *mut u8);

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
        let (params, mut runs, mut taps) = (shared.0, [Run::EMPTY; TOGETHER], [Taps::EMPTY; TOGETHER]);
        for task in tasks {
            let (pair, left, top) =
                (task / across / down, task % across * TILE_WIDTH, task / across % down * TILE_HEIGHT);
            let ([src, dst], pixel_bytes) = (&planes[pair], planes[pair][1].row_bytes / width);
            let (inside, fills) = (sampler::inside(src, pixel_bytes, params.filter), params.border.is_constant);
            for y in (top..height.min(top + TILE_HEIGHT)).step_by(TOGETHER) {
                let runs = &mut runs[..TOGETHER.min(height - y)];
                for x in (left..width.min(left + TILE_WIDTH)).step_by(RUN) {
                    // SAFETY: the pair is one of the parameters', and the runs lie within what is written.
                    unsafe { Run::locate(runs, token, params, pair, x, y) };
                    Taps::fill(&mut taps, token, params, runs, src, inside);
                    for (i, run) in runs.iter().enumerate().filter(|(_, run)| run.sampled != 0 || fills) {
                        let to = dst.row(y + i).wrapping_add(x * pixel_bytes);
                        prefetch(to.wrapping_offset(TOGETHER as isize * dst.step), RUN * pixel_bytes);
                        // SAFETY: the taps are placed for this source. The run lies within the row, and is this task's.
                        unsafe { sample(token, params, src, run, &taps[i], to) };
                    }
                }
            }
        }
    });
}
