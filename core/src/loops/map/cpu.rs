//! Feeds an operation's CPU function whole blocks.
//!
//! This is compiled once. It turns constants into rows, widens `f16`, pads the ends of rows, and blends
//! an output that is not written whole, so the function sees none of that.

use std::ops::Range;
use std::slice;

use bytemuck::{cast_slice, cast_slice_mut};
use oxpp_kernels::Unit;

use super::rows::{BLOCK, Blocks};
use super::{Call, Constants, INPUTS, Input, OUTPUTS, Rows, Written};
use crate::Plane;
use crate::cpu::store::{Buffer, CACHE_LINE, Store, prefetch_ahead};
use crate::cpu::{self, TASK_COST, Token, half};

/// The most bytes of one operand that a buffer takes at a time, which keeps them in the first cache.
const BUFFER_BYTES: usize = 4096;
/// The longest period of constants.
const PERIOD: usize = 4;

struct Plan<'a> {
    call: &'a Call<'a>,
    token: Token,
    store: Store,
    /// Whether results go straight to the images, apart from the ends of rows.
    direct: bool,
    /// The most units in one call of the function.
    stretch: usize,
}

/// One thread's buffers.
struct Workspace {
    inputs: [Buffer; INPUTS],
    outputs: [Buffer; OUTPUTS],
    halves: Buffer,
    blocks: Blocks,
}

pub fn run(call: &Call<'_>) {
    let size = call.size();
    let units = size.width * size.height;
    let unit_cost: usize = call.images().map(|(_, unit)| unit).sum();
    let plan = Plan::new(call, units * unit_cost);
    // A task is whole rows or a part of one, and starts at a pixel.
    let task_units = (TASK_COST / unit_cost).next_multiple_of(BLOCK);
    let (parts, rows) = (size.width.div_ceil(task_units), (task_units / size.width).max(1));
    cpu::share(parts * size.height.div_ceil(rows), units * unit_cost, &|tasks| {
        let mut workspace = plan.workspace();
        for task in tasks {
            let (x, top) = (task % parts * task_units, task / parts * rows);
            for y in top..size.height.min(top + rows) {
                // SAFETY: these units lie within the call's images, and belong to this task alone.
                unsafe { plan.run_row(&mut workspace, y, x..size.width.min(x + task_units)) };
            }
        }
        plan.store.finish();
    });
}

/// Bytes of a unit as the CPU function sees it.
fn computed_bytes(unit: Unit) -> usize {
    unit.bytes() << usize::from(unit.half)
}

impl<'a> Plan<'a> {
    fn new(call: &'a Call<'a>, traffic: usize) -> Self {
        let kernel = call.map.kernel;
        let in_place = call.images().filter(|(plane, _)| plane.data == call.outputs[0].data).count() > 1;
        let (store, whole) = match call.written {
            Written::All => (if in_place { Store::Plain } else { Store::dense(traffic) }, true),
            Written::ExceptAlpha => (Store::KeepAlpha { pixel_bytes: 4 * kernel.outputs[0].bytes() }, false),
        };
        let direct = whole && !kernel.outputs[0].half;
        let units = || kernel.inputs.iter().chain(kernel.outputs);
        let has_constants = call.inputs.iter().any(|input| matches!(input, Input::Constants(_)));
        let widest = units().map(|unit| computed_bytes(*unit)).max().unwrap_or(1);
        let buffered = !direct || has_constants || units().any(|unit| unit.half);
        let stretch =
            if buffered { BUFFER_BYTES / widest } else { Plane::LIMIT }.min(call.size().width).next_multiple_of(BLOCK);
        Self { call, token: Token::current(), store, direct, stretch }
    }

    fn workspace(&self) -> Workspace {
        let kernel = self.call.map.kernel;
        let bytes = |units: &[Unit], i: usize| units.get(i).map_or(0, |unit| computed_bytes(*unit));
        let mut workspace = Workspace {
            inputs: Default::default(),
            outputs: Default::default(),
            halves: Buffer::default(),
            blocks: Blocks {
                token: self.token,
                count: 0,
                streaming: false,
                inputs: [std::ptr::null(); INPUTS],
                outputs: [std::ptr::null_mut(); OUTPUTS],
                input_bytes: std::array::from_fn(|i| bytes(kernel.inputs, i)),
                output_bytes: std::array::from_fn(|i| bytes(kernel.outputs, i)),
            },
        };
        for ((input, unit), buffer) in self.call.inputs.iter().zip(kernel.inputs).zip(&mut workspace.inputs) {
            if let Input::Constants(constants) = input {
                self.repeat(constants, *unit, buffer.first((self.stretch + PERIOD) * computed_bytes(*unit)));
            }
        }
        workspace
    }

