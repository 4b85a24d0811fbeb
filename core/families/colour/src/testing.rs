//! What the tests share: frames whose samples' places are spelled out apart from the library's `Format`.

use oxpp_base::numeric::Scalar;
use oxpp_base::{C1, C3, Image, Memory, Rect, Size, View, ViewMut};
use oxpp_testing::*;

use crate::Subsampling::*;
use crate::{Format, Frame, FrameMut};

pub struct Layout {
    format: Format,
    pub components: usize,
    /// The pixels across and down that share their chroma.
    pub group: (usize, usize),
    /// Each component's plane, its first element, and the elements from one sample to the next.
    places: [(usize, usize, usize); 3],
}

const fn layout(
    format: Format,
    components: usize,
    group: (usize, usize),
    places: [(usize, usize, usize); 3],
) -> Layout {
    Layout { format, components, group, places }
}

const PLANES: [(usize, usize, usize); 3] = [(0, 0, 1), (1, 0, 1), (2, 0, 1)];

pub static LAYOUTS: [Layout; 15] = [
    layout(Format::RGB, 3, (1, 1), [(0, 0, 3), (0, 1, 3), (0, 2, 3)]),
    layout(Format::BGR, 3, (1, 1), [(0, 2, 3), (0, 1, 3), (0, 0, 3)]),
    layout(Format::interleaved(4).reversed(), 4, (1, 1), [(0, 2, 4), (0, 1, 4), (0, 0, 4)]),
    layout(Format::interleaved(4).with_alpha_first(), 4, (1, 1), [(0, 1, 4), (0, 2, 4), (0, 3, 4)]),
    layout(Format::planar(3), 3, (1, 1), PLANES),
    layout(Format::planar(3).subsampled(S422), 3, (2, 1), PLANES),
    layout(Format::planar(3).subsampled(S411), 3, (4, 1), PLANES),
    layout(Format::I420, 3, (2, 2), PLANES),
    layout(Format::I420.with_chroma_swapped(), 3, (2, 2), [(0, 0, 1), (2, 0, 1), (1, 0, 1)]),
    layout(Format::NV12, 3, (2, 2), [(0, 0, 1), (1, 0, 2), (1, 1, 2)]),
    layout(Format::NV12.with_chroma_swapped(), 3, (2, 2), [(0, 0, 1), (1, 1, 2), (1, 0, 2)]),
    layout(Format::NV12.subsampled(S411), 3, (4, 1), [(0, 0, 1), (1, 0, 2), (1, 1, 2)]),
    layout(Format::YUYV, 3, (2, 1), [(0, 0, 2), (0, 1, 4), (0, 3, 4)]),
    layout(Format::YUYV.with_chroma_swapped(), 3, (2, 1), [(0, 0, 2), (0, 3, 4), (0, 1, 4)]),
    layout(Format::UYVY, 3, (2, 1), [(0, 1, 2), (0, 0, 4), (0, 2, 4)]),
];

/// A plane of noise with room around it, and a copy on the host.
struct Sheet<T> {
    image: Image<T, C1>,
    roi: Rect,
    elements: Vec<T>,
}

pub struct Canvas<T> {
    layout: &'static Layout,
    size: Size,
    sheets: Vec<Sheet<T>>,
}

impl<T: Scalar> Canvas<T> {
    /// Each plane starts `offset` elements into its rows.
    pub fn new(layout: &'static Layout, size: Size, offset: usize, seed: u64, memory: Memory) -> Self {
        let sheet = |plane: usize| {
            let own = layout.format.plane_size(plane, size);
            let whole = Size::new(own.width + offset + 20, own.height + 2);
            let elements = noise(seed * 4 + plane as u64, whole.width * whole.height);
            Sheet {
                image: upload(&elements, whole, memory),
                roi: Rect::new(offset, 1, own.width, own.height),
                elements,
            }
        };
        Self { layout, size, sheets: (0..layout.format.planes()).map(sheet).collect() }
    }

