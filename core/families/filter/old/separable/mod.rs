//! The separable loop: a column filter, then a row filter, with no rounding between them.
//!
//! Every sum starts at zero and takes its terms in order of rising source position, each by one
//! fused multiply-add. Both back ends do so, and so does NPP.

mod cpu;
mod finish;
pub mod fir;
mod gpu;
mod short;


pub use cpu::{run_float as cpu_float, run_integer as cpu_integer};
pub use short::Short;

use oxpp_base::BorderRule;
use oxpp_base::{Error, Location, Plane, Result, Size, Stream, write_apart};

/// The kernel's coordinates are 32-bit, and a tile may overshoot the last.
const FARTHEST: i64 = i32::MAX as i64 - 1024;

/// The loop for one pair of element and tap types.
pub struct Separable {
    /// Along rows, and along columns.
    pub one_axis: [&'static Kernel; 2],
    /// Only `f32` taps have this.
    pub both_axes: Option<&'static Kernel>,
    /// Narrow integers have kernels that read and write whole words, for few taps.
    pub short: Option<Short>,
    /// The `OUTPUT_` constant of the element type.
    pub output: u32,
    pub element_bytes: usize,
    /// The call's planes and taps must be in host memory.
    pub cpu: unsafe fn(&Call),
}

/// One direction of a call.
#[derive(Clone, Copy)]
pub struct Axis {
    /// `None` leaves this direction unfiltered.
    pub taps: Option<Weights>,
    /// The source coordinate of the first output's first term.
    pub start: i64,
    /// The source's extent.
    pub size: usize,
}

#[derive(Clone, Copy)]
pub struct Weights {
    pub table: Plane,
    pub count: usize,
    /// Whether the last tap weighs the first term, as in a convolution.
    pub reversed: bool,
}

#[derive(Clone, Copy)]
pub struct Call {
    /// Its first pixel, step and location. The axes have its size.
    pub src: Plane,
    pub dst: Plane,
    pub size: Size,
    pub x: Axis,
    pub y: Axis,
    pub channels: usize,
    pub keep_alpha: bool,
    pub border: BorderRule,
    pub border_value: [f32; 4],
    /// Whether float sums are truncated to integers, not rounded.
    pub truncate: bool,
    /// Of integer sums. Not zero.
    pub divisor: i32,
}

/// Multiplying a sum by this and truncating divides it exactly, while the quotient fits 17 bits:
/// it is large enough to reach every whole quotient, and too small to reach the next from below.
pub fn reciprocal(divisor: i32) -> f64 {
    (1.0 + 4.0 * f64::EPSILON) / f64::from(divisor)
}

impl Axis {
    /// The source coordinate of the last term of the last of `outputs`.
    fn last(&self, outputs: usize) -> i64 {
        self.start + (outputs + self.window()) as i64 - 2
    }

    /// Source positions under one output.
    fn window(&self) -> usize {
        self.taps.map_or(1, |taps| taps.count)
    }
}

impl Separable {
    /// # Safety
    /// Every source pixel within the axes' sizes must be readable, as must the taps, and `dst` writable.
    pub unsafe fn run(&self, call: &Call, stream: Stream) -> Result<()> {
        // A few `f32` taps can go from host memory into the kernel's parameters.
        let travels = |taps: &Weights| {
            self.both_axes.is_some() && taps.count <= INLINE_TAPS as usize && taps.table.location == Location::Host
        };
        let tables = [call.x.taps, call.y.taps].into_iter().flatten().filter(|taps| !travels(taps));
        let location = oxpp_base::common_location(
            call.dst.location,
            tables.map(|taps| taps.table.location).chain([call.src.location]),
        )?;
        if call.x.last(call.size.width).max(call.y.last(call.size.height)) > FARTHEST {
            return Err(Error::TooLarge);
        }
        if call.size.is_empty() {
            return Ok(());
        }
        let reach = |axis: &Axis, outputs| call.border.reach(axis.start..axis.last(outputs) + 1, axis.size);
        let (columns, rows) = (reach(&call.x, call.size.width), reach(&call.y, call.size.height));
        let [row_taps, column_taps] = [call.x, call.y].map(|axis| axis.taps.map(|taps| taps.table));
        let inputs = [Some(call.src.part(columns, rows, call.channels * self.element_bytes)), row_taps, column_taps];
        // SAFETY: the caller's promise, and everything is where that back end can reach it.
        unsafe {
            write_apart([Some(call.dst)], &inputs, call.keep_alpha, stream, &mut |[dst]| {
                let call = &Call { dst: dst.unwrap_or(call.dst), ..*call };
                match location {
                    Location::Host => oxpp_base::cpu::run(stream, || (self.cpu)(call)),
                    Location::Device => gpu::run(self, call, stream),
                }
            })
        }
    }
}
