//! Launches `histogram.cuh`.

use oxpp_base::cuda::{Kernel, Launcher, WARP};
use oxpp_base::{ElementType, Result, Stream, shared_constants, shared_types};
use oxpp_loops::reduce::{ResultRow, WALK_THREADS, Walk, WalkParams};

use super::bins::Bins;
use super::even::EvenBins;
use crate::catalog;

shared_constants! {
    /// Counters that a histogram's block keeps in shared memory.
    HISTOGRAM_COUNTERS = 8192;
    /// Threads in a block that clears histograms.
    HISTOGRAM_CLEAR_THREADS = 256;
}

shared_types! {
    /// One channel's bins.
    struct HistogramBins {
        /// The counts.
        counts: *mut u8,
        /// One more level than there are bins, or null for even bins.
        levels: *mut u8,
        /// Those even bins.
        even: EvenBins,
        /// Bins. An alpha channel has none.
        bins: u32,
        /// The channel's first counter in shared memory.
        first_counter: u32,
    }

    /// A histogram.
    struct HistogramParams {
        /// The image.
        walk: WalkParams,
        /// Each channel's bins.
        channels: [HistogramBins; 4],
        /// Counters that a block needs. With more than `HISTOGRAM_COUNTERS`, it keeps only some.
        counters: u32,
        /// Each is kept in 2 to this many copies, so that lanes seldom collide.
        copies_log2: u32,
        /// Whether all bins are even, and at least one value wide.
        has_wide_even_bins: bool,
    }
}

/// # Safety
/// The kernel must be for the walk's element type. Each channel's `counts` must have an `i32` for each of its bins, and
/// its levels one more value of the kernel's type. All must be for the GPU.
pub unsafe fn count(
    kernel: &Kernel<HistogramParams>,
    walk: &Walk<'_>,
    channels: &[Bins<'_>],
    counts: &[ResultRow<'_>],
    stream: Stream,
) -> Result<()> {
    let (src, launcher) = (walk.source(0), Launcher::new(stream, walk.source(0).plane().data)?);
    let blocks = walk.useful_blocks().min(launcher.multiprocessors(kernel)?);
    let has_wide_even_bins = channels.iter().all(|bins| bins.levels.is_none() && bins.even.bins_per_value == 0);
    let mut params = HistogramParams { walk: walk.params(blocks), has_wide_even_bins, ..HistogramParams::default() };
    for (described, (bins, counts)) in params.channels.iter_mut().zip(channels.iter().zip(counts)) {
        let levels = bins.levels.map_or(std::ptr::null_mut(), |levels| levels.plane().data);
        *described = HistogramBins {
            counts: counts.address(),
            levels,
            even: bins.even,
            bins: bins.count as u32,
            first_counter: 0,
        };
    }
    let by_value = src.pixel().element == ElementType::U8;
    for (index, described) in params.channels.iter_mut().enumerate() {
        described.first_counter = params.counters;
        params.counters += if by_value && index < walk.channels() { 256 } else { described.bins };
    }
    params.copies_log2 = ((HISTOGRAM_COUNTERS / params.counters) as usize).clamp(1, WARP).ilog2();
    let most_bins = channels.iter().map(|bins| bins.count).max().unwrap_or(0);
    let clearing = most_bins.div_ceil(HISTOGRAM_CLEAR_THREADS as usize);
    // SAFETY: both read only the image and the levels, as their own types, and write only the counts of the bins.
    unsafe {
        launcher.launch(catalog::ClearHistogram::KERNEL, clearing, HISTOGRAM_CLEAR_THREADS, &params)?;
        launcher.launch(kernel, blocks, WALK_THREADS, &params)
    }
}