    pub fn frame(&self) -> Frame<'_, T> {
        let view = |plane: usize| self.sheets[plane].image.view().roi(self.sheets[plane].roi).unwrap();
        match self.sheets.len() {
            1 => Frame::new(self.layout.format, self.size, &[0].map(view)),
            2 => Frame::new(self.layout.format, self.size, &[0, 1].map(view)),
            _ => Frame::new(self.layout.format, self.size, &[0, 1, 2].map(view)),
        }
        .unwrap()
    }

    pub fn frame_mut(&mut self) -> FrameMut<'_, T> {
        let (format, size) = (self.layout.format, self.size);
        let mut views = self.sheets.iter_mut().map(|sheet| sheet.image.view_mut().roi(sheet.roi).unwrap());
        let mut next = || views.next().unwrap();
        match format.planes() {
            1 => FrameMut::new(format, size, [next()]),
            2 => FrameMut::new(format, size, [next(), next()]),
            _ => FrameMut::new(format, size, [next(), next(), next()]),
        }
        .unwrap()
    }

    fn group(&self, c: usize) -> (usize, usize) {
        if c == 0 { (1, 1) } else { self.layout.group }
    }

    /// The plane and index of a pixel's component. Packed 4:2:2 of an odd width lacks its last one.
    fn place(&self, c: usize, x: usize, y: usize) -> Option<(usize, usize)> {
        let ((plane, first, stride), (across, down)) = (self.layout.places[c], self.group(c));
        let (column, Sheet { image, roi, .. }) = (first + x / across * stride, &self.sheets[plane]);
        (column < roi.size.width).then(|| (plane, (1 + y / down) * image.view().size().width + roi.origin.x + column))
    }

    /// A chroma that is lacking is the previous pair's, or else neutral.
    pub fn at(&self, c: usize, x: usize, y: usize) -> T {
        let place = self.place(c, x, y).or_else(|| self.place(c, x.checked_sub(1)?, y));
        place.map_or(T::from_u32(128), |(plane, index)| self.sheets[plane].elements[index])
    }

    pub fn download(&mut self) {
        self.sheets.iter_mut().for_each(|sheet| sheet.elements = sheet.image.view().to_vec(STREAM).unwrap());
    }

    /// Each sample must now be `want(component, x, y)` of its first pixel, and all else as it was.
    #[track_caller]
    pub fn expect(&mut self, want: impl Fn(usize, usize, usize) -> T) {
        for c in 0..3 {
            let (across, down) = self.group(c);
            for y in (0..self.size.height).step_by(down) {
                for x in (0..self.size.width).step_by(across) {
                    if let Some((plane, index)) = self.place(c, x, y) {
                        self.sheets[plane].elements[index] = want(c, x, y);
                    }
                }
            }
        }
        for (plane, sheet) in self.sheets.iter().enumerate() {
            let context = |_| format!("plane {plane} of {:?} at {}, {:?}", self.layout.format, self.size, sheet.roi);
            assert_same(&sheet.image.view().to_vec(STREAM).unwrap(), &sheet.elements, context);
        }
    }
}

/// Around the ends of a thread's, a block's and a warp's pixels on both back ends.
pub const SIZES: [(usize, usize); 9] =
    [(1, 1), (2, 3), (7, 2), (33, 5), (128, 4), (511, 3), (514, 19), (1024, 2), (1061, 7)];

/// A GPU takes a frame with fewer pixels by single samples, which is other code.
pub const MANY_PIXELS: usize = 350_000;

/// One pixel, and rows that end within a vector. On a GPU, also many of those.
pub fn small_and_large(memory: Memory) -> impl Iterator<Item = Size> {
    let sizes = [Size::new(1, 1), Size::new(590, 4), Size::new(1101, MANY_PIXELS / 1100)];
    sizes.into_iter().take(if memory == Memory::Host { 2 } else { 3 })
}

pub fn each_pair(from: impl Fn(&Layout) -> bool, mut check: impl FnMut(&'static Layout, &'static Layout, Size, usize)) {
    let mut turn = 0;
    for source in LAYOUTS.iter().filter(|layout| from(layout)) {
        for output in LAYOUTS.iter().filter(|layout| layout.components == 3) {
            for _ in 0..2 {
                turn += 1;
                let (width, height) = SIZES[random(1, turn) as usize % SIZES.len()];
                // A third are aligned, which has its own path.
                check(source, output, Size::new(width, height), (random(2, turn) as usize % 24).saturating_sub(7));
            }
        }
    }
}

pub fn convert(pixels: &[u8], memory: Memory, work: impl Fn(View<'_, u8, C3>, ViewMut<'_, u8, C3>)) -> Vec<u8> {
    let size = Size::new(256, pixels.len() / 768);
    let mut dst = Image::new(size, memory).unwrap();
    work(upload(pixels, size, memory).view(), dst.view_mut());
    dst.view().to_vec(STREAM).unwrap()
}

/// Whether `got` is `exact` saturated and rounded, but for a tie that floats of 32 bits may take either way.
pub fn is_nearest(got: u8, exact: f64) -> bool {
    (f64::from(got) - exact.clamp(0.0, 255.0)).abs() <= 0.501
}
