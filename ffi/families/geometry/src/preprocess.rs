//! Reads the structs of preprocessing. A failure names the field.

use std::ffi::{c_int, c_void};

use oxpp_base::{ElementType, Error, Rect, Size, Stream};
use oxpp_ffi_arguments::*;
use oxpp_geometry::{Channels, Fit, ModelInput, Picture, preprocess_any};
use oxpp_loops::frame::{AnyFrame, Format};

use crate::exports::oxpp_pictures::{OxppModelInput, OxppPicture};
use crate::modes::{RESIZE_MODES, interpolation};

/// # Safety
/// `list` must be null or point at `count` pictures, whose planes are as [`Call::view`] asks.
pub unsafe fn pictures<'a>(
    call: &mut Call,
    list: Named<*const OxppPicture>,
    count: Named<c_int>,
) -> Outcome<Vec<Picture<'a>>> {
    let each = |i: usize| {
        // SAFETY: the list is null or has this picture, whose planes are null or readable.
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
    let element = if eFormat == OXPP_FORMAT_P010 { ElementType::U16 } else { ElementType::U8 };
    // SAFETY: each of the format's planes is null or readable, and holds these elements.
    let whole = unsafe { frame(call, given, format, element) }?;
    let NppiRect { x, y, width, height } = oCrop;
    if [x, y, width, height] == [0; 4] {
        return Ok(whole);
    }
    // A negative side is out of bounds.
    let [x, y, width, height] = [x, y, width, height].map(|side| side as u32 as usize);
    whole.cropped(Rect::new(x, y, width, height)).map_err(|error| named!(oCrop).blame(error))
}

/// # Safety
/// As for [`pictures`], with the format's planes of `element`.
unsafe fn frame<'a>(
    call: &mut Call,
    given: &OxppPicture,
    format: Format,
    element: ElementType,
) -> Outcome<Picture<'a>> {
    let OxppPicture { oSize, eStandard, eRange, .. } = *given;
    let size = extent(named!(oSize))?;
    let mut plane = |i: usize| {
        let (aPlanes, aSteps) = (given.aPlanes[i], given.aSteps[i]);
        // SAFETY: the plane is null or readable over the size that the format gives it.
        unsafe { call.view(named!(aPlanes), named!(aSteps), format.plane_size(i, size), scalars(element)) }
    };
    let mut planes = [plane(0)?; 3];
    for (i, place) in planes.iter_mut().enumerate().take(format.planes()).skip(1) {
        *place = plane(i)?;
    }
    let frame = AnyFrame::new(format, size, &planes[..format.planes()])?;
    let picture = match format.planes() {
        1 => Picture::rgb_any(frame),
        _ => Picture::yuv_any(frame, variant(named!(eStandard))?, variant(named!(eRange))?),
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
    let mut input = ModelInput::new(size, variant(named!(eConvention))?, mode);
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
        (OXPP_TENSOR_8U, ElementType::U8),
        (OXPP_TENSOR_16F, ElementType::F16),
        (OXPP_TENSOR_BF16, ElementType::Bf16),
        (OXPP_TENSOR_32F, ElementType::F32),
    ];
    let element = named!(eType).one_of(&types, NPP_NOT_SUPPORTED_MODE_ERROR)?;
    let size @ Size { width, .. } = input.tensor_size(pictures.len());
    let oSize = width.saturating_mul(element.bytes());
    let step =
        Named { name: "oSize", value: c_int::try_from(oSize).map_err(|_| named!(oSize).blame(Error::TooLarge))? };
    // SAFETY: the tensor is null or has these tight rows, which are writable.
    let rows = unsafe { call.view_mut(tensor, step, size, scalars(element)) }?;
    checking("nShorterSide", preprocess_any(pictures, rows, &input, stream))
}
