//! The measures, and the scales at which each compares images.

use oxpp_base::{Scratch, Size, settings, shared_constants};

settings! {
    /// A measure of structural similarity. It is below zero for an image and its negative: a power keeps its base's
    /// sign, and a product of scales is negative if any of them is.
    enum SimilarityMethod {
        /// SSIM: the mean over the windows around all pixels, with the edges repeated.
        Single,
        /// Wang's multi-scale SSIM, of images from 16 pixels a side. A scale's exponent is applied to each window.
        MultiScale,
        /// MS-SSIM*, which has no stabilising constants, of images from 176 pixels a side.
        MultiScaleStar,
    }

    /// The choices of a structural similarity.
    struct SimilaritySettings {
        /// The measure.
        method: SimilarityMethod = SimilarityMethod::Single,
        /// Whether a box filter first shrinks the shorter side to about 256 pixels. Only the single scale can.
        shrinks_first: bool = false,
    }
}

shared_constants! {
    /// Taps of the structural similarity's window.
    SSIM_TAPS = 11;
    /// Taps of the lowpass filter between the scales of MS-SSIM*.
    SSIM_LOWPASS_TAPS = 9;
    /// The most scales.
    SSIM_SCALES = 5;
}

pub const TAPS: usize = SSIM_TAPS as usize;
/// A Gaussian with a deviation of 1.5.
pub const WINDOW: [f64; TAPS] = mirrored([
    0.00102838008447911,
    0.007598758135239185,
    0.03600077212843083,
    0.10936068950970002,
    0.2130055377112537,
    0.26601172486179436,
]);
/// The lowpass filter of the 9/7 wavelet, to six places.
pub const LOWPASS: [f64; SSIM_LOWPASS_TAPS as usize] = mirrored([0.026726, -0.016828, -0.078201, 0.266849, 0.602913]);
/// The scales' exponents, from Wang, Simoncelli and Bovik (2003).
const WEIGHTS: [f64; SSIM_SCALES as usize] = [0.0448, 0.2856, 0.3001, 0.2363, 0.1333];
/// `shrinks_first` makes the shorter side about this.
const VIEWED_SIDE: usize = 256;

/// How one scale is made from the one before.
#[derive(Clone, Copy)]
pub enum Shrink {
    Box(usize),
    Lowpass,
}

#[derive(Clone, Copy)]
pub struct Scale {
    /// `None` for the caller's own images.
    pub shrink: Option<Shrink>,
    pub size: Size,
    pub weight: f64,
    pub is_last: bool,
}

const fn mirrored<const HALF: usize, const N: usize>(half: [f64; HALF]) -> [f64; N] {
    let (mut taps, mut i) = ([0.0; N], 0);
    while i < HALF {
        (taps[i], taps[N - 1 - i]) = (half[i], half[i]);
        i += 1;
    }
    taps
}

impl Shrink {
    pub fn factor(self) -> usize {
        if let Self::Box(factor) = self { factor } else { 2 }
    }

    pub fn taps(self) -> usize {
        if let Self::Box(factor) = self { factor } else { LOWPASS.len() }
    }

    #[inline]
    pub fn tap(self, index: usize) -> f32 {
        if let Self::Box(_) = self { 1.0 } else { LOWPASS[index] as f32 }
    }

    pub fn divisor(self) -> f32 {
        if let Self::Box(factor) = self { (factor * factor) as f32 } else { 1.0 }
    }

    /// An odd side gains a pixel, whatever the factor.
    fn apply(self, size: Size) -> Size {
        let side = |side: usize| side / self.factor() + side % 2;
        Size::new(side(size.width), side(size.height))
    }
}

impl Scale {
    pub fn step(&self, channels: usize) -> usize {
        (self.size.width * channels * size_of::<f32>()).next_multiple_of(Scratch::ALIGNMENT)
    }

    /// Of one image in scratch memory.
    pub fn image_bytes(&self, channels: usize) -> usize {
        self.shrink.map_or(0, |_| self.step(channels).saturating_mul(self.size.height))
    }
}

impl SimilarityMethod {
    /// The least width and height.
    pub fn shortest_side(self) -> usize {
        match self {
            Self::Single => 1,
            Self::MultiScale => 1 << (WEIGHTS.len() - 1),
            Self::MultiScaleStar => TAPS << (WEIGHTS.len() - 1),
        }
    }

    /// Pixels in each direction whose windows are not scored.
    pub(super) fn lost(self) -> usize {
        if self == Self::MultiScaleStar { TAPS - 1 } else { 0 }
    }
}

impl SimilaritySettings {
    /// From the finest to the coarsest.
    pub(super) fn scales(self, mut size: Size) -> impl Iterator<Item = Scale> {
        let weights = if self.method == SimilarityMethod::Single { &[1.0][..] } else { &WEIGHTS };
        let factor = (size.width.min(size.height) + VIEWED_SIDE / 2) / VIEWED_SIDE;
        weights.iter().enumerate().map(move |(level, &weight)| {
            let shrink = match self.method {
                SimilarityMethod::Single => (self.shrinks_first && factor > 1).then_some(Shrink::Box(factor)),
                SimilarityMethod::MultiScale => (level > 0).then_some(Shrink::Box(2)),
                SimilarityMethod::MultiScaleStar => (level > 0).then_some(Shrink::Lowpass),
            };
            size = shrink.map_or(size, |shrink| shrink.apply(size));
            Scale { shrink, size, weight, is_last: level + 1 == weights.len() }
        })
    }
}
