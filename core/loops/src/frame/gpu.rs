//! Launches `frame.cuh`.

use oxpp_base::cuda::{DevicePlane, Divisor, Launcher, WARP};
use oxpp_base::{Error, Plane, Result, Stream};

use super::call::FrameCall;
use super::operation::{FrameKinds, Operation};
use super::params::{FRAME_BYTES, FRAME_THREADS, FRAMES_PAIRED, FRAMES_TABULATED, FrameParams, FramePlanes};
use super::planes::Planes;

/// Blocks for each multiprocessor, where each builds tables first.
const TABULATING_BLOCKS: usize = 4;
/// Threads in a block of a small frame, which then spreads over more multiprocessors.
const FEW_THREADS: u32 = 2 * WARP as u32;

/// # Safety
/// The call must suit the operation and its kinds, and be in the GPU's memory.
pub unsafe fn run(operation: &dyn Operation, kinds: &FrameKinds, call: &FrameCall<'_>, stream: Stream) -> Result<()> {
    let FrameCall { src, dst, .. } = call;
    let warp_pixels = WARP * FRAME_BYTES as usize / src.element.size().max(dst.element.size());
    let (segments, group_rows) = (dst.size.width.div_ceil(warp_pixels), dst.format.subsampling().group().height);
    let launcher = Launcher::new(stream, dst.planes[0].data)?;
    let tabulates = kinds.frames[0] & FRAMES_TABULATED != 0;
    let layout = |threads: u32, warp_rows: usize| {
        let bands = dst.size.height.div_ceil(threads as usize / WARP * warp_rows);
        (threads, bands, (segments * bands).saturating_mul(dst.count()))
    };
    let is_small = !tabulates && !operation.is_busy_with(&launcher, layout(FRAME_THREADS, group_rows).2)?;
    let splits_rows = is_small && group_rows == 2 && kinds.frames[0] & FRAMES_PAIRED == 0;
    let (threads, bands, blocks) =
        layout(if is_small { FEW_THREADS } else { FRAME_THREADS }, if splits_rows { 1 } else { group_rows });
    if blocks > Plane::LIMIT {
        return Err(Error::TooLarge);
    }
    let places =
        std::array::from_fn(|c| src.format.order.iter().position(|&at| usize::from(at) == c).unwrap_or(c) as u8);
    let params = FrameParams {
        src: describe(src, places),
        dst: describe(dst, dst.format.order),
        size: [dst.size.width as u32, dst.size.height as u32],
        segments: Divisor::new(segments as u32),
        bands: Divisor::new(bands as u32),
        blocks: blocks as u32,
        splits_rows,
        sizes: dst.sizes.as_ref().map(rows).unwrap_or_default(),
        chroma: call.chroma_gathering(),
        alpha: call.alpha,
        fill: call.fill,
    };
    let resident = TABULATING_BLOCKS * operation.multiprocessors(&launcher)?;
    let grid = if tabulates { blocks.div_ceil(blocks.div_ceil(resident)) } else { blocks };
    // SAFETY: the parameters describe the call's planes, and the grid its pixels.
    unsafe { operation.launch(&launcher, grid, threads, params) }
}

fn rows(plane: &Plane) -> DevicePlane {
    DevicePlane { data: plane.data, step: plane.step as i32, scalars: 0 }
}

fn describe(frame: &Planes, order: [u8; 4]) -> FramePlanes {
    let group = frame.format.subsampling().group();
    let group = [group.width as u32, group.height as u32];
    FramePlanes {
        planes: std::array::from_fn(|i| frame.planes[..frame.format.planes()].get(i).map(rows).unwrap_or_default()),
        arrangement: frame.format.arrangement,
        components: frame.format.components as u32,
        order: order.iter().rev().fold(0, |nibbles, &place| nibbles << 4 | u32::from(place)),
        shift: group.map(u32::ilog2),
        round: std::array::from_fn(|axis| if frame.short[axis] { 0 } else { group[axis] - 1 }),
    }
}
