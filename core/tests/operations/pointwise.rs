//! Values that the recording lacks: every narrow input, extreme scale factors, and images large enough
//! for threads and streaming stores.

use oxpp_core::numeric::Scalar;
use oxpp_core::ops::{ConvertRounded, Rounding};
use oxpp_core::*;

use crate::support::*;

on_each_device!(powers_of_every_input, scaled_conversions, conversions_to_f16, large_shifted_rois);

pub const SCALES: [i32; 14] = [i32::MIN, -33, -32, -31, -8, -1, 0, 1, 7, 16, 31, 32, 33, i32::MAX];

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

fn powers_of_every_input(memory: Memory) {
    fn both<T: Scalar + ops::Sqr + ops::Sqrt>(memory: Memory, scale: T::Scale) {
        let finish = |x: f32| times_scale(x.into(), ops::ScaleFactor::exponent(scale)).cast::<T>();
        check(memory, &inputs(), |src, dst| ops::sqr(src, dst, scale, STREAM), |x: T| finish(x.cast::<f32>().powi(2)));
        check(memory, &inputs(), |src, dst| ops::sqrt(src, dst, scale, STREAM), |x: T| finish(x.cast::<f32>().sqrt()));
    }
    for scale in SCALES {
        both::<u8>(memory, scale);
        both::<u16>(memory, scale);
        both::<i16>(memory, scale);
    }
    both::<f16>(memory, ());
    both::<f32>(memory, ());
}

type Round = fn(f64) -> f64;

pub const ROUNDINGS: [(Rounding, Round); 3] = [
    (Rounding::NearestEven, f64::round_ties_even),
    (Rounding::NearestAway, f64::round),
    (Rounding::TowardZero, f64::trunc),
];

fn scaled_conversions(memory: Memory) {
    fn pair<S: Scalar + ConvertRounded<D>, D: Scalar<Scale = i32>>(memory: Memory) {
        for (rounding, round) in ROUNDINGS {
            for scale in SCALES.into_iter().filter(|scale| S::INTEGER || *scale != i32::MIN) {
                let run = |src: View<'_, S, C1>, dst: ViewMut<'_, D, C1>| {
                    ops::convert_rounded(src, dst, rounding, scale, STREAM)
                };
                let limit = if S::INTEGER { 200 } else { 149 };
                check(memory, &inputs(), run, |x: S| round(times_scale(x.cast(), scale.min(limit))).cast());
            }
        }
    }
    pair::<u8, i8>(memory);
    pair::<i16, i8>(memory);
    pair::<u16, i16>(memory);
    pair::<u32, i32>(memory);
    pair::<i32, u16>(memory);
    pair::<i32, i16>(memory);
    pair::<f32, u8>(memory);
    pair::<f32, i16>(memory);
    pair::<f32, u32>(memory);
    pair::<f32, i32>(memory);
}

fn conversions_to_f16(memory: Memory) {
    let ties =
        (0..0x7c00).map(|bits| (f16::from_bits(bits).to_f32() + f16::from_bits(bits + 1).to_f32().min(65536.0)) / 2.0);
    let values: Vec<f32> =
        ties.flat_map(|x| [x, -x, x.next_up(), x.next_down()]).chain(inputs()).chain([f32::INFINITY, -0.0]).collect();
    for (rounding, round) in ROUNDINGS {
        let want = |x: f32| {
            let step = (f64::from(x).abs().log2().floor().clamp(-14.0, 15.0) - 10.0).exp2();
            let limit = if rounding == Rounding::TowardZero && x.is_finite() { 65504.0 } else { f64::INFINITY };
            (round(f64::from(x) / step) * step).clamp(-limit, limit).cast::<f16>()
        };
        check(memory, &values, |src, dst| ops::convert_rounded(src, dst, rounding, (), STREAM), want);
    }
}

fn large_shifted_rois(memory: Memory) {
    let (size, roi) = (Size::new(1301, 903), Size::new(1290, 900));
    let (elements, before) = (noise::<f32>(5, 1301 * 903 * 4), noise::<u8>(6, 1301 * 903 * 4));
    let src = upload::<f32, C4>(&elements, size, memory);
    for channels in [3, 4] {
        let inside =
            |i: usize| (5..1295).contains(&(i / 4 % 1301)) && (2..902).contains(&(i / 4 / 1301)) && i % 4 < channels;
        let want: Vec<u8> = (0..before.len())
            .map(|i| if inside(i) { elements[i - 4 * (1301 + 4)].cast() } else { before[i] })
            .collect();
        for_each_setting(memory, || {
            let mut dst =
                upload::<u8, C4>(&before, size, if memory == Memory::Host { Memory::HostTight } else { memory });
            let from = src.view().roi(Rect { origin: Point::new(1, 1), size: roi }).unwrap();
            let to = dst.view_mut().roi(Rect { origin: Point::new(5, 2), size: roi }).unwrap();
            if channels == 3 {
                ops::convert(from.skip_alpha(), to.skip_alpha(), STREAM)
            } else {
                ops::convert(from, to, STREAM)
            }
            .unwrap();
            assert_same(&dst.view().to_vec(STREAM).unwrap(), &want, |_| format!("{channels} channels"));
        });
    }
}
