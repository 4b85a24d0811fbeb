//! Why a call failed: its status, the argument to blame, and the cause.

use std::any::Any;

use oxpp_base::Error;

use crate::enums::*;
use crate::oxpp_types::{OXPP_NO_GPU_ERROR, OXPP_NO_KERNELS_ERROR};

/// Boxed, so that the thousands of exports pass a single word around.
pub struct Failure(pub(crate) Box<Details>);

pub(crate) struct Details {
    pub status: NppStatus,
    /// `None` leaves it to the guard, for a failure of the call as a whole.
    pub argument: Option<&'static str>,
    pub cause: String,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    #[cold]
    pub fn new(status: NppStatus, argument: &'static str, cause: String) -> Self {
        Self(Box::new(Details { status, argument: Some(argument), cause }))
    }

    #[cold]
    pub fn blaming(argument: &'static str, error: Error) -> Self {
        Self::new(status_of(&error), argument, error.to_string())
    }

    /// Says which item of a list is at fault.
    pub fn within(mut self, item: &str) -> Self {
        self.0.cause += &format!(", in {item}");
        self
    }

    pub(crate) fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Self::new(NPP_ERROR, "internal error", text.unwrap_or("a panic").into())
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        let argument = matches!(error, Error::Cuda { .. }).then_some("nppStreamCtx");
        Self(Box::new(Details { status: status_of(&error), argument, cause: error.to_string() }))
    }
}

fn status_of(error: &Error) -> NppStatus {
    match error {
        Error::NullPointer => NPP_NULL_POINTER_ERROR,
        Error::Misaligned { .. } => NPP_ALIGNMENT_ERROR,
        Error::Empty | Error::TooLarge | Error::SizeMismatch(..) => NPP_SIZE_ERROR,
        Error::ShortStep { .. } => NPP_STEP_ERROR,
        Error::UnevenStep { .. } => NPP_NOT_EVEN_STEP_ERROR,
        Error::OutOfBounds => NPP_OUT_OFF_RANGE_ERROR,
        Error::MixedMemory | Error::HostWorkInCapture | Error::PlanInCapture => NPP_INVALID_DEVICE_POINTER_ERROR,
        Error::NotHostMemory => NPP_INVALID_HOST_POINTER_ERROR,
        Error::OutOfMemory { .. } => NPP_MEMORY_ALLOCATION_ERR,
        Error::TapCount { .. } => NPP_MASK_SIZE_ERROR,
        Error::Anchor { .. } => NPP_ANCHOR_ERROR,
        Error::TypeMismatch { .. } | Error::UnsupportedType(_) => NPP_DATA_TYPE_ERROR,
        Error::Channel(_) | Error::Setting { .. } | Error::Unrepresentable { .. } => NPP_BAD_ARGUMENT_ERROR,
        Error::EmptyRange => NPP_SCALE_RANGE_ERROR,
        Error::Fraction => NPP_RANGE_ERROR,
        Error::UnsupportedLevel(_) => NPP_NOT_SUPPORTED_MODE_ERROR,
        Error::NoKernels => OXPP_NO_KERNELS_ERROR,
        Error::MissingLibrary { .. } => NPP_NOT_IMPLEMENTED_ERROR,
        Error::NoGpu(_) | Error::UnusableGpu(_) => OXPP_NO_GPU_ERROR,
        Error::Cuda { .. } => NPP_CUDA_KERNEL_EXECUTION_ERROR,
        _ => NPP_ERROR,
    }
}
