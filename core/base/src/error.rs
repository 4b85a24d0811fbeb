use std::fmt::Debug;

use crate::{ElementType, PixelType, Size};

/// The result of anything that can be refused.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call was refused. Nothing has been written, unless the GPU itself failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("the pointer is null")]
    NullPointer,
    #[error("the pointer is not a multiple of {alignment}")]
    Misaligned { alignment: usize },
    #[error("the width, height or pixel size is zero")]
    Empty,
    #[error("a row's bytes, the step or the height exceeds 2^31 - 1")]
    TooLarge,
    #[error("the step of {step} bytes is shorter than the row's {row_bytes}")]
    ShortStep { step: isize, row_bytes: usize },
    #[error("the step of {step} bytes is not a multiple of {alignment}")]
    UnevenStep { step: isize, alignment: usize },
    #[error("it lies outside the image")]
    OutOfBounds,
    #[error("one image is {0}, and another {1}")]
    SizeMismatch(Size, Size),
    #[error("an image is {given:?}, where {wanted:?} is needed")]
    TypeMismatch { given: PixelType, wanted: PixelType },
    #[error("the operation does not take {0}")]
    UnsupportedType(String),
    #[error("{number} is no value of {element:?}, so convert to a type that holds it first")]
    Unrepresentable { number: String, element: ElementType },
    #[error("some of the call's memory is the GPU's, and some is ordinary host memory")]
    MixedMemory,
    #[error("the stream is being captured, and work on the CPU cannot be")]
    HostWorkInCapture,
    #[error("the memory belongs to the GPU")]
    NotHostMemory,
    #[error("cannot allocate {bytes} bytes")]
    OutOfMemory { bytes: usize },
    #[error("there are {count} taps, and there must be {rule}")]
    TapCount { count: usize, rule: &'static str },
    #[error("the anchor is not one of the {count} taps")]
    Anchor { count: usize },
    #[error("there are {given} values, and {needed} are needed")]
    TooFewValues { given: usize, needed: usize },
    #[error("there is no channel {0}")]
    Channel(usize),
    #[error("the lower bound is not below the upper")]
    EmptyRange,
    #[error("a fraction is not from 0 to 1")]
    Fraction,
    #[error("{name} must be {rule}")]
    Setting { name: &'static str, rule: &'static str },
    #[error("this processor lacks the instruction level {0}")]
    UnsupportedLevel(&'static str),
    #[error("this build of oxpp has no GPU kernels, because it was made without nvcc")]
    NoKernels,
    #[error("no GPU is usable: {0}")]
    NoGpu(String),
    #[error("a GPU is present, but this build cannot run on it: {0}. Set OXPP_BACKEND=cpu to use host memory")]
    UnusableGpu(String),
    #[error("on a GPU this operation needs NVIDIA's {name}, and {files} cannot be loaded")]
    MissingLibrary { name: &'static str, files: String },
    #[error("the first transform of a size needs a plan, and making one would spoil a stream's capture")]
    PlanInCapture,
    #[error("{call} failed with {name} ({code})")]
    Cuda { call: &'static str, code: u32, name: String },
}

impl Error {
    /// [`UnsupportedType`](Self::UnsupportedType), of an element type, a layout, or a tuple of those.
    #[cold]
    pub fn unsupported(types: &dyn Debug) -> Self {
        Self::UnsupportedType(format!("{types:?}"))
    }
}

/// Refuses a setting unless it `holds`. The message is "`name` must be `rule`".
#[inline]
pub fn require(holds: bool, name: &'static str, rule: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Setting { name, rule }) }
}
