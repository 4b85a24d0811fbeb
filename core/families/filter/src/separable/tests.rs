use std::num::NonZeroI32;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::testing::*;

on_each_device!(
    any_geometry,
    long_filters,
    large_images,
    integer_sums_are_exact,
    infinities_stay_in_their_window,
    sixteenths_round_as_floats_do,
    rust_only_half_rows,
    rust_only_wide_integers,
    rust_only_types_change
);

#[derive(Clone, Debug)]
struct Case {
    image: Size,
    /// It may reach beyond the image.
    roi: Rect,
    border: BorderFill,
    truncates: bool,
    /// For rows and for columns: how many taps, or 0, and the anchor.
    taps: [(usize, usize); 2],
}

fn convolve(taps: &[f32], anchor: usize, at: usize, value: impl Fn(isize) -> f32) -> f32 {
    let term = |sum, (i, tap): (usize, &f32)| value((at + anchor) as isize - i as isize).mul_add(*tap, sum);
    if taps.is_empty() { value(at as isize) } else { taps.iter().enumerate().rev().fold(0.0, term) }
}

fn reference<T: Scalar>(case: &Case, elements: &[T], channels: usize, taps: &[Vec<f32>; 2]) -> Vec<T> {
    let (Rect { origin, size }, image, [(_, x_anchor), (_, y_anchor)]) = (case.roi, case.image, case.taps);
    let outside = |c: usize| case.border.value[c].cast::<T>();
    let mut results = Vec::new();
    for y in origin.y..origin.y + size.height {
        let column = |x: Option<usize>, c: usize| {
            let pixel = |y| {
                x.zip(stand_in(case.border, y, image.height))
                    .map_or(outside(c), |(x, y)| elements[(y * image.width + x) * channels + c])
            };
            convolve(&taps[1], y_anchor, y, |y| pixel(y).cast())
        };
        let sums: Vec<f32> = (0..(image.width + 1) * channels)
            .map(|i| column(Some(i / channels).filter(|x| *x < image.width), i % channels))
            .collect();
        results.extend((origin.x * channels..(origin.x + size.width) * channels).map(|i| {
            let sum = convolve(&taps[0], x_anchor, i / channels, |x| {
                sums[stand_in(case.border, x, image.width).unwrap_or(image.width) * channels + i % channels]
            });
            if T::INTEGER && case.truncates { sum.trunc() } else { sum }.cast::<T>()
        }));
    }
    results
}

fn check_on<T: Scalar + Filter<f32>, L: Layout>(memory: Memory, case: &Case, elements: &[T]) {
    let weights = [0, 1].map(|axis| {
        let count = case.taps[axis].0;
        noise::<f32>(axis as u64, count).iter().map(|x| (x + 150.0) / 150.0 / count as f32).collect::<Vec<_>>()
    });
    check_with::<T, L>(memory, case, elements, weights);
}

fn check_with<T: Scalar + Filter<f32>, L: Layout>(memory: Memory, case: &Case, elements: &[T], weights: [Vec<f32>; 2]) {
    let want = reference(case, elements, L::CHANNELS, &weights);
    let src = upload::<T, L>(elements, case.image, memory);
    let tables = weights
        .each_ref()
        .map(|taps| (!taps.is_empty()).then(|| upload::<f32, C1>(taps, Size::new(taps.len(), 1), memory)));
    let taps =
        [0, 1].map(|axis| tables[axis].as_ref().map(|table| Taps::new(table.view(), case.taps[axis].1).unwrap()));
    for_each_setting(memory, || {
        // One pixel of margin all round, which must stay zero.
        let mut dst = Image::<T, L>::new(Size::new(case.roi.size.width + 2, case.roi.size.height + 2), memory).unwrap();
        let inner = Rect { origin: Point::new(1, 1), ..case.roi };
        let (from, to) = (FilterSource::at(src.view(), case.roi.origin).unwrap(), dst.view_mut().roi(inner).unwrap());
        let settings = ConvolveSettings { border: case.border, truncates: case.truncates };
        match taps {
            [Some(rows), Some(columns)] => filter_separable(from, to, rows, columns, settings, STREAM),
            [Some(rows), None] => filter_row(from, to, rows, settings, STREAM),
            [None, columns] => filter_column(from, to, columns.unwrap(), settings, STREAM),
        }
        .unwrap();
        assert_same(&dst.view().roi(inner).unwrap().to_vec(STREAM).unwrap(), &want, |_| {
            format!("{} channels, {case:?}", L::CHANNELS)
        });
        let nonzero = |elements: &[T]| elements.iter().filter(|x| **x != T::zeroed()).count();
        assert_eq!(nonzero(&dst.view().to_vec(STREAM).unwrap()), nonzero(&want), "it wrote outside the ROI: {case:?}");
    });
}

