//! NPP's image primitives for the GPU and the CPU.
//!
//! An operation runs where its images are: on the GPU, in its [`Stream`]'s order, for device and
//! pinned memory, and on the CPU, finished on return, for ordinary host memory.
//!
//! ```
//! use oxpp_core::{C1, Image, Memory, Size, Stream, View, ops};
//!
//! let size = Size::new(3, 1);
//! let mut image = Image::<u8, C1>::new(size, Memory::preferred())?;
//! image.view_mut().copy_from(View::from_slice(&[3, 10, 20], size)?, Stream::DEFAULT)?;
//! ops::sqr(ops::InPlace, image.view_mut(), 0, Stream::DEFAULT)?;
//! assert_eq!(image.view().to_vec(Stream::DEFAULT)?, [9, 100, 255]);
//! # Ok::<(), oxpp_core::Error>(())
//! ```

pub mod cpu;
mod cuda;
mod error;
mod image;
mod loops;
pub mod numeric;
pub mod ops;
pub mod settings;

pub use cuda::{GpuProperties, Stream, gpu_name, is_host_readable, with_host_memory_on_gpu};
pub use error::{Error, Result};
pub use half::{bf16, f16};
pub use image::*;
pub use ops::pipeline::{AnyPipeline, AnyPlan, ConvertStep, ImagePipeline, PipelinePlan};
