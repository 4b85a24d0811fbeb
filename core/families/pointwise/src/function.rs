//! Roots, logarithms and their kin, for wide types and from one type to another.

use std::f64::consts::LN_10;

use oxpp_base::numeric::Scalar;
use oxpp_base::numeric::elementary::NaturalLog;
use oxpp_base::{
    AnySource, AnyViewMut, Complex, Element, ElementType, Layout, Result, Rounding, Source, Stream, Table, ViewMut,
    settings, shared_types, type_table,
};
use oxpp_loops::map::{Map, Rows, Step};

use crate::complex::each;
use crate::operand::pixel_of;
use crate::real::Real;
use crate::scale::{RoundedScale, from_f32_rounded};
use crate::wide::{Number, apply_in_f64};
use crate::{catalog, elementary};

settings! {
    /// The choices of sqrt_to, cbrt, exp_to, ln_to, decibels and atan. A float result takes no scale or rounding.
    struct FunctionSettings {
        /// An integer result is multiplied by 2 to the minus this, before it is rounded.
        scale: i32 = 0,
        /// How an integer result is rounded.
        rounding: Rounding = Rounding::NearestEven,
        /// Whether the square root or logarithm of a negative integer is the result type's minimum, and not 0.
        negative_gives_minimum: bool = false,
        /// Whether a float exponential is kept among the finite normal numbers. NaN then gives the least of them.
        stays_normal: bool = false,
    }
}

shared_types! {
    /// What is done to a function's value.
    struct FunctionTerms {
        /// How an integer is scaled and rounded.
        scaling: RoundedScale,
        /// What stands for the value at a negative integer, where there is none.
        of_negative: f32,
        /// As in the settings.
        stays_normal: bool,
    }
}

type Functions = Table<(ElementType, ElementType), Map<FunctionTerms>>;

