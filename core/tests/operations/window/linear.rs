//! Convolutions, means, and the filters that weigh their terms.

use std::num::NonZeroI32;

use oxpp_core::ops::*;

use super::*;

on_each_device!(
    integer_taps,
    float_taps,
    fixed_taps,
    means,
    crops_keep_their_float_sums,
    gauss_keeps_flat_images,
    adaptive,
    pyramids,
    subpixel_copies
);

fn weighed(scene: &Scene, spot: Spot<'_>, taps: impl Iterator<Item = f64>) -> f64 {
    scene.places().zip(taps).map(|((x, y), tap)| tap * spot.at((-x, -y))).sum()
}

fn integer_taps(memory: Memory) {
    fn format<S: Convolve<D, i32>, D: Scalar, L: Layout>(memory: Memory, scene: &Scene) {
        // Sums of every width, and divisors of either sign.
        for (unit, divisor) in [(1, 1), (1, 23), (1, -1), (-1, -2), (-40, -97), (1 << 20, 3 << 19)] {
            let divisor = if divisor == 1 { 1 } else { divisor * scene.area().min(1000) as i32 };
            let taps: Vec<_> = (0..scene.area()).map(|i| unit * (random(1, i) % 9) as i32 - 2 * unit).collect();
            let run: Run<'_, S, L, D, L> = &|src, dst, memory| {
                let table = table(&taps, memory);
                convolve(
                    src,
                    dst,
                    Taps2d::new(table.view(), scene.window())?.divided_by(NonZeroI32::new(divisor).unwrap()),
                    STREAM,
                )
            };
            check(memory, scene, run, 0.0, &|spot| {
                weighed(scene, spot, taps.iter().map(|tap| f64::from(*tap))) / f64::from(divisor)
            });
        }
    }
    let formats = [
        format::<u8, u8, C3>,
        format::<u16, u16, C1>,
        format::<i16, i16, AC4>,
        format::<u8, i16, C1>,
        format::<i8, i16, C1>,
    ];
    each_scene(memory, &WINDOWS[..20], false, &formats);
    each_scene(memory, &[(5, 1), (4, 1), (1, 3), (3, 2)], false, &formats);
    each_large_scene(memory, &[(3, 3)], &formats[..4]);
}

fn float_taps(memory: Memory) {
    fn format<S: Convolve<D, K>, D: Scalar, K: Scalar, L: Layout>(memory: Memory, scene: &Scene) {
        let taps: Vec<K> =
            noise::<f32>(1, scene.area()).iter().map(|x| ((x + 150.0) / 150.0 / scene.area() as f32).cast()).collect();
        let run: Run<'_, S, L, D, L> =
            &|src, dst, memory| convolve(src, dst, Taps2d::new(table(&taps, memory).view(), scene.window())?, STREAM);
        check(memory, scene, run, rounding::<D>(), &|spot| weighed(scene, spot, taps.iter().map(|tap| tap.cast())));
    }
    let formats = [
        format::<f32, f32, f32, C1>,
        format::<u8, u8, f32, AC4>,
        format::<i8, i8, f32, C2>,
        format::<f16, f16, f32, C3>,
        format::<i32, i32, f32, C1>,
        format::<f64, f64, f64, C1>,
        format::<u8, i16, f32, AC4>,
    ];
    each_scene(memory, &WINDOWS[..22], false, &formats);
    each_large_scene(memory, &[(3, 3), (7, 7)], &formats[..2]);
}

fn fixed_taps(memory: Memory) {
    fn format<S: FilterFixed<D>, D: Scalar, L: Layout>(memory: Memory, scene: &Scene) {
        let kinds = [
            (Fixed::SobelVertical(Aperture::Three), [-1, 0, 1, -2, 0, 2, -1, 0, 1], 1),
            (Fixed::RobertsUp, [0, 0, -1, 0, 1, 0, 0, 0, 0], 1),
            (Fixed::LowPass(Aperture::Three), [1; 9], 9),
            (Fixed::Sharpen, [-1, -1, -1, -1, 16, -1, -1, -1, -1], 8),
        ];
        for (kind, taps, divisor) in kinds {
            let (bias, tolerance) = if S::INTEGER { ((divisor - 1) / 2, 0.0) } else { (0, rounding::<D>()) };
            check::<S, L, D, L>(
                memory,
                scene,
                &|src, dst, _| filter_fixed(src, dst, kind, STREAM),
                tolerance,
                &|spot| {
                    let sum = weighed(scene, spot, taps.into_iter().rev().map(f64::from));
                    (sum + f64::from(bias).copysign(sum)) / f64::from(divisor)
                },
            );
        }
    }
    each_scene(
        memory,
        &[(3, 3); 4],
        true,
        &[format::<u8, u8, C3>, format::<i16, i16, AC4>, format::<u8, i16, C1>, format::<f32, f32, C1>],
    );
}

