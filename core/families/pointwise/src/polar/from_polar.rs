//! Vectors from their magnitudes and angles.

use oxpp_base::{
    AnyValues, AnyView, AnyViewMut, Complex, ElementType, Error, Layout, LayoutType, Result, Stream, Table, View,
    ViewMut, require, type_table,
};
use oxpp_loops::map::{Input, Map};

use super::PolarToCartSettings;
use super::sine::Unit;
use crate::catalog;

/// One type's operations. The first of each pair writes planes, and the second complex elements.
struct Maps {
    complex: ElementType,
    of_planes: [Map<PolarToCartSettings>; 2],
    of_complex: [Map<PolarToCartSettings>; 2],
}

macro_rules! map {
    ($kernel:ident, $apply:ident, |$($input:ident: $type:ty),*| $($argument:expr),*) => {
        Map::new(catalog::$kernel::<T>::KERNEL, |rows, settings| {
            let unit = Unit::<T>::new(settings.degrees);
            rows.$apply(#[inline(always)] move |$($input: $type),*| unit.vector($($argument),*));
        })
    };
}

type_table! {
    /// The element types of [`polar_to_cart`].
    trait PolarToCart;
    static POLAR_TO_CART: Table<ElementType, Maps> {
        [f32, f64] => Maps {
            complex: <Complex<T> as oxpp_base::Element>::TYPE,
            of_planes: [
                map!(PlanesToCartPlanes, apply_to_planes, |length: T, angle: T| length, angle),
                map!(PlanesToCartPairs, apply, |length: T, angle: T| length, angle),
            ],
            of_complex: [
                map!(PairsToCartPlanes, apply_to_planes, |pair: Complex<T>| pair.re, pair.im),
                map!(PairsToCartPairs, apply, |pair: Complex<T>| pair.re, pair.im),
            ],
        };
    }
}

/// Writes `magnitude * cos(angle)` to `x` and `magnitude * sin(angle)` to `y`. Without `magnitudes`, each is 1.
///
/// Up to 100,000 radians, a result is within twice the type's epsilon times its magnitude. Right angles in degrees
/// are exact.
///
/// # Errors
/// [`Error::SizeMismatch`] if the images differ in size, and [`Error::Setting`] for a layout that keeps its alpha.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (angles, mut x, mut y) = (View::<f32, C1>::from_row(&[90.0, 180.0])?, [9.0; 2], [9.0; 2]);
/// let (across, down) = (ViewMut::from_row(&mut x)?, ViewMut::from_row(&mut y)?);
/// ops::polar_to_cart(None, angles, across, down, ops::PolarToCartSettings { degrees: true }, Stream::DEFAULT)?;
/// assert_eq!((x, y), ([0.0, -1.0], [1.0, 0.0]));
/// # Ok::<(), Error>(())
/// ```
pub fn polar_to_cart<T: PolarToCart, L: Layout>(
    magnitudes: Option<View<'_, T, L>>,
    angles: View<'_, T, L>,
    x: ViewMut<'_, T, L>,
    y: ViewMut<'_, T, L>,
    settings: PolarToCartSettings,
    stream: Stream,
) -> Result<()> {
    polar_to_cart_any(magnitudes.map(Into::into), Some(angles.into()), x.into(), Some(y.into()), settings, stream)
}

/// [`polar_to_cart`] for types that are known at run time. Either pair may be one complex image: `magnitudes` without
/// `angles`, or `x` without `y`.
pub fn polar_to_cart_any(
    magnitudes: Option<AnyView<'_>>,
    angles: Option<AnyView<'_>>,
    mut x: AnyViewMut<'_>,
    y: Option<AnyViewMut<'_>>,
    settings: PolarToCartSettings,
    stream: Stream,
) -> Result<()> {
    let element = match x.pixel().element {
        ElementType::ComplexF32 => ElementType::F32,
        ElementType::ComplexF64 => ElementType::F64,
        other => other,
    };
    let (maps, real) = (POLAR_TO_CART.get(element)?, x.pixel().with_element(element));
    let complex = real.with_element(maps.complex);
    let ([to_planes, to_complex], inputs): (_, &[Input<'_>]) = match (magnitudes, angles) {
        (Some(lengths), Some(angles)) => {
            (&maps.of_planes, &[lengths.of_type(real)?.into(), angles.of_type(real)?.into()])
        }
        (None, Some(angles)) => {
            (&maps.of_planes, &[Input::uniform(&AnyValues::nearest(element, &[1.0])), angles.of_type(real)?.into()])
        }
        (Some(both), None) => (&maps.of_complex, &[both.of_type(complex)?.into()]),
        (None, None) => return Err(Error::Setting { name: "the angles", rule: "given" }),
    };
    require(real.layout != LayoutType::AC4, "the layout", "one without alpha")?;
    let Some(mut y) = y else { return to_complex.with(settings).run(inputs, x.of_type(complex)?, stream) };
    let mut planes = [x.reborrow().of_type(real)?, y.reborrow().of_type(real)?];
    to_planes.with(settings).run_to_planes(inputs, &mut planes, stream)
}
