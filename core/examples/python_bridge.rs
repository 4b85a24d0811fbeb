//! Lets `tools/peers` call the parts of the Rust API that have no C form. Images have no padding, and
//! any refusal aborts.

#![allow(clippy::missing_safety_doc, reason = "each array must be as its fields say")]

use std::slice;

use oxpp_core::ops::colour::{Format, Frame};
use oxpp_core::ops::*;
use oxpp_core::*;

const CONVENTIONS: [Convention; 3] = [Convention::Pillow, Convention::Pillow12, Convention::OpenCv];
const FILTERS: [Interpolation; 5] =
    [Interpolation::Nearest, Interpolation::Linear, Interpolation::Cubic, Interpolation::Lanczos, Interpolation::Area];

/// A NumPy array of three dimensions.
#[repr(C)]
pub struct Array {
    data: *mut u8,
    height: usize,
    width: usize,
    channels: usize,
    element_bytes: usize,
}

impl Array {
    unsafe fn view<'a, T: Element, L: Layout>(&self) -> ViewMut<'a, T, L> {
        let step = self.width * self.channels * self.element_bytes;
        let size = Size::new(step / size_of::<T>() / L::CHANNELS, self.height);
        // SAFETY: the caller's promise.
        unsafe { ViewMut::from_raw_parts(self.data.cast(), step as isize, size) }.unwrap()
    }
}

/// `resize_as` of `u8`, `u16` or `f32`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bridge_resize(src: &Array, dst: &Array, convention: usize, filter: usize) {
    macro_rules! resize {
        ($($type:ty),*) => {$(
            resize!(@in $type: C1, C3, C4);
        )*};
        (@in $type:ty: $($layout:ty),*) => {$(
            if (src.element_bytes, src.channels) == (size_of::<$type>(), <$layout>::CHANNELS) {
                // SAFETY: the caller's promise.
                let (src, dst) = unsafe { (src.view::<$type, $layout>(), dst.view()) };
                return resize_as(src.as_view(), dst, CONVENTIONS[convention], FILTERS[filter], Stream::DEFAULT).unwrap();
            }
        )*};
    }
    resize!(u8, u16, f32);
    panic!("no such format");
}

/// `preprocess` into square, planar `f16` images of 0 to 1. A frame is RGB, or NV12 if it has one channel.
/// With a `shorter_side` of 0, it is letterboxed in grey.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bridge_preprocess(
    frames: *const Array,
    count: usize,
    dst: &Array,
    convention: usize,
    filter: usize,
    shorter_side: usize,
) {
    // SAFETY: the caller's promise.
    let (frames, dst) = unsafe { (slice::from_raw_parts(frames, count), dst.view::<f16, C1>()) };
    let picture = |frame: &Array| {
        // SAFETY: the caller's promise.
        let bytes = unsafe { slice::from_raw_parts(frame.data, frame.width * frame.height * frame.channels) };
        if frame.channels == 3 {
            return Picture::rgb(View::<u8, C3>::from_slice(bytes, Size::new(frame.width, frame.height))?);
        }
        let size = Size::new(frame.width, frame.height / 3 * 2);
        let (luma, chroma) = bytes.split_at(size.width * size.height);
        let planes = [View::from_slice(luma, size)?, View::from_slice(chroma, Format::NV12.plane_size(1, size))?];
        Picture::yuv(Frame::new(Format::NV12, size, &planes)?, Standard::Bt601, YuvRange::Limited)
    };
    let (pictures, side) =
        (frames.iter().map(picture).collect::<Result<Vec<_>>>().unwrap(), dst.as_view().size().width);
    let mut input = ModelInput::new(Size::new(side, side), CONVENTIONS[convention], FILTERS[filter]);
    (input.fill, input.scale) = ([114; 3], [1.0 / 255.0; 3]);
    input.fit = if shorter_side == 0 { Fit::Letterbox } else { Fit::ShorterSide(shorter_side) };
    preprocess(&pictures, dst, &input, Stream::DEFAULT).unwrap();
}
