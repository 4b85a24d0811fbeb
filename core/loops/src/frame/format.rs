//! How a frame's components lie in memory.


use oxpp_base::Size;

/// How many pixels share one sample of each chroma.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subsampling {
    /// Each pixel has its own.
    S444,
    /// Two of a row.
    S422,
    /// Two of each of two rows.
    S420,
    /// Four of a row.
    S411,
}

impl Subsampling {
    /// The pixels that share a sample.
    pub const fn group(self) -> Size {
        match self {
            Self::S444 => Size::new(1, 1),
            Self::S422 => Size::new(2, 1),
            Self::S420 => Size::new(2, 2),
            Self::S411 => Size::new(4, 1),
        }
    }
}

/// How a frame's components lie in memory. Their natural order is R, G, B and alpha, or Y, Cb and Cr.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub(super) packing: u32,
    pub(super) components: usize,
    subsampling: Subsampling,
    /// The component at each place in memory.
    pub(super) order: [u8; 4],
}

impl Format {
    /// Three interleaved channels.
    pub const RGB: Self = Self::interleaved(3);
    /// The same, blue first.
    pub const BGR: Self = Self::RGB.reversed();
    /// Three planes of 4:2:0.
    pub const I420: Self = Self::planar(3).subsampled(Subsampling::S420);
    /// A plane of luma, and one of interleaved Cb and Cr at 4:2:0.
    pub const NV12: Self = Self::new(PACKING_SEMIPLANAR, 3).subsampled(Subsampling::S420);
    /// One plane of 4:2:2 as Y, Cb, Y, Cr.
    pub const YUYV: Self = Self::new(PACKING_YUYV, 3).subsampled(Subsampling::S422);
    /// One plane of 4:2:2 as Cb, Y, Cr, Y.
    pub const UYVY: Self = Self::new(PACKING_UYVY, 3).subsampled(Subsampling::S422);

    const fn new(packing: u32, components: usize) -> Self {
        Self { packing, components, subsampling: Subsampling::S444, order: [0, 1, 2, 3] }
    }

    /// One plane of one to four channels.
    pub const fn interleaved(channels: usize) -> Self {
        Self::new(if channels == 1 { PACKING_PLANAR } else { PACKING_INTERLEAVED }, channels)
    }

    /// One to four planes.
    pub const fn planar(planes: usize) -> Self {
        Self::new(PACKING_PLANAR, planes)
    }

    /// For three planes, or for [`NV12`](Self::NV12)'s two.
    pub const fn subsampled(self, subsampling: Subsampling) -> Self {
        Self { subsampling, ..self }
    }

    /// With the first and third components exchanged, as in BGR.
    pub const fn reversed(self) -> Self {
        let [a, b, c, d] = self.order;
        Self { order: [c, b, a, d], ..self }
    }

    /// With Cr before Cb, as in NV21 and YV12.
    pub const fn with_chroma_swapped(self) -> Self {
        let [a, b, c, d] = self.order;
        Self { order: [a, c, b, d], ..self }
    }

    /// With the fourth component before the others, as in ARGB.
    pub const fn with_alpha_first(self) -> Self {
        let [a, b, c, d] = self.order;
        Self { order: [d, a, b, c], ..self }
    }

    /// How many pixels share their chroma.
    pub const fn subsampling(self) -> Subsampling {
        self.subsampling
    }

    /// How many planes it has.
    pub const fn planes(self) -> usize {
        match self.packing {
            PACKING_PLANAR => self.components,
            PACKING_SEMIPLANAR => 2,
            _ => 1,
        }
    }

    /// A plane's width in elements, and its height, in a frame of `size` pixels. Chroma rounds up.
    pub fn plane_size(self, plane: usize, size: Size) -> Size {
        let group = self.group_of(plane);
        Size::new(
            size.width.div_ceil(group.width).saturating_mul(self.lanes(plane)),
            size.height.div_ceil(group.height),
        )
    }

    /// The pixels that one place of a plane serves.
    pub(super) fn group_of(self, plane: usize) -> Size {
        if plane == 0 { Size::new(1, 1) } else { self.subsampling.group() }
    }

    /// The plane's row that serves the frame's row `y`.
    pub(super) fn row_of(self, plane: usize, y: usize) -> usize {
        y >> (self.group_of(plane).height - 1)
    }

    /// The elements at one place of a plane.
    pub(super) fn lanes(self, plane: usize) -> usize {
        match self.packing {
            PACKING_INTERLEAVED => self.components,
            PACKING_PLANAR => 1,
            PACKING_SEMIPLANAR => plane + 1,
            _ => 2,
        }
    }

    /// The place in the order, and the first pixel, of element `i` of a plane's row.
    pub(super) fn element(self, plane: usize, i: usize) -> (usize, usize) {
        let lanes = self.lanes(plane);
        match self.packing {
            PACKING_YUYV | PACKING_UYVY if i % 2 == usize::from(self.packing == PACKING_UYVY) => (0, i / 2),
            PACKING_YUYV | PACKING_UYVY => (1 + i / 2 % 2, i / 4 * 2),
            _ => (plane + i % lanes, i / lanes * self.group_of(plane).width),
        }
    }

    pub(super) fn is_subsampled(self) -> bool {
        self.subsampling != Subsampling::S444
    }

    pub(super) fn is_consistent(self) -> bool {
        let sampling_fits = match self.packing {
            PACKING_INTERLEAVED => !self.is_subsampled(),
            PACKING_PLANAR => !self.is_subsampled() || self.components == 3,
            PACKING_SEMIPLANAR => self.is_subsampled(),
            _ => self.subsampling == Subsampling::S422,
        };
        (1..=4).contains(&self.components)
            && self.order[..self.components].iter().all(|&component| usize::from(component) < self.components)
            && sampling_fits
            && (!self.is_subsampled() || self.order[0] == 0)
    }

    /// Whether it is in one of the `FRAMES_` sets.
    pub(super) fn is_among(self, frames: u32) -> bool {
        frames & if self.is_subsampled() { FRAMES_SUBSAMPLED } else { 1 << self.components } != 0
    }
}
