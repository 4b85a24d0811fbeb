//! Launches `cuda/loops/separable.cuh`.


use super::{Axis, Call, Separable, Short};
use oxpp_base::cuda::{Launcher, Scratch};
use oxpp_base::{Location, Plane, Result, Size, Stream};

const THREADS: usize = SEPARABLE_THREADS as usize;
const RUN: usize = SEPARABLE_RUN as usize;
const QUAD: usize = 4;
/// Bounds the scratch memory of a filter that is too wide for one pass.
const SCRATCH_BYTES: usize = 64 << 20;
const SCRATCH_WIDTH: usize = 1 << 16;

/// # Safety
/// As for [`Separable::run`], with the planes in the GPU's memory.
pub unsafe fn run(separable: &Separable, call: &Call, stream: Stream) -> Result<()> {
    let launcher = Launcher::new(stream, call.dst.data)?;
    // SAFETY: the caller's promise.
    let launch_short = |short: &Short| unsafe { short.launch(&launcher, call, separable.element_bytes) };
    if let Some(launched) = separable.short.as_ref().and_then(launch_short) {
        return launched;
    }
    let kernel = match (call.x.taps, call.y.taps) {
        (_, None) => separable.one_axis[0],
        (None, _) => separable.one_axis[1],
        _ if call.x.window() > taps_per_tile(call.channels) => {
            // SAFETY: the caller's promise.
            return unsafe { run_in_two_passes(&launcher, separable, call) };
        }
        _ => separable.both_axes.expect("only f32 taps come in pairs"),
    };
    // SAFETY: the caller's promise.
    unsafe { launch(&launcher, kernel, call, separable.output, separable.element_bytes) }
}

/// Row taps, in whole quads, that leave about half of a tile's columns to outputs.
fn taps_per_tile(channels: usize) -> usize {
    (THREADS / channels / 2 + 1).next_multiple_of(QUAD)
}

/// Each tile would sum mostly its neighbours' columns, so the column sums go through memory. They are
/// the same `f32` sums, so the result does not change.
unsafe fn run_in_two_passes(launcher: &Launcher, separable: &Separable, call: &Call) -> Result<()> {
    let halo = call.x.window() - 1;
    let step = ((call.size.width.min(SCRATCH_WIDTH) + halo) * call.channels * size_of::<f32>()).next_multiple_of(128);
    let band = (SCRATCH_BYTES / step).next_multiple_of(RUN).min(call.size.height);
    let scratch = Scratch::new(step * band, launcher.stream, call.dst.data)?;
    let sums = Plane { data: scratch.data, step: step as isize, ..call.dst };
    for y in (0..call.size.height).step_by(band) {
        for x in (0..call.size.width).step_by(SCRATCH_WIDTH) {
            let size = Size::new(SCRATCH_WIDTH.min(call.size.width - x), band.min(call.size.height - y));
            let columns = Call {
                dst: sums,
                size: Size::new(size.width + halo, size.height),
                x: Axis { taps: None, start: call.x.start + x as i64, ..call.x },
                y: Axis { start: call.y.start + y as i64, ..call.y },
                keep_alpha: false,
                ..*call
            };
            let rows = Call {
                src: sums,
                dst: call.dst.translated((x * call.channels * separable.element_bytes) as isize, y as isize),
                size,
                x: Axis { start: 0, size: columns.size.width, ..call.x },
                y: Axis { taps: None, start: 0, size: size.height },
                ..*call
            };
            // SAFETY: each is a part of the caller's call, and the scratch memory holds a band's sums.
            unsafe {
                launch(launcher, separable.one_axis[1], &columns, OUTPUT_SUM, size_of::<f32>())?;
                launch(
                    launcher,
                    catalog::Separable::<f32, f32, 1>::KERNEL,
                    &rows,
                    separable.output,
                    separable.element_bytes,
                )?;
            }
        }
    }
    Ok(())
}

unsafe fn launch(launcher: &Launcher, kernel: &Kernel, call: &Call, output: u32, element_bytes: usize) -> Result<()> {
    let taps_per_fill = call.x.window().min(taps_per_tile(call.channels));
    let strip_width = (THREADS / call.channels + 1 - taps_per_fill).min(THREADS / RUN / call.channels * RUN);
    // Whole 32-byte sectors of floats, so that neighbouring strips do not store to the same one.
    let strip_width = strip_width / 8 * 8;
    // Only a column filter is bound by memory tightly enough to repay the extra strip.
    let aligns =
        |lead: &usize| call.dst.data.addr().wrapping_sub(lead * call.channels * element_bytes).is_multiple_of(128);
    let lead = (0..32).find(aligns).filter(|_| call.x.taps.is_none()).unwrap_or(0);
    let strips = (call.size.width + lead).div_ceil(strip_width);
    // One wave of blocks, each as tall as that allows, since a block's first window is loaded twice.
    let runs = call.size.height.div_ceil(RUN);
    let bands = (launcher.multiprocessors(kernel)? * SEPARABLE_BLOCKS as usize / strips)
        .clamp(runs.div_ceil(SEPARABLE_TALLEST as usize), runs);
    let plane = |plane: Plane| DevicePlane { data: plane.data, step: plane.step as i32, scalars: 0 };
    let params = SeparableParams {
        src: plane(call.src),
        dst: plane(call.dst),
        // SAFETY: the caller vouches for the taps.
        x: unsafe { describe(&call.x, call.size.width) },
        // SAFETY: as above.
        y: unsafe { describe(&call.y, call.size.height) },
        channels: call.channels as i32,
        channels_reciprocal: (1_u32 << 16).div_ceil(call.channels as u32),
        written_channels: call.channels as i32 - i32::from(call.keep_alpha),
        strip_width: strip_width as i32,
        strips: Divisor::new(strips as u32),
        lead: lead as i32,
        band_runs: (runs / bands) as i32,
        taller_bands: (runs % bands) as i32,
        taps_per_fill: taps_per_fill.next_multiple_of(QUAD) as i32,
        border: call.border as u32,
        border_value: call.border_value,
        output,
        truncate: call.truncate.into(),
        reciprocal: super::reciprocal(call.divisor),
    };
    // SAFETY: separable kernels take `SeparableParams`, and stay within what the caller vouches for.
    unsafe { launcher.launch(kernel, strips * bands, SEPARABLE_THREADS, &params) }
}

unsafe fn describe(axis: &Axis, outputs: usize) -> params::Axis {
    let mut described = params::Axis {
        start: axis.start as i32,
        last: axis.last(outputs) as i32,
        size: axis.size as i32,
        outputs: outputs as i32,
        ..Default::default()
    };
    if let Some(taps) = axis.taps {
        (described.count, described.reversed) = (taps.count as i32, taps.reversed.into());
        match taps.table.location {
            Location::Device => described.taps = taps.table.data,
            // SAFETY: the caller vouches for the taps, and only `f32` ones get here.
            Location::Host => described.inline_taps[..taps.count]
                .copy_from_slice(unsafe { std::slice::from_raw_parts(taps.table.data.cast(), taps.count) }),
        }
    }
    described
}
