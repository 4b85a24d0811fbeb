//! Feeds an operation's CPU function whole blocks.
//!
//! This is compiled once. It turns constants into rows, widens `f16`, pads the ends of rows, and blends
//! an output that is not written whole, so the function sees none of that.

use std::cell::OnceCell;
use std::ops::Range;
use std::slice;

use bytemuck::cast_slice;

use super::chain::Chain;
use super::cpu_inputs::{self, span};
use super::rows::{BLOCK, Blocks, Sink, Tables, computed_bytes};
use super::{INPUTS, InputKind, MapCall, OUTPUTS, Rows, Written};
use oxpp_base::Plane;
use oxpp_base::cpu::{self, TASK_COST};
use oxpp_base::simd::masked::store_masked;
use oxpp_base::simd::store::{Buffer, CACHE_LINE, Store, store_some};
use oxpp_base::simd::{Token, half};

/// The most bytes of one operand that a buffer takes at a time, which keeps them in the first cache.
const BUFFER_BYTES: usize = 4096;

struct RowPlan<'a, 'b> {
    call: &'a MapCall<'a, 'b>,
    token: Token,
    store: Store,
    /// Whether results go straight to the images, apart from the ends of rows.
    direct: bool,
    /// Whether the end of a row may be a whole block that overlaps the one before.
    repeats: bool,
    /// The most units in one call of the function.
    stretch: usize,
    /// The most rows in one, so that short rows share its cost.
    height: usize,
}

/// One thread's buffers.
struct Workspace<'a> {
    chain: Chain<'a>,
    inputs: [Buffer; INPUTS],
    outputs: [Buffer; OUTPUTS],
    halves: Buffer,
    blocks: Blocks,
    shuffle: OnceCell<Box<Tables>>,
}

pub fn run(call: &MapCall<'_, '_>) {
    let size = call.size();
    let units = size.width * size.height;
    let padded = call.inputs.iter().any(|input| matches!(input, InputKind::Padded(_)));
    let unit_cost = call.images().map(|(_, unit)| unit).sum::<usize>() << usize::from(padded);
    let plan = RowPlan::new(call, units * unit_cost);
    let unit_cost = unit_cost + call.earlier.len();
    // A task is whole rows or a part of one, and starts at a pixel.
    let task_units = (TASK_COST / unit_cost).next_multiple_of(BLOCK);
    let (parts, rows) = (size.width.div_ceil(task_units), (task_units / size.width).max(1));
    cpu::share(parts * size.height.div_ceil(rows), units * unit_cost, &|tasks| {
        let mut workspace = plan.workspace();
        for task in tasks {
            let (x, top) = (task % parts * task_units, task / parts * rows);
            let bottom = size.height.min(top + rows);
            for y in (top..bottom).step_by(plan.height) {
                // SAFETY: these units lie within the call's images, and belong to this task alone.
                unsafe {
                    plan.run_rows(&mut workspace, y..bottom.min(y + plan.height), x..size.width.min(x + task_units))
                };
            }
        }
        plan.store.finish();
    });
}

impl<'a, 'b> RowPlan<'a, 'b> {
    fn new(call: &'a MapCall<'a, 'b>, traffic: usize) -> Self {
        let kernel = call.map.kernel;
        let is_read = |output: &Plane| call.images().filter(|(plane, _)| plane.data == output.data).count() > 1;
        let in_place = call.outputs.iter().any(is_read);
        let pixel_bytes = kernel.outputs[0].bytes() * if kernel.outputs[0].lanes == 4 { 1 } else { 4 };
        let (store, whole) = match call.written {
            Written::All => (if in_place { Store::Plain } else { Store::dense(traffic) }, true),
            Written::ExceptAlpha => (Store::KeepAlpha { pixel_bytes }, false),
            Written::FirstChannel | Written::Masked { .. } => (Store::Plain, false),
        };
        let direct = whole && !kernel.outputs[0].half;
        let earlier = || call.earlier.iter().map(|step| &step.map.kernel.inputs[0]);
        let units = || kernel.inputs.iter().chain(kernel.outputs).chain(earlier());
        let made_up = call.inputs.iter().any(|input| !matches!(input, InputKind::Image(_)));
        let widest = units().map(|unit| computed_bytes(*unit)).max().unwrap_or(1);
        let buffered = !direct || made_up || units().any(|unit| unit.half);
        let stretch = if buffered || !call.earlier.is_empty() { BUFFER_BYTES / widest } else { Plane::LIMIT };
        let stretch = stretch.min(call.size().width).next_multiple_of(BLOCK);
        let row_by_row = store == Store::Streaming
            || !call.earlier.is_empty()
            || call.inputs.iter().any(|input| matches!(input, InputKind::Padded(_)));
        let height = if row_by_row { 1 } else { (2 * BUFFER_BYTES / widest / call.size().width.max(stretch)).max(1) };
        Self {
            call,
            token: Token::current(),
            store,
            direct,
            repeats: direct && !in_place && store == Store::Plain,
            stretch,
            height,
        }
    }

