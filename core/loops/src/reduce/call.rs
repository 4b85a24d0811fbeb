//! One reduction's checks, and its choice of device.

use std::ops::Range;

use oxpp_base::cuda::{Kernel, Launcher};
use oxpp_base::shared::WithSettings;
use oxpp_base::{
    AnyView, AnyViewMut, ElementType, Error, Location, Result, Scratch, Stream, Temporaries, common_location,
};

use super::lanes::Fold;
use super::params::{BlockTotals, MERGE_THREADS, ReduceParams, WALK_THREADS};
use super::results::ResultRow;
use super::totals::{ChannelTotals, Constants, Totals};
use super::walk::Walk;
use super::{cpu, gpu};

/// One reduction of one element type, for both back ends.
pub struct Reduction<Report: 'static> {
    /// Leaves each block's total of each channel. In a grid of one block, it writes the results.
    pub kernel: &'static Kernel<WithSettings<ReduceParams, Report>>,
    /// Merges those totals, and writes the results.
    pub report: &'static Kernel<WithSettings<BlockTotals, Report>>,
    /// The size of one such total.
    pub total_bytes: usize,
    /// Gives the totals of one of the CPU's tiles.
    pub cpu: Fold,
}

/// Images that agree in layout, size and device, and the channels of them that have results.
pub struct ReduceCall<'a> {
    walk: Walk<'a>,
    channels: Range<usize>,
}

impl<'a> ReduceCall<'a> {
    /// With one image, give it twice. With no `channel`, all but alpha have results.
    #[inline(always)]
    pub fn new(sources: [AnyView<'a>; 2], mask: Option<AnyView<'a>>, channel: Option<usize>) -> Result<Self> {
        let (walk, layout) = (Walk::new(sources, mask)?, sources[0].pixel().layout);
        match channel {
            Some(channel) if channel >= layout.channels() => Err(Error::Channel(channel)),
            Some(channel) => Ok(Self { walk, channels: channel..channel + 1 }),
            None => Ok(Self { walk, channels: 0..layout.written() }),
        }
    }

    /// Two images whose elements may differ.
    #[inline(always)]
    pub fn of_two_types(sources: [AnyView<'a>; 2]) -> Result<Self> {
        Ok(Self { walk: Walk::of_two_types(sources, None)?, channels: 0..sources[0].pixel().layout.written() })
    }

    #[inline]
    pub fn walk(&self) -> &Walk<'a> {
        &self.walk
    }

    /// Those that have results.
    #[inline]
    pub fn channels(&self) -> Range<usize> {
        self.channels.clone()
    }

    /// The place for one `element` of each of those channels, at the start of `row`.
    #[inline(always)]
    pub fn results<'r>(&self, row: Option<AnyViewMut<'r>>, element: ElementType) -> Result<ResultRow<'r>> {
        ResultRow::new(row, element, self.channels.len(), self.walk.location())
    }

    /// Launches the reduction's kernels, or else calls `on_cpu`. For an empty image it does neither.
    ///
    /// # Safety
    /// The kernels must be for the images' element type, and agree on totals of `total_bytes`. Each pointer in `report`
    /// must be the address of one of this call's [`results`](Self::results), of the type that the kernel writes there.
    #[inline(always)]
    pub unsafe fn run<Report: Copy>(
        &self,
        reduction: &Reduction<Report>,
        report: Report,
        scratch: Scratch<'_>,
        stream: Stream,
        on_cpu: &mut dyn FnMut(),
    ) -> Result<()> {
        match common_location(self.walk.location(), scratch.location())? {
            _ if self.walk.size().is_empty() => Ok(()),
            Location::Host => oxpp_base::cpu::run(stream, on_cpu),
            // SAFETY: it asks the same of the kernels and the report.
            Location::Device => unsafe { self.launch(reduction, report, scratch, stream) },
        }
    }

    /// # Safety
    /// As for [`run`](Self::run), and the images must be the GPU's.
    #[inline(never)]
    unsafe fn launch<Report: Copy>(
        &self,
        reduction: &Reduction<Report>,
        settings: Report,
        mut scratch: Scratch<'_>,
        stream: Stream,
    ) -> Result<()> {
        let (first, mut temporaries) = (self.walk.source(0).plane(), Temporaries::new(stream));
        let launcher = Launcher::new(stream, first.data)?;
        let blocks = gpu::blocks(&self.walk, reduction.total_bytes, launcher.multiprocessors(reduction.kernel)?);
        let mut totals =
            BlockTotals { blocks: blocks as u32, channels: self.channels.len() as u32, ..Default::default() };
        if blocks > 1 {
            let bytes = blocks * self.channels.len() * reduction.total_bytes;
            totals.data = gpu::take_scratch(&mut scratch, bytes, &first, &mut temporaries)?;
        }
        let params = ReduceParams { walk: self.walk.params(blocks), totals, first_channel: self.channels.start as u32 };
        // SAFETY: the first reads the views as their own types, and writes the totals that were taken. The second reads
        // those. Whichever is last writes one value for each channel to rows of that length.
        unsafe {
            launcher.launch(reduction.kernel, blocks, WALK_THREADS, &WithSettings { params, settings })?;
            if blocks > 1 {
                launcher.launch(reduction.report, 1, MERGE_THREADS, &WithSettings { params: totals, settings })?;
            }
        }
        Ok(())
    }

    /// On the CPU, the merged totals of each channel that has a result.
    pub fn totals(&self, fold: Fold) -> impl Iterator<Item = ChannelTotals> + Clone + use<> {
        let totals = self.all_totals(fold, &Constants::default());
        self.channels().map(move |channel| totals[channel])
    }

    /// The same at each channel's own index, for a fold that may take `constants`.
    #[inline(always)]
    pub fn all_totals(&self, fold: Fold, constants: &Constants) -> Totals {
        cpu::merged_totals(&self.walk, self.channels(), fold, constants)
    }
}
