//! The reduction loop: a few numbers for each channel, from every pixel of one or two images.
//!
//! Parts of the images give totals, which are merged in a fixed order. A report turns those into results.

mod cpu;
mod gpu;
mod lanes;
mod passes;
mod places;
mod report;

use std::ops::Range;

pub use gpu::scratch_bytes;
pub use lanes::{Field, Lanes, Merge, Totals};
pub use places::first_place;

use super::walk::{CHANNELS, Tile, Walk};
use oxpp_base::{Error, Location, Plane, Point, Result, Scratch, Stream};

/// The most results for each channel.
pub const OUTPUTS: usize = 6;

/// One reduction of one element type, for both back ends.
pub struct Reduction {
    kernel: &'static Kernel,
    reporter: Reporter,
    cpu: fn(Lanes<'_>) -> Totals,
}

/// What turns one kind of total into results.
#[derive(Clone, Copy)]
pub struct Reporter {
    kernel: &'static Kernel,
    /// The size of the GPU's total.
    total_bytes: usize,
    kind: Kind,
}

/// What the CPU does besides folding.
#[derive(Clone, Copy)]
pub enum Kind {
    Plain,
    /// It gives the fold each `f32` image's first chosen value.
    Pivoted,
    /// It writes extremes in the element's type.
    Range {
        write: WriteElement,
    },
    /// It also searches the tiles that hold them.
    Places {
        write: WriteElement,
        find: FindPlace,
    },
}

pub type WriteElement = fn(f64, &mut [u8]);
pub type FindPlace = fn(&Walk, &Tile, usize, f64) -> Option<Point>;

/// A `&'static Reduction`, which is a static for the same reason as a map.
macro_rules! reduction {
    ($kernel:ident<$($argument:tt),+>, $reporter:expr, $cpu:expr) => {{
        static REDUCTION: $crate::reduce::Reduction =
            $crate::reduce::Reduction::new::<oxpp_kernels::catalog::$kernel<$($argument),+>>($reporter, $cpu);
        &REDUCTION
    }};
}
pub(crate) use reduction;

pub struct Call {
    pub walk: Walk,
    /// The channels that have results.
    pub results: Range<usize>,
    /// A `REPORT_` constant.
    pub report: u32,
    /// Rows of one value for each of those channels, from mutable views of the report's types.
    pub outputs: [Option<Plane>; OUTPUTS],
    pub bounds: [[f32; 2]; CHANNELS],
    /// What a ratio is if only its divisor is zero.
    pub unbounded: f64,
}

impl Reporter {
    pub const fn new<K: Instance<ReduceParams>>(total_bytes: usize, kind: Kind) -> Self {
        Self { kernel: K::KERNEL, total_bytes, kind }
    }
}

impl Reduction {
    pub const fn new<K: Instance<ReduceParams>>(reporter: Reporter, cpu: fn(Lanes<'_>) -> Totals) -> Self {
        Self { kernel: K::KERNEL, reporter, cpu }
    }

    pub fn run(&self, call: &Call, scratch: Scratch<'_>, stream: Stream) -> Result<()> {
        let outputs = call.outputs.iter().flatten().map(|output| output.location);
        let location = call.walk.validate(outputs.chain(scratch.location()))?;
        if call.results.end > call.walk.channels {
            return Err(Error::Channel(call.results.start));
        }
        match location {
            _ if call.walk.size().is_empty() => Ok(()),
            Location::Host => oxpp_base::cpu::run(stream, || cpu::run(self, call)),
            Location::Device => gpu::run(self, call, scratch, stream),
        }
    }
}
