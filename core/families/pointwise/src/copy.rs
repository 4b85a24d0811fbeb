//! Copying and filling whole pixels.

use oxpp_base::{
    AC4, AnyValues, AnyView, AnyViewMut, C1, C2, C3, C4, Complex, Element, ElementType, Layout, LayoutType, PixelType,
    Result, Stream, Table, View, ViewMut, bf16, f16, type_table,
};
use oxpp_loops::map::{Map, Rows, Step};

use crate::catalog;
use crate::elements::{Bits, any_values, reinterpreted};
use crate::general::{Computation, Formula, Term};
use crate::operand::{AnyPixels, MASK, Pixels, per_channel};

pub(crate) fn move_rows<B: Element>(rows: Rows<'_>, (): ()) {
    rows.apply(|bits: B| bits);
}

struct Movers {
    copy: Map,
    set: Map,
}

type_table! {
    #[allow(dead_code, reason = "every element type has it")]
    trait Move;
    static MOVERS: Table<ElementType, Movers> {
        [u8, i8, u16, i16, u32, i32, i64, f16, bf16, f32, f64, Complex<i16>, Complex<i32>, Complex<i64>, Complex<f32>,
            Complex<f64>] => Movers {
            copy: Map::new(catalog::Move::<Bits<T>>::KERNEL, move_rows::<Bits<T>>),
            set: Map::new(catalog::Fill::<Bits<T>>::KERNEL, move_rows::<Bits<T>>),
        };
    }
}

/// Copies the written channels of `src` to `dst`, on one device. [`ViewMut::copy_from`] copies between devices.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<u8, AC4>::from_row(&[1, 2, 3, 4])?, [9; 4]);
/// ops::copy(src, ViewMut::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [1, 2, 3, 9]);
/// # Ok::<(), Error>(())
/// ```
pub fn copy<T: Element, L: Layout>(src: View<'_, T, L>, dst: ViewMut<'_, T, L>, stream: Stream) -> Result<()> {
    copy_any(src.into(), dst.into(), stream)
}

/// [`copy`] for types that are known at run time.
pub fn copy_any(src: AnyView<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    copy_step(dst.pixel())?.run(src.into(), dst, stream)
}

/// [`copy`] as a pipeline's step. On the GPU it fuses with no other.
pub fn copy_step(pixel: PixelType) -> Result<Step<'static>> {
    Ok(Step::new(MOVERS.get(pixel.element)?.copy.with(()), pixel, &[]))
}

/// Sets the written channels of every pixel of `dst` to `values`.
///
/// # Errors
/// [`Setting`](oxpp_base::Error::Setting) for several channels of complex numbers of 16 bytes.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let mut dst = [0; 4];
/// ops::set([7, 8], ViewMut::<u8, C2>::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [7, 8, 7, 8]);
/// # Ok::<(), Error>(())
/// ```
pub fn set<T: Element, L: Layout>(values: L::Values<T>, dst: ViewMut<'_, T, L>, stream: Stream) -> Result<()> {
    set_any(any_values::<T, L>(values), dst.into(), stream)
}

/// [`set`] for types that are known at run time.
pub fn set_any(values: AnyValues, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    MOVERS.get(dst.pixel().element)?.set.with(()).run(&[per_channel(values, dst.pixel())?], dst, stream)
}

/// The map for `T`s in pixels of that many channels.
macro_rules! select {
    ($channels:literal) => {
        Some(Map::new(catalog::Select::<Bits<T>, $channels>::KERNEL, select_rows::<Bits<T>, $channels>))
    };
}

type_table! {
    /// The element types and layouts of [`copy_masked`].
    trait CopyMasked<L>;
    static MASKED: Table<(ElementType, LayoutType), Option<Map>> {
        [u16, i16, u32, i32, f16, bf16, f32] (C1) => select!(1);
        [u16, i16, u32, i32, f16, bf16, f32] (C3) => select!(3);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (C4) => select!(4);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32] (AC4) => select!(4);
        [u8, i8, u16, i16, u32, i32, f16, bf16, f32, i64, f64] (C2) => None;
        [u8, i8, i64, f64] (C1) => None;
        [u8, i8, i64, f64] (C3) => None;
        [i64, f64] (C4) => None;
        [i64, f64] (AC4) => None;
    }
}

/// Copies `src`, which is an image or one pixel, to `dst` where `mask` is nonzero. The other pixels are not stored to.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (mask, mut dst) = (View::from_row(&[0, 1, 0])?, [9; 3]);
/// ops::copy_masked(ops::Pixels::Constant([5]), ViewMut::<u8, C1>::from_row(&mut dst)?, mask, Stream::DEFAULT)?;
/// assert_eq!(dst, [9, 5, 9]);
/// # Ok::<(), Error>(())
/// ```
pub fn copy_masked<'a, T: CopyMasked<L>, L: Layout>(
    src: impl Into<Pixels<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    mask: View<'_, u8, C1>,
    stream: Stream,
) -> Result<()> {
    copy_masked_any(src.into().into(), dst.into(), mask.into(), stream)
}

/// [`copy_masked`] for types that are known at run time.
pub fn copy_masked_any(src: AnyPixels<'_>, dst: AnyViewMut<'_>, mask: AnyView<'_>, stream: Stream) -> Result<()> {
    let pixel = dst.pixel();
    let input = src.to_input(pixel)?;
    if let Some(map) = MASKED.get((pixel.element, pixel.layout))? {
        return map.with(()).run_masked(&[input, mask.of_type(MASK)?.into()], dst, stream);
    }
    // The general way moves these types' bits unchanged.
    let element = [ElementType::U8, ElementType::U16, ElementType::I32, ElementType::F64];
    let bits = pixel.with_element(element[pixel.element.bytes().ilog2() as usize]);
    let src = match src {
        AnyPixels::Image(image) => Term::Image(image.cast(bits)?),
        AnyPixels::Constant(values) => Term::Values(reinterpreted(values, bits.element)),
    };
    Computation { mask: Some(mask), ..Computation::unary(Formula::Copy, src) }.run(dst.cast(bits)?, stream)
}

/// The loop applies the mask as it stores.
fn select_rows<B: Element, const C: usize>(rows: Rows<'_>, (): ()) {
    rows.run_on_scalars(C, |rows| move_rows::<B>(rows, ()));
}

#[cfg(test)]
mod tests {
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate as ops;
    use crate::testing::*;

    on_each_device!(masks_of_runs_and_noise);

    fn masks_of_runs_and_noise(memory: Memory) {
        let size = Size::new(3000, 3);
        let flags: Vec<u8> = (0..9000).map(|i| [0, 200, random(4, i) as u8 & 2][i / 1300 % 3]).collect();
        let (source, before) = (noise::<u8>(5, 27_000), noise::<u8>(6, 27_000));
        let want: Vec<u8> = (0..27_000).map(|i| if flags[i / 3] != 0 { source[i] } else { before[i] }).collect();
        let (src, mask) = (upload::<u8, C3>(&source, size, memory), upload(&flags, size, memory));
        for_each_setting(memory, || {
            let mut dst = upload(&before, size, memory);
            ops::copy_masked(src.view(), dst.view_mut(), mask.view(), STREAM).unwrap();
            assert_same(&elements(&dst), &want, |_| String::new());
        });
    }
}
