//! Elements as indices into tables. Twin of `palette.cuh`.

use bytemuck::{cast_slice, cast_slice_mut};
use oxpp_base::numeric::Scalar;
use oxpp_base::{AnyView, C1, ElementType, Location, Result, Stream, Table, View, require, shared_types, type_table};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Conversion, Frame, FrameCall, FrameMut, Stretch};

use crate::conversion::conversion;
use crate::tables::{check_table_count, entries, table_start, translate_rows};

shared_types! {
    /// A table for each component.
    struct PaletteTerms {
        /// Where the images are. Each has an element for every index.
        tables: [*mut u8; 4],
        /// How many are looked up.
        components: u32,
        /// The bits of an element that are its index.
        index_mask: u32,
    }

    /// One table of whole pixels.
    struct ColouriseTerms {
        /// Where the images are. It has a pixel for every index.
        table: *mut u8,
        /// The bytes in a pixel.
        components: u32,
        /// The bits of an element that are its index.
        index_mask: u32,
    }
}

fn index_mask(element: ElementType, bits: u32) -> Result<u32> {
    let fits = (1..=8 * element.bytes() as u32).contains(&bits);
    require(fits, "the bits of an index", "from 1 to all of an element's").map(|()| u32::MAX >> (32 - bits))
}

type_table! {
    /// The element types of [`palette`].
    trait Palette;
    static PALETTE: Table<ElementType, Conversion<PaletteTerms>> {
        [u8] => conversion!(Palette<T>: (FRAMES_FULL_TABULATED or FRAMES_GREY_TABULATED) => FRAMES_FULL, byte_rows);
        [u16] => conversion!(Palette<T>: (FRAMES_FULL or FRAMES_GREY) => FRAMES_FULL, word_rows);
    }
}

/// Writes to `dst`, for each component of `src`, the entry of its one of `tables` that its lowest `bits` choose.
/// The tables are where the images are.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) unless each component but alpha has a table.
/// [`TooFewValues`](oxpp_base::Error::TooFewValues) for a table that is too short.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::<u8, C1>::from_row(&[0, 1, 2])?, [0; 3]);
/// let dst = ViewMut::<u8, C1>::from_row(&mut out)?;
/// colour::palette(src, dst, &[View::from_row(&[7, 9])?], 1, Stream::DEFAULT)?;
/// assert_eq!(out, [7, 9, 7]);
/// # Ok::<(), Error>(())
/// ```
pub fn palette<'a, T: Palette, const N: usize>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, T>>,
    tables: &[View<'_, T, C1>; N],
    bits: u32,
    stream: Stream,
) -> Result<()> {
    palette_any(src.into().into(), dst.into().into(), &tables.map(AnyView::from), bits, stream)
}

/// [`palette`] for types that are known at run time.
pub fn palette_any(
    src: AnyFrame<'_>,
    dst: AnyFrameMut<'_>,
    tables: &[AnyView<'_>],
    bits: u32,
    stream: Stream,
) -> Result<()> {
    let (element, call) = (dst.element(), FrameCall::new(src, dst));
    let (conversion, index_mask) = (PALETTE.get(element)?, index_mask(element, bits)?);
    check_table_count(&call, tables.len())?;
    let mut terms = PaletteTerms { components: tables.len() as u32, index_mask, ..PaletteTerms::default() };
    let mut locations = [Location::Host; 4];
    for (c, &table) in tables.iter().enumerate() {
        (terms.tables[c], locations[c]) = (table_start(table, element, 1 << bits)?, table.location());
    }
    // SAFETY: each table is a borrowed view with an element for every index.
    unsafe { conversion.run_reading(call, &terms, &locations[..tables.len()], stream) }
}

/// # Safety
/// The terms' tables must be bytes in host memory.
unsafe fn byte_rows(stretch: Stretch<'_>, terms: &PaletteTerms) -> usize {
    let mask = terms.index_mask as usize;
    // SAFETY: each of these components has a table, with an element for every index.
    let table = |c: usize| unsafe { entries::<u8>(terms.tables[c], mask + 1) };
    translate_rows(stretch, terms.components as usize, |c, x| table(c)[usize::from(x) & mask])
}

/// # Safety
/// The terms' tables must be `u16`s in host memory.
unsafe fn word_rows(stretch: Stretch<'_>, terms: &PaletteTerms) -> usize {
    let (mask, count) = (terms.index_mask as usize, terms.components as usize);
    for ((from, to), &table) in stretch.inputs[0].iter().zip(stretch.outputs).zip(&terms.tables[..count]) {
        // SAFETY: it has an element for every index.
        let table = unsafe { entries::<u16>(table, mask + 1) };
        for (to, &x) in cast_slice_mut(to).iter_mut().zip(cast_slice::<u8, u16>(from)) {
            *to = table[usize::from(x) & mask];
        }
    }
    count
}

type_table! {
    /// The element types of [`colourise`].
    trait Colourise;
    static COLOURISE: Table<ElementType, Conversion<ColouriseTerms>> {
        [u8, u16] => conversion!(Colourise<T>: FRAMES_GREY => FRAMES_FULL as u8, colourise_rows::<T>);
    }
}

/// Writes to `dst`, for each element of `src`, the whole pixel that its lowest `bits` choose. `table` is where the
/// images are, and has a byte for each of the output's components in each entry.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`TooFewValues`](oxpp_base::Error::TooFewValues) for a table that is too short.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (src, mut out) = (View::<u8, C1>::from_row(&[1, 0])?, [0; 6]);
/// let dst = ViewMut::<u8, C3>::from_row(&mut out)?;
/// colour::colourise(src, dst, View::from_row(&[1, 2, 3, 4, 5, 6])?, 1, Stream::DEFAULT)?;
/// assert_eq!(out, [4, 5, 6, 1, 2, 3]);
/// # Ok::<(), Error>(())
/// ```
pub fn colourise<'a, T: Colourise>(
    src: View<'_, T, C1>,
    dst: impl Into<FrameMut<'a, u8>>,
    table: View<'_, u8, C1>,
    bits: u32,
    stream: Stream,
) -> Result<()> {
    colourise_any(src.into(), dst.into().into(), table.into(), bits, stream)
}

