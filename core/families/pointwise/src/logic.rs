//! Bitwise operations. Twin of `logic.cuh`.

use std::ops::{BitAnd, BitOr, BitXor};

use super::operand::{from_bits, per_channel, uniform};
use super::{Operand, Source, operation};
use oxpp_loops::map::{Args, Input, Rows};
use oxpp_base::numeric::Scalar;
use oxpp_base::{Element, Layout, Result, Stream, ViewMut};

macro_rules! bitwise {
    ($($function:ident, $name:ident, $rows:ident: $operator:tt of $bound:ident;)*) => {$(
        operation! {
            #[doc = concat!("The element types of [`", stringify!($function), "`].")]
            $name: $rows for u8, u16, i32;
        }

        #[doc = concat!("`a ", stringify!($operator), " b`")]
        pub fn $function<'b, T: $name, L: Layout>(a: impl Source<T, L>, b: impl Into<Operand<'b, T, L>>, dst: ViewMut<'_, T, L>, stream: Stream) -> Result<()> {
            b.into().run([T::MAP; 2], a, dst, Args::default(), stream)
        }

        fn $rows<T: Element + $bound<Output = T>>(rows: Rows<'_>) {
            rows.apply(|a: T, b: T| a $operator b);
        }
    )*};
}

bitwise! {
    and, And, and_rows: & of BitAnd;
    or, Or, or_rows: | of BitOr;
    xor, Xor, xor_rows: ^ of BitXor;
}

/// Inverts every bit.
pub fn not<T: Xor, L: Layout>(src: impl Source<T, L>, dst: ViewMut<'_, T, L>, stream: Stream) -> Result<()> {
    T::MAP.run_into(&[src.to_input(), uniform(&u32::MAX)], dst, Args::default(), stream)
}

/// Each count as a `T`, and no more than its width.
fn counts<T: Scalar, L: Layout>(counts: L::Values<u32>) -> Input {
    let count =
        |channel: usize| counts.as_ref().get(channel).map_or(0, |count| (*count).min(8 * size_of::<T>() as u32));
    per_channel::<L>(&std::array::from_fn::<T, 4, _>(|channel| T::from_u32(count(channel))))
}

operation! {
    /// The element types of [`shift_left`].
    ShiftLeft: shift_left_rows for u8, u16, i32;
}

/// Shifts each channel left by its count. A count of the type's width or more gives 0.
pub fn shift_left<T: ShiftLeft + Scalar, L: Layout>(
    src: impl Source<T, L>,
    by: L::Values<u32>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    T::MAP.run_into(&[src.to_input(), counts::<T, L>(by)], dst, Args::default(), stream)
}

fn shift_left_rows<T: Scalar>(rows: Rows<'_>) {
    rows.apply(|x: T, count: T| from_bits::<T>((x.cast::<i32>() as u32).unbounded_shl(count.cast::<i32>() as u32)));
}

operation! {
    /// The element types of [`shift_right`].
    ShiftRight: shift_right_rows for u8, i8, u16, i16, i32;
}

/// Shifts each channel right by its count, keeping its sign.
pub fn shift_right<T: ShiftRight + Scalar, L: Layout>(
    src: impl Source<T, L>,
    by: L::Values<u32>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    T::MAP.run_into(&[src.to_input(), counts::<T, L>(by)], dst, Args::default(), stream)
}

fn shift_right_rows<T: Scalar>(rows: Rows<'_>) {
    rows.apply(|x: T, count: T| from_bits::<T>((x.cast::<i32>() >> (count.cast::<i32>() as u32).min(31)) as u32));
}
