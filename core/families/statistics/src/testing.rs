//! What the tests share. They compare with plain references, and lend scratch memory that is dirty, misaligned and no
//! larger than asked.

pub use std::any::type_name;

pub use oxpp_base::numeric::Scalar;
pub use oxpp_base::*;
pub use oxpp_testing::*;

pub use crate::*;

/// One pixel, less than a vector, a column, several tiles and blocks, and a row wider than a tile.
pub const SIZES: [Size; 5] =
    [Size::new(1, 1), Size::new(7, 3), Size::new(2, 4200), Size::new(403, 171), Size::new(66_001, 2)];

/// An image that is an ROI, off alignment, of a larger one.
pub struct Sample<T, L> {
    pub elements: Vec<T>,
    pub size: Size,
    frame: Image<T, L>,
    left: usize,
}

impl<T: Element, L: Layout> Sample<T, L> {
    pub fn new(elements: Vec<T>, size: Size, memory: Memory) -> Self {
        let (left, framed) = (size.height / 2 % 4, Size::new(size.width + 4, size.height + 2));
        let loud = bytemuck::pod_read_unaligned(&[0x7f; 16][..size_of::<T>()]);
        let mut frame = upload(&vec![loud; framed.width * framed.height * L::CHANNELS], framed, memory);
        let mut roi = frame.view_mut().roi(Rect::new(left, 1, size.width, size.height)).unwrap();
        roi.copy_from(View::from_slice(&elements, size).unwrap(), STREAM).unwrap();
        Self { elements, size, frame, left }
    }

    pub fn view(&self) -> View<'_, T, L> {
        self.frame.view().roi(Rect::new(self.left, 1, self.size.width, self.size.height)).unwrap()
    }
}

impl<T: Scalar, L: Layout> Sample<T, L> {
    pub fn noise(seed: u64, size: Size, memory: Memory) -> Self {
        Self::new(noise(seed, size.width * size.height * L::CHANNELS), size, memory)
    }

    pub fn channel(&self, channel: usize) -> Vec<f64> {
        self.elements.iter().skip(channel).step_by(L::CHANNELS).map(|element| element.cast()).collect()
    }
}

/// A selection, and what a reference needs to know of it.
pub struct Choice {
    pub mask: Option<Sample<u8, C1>>,
    pub channel: Option<usize>,
}

impl Choice {
    /// Everything, and a mask with one channel.
    pub fn each<L: Layout>(size: Size, memory: Memory) -> [Self; 2] {
        let bytes = (0..size.width * size.height).map(|i| random(9, i)).map(|bits| (bits % 3 * (bits >> 8)) as u8);
        let mask = Some(Sample::new(bytes.collect(), size, memory));
        [Self { mask: None, channel: None }, Self { mask, channel: Some(size.width % L::WRITTEN) }]
    }

    pub fn mask(&self) -> Mask<'_> {
        self.mask.as_ref().map(Sample::view)
    }

    pub fn selected(&self) -> ChannelSelection {
        use ChannelSelection::*;
        self.channel.map_or(All, |channel| [First, Second, Third, Fourth][channel])
    }

    pub fn channels<L: Layout>(&self) -> std::ops::Range<usize> {
        self.channel.map_or(0..L::WRITTEN, |channel| channel..channel + 1)
    }

    pub fn has(&self, pixel: usize) -> bool {
        self.mask.as_ref().is_none_or(|mask| mask.elements[pixel] != 0)
    }

    pub fn values<T: Scalar, L: Layout>(&self, sample: &Sample<T, L>, channel: usize) -> Vec<f64> {
        sample.channel(channel).into_iter().enumerate().filter(|(i, _)| self.has(*i)).map(|(_, value)| value).collect()
    }
}

