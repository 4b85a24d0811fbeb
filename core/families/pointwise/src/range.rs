//! Mapping one type's range onto another's. Twin of `range.cuh`.

use super::operand::from_bits;
use oxpp_loops::map::{Args, Input, Map, Rows, map};
use oxpp_base::numeric::{Scalar, truncate_f64};
use oxpp_base::{Element, Error, Layout, Result, Stream, View, ViewMut};

/// The integer types whose range [`scale_range`] maps onto that of `D`.
pub trait ScaleRange<D>: Element {
    #[doc(hidden)]
    const MAP: &'static Map;
}

macro_rules! ranges {
    ($($type:ty),*) => {$(
        impl ScaleRange<$type> for u8 {
            const MAP: &'static Map = map!(ScaleRange<u8, $type>, widen_rows::<$type>);
        }

        impl ScaleRange<u8> for $type {
            const MAP: &'static Map = map!(ScaleRange<$type, u8>, narrow_rows::<$type>);
        }
    )*};
}

ranges!(u16, i16, i32);

/// Maps the whole range of `S` linearly onto that of `D`, rounding down.
pub fn scale_range<S: ScaleRange<D>, D: Element, L: Layout>(
    src: View<'_, S, L>,
    dst: ViewMut<'_, D, L>,
    stream: Stream,
) -> Result<()> {
    S::MAP.run_into(&[Input::Image(src.plane)], dst, Args::default(), stream)
}

/// The least `T`, and how many `T`s lie from one level of a `u8` to the next.
#[inline(always)]
fn start_and_stride<T: Scalar>() -> (u32, u32) {
    (T::from_i32(i32::MIN).cast::<i32>() as u32, (u32::MAX >> (32 - 8 * size_of::<T>())) / 255)
}

fn widen_rows<T: Scalar>(rows: Rows<'_>) {
    rows.apply(|x: u8| {
        from_bits::<T>((u32::from(x) * start_and_stride::<T>().1).wrapping_add(start_and_stride::<T>().0))
    });
}

fn narrow_rows<T: Scalar>(rows: Rows<'_>) {
    rows.apply(|x: T| {
        ((x.cast::<i32>() as u32).wrapping_sub(start_and_stride::<T>().0) / start_and_stride::<T>().1) as u8
    });
}

fn float_range(low: f32, high: f32) -> Result<Args> {
    if low >= high {
        return Err(Error::EmptyRange);
    }
    // Slightly large, so that a whole quotient is not truncated to the one below.
    let precise = 255.0 * (1.0 + 4.0 * f64::EPSILON) / (f64::from(high) - f64::from(low));
    Ok(Args { factor: (high - low) / 255.0, offset: low, elements: [high.to_bits(), 0], precise, ..Args::default() })
}

static TO_FLOAT: &Map = map!(ScaleRange<u8, f32>, |rows| {
    let Args { factor, offset, elements: [high, _], .. } = rows.args;
    rows.apply(move |x: u8| f32::from(x).mul_add(factor, offset).min(f32::from_bits(high)));
});

/// Maps 0 to 255 linearly onto `low` to `high`.
pub fn scale_to_float<L: Layout>(
    src: View<'_, u8, L>,
    dst: ViewMut<'_, f32, L>,
    low: f32,
    high: f32,
    stream: Stream,
) -> Result<()> {
    TO_FLOAT.run_into(&[Input::Image(src.plane)], dst, float_range(low, high)?, stream)
}

static FROM_FLOAT: &Map = map!(ScaleRange<f32, u8>, |rows| {
    let Args { offset, precise, .. } = rows.args;
    rows.apply(move |x: f32| truncate_f64::<u8>((f64::from(x) - f64::from(offset)) * precise));
});

/// Maps `low` to `high` linearly onto 0 to 255, truncating and saturating.
pub fn scale_from_float<L: Layout>(
    src: View<'_, f32, L>,
    dst: ViewMut<'_, u8, L>,
    low: f32,
    high: f32,
    stream: Stream,
) -> Result<()> {
    FROM_FLOAT.run_into(&[Input::Image(src.plane)], dst, float_range(low, high)?, stream)
}
