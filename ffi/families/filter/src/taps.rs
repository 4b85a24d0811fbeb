//! Borders and taps.

use std::ffi::c_int;

use oxpp_core::ops::{Border, Bordered, MAX_TAPS, Taps};
use oxpp_core::{C1, Element, Error, Layout, Point, Size, View};

use super::{Call, Named, extent, named};
use crate::enums::*;
use crate::guard::{Failure, Outcome};
use crate::types::{NppiPoint, NppiSize};

fn border(kind: Named<OxppBorder>, value: [f32; 4], extra: (c_int, Border)) -> Outcome<Border> {
    let choices = [
        (NPP_BORDER_CONSTANT, Border::Constant(value)),
        (NPP_BORDER_REPLICATE, Border::Replicate),
        (NPP_BORDER_WRAP, Border::Wrap),
        (NPP_BORDER_MIRROR, Border::Mirror),
        extra,
    ];
    kind.one_of(&choices, NPP_NOT_SUPPORTED_MODE_ERROR)
}

/// An undefined border may hold anything, and replicating reads nothing outside the image.
pub fn npp_border(kind: Named<NppiBorderType>) -> Outcome<Border> {
    border(kind, [0.0; 4], (NPP_BORDER_UNDEFINED, Border::Replicate))
}

/// # Safety
/// `values` must be null or point at `N` floats.
pub unsafe fn oxpp_border<const N: usize>(kind: Named<OxppBorder>, values: *const f32) -> Outcome<Border> {
    let mut value = [0.0; 4];
    if kind.value == OXPP_BORDER_CONSTANT && !values.is_null() {
        // SAFETY: the caller's promise.
        value[..N]
            .copy_from_slice(&unsafe { super::host_array::<f32, N>(Named { name: "aBorderValue", value: values }) }?);
    }
    border(kind, value, (OXPP_BORDER_REFLECT, Border::Reflect))
}

impl Call {
    /// # Safety
    /// `data` must point at `oSrcOffset` in an image of `oSrcSize`, as [`View::from_raw_parts`] asks.
    pub unsafe fn bordered<'a, T: Element, L: Layout>(
        &mut self,
        data: Named<*const T>,
        step: Named<c_int>,
        oSrcSize: NppiSize,
        oSrcOffset: NppiPoint,
        roi: Size,
        border: Border,
    ) -> Outcome<Bordered<'a, T, L>> {
        let whole = extent(named!(oSrcSize))?;
        // SAFETY: the caller's promise, once the view is moved back to the image's origin.
        let at_roi = unsafe { self.view::<T, L>(data, step, whole) }?;
        if roi.is_empty() {
            // SAFETY: there is no output, so nothing is read.
            return Ok(unsafe { Bordered::unbounded(at_roi) });
        }
        if whole.is_empty() {
            return Err(Failure::blaming("oSrcSize", Error::Empty));
        }
        let coordinate = |value| Named { name: "oSrcOffset", value }.count(NPP_OUT_OFF_RANGE_ERROR);
        let offset = Point::new(coordinate(oSrcOffset.x)?, coordinate(oSrcOffset.y)?);
        // SAFETY: the caller's promise.
        let image = unsafe { at_roi.translated(-(offset.x as isize), -(offset.y as isize)) };
        Bordered::new(image, offset, border).map_err(|error| Failure::blaming("oSrcOffset", error))
    }

    /// # Safety
    /// `data` must point at `count` taps.
    pub unsafe fn taps<'a, K: Element>(
        &mut self,
        data: Named<*const K>,
        count: Named<c_int>,
        anchor: Named<c_int>,
    ) -> Outcome<Taps<'a, K>> {
        // SAFETY: the caller's promise.
        let table = unsafe { self.tap_table(data, count) }?;
        Taps::new(table, anchor.count(NPP_ANCHOR_ERROR)?).map_err(|error| Failure::blaming(anchor.name, error))
    }

    /// # Safety
    /// `data` must point at `count` taps.
    pub unsafe fn centred_taps<'a>(&mut self, data: Named<*const f32>, count: Named<c_int>) -> Outcome<Taps<'a, f32>> {
        // SAFETY: the caller's promise.
        Taps::centred(unsafe { self.tap_table(data, count) }?).map_err(|error| Failure::blaming(count.name, error))
    }

    /// # Safety
    /// `data` must point at `count` taps.
    pub unsafe fn tap_table<'a, K: Element>(
        &mut self,
        data: Named<*const K>,
        count: Named<c_int>,
    ) -> Outcome<View<'a, K, C1>> {
        match count.count(NPP_MASK_SIZE_ERROR)? {
            // SAFETY: the caller's promise.
            taps @ 1..=MAX_TAPS => unsafe { self.table(data, taps) },
            taps => Err(Failure::new(NPP_MASK_SIZE_ERROR, count.name, format!("{taps} is not from 1 to {MAX_TAPS}"))),
        }
    }
}
