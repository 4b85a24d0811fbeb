//! Histograms' levels and counts.

use std::ffi::c_int;

use oxpp_base::{AnyView, AnyViewMut, Element};
use oxpp_ffi_arguments::*;

use crate::results::results;

/// # Safety
/// As for [`results`], for one count fewer than each channel has levels.
pub unsafe fn bin_counts<'a, const N: usize>(
    call: &mut Call,
    counts: [*mut i32; N],
    lengths: [c_int; N],
) -> Outcome<[AnyViewMut<'a>; N]> {
    // SAFETY: each pointer is null, or leads to that many writable counts.
    try_each(|i| unsafe { results(call, Named { name: "pHist", value: counts[i] }, level_count(lengths[i])? - 1) })
}

/// # Safety
/// As for [`Call::table`], for each channel's levels.
pub unsafe fn bin_levels<'a, T: Element, const N: usize>(
    call: &mut Call,
    levels: [*const T; N],
    lengths: [c_int; N],
) -> Outcome<[AnyView<'a>; N]> {
    // SAFETY: each pointer is null, or leads to that many readable levels.
    try_each(|i| unsafe {
        call.table(Named { name: "pLevels", value: levels[i].cast() }, level_count(lengths[i])?, T::TYPE)
    })
}

/// # Safety
/// `levels` must be null, the GPU's, or `count` values there must be writable and used by nothing else.
pub unsafe fn host_levels<'a>(levels: Named<*mut i32>, count: Named<c_int>) -> Outcome<&'a mut [i32]> {
    check_host_output(levels)?;
    // SAFETY: nothing else uses those values, and the check shows that the host can write them.
    Ok(unsafe { std::slice::from_raw_parts_mut(levels.value, level_count(count.value)?) })
}

/// The levels must fit a row.
fn level_count(count: c_int) -> Outcome<usize> {
    if (2..1 << 29).contains(&count) {
        return Ok(count as usize);
    }
    Err(Failure::new(NPP_HISTOGRAM_NUMBER_OF_LEVELS_ERROR, "nLevels", format!("{count} is not from 2 to 2^29 - 1")))
}

/// The structs of an array that has `count`, which is one to four. The last fills the rest.
pub fn each_struct(array: Named<*const OxppImage>, count: usize) -> [Named<*const OxppImage>; 4] {
    std::array::from_fn(|index| Named { name: array.name, value: array.value.wrapping_add(index.min(count - 1)) })
}
