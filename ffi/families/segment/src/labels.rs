//! The arguments of labelling and of the compression of labels.

use std::ffi::{c_int, c_uint};
use std::mem::offset_of;

use oxpp_base::{AnyViewMut, ElementType, Error, Location, PixelType, Scratch, Size, Stream, is_host_readable};
use oxpp_ffi_arguments::*;
use oxpp_segment::{CompressLabelsSettings, Connectivity, ImageList, ListedBuffer, ListedImage, compress_labels_any};

const LABELS: PixelType = scalars(ElementType::U32);

const _: () = {
    assert!(size_of::<NppiImageDescriptor>() == size_of::<ListedImage>());
    assert!(offset_of!(NppiImageDescriptor, oSize) == offset_of!(ListedImage, width));
    assert!(size_of::<NppiBufferDescriptor>() == size_of::<ListedBuffer>());
};

pub fn connectivity(norm: Named<NppiNorm>) -> Outcome<Connectivity> {
    norm.one_of(&[(nppiNormInf, Connectivity::Eight), (nppiNormL1, Connectivity::Four)], NPP_BAD_ARGUMENT_ERROR)
}

/// NPP's queries refuse an empty ROI.
pub fn region_size(given: Named<NppiSize>) -> Outcome<Size> {
    let size = extent(given)?;
    given.refuse_if(size.is_empty(), NPP_SIZE_ERROR, "it is empty").map(|()| size)
}

/// # Safety
/// `place` must be null, the GPU's or writable.
pub unsafe fn report_region_bytes<T: TryFrom<usize>>(place: Named<*mut T>, bytes: usize) -> Outcome {
    // SAFETY: that is what `out` asks.
    let place = unsafe { out(place) }?;
    *place = bytes.try_into().map_err(|_| Failure::blaming("oSizeROI", Error::TooLarge))?;
    Ok(())
}

fn batch_size(count: c_int) -> Outcome<usize> {
    let count = Named { name: "nBatchSize", value: count };
    count.refuse_if(count.value < 1, NPP_BAD_ARGUMENT_ERROR, "it is under 1").map(|()| count.value as usize)
}

/// # Safety
/// As for [`ImageList::from_raw_parts`].
pub unsafe fn image_list<'a>(
    call: &mut Call,
    list: Named<*const NppiImageDescriptor>,
    count: c_int,
    size: Size,
    pixel: PixelType,
) -> Outcome<ImageList<'a>> {
    // SAFETY: the empty table only checks the pointer, and the entries are laid out as `ListedImage`s.
    unsafe {
        call.table(list.cast(), 0, ElementType::I64)?;
        ImageList::from_raw_parts(list.value.cast(), batch_size(count)?, size, pixel).map_err(|error| list.blame(error))
    }
}

/// # Safety
/// Each pointer must be null or lead to `count` entries, as [`oxpp_segment::compress_labels_list`] asks.
pub unsafe fn compress_lists<'a>(
    call: &mut Call,
    images: Named<*mut NppiImageDescriptor>,
    buffers: Named<*mut NppiBufferDescriptor>,
    counts: Named<*mut c_uint>,
    count: c_int,
    size: Size,
) -> Outcome<(ImageList<'a>, *const ListedBuffer, AnyViewMut<'a>)> {
    // SAFETY: the images are listed, the counts are writable, and the empty table only checks the pointer.
    unsafe {
        let images = image_list(call, images.cast_const(), count, size, LABELS)?;
        call.table_mut(buffers.cast(), 0, ElementType::I64)?;
        Ok((
            images,
            buffers.value.cast_const().cast(),
            call.table_mut(counts.cast(), count as usize, ElementType::U32)?,
        ))
    }
}

pub fn label_limit(limit: Named<c_int>, status: NppStatus) -> Outcome<u32> {
    limit.refuse_if(limit.value < 1, status, "it is under 1").map(|()| limit.value as u32)
}

/// It need not be where the image is.
///
/// # Safety
/// `place` must be null or writable.
pub unsafe fn label_count<'a>(place: Named<*mut c_int>) -> Outcome<AnyViewMut<'a>> {
    // SAFETY: the place is null, which is refused, or one writable number.
    unsafe { Call::default().table_mut(place.cast(), 1, ElementType::U32) }
}

/// NPP's callers read the count on return, also if it is in pinned or managed memory. An empty ROI leaves it alone.
pub fn compress_marker_labels(
    labels: AnyViewMut<'_>,
    count: AnyViewMut<'_>,
    scratch: Scratch<'_>,
    limit: u32,
    stream: Stream,
) -> oxpp_base::Result<()> {
    if labels.size().is_empty() {
        return Ok(());
    }
    let mut place = count.plane();
    if is_host_readable(place.data) {
        place.location = Location::Host;
    }
    // SAFETY: it is the same number, and is only taken for the host's if the host can reach it.
    let count = unsafe { AnyViewMut::from_plane(place, LABELS) };
    compress_labels_any(labels, Some(count), scratch, CompressLabelsSettings { limit }, stream)
}
