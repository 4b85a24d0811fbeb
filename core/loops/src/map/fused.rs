//! Launches `fused.cuh`, which takes a run of steps in one pass.

use oxpp_base::cuda::{Launcher, WARP};
use oxpp_base::{Result, Stream};

use super::gpu::{describe_input, layout};
use super::params::*;
use super::{Constants, InputKind, MapCall, Step};

/// The warps that a multiprocessor holds.
const RESIDENT_WARPS: u32 = 32;

/// Whether the kernel has each of these steps, and room for them all.
pub fn takes<'a, 'b: 'a>(mut steps: impl Iterator<Item = &'a Step<'b>> + Clone) -> bool {
    steps.clone().count() <= FUSED_STEPS as usize
        && steps.clone().map(|step| step.operands().len()).sum::<usize>() <= FUSED_OPERANDS as usize
        && steps.all(|step| step.map.kernel.step.is_some())
}

pub fn run(call: &MapCall<'_, '_>, stream: Stream) -> Result<()> {
    let earlier = call.earlier.iter().map(|step| (&step.map, step.operands()));
    let mut params = FusedParams {
        source_bytes: call.input_unit(0).bytes() as u32,
        output_bytes: call.map.kernel.outputs[0].bytes() as u32,
        count: call.earlier.len() as u32 + 1,
        ..FusedParams::default()
    };
    let (mut widest, mut listed) = (params.output_bytes, 0);
    for (i, (map, operands)) in earlier.chain([(&call.map, &call.inputs[1..])]).enumerate() {
        let (step, bytes) = (map.kernel.step.expect("the steps fuse"), map.kernel.inputs[0].bytes() as u32);
        let fetch = match operands {
            [InputKind::Output] => FETCH_OWN_INPUT,
            _ if step.fetches => bytes,
            _ => FETCH_NOTHING,
        };
        let is_uniform = |input: &_| matches!(input, InputKind::Constants(Constants { table: None, count: 1, .. }));
        let uniform = operands.iter().all(is_uniform).into();
        params.steps[i] =
            FusedStep { code: step.code, fetch, operands: listed as u32, uniform, settings: map.settings };
        for (operand, unit) in operands.iter().zip(&map.kernel.inputs[1..]) {
            params.operands[listed] = describe_input(operand, *unit);
            listed += 1;
        }
        widest = widest.max(bytes);
    }
    let width = widest.ilog2();
    let (kernel, chunks) = (call.map.kernel.step.expect("the steps fuse").fused[width as usize], 2 + width);
    let blocks;
    (params.map, blocks) = layout(call, WARP as u32 * FUSED_CHUNK_BYTES / widest * chunks)?;
    params.map.inputs[0] = describe_input(&call.inputs[0], call.input_unit(0));
    let launcher = Launcher::new(stream, call.outputs[0].data)?;
    let warps = launcher.multiprocessors(kernel)? as u32 * RESIDENT_WARPS;
    params.first_rows = warps.div_ceil(params.map.segments.value).min(params.map.height);
    // SAFETY: the kernel takes `FusedParams` and has these steps. It stays within the planes, which come from views.
    unsafe { launcher.launch(kernel, blocks, MAP_THREADS, &params) }
}
