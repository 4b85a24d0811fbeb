//! Warps, rotations and remapping.

mod border;
mod cpu;
mod gpu;
mod listed;
mod maps;
mod packed;
mod params;
mod positions;
mod quad;
mod sampler;
mod sampling;
mod settings;
mod taps;
#[cfg(test)]
mod tests;
mod transform;
mod warper;

pub use listed::WarpKind;
pub use maps::{WarpMapsParams, warp_maps, warp_maps_any};
use oxpp_base::{AnyView, C1, Layout, Result, Stream, View};
use oxpp_loops::sample::{AnyPairs, Pairs};
pub use params::*;
pub use quad::Quad;
use sampling::Sampling;
pub use settings::*;
pub use transform::Transform;
pub use warper::{Remap, Warp};

/// Samples each output of `images` at the source position that `backward` takes its place to.
///
/// # Errors
/// [`Setting`](oxpp_base::Error::Setting) for a filter that only resizes have, or a margin outside 0 to 1.
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let mut dst = [9; 3];
/// let images = ops::Pairs::new(View::<u8, C1>::from_row(&[10, 20, 40])?, ViewMut::from_row(&mut dst)?)?;
/// let backward = ops::Transform::affine([[1.0, 0.0, 0.75], [0.0, 1.0, 0.0]]);
/// ops::warp(images, &backward, ops::WarpSettings::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [18, 35, 9]);
/// # Ok::<(), Error>(())
/// ```
pub fn warp<T: Warp, L: Layout>(
    images: Pairs<'_, T, L>,
    backward: &Transform,
    settings: WarpSettings,
    stream: Stream,
) -> Result<()> {
    warp_any(images.into(), backward, settings, stream)
}

/// [`warp`] for types that are known at run time.
pub fn warp_any(images: AnyPairs<'_>, backward: &Transform, settings: WarpSettings, stream: Stream) -> Result<()> {
    Sampling::new(images, settings)?.by_matrix(backward, [0.0; 2], stream)
}

/// As [`warp`], but each source has a border, and every output is written. A position that is NaN lies far before
/// the source.
///
/// # Errors
/// As for [`warp`]. [`Empty`](oxpp_base::Error::Empty) if only the source is empty, and
/// [`TooLarge`](oxpp_base::Error::TooLarge) if one of its sides exceeds 2^29.
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let mut dst = [9; 4];
/// let images = ops::Pairs::new(View::<u8, C1>::from_row(&[10, 20, 40])?, ViewMut::from_row(&mut dst)?)?;
/// let backward = ops::Transform::affine([[1.0, 0.0, 0.5], [0.0, 1.0, 0.0]]);
/// ops::warp_bordered(images, &backward, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [15, 30, 20, 0]);
/// # Ok::<(), Error>(())
/// ```
pub fn warp_bordered<T: Warp, L: Layout>(
    images: Pairs<'_, T, L>,
    backward: &Transform,
    settings: WarpBorderedSettings,
    stream: Stream,
) -> Result<()> {
    warp_bordered_any(images.into(), backward, settings, stream)
}

/// [`warp_bordered`] for types that are known at run time.
pub fn warp_bordered_any(
    images: AnyPairs<'_>,
    backward: &Transform,
    settings: WarpBorderedSettings,
    stream: Stream,
) -> Result<()> {
    Sampling::bordered(images, settings)?.by_matrix(backward, [0.0; 2], stream)
}

/// As [`warp`], but only for positions that are also within a convex `quad` in the source.
///
/// # Errors
/// As for [`warp`].
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let mut dst = [9; 3];
/// let images = ops::Pairs::new(View::<u8, C1>::from_row(&[10, 20, 40])?, ViewMut::from_row(&mut dst)?)?;
/// let quad = ops::Quad([[1.0, -1.0], [5.0, -1.0], [5.0, 1.0], [1.0, 1.0]]);
/// ops::warp_quad(images, &quad, &ops::Transform::rotation(0.0, [0.0; 2]), Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [9, 20, 40]);
/// # Ok::<(), Error>(())
/// ```
pub fn warp_quad<T: Warp, L: Layout>(
    images: Pairs<'_, T, L>,
    quad: &Quad,
    backward: &Transform,
    settings: WarpSettings,
    stream: Stream,
) -> Result<()> {
    warp_quad_any(images.into(), quad, backward, settings, stream)
}

/// [`warp_quad`] for types that are known at run time.
pub fn warp_quad_any(
    images: AnyPairs<'_>,
    quad: &Quad,
    backward: &Transform,
    settings: WarpSettings,
    stream: Stream,
) -> Result<()> {
    Sampling::new(images, settings)?.within(quad).by_matrix(backward, [0.0; 2], stream)
}

/// Turns and shifts each source of `images`, as [`Transform::rotation`] does.
///
/// # Errors
/// As for [`warp`].
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let mut dst = [9; 3];
/// let images = ops::Pairs::new(View::<u8, C1>::from_row(&[10, 20, 40])?, ViewMut::from_row(&mut dst)?)?;
/// let settings = ops::RotateSettings { degrees: 180.0, shift: [2.0, 0.0], ..Default::default() };
/// ops::rotate(images, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [40, 20, 10]);
/// # Ok::<(), Error>(())
/// ```
pub fn rotate<T: Warp, L: Layout>(images: Pairs<'_, T, L>, settings: RotateSettings, stream: Stream) -> Result<()> {
    rotate_any(images.into(), settings, stream)
}