fn check<T: Scalar + Filter<f32>, L: Layout>(memory: Memory, case: &Case) {
    check_on::<T, L>(memory, case, &noise(9, case.image.width * case.image.height * L::CHANNELS));
}

const FORMATS: [fn(Memory, &Case); 8] = [
    check::<f32, C1>,
    check::<u8, C3>,
    check::<f16, C4>,
    check::<i16, C1>,
    check::<u16, C2>,
    check::<f32, C3>,
    check::<u8, C4>,
    check::<f16, C1>,
];

fn any_geometry(memory: Memory) {
    let taps = || (1..70_usize, any::<usize>()).prop_map(|(count, anchor)| (count, anchor % count));
    let short = || (1..26_usize, any::<usize>()).prop_map(|(count, anchor)| (count, anchor % count));
    let axis = move || prop_oneof![taps(), short()];
    let none = || Just((0, 0));
    let size = || {
        prop_oneof![(1..6_usize, 1..6_usize), (1..600_usize, 1..70_usize)]
            .prop_map(|(width, height)| Size::new(width, height))
    };
    let cases = (
        size(),
        size(),
        any::<(usize, usize)>(),
        0..BORDERS.len(),
        prop_oneof![(axis(), axis()), (axis(), none()), (none(), axis())],
        0..FORMATS.len(),
    );
    let config = Config {
        cases: if memory == Memory::Device { 2000 } else { 400 },
        failure_persistence: None,
        ..Config::default()
    };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&cases, |(image, size, (x, y), border, taps, format)| {
        let roi = Rect { origin: Point::new(x % image.width, y % image.height), size };
        for truncates in [true, false] {
            FORMATS[format](memory, &Case { image, roi, border: BORDERS[border], truncates, taps: taps.into() });
        }
        Ok(())
    });
    outcome.unwrap();
}

fn whole(width: usize, height: usize, border: BorderFill, taps: [usize; 2]) -> Case {
    Case {
        image: Size::new(width, height),
        roi: Rect::new(0, 0, width, height),
        border,
        truncates: taps.contains(&0),
        taps: taps.map(|count| (count, count / 2)),
    }
}

fn long_filters(memory: Memory) {
    for (i, format) in FORMATS.into_iter().enumerate() {
        for (j, taps) in [[1501, 1501], [1501, 0], [0, 1501], [132, 3], [133, 3], [3, 300]].into_iter().enumerate() {
            format(memory, &whole(301, 19, BORDERS[(i + j) % BORDERS.len()], taps));
        }
    }
}

fn large_images(memory: Memory) {
    for (border, taps) in BORDERS.into_iter().zip([[17, 17], [9, 0], [0, 24], [5, 30], [4, 3]]) {
        check::<f32, C1>(memory, &whole(4500, 700, border, taps));
    }
    // Narrow integers under many taps have a kernel for large images.
    check::<u8, C3>(memory, &whole(701, 901, BORDERS[0], [15, 41]));
    check::<i16, C1>(memory, &whole(1301, 901, BorderFill::WRAP, [129, 0]));
    check::<u8, C3>(memory, &whole(5, 100_000, BorderFill::MIRROR, [3, 7]));
    check::<u8, C1>(memory, &whole(70_000, 18, BorderFill::WRAP, [140, 2]));
}

fn infinities_stay_in_their_window(memory: Memory) {
    let mut elements = vec![1.0; 60 * 60];
    elements[30 * 60 + 30] = f32::INFINITY;
    for count in 1..9 {
        check_on::<f32, C1>(memory, &whole(60, 60, BorderFill::REPLICATE, [count, count + 1]), &elements);
    }
}

fn integer_sums_are_exact(memory: Memory) {
    let (size, elements) = (Size::new(300, 40), noise::<i16>(2, 300 * 40));
    let src = upload::<i16, C1>(&elements, size, memory);
    for (weights, divisor) in [
        (vec![41], 41),
        (vec![-3, 7, 1], -5),
        (vec![1; 40], -2),
        (vec![i32::MAX, i32::MIN, 1 << 30], i32::MAX),
        (vec![5000; 30], 150_001),
        (vec![-70_000; 257], 257 * 70_000 - 2),
    ] {
        let table = upload::<i32, C1>(&weights, Size::new(weights.len(), 1), memory);
        let taps = Taps::new(table.view(), 0).unwrap().divided_by(NonZeroI32::new(divisor).unwrap());
        for (stride, period, truncates) in
            [(1, 300, true), (300, 300 * 40, true), (1, 300, false), (300, 300 * 40, false)]
        {
            let (settings, divisor) = (ConvolveSettings { border: BorderFill::WRAP, truncates }, i64::from(divisor));
            let quotient = |sum: i64| (sum + if truncates { 0 } else { sum.signum() * (divisor.abs() / 2) }) / divisor;
            let sum = |i: usize| {
                (0..)
                    .zip(&weights)
                    .map(|(k, tap)| {
                        i64::from(*tap)
                            * i64::from(elements[i / period * period + (i + period - k * stride % period) % period])
                    })
                    .sum::<i64>()
            };
            let want: Vec<i16> = (0..elements.len()).map(|i| quotient(sum(i)).clamp(-32768, 32767) as i16).collect();
            for_each_setting(memory, || {
                let mut dst = Image::new(size, memory).unwrap();
                if stride == 1 {
                    filter_row(src.view(), dst.view_mut(), taps, settings, STREAM)
                } else {
                    filter_column(src.view(), dst.view_mut(), taps, settings, STREAM)
                }
                .unwrap();
                assert_same(&dst.view().to_vec(STREAM).unwrap(), &want, |_| format!("{weights:?} / {divisor}"));
            });
        }
    }
}

