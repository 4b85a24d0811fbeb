//! Limiting the magnitudes of complex elements. NaN is beyond nothing.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnySource, AnyValues, AnyViewMut, Complex, Element, ElementType, Layout, Result, Source, Stream, Table, ViewMut,
    require, settings, shared_types, type_table,
};
use oxpp_loops::map::{Input, Map, Rows, Step};

use crate::catalog;
use crate::complex::{each, norm};
use crate::real::Real;
use crate::threshold::Side;

settings! {
    /// The choices of threshold_magnitude.
    struct ThresholdMagnitudeSettings {
        /// The magnitude beyond which elements change. It must not be negative.
        level: f64 = 1.0,
        /// Which elements change.
        side: Side = Side::Above,
    }
}

shared_types! {
    /// The level in each precision, and what happens beyond it.
    struct MagnitudeTerms {
        /// The level.
        level: f64,
        /// The same for narrower parts.
        narrow_level: f32,
        /// Its square, rounded so that it parts the norms of integers as the exact one does.
        squared_level: u32,
        /// Whether the elements above it change, and not those below.
        above: bool,
        /// Whether they become the constant, and not a number of their own direction.
        replaces: bool,
    }
}

type_table! {
    /// The element types of [`threshold_magnitude`].
    trait ThresholdMagnitude;
    static THRESHOLD: Table<ElementType, Map<MagnitudeTerms>> {
        [Complex<i16>] => Map::new(catalog::ThresholdMagnitude::<i16>::KERNEL, integer_rows);
        [Complex<f32>] => Map::new(catalog::ThresholdMagnitude::<f32>::KERNEL, float_rows::<f32>);
        [Complex<f64>] => Map::new(catalog::ThresholdMagnitude::<f64>::KERNEL, float_rows::<f64>);
    }
}

/// Copies `src` to `dst`, and changes each element whose magnitude is on one side of a level. It becomes `value`, or
/// without one the nearest number that has its direction and the level's magnitude. 0 has no direction, and then stays.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a level that is negative or NaN.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let mut dst = [Complex { re: 30_i16, im: -40 }, Complex { re: 1, im: 2 }];
/// let settings = ops::ThresholdMagnitudeSettings { level: 5.0, side: ops::Side::Above };
/// ops::threshold_magnitude(InPlace, ViewMut::<_, C1>::from_row(&mut dst)?, None, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [Complex { re: 3, im: -4 }, Complex { re: 1, im: 2 }]);
/// # Ok::<(), Error>(())
/// ```
pub fn threshold_magnitude<T: ThresholdMagnitude, L: Layout>(
    src: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    value: Option<T>,
    settings: ThresholdMagnitudeSettings,
    stream: Stream,
) -> Result<()> {
    threshold_magnitude_any(src.to_any(), dst.into(), value.map(|value| AnyValues::new(&[value])), settings, stream)
}

/// [`threshold_magnitude`] for types that are known at run time.
pub fn threshold_magnitude_any(
    src: AnySource<'_>,
    dst: AnyViewMut<'_>,
    value: Option<AnyValues>,
    ThresholdMagnitudeSettings { level, side }: ThresholdMagnitudeSettings,
    stream: Stream,
) -> Result<()> {
    let (pixel, above, square) = (dst.pixel(), side == Side::Above, level * level);
    let map = THRESHOLD.get(pixel.element)?;
    require(level >= 0.0, "the level", "0 or more")?;
    let squared_level = (square as u32).saturating_add((!above && f64::from(square as u32) < square).into());
    let terms = MagnitudeTerms { level, narrow_level: level as f32, squared_level, above, replaces: value.is_some() };
    let value = value.map_or(Ok(AnyValues::new(&[0_u8])), |value| value.of_type(pixel.element, 1))?;
    Step::new(map.with(terms), pixel, &[Input::uniform(&value)]).run(src, dst, stream)
}

#[inline(always)]
fn choose<T: Copy>(is_beyond: bool, beyond: Complex<T>, within: Complex<T>) -> Complex<T> {
    Complex { re: if is_beyond { beyond.re } else { within.re }, im: if is_beyond { beyond.im } else { within.im } }
}

#[inline(always)]
fn with_magnitude<T: Real>(z: Complex<T>, level: T) -> Complex<T> {
    let inverse = T::from_f64(1.0) / norm(z).greater(T::from_f64(1e-35)).sqrt();
    each(z, |part| part * inverse * level)
}

fn integer_rows(rows: Rows<'_>, MagnitudeTerms { narrow_level, squared_level, above, replaces, .. }: MagnitudeTerms) {
    let is_beyond = move |z: Complex<i16>| {
        let squares = each(z, |part| (i32::from(part) * i32::from(part)) as u32);
        if above { squares.re + squares.im > squared_level } else { squares.re + squares.im < squared_level }
    };
    if replaces {
        return rows.apply(
            #[inline(always)]
            move |z, value| choose(is_beyond(z), value, z),
        );
    }
    rows.apply(
        #[inline(always)]
        move |z| choose(is_beyond(z), each(with_magnitude(each(z, f32::from), narrow_level), i16::from_f32), z),
    );
}

fn float_rows<T: Real>(rows: Rows<'_>, MagnitudeTerms { level, above, replaces, .. }: MagnitudeTerms)
where
    Complex<T>: Element,
{
    /// The element brought near 1, and whether it is beyond the level.
    #[inline(always)]
    fn compared<T: Real>(z: Complex<T>, level: T, above: bool) -> (Complex<T>, bool) {
        let [down, _] = z.re.abs().greater(z.im.abs()).balance();
        let (z, level) = (each(z, |part| part * down * down), level * down * down);
        (z, if above { norm(z) > level * level } else { norm(z) < level * level })
    }
    let level = T::from_f64(level);
    if replaces {
        return rows.apply(
            #[inline(always)]
            move |z, value| choose(compared(z, level, above).1, value, z),
        );
    }
    rows.apply(
        #[inline(always)]
        move |z| {
            let (balanced, is_beyond) = compared(z, level, above);
            choose(is_beyond, with_magnitude(balanced, level), z)
        },
    );
}
