//! Reversing columns, rows or both.

mod cpu;
mod params;
#[cfg(test)]
mod tests;

use oxpp_base::cuda::{Kernel, Launcher, WARP};
use oxpp_base::{AnyViewMut, Element, ElementType, Error, Location, Result, Size, Stream, Table, Temporaries, ViewMut};
use oxpp_base::{bf16, f16, settings, type_table};
use oxpp_loops::sample::{AnyPairs, GeometryLayout, Members, PairSet, Pairs, PixelFormat, channel_slot, tile_grid};
pub use params::*;

use crate::catalog;

/// A warp's segments are laid out from a multiple of this many bytes in the output.
const SEGMENT_ALIGNMENT: usize = 128;

settings! {
    /// What a mirror exchanges.
    enum Flip {
        /// The top and the bottom.
        Rows = 1201,
        /// The left and the right.
        Columns = 1202,
        /// Both, which is half a turn.
        Both = 1203,
    }

    /// The choices of a mirror.
    struct MirrorSettings {
        /// What is exchanged.
        flip: Flip = Flip::Columns,
    }
}

type_table! {
    /// The element types of [`mirror`].
    trait Mirror;
    static KERNELS: Table<ElementType, [&Kernel<MirrorParams>; 3]> {
        [u8, i8, u16, i16, f16, bf16, u32, i32, f32] => [
            catalog::Mirror::<<T as Element>::Bits, 1>::KERNEL,
            catalog::Mirror::<<T as Element>::Bits, 3>::KERNEL,
            catalog::Mirror::<<T as Element>::Bits, 4>::KERNEL,
        ];
    }
}

/// Writes the mirror image of each source of `images` to its destination.
///
/// # Errors
/// [`Error::SizeMismatch`] if they differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let mut dst = [0; 3];
/// let images = ops::Pairs::new(View::<u8, C1>::from_row(&[1, 2, 3])?, ViewMut::from_row(&mut dst)?)?;
/// ops::mirror(images, ops::MirrorSettings { flip: ops::Flip::Columns }, Stream::DEFAULT)?;
/// assert_eq!(dst, [3, 2, 1]);
/// # Ok::<(), Error>(())
/// ```
pub fn mirror<T: Mirror, L: GeometryLayout>(
    images: Pairs<'_, T, L>,
    settings: MirrorSettings,
    stream: Stream,
) -> Result<()> {
    mirror_any(images.into(), settings, stream)
}

/// [`mirror`] for types that are known at run time.
pub fn mirror_any(images: AnyPairs<'_>, settings: MirrorSettings, stream: Stream) -> Result<()> {
    run(images, settings, false, stream)
}

/// Mirrors an `image` of any size in place.
///
/// # Errors
/// Only those of the device.
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let mut row = [1, 2, 3];
/// ops::mirror_in_place(ViewMut::<u8, C1>::from_row(&mut row)?, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(row, [3, 2, 1]);
/// # Ok::<(), Error>(())
/// ```
pub fn mirror_in_place<T: Mirror, L: GeometryLayout>(
    image: ViewMut<'_, T, L>,
    settings: MirrorSettings,
    stream: Stream,
) -> Result<()> {
    mirror_in_place_any(image.into(), settings, stream)
}

/// [`mirror_in_place`] for types that are known at run time.
pub fn mirror_in_place_any(image: AnyViewMut<'_>, settings: MirrorSettings, stream: Stream) -> Result<()> {
    run(AnyPairs::in_place(image)?, settings, true, stream)
}

/// Mirrors each destination of a list in place, and ignores the sources. Other `images` are mirrored apart.
///
/// # Errors
/// As for [`mirror`]. The CPU also refuses a list with a bad pointer or step.
///
/// ```
/// # use oxpp_base::*; use oxpp_geometry as ops;
/// let (mut row, size) = ([1_u8, 2, 3], Size::new(3, 1));
/// let list = [ops::ImagePair { dst: row.as_mut_ptr(), dst_step: 3, ..Default::default() }];
/// // SAFETY: the list's destination is the row, and its source is not used.
/// let images = unsafe { ops::Pairs::<u8, C1>::from_list(list.as_ptr(), 1, size, size) }?;
/// ops::mirror_list_in_place(images, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(row, [3, 2, 1]);
/// # Ok::<(), Error>(())
/// ```
pub fn mirror_list_in_place<T: Mirror, L: GeometryLayout>(
    images: Pairs<'_, T, L>,
    settings: MirrorSettings,
    stream: Stream,
) -> Result<()> {
    mirror_list_in_place_any(images.into(), settings, stream)
}

/// [`mirror_list_in_place`] for types that are known at run time.
pub fn mirror_list_in_place_any(images: AnyPairs<'_>, settings: MirrorSettings, stream: Stream) -> Result<()> {
    let is_listed = matches!(images.set().members, Members::Listed { .. });
    run(images, settings, is_listed, stream)
}

fn run(images: AnyPairs<'_>, MirrorSettings { flip }: MirrorSettings, in_place: bool, stream: Stream) -> Result<()> {
    let (kernels, format, mut pairs) =
        (KERNELS.get(images.pixel().element)?, PixelFormat::of(images.pixel())?, images.set());
    let [from, size @ Size { width, height }] = images.sizes();
    if from != size {
        return Err(Error::SizeMismatch(from, size));
    }
    if pairs.is_empty() {
        return Ok(());
    }
    let reversal = Reversal { columns: flip != Flip::Rows, rows: flip != Flip::Columns, in_place };
    let rows = if in_place && reversal.rows { height.div_ceil(2) } else { height };
    let mut temporaries = Temporaries::new(stream);
    match pairs.members {
        Members::Listed { list, stride, .. } => pairs.members = Members::Listed { list, stride, in_place },
        // SAFETY: the sources come from views.
        Members::Direct(_) if !in_place => pairs = unsafe { pairs.detached(&mut temporaries) }?,
        Members::Direct(_) => {}
    }
    let PairSet { location, count, .. } = pairs;
    if location == Location::Host {
        // SAFETY: `images` may be read and written, and have one size. Unless it is in place, the sources are detached.
        return oxpp_base::cpu::try_run(stream, &mut || unsafe {
            pairs.planes(&mut temporaries).map(|planes| cpu::run(format, &planes, rows, reversal))
        });
    }
    let skew = pairs.skew(SEGMENT_ALIGNMENT);
    let segment = WARP * MIRROR_BYTES as usize / format.bytes();
    let columns = if in_place && !reversal.rows { width.div_ceil(2) } else { width };
    let (grid, warps) = tile_grid((skew + columns).div_ceil(segment), rows, count)?;
    let params = MirrorParams { pairs: pairs.for_kernel(), grid, warps: warps as u32, skew: skew as i32, reversal };
    let (kernel, blocks) =
        (kernels[channel_slot(params.pairs.channels)], warps.div_ceil(MIRROR_THREADS as usize / WARP));
    // SAFETY: the kernel is for the images' type, and stays within them.
    unsafe { Launcher::new(stream, pairs.first_output())?.launch(kernel, blocks, MIRROR_THREADS, &params) }
}
