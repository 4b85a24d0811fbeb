//! Batches of pairs of byte images, for the measures of quality. Twin of `pairs.cuh`.

use oxpp_base::cuda::{DevicePlane, locate};
use oxpp_base::os::memory::Gather;
use oxpp_base::{
    AnyView, AnyViewMut, C1, ElementType, Error, LayoutType, Location, PixelType, Plane, Rect, Result, Scratch, Size,
    Stream, Temporaries, View, common_location, cpu, require, shared_types,
};
use oxpp_loops::reduce::{CHANNELS, ResultRow, Walk, collect_shared, take_scratch};

shared_types! {
    /// One image of a list.
    struct ImageRecord {
        /// Its first pixel.
        data: *mut u8,
        /// Bytes from one row to the next.
        step: i32,
        /// Its width and height.
        size: [i32; 2],
    }

    /// One pair's scratch memory, in a list.
    struct BufferRecord {
        /// Its first byte, at any address.
        data: *mut u8,
        /// Its size.
        bytes: i32,
    }

    /// A batch, as its kernels see it.
    struct DevicePairs {
        /// The stacks of images, or the lists of their records.
        sources: [DevicePlane; 2],
        /// The list of the pairs' scratch memory, or null.
        buffers: DevicePlane,
        /// Without that list, the first pair's scratch memory.
        scratch: *mut u8,
        /// And the bytes from there to the next pair's.
        scratch_step: u64,
        /// An image's width and height, or the largest.
        size: [i32; 2],
        /// Interleaved channels.
        channels: i32,
        /// Those that have results.
        results: u32,
        /// Whether the sources are lists.
        is_listed: bool,
        /// Whether each pair has the size in its records.
        has_own_sizes: bool,
    }
}

/// A batch of pairs of `u8` images with one layout.
///
/// The host cannot see lists that are in the GPU's memory. So where the CPU refuses a batch for what a record holds,
/// the GPU gives NaN for that pair.
#[derive(Clone, Copy, Debug)]
pub struct Pairs<'a> {
    sources: [AnyView<'a>; 2],
    buffers: Option<AnyView<'a>>,
    layout: LayoutType,
    size: Size,
    count: usize,
    is_listed: bool,
    has_own_sizes: bool,
}

/// One pair in host memory.
pub(crate) struct HostPair<'a> {
    pub walk: Walk<'a>,
    /// The address and size of its scratch memory, if the batch lists that.
    pub buffer: Option<(usize, usize)>,
}