/// [`colourise`] for types that are known at run time.
pub fn colourise_any(
    src: AnyView<'_>,
    dst: AnyFrameMut<'_>,
    table: AnyView<'_>,
    bits: u32,
    stream: Stream,
) -> Result<()> {
    let (element, components) = (src.pixel().element, dst.planes().components());
    let (conversion, index_mask) = (COLOURISE.get(element)?, index_mask(element, bits)?);
    let terms = ColouriseTerms {
        table: table_start(table, ElementType::U8, components << bits)?,
        components: components as u32,
        index_mask,
    };
    // SAFETY: the table is a borrowed view with a pixel for every index.
    unsafe { conversion.run_reading(FrameCall::computing_alpha(src.into(), dst), &terms, &[table.location()], stream) }
}

/// # Safety
/// The terms' table must be in host memory.
unsafe fn colourise_rows<T: Scalar>(stretch: Stretch<'_>, terms: &ColouriseTerms) -> usize {
    let (mask, lanes) = (terms.index_mask, terms.components as usize);
    // SAFETY: it has a pixel for every index.
    let table = unsafe { entries::<u8>(terms.table, (mask as usize + 1) * lanes) };
    for (c, to) in stretch.outputs.into_iter().enumerate().take(lanes) {
        for (to, index) in to.iter_mut().zip(cast_slice::<u8, T>(stretch.inputs[0][0])) {
            *to = table[(index.cast::<u32>() & mask) as usize * lanes + c];
        }
    }
    lanes
}

#[cfg(test)]
mod tests {
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate::*;

    on_each_device!(low_bits_choose_the_entry);

    fn low_bits_choose_the_entry(memory: Memory) {
        fn check<T: Palette + numeric::Scalar, L: Layout, const N: usize>(memory: Memory) {
            let (size, given) = (Size::new(131, 3), noise::<T>(1, 131 * 3 * N));
            let entries: [_; N] = std::array::from_fn(|c| noise::<T>(2 + c as u64, 32));
            let tables = entries.each_ref().map(|entries| upload::<T, C1>(entries, Size::new(32, 1), memory));
            let mut image = upload::<T, L>(&given, size, memory);
            palette(InPlace, image.view_mut(), &tables.each_ref().map(Image::view), 5, STREAM).unwrap();
            let want: Vec<_> =
                given.iter().enumerate().map(|(i, x)| entries[i % N][x.cast::<u32>() as usize % 32]).collect();
            assert_eq!(image.view().to_vec(STREAM).unwrap(), want);
        }
        for_each_setting(memory, || {
            check::<u8, C1, 1>(memory);
            check::<u8, C3, 3>(memory);
            check::<u16, C1, 1>(memory);
            check::<u16, C4, 4>(memory);
        });
    }
}
