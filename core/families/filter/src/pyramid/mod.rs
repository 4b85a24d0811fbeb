//! The layers of a Gaussian pyramid.

mod cpu;
mod gpu;
mod params;
mod terms;
#[cfg(test)]
mod tests;

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyView, AnyViewMut, BorderFill, C1, ElementType, Error, Layout, PixelType, Result, Stream, Table, View, ViewMut,
    require, settings, type_table,
};
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, Weights, Window, WindowFilter};

pub use self::params::*;
use crate::catalog;
use crate::rounding::rounder;
use crate::taps::row_length;

settings! {
    /// The settings of a step in a pyramid.
    struct PyramidSettings {
        /// How many times larger one layer is than the other, along each axis. It is from 1 to 256.
        rate: f32 = 2.0,
        /// Whether the new layer is the larger one.
        enlarges: bool = false,
        /// What stands outside the source.
        border: BorderFill = BorderFill::REPLICATE,
        /// Whether integer results drop their fraction. Otherwise they are rounded to the nearest.
        truncates: bool = false,
    }
}

type_table! {
    /// The element types of [`pyramid_layer`].
    trait Pyramid: Scalar;
    static PYRAMID: Table<ElementType, WindowFilter<PyramidTerms>> {
        [u8, u16, f32] => WindowFilter::new::<T, T>(
            |launch, terms| {
                let kernels = gpu::Kernels {
                    tiles: catalog::PyramidTiles::<T>::KERNEL,
                    few_taps: catalog::Pyramid::<T, PYRAMID_FEW_TAPS>::KERNEL,
                    any: catalog::Pyramid::<T, PYRAMID_TAPS>::KERNEL,
                };
                kernels.launch(launch, terms)
            },
            cpu::layer::<T>,
        );
    }
}

/// Makes the next layer of `src`, with the first row of `taps` on both axes: an odd number up to 127, centred, with the
/// first weighing the first pixel. They must be where [`Taps`](crate::Taps) may be.
///
/// A smaller layer is the filtered source, sampled linearly at `x * rate`. In a larger one, source pixel `i` lies at
/// output `i * rate`, and each output weighs those around it by the taps at their distances, scaled to the taps' sum.
/// Taps are joined by lines, and spread out if they would not reach the next pixel.
///
/// # Errors
/// [`TapCount`](Error::TapCount) for another number of taps. [`Setting`](Error::Setting) for a bad rate or an unbounded
/// source.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[0, 8, 16, 24])?, [0; 2]);
/// let taps = View::from_row(&[0.25, 0.5, 0.25])?;
/// ops::pyramid_layer(src, ViewMut::from_row(&mut dst)?, taps, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [2, 16]);
/// # Ok::<(), Error>(())
/// ```
pub fn pyramid_layer<'a, T: Pyramid, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    taps: View<'_, f32, C1>,
    settings: PyramidSettings,
    stream: Stream,
) -> Result<()> {
    pyramid_layer_any(src.into().into(), dst.into(), taps.into(), settings, stream)
}

/// [`pyramid_layer`] for types that are known at run time.
pub fn pyramid_layer_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    taps: AnyView<'_>,
    settings: PyramidSettings,
    stream: Stream,
) -> Result<()> {
    let (element, PyramidSettings { rate, enlarges, border, truncates }) = (src.pixel().element, settings);
    let (filter, count) = (PYRAMID.get(element)?, row_length(taps.of_type(PixelType::of::<f32, C1>())?));
    if count > PYRAMID_TAPS as usize || count.is_multiple_of(2) {
        return Err(Error::TapCount { count, rule: "an odd number up to 127" });
    }
    require((1.0..=256.0).contains(&rate), "the rate", "from 1 to 256")?;
    let (size, offset) = (dst.size(), src.offset());
    require(!src.is_unbounded() || size.is_empty(), "a pyramid's source", "bordered")?;
    let reach = size.width.max(size.height) as f64 * f64::from(rate) + offset.x.max(offset.y) as f64;
    if !enlarges && reach > f64::from(i32::MAX - 8192) {
        return Err(Error::TooLarge);
    }
    // Weights that are derived from the taps are rounded, which must not take a flat image to the level below.
    let is_lifted = truncates && element.is_integer() && (enlarges || rate.fract() != 0.0);
    let scale = if is_lifted { 1.0 + 8.0 * f32::EPSILON } else { 1.0 };
    let call = CheckedCall::new(src, dst, Window::square(count), border)?.reading_anywhere();
    let terms = PyramidTerms { rate, enlarges, scale, rounder: rounder(truncates) };
    filter.run(call.with_taps([Some(Weights::new(taps, count, false)?), None]), terms, stream)
}
