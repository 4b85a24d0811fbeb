//! Describes the images of a call: one pair, a pair for each plane, or a batch's list.

use std::alloc::Layout;

use oxpp_base::os::memory::Gather;
use oxpp_base::simd::store::Store;
use oxpp_base::{Error, LayoutType, Location, PixelType, Plane, PlaneIndex, Rect, Result, Size, Temporaries};
use oxpp_base::{common_location, cuda};

use super::grid::skew;
use super::params::{ImagePair, PairList, Region};

#[derive(Clone, Copy, Debug)]
pub struct PixelFormat {
    pub scalar_bytes: usize,
    pub channels: usize,
    pub keeps_alpha: bool,
}

impl PixelFormat {
    #[inline]
    pub fn new(PixelType { element, layout }: PixelType) -> Self {
        Self { scalar_bytes: element.bytes(), channels: layout.channels(), keeps_alpha: layout.keeps_alpha() }
    }

    /// For a loop that lacks two channels, which it refuses.
    #[inline]
    pub fn of(pixel: PixelType) -> Result<Self> {
        if pixel.layout == LayoutType::C2 { Err(Error::unsupported(&pixel)) } else { Ok(Self::new(pixel)) }
    }

    #[inline]
    pub fn bytes(self) -> usize {
        self.scalar_bytes * self.channels
    }

    /// An image that a list in host memory names.
    pub fn listed_plane(self, data: *mut u8, step: i32, size: Size) -> Result<Plane> {
        let pixel =
            Layout::from_size_align(self.bytes(), self.scalar_bytes).expect("a scalar's size is a power of two");
        let plane = Plane::new(data, step as isize, size, pixel, Location::Host)?.with_separate_rows()?;
        common_location(Location::Host, [cuda::locate(data)]).map(|_| plane)
    }

    #[inline]
    pub fn store(self, traffic: usize) -> Store {
        if self.keeps_alpha { Store::KeepAlpha { pixel_bytes: self.bytes() } } else { Store::dense(traffic) }
    }
}

/// Replaces each source that any destination shares bytes with by a copy.
///
/// # Safety
/// The sources must be readable.
pub unsafe fn detach_sources(pairs: &mut [[Plane; 2]], temporaries: &mut Temporaries) -> Result<()> {
    let outputs = PlaneIndex::new(pairs.iter().map(|[_, dst]| *dst));
    // SAFETY: the source is readable.
    pairs.iter_mut().try_for_each(|[src, _]| unsafe { temporaries.detach(src, outputs.sharing(*src)) })
}

/// Checks a list's own pointer, and finds where the call runs.
pub fn locate_list(list: *const u8, alignment: usize) -> Result<Location> {
    match list.addr() {
        0 => Err(Error::NullPointer),
        address if !address.is_multiple_of(alignment) => Err(Error::Misaligned { alignment }),
        _ => Ok(cuda::locate(list)),
    }
}

/// Like a [`Plane`] it only describes memory, so a function that reads or writes through one is unsafe.
#[derive(Clone, Copy, Debug)]
pub struct PairSet {
    pub format: PixelFormat,
    pub location: Location,
    pub count: usize,
    /// The part of each source that may be read.
    pub src: Rect,
    /// The part of each destination that may be written.
    pub dst: Rect,
    pub members: Members,
}

#[derive(Clone, Copy, Debug)]
pub enum Members {
    Direct([ImagePair; 4]),
    /// Structs that begin with an `ImagePair`. With `in_place`, each destination is its own source.
    Listed {
        list: *mut u8,
        stride: u32,
        in_place: bool,
    },
}

impl PairSet {
    /// Of one to four pairs.
    pub(super) fn of_planes(format: PixelFormat, sources: &[Plane], destinations: &[Plane]) -> Result<Self> {
        let whole = |planes: &[Plane]| {
            let size = planes[0].size(format.bytes());
            match planes.iter().map(|plane| plane.size(format.bytes())).find(|other| *other != size) {
                Some(other) => Err(Error::SizeMismatch(size, other)),
                None => Ok(Rect { size, ..Rect::default() }),
            }
        };
        let locations = sources.iter().chain(destinations).map(|plane| plane.location);
        let mut direct = [ImagePair::default(); 4];
        for ((pair, src), dst) in direct.iter_mut().zip(sources).zip(destinations) {
            *pair = ImagePair { src: src.data, src_step: src.step as i32, dst: dst.data, dst_step: dst.step as i32 };
        }
        Ok(Self {
            format,
            location: common_location(destinations[0].location, locations)?,
            count: sources.len(),
            src: whole(sources)?,
            dst: whole(destinations)?,
            members: Members::Direct(direct),
        })
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.count == 0 || self.src.size.is_empty() || self.dst.size.is_empty()
    }

