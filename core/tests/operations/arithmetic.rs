//! Overflow, division by zero and extreme scale factors, against exact arithmetic.

use oxpp_core::numeric::Scalar;
use oxpp_core::ops::{Colours, Composite};
use oxpp_core::*;

use crate::pointwise::{ROUNDINGS, SCALES, check, inputs, times_scale};
use crate::support::*;

on_each_device!(
    integers_are_exact,
    quotients,
    complex_extremes,
    complex_quotients_round_correctly,
    wide_complex_quotients_are_exact,
    logarithms_and_exponentials,
    opaque_pixels_cover
);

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

fn check_pairs<T: Scalar>(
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

fn integers_are_exact(memory: Memory) {
    fn all<T: Scalar<Scale = i32> + ops::Add + ops::Sub + ops::Mul>(memory: Memory) {
        let wide = |x: T| i128::from(x.cast::<i32>());
        for scale in SCALES.into_iter().chain([17, 18, 62]) {
            check_pairs(
                memory,
                |a, b, dst| ops::add(a, b, dst, scale, STREAM),
                |a, b| scale_exactly::<T>(wide(a) + wide(b), scale),
            );
            check_pairs(
                memory,
                |a, b, dst| ops::sub(a, b, dst, scale, STREAM),
                |a, b| scale_exactly::<T>(wide(a) - wide(b), scale),
            );
            check_pairs(
                memory,
                |a, b, dst| ops::mul(a, b, dst, scale, STREAM),
                |a, b| scale_exactly::<T>(wide(a) * wide(b), scale),
            );
        }
    }
    all::<u8>(memory);
    all::<u16>(memory);
    all::<i16>(memory);
    all::<i32>(memory);
    check_pairs(
        memory,
        |a, b, dst| ops::mul_scale(a, b, dst, STREAM),
        |a: u8, b| (u32::from(a) * u32::from(b) / 255) as u8,
    );
    check_pairs(
        memory,
        |a, b, dst| ops::mul_scale(a, b, dst, STREAM),
        |a: u16, b| (u32::from(a) * u32::from(b) / 65535) as u16,
    );
}

fn quotients(memory: Memory) {
    fn all<T: Scalar<Scale = i32> + ops::Div>(memory: Memory, zero_by_zero: T, divide: fn(f64, f64) -> f64) {
        for (rounding, round) in ROUNDINGS {
            for scale in [-16, -3, 0, 1, 7] {
                let want = |a: T, b: T| {
                    if [a, b] == [T::zeroed(); 2] {
                        zero_by_zero
                    } else {
                        round(times_scale(divide(a.cast(), b.cast()), scale)).cast()
                    }
                };
                check_pairs(memory, |a, b, dst| ops::div_rounded(a, b, dst, rounding, scale, STREAM), want);
            }
        }
    }
    let in_f32 = |a: f64, b: f64| f64::from(a as f32 / b as f32);
    all::<u8>(memory, 255, in_f32);
    all::<u16>(memory, 0, in_f32);
    all::<i16>(memory, 0, in_f32);
    all::<i32>(memory, 0, |a, b| a / b);
}

fn complex_extremes(memory: Memory) {
    fn results<T: Element<Scale = i32> + ops::Mul + ops::Div>(memory: Memory, a: T, b: T, scale: i32) -> [T; 2] {
        let [a, b, mut product, mut quotient] = [a, b, a, a].map(|z| upload::<T, C1>(&[z], Size::new(1, 1), memory));
        ops::mul(a.view(), b.view(), product.view_mut(), scale, STREAM).unwrap();
        ops::div(a.view(), b.view(), quotient.view_mut(), scale, STREAM).unwrap();
        [product, quotient].map(|image| image.view().to_vec(STREAM).unwrap()[0])
    }
    fn z<T>(re: T, im: T) -> Complex<T> {
        Complex { re, im }
    }
    for_each_setting(memory, || {
        let (short, long) = (z(i16::MIN, i16::MIN), z(i32::MIN, i32::MIN));
        assert_eq!(results(memory, short, short, 0), [z(0, i16::MAX), z(1, 0)]);
        assert_eq!(results(memory, long, long, 0), [z(0, i32::MAX), z(1, 0)]);
        assert_eq!(results(memory, long, long, 33), [z(0, 1 << 30), z(0, 0)]);
        assert_eq!(results(memory, long, z(0, 0), -5), [z(0, 0); 2]);
        assert_eq!(results(memory, short, z(0, 0), 1), [z(0, 0); 2]);
        assert_eq!(results(memory, z(6_i32, 10), z(0, 1), 1), [z(-5, 3), z(5, -3)]);
        assert_eq!(results(memory, z(1_i32, -1), z(3, 0), -4), [z(48, -48), z(5, -5)]);
    });
}

fn complex_quotients_round_correctly(memory: Memory) {
    const COUNT: usize = 1 << 16;
    let part = |seed: u64, i: usize| match random(seed, i) {
        bits if bits >> 61 == 0 => [0.0, -0.0, f32::INFINITY, f32::NAN][bits as usize % 4],
        bits if bits >> 62 == 0 => f32::from_bits(bits as u32),
        bits => bits as i32 as f32 * 2_f32.powi((bits >> 32) as i32 & 63) * 2_f32.powi(-62),
    };
    let numbers = |seed| (0..COUNT).map(|i| Complex { re: part(seed, i), im: part(seed + 1, i) }).collect::<Vec<_>>();
    let (mut dividends, mut divisors) = (numbers(1), numbers(3));
    // Denormal quotients, among which are ties.
    for i in 0..COUNT as u32 / 8 {
        dividends[i as usize] = Complex { re: f32::from_bits(i), im: -f32::from_bits(7 * i) };
        divisors[i as usize] = Complex { re: [2.0, 6.0, 14.0][i as usize % 3], im: 0.0 };
    }
    let quotient = |(a, b): (&Complex<f32>, &Complex<f32>)| {
        let norm = b.re.mul_add(b.re, b.im * b.im);
        [a.re.mul_add(b.re, a.im * b.im) / norm, a.im.mul_add(b.re, -(a.re * b.im)) / norm]
    };
    let want: Vec<f32> = dividends.iter().zip(&divisors).flat_map(quotient).collect();
    let [a, b, mut dst] = [&dividends, &divisors, &divisors].map(|z| upload::<_, C1>(z, Size::new(COUNT, 1), memory));
    for_each_setting(memory, || {
        ops::div(a.view(), b.view(), dst.view_mut(), (), STREAM).unwrap();
        let got: Vec<f32> = dst.view().to_vec(STREAM).unwrap().iter().flat_map(|z| [z.re, z.im]).collect();
        assert_same(&got, &want, |i| format!("{:?} over {:?}", dividends[i / 2], divisors[i / 2]));
    });
}

fn wide_complex_quotients_are_exact(memory: Memory) {
    const COUNT: usize = 1 << 15;
    let part = |seed: u64, i: usize| match random(seed, i) {
        bits if bits >> 61 == 0 => [0, 1, -1, i32::MIN, i32::MAX][bits as usize % 5],
        bits => bits as i32 >> (bits >> 32 & 31),
    };
    let numbers = |seed| (0..COUNT).map(|i| Complex { re: part(seed, i), im: part(seed + 1, i) }).collect::<Vec<_>>();
    let (mut dividends, divisors) = (numbers(1), numbers(3));
    // Quotients that are whole, or nearer to it than an `f64` can tell.
    for (i, (a, b)) in dividends.iter_mut().zip(&divisors).enumerate().take(COUNT / 2) {
        let times = part(5, i) >> 20;
        *a = Complex { re: b.re.wrapping_mul(times).wrapping_add(i as i32 % 3 - 1), im: b.im.wrapping_mul(times) };
    }
    let [a, b, mut dst] = [&dividends, &divisors, &divisors].map(|z| upload::<_, C1>(z, Size::new(COUNT, 1), memory));
    for scale in [-200, -90, -65, -64, -63, -31, -20, -1, 0, 1, 7, 31, 63, 64, 200_i32] {
        let quotient = |(a, b): (&Complex<i32>, &Complex<i32>)| {
            let [ar, ai, br, bi] = [a.re, a.im, b.re, b.im].map(i128::from);
            let norm = (br * br + bi * bi).max(1);
            [ar * br + ai * bi, ai * br - ar * bi].map(|sum| {
                let raised = sum.saturating_mul(1 << (-scale).clamp(0, 126));
                (raised / norm / (1 << scale.clamp(0, 126))).clamp(i32::MIN.into(), i32::MAX.into()) as i32
            })
        };
        let want: Vec<i32> = dividends.iter().zip(&divisors).flat_map(quotient).collect();
        for_each_setting(memory, || {
            ops::div(a.view(), b.view(), dst.view_mut(), scale, STREAM).unwrap();
            let got: Vec<i32> = dst.view().to_vec(STREAM).unwrap().iter().flat_map(|z| [z.re, z.im]).collect();
            assert_same(&got, &want, |i| format!("{:?} over {:?} at {scale}", dividends[i / 2], divisors[i / 2]));
        });
    }
}

fn logarithms_and_exponentials(memory: Memory) {
    for scale in -7..=7 {
        let finish = |x: f64| times_scale(f64::from(x as f32), scale).cast::<u16>();
        check(memory, &inputs(), |src, dst| ops::ln(src, dst, scale, STREAM), |x: u16| finish(f64::from(x).ln()));
    }
    for scale in -35..=35 {
        let want = |x: i16| times_scale(f64::from(x).exp(), scale).cast::<i16>();
        check(memory, &(-200..200).collect::<Vec<_>>(), |src, dst| ops::exp(src, dst, scale, STREAM), want);
    }

    let values: Vec<f32> =
        (-9000..9000).map(|i| i as f32 / 97.0).chain(inputs()).chain([0.0, f32::INFINITY, f32::NEG_INFINITY]).collect();
    let (size, bounded) =
        (Size::new(values.len(), 1), |x: f64| x.exp().max(f32::MIN_POSITIVE.into()).min(f32::MAX.into()));
    for_each_setting(memory, || {
        let [mut logs, mut powers] = [(); 2].map(|()| upload::<f32, C1>(&values, size, memory));
        ops::ln(ops::InPlace, logs.view_mut(), (), STREAM).unwrap();
        ops::exp(ops::InPlace, powers.view_mut(), (), STREAM).unwrap();
        for (image, exact) in [(logs, f64::ln as fn(f64) -> f64), (powers, bounded)] {
            for (x, got) in values.iter().zip(image.view().to_vec(STREAM).unwrap()) {
                let want = exact((*x).into()) as f32;
                assert!(
                    want.to_bits().abs_diff(got.to_bits()) <= 2 || (want.is_nan() && got.is_nan()),
                    "{x} gives {got}, not {want}"
                );
            }
        }
    });
}

/// NPP's products overflow for these.
fn opaque_pixels_cover(memory: Memory) {
    fn all<T: Scalar + ops::AlphaComp<C2>>(memory: Memory) {
        let (opaque, size) = (T::from_u32(u32::MAX), Size::new(1, 1));
        for operator in [Composite::Over, Composite::In, Composite::Atop] {
            for colour in [opaque, T::from_u32(140)] {
                let [a, mut b] =
                    [colour, T::from_u32(200)].map(|colour| upload::<T, C2>(&[colour, opaque], size, memory));
                ops::composite(a.view(), ops::InPlace, b.view_mut(), operator, Colours::Straight, STREAM).unwrap();
                assert_eq!(b.view().to_vec(STREAM).unwrap(), [colour, opaque], "{operator:?}");
            }
        }
    }
    all::<u8>(memory);
    all::<u16>(memory);
    all::<u32>(memory);
}

#[test]
fn an_image_without_a_share_is_still_checked() {
    let [a, b, mut dst] =
        [2, 1, 2].map(|width| upload::<u8, C2>(&[9; 4][..2 * width], Size::new(width, 1), Memory::Host));
    let colours = Colours::Straight;
    assert!(ops::composite(a.view(), b.view(), dst.view_mut(), Composite::First, colours, STREAM).is_err());
    assert!(
        ops::composite_constant((a.view(), 7), (b.view(), 7), dst.view_mut(), Composite::In, colours, STREAM).is_err()
    );
    assert!(
        ops::composite_constant((a.view(), 7), (a.view(), 7), dst.view_mut(), Composite::In, colours, STREAM).is_ok()
    );
}
