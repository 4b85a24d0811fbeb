//! Runs of operations that the CPU does in one pass. A stretch of a row goes through each operation's own
//! function in turn, by way of two buffers in the first cache, so the results are those of separate calls.

use std::cell::OnceCell;
use std::ops::Range;

use super::rows::{BLOCK, Blocks, Sink, Tables};
use super::{INPUTS, Rows, Step, cpu_inputs};
use oxpp_base::simd::Token;
use oxpp_base::simd::store::{Buffer, prefetch};

/// One thread's means of running the steps before a call's own, if it has any.
pub(super) struct Chain<'a> {
    links: Vec<Link<'a>>,
    results: [Buffer; 2],
    shuffle: OnceCell<Box<Tables>>,
}

struct Link<'a> {
    step: &'a Step<'a>,
    blocks: Blocks,
    operands: [Buffer; INPUTS - 1],
}

impl<'a> Chain<'a> {
    /// For up to `stretch` units at a time.
    pub fn new(token: Token, steps: &'a [Step<'a>], stretch: usize) -> Self {
        let link = |step: &'a Step<'a>| {
            let kernel = step.map.kernel;
            let (mut blocks, mut operands) = (Blocks::new(token, kernel), <[Buffer; INPUTS - 1]>::default());
            blocks.sink = if kernel.outputs[0].half { Sink::RoundedToHalf } else { Sink::Cached };
            cpu_inputs::repeat_constants(token, step.operands(), &kernel.inputs[1..], stretch, &mut operands);
            Link { step, blocks, operands }
        };
        Self { links: steps.iter().map(link).collect(), results: Default::default(), shuffle: OnceCell::new() }
    }

    /// Takes one row's whole blocks at `input` through the steps, and returns where the results are. Each step asks
    /// for a share of the bytes `ahead`, so that they arrive behind the arithmetic.
    ///
    /// # Safety
    /// `input` must hold `units` of row `y`, in whole blocks, and the operands' images must have those units.
    #[inline(always)]
    pub unsafe fn run(
        &mut self,
        mut input: *const u8,
        y: usize,
        units: &Range<usize>,
        ahead: *const [u8],
    ) -> *const u8 {
        let (count, share) = (units.len().div_ceil(BLOCK), ahead.len() / self.links.len());
        for (index, Link { step, blocks, operands }) in self.links.iter_mut().enumerate() {
            prefetch(ahead.cast::<u8>().wrapping_add(index * share), share);
            let operand_units = &step.map.kernel.inputs[1..];
            for (i, (operand, buffer)) in step.operands().iter().zip(operands).enumerate() {
                // SAFETY: each operand's image has these units of this row.
                blocks.inputs[1 + i] =
                    unsafe { cpu_inputs::blocks(blocks.token, operand, operand_units[i], &(y..y + 1), units, buffer) }
                        .map_or(input, |(address, _)| address);
            }
            let output = self.results[index % 2].first(count * BLOCK * blocks.output_bytes[0]).as_mut_ptr();
            (blocks.inputs[0], blocks.outputs[0], blocks.count) = (input, output, count);
            step.map.on_cpu(Rows { blocks, shuffle: &self.shuffle });
            input = output;
        }
        input
    }
}
