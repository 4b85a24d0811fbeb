use std::f64::consts::TAU;

use num_complex::Complex64;
use oxpp_base::*;
use oxpp_testing::*;

use super::{Dft, DftSettings, dft};
use crate::testing::*;

on_each_device!(all_kinds_match_the_sums, rust_only_in_place, threads_share_plans);

/// The definition, an axis at a time.
fn sums(samples: &[Complex64], Size { width, height }: Size, settings: DftSettings) -> Vec<Complex64> {
    let along = |values: &[Complex64], length: usize, stride: usize| -> Vec<Complex64> {
        let angle = if settings.inverse { TAU } else { -TAU } / length as f64;
        let roots: Vec<_> = (0..length).map(|i| Complex64::cis(angle * i as f64)).collect();
        let sum = |i: usize| {
            let k = i / stride % length;
            (0..length).map(|n| values[i - k * stride + n * stride] * roots[n * k % length]).sum()
        };
        (0..values.len()).map(sum).collect()
    };
    let rows: Vec<_> = along(samples, width, 1).iter().map(|z| z * f64::from(settings.scale)).collect();
    if settings.each_row { rows } else { along(&rows, height, width) }
}

/// Within the documented bound.
#[track_caller]
fn assert_near(got: &[Complex64], wanted: &[Complex64], size: Size) {
    let error: f64 = got.iter().zip(wanted).map(|(got, wanted)| (got - wanted).norm_sqr()).sum();
    let error = (error / wanted.iter().map(Complex64::norm_sqr).sum::<f64>()).sqrt();
    let bound = f64::from(f32::EPSILON) * (2.0 + ((size.width * size.height) as f64).log2());
    assert!(got.len() == wanted.len() && error <= bound, "{size}: {error}");
}

fn check<S: Dft<D> + Number, D: Number>(
    src: &Matrix<S>,
    dst: &mut Matrix<D>,
    settings: DftSettings,
    wanted: &[Complex64],
) {
    let given = src.values();
    dft(src.view(), dst.view_mut(), settings, STREAM).unwrap();
    assert_near(&dst.values(), wanted, dst.view().size());
    assert!(src.values() == given, "the source has changed");
}

fn check_size(size: Size, each_row: bool, is_roi: bool, memory: Memory) {
    let forward = DftSettings { inverse: false, each_row, scale: if is_roi { 1.0 } else { 0.25 } };
    let inverse = DftSettings { inverse: true, each_row, scale: if is_roi { 3.0 } else { 1.0 } };
    let complex = Matrix::<Complex<f32>>::noise(size, is_roi, 1, memory);
    for settings in [forward, inverse] {
        let mut dst = Matrix::<Complex<f32>>::noise(size, is_roi, 2, memory);
        check(&complex, &mut dst, settings, &sums(&complex.values(), size, settings));
    }

    let (real, half) = (Matrix::<f32>::noise(size, is_roi, 3, memory), Size::new(size.width / 2 + 1, size.height));
    let forward = DftSettings { scale: if each_row { 0.5 } else { 1.0 }, ..forward };
    let (whole, mut spectrum) = (sums(&real.values(), size, forward), Matrix::noise(half, is_roi, 4, memory));
    let left: Vec<_> = whole.chunks(size.width).flat_map(|row| row[..half.width].to_vec()).collect();
    check::<f32, Complex<f32>>(&real, &mut spectrum, forward, &left);
    let spectrum = Matrix::<Complex<f32>>::new(half, is_roi, memory, |i| left.get(i).copied().unwrap_or_default());
    check(&spectrum, &mut Matrix::<f32>::noise(size, is_roi, 5, memory), inverse, &sums(&whole, size, inverse));
}

fn all_kinds_match_the_sums(memory: Memory) {
    for_each_setting(memory, || {
        for (width, height) in [(1, 1), (1, 9), (2, 2), (10, 1), (7, 6), (64, 32), (131, 37), (150, 173)] {
            for (each_row, is_roi) in [(false, false), (false, true), (true, false), (true, true)] {
                check_size(Size::new(width, height), each_row, is_roi, memory);
            }
        }
    });
}

fn rust_only_in_place(memory: Memory) {
    let size = Size::new(33, 10);
    for (is_roi, scale) in [(false, 1.0), (false, 2.0), (true, 2.0)] {
        let (image, settings) =
            (Matrix::<Complex<f32>>::noise(size, is_roi, 1, memory), DftSettings { scale, ..DftSettings::DEFAULT });
        let wanted = sums(&image.values(), size, settings);
        // SAFETY: only this call uses it.
        dft(image.view(), unsafe { image.alias() }, settings, STREAM).unwrap();
        assert_near(&image.values(), &wanted, size);

        let (upper, lower) = (Rect::new(0, 0, 33, 9), Rect::new(0, 1, 33, 9));
        let wanted = sums(&image.values()[..33 * 9], upper.size, settings);
        // SAFETY: only this call uses it.
        dft(image.view().roi(upper).unwrap(), unsafe { image.alias() }.roi(lower).unwrap(), settings, STREAM).unwrap();
        assert_near(&image.values()[33..], &wanted, upper.size);
    }
}

/// There are more sizes than plans are kept for.
fn threads_share_plans(memory: Memory) {
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (2..16).for_each(|width| check_size(Size::new(width, 4), false, false, memory)));
        }
    });
}

#[test]
fn wrong_sizes_and_directions_are_refused() {
    let (mut real, mut complex) = ([0.0_f32; 4], [Complex::<f32>::default(); 4]);
    let inverse = DftSettings { inverse: true, ..DftSettings::DEFAULT };
    let mut from_real = |length: usize, settings| {
        dft(View::from_row(&real).unwrap(), ViewMut::from_row(&mut complex[..length]).unwrap(), settings, STREAM)
    };
    assert!(matches!(from_real(4, DftSettings::DEFAULT), Err(Error::SizeMismatch(..))));
    assert!(matches!(from_real(3, inverse), Err(Error::Setting { .. })));
    let (src, dst) = (View::from_row(&complex[..3]).unwrap(), ViewMut::from_row(&mut real).unwrap());
    assert!(matches!(dft(src, dst, DftSettings::DEFAULT, STREAM), Err(Error::Setting { .. })));
}
