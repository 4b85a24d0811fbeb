use oxpp_base::*;
use oxpp_testing::*;

use crate::testing::{Layout, *};
use crate::*;

on_each_device!(
    chroma_is_the_mean_of_its_pixels,
    matrices_have_their_standards_weights,
    results_are_the_nearest,
    linear_colours_take_the_curve_first,
    each_layout_decodes_by_the_same_steps,
    conversions_in_place_take_each_pixel_once
);

fn chroma_is_the_mean_of_its_pixels(memory: Memory) {
    for_each_setting(memory, || {
        for truncates in [true, false] {
            each_pair(
                |layout| layout.group == (1, 1),
                |source, output, size, offset| {
                    let settings = YuvSettings { truncates, ..YuvSettings::new(Standard::Bt709, YuvRange::Limited) };
                    let src = Canvas::<u8>::new(source, size, offset, 1, memory);
                    let (mut full, mut dst) =
                        (Canvas::new(&LAYOUTS[0], size, 0, 2, memory), Canvas::new(output, size, offset, 3, memory));
                    for canvas in [&mut full, &mut dst] {
                        rgb_to_yuv(src.frame(), canvas.frame_mut(), settings, STREAM).unwrap();
                    }
                    full.download();
                    dst.expect(|c, x, y| {
                        let (across, down) = if c == 0 { (1, 1) } else { output.group };
                        let pixel = |i: usize| {
                            full.at(c, (x + i % across).min(size.width - 1), (y + i / across).min(size.height - 1))
                        };
                        let half = if truncates { 0 } else { across * down / 2 };
                        (((0..across * down).map(|i| usize::from(pixel(i))).sum::<usize>() + half) / (across * down))
                            as u8
                    });
                },
            );
        }
    });
}

/// For luma's weights of red and blue, and the samples' black, span of luma and largest Cb and Cr.
fn exact_yuv(rgb: &[u8], [red, blue]: [f64; 2], [black, span, cb, cr]: [f64; 4]) -> [f64; 3] {
    let [r, g, b] = [0, 1, 2].map(|c| f64::from(rgb[c]) / 255.0);
    let y = red * r + (1.0 - red - blue) * g + blue * b;
    [black + span * y, 128.0 + cb * (b - y) / (1.0 - blue), 128.0 + cr * (r - y) / (1.0 - red)]
}

fn exact_rgb(yuv: &[u8], [red, blue]: [f64; 2], [black, span, cb, cr]: [f64; 4]) -> [f64; 3] {
    let [y, u, v] = [0, 1, 2].map(|c| f64::from(yuv[c]));
    let y = (y - black) / span;
    let (r, b) = (y + (v - 128.0) / cr * (1.0 - red), y + (u - 128.0) / cb * (1.0 - blue));
    [r, (y - red * r - blue * b) / (1.0 - red - blue), b].map(|x| 255.0 * x)
}

/// Each standard's matrices in both ranges, and one of analogue chroma that weighs differences.
fn standards() -> Vec<(YuvMatrix, [f64; 2], [f64; 4])> {
    let all =
        [(Standard::Bt601, [0.299, 0.114]), (Standard::Bt709, [0.2126, 0.0722]), (Standard::Bt2020, [0.2627, 0.0593])];
    let matrices = |(standard, weights @ [red, blue]): (Standard, [f64; 2])| {
        let (full, u, v) =
            (YuvMatrix::new(standard, YuvRange::Full), (0.436 / (1.0 - blue)) as f32, (0.615 / (1.0 - red)) as f32);
        let analogue = YuvMatrix {
            cb: [0.0, 0.0, u],
            cr: [v, 0.0, 0.0],
            weighs_differences: true,
            red_from_cr: 1.0 / v,
            green_from_cb: -full.luma[2] / full.luma[1] / u,
            green_from_cr: -full.luma[0] / full.luma[1] / v,
            blue_from_cb: 1.0 / u,
            green_takes_cb_first: true,
            ..full
        };
        [
            (YuvMatrix::new(standard, YuvRange::Limited), weights, [16.0, 219.0, 112.0, 112.0]),
            (full, weights, [0.0, 255.0, 127.5, 127.5]),
            (analogue, weights, [0.0, 255.0, 0.436 * 255.0, 0.615 * 255.0]),
        ]
    };
    all.into_iter().flat_map(matrices).collect()
}

