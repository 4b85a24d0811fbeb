//! A frame, or a batch of them, with no type or lifetime.

use std::alloc::Layout;

use oxpp_base::{ElementType, Error, Location, Plane, Result, Size, Temporaries};

use super::format::Format;
use super::params::Component;

/// A batch's record for one plane is a pointer, and then its step as an `i32`.
const RECORD_BYTES: usize = size_of::<*mut u8>() + size_of::<i32>();

/// It only describes memory, so a function that reads or writes through one is unsafe.
#[derive(Clone, Copy, Debug)]
pub struct Planes {
    pub format: Format,
    /// In a batch with `sizes`, the largest.
    pub size: Size,
    /// That of the samples. Those of ten bits are `u16`s, though their plane is of bytes.
    pub element_type: ElementType,
    /// That type's size and alignment.
    pub element: Layout,
    /// In a batch, each row of these is one image's record.
    pub(super) planes: [Plane; 4],
    /// What may be touched of each plane, in elements.
    pub(super) extents: [Size; 4],
    /// Whether the chroma planes lack the sample of a partial group, along x and y.
    pub(super) short: [bool; 2],
    pub batched: bool,
    /// Each row has one image's width and height.
    pub(super) sizes: Option<Plane>,
}

impl Planes {
    pub(super) fn new(format: Format, size: Size, element: ElementType, planes: &[Plane]) -> Result<Self> {
        let mut frame = Self::unchecked(format, size, element, planes)?;
        let given = |index: usize| planes[index].size(element.bytes());
        let short =
            |side: fn(Size) -> usize| (1..planes.len()).any(|index| side(given(index)) < side(frame.extents[index]));
        frame.short = [short(|size| size.width), short(|size| size.height)];
        for index in 0..planes.len() {
            let (group, wanted) = (format.group_of(index), frame.extents[index]);
            let whole = |pixels: usize, group: usize, short: bool| if short { pixels / group * group } else { pixels };
            let served = Size::new(
                whole(size.width, group.width, frame.short[0]),
                whole(size.height, group.height, frame.short[1]),
            );
            frame.extents[index] = format.plane_size(index, served);
            if given(index).width < frame.extents[index].width || given(index).height < frame.extents[index].height {
                return Err(Error::SizeMismatch(wanted, given(index)));
            }
        }
        Ok(frame)
    }

    pub(super) fn listed(format: Format, size: Size, element: ElementType, lists: &[Plane]) -> Result<Self> {
        let frame = Self { batched: true, ..Self::unchecked(format, size, element, lists)? };
        if size.height.max(size.width.saturating_mul(format.lanes(0) * element.bytes())) > Plane::LIMIT {
            return Err(Error::TooLarge);
        }
        lists.iter().try_for_each(|list| frame.check_list(list, RECORD_BYTES, align_of::<*mut u8>())).map(|()| frame)
    }

    pub(super) fn with_sizes(self, sizes: Plane) -> Result<Self> {
        self.check_list(&sizes, size_of::<[i32; 2]>(), align_of::<i32>()).map(|()| Self { sizes: Some(sizes), ..self })
    }

    /// A list must have an aligned record of `bytes` for each image.
    pub fn check_list(&self, list: &Plane, bytes: usize, alignment: usize) -> Result<()> {
        if !self.batched || list.height != self.count() || list.row_bytes < bytes {
            return Err(Error::Setting { name: "a batch's lists", rule: "of one length, with a record in each row" });
        }
        if !(list.data.addr() | list.step.unsigned_abs()).is_multiple_of(alignment) {
            return Err(Error::Misaligned { alignment });
        }
        Ok(())
    }

    fn unchecked(format: Format, size: Size, element: ElementType, planes: &[Plane]) -> Result<Self> {
        if !format.is_consistent() || planes.len() != format.planes() {
            return Err(Error::Setting { name: "the format", rule: "one that exists, with a view for each plane" });
        }
        if format.has_ten_bits() && element != ElementType::U8 {
            return Err(Error::Setting { name: "a plane of ten-bit samples", rule: "of bytes" });
        }
        let element = if format.has_ten_bits() { ElementType::U16 } else { element };
        let planes = std::array::from_fn(|index| planes[index % planes.len()]);
        Ok(Self {
            format,
            size,
            element_type: element,
            element: element.memory(),
            planes,
            extents: extents(format, size),
            short: [false; 2],
            batched: false,
            sizes: None,
        })
    }

    #[inline]
    pub fn components(&self) -> usize {
        self.format.components
    }

    /// The size of its planes' elements.
    #[inline]
    pub(super) fn stored_bytes(&self) -> usize {
        if self.format.has_ten_bits() { 1 } else { self.element.size() }
    }

