//! Windows, masks, operators and scratch memory of the two-dimensional filters.

use std::ffi::c_int;

use oxpp_core::ops::{Aperture, Border, Bordered, GradientNorm, GradientOperator, Mask, Rate, Taps2d, Window};
use oxpp_core::{C1, Element, Error, Layout, Scratch, Size, ViewMut};

use super::{Call, Named, check_host_output, extent, named, out};
use crate::enums::*;
use crate::guard::{Failure, Outcome};
use crate::types::{NppiPoint, NppiSize};

/// What a query gives for a buffer that goes unused. Programs may take an allocation of nothing as failed.
pub const UNUSED_BUFFER_BYTES: usize = 16;

fn window_size(Named { name, value }: Named<NppiSize>) -> Outcome<Size> {
    let side = |value| Named { name, value }.count(NPP_MASK_SIZE_ERROR);
    Ok(Size::new(side(value.width)?, side(value.height)?))
}

pub fn anchored_window(size: Named<NppiSize>, anchor: Named<NppiPoint>) -> Outcome<Window> {
    Window::new(window_size(size)?, [anchor.value.x, anchor.value.y]).map_err(|error| {
        Failure::blaming(if matches!(error, Error::Anchor { .. }) { anchor.name } else { size.name }, error)
    })
}

/// One row or column of `length` pixels.
pub fn line_window(length: Named<c_int>, anchor: Named<c_int>, is_row: bool) -> Outcome<Window> {
    let ([width, height], [x, y]) =
        if is_row { ([length.value, 1], [anchor.value, 0]) } else { ([1, length.value], [0, anchor.value]) };
    anchored_window(
        Named { name: length.name, value: NppiSize { width, height } },
        Named { name: anchor.name, value: NppiPoint { x, y } },
    )
}

pub fn odd_square_window(size: Named<NppiSize>) -> Outcome<Window> {
    let NppiSize { width, height } = size.value;
    if width != height || width % 2 == 0 {
        return Err(Failure::new(NPP_MASK_SIZE_ERROR, size.name, format!("{width}x{height} is not an odd square")));
    }
    Window::centred(window_size(size)?).map_err(|error| Failure::blaming(size.name, error))
}

pub fn aperture(size: Named<NppiMaskSize>) -> Outcome<Aperture> {
    size.one_of(&[(NPP_MASK_SIZE_3_X_3, Aperture::Three), (NPP_MASK_SIZE_5_X_5, Aperture::Five)], NPP_MASK_SIZE_ERROR)
}

pub fn gauss_side(size: Named<NppiMaskSize>) -> Outcome<usize> {
    let choices = [
        (NPP_MASK_SIZE_3_X_3, 3),
        (NPP_MASK_SIZE_5_X_5, 5),
        (NPP_MASK_SIZE_7_X_7, 7),
        (NPP_MASK_SIZE_9_X_9, 9),
        (NPP_MASK_SIZE_11_X_11, 11),
        (NPP_MASK_SIZE_13_X_13, 13),
        (NPP_MASK_SIZE_15_X_15, 15),
    ];
    size.one_of(&choices, NPP_MASK_SIZE_ERROR)
}

/// For an operator that has just one size.
pub fn only_3x3(size: Named<NppiMaskSize>, operator: GradientOperator) -> Outcome<GradientOperator> {
    size.one_of(&[(NPP_MASK_SIZE_3_X_3, operator)], NPP_MASK_SIZE_ERROR)
}

pub fn differential(kind: Named<NppiDifferentialKernel>, size: Named<NppiMaskSize>) -> Outcome<GradientOperator> {
    match kind.one_of(&[(NPP_FILTER_SOBEL, true), (NPP_FILTER_SCHARR, false)], NPP_BAD_ARGUMENT_ERROR)? {
        true => aperture(size).map(GradientOperator::Sobel),
        false => only_3x3(size, GradientOperator::Scharr),
    }
}

pub fn gradient_norm(norm: Named<NppiNorm>) -> Outcome<GradientNorm> {
    let choices =
        [(nppiNormInf, GradientNorm::Largest), (nppiNormL1, GradientNorm::Sum), (nppiNormL2, GradientNorm::Length)];
    norm.one_of(&choices, NPP_BAD_ARGUMENT_ERROR)
}

pub fn canny_thresholds(low: Named<i16>, high: i16) -> Outcome<(u16, u16)> {
    let refusal = || Failure::new(NPP_BAD_ARGUMENT_ERROR, low.name, format!("{} is not from 0 to {high}", low.value));
    (0..=high).contains(&low.value).then_some((low.value as u16, high as u16)).ok_or_else(refusal)
}

pub fn pyramid_rate(rate: Named<f32>) -> Outcome<Rate> {
    Rate::new(rate.value).map_err(|error| Failure::blaming(rate.name, error))
}

