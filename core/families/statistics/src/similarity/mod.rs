//! Structural similarity at one or several scales. Twin of `similarity.cuh`.

mod cpu;
mod gpu;


use super::{Results, Scratch, leading};
use oxpp_loops::reduce::walk::Walk;
use oxpp_base::{Error, Layout, Location, Plane, Result, Size, Stream, View};

const TAPS: usize = SSIM_TAPS as usize;
/// A Gaussian with a deviation of 1.5.
const WINDOW: [f64; TAPS] = mirrored([
    0.00102838008447911,
    0.007598758135239185,
    0.03600077212843083,
    0.10936068950970002,
    0.2130055377112537,
    0.26601172486179436,
]);
/// The lowpass filter of the 9/7 wavelet, as NPP rounds it.
const LOWPASS: [f64; SSIM_LOWPASS_TAPS as usize] = mirrored([0.026726, -0.016828, -0.078201, 0.266849, 0.602913]);
/// The scales' exponents, from Wang, Simoncelli and Bovik (2003).
const WEIGHTS: [f64; SSIM_SCALES as usize] = [0.0448, 0.2856, 0.3001, 0.2363, 0.1333];
/// SSIM first shrinks the shorter side to about this.
const VIEWED_SIDE: usize = 256;

/// A measure of structural similarity, with NPP's scales and windows. It is below zero for an image and its negative:
/// a power keeps its base's sign, and a product of scales is negative if any of them is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Similarity {
    /// SSIM, after a box filter has shrunk the shorter side to about 256 pixels.
    Single = SSIM_SINGLE as isize,
    /// Wang's multi-scale SSIM, of images from 16 pixels a side.
    MultiScale = SSIM_WANG as isize,
    /// MS-SSIM*, which has no stabilising constants, of images from 176 pixels a side.
    MultiScaleStar = SSIM_STAR as isize,
}

/// How one scale is made from the one before.
#[derive(Clone, Copy)]
enum Shrink {
    Box(usize),
    Lowpass,
}

#[derive(Clone, Copy)]
struct Scale {
    /// `None` for the caller's own images.
    shrink: Option<Shrink>,
    size: Size,
    weight: f64,
    is_last: bool,
}

/// Two images: the caller's bytes, or `f32`s in scratch memory.
#[derive(Clone, Copy)]
struct Images {
    planes: [Plane; 2],
    size: Size,
    channels: usize,
    are_bytes: bool,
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
    fn factor(self) -> usize {
        if let Self::Box(factor) = self { factor } else { 2 }
    }

    fn taps(self) -> usize {
        if let Self::Box(factor) = self { factor } else { LOWPASS.len() }
    }

    fn divisor(self) -> f32 {
        if let Self::Box(factor) = self { (factor * factor) as f32 } else { 1.0 }
    }

    /// As in NPP, an odd side gains a pixel, whatever the factor.
    fn apply(self, size: Size) -> Size {
        let side = |side: usize| side / self.factor() + side % 2;
        Size::new(side(size.width), side(size.height))
    }
}

impl Scale {
    fn step(&self, channels: usize) -> usize {
        (self.size.width * channels * size_of::<f32>()).next_multiple_of(Scratch::ALIGNMENT)
    }

    /// Of one image in scratch memory.
    fn image_bytes(&self, channels: usize) -> usize {
        self.shrink.map_or(0, |_| self.step(channels).saturating_mul(self.size.height))
    }
}

impl Similarity {
    /// The least width and height.
    pub fn shortest_side(self) -> usize {
        match self {
            Self::Single => 1,
            Self::MultiScale => 1 << (WEIGHTS.len() - 1),
            Self::MultiScaleStar => TAPS << (WEIGHTS.len() - 1),
        }
    }

    /// The [`Scratch`] memory that it needs on either device.
    pub fn scratch_bytes<L: Layout>(self, size: Size) -> usize {
        let bytes = |scale: &Scale| {
            scale.image_bytes(L::CHANNELS).saturating_mul(2).saturating_add(gpu::sums_bytes(scale, L::CHANNELS))
        };
        let limited = Size::new(size.width.min(Plane::LIMIT), size.height.min(Plane::LIMIT));
        self.scales(limited).iter().map(bytes).fold(Scratch::ALIGNMENT, usize::saturating_add)
    }

    /// Pixels in each direction whose windows are not scored.
    fn lost(self) -> usize {
        if self == Self::MultiScaleStar { TAPS - 1 } else { 0 }
    }

    fn scales(self, mut size: Size) -> Vec<Scale> {
        if self == Self::Single {
            let factor = (size.width.min(size.height) + VIEWED_SIDE / 2) / VIEWED_SIDE;
            let shrink = (factor > 1).then_some(Shrink::Box(factor));
            return vec![Scale {
                shrink,
                size: shrink.map_or(size, |shrink| shrink.apply(size)),
                weight: 1.0,
                is_last: true,
            }];
        }
        let scale = |(level, weight)| {
            let shrink = (level > 0).then_some(if self == Self::MultiScale { Shrink::Box(2) } else { Shrink::Lowpass });
            size = shrink.map_or(size, |shrink| shrink.apply(size));
            Scale { shrink, size, weight, is_last: level + 1 == WEIGHTS.len() }
        };
        WEIGHTS.into_iter().enumerate().map(scale).collect()
    }
}

/// A validated call.
struct Call {
    method: Similarity,
    original: Images,
    scales: Vec<(Scale, Images)>,
    /// An `f32` for each leading channel.
    results: Plane,
}

/// Each channel's structural similarity, which is 1 for equal images.
pub fn similarity<L: Layout>(
    a: View<'_, u8, L>,
    b: View<'_, u8, L>,
    method: Similarity,
    results: Results<'_, f32>,
    mut scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (results, size) = (leading(results, L::WRITTEN)?, a.size());
    let walk = Walk::new::<u8>([a.plane, b.plane], L::CHANNELS);
    let location = walk.validate([results.location].into_iter().chain(scratch.location()))?;
    if size.is_empty() {
        return Ok(());
    }
    if size.width.min(size.height) < method.shortest_side() {
        return Err(Error::OutOfBounds);
    }
    let original = Images { planes: walk.sources, size, channels: L::CHANNELS, are_bytes: true };
    let place = |scale: Scale| {
        Ok((scale, if scale.shrink.is_some() { original.shrunk(&scale, &mut scratch)? } else { original }))
    };
    let call =
        Call { method, original, scales: method.scales(size).into_iter().map(place).collect::<Result<_>>()?, results };
    match location {
        Location::Host => oxpp_base::cpu::run(stream, || cpu::run(&call)),
        Location::Device => gpu::run(&call, scratch, stream),
    }
}

impl Images {
    fn shrunk(&self, scale: &Scale, scratch: &mut Scratch<'_>) -> Result<Self> {
        let pixel = std::alloc::Layout::array::<f32>(self.channels).expect("a pixel is a few bytes");
        let (step, location) = (scale.step(self.channels) as isize, Some(self.planes[0].location));
        let mut plane =
            || Plane::new(scratch.take(scale.image_bytes(self.channels))?, step, scale.size, pixel, location);
        Ok(Self { planes: [plane()?, plane()?], size: scale.size, channels: self.channels, are_bytes: false })
    }
}
