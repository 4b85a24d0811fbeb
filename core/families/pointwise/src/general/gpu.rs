//! Launches the general kernels.

use oxpp_base::cuda::kernel::Kernel;
use oxpp_base::cuda::{DevicePlane, Divisor, Launcher, WARP};
use oxpp_base::shared::WithSettings;
use oxpp_base::{ElementType, Error, LayoutType, Plane, Result, Stream};
use oxpp_loops::map::{MAP_THREADS, MapInput, MapParams};

use super::images::Images;
use super::terms::*;
use crate::catalog::{General, GeneralBytes};

/// Whether the kernel for bytes takes the call, provided that all is of the output's type.
pub(super) fn packs(formula: Formula, images: &Images) -> bool {
    use Formula::*;
    matches!(formula, Copy | Sum | Difference | Min | Max | And | Or | Xor)
        && matches!(images.layout, LayoutType::C1 | LayoutType::C3 | LayoutType::C4)
        && images.inputs[..2].iter().flatten().all(|side| side.channels == images.output.channels)
        && images.output.element.bytes() == 1
}

pub(super) fn compute(images: &Images, work: ElementType, formula: FormulaTerms, stream: Stream) -> Result<()> {
    let (kernel, bytes) = match work {
        ElementType::I32 => (General::<i32>::KERNEL, GENERAL_THREAD_BYTES),
        ElementType::F32 => (General::<f32>::KERNEL, GENERAL_THREAD_BYTES),
        ElementType::F64 => (General::<f64>::KERNEL, GENERAL_THREAD_BYTES),
        _ => (GeneralBytes::KERNEL, BYTES_PER_THREAD),
    };
    let constants = [0, 1].map(|i| images.first_four(i, work).unwrap_or_default());
    launch(kernel, images, work, formula, constants, bytes as usize / work.bytes(), stream)
}

/// A warp takes a segment of a row, and each of its threads that many outputs. The first two inputs get the `values`.
pub(crate) fn launch(
    kernel: &'static Kernel<WithSettings<MapParams, GeneralTerms>>,
    images: &Images,
    work: ElementType,
    formula: FormulaTerms,
    values: [[u64; 4]; 2],
    outputs: usize,
    stream: Stream,
) -> Result<()> {
    let (output, channels, alignment) = (&images.output, images.layout.channels(), GENERAL_ALIGNMENT as usize);
    let (plane, bytes) = (&output.plane, output.element.bytes());
    let starts = plane.data.addr() | if plane.height > 1 { plane.step.unsigned_abs() } else { 0 };
    let greatest_lead = if starts.is_multiple_of(alignment * bytes) { 0 } else { alignment - 1 };
    let segments = (plane.row_bytes / bytes + greatest_lead).div_ceil(WARP * outputs);
    let warps = segments * plane.height;
    if warps > Plane::LIMIT {
        return Err(Error::TooLarge);
    }
    let mut params = MapParams {
        segments: Divisor::new(segments as u32),
        height: plane.height as u32,
        keep_alpha: images.keeps_alpha().into(),
        ..MapParams::default()
    };
    params.outputs[0] = DevicePlane::new(plane, bytes);
    for (i, (input, side)) in params.inputs.iter_mut().zip(&images.inputs).enumerate() {
        *input = MapInput {
            plane: side.map(|side| DevicePlane::new(&side.plane, side.element.bytes())).unwrap_or_default(),
            period: if images.constants.get(i).is_some_and(Option::is_some) { channels as u32 } else { 1 },
            values: values.get(i).copied().unwrap_or_default(),
            ..MapInput::default()
        };
    }
    let settings = GeneralTerms {
        formula,
        operands: [0, 1].map(|i| images.inputs[i].map_or(work, |side| side.element)),
        output: output.element,
        channels: Divisor::new(channels as u32),
        is_spread: images.inputs.map(|side| side.is_some_and(|side| side.channels < channels)),
    };
    let (launcher, blocks) = (Launcher::new(stream, plane.data)?, warps.div_ceil(MAP_THREADS as usize / WARP));
    // SAFETY: the kernel stays within the planes, which come from views, and have these types and one size.
    unsafe { launcher.launch(kernel, blocks, MAP_THREADS, &WithSettings { params, settings }) }
}