/// The CPU sums these in 16 bits, which the brightest pixels fill.
fn sixteenths_round_as_floats_do(memory: Memory) {
    let pairs: [[&[u8]; 2]; 5] = [
        [&[4, 8, 4]; 2],
        [&[1, 4, 6, 4, 1]; 2],
        [&[8, 8, 0], &[0, 8, 8]],
        [&[0, 1, 8, 7, 0], &[3, 0, 5, 2, 1]],
        [&[9, 7, 0], &[0, 16, 0]],
    ];
    for (pair, border) in pairs.into_iter().zip(BORDERS) {
        let mut elements = noise::<u8>(1, 3 * 500 * 23);
        elements[..3 * 500 * 7].fill(255);
        let weights = pair.map(|taps| taps.iter().map(|tap| f32::from(*tap) / 16.0).collect());
        check_with::<u8, C3>(memory, &whole(500, 23, border, pair.map(<[u8]>::len)), &elements, weights);
    }
}

/// No typed C function reaches this kernel.
fn rust_only_half_rows(memory: Memory) {
    check::<f16, C1>(memory, &whole(128, 41, BorderFill::WRAP, [3, 0]));
}

fn rust_only_wide_integers(memory: Memory) {
    for taps in [[3, 0], [0, 4], [5, 3]] {
        check::<i32, C3>(memory, &whole(70, 19, BorderFill::MIRROR, taps));
    }
}

fn rust_only_types_change(memory: Memory) {
    fn format<S: Scalar + Filter<f32>, D: Scalar + Filter<f32>, L: Layout>(memory: Memory, scene: &Scene) {
        let weights = [scene.window.width, scene.window.height].map(|count| {
            noise::<f32>(count as u64, count).iter().map(|x| (x + 40.0) / 100.0 / count as f32).collect::<Vec<_>>()
        });
        let run: Run<'_, S, L, D, L> = &|src, dst, memory| {
            let tables = weights.each_ref().map(|taps| table(taps, memory));
            let [rows, columns] = [0, 1].map(|axis| Taps::new(tables[axis].view(), scene.anchor[axis] as usize));
            filter_separable_into(src, dst, rows?, columns?, scene.convolving(), STREAM)
        };
        let taps = || weights[1].iter().flat_map(|y| weights[0].iter().map(|x| f64::from(*x) * f64::from(*y)));
        let tolerance = if D::INTEGER { 1.0 } else { rounding::<D>() * if size_of::<S>() == 2 { 20.0 } else { 1.0 } };
        crate::testing::check(memory, scene, run, tolerance, &|spot| weighed(scene, spot, taps()));
    }
    let formats = [
        format::<u8, i16, C1>,
        format::<u8, f32, C3>,
        format::<f32, u8, AC4>,
        format::<u16, f32, C1>,
        format::<i16, i32, C2>,
        format::<u8, f16, C4>,
    ];
    each_scene_both_ways(memory, &[(3, 3), (4, 5), (7, 30), (140, 2)], false, &formats);
}

#[test]
fn empty_images_check_only_their_types() {
    let taps = Taps::from_slice(&[1.0_f32], 0).unwrap().into();
    let run = |pixel| {
        let mut nothing: [f64; 0] = [];
        let dst = AnyViewMut::from(ViewMut::<f64, C1>::from_row(&mut nothing)?).cast(pixel)?;
        let src = AnyView::from(View::<f64, C1>::from_row(&[])?).cast(pixel)?;
        filter_separable_any(src.into(), dst, taps, taps, ConvolveSettings::DEFAULT, STREAM)
    };
    assert_eq!(run(PixelType::of::<u8, C3>()), Ok(()));
    assert!(matches!(run(PixelType::of::<i8, C1>()), Err(Error::UnsupportedType(_))));
}
