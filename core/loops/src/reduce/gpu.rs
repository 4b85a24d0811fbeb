//! How many blocks a reduction has on the GPU, and the scratch memory of their totals.

use oxpp_base::{Plane, Result, Scratch, Size, Temporaries};

use super::params::{REDUCE_CHUNKS, REDUCE_TOTAL_BYTES, WALK_THREADS};
use super::walk::{CHANNELS, Walk};

/// More than any GPU's multiprocessors, so far. Only an image of gigabytes needs more blocks.
const USUAL_BLOCKS: usize = 192;
const MOST_BLOCK_CHUNKS: usize = (REDUCE_CHUNKS * WALK_THREADS) as usize;
/// One block takes this many in less time than a second kernel would need.
const LONE_BLOCK_CHUNKS: usize = 4096;
const FEWEST_BLOCK_PIXELS: usize = 2048;
/// Totals keep within this for each row and channel, so that a buffer sized by the height alone serves, unless that
/// would leave a block more than `LONG_ROW_PIXELS`. A signal's buffer is sized by its length.
const BYTES_PER_ROW: usize = 4;
const LONG_ROW_PIXELS: usize = 128 << 10;

fn usual_blocks(size: Size) -> usize {
    size.width.saturating_mul(size.height).div_ceil(FEWEST_BLOCK_PIXELS).min(USUAL_BLOCKS)
}

/// The [`Scratch`] memory that serves every reduction of an image of this size, of any type and layout.
/// It is under 50 kB up to 150 million pixels.
pub fn scratch_bytes(size: Size) -> usize {
    let blocks = usual_blocks(size).max(most_chunks(size).div_ceil(MOST_BLOCK_CHUNKS));
    blocks * CHANNELS * REDUCE_TOTAL_BYTES as usize + Scratch::ALIGNMENT
}

/// A pixel that is summed in integers is at most two chunks, and a row may be padded to three.
fn most_chunks(size: Size) -> usize {
    size.width.saturating_add(1).saturating_mul(2).saturating_mul(size.height)
}

/// The order of a float sum follows from this, so it depends only on the images' size and the device.
pub fn blocks(walk: &Walk<'_>, total_bytes: usize, multiprocessors: usize) -> usize {
    let (size, chunks) = (walk.size(), walk.chunks());
    // Narrow elements of a shifted ROI are waited for load by load, so two such images count twice.
    let [first, second] = [0, 1].map(|index| walk.source(index));
    let is_narrow_pair = first.pixel().element.bytes() <= 2 && first.plane().data != second.plane().data;
    if chunks << usize::from(is_narrow_pair) <= LONE_BLOCK_CHUNKS {
        return 1;
    }
    let wanted = walk.useful_blocks().min(usual_blocks(size)).min(multiprocessors);
    let frugal = (BYTES_PER_ROW * size.height / total_bytes).max(walk.pixels() / LONG_ROW_PIXELS);
    let blocks = if size.height == 1 { wanted } else { wanted.min(frugal) };
    blocks.max(chunks.min(most_chunks(size)).div_ceil(MOST_BLOCK_CHUNKS))
}

/// The next `bytes` of `scratch`. Only [`Scratch::NONE`] gives way to an allocation, where `beside` is.
pub fn take_scratch(
    scratch: &mut Scratch<'_>,
    bytes: usize,
    beside: &Plane,
    temporaries: &mut Temporaries,
) -> Result<*mut u8> {
    if scratch.location().is_some() { scratch.take(bytes) } else { temporaries.bytes(bytes, beside) }
}
