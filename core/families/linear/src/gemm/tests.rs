use num_complex::Complex64;
use oxpp_base::*;
use oxpp_testing::*;

use super::{Gemm, GemmSettings, gemm};
use crate::testing::*;

on_each_device!(
    all_types_match_the_sums,
    operands_may_be_the_destination,
    any_step_works,
    nan_that_is_not_read_is_lost
);

/// Each exact result, and the sum of its terms' magnitudes.
fn sums<T: Number>([a, b, c]: [&Matrix<T>; 3], settings: GemmSettings) -> Vec<(Complex64, f64)> {
    let reader = |matrix: &Matrix<T>, is_transposed: bool| {
        let (values, width) = (matrix.values(), matrix.view().size().width);
        move |x: usize, y: usize| values[if is_transposed { x * width + y } else { y * width + x }]
    };
    let (size, of_a) = (turned(c.view().size(), settings.transposes_c), turned(a.view().size(), settings.transposes_a));
    let (a, b) = (reader(a, settings.transposes_a), reader(b, settings.transposes_b));
    let c = reader(c, settings.transposes_c);
    let sum = |i: usize| {
        let (x, y) = (i % size.width, i / size.width);
        let terms = (0..of_a.width).map(|k| settings.alpha * a(k, y) * b(x, k)).chain([settings.beta * c(x, y)]);
        terms.fold(Default::default(), |(sum, reach): (Complex64, f64), term| (sum + term, reach + term.l1_norm()))
    };
    (0..size.width * size.height).map(sum).collect()
}

fn turned(size: Size, is_transposed: bool) -> Size {
    if is_transposed { Size::new(size.height, size.width) } else { size }
}

/// Within the documented bound.
#[track_caller]
fn assert_near<T: Number>(got: &Matrix<T>, wanted: &[(Complex64, f64)], depth: usize) {
    for (i, (got, (wanted, reach))) in got.values().into_iter().zip(wanted).enumerate() {
        assert!((got - wanted).norm() <= (depth + 3) as f64 * T::EPSILON * reach, "element {i} is {got}, not {wanted}");
    }
}

fn settings(flags: usize) -> GemmSettings {
    let [transposes_a, transposes_b, transposes_c] = [1, 2, 4].map(|flag| flags & flag != 0);
    GemmSettings { alpha: 1.5, beta: -0.75, transposes_a, transposes_b, transposes_c }
}

fn all_types_match_the_sums(memory: Memory) {
    fn check<T: Gemm + Number>(memory: Memory) {
        let small =
            (0..8).flat_map(|flags| [(1, 1, 1), (1, 9, 5), (21, 1, 3), (19, 35, 270)].map(|sides| (flags, sides)));
        for (flags, (width, height, depth)) in small.chain([0, 7].map(|flags| (flags, (515, 259, 2)))) {
            let (size, settings, is_roi) = (Size::new(width, height), settings(flags), flags % 3 == 0);
            let a = Matrix::<T>::noise(turned(Size::new(depth, height), settings.transposes_a), is_roi, 1, memory);
            let b = Matrix::noise(turned(Size::new(width, depth), settings.transposes_b), is_roi, 2, memory);
            let c = Matrix::noise(turned(size, settings.transposes_c), is_roi, 3, memory);
            let wanted = sums([&a, &b, &c], settings);
            for_each_setting(memory, || {
                let mut dst = Matrix::noise(size, is_roi, 4, memory);
                gemm(a.view(), b.view(), Some(c.view()), dst.view_mut(), settings, STREAM).unwrap();
                assert_near(&dst, &wanted, depth);
            });
        }
    }
    check::<f32>(memory);
    check::<f64>(memory);
    check::<Complex<f32>>(memory);
    check::<Complex<f64>>(memory);
}

fn operands_may_be_the_destination(memory: Memory) {
    for flags in 0..8 {
        let matrix = Matrix::<f32>::noise(Size::new(70, 70), true, 1, memory);
        let (wanted, view) = (sums([&matrix; 3], settings(flags)), matrix.view());
        // SAFETY: only this call uses it.
        gemm(view, view, Some(view), unsafe { matrix.alias() }, settings(flags), STREAM).unwrap();
        assert_near(&matrix, &wanted, 70);
    }
}

fn any_step_works(memory: Memory) {
    let size = Size::new(2, 2);
    let a = upload::<f64, C1>(&[3.0, 4.0, 1.0, 2.0], Size::new(4, 1), memory);
    let mut dst = Image::<f64, C1>::new(a.size(), memory).unwrap();
    // SAFETY: these rows lie within the images.
    let (upwards, repeated, out) = unsafe {
        let (a, dst) = (a.view().as_ptr(), dst.view_mut().as_mut_ptr());
        let out = ViewMut::from_raw_parts(dst.add(2), -16, size);
        (View::from_raw_parts(a.add(2), -16, size), View::from_raw_parts(a, 0, size), out)
    };
    gemm::<f64>(upwards.unwrap(), repeated.unwrap(), None, out.unwrap(), GemmSettings::DEFAULT, STREAM).unwrap();
    assert_eq!(dst.view().to_vec(STREAM).unwrap(), [21.0, 28.0, 9.0, 12.0]);
}

fn nan_that_is_not_read_is_lost(memory: Memory) {
    let filled = |value: f64| Matrix::<f32>::new(Size::new(3, 3), false, memory, |_| value.into());
    let (ones, nan) = (filled(1.0), filled(f64::NAN));
    for (c, beta, wanted) in [(None, 1.0, 3.0), (Some(nan.view()), 0.0, 3.0), (Some(ones.view()), 2.0, 5.0)] {
        let (mut dst, settings) = (filled(f64::NAN), GemmSettings { beta, ..GemmSettings::DEFAULT });
        gemm(ones.view(), ones.view(), c, dst.view_mut(), settings, STREAM).unwrap();
        assert_eq!(dst.elements(), [wanted; 9]);
    }
}

#[test]
fn sizes_must_suit_each_other() {
    let (row, mut dst) = (View::<f32, C1>::from_row(&[1.0, 2.0]).unwrap(), [0.0]);
    let mut with = |c, flags| gemm(row, row, c, ViewMut::from_row(&mut dst).unwrap(), settings(flags), STREAM);
    assert!(with(None, 2).is_ok());
    assert!(
        [with(None, 0), with(None, 1), with(Some(row), 2)]
            .iter()
            .all(|got| matches!(got, Err(Error::SizeMismatch(..))))
    );
}
