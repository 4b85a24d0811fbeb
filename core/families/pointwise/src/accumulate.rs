//! Running sums and means.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyValues, AnyView, AnyViewMut, C1, Element, ElementType, InPlace, LayoutType, PixelType, Result, Stream, Table,
    View, ViewMut, f16, settings, type_table,
};
use oxpp_loops::map::{Input, Map, Rows};

use crate::catalog;
use crate::elements::Cpu;
use crate::operand::MASK;

fn mask_or_all(mask: Option<AnyView<'_>>) -> Result<Input<'_>> {
    mask.map_or(Ok(Input::uniform(&AnyValues::new(&[1_u8]))), |mask| mask.of_type(MASK).map(Input::from))
}

type_table! {
    /// The element types of [`add_product`], and the type of their sums.
    trait AddProduct<Sum>;
    static ADD_PRODUCT: Table<(ElementType, ElementType), Map> {
        [u8, u16, f32] (f32) => Map::new(catalog::AddProduct::<T>::KERNEL, add_product_rows::<T>);
        [f16] (f16) => Map::new(catalog::AddProduct::<T>::KERNEL, add_product_rows::<Cpu<T>>);
    }
}

/// Adds `a * b` to `sum`, with one rounding, where `mask` is nonzero or everywhere.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, mask, mut dst) = (View::<u8, C1>::from_row(&[3, 4])?, View::from_row(&[1, 0])?, [0.5_f32; 2]);
/// ops::add_product(a, a, Some(mask), ViewMut::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [9.5, 0.5]);
/// # Ok::<(), Error>(())
/// ```
pub fn add_product<T: AddProduct<Sum>, Sum: Element>(
    a: View<'_, T, C1>,
    b: View<'_, T, C1>,
    mask: Option<View<'_, u8, C1>>,
    sum: ViewMut<'_, Sum, C1>,
    stream: Stream,
) -> Result<()> {
    add_product_any(a.into(), b.into(), mask.map(Into::into), sum.into(), stream)
}

/// [`add_product`] for types that are known at run time.
pub fn add_product_any(
    a: AnyView<'_>,
    b: AnyView<'_>,
    mask: Option<AnyView<'_>>,
    sum: AnyViewMut<'_>,
    stream: Stream,
) -> Result<()> {
    let [factor, total] = [a.pixel(), sum.pixel()].map(|pixel| pixel.with_layout(LayoutType::C1));
    let map = ADD_PRODUCT.get((factor.element, total.element))?;
    let inputs = [InPlace.into(), mask_or_all(mask)?, a.of_type(factor)?.into(), b.of_type(factor)?.into()];
    map.with(()).run(&inputs, sum.of_type(total)?, stream)
}

fn add_product_rows<T: Scalar>(rows: Rows<'_>, (): ()) {
    rows.apply(|sum: f32, mask: u8, a: T, b: T| if mask != 0 { a.cast::<f32>().mul_add(b.cast(), sum) } else { sum });
}

settings! {
    /// The choices of add_weighted.
    struct AddWeightedSettings {
        /// The source's part in the new mean.
        weight: f32 = 0.5,
    }
}

type_table! {
    /// The element types of [`add_weighted`].
    trait AddWeighted;
    static ADD_WEIGHTED: Table<ElementType, Map<AddWeightedSettings>> {
        [u8, u16, f32] => Map::new(catalog::AddWeighted::<T>::KERNEL, add_weighted_rows::<T>);
    }
}

/// Sets `mean` to `mean * (1 - weight) + src * weight`, where `mask` is nonzero or everywhere.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[8, 0])?, [4.0; 2]);
/// let settings = ops::AddWeightedSettings { weight: 0.25 };
/// ops::add_weighted(src, None, ViewMut::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [5.0, 3.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn add_weighted<T: AddWeighted>(
    src: View<'_, T, C1>,
    mask: Option<View<'_, u8, C1>>,
    mean: ViewMut<'_, f32, C1>,
    settings: AddWeightedSettings,
    stream: Stream,
) -> Result<()> {
    add_weighted_any(src.into(), mask.map(Into::into), mean.into(), settings, stream)
}

/// [`add_weighted`] for types that are known at run time.
pub fn add_weighted_any(
    src: AnyView<'_>,
    mask: Option<AnyView<'_>>,
    mean: AnyViewMut<'_>,
    settings: AddWeightedSettings,
    stream: Stream,
) -> Result<()> {
    let map = ADD_WEIGHTED.get(src.pixel().element)?;
    let inputs = [InPlace.into(), mask_or_all(mask)?, src.of_type(src.pixel().with_layout(LayoutType::C1))?.into()];
    map.with(settings).run(&inputs, mean.of_type(PixelType::of::<f32, C1>())?, stream)
}

fn add_weighted_rows<T: Scalar>(rows: Rows<'_>, AddWeightedSettings { weight }: AddWeightedSettings) {
    rows.apply(
        move |mean: f32, mask: u8, x: T| {
            if mask != 0 { mean.mul_add(1.0 - weight, x.cast::<f32>() * weight) } else { mean }
        },
    );
}