    /// The first destination's part, if the host knows it, and else the list.
    #[inline]
    pub fn first_output(&self) -> *mut u8 {
        match self.members {
            Members::Direct([pair, ..]) => self.part(pair.dst, pair.dst_step, self.dst).data,
            Members::Listed { list, .. } => list,
        }
    }

    /// Each destination's part, if the host knows it.
    pub fn outputs(&self) -> [Option<Plane>; 4] {
        let Members::Direct(pairs) = self.members else { return [None; 4] };
        std::array::from_fn(|i| (i < self.count).then(|| self.part(pairs[i].dst, pairs[i].dst_step, self.dst)))
    }

    /// Pixels by which a kernel starts before the destination, so that its stores are aligned.
    #[inline]
    pub fn skew(&self, alignment: usize) -> usize {
        match self.members {
            Members::Direct(_) => skew(self.first_output(), self.format.bytes(), alignment),
            Members::Listed { .. } => 0,
        }
    }

    fn part(&self, data: *mut u8, step: i32, Rect { origin, size }: Rect) -> Plane {
        let (row_bytes, location) = (size.width * self.format.bytes(), self.location);
        Plane { data, step: step as isize, row_bytes, height: size.height, location }
            .translated((origin.x * self.format.bytes()) as isize, origin.y as isize)
    }

    /// The same pairs, with a copy in place of each source that a destination shares bytes with. Lists are left as they
    /// are: [`planes`](Self::planes) sees to those that the host can read.
    ///
    /// # Safety
    /// The sources must be readable.
    pub unsafe fn detached(mut self, temporaries: &mut Temporaries) -> Result<Self> {
        let (given, Members::Direct(pairs)) = (self, &mut self.members) else { return Ok(self) };
        let outputs = given.outputs();
        for pair in &mut pairs[..given.count] {
            let mut part = given.part(pair.src, pair.src_step, given.src);
            // SAFETY: the part lies within a readable source.
            unsafe { temporaries.detach(&mut part, outputs.iter().flatten()) }?;
            let origin = given.src.origin;
            let whole = part.translated(-((origin.x * given.format.bytes()) as isize), -(origin.y as isize));
            (pair.src, pair.src_step) = (whole.data, whole.step as i32);
        }
        Ok(self)
    }

    /// Each source's part and its destination's, for a call on the CPU. A list's sources are detached.
    ///
    /// # Safety
    /// A list must be aligned and readable host memory, and its sources readable.
    pub unsafe fn planes(&self, temporaries: &mut Temporaries) -> Result<Vec<[Plane; 2]>> {
        let parts = |pair: ImagePair| {
            [self.part(pair.src, pair.src_step, self.src), self.part(pair.dst, pair.dst_step, self.dst)]
        };
        let (list, stride, in_place) = match self.members {
            Members::Direct(pairs) => return Ok(pairs[..self.count].iter().copied().map(parts).collect()),
            Members::Listed { list, stride, in_place } => (list, stride as usize, in_place),
        };
        let reach = |Rect { origin, size }| Size::new(origin.x + size.width, origin.y + size.height);
        let listed = |index: usize| {
            // SAFETY: the list is aligned and readable, and has `count` entries.
            let pair = unsafe { list.add(index * stride).cast::<ImagePair>().read() };
            let pair = if in_place { ImagePair { src: pair.dst, src_step: pair.dst_step, ..pair } } else { pair };
            self.format.listed_plane(pair.src, pair.src_step, reach(self.src))?;
            self.format.listed_plane(pair.dst, pair.dst_step, reach(self.dst))?;
            Ok(parts(pair))
        };
        let mut planes = (0..self.count).map(listed).try_gather()?;
        if !in_place {
            // SAFETY: the parts lie within the list's readable sources.
            unsafe { detach_sources(&mut planes, temporaries) }?;
        }
        Ok(planes)
    }

    #[inline]
    pub fn for_kernel(&self) -> PairList {
        let region = |Rect { origin, size }| Region {
            x: origin.x as i32,
            y: origin.y as i32,
            width: size.width as i32,
            height: size.height as i32,
        };
        let shared = PairList {
            channels: self.format.channels as u32,
            written: self.format.channels as u32 - u32::from(self.format.keeps_alpha),
            keeps_alpha: self.format.keeps_alpha,
            src: region(self.src),
            dst: region(self.dst),
            ..PairList::default()
        };
        match self.members {
            Members::Direct(direct) => PairList { direct, ..shared },
            Members::Listed { list, stride, .. } => PairList { list, stride, ..shared },
        }
    }
}
