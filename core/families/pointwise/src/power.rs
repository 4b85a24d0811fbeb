//! Powers and roots. Twin of `power.cuh`. Like NPP, they compute in `f32`.

use super::scale::{from_f32, scaled};
use super::{Source, operation};
use oxpp_loops::map::Rows;
use oxpp_base::numeric::Scalar;
use oxpp_base::{Layout, Result, Stream, ViewMut, f16};

operation! {
    /// The element types of [`sqr`].
    Sqr: sqr_rows for u8, u16, i16, f16, f32;
}

/// Squares each element.
pub fn sqr<T: Sqr, L: Layout>(
    src: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    scale: T::Scale,
    stream: Stream,
) -> Result<()> {
    T::MAP.run_into(&[src.to_input()], dst, scaled(scale), stream)
}

fn sqr_rows<T: Scalar>(rows: Rows<'_>) {
    let factor = rows.args.factor;
    rows.apply(move |x: T| from_f32::<T>(x.cast::<f32>() * x.cast::<f32>(), factor));
}

operation! {
    /// The element types of [`sqrt`].
    Sqrt: sqrt_rows for u8, u16, i16, f16, f32;
}

/// Takes each element's square root. A negative float gives NaN, and a negative integer 0.
pub fn sqrt<T: Sqrt, L: Layout>(
    src: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    scale: T::Scale,
    stream: Stream,
) -> Result<()> {
    T::MAP.run_into(&[src.to_input()], dst, scaled(scale), stream)
}

fn sqrt_rows<T: Scalar>(rows: Rows<'_>) {
    let factor = rows.args.factor;
    rows.apply(move |x: T| from_f32::<T>(x.cast::<f32>().sqrt(), factor));
}
