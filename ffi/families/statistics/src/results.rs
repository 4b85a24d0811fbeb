//! Where the results go, and the answers to queries.

use std::ffi::{c_int, c_void};

use oxpp_base::{AnyViewMut, Element, ElementType};
use oxpp_ffi_arguments::*;
use oxpp_statistics::AnyExtreme;

type Both<T> = (Option<T>, Option<T>);

/// `count` values that are where the images are.
///
/// # Safety
/// `data` must be null, or those values must be writable and used by nothing else.
pub unsafe fn results<'a, T: Element>(call: &mut Call, data: Named<*mut T>, count: usize) -> Outcome<AnyViewMut<'a>> {
    // SAFETY: null is refused, and otherwise there are `count` writable `T`s.
    unsafe { call.table_mut(data.cast(), count, T::TYPE) }
}

/// One of them may be null.
///
/// # Safety
/// As for [`results`], for one value each.
pub unsafe fn either_result<'a>(
    call: &mut Call,
    first: Named<*mut f64>,
    second: Named<*mut f64>,
) -> Outcome<Both<AnyViewMut<'a>>> {
    // SAFETY: each is null or one writable value.
    let mut result = |data| unsafe { results(call, data, 1) };
    let has_second = !second.value.is_null();
    let first = (!first.value.is_null() || !has_second).then(|| result(first)).transpose()?;
    Ok((first, has_second.then(|| result(second)).transpose()?))
}

/// The least and the greatest. A value is needed if its place is wanted, or if nothing else is.
///
/// # Safety
/// As for [`results`], for one `element` or point each.
pub unsafe fn extremes<'a>(
    call: &mut Call,
    values: [Named<*mut c_void>; 2],
    places: [Named<*mut NppiPoint>; 2],
    element: ElementType,
) -> Outcome<Both<AnyExtreme<'a>>> {
    let wanted = [0, 1].map(|i| !values[i].value.is_null() || !places[i].value.is_null());
    let mut extreme = |i: usize| -> Outcome<_> {
        let part = |index| Named { name: places[i].name, value: places[i].value.cast::<c_int>().wrapping_add(index) };
        // SAFETY: the value is null or one writable element, and a point that is not null is two writable ints.
        unsafe {
            let value = call.table_mut(values[i], 1, element)?;
            if places[i].value.is_null() {
                return Ok(AnyExtreme { value, place: None });
            }
            Ok(AnyExtreme { value, place: Some([results(call, part(0), 1)?, results(call, part(1), 1)?]) })
        }
    };
    let least = (wanted[0] || !wanted[1]).then(|| extreme(0)).transpose()?;
    Ok((least, wanted[1].then(|| extreme(1)).transpose()?))
}

/// The same for one extreme of `oxpp.h`, whose place is wanted whole or not at all.
///
/// # Safety
/// Each must be as [`Call::described_mut`] asks.
pub unsafe fn described_extreme<'a>(
    call: &mut Call,
    [value, x, y]: [Named<*const OxppImage>; 3],
) -> Outcome<Option<AnyExtreme<'a>>> {
    let has_place = !x.value.is_null() || !y.value.is_null();
    if value.value.is_null() && !has_place {
        return Ok(None);
    }
    // SAFETY: null is refused, and otherwise each describes writable rows.
    let mut row = |image| unsafe { call.described_mut(image) };
    Ok(Some(AnyExtreme { value: row(value)?, place: if has_place { Some([row(x)?, row(y)?]) } else { None } }))
}
