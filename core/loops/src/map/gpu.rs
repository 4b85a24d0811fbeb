//! Launches `map.cuh`.

use oxpp_base::cuda::{DevicePlane, Divisor, Launcher};
use oxpp_base::{Error, Plane, Result, Stream};

use super::{
    Constants, INPUTS, InputKind, MAP_ALIGNMENT, MAP_THREADS, MapCall, MapInput, MapParams, OUTPUTS, Unit, Written,
};

const WARPS_PER_BLOCK: usize = MAP_THREADS as usize / 32;

/// A signal that is longer than any image's row takes a launch for each this many units.
const PIECE: usize = 3 << 25;

pub fn run(call: &MapCall<'_, '_>, stream: Stream) -> Result<()> {
    if call.images().all(|(plane, _)| plane.row_bytes <= Plane::LIMIT) {
        return launch(call, stream);
    }
    let (kernel, length) = (call.map.kernel, call.size().width);
    (0..length).step_by(PIECE).try_for_each(|start| {
        let piece = |plane: &Plane, unit: &Unit| plane.part(start..length.min(start + PIECE), 0..1, unit.bytes());
        let (mut inputs, mut outputs) = ([InputKind::Output; INPUTS], [call.outputs[0]; OUTPUTS]);
        for (own, (input, unit)) in inputs.iter_mut().zip(call.inputs.iter().zip(kernel.inputs)) {
            *own = if let InputKind::Image(plane) = input { InputKind::Image(piece(plane, unit)) } else { *input };
        }
        for (own, (output, unit)) in outputs.iter_mut().zip(call.outputs.iter().zip(kernel.outputs)) {
            *own = piece(output, unit);
        }
        let (inputs, outputs) = (&mut inputs[..call.inputs.len()], &mut outputs[..call.outputs.len()]);
        launch(&MapCall { earlier: &mut [], map: call.map, inputs, outputs, written: call.written }, stream)
    })
}

fn launch(call: &MapCall<'_, '_>, stream: Stream) -> Result<()> {
    let kernel = call.map.kernel;
    let (mut params, blocks) = layout(call, kernel.warp_units)?;
    for (i, input) in call.inputs.iter().enumerate() {
        params.inputs[i] = describe_input(input, kernel.inputs[i]);
    }
    let launcher = Launcher::new(stream, call.outputs[0].data)?;
    // SAFETY: the kernel's settings are its own, and it stays within the planes, which come from views.
    unsafe { launcher.launch(kernel.kernel, blocks, MAP_THREADS, &params) }
}

/// The parameters without their inputs, and how many blocks there are.
pub fn layout(call: &MapCall<'_, '_>, warp_units: u32) -> Result<(MapParams, usize)> {
    let (kernel, size) = (call.map.kernel, call.size());
    let segments = (size.width + greatest_lead(&call.outputs[0], kernel.outputs[0])).div_ceil(warp_units as usize);
    let warps = segments * size.height;
    if warps > Plane::LIMIT {
        return Err(Error::TooLarge);
    }
    let mut params = MapParams {
        segments: Divisor::new(segments as u32),
        height: size.height as u32,
        keep_alpha: match call.written {
            Written::Masked { channels } => channels * kernel.outputs[0].scalar_bytes < kernel.outputs[0].bytes(),
            written => matches!(written, Written::ExceptAlpha),
        }
        .into(),
        settings: call.map.settings,
        ..MapParams::default()
    };
    for (i, plane) in call.outputs.iter().enumerate() {
        params.outputs[i] = describe(plane, kernel.outputs[i]);
    }
    Ok((params, warps.div_ceil(WARPS_PER_BLOCK)))
}

pub fn describe_input(input: &InputKind, unit: Unit) -> MapInput {
    match input {
        InputKind::Image(plane) => MapInput { plane: describe(plane, unit), ..MapInput::default() },
        InputKind::Constants(constants) => MapInput {
            plane: constants.table.map(|table| describe(&table, unit)).unwrap_or_default(),
            count: constants.count as u32,
            period: constants.period as u32,
            values: first_four(constants, unit),
            ..MapInput::default()
        },
        InputKind::Padded(padded) => MapInput {
            plane: describe(&padded.plane, unit),
            period: padded.channels as u32,
            values: padded.values,
            placement: padded.placement,
            ..MapInput::default()
        },
        // Only a step has it, and takes it from its registers.
        InputKind::Output => MapInput::default(),
    }
}

/// The constants of a row's first four units, which the kernel can then read as whole words.
fn first_four(constants: &Constants, unit: Unit) -> [u64; 4] {
    let (given, mut four): ([u8; 32], _) = (bytemuck::cast(constants.values), [0; 32]);
    for (i, place) in four.chunks_exact_mut(unit.bytes()).take(4).enumerate() {
        place.copy_from_slice(&given[(i % constants.period).min(constants.count - 1) * unit.bytes()..][..unit.bytes()]);
    }
    bytemuck::cast::<[u8; 32], _>(four)
}

fn describe(plane: &Plane, unit: Unit) -> DevicePlane {
    DevicePlane::new(plane, unit.scalar_bytes)
}

/// The most units by which any row's first segment starts early. Twin of the kernel's `lead`.
fn greatest_lead(plane: &Plane, unit: Unit) -> usize {
    let alignment = MAP_ALIGNMENT as usize;
    let power = 1 << unit.bytes().trailing_zeros();
    let leads = alignment / power;
    if plane.height > 1 && !plane.step.unsigned_abs().is_multiple_of(alignment) {
        return leads - 1;
    }
    let inverse_of_odd_factor = if unit.bytes() == power { 1 } else { 43 };
    plane.data.addr() % alignment / power * inverse_of_odd_factor % leads
}
