//! NPP's info on compressed labels, and what all its contour functions share.

use std::ffi::c_int;

use oxpp_base::cuda::Launcher;
use oxpp_base::os::memory::{self, Gather};
use oxpp_base::{AnyView, AnyViewMut, ElementType, Location, Plane, Size, Stream, Temporaries};
use oxpp_ffi_arguments::*;
use oxpp_segment::lists::{copy_list, download};
use oxpp_segment::{DirectionImage, RegionInfo, region_info_any};

const _: () = assert!(size_of::<NppiCompressedMarkerLabelsInfo>() == size_of::<RegionInfo>());
const _: () = assert!(size_of::<NppiContourPixelDirectionInfo>() == DirectionImage::WORDS * size_of::<u32>());

/// The size of a direction image, in words.
pub fn in_direction_words(size: Size) -> Size {
    Size::new(size.width * DirectionImage::WORDS, size.height)
}

/// A list where the images are, with a row of words for each record.
///
/// # Safety
/// `list` must be null, or lead to `count` writable records.
pub unsafe fn record_rows<'a, T>(call: &mut Call, list: Named<*mut T>, count: usize) -> Outcome<AnyViewMut<'a>> {
    let (step, size) = (
        Named { name: list.name, value: size_of::<T>() as c_int },
        Size::new(size_of::<T>() / size_of::<u32>(), count),
    );
    // SAFETY: the records are the rows.
    unsafe { call.view_mut(list.cast(), step, size, scalars(ElementType::U32)) }
}

/// A list that a call writes unless it is null.
pub struct OptionalList<T>(*mut T);

impl<T: Copy> OptionalList<T> {
    pub fn on_host(list: Named<*mut T>) -> Outcome<Self> {
        if list.value.is_null() { Ok(()) } else { check_host_output(list) }.map(|()| Self(list.value))
    }

    pub fn beside_images(call: &mut Call, list: Named<*mut T>) -> Outcome<Self> {
        // SAFETY: a list of no records only checks the pointer.
        (!list.value.is_null()).then(|| unsafe { record_rows(call, list, 0) }).transpose().map(|_| Self(list.value))
    }

    pub fn is_given(&self) -> bool {
        !self.0.is_null()
    }

    /// The stream must then be waited for.
    ///
    /// # Safety
    /// The list must have room for the items.
    pub unsafe fn write(&self, items: &[T], stream: Stream) -> oxpp_base::Result<()> {
        // SAFETY: the items are readable, and the list has room.
        if self.is_given() { unsafe { copy_list(items.as_ptr(), self.0, items.len(), stream) } } else { Ok(()) }
    }
}

/// Refuses a call for the GPU that could not wait for its stream.
pub fn check_can_wait(beside: &Plane, stream: Stream) -> oxpp_base::Result<()> {
    if beside.location == Location::Device { Launcher::new(stream, beside.data)?.check_can_wait() } else { Ok(()) }
}

/// NPP's queries leave room for `spare` more records.
///
/// # Safety
/// `place` must be null, the GPU's or writable.
pub unsafe fn report_list_bytes<T>(place: Named<*mut u32>, count: Named<u32>, spare: u32) -> Outcome {
    let bytes = count.value.checked_add(spare).and_then(|count| count.checked_mul(size_of::<T>() as u32));
    let bytes = bytes
        .ok_or_else(|| Failure::new(NPP_SIZE_ERROR, count.name, "32 bits cannot count the list's bytes".into()))?;
    // SAFETY: that is what `out` asks.
    unsafe { out(place) }.map(|place| *place = bytes)
}

pub fn label_total(count: Named<u32>) -> Outcome<Named<u32>> {
    count.refuse_if(count.value == 0, NPP_SIZE_ERROR, "there is no label").map(|()| count)
}

/// The lists that the info may give.
pub struct ContourCounts {
    pub totals: OptionalList<NppiContourTotalsInfo>,
    /// Where the images are, and in host memory.
    pub counts: [OptionalList<u32>; 2],
    /// The same.
    pub offsets: [OptionalList<u32>; 2],
}

/// # Safety
/// Each list must have the room that the header gives it.
pub unsafe fn marker_labels_info(
    call: &mut Call,
    labels: AnyView<'_>,
    (label_count, list): (Named<u32>, Named<*mut NppiCompressedMarkerLabelsInfo>),
    outlines: Option<AnyViewMut<'_>>,
    directions: Option<AnyViewMut<'_>>,
    lists: ContourCounts,
    stream: Stream,
) -> Outcome {
    let count = label_total(label_count)?.value as usize;
    // NPP also describes the label that equals the count. It refuses directions without totals, and programs that ask for
    // those have no room for that record.
    let rows = count + usize::from(directions.is_none() || lists.totals.is_given());
    let directions = directions.map(|words| DirectionImage::new(words.as_view())).transpose()?;
    let has_lists = lists.totals.is_given() || lists.counts.iter().chain(&lists.offsets).any(OptionalList::is_given);
    let (mut source, mut temporaries) = (labels.plane(), Temporaries::new(stream));
    // SAFETY: the views vouch for the images, and the caller for the lists. The copy of the labels outlives its uses.
    unsafe {
        let table = record_rows(call, list, rows)?;
        if has_lists {
            check_can_wait(&source, stream)?;
        }
        let outputs =
            [Some(table.plane()), outlines.as_ref().map(AnyViewMut::plane), directions.map(|image| image.plane())];
        temporaries.detach(&mut source, outputs.iter().flatten())?;
        let labels = AnyView::from_plane(source, labels.pixel());
        region_info_any(labels, table, outlines, stream)?;
        directions.map_or(Ok(()), |directions| directions.find(labels, stream))?;
        if has_lists {
            memory::catching(|| lists.write(&download(list.value.cast(), rows, stream)?, count, stream))?;
        }
    }
    Ok(())
}

impl ContourCounts {
    /// # Safety
    /// The lists must have room for `count` labels.
    unsafe fn write(&self, regions: &[RegionInfo], count: usize, stream: Stream) -> oxpp_base::Result<()> {
        let (counts, mut total) = (regions.iter().map(|region| region.outline).gather(), 0);
        let offsets = [0].iter().chain(&counts).map(|count| (total += count, total).1).gather();
        let longest = counts.iter().copied().max().unwrap_or(0);
        let totals =
            NppiContourTotalsInfo { nTotalImagePixelContourCount: total, nLongestImageContourPixelCount: longest };
        // SAFETY: the lists have that room.
        let written = unsafe {
            let mut lists = self
                .counts
                .iter()
                .map(|list| (list, &counts[..count]))
                .chain(self.offsets.iter().map(|list| (list, &offsets[..=count])));
            lists
                .try_for_each(|(list, items)| list.write(items, stream))
                .and_then(|()| self.totals.write(std::slice::from_ref(&totals), stream))
        };
        written.and(stream.synchronize())
    }
}