    fn workspace(&self) -> Workspace<'a> {
        let (call, kernel) = (self.call, self.call.map.kernel);
        let mut workspace = Workspace {
            chain: Chain::new(self.token, call.earlier, self.stretch),
            inputs: Default::default(),
            outputs: Default::default(),
            halves: Buffer::default(),
            shuffle: OnceCell::new(),
            blocks: Blocks::new(self.token, kernel),
        };
        workspace.blocks.prefetch = call.earlier.is_empty() && call.images().count() <= call.outputs.len() + 1;
        cpu_inputs::repeat_constants(self.token, call.inputs, kernel.inputs, self.stretch, &mut workspace.inputs);
        workspace
    }

    /// # Safety
    /// These `units` of at most the plan's height of `rows` must exist, and no other thread may be using them.
    unsafe fn run_rows(&self, workspace: &mut Workspace<'_>, rows: Range<usize>, mut units: Range<usize>) {
        let (unit, y) = (self.call.map.kernel.outputs[0], rows.start);
        // A padded image is only ever copied, so it needs no buffer on its way to a plain store.
        if let ([InputKind::Padded(padded)], true) = (&self.call.inputs[..], self.repeats) {
            // SAFETY: the image is readable and apart from the output, whose units are this thread's alone.
            return unsafe {
                let out = &mut *span(&self.call.outputs[0], unit, y, &units);
                let made = cpu_inputs::pad(padded, unit.bytes(), y, &units, out);
                if made != out.as_ptr() {
                    out.copy_from_slice(slice::from_raw_parts(made, out.len()));
                }
            };
        }
        let starts_line = |x: &usize| {
            self.call.outputs.iter().all(|plane| (plane.row(y).addr() + x * unit.bytes()).is_multiple_of(CACHE_LINE))
        };
        let may_stream = self.direct && self.store == Store::Streaming && units.len() >= 2 * BLOCK;
        let aligned = may_stream.then(|| units.clone().take(CACHE_LINE).find(starts_line)).flatten();
        if let Some(aligned) = aligned.filter(|aligned| *aligned > units.start) {
            // SAFETY: these are some of this thread's own units.
            unsafe { self.run_stretch(workspace, &rows, units.start..aligned, false) };
            units.start = aligned;
        }
        let repeats = self.repeats && units.len() >= BLOCK;
        while !units.is_empty() {
            if repeats && units.len() < BLOCK {
                units.start = units.end - BLOCK;
            }
            let whole_blocks = (units.len() / BLOCK * BLOCK).min(self.stretch);
            let end = if whole_blocks == 0 { units.end } else { units.start + whole_blocks };
            // SAFETY: these are some of this thread's own units, and whole blocks keep the alignment.
            unsafe { self.run_stretch(workspace, &rows, units.start..end, aligned.is_some()) };
            units.start = end;
        }
    }

    /// # Safety
    /// As for `run_rows`. If `aligned`, the outputs' first units must start on a cache line.
    unsafe fn run_stretch(
        &self,
        workspace: &mut Workspace<'_>,
        rows: &Range<usize>,
        units: Range<usize>,
        aligned: bool,
    ) {
        let (call, kernel, blocks) = (self.call, self.call.map.kernel, &mut workspace.blocks);
        let padded = units.len().next_multiple_of(BLOCK);
        for (i, (input, buffer)) in call.inputs.iter().zip(&mut workspace.inputs).enumerate() {
            // SAFETY: the call's inputs are readable, and have these units of these rows.
            (blocks.inputs[i], blocks.input_steps[i]) = unsafe {
                match cpu_inputs::blocks(self.token, input, call.input_unit(i), rows, &units, buffer) {
                    Some((source, _)) if i == 0 && !call.earlier.is_empty() => {
                        let later = units.start + 2 * self.stretch..units.end + 2 * self.stretch;
                        (
                            workspace.chain.run(
                                source,
                                rows.start,
                                &units,
                                cpu_inputs::place_of(input, call.input_unit(0), rows.start, later),
                            ),
                            0,
                        )
                    }
                    operand => operand.unwrap_or((blocks.inputs[0], blocks.input_steps[0])),
                }
            };
        }
        let (unit, direct) = (kernel.outputs[0], self.direct && padded == units.len());
        for (i, (plane, buffer)) in call.outputs.iter().zip(&mut workspace.outputs).enumerate() {
            let pitch = padded * blocks.output_bytes[i];
            (blocks.outputs[i], blocks.output_steps[i]) = match direct {
                true => (span(plane, unit, rows.start, &units).cast(), plane.step),
                false => (buffer.first(rows.len() * pitch).as_mut_ptr(), pitch as isize),
            };
        }
        blocks.height = rows.len();
        (blocks.count, blocks.sink) = (padded / BLOCK, if direct && aligned { Sink::Streaming } else { Sink::Cached });
        call.map.on_cpu(Rows { blocks, shuffle: &workspace.shuffle });
        if direct {
            return;
        }
        for ((inputs, outputs), y) in blocks.rows().zip(rows.clone()) {
            for (plane, results) in call.outputs.iter().zip(outputs) {
                // SAFETY: the function has written this row of the buffer.
                let mut results = unsafe { slice::from_raw_parts(results, units.len() * computed_bytes(unit)) };
                if unit.half {
                    let halves = workspace.halves.first(units.len() * unit.lanes);
                    half::narrow(self.token, cast_slice(results), halves);
                    results = cast_slice(halves);
                }
                let out = span(plane, unit, y, &units);
                // SAFETY: these units of the output are this thread's alone, and the function is done with the inputs.
                unsafe {
                    match call.written {
                        Written::All | Written::ExceptAlpha => self.store.write(self.token, results, &mut *out),
                        Written::FirstChannel => store_some(results, out.cast(), unit.bytes(), unit.scalar_bytes, None),
                        Written::Masked { channels } => {
                            let mask = slice::from_raw_parts(inputs[1], units.len());
                            store_masked(
                                self.token,
                                results,
                                out.cast(),
                                unit.bytes(),
                                channels * unit.scalar_bytes,
                                mask,
                            );
                        }
                    }
                }
            }
        }
    }
}
