use oxpp_core::numeric::Scalar;
use oxpp_core::ops::statistics::{self, Integrated};
use oxpp_core::{C1, Image, Memory, Rect, Size};

use super::{SIZES, Sample};
use crate::support::{STREAM, assert_same, for_each_setting, noise, on_each_device, upload};

on_each_device!(integrals, window_deviations);

fn reference(pixels: &[u8], size: Size, power: u32) -> Vec<i64> {
    let (pitch, mut sums) = (size.width + 1, vec![0; (size.width + 1) * (size.height + 1)]);
    for (i, &pixel) in pixels.iter().enumerate() {
        let at = (i / size.width + 1) * pitch + i % size.width + 1;
        sums[at] = i64::from(pixel).pow(power) + sums[at - 1] + sums[at - pitch] - sums[at - pitch - 1];
    }
    sums
}

/// Integrates into an ROI at `left`, whose frame must keep its zeros.
fn check<T: Integrated, Q: Integrated>(src: &Sample<u8, C1>, left: usize, starts: (T, Q), memory: Memory) {
    fn framed<T: Scalar>(src: &Sample<u8, C1>, power: u32, start: T, left: usize) -> Vec<T> {
        let output = |&sum: &i64| {
            if T::INTEGER {
                T::from_i32((sum as i32).wrapping_add(start.cast()))
            } else {
                (sum as f64 + start.cast::<f64>()).cast()
            }
        };
        let row =
            |sums: &[i64]| [vec![T::zeroed(); left], sums.iter().map(output).collect(), vec![T::zeroed()]].concat();
        let rows = reference(&src.elements, src.size, power).chunks(src.size.width + 1).flat_map(row).collect();
        [rows, vec![T::zeroed(); left + src.size.width + 2]].concat()
    }
    let (roi, frame) = (
        Rect::new(left, 0, src.size.width + 1, src.size.height + 1),
        Size::new(left + src.size.width + 2, src.size.height + 2),
    );
    let want = (framed(src, 1, starts.0, left), framed(src, 2, starts.1, left));
    for_each_setting(memory, || {
        let (mut sums, mut squares) =
            (Image::<T, C1>::new(frame, memory).unwrap(), Image::<Q, C1>::new(frame, memory).unwrap());
        let outputs = (sums.view_mut().roi(roi).unwrap(), squares.view_mut().roi(roi).unwrap());
        statistics::sqr_integral(src.view(), outputs.0, outputs.1, starts.0, starts.1, STREAM).unwrap();
        assert_same(&sums.view().to_vec(STREAM).unwrap(), &want.0, |_| format!("sums of {}", src.size));
        assert_same(&squares.view().to_vec(STREAM).unwrap(), &want.1, |_| format!("squares of {}", src.size));
    });
}

fn integrals(memory: Memory) {
    for size in SIZES.into_iter().chain([Size::new(16, 7), Size::new(128, 13), Size::new(4096, 19)]) {
        let bright = noise::<u8>(1, size.width * size.height).into_iter().map(|pixel| pixel | 0xc0);
        let src = Sample::new(bright.collect(), size, memory);
        check::<i32, i32>(&src, 0, (i32::MAX - 5, -3), memory);
        check::<f32, f64>(&src, 3, (0.3, 1.7), memory);
    }
    // Large enough to be stored past the caches.
    check::<i32, f32>(&Sample::noise(2, Size::new(2051, 1700), memory), 1, (0, 0.0), memory);
}

fn window_deviations(memory: Memory) {
    let (size, inner, window) = (Size::new(300, 400), Size::new(290, 390), Rect::new(1, 2, 5, 4));
    let (pixels, grown) = (noise::<u8>(1, size.width * size.height), Size::new(size.width + 1, size.height + 1));
    // The squares' integral wraps.
    let [sums, squares] = [1, 2].map(|power| reference(&pixels, size, power));
    let [sums, wrapped] = [&sums, &squares]
        .map(|exact| upload::<i32, C1>(&exact.iter().map(|&sum| sum as i32).collect::<Vec<_>>(), grown, memory));
    let squares = upload::<f64, C1>(&squares.iter().map(|&sum| sum as f64).collect::<Vec<_>>(), grown, memory);
    let deviation = |at: usize| {
        let (left, top) = (at % inner.width + window.origin.x, at / inner.width + window.origin.y);
        let values = (0..20).map(|i| i64::from(pixels[(top + i / 5) * size.width + left + i % 5]));
        let sum: i64 = values.clone().sum();
        (values.map(|value| (20 * value - sum).pow(2)).sum::<i64>() as f64 / 20.0).sqrt() / 20.0
    };
    let want: Vec<_> = (0..inner.width * inner.height).map(deviation).collect();
    let (floats, halves): (Vec<f32>, Vec<i32>) =
        want.iter().map(|value| (*value as f32, (value.trunc() / 2.0).round_ties_even() as i32)).unzip();
    for_each_setting(memory, || {
        let (mut real, mut whole) =
            (Image::<f32, C1>::new(inner, memory).unwrap(), Image::<i32, C1>::new(inner, memory).unwrap());
        statistics::rect_std_dev(sums.view(), squares.view(), real.view_mut(), window, (), STREAM).unwrap();
        statistics::rect_std_dev(sums.view(), wrapped.view(), whole.view_mut(), window, 1, STREAM).unwrap();
        assert_same(&real.view().to_vec(STREAM).unwrap(), &floats, |_| "floats".into());
        assert_same(&whole.view().to_vec(STREAM).unwrap(), &halves, |_| "integers".into());
        assert!(
            statistics::rect_std_dev(sums.view(), squares.view(), real.view_mut(), Rect::new(7, 0, 5, 1), (), STREAM)
                .is_err()
        );
    });
}
