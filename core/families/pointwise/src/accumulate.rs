//! Running sums and means. Twin of `accumulate.cuh`.

use super::operand::uniform;
use super::operation;
use oxpp_loops::map::{Args, Input, Map, OnCpu, Rows, map};
use oxpp_base::numeric::Scalar;
use oxpp_base::{C1, Element, Result, Stream, View, ViewMut, f16};

/// The element types of [`add_product`].
pub trait AddProduct: Element {
    /// The type of the sum: `f16` for `f16`, and otherwise `f32`.
    type Sum: Element;
    #[doc(hidden)]
    const MAP: &'static Map;
}

macro_rules! sums {
    ($($type:ty => $sum:ty),*) => {$(
        impl AddProduct for $type {
            type Sum = $sum;
            const MAP: &'static Map = map!(AddProduct<$type>, add_product_rows::<<$type as OnCpu>::Type>);
        }
    )*};
}

sums!(u8 => f32, u16 => f32, f32 => f32, f16 => f16);

fn mask_or_all(mask: Option<View<'_, u8, C1>>) -> Input {
    mask.map_or(uniform(&1_u8), |mask| Input::Image(mask.plane))
}

/// `sum += a * b`, with one rounding, where the mask is nonzero.
pub fn add_product<T: AddProduct>(
    a: View<'_, T, C1>,
    b: View<'_, T, C1>,
    mask: Option<View<'_, u8, C1>>,
    sum: ViewMut<'_, T::Sum, C1>,
    stream: Stream,
) -> Result<()> {
    T::MAP.run_into(
        &[Input::Output, mask_or_all(mask), Input::Image(a.plane), Input::Image(b.plane)],
        sum,
        Args::default(),
        stream,
    )
}

fn add_product_rows<T: Scalar>(rows: Rows<'_>) {
    rows.apply(|sum: f32, mask: u8, a: T, b: T| if mask != 0 { a.cast::<f32>().mul_add(b.cast(), sum) } else { sum });
}

operation! {
    /// The element types of [`add_weighted`].
    AddWeighted: add_weighted_rows for u8, u16, f32;
}

/// `mean = mean * (1 - weight) + src * weight`, where the mask is nonzero.
pub fn add_weighted<T: AddWeighted>(
    src: View<'_, T, C1>,
    mask: Option<View<'_, u8, C1>>,
    mean: ViewMut<'_, f32, C1>,
    weight: f32,
    stream: Stream,
) -> Result<()> {
    T::MAP.run_into(
        &[Input::Output, mask_or_all(mask), Input::Image(src.plane)],
        mean,
        Args { factor: weight, ..Args::default() },
        stream,
    )
}

fn add_weighted_rows<T: Scalar>(rows: Rows<'_>) {
    let weight = rows.args.factor;
    rows.apply(
        move |mean: f32, mask: u8, x: T| {
            if mask != 0 { mean.mul_add(1.0 - weight, x.cast::<f32>() * weight) } else { mean }
        },
    );
}
