//! What the family's tests share: filters that are written out from their definitions in `f64`.

use std::f64::consts::PI;
use std::marker::PhantomData;

pub use oxpp_base::numeric::Scalar;
pub use oxpp_base::*;
use oxpp_loops::sample::{GeometryLayout, Interpolation};
pub use oxpp_testing::*;

use crate::resize_as::{Convention, ResizeAs, resize_as};

/// An image of noise with tight rows, so that an odd width gives an odd step.
pub struct TightImage<T, L> {
    pub size: Size,
    pub elements: Vec<T>,
    memory: Image<T, C1>,
    layout: PhantomData<L>,
}

impl<T: Scalar, L: Layout> TightImage<T, L> {
    pub fn of(elements: Vec<T>, size: Size, memory: Memory) -> Self {
        Self { size, memory: upload(&elements, Size::new(elements.len(), 1), memory), elements, layout: PhantomData }
    }

    pub fn noise(seed: u64, size: Size, memory: Memory) -> Self {
        Self::of(noise(seed, size.width * size.height * L::CHANNELS), size, memory)
    }

    pub fn step(&self) -> isize {
        (self.size.width * L::CHANNELS * size_of::<T>()) as isize
    }

    pub fn view(&self) -> View<'_, T, L> {
        // SAFETY: the memory holds these rows, and is borrowed.
        unsafe { View::from_raw_parts(self.memory.view().as_ptr(), self.step(), self.size) }.unwrap()
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, T, L> {
        let step = self.step();
        // SAFETY: the memory holds these rows, and is borrowed exclusively.
        unsafe { ViewMut::from_raw_parts(self.memory.view_mut().as_mut_ptr(), step, self.size) }.unwrap()
    }

    pub fn result(&self) -> Vec<T> {
        self.memory.view().to_vec(STREAM).unwrap()
    }

    /// What it held at first. Its edge repeats.
    pub fn at(&self, x: isize, y: isize, channel: usize) -> f64 {
        let (x, y) = (x.clamp(0, self.size.width as isize - 1), y.clamp(0, self.size.height as isize - 1));
        self.elements[(y as usize * self.size.width + x as usize) * L::CHANNELS + channel].cast()
    }

    pub fn filtered(&self, columns: &Taps, rows: &Taps, channel: usize) -> f64 {
        rows.iter()
            .flat_map(|&(y, down)| columns.iter().map(move |&(x, across)| down * across * self.at(x, y, channel)))
            .sum()
    }

    /// Each element must be near what `want(x, y, channel)` gives, or unchanged for `None` and for alpha.
    #[track_caller]
    pub fn assert_near(&self, context: &str, want: impl Fn(usize, usize, usize) -> Option<f64>) {
        let [low, high] = [f64::MIN, f64::MAX].map(|end| if T::INTEGER { end.cast::<T>().cast() } else { end });
        // The Lanczos table is within 1e-4 of the function.
        let tolerance = if T::INTEGER {
            0.5 + 3e-4 * high
        } else if size_of::<T>() == 2 {
            0.3
        } else {
            0.06
        };
        for (i, (got, before)) in self.result().into_iter().zip(&self.elements).enumerate() {
            let (x, y, channel) =
                (i / L::CHANNELS % self.size.width, i / L::CHANNELS / self.size.width, i % L::CHANNELS);
            let want = want(x, y, channel).filter(|_| channel < L::WRITTEN);
            let fine =
                want.map_or(got == *before, |want| (want.clamp(low, high) - got.cast::<f64>()).abs() <= tolerance);
            assert!(
                fine,
                "{context}: {} at {x}, {y}, {channel} is {got:?}, not {want:?}",
                std::any::type_name::<(T, L)>()
            );
        }
    }
}

/// Runs `work` from noise onto noise. Every level, thread count and device must give the same bits, and
/// `check` gets the source and that one result.
pub fn with_one_answer<T: Scalar, L: Layout>(
    memory: Memory,
    [from, to]: [Size; 2],
    work: impl Fn(View<'_, T, L>, ViewMut<'_, T, L>, Memory) -> Result<()>,
    check: impl FnOnce(&TightImage<T, L>, &TightImage<T, L>),
) {
    let run = |memory| {
        let (src, mut dst) = (TightImage::noise(1, from, memory), TightImage::noise(2, to, memory));
        work(src.view(), dst.view_mut(), memory).unwrap();
        (src, dst)
    };
    let (src, dst) = run(Memory::Host);
    for_each_setting(memory, || assert_same(&run(memory).1.result(), &dst.result(), |_| format!("{from} to {to}")));
    check(&src, &dst);
}

