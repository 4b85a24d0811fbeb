//! Image operations for the GPU and the CPU. `docs/rust.md` is the guide.
//!
//! An operation runs where its images are: on the GPU, in its [`Stream`]'s order, for device and
//! pinned memory, and on the CPU, finished on return, for ordinary host memory.
//!
//! ```
//! use oxpp_core::{C1, Image, Memory, Size, Stream, ops};
//!
//! let mut image = Image::<u8, C1>::from_slice(&[3, 10, 20], Size::new(3, 1), Memory::preferred())?;
//! ops::sqr(ops::InPlace, image.view_mut(), Default::default(), Stream::DEFAULT)?;
//! assert_eq!(image.view().to_vec(Stream::DEFAULT)?, [9, 100, 255]);
//! # Ok::<(), oxpp_core::Error>(())
//! ```

pub mod ops;
mod pipeline;

pub use oxpp_base::cuda::{pin, unpin};
pub use oxpp_base::{
    AC4, Allocation, AnySource, AnyValues, AnyView, AnyViewMut, C1, C2, C3, C4, Complex, Device, DeviceMemory, Element,
    ElementType, Error, Event, GpuProperties, Image, Layout, LayoutType, Location, Memory, OwnedStream, PixelType,
    Point, Rect, Result, Scratch, Size, Stream, StreamBuffer, View, ViewMut, bf16, f16, gpu_name, is_host_readable,
    numeric, with_host_memory_on_gpu,
};
pub use pipeline::{AnyPipeline, AnyPlan, ImagePipeline, PipelinePlan};

/// The CPU back end's settings: its instruction level and its threads. Neither changes a result.
pub mod cpu {
    pub use oxpp_base::cpu::{Level, MAX_THREADS, level, num_threads, set_level, set_num_threads};
    pub use oxpp_base::os::memory::ReserveAllocator;
}
