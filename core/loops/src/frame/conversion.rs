//! An operation's two halves, and the checks before either runs.

use oxpp_base::cuda::{Kernel, Launcher};
use oxpp_base::shared::{Shared, WithSettings};
use oxpp_base::{Error, Location, Result, Stream, Temporaries, common_location, require};

use super::call::FrameCall;
use super::operation::{FrameKinds, Operation};
use super::params::{FRAMES_LISTED, FrameParams};
use super::stretch::Stretch;
use super::{cpu, gpu};

/// A kernel's parameter: the loop's, with an operation's terms if it has any.
pub trait KernelParams<Terms>: 'static {
    fn of(params: FrameParams, terms: Terms) -> Self;
}

impl KernelParams<()> for FrameParams {
    #[inline]
    fn of(params: FrameParams, (): ()) -> Self {
        params
    }
}

impl<Terms: 'static> KernelParams<Terms> for WithSettings<FrameParams, Terms> {
    fn of(params: FrameParams, settings: Terms) -> Self {
        Self { params, settings }
    }
}

/// Returns how many leading components it wrote. The source's others pass through. It may be an unsafe function that
/// relies on what [`Conversion::run_reading`] asks of the terms.
pub type StretchFunction<Terms> = unsafe fn(Stretch<'_>, &Terms) -> usize;

/// One operation on one pair of types, for both back ends. Its terms are the numbers that hold for a whole call.
pub struct Conversion<Terms, Params: 'static = WithSettings<FrameParams, Terms>> {
    /// For any frames, and for those of one component. They may be the same.
    kernels: [&'static Kernel<Params>; 2],
    cpu: StretchFunction<Terms>,
    kinds: FrameKinds,
}

impl<Terms: Shared, Params: KernelParams<Terms>> Conversion<Terms, Params> {
    /// # Safety
    /// The kernels must be built for these kinds of frame. Besides each pixel's own elements, they and `cpu` may touch
    /// only what pointers in the terms lead to, and a `FRAMES_WINDOW` source.
    pub const unsafe fn new(
        kernels: [&'static Kernel<Params>; 2],
        cpu: StretchFunction<Terms>,
        kinds: FrameKinds,
    ) -> Self {
        Self { kernels, cpu, kinds }
    }

    /// For terms that are `Sync`, and so hold no pointer.
    #[inline]
    pub fn run(&self, call: FrameCall<'_>, terms: &Terms, stream: Stream) -> Result<()>
    where
        Terms: Sync,
    {
        assert!(!self.kinds.reads_window());
        // SAFETY: the terms lead to no table, and to no window.
        unsafe { self.run_reading(call, terms, &[], stream) }
    }

    /// For an operation that reads tables, which are at these locations, or a window of its source.
    ///
    /// # Safety
    /// All that the terms make the operation read must be in the source, or in tables that are readable for the call.
    #[inline]
    pub unsafe fn run_reading(
        &self,
        mut call: FrameCall<'_>,
        terms: &Terms,
        tables: &[Location],
        stream: Stream,
    ) -> Result<()> {
        let is_grey = call.src.components() == 1 && call.dst.components() == 1;
        let operation = Bound { kernel: self.kernels[usize::from(is_grey)], cpu: self.cpu, terms };
        // SAFETY: `new` was told the kernels' kinds, and the terms lead only to readable memory.
        unsafe { run(&operation, &self.kinds, &mut call, tables, stream) }
    }
}

struct Bound<'a, Terms, Params: 'static> {
    kernel: &'static Kernel<Params>,
    cpu: StretchFunction<Terms>,
    terms: &'a Terms,
}

// SAFETY: terms are plain data, and the tables that their pointers lead to are only read.
unsafe impl<Terms: Shared, Params> Sync for Bound<'_, Terms, Params> {}

impl<Terms: Shared, Params: KernelParams<Terms>> Operation for Bound<'_, Terms, Params> {
    unsafe fn on_cpu(&self, stretch: Stretch<'_>) -> usize {
        // SAFETY: `run_reading` was given these terms for this call, and their tables are in host memory as it is.
        unsafe { (self.cpu)(stretch, self.terms) }
    }

    fn multiprocessors(&self, launcher: &Launcher) -> Result<usize> {
        launcher.multiprocessors(self.kernel)
    }

    fn is_busy_with(&self, launcher: &Launcher, blocks: usize) -> Result<bool> {
        launcher.is_busy_with(self.kernel, blocks)
    }

    unsafe fn launch(&self, launcher: &Launcher, blocks: usize, threads: u32, params: FrameParams) -> Result<()> {
        // SAFETY: the kernel stays within the call's planes, and within what `run_reading` was told may be read.
        unsafe { launcher.launch(self.kernel, blocks, threads, &Params::of(params, *self.terms)) }
    }
}

/// # Safety
/// The operation must take frames of these kinds, and its terms suit the call, with tables at these locations.
unsafe fn run(
    operation: &dyn Operation,
    kinds: &FrameKinds,
    call: &mut FrameCall<'_>,
    tables: &[Location],
    stream: Stream,
) -> Result<()> {
    let (FrameCall { src, dst, .. }, [from, to]) = (&*call, kinds.frames);
    if [src.element_type, dst.element_type] != kinds.elements {
        return Err(Error::unsupported(&(src.element_type, dst.element_type)));
    }
    let takes_formats = (kinds.reads_window() || src.format.is_among(from)) && dst.format.is_among(to);
    require(takes_formats, "each frame's format", "one that the operation takes")?;
    if src.size != dst.size && !kinds.reads_window() {
        return Err(Error::SizeMismatch(dst.size, src.size));
    }
    let takes_batches = [src.batched, dst.batched] == [from & FRAMES_LISTED != 0; 2] && src.count() == dst.count();
    require(takes_batches, "batches", "of one length, and given to operations that take them")?;
    let others = src.locations().chain(dst.locations()).chain(tables.iter().copied());
    let location = common_location(dst.planes[0].location, others)?;
    if dst.size.is_empty() || dst.count() == 0 {
        return Ok(());
    }
    if location == Location::Host {
        // SAFETY: the frames are of the operation's kinds and of one size, and everything is in host memory.
        return oxpp_base::cpu::try_run(stream, &mut || unsafe { cpu::run(operation, kinds, call, stream) });
    }
    let mut temporaries = Temporaries::new(stream);
    // The host cannot read a batch's lists.
    if !src.batched {
        // SAFETY: the temporaries outlive the launch.
        unsafe { call.detach_source(kinds, &mut temporaries) }?;
    }
    // SAFETY: the frames are of the operation's kinds and of one size, and everything is in the GPU's memory.
    unsafe { gpu::run(operation, kinds, call, stream) }
}
