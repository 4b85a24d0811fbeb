//! Curves, palettes and cubes, with NPP's limits.

use std::ffi::{c_int, c_void};

use oxpp_base::{AnyView, ElementType};
use oxpp_colour::AnyCurve;
use oxpp_ffi_arguments::*;

/// For an image of `element`s.
///
/// # Safety
/// Each pointer must be null or lead to its count of points.
#[inline(never)]
pub unsafe fn curves<'a, const N: usize>(
    call: &mut Call,
    element: ElementType,
    values: [Named<*const c_void>; N],
    levels: [Named<*const c_void>; N],
    counts: [Named<c_int>; N],
) -> Outcome<[AnyCurve<'a>; N]> {
    let level = if element.is_integer() { ElementType::I32 } else { ElementType::F32 };
    try_each(|c| {
        let count = level_count(counts[c], if element.bytes() == 1 { 256 } else { 1024 })?;
        // SAFETY: both are null or have `count` points.
        unsafe {
            Ok(AnyCurve { values: call.table(values[c], count, level)?, levels: call.table(levels[c], count, level)? })
        }
    })
}

/// # Safety
/// Each table must be null or have `count` elements.
pub unsafe fn palettes<'a, const N: usize>(
    call: &mut Call,
    element: ElementType,
    tables: [Named<*const c_void>; N],
    count: usize,
) -> Outcome<[AnyView<'a>; N]> {
    // SAFETY: it is null or has that many.
    try_each(|c| unsafe { call.table(tables[c], count, element) })
}

/// The entries, and the levels along each edge.
///
/// # Safety
/// `levels` and `counts` must be null or have three values each, and describe `values`.
pub unsafe fn cube<'a>(
    call: &mut Call,
    values: Named<*const c_void>,
    levels: Named<*const *const u8>,
    counts: Named<*const c_int>,
) -> Outcome<(AnyView<'a>, [&'a [u8]; 3])> {
    // SAFETY: the arrays describe the edges, and the cube has an entry for each combination of their levels.
    unsafe {
        let edges = edges(levels, counts)?;
        Ok((call.table(values, edges.iter().map(|edge| edge.len()).product(), ElementType::U32)?, edges))
    }
}

/// # Safety
/// `levels` and `counts` must be null or have three values each, which describe a cube's edges.
pub unsafe fn edges<'a>(levels: Named<*const *const u8>, counts: Named<*const c_int>) -> Outcome<[&'a [u8]; 3]> {
    // SAFETY: each edge has its count of levels, which are checked to be in host memory.
    unsafe {
        let (levels, counts) = (each_named::<_, 3>(levels)?, each_named::<_, 3>(counts)?);
        try_each(|c| {
            let count = level_count(counts[c], 256)?;
            host_array::<u8, 1>(levels[c]).map(|_| std::slice::from_raw_parts(levels[c].value, count))
        })
    }
}

fn level_count(count: Named<c_int>, most: c_int) -> Outcome<usize> {
    if (2..=most).contains(&count.value) {
        return Ok(count.value as usize);
    }
    Err(Failure::new(NPP_LUT_NUMBER_OF_LEVELS_ERROR, count.name, format!("{} is not from 2 to {most}", count.value)))
}

pub fn index_bits(element: ElementType, bits: Named<c_int>) -> Outcome<u32> {
    let most = 8 * element.bytes() as c_int;
    if (1..=most).contains(&bits.value) {
        return Ok(bits.value as u32);
    }
    Err(Failure::new(NPP_LUT_PALETTE_BITSIZE_ERROR, bits.name, format!("{} is not from 1 to {most}", bits.value)))
}
