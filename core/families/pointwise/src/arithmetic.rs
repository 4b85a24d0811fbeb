//! The four operations of arithmetic. Twin of `arithmetic.cuh`.
//!
//! Integer results are exact, then scaled, rounded with ties to even and saturated. Division, and the
//! multiplication of complex integers, follow NPP where it departs from that: see `docs/results.md`.


use super::complex::{add_complex_rows, div_complex_rows, mul_complex_rows, sub_complex_rows};
use super::operand::from_bits;
use super::scale::{Wide, scale_down, scale_up, scaled, truncating};
use super::{Operand, Rounding, ScaleFactor, Source, operation};
use oxpp_loops::map::{Args, Rows};
use oxpp_base::numeric::{Scalar, truncate_f64};
use oxpp_base::{Complex, Layout, Result, Stream, ViewMut, f16};

/// Declares `pub fn name(a, b, dst, scale, stream)`.
macro_rules! scaled_binary {
    ($($(#[$doc:meta])* $function:ident: $name:ident;)*) => {$(
        $(#[$doc])*
        pub fn $function<'b, T: $name, L: Layout>(
            a: impl Source<T, L>,
            b: impl Into<Operand<'b, T, L>>,
            dst: ViewMut<'_, T, L>,
            scale: T::Scale,
            stream: Stream,
        ) -> Result<()> {
            b.into().run([T::MAP, T::WITH_CONSTANTS], a, dst, scaled(scale), stream)
        }
    )*};
}

scaled_binary! {
    /// `a + b`
    add: Add;
    /// `a - b`
    sub: Sub;
    /// `a * b`
    mul: Mul;
}

/// Applies an exact integer function of two operands, scaled. `$unscaled` may be a faster equivalent.
macro_rules! apply_exactly {
    ($rows:expr, $type:ty => $wide:ty, $operator:tt $(, $unscaled:expr)?) => {{
        let exact = |a: $type, b: $type| <$wide>::from(a.cast::<i32>()) $operator <$wide>::from(b.cast::<i32>());
        match $rows.args.scale {
            $(0 => $rows.apply($unscaled),)?
            scale @ 1.. => $rows.apply(move |a, b| exact(a, b).scaled_down(scale).saturate::<$type>()),
            scale => $rows.apply(move |a, b| exact(a, b).scaled_up::<$type>(-scale).saturate::<$type>()),
        }
    }};
}

/// The integers of arithmetic.
pub(super) trait Integer: Scalar {
    type Wide: Wide;

    fn saturating_add(self, other: Self) -> Self;
    fn saturating_sub(self, other: Self) -> Self;
}

macro_rules! integers {
    ($($type:ty: $wide:ty),*) => {$(
        impl Integer for $type {
            type Wide = $wide;

            #[inline(always)]
            fn saturating_add(self, other: Self) -> Self {
                self.saturating_add(other)
            }

            #[inline(always)]
            fn saturating_sub(self, other: Self) -> Self {
                self.saturating_sub(other)
            }
        }
    )*};
}

integers!(u8: i32, u16: i32, i16: i32, i32: i64);

operation! {
    /// The element types of [`add`].
    Add: add_rows for u8, u16, i16, i32; add_float_rows for f32; add_complex_rows for Complex<i16>, Complex<i32>, Complex<f32>;
    [f16 by add_float_rows, with f32 constants in AddF32]
}

pub(super) fn add_rows<T: Integer>(rows: Rows<'_>) {
    apply_exactly!(rows, T => T::Wide, +, T::saturating_add);
}

pub(super) fn add_float_rows<T: Scalar + std::ops::Add<Output = T>>(rows: Rows<'_>) {
    rows.apply(|a: T, b: T| a + b);
}

operation! {
    /// The element types of [`sub`].
    Sub: sub_rows for u8, u16, i16, i32; sub_float_rows for f32; sub_complex_rows for Complex<i16>, Complex<i32>, Complex<f32>;
    [f16 by sub_float_rows, with f32 constants in SubF32]
}

pub(super) fn sub_rows<T: Integer>(rows: Rows<'_>) {
    apply_exactly!(rows, T => T::Wide, -, T::saturating_sub);
}

pub(super) fn sub_float_rows<T: Scalar + std::ops::Sub<Output = T>>(rows: Rows<'_>) {
    rows.apply(|a: T, b: T| a - b);
}

operation! {
    /// The element types of [`mul`].
    Mul: mul_rows for u8, i16, i32; mul_unsigned_rows for u16; mul_float_rows for f32; mul_complex_rows for Complex<i16>, Complex<i32>, Complex<f32>;
    [f16 by mul_float_rows, with f32 constants in MulF32]
}

fn mul_rows<T: Integer>(rows: Rows<'_>) {
    apply_exactly!(rows, T => T::Wide, *);
}

/// The product needs all 32 bits.
fn mul_unsigned_rows<T: Scalar>(rows: Rows<'_>) {
    fn with<T: Scalar>(rows: Rows<'_>, scale: impl Fn(u32) -> u32) {
        rows.apply(move |a: T, b: T| T::from_u32(scale(a.cast::<u32>() * b.cast::<u32>())));
    }
    match rows.args.scale {
        // Up to here a product leaves room for the rounding's bias.
        scale @ 1..=17 => with::<T>(rows, move |x| (x + ((1 << (scale - 1)) - 1) + (x >> scale & 1)) >> scale),
        scale @ 18.. => with::<T>(rows, scale_down(scale, ROUND_EVEN)),
        scale => with::<T>(rows, scale_up(scale)),
    }
}

fn mul_float_rows<T: Scalar + std::ops::Mul<Output = T>>(rows: Rows<'_>) {
    rows.apply(|a: T, b: T| a * b);
}

operation! {
    /// The element types of [`div`].
    Div: div_rows for u8, u16, i16; div_wide_rows for i32; div_float_rows for f32; div_complex_rows for Complex<i16>, Complex<i32>, Complex<f32>;
    [f16 by div_float_rows, with f32 constants in DivF32]
}

/// `a / b`. An integer over zero saturates. As in NPP, `i32` truncates unless `scale` is 1 or negative.
pub fn div<'b, T: Div, L: Layout>(
    a: impl Source<T, L>,
    b: impl Into<Operand<'b, T, L>>,
    dst: ViewMut<'_, T, L>,
    scale: T::Scale,
    stream: Stream,
) -> Result<()> {
    b.into().run([T::MAP, T::WITH_CONSTANTS], a, dst, div_args::<T, L>(scale), stream)
}

