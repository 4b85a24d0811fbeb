//! Launches `frame.cuh`.

use oxpp_base::cuda::{DevicePlane, Divisor, Launcher, WARP};
use oxpp_base::{Error, Plane, Result, Size, Stream};

use super::call::FrameCall;
use super::operation::{FrameKinds, Operation};
use super::params::{
    AlphaRule, Component, FRAME_BYTES, FRAME_SAMPLES, FRAME_THREADS, FRAMES_COLOUR, FRAMES_PAIRED, FRAMES_TABULATED,
    FrameParams, FramePlanes,
};
use super::planes::Planes;

/// Blocks for each multiprocessor, where each builds tables first.
const TABULATING_BLOCKS: usize = 4;
/// Threads in a block of a small frame, which then spreads over more multiprocessors.
const FEW_THREADS: u32 = 2 * WARP as u32;
/// The same of a frame that goes by samples.
const SAMPLE_THREADS: u32 = 4 * WARP as u32;
/// A frame goes by samples if that takes no more warps for each multiprocessor. Its time is then that of one thread's
/// instructions, which are a third as many. This is for bytes: single wider samples fill the caches' queues sooner.
const MOST_SAMPLE_WARPS: usize = 14;
/// The same for an output of several planes that are not aligned, which a stage would shift into line one by one.
const MOST_RAGGED_SAMPLE_WARPS: usize = 56;

/// How a frame is shared out.
#[derive(Clone, Copy)]
struct Shares {
    threads: u32,
    /// A warp's part.
    warp: Size,
    by_samples: bool,
    splits_rows: bool,
}

impl Shares {
    /// Blocks across a frame, down it, and in all of a batch.
    fn blocks(&self, dst: &Planes) -> [usize; 3] {
        let across = dst.size.width.div_ceil(self.warp.width);
        let down = dst.size.height.div_ceil(self.threads as usize / WARP * self.warp.height);
        [across, down, (across * down).saturating_mul(dst.count())]
    }
}

fn can_go_by_samples(kinds: &FrameKinds, FrameCall { src, dst, .. }: &FrameCall<'_>) -> bool {
    kinds.frames[0] & FRAMES_COLOUR != 0 && !src.batched && !src.format.has_ten_bits() && !dst.format.has_ten_bits()
}

fn share_out(
    operation: &dyn Operation,
    kinds: &FrameKinds,
    call: &FrameCall<'_>,
    launcher: &Launcher,
) -> Result<Shares> {
    let FrameCall { src, dst, .. } = call;
    let [tabulates, is_paired] = [FRAMES_TABULATED, FRAMES_PAIRED].map(|kind| kinds.frames[0] & kind != 0);
    let (group_rows, pixels) = (dst.format.subsampling().group().height, WARP * FRAME_SAMPLES as usize);
    let warp =
        if dst.format.is_subsampled() && !is_paired { Size::new(pixels / 2, 2) } else { Size::new(pixels, group_rows) };
    let warps = dst.size.width.div_ceil(warp.width) * dst.size.height.div_ceil(warp.height);
    let is_ragged = |plane: Plane| {
        !(plane.data.addr() | plane.step as usize | plane.row_bytes).is_multiple_of(FRAME_BYTES as usize)
    };
    let has_ragged_planes = dst.format.planes() > 2 && !dst.batched && dst.touched().next().is_some_and(is_ragged);
    let most = if has_ragged_planes { MOST_RAGGED_SAMPLE_WARPS } else { MOST_SAMPLE_WARPS / dst.element.size() };
    if can_go_by_samples(kinds, call) && warps <= most * operation.multiprocessors(launcher)? {
        let threads = if tabulates { FRAME_THREADS } else { SAMPLE_THREADS };
        return Ok(Shares { threads, warp, by_samples: true, splits_rows: false });
    }
    let warp = Size::new(WARP * FRAME_BYTES as usize / src.element.size().max(dst.element.size()), group_rows);
    let usual = Shares { threads: FRAME_THREADS, warp, by_samples: false, splits_rows: false };
    if tabulates || operation.is_busy_with(launcher, usual.blocks(dst)[2])? {
        return Ok(usual);
    }
    let splits_rows = group_rows == 2 && !is_paired;
    let warp = if splits_rows { Size::new(warp.width, 1) } else { warp };
    Ok(Shares { threads: FEW_THREADS, warp, splits_rows, ..usual })
}

/// # Safety
/// The call must suit the operation and its kinds, and be in the GPU's memory.
pub unsafe fn run(operation: &dyn Operation, kinds: &FrameKinds, call: &FrameCall<'_>, stream: Stream) -> Result<()> {
    let FrameCall { src, dst, .. } = call;
    let launcher = Launcher::new(stream, dst.planes[0].data)?;
    let shares @ Shares { threads, by_samples, splits_rows, .. } = share_out(operation, kinds, call, &launcher)?;
    let [segments, bands, blocks] = shares.blocks(dst);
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
        by_samples,
        sizes: dst.sizes.as_ref().map(rows).unwrap_or_default(),
        chroma: call.chroma_gathering(),
        alpha: call.alpha,
        fill: call.fill,
        components: if by_samples { components(call) } else { Default::default() },
    };
    let resident = TABULATING_BLOCKS * operation.multiprocessors(&launcher)?;
    let tabulates = kinds.frames[0] & FRAMES_TABULATED != 0;
    let grid = if tabulates { blocks.div_ceil(blocks.div_ceil(resident)) } else { blocks };
    // SAFETY: the parameters describe the call's planes, and the grid its pixels.
    unsafe { operation.launch(&launcher, grid, threads, params) }
}

fn components(FrameCall { src, dst, alpha, .. }: &FrameCall<'_>) -> [[Component; 4]; 2] {
    let mut both = [src, dst].map(|frame| {
        std::array::from_fn(|c| if c < frame.components() { frame.component(c) } else { Component::default() })
    });
    if *alpha == AlphaRule::Kept {
        both[1][usize::from(dst.format.order[dst.components() - 1])] = Component::default();
    }
    both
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
