//! Correlates by Fourier transforms on the GPU, in regions of the output that bound its memory.

use oxpp_base::cuda::{Divisor, Launcher};
use oxpp_base::shared::WithSettings;
use oxpp_base::{ElementType, Error, Result, Size};
use oxpp_loops::window::{Axis, WindowCall, WindowKernel, WindowLaunch};

use super::plan::Plan;
use super::reach::Reach;
use super::terms::*;
use crate::catalog;

/// Complex points in a region's grids, unless one grid has more.
const REGION_POINTS: usize = 3 << 20;
const POINT_BYTES: usize = 2 * size_of::<f64>();
/// That of each part of the memory.
const ALIGNMENT: usize = 256;

/// How a call is cut up, and the memory that it takes.
pub struct GpuCorrelation {
    plan: Plan,
    /// Of the taps that one transform takes. A larger window is summed in turns.
    part: Size,
    /// The largest, in outputs.
    region: Size,
    /// The summary, reaches, spectrum, sums and grids.
    bytes: [usize; 5],
}

/// One channel of some outputs, whose sums are made.
pub struct Region<'a> {
    launcher: &'a Launcher,
    pub call: WindowCall<'a>,
    pub fft: FftTerms,
}

impl GpuCorrelation {
    /// The outputs are not empty. Once a region's sums are made, its grids' memory is free for their user, who needs
    /// `spare_bytes(region)` of it.
    pub fn new(outputs: Size, window: Size, spare_bytes: impl Fn(Size) -> usize) -> Self {
        let longest = FFT_POINTS as usize;
        let [width, height] = [window.width, window.height].map(|side| side.div_ceil(side.div_ceil(longest / 2)));
        let (part, lengths) = (Size::new(width, height), (6..=longest.ilog2()).map(|bits| 1 << bits));
        let plan = Plan::new(outputs, part, lengths, |points| 12 + points.ilog2() as usize);
        let most = (REGION_POINTS / plan.points()).max(1);
        let across = plan.grids.width.min(most);
        let down = plan.grids.height.div_ceil(plan.grids.height.div_ceil(most / across));
        let covered = plan.outputs();
        let region = Size::new(outputs.width.min(across * covered.width), outputs.height.min(down * covered.height));
        let bytes = [
            size_of::<TapSummary>(),
            across * down * size_of::<Reach>(),
            plan.points() * POINT_BYTES,
            region.width * region.height * size_of::<f64>(),
            (across * down * plan.points() * POINT_BYTES).max(spare_bytes(region)),
        ];
        Self { plan, part, region, bytes: bytes.map(|bytes| bytes.next_multiple_of(ALIGNMENT)) }
    }

    /// At any address.
    pub fn bytes(&self) -> usize {
        self.bytes.iter().sum::<usize>() + ALIGNMENT
    }

