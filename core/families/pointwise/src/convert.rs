//! Changing the element type. Twin of `convert.cuh`.


use super::Rounding;
use super::scale::{from_magnitude, scale_down, scale_up, scaled, truncating};
use oxpp_loops::map::{Args, Input, Map, OnCpu, Rows, map};
use oxpp_base::numeric::Scalar;
use oxpp_base::{Element, Layout, Result, Stream, View, ViewMut, f16};

/// The element types that [`convert`] turns into `D`.
pub trait Convert<D>: Element {
    #[doc(hidden)]
    const MAP: &'static Map;
}

/// The element types that [`convert_rounded`] turns into `D`.
pub trait ConvertRounded<D>: Convert<D> {}

/// Converts each element as [`saturate_cast`](oxpp_base::numeric::saturate_cast) does.
pub fn convert<S: Convert<D>, D: Element, L: Layout>(
    src: View<'_, S, L>,
    dst: ViewMut<'_, D, L>,
    stream: Stream,
) -> Result<()> {
    S::MAP.run_into(&[Input::Image(src.plane)], dst, scaled(0), stream)
}

/// Multiplies each element by 2 to the minus `scale`, rounds it and saturates it.
pub fn convert_rounded<S: ConvertRounded<D>, D: Element, L: Layout>(
    src: View<'_, S, L>,
    dst: ViewMut<'_, D, L>,
    rounding: Rounding,
    scale: D::Scale,
    stream: Stream,
) -> Result<()> {
    S::MAP.run_into(&[Input::Image(src.plane)], dst, rounding.args(scale), stream)
}

macro_rules! conversions {
    ($($kernel:ident by $cpu:ident: $source:ty => $($destination:ty),+;)*) => {$($(
        impl Convert<$destination> for $source {
            const MAP: &'static Map =
                map!($kernel<$source, $destination>, $cpu::<<$source as OnCpu>::Type, <$destination as OnCpu>::Type>);
        }
        conversions!(@mark $kernel $source => $destination);
    )+)*};
    (@mark Convert $source:ty => $destination:ty) => {};
    (@mark ConvertRounded $source:ty => $destination:ty) => {
        impl ConvertRounded<$destination> for $source {}
    };
}

conversions! {
    Convert by cast_rows: u8 => u16, i16, i32, f32;
    Convert by cast_rows: i8 => u8, u16, i16, u32, i32, f32;
    Convert by cast_rows: u16 => u8, u32, i32, f32;
    Convert by cast_rows: i16 => u8, u16, u32, i32, f32;
    Convert by cast_rows: u32 => f32;
    Convert by cast_rows: i32 => u8, i8, u32, f32;
    Convert by cast_rows: f16 => f32;
    ConvertRounded by shift_rows: u8 => i8;
    ConvertRounded by shift_rows: u16 => i8, i16;
    ConvertRounded by shift_rows: i16 => i8;
    ConvertRounded by shift_rows: u32 => u8, i8, u16, i16, i32;
    ConvertRounded by shift_rows: i32 => u16, i16;
    ConvertRounded by round_rows: f32 => u8, i8, u16, i16, u32, i32;
}

impl Convert<f16> for f32 {
    const MAP: &'static Map = map!(ConvertRounded<f32, f16>, round_to_half_rows);
}

impl ConvertRounded<f16> for f32 {}

fn cast_rows<S: Scalar, D: Scalar>(rows: Rows<'_>) {
    rows.apply(|x: S| x.cast::<D>());
}

fn shift_rows<S: Scalar, D: Scalar>(rows: Rows<'_>) {
    fn with<S: Scalar, D: Scalar>(rows: Rows<'_>, shift: impl Fn(u32) -> u32) {
        rows.apply(move |x: S| {
            let negative = x.cast::<i32>() < 0;
            from_magnitude::<D>(negative, shift(if negative { x.cast::<i32>().unsigned_abs() } else { x.cast() }))
        });
    }
    match rows.args {
        Args { scale: 0, .. } => cast_rows::<S, D>(rows),
        Args { scale: scale @ 1.., mode, .. } => with::<S, D>(rows, scale_down(scale, mode)),
        Args { scale, .. } => with::<S, D>(rows, scale_up(scale)),
    }
}

fn round_rows<S: Scalar, D: Scalar>(rows: Rows<'_>) {
    let factor = rows.args.factor;
    match truncating::<D>(rows.args.mode) {
        None => rows.apply(move |x: S| D::from_f32(x.cast::<f32>() * factor)),
        Some(round) => rows.apply(move |x: S| round(x.cast::<f32>() * factor)),
    }
}

/// Moves each value to where the loop's rounding to nearest gives the result that is asked for.
fn round_to_half_rows(rows: Rows<'_>) {
    const SUBNORMAL_STEP: f32 = f16::MIN_POSITIVE_SUBNORMAL.to_f32_const();
    const LEAST_NORMAL: f32 = f16::MIN_POSITIVE.to_f32_const();
    const MAX: f32 = f16::MAX.to_f32_const();
    const DROPPED_BITS: u32 = (1 << (f32::MANTISSA_DIGITS - f16::MANTISSA_DIGITS)) - 1;
    match rows.args.mode {
        ROUND_EVEN => cast_rows::<f32, f32>(rows),
        // Setting the last bit tips a tie outwards, and moves nothing else across a boundary.
        ROUND_AWAY => rows.apply(|x: f32| if x.is_finite() { f32::from_bits(x.to_bits() | 1) } else { x }),
        _ => rows.apply(|x: f32| {
            let subnormal = (x / SUBNORMAL_STEP).trunc() * SUBNORMAL_STEP;
            let normal = f32::from_bits(x.to_bits() & !DROPPED_BITS).clamp(-MAX, MAX);
            let finite = if x.abs() < LEAST_NORMAL { subnormal } else { normal };
            if x.is_finite() { finite } else { x }
        }),
    }
}
