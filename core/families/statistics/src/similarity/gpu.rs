//! Launches `similarity.cuh`.

use oxpp_base::cuda::{Divisor, Kernel, Launcher};
use oxpp_base::{Error, Plane, Result, Scratch, Size, Stream};
use oxpp_loops::reduce::{MERGE_THREADS, WALK_CHUNK_BYTES};

use super::params::*;
use super::scales::{LOWPASS, Scale, Shrink, SimilaritySettings, WINDOW};
use crate::catalog::{SsimReport, SsimScore, SsimShrink};
use crate::pairs::DevicePairs;

/// For `f32`s and for bytes.
const SHRINKERS: [&Kernel<SsimShrinkParams>; 2] = [SsimShrink::<f32>::KERNEL, SsimShrink::<u8>::KERNEL];
/// The same, by method.
const SCORERS: [[&Kernel<SsimScoreParams>; 2]; 3] = [
    [SsimScore::<f32, SSIM_SINGLE>::KERNEL, SsimScore::<u8, SSIM_SINGLE>::KERNEL],
    [SsimScore::<f32, SSIM_WANG>::KERNEL, SsimScore::<u8, SSIM_WANG>::KERNEL],
    [SsimScore::<f32, SSIM_STAR>::KERNEL, SsimScore::<u8, SSIM_STAR>::KERNEL],
];

/// Those that score one channel of windows at this many places.
fn blocks(size: Size) -> usize {
    let tiles = size.width.div_ceil(SSIM_TILE_WIDTH as usize) * size.height.div_ceil(SSIM_TILE_HEIGHT as usize);
    tiles.min(SSIM_MOST_BLOCKS as usize)
}

/// The scratch memory of a scale's blocks.
pub fn sums_bytes(scale: &Scale, channels: usize) -> usize {
    (blocks(scale.size) * channels * size_of::<[f64; 3]>()).next_multiple_of(Scratch::ALIGNMENT)
}

/// The launches are the same for any number of pairs.
///
/// # Safety
/// There must be `count` pairs, and `output` must have room for their results. All of it must be for the GPU. The
/// batch's size must suit the settings, and pairs with their own sizes must not shrink first.
pub unsafe fn run(
    pairs: DevicePairs,
    count: usize,
    settings: SimilaritySettings,
    output: *mut u8,
    stream: Stream,
) -> Result<()> {
    let (launcher, channels, method) = (Launcher::new(stream, output)?, pairs.channels as usize, settings.method);
    let scales = || settings.scales(Size::new(pairs.size[0] as usize, pairs.size[1] as usize));
    let first_shrink = scales().next().and_then(|scale| scale.shrink);
    let batch = SsimBatch {
        pairs,
        levels: scales().count() as i32,
        first_factor: first_shrink.map_or(1, Shrink::factor) as i32,
        shortest_side: method.shortest_side() as i32,
        lost: method.lost() as i32,
    };
    let (mut report, mut are_bytes) = (SsimReportParams { batch, output, method, ..Default::default() }, true);
    for (level, scale) in scales().enumerate() {
        if let Some(filter) = scale.shrink {
            if scale.step(channels) > Plane::LIMIT {
                return Err(Error::TooLarge);
            }
            let (params, blocks) = shrinking(batch, level, scale.size, filter)?;
            let kernel = SHRINKERS[usize::from(std::mem::take(&mut are_bytes))];
            // SAFETY: it is for the finer scale's type, reflects its reads into that, and writes only to scratch
            // memory that it has found large enough.
            unsafe { launcher.launch(kernel, blocks.saturating_mul(count), SSIM_THREADS, &params) }?;
        }
        let blocks = channels * blocks(Size::new(scale.size.width - method.lost(), scale.size.height - method.lost()));
        let params = SsimScoreParams {
            batch,
            level: level as i32,
            blocks: Divisor::new(blocks as u32),
            window: WINDOW.map(|tap| tap as f32),
            weight: scale.weight as f32,
            is_last: scale.is_last,
        };
        report.weights[level] = scale.weight;
        let kernel = SCORERS[method as usize][usize::from(are_bytes)];
        // SAFETY: it is for the scale's type, and stays within its images and the same scratch memory.
        unsafe { launcher.launch(kernel, blocks * count, SSIM_THREADS, &params) }?;
    }
    // SAFETY: each block reads one pair's sums, and writes its results to `output`.
    unsafe { launcher.launch(SsimReport::KERNEL, count, MERGE_THREADS, &report) }
}

/// The parameters that make a scale of at most `size`, and the blocks for each pair.
fn shrinking(batch: SsimBatch, level: usize, size: Size, filter: Shrink) -> Result<(SsimShrinkParams, usize)> {
    // A block's span is rounded out to whole chunks at both ends, and starts a pixel early.
    let span_pixels = (SSIM_SPAN - 2 * WALK_CHUNK_BYTES) as usize / batch.pairs.channels as usize - 1;
    let longest_run = span_pixels.checked_sub(filter.taps()).ok_or(Error::TooLarge)? / filter.factor() + 1;
    let run = size.width.div_ceil(size.width.div_ceil(longest_run));
    let across = size.width.div_ceil(run);
    let params = SsimShrinkParams {
        batch,
        level: level as i32,
        lowpass: LOWPASS.map(|tap| tap as f32),
        is_box: matches!(filter, Shrink::Box(_)),
        taps: filter.taps() as i32,
        factor: filter.factor() as i32,
        divisor: filter.divisor(),
        run: run as i32,
        blocks_across: Divisor::new(across as u32),
        rows: Divisor::new(size.height as u32),
    };
    Ok((params, 2 * across * size.height))
}