fn total(scene: &Scene, spot: Spot<'_>) -> f64 {
    scene.places().map(|place| spot.at(place)).sum()
}

fn means(memory: Memory) {
    fn mean<T: FilterBox, L: Layout>(memory: Memory, scene: &Scene) {
        let tolerance = if T::INTEGER { 0.0 } else { rounding::<T>() };
        let run: Run<'_, T, L, T, L> = &|src, dst, _| filter_box(src, dst, scene.window(), STREAM);
        check(memory, scene, run, tolerance, &|spot| total(scene, spot) / scene.area() as f64);
    }
    fn sum<T: SumWindow, L: Layout>(memory: Memory, scene: &Scene) {
        let run: Run<'_, T, L, f32, L> = &|src, dst, _| sum_window(src, dst, scene.window(), STREAM);
        check(memory, scene, run, 0.0, &|spot| total(scene, spot));
    }
    fn threshold(memory: Memory, scene: &Scene) {
        for delta in [0.0, 2.5, -30.25, 200.0] {
            let run: Run<'_, u8, C1, u8, C1> =
                &|src, dst, _| threshold_adaptive(src, dst, scene.window(), delta, [200, 3], STREAM);
            let is_above =
                |spot: Spot<'_>| (spot.at((0, 0)) + f64::from(delta)) * scene.area() as f64 > total(scene, spot);
            check(memory, scene, run, 0.0, &|spot| if is_above(spot) { 200.0 } else { 3.0 });
        }
    }
    let formats = [
        mean::<u8, C1>,
        mean::<f32, C3>,
        mean::<u16, AC4>,
        mean::<u8, C3>,
        mean::<i16, C1>,
        mean::<f64, C1>,
        mean::<u8, AC4>,
    ];
    each_scene(memory, &WINDOWS, false, &formats);
    each_scene(memory, &WINDOWS[..13], false, &[sum::<u8, C3>, sum::<u16, C1>, sum::<i16, C4>, threshold]);
    each_scene(memory, &[(3, 3), (5, 5)], true, &[threshold]);
    each_large_scene(memory, &[(5, 4)], &[mean::<u8, AC4>, mean::<f32, C3>, mean::<i16, C1>, sum::<u8, C3>]);
}

fn crops_keep_their_float_sums(memory: Memory) {
    let (size, roi) = (Size::new(300, 90), Rect::new(37, 21, 200, 50));
    let src = upload::<f32, C1>(&noise(1, size.width * size.height), size, memory);
    let mean = |origin, size| {
        let mut dst = Image::<f32, C1>::new(size, memory).unwrap();
        let from = Bordered::new(src.view(), origin, Border::Mirror).unwrap();
        filter_box(from, dst.view_mut(), Window::centred(Size::new(31, 45)).unwrap(), STREAM).unwrap();
        dst
    };
    let whole = mean(Point::default(), size).view().roi(roi).unwrap().to_vec(STREAM).unwrap();
    assert_same(&mean(roi.origin, roi.size).view().to_vec(STREAM).unwrap(), &whole, |_| "a crop".into());
}

fn gauss_keeps_flat_images(memory: Memory) {
    fn check<T: Filter<f32> + Scalar>(memory: Memory, levels: &[T]) {
        for side in (3..=15).step_by(2) {
            let rows: Vec<_> = levels.iter().flat_map(|level| [*level; 15]).collect();
            let size = Size::new(rows.len(), 1);
            let (src, mut dst) = (upload::<T, C1>(&rows, size, memory), Image::<T, C1>::new(size, memory).unwrap());
            filter_gauss(
                Bordered::new(src.view(), Point::default(), Border::Replicate).unwrap(),
                dst.view_mut(),
                side,
                STREAM,
            )
            .unwrap();
            let middles: Vec<_> = dst.view().to_vec(STREAM).unwrap().into_iter().skip(7).step_by(15).collect();
            assert_same(&middles, levels, |_| format!("side {side}"));
        }
    }
    check(memory, &Vec::from_iter(0..=u8::MAX));
    check(memory, &Vec::from_iter(0..=u16::MAX));
}

