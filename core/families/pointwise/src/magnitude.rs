//! The magnitudes of complex elements.

use oxpp_base::{AnyView, AnyViewMut, Complex, ElementType, Layout, Result, Stream, View, ViewMut};
use oxpp_loops::map::Map;

use crate::catalog;
use crate::complex::norm;

static MAGNITUDE: Map = Map::new(catalog::Magnitude::<f32>::KERNEL, |rows, ()| rows.apply(|z| norm::<f32>(z).sqrt()));
static MAGNITUDE_SQR: Map = Map::new(catalog::MagnitudeSqr::<f32>::KERNEL, |rows, ()| rows.apply(norm::<f32>));

/// Writes `sqrt(re² + im²)` of each element of `src` to `dst`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = ([Complex { re: 3.0, im: -4.0 }], [0.0]);
/// ops::magnitude::<C1>(View::from_row(&src)?, ViewMut::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [5.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn magnitude<L: Layout>(src: View<'_, Complex<f32>, L>, dst: ViewMut<'_, f32, L>, stream: Stream) -> Result<()> {
    magnitude_any(src.into(), dst.into(), stream)
}

/// [`magnitude`] for types that are known at run time.
pub fn magnitude_any(src: AnyView<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    run(&MAGNITUDE, src, dst, stream)
}

/// Writes `re² + im²` of each element of `src` to `dst`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut dst) = ([Complex { re: 3.0, im: -4.0 }], [0.0]);
/// ops::magnitude_sqr::<C1>(View::from_row(&src)?, ViewMut::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [25.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn magnitude_sqr<L: Layout>(
    src: View<'_, Complex<f32>, L>,
    dst: ViewMut<'_, f32, L>,
    stream: Stream,
) -> Result<()> {
    magnitude_sqr_any(src.into(), dst.into(), stream)
}

/// [`magnitude_sqr`] for types that are known at run time.
pub fn magnitude_sqr_any(src: AnyView<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    run(&MAGNITUDE_SQR, src, dst, stream)
}

fn run(map: &'static Map, src: AnyView<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    let [from, to] = [ElementType::ComplexF32, ElementType::F32].map(|element| src.pixel().with_element(element));
    map.with(()).run(&[src.of_type(from)?.into()], dst.of_type(to)?, stream)
}
