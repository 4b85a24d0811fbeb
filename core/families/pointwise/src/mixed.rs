//! Arithmetic whose operands and result differ in type.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnySource, AnyViewMut, Complex, Element, ElementType, Layout, Result, Rounding, Source, Stream, Table, ViewMut,
    settings, type_table,
};
use oxpp_loops::map::{Map, Rows, Step};

use crate::catalog;
use crate::complex::each;
use crate::operand::{AnyOperand, Operand, pixel_of};
use crate::scale::{RoundedScale, from_f32_rounded};
use crate::wide::{Number, apply_in_i64, from_f64};

settings! {
    /// The choices of add_mixed, sub_mixed, mul_mixed and div_mixed. Float results take only the defaults.
    struct MixedSettings {
        /// An integer result is multiplied by 2 to the minus this, before it is rounded.
        scale: i32 = 0,
        /// How an integer result is rounded.
        rounding: Rounding = Rounding::NearestEven,
    }
}

type Operators = Table<(ElementType, ElementType, ElementType), Map<RoundedScale>>;

/// Declares an operation's typed function and its entry.
macro_rules! operation {
    ($(#[$doc:meta])* $name:ident, $entry:ident: $types:ident in $table:ident) => {
        $(#[$doc])*
        ///
        /// # Errors
        /// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
        /// [`Setting`](oxpp_base::Error::Setting) for a scale or a rounding with a float result.
        pub fn $name<'b, A: $types<B, D>, B: Element, D: Element, L: Layout>(
            a: impl Source<A, L>,
            b: impl Into<Operand<'b, B, L>>,
            dst: ViewMut<'_, D, L>,
            settings: MixedSettings,
            stream: Stream,
        ) -> Result<()> {
            $entry(a.to_any(), b.into().into(), dst.into(), settings, stream)
        }

        #[doc = concat!("[`", stringify!($name), "`] for types that are known at run time.")]
        pub fn $entry(
            a: AnySource<'_>,
            b: AnyOperand<'_>,
            dst: AnyViewMut<'_>,
            settings: MixedSettings,
            stream: Stream,
        ) -> Result<()> {
            run(&$table, a, b, dst, settings, stream)
        }
    };
}

fn run(
    table: &Operators,
    a: AnySource<'_>,
    b: AnyOperand<'_>,
    dst: AnyViewMut<'_>,
    settings: MixedSettings,
    stream: Stream,
) -> Result<()> {
    let (first, to) = (pixel_of(a, &dst), dst.pixel().element);
    let second = b.element().unwrap_or(to);
    let map = table.get((first.element, second, to))?.with(RoundedScale::new(settings.scale, settings.rounding, to)?);
    Step::new(map, first, &[b.to_input(first.with_element(second))?]).giving(first.with_element(to)).run(a, dst, stream)
}

/// The row function of an operator on integers.
macro_rules! exactly {
    ($first:ty, $operator:tt, $second:ty => $result:ty) => {
        |rows, RoundedScale { power, rounding }| {
            apply_in_i64!(rows, power.scale, rounding, $result, |a: $first, b: $second| a.to_i64() $operator b.to_i64())
        }
    };
}

/// The same for two `i16`s, whose exact result is rounded to an `f32`.
macro_rules! to_float {
    ($operator:tt) => {
        |rows, _| rows.apply(|a: i16, b: i16| (i32::from(a) $operator i32::from(b)) as f32)
    };
}

type_table! {
    /// The first operand's types in [`add_mixed`], with the second's and the sum's.
    trait AddMixed<B, D>;
    static ADD: Operators {
        [u8] (u8, u16) => Map::new(catalog::AddMixed::<T, u8, u16>::KERNEL, exactly!(T, +, u8 => u16));
        [i32] (i16, i32) => Map::new(catalog::AddMixed::<T, i16, i32>::KERNEL, exactly!(T, +, i16 => i32));
        [i16] (i16, f32) => Map::new(catalog::AddMixed::<T, i16, f32>::KERNEL, to_float!(+));
    }
}

operation! {
    /// Writes `a + b` to `dst`. `b` is an image or a constant for each channel. The sum is exact, and an integer is then
    /// scaled, rounded and saturated.
    ///
    /// ```
    /// # use oxpp_base::*; use oxpp_pointwise as ops;
    /// let (a, mut dst) = (View::<u8, C1>::from_row(&[200])?, [0_u16]);
    /// ops::add_mixed(a, a, ViewMut::from_row(&mut dst)?, ops::MixedSettings::DEFAULT, Stream::DEFAULT)?;
    /// assert_eq!(dst, [400]);
    /// # Ok::<(), Error>(())
    /// ```
    add_mixed, add_mixed_any: AddMixed in ADD
}

type_table! {
    /// The first operand's types in [`sub_mixed`], with the second's and the difference's.
    trait SubMixed<B, D>;
    static SUB: Operators {
        [i16] (i16, f32) => Map::new(catalog::SubMixed::<T, i16, f32>::KERNEL, to_float!(-));
    }
}

operation! {
    /// Writes `a - b` to `dst`, with the operands and the rounding of [`add_mixed`].
    sub_mixed, sub_mixed_any: SubMixed in SUB
}

type_table! {
    /// The first operand's types in [`mul_mixed`], with the second's and the product's.
    trait MulMixed<B, D>;
    static MUL: Operators {
        [u8] (u8, u16) => Map::new(catalog::MulMixed::<T, u8, u16>::KERNEL, exactly!(T, *, u8 => u16));
        [u16] (i16, i16) => Map::new(catalog::MulMixed::<T, i16, i16>::KERNEL, exactly!(T, *, i16 => i16));
        [i16] (i16, i32) => Map::new(catalog::MulMixed::<T, i16, i32>::KERNEL, exactly!(T, *, i16 => i32));
        [i16] (i16, f32) => Map::new(catalog::MulMixed::<T, i16, f32>::KERNEL, to_float!(*));
        [f32] (f32, i16) => Map::new(catalog::MulMixed::<T, f32, i16>::KERNEL, float_product_rows);
        [i64] (f64, i64) => Map::new(catalog::MulMixed::<T, f64, i64>::KERNEL, wide_product_rows);
        [Complex<i32>] (i32, T) => Map::new(catalog::MulMixed::<T, i32, T>::KERNEL, complex_product_rows);
        [Complex<f32>] (f32, T) => Map::new(catalog::MulMixed::<T, f32, T>::KERNEL, |rows, _| {
            rows.apply(|z: T, factor: f32| each(z, |part| part * factor));
        });
    }
}

operation! {
    /// Writes `a * b` to `dst`, with the operands and the rounding of [`add_mixed`]. If `b` is a float, the product is
    /// computed in its type.
    ///
    /// ```
    /// # use oxpp_base::*; use oxpp_pointwise as ops;
    /// let (src, mut dst) = (View::<f32, C1>::from_row(&[0.5, -2.0])?, [0_i16; 2]);
    /// let gain = ops::Operand::<f32, _>::constant([32767.0]);
    /// ops::mul_mixed(src, gain, ViewMut::from_row(&mut dst)?, ops::MixedSettings::DEFAULT, Stream::DEFAULT)?;
    /// assert_eq!(dst, [16384, i16::MIN]);
    /// # Ok::<(), Error>(())
    /// ```
    mul_mixed, mul_mixed_any: MulMixed in MUL
}

fn float_product_rows(rows: Rows<'_>, scaling: RoundedScale) {
    rows.apply(
        #[inline(always)]
        move |a: f32, b: f32| from_f32_rounded::<i16>(a * b, scaling),
    );
}

fn wide_product_rows(rows: Rows<'_>, scaling: RoundedScale) {
    rows.apply(
        #[inline(always)]
        move |a: i64, b: f64| from_f64::<i64>(a.to_f64() * b, scaling),
    );
}

fn complex_product_rows(rows: Rows<'_>, RoundedScale { power, rounding }: RoundedScale) {
    fn with(rows: Rows<'_>, scale: impl Fn(i64) -> i64) {
        rows.apply(
            #[inline(always)]
            move |z: Complex<i32>, factor: i32| {
                each(
                    z,
                    #[inline(always)]
                    |part| i32::saturated(scale(part.to_i64() * factor.to_i64())),
                )
            },
        );
    }
    match power.scale {
        scale @ 1.. => with(rows, crate::wide::scale_down(scale, rounding)),
        scale => with(rows, crate::wide::scale_up(scale)),
    }
}

type_table! {
    /// The first operand's types in [`div_mixed`], with the second's and the quotient's.
    trait DivMixed<B, D>;
    static DIV: Operators {
        [i32] (i16, i16) => Map::new(catalog::DivMixed::<T, i16, i16>::KERNEL, quotient_rows);
    }
}

operation! {
    /// Writes `a / b` to `dst`. `b` is an image or a constant for each channel. The quotient is computed in `f64`, and is
    /// then scaled, rounded and saturated. An integer over zero saturates by its sign.
    div_mixed, div_mixed_any: DivMixed in DIV
}

fn quotient_rows(rows: Rows<'_>, scaling: RoundedScale) {
    rows.apply(
        #[inline(always)]
        move |a: i32, b: i16| from_f64::<i16>(a.cast::<f64>() / b.cast::<f64>(), scaling),
    );
}