    /// Makes each region's sums, and has `finish` turn them into outputs. `taps` gives a channel's.
    ///
    /// # Safety
    /// It must have been made for this call, whose elements are of that type. The GPU must be able to read the taps,
    /// and to write [`bytes`](Self::bytes) of `memory`.
    pub unsafe fn run(
        &self,
        launch: WindowLaunch<'_>,
        element: ElementType,
        (taps, centres): (&dyn Fn(usize) -> TapPlane, bool),
        memory: *mut u8,
        finish: &dyn Fn(&Region<'_>) -> Result<()>,
    ) -> Result<()> {
        let (whole, plan, load) = (launch.call(), &self.plan, source_kernel(element)?);
        let mut next = memory.wrapping_add(memory.addr().wrapping_neg() % ALIGNMENT);
        let [summary, reaches, spectrum, sums, grids] = self.bytes.map(|bytes| {
            next = next.wrapping_add(bytes);
            next.wrapping_sub(bytes)
        });
        for (columns, rows) in pieces(whole.size, self.region) {
            let (size, pixel) = (Size::new(columns.len(), rows.len()), whole.dst.row_bytes / whole.size.width);
            let moved = |axis: Axis, by: usize| Axis { start: axis.start + by as i64, ..axis };
            let (x, y) = (moved(whole.x, columns.start), moved(whole.y, rows.start));
            let call = WindowCall { dst: whole.dst.part(columns, rows, pixel), size, x, y, ..*whole };
            let across = size.width.div_ceil(plan.tile.width);
            for channel in 0..call.channels - usize::from(call.keep_alpha) {
                let fft = FftTerms {
                    taps: taps(channel),
                    centres,
                    channel: channel as i32,
                    bits: [plan.grid.width, plan.grid.height].map(|side| side.ilog2() as i32),
                    tile: [plan.tile.width, plan.tile.height].map(|side| Divisor::new(side as u32)),
                    across: Divisor::new(across as u32),
                    grid_count: (across * size.height.div_ceil(plan.outputs().height)) as u32,
                    summary,
                    reaches,
                    spectrum,
                    grids,
                    sums,
                    ..Default::default()
                };
                let region = Region { launcher: launch.launcher(), call, fft };
                // SAFETY: the region is part of a checked call, and the memory was sized for the largest.
                unsafe { self.correlate(&region, load) }?;
                finish(&region)?;
            }
        }
        Ok(())
    }

    /// # Safety
    /// The region must be one of [`run`](Self::run)'s, and `load` the kernel of its source's type.
    unsafe fn correlate(&self, region: &Region<'_>, load: WindowKernel<FftTerms>) -> Result<()> {
        let (blocks, grids) = (self.plan.points() / FFT_POINTS as usize, region.fft.grid_count as usize);
        // SAFETY: it reads the taps, and writes the summary and the reaches.
        unsafe { region.launch(catalog::SummarizeTaps::KERNEL, region.fft, [1, 1], SUMMARY_THREADS) }?;
        for (columns, rows) in pieces(Size::new(region.call.x.window, region.call.y.window), self.part) {
            let (part, part_size) =
                ([columns.start as i32, rows.start as i32], [columns.len() as i32, rows.len() as i32]);
            for (kernel, grids) in [
                (catalog::TransformTapRows::KERNEL, 1),
                (catalog::TransformTapColumns::KERNEL, 1),
                (load, grids),
                (catalog::MultiplyColumns::KERNEL, grids),
                (catalog::RestoreRows::KERNEL, grids),
            ] {
                // SAFETY: each block takes its points of one of the region's grids.
                unsafe {
                    region.launch(kernel, FftTerms { part, part_size, ..region.fft }, [blocks, grids], FFT_THREADS)
                }?;
            }
        }
        Ok(())
    }
}

impl Region<'_> {
    /// With that many blocks across and down.
    ///
    /// # Safety
    /// The kernel must touch only the region's windows, outputs, taps and memory.
    pub unsafe fn launch<T>(&self, kernel: WindowKernel<T>, terms: T, blocks: [usize; 2], threads: u32) -> Result<()> {
        let mut params = self.call.params();
        params.tiles_across = Divisor::new(blocks[0] as u32);
        // SAFETY: what the kernel touches is the same as for this function.
        unsafe {
            self.launcher.launch(kernel, blocks[0] * blocks[1], threads, &WithSettings { params, settings: terms })
        }
    }

    /// For a kernel whose threads are each `Correlated`.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    pub unsafe fn for_each_output<T>(&self, kernel: WindowKernel<T>, terms: T) -> Result<()> {
        let Size { width, height } = self.call.size;
        // SAFETY: what the kernel touches is the same as for this function.
        unsafe { self.launch(kernel, terms, [width.div_ceil(FFT_THREADS as usize), height], FFT_THREADS) }
    }
}

/// The columns and rows of each piece of a rectangle.
fn pieces(whole: Size, piece: Size) -> impl Iterator<Item = (std::ops::Range<usize>, std::ops::Range<usize>)> {
    let spans = |length: usize, span: usize| (0..length).step_by(span).map(move |at| at..length.min(at + span));
    spans(whole.height, piece.height)
        .flat_map(move |rows| spans(whole.width, piece.width).map(move |columns| (columns, rows.clone())))
}

fn source_kernel(element: ElementType) -> Result<WindowKernel<FftTerms>> {
    Ok(match element {
        ElementType::U8 => catalog::TransformSourceRows::<u8>::KERNEL,
        ElementType::I8 => catalog::TransformSourceRows::<i8>::KERNEL,
        ElementType::U16 => catalog::TransformSourceRows::<u16>::KERNEL,
        ElementType::I16 => catalog::TransformSourceRows::<i16>::KERNEL,
        ElementType::F16 => catalog::TransformSourceRows::<oxpp_base::f16>::KERNEL,
        ElementType::F32 => catalog::TransformSourceRows::<f32>::KERNEL,
        ElementType::F64 => catalog::TransformSourceRows::<f64>::KERNEL,
        other => return Err(Error::unsupported(&other)),
    })
}
