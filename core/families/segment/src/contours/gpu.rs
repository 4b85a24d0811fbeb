//! Launches `contours.cuh`.

use oxpp_base::cuda::{DevicePlane, Divisor, Launcher, WARP};
use oxpp_base::{Result, Size, Stream, Temporaries, shared_constants, shared_types};

use super::{Contour, ContourCall, ContourCode, ContourRegions, Contours};
use crate::lists::download;
use crate::{Connectivity, catalog};

shared_constants! {
    /// The threads of each block, and the words or cracks that it counts.
    CONTOUR_THREADS = 256;
    /// The threads of the one block that sums those counts.
    CONTOUR_SCAN_THREADS = 1024;
    /// How many times as far along its contour a crack sees after each launch.
    STRETCH_GROWTH = 4;
}

shared_types! {
    /// The cracks of a warp's width of pixels.
    struct CrackWord {
        /// For each side, a bit for each pixel.
        sides: [u32; 4],
        /// The cracks of its block's earlier words.
        before: u32,
    }

    /// A side of a pixel.
    struct Crack {
        /// Four times the pixel's index, and the side.
        place: u32,
        /// The crack that follows.
        next: u32,
        /// The points that the step to it gives.
        points: u32,
    }

    /// The cracks that follow one, as far as it has seen.
    struct Stretch {
        /// The crack after them.
        end: u32,
        /// Their points. Once a contour has its place, its start has here the index after its last.
        points: u32,
        /// The first of them in the image that could start a contour.
        start: u32,
        /// The points before that one.
        to_start: u32,
    }

    /// A search for contours.
    struct ContourParams {
        /// The image.
        src: DevicePlane,
        /// Its [`CrackWord`]s.
        words: *mut u8,
        /// For each block and then for all, two counts: of the block's own, and after the scan of those before it.
        counts: *mut u8,
        /// The [`Crack`]s.
        cracks: *mut u8,
        /// A [`Stretch`] for each.
        stretches: *mut u8,
        /// Where the next launch finds them. In the end it has the points.
        spare: *mut u8,
        /// The contours.
        contours: *mut u8,
        /// Pixels in a row.
        width: Divisor,
        /// Words in a row.
        words_across: Divisor,
        /// Rows.
        height: u32,
        /// The blocks that have counts.
        blocks: u32,
        /// All cracks.
        crack_count: u32,
        /// Greater values count as this one.
        greatest_label: u32,
        /// Whether zeros make regions.
        takes_zero: bool,
        /// Whether regions are connected diagonally.
        diagonals: bool,
        /// Whether they pass through inner corners.
        takes_corners: bool,
    }
}

const THREADS: usize = CONTOUR_THREADS as usize;

/// # Safety
/// The call's image must be the GPU's, and of the code's type.
pub(super) unsafe fn find(code: &ContourCode, call: &ContourCall, stream: Stream) -> Result<Contours> {
    let (launcher, Size { width, height }) = (Launcher::new(stream, call.src.data)?, call.size);
    launcher.check_can_wait()?;
    let (mut temporaries, words) = (Temporaries::new(stream), width.div_ceil(WARP) * height);
    let mut allocate = |count: usize, bytes: usize| temporaries.bytes(count * bytes, &call.src);
    let mut params = ContourParams {
        src: DevicePlane::new(&call.src, call.src.row_bytes / width),
        words: allocate(words, size_of::<CrackWord>())?,
        counts: allocate(words.div_ceil(THREADS) + 1, size_of::<[u32; 2]>())?,
        width: Divisor::new(width as u32),
        words_across: Divisor::new(width.div_ceil(WARP) as u32),
        height: height as u32,
        blocks: words.div_ceil(THREADS) as u32,
        greatest_label: call.settings.regions.greatest_label(),
        takes_zero: call.settings.regions == ContourRegions::LabelsWithZero,
        diagonals: call.settings.connectivity == Connectivity::Eight,
        takes_corners: call.settings.takes_corners(),
        ..ContourParams::default()
    };
    // SAFETY: each array has room for what its kernels are launched on, and is written before it is read. A contour has at
    // least four cracks, and a crack gives at most two points, which fit in a stretch.
    unsafe {
        let each =
            |kernel, params: &ContourParams| launcher.launch(kernel, params.blocks as usize, CONTOUR_THREADS, params);
        let scan = |params: &ContourParams| {
            launcher.launch(catalog::ScanContourCounts::KERNEL, 1, CONTOUR_SCAN_THREADS, params)
        };
        let totals = |params: &ContourParams| -> Result<[usize; 2]> {
            let last = params.counts.cast::<[u32; 2]>().wrapping_add(params.blocks as usize);
            Ok(download(last, 1, stream)?[0].map(|total| total as usize))
        };
        each(code.mark, &params)?;
        scan(&params)?;
        let [cracks, _] = totals(&params)?;
        if cracks == 0 {
            return Ok(Contours::default());
        }
        params.crack_count = cracks as u32;
        params.cracks = allocate(cracks, size_of::<Crack>())?;
        params.stretches = allocate(cracks, size_of::<Stretch>())?;
        params.spare = allocate(cracks, size_of::<Stretch>())?;
        params.contours = allocate(cracks / 4, size_of::<Contour>())?;
        launcher.launch(code.link, words.div_ceil(THREADS / WARP), CONTOUR_THREADS, &params)?;

        params.blocks = cracks.div_ceil(THREADS) as u32;
        params.counts = allocate(params.blocks as usize + 1, size_of::<[u32; 2]>())?;
        for _ in 0..=(cracks - 1).ilog(STRETCH_GROWTH as usize) {
            each(catalog::ExtendStretches::KERNEL, &params)?;
            (params.stretches, params.spare) = (params.spare, params.stretches);
        }
        each(catalog::CountContours::KERNEL, &params)?;
        scan(&params)?;
        each(code.place, &params)?;
        each(catalog::WriteContourPoints::KERNEL, &params)?;
        let [contours, points] = totals(&params)?;
        Ok(Contours {
            contours: download(params.contours.cast(), contours, stream)?,
            points: download(params.spare.cast(), points, stream)?,
        })
    }
}
