//! The structs of preprocessing. A failure names the field.

use std::ffi::{c_int, c_void};

use oxpp_core::ops::colour::{Format, Frame};
use oxpp_core::ops::{self, Channels, Fit, ModelInput, Picture, PictureElement, Standard, TensorElement, YuvRange};
use oxpp_core::{C1, Error, Rect, Size, Stream, View, bf16, f16};

use super::{Call, Named, RESIZE_MODES, checking, convention, extent, host_array, interpolation, named};
use crate::enums::*;
use crate::exports::oxpp_preprocess::{OxppModelInput, OxppPicture};
use crate::guard::Outcome;
use crate::types::NppiRect;

/// # Safety
/// `list` must be null or point at `count` pictures, whose planes are as [`View::from_raw_parts`] asks.
pub unsafe fn pictures<'a>(
    call: &mut Call,
    list: Named<*const OxppPicture>,
    count: Named<c_int>,
) -> Outcome<Vec<Picture<'a>>> {
    let each = |i: usize| {
        // SAFETY: the caller's promise.
        unsafe {
            let [given] = host_array(Named { value: list.value.wrapping_add(i), ..list })?;
            picture(call, &given).map_err(|failure| failure.within(&format!("picture {i}")))
        }
    };
    let (count, mut pictures) = (count.count(NPP_SIZE_ERROR)?, Vec::new());
    for picture in (0..count).map(each) {
        pictures.try_reserve(1).map_err(|_| Error::OutOfMemory { bytes: count * size_of::<Picture<'_>>() })?;
        pictures.push(picture?);
    }
    Ok(pictures)
}

/// # Safety
/// As for [`pictures`].
unsafe fn picture<'a>(call: &mut Call, given: &OxppPicture) -> Outcome<Picture<'a>> {
    let OxppPicture { eFormat, oCrop, .. } = *given;
    let formats = [
        (OXPP_FORMAT_NV12, Format::NV12),
        (OXPP_FORMAT_P010, Format::NV12),
        (OXPP_FORMAT_YUV420, Format::I420),
        (OXPP_FORMAT_RGB, Format::RGB),
        (OXPP_FORMAT_BGR, Format::BGR),
        (OXPP_FORMAT_RGBA, Format::interleaved(4)),
        (OXPP_FORMAT_BGRA, Format::interleaved(4).reversed()),
        (OXPP_FORMAT_GRAY, Format::interleaved(1)),
    ];
    let format = named!(eFormat).one_of(&formats, NPP_NOT_SUPPORTED_MODE_ERROR)?;
    let whole = match format.planes() {
        _ if eFormat == OXPP_FORMAT_P010 => frame::<u16, 2>,
        1 => frame::<u8, 1>,
        2 => frame::<u8, 2>,
        _ => frame::<u8, 3>,
    };
    // SAFETY: the caller's promise.
    let whole = unsafe { whole(call, given, format) }?;
    let NppiRect { x, y, width, height } = oCrop;
    if [x, y, width, height] == [0; 4] {
        return Ok(whole);
    }
    // A negative side is out of bounds.
    let [x, y, width, height] = [x, y, width, height].map(|side| side as u32 as usize);
    whole.cropped(Rect::new(x, y, width, height)).map_err(|error| named!(oCrop).blame(error))
}

/// # Safety
/// As for [`pictures`], with `N` planes of `T`.
unsafe fn frame<'a, T: PictureElement, const N: usize>(
    call: &mut Call,
    given: &OxppPicture,
    format: Format,
) -> Outcome<Picture<'a>> {
    let OxppPicture { oSize, eStandard, eRange, .. } = *given;
    let size = extent(named!(oSize))?;
    let plane = |i: usize| {
        let (aPlanes, aSteps) = (given.aPlanes[i].cast(), given.aSteps[i]);
        // SAFETY: the caller's promise.
        unsafe { call.view::<T, C1>(named!(aPlanes), named!(aSteps), format.plane_size(i, size)) }
    };
    let planes = (0..N).map(plane).collect::<Outcome<Vec<_>>>()?;
    let frame = Frame::new(format, size, &std::array::from_fn::<View<'a, T, C1>, N, _>(|i| planes[i]))?;
    let picture = if N == 1 {
        Picture::rgb(frame)
    } else {
        let standards =
            [(OXPP_YUV_BT601, Standard::Bt601), (OXPP_YUV_BT709, Standard::Bt709), (OXPP_YUV_BT2020, Standard::Bt2020)];
        let ranges = [(OXPP_YUV_LIMITED, YuvRange::Limited), (OXPP_YUV_FULL, YuvRange::Full)];
        let standard = named!(eStandard).one_of(&standards, NPP_NOT_SUPPORTED_MODE_ERROR)?;
        Picture::yuv(frame, standard, named!(eRange).one_of(&ranges, NPP_NOT_SUPPORTED_MODE_ERROR)?)
    };
    picture.map_err(|error| named!(oSize).blame(error))
}

