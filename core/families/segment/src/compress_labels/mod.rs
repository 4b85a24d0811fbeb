//! Numbers labels densely.

mod cpu;
mod params;
#[cfg(test)]
mod tests;

use std::{ptr, slice};

use oxpp_base::cuda::{Divisor, Launcher};
use oxpp_base::os::memory::Gather;
use oxpp_base::{AnyViewMut, C1, Error, Location, PixelType, Plane, Result, Scratch, Size, Stream, Temporaries};
use oxpp_base::{ViewMut, common_location, cuda, require, settings};
use oxpp_loops::sample::{locate_list, tile_grid};

pub use self::params::*;
use crate::catalog;
use crate::image_list::{ImageList, ImageSet};
use crate::runs::{bytes_of_parts, product, split_into_parts};

const LABELS: PixelType = PixelType::of::<u32, C1>();

settings! {
    /// The settings of the compression of labels.
    struct CompressLabelsSettings {
        /// Labels are below it, and pixels that are not stay as they are. 0 stands for the number of pixels.
        limit: u32 = 0,
    }
}

/// A bit for each label that is in use, with the number of those that come earlier.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct UsedWord {
    bits: u32,
    earlier: u32,
}

fn word_count(limit: usize) -> usize {
    limit.div_ceil(u32::BITS as usize)
}

fn group_count(limit: usize) -> usize {
    word_count(limit).div_ceil(GROUP_WORDS as usize)
}

/// The words with the GPU's sums of groups after them, and a place for the count.
fn parts(limit: usize) -> [usize; 2] {
    [word_count(limit) * size_of::<UsedWord>() + (group_count(limit) + 1) * size_of::<u32>(), size_of::<u32>()]
}

/// The [`Scratch`] memory with which [`compress_labels`] allocates nothing, for labels below `limit`.
pub fn compress_labels_scratch_bytes(limit: usize) -> usize {
    bytes_of_parts(parts(limit)) + Scratch::ALIGNMENT
}

/// Numbers the labels that are in use from 1, and keeps their order. Label 0 stays as it is. It allocates unless `scratch`
/// has [`compress_labels_scratch_bytes`].
///
/// The first pixel of `count` gets the highest label plus one, which after [`label`](crate::label) is the number of
/// regions. If that pixel is ordinary host memory, the call waits for the stream.
///
/// # Errors
/// [`Error::TooLarge`] for 2^32 pixels or more, without a limit.
/// [`Error::HostWorkInCapture`] if it would have to wait for a stream that is being captured.
///
/// ```
/// # use oxpp_base::*; use oxpp_segment as segment;
/// let (mut labels, mut count) = ([0, 0, 2, 3, 3], [0]);
/// let (image, result) = (ViewMut::from_row(&mut labels)?, Some(ViewMut::from_row(&mut count)?));
/// segment::compress_labels(image, result, Scratch::NONE, Default::default(), Stream::DEFAULT)?;
/// assert_eq!((labels, count), ([0, 0, 1, 2, 2], [3]));
/// # Ok::<(), Error>(())
/// ```
pub fn compress_labels(
    labels: ViewMut<'_, u32, C1>,
    count: Option<ViewMut<'_, u32, C1>>,
    scratch: Scratch<'_>,
    settings: CompressLabelsSettings,
    stream: Stream,
) -> Result<()> {
    compress_labels_any(labels.into(), count.map(Into::into), scratch, settings, stream)
}

/// [`compress_labels`] for types that are known at run time.
pub fn compress_labels_any(
    labels: AnyViewMut<'_>,
    count: Option<AnyViewMut<'_>>,
    mut scratch: Scratch<'_>,
    CompressLabelsSettings { limit }: CompressLabelsSettings,
    stream: Stream,
) -> Result<()> {
    let (size, labels) = (labels.size(), labels.of_type(LABELS)?.plane());
    let count = count.map(|count| count.of_type(LABELS)?.leading(1)).transpose()?.map(|count| count.plane());
    let limit = checked_limit(if limit == 0 { product([size.width, size.height]) } else { limit as usize })?;
    if size.is_empty() {
        // SAFETY: the number is readable, and the count a writable `u32`.
        return count
            .map_or(Ok(()), |count| unsafe { oxpp_base::copy(one_number(&mut 1, Location::Host), count, stream) });
    }
    let mut temporaries = Temporaries::new(stream);
    let memory = scratch.take_or_allocate(bytes_of_parts(parts(limit)), &labels, &mut temporaries)?;
    if labels.location == Location::Host {
        common_location(Location::Host, count.map(|count| count.location))?;
        // SAFETY: the labels and the count come from mutable views, and the memory is for this limit.
        return oxpp_base::cpu::run(stream, || unsafe {
            let highest = cpu::compress(&labels, limit, memory);
            count.inspect(|count| count.data.cast::<u32>().write(highest + 1));
        });
    }
    let [memory, on_gpu] = split_into_parts(memory, parts(limit));
    let (launcher, on_host) =
        (Launcher::new(stream, labels.data)?, count.filter(|count| count.location == Location::Host));
    if on_host.is_some() {
        launcher.check_can_wait()?;
    }
    // A count that lies among the labels must not be written before they are.
    let copied = count.filter(|count| on_host.is_some() || count.shares_bytes_with(&labels));
    let counts = if copied.is_some() { on_gpu } else { count.map_or(ptr::null_mut(), |count| count.data) };
    let params = CompressParams {
        images: ImageSet::single(&labels, size),
        memory,
        results: counts,
        added: 1,
        ..Default::default()
    };
    // SAFETY: the labels and the count come from mutable views, and the memory is for this limit.
    unsafe {
        launch(&launcher, params, size, limit, 1)?;
        copied.map_or(Ok(()), |count| oxpp_base::copy(one_number(on_gpu.cast(), Location::Device), count, stream))
    }
}