fn bell(squared_distance: f64, variance: f64) -> f64 {
    (-0.5 * squared_distance / variance).exp()
}

fn weighed_mean(terms: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (sum, weights) =
        terms.fold((0.0, 0.0), |(sum, weights), (value, weight)| (sum + value * weight, weights + weight));
    sum / weights
}

fn adaptive(memory: Memory) {
    fn bilateral<T: FilterBilateral, L: Layout>(memory: Memory, scene: &Scene) {
        let (reach, value_variance) = (scene.window.width / 2, if size_of::<T>() == 2 { 4e8 } else { 3000.0 });
        let step = if reach % 3 == 0 { 3 } else { 1 };
        let settings = Bilateral { radius: reach / step, step, value_variance, distance_variance: 9.0 };
        check::<T, L, T, L>(
            memory,
            scene,
            &|src, dst, _| filter_bilateral(src, dst, settings, STREAM),
            rounding::<T>(),
            &|spot| {
                weighed_mean(scene.places().filter(|(x, y)| x % step as isize == 0 && y % step as isize == 0).map(
                    |(x, y)| {
                        let value = spot.at((x, y));
                        (
                            value,
                            bell((value - spot.at((0, 0))).powi(2), value_variance.into())
                                * bell((x * x + y * y) as f64, 9.0),
                        )
                    },
                ))
            },
        );
    }
    fn unsharp<T: FilterUnsharp, L: Layout>(memory: Memory, scene: &Scene) {
        let settings =
            Unsharp { radius: (scene.window.width / 2) as f32 - 0.3, sigma: 2.0, amount: 0.7, threshold: 0.0 };
        check::<T, L, T, L>(
            memory,
            scene,
            &|src, dst, _| filter_unsharp(src, dst, settings, STREAM),
            rounding::<T>(),
            &|spot| {
                let blur =
                    weighed_mean(scene.places().map(|(x, y)| (spot.at((x, y)), bell((x * x + y * y) as f64, 4.0))));
                spot.at((0, 0)) + 0.7 * (spot.at((0, 0)) - blur)
            },
        );
    }
    fn wiener<T: FilterWiener>(memory: Memory, scene: &Scene) {
        let (noise, unit) =
            if T::INTEGER { ([0.01, 0.05, 0.3], T::from_f32(f32::MAX).cast()) } else { ([9.0, 3e3, 2e4], 1.0) };
        let run: Run<'_, T, C3, T, C3> = &|src, dst, _| filter_wiener(src, dst, scene.window(), noise, STREAM);
        check(memory, scene, run, rounding::<T>(), &|spot| {
            let mean_of =
                |term: &dyn Fn(f64) -> f64| weighed_mean(scene.places().map(|(x, y)| (term(spot.at((-x, -y))), 1.0)));
            let mean = mean_of(&|value| value);
            let (variance, noise) =
                (mean_of(&|value| (value - mean).powi(2)), f64::from(noise[spot.channel]) * unit * unit);
            mean + (1.0 - noise / variance).max(0.0) * (spot.at((0, 0)) - mean)
        });
    }
    let formats =
        [bilateral::<u8, C3>, bilateral::<u16, C1>, bilateral::<f32, C3>, unsharp::<u8, AC4>, unsharp::<f32, C1>];
    each_scene(memory, &[(3, 3), (5, 5), (7, 7), (9, 9), (19, 19)], true, &formats);
    each_scene(memory, &WINDOWS[..9], false, &[wiener::<u8>, wiener::<i16>, wiener::<f32>]);
}