    pub(super) fn count(&self) -> usize {
        if self.batched { self.planes[0].height } else { 1 }
    }

    pub fn locations(&self) -> impl Iterator<Item = Location> {
        self.planes.iter().chain(&self.sizes).map(|plane| plane.location)
    }

    /// What may be touched of each plane. The frame must not be a batch.
    pub fn touched(&self) -> impl Iterator<Item = Plane> {
        (0..self.format.planes()).map(|index| self.touched_of(index))
    }

    #[inline]
    fn touched_of(&self, index: usize) -> Plane {
        let Size { width, height } = self.extents[index];
        self.planes[index].part(0..width, 0..height, self.stored_bytes())
    }

    /// Replaces each plane that `is_overwritten` by a copy. The frame must not be a batch.
    ///
    /// # Safety
    /// The planes must be readable.
    pub unsafe fn detach(
        &mut self,
        temporaries: &mut Temporaries,
        is_overwritten: impl Fn(usize, &Plane) -> bool,
    ) -> Result<()> {
        for index in 0..self.format.planes() {
            let plane = self.touched_of(index);
            if is_overwritten(index, &plane) {
                // SAFETY: it is a part of a readable plane.
                self.planes[index] = unsafe { temporaries.copy_of(&plane) }?;
            }
        }
        Ok(())
    }

    /// Whether nothing lies between its rows, and each has chroma of its own. The frame must not be a batch.
    pub(super) fn is_one_run(&self) -> bool {
        let group = self.format.subsampling().group();
        group.height == 1
            && self.size.width.is_multiple_of(group.width)
            && self.touched().all(|plane| plane.is_contiguous())
    }

    /// Makes one row of a frame that [`is_one_run`](Self::is_one_run).
    pub(super) fn merge_rows(&mut self) {
        for size in self.extents.iter_mut().chain([&mut self.size]) {
            *size = Size::new(size.width * size.height, 1);
        }
    }

    /// For a kernel that reads single samples. The frame must not be a batch, or have ten bits.
    pub fn component(&self, component: usize) -> Component {
        let (format, bytes) = (self.format, self.element.size());
        let holds = |plane, i| usize::from(format.order[format.element(plane, i).0]) == component;
        // Every format's rows repeat within four elements.
        let (plane, first) = (0..format.planes())
            .find_map(|plane| Some((plane, (0..4).find(|&i| holds(plane, i))?)))
            .expect("the frame has the component");
        let stride = (1..=4).find(|&stride| holds(plane, first + stride)).expect("rows repeat");
        let (extent, rows) = (self.extents[plane], self.planes[plane]);
        let counts = [extent.width.saturating_sub(first).div_ceil(stride), extent.height];
        let group = format.group_of(component);
        if counts.contains(&0) {
            return Component::default();
        }
        Component {
            data: rows.data.wrapping_add(first * bytes),
            last: counts.map(|count| count as i32 - 1),
            step: rows.step as i32,
            bytes: bytes as u8,
            stride: (stride * bytes) as u8,
            shift: [group.width, group.height].map(|side| side.ilog2() as u8),
        }
    }

    /// The size of one image.
    ///
    /// # Safety
    /// Its lists must be readable.
    pub(super) unsafe fn size_of(&self, image: usize) -> Size {
        let Some(sizes) = self.sizes else { return self.size };
        assert!(sizes.location == Location::Host && image < sizes.height);
        // SAFETY: the row is an aligned record in host memory.
        let [width, height] = unsafe { *sizes.row(image).cast::<[i32; 2]>() }.map(|side| side.max(0) as usize);
        Size::new(width.min(self.size.width), height.min(self.size.height))
    }

    /// One image.
    ///
    /// # Safety
    /// Its lists must be readable.
    pub(super) unsafe fn image(&self, image: usize, size: Size) -> Result<Self> {
        if !self.batched {
            return Ok(*self);
        }
        let mut frame = Self { size, extents: extents(self.format, size), batched: false, sizes: None, ..*self };
        for (index, plane) in frame.planes[..self.format.planes()].iter_mut().enumerate() {
            assert!(plane.location == Location::Host && image < plane.height);
            let record = plane.row(image).cast::<*mut u8>();
            // SAFETY: the row is an aligned record in host memory.
            let (data, step) = unsafe { (*record, *record.add(1).cast::<i32>()) };
            *plane = Plane::new(data, step as isize, frame.extents[index], self.element, Location::Host)?
                .with_separate_rows()?;
            if oxpp_base::cuda::locate(data) != Location::Host {
                return Err(Error::MixedMemory);
            }
        }
        Ok(frame)
    }
}

fn extents(format: Format, size: Size) -> [Size; 4] {
    std::array::from_fn(|plane| format.plane_size(plane, size))
}
