use oxpp_base::numeric::Scalar;
use oxpp_base::*;
use oxpp_testing::*;

use crate as ops;
use crate::testing::*;

on_each_device!(quotients, complex_quotients_round_correctly, complex_integer_quotients_are_exact, rust_only_reversed);

use ops::DivSettings;

fn rust_only_reversed(memory: Memory) {
    fn of<T: Scalar + ops::DivReversed>(memory: Memory) {
        let divisors: Vec<T> = (0..333).map(|i| f64::from(i % 100).cast()).collect();
        let want = |x: T| (201.0 / x.cast::<f64>()).cast::<T>();
        check(
            memory,
            &divisors,
            |src, dst| ops::div_reversed(src, [201.0.cast()], dst, DivSettings::DEFAULT, STREAM),
            want,
        );
    }
    of::<u8>(memory);
    of::<i16>(memory);
    of::<i32>(memory);
    of::<f64>(memory);
}

fn quotients(memory: Memory) {
    fn all<T: Scalar + ops::Div>(memory: Memory, zero_by_zero: T, divide: fn(f64, f64) -> f64) {
        for (rounding, round) in ROUNDINGS {
            for scale in [-16, -3, 0, 1, 7] {
                let want = |a: T, b: T| {
                    if [a, b] == [T::zeroed(); 2] {
                        zero_by_zero
                    } else {
                        round(times_scale(divide(a.cast(), b.cast()), scale)).cast()
                    }
                };
                let settings = DivSettings { scale, rounding, zero_by_zero_saturates: zero_by_zero != T::zeroed() };
                check_pairs(memory, |a, b, dst| ops::div(a, b, dst, settings, STREAM), want);
            }
        }
    }
    let in_f32 = |a: f64, b: f64| f64::from(a as f32 / b as f32);
    all::<u8>(memory, 255, in_f32);
    all::<u8>(memory, 0, in_f32);
    all::<u16>(memory, 65535, in_f32);
    all::<u16>(memory, 0, in_f32);
    all::<i16>(memory, 0, in_f32);
    all::<i32>(memory, 0, |a, b| a / b);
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
    let quotients = |memory| -> Vec<f32> {
        let [a, b, mut dst] =
            [&dividends, &divisors, &divisors].map(|z| upload::<_, C1>(z, Size::new(COUNT, 1), memory));
        ops::div(a.view(), b.view(), dst.view_mut(), DivSettings::DEFAULT, STREAM).unwrap();
        dst.view().to_vec(STREAM).unwrap().iter().flat_map(|z| [z.re, z.im]).collect()
    };
    let (first, context) =
        (quotients(Memory::Host), |i: usize| format!("{:?} over {:?}", dividends[i / 2], divisors[i / 2]));
    for_each_setting(memory, || assert_same(&quotients(memory), &first, context));
    for (i, &got) in first.iter().enumerate() {
        // Doubles hold every product of two floats.
        let [a, b] = [dividends[i / 2], divisors[i / 2]].map(|z| Complex { re: f64::from(z.re), im: f64::from(z.im) });
        let want = [a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im].map(|sum| sum / (b.re * b.re + b.im * b.im));
        let size = want[0].hypot(want[1]);
        let (part, error) = (want[i % 2], 2.0 * f64::from(f32::EPSILON) * size + 1.5e-45);
        let is_right = match i / 2 < COUNT / 8 {
            true => got == part as f32,
            false if size.is_finite() => ((part - error) as f32..=(part + error) as f32).contains(&got),
            false => !got.is_finite(),
        };
        assert!(is_right, "{got} is not {part:e}: {}", context(i));
    }
}

/// `sum / norm * 2^-scale`, rounded. What is certain to saturate or to vanish is cut short.
fn exact_quotient(sum: i128, norm: i128, scale: i32, rounding: Rounding) -> i128 {
    let dividend = sum.unsigned_abs().saturating_mul(1 << (-scale).clamp(0, 126)).min(1 << 126);
    let divisor = norm.unsigned_abs().saturating_mul(1 << scale.clamp(0, 126)).min(1 << 126);
    let (whole, twice_rest) = (dividend / divisor, dividend % divisor * 2);
    let goes_up = match rounding {
        Rounding::NearestEven => twice_rest > divisor || (twice_rest == divisor && whole % 2 == 1),
        Rounding::NearestAway => twice_rest >= divisor,
        Rounding::TowardZero => false,
    };
    (whole + u128::from(goes_up)) as i128 * sum.signum()
}

