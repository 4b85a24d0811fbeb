//! The frame loop: each output pixel's components are a function of the source pixel's, whatever the
//! two frames' formats.
//!
//! The loop unpacks any format into components at full resolution and packs the results, so an
//! operation is compiled once for all layouts, orders and subsamplings.
//!
//! On the CPU, `cpu` offers an operation each `band` of bytes, and `staged` takes what is left. For a few pairs of formats,
//! light operations walk a band in a `fused` loop.

mod ahead;
mod any;
mod band;
mod borrowed;
mod call;
mod conversion;
mod cpu;
mod format;
mod formula;
mod fused;
mod gpu;
mod operation;
mod packing;
mod params;
mod phases;
mod planes;
mod reader;
mod shape;
mod side;
mod staged;
mod stretch;
mod ten_bits;
mod unpack;
mod vectors;
mod yuv;

pub use self::any::{AnyFrame, AnyFrameMut};
pub use self::borrowed::{Frame, FrameMut};
pub use self::call::{ChromaSampling, FrameCall};
pub use self::conversion::{Conversion, KernelParams, StretchFunction};
pub use self::format::{Format, Subsampling};
pub use self::formula::{Decode, Formula, Real};
pub use self::operation::FrameKinds;
pub use self::params::*;
pub use self::planes::Planes;
pub use self::reader::{Decoding, READ_ALIGNMENT, ReadBuffers, Reader};
pub use self::stretch::{BLOCK, STEP, Stretch};
pub use self::unpack::STRETCH_BYTES;
pub use self::vectors::{ByteFunction, FloatFunction};
pub use self::yuv::{Standard, YuvRange};