/// `a / b` for integers, rounded as asked.
pub fn div_rounded<'b, T: Div<Scale = i32> + Scalar, L: Layout>(
    a: impl Source<T, L>,
    b: impl Into<Operand<'b, T, L>>,
    dst: ViewMut<'_, T, L>,
    rounding: Rounding,
    scale: i32,
    stream: Stream,
) -> Result<()> {
    b.into().run([T::MAP, T::WITH_CONSTANTS], a, dst, rounded_div_args::<T, L>(rounding, scale), stream)
}

pub(super) fn div_args<T: Div, L: Layout>(scale: T::Scale) -> Args {
    let truncates = size_of::<T>() == 4 && matches!(scale.exponent(), 0 | 2..);
    rounded_div_args::<T, L>(if truncates { Rounding::TowardZero } else { Rounding::NearestEven }, scale)
}

fn rounded_div_args<T: Div, L: Layout>(rounding: Rounding, scale: T::Scale) -> Args {
    // NPP's 0 / 0 is 255 in 8-bit images without alpha, and 0 elsewhere. This joins a dividend over zero.
    let offset = if size_of::<T>() == 1 && L::WRITTEN == L::CHANNELS { 1.0 } else { 0.0 };
    Args { offset, ..rounding.args(scale) }
}

fn div_rows<T: Scalar>(rows: Rows<'_>) {
    let Args { factor, offset, mode, .. } = rows.args;
    let quotient = move |a: T, b: T| {
        (a.cast::<f32>() + if b.cast::<f32>() == 0.0 { offset } else { 0.0 }) / b.cast::<f32>() * factor
    };
    match truncating::<T>(mode) {
        // The same results in fewer steps: the clamp at the top takes 0 / 0 along.
        None if size_of::<T>() == 1 && offset != 0.0 => rows.apply(move |a: T, b: T| {
            let quotient = a.cast::<f32>() / b.cast::<f32>() * factor;
            from_bits::<T>((if quotient < 255.0 { quotient } else { 255.0 } + 1.0 / f32::EPSILON).to_bits())
        }),
        None => rows.apply(move |a, b| T::from_f32(quotient(a, b))),
        Some(round) => rows.apply(move |a, b| round(quotient(a, b))),
    }
}

fn div_wide_rows<T: Scalar>(rows: Rows<'_>) {
    let Args { precise, mode, .. } = rows.args;
    let quotient = move |a: T, b: T| a.cast::<f64>() / b.cast::<f64>() * precise;
    match mode {
        ROUND_ZERO => rows.apply(move |a, b| truncate_f64::<T>(quotient(a, b))),
        ROUND_AWAY => rows.apply(move |a, b| T::from_f64(quotient(a, b).round())),
        _ => rows.apply(move |a, b| T::from_f64(quotient(a, b))),
    }
}

fn div_float_rows<T: Scalar + std::ops::Div<Output = T>>(rows: Rows<'_>) {
    rows.apply(|a: T, b: T| a / b);
}

operation! {
    /// The element types of [`mul_scale`].
    MulScale: mul_scale_rows for u8, u16;
}

/// `a * b` over the type's maximum, truncated.
pub fn mul_scale<'b, T: MulScale, L: Layout>(
    a: impl Source<T, L>,
    b: impl Into<Operand<'b, T, L>>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    b.into().run([T::MAP; 2], a, dst, Args::default(), stream)
}

fn mul_scale_rows<T: Scalar>(rows: Rows<'_>) {
    rows.apply(|a: T, b: T| {
        let (product, bits) = (a.cast::<u32>() * b.cast::<u32>(), 8 * size_of::<T>());
        T::from_u32((product + 1 + (product >> bits)) >> bits)
    });
}
