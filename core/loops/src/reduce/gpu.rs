//! Launches `cuda/statistics/reduce.cuh`, and then a report.


use super::{Call, Reduction};
use oxpp_base::cuda::Launcher;
use crate::reduce::walk::CHANNELS;
use crate::ops::statistics::Scratch;
use oxpp_base::{Result, Size, Stream};

/// More than any GPU's multiprocessors, so far. Only an image of gigabytes needs more blocks.
const USUAL_BLOCKS: usize = 192;
const MOST_BLOCK_CHUNKS: usize = (REDUCE_CHUNKS * WALK_THREADS) as usize;
const FEWEST_BLOCK_PIXELS: usize = 2048;
/// NPP's scratch memory is never much less than this for each row and channel, so totals keep within it,
/// unless that would leave a block more than `LONG_ROW_PIXELS`.
const BYTES_PER_ROW: usize = 4;
const LONG_ROW_PIXELS: usize = 128 << 10;

fn usual_blocks(size: Size) -> usize {
    size.width.saturating_mul(size.height).div_ceil(FEWEST_BLOCK_PIXELS).min(USUAL_BLOCKS)
}

/// The [`Scratch`] memory that serves every reduction of an image of this size, of any type and layout.
/// It is under 50 kB up to 150 million pixels.
pub fn scratch_bytes(size: Size) -> usize {
    // The widest pixel is two chunks, and a row may be padded to three.
    let most_chunks = size.width.saturating_add(1).saturating_mul(2).saturating_mul(size.height);
    let blocks = usual_blocks(size).max(most_chunks.div_ceil(MOST_BLOCK_CHUNKS));
    blocks * CHANNELS * REDUCE_TOTAL_BYTES as usize + Scratch::ALIGNMENT
}

pub fn run(reduction: &Reduction, call: &Call, mut scratch: Scratch<'_>, stream: Stream) -> Result<()> {
    let (walk, size, total_bytes) = (&call.walk, call.walk.size(), reduction.reporter.total_bytes);
    let (launcher, pixels) = (Launcher::new(stream, walk.sources[0].data)?, size.width * size.height);
    let frugal = (BYTES_PER_ROW * size.height / total_bytes).max(pixels / LONG_ROW_PIXELS);
    let wanted = walk.useful_blocks().min(usual_blocks(size)).min(launcher.multiprocessors(reduction.kernel)?);
    let blocks = wanted.min(frugal).max(walk.chunks().div_ceil(MOST_BLOCK_CHUNKS));
    let params = ReduceParams {
        walk: walk.params(blocks),
        totals: scratch.take(blocks * call.results.len() * total_bytes)?,
        outputs: call.outputs.map(|output| output.map_or(std::ptr::null_mut(), |output| output.data)),
        bounds: call.bounds,
        count: pixels as u64,
        unbounded: call.unbounded,
        blocks: blocks as u32,
        first_channel: call.results.start as u32,
        result_channels: call.results.len() as u32,
        report: call.report,
    };
    // SAFETY: both take `ReduceParams`. They stay within the views and the totals that were taken.
    unsafe {
        launcher.launch(reduction.kernel, blocks, WALK_THREADS, &params)?;
        launcher.launch(reduction.reporter.kernel, 1, REPORT_THREADS, &params)
    }
}
