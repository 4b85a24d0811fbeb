//! Chooses and launches the kernels of template matching.

use oxpp_base::cuda::{Divisor, WARP};
use oxpp_base::shared::WithSettings;
use oxpp_base::{ElementType, Error, Result, Size};
use oxpp_loops::window::{WindowKernel, WindowLaunch};

use super::terms::*;
use crate::catalog;
use crate::correlate::{GpuCorrelation, Region, TapPlane};

const MOMENTS_BYTES: usize = 2 * size_of::<f64>();

/// The kernel whose shared memory holds a tile of bytes under this template.
fn bytes_kernel(window: Size) -> Option<WindowKernel<MatchTerms>> {
    let steps = (window.width + WARP - 1).div_ceil(WARP);
    let bytes = (BYTES_TILE_WIDTH as usize + WARP * (steps - 1) + 8) * (BYTES_TILE_ROWS as usize + window.height - 1);
    let kernels = [
        (BYTES_SMALL_TILE, catalog::MatchBytes::<BYTES_SMALL_TILE>::KERNEL),
        (BYTES_LARGE_TILE, catalog::MatchBytes::<BYTES_LARGE_TILE>::KERNEL),
    ];
    let fitting = kernels.into_iter().find(|(most, _)| steps <= BYTES_MOST_STEPS as usize && bytes <= *most as usize);
    fitting.map(|(_, kernel)| kernel)
}

/// Whether one kernel makes the scores, with no memory of its own.
pub fn is_direct(window: Size, element: ElementType, channels: usize) -> bool {
    match element.bytes() {
        1 => bytes_kernel(window).is_some(),
        bytes => is_small(window, channels, bytes.max(size_of::<f32>())),
    }
}

pub fn correlation(outputs: Size, window: Size) -> GpuCorrelation {
    GpuCorrelation::new(outputs, window, |region| (2 * region.width + window.width - 1) * region.height * MOMENTS_BYTES)
}

fn window_of(launch: &WindowLaunch<'_>) -> Size {
    Size::new(launch.call().x.window, launch.call().y.window)
}

pub fn of_bytes(launch: WindowLaunch<'_>, job: Job) -> Result<()> {
    let Some(kernel) = bytes_kernel(window_of(&launch)) else { return by_transforms(launch, job) };
    let (call, mut params) = (launch.call(), launch.call().params());
    let across = call.size.width.div_ceil(BYTES_TILE_WIDTH as usize);
    params.tiles_across = Divisor::new(across as u32);
    let tiles = across * call.size.height.div_ceil(BYTES_TILE_ROWS as usize);
    let blocks = tiles * (call.channels - usize::from(call.keep_alpha));
    // SAFETY: the launch vouches for the images and the job for the template, and each block takes a channel of a tile.
    unsafe { launch.launcher().launch(kernel, blocks, BYTES_THREADS, &WithSettings { params, settings: job.terms() }) }
}

pub fn of_reals(launch: WindowLaunch<'_>, job: Job) -> Result<()> {
    let (call, element) = (launch.call(), job.terms().pattern.element);
    if !is_direct(window_of(&launch), element, call.channels) {
        return by_transforms(launch, job);
    }
    let kernel = match element {
        ElementType::U16 => catalog::MatchReals::<u16>::KERNEL,
        ElementType::F32 => catalog::MatchReals::<f32>::KERNEL,
        _ => catalog::MatchReals::<f64>::KERNEL,
    };
    let tile = [REALS_TILE_WIDTH, REALS_TILE_ROWS].map(|side| side as usize);
    launch.in_grid(kernel, job.terms(), REALS_THREADS, call.size.width * call.channels, tile)
}

fn by_transforms(launch: WindowLaunch<'_>, job: Job) -> Result<()> {
    let (terms, window, element) = (job.terms(), window_of(&launch), job.terms().pattern.element);
    let (of_columns, score) = match element {
        ElementType::U8 => (catalog::ColumnMoments::<u8>::KERNEL, catalog::ScoreLarge::<u8>::KERNEL),
        ElementType::I8 => (catalog::ColumnMoments::<i8>::KERNEL, catalog::ScoreLarge::<u8>::KERNEL),
        ElementType::U16 => (catalog::ColumnMoments::<u16>::KERNEL, catalog::ScoreLarge::<u16>::KERNEL),
        ElementType::F32 => (catalog::ColumnMoments::<f32>::KERNEL, catalog::ScoreLarge::<f32>::KERNEL),
        ElementType::F64 => (catalog::ColumnMoments::<f64>::KERNEL, catalog::ScoreLarge::<f64>::KERNEL),
        other => return Err(Error::unsupported(&other)),
    };
    let taps = |channel| TapPlane { data: terms.pattern.data.wrapping_add(channel * element.bytes()), ..terms.pattern };
    let finish = |region: &Region<'_>| {
        let Size { width, height } = region.call.size;
        let (lines, columns) = (width + window.width - 1, region.fft.grids);
        let mut large =
            LargeMatchTerms { terms, fft: region.fft, columns, tolerance: terms.tolerance(), ..Default::default() };
        // A block has a line for each lane, and a run for each warp.
        let blocks = |lines: usize, outputs: usize, window: usize| {
            [lines.div_ceil(WARP), outputs.div_ceil(window.min(MOMENTS_RUN as usize) * MOMENTS_THREADS as usize / WARP)]
        };
        // SAFETY: the moments take the grids' place, which `correlation` has made large enough, and the scores are the
        // region's outputs.
        unsafe {
            if terms.needs_moments() {
                large.windows = columns.wrapping_add(lines * height * MOMENTS_BYTES);
                region.launch(of_columns, large, blocks(lines, height, window.height), MOMENTS_THREADS)?;
                region.launch(
                    catalog::WindowMoments::KERNEL,
                    large,
                    blocks(height, width, window.width),
                    MOMENTS_THREADS,
                )?;
            }
            region.for_each_output(score, large)
        }
    };
    // SAFETY: the job vouches for the template, and for the memory of this same correlation.
    unsafe {
        correlation(launch.call().size, window).run(
            launch,
            element,
            (&taps, terms.centres_taps()),
            job.memory(),
            &finish,
        )
    }
}
