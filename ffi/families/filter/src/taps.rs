//! Taps and masks.

use std::ffi::c_int;
use std::num::NonZeroI32;

use oxpp_base::{AnyView, Element, Location};
use oxpp_ffi_arguments::*;
use oxpp_filter::{AnyMask, AnyTaps, AnyTaps2d, MAX_HOST_TAPS, MAX_TAPS, Window};

/// # Safety
/// `data` must be null or point at `count` taps.
pub unsafe fn line_taps<'a, K: Element>(
    call: &mut Call,
    data: Named<*const K>,
    count: Named<c_int>,
    anchor: Named<c_int>,
) -> Outcome<AnyTaps<'a>> {
    // SAFETY: there are that many taps.
    described_taps(unsafe { tap_table(call, data, count) }?, data.name, anchor)
}

/// A table of taps. A few in host memory travel with a kernel's parameters, so they need not be where the images are.
///
/// # Safety
/// As for [`Call::described`].
pub(crate) unsafe fn tap_image<'a>(call: &mut Call, image: Named<*const OxppImage>) -> Outcome<AnyView<'a>> {
    // SAFETY: this function asks the same.
    let table = unsafe { Call::default().described(image) }?;
    let is_few = table.pixel().bytes() == size_of::<f32>() && table.size().width <= MAX_HOST_TAPS;
    if (is_few && table.location() == Location::Host) || call.location() == Some(table.location()) {
        return Ok(table);
    }
    // SAFETY: as above. It says which pointers disagree.
    unsafe { call.described(image) }
}

/// `name` is the table's.
pub(crate) fn described_taps<'a>(table: AnyView<'a>, name: &'static str, anchor: Named<c_int>) -> Outcome<AnyTaps<'a>> {
    AnyTaps::new(table, anchor.count(NPP_ANCHOR_ERROR)?).map_err(|error| {
        Failure::blaming(if matches!(error, oxpp_base::Error::Anchor { .. }) { anchor.name } else { name }, error)
    })
}

/// # Safety
/// `data` must be null or point at `count` taps.
pub unsafe fn centred_taps<'a>(call: &mut Call, data: Named<*const f32>, count: Named<c_int>) -> Outcome<AnyTaps<'a>> {
    // SAFETY: there are that many taps.
    AnyTaps::centred(unsafe { tap_table(call, data, count) }?).map_err(|error| count.blame(error))
}

/// # Safety
/// `data` must be null or point at `count` taps.
pub unsafe fn tap_table<'a, K: Element>(
    call: &mut Call,
    data: Named<*const K>,
    count: Named<c_int>,
) -> Outcome<AnyView<'a>> {
    match count.count(NPP_MASK_SIZE_ERROR)? {
        // SAFETY: there are that many taps.
        taps @ 1..=MAX_TAPS => unsafe { call.table(data.cast(), taps, K::TYPE) },
        taps => Err(Failure::new(NPP_MASK_SIZE_ERROR, count.name, format!("{taps} is not from 1 to {MAX_TAPS}"))),
    }
}

/// # Safety
/// `data` must be null or point at a tap for each pixel of the window.
pub unsafe fn taps_2d<'a, K: Element>(
    call: &mut Call,
    data: Named<*const K>,
    window: Window,
) -> Outcome<AnyTaps2d<'a>> {
    // SAFETY: there are as many taps as the window's area.
    Ok(AnyTaps2d::new(unsafe { call.table(data.cast(), window.area(), K::TYPE) }?, window)?)
}

/// # Safety
/// `data` must be null or point at an entry for each pixel of the window.
pub unsafe fn window_mask<'a, K: Element>(
    call: &mut Call,
    data: Named<*const K>,
    window: Window,
) -> Outcome<AnyMask<'a>> {
    // SAFETY: there are as many entries as the window's area.
    Ok(AnyMask::new(unsafe { call.table(data.cast(), window.area(), K::TYPE) }?, window)?)
}

pub fn divisor(divisor: Named<c_int>) -> Outcome<NonZeroI32> {
    NonZeroI32::new(divisor.value).ok_or_else(|| Failure::new(NPP_DIVISOR_ERROR, divisor.name, "it is zero".into()))
}