fn matrices_have_their_standards_weights(memory: Memory) {
    // Away from the ends, where analogue chroma saturates.
    let rgb: Vec<u8> = noise::<u8>(1, 768 * 8).iter().map(|level| 28 + level % 200).collect();
    for_each_setting(memory, || {
        for (matrix, weights, range) in standards() {
            let settings = YuvSettings { matrix, truncates: true, ..YuvSettings::DEFAULT };
            let yuv = convert(&rgb, memory, |src, dst| rgb_to_yuv(src, dst, settings, STREAM).unwrap());
            let back = convert(&yuv, memory, |src, dst| yuv_to_rgb(src, dst, settings, STREAM).unwrap());
            for ((rgb, yuv), back) in rgb.chunks(3).zip(yuv.chunks(3)).zip(back.chunks(3)) {
                let want = exact_yuv(rgb, weights, range);
                for c in 0..3 {
                    assert!((-0.001..1.001).contains(&(want[c] - f64::from(yuv[c]))), "{matrix:?} {rgb:?} {yuv:?}");
                    assert!(rgb[c].abs_diff(back[c]) <= 4, "{matrix:?} {rgb:?} {back:?}");
                }
            }
        }
    });
}

fn results_are_the_nearest(memory: Memory) {
    let (given, size) = (noise::<u8>(1, 768 * 8), Size::new(256, 8));
    for_each_setting(memory, || {
        for (matrix, weights, range) in standards() {
            let settings = YuvSettings { matrix, ..YuvSettings::DEFAULT };
            let yuv = convert(&given, memory, |src, dst| rgb_to_yuv(src, dst, settings, STREAM).unwrap());
            let nv12 = Canvas::<u8>::new(&LAYOUTS[9], size, 0, 1, memory);
            let rgb = convert(&given, memory, |_, dst| yuv_to_rgb(nv12.frame(), dst, settings, STREAM).unwrap());
            for (i, given) in given.chunks(3).enumerate() {
                let samples = [0, 1, 2].map(|c| nv12.at(c, i % 256, i / 256));
                for c in 0..3 {
                    assert!(is_nearest(yuv[3 * i + c], exact_yuv(given, weights, range)[c]), "{matrix:?} {given:?}");
                    assert!(
                        is_nearest(rgb[3 * i + c], exact_rgb(&samples, weights, range)[c]),
                        "{matrix:?} {samples:?}"
                    );
                }
            }
        }
    });
}

fn linear_colours_take_the_curve_first(memory: Memory) {
    let (linear, settings) = (noise::<u8>(1, 768 * 2), YuvSettings::DEFAULT);
    for_each_setting(memory, || {
        let curved = convert(&linear, memory, |src, dst| gamma_forward(src, dst, STREAM).unwrap());
        assert_eq!(
            convert(&linear, memory, |src, dst| linear_rgb_to_yuv(src, dst, bt709_transfer(), settings, STREAM)
                .unwrap()),
            convert(&curved, memory, |src, dst| rgb_to_yuv(src, dst, settings, STREAM).unwrap())
        );
    });
}

/// The steps that both back ends take with the default settings, one pixel at a time.
fn plain_rgb([y, u, v]: [u8; 3]) -> [u8; 3] {
    let (m, u, v) = (YuvMatrix::DEFAULT, f32::from(u) - 128.0, f32::from(v) - 128.0);
    let y = f32::from(y).mul_add(m.luma_gain, 0.5 - m.luma_gain * m.black);
    let green = u.mul_add(m.green_from_cb, v.mul_add(m.green_from_cr, y));
    [v.mul_add(m.red_from_cr, y), green, u.mul_add(m.blue_from_cb, y)].map(|level| level as u8)
}

fn plain_yuv(rgb: [u8; 3]) -> [u8; 3] {
    let (m, [r, g, b]) = (YuvMatrix::DEFAULT, rgb.map(f32::from));
    [(m.luma, 16.5), (m.cb, 128.5), (m.cr, 128.5)]
        .map(|(w, zero)| (b.mul_add(w[2], r.mul_add(w[0], g * w[1])) + zero) as u8)
}

fn check_decoding(memory: Memory, source: &'static Layout, output: &'static Layout, size: Size, offset: usize) {
    let (src, mut dst) =
        (Canvas::<u8>::new(source, size, offset / 2, 1, memory), Canvas::new(output, size, offset, 2, memory));
    yuv_to_rgb(src.frame(), dst.frame_mut(), YuvSettings::DEFAULT, STREAM).unwrap();
    dst.expect(|c, x, y| plain_rgb([0, 1, 2].map(|c| src.at(c, x, y)))[c]);
}

