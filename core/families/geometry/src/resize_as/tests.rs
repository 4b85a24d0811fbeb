//! `tools/peers/compare.py` compares these resizes with the real Pillow and OpenCV.

use super::*;
use crate::testing::*;

on_each_device!(resizes_have_one_answer, bytes_at_any_alignment, large_tiles, rust_only_each_kernel);

fn resizes_have_one_answer(memory: Memory) {
    fn check<T: Scalar + ResizeAs, L: GeometryLayout>(from: Size, to: Size, memory: Memory) {
        let mut pixels = noise::<T>(1, from.width * from.height * L::CHANNELS);
        // A tap that does not count must not spread it.
        pixels[0] = f64::INFINITY.cast();
        let (src, mut dst) = (upload::<T, L>(&pixels, from, memory), Image::new(to, memory).unwrap());
        for how in methods() {
            let want = resized(View::<T, L>::from_slice(&pixels, from).unwrap(), to, how);
            for_each_setting(memory, || {
                resize_as(src.view(), dst.view_mut(), how.0, how.1, STREAM).unwrap();
                assert_same(&dst.view().to_vec(STREAM).unwrap(), &want, |_| format!("{how:?} {from} to {to}"));
            });
        }
    }
    let fixed = [[1, 1, 3, 2], [7, 300, 40, 9], [701, 415, 190, 133], [45, 31, 333, 410], [9, 9, 9, 9], [9, 6, 3, 6]];
    let extreme = [[9001, 3, 35, 2], [3, 9001, 2, 19], [20_000, 1, 14_000, 1], [1, 6, 1, 40_000]];
    let drawn = (0..8).map(|case| [0, 1, 2, 3].map(|side| 1 + random(case, side) as usize % (2 << (case + 1))));
    for (case, [width, height, across, down]) in fixed.into_iter().chain(extreme).chain(drawn).enumerate() {
        let (from, to) = (Size::new(width, height), Size::new(across, down));
        check::<u8, C1>(from, to, memory);
        check::<u8, C3>(from, to, memory);
        check::<f32, C1>(from, to, memory);
        [check::<u8, AC4>, check::<u16, C3>, check::<i16, C4>, check::<f16, C1>, check::<f64, C3>][case % 5](
            from, to, memory,
        );
    }
}

#[test]
fn resizes_keep_alpha_and_refuse_nonsense() {
    let (from, to) = (Size::new(90, 70), Size::new(41, 33));
    let (src, mut dst) = (upload::<u8, C4>(&noise(1, 90 * 70 * 4), from, Memory::Host), vec![7; 41 * 33 * 4]);
    for how in methods() {
        resize_as(src.view().skip_alpha(), ViewMut::from_slice(&mut dst, to).unwrap(), how.0, how.1, STREAM).unwrap();
        let mut want = resized(src.view(), to, how);
        want.iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = 7);
        assert_eq!(dst, want);
    }
    let mut run = |src, filter| resize_as(src, ViewMut::from_slice(&mut dst, to)?, Convention::Pillow, filter, STREAM);
    assert!(matches!(run(src.view(), Interpolation::BSpline), Err(Error::Setting { .. })));
    assert_eq!(run(src.view().roi(Rect::new(0, 0, 0, 5)).unwrap(), Interpolation::Linear), Err(Error::Empty));
}

/// Tight rows start at each place in a word, and their ends cannot be loaded by words.
fn check_tight<T: Scalar + ResizeAs, L: GeometryLayout>(
    memory: Memory,
    [width, height, across, down]: [usize; 4],
    (convention, filter): (Convention, Interpolation),
) {
    let sizes = [Size::new(width, height), Size::new(across, down)];
    with_one_answer::<T, L>(memory, sizes, |src, dst, _| resize_as(src, dst, convention, filter, STREAM), |_, _| ());
}

/// Odd whole ratios, on both axes and on one, windows that lie apart, and Pillow's pass down first.
fn bytes_at_any_alignment(memory: Memory) {
    for sizes in [[135, 55, 45, 11], [141, 50, 47, 21], [202, 397, 67, 19], [64, 333, 52, 35], [37, 21, 133, 50]] {
        for how in methods() {
            check_tight::<u8, C1>(memory, sizes, how);
            check_tight::<u8, C3>(memory, sizes, how);
            check_tight::<u8, C4>(memory, sizes, how);
            check_tight::<u8, AC4>(memory, sizes, how);
        }
    }
}

/// With enough outputs, the GPU takes its tallest and widest tiles.
fn large_tiles(memory: Memory) {
    use {Convention::*, Interpolation::*};
    for how in [(Pillow, Linear), (OpenCv, Linear), (OpenCv, Cubic)] {
        check_tight::<u8, C3>(memory, [1203, 701, 2500, 2111], how);
        check_tight::<u8, C1>(memory, [3001, 2500, 2500, 2111], how);
        check_tight::<u8, C4>(memory, [2600, 50, 1000, 4001], how);
    }
}

fn rust_only_each_kernel(memory: Memory) {
    fn check<T: Scalar + ResizeAs>(memory: Memory) {
        for filter in [Interpolation::Linear, Interpolation::Cubic, Interpolation::Area] {
            for how in [(Convention::Pillow, filter), (Convention::OpenCv, filter)] {
                check_tight::<T, C1>(memory, [129, 41, 70, 35], how);
                check_tight::<T, C3>(memory, [128, 41, 68, 19], how);
                check_tight::<T, C4>(memory, [77, 41, 33, 35], how);
                // These lie too far apart for their rows to be copied.
                check_tight::<T, C1>(memory, [211, 9, 17, 5], how);
                check_tight::<T, C3>(memory, [211, 9, 17, 5], how);
                check_tight::<T, C4>(memory, [211, 9, 17, 5], how);
            }
        }
        // Sums this long are in `f64`, for each integer type.
        check_tight::<T, C1>(memory, [50_000, 2, 1, 1], (Convention::OpenCv, Interpolation::Area));
    }
    for check in [check::<u8>, check::<u16>, check::<i16>, check::<f16>, check::<f32>, check::<f64>] {
        check(memory);
    }
}
