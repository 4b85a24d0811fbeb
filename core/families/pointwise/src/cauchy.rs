//! Cauchy's robust error function, and its derivatives.

use oxpp_base::numeric::elementary::NaturalLog;
use oxpp_base::{AnySource, AnyViewMut, ElementType, Layout, Result, Source, Stream, ViewMut, require, settings};
use oxpp_loops::map::{Map, Rows};

use crate::catalog;
use crate::operand::source;
use crate::real::Real;

settings! {
    /// The choices of cauchy and cauchy_derivatives.
    struct CauchySettings {
        /// The error `c`, beyond which errors count less and less. It must not be 0.
        width: f32 = 1.0,
    }
}

static CAUCHY: Map<CauchySettings> = Map::new(catalog::Cauchy::<f32>::KERNEL, cauchy_rows);
static SLOPE: Map<CauchySettings> = Map::new(catalog::CauchySlope::<f32>::KERNEL, |rows, settings| {
    rows.apply(
        #[inline(always)]
        move |x| derivatives(x, settings.width)[0],
    );
});
static BOTH: Map<CauchySettings> = Map::new(catalog::CauchyDerivatives::<f32>::KERNEL, |rows, settings| {
    rows.apply_to_planes(
        #[inline(always)]
        move |x| derivatives(x, settings.width),
    );
});

/// Writes `ln(1 + (x / c)^2) / 2` of each element `x` of `src` to `dst`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a width of 0.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let mut dst = [0.0, 1.0];
/// ops::cauchy::<C1>(InPlace, ViewMut::from_row(&mut dst)?, ops::CauchySettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!(dst, [0.0, std::f32::consts::LN_2 / 2.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn cauchy<L: Layout>(
    src: impl Source<f32, L>,
    dst: ViewMut<'_, f32, L>,
    settings: CauchySettings,
    stream: Stream,
) -> Result<()> {
    cauchy_any(src.to_any(), dst.into(), settings, stream)
}

/// [`cauchy`] for types that are known at run time.
pub fn cauchy_any(src: AnySource<'_>, dst: AnyViewMut<'_>, settings: CauchySettings, stream: Stream) -> Result<()> {
    let dst = checked(dst, settings)?;
    CAUCHY.with(settings).run(&[source(src, &dst)?], dst, stream)
}

/// Writes the first derivative of [`cauchy`], which is `x / (c^2 + x^2)`, to `first`, and the second to `second`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
/// [`Setting`](oxpp_base::Error::Setting) for a width of 0, or for both derivatives of a layout that keeps its alpha.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (src, mut first, mut second) = (View::<f32, C1>::from_row(&[0.0, 1.0])?, [0.0; 2], [0.0; 2]);
/// let (slopes, bends) = (ViewMut::from_row(&mut first)?, ViewMut::from_row(&mut second)?);
/// ops::cauchy_derivatives(src, slopes, Some(bends), ops::CauchySettings::DEFAULT, Stream::DEFAULT)?;
/// assert_eq!((first, second), ([0.0, 0.5], [1.0, 0.0]));
/// # Ok::<(), Error>(())
/// ```
pub fn cauchy_derivatives<L: Layout>(
    src: impl Source<f32, L>,
    first: ViewMut<'_, f32, L>,
    second: Option<ViewMut<'_, f32, L>>,
    settings: CauchySettings,
    stream: Stream,
) -> Result<()> {
    cauchy_derivatives_any(src.to_any(), first.into(), second.map(Into::into), settings, stream)
}

/// [`cauchy_derivatives`] for types that are known at run time.
pub fn cauchy_derivatives_any(
    src: AnySource<'_>,
    first: AnyViewMut<'_>,
    second: Option<AnyViewMut<'_>>,
    settings: CauchySettings,
    stream: Stream,
) -> Result<()> {
    let mut first = checked(first, settings)?;
    let (inputs, pixel) = ([source(src, &first)?], first.pixel());
    let Some(mut second) = second else { return SLOPE.with(settings).run(&inputs, first, stream) };
    require(!pixel.layout.keeps_alpha(), "the layout", "one without alpha, for both derivatives")?;
    BOTH.with(settings).run_to_planes(&inputs, &mut [first.reborrow(), second.reborrow().of_type(pixel)?], stream)
}

fn checked(dst: AnyViewMut<'_>, settings: CauchySettings) -> Result<AnyViewMut<'_>> {
    require(settings.width != 0.0, "the width", "other than 0")?;
    let floats = dst.pixel().with_element(ElementType::F32);
    dst.of_type(floats)
}

fn cauchy_rows(rows: Rows<'_>, CauchySettings { width }: CauchySettings) {
    /// Beyond this, 1 adds nothing to the square, which might overflow.
    const LARGE: f32 = 1e9;
    let ratio = move |x: f32| (x / width).abs();
    rows.apply_wide_to::<f32, f32, NaturalLog>(
        #[inline(always)]
        move |x| if ratio(x) > LARGE { ratio(x) } else { 1.0 + ratio(x) * ratio(x) },
        #[inline(always)]
        move |x, log| {
            // What the sum dropped of a small square, times the logarithm's slope there.
            let (square, sum) = (ratio(x) * ratio(x), 1.0 + ratio(x) * ratio(x));
            let dropped = if sum < 2.0 { (square - (sum - 1.0)) * (2.0 - sum) } else { 0.0 };
            if ratio(x) > LARGE { log } else { 0.5 * (log + dropped) }
        },
    );
}

#[inline(always)]
fn derivatives(x: f32, width: f32) -> [f32; 2] {
    let [down, _] = x.abs().greater(width.abs()).balance();
    let (x, width) = (x * down * down, width * down * down);
    let inverse = 1.0 / x.mul_add(x, width * width) * down * down;
    [x * inverse, (width - x) * (width + x) * inverse * inverse]
}