fn each_layout_decodes_by_the_same_steps(memory: Memory) {
    for_each_setting(memory, || {
        for source in LAYOUTS.iter().filter(|layout| layout.components == 3) {
            for output in [0, 1, 4].map(|index| &LAYOUTS[index]) {
                for (width, height) in [(63, 2), (64, 3), (201, 4), (1154, 2)] {
                    check_decoding(memory, source, output, Size::new(width, height), width % 7);
                }
            }
        }
    });
}

/// On the CPU a row's last pixels overlap those before. Rows without gaps become one.
fn conversions_in_place_take_each_pixel_once(memory: Memory) {
    for_each_setting(memory, || {
        for layout in [0, 1, 2, 4].map(|index| &LAYOUTS[index]) {
            for size in [65, 200, 1030].map(|width| Size::new(width, 3)) {
                let [given, mut canvas] = [(); 2].map(|()| Canvas::<u8>::new(layout, size, 3, 1, memory));
                rgb_to_yuv(InPlace, canvas.frame_mut(), YuvSettings::DEFAULT, STREAM).unwrap();
                canvas.expect(|c, x, y| plain_yuv([0, 1, 2].map(|c| given.at(c, x, y)))[c]);
            }
        }
        let (size, given) = (Size::new(37, 11), noise::<u8>(1, 37 * 11 * 3));
        let mut image = upload::<u8, C3>(&given, size, memory);
        let mut packed = given.clone();
        let view =
            if memory == Memory::Host { ViewMut::from_slice(&mut packed, size).unwrap() } else { image.view_mut() };
        rgb_to_yuv(InPlace, view, YuvSettings::DEFAULT, STREAM).unwrap();
        let got = if memory == Memory::Host { packed } else { image.view().to_vec(STREAM).unwrap() };
        assert!(got.into_iter().eq(given.as_chunks().0.iter().copied().flat_map(plain_yuv)));
    });
}

/// The output is large enough to be streamed, and starts within a cache line.
#[test]
fn every_colour_converts_by_the_same_steps() {
    let size = Size::new(4096, 4096);
    let colours: Vec<[u8; 3]> = (0..1_u32 << 24).map(|i| [i as u8, (i >> 8) as u8, (i >> 16) as u8]).collect();
    let [yuv, rgb] = [plain_yuv, plain_rgb].map(|plain| colours.iter().copied().map(plain).collect::<Vec<_>>());
    let (src, mut got) = (View::<u8, C3>::from_slice(colours.as_flattened(), size).unwrap(), vec![0; 1 + (3 << 24)]);
    for_each_setting(Memory::Host, || {
        rgb_to_yuv(src, ViewMut::<u8, C3>::from_slice(&mut got[1..], size).unwrap(), YuvSettings::DEFAULT, STREAM)
            .unwrap();
        assert!(&got[1..] == yuv.as_flattened());
        yuv_to_rgb(src, ViewMut::<u8, C3>::from_slice(&mut got[1..], size).unwrap(), YuvSettings::DEFAULT, STREAM)
            .unwrap();
        assert!(&got[1..] == rgb.as_flattened());
    });
}

/// Each row then starts somewhere else in a cache line.
#[test]
fn streamed_rows_keep_their_groups() {
    let (size, [rgb, bgr, i420, nv12, yuyv]) = (Size::new(2801, 1001), [0, 1, 7, 9, 12].map(|index| &LAYOUTS[index]));
    for_each_setting(Memory::Host, || {
        check_decoding(Memory::Host, nv12, bgr, size, 5);
        check_decoding(Memory::Host, yuyv, rgb, size, 2);
        for output in [i420, nv12] {
            let src = Canvas::<u8>::new(rgb, size, 0, 1, Memory::Host);
            let mut dst = Canvas::new(output, size, 3, 2, Memory::Host);
            let settings = YuvSettings { chroma: Chroma::First, ..YuvSettings::DEFAULT };
            rgb_to_yuv(src.frame(), dst.frame_mut(), settings, STREAM).unwrap();
            dst.expect(|c, x, y| plain_yuv([0, 1, 2].map(|c| src.at(c, x, y)))[c]);
        }
    });
}

#[test]
fn wild_matrices_are_refused() {
    for blue_from_cb in [f32::NAN, 1e9] {
        let settings = YuvSettings { matrix: YuvMatrix { blue_from_cb, ..YuvMatrix::DEFAULT }, ..YuvSettings::DEFAULT };
        let result = yuv_to_rgb(InPlace, ViewMut::<u8, C3>::from_row(&mut [0; 3]).unwrap(), settings, STREAM);
        assert!(matches!(result, Err(Error::Setting { .. })));
    }
}
