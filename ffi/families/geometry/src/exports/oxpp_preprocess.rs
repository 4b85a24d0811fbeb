use std::ffi::{c_int, c_void};

use oxpp_ffi_arguments::*;
use oxpp_geometry::Region;

use super::oxpp_pictures::{OxppModelInput, OxppPicture};
use crate::preprocess;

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
