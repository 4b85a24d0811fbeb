//! The structs of preprocessing.

use std::ffi::{c_int, c_void};

use oxpp_ffi_arguments::*;

use crate::{OxppConvention, OxppYuvRange, OxppYuvStandard};

/// One frame of a batch.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct OxppPicture {
    /// As many as the format has. At an odd size, chroma planes round up.
    pub aPlanes: [*const c_void; 3],
    /// Bytes from one row of each plane to the next.
    pub aSteps: [c_int; 3],
    pub oSize: NppiSize,
    pub eFormat: OxppPixelFormat,
    /// Only YUV formats need these two.
    pub eStandard: OxppYuvStandard,
    pub eRange: OxppYuvRange,
    /// The part that is used. All zeros mean the whole frame.
    pub oCrop: NppiRect,
}

/// What a model takes. The arrays are in the order of the tensor's channels.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct OxppModelInput {
    /// Of each image in the tensor.
    pub oSize: NppiSize,
    pub eType: OxppTensorType,
    pub eLayout: OxppTensorLayout,
    pub eFit: OxppFit,
    /// Only OXPP_FIT_SHORTER_SIDE needs it.
    pub nShorterSide: c_int,
    /// These two are as for oxppResize_8u_C1R_Ctx.
    pub eConvention: OxppConvention,
    pub eInterpolation: c_int,
    /// Each element is level * scale + offset, for levels of 0 to 255. No channel's scale may be zero.
    pub aScale: [Npp32f; 3],
    pub aOffset: [Npp32f; 3],
    /// The levels where the picture does not reach.
    pub aFill: [Npp8u; 3],
}