/// A batch's list, in `memory`.
pub fn list_in<Entry: Copy>(entries: &[Entry], memory: Memory) -> Image<u8, C1> {
    // SAFETY: the tests' entries have no padding.
    let bytes = unsafe { std::slice::from_raw_parts(entries.as_ptr().cast(), size_of_val(entries)) };
    upload(bytes, Size::new(bytes.len(), 1), memory)
}

/// An `ImagePair`, with no padding.
pub fn entry_of<T: Scalar, L: Layout>(src: &TightImage<T, L>, dst: &mut TightImage<T, L>) -> [u64; 4] {
    [src.view().as_ptr() as u64, src.step() as u64, dst.view_mut().as_mut_ptr() as u64, dst.step() as u64]
}

/// Pixels along one axis, with their weights.
pub type Taps = Vec<(isize, f64)>;

fn sinc(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) }
}

pub fn lanczos(distance: f64) -> f64 {
    if distance.abs() < 3.0 { sinc(distance) * sinc(distance / 3.0) } else { 0.0 }
}

pub fn normalised(taps: impl Iterator<Item = (isize, f64)>) -> Taps {
    let taps: Taps = taps.collect();
    let total: f64 = taps.iter().map(|tap| tap.1).sum();
    taps.into_iter().map(|(i, weight)| (i, weight / total)).collect()
}

pub fn taps(interpolation: Interpolation, position: f32) -> Taps {
    let mitchell = |b: f64, c: f64, d: f64| match d {
        ..1.0 => (12.0 - 9.0 * b - 6.0 * c) * d.powi(3) + (12.0 * b + 6.0 * c - 18.0) * d * d + 6.0 - 2.0 * b,
        _ => (-b - 6.0 * c) * d.powi(3) + (6.0 * b + 30.0 * c) * d * d - (12.0 * b + 48.0 * c) * d + 8.0 * b + 24.0 * c,
    };
    let (reach, kernel): (isize, &dyn Fn(f64) -> f64) = match interpolation {
        Interpolation::Nearest => return vec![((position + 0.5).floor() as isize, 1.0)],
        Interpolation::Linear => (1, &|d| 1.0 - d),
        Interpolation::Cubic => {
            (2, &|d| if d < 1.0 { (1.0 - d * d) * (2.0 - d) / 2.0 } else { (1.0 - d) * (2.0 - d) * (3.0 - d) / 6.0 })
        }
        Interpolation::BSpline => (2, &|d| mitchell(1.0, 0.0, d)),
        Interpolation::CatmullRom => (2, &|d| mitchell(0.0, 0.5, d)),
        Interpolation::B05C03 => (2, &|d| mitchell(0.5, 0.3, d)),
        Interpolation::Lanczos4 => (4, &|d| sinc(d) * sinc(d / 4.0)),
        _ => (3, &lanczos),
    };
    let floor = position.floor() as isize;
    normalised((floor + 1 - reach..=floor + reach).map(|i| (i, kernel((i as f64 - f64::from(position)).abs()))))
}

/// Runs a kernel that no NPP name reaches, on images that are small enough for a sanitizer.
pub fn check_small<T: Scalar, L: Layout>(
    memory: Memory,
    call: impl Fn(View<'_, T, L>, ViewMut<'_, T, L>) -> Result<()>,
) {
    let (from, to) = (Size::new(128, 41), Size::new(64, 35));
    let result = |memory| {
        let src = upload(&noise(1, from.width * from.height * L::CHANNELS), from, memory);
        let mut dst = Image::new(to, memory).unwrap();
        call(src.view(), dst.view_mut()).unwrap();
        dst.view().to_vec(STREAM).unwrap()
    };
    let want = result(Memory::Host);
    assert!(want.iter().any(|value| value.cast::<f64>() != 0.0));
    for_each_setting(memory, || assert_same(&result(memory), &want, |_| format!("{} channels", L::CHANNELS)));
}

const CONVENTIONS: [Convention; 3] = [Convention::Pillow, Convention::Pillow12, Convention::OpenCv];
pub const FILTERS: [Interpolation; 5] =
    [Interpolation::Nearest, Interpolation::Linear, Interpolation::Cubic, Interpolation::Lanczos, Interpolation::Area];

pub fn resized<T: ResizeAs, L: GeometryLayout>(
    src: View<'_, T, L>,
    size: Size,
    how: (Convention, Interpolation),
) -> Vec<T> {
    let mut dst = vec![T::zeroed(); size.width * size.height * L::CHANNELS];
    resize_as(src, ViewMut::from_slice(&mut dst, size).unwrap(), how.0, how.1, STREAM).unwrap();
    dst
}

pub fn methods() -> impl Iterator<Item = (Convention, Interpolation)> {
    CONVENTIONS.into_iter().flat_map(|convention| FILTERS.map(|filter| (convention, filter)))
}
