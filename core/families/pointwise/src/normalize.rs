//! Taking away an offset, and dividing.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnySource, AnyValues, AnyViewMut, Complex, ElementType, Layout, Result, Rounding, Source, Stream, Table, ViewMut,
    require, settings, shared_types, type_table,
};
use oxpp_loops::map::{Map, Rows, Step};

use crate::catalog;
use crate::complex::on_parts;
use crate::elements::any_values;
use crate::operand::per_channel;
use crate::scale::{RoundedScale, from_f32_rounded};

settings! {
    /// The choices of normalize.
    struct NormalizeSettings {
        /// What each difference is divided by. It must not be 0.
        divisor: f64 = 1.0,
        /// An integer result is multiplied by 2 to the minus this, before it is rounded. For floats it must be 0.
        scale: i32 = 0,
        /// How an integer result is rounded. Floats take only the default.
        rounding: Rounding = Rounding::NearestEven,
    }
}

shared_types! {
    /// What is done to a difference.
    struct NormalizeTerms {
        /// How an integer is scaled and rounded.
        scaling: RoundedScale,
        /// The bits of the divisor, in the type that it is used in.
        divisor: u64,
    }
}

type_table! {
    /// The element types of [`normalize`].
    trait Normalize;
    static NORMALIZE: Table<ElementType, Map<NormalizeTerms>> {
        [i16, f32] => Map::new(catalog::Normalize::<T>::KERNEL, narrow_rows::<T>);
        [f64] => Map::new(catalog::Normalize::<T>::KERNEL, wide_rows);
        [Complex<i16>] => Map::new(catalog::Normalize::<T>::KERNEL, |rows, terms| on_parts(rows, terms, narrow_rows::<i16>));
        [Complex<f32>] => Map::new(catalog::Normalize::<T>::KERNEL, |rows, terms| on_parts(rows, terms, narrow_rows::<f32>));
        [Complex<f64>] => Map::new(catalog::Normalize::<T>::KERNEL, |rows, terms| on_parts(rows, terms, wide_rows));
    }
}

/// Writes `(src - offsets) / divisor` to `dst`. For parts of up to 32 bits it is computed in `f32`, and an integer is
/// then scaled, rounded and saturated.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a divisor of 0, or a scale or a rounding with a float type.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = (View::<f32, C1>::from_row(&[1.0, 9.0])?, [0.0; 2]);
/// let settings = ops::NormalizeSettings { divisor: 4.0, ..Default::default() };
/// ops::normalize(src, [5.0], ViewMut::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [-1.0, 1.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn normalize<T: Normalize, L: Layout>(
    src: impl Source<T, L>,
    offsets: L::Values<T>,
    dst: ViewMut<'_, T, L>,
    settings: NormalizeSettings,
    stream: Stream,
) -> Result<()> {
    normalize_any(src.to_any(), any_values::<T, L>(offsets), dst.into(), settings, stream)
}

/// [`normalize`] for types that are known at run time.
pub fn normalize_any(
    src: AnySource<'_>,
    offsets: AnyValues,
    dst: AnyViewMut<'_>,
    NormalizeSettings { divisor, scale, rounding }: NormalizeSettings,
    stream: Stream,
) -> Result<()> {
    let (pixel, is_wide) = (dst.pixel(), dst.pixel().element.part() == ElementType::F64);
    let (map, scaling) = (NORMALIZE.get(pixel.element)?, RoundedScale::new(scale, rounding, pixel.element)?);
    require(if is_wide { divisor != 0.0 } else { divisor as f32 != 0.0 }, "the divisor", "other than 0")?;
    let divisor = if is_wide { divisor.to_bits() } else { (divisor as f32).to_bits().into() };
    Step::new(map.with(NormalizeTerms { scaling, divisor }), pixel, &[per_channel(offsets, pixel)?])
        .run(src, dst, stream)
}

fn narrow_rows<T: Scalar>(rows: Rows<'_>, NormalizeTerms { scaling, divisor }: NormalizeTerms) {
    let divisor = f32::from_bits(divisor as u32);
    rows.apply(
        #[inline(always)]
        move |x: T, offset: T| from_f32_rounded::<T>((x.cast::<f32>() - offset.cast::<f32>()) / divisor, scaling),
    );
}

fn wide_rows(rows: Rows<'_>, terms: NormalizeTerms) {
    let divisor = f64::from_bits(terms.divisor);
    rows.apply(move |x: f64, offset: f64| (x - offset) / divisor);
}
