//! What the operations that read tables share. Twin of `tables.cuh`.

use std::slice;

use bytemuck::{cast, cast_slice};
use oxpp_base::{AnyView, ElementType, LayoutType, PixelType, Result, require};
use oxpp_loops::frame::{FrameCall, Stretch};

/// Where the first `count` of a table's elements are.
pub fn table_start(table: AnyView<'_>, element: ElementType, count: usize) -> Result<*mut u8> {
    Ok(table.of_type(PixelType::new(element, LayoutType::C1))?.leading(count)?.plane().data)
}

/// Refuses `count` tables unless each component has one, or each but alpha.
pub fn check_table_count(call: &FrameCall<'_>, count: usize) -> Result<()> {
    let fits = [call.src(), call.dst()]
        .map(|frame| frame.components())
        .iter()
        .all(|&has| has == count || (has, count) == (4, 3));
    require(fits, "the tables", "one for each component, but for alpha")
}

/// # Safety
/// `data` must lead to `count` aligned values in host memory, which nothing writes for `'a`.
#[inline]
pub unsafe fn entries<'a, V>(data: *mut u8, count: usize) -> &'a [V] {
    // SAFETY: the values are readable, aligned and unchanging.
    unsafe { slice::from_raw_parts(data.cast(), count) }
}

/// Sets each of `count` components of bytes to `function(component, byte)`, which is tabulated once for the call.
pub fn translate_rows(stretch: Stretch<'_>, count: usize, function: impl Fn(usize, u8) -> u8) -> usize {
    let table = |c| cast::<[u8; 256], [u32; 64]>(std::array::from_fn(|x| function(c, x as u8)));
    let tables = stretch.tables(|| (0..count).flat_map(table).collect());
    let tables: &[[u8; 256]] = cast_slice(tables);
    match tables {
        [a] => stretch.translate([a]),
        [a, b] => stretch.translate([a, b]),
        [a, b, c] => stretch.translate([a, b, c]),
        _ => stretch.translate([&tables[0], &tables[1], &tables[2], &tables[3]]),
    }
}