fn pyramids(memory: Memory) {
    fn format<T: Pyramid, L: Layout>(memory: Memory, scene: &Scene) {
        const TAPS: [f32; 5] = [0.1, 0.15, 0.4, 0.3, 0.05];
        if scene.border.is_none() {
            return;
        }
        let origin = [scene.roi.origin.x, scene.roi.origin.y].map(|at| at as isize);
        let check_layer = |taps: &[f32], layer, terms: &dyn Fn(isize) -> Vec<(isize, f64)>| {
            let run: Run<'_, T, L, T, L> =
                &|src, dst, memory| pyramid_layer(src, dst, layer, table(taps, memory).view(), STREAM);
            check(memory, scene, run, rounding::<T>(), &|Spot { picture, x, y, channel }| {
                let across = terms(x - origin[0]);
                let line = |j| {
                    across.iter().map(|(i, tap)| tap * picture.at(origin[0] + i, origin[1] + j, channel)).sum::<f64>()
                };
                terms(y - origin[1]).into_iter().map(|(j, tap)| tap * line(j)).sum()
            });
        };
        let many: Vec<f32> = (1..=29).map(|i| i as f32 / 435.0).collect();
        for (taps, rate) in [(&TAPS[..], 2.0), (&TAPS, 1.25), (&many[..13], 7.5), (&many, 3.0)] {
            check_layer(taps, Layer::Smaller(Rate::new(rate).unwrap()), &|x| {
                let at = x as f64 * f64::from(rate);
                let taps = (-(taps.len() as isize / 2)..).zip(taps.iter().copied().map(f64::from));
                taps.flat_map(|(i, tap)| {
                    [(at as isize + i, tap * (1.0 - at.fract())), (at as isize + i + 1, tap * at.fract())]
                })
                .collect()
            });
        }
        // Zeros between the pixels, the filter, and a gain for each phase.
        for (taps, rate) in [(&TAPS[..], 2), (&TAPS, 3), (&many, 4)] {
            check_layer(taps, Layer::Larger(Rate::new(rate as f32).unwrap()), &|x| {
                let places = (x - taps.len() as isize / 2..).zip(taps.iter().copied().map(f64::from));
                let terms: Vec<_> = places.filter(|(place, _)| place % rate == 0).collect();
                terms
                    .iter()
                    .map(|(place, tap)| (place / rate, tap / terms.iter().map(|term| term.1).sum::<f64>()))
                    .collect()
            });
        }
        // One tap reaches no other pixel, so it is spread into a line.
        check_layer(&[1.0], Layer::Larger(Rate::new(2.5).unwrap()), &|x| {
            let at = x as f64 / 2.5;
            vec![(at as isize, 1.0 - at.fract()), (at as isize + 1, at.fract())]
        });
    }
    each_scene(memory, &[(5, 5); 3], true, &[format::<u8, C3>, format::<u16, AC4>, format::<f32, C1>]);
}

fn subpixel_copies(memory: Memory) {
    fn format<T: CopySubpixel, L: Layout>(memory: Memory, size: Size, outputs: Size) {
        let (roi, window) = (Rect { size: outputs, ..Rect::default() }, Size::new(2, 2));
        let scene = Scene { image: size, roi, border: Some(Border::Replicate), window, anchor: [0, 0], tight: false };
        let source = noise::<T>(9, size.width * size.height * L::CHANNELS);
        let run: Run<'_, T, L, T, L> =
            &|_, dst, memory| copy_subpixel(upload::<T, L>(&source, size, memory).view(), dst, 0.25, 0.875, STREAM);
        // These fractions leave a narrow integer's sums exact.
        let tolerance = if size_of::<T>() < 4 { 0.0 } else { rounding::<T>() };
        check(memory, &scene, run, tolerance, &|spot| {
            let along = |y| 0.75 * spot.at((0, y)) + 0.25 * spot.at((1, y));
            let value = 0.125 * along(0) + 0.875 * along(1);
            if T::INTEGER { value.round() } else { value }
        });
    }
    for (size, outputs) in [((1, 1), (3, 2)), ((300, 41), (300, 41)), ((1100, 600), (1203, 598))] {
        let [size, outputs] = [size, outputs].map(|(width, height)| Size::new(width, height));
        format::<u8, C3>(memory, size, outputs);
        format::<i16, AC4>(memory, size, outputs);
        format::<i32, C1>(memory, size, outputs);
        format::<f32, C4>(memory, size, outputs);
    }
}
