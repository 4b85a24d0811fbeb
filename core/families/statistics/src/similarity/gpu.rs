//! Launches `similarity.cuh`.


use super::{Call, Images, LOWPASS, Scale, Scratch, Shrink, WINDOW};
use oxpp_base::cuda::Launcher;
use oxpp_loops::reduce::walk::describe;
use oxpp_base::{Error, Result, Size, Stream};

/// The most blocks that score one channel.
const MOST_BLOCKS: usize = 1024;

/// For `f32`s and for bytes.
const SHRINKERS: [&Kernel; 2] = [SsimShrink::<f32>::KERNEL, SsimShrink::<u8>::KERNEL];
/// The same, by method.
const SCORERS: [[&Kernel; 2]; 3] = [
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

fn describe_images(images: &Images) -> SsimImages {
    SsimImages {
        planes: images.planes.map(|plane| describe(&plane, if images.are_bytes { 1 } else { size_of::<f32>() })),
        width: images.size.width as i32,
        height: images.size.height as i32,
        channels: images.channels as i32,
    }
}

pub fn run(call: &Call, mut scratch: Scratch<'_>, stream: Stream) -> Result<()> {
    let (launcher, channels) = (Launcher::new(stream, call.results.data)?, call.original.channels);
    let mut report = SsimReportParams {
        output: call.results.data,
        channels: channels as u32,
        results: (call.results.row_bytes / size_of::<f32>()) as u32,
        method: call.method as u32,
        ..SsimReportParams::default()
    };
    let mut previous = &call.original;
    for ((scale, images), described) in call.scales.iter().zip(&mut report.scales) {
        let scored = Size::new(scale.size.width - call.method.lost(), scale.size.height - call.method.lost());
        let (across, down) = tiles(scored);
        let (sums, blocks) = (scratch.take(sums_bytes(scale, channels))?, (across * down).min(MOST_BLOCKS));
        let count = (scored.width * scored.height) as f64;
        *described = SsimScale { sums, count, weight: scale.weight, blocks: blocks as u32 };
        let params = SsimScoreParams {
            images: describe_images(images),
            sums,
            window: WINDOW,
            weight: scale.weight as f32,
            is_last: scale.is_last.into(),
            tiles_across: Divisor::new(across as u32),
            tiles: i32::try_from(across * down).map_err(|_| Error::TooLarge)? as u32,
        };
        if let Some(filter) = scale.shrink {
            shrink(&launcher, previous, images, filter)?;
        }
        let kernel = SCORERS[call.method as usize][usize::from(images.are_bytes)];
        // SAFETY: it takes `SsimScoreParams`, and stays within the images and the sums that were taken.
        unsafe { launcher.launch(kernel, blocks * channels, SSIM_THREADS, &params) }?;
        previous = images;
    }
    // SAFETY: it takes `SsimReportParams`, reads those sums, and writes the results.
    unsafe { launcher.launch(SsimReport::KERNEL, 1, REPORT_THREADS, &report) }
}

fn shrink(launcher: &Launcher, src: &Images, dst: &Images, filter: Shrink) -> Result<()> {
    // A block's span is rounded out to whole chunks at both ends, and starts a pixel early.
    let span_pixels = (SSIM_SPAN - 2 * WALK_CHUNK_BYTES) as usize / src.channels - 1;
    let longest_run = span_pixels.checked_sub(filter.taps()).ok_or(Error::TooLarge)? / filter.factor() + 1;
    let run = dst.size.width.div_ceil(dst.size.width.div_ceil(longest_run));
    let across = dst.size.width.div_ceil(run);
    let params = SsimShrinkParams {
        src: describe_images(src),
        dst: describe_images(dst),
        lowpass: LOWPASS.map(|tap| tap as f32),
        is_box: matches!(filter, Shrink::Box(_)).into(),
        taps: filter.taps() as i32,
        factor: filter.factor() as i32,
        divisor: filter.divisor(),
        run: run as i32,
        blocks_across: Divisor::new(across as u32),
    };
    let blocks = 2 * across * dst.size.height;
    // SAFETY: it takes `SsimShrinkParams`, and stays within the images.
    unsafe { launcher.launch(SHRINKERS[usize::from(src.are_bytes)], blocks, SSIM_THREADS, &params) }
}
