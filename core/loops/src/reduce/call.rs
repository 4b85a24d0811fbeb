//! One reduction's checks, and its choice of device.

use std::ops::Range;

use oxpp_base::cuda::{Kernel, Launcher};
use oxpp_base::shared::WithSettings;
use oxpp_base::{
    AnyView, AnyViewMut, ElementType, Error, Location, Result, Scratch, Stream, Temporaries, common_location,
};

use super::lanes::{ChannelTotals, Constants, Fold, Totals};
use super::params::{BlockTotals, MERGE_THREADS, ReduceParams, WALK_THREADS};
use super::results::ResultRow;
use super::walk::{CHANNELS, Tile, Walk};
use super::{cpu, gpu};

/// One reduction of one element type, for both back ends.
pub struct Reduction<Report: 'static, Params: 'static = ReduceParams> {
    /// Leaves each block's total of each channel.
    pub kernel: &'static Kernel<Params>,
    /// Merges those totals, and writes the results.
    pub report: &'static Kernel<WithSettings<BlockTotals, Report>>,
    /// The size of one such total.
    pub total_bytes: usize,
    /// Gives the totals of one of the CPU's tiles.
    pub cpu: Fold,
}

/// Images that agree in type, size and device, and the channels of them that have results.
pub struct ReduceCall<'a> {
    walk: Walk<'a>,
    channels: Range<usize>,
}

impl<'a> ReduceCall<'a> {
    /// With one image, give it twice. With no `channel`, all but alpha have results.
    pub fn new(sources: [AnyView<'a>; 2], mask: Option<AnyView<'a>>, channel: Option<usize>) -> Result<Self> {
        let (walk, layout) = (Walk::new(sources, mask)?, sources[0].pixel().layout);
        match channel {
            Some(channel) if channel >= layout.channels() => Err(Error::Channel(channel)),
            Some(channel) => Ok(Self { walk, channels: channel..channel + 1 }),
            None => Ok(Self { walk, channels: 0..layout.written() }),
        }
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
    pub fn results<'r>(&self, row: Option<AnyViewMut<'r>>, element: ElementType) -> Result<ResultRow<'r>> {
        ResultRow::new(row, element, self.channels.len(), self.walk.location())
    }

    /// Launches the reduction's kernels, or else calls `on_cpu`. For an empty image it does neither.
    ///
    /// # Safety
    /// The kernels must be for the images' element type, and agree on totals of `total_bytes`. Each pointer in `report`
    /// must be the address of one of this call's [`results`](Self::results), of the type that the kernel writes there.
    pub unsafe fn run<Report>(
        &self,
        reduction: &Reduction<Report>,
        report: Report,
        scratch: Scratch<'_>,
        stream: Stream,
        on_cpu: &mut dyn FnMut(),
    ) -> Result<()> {
        // SAFETY: `run_with` asks the same of the kernels and the report, and the parameters are the loop's own.
        unsafe { self.run_with(reduction, |params| params, report, scratch, stream, on_cpu) }
    }

    /// The same for a first kernel that takes more than the loop's parameters.
    ///
    /// # Safety
    /// As for [`run`](Self::run), and `extend` must leave the loop's parameters as they are.
    pub unsafe fn run_with<Report, Params>(
        &self,
        reduction: &Reduction<Report, Params>,
        extend: impl FnOnce(ReduceParams) -> Params,
        report: Report,
        mut scratch: Scratch<'_>,
        stream: Stream,
        on_cpu: &mut dyn FnMut(),
    ) -> Result<()> {
        let (walk, location) = (&self.walk, common_location(self.walk.location(), scratch.location())?);
        if walk.size().is_empty() {
            return Ok(());
        }
        if location == Location::Host {
            return oxpp_base::cpu::run(stream, on_cpu);
        }
        let (first, mut temporaries) = (walk.source(0).plane(), Temporaries::new(stream));
        let launcher = Launcher::new(stream, first.data)?;
        let blocks = gpu::blocks(walk, reduction.total_bytes, launcher.multiprocessors(reduction.kernel)?);
        let bytes = blocks * self.channels.len() * reduction.total_bytes;
        let data = gpu::take_scratch(&mut scratch, bytes, &first, &mut temporaries)?;
        let totals = BlockTotals { data, blocks: blocks as u32, channels: self.channels.len() as u32 };
        let params = ReduceParams { walk: walk.params(blocks), totals, first_channel: self.channels.start as u32 };
        // SAFETY: the first reads the views as their own type, and writes the totals that were taken. The second reads
        // those, and writes one value for each channel to rows of that length.
        unsafe {
            launcher.launch(reduction.kernel, blocks, WALK_THREADS, &extend(params))?;
            launcher.launch(reduction.report, 1, MERGE_THREADS, &WithSettings { params: totals, settings: report })
        }
    }

    /// On the CPU, the merged totals of each channel that has a result.
    pub fn totals(&self, fold: Fold) -> impl Iterator<Item = ChannelTotals> + Clone + use<> {
        self.totals_with(fold, &[[0.0; 2]; CHANNELS], &|_, _| {})
    }

    /// The same for a fold that takes `constants`. `inspect` sees each tile while it is cached, in no fixed order.
    pub fn totals_with(
        &self,
        fold: Fold,
        constants: &Constants,
        inspect: &(dyn Fn(&Tile, &Totals) + Sync),
    ) -> impl Iterator<Item = ChannelTotals> + Clone + use<> {
        let totals = cpu::merged_totals(&self.walk, self.channels(), fold, constants, inspect);
        self.channels().map(move |channel| totals[channel])
    }
}
