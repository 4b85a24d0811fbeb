//! Launches `cuda/loops/frame.cuh`.


use super::{Call, Conversion, Fourth, Planes};
use oxpp_base::cuda::{Launcher, WARP};
use oxpp_base::{Error, Plane, Result, Stream};

/// Blocks for each multiprocessor, where each builds tables first.
const TABULATING_BLOCKS: usize = 4;
/// Threads in a block of a small frame, which then spreads over more multiprocessors.
const FEW_THREADS: u32 = 2 * WARP as u32;

pub fn run(conversion: &Conversion, call: &Call<'_>, stream: Stream) -> Result<()> {
    let Call { src, dst, .. } = call;
    let is_grey = src.format.components == 1 && dst.format.components == 1;
    let kernel = if is_grey { conversion.grey_kernel } else { conversion.kernel };
    let warp_pixels = WARP * FRAME_BYTES as usize / src.element.size().max(dst.element.size());
    let (segments, group_rows) = (dst.size.width.div_ceil(warp_pixels), dst.format.subsampling().group().height);
    let launcher = Launcher::new(stream, dst.planes[0].data)?;
    let tabulates = conversion.frames[0] & FRAMES_TABULATED != 0;
    let layout = |threads: u32, warp_rows: usize| {
        let bands = dst.size.height.div_ceil(threads as usize / WARP * warp_rows);
        (threads, bands, (segments * bands).saturating_mul(dst.count()))
    };
    let is_small = !tabulates && !launcher.is_busy_with(kernel, layout(FRAME_THREADS, group_rows).2)?;
    let splits_rows = is_small && group_rows == 2 && conversion.frames[0] & FRAMES_PAIRED == 0;
    let (threads, bands, blocks) =
        layout(if is_small { FEW_THREADS } else { FRAME_THREADS }, if splits_rows { 1 } else { group_rows });
    if blocks > Plane::LIMIT {
        return Err(Error::TooLarge);
    }
    let (chroma_masks, chroma_shift) = call.chroma_masks();
    let (fourth, fill) = match call.fourth {
        Fourth::Computed => (FOURTH_COMPUTED, 0),
        Fourth::Kept => (FOURTH_KEPT, 0),
        Fourth::Filled(word) => (FOURTH_FILLED, word),
    };
    let places =
        std::array::from_fn(|c| src.format.order.iter().position(|&at| usize::from(at) == c).unwrap_or(c) as u8);
    let params = FrameParams {
        src: describe(src, places),
        dst: describe(dst, dst.format.order),
        size: [dst.size.width as u32, dst.size.height as u32],
        segments: Divisor::new(segments as u32),
        bands: Divisor::new(bands as u32),
        blocks: blocks as u32,
        splits_rows: splits_rows.into(),
        sizes: dst.sizes.as_ref().map(rows).unwrap_or_default(),
        chroma_masks,
        chroma_shift,
        fourth,
        fill,
        args: *call.args,
    };
    let resident = TABULATING_BLOCKS * launcher.multiprocessors(kernel)?;
    let grid = if tabulates { blocks.div_ceil(blocks.div_ceil(resident)) } else { blocks };
    // SAFETY: the kernel takes `FrameParams` in these formats, and stays within the planes and tables.
    unsafe { launcher.launch(kernel, grid, threads, &params) }
}

impl Planes {
    /// For a kernel that reads single samples. The frame must not be a batch.
    pub fn component(&self, component: usize) -> Component {
        let (format, bytes) = (self.format, self.element.size());
        let holds = |plane, i| usize::from(format.order[format.element(plane, i).0]) == component;
        // Every format's rows repeat within four elements.
        let (plane, first) = (0..format.planes())
            .find_map(|plane| Some((plane, (0..4).find(|&i| holds(plane, i))?)))
            .expect("the frame has the component");
        let stride = (1..=4).find(|&stride| holds(plane, first + stride)).expect("rows repeat");
        let (extent, rows) = (self.extents[plane], self.planes[plane]);
        let counts = [extent.width.saturating_sub(first).div_ceil(stride), extent.height];
        let group = format.group_of(component);
        if counts.contains(&0) {
            return Component::default();
        }
        Component {
            data: rows.data.wrapping_add(first * bytes),
            last: counts.map(|count| count as i32 - 1),
            step: rows.step as i32,
            bytes: bytes as u8,
            stride: (stride * bytes) as u8,
            shift: [group.width, group.height].map(|side| side.ilog2() as u8),
        }
    }
}

fn rows(plane: &Plane) -> DevicePlane {
    DevicePlane { data: plane.data, step: plane.step as i32, scalars: 0 }
}

fn describe(frame: &Planes, order: [u8; 4]) -> FramePlanes {
    let group = frame.format.subsampling().group();
    let group = [group.width as u32, group.height as u32];
    FramePlanes {
        planes: std::array::from_fn(|i| frame.planes[..frame.format.planes()].get(i).map(rows).unwrap_or_default()),
        packing: frame.format.packing,
        components: frame.format.components as u32,
        order: order.iter().rev().fold(0, |nibbles, &place| nibbles << 4 | u32::from(place)),
        shift: group.map(u32::ilog2),
        round: std::array::from_fn(|axis| if frame.short[axis] { 0 } else { group[axis] - 1 }),
    }
}