/// [`rotate`] for types that are known at run time.
pub fn rotate_any(images: AnyPairs<'_>, settings: RotateSettings, stream: Stream) -> Result<()> {
    let backward = Transform::rotation(-settings.degrees, [0.0; 2]);
    Sampling::new(images, settings.warp)?.by_matrix(&backward, settings.shift, stream)
}

/// Samples each output of `images` at the x and the y that the two `maps` hold for it.
///
/// # Errors
/// As for [`warp`], and [`SizeMismatch`](oxpp_base::Error::SizeMismatch) unless the maps have the destination's size.
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let mut dst = [9; 3];
/// let images = ops::Pairs::new(View::<u8, C1>::from_row(&[10, 20, 40])?, ViewMut::from_row(&mut dst)?)?;
/// let maps = [View::from_row(&[2.0, 0.5, f32::NAN])?, View::from_row(&[0.0; 3])?];
/// ops::remap(images, maps, ops::WarpSettings::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [40, 15, 9]);
/// # Ok::<(), Error>(())
/// ```
pub fn remap<T: Warp, L: Layout>(
    images: Pairs<'_, T, L>,
    maps: [View<'_, T::Map, C1>; 2],
    settings: WarpSettings,
    stream: Stream,
) -> Result<()> {
    remap_any(images.into(), maps.map(Into::into), settings, stream)
}

/// [`remap`] for types that are known at run time.
pub fn remap_any(images: AnyPairs<'_>, maps: [AnyView<'_>; 2], settings: WarpSettings, stream: Stream) -> Result<()> {
    Sampling::new(images, settings)?.by_maps(maps, stream)
}

/// As [`remap`], but each source has a border, as in [`warp_bordered`].
///
/// # Errors
/// As for those two.
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let mut dst = [9; 3];
/// let images = ops::Pairs::new(View::<u8, C1>::from_row(&[10, 20, 40])?, ViewMut::from_row(&mut dst)?)?;
/// let maps = [View::from_row(&[1.0; 3])?, View::from_row(&[0.0; 3])?];
/// let warp = ops::WarpBorderedSettings { border: BorderFill::WRAP, ..Default::default() };
/// ops::remap_bordered(images, maps, ops::RemapBorderedSettings { relative: true, warp }, Stream::DEFAULT)?;
/// assert_eq!(dst, [20, 40, 10]);
/// # Ok::<(), Error>(())
/// ```
pub fn remap_bordered<T: Warp, L: Layout>(
    images: Pairs<'_, T, L>,
    maps: [View<'_, T::Map, C1>; 2],
    settings: RemapBorderedSettings,
    stream: Stream,
) -> Result<()> {
    remap_bordered_any(images.into(), maps.map(Into::into), settings, stream)
}

/// [`remap_bordered`] for types that are known at run time.
pub fn remap_bordered_any(
    images: AnyPairs<'_>,
    maps: [AnyView<'_>; 2],
    settings: RemapBorderedSettings,
    stream: Stream,
) -> Result<()> {
    Sampling::bordered(images, settings.warp)?.relative(settings.relative).by_maps(maps, stream)
}

/// Stores the inverse of each entry's matrix in that entry, for [`warp_each`], which has an example. The call runs
/// where the list is. A pair whose matrix has no inverse is then not written.
///
/// # Errors
/// [`NullPointer`](oxpp_base::Error::NullPointer) or [`Misaligned`](oxpp_base::Error::Misaligned) for the list, and on
/// the CPU for a matrix.
///
/// # Safety
/// `list` must be null or hold `count` writable entries of this `kind`, whose matrices are null or readable.
pub unsafe fn prepare_warp_list<Entry>(list: *mut Entry, count: usize, kind: WarpKind, stream: Stream) -> Result<()> {
    // SAFETY: the list is null or has `count` writable entries, and a kind's number is its matrices' rows.
    unsafe { listed::invert_all(list.cast(), count, kind as usize, stream) }
}

/// Warps each pair of a list of this `kind`, which [`prepare_warp_list`] has filled. Its matrices count destination
/// pixels from the corner of the destination region.
///
/// # Errors
/// As for [`warp`], and also if `images` are no such list. The CPU refuses a bad pointer or step.
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let (mut src, mut dst, size) = ([10_u8, 20, 40], [9_u8; 3], Size::new(3, 1));
/// let mut forward = [[1.0_f64, 0.0, 1.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
/// let pair = ops::ImagePair { src: src.as_mut_ptr(), src_step: 3, dst: dst.as_mut_ptr(), dst_step: 3 };
/// let mut list = [ops::WarpEntry { pair, forward: forward.as_mut_ptr().cast(), backward: [0.0; 9] }];
/// // SAFETY: the list describes the two rows and the matrix.
/// let images = unsafe {
///     ops::prepare_warp_list(list.as_mut_ptr(), 1, ops::WarpKind::Perspective, Stream::DEFAULT)?;
///     ops::Pairs::<u8, C1>::from_list(list.as_ptr(), 1, size, size)?
/// };
/// ops::warp_each(images, ops::WarpKind::Perspective, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [9, 10, 20]);
/// # Ok::<(), Error>(())
/// ```
pub fn warp_each<T: Warp, L: Layout>(
    images: Pairs<'_, T, L>,
    kind: WarpKind,
    settings: WarpSettings,
    stream: Stream,
) -> Result<()> {
    warp_each_any(images.into(), kind, settings, stream)
}

/// [`warp_each`] for types that are known at run time.
pub fn warp_each_any(images: AnyPairs<'_>, kind: WarpKind, settings: WarpSettings, stream: Stream) -> Result<()> {
    Sampling::new(images, settings)?.by_list(kind, stream)
}
