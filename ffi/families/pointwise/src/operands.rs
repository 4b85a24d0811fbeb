//! The images and values that only this family takes.

use std::ffi::{c_int, c_void};

use oxpp_base::{AnyValues, AnyView, AnyViewMut, ElementType, Error, LayoutType, PixelType, Size, Stream};
use oxpp_ffi_arguments::*;
use oxpp_pointwise::{AnyOperand, AnyPixels, merge_any, split_any};

/// NPP calls a colour and an alpha "one channel", and accepts a step that is too short for both.
///
/// # Safety
/// `data` must be null, or lead to readable rows of pairs.
pub unsafe fn view_of_pairs<'a>(
    call: &mut Call,
    data: Named<*const c_void>,
    step: Named<c_int>,
    size: Size,
    element: ElementType,
) -> Outcome<AnyView<'a>> {
    // SAFETY: the rows are readable, and so are their first halves.
    unsafe {
        call.view(data, step, size, scalars(element))?;
        AnyView::from_raw_parts(data.value.cast(), step.value as isize, size, PixelType::new(element, LayoutType::C2))
            .map_err(|error| blame(data.name, step.name, error))
    }
}

/// # Safety
/// `data` must be null, the GPU's, or point at the doubles of each written channel.
pub unsafe fn pixel_values(data: Named<*const f64>, pixel: PixelType) -> Outcome<AnyValues> {
    // SAFETY: a pixel has one to four written channels, whose doubles are there.
    unsafe { exact_values(data, pixel.element, pixel.layout.written()) }
}

/// Whichever of the two is not null.
///
/// # Safety
/// `image` must be as [`Call::described`] asks, and `constants` as [`pixel_values`] does.
pub unsafe fn any_pixels<'a>(
    call: &mut Call,
    image: Named<*const OxppImage>,
    constants: Named<*const f64>,
    pixel: PixelType,
) -> Outcome<AnyPixels<'a>> {
    if constants.value.is_null() {
        // SAFETY: it is null, or describes a readable image.
        return unsafe { call.described(image) }.map(AnyPixels::Image);
    }
    constants.refuse_if(!image.value.is_null(), NPP_BAD_ARGUMENT_ERROR, "it must be NULL when there is an image")?;
    // SAFETY: it is the GPU's, or has each written channel's doubles.
    unsafe { pixel_values(constants, pixel) }.map(AnyPixels::Constant)
}

/// The same for arithmetic, whose constants may be of a wider type.
///
/// # Safety
/// As for [`any_pixels`].
pub unsafe fn any_operand<'a>(
    call: &mut Call,
    image: Named<*const OxppImage>,
    constants: Named<*const f64>,
    pixel: PixelType,
) -> Outcome<AnyOperand<'a>> {
    // SAFETY: an element and its constant take equally many doubles.
    Ok(match unsafe { any_pixels(call, image, constants, pixel.with_element(pixel.element.constant())) }? {
        AnyPixels::Image(image) => image.into(),
        AnyPixels::Constant(values) => values.into(),
    })
}

/// It stays null if the array is.
fn nth(planes: Named<*const OxppImage>, index: usize) -> Named<*const OxppImage> {
    Named { value: if planes.value.is_null() { planes.value } else { planes.value.wrapping_add(index) }, ..planes }
}

/// # Safety
/// `planes` must be null, or have a struct for each of `src`'s channels, as [`Call::described_mut`] asks.
pub unsafe fn split_described(
    call: &mut Call,
    src: AnyView<'_>,
    planes: Named<*const OxppImage>,
    stream: Stream,
) -> Outcome {
    // SAFETY: each index is below the number of channels.
    let plane = |index| unsafe { call.described_mut(nth(planes, index)) };
    Ok(match src.pixel().layout {
        LayoutType::C2 => split_any(src, &mut try_each::<_, 2>(plane)?, stream),
        LayoutType::C3 => split_any(src, &mut try_each::<_, 3>(plane)?, stream),
        LayoutType::C4 => split_any(src, &mut try_each::<_, 4>(plane)?, stream),
        other => Err(Error::unsupported(&other)),
    }?)
}

/// # Safety
/// `planes` must be null, or have a struct for each of `dst`'s channels, as [`Call::described`] asks.
pub unsafe fn merge_described(
    call: &mut Call,
    planes: Named<*const OxppImage>,
    dst: AnyViewMut<'_>,
    stream: Stream,
) -> Outcome {
    // SAFETY: each index is below the number of channels.
    let plane = |index| unsafe { call.described(nth(planes, index)) };
    Ok(match dst.pixel().layout {
        LayoutType::C2 => merge_any(&try_each::<_, 2>(plane)?, dst, stream),
        LayoutType::C3 => merge_any(&try_each::<_, 3>(plane)?, dst, stream),
        LayoutType::C4 => merge_any(&try_each::<_, 4>(plane)?, dst, stream),
        other => Err(Error::unsupported(&other)),
    }?)
}
