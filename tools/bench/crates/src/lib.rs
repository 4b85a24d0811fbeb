//! The benchmark's Rust peers, each in its fastest default mode and on one thread. A function plans its work once, and
//! `peer_run` repeats it.

use std::borrow::Cow;

use fast_image_resize as fir;
use libblur::{BlurImage, BlurImageMut, ConvolutionMode, EdgeMode, FastBlurChannels, ThreadingPolicy};
use pic_scale::{ImageSize, ImageStore, ImageStoreMut, Resampling, ResamplingFunction, Scaler};
use yuv::{BufferStoreMut, YuvConversionMode, YuvRange, YuvStandardMatrix};

/// An image of bytes. The benchmark keeps `step * height` of them for as long as the work, and no two planes overlap.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Plane {
    data: *mut u8,
    step: u32,
    width: u32,
    height: u32,
    channels: u32,
}

impl Plane {
    fn bytes<'a>(self) -> &'a mut [u8] {
        // SAFETY: see the type. The benchmark reads a result only between runs.
        unsafe { std::slice::from_raw_parts_mut(self.data, self.step as usize * self.height as usize) }
    }

    /// The planes of a subsampled frame.
    fn luma_and_chroma<'a>(self) -> (&'a mut [u8], &'a mut [u8]) {
        self.bytes().split_at_mut(self.step as usize * self.height as usize / 3 * 2)
    }

    fn size(self) -> ImageSize {
        ImageSize::new(self.width as usize, self.height as usize)
    }
}

/// As in `cases.hpp`.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Filter {
    Linear,
    Cubic,
    Lanczos,
    Area,
}

pub struct Work(Box<dyn FnMut()>);

fn work(run: impl FnMut() + 'static) -> Box<Work> {
    Box::new(Work(Box::new(run)))
}

#[unsafe(no_mangle)]
extern "C" fn peer_run(work: &mut Work) {
    work.0();
}

#[unsafe(no_mangle)]
extern "C" fn peer_free(_: Box<Work>) {}

#[unsafe(no_mangle)]
extern "C" fn peer_pic_scale(src: Plane, dst: Plane, filter: Filter) -> Box<Work> {
    fn planned<const N: usize>(plan: std::sync::Arc<Resampling<u8, N>>, src: Plane, dst: Plane) -> Box<Work> {
        let store = |plane: Plane| ImageStoreMut::<u8, N> {
            buffer: pic_scale::BufferStore::Borrowed(plane.bytes()),
            channels: N,
            width: plane.width as usize,
            height: plane.height as usize,
            stride: plane.step as usize,
            bit_depth: 8,
        };
        let ImageStoreMut { channels, width, height, stride, bit_depth, .. } = store(src);
        let source = ImageStore { buffer: Cow::Borrowed(&*src.bytes()), channels, width, height, stride, bit_depth };
        let mut scratch = plan.alloc_scratch();
        work(move || plan.resample_with_scratch(&source, &mut store(dst), &mut scratch).unwrap())
    }

    use ResamplingFunction::{Area, Bilinear, CatmullRom, Lanczos3};
    let scaler = Scaler::new([Bilinear, CatmullRom, Lanczos3, Area][filter as usize]);
    match src.channels {
        1 => planned(scaler.plan_planar_resampling(src.size(), dst.size()).unwrap(), src, dst),
        3 => planned(scaler.plan_rgb_resampling(src.size(), dst.size()).unwrap(), src, dst),
        _ => planned(scaler.plan_rgba_resampling(src.size(), dst.size(), false).unwrap(), src, dst),
    }
}

#[unsafe(no_mangle)]
extern "C" fn peer_fast_image_resize(src: Plane, dst: Plane, filter: Filter) -> Box<Work> {
    use fir::FilterType::{Bilinear, Box, CatmullRom, Lanczos3};
    use fir::PixelType::{U8, U8x2, U8x3, U8x4};
    let image = |plane: Plane| {
        let pixel = [U8, U8x2, U8x3, U8x4][plane.channels as usize - 1];
        fir::images::Image::from_slice_u8(plane.width, plane.height, plane.bytes(), pixel).unwrap()
    };
    let algorithm = fir::ResizeAlg::Convolution([Bilinear, CatmullRom, Lanczos3, Box][filter as usize]);
    let (options, mut resizer) =
        (fir::ResizeOptions::new().resize_alg(algorithm).use_alpha(false), fir::Resizer::new());
    let (src, mut dst) = (image(src), image(dst));
    work(move || resizer.resize(&src, &mut dst, &options).unwrap())
}

