//! A call that is made from views, and so can be run safely.

use std::ops::Deref;

use oxpp_base::cuda::Launcher;
use oxpp_base::{
    AnyValues, AnyViewMut, Border, BorderFill, Error, Location, PixelType, Result, Stream, cpu, write_apart,
};

use super::call::{Axis, Weights, WindowCall};
use super::gpu::WindowLaunch;
use super::host::HostCall;
use super::params::RUN;
use super::shape::Window;
use super::source::AnyFilterSource;

/// A call whose source is readable within the axes' sizes, and whose output is writable.
pub struct CheckedCall<'a> {
    call: WindowCall<'a>,
    pub(super) source: PixelType,
    pub(super) output: PixelType,
    reads_anywhere: bool,
}

impl<'a> Deref for CheckedCall<'a> {
    type Target = WindowCall<'a>;

    #[inline]
    fn deref(&self) -> &WindowCall<'a> {
        &self.call
    }
}

impl<'a> CheckedCall<'a> {
    /// Refuses a bad window, and an empty source that has outputs.
    #[inline]
    pub fn new(src: AnyFilterSource<'a>, dst: AnyViewMut<'a>, window: Window, border: BorderFill) -> Result<Self> {
        Self::of_checked_window(src, dst, window.check()?, border)
    }

    /// The same for a filter that takes one axis at a time, so that its window may have any area.
    #[inline]
    pub fn by_axes(src: AnyFilterSource<'a>, dst: AnyViewMut<'a>, window: Window, border: BorderFill) -> Result<Self> {
        Self::of_checked_window(src, dst, window.check_within(usize::MAX)?, border)
    }

    fn of_checked_window(
        src: AnyFilterSource<'a>,
        dst: AnyViewMut<'a>,
        window: Window,
        border: BorderFill,
    ) -> Result<Self> {
        let (source, whole, size, anchor) = (src.pixel(), src.image().size(), dst.size(), window.anchor);
        if whole.is_empty() && !size.is_empty() && !src.is_unbounded() {
            return Err(Error::Empty);
        }
        let axis = |offset: usize, centre: usize, size, window, outputs| match src.is_unbounded() {
            false => Axis { start: offset as i64 - centre as i64, size, window, centre, lead: 0 },
            // The source is then exactly the windows' footprint, so no border is ever reached.
            true => Axis { start: 0, size: outputs + window - 1, window, centre, lead: 0 },
        };
        let (plane, border) = match (src.image().plane(), src.is_unbounded()) {
            (plane, false) => (plane, border),
            (plane, true) => {
                (plane.translated(-((anchor.x * source.bytes()) as isize), -(anchor.y as isize)), BorderFill::REPLICATE)
            }
        };
        let bits_of = |value: f32| AnyValues::nearest(source.element.part(), &[value.into()]).words()[0];
        let call = WindowCall {
            src: plane,
            dst: dst.plane(),
            size,
            x: axis(src.offset().x, anchor.x, whole.width, window.size.width, size.width),
            y: axis(src.offset().y, anchor.y, whole.height, window.size.height, size.height),
            channels: source.layout.channels(),
            element_bytes: source.element.bytes(),
            keep_alpha: dst.pixel().layout.keeps_alpha(),
            border: border.rule,
            border_bits: if border.rule == Border::Constant { border.value.map(bits_of) } else { [0; 4] },
            taps: [None; 2],
        };
        Ok(Self { call, source, output: dst.pixel(), reads_anywhere: false })
    }

    /// With the window's taps or mask, or else the row taps and the column taps.
    #[inline]
    pub fn with_taps(mut self, taps: [Option<Weights<'a>>; 2]) -> Self {
        self.call.taps = taps;
        self
    }

    /// A float sum depends on a window's place in its run. Runs that follow the source's coordinates give a crop the
    /// sums that the whole image has.
    #[inline]
    pub fn with_runs_fixed_to_source(mut self) -> Self {
        for axis in [&mut self.call.x, &mut self.call.y] {
            axis.lead = axis.start.rem_euclid(RUN as i64) as usize;
        }
        self
    }

    /// For a filter whose windows are not one for each source pixel.
    #[inline]
    pub fn reading_anywhere(self) -> Self {
        Self { reads_anywhere: true, ..self }
    }

    /// Runs one of the two where the images are. A destination that shares bytes with an input is written by way of a
    /// temporary.
    pub fn run(self, stream: Stream, cpu: OnCpu<'_>, gpu: OnGpu<'_>) -> Result<()> {
        if self.location()?.is_none() {
            return Ok(());
        }
        let source = if self.reads_anywhere { self.src } else { self.footprint() };
        let [first_taps, second_taps] = self.taps.map(|taps| taps.map(|taps| taps.table().plane()));
        let inputs = [Some(source), first_taps, second_taps];
        // SAFETY: the output comes from a mutable view, and what stands for it shares no bytes with an input.
        unsafe {
            write_apart([Some(self.dst)], &inputs, self.keep_alpha, stream, &mut |[dst]| {
                start(&WindowCall { dst: dst.unwrap_or(self.dst), ..self.call }, stream, cpu, gpu)
            })
        }
    }

    /// The same for a filter that has outputs of its own, and sees to their overlap.
    ///
    /// # Safety
    /// Neither function may store to the call's destination, unless that shares no bytes with an input.
    pub unsafe fn run_to_own_outputs(self, stream: Stream, cpu: OnCpu<'_>, gpu: OnGpu<'_>) -> Result<()> {
        // SAFETY: the views vouch for the images, `location` for where they are, and the caller for their overlap.
        self.location()?.map_or(Ok(()), |_| unsafe { start(&self, stream, cpu, gpu) })
    }
}

type OnCpu<'f> = &'f dyn Fn(&HostCall<'_>);
type OnGpu<'f> = &'f dyn Fn(WindowLaunch<'_>) -> Result<()>;

/// # Safety
/// The call must be a checked one that has a location, and what is stored must share no bytes with its inputs.
unsafe fn start(call: &WindowCall<'_>, stream: Stream, cpu: OnCpu<'_>, gpu: OnGpu<'_>) -> Result<()> {
    match call.dst.location {
        // SAFETY: everything of a call that has a location is with its output, which is in host memory.
        Location::Host => cpu::run(stream, || cpu(&unsafe { HostCall::new(call) })),
        Location::Device => {
            let launcher = Launcher::new(stream, call.dst.data)?;
            // SAFETY: the images are where the GPU can reach them, and the taps there or in the parameters.
            gpu(unsafe { WindowLaunch::new(&launcher, call) })
        }
    }
}
