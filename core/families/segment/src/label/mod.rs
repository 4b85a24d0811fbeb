//! Labelling of connected regions.

mod cpu;
mod mask_cpu;
mod params;
#[cfg(test)]
mod tests;

use oxpp_base::cuda::{Kernel, Launcher};
use oxpp_base::os::memory::Gather;
use oxpp_base::{AnyView, AnyViewMut, C1, ElementType, Error, Location, PixelType, Plane, Result, Scratch, Size};
use oxpp_base::{Stream, Table, Temporaries, View, ViewMut, common_location, require, settings, type_table};
use oxpp_loops::sample::detach_sources;

pub use self::params::*;
use crate::image_list::{ImageList, ImageSet};
use crate::runs::bands::Bands;
use crate::runs::{EDGE_THREADS, RUN_THREADS, RunTiles, bytes_of_parts, product, split_into_parts};
use crate::{Connectivity, catalog};

/// A batch that would need more working memory on the GPU goes in turns.
const BATCH_BYTES: usize = 128 << 20;

settings! {
    /// The settings of labelling.
    struct LabelSettings {
        /// Which equal pixels are connected.
        connectivity: Connectivity = Connectivity::Eight,
    }
}

struct Labeller {
    tiles: &'static Kernel<LabelParams>,
    edges: &'static Kernel<LabelParams>,
    on_cpu: unsafe fn(&Plane, &Plane, *mut u8, bool),
}

type_table! {
    /// The element types of [`label`].
    trait Label;
    static LABELLERS: Table<ElementType, Labeller> {
        [u8, i8, u16, i16, u32, i32] => Labeller {
            tiles: catalog::LabelTiles::<<T as oxpp_base::Element>::Bits>::KERNEL,
            edges: catalog::JoinLabelledTiles::<<T as oxpp_base::Element>::Bits>::KERNEL,
            on_cpu: cpu::label::<<T as oxpp_base::Element>::Bits>,
        };
    }
}

/// The [`Scratch`] memory with which [`label`] allocates nothing that grows with the image, on either device.
pub fn label_scratch_bytes(size: Size) -> usize {
    let on_gpu = bytes_of_parts(gpu_parts(&RunTiles::new(size, 1)));
    on_gpu.max(Bands::bytes(size)).saturating_add(Scratch::ALIGNMENT)
}

/// Labels each connected region of equal pixels with the index of its first: `y * width + x`. Zeros form regions too.
/// It allocates unless `scratch` has [`label_scratch_bytes`].
///
/// # Errors
/// [`Error::SizeMismatch`] if the images differ in size, and [`Error::TooLarge`] for 2^32 pixels or more.
///
/// ```
/// # use oxpp_base::*; use oxpp_segment as segment;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[7, 7, 0, 7, 7])?, [0; 5]);
/// segment::label(src, ViewMut::from_row(&mut dst)?, Scratch::NONE, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [0, 0, 2, 3, 3]);
/// # Ok::<(), Error>(())
/// ```
pub fn label<T: Label>(
    src: View<'_, T, C1>,
    dst: ViewMut<'_, u32, C1>,
    scratch: Scratch<'_>,
    settings: LabelSettings,
    stream: Stream,
) -> Result<()> {
    label_any(src.into(), dst.into(), scratch, settings, stream)
}

/// [`label`] for types that are known at run time.
pub fn label_any(
    src: AnyView<'_>,
    dst: AnyViewMut<'_>,
    mut scratch: Scratch<'_>,
    settings: LabelSettings,
    stream: Stream,
) -> Result<()> {
    let (size, element) = (dst.size(), src.pixel().element);
    let labeller = labeller([src.pixel(), dst.pixel()], [src.size(), size])?;
    if size.is_empty() {
        return Ok(());
    }
    // Both back ends have read all of the source before they write, so the images may share bytes.
    let (src, dst, diagonal) = (src.plane(), dst.plane(), settings.connectivity == Connectivity::Eight);
    let mut temporaries = Temporaries::new(stream);
    if common_location(dst.location, [src.location])? == Location::Host {
        let memory = scratch.take_or_allocate(Bands::bytes(size), &dst, &mut temporaries)?;
        // SAFETY: the planes come from views of one size, and the memory is for that size.
        return oxpp_base::cpu::run(stream, || unsafe { (labeller.on_cpu)(&src, &dst, memory, diagonal) });
    }
    let tiles = RunTiles::new(size, 1);
    let memory = scratch.take_or_allocate(bytes_of_parts(gpu_parts(&tiles)), &dst, &mut temporaries)?;
    let images = [ImageSet::single(&src, size), ImageSet::single(&dst, size)];
    // SAFETY: the images come from views of the tiles' size, and the memory is for those tiles.
    unsafe { labeller.launch(&Launcher::new(stream, dst.data)?, images, element, &tiles, memory, diagonal) }
}

