//! Structural similarity at one or several scales. Twin of `similarity.cuh`.

mod call;
mod cpu;
mod gpu;
mod params;
mod scales;
mod shrink;
#[cfg(test)]
mod tests;
mod tile;

use oxpp_base::{
    AnyView, AnyViewMut, Error, Layout, LayoutType, Location, Plane, Result, Scratch, Size, Stream, Temporaries, View,
    require,
};

use self::call::SimilarityCall;
pub use self::params::*;
use self::scales::Scale;
pub use self::scales::{SimilarityMethod, SimilaritySettings};
use crate::pairs::Pairs;
use crate::selection::Results;

/// The [`Scratch`] memory that [`similarity`] works in, on either device, for images of this size and layout. A batch
/// needs as much for each pair.
pub fn similarity_scratch_bytes(size: Size, layout: LayoutType, settings: SimilaritySettings) -> usize {
    pair_bytes(size, layout, settings).saturating_add(Scratch::ALIGNMENT)
}

/// Twin of the kernels' `SsimScale`.
fn pair_bytes(size: Size, layout: LayoutType, settings: SimilaritySettings) -> usize {
    let channels = layout.channels();
    let bytes =
        |scale: Scale| scale.image_bytes(channels).saturating_mul(2).saturating_add(gpu::sums_bytes(&scale, channels));
    let limited = Size::new(size.width.min(Plane::LIMIT), size.height.min(Plane::LIMIT));
    settings.scales(limited).map(bytes).fold(0, usize::saturating_add)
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
    similarity_batch_any(Pairs::stacked(a, b, 1)?, results, settings, scratch, stream)
}

/// [`similarity`] of each of `count` pairs, which lie one below the other in `a` and `b`. Each pair's results follow
/// those of the one before. The GPU's launches do not depend on `count`.
///
/// # Errors
/// Those of [`similarity`], and [`Setting`](Error::Setting) unless `count` divides the height.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let size = Size::new(2, 2);
/// let (a, b) = (View::<u8, C1>::from_slice(&[100; 4], size)?, View::from_slice(&[100, 100, 50, 50], size)?);
/// let (mut scores, settings) = ([0.0; 2], Default::default());
/// statistics::similarity_batch(a, b, 2, ViewMut::from_row(&mut scores)?, settings, Scratch::NONE, Stream::DEFAULT)?;
/// assert!(scores[0] == 1.0 && (scores[1] - 0.8).abs() < 1e-3);
/// # Ok::<(), Error>(())
/// ```
pub fn similarity_batch<L: Layout>(
    a: View<'_, u8, L>,
    b: View<'_, u8, L>,
    count: usize,
    results: Results<'_, f32>,
    settings: SimilaritySettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    similarity_batch_any(Pairs::stacked(a.into(), b.into(), count)?, results.into(), settings, scratch, stream)
}

/// [`similarity_batch`] for any [`Pairs`]. Those with their own sizes cannot shrink first.
pub fn similarity_batch_any(
    pairs: Pairs<'_>,
    results: AnyViewMut<'_>,
    settings: SimilaritySettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let may_shrink = settings.method == SimilarityMethod::Single && !pairs.has_own_sizes();
    require(may_shrink || !settings.shrinks_first, "shrinks_first", "false for several scales or sizes")?;
    let (mut results, layout) = (pairs.results(results, &scratch)?, pairs.layout());
    if pairs.is_empty() {
        return Ok(());
    }
    let check_sides = |size: Size| {
        if size.width.min(size.height) < settings.method.shortest_side() { Err(Error::OutOfBounds) } else { Ok(()) }
    };
    check_sides(pairs.size())?;
    let (bytes, mut temporaries) = (pair_bytes(pairs.size(), layout, settings), Temporaries::new(stream));
    let block = pairs.take_scratch(bytes, scratch, &mut temporaries)?;
    if pairs.location() == Location::Device {
        // SAFETY: the size and the settings were checked, and the results and the scratch memory are with the images.
        return unsafe {
            gpu::run(pairs.for_kernels(block, bytes), pairs.count(), settings, results.address(), stream)
        };
    }
    let block = block.expose_provenance();
    pairs.score_on_cpu(&mut results, cpu::PIXEL_COST * layout.channels(), stream, &|index, pair| {
        check_sides(pair.walk.size())?;
        let (address, bytes) = pair.buffer.unwrap_or((block + index * bytes, bytes));
        // SAFETY: it is the buffer that the batch lists for this pair, or this pair's part of what was taken.
        let scratch = unsafe { Scratch::from_raw_parts(std::ptr::with_exposed_provenance_mut(address), bytes) }?;
        Ok(cpu::run(&mut SimilarityCall::new(&pair.walk, settings, scratch)?, layout.written()))
    })
}
