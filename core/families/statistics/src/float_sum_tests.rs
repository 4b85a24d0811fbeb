//! Holds all sums of `f32`s to their bound on the error, in images large enough for the GPU to sum them in pairs of `f32`s.

use crate::testing::*;

on_each_device!(ordinary_values, extreme_values, greatest_differences_are_exact);

const SIZE: Size = Size::new(701, 203);
const PIXELS: usize = SIZE.width * SIZE.height;

/// From -1 to 1, and of many sizes.
fn values(seed: u64, count: usize, scale: f32) -> Vec<f32> {
    (0..count).map(|i| (random(seed, i) as i32 as f32 / i32::MAX as f32).powi(3) * scale).collect()
}

/// The documented bound, with the two roundings that a term may have had.
#[track_caller]
fn assert_bounded(got: f64, terms: impl Iterator<Item = f64>, context: impl std::fmt::Debug) {
    let (mut sum, mut lost, mut magnitudes, mut count) = (0.0_f64, 0.0, 0.0, 2.0);
    for term in terms {
        let next = sum + term;
        lost += if sum.abs() >= term.abs() { sum - next + term } else { term - next + sum };
        (sum, magnitudes, count) = (next, magnitudes + term.abs(), count + 1.0);
    }
    let is_right = match sum.is_finite() {
        true => (got - sum - lost).abs() <= count * magnitudes * f64::EPSILON / 2.0,
        false => got == sum || (got.is_nan() && sum.is_nan()),
    };
    assert!(is_right, "{got:e} is not {:e}: {context:?}", sum + lost);
}

/// Every sum, without a mask, with a dense one and with one of three pixels.
fn check<L: Layout>(a: Vec<f32>, b: Vec<f32>, memory: Memory, context: impl std::fmt::Debug) {
    let [a, b] = [a, b].map(|elements| Sample::<f32, L>::new(elements, SIZE, memory));
    let [all, dense] = Choice::each::<L>(SIZE, memory);
    let few = Sample::new((0..PIXELS).map(|i| u8::from((8..11).contains(&i))).collect(), SIZE, memory);
    for (turn, choice) in [all, dense, Choice { mask: Some(few), channel: None }].iter().enumerate() {
        let (count, mask) = (choice.channels::<L>().len(), choice.mask());
        let [l1, l2] = [Norm::L1, Norm::L2Squared].map(|norm| NormSettings {
            norm,
            channels: choice.selected(),
            ..Default::default()
        });
        let terms: [fn(f64, f64) -> f64; 6] =
            [|a, _| a.abs(), |a, _| a * a, |a, b| (a - b).abs(), |a, b| (a - b) * (a - b), |a, _| a, |a, b| a * b];
        for (kind, term) in terms.iter().enumerate().take(if mask.is_some() { 4 } else { 6 }) {
            let got: Vec<f64> = reduce(count, SIZE, memory, |out, scratch| match kind {
                0 | 1 => norm(a.view(), mask, out, [l1, l2][kind], scratch, STREAM),
                2 | 3 => norm_diff(a.view(), b.view(), mask, out, [l1, l2][kind - 2], scratch, STREAM),
                4 => sum(a.view(), out, scratch, STREAM),
                _ => dot(a.view(), b.view(), out, scratch, STREAM),
            });
            for (got, channel) in got.into_iter().zip(choice.channels::<L>()) {
                let pairs = choice.values(&a, channel).into_iter().zip(choice.values(&b, channel));
                assert_bounded(got, pairs.map(|(a, b)| term(a, b)), (type_name::<L>(), turn, kind, &context));
            }
        }
        let settings = MeanStdDevSettings { channels: choice.selected(), ..Default::default() };
        let got: Vec<f64> = reduce(count, SIZE, memory, |out, scratch| {
            mean_std_dev(a.view(), mask, None, Some(out), settings, scratch, STREAM)
        });
        for (got, values) in got.into_iter().zip(choice.channels::<L>().map(|channel| choice.values(&a, channel))) {
            match covariance(&values, &values).sqrt() {
                want if want.is_nan() => assert!(got.is_nan(), "{context:?}"),
                want => assert_close(&[got], &[want], 1e-10, (type_name::<L>(), turn, &context)),
            }
        }
    }
}

fn check_layouts(memory: Memory, context: impl std::fmt::Debug, make: impl Fn(u64, usize) -> Vec<f32>) {
    check::<C1>(make(1, PIXELS), make(2, PIXELS), memory, &context);
    check::<C3>(make(1, 3 * PIXELS), make(2, 3 * PIXELS), memory, &context);
}

fn ordinary_values(memory: Memory) {
    check_layouts(memory, "noise", |seed, count| values(seed, count, 100.0));
    check_layouts(memory, "nearly flat", |seed, count| values(seed, count, 1.0).iter().map(|x| x + 1e6).collect());
    check::<C4>(values(1, 4 * PIXELS, 1.0), vec![0.1; 4 * PIXELS], memory, "flat");
}

fn extreme_values(memory: Memory) {
    for scale in [f32::MAX, 1e20, 1e-12, 1e-20, 1e-42] {
        check_layouts(memory, scale, |seed, count| values(seed, count, scale));
    }
    for odd in [f32::NAN, f32::INFINITY, f32::MIN] {
        check_layouts(memory, odd, |seed, count| {
            let mut values = values(seed, count, 1.0);
            values[count / 2 + 3 * seed as usize] = odd;
            values
        });
    }
}

fn greatest_differences_are_exact(memory: Memory) {
    // All differences round to the same `f32`, or else overflow.
    for (a, b) in
        [(vec![1.0; PIXELS], values(2, PIXELS, 1e-9)), (values(1, PIXELS, f32::MAX), values(2, PIXELS, f32::MAX))]
    {
        let gaps = || a.iter().zip(&b).map(|(&a, &b)| ((f64::from(a) - f64::from(b)).abs(), a.abs().max(b.abs())));
        let want = [
            gaps().fold(0.0, |peak, (gap, _)| gap.max(peak)),
            gaps().fold(0.0, |peak, (gap, size)| (gap / f64::from(size)).max(peak)),
        ];
        let [a, b] = [&a, &b].map(|elements| Sample::<f32, C1>::new(elements.clone(), SIZE, memory));
        let got = [ErrorMeasure::Maximum, ErrorMeasure::MaximumRelative].map(|measure| {
            reduce(1, SIZE, memory, |out, scratch| {
                image_error(a.view(), b.view(), out, ImageErrorSettings { measure }, scratch, STREAM)
            })[0]
        });
        assert_eq!(got, want);
    }
}
