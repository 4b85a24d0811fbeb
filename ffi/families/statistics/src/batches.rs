//! NPP's lists of images and buffers, and its array of a radial profile's rings.

use std::ffi::c_int;
use std::mem::offset_of;

use oxpp_base::{AnyViewMut, C1, ElementType, LayoutType, Size, View};
use oxpp_ffi_arguments::*;
use oxpp_statistics::Pairs;

/// NPP documents that a batch has more than one pair, and one works too.
pub fn pair_count(count: Named<c_int>) -> Outcome<usize> {
    count.refuse_if(count.value < 1, NPP_BAD_ARGUMENT_ERROR, "it is not positive").map(|()| count.value as usize)
}

/// Each struct is a row of bytes.
///
/// # Safety
/// `list` must be null or point at `count` structs.
pub unsafe fn records<'a, R>(call: &mut Call, list: Named<*const R>, count: usize) -> Outcome<View<'a, u8, C1>> {
    let (step, size) = (Named { name: list.name, value: size_of::<R>() as c_int }, Size::new(size_of::<R>(), count));
    // SAFETY: null is refused, and otherwise the structs are readable.
    Ok(unsafe { call.view(list.cast(), step, size, scalars(ElementType::U8)) }?.typed()?)
}

/// # Safety
/// Each list must be null or point at `count` descriptors, as [`Pairs::listed`] asks.
pub unsafe fn listed_pairs<'a>(
    call: &mut Call,
    lists: [Named<*const NppiImageDescriptor>; 2],
    count: usize,
    layout: LayoutType,
    size: Size,
) -> Outcome<Pairs<'a>> {
    // SAFETY: each descriptor is a readable image's pointer, step and size.
    unsafe { Ok(Pairs::listed(try_each(|side| records(call, lists[side], count))?, layout, size)?) }
}

/// The counts, the means and the deviations, as columns.
///
/// # Safety
/// `rings` must be null, or `count` of them must be writable and used by nothing else.
pub unsafe fn profile_columns<'a>(
    call: &mut Call,
    rings: Named<*mut NppiProfileData>,
    count: u16,
) -> Outcome<[AnyViewMut<'a>; 3]> {
    let step = Named { name: rings.name, value: size_of::<NppiProfileData>() as c_int };
    let fields = [
        (offset_of!(NppiProfileData, nPixels), ElementType::I32),
        (offset_of!(NppiProfileData, nMeanIntensity), ElementType::F32),
        (offset_of!(NppiProfileData, nStdDevIntensity), ElementType::F32),
    ];
    try_each(|field| {
        let (offset, element) = fields[field];
        let first = Named { value: rings.value.wrapping_byte_add(offset), ..rings };
        // SAFETY: null is refused at the first field, and otherwise each column is one field of every ring.
        unsafe { call.view_mut(first.cast(), step, Size::new(1, count.into()), scalars(element)) }
    })
}
