//! One call's two frames, and how the output's alpha and chroma come about.

use std::marker::PhantomData;

use oxpp_base::{Result, Temporaries};

use super::any::{AnyFrame, AnyFrameMut};
use super::format::Format;
use super::operation::FrameKinds;
use super::params::{AlphaRule, ChromaGathering};
use super::planes::Planes;

/// Which of a group's pixels give its chroma. Only `u8` has a choice: wider types take the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChromaSampling {
    /// The top left one.
    First,
    /// All, and their mean is truncated.
    TruncatedMean,
    /// All, and their mean is rounded, with ties upwards.
    RoundedMean,
    /// In every four columns, the first on even rows and the third on odd ones.
    Staggered,
}

/// Its planes come from frames that outlive it.
pub struct FrameCall<'a> {
    pub(super) src: Planes,
    pub(super) dst: Planes,
    pub(super) alpha: AlphaRule,
    pub(super) fill: u32,
    sampling: ChromaSampling,
    borrow: PhantomData<AnyFrameMut<'a>>,
}

impl<'a> FrameCall<'a> {
    /// An output's alpha is what its frame asks for, or else the source's, or else opaque.
    #[inline]
    pub fn new(src: AnyFrame<'a>, mut dst: AnyFrameMut<'a>) -> Self {
        let src = src.planes().unwrap_or(dst.planes);
        if dst.alpha.is_none() && dst.planes.components() == 4 && src.components() < 4 {
            dst = dst.opaque();
        }
        Self::between(src, dst)
    }

    /// For an operation that makes a fourth component from fewer.
    #[inline]
    pub fn computing_alpha(src: AnyFrame<'a>, dst: AnyFrameMut<'a>) -> Self {
        Self::between(src.planes().unwrap_or(dst.planes), dst)
    }

    /// For an operation that computes three components. In place, the source's alpha is the one to keep, so the output
    /// need not be read for it.
    #[inline]
    pub fn passing_alpha(src: AnyFrame<'a>, mut dst: AnyFrameMut<'a>) -> Self {
        let is_own = src.planes().is_none() && dst.planes.format == Format::interleaved(4);
        dst.alpha.take_if(|alpha| is_own && *alpha == AlphaRule::Kept);
        Self::new(src, dst)
    }

    #[inline]
    fn between(src: Planes, AnyFrameMut { planes: dst, alpha, fill, .. }: AnyFrameMut<'a>) -> Self {
        let alpha = alpha.filter(|_| dst.components() == 4).unwrap_or(AlphaRule::Computed);
        Self { src, dst, alpha, fill, sampling: ChromaSampling::First, borrow: PhantomData }
    }

    #[inline]
    pub fn sampled(self, sampling: ChromaSampling) -> Self {
        Self { sampling, ..self }
    }

    #[inline]
    pub fn src(&self) -> &Planes {
        &self.src
    }

    #[inline]
    pub fn dst(&self) -> &Planes {
        &self.dst
    }

    /// Copies each plane of the source that the output could overwrite before it is read. They must not be batches.
    ///
    /// # Safety
    /// The temporaries must outlive the source's use.
    pub(super) unsafe fn detach_source(&mut self, kinds: &FrameKinds, temporaries: &mut Temporaries) -> Result<()> {
        let (given, dst) = (self.src, &self.dst);
        let is_overwritten = |index: usize, plane: &_| {
            dst.touched().enumerate().any(|(to, output)| {
                output.shares_bytes_with(plane) && !(to == index && kinds.is_in_place(&given, dst, index))
            })
        };
        // SAFETY: the source is borrowed for the call.
        unsafe { self.src.detach(temporaries, is_overwritten) }
    }

    #[inline]
    pub(super) fn chroma_gathering(&self) -> ChromaGathering {
        let group = self.dst.format.subsampling().group();
        let (first, pixels) = (if group.width == 2 { 0x00ff_00ff } else { 0xff }, (group.width * group.height) as u32);
        let one = |masks| ChromaGathering { masks, bias: 0, shift: 0 };
        let mean = |bias: u32| ChromaGathering { masks: [!0; 2], bias: bias * 0x0001_0001, shift: pixels.ilog2() };
        match self.sampling {
            ChromaSampling::First => one([first, if group.height == 2 { 0 } else { first }]),
            ChromaSampling::Staggered => one([0xff, 0x00ff_0000]),
            ChromaSampling::TruncatedMean => mean(0),
            ChromaSampling::RoundedMean => mean(pixels / 2),
        }
    }
}