/// Declares an operation's typed function and its entry.
macro_rules! operation {
    ($(#[$doc:meta])* $name:ident, $entry:ident: $types:ident in $table:ident) => {
        $(#[$doc])*
        ///
        /// # Errors
        /// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
        /// [`Setting`](oxpp_base::Error::Setting) for a scale or a rounding with a float result.
        pub fn $name<S: $types<D>, D: Element, L: Layout>(
            src: impl Source<S, L>,
            dst: ViewMut<'_, D, L>,
            settings: FunctionSettings,
            stream: Stream,
        ) -> Result<()> {
            $entry(src.to_any(), dst.into(), settings, stream)
        }

        #[doc = concat!("[`", stringify!($name), "`] for types that are known at run time.")]
        pub fn $entry(src: AnySource<'_>, dst: AnyViewMut<'_>, settings: FunctionSettings, stream: Stream) -> Result<()> {
            run(&$table, src, dst, settings, stream)
        }
    };
}

fn run(
    table: &Functions,
    src: AnySource<'_>,
    dst: AnyViewMut<'_>,
    settings: FunctionSettings,
    stream: Stream,
) -> Result<()> {
    let (from, to) = (pixel_of(src, &dst), dst.pixel().element);
    let map = table.get((from.element, to))?;
    let scaling = RoundedScale::new(settings.scale, settings.rounding, to)?;
    let of_negative = if settings.negative_gives_minimum { f32::NEG_INFINITY } else { 0.0 };
    let step =
        Step::new(map.with(FunctionTerms { scaling, of_negative, stays_normal: settings.stays_normal }), from, &[]);
    step.giving(from.with_element(to)).run(src, dst, stream)
}

/// Applies a function that has no value at negative numbers.
#[inline(always)]
fn apply_to_positive<S: Number, D: Number>(rows: Rows<'_>, terms: FunctionTerms, function: impl Fn(f64) -> f64) {
    apply_in_f64::<S, D>(
        rows,
        terms.scaling,
        #[inline(always)]
        move |x| {
            let value = function(x);
            if S::TYPE.is_integer() && x < 0.0 { terms.of_negative.into() } else { value }
        },
    );
}

type_table! {
    /// The element types that [`sqrt_to`] takes, and that of their roots.
    trait SqrtTo<D>;
    static SQRT: Functions {
        [i32, i64] (i16) => Map::new(catalog::SqrtTo::<T, i16>::KERNEL, sqrt_rows::<T, i16>);
        [i64] (T) => Map::new(catalog::SqrtTo::<T, T>::KERNEL, sqrt_rows::<T, T>);
        [Complex<i16>] (T) => Map::new(catalog::SqrtTo::<T, T>::KERNEL, complex_sqrt_rows);
    }
}

operation! {
    /// Writes the square root of each element of `src` to `dst`: scaled, rounded and saturated. It is computed in `f64`
    /// for `i64`, and otherwise in `f32`. [`sqrt`](crate::sqrt()) has the other types.
    ///
    /// ```
    /// # use oxpp_base::*; use oxpp_pointwise as ops;
    /// let (src, mut dst) = (View::<i32, C1>::from_row(&[1_000_000, -1])?, [0_i16; 2]);
    /// ops::sqrt_to(src, ViewMut::from_row(&mut dst)?, ops::FunctionSettings::DEFAULT, Stream::DEFAULT)?;
    /// assert_eq!(dst, [1000, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    sqrt_to, sqrt_to_any: SqrtTo in SQRT
}

fn sqrt_rows<S: Number, D: Number>(rows: Rows<'_>, terms: FunctionTerms) {
    apply_to_positive::<S, D>(rows, terms, f64::sqrt);
}

fn complex_sqrt_rows(rows: Rows<'_>, FunctionTerms { scaling, .. }: FunctionTerms) {
    rows.apply(
        #[inline(always)]
        move |z: Complex<i16>| {
            each(
                elementary::complex_sqrt(each(z, f32::from)),
                #[inline(always)]
                |part| from_f32_rounded::<i16>(part, scaling),
            )
        },
    );
}

type_table! {
    /// The element types that [`cbrt`] takes, and that of their roots.
    trait Cbrt<D>;
    static CBRT: Functions {
        [f32] (T) => Map::new(catalog::Cbrt::<T, T>::KERNEL, cbrt_rows::<T, T>);
        [i32] (i16) => Map::new(catalog::Cbrt::<T, i16>::KERNEL, cbrt_rows::<T, i16>);
    }
}

operation! {
    /// Writes the cube root of each element of `src` to `dst`. It is computed in `f32`, and for an integer type is then
    /// scaled, rounded and saturated.
    ///
    /// ```
    /// # use oxpp_base::*; use oxpp_pointwise as ops;
    /// let (src, mut dst) = (View::<f32, C1>::from_row(&[27.0, -0.125])?, [0.0_f32; 2]);
    /// ops::cbrt(src, ViewMut::from_row(&mut dst)?, ops::FunctionSettings::DEFAULT, Stream::DEFAULT)?;
    /// assert_eq!(dst, [3.0, -0.5]);
    /// # Ok::<(), Error>(())
    /// ```
    cbrt, cbrt_any: Cbrt in CBRT
}

fn cbrt_rows<S: Scalar, D: Scalar>(rows: Rows<'_>, FunctionTerms { scaling, .. }: FunctionTerms) {
    rows.apply(
        #[inline(always)]
        move |x: S| from_f32_rounded::<D>(elementary::cbrt(x.cast()), scaling),
    );
}

type_table! {
    /// The element types that [`exp_to`] takes, and that of their exponentials.
    trait ExpTo<D>;
    static EXP: Functions {
        [f32] (f64) => Map::new(catalog::ExpTo::<T, f64>::KERNEL, exp_rows::<T, f64>);
        [i32, i64] (T) => Map::new(catalog::ExpTo::<T, T>::KERNEL, exp_rows::<T, T>);
    }
}

operation! {
    /// Writes e to the power of each element of `src` to `dst`. It is computed in `f64`, and for an integer type is then
    /// scaled, rounded and saturated. [`exp`](crate::exp()) has the other types.
    ///
    /// ```
    /// # use oxpp_base::*; use oxpp_pointwise as ops;
    /// let (src, mut dst) = (View::<i32, C1>::from_row(&[20, 22])?, [0; 2]);
    /// ops::exp_to(src, ViewMut::from_row(&mut dst)?, ops::FunctionSettings::DEFAULT, Stream::DEFAULT)?;
    /// assert_eq!(dst, [485_165_195, i32::MAX]);
    /// # Ok::<(), Error>(())
    /// ```
    exp_to, exp_to_any: ExpTo in EXP
}

fn exp_rows<S: Number, D: Number>(rows: Rows<'_>, terms: FunctionTerms) {
    apply_in_f64::<S, D>(
        rows,
        terms.scaling,
        #[inline(always)]
        move |x| elementary::exp(x, !D::TYPE.is_integer() && terms.stays_normal),
    );
}

type_table! {
    /// The element types that [`ln_to`] takes, and that of their logarithms.
    trait LnTo<D>;
    static LN: Functions {
        [i32] (i16) => Map::new(catalog::LnTo::<T, i16>::KERNEL, narrow_ln_rows);
        [i32] (T) => Map::new(catalog::LnTo::<T, T>::KERNEL, ln_rows::<T, T>);
        [f64] (f32) => Map::new(catalog::LnTo::<T, f32>::KERNEL, ln_rows::<T, f32>);
    }
}

operation! {
    /// Writes the natural logarithm of each element of `src` to `dst`. It is computed in `f64`, or in `f32` for an `i16`
    /// result. An integer is then scaled, rounded and saturated, so that 0 gives the type's minimum.
    /// [`ln`](crate::ln()) has the other types.
    ///
    /// ```
    /// # use oxpp_base::*; use oxpp_pointwise as ops;
    /// let (src, mut dst) = (View::<i32, C1>::from_row(&[1_000_000, 0])?, [0_i16; 2]);
    /// ops::ln_to(src, ViewMut::from_row(&mut dst)?, ops::FunctionSettings::DEFAULT, Stream::DEFAULT)?;
    /// assert_eq!(dst, [14, i16::MIN]);
    /// # Ok::<(), Error>(())
    /// ```
    ln_to, ln_to_any: LnTo in LN
}

fn ln_rows<S: Number, D: Number>(rows: Rows<'_>, terms: FunctionTerms) {
    apply_to_positive::<S, D>(rows, terms, elementary::ln);
}

fn narrow_ln_rows(rows: Rows<'_>, FunctionTerms { scaling, of_negative, .. }: FunctionTerms) {
    rows.apply_wide_to::<i32, i16, NaturalLog>(
        i32::cast,
        #[inline(always)]
        move |x, log| from_f32_rounded(if x < 0 { of_negative } else { log }, scaling),
    );
}

type_table! {
    /// The element types that [`decibels`] takes, and that of their levels.
    trait Decibels<D>;
    static DECIBELS: Functions {
        [i32] (T) => Map::new(catalog::Decibels::<T, T>::KERNEL, decibels_rows);
    }
}

operation! {
    /// Writes ten times the decimal logarithm of each element of `src` to `dst`. It is computed in `f64`, and is then
    /// scaled, rounded and saturated.
    ///
    /// ```
    /// # use oxpp_base::*; use oxpp_pointwise as ops;
    /// let (src, mut dst) = (View::<i32, C1>::from_row(&[2, 1000])?, [0; 2]);
    /// ops::decibels(src, ViewMut::from_row(&mut dst)?, ops::FunctionSettings::DEFAULT, Stream::DEFAULT)?;
    /// assert_eq!(dst, [3, 30]);
    /// # Ok::<(), Error>(())
    /// ```
    decibels, decibels_any: Decibels in DECIBELS
}

fn decibels_rows(rows: Rows<'_>, terms: FunctionTerms) {
    // Adding this and taking it away drops the last bits, so that a power of ten gives a whole number.
    const COARSE: f64 = 4096.0;
    apply_to_positive::<i32, i32>(
        rows,
        terms,
        #[inline(always)]
        |x| elementary::ln(x).mul_add(10.0 / LN_10, COARSE) - COARSE,
    );
}

type_table! {
    /// The element types that [`atan`] takes, and that of their angles.
    trait Atan<D>;
    static ATAN: Functions {
        [f32, f64] (T) => Map::new(catalog::Atan::<T, T>::KERNEL, atan_rows::<T>);
    }
}

operation! {
    /// Writes the arctangent of each element of `src` to `dst`, in radians.
    ///
    /// ```
    /// # use oxpp_base::*; use oxpp_pointwise as ops;
    /// let mut dst = [0.0, -1.0];
    /// ops::atan::<f64, _, C1>(InPlace, ViewMut::from_row(&mut dst)?, ops::FunctionSettings::DEFAULT, Stream::DEFAULT)?;
    /// assert_eq!(dst, [0.0, -std::f64::consts::FRAC_PI_4]);
    /// # Ok::<(), Error>(())
    /// ```
    atan, atan_any: Atan in ATAN
}

fn atan_rows<T: Real>(rows: Rows<'_>, _: FunctionTerms) {
    rows.apply(elementary::atan::<T>);
}