/// The `count` results that `work` writes. It must write no more.
pub fn results<T: Element>(count: usize, memory: Memory, work: impl FnOnce(Results<'_, T>)) -> Vec<T> {
    let dirt: T = bytemuck::pod_read_unaligned(&[0x5a; 16][..size_of::<T>()]);
    let mut row = upload::<T, C1>(&vec![dirt; count + 1], Size::new(count + 1, 1), memory);
    work(row.view_mut().roi(Rect::new(0, 0, count, 1)).unwrap());
    let mut values = row.view().to_vec(STREAM).unwrap();
    assert_eq!(values.pop(), Some(dirt));
    values
}

/// The pixels that `work` writes to an ROI. It must write nothing round it.
pub fn written<T: Scalar, L: Layout>(
    size: Size,
    memory: Memory,
    work: impl FnOnce(ViewMut<'_, T, L>) -> oxpp_base::Result<()>,
) -> Vec<T> {
    let dirt = vec![T::from_i32(90); size.width * size.height * L::CHANNELS];
    let mut dst = Sample::<T, L>::new(dirt.clone(), size, memory);
    let (roi, before) = (Rect::new(dst.left, 1, size.width, size.height), dst.frame.view().to_vec(STREAM).unwrap());
    work(dst.frame.view_mut().roi(roi).unwrap()).unwrap();
    let pixels = dst.view().to_vec(STREAM).unwrap();
    dst.frame.view_mut().roi(roi).unwrap().copy_from(View::from_slice(&dirt, size).unwrap(), STREAM).unwrap();
    assert!(dst.frame.view().to_vec(STREAM).unwrap() == before);
    pixels
}

/// Lends `bytes` of scratch memory, and checks that what is around them is untouched.
pub fn with_scratch(bytes: usize, memory: Memory, work: impl FnOnce(Scratch<'_>) -> oxpp_base::Result<()>) {
    const GUARD: usize = 257;
    let mut row = upload::<u8, C1>(&vec![0xff; bytes + 2 * GUARD], Size::new(bytes + 2 * GUARD, 1), memory);
    work(row.view_mut().roi(Rect::new(GUARD, 0, bytes, 1)).unwrap().into()).unwrap();
    let after = row.view().to_vec(STREAM).unwrap();
    assert!(after[..GUARD].iter().chain(&after[GUARD + bytes..]).all(|&byte| byte == 0xff));
}

/// Both of those, for a reduction.
pub fn reduce<T: Element>(
    count: usize,
    size: Size,
    memory: Memory,
    work: impl FnOnce(Results<'_, T>, Scratch<'_>) -> oxpp_base::Result<()>,
) -> Vec<T> {
    results(count, memory, |results| with_scratch(scratch_bytes(size), memory, |scratch| work(results, scratch)))
}

#[track_caller]
pub fn assert_close(got: &[f64], want: &[f64], tolerance: f64, context: impl std::fmt::Debug) {
    let close = |(got, want): (&f64, &f64)| got == want || (got - want).abs() <= tolerance * want.abs();
    assert!(got.len() == want.len() && got.iter().zip(want).all(close), "{got:?} is not {want:?}: {context:?}");
}

pub fn total<T: Scalar>(terms: impl Iterator<Item = f64>) -> f64 {
    if T::INTEGER { terms.map(|term| term as i128).sum::<i128>() as f64 } else { terms.sum() }
}

pub fn tolerance<T: Scalar>() -> f64 {
    if T::INTEGER { 0.0 } else { 1e-10 }
}

pub fn mean_of(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

pub fn covariance(a: &[f64], b: &[f64]) -> f64 {
    let means = (mean_of(a), mean_of(b));
    mean_of(&a.iter().zip(b).map(|(a, b)| (a - means.0) * (b - means.1)).collect::<Vec<_>>())
}

/// The exact integral image of the pixels to this power.
pub fn exact_integral(pixels: &[u8], size: Size, power: u32) -> Vec<i64> {
    let (pitch, mut sums) = (size.width + 1, vec![0; (size.width + 1) * (size.height + 1)]);
    for (i, &pixel) in pixels.iter().enumerate() {
        let at = (i / size.width + 1) * pitch + i % size.width + 1;
        sums[at] = i64::from(pixel).pow(power) + sums[at - 1] + sums[at - pitch] - sums[at - pitch - 1];
    }
    sums
}
