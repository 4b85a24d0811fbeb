//! The inputs and plain references that several operations' tests share.

use oxpp_base::numeric::Scalar;
use oxpp_base::*;
use oxpp_testing::*;

use crate::ScaleSettings;

pub const SCALES: [i32; 14] = [i32::MIN, -33, -32, -31, -8, -1, 0, 1, 7, 16, 31, 32, 33, i32::MAX];

pub type Round = fn(f64) -> f64;

pub const ROUNDINGS: [(Rounding, Round); 3] = [
    (Rounding::NearestEven, f64::round_ties_even),
    (Rounding::NearestAway, f64::round),
    (Rounding::TowardZero, f64::trunc),
];

/// Every value of a narrow type, or as many of a wide one, at every magnitude.
pub fn inputs<T: Scalar>() -> Vec<T> {
    let wide = |i: usize| (random(3, i) as i32 >> (i % 32)) as u64 ^ if i.is_multiple_of(5) { 1 << 31 } else { 0 };
    let tie = |i: usize| ((i as f32 - 8192.0) / 4.0).to_bits().wrapping_sub(i as u32 / 3 % 2);
    let bits = |i: usize| match size_of::<T>() {
        ..=2 => i as u64,
        _ if T::INTEGER => wide(i),
        _ if i < 16_384 => tie(i).into(),
        _ => random(4, i),
    };
    (0..1 << 16).map(|i| from_bits(bits(i))).collect()
}

pub fn times_scale(value: f64, scale: i32) -> f64 {
    value * f64::from(-scale.clamp(-200, 200)).exp2()
}

pub fn check<S: Scalar, D: Scalar>(
    memory: Memory,
    inputs: &[S],
    run: impl Fn(View<'_, S, C1>, ViewMut<'_, D, C1>) -> Result<()>,
    want: impl Fn(S) -> D,
) {
    let size = Size::new(inputs.len(), 1);
    let (src, want): (Image<S, C1>, Vec<D>) = (upload(inputs, size, memory), inputs.iter().map(|x| want(*x)).collect());
    for_each_setting(memory, || {
        let mut dst = Image::new(size, memory).unwrap();
        run(src.view(), dst.view_mut()).unwrap();
        assert_same(&dst.view().to_vec(STREAM).unwrap(), &want, |i| format!("from {:?}", inputs[i]));
    });
}

pub fn elements<T: Element, L: Layout>(image: &Image<T, L>) -> Vec<T> {
    image.view().to_vec(STREAM).unwrap()
}

pub fn scaled(scale: i32) -> ScaleSettings {
    ScaleSettings { scale }
}

/// Every pair of bytes, or for wider types every pair of edge values and then random ones.
fn pairs<T: Scalar>() -> [Vec<T>; 2] {
    let (low, high) = (T::from_i32(i32::MIN).cast::<i32>(), T::from_i32(i32::MAX).cast::<i32>());
    let (edges, values) = ([low, low + 1, -1, 0, 1, 2, high / 2 + 1, high - 1, high].map(T::from_i32), inputs::<T>());
    let pair = |i: usize| match size_of::<T>() {
        1 => [values[i % 256], values[i / 256]],
        _ if i < 81 => [edges[i % 9], edges[i / 9]],
        _ => [values[i], values[random(7, i) as usize % values.len()]],
    };
    [0, 1].map(|side| (0..1 << 16).map(|i| pair(i)[side]).collect())
}

pub fn check_pairs<T: Scalar>(
    memory: Memory,
    run: impl Fn(View<'_, T, C1>, View<'_, T, C1>, ViewMut<'_, T, C1>) -> Result<()>,
    want: impl Fn(T, T) -> T,
) {
    let [a, b] = pairs::<T>();
    let (size, want): (_, Vec<T>) = (Size::new(a.len(), 1), a.iter().zip(&b).map(|(a, b)| want(*a, *b)).collect());
    let (first, second) = (upload(&a, size, memory), upload(&b, size, memory));
    for_each_setting(memory, || {
        let mut dst = Image::new(size, memory).unwrap();
        run(first.view(), second.view(), dst.view_mut()).unwrap();
        assert_same(&dst.view().to_vec(STREAM).unwrap(), &want, |i| format!("from {:?} and {:?}", a[i], b[i]));
    });
}

fn scale_exactly<T: Scalar>(value: i128, scale: i32) -> T {
    let divisor = 1_i128 << scale.clamp(0, 100);
    let (floor, rest) = (value.div_euclid(divisor), value.rem_euclid(divisor));
    let rounded = floor + i128::from(2 * rest > divisor || (2 * rest == divisor && floor % 2 != 0));
    ((rounded << -scale.clamp(-40, 0)) as f64).cast()
}

/// Compares with exact arithmetic, at ordinary and extreme scales.
pub fn check_exact<T: Scalar>(
    memory: Memory,
    run: impl Fn(View<'_, T, C1>, View<'_, T, C1>, ViewMut<'_, T, C1>, ScaleSettings) -> Result<()>,
    exact: fn(i128, i128) -> i128,
) {
    let wide = |x: T| i128::from(x.cast::<i32>());
    for scale in SCALES.into_iter().chain([17, 18, 62]) {
        check_pairs(
            memory,
            |a, b, dst| run(a, b, dst, scaled(scale)),
            |a, b| scale_exactly(exact(wide(a), wide(b)), scale),
        );
    }
}