/// [`compress_labels`] for each image of a list, whose limit is its number of pixels. The first row of `highest` gets
/// each one's highest label, or 0 if the GPU skips it.
///
/// # Errors
/// As for [`ImageList`], also for a buffer that is null or too small.
///
/// # Safety
/// `buffers` must be null, or lie where the list does and stay readable. It must have an entry for each image, as
/// [`Scratch::from_raw_parts`] asks.
pub unsafe fn compress_labels_list(
    labels: ImageList<'_>,
    buffers: *const ListedBuffer,
    highest: AnyViewMut<'_>,
    stream: Stream,
) -> Result<()> {
    require(labels.pixel == LABELS, "the labels", "one channel of U32")?;
    let highest = highest.of_type(LABELS)?.leading(labels.count)?.plane();
    let limit = checked_limit(product([labels.size.width, labels.size.height]))?;
    let places = [locate_list(buffers.cast(), align_of::<ListedBuffer>())?, highest.location];
    if common_location(labels.location, places)? == Location::Device {
        let (images, memory) = (labels.for_kernel(0), buffers.cast_mut().cast());
        let params = CompressParams { images, memory, results: highest.data, ..Default::default() };
        // SAFETY: the images and the results are writable, and the kernels check each buffer's size.
        return unsafe { launch(&Launcher::new(stream, highest.data)?, params, labels.size, limit, labels.count) };
    }
    oxpp_base::cpu::try_run(stream, &mut || {
        let with_memory = |(image, buffer): (Plane, &ListedBuffer)| {
            let limit = image.row_bytes / size_of::<u32>() * image.height;
            common_location(Location::Host, [cuda::locate(buffer.data)])?;
            // SAFETY: the buffer is null, or lent for this call.
            let mut scratch = unsafe { Scratch::from_raw_parts(buffer.data, buffer.bytes.max(0) as usize) }?;
            Ok((image, limit, scratch.take(parts(limit)[0])?))
        };
        // SAFETY: the list is aligned host memory, with an entry for each image.
        let buffers = unsafe { slice::from_raw_parts(buffers, labels.count) };
        let jobs = labels.planes(&labels)?.into_iter().zip(buffers).map(with_memory).try_gather()?;
        for (index, (image, limit, memory)) in jobs.into_iter().enumerate() {
            // SAFETY: the image and its result are writable, and the memory is for its limit.
            unsafe { highest.data.cast::<u32>().add(index).write(cpu::compress(&image, limit, memory)) };
        }
        Ok(())
    })
}

fn checked_limit(limit: usize) -> Result<usize> {
    u32::try_from(limit).map(|_| limit).map_err(|_| Error::TooLarge)
}

fn one_number(data: *mut u32, location: Location) -> Plane {
    Plane { data: data.cast(), step: size_of::<u32>() as isize, row_bytes: size_of::<u32>(), height: 1, location }
}

/// # Safety
/// `params` must have `images` writable images of at most `size`, their memory for `limit`, and their results.
unsafe fn launch(launcher: &Launcher, params: CompressParams, size: Size, limit: usize, images: usize) -> Result<()> {
    if images == 0 {
        return Ok(());
    }
    let tiles = |length: usize, tile: u32| length.div_ceil(tile as usize).max(1);
    let (grid, tiles) =
        tile_grid(tiles(size.width, CENSUS_TILE_WIDTH), tiles(size.height, CENSUS_TILE_HEIGHT), images)?;
    let groups = group_count(limit).max(1);
    let params = CompressParams { grid, groups: Divisor::new(groups as u32), limit: limit as u32, ..params };
    let steps = [
        (catalog::ClearUsedLabels::KERNEL, groups * images, GROUP_WORDS),
        (catalog::MarkUsedLabels::KERNEL, tiles, CENSUS_THREADS),
        (catalog::CountUsedLabels::KERNEL, groups * images, GROUP_WORDS),
        (catalog::RankLabels::KERNEL, tiles, CENSUS_THREADS),
    ];
    // SAFETY: each kernel stays within the images, the memory and the results.
    steps
        .into_iter()
        .try_for_each(|(kernel, blocks, threads)| unsafe { launcher.launch(kernel, blocks, threads, &params) })
}