pub fn model_input(given: &OxppModelInput) -> Outcome<ModelInput> {
    let OxppModelInput { oSize, eLayout, eFit, nShorterSide, eConvention, eInterpolation, .. } = *given;
    let (size, mode) = (extent(named!(oSize))?, interpolation(named!(eInterpolation), RESIZE_MODES)?);
    named!(oSize).refuse_if(size.is_empty(), NPP_SIZE_ERROR, "the width or height is zero")?;
    named!(nShorterSide).refuse_if(
        eFit == OXPP_FIT_SHORTER_SIDE && nShorterSide < 1,
        NPP_SIZE_ERROR,
        "it is under 1",
    )?;
    let layouts = [
        (OXPP_LAYOUT_PLANAR_RGB, (Channels::Rgb, true)),
        (OXPP_LAYOUT_PLANAR_BGR, (Channels::Bgr, true)),
        (OXPP_LAYOUT_INTERLEAVED_RGB, (Channels::Rgb, false)),
        (OXPP_LAYOUT_INTERLEAVED_BGR, (Channels::Bgr, false)),
        (OXPP_LAYOUT_GRAY, (Channels::Grey, true)),
    ];
    let fits = [
        (OXPP_FIT_STRETCH, Fit::Stretch),
        (OXPP_FIT_LETTERBOX, Fit::Letterbox),
        (OXPP_FIT_LETTERBOX_AT_CORNER, Fit::LetterboxAtCorner),
        (OXPP_FIT_SHORTER_SIDE, Fit::ShorterSide(nShorterSide as usize)),
    ];
    let mut input = ModelInput::new(size, convention(named!(eConvention))?, mode);
    (input.channels, input.planar) = named!(eLayout).one_of(&layouts, NPP_NOT_SUPPORTED_MODE_ERROR)?;
    input.fit = named!(eFit).one_of(&fits, NPP_NOT_SUPPORTED_MODE_ERROR)?;
    (input.scale, input.offset, input.fill) = (given.aScale, given.aOffset, given.aFill);
    Ok(input)
}

/// # Safety
/// `tensor` must be null, or be writable and hold an image for each picture.
pub unsafe fn run(
    call: &mut Call,
    pictures: &[Picture<'_>],
    tensor: Named<*mut c_void>,
    given: &OxppModelInput,
    stream: Stream,
) -> Outcome {
    let (input, OxppModelInput { eType, aScale, .. }) = (model_input(given)?, *given);
    let cause = "each channel's must be finite and not zero, and 1 leaves its levels as they are";
    named!(aScale).refuse_if(!input.has_usable_scale(), NPP_BAD_ARGUMENT_ERROR, cause)?;
    let types = [
        (OXPP_TENSOR_8U, run_as::<u8> as unsafe fn(_, _, _, _, _) -> _),
        (OXPP_TENSOR_16F, run_as::<f16>),
        (OXPP_TENSOR_BF16, run_as::<bf16>),
        (OXPP_TENSOR_32F, run_as::<f32>),
    ];
    // SAFETY: the caller's promise.
    unsafe { named!(eType).one_of(&types, NPP_NOT_SUPPORTED_MODE_ERROR)?(call, pictures, tensor, &input, stream) }
}

/// # Safety
/// As for [`run`].
unsafe fn run_as<T: TensorElement>(
    call: &mut Call,
    pictures: &[Picture<'_>],
    tensor: Named<*mut c_void>,
    input: &ModelInput,
    stream: Stream,
) -> Outcome {
    let size @ Size { width, .. } = input.tensor_size(pictures.len());
    let oSize = width.saturating_mul(size_of::<T>());
    let step =
        Named { name: "oSize", value: c_int::try_from(oSize).map_err(|_| named!(oSize).blame(Error::TooLarge))? };
    // SAFETY: the caller's promise.
    let rows = unsafe { call.view_mut::<T, C1>(Named { name: tensor.name, value: tensor.value.cast() }, step, size) }?;
    checking("nShorterSide", ops::preprocess(pictures, rows, input, stream))
}
