//! Chooses and launches a separable filter's kernels.

use oxpp_base::cuda::{Divisor, Launcher, StreamMemory};
use oxpp_base::shared::WithSettings;
use oxpp_base::{ElementType, Plane, Result, Size};
use oxpp_loops::window::{Axis, WindowCall, WindowKernel, WindowLaunch};

use super::params::*;
use crate::catalog;
use crate::convolve::{CONVOLVE, ConvolveTerms};
use crate::rounding::rounder;
use crate::short_sums::{SHORT_SEPARABLE_HALO, SHORT_SEPARABLE_TAPS, ShortSumTerms};

const THREADS: usize = SEPARABLE_THREADS as usize;
const TILE_RUN: usize = SEPARABLE_RUN as usize;
const QUAD: usize = 4;
/// Bounds the scratch memory of a filter that is too wide for one pass.
const SCRATCH_BYTES: usize = 64 << 20;
const SCRATCH_WIDTH: usize = 1 << 16;

/// The most taps with which the window loop is faster on a column.
const COLUMN_TAPS: usize = 32;
/// The same for integer taps, on either axis.
const INTEGER_TAPS: usize = 255;
/// Beyond these scalars along a row, turning a tile is faster than moving sums along a warp.
const NEAR_REACH: usize = 24;

type ShortSums = fn(WindowLaunch<'_>, ShortSumTerms) -> Result<()>;

/// Those of one pair of element and tap types.
pub struct SeparableKernels {
    /// Along rows, and along columns.
    pub one_axis: [WindowKernel<SeparableLaunch>; 2],
    /// Only `f32` taps have this.
    pub both_axes: Option<WindowKernel<SeparableLaunch>>,
    /// For narrow integers under a few `f32` taps.
    pub short: Option<ShortSums>,
    /// For those under more.
    pub turned: Option<WindowKernel<SeparableTerms>>,
}

impl SeparableKernels {
    pub fn start(&self, launch: WindowLaunch<'_>, source: ElementType, terms: SeparableTerms) -> Result<()> {
        if let Some(strip) = widening_strip(&launch, [source, terms.output]) {
            return launch.in_strips(strip, short_terms(terms));
        }
        if source == terms.output
            && let Some(started) = self.start_short(launch, terms).transpose()
        {
            return started;
        }
        let call = launch.call();
        let kernel = match call.taps {
            [_, None] => self.one_axis[0],
            [None, _] => self.one_axis[1],
            _ if call.x.window > taps_per_tile(call.channels) => return in_two_passes(launch, self.one_axis[1], terms),
            _ => self.both_axes.expect("only f32 taps come in pairs"),
        };
        // SAFETY: the launch vouches for its call, whose types chose these kernels.
        unsafe { start(launch.launcher(), kernel, call, terms) }
    }

    /// Hands short filters of narrow integers to the window kernels, which take the same terms in the same order, but a
    /// word of pixels at a time. `None` for any other.
    fn start_short(&self, launch: WindowLaunch<'_>, terms: SeparableTerms) -> Result<Option<()>> {
        let (call, SeparableTerms { quotient, output, truncates }) = (launch.call(), terms);
        if !output.is_integer() || output.bytes() > 2 || call.check_reach().is_err() {
            return Ok(None);
        }
        let (taps, reach) = (call.x.window.max(call.y.window), (call.x.window - 1) * call.channels);
        let is_short = taps <= SHORT_SEPARABLE_TAPS as usize && reach <= SHORT_SEPARABLE_HALO as usize;
        if let Some(turned) = self.turned.filter(|_| call.taps[0].is_some() && (!is_short || reach > NEAR_REACH))
            && launch.fills_turned_tiles(turned)?
        {
            return launch.in_turned_tiles(turned, terms, TURNED_SEPARABLE_RUN as usize).map(Some);
        }
        let line = match (call.taps, self.short) {
            ([None, Some(taps)], Some(_)) if taps.count() <= COLUMN_TAPS => taps,
            ([Some(taps), None] | [None, Some(taps)], None) if taps.count() <= INTEGER_TAPS => taps,
            // Absent column taps are a single one.
            ([Some(_), _], Some(short)) if is_short => {
                return short(launch, short_terms(terms)).map(Some);
            }
            _ => return Ok(None),
        };
        let terms = ConvolveTerms { quotient, scale: 1.0, rounder: rounder(truncates).into() };
        CONVOLVE.get((output, output, line.element()))?.launch(launch.with_taps([Some(line), None])?, terms).map(Some)
    }
}

fn short_terms(terms: SeparableTerms) -> ShortSumTerms {
    ShortSumTerms { start: 0.0, scale: 1.0, rounder: rounder(terms.truncates) }
}

/// The strip kernel for a small filter of both axes whose results are wider than its pixels, or are floats.
fn widening_strip(launch: &WindowLaunch<'_>, types: [ElementType; 2]) -> Option<WindowKernel<ShortSumTerms>> {
    use ElementType::{F32, I16, U8, U16};
    use catalog::SmallSeparable;
    let call = launch.call();
    if !launch.fits_strip(5, 5) || call.taps.iter().any(Option::is_none) || call.check_reach().is_err() {
        return None;
    }
    Some(match (types, launch.fits_strip(3, 3)) {
        ([U8, I16], true) => SmallSeparable::<u8, i16, 3, 3>::KERNEL,
        ([U8, I16], false) => SmallSeparable::<u8, i16, 5, 5>::KERNEL,
        ([U8, F32], true) => SmallSeparable::<u8, f32, 3, 3>::KERNEL,
        ([U8, F32], false) => SmallSeparable::<u8, f32, 5, 5>::KERNEL,
        ([U16, F32], _) => SmallSeparable::<u16, f32, 5, 5>::KERNEL,
        ([I16, F32], _) => SmallSeparable::<i16, f32, 5, 5>::KERNEL,
        ([F32, F32], true) => SmallSeparable::<f32, f32, 3, 3>::KERNEL,
        ([F32, F32], false) => SmallSeparable::<f32, f32, 5, 5>::KERNEL,
        _ => return None,
    })
}

/// Row taps, in whole quads, that leave about half of a tile's columns to outputs.
fn taps_per_tile(channels: usize) -> usize {
    (THREADS / channels / 2 + 1).next_multiple_of(QUAD)
}

/// Each tile would sum mostly its neighbours' columns, so the column sums go through memory. They are
/// the same `f32` sums, so the result does not change.
fn in_two_passes(
    launch: WindowLaunch<'_>,
    column_kernel: WindowKernel<SeparableLaunch>,
    terms: SeparableTerms,
) -> Result<()> {
    let (launcher, call) = (launch.launcher(), launch.call());
    let halo = call.x.window - 1;
    let step = ((call.size.width.min(SCRATCH_WIDTH) + halo) * call.channels * size_of::<f32>()).next_multiple_of(128);
    let band = (SCRATCH_BYTES / step).next_multiple_of(TILE_RUN).min(call.size.height);
    let scratch = StreamMemory::new(step * band, launcher.stream, call.dst.data)?;
    let sums = Plane { data: scratch.data, step: step as isize, ..call.dst };
    for y in (0..call.size.height).step_by(band) {
        for x in (0..call.size.width).step_by(SCRATCH_WIDTH) {
            let size = Size::new(SCRATCH_WIDTH.min(call.size.width - x), band.min(call.size.height - y));
            let columns = WindowCall {
                dst: sums,
                size: Size::new(size.width + halo, size.height),
                x: Axis { window: 1, start: call.x.start + x as i64, ..call.x },
                y: Axis { start: call.y.start + y as i64, ..call.y },
                keep_alpha: false,
                taps: [None, call.taps[1]],
                ..*call
            };
            let rows = WindowCall {
                src: sums,
                dst: call.dst.translated((x * call.output_pixel()) as isize, y as isize),
                size,
                x: Axis { start: 0, size: columns.size.width, ..call.x },
                y: Axis { window: 1, start: 0, size: size.height, ..call.y },
                taps: [call.taps[0], None],
                ..*call
            };
            // SAFETY: each is a part of the launch's call, and the scratch memory holds a band's sums.
            unsafe {
                start(launcher, column_kernel, &columns, SeparableTerms { output: ElementType::F32, ..terms })?;
                start(launcher, catalog::Separable::<f32, f32, 1>::KERNEL, &rows, terms)?;
            }
        }
    }
    Ok(())
}

/// # Safety
/// The call's images must be usable by the GPU, with the kernel's source type and the terms' output type.
unsafe fn start(
    launcher: &Launcher,
    kernel: WindowKernel<SeparableLaunch>,
    call: &WindowCall<'_>,
    terms: SeparableTerms,
) -> Result<()> {
    let element_bytes = terms.output.bytes();
    let taps_per_fill = call.x.window.min(taps_per_tile(call.channels));
    let strip_width = (THREADS / call.channels + 1 - taps_per_fill).min(THREADS / TILE_RUN / call.channels * TILE_RUN);
    // Whole 32-byte sectors of floats, so that neighbouring strips do not store to the same one.
    let strip_width = strip_width / 8 * 8;
    // Only a column filter is bound by memory tightly enough to repay the extra strip.
    let aligns =
        |lead: &usize| call.dst.data.addr().wrapping_sub(lead * call.channels * element_bytes).is_multiple_of(128);
    let lead = (0..32).find(aligns).filter(|_| call.taps[0].is_none()).unwrap_or(0);
    let strips = (call.size.width + lead).div_ceil(strip_width);
    // One wave of blocks, each as tall as that allows, since a block's first window is loaded twice.
    let runs = call.size.height.div_ceil(TILE_RUN);
    let bands = (launcher.multiprocessors(kernel)? * SEPARABLE_BLOCKS as usize / strips)
        .clamp(runs.div_ceil(SEPARABLE_TALLEST as usize), runs);
    let [row_taps, column_taps] = call.taps.map(|taps| taps.map_or(0, |taps| taps.count() as i32));
    let settings = SeparableLaunch {
        terms,
        row_taps,
        column_taps,
        channels_reciprocal: (1_u32 << 16).div_ceil(call.channels as u32),
        written_channels: call.channels as i32 - i32::from(call.keep_alpha),
        strip_width: strip_width as i32,
        strips: Divisor::new(strips as u32),
        lead: lead as i32,
        band_runs: (runs / bands) as i32,
        taller_bands: (runs % bands) as i32,
        taps_per_fill: taps_per_fill.next_multiple_of(QUAD) as i32,
    };
    // SAFETY: the kernel stays within the call's axes, and its strips and bands cover the output once.
    unsafe {
        launcher.launch(kernel, strips * bands, SEPARABLE_THREADS, &WithSettings { params: call.params(), settings })
    }
}