/// Labels each connected region of nonzero pixels with one more than the index of its first, and the zeros with 0. It
/// allocates working memory.
///
/// # Errors
/// As for [`label`].
///
/// ```
/// # use oxpp_base::*; use oxpp_segment as segment;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[7, 1, 0, 7, 7])?, [9; 5]);
/// segment::label_mask(src, ViewMut::from_row(&mut dst)?, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [1, 1, 0, 4, 4]);
/// # Ok::<(), Error>(())
/// ```
pub fn label_mask(
    src: View<'_, u8, C1>,
    dst: ViewMut<'_, u32, C1>,
    settings: LabelSettings,
    stream: Stream,
) -> Result<()> {
    label_mask_any(src.into(), dst.into(), settings, stream)
}

/// [`label_mask`] for types that are known at run time.
pub fn label_mask_any(src: AnyView<'_>, dst: AnyViewMut<'_>, settings: LabelSettings, stream: Stream) -> Result<()> {
    let size = dst.size();
    labeller([src.of_type(PixelType::of::<u8, C1>())?.pixel(), dst.pixel()], [src.size(), size])?;
    if size.is_empty() {
        return Ok(());
    }
    // Here too, all of the source has been read before anything is written.
    let (src, dst, diagonal) = (src.plane(), dst.plane(), settings.connectivity == Connectivity::Eight);
    let mut temporaries = Temporaries::new(stream);
    if common_location(dst.location, [src.location])? == Location::Host {
        let memory = temporaries.bytes(bytes_of_parts(mask_cpu::parts(size)), &dst)?;
        // SAFETY: the planes come from views of one size, and the memory is for that size.
        return oxpp_base::cpu::run(stream, || unsafe { mask_cpu::label_mask(&src, &dst, memory, diagonal) });
    }
    let tiles = RunTiles::new(size, 1);
    let parts = [bytes_of_parts(gpu_parts(&tiles)), tiles.words() * size_of::<u32>()];
    let [memory, members] = split_into_parts(temporaries.bytes(bytes_of_parts(parts), &dst)?, parts);
    let images = [ImageSet::single(&src, size), ImageSet::single(&dst, size)];
    let params = LabelParams { members, ..LabelParams::new(images, ElementType::U8, &tiles, memory, diagonal)? };
    let kernels = [catalog::LabelMaskTiles::KERNEL, catalog::JoinMaskTiles::KERNEL, catalog::WriteMaskLabels::KERNEL];
    // SAFETY: the images come from views of the tiles' size, and the memory is for those tiles.
    unsafe { params.launch(&Launcher::new(stream, dst.data)?, kernels, &tiles) }
}

