//! How a frame's components lie in memory.

use oxpp_base::Size;

use super::params::{Arrangement, FRAMES_SUBSAMPLED, FRAMES_TEN_BITS};
use super::ten_bits::GROUP_BYTES;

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
    #[inline]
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
    pub(super) arrangement: Arrangement,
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
    pub const NV12: Self = Self::new(Arrangement::Semiplanar, 3).subsampled(Subsampling::S420);
    /// One plane of 4:2:2 as Y, Cb, Y, Cr.
    pub const YUYV: Self = Self::new(Arrangement::Yuyv, 3).subsampled(Subsampling::S422);
    /// One plane of 4:2:2 as Cb, Y, Cr, Y.
    pub const UYVY: Self = Self::new(Arrangement::Uyvy, 3).subsampled(Subsampling::S422);
    /// UYVY with ten bits for each sample, from each byte's highest bit on, as SMPTE ST 2110 sends it. Its plane is of
    /// bytes, five for each two pixels, and operations see `u16`s.
    pub const UYVP: Self = Self::new(Arrangement::Uyvp, 3).subsampled(Subsampling::S422);
    /// The same from each byte's lowest bit on, as NPP has it.
    pub const UYVP_LITTLE_ENDIAN: Self = Self::new(Arrangement::UyvpLittleEndian, 3).subsampled(Subsampling::S422);

    const fn new(arrangement: Arrangement, components: usize) -> Self {
        Self { arrangement, components, subsampling: Subsampling::S444, order: [0, 1, 2, 3] }
    }

    /// One plane of one to four channels.
    #[inline]
    pub const fn interleaved(channels: usize) -> Self {
        Self::new(if channels == 1 { Arrangement::Planar } else { Arrangement::Interleaved }, channels)
    }

    /// One to four planes.
    #[inline]
    pub const fn planar(planes: usize) -> Self {
        Self::new(Arrangement::Planar, planes)
    }

    /// For three planes, or for [`NV12`](Self::NV12)'s two.
    #[inline]
    pub const fn subsampled(self, subsampling: Subsampling) -> Self {
        Self { subsampling, ..self }
    }

    /// With the first and third components exchanged, as in BGR.
    #[inline]
    pub const fn reversed(self) -> Self {
        let [a, b, c, d] = self.order;
        Self { order: [c, b, a, d], ..self }
    }

    /// With Cr before Cb, as in NV21 and YV12.
    #[inline]
    pub const fn with_chroma_swapped(self) -> Self {
        let [a, b, c, d] = self.order;
        Self { order: [a, c, b, d], ..self }
    }

    /// With the fourth component before the others, as in ARGB.
    #[inline]
    pub const fn with_alpha_first(self) -> Self {
        let [a, b, c, d] = self.order;
        Self { order: [d, a, b, c], ..self }
    }

    /// How many pixels share their chroma.
    #[inline]
    pub const fn subsampling(self) -> Subsampling {
        self.subsampling
    }

    /// How many components a pixel has.
    #[inline]
    pub const fn components(self) -> usize {
        self.components
    }

    /// Whether it packs ten-bit samples into bytes.
    #[inline]
    pub const fn has_ten_bits(self) -> bool {
        matches!(self.arrangement, Arrangement::Uyvp | Arrangement::UyvpLittleEndian)
    }

    /// How many planes it has.
    #[inline]
    pub const fn planes(self) -> usize {
        match self.arrangement {
            Arrangement::Planar => self.components,
            Arrangement::Semiplanar => 2,
            _ => 1,
        }
    }

    /// A plane's width in elements, and its height, in a frame of `size` pixels. Chroma rounds up.
    #[inline]
    pub fn plane_size(self, plane: usize, size: Size) -> Size {
        if self.has_ten_bits() {
            return Size::new(size.width.div_ceil(2).saturating_mul(GROUP_BYTES), size.height);
        }
        let group = self.group_of(plane);
        Size::new(
            size.width.div_ceil(group.width).saturating_mul(self.lanes(plane)),
            size.height.div_ceil(group.height),
        )
    }

    /// The pixels that one place of a plane serves.
    #[inline]
    pub(super) fn group_of(self, plane: usize) -> Size {
        if plane == 0 { Size::new(1, 1) } else { self.subsampling.group() }
    }

    /// The plane's row that serves the frame's row `y`.
    #[inline]
    pub(super) fn row_of(self, plane: usize, y: usize) -> usize {
        y >> (self.group_of(plane).height - 1)
    }

    /// The elements at one place of a plane.
    #[inline]
    pub(super) fn lanes(self, plane: usize) -> usize {
        match self.arrangement {
            Arrangement::Interleaved => self.components,
            Arrangement::Planar => 1,
            Arrangement::Semiplanar => plane + 1,
            _ => 2,
        }
    }

    /// The place in the order, and the first pixel, of element `i` of a plane's row.
    #[inline]
    pub(super) fn element(self, plane: usize, i: usize) -> (usize, usize) {
        let lanes = self.lanes(plane);
        match self.arrangement {
            Arrangement::Yuyv | Arrangement::Uyvy if i % 2 == usize::from(self.arrangement == Arrangement::Uyvy) => {
                (0, i / 2)
            }
            Arrangement::Yuyv | Arrangement::Uyvy => (1 + i / 2 % 2, i / 4 * 2),
            _ => (plane + i % lanes, i / lanes * self.group_of(plane).width),
        }
    }

    #[inline]
    pub(super) fn is_subsampled(self) -> bool {
        self.subsampling != Subsampling::S444
    }

    #[inline]
    pub(super) fn is_consistent(self) -> bool {
        let sampling_fits = match self.arrangement {
            Arrangement::Interleaved => !self.is_subsampled(),
            Arrangement::Planar => !self.is_subsampled() || self.components == 3,
            Arrangement::Semiplanar => self.is_subsampled(),
            _ => self.subsampling == Subsampling::S422,
        };
        (1..=4).contains(&self.components)
            && self.order[..self.components].iter().all(|&component| usize::from(component) < self.components)
            && sampling_fits
            && (!self.is_subsampled() || self.order[0] == 0)
    }

    /// Whether it is in one of the `FRAMES_` sets.
    #[inline]
    pub(super) fn is_among(self, frames: u32) -> bool {
        if self.has_ten_bits() {
            return frames & FRAMES_TEN_BITS != 0;
        }
        frames & if self.is_subsampled() { FRAMES_SUBSAMPLED } else { 1 << self.components } != 0
    }
}