fn complex_integer_quotients_are_exact(memory: Memory) {
    fn all<T: Scalar>(memory: Memory, is_exact: fn(i32, Rounding) -> bool)
    where
        Complex<T>: ops::Div,
    {
        const COUNT: usize = 1 << 15;
        let spare = 32 - 8 * size_of::<T>();
        let part = |seed: u64, i: usize| match random(seed, i) {
            bits if bits >> 61 == 0 => [0, 1, -1, i32::MIN >> spare, i32::MAX >> spare][bits as usize % 5],
            bits => bits as i32 >> spare >> ((bits >> 32) as usize % (32 - spare)),
        };
        let numbers =
            |seed| (0..COUNT).map(|i| Complex { re: part(seed, i), im: part(seed + 1, i) }).collect::<Vec<_>>();
        let (mut dividends, divisors) = (numbers(1), numbers(3));
        // Quotients that are whole, or nearer to it than an `f64` can tell. A scale makes ties of them.
        for (i, (a, b)) in dividends.iter_mut().zip(&divisors).enumerate().take(COUNT / 2) {
            let times = part(5, i) >> (20 - spare / 2 - spare / 4);
            *a = Complex { re: b.re.wrapping_mul(times).wrapping_add(i as i32 % 3 - 1), im: b.im.wrapping_mul(times) };
        }
        let narrow = |z: Complex<i32>| Complex { re: T::from_i32(z.re), im: T::from_i32(z.im) };
        let [dividends, divisors] = [dividends, divisors].map(|all| all.into_iter().map(narrow).collect::<Vec<_>>());
        let [a, b, mut dst] =
            [&dividends, &divisors, &divisors].map(|z| upload::<_, C1>(z, Size::new(COUNT, 1), memory));
        for scale in [-200, -90, -65, -64, -63, -31, -20, -1, 0, 1, 7, 31, 63, 64, 200] {
            for (rounding, _) in ROUNDINGS.into_iter().filter(|(rounding, _)| is_exact(scale, *rounding)) {
                let quotient = |(a, b): (&Complex<T>, &Complex<T>)| {
                    let [ar, ai, br, bi] = [a.re, a.im, b.re, b.im].map(|part| i128::from(part.cast::<i32>()));
                    let norm = (br * br + bi * bi).max(1);
                    [ar * br + ai * bi, ai * br - ar * bi]
                        .map(|sum| (exact_quotient(sum, norm, scale, rounding) as f64).cast())
                };
                let want: Vec<T> = dividends.iter().zip(&divisors).flat_map(quotient).collect();
                let settings = DivSettings { scale, rounding, ..DivSettings::DEFAULT };
                for_each_setting(memory, || {
                    ops::div(a.view(), b.view(), dst.view_mut(), settings, STREAM).unwrap();
                    let got: Vec<T> = elements(&dst).iter().flat_map(|z| [z.re, z.im]).collect();
                    assert_same(&got, &want, |i| {
                        format!("{:?} over {:?}, {settings:?}", dividends[i / 2], divisors[i / 2])
                    });
                });
            }
        }
    }
    all::<i32>(memory, |_, _| true);
    all::<i16>(memory, |scale, rounding| scale == 0 || rounding != Rounding::NearestEven);
}

#[test]
fn settings_that_a_type_lacks_are_refused() {
    let is_refused =
        |pixel, settings| matches!(ops::div_step(pixel, InPlace.into(), settings), Err(Error::Setting { .. }));
    assert!(is_refused(
        PixelType::of::<f32, C1>(),
        DivSettings { rounding: Rounding::TowardZero, ..DivSettings::DEFAULT }
    ));
    assert!(is_refused(
        PixelType::of::<i16, C1>(),
        DivSettings { zero_by_zero_saturates: true, ..DivSettings::DEFAULT }
    ));
}
