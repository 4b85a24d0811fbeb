//! Structural similarity at one or several scales. Twin of `similarity.cuh`.

mod call;
mod cpu;
mod gpu;
mod params;
mod scales;
#[cfg(test)]
mod tests;

use oxpp_base::{
    AnyView, AnyViewMut, ElementType, Error, Layout, LayoutType, Location, Plane, Result, Scratch, Size, Stream, View,
    require,
};
use oxpp_loops::reduce::ReduceCall;

use self::call::SimilarityCall;
pub use self::params::*;
use self::scales::Scale;
pub use self::scales::{SimilarityMethod, SimilaritySettings};
use crate::selection::Results;

/// The [`Scratch`] memory that [`similarity`] works in, on either device, for images of this size and layout.
pub fn similarity_scratch_bytes(size: Size, layout: LayoutType, settings: SimilaritySettings) -> usize {
    let channels = layout.channels();
    let bytes =
        |scale: Scale| scale.image_bytes(channels).saturating_mul(2).saturating_add(gpu::sums_bytes(&scale, channels));
    let limited = Size::new(size.width.min(Plane::LIMIT), size.height.min(Plane::LIMIT));
    settings.scales(limited).map(bytes).fold(Scratch::ALIGNMENT, usize::saturating_add)
}

/// Writes the structural similarity of each channel of `a` and `b` to `results`. That of equal images is 1.
///
/// The window is an 11 x 11 Gaussian with a deviation of 1.5. The call works in [`similarity_scratch_bytes`] of
/// `scratch`, which it allocates if it is given [`Scratch::NONE`].
///
/// # Errors
/// [`OutOfBounds`](Error::OutOfBounds) if a side is shorter than the method's
/// [`shortest_side`](SimilarityMethod::shortest_side), [`Setting`](Error::Setting) if several scales are to shrink
/// first, and [those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (a, b, mut score) = (View::<u8, C1>::from_row(&[100; 9])?, View::from_row(&[50; 9])?, [0.0]);
/// statistics::similarity(a, b, ViewMut::from_row(&mut score)?, Default::default(), Scratch::NONE, Stream::DEFAULT)?;
/// assert!((score[0] - 0.8).abs() < 1e-3);
/// # Ok::<(), Error>(())
/// ```
pub fn similarity<L: Layout>(
    a: View<'_, u8, L>,
    b: View<'_, u8, L>,
    results: Results<'_, f32>,
    settings: SimilaritySettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    similarity_any(a.into(), b.into(), results.into(), settings, scratch, stream)
}

/// [`similarity`] for types that are known at run time.
pub fn similarity_any(
    a: AnyView<'_>,
    b: AnyView<'_>,
    results: AnyViewMut<'_>,
    settings: SimilaritySettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    if a.pixel().element != ElementType::U8 {
        return Err(Error::unsupported(&a.pixel().element));
    }
    let is_single = settings.method == SimilarityMethod::Single;
    require(is_single || !settings.shrinks_first, "shrinks_first", "false for several scales")?;
    let (images, size, mut scratch) = (ReduceCall::new([a, b], None, None)?, a.size(), scratch);
    let (mut results, count) = (images.results(Some(results), ElementType::F32)?, images.channels().len());
    if size.is_empty() {
        return Ok(());
    }
    if size.width.min(size.height) < settings.method.shortest_side() {
        return Err(Error::OutOfBounds);
    }
    let mut call = SimilarityCall::new(images.walk(), settings, &mut scratch, stream)?;
    match a.location() {
        Location::Host => oxpp_base::cpu::run(stream, || results.fill(cpu::run(&mut call, count))),
        // SAFETY: the results are `count` `f32`s, and like the scratch memory they were checked to be with the images.
        Location::Device => unsafe { gpu::run(&mut call, results.address(), count, scratch, stream) },
    }
}
