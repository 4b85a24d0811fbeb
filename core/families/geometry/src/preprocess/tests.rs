//! Preprocessing against its separate steps.

use oxpp_loops::frame::{Format, Frame, Standard, Subsampling, YuvRange};

use crate::testing::*;
use crate::*;

on_each_device!(formats_have_one_answer, long_batches, rust_only_each_kernel);

fn batch_in<T: TensorElement>(memory: Memory, pictures: &[Picture<'_>], input: &ModelInput) -> Vec<T> {
    let size = input.tensor_size(pictures.len());
    let mut tensor = upload(&vec![from_bits(0x1234_5678); size.width * size.height], size, memory);
    preprocess(pictures, tensor.view_mut(), input, STREAM).unwrap();
    tensor.view().to_vec(STREAM).unwrap()
}

fn batch<T: TensorElement>(pictures: &[Picture<'_>], input: &ModelInput) -> Vec<T> {
    batch_in(Memory::Host, pictures, input)
}

/// A picture's levels as they are, interleaved.
fn levels(picture: Picture<'_>, size: Size, channels: Channels) -> Vec<f32> {
    let mut input = ModelInput::new(size, Convention::OpenCv, Interpolation::Nearest);
    (input.planar, input.channels) = (false, channels);
    batch(&[picture], &input)
}

fn planes<T: Scalar, const N: usize>(format: Format, size: Size) -> [Image<T, C1>; N] {
    std::array::from_fn(|plane| {
        let size = format.plane_size(plane, size);
        upload(&noise(plane as u64, size.width * size.height), size, Memory::Host)
    })
}

#[test]
fn yuv_follows_the_standards() {
    fn check<T: PictureElement, const N: usize>(format: Format, level: f64, full: f64, tolerance: f64) {
        let size = Size::new(2101, 7);
        let planes = planes::<T, N>(format, size);
        let frame = Frame::new(format, size, &planes.each_ref().map(Image::view)).unwrap();
        let sample = |plane: usize, x: usize, y: usize| planes[plane].view().row(y).unwrap()[x].cast::<f64>() / level;
        let standards =
            [(Standard::Bt601, 0.299, 0.114), (Standard::Bt709, 0.2126, 0.0722), (Standard::Bt2020, 0.2627, 0.0593)];
        for (standard, kr, kb) in standards {
            for (range, black, luma, chroma) in
                [(YuvRange::Limited, 16.0, 219.0, 224.0), (YuvRange::Full, 0.0, full, full)]
            {
                let picture = Picture::yuv(frame, standard, range).unwrap();
                let (rgb, grey) = (levels(picture, size, Channels::Rgb), levels(picture, size, Channels::Grey));
                for (i, (rgb, grey)) in rgb.chunks(3).zip(grey).enumerate() {
                    let (x, y) = (i % size.width, i / size.width);
                    let difference =
                        |c: usize| if N == 2 { sample(1, x / 2 * 2 + c, y / 2) } else { sample(1 + c, x / 2, y / 2) };
                    let ([cb, cr], y) =
                        ([0, 1].map(|c| (difference(c) - 128.0) / chroma), (sample(0, x, y) - black) / luma);
                    let (r, b) = (y + 2.0 * (1.0 - kr) * cr, y + 2.0 * (1.0 - kb) * cb);
                    for (got, want) in rgb.iter().chain([&grey]).zip([r, (y - kr * r - kb * b) / (1.0 - kr - kb), b, y])
                    {
                        let error = f64::from(*got) - 255.0 * want.clamp(0.0, 1.0);
                        assert!(error.abs() <= tolerance, "{standard:?} {range:?} pixel {i} is {error} off");
                    }
                }
            }
        }
    }
    check::<u8, 2>(Format::NV12, 1.0, 255.0, 0.501);
    check::<u8, 3>(Format::I420, 1.0, 255.0, 0.501);
    check::<u16, 2>(Format::NV12, 256.0, 1023.0 / 4.0, 0.003);
}

#[test]
fn rgb_orders_and_grey() {
    let (size, pixel) = (Size::new(1, 1), [10_u8, 100, 200, 77]);
    let picture = |format: Format, count| {
        let plane = View::from_slice(&pixel[..count], Size::new(count, 1)).unwrap();
        Picture::rgb(Frame::new(format, size, &[plane]).unwrap()).unwrap()
    };
    assert_eq!(levels(picture(Format::RGB, 3), size, Channels::Bgr), [200.0, 100.0, 10.0]);
    assert_eq!(levels(picture(Format::BGR, 3), size, Channels::Rgb), [200.0, 100.0, 10.0]);
    assert_eq!(levels(picture(Format::interleaved(4), 4), size, Channels::Rgb), [10.0, 100.0, 200.0]);
    assert_eq!(levels(picture(Format::RGB, 3), size, Channels::Grey), [84.0]);
    assert_eq!(levels(picture(Format::interleaved(1), 1), size, Channels::Bgr), [10.0; 3]);
}

/// Resizes RGB levels, pads or crops them, and normalises them.
fn step_by_step(rgb: View<'_, u8, C3>, input: &ModelInput) -> Vec<f32> {
    let (to, Size { width, height }) = (input.fit.place(rgb.size(), input.size).unwrap(), input.size);
    let pixels =
        resized(rgb, Size::new(to.width as usize, to.height as usize), (input.convention, input.interpolation));
    let value = |i: usize| {
        let (pixel, c) = if input.planar { (i % (width * height), i / (width * height)) } else { (i / 3, i % 3) };
        let (x, y) = ((pixel % width) as i32 - to.x, (pixel / width) as i32 - to.y);
        let inside = (0..to.width).contains(&x) && (0..to.height).contains(&y);
        let level = if inside { pixels[3 * (y * to.width + x) as usize + c] } else { input.fill[c] };
        f32::from(level).mul_add(input.scale[c], input.offset[c])
    };
    (0..3 * width * height).map(value).collect()
}

#[test]
fn a_mixed_batch_equals_its_steps() {
    let sizes = [Size::new(813, 471), Size::new(33, 151), Size::new(60, 9)];
    let (nv12, [bgra], [grey]) = (
        planes::<u8, 2>(Format::NV12, sizes[0]),
        planes::<u8, 1>(Format::interleaved(4), sizes[1]),
        planes::<u8, 1>(Format::planar(1), sizes[2]),
    );
    let nv12 = Frame::new(Format::NV12, sizes[0], &nv12.each_ref().map(Image::view)).unwrap();
    let whole = [
        Picture::yuv(nv12, Standard::Bt709, YuvRange::Limited).unwrap(),
        Picture::rgb(Frame::new(Format::interleaved(4).reversed(), sizes[1], &[bgra.view()]).unwrap()).unwrap(),
        Picture::rgb(grey.view()).unwrap(),
    ];
    let rgb = [0, 1, 2]
        .map(|i| levels(whole[i], sizes[i], Channels::Rgb).iter().map(|&level| level as u8).collect::<Vec<_>>());
    let crops = [
        (0, Rect::new(0, 0, 813, 471)),
        (0, Rect::new(7, 3, 301, 468)),
        (0, Rect::new(810, 469, 3, 1)),
        (1, Rect::new(1, 0, 32, 151)),
        (2, Rect::new(0, 0, 60, 9)),
    ];
    let pictures = crops.map(|(i, crop)| whole[i].cropped(crop).unwrap());

    let fits = [Fit::Stretch, Fit::Letterbox, Fit::LetterboxAtCorner, Fit::ShorterSide(90)];
    for (round, (convention, filter)) in methods().enumerate() {
        let input = ModelInput::new(Size::new(101, 75), convention, filter);
        let mut input = input.normalised([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]);
        (input.fit, input.planar, input.fill) = (fits[round % 4], round % 3 != 0, [114, 0, 255]);
        let part = |(i, crop): (usize, Rect)| View::from_slice(&rgb[i], sizes[i]).unwrap().roi(crop).unwrap();
        let want: Vec<f32> = crops.into_iter().flat_map(|crop| step_by_step(part(crop), &input)).collect();
        for_each_setting(Memory::Host, || assert_same(&batch(&pictures, &input), &want, |_| format!("{input:?}")));
        assert!(batch::<f16>(&pictures, &input).into_iter().eq(want.iter().map(|&value| f16::from_f32(value))));
        assert!(batch::<bf16>(&pictures, &input).into_iter().eq(want.iter().map(|&value| bf16::from_f32(value))));
        assert!(batch::<u8>(&pictures, &input).into_iter().eq(want.iter().map(|value| value.round_ties_even() as u8)));
    }
}

/// Frames of one element type and number of planes, in their memory.
struct Frames<T: Scalar, const N: usize>(Vec<(Format, Size, [UsedPart<T>; N])>);
type UsedPart<T> = (Image<T, C1>, Rect);

impl<T: PictureElement, const N: usize> Frames<T, N> {
    /// The last two sizes have chroma planes that round down, and so the very last has none.
    fn new(formats: &[Format], memory: Memory) -> Self {
        let frame = |format: Format, (width, height, short): (usize, usize, usize)| {
            let size = Size::new(width, height);
            let plane = |plane: usize| {
                let short = if plane > 0 && format.subsampling().group().width == 2 { short } else { 0 };
                let [size, used] = [0, short].map(|less| format.plane_size(plane, Size::new(width - less, height)));
                (
                    upload(&noise(plane as u64, size.width * size.height), size, memory),
                    Rect { size: used, ..Rect::default() },
                )
            };
            (format, size, std::array::from_fn(plane))
        };
        let sizes = [(151, 97, 0), (1, 1, 0), (33, 41, 1), (1, 3, 1)];
        Self(formats.iter().flat_map(|&format| sizes.map(|size| frame(format, size))).collect())
    }

    fn pictures(&self) -> impl Iterator<Item = Picture<'_>> {
        self.0.iter().enumerate().map(|(i, (format, size, planes))| {
            let frame =
                Frame::new(*format, *size, &planes.each_ref().map(|(image, used)| image.view().roi(*used).unwrap()))
                    .unwrap();
            let (standard, range) =
                [(Standard::Bt709, YuvRange::Limited), (Standard::Bt601, YuvRange::Full)][i / 2 % 2];
            let picture = Picture::rgb(frame).or_else(|_| Picture::yuv(frame, standard, range)).unwrap();
            if i % 8 == 0 { picture.cropped(Rect::new(3, 5, 148, 71)).unwrap() } else { picture }
        })
    }
}

fn formats_have_one_answer(memory: Memory) {
    let four = Format::interleaved(4);
    let packed =
        [Format::YUYV, Format::UYVY.with_chroma_swapped(), Format::BGR, four.with_alpha_first(), Format::planar(1)];
    let frames = [Memory::Host, memory].map(|memory| {
        (
            Frames::<u8, 1>::new(&packed, memory),
            Frames::<u8, 2>::new(&[Format::NV12, Format::NV12.with_chroma_swapped()], memory),
            Frames::<u8, 3>::new(
                &[Format::I420, Format::planar(3).subsampled(Subsampling::S411), Format::planar(3)],
                memory,
            ),
            Frames::<u16, 1>::new(&[Format::RGB], memory),
            Frames::<u16, 2>::new(&[Format::NV12], memory),
        )
    });
    let [on_host, pictures] = frames.each_ref().map(|(a, b, c, d, e)| {
        Vec::from_iter(a.pictures().chain(b.pictures()).chain(c.pictures()).chain(d.pictures()).chain(e.pictures()))
    });
    let fits = [Fit::Stretch, Fit::Letterbox, Fit::LetterboxAtCorner, Fit::ShorterSide(45)];
    for (round, (convention, filter)) in methods().enumerate() {
        let mut input = ModelInput::new(Size::new(70, 37), convention, filter);
        (input.fit, input.planar, input.fill) = (fits[round % 4], round % 2 == 0, [114, 0, 255]);
        (input.scale, input.offset) = ([0.9, 1.1, -0.7], [3.3, -9.1, 200.0]);
        input.channels = [Channels::Rgb, Channels::Bgr, Channels::Grey][round % 3];
        let want = batch::<f32>(&on_host, &input);
        for_each_setting(memory, || assert_same(&batch_in(memory, &pictures, &input), &want, |_| format!("{input:?}")));
        assert!(batch_in::<f16>(memory, &pictures, &input) == batch(&on_host, &input));
        assert!(batch_in::<bf16>(memory, &pictures, &input) == batch(&on_host, &input));
        assert!(batch_in::<u8>(memory, &pictures, &input) == batch(&on_host, &input));
    }
}

/// On either side of what one launch takes.
fn long_batches(memory: Memory) {
    let ramp: Vec<_> = (0..400_u16).map(|i| i % 251 * 257).collect();
    let image = upload::<u16, C1>(&ramp, Size::new(400, 1), memory);
    let crop = |x| Picture::rgb(image.view()).unwrap().cropped(Rect::new(x, 0, 1, 1)).unwrap();
    for (count, filter) in [1, 20, 21, 176, 177, 400].into_iter().zip(FILTERS.into_iter().cycle()) {
        let input = ModelInput::new(Size::new(2, 2), Convention::Pillow, filter);
        let want = ramp[..count].iter().flat_map(|level| [(level / 257) as u8; 12]);
        assert!(batch_in::<u8>(memory, &Vec::from_iter((0..count).map(crop)), &input).into_iter().eq(want));
    }
}

/// Each kind of source in each loop, in short launches and in long ones. No two neighbours share their taps.
fn rust_only_each_kernel(memory: Memory) {
    let frames = [Memory::Host, memory].map(|memory| {
        (
            Frames::<u8, 1>::new(&[Format::BGR, Format::interleaved(4)], memory),
            Frames::<u8, 2>::new(&[Format::NV12], memory),
            Frames::<u16, 2>::new(&[Format::NV12], memory),
        )
    });
    for (count, filter) in [16, 170].into_iter().flat_map(|count| FILTERS[1..].iter().map(move |&f| (count, f))) {
        let [on_host, pictures] = frames.each_ref().map(|(a, b, c)| {
            // The first and third sizes shrink, by much and by little.
            let each = Vec::from_iter(a.pictures().chain(b.pictures()).chain(c.pictures()).step_by(2));
            Vec::from_iter(each.into_iter().cycle().take(count))
        });
        for convention in [Convention::Pillow, Convention::OpenCv] {
            let mut input = ModelInput::new(Size::new(20, 9), convention, filter);
            input.planar = false;
            assert!(batch_in::<u8>(memory, &pictures, &input) == batch(&on_host, &input), "{count} as {input:?}");
        }
    }
}

#[test]
fn ten_bits_survive_a_resize() {
    let (size, ramp) = (Size::new(64, 2), (0..128).map(|i| (64 + i % 64) << 6).collect::<Vec<u16>>());
    let planes = [View::from_slice(&ramp, size).unwrap(), View::from_slice(&[1 << 15; 64], Size::new(64, 1)).unwrap()];
    let picture = Picture::yuv(Frame::new(Format::NV12, size, &planes).unwrap(), Standard::Bt2020, YuvRange::Limited);
    let input = ModelInput::new(Size::new(32, 1), Convention::Pillow, Interpolation::Area);
    for (i, level) in batch::<f32>(&[picture.unwrap()], &input).into_iter().enumerate() {
        assert!((level - ((i % 32 * 2) as f32 + 0.5) * 255.0 / 876.0).abs() < 0.005, "{i}: {level}");
    }
}

#[test]
fn places() {
    let place = |fit: Fit, width, height| {
        fit.place(Size::new(width, height), Size::new(640, 640)).map(|to| [to.x, to.y, to.width, to.height])
    };
    assert_eq!(place(Fit::Letterbox, 1920, 1080), Ok([0, 140, 640, 360]));
    assert_eq!(place(Fit::Letterbox, 333, 1000), Ok([213, 0, 213, 640]));
    assert_eq!(place(Fit::LetterboxAtCorner, 100_000, 1), Ok([0, 0, 640, 1]));
    assert_eq!(place(Fit::ShorterSide(645), 500, 375), Ok([-110, -2, 860, 645]));
    assert_eq!(place(Fit::ShorterSide(0), 5, 5), Err(Error::Empty));
    assert_eq!(place(Fit::ShorterSide(1 << 30), 5, 1), Err(Error::TooLarge));
}

#[test]
fn refusals_write_nothing() {
    let (size, mut tensor) = (Size::new(2, 2), [9_u8; 12]);
    let grey = View::<u8, C1>::from_slice(&[0; 4], size).unwrap();
    let picture = Picture::rgb(grey).unwrap();
    assert!(Picture::yuv(grey, Standard::Bt601, YuvRange::Full).is_err() && Picture::rgb::<u8>(InPlace).is_err());
    assert_eq!(picture.cropped(Rect::new(1, 0, 2, 2)).err(), Some(Error::OutOfBounds));
    assert_eq!(picture.cropped(Rect::new(1, 0, 0, 2)).err(), Some(Error::Empty));

    let mut run = |pictures: &[Picture<'_>], fit, filter| {
        let mut input = ModelInput::new(size, Convention::OpenCv, filter);
        input.fit = fit;
        preprocess(pictures, ViewMut::from_slice(&mut tensor, Size::new(2, 6))?, &input, STREAM)
    };
    assert!(matches!(run(&[picture; 2], Fit::Stretch, Interpolation::Linear), Err(Error::SizeMismatch(..))));
    assert!(matches!(run(&[picture], Fit::Stretch, Interpolation::CatmullRom), Err(Error::Setting { .. })));
    assert_eq!(run(&[picture], Fit::ShorterSide(usize::MAX), Interpolation::Linear), Err(Error::TooLarge));
    assert_eq!(tensor, [9; 12]);
}