/// A list must have an aligned `R` at the start of each of `count` rows.
fn list_of<R>(list: View<'_, u8, C1>, count: usize) -> Result<AnyView<'_>> {
    let (plane, alignment) = (AnyView::from(list).plane(), align_of::<R>());
    let has_records = plane.height == count && plane.row_bytes >= size_of::<R>();
    require(has_records, "a batch's lists", "of one length, with a record in each row")?;
    let is_aligned = (plane.data.addr() | plane.step.unsigned_abs()).is_multiple_of(alignment);
    if is_aligned { Ok(list.into()) } else { Err(Error::Misaligned { alignment }) }
}

impl<'a> Pairs<'a> {
    /// Each view holds `count` images of one height, one below the other, as a tensor of images does.
    pub fn stacked(a: AnyView<'a>, b: AnyView<'a>, count: usize) -> Result<Self> {
        if a.pixel().element != ElementType::U8 {
            return Err(Error::unsupported(&a.pixel().element));
        }
        let Size { width, height } = Walk::new([a, b], None)?.size();
        require(count > 0 && height % count == 0, "the number of pairs", "positive, and a divisor of the height")?;
        let (layout, size) = (a.pixel().layout, Size::new(width, height / count));
        Ok(Self { sources: [a, b], buffers: None, layout, size, count, is_listed: false, has_own_sizes: false })
    }

    /// Each list is in the images' kind of memory, and has a row for each image. That starts with a pointer, and then
    /// the step, the width and the height as `i32`s. Every image is taken to have `size`.
    ///
    /// # Safety
    /// When the work runs, each listed image must be as [`View::from_raw_parts`] asks.
    pub unsafe fn listed([a, b]: [View<'a, u8, C1>; 2], layout: LayoutType, size: Size) -> Result<Self> {
        let count = a.size().height;
        let sources = [list_of::<ImageRecord>(a, count)?, list_of::<ImageRecord>(b, count)?];
        common_location(sources[0].location(), [sources[1].location()])?;
        if size.height.max(size.width.saturating_mul(layout.channels())) > Plane::LIMIT {
            return Err(Error::TooLarge);
        }
        Ok(Self { sources, buffers: None, layout, size, count, is_listed: true, has_own_sizes: false })
    }

    /// Gives each listed pair its first image's size. That must be within the batch's, and within the second image's.
    pub fn with_own_sizes(self) -> Self {
        Self { has_own_sizes: self.is_listed, ..self }
    }

    /// Gives each pair scratch memory of its own, in place of the call's. The list has a row for each, which starts
    /// with a pointer and then the number of bytes as an `i32`.
    ///
    /// # Safety
    /// When the work runs, each listed buffer must be as [`Scratch::from_raw_parts`] asks.
    pub unsafe fn with_buffers(self, list: View<'a, u8, C1>) -> Result<Self> {
        let list = list_of::<BufferRecord>(list, self.count)?;
        common_location(self.location(), [list.location()])?;
        Ok(Self { buffers: Some(list), ..self })
    }

    pub(crate) fn size(&self) -> Size {
        self.size
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn layout(&self) -> LayoutType {
        self.layout
    }

    pub(crate) fn has_own_sizes(&self) -> bool {
        self.has_own_sizes
    }

    pub(crate) fn location(&self) -> Location {
        self.sources[0].location()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.size.is_empty() || self.count == 0
    }

    /// The place for an `f32` of each channel but alpha of each pair. Everything must be for one device.
    pub(crate) fn results<'r>(&self, row: AnyViewMut<'r>, scratch: &Scratch<'_>) -> Result<ResultRow<'r>> {
        let location = common_location(self.location(), scratch.location())?;
        ResultRow::new(Some(row), ElementType::F32, self.count * self.layout.written(), location)
    }

    /// `bytes` for each pair, which is a multiple of [`Scratch::ALIGNMENT`]. It is null if their buffers are listed.
    pub(crate) fn take_scratch(
        &self,
        bytes: usize,
        mut scratch: Scratch<'_>,
        temporaries: &mut Temporaries,
    ) -> Result<*mut u8> {
        if self.buffers.is_some() {
            return Ok(std::ptr::null_mut());
        }
        take_scratch(&mut scratch, bytes.saturating_mul(self.count), &self.sources[0].plane(), temporaries)
    }

    /// `scratch` is what [`take_scratch`](Self::take_scratch) gave for those `bytes`.
    pub(crate) fn for_kernels(&self, scratch: *mut u8, bytes: usize) -> DevicePairs {
        let rows = |view: AnyView<'_>| DevicePlane::new(&view.plane(), 1);
        DevicePairs {
            sources: self.sources.map(rows),
            buffers: self.buffers.map(rows).unwrap_or_default(),
            scratch,
            scratch_step: bytes as u64,
            size: [self.size.width as i32, self.size.height as i32],
            channels: self.layout.channels() as i32,
            results: self.layout.written() as u32,
            is_listed: self.is_listed,
            has_own_sizes: self.has_own_sizes,
        }
    }

    /// Fills `results` with each pair's `score`, once all have one. A pixel costs as much as moving `pixel_cost` bytes.
    pub(crate) fn score_on_cpu(
        &self,
        results: &mut ResultRow<'_>,
        pixel_cost: usize,
        stream: Stream,
        score: &(dyn Fn(usize, &HostPair<'_>) -> Result<[f32; CHANNELS]> + Sync),
    ) -> Result<()> {
        cpu::try_run(stream, &mut || {
            // Threads share the pairs that are too small to be shared themselves.
            let cost = (self.size.width * self.size.height).saturating_mul(pixel_cost);
            let shared = if cost < 8 * cpu::TASK_COST { cost * self.count } else { 0 };
            let scores = collect_shared(self.count, shared, |index| score(index, &self.on_host(index)?));
            let scores = scores.into_iter().try_gather()?;
            results.fill(scores.iter().flat_map(|scores| &scores[..self.layout.written()]).copied());
            Ok(())
        })
    }

    fn on_host(&self, index: usize) -> Result<HostPair<'a>> {
        let a = self.image(0, index, self.size)?;
        let b = self.image(1, index, a.size())?;
        let buffer = |list: AnyView<'_>| {
            // SAFETY: the list was checked to have these records.
            let BufferRecord { data, bytes } = unsafe { record(list, index) };
            if data.is_null() {
                return Err(Error::NullPointer);
            }
            common_location(Location::Host, [locate(data)])?;
            Ok((data.expose_provenance(), bytes.max(0) as usize))
        };
        Ok(HostPair { walk: Walk::new([a, b], None)?, buffer: self.buffers.map(buffer).transpose()? })
    }

    /// The first image of a pair is at most `bound`, and the second is cut to it.
    fn image(&self, side: usize, index: usize, bound: Size) -> Result<AnyView<'a>> {
        let (source, Size { width, height }) = (self.sources[side], bound);
        if !self.is_listed {
            return source.roi(Rect::new(0, index * height, width, height));
        }
        // SAFETY: the list was checked to have these records.
        let ImageRecord { data, step, size } = unsafe { record(source, index) };
        let own = Size::new(size[0].max(0) as usize, size[1].max(0) as usize);
        let own = if self.has_own_sizes { own } else { bound };
        let (size, room) = if side == 0 { (own, bound) } else { (bound, own) };
        if size.is_empty() {
            return Err(Error::Empty);
        }
        if size.width > room.width || size.height > room.height {
            return Err(Error::SizeMismatch(room, size));
        }
        // SAFETY: `listed` was told that the records lead to readable images.
        let view = unsafe {
            AnyView::from_raw_parts(data, step as isize, size, PixelType::new(ElementType::U8, self.layout))
        }?;
        common_location(Location::Host, [view.location()])?;
        view.with_separate_rows()
    }
}

/// # Safety
/// Each row must start with an aligned `R`.
unsafe fn record<R: Copy>(list: AnyView<'_>, index: usize) -> R {
    let rows = list.plane();
    assert!(rows.location == Location::Host && index < rows.height);
    // SAFETY: the view borrows the row, which is in host memory.
    unsafe { *rows.row(index).cast() }
}

#[cfg(test)]
mod tests;