fn blur(
    src: Plane,
    dst: Plane,
    run: impl Fn(&BlurImage<u8>, &mut BlurImageMut<u8>) -> Result<(), libblur::BlurError> + 'static,
) -> Box<Work> {
    let Plane { width, height, .. } = src;
    let channels = if src.channels == 1 { FastBlurChannels::Plane } else { FastBlurChannels::Channels3 };
    let source = BlurImage { data: Cow::Borrowed(&*src.bytes()), width, height, stride: src.step, channels };
    let data = libblur::BufferStore::Borrowed(dst.bytes());
    let mut result = BlurImageMut { data, width, height, stride: dst.step, channels };
    work(move || run(&source, &mut result).unwrap())
}

#[unsafe(no_mangle)]
extern "C" fn peer_libblur_gauss(src: Plane, dst: Plane, side: u32, sigma: f64) -> Box<Work> {
    let (taps, edge) = (libblur::GaussianBlurParams::new(side, sigma), EdgeMode::Clamp.as_2d());
    blur(src, dst, move |src, dst| {
        libblur::gaussian_blur(src, dst, taps, edge, ThreadingPolicy::Single, ConvolutionMode::FixedPoint)
    })
}

#[unsafe(no_mangle)]
extern "C" fn peer_libblur_box(src: Plane, dst: Plane, side: u32) -> Box<Work> {
    let window = libblur::BoxBlurParameters::new(side);
    blur(src, dst, move |src, dst| libblur::box_blur(src, dst, window, ThreadingPolicy::Single))
}

#[unsafe(no_mangle)]
extern "C" fn peer_libblur_median(src: Plane, dst: Plane, side: u32) -> Box<Work> {
    blur(src, dst, move |src, dst| libblur::median_blur(src, dst, side / 2, ThreadingPolicy::Single))
}

#[unsafe(no_mangle)]
extern "C" fn peer_yuv_nv12_to_rgb(src: Plane, dst: Plane) -> Box<Work> {
    let ((y_plane, uv_plane), Plane { width, height, step, .. }) = (src.luma_and_chroma(), dst);
    let frame = yuv::YuvBiPlanarImage { y_plane, y_stride: src.step, uv_plane, uv_stride: src.step, width, height };
    let (range, matrix, mode) = (YuvRange::Limited, YuvStandardMatrix::Bt709, YuvConversionMode::Balanced);
    work(move || yuv::yuv_nv12_to_rgb(&frame, dst.bytes(), step, range, matrix, mode).unwrap())
}

fn i420(frame: Plane) -> yuv::YuvPlanarImageMut<'static, u8> {
    let (luma, chroma) = frame.luma_and_chroma();
    let (u, v) = chroma.split_at_mut(chroma.len() / 2);
    let [y_plane, u_plane, v_plane] = [luma, u, v].map(BufferStoreMut::Borrowed);
    let ([y_stride, u_stride, v_stride], height) = ([1, 2, 2].map(|share| frame.step / share), frame.height / 3 * 2);
    yuv::YuvPlanarImageMut { y_plane, y_stride, u_plane, u_stride, v_plane, v_stride, width: frame.width, height }
}

#[unsafe(no_mangle)]
extern "C" fn peer_yuv_i420_to_rgb(src: Plane, dst: Plane) -> Box<Work> {
    let (frame, range, matrix) = (i420(src), YuvRange::Limited, YuvStandardMatrix::Bt601);
    work(move || yuv::yuv420_to_rgb(&frame.to_fixed(), dst.bytes(), dst.step, range, matrix).unwrap())
}

#[unsafe(no_mangle)]
extern "C" fn peer_yuv_rgb_to_i420(src: Plane, dst: Plane) -> Box<Work> {
    let (range, matrix, mode) = (YuvRange::Limited, YuvStandardMatrix::Bt601, YuvConversionMode::Balanced);
    let mut frame = i420(dst);
    work(move || yuv::rgb_to_yuv420(&mut frame, src.bytes(), src.step, range, matrix, mode).unwrap())
}
