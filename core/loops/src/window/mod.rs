//! The window filters: each output is a function of a rectangle of the source around it.
//!
//! `plan` and `gpu` launch the kernels. On the CPU, `rows` walks the image, and the other modules are the
//! arithmetic, each the twin of a header in `kernels/cuda/filters`.

pub mod adaptive;
pub mod extremes;
pub mod fold;
mod gpu;
pub mod gradient;
pub mod lanewise;
pub mod linear;
pub mod median;
mod median_network;
mod plan;
pub mod pyramid;
mod ring;
mod rows;
mod runs;
mod small_taps;
mod spans;
pub mod subpixel;
pub mod sums;
pub mod weigh;

pub use oxpp_kernels::params::WindowSettings as Settings;
pub use plan::{MedianKernels, Plan, Strip, TwoPass};

use super::separable::Weights;
use oxpp_base::cuda::Launcher;
use oxpp_base::BorderRule;
use oxpp_base::{Error, Location, Plane, Result, Size, Stream, cpu, write_apart};

/// The kernels' coordinates are 32-bit, and a tile may overshoot the last.
const FARTHEST: i64 = i32::MAX as i64 - 8192;
const RUN: usize = TWO_PASS_RUN as usize;

/// One filter of one element type, for both back ends.
pub struct Filter {
    pub gpu: Plan,
    /// The call's planes and taps must be in host memory.
    pub cpu: unsafe fn(&Call),
}

/// A `&'static Filter`. It is a static for the reason that `map!` gives.
macro_rules! filter {
    ($gpu:expr, $cpu:expr) => {{
        static FILTER: $crate::loops::window::Filter = $crate::loops::window::Filter { gpu: $gpu, cpu: $cpu };
        &FILTER
    }};
}
pub(crate) use filter;

/// A kernel of the catalog that takes `WindowParams`.
macro_rules! kernel {
    ($name:ident $(<$($argument:tt),+>)?) => {
        <oxpp_kernels::catalog::$name$(<$($argument),+>)? as oxpp_kernels::Instance<oxpp_kernels::params::WindowParams>>::KERNEL
    };
}
pub(crate) use kernel;

/// A [`Plan::Small`] with a kernel for each window.
macro_rules! small {
    ($name:ident<$source:tt, $output:tt> for $($width:tt x $height:tt),+ else $larger:expr) => {
        $crate::loops::window::Plan::Small(
            &[$($crate::loops::window::Strip {
                kernel: $crate::loops::window::kernel!($name<$source, $output, $width, $height>),
                window: $oxpp_base::Size::new($width, $height),
            }),+],
            &$larger,
        )
    };
}
pub(crate) use small;

/// One direction of a call, in pixels.
#[derive(Clone, Copy)]
pub struct Axis {
    /// The source coordinate of the first output's first term.
    pub start: i64,
    /// The source's extent.
    pub size: usize,
    pub window: usize,
    /// The place in the window of the output's own pixel, for the filters that look at it.
    pub centre: usize,
    /// Outputs by which the first run starts early.
    pub lead: usize,
}

#[derive(Clone, Copy)]
pub struct Call {
    /// Its first pixel, step and location. The axes have its size.
    pub src: Plane,
    pub dst: Plane,
    pub size: Size,
    pub x: Axis,
    pub y: Axis,
    /// Of the source.
    pub channels: usize,
    pub element_bytes: usize,
    pub keep_alpha: bool,
    pub border: BorderRule,
    /// Each channel's element outside the image, if the border is constant.
    pub border_bits: [u64; 4],
    /// The window's taps or mask, in rows, or else the row taps and the column taps.
    pub taps: [Option<Weights>; 2],
    /// Whether taps in host memory can go into a kernel's parameters, as a few of four bytes can.
    pub taps_travel: bool,
    pub settings: Settings,
    /// A gradient's X, Y, magnitude and angle, or Canny's marks and parents.
    pub vectors: [Option<Plane>; 4],
}