    fn repeat(&self, constants: &Constants, unit: Unit, row: &mut [u8]) {
        let mut values = constants.values;
        let mut widened = [0.0_f32; 16];
        if let Some(table) = constants.table {
            // SAFETY: the table comes from a view in host memory.
            let bytes = unsafe { slice::from_raw_parts(table.data, table.row_bytes) };
            cast_slice_mut(&mut values)[..bytes.len()].copy_from_slice(bytes);
        }
        let values: &[u8] = if unit.half {
            half::widen(self.token, cast_slice(&values), &mut widened);
            cast_slice(&widened)
        } else {
            cast_slice(&values)
        };
        let bytes = computed_bytes(unit);
        for (i, place) in row.chunks_exact_mut(bytes).take(constants.period).enumerate() {
            place.copy_from_slice(&values[i.min(constants.count - 1) * bytes..][..bytes]);
        }
        let mut filled = constants.period * bytes;
        while filled < row.len() {
            row.copy_within(..filled.min(row.len() - filled), filled);
            filled *= 2;
        }
    }

    /// # Safety
    /// These `units` of row `y` must exist, and no other thread may be using them.
    unsafe fn run_row(&self, workspace: &mut Workspace, y: usize, mut units: Range<usize>) {
        let unit = self.call.map.kernel.outputs[0];
        let starts_line = |x: &usize| {
            self.call.outputs.iter().all(|plane| (plane.row(y).addr() + x * unit.bytes()).is_multiple_of(CACHE_LINE))
        };
        let may_stream = self.direct && self.store == Store::Streaming && units.len() >= 2 * BLOCK;
        let aligned = may_stream.then(|| units.clone().take(CACHE_LINE).find(starts_line)).flatten();
        if let Some(aligned) = aligned.filter(|aligned| *aligned > units.start) {
            // SAFETY: the caller's promise.
            unsafe { self.run_stretch(workspace, y, units.start..aligned, false) };
            units.start = aligned;
        }
        while !units.is_empty() {
            let whole_blocks = (units.len() / BLOCK * BLOCK).min(self.stretch);
            let end = if whole_blocks == 0 { units.end } else { units.start + whole_blocks };
            // SAFETY: the caller's promise, and whole blocks keep the alignment.
            unsafe { self.run_stretch(workspace, y, units.start..end, aligned.is_some()) };
            units.start = end;
        }
    }

    /// # Safety
    /// As for `run_row`. If `aligned`, the outputs' first units must start on a cache line.
    unsafe fn run_stretch(&self, workspace: &mut Workspace, y: usize, units: Range<usize>, aligned: bool) {
        let (call, kernel, blocks) = (self.call, self.call.map.kernel, &mut workspace.blocks);
        let padded = units.len().next_multiple_of(BLOCK);
        for (i, (input, buffer)) in call.inputs.iter().zip(&mut workspace.inputs).enumerate() {
            let (unit, unit_bytes) = (kernel.inputs[i], blocks.input_bytes[i]);
            blocks.inputs[i] = match input {
                Input::Image(plane) => match span(plane, unit, y, &units) {
                    span if !unit.half && span.len() == padded * unit_bytes => span.cast(),
                    // SAFETY: the caller's promise.
                    span => self.copy_in(unsafe { &*span }, unit, buffer.first(padded * unit_bytes)),
                },
                Input::Constants(constants) => {
                    let phase = units.start % constants.period;
                    buffer.first::<u8>((phase + padded) * unit_bytes)[phase * unit_bytes..].as_ptr()
                }
                Input::Output => unreachable!("a call has none"),
            };
        }
        let (unit, direct) = (kernel.outputs[0], self.direct && padded == units.len());
        for (i, (plane, buffer)) in call.outputs.iter().zip(&mut workspace.outputs).enumerate() {
            blocks.outputs[i] = if direct {
                span(plane, unit, y, &units).cast()
            } else {
                buffer.first(padded * blocks.output_bytes[i]).as_mut_ptr()
            };
        }
        (blocks.count, blocks.streaming) = (padded / BLOCK, direct && aligned);
        (call.map.cpu)(Rows { args: call.args, blocks });
        if direct {
            return;
        }
        for (plane, buffer) in call.outputs.iter().zip(&mut workspace.outputs) {
            let mut results: &[u8] = buffer.first(units.len() * computed_bytes(unit));
            if unit.half {
                let halves = workspace.halves.first(units.len() * unit.lanes);
                half::narrow(self.token, cast_slice(results), halves);
                results = cast_slice(halves);
            }
            // SAFETY: the caller's promise, and the function is done with the inputs.
            self.store.write(self.token, results, unsafe { &mut *span(plane, unit, y, &units) });
        }
    }

    fn copy_in(&self, bytes: &[u8], unit: Unit, buffer: &mut [u8]) -> *const u8 {
        if unit.half {
            prefetch_ahead(bytes.as_ptr(), bytes.len());
            half::widen(self.token, cast_slice(bytes), cast_slice_mut(&mut buffer[..2 * bytes.len()]));
        } else {
            buffer[..bytes.len()].copy_from_slice(bytes);
        }
        buffer.as_ptr()
    }
}

/// The bytes of `units`, of which a row's last may be cut short.
fn span(plane: &Plane, unit: Unit, y: usize, units: &Range<usize>) -> *mut [u8] {
    let (start, end) = (units.start * unit.bytes(), plane.row_bytes.min(units.end * unit.bytes()));
    std::ptr::slice_from_raw_parts_mut(plane.row(y).wrapping_add(start), end - start)
}
