//! The frame loop in every format, and each colour operation against its textbook formula.

use oxpp_core::ops::InPlace;
use oxpp_core::ops::colour::*;
use oxpp_core::{C1, C3, C4, Error, Image, Memory, Point, Rect, Size, View, ViewMut};

use crate::frames::{Canvas, LAYOUTS, Layout};
use crate::support::*;

on_each_device!(
    repacking_moves_each_sample_to_its_place,
    chroma_is_the_mean_of_its_pixels,
    matrices_have_their_standards_weights,
    chroma_planes_may_round_down,
    spaces_return_to_rgb,
    every_colour_has_one_answer,
    twists_saturate_and_keep_alpha,
    twisted_chroma_is_that_of_the_mean_colour,
    batches_take_each_images_size_and_matrix,
    curves_follow_their_points,
    splines_through_a_line_are_that_line,
    demosaicing_restores_ramps_in_every_grid,
);

/// Around the ends of a thread's, a block's and a warp's pixels on both back ends.
const SIZES: [(usize, usize); 9] =
    [(1, 1), (2, 3), (7, 2), (33, 5), (128, 4), (511, 3), (514, 19), (1024, 2), (1061, 7)];

fn each_pair(from: impl Fn(&Layout) -> bool, mut check: impl FnMut(&'static Layout, &'static Layout, Size, usize)) {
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

fn repacking_moves_each_sample_to_its_place(memory: Memory) {
    for_each_setting(memory, || {
        each_pair(
            |_| true,
            |source, output, size, offset| {
                let (src, mut dst) = (
                    Canvas::<u8>::new(source, size, offset, 1, memory),
                    Canvas::new(output, size, offset / 2, 2, memory),
                );
                repack(src.frame(), dst.frame_mut(), STREAM).unwrap();
                dst.expect(|c, x, y| match (source.group, output.group) {
                    ((2, 2), (4, 1)) if c > 0 => src.at(c, (x + y % 2 * 2).min(size.width - 1), y),
                    ((4, 1), (2, 2)) if c > 0 => src.at(c, x, (y + x / 2 % 2).min(size.height - 1)),
                    _ => src.at(c, x, y),
                });
            },
        )
    });
}

fn chroma_is_the_mean_of_its_pixels(memory: Memory) {
    for_each_setting(memory, || {
        each_pair(
            |layout| layout.group == (1, 1),
            |source, output, size, offset| {
                let src = Canvas::<u8>::new(source, size, offset, 1, memory);
                let (mut full, mut dst) =
                    (Canvas::new(&LAYOUTS[0], size, 0, 2, memory), Canvas::new(output, size, offset, 3, memory));
                for canvas in [&mut full, &mut dst] {
                    rgb_to_yuv(src.frame(), canvas.frame_mut(), YuvMatrix::Limited709, Chroma::Mean, STREAM).unwrap();
                }
                full.download();
                dst.expect(|c, x, y| {
                    let (across, down) = if c == 0 { (1, 1) } else { output.group };
                    let pixel = |i: usize| {
                        full.at(c, (x + i % across).min(size.width - 1), (y + i / across).min(size.height - 1))
                    };
                    ((0..across * down).map(|i| usize::from(pixel(i))).sum::<usize>() / (across * down)) as u8
                });
            },
        )
    });
}

fn convert(pixels: &[u8], memory: Memory, work: impl Fn(View<'_, u8, C3>, ViewMut<'_, u8, C3>)) -> Vec<u8> {
    let size = Size::new(256, pixels.len() / 768);
    let mut dst = Image::new(size, memory).unwrap();
    work(upload(pixels, size, memory).view(), dst.view_mut());
    dst.view().to_vec(STREAM).unwrap()
}

fn matrices_have_their_standards_weights(memory: Memory) {
    use YuvMatrix::*;
    let (bt601, bt709, limited) = ([0.299, 0.114], [0.2126, 0.0722], [16.0, 219.0, 112.0, 112.0]);
    let analogue = [0.0, 255.0, 0.436 * 255.0, 0.615 * 255.0];
    let standards = [
        (Analogue601, bt601, analogue),
        (Limited601, bt601, limited),
        (Full601, bt601, [0.0, 255.0, 127.5, 127.5]),
        (Analogue709, bt709, analogue),
        (Limited709, bt709, limited),
        (Full709, bt709, [0.0, 255.0, 130.4, 130.4]),
    ];
    // Away from the ends, where analogue chroma saturates.
    let rgb: Vec<u8> = noise::<u8>(1, 768 * 8).iter().map(|level| 28 + level % 200).collect();
    for_each_setting(memory, || {
        for (matrix, [red, blue], [black, span, cb, cr]) in standards {
            let yuv = convert(&rgb, memory, |src, dst| rgb_to_yuv(src, dst, matrix, Chroma::Mean, STREAM).unwrap());
            let back = convert(&yuv, memory, |src, dst| yuv_to_rgb(src, dst, matrix, STREAM).unwrap());
            for ((rgb, yuv), back) in rgb.chunks(3).zip(yuv.chunks(3)).zip(back.chunks(3)) {
                let [r, g, b] = [0, 1, 2].map(|c| f64::from(rgb[c]) / 255.0);
                let y = red * r + (1.0 - red - blue) * g + blue * b;
                let want = [black + span * y, 128.0 + cb * (b - y) / (1.0 - blue), 128.0 + cr * (r - y) / (1.0 - red)];
                for c in 0..3 {
                    assert!((-0.25..1.25).contains(&(want[c] - f64::from(yuv[c]))), "{matrix:?} {rgb:?} {yuv:?}");
                    assert!(rgb[c].abs_diff(back[c]) <= 4, "{matrix:?} {rgb:?} {back:?}");
                }
            }
        }
    });
}

fn chroma_planes_may_round_down(memory: Memory) {
    let (size, chroma) = (Size::new(513, 3), Size::new(256, 1));
    let (luma, cb) = (noise::<u8>(1, 513 * 3), noise::<u8>(2, 256));
    for_each_setting(memory, || {
        let planes =
            [(&luma, size), (&cb, chroma), (&cb, chroma)].map(|(plane, size)| upload::<u8, C1>(plane, size, memory));
        let src = Frame::new(Format::I420, size, &planes.each_ref().map(Image::view)).unwrap();
        let mut dst = Canvas::new(&LAYOUTS[0], size, 0, 1, memory);
        repack(src, dst.frame_mut(), STREAM).unwrap();
        dst.expect(|c, x, y| if c == 0 { luma[y * 513 + x] } else { cb[(x / 2).min(255)] });

        let mut both = upload::<u8, C1>(&[7; 514 * 2], Size::new(514, 2), memory);
        let mut copy = Image::new(size, memory).unwrap();
        let short = both.view_mut().roi(Rect::new(0, 0, 512, 1)).unwrap();
        repack(src, FrameMut::new(Format::NV12, size, [copy.view_mut(), short]).unwrap(), STREAM).unwrap();
        let want: Vec<_> = (0..514 * 2).map(|i| if i < 512 { cb[i / 2] } else { 7 }).collect();
        assert_eq!(both.view().to_vec(STREAM).unwrap(), want);
    });
}

const SPACES: [Space; 6] = [Space::Hsv, Space::Hls, Space::Xyz, Space::Lab, Space::Luv, Space::PhotoYcc];

fn spaces_return_to_rgb(memory: Memory) {
    let mut rgb: Vec<u8> = noise::<u8>(1, 768 * 8).iter().map(|level| 20 + level % 200).collect();
    rgb[..9].copy_from_slice(&[0, 255, 0, 90, 90, 90, 0, 0, 0]);
    for_each_setting(memory, || {
        for space in SPACES {
            let there = convert(&rgb, memory, |src, dst| from_rgb(src, dst, space, STREAM).unwrap());
            let back = convert(&there, memory, |src, dst| to_rgb(src, dst, space, STREAM).unwrap());
            let worst = rgb.iter().zip(&back).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
            // PhotoYCC's luma goes in over 1.402 and comes back times 1.3584.
            assert!(worst <= if space == Space::PhotoYcc { 12 } else { 9 }, "{space:?} is off by {worst}");
            if space == Space::Hsv {
                assert_eq!(there[..9], [85, 255, 255, 0, 0, 90, 0, 0, 0]);
            }
        }
    });
}

/// The GPU divides in its own way, so it takes all 2^24 colours. The CPU's levels take a sample.
fn every_colour_has_one_answer(memory: Memory) {
    let step = if memory == Memory::Device { 1 } else { 257 };
    let colours: Vec<u8> = (0..1_u32 << 24)
        .step_by(step)
        .take((1 << 24) / step / 256 * 256)
        .flat_map(|bits| [0, 8, 16].map(|shift| (bits >> shift) as u8))
        .collect();
    for space in SPACES {
        for forward in [true, false] {
            let run = |memory| {
                convert(&colours, memory, |src, dst| {
                    if forward { from_rgb(src, dst, space, STREAM) } else { to_rgb(src, dst, space, STREAM) }.unwrap()
                })
            };
            let want = run(Memory::Host);
            for_each_setting(memory, || assert!(run(memory) == want, "{space:?}, forward: {forward}"));
        }
    }
}

fn twists_saturate_and_keep_alpha(memory: Memory) {
    let (size, pixels) = (Size::new(131, 3), noise::<u8>(1, 131 * 3 * 4));
    let matrix = TwistMatrix::new([[1e30, 0.0, 0.0, 0.0], [f32::NAN, 0.0, 0.0, 0.0], [-1.0, 0.0, 2.0, 0.75]]);
    let want = |p: &[u8]| {
        [if p[0] > 0 { 255 } else { 0 }, 0, (2 * i32::from(p[2]) - i32::from(p[0])).clamp(0, 255) as u8, p[3]]
    };
    for_each_setting(memory, || {
        let mut image = upload::<u8, C4>(&pixels, size, memory);
        twist(InPlace, image.view_mut().skip_alpha(), &matrix, STREAM).unwrap();
        assert_eq!(image.view().to_vec(STREAM).unwrap(), pixels.chunks(4).flat_map(want).collect::<Vec<_>>());
    });
}

fn twisted_chroma_is_that_of_the_mean_colour(memory: Memory) {
    let matrix = TwistMatrix::new([[0.5, 0.25, 0.0, 1.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, -0.5, 40000.0]]);
    for_each_setting(memory, || {
        for (output, (width, height)) in
            LAYOUTS.iter().filter(|layout| layout.group.0 == 2).zip(SIZES.into_iter().rev())
        {
            let size = Size::new(width, height);
            let (src, mut dst) =
                (Canvas::<u16>::new(&LAYOUTS[0], size, 1, 1, memory), Canvas::new(output, size, 3, 2, memory));
            twist_to_yuv(src.frame(), dst.frame_mut(), &matrix, STREAM).unwrap();
            dst.expect(|c, x, y| {
                let at = |c, i: usize| {
                    f64::from(src.at(c, (x + i % 2).min(width - 1), (y + i / 2 * (output.group.1 - 1)).min(height - 1)))
                };
                let mean = (0..4).map(|i| at(c, i)).sum::<f64>() / 4.0;
                ([at(0, 0) / 2.0 + at(1, 0) / 4.0 + 1.0, mean, 40000.0 - mean / 2.0][c] + 0.5) as u16
            });
        }
    });
}

fn batches_take_each_images_size_and_matrix(memory: Memory) {
    let (size, pixels) = (Size::new(600, 9), noise::<u8>(1, 600 * 9));
    let sizes = [600, 9, 17, 2, -4, 5, 9000, 1];
    let gains: Vec<f32> = (0..4).flat_map(|image| [image as f32].into_iter().chain([0.0; 11])).collect();
    for_each_setting(memory, || {
        let mut images = [(); 4].map(|()| upload::<u8, C1>(&pixels, size, memory));
        let gains = upload::<f32, C1>(&gains, Size::new(12, 4), memory);
        let list = |words: Vec<[i64; 2]>| upload::<u8, C1>(bytemuck::cast_slice(&words), Size::new(16, 4), memory);
        let planes = list(
            images.iter_mut().map(|image| [image.view_mut().as_mut_ptr() as i64, image.view().step() as i64]).collect(),
        );
        let matrices =
            list((0..4).map(|row| [gains.view().as_ptr() as i64 + row * gains.view().step() as i64, 0]).collect());
        let own_sizes = upload(&sizes, Size::new(1, 4), memory);
        // SAFETY: the lists lead to the images and matrices above, which outlive the work.
        unsafe {
            let dst = FrameMut::<u8>::listed(Format::planar(1), size, &[planes.view()]).unwrap();
            twist_each(
                InPlace.into(),
                dst.with_sizes(own_sizes.view()).unwrap(),
                matrices.view(),
                false,
                9.0..=200.0,
                STREAM,
            )
            .unwrap();
        }
        for (index, (image, own)) in (0..).zip(images.iter().zip(sizes.chunks(2))) {
            let want = |(i, &level): (i32, &u8)| {
                if i % 600 < own[0] && i / 600 < own[1] {
                    (index * i32::from(level)).clamp(9, 200) as u8
                } else {
                    level
                }
            };
            assert_eq!(image.view().to_vec(STREAM).unwrap(), (0..).zip(&pixels).map(want).collect::<Vec<_>>());
        }
    });
}

fn curves_follow_their_points(memory: Memory) {
    // The second line's product needs more than 31 bits.
    let (levels, values) = ([100, 200, 65000, 65100], [0, 65535, 3, 903]);
    for_each_setting(memory, || {
        let [levels_there, values_there] =
            [levels, values].map(|points| upload::<i32, C1>(&points, Size::new(4, 1), memory));
        let curves = [Curve { levels: levels_there.view(), values: values_there.view() }];
        // The CPU tabulates only for the larger image.
        for size in [Size::new(256, 256), Size::new(256, 512)] {
            let ramp: Vec<u16> = (0..size.width * size.height).map(|i| i as u16).collect();
            let run = |joined| {
                let mut image = upload::<u16, C1>(&ramp, size, memory);
                lookup(InPlace, image.view_mut(), &curves, joined, STREAM).unwrap();
                image.view().to_vec(STREAM).unwrap()
            };
            let (steps, lines, cubics) = (run(Joined::Steps), run(Joined::Linear), run(Joined::Cubic));
            for x in 0..65536 {
                let Some(k) = (0..3).find(|&k| (levels[k]..levels[k + 1]).contains(&(x as i32))) else {
                    assert_eq!([steps[x], lines[x], cubics[x]], [x as u16; 3]);
                    continue;
                };
                let change = (x as i64 - i64::from(levels[k])) * i64::from(values[k + 1] - values[k])
                    / i64::from(levels[k + 1] - levels[k]);
                assert_eq!([steps[x], lines[x]], [values[k] as u16, (i64::from(values[k]) + change) as u16], "{x}");
                assert!(x as i32 != levels[k] || cubics[x] == steps[x]);
            }
        }
    });
}

fn splines_through_a_line_are_that_line(memory: Memory) {
    let (size, line) = (Size::new(700, 33), |x: f32| 3.0 * x + 7.0);
    let elements = noise::<f32>(4, size.width * size.height * 3);
    // A GPU keeps the shorter curves in shared memory.
    let points = [2, 256, 257].map(|count| {
        let levels: Vec<f32> = (0..count).map(|i| -60.0 + 130.0 * (i as f32 / (count - 1) as f32).powi(2)).collect();
        [levels.clone(), levels.into_iter().map(line).collect()]
            .map(|points| upload::<f32, C1>(&points, Size::new(count, 1), memory))
    });
    let curves = points.each_ref().map(|[levels, values]| Curve { levels: levels.view(), values: values.view() });
    for_each_setting(memory, || {
        let mut image = upload::<f32, C3>(&elements, size, memory);
        lookup(InPlace, image.view_mut(), &curves, Joined::Cubic, STREAM).unwrap();
        for (got, &x) in image.view().to_vec(STREAM).unwrap().into_iter().zip(&elements) {
            let want = if (-60.0..70.0).contains(&x) { line(x) } else { x };
            assert!((got - want).abs() < 1e-3, "{x} gives {got}, not {want}");
        }
    });
}

fn demosaicing_restores_ramps_in_every_grid(memory: Memory) {
    let colour = |c: usize, x: usize, y: usize| (4_000_000_000 - c * 70_000 + x * 12 + y * 400) as u32;
    let (whole, inner) = (Size::new(301, 13), Rect::new(3, 2, 296, 9));
    for_each_setting(memory, || {
        for (grid, cells) in [
            (Bayer::Rggb, [0, 1, 1, 2]),
            (Bayer::Grbg, [1, 0, 2, 1]),
            (Bayer::Gbrg, [1, 2, 0, 1]),
            (Bayer::Bggr, [2, 1, 1, 0]),
        ] {
            let sample = |x: usize, y: usize| colour(cells[y % 2 * 2 + (x + 1) % 2], x, y);
            let mosaic: Vec<_> = (0..301 * 13).map(|i| sample(i % 301, i / 301)).collect();
            let mut dst = Canvas::new(&LAYOUTS[1], inner.size, 1, 1, memory);
            demosaic(upload(&mosaic, whole, memory).view(), inner.origin, dst.frame_mut(), grid, STREAM).unwrap();
            dst.expect(|c, x, y| colour(c, x + 3, y + 2));
        }
        // Mirroring keeps each pixel's colour, so even the smallest mosaic is flat.
        let mut dst = Canvas::<u8>::new(&LAYOUTS[0], Size::new(2, 2), 0, 1, memory);
        let mosaic = upload(&[10, 20, 20, 30], Size::new(2, 2), memory);
        demosaic(mosaic.view(), Point::default(), dst.frame_mut(), Bayer::Rggb, STREAM).unwrap();
        dst.expect(|c, _, _| [10, 20, 30][c]);
    });
}

#[test]
fn frames_that_do_not_fit_are_refused() {
    let size = Size::new(4, 2);
    let (bytes, mut out) = ([0; 24], [0; 24]);
    let plane = |width, height| View::<u8, C1>::from_slice(&bytes, Size::new(width, height)).unwrap();
    assert!(matches!(Frame::new(Format::NV12, size, &[plane(4, 2), plane(3, 1)]), Err(Error::SizeMismatch(..))));
    assert!(matches!(Frame::new(Format::NV12, size, &[plane(4, 2)]), Err(Error::Setting { .. })));
    assert!(matches!(Frame::new(Format::YUYV.reversed(), size, &[plane(8, 2)]), Err(Error::Setting { .. })));
    let nv12 = Frame::new(Format::NV12, size, &[plane(4, 2), plane(4, 1)]).unwrap();
    let dst = ViewMut::<u8, C3>::from_slice(&mut out, size).unwrap();
    assert!(matches!(from_rgb(nv12, dst, Space::Hsv, STREAM), Err(Error::Setting { .. })));
}