impl Axis {
    /// The source coordinate of the last term of the last of `outputs`.
    fn last(&self, outputs: usize) -> i64 {
        self.start + (outputs + self.window) as i64 - 2
    }

    /// A float sum depends on a window's place in its run. Runs that follow the source's coordinates
    /// give a crop the sums that the whole image has.
    pub fn with_runs_fixed_to_source(self) -> Self {
        Self { lead: self.start.rem_euclid(RUN as i64) as usize, ..self }
    }
}

impl Call {
    fn area(&self) -> usize {
        self.x.window * self.y.window
    }

    /// Sets the divisor of integer sums, which is not zero.
    pub fn divide_by(&mut self, divisor: i32) {
        self.settings.divisor = oxpp_kernels::params::Divisor::new(divisor.unsigned_abs());
        self.settings.reciprocal = super::separable::reciprocal(divisor);
        let near = self.settings.reciprocal.abs() as f32;
        let is_below = f64::from(near) * f64::from(divisor).abs() < 1.0;
        self.settings.reciprocal_above = if is_below { near.next_up() } else { near };
    }

    /// `None` if there is nothing to do.
    pub fn checked_location(&self) -> Result<Option<Location>> {
        let travels = |taps: &Weights| {
            self.taps_travel && taps.count <= WINDOW_INLINE_TAPS as usize && taps.table.location == Location::Host
        };
        let tables = self.taps.iter().flatten().filter(|taps| !travels(taps)).map(|taps| &taps.table);
        let planes = tables.chain(self.vectors.iter().flatten()).chain([&self.src]);
        let location = oxpp_base::common_location(self.dst.location, planes.map(|plane| plane.location))?;
        if self.is_within_reach() { Ok((!self.size.is_empty()).then_some(location)) } else { Err(Error::TooLarge) }
    }

    /// The part of the source that its windows cover.
    pub fn footprint(&self) -> Plane {
        let reach = |axis: &Axis, outputs| self.border.reach(axis.start..axis.last(outputs) + 1, axis.size);
        let (columns, rows) = (reach(&self.x, self.size.width), reach(&self.y, self.size.height));
        self.src.part(columns, rows, self.channels * self.element_bytes)
    }

    pub fn is_within_reach(&self) -> bool {
        let reach = |axis: &Axis, outputs| axis.start.abs() + (outputs + axis.window) as i64;
        (reach(&self.x, self.size.width) * self.channels as i64).max(reach(&self.y, self.size.height)) <= FARTHEST
    }
}

impl Filter {
    /// # Safety
    /// Every source pixel within the axes' sizes must be readable, as must the taps, and the outputs
    /// writable. All must have the types that the filter takes.
    pub unsafe fn run(&self, call: &Call, stream: Stream) -> Result<()> {
        let Some(location) = call.checked_location()? else { return Ok(()) };
        // A pyramid's windows are not one for each source pixel.
        let source = if matches!(self.gpu, Plan::Pyramid(_)) { call.src } else { call.footprint() };
        let [first_taps, second_taps] = call.taps.map(|taps| taps.map(|taps| taps.table));
        let run = |call: &Call| match location {
            // SAFETY: the caller's promise, and everything is in host memory.
            Location::Host => cpu::run(stream, || unsafe { (self.cpu)(call) }),
            // SAFETY: the caller's promise, and everything is where the GPU can reach it.
            Location::Device => unsafe { self.gpu.launch(&Launcher::new(stream, call.dst.data)?, call) },
        };
        // A call with vectors writes only those.
        let has_vectors = call.vectors.iter().any(Option::is_some);
        let outputs = if has_vectors { call.vectors } else { [Some(call.dst), None, None, None] };
        let inputs = [Some(source), first_taps, second_taps];
        // SAFETY: the outputs are writable.
        unsafe {
            write_apart(outputs, &inputs, call.keep_alpha, stream, &mut |outputs| match outputs {
                [Some(dst), ..] if !has_vectors => run(&Call { dst, ..*call }),
                vectors => run(&Call { vectors, ..*call }),
            })
        }
    }
}