/// [`label`] for each image of `src` and its place in `dst`, which gives the sizes. It allocates working memory.
///
/// # Errors
/// As for [`label_any`] and [`ImageList`], and [`Error::Setting`] if the lists differ in length.
pub fn label_list(src: ImageList<'_>, dst: ImageList<'_>, settings: LabelSettings, stream: Stream) -> Result<()> {
    let labeller = labeller([src.pixel, dst.pixel], [src.size, dst.size])?;
    require(src.count == dst.count, "the lists", "of one length")?;
    let (location, size) = (common_location(dst.location, [src.location])?, dst.size);
    if size.is_empty() || dst.count == 0 {
        return Ok(());
    }
    let (mut temporaries, diagonal) = (Temporaries::new(stream), settings.connectivity == Connectivity::Eight);
    if location == Location::Host {
        return oxpp_base::cpu::try_run(stream, &mut || {
            let mut pairs = src.planes(&dst)?.into_iter().zip(dst.planes(&dst)?).map(<[_; 2]>::from).gather();
            pairs.retain(|[_, dst]| !dst.is_empty());
            let needed = |[_, dst]: &[Plane; 2]| Bands::bytes(dst.size(size_of::<u32>()));
            let Some(bytes) = pairs.iter().map(needed).max() else { return Ok(()) };
            let memory = temporaries.bytes(bytes, &pairs[0][1])?;
            // SAFETY: the lists' images may be read and written, and the memory is enough for each.
            unsafe {
                detach_sources(&mut pairs, &mut temporaries)?;
                pairs.iter().for_each(|[src, dst]| (labeller.on_cpu)(src, dst, memory, diagonal));
            }
            Ok(())
        });
    }
    let bytes = |images| bytes_of_parts(gpu_parts(&RunTiles::new(size, images)));
    let (turn, list) = ((BATCH_BYTES / bytes(1)).clamp(1, dst.count), dst.for_kernel(0).list);
    let beside = Plane { data: list, step: 0, row_bytes: 0, height: 0, location };
    let (memory, launcher) = (temporaries.bytes(bytes(turn), &beside)?, Launcher::new(stream, list)?);
    (0..dst.count).step_by(turn).try_for_each(|first| {
        let (images, tiles) = ([&src, &dst].map(|list| list.for_kernel(first)), turn.min(dst.count - first));
        // SAFETY: the lists have these images, of at most the tiles' size, and the memory is for as many or more.
        unsafe { labeller.launch(&launcher, images, src.pixel.element, &RunTiles::new(size, tiles), memory, diagonal) }
    })
}

fn labeller([src, dst]: [PixelType; 2], [src_size, size]: [Size; 2]) -> Result<&'static Labeller> {
    for (given, wanted) in [(src, PixelType::new(src.element, dst.layout)), (dst, PixelType::of::<u32, C1>())] {
        if given != wanted {
            return Err(Error::TypeMismatch { given, wanted });
        }
    }
    if src_size != size {
        return Err(Error::SizeMismatch(src_size, size));
    }
    u32::try_from(product([size.width, size.height])).map_err(|_| Error::TooLarge)?;
    LABELLERS.get(src.element)
}

/// Those of the tiles, and then the nodes' first pixels.
fn gpu_parts(tiles: &RunTiles) -> [usize; 4] {
    let [words, codes, parents] = tiles.parts();
    [words, codes, parents, parents]
}

impl Labeller {
    /// # Safety
    /// The sources must be readable `element`s and the labels writable, within the size of `tiles`. `memory` must be
    /// aligned and hold their [`gpu_parts`].
    unsafe fn launch(
        &self,
        launcher: &Launcher,
        images: [ImageSet; 2],
        element: ElementType,
        tiles: &RunTiles,
        memory: *mut u8,
        diagonal: bool,
    ) -> Result<()> {
        let params = LabelParams::new(images, element, tiles, memory, diagonal)?;
        // SAFETY: the caller vouches for the images and the memory.
        unsafe { params.launch(launcher, [self.tiles, self.edges, catalog::WriteLabels::KERNEL], tiles) }
    }
}

impl LabelParams {
    fn new(
        [src, dst]: [ImageSet; 2],
        element: ElementType,
        tiles: &RunTiles,
        memory: *mut u8,
        diagonal: bool,
    ) -> Result<Self> {
        let [words, codes, parents, first_pixels] = split_into_parts(memory, gpu_parts(tiles));
        let (memory, element_bytes) = (tiles.memory([words, codes, parents])?, element.bytes() as u32);
        Ok(Self { src, dst, memory, first_pixels, element_bytes, diagonal, ..Self::default() })
    }

    /// # Safety
    /// The images and the memory must be those of `tiles`, and what these kernels take.
    unsafe fn launch(
        &self,
        launcher: &Launcher,
        [join, edges, write]: [&Kernel<Self>; 3],
        tiles: &RunTiles,
    ) -> Result<()> {
        let steps = [
            (join, RUN_THREADS),
            (edges, EDGE_THREADS),
            (catalog::FindFirstPixels::KERNEL, EDGE_THREADS),
            (write, RUN_THREADS),
        ];
        // SAFETY: each kernel takes a block for each tile, and stays within the images and the memory.
        steps
            .into_iter()
            .try_for_each(|(kernel, threads)| unsafe { launcher.launch(kernel, tiles.tiles(), threads, self) })
    }
}