/// # Safety
/// `place` must be null or writable.
unsafe fn report<T>(place: Named<*mut T>, value: T) -> Outcome {
    // SAFETY: the caller's promise.
    *unsafe { out(place) }? = value;
    Ok(())
}

impl Call {
    /// # Safety
    /// `place` must be null or writable.
    pub unsafe fn report_buffer_bytes<T: TryFrom<usize>>(&self, place: Named<*mut T>, bytes: usize) -> Outcome {
        // SAFETY: the caller's promise.
        unsafe { report(place, bytes.try_into().map_err(|_| Failure::blaming("oSizeROI", Error::TooLarge))?) }
    }

    /// Writes the sizes that `layers` gives for a source of `width` and `height`.
    ///
    /// # Safety
    /// Each of `places` must be null or writable.
    pub unsafe fn report_layers<const N: usize>(
        &self,
        [width, height]: [Named<c_int>; 2],
        rate: Named<f32>,
        places: [Named<*mut NppiSize>; N],
        layers: fn(Rate, Size) -> [Size; N],
    ) -> Outcome {
        places.into_iter().try_for_each(check_host_output)?;
        let size = Size::new(width.count(NPP_SIZE_ERROR)?, height.count(NPP_SIZE_ERROR)?);
        let sizes = layers(pyramid_rate(rate)?, size);
        if sizes.iter().any(|size| c_int::try_from(size.width.max(size.height)).is_err()) {
            return Err(Failure::blaming(width.name, Error::TooLarge));
        }
        for (place, size) in places.into_iter().zip(sizes) {
            // SAFETY: the caller's promise.
            unsafe { report(place, NppiSize { width: size.width as c_int, height: size.height as c_int }) }?;
        }
        Ok(())
    }

    /// # Safety
    /// `data` must point at a tap for each pixel of the window.
    pub unsafe fn taps_2d<'a, K: Element>(&mut self, data: Named<*const K>, window: Window) -> Outcome<Taps2d<'a, K>> {
        // SAFETY: the caller's promise.
        Ok(Taps2d::new(unsafe { self.table(data, window.size().width * window.size().height) }?, window)?)
    }

    /// # Safety
    /// `data` must point at an entry for each pixel of the window.
    pub unsafe fn window_mask<'a, K: Element>(
        &mut self,
        data: Named<*const K>,
        window: Window,
    ) -> Outcome<Mask<'a, K>> {
        // SAFETY: the caller's promise.
        Ok(Mask::new(unsafe { self.table(data, window.size().width * window.size().height) }?, window)?)
    }

    /// # Safety
    /// `data` must be null, or as [`Call::lent_scratch`] asks.
    pub unsafe fn optional_scratch<'a>(&mut self, data: Named<*mut u8>, bytes: usize) -> Outcome<Scratch<'a>> {
        // SAFETY: the caller's promise.
        if data.value.is_null() { Ok(Scratch::NONE) } else { unsafe { self.lent_scratch(data, bytes) } }
    }

    /// `None` for a null pointer.
    ///
    /// # Safety
    /// As for [`Call::view_mut`].
    pub unsafe fn wanted_vector<'a, T: Element>(
        &mut self,
        data: Named<*mut T>,
        step: Named<c_int>,
        size: Size,
    ) -> Outcome<Option<ViewMut<'a, T, C1>>> {
        // SAFETY: the caller's promise.
        (!data.value.is_null()).then(|| unsafe { self.view_mut(data, step, size) }).transpose()
    }

    /// A source whose size is not given. It is known to reach the end of the ROI.
    ///
    /// # Safety
    /// As for [`Call::bordered`], with that size.
    pub unsafe fn bordered_to_roi<'a, T: Element, L: Layout>(
        &mut self,
        data: Named<*const T>,
        step: Named<c_int>,
        oSrcOffset: NppiPoint,
        oSizeROI: NppiSize,
        border: Border,
    ) -> Outcome<Bordered<'a, T, L>> {
        let whole = NppiSize {
            width: oSizeROI.width.saturating_add(oSrcOffset.x.max(0)),
            height: oSizeROI.height.saturating_add(oSrcOffset.y.max(0)),
        };
        // SAFETY: the caller's promise.
        unsafe { self.bordered(data, step, whole, oSrcOffset, extent(named!(oSizeROI))?, border) }
    }
}

pub fn divisor(divisor: Named<c_int>) -> Outcome<NonZeroI32> {
    NonZeroI32::new(divisor.value).ok_or_else(|| Failure::new(NPP_DIVISOR_ERROR, divisor.name, "it is zero".into()))
}

/// Like NPP, it drops the whole part.
pub fn fraction(shift: Named<f32>) -> Outcome<f32> {
    Some(shift.value.fract())
        .filter(|fraction| *fraction >= 0.0)
        .ok_or_else(|| Failure::blaming(shift.name, Error::Fraction))
}

