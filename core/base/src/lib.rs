//! What every part of oxpp stands on: images, errors, numerics, threads, SIMD and the CUDA runtime.
//!
//! Programs use `oxpp-core`, which exports the parts that are meant for them.

pub mod border;
mod complex;
pub mod cpu;
pub mod cuda;
mod error;
pub mod format;
pub mod geometry;
mod image;
pub mod numeric;
pub mod os;
mod plane;
pub mod shared;
pub mod simd;
pub mod table;

pub use border::{Border, BorderFill};
pub use complex::Complex;
pub use cuda::{
    Device, DeviceMemory, Event, GpuProperties, OwnedStream, Stream, gpu_name, is_host_readable,
    with_host_memory_on_gpu,
};
pub use error::{Error, Result, require};
pub use format::{AC4, C1, C2, C3, C4, Element, ElementType, Layout, LayoutType, PixelType, ScaleFactor};
pub use geometry::{Point, Rect, Size};
pub use half::{bf16, f16};
pub use image::*;
pub use numeric::Rounding;
pub use plane::{Location, Plane, common_location};
pub use table::Table;
