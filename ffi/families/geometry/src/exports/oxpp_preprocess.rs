use std::ffi::{c_int, c_void};

use oxpp_ffi_arguments::*;
use oxpp_geometry::Region;

use crate::{OxppConvention, OxppYuvRange, OxppYuvStandard, preprocess};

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

/// Decodes, crops, resizes, pads and normalises frames of any sizes and formats into one tensor, which has no
/// padding between rows. pPictures and pInput are in host memory, and are not used after the call returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppPreprocess_Ctx(
    pPictures: *const OxppPicture,
    nPictures: c_int,
    pTensor: *mut c_void,
    pInput: *const OxppModelInput,
    nppStreamCtx: NppStreamContext,
) -> NppStatus {
    guard("oxppPreprocess_Ctx", &mut |call| {
        // SAFETY: the list has that many pictures, the tensor has room for their inputs, and the stream is live.
        unsafe {
            let [input] = host_array(named!(pInput))?;
            let pictures = preprocess::pictures(call, named!(pPictures), named!(nPictures))?;
            preprocess::run(call, &pictures, named!(pTensor), &input, stream(nppStreamCtx))
        }
    })
}

/// Gives the rectangle of a tensor's image that a picture, or its crop, is resized to. It may reach past the
/// image. This takes a model's boxes back to the picture.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppGetPreprocessPlace(
    oPictureSize: NppiSize,
    pInput: *const OxppModelInput,
    pPlace: *mut NppiRect,
) -> NppStatus {
    guard("oxppGetPreprocessPlace", &mut |_| {
        // SAFETY: each pointer is null or leads to one struct, and the place is writable.
        let ([input], place) = unsafe { (host_array(named!(pInput))?, out(named!(pPlace))?) };
        let (input, picture) = (preprocess::model_input(&input)?, named!(oPictureSize));
        let Region { x, y, width, height } =
            input.fit.place(extent(picture)?, input.size).map_err(|error| picture.blame(error))?;
        *place = NppiRect { x, y, width, height };
        Ok(())
    })
}
