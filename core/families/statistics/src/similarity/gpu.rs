//! Launches `similarity.cuh`.

use oxpp_base::cuda::{DevicePlane, Divisor, Kernel, Launcher};
use oxpp_base::{Error, Result, Scratch, Size, Stream, Temporaries};
use oxpp_loops::reduce::{MERGE_THREADS, WALK_CHUNK_BYTES, take_scratch};

use super::call::{Images, SimilarityCall};
use super::params::*;
use super::scales::{LOWPASS, Scale, Shrink, WINDOW};
use crate::catalog::{SsimReport, SsimScore, SsimShrink};

/// The most blocks that score one channel.
const MOST_BLOCKS: usize = 1024;

/// For `f32`s and for bytes.
const SHRINKERS: [&Kernel<SsimShrinkParams>; 2] = [SsimShrink::<f32>::KERNEL, SsimShrink::<u8>::KERNEL];
/// The same, by method.
const SCORERS: [[&Kernel<SsimScoreParams>; 2]; 3] = [
    [SsimScore::<f32, SSIM_SINGLE>::KERNEL, SsimScore::<u8, SSIM_SINGLE>::KERNEL],
    [SsimScore::<f32, SSIM_WANG>::KERNEL, SsimScore::<u8, SSIM_WANG>::KERNEL],
    [SsimScore::<f32, SSIM_STAR>::KERNEL, SsimScore::<u8, SSIM_STAR>::KERNEL],
];

/// Across and down.
fn tiles(size: Size) -> (usize, usize) {
    (size.width.div_ceil(SSIM_TILE_WIDTH as usize), size.height.div_ceil(SSIM_TILE_HEIGHT as usize))
}

/// The scratch memory of a scale's blocks.
pub fn sums_bytes(scale: &Scale, channels: usize) -> usize {
    let (across, down) = tiles(scale.size);
    ((across * down).min(MOST_BLOCKS) * channels * size_of::<[f64; 3]>()).next_multiple_of(Scratch::ALIGNMENT)
}

fn describe_images(images: &Images<'_>) -> SsimImages {
    SsimImages {
        planes: images.views.map(|view| DevicePlane::new(&view.plane(), view.pixel().element.bytes())),
        width: images.size.width as i32,
        height: images.size.height as i32,
        channels: images.channels as i32,
    }
}

/// # Safety
/// `output` must have room for `results` `f32`s, which are no more than the channels. It, the images and the scratch
/// memory must be for the GPU.
pub unsafe fn run(
    call: &mut SimilarityCall<'_>,
    output: *mut u8,
    results: usize,
    mut scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (launcher, channels, method) = (Launcher::new(stream, output)?, call.original().channels, call.method());
    let mut report =
        SsimReportParams { output, channels: channels as u32, results: results as u32, method, ..Default::default() };
    let (mut previous, beside, mut temporaries) =
        (call.original(), call.original().views[0].plane(), Temporaries::new(stream));
    for ((scale, images), described) in call.scales().zip(&mut report.scales) {
        let scored = Size::new(scale.size.width - method.lost(), scale.size.height - method.lost());
        let (across, down) = tiles(scored);
        let sums = take_scratch(&mut scratch, sums_bytes(scale, channels), &beside, &mut temporaries)?;
        let blocks = (across * down).min(MOST_BLOCKS);
        let count = (scored.width * scored.height) as f64;
        *described = SsimScale { sums, count, weight: scale.weight, blocks: blocks as u32 };
        let params = SsimScoreParams {
            images: describe_images(images),
            sums,
            window: WINDOW,
            weight: scale.weight as f32,
            is_last: scale.is_last,
            tiles_across: Divisor::new(across as u32),
            tiles: i32::try_from(across * down).map_err(|_| Error::TooLarge)? as u32,
        };
        if let Some(filter) = scale.shrink {
            // SAFETY: the call is borrowed mutably, and made this scale's images to the size that the filter gives.
            unsafe { shrink(&launcher, previous, images, filter) }?;
        }
        let kernel = SCORERS[method as usize][usize::from(images.are_bytes)];
        // SAFETY: it is for the images' type, and stays within the images and the sums that were taken.
        unsafe { launcher.launch(kernel, blocks * channels, SSIM_THREADS, &params) }?;
        previous = images;
    }
    // SAFETY: it reads those sums, and writes `results` floats to `output`.
    unsafe { launcher.launch(SsimReport::KERNEL, 1, MERGE_THREADS, &report) }
}

/// # Safety
/// `dst` must be writable `f32`s, of the size that the filter makes of `src`.
unsafe fn shrink(launcher: &Launcher, src: &Images<'_>, dst: &Images<'_>, filter: Shrink) -> Result<()> {
    // A block's span is rounded out to whole chunks at both ends, and starts a pixel early.
    let span_pixels = (SSIM_SPAN - 2 * WALK_CHUNK_BYTES) as usize / src.channels - 1;
    let longest_run = span_pixels.checked_sub(filter.taps()).ok_or(Error::TooLarge)? / filter.factor() + 1;
    let run = dst.size.width.div_ceil(dst.size.width.div_ceil(longest_run));
    let across = dst.size.width.div_ceil(run);
    let params = SsimShrinkParams {
        src: describe_images(src),
        dst: describe_images(dst),
        lowpass: LOWPASS.map(|tap| tap as f32),
        is_box: matches!(filter, Shrink::Box(_)),
        taps: filter.taps() as i32,
        factor: filter.factor() as i32,
        divisor: filter.divisor(),
        run: run as i32,
        blocks_across: Divisor::new(across as u32),
    };
    let blocks = 2 * across * dst.size.height;
    // SAFETY: it is for the source's type, reflects its reads into that, and writes only the pixels of `dst`.
    unsafe { launcher.launch(SHRINKERS[usize::from(src.are_bytes)], blocks, SSIM_THREADS, &params) }
}
