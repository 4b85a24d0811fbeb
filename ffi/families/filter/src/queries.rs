//! The sizes of buffers and of a pyramid's layers.

use std::ffi::c_int;

use oxpp_base::{Error, Size};
use oxpp_ffi_arguments::*;

use crate::conventions::pyramid_rate;

/// What a query gives for a buffer that goes unused. Programs may take an allocation of nothing as failed.
pub const UNUSED_BUFFER_BYTES: usize = 16;

/// # Safety
/// `place` must be null or writable.
unsafe fn report<T>(place: Named<*mut T>, value: T) -> Outcome {
    // SAFETY: the place is null, which is refused, or writable.
    *unsafe { out(place) }? = value;
    Ok(())
}

/// # Safety
/// `place` must be null or writable.
pub unsafe fn report_buffer_bytes<T: TryFrom<usize>>(place: Named<*mut T>, bytes: usize) -> Outcome {
    // SAFETY: the place is null, which is refused, or writable.
    unsafe { report(place, bytes.try_into().map_err(|_| Failure::blaming("oSizeROI", Error::TooLarge))?) }
}

/// Writes the sizes that `layers` gives for a source of `width` and `height`.
///
/// # Safety
/// Each of `places` must be null or writable.
pub unsafe fn report_layers<const N: usize>(
    [width, height]: [Named<c_int>; 2],
    rate: Named<f32>,
    places: [Named<*mut NppiSize>; N],
    layers: fn(f32, Size) -> [Size; N],
) -> Outcome {
    places.into_iter().try_for_each(check_host_output)?;
    let size = Size::new(width.count(NPP_SIZE_ERROR)?, height.count(NPP_SIZE_ERROR)?);
    let sizes = layers(pyramid_rate(rate)?, size);
    if sizes.iter().any(|size| c_int::try_from(size.width.max(size.height)).is_err()) {
        return Err(Failure::blaming(width.name, Error::TooLarge));
    }
    for (place, size) in places.into_iter().zip(sizes) {
        // SAFETY: the place is null, which is refused, or writable.
        unsafe { report(place, NppiSize { width: size.width as c_int, height: size.height as c_int }) }?;
    }
    Ok(())
}

/// The size that NPP recommends for the layer below one of `size`.
pub fn smaller_layer(rate: f32, size: Size) -> [Size; 1] {
    let side = |side: usize| ((side as f32 / rate).ceil() as usize).min(side.saturating_sub(1)).max(1);
    [Size::new(side(size.width), side(size.height))]
}

/// The least and the greatest size that NPP recommends for the layer above.
pub fn larger_layers(rate: f32, size: Size) -> [Size; 2] {
    let stretched =
        |span: usize, side: usize| if span == 0 { 1 } else { ((span as f32 * rate) as usize).max(side + 1) };
    [1, 0].map(|less| {
        let side = |side: usize| stretched(side.saturating_sub(less), side);
        Size::new(side(size.width), side(size.height))
    })
}
