use oxpp_base::*;
use oxpp_testing::*;

use crate::testing::*;
use crate::*;

on_each_device!(
    twists_saturate_and_keep_alpha,
    twisted_chroma_is_that_of_the_mean_colour,
    batches_take_each_images_size_and_matrix,
    twists_round_away_from_zero,
    constants_come_last_unless_asked
);

fn twists_saturate_and_keep_alpha(memory: Memory) {
    let (size, pixels) = (Size::new(131, 3), noise::<u8>(1, 131 * 3 * 4));
    let matrix = TwistMatrix::new([[1e30, 0.0, 0.0, 0.0], [f32::NAN, 0.0, 0.0, 0.0], [-1.0, 0.0, 2.0, 0.75]]);
    let want = |p: &[u8]| {
        [if p[0] > 0 { 255 } else { 0 }, 0, (2 * i32::from(p[2]) - i32::from(p[0])).clamp(0, 255) as u8, p[3]]
    };
    for_each_setting(memory, || {
        let mut image = upload::<u8, C4>(&pixels, size, memory);
        twist(InPlace, image.view_mut().skip_alpha(), &matrix, TwistSettings { truncates: true }, STREAM).unwrap();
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
    let gains: Vec<f32> = (0..4).flat_map(|image| [image as f32, 0.0, 0.0, 0.75].into_iter().chain([0.0; 8])).collect();
    for truncates in [true, false] {
        for_each_setting(memory, || {
            let mut images = [(); 4].map(|()| upload::<u8, C1>(&pixels, size, memory));
            let gains = upload::<f32, C1>(&gains, Size::new(12, 4), memory);
            let list = |words: Vec<[i64; 2]>| upload::<u8, C1>(bytemuck::cast_slice(&words), Size::new(16, 4), memory);
            let planes = list(
                images
                    .iter_mut()
                    .map(|image| [image.view_mut().as_mut_ptr() as i64, image.view().step() as i64])
                    .collect(),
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
                    TwistEachSettings { lowest: 9.0, highest: 200.0, truncates, ..Default::default() },
                    STREAM,
                )
                .unwrap();
            }
            for (index, (image, own)) in (0..).zip(images.iter().zip(sizes.chunks(2))) {
                let want = |(i, &level): (i32, &u8)| {
                    if i % 600 < own[0] && i / 600 < own[1] {
                        (index * i32::from(level) + i32::from(!truncates)).clamp(9, 200) as u8
                    } else {
                        level
                    }
                };
                assert_eq!(image.view().to_vec(STREAM).unwrap(), (0..).zip(&pixels).map(want).collect::<Vec<_>>());
            }
        });
    }
}

fn twists_round_away_from_zero(memory: Memory) {
    fn check<T: Twist + numeric::Scalar, L: oxpp_base::Layout>(memory: Memory) {
        let (size, given) = (Size::new(131, 3), noise::<T>(1, 131 * 3 * L::CHANNELS));
        let matrix = TwistMatrix::new([[0.25, 0.0, 0.0, -3.0], [0.0, 0.25, 0.0, -3.0], [0.0, 0.0, 0.25, -3.0]]);
        let mut image = upload::<T, L>(&given, size, memory);
        twist(InPlace, image.view_mut(), &matrix, TwistSettings::DEFAULT, STREAM).unwrap();
        let want: Vec<T> = given.iter().map(|x| T::from_f64((x.cast::<f64>() / 4.0 - 3.0).round())).collect();
        assert_eq!(image.view().to_vec(STREAM).unwrap(), want);
    }
    for_each_setting(memory, || {
        check::<u8, C3>(memory);
        check::<i8, C3>(memory);
        check::<u16, C1>(memory);
        check::<i16, C1>(memory);
    });
}

fn constants_come_last_unless_asked(memory: Memory) {
    let (given, matrix) =
        (noise::<u8>(1, 768), TwistMatrix::new([[0.5, 0.0, 0.0, 8.0], [0.0, 0.5, 0.0, 8.0], [0.0, 0.0, 0.5, 8.0]]));
    for_each_setting(memory, || {
        for (settings, added) in
            [(TwistToRgbSettings::DEFAULT, 8), (TwistToRgbSettings { adds_constants_first: true }, 4)]
        {
            let got = convert(&given, memory, |src, dst| twist_to_rgb(src, dst, &matrix, settings, STREAM).unwrap());
            assert_eq!(got, given.iter().map(|x| x.div_ceil(2) + added).collect::<Vec<_>>());
        }
    });
}
