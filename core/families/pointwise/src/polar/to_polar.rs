//! Magnitudes and angles of vectors.

use std::f32::consts::TAU;

use oxpp_base::numeric::angle::angle;
use oxpp_base::{
    AnyView, AnyViewMut, Complex, ElementType, Layout, LayoutType, Result, Stream, View, ViewMut, require,
};
use oxpp_loops::map::{Input, Map};

use super::{CartToPolarSettings, PolarTerms};
use crate::catalog;
use crate::complex::norm;

/// One kind of source's operations, by what they write.
struct Outputs {
    single: Map<PolarTerms>,
    planes: Map<PolarTerms>,
    complex: Map<PolarTerms>,
}

macro_rules! outputs {
    ($single:ident, $planes:ident, $complex:ident: |$($input:ident: $type:ty),*| $z:expr) => {
        Outputs {
            single: Map::new(catalog::$single::<f32>::KERNEL, |rows, terms| match (terms.is_angle, terms.squares_magnitudes) {
                (true, _) => rows.apply(#[inline(always)] move |$($input: $type),*| direction($z, terms)),
                (_, true) => rows.apply(#[inline(always)] |$($input: $type),*| norm($z)),
                _ => rows.apply(#[inline(always)] |$($input: $type),*| norm($z).sqrt()),
            }),
            planes: Map::new(catalog::$planes::<f32>::KERNEL, |rows, terms| {
                rows.apply_to_planes(#[inline(always)] move |$($input: $type),*| polar($z, terms));
            }),
            complex: Map::new(catalog::$complex::<f32>::KERNEL, |rows, terms| {
                rows.apply(#[inline(always)] move |$($input: $type),*| polar($z, terms));
            }),
        }
    };
}

static OF_PLANES: Outputs =
    outputs!(PlanesToPolarPart, PlanesToPolarPlanes, PlanesToPolarPairs: |re: f32, im: f32| Complex { re, im });
static OF_COMPLEX: Outputs = outputs!(PairsToPolarPart, PairsToPolarPlanes, PairsToPolarPairs: |z: Complex<f32>| z);

/// Writes `sqrt(x² + y²)` to `magnitudes` and `atan2(y, x)` to `angles`. An angle is within 1e-6 radians, and is 0 for a
/// vector of zeros.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for no output, or for both of a layout that keeps its alpha.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (x, y, mut magnitude, mut angle) = (View::<f32, C1>::from_row(&[0.0])?, View::from_row(&[2.0])?, [0.0], [0.0]);
/// let (magnitudes, angles) = (ViewMut::from_row(&mut magnitude)?, ViewMut::from_row(&mut angle)?);
/// let settings = ops::CartToPolarSettings { degrees: true, ..Default::default() };
/// ops::cart_to_polar(x, y, Some(magnitudes), Some(angles), settings, Stream::DEFAULT)?;
/// assert_eq!((magnitude, angle), ([2.0], [90.0]));
/// # Ok::<(), Error>(())
/// ```
pub fn cart_to_polar<L: Layout>(
    x: View<'_, f32, L>,
    y: View<'_, f32, L>,
    magnitudes: Option<ViewMut<'_, f32, L>>,
    angles: Option<ViewMut<'_, f32, L>>,
    settings: CartToPolarSettings,
    stream: Stream,
) -> Result<()> {
    cart_to_polar_any(x.into(), Some(y.into()), magnitudes.map(Into::into), angles.map(Into::into), settings, stream)
}

/// [`cart_to_polar`] for types that are known at run time. Either pair may be one complex image: `x` without `y`, or
/// `magnitudes` without `angles`.
pub fn cart_to_polar_any(
    x: AnyView<'_>,
    y: Option<AnyView<'_>>,
    magnitudes: Option<AnyViewMut<'_>>,
    angles: Option<AnyViewMut<'_>>,
    settings: CartToPolarSettings,
    stream: Stream,
) -> Result<()> {
    let [real, complex] = [ElementType::F32, ElementType::ComplexF32].map(|element| x.pixel().with_element(element));
    let (maps, inputs): (_, &[Input<'_>]) = match y {
        Some(y) => (&OF_PLANES, &[x.of_type(real)?.into(), y.of_type(real)?.into()]),
        None => (&OF_COMPLEX, &[x.of_type(complex)?.into()]),
    };
    let (unit, turn) = if settings.degrees { (1.0_f32.to_degrees(), 360.0) } else { (1.0, TAU) };
    let terms = PolarTerms {
        unit,
        turn: if settings.positive_angles { turn } else { 0.0 },
        squares_magnitudes: settings.squares_magnitudes,
        is_angle: magnitudes.is_none(),
    };
    match (magnitudes, angles) {
        (Some(mut magnitudes), Some(mut angles)) => {
            require(real.layout != LayoutType::AC4, "the layout", "one without alpha, for two outputs")?;
            let mut planes = [magnitudes.reborrow().of_type(real)?, angles.reborrow().of_type(real)?];
            maps.planes.with(terms).run_to_planes(inputs, &mut planes, stream)
        }
        (Some(both), None) if both.pixel() == complex => maps.complex.with(terms).run(inputs, both, stream),
        (Some(magnitudes), None) => maps.single.with(terms).run(inputs, magnitudes.of_type(real)?, stream),
        (None, Some(angles)) => maps.single.with(terms).run(inputs, angles.of_type(real)?, stream),
        (None, None) => require(false, "the magnitudes or the angles", "given"),
    }
}

#[inline(always)]
fn direction(z: Complex<f32>, terms: PolarTerms) -> f32 {
    // It does not wait for the angle, whose chain of steps is long enough.
    let offset = if z.im < 0.0 { terms.turn } else { 0.0 };
    angle(z.re, z.im).mul_add(terms.unit, if z.im.is_nan() { z.im } else { offset })
}

#[inline(always)]
fn polar(z: Complex<f32>, terms: PolarTerms) -> [f32; 2] {
    [if terms.squares_magnitudes { norm(z) } else { norm(z).sqrt() }, direction(z, terms)]
}
