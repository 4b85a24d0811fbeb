//! Every operation that goes the general way, in every type, against arithmetic in `f64`.

use oxpp_base::ElementType::*;
use oxpp_base::*;
use oxpp_testing::*;

use super::{NUMERIC, numbers_of};
use crate::{self as ops, AnyPixels, ArithmeticSettings, Comparison, MathFunction, Operator, ThresholdRule};

on_each_device!(
    operators_between_all_types,
    operators_in_one_type,
    rust_only_conversions_and_weighted_sums,
    rust_only_bytes,
    rust_only_comparisons_thresholds_and_ranges,
    pixels_differ_in_every_channel,
    functions_and_powers,
    words_saturate,
    every_quotient_of_bytes,
    masked_copies_keep_every_bit,
    long_rows_are_shared_between_threads,
);

const LAYOUTS: [LayoutType; 5] = [LayoutType::C1, LayoutType::C2, LayoutType::C3, LayoutType::C4, LayoutType::AC4];
/// Longer than a warp's segment, and no whole number of blocks.
const SIZE: Size = Size::new(1091, 2);
const STEP: usize = 40_008;

fn nearest(element: ElementType, number: f64) -> f64 {
    numbers_of(AnyValues::nearest(element, &[number])).unwrap()[0]
}

/// An image of any type, which starts some elements into each row of its memory.
#[derive(Clone)]
struct Sheet {
    pixel: PixelType,
    size: Size,
    offset: usize,
    numbers: Vec<f64>,
}

struct Uploaded<'a>(&'a Sheet, Image<u8, C1>);

impl Sheet {
    fn of(pixel: PixelType, size: Size, offset: usize, number: impl Fn(usize) -> f64) -> Self {
        let count = size.width * size.height * pixel.layout.channels();
        Self { pixel, size, offset, numbers: (0..count).map(|i| nearest(pixel.element, number(i))).collect() }
    }

    /// Quarters, whose sums and products are exact in any working type.
    fn noise(element: ElementType, layout: LayoutType, seed: u64) -> Self {
        let quarter = |i| (random(seed, i) % 1200) as f64 / 4.0 - 100.0;
        Self::of(PixelType::new(element, layout), SIZE, seed as usize % 5, quarter)
    }

    /// Runs of each value, and noise.
    fn mask() -> Self {
        Self::of(PixelType::of::<u8, C1>(), SIZE, 1, |i| [0.0, 200.0, (random(9, i) & 2) as f64][i / 150 % 3])
    }

    fn place(&self, index: usize) -> usize {
        let row = self.size.width * self.pixel.layout.channels();
        index / row * STEP + (self.offset + index % row) * self.pixel.element.bytes()
    }

    fn bytes(&self) -> Vec<u8> {
        let (mut bytes, length) = (vec![0x5a; STEP * self.size.height], self.pixel.element.bytes());
        for (i, number) in self.numbers.iter().enumerate() {
            let word = AnyValues::nearest(self.pixel.element, &[*number]).words()[0];
            bytes[self.place(i)..][..length].copy_from_slice(&word.to_le_bytes()[..length]);
        }
        bytes
    }

    fn upload(&self, memory: Memory) -> Uploaded<'_> {
        Uploaded(self, upload(&self.bytes(), Size::new(STEP * self.size.height, 1), memory))
    }

    /// Runs `work` on a copy, which must then have `want` in the selected elements, and all its other bytes as before.
    fn check(
        &self,
        memory: Memory,
        mask: Option<&Self>,
        tolerance: f64,
        work: impl Fn(AnyViewMut<'_>) -> Result<()>,
        want: impl Fn(usize) -> f64,
        case: &str,
    ) {
        let (channels, element, before) = (self.pixel.layout.channels(), self.pixel.element, self.bytes());
        let is_written = |i: usize| {
            i % channels < self.pixel.layout.written() && mask.is_none_or(|mask| mask.numbers[i / channels] != 0.0)
        };
        let wanted: Vec<_> =
            (0..self.numbers.len()).filter(|i| is_written(*i)).map(|i| (i, nearest(element, want(i)))).collect();
        for_each_setting(memory, || {
            let image = Uploaded(self, upload(&before, Size::new(before.len(), 1), memory));
            // SAFETY: the image is this closure's own, and is not otherwise used meanwhile.
            work(unsafe { AnyViewMut::from_plane(image.view().plane(), self.pixel) }).unwrap();
            let mut bytes = image.1.view().to_vec(STREAM).unwrap();
            for &(i, want) in &wanted {
                let place = self.place(i)..self.place(i) + element.bytes();
                let got = numbers_of(AnyValues::from_bytes(element, &bytes[place.clone()])).unwrap()[0];
                let is_right = got == want || got.is_nan() && want.is_nan() || ((got - want) / want).abs() <= tolerance;
                assert!(is_right, "{case}: {:?} element {i} is {got}, not {want}", self.pixel);
                bytes[place.clone()].copy_from_slice(&before[place]);
            }
            assert!(bytes == before, "{case}: another byte of {:?} has changed", self.pixel);
        });
    }
}

impl Uploaded<'_> {
    fn view(&self) -> AnyView<'_> {
        let (sheet, whole) = (self.0, AnyView::from(self.1.view()).plane());
        let (row_bytes, height) = (sheet.size.width * sheet.pixel.bytes(), sheet.size.height);
        let plane =
            Plane { data: whole.data.wrapping_add(sheet.place(0)), step: STEP as isize, row_bytes, height, ..whole };
        // SAFETY: these rows lie within the image, and are aligned for any element.
        unsafe { AnyView::from_plane(plane, sheet.pixel) }
    }
}

fn exactly(settings: ArithmeticSettings, a: f64, b: f64) -> f64 {
    let ((a, b), scale) = (if settings.is_reversed { (b, a) } else { (a, b) }, settings.scale);
    match settings.operation {
        Operator::Add => a + b,
        Operator::Sub => a - b,
        Operator::Mul => scale * a * b,
        Operator::Div if settings.zero_divisor_gives_zero && b == 0.0 => 0.0,
        Operator::Div if settings.truncates => (scale * a / b).trunc(),
        Operator::Div => scale * a / b,
        Operator::AbsDiff => (a - b).abs(),
        Operator::Min => a.min(b),
        Operator::Max => a.max(b),
        Operator::And => f64::from(a as i32 & b as i32),
        Operator::Or => f64::from(a as i32 | b as i32),
        Operator::Xor => f64::from(a as i32 ^ b as i32),
    }
}

/// With the image `b`, and then with `constants`.
fn check_operator(
    memory: Memory,
    [a, b, dst]: [&Sheet; 3],
    constants: [f64; 4],
    mask: Option<&Sheet>,
    settings: ArithmeticSettings,
) {
    let (first, second, flags) = (a.upload(memory), b.upload(memory), mask.map(|mask| mask.upload(memory)));
    let (layout, case) = (a.pixel.layout, format!("{settings:?} from {:?} and {:?}", a.pixel, b.pixel));
    let run = |b, dst: AnyViewMut<'_>| {
        ops::arithmetic_any(first.view(), b, dst, flags.as_ref().map(Uploaded::view), settings, STREAM)
    };
    let of_image = |i: usize| exactly(settings, a.numbers[i], b.numbers[i / (a.numbers.len() / b.numbers.len())]);
    dst.check(memory, mask, 0.0, |dst| run(AnyPixels::Image(second.view()), dst), of_image, &case);
    let values = AnyPixels::Constant(AnyValues::new(&constants[..layout.written()]));
    let of_constants = |i: usize| exactly(settings, a.numbers[i], constants[i % layout.channels()]);
    dst.check(memory, mask, 0.0, |dst| run(values, dst), of_constants, &format!("{case}, constants"));
}

fn operator(operation: Operator) -> ArithmeticSettings {
    ArithmeticSettings { operation, ..ArithmeticSettings::DEFAULT }
}

const BITWISE: [Operator; 3] = [Operator::And, Operator::Or, Operator::Xor];
const OPERATORS: [Operator; 6] =
    [Operator::Add, Operator::Sub, Operator::Mul, Operator::AbsDiff, Operator::Min, Operator::Max];

fn operators_between_all_types(memory: Memory) {
    let mask = Sheet::mask();
    for (i, (&from, &to)) in NUMERIC.iter().flat_map(|from| NUMERIC.iter().map(move |to| (from, to))).enumerate() {
        let (layout, other) = (LAYOUTS[i % 5], if i % 3 == 0 { NUMERIC[i / 3 % 8] } else { from });
        let second = Sheet::noise(other, if i % 7 == 0 { LayoutType::C1 } else { layout }, 2);
        let images = [&Sheet::noise(from, layout, i as u64), &second, &Sheet::noise(to, layout, 3 * i as u64)];
        let constants = if i % 2 == 0 { [1.25, -7.0, 300.0, 0.5] } else { [3.0, -100.0, 0.0, 7.0] };
        let settings = ArithmeticSettings { is_reversed: i % 4 == 1, ..operator(OPERATORS[i / 2 % 6]) };
        check_operator(memory, images, constants, (i % 3 == 1).then_some(&mask), settings);
    }
}

fn quotients() -> [ArithmeticSettings; 3] {
    let quotient = operator(Operator::Div);
    [
        quotient,
        ArithmeticSettings { zero_divisor_gives_zero: true, truncates: true, ..quotient },
        ArithmeticSettings { zero_divisor_gives_zero: true, is_reversed: true, scale: 4.0, ..quotient },
    ]
}

fn operators_in_one_type(memory: Memory) {
    let mask = Sheet::mask();
    for (i, &element) in NUMERIC.iter().enumerate() {
        let bitwise = BITWISE.into_iter().filter(|_| element.is_integer());
        let scaled = ArithmeticSettings { scale: 0.5, ..operator(Operator::Mul) };
        let all = OPERATORS.into_iter().chain(bitwise).map(operator).chain(quotients()).chain([scaled]);
        for (j, settings) in all.enumerate() {
            let [a, b, dst] = [1, 2, i + j].map(|seed| Sheet::noise(element, LAYOUTS[(i + j) % 5], seed as u64));
            check_operator(memory, [&a, &b, &dst], [4.0, 0.0, 64.0, 1.0], (j % 3 == i % 3).then_some(&mask), settings);
        }
    }
}

fn rust_only_bytes(memory: Memory) {
    let mask = Sheet::mask();
    for (i, layout) in [LayoutType::C1, LayoutType::C3, LayoutType::C4].into_iter().enumerate() {
        for element in [U8, I8] {
            let [a, b, dst] = [1, 2, 3 + i as u64].map(|seed| Sheet::noise(element, layout, seed));
            for (j, operation) in OPERATORS.into_iter().chain(BITWISE).enumerate() {
                let mask = ((i + j) % 3 != 0).then_some(&mask);
                check_operator(memory, [&a, &b, &dst], [4.0, 0.0, 100.0, 1.0], mask, operator(operation));
            }
        }
    }
    let [a, b, dst] = [1, 2, 3].map(|seed| Sheet::noise(U8, LayoutType::C3, seed));
    let scaled = ArithmeticSettings { scale: 1.0 / 128.0, ..operator(Operator::Mul) };
    for settings in [operator(Operator::Add), operator(Operator::Sub), scaled].into_iter().chain(quotients()) {
        check_operator(memory, [&a, &b, &dst], [0.25, 0.0, -64.0, 0.0], None, settings);
    }
}

fn rust_only_conversions_and_weighted_sums(memory: Memory) {
    let mask = Sheet::mask();
    let flags = mask.upload(memory);
    for (i, (&from, &to)) in NUMERIC.iter().flat_map(|from| NUMERIC.iter().map(move |to| (from, to))).enumerate() {
        let layout = LAYOUTS[i % 5];
        let [a, b, dst] =
            [(from, 1), (from, 2), (to, i as u64)].map(|(element, seed)| Sheet::noise(element, layout, seed));
        let (first, second, case) = (a.upload(memory), b.upload(memory), format!("from {from:?}"));
        for (scale, shift, is_masked) in [(-1.5, 120.0, false), (1.0, 0.0, i % 2 == 0), (3.0, -2.0, i % 3 == 0)] {
            let settings = ops::ConvertScaledSettings { scale, shift };
            let run = |dst: AnyViewMut<'_>| {
                ops::convert_scaled_any(first.view(), dst, is_masked.then(|| flags.view()), settings, STREAM)
            };
            dst.check(memory, is_masked.then_some(&mask), 0.0, run, |i| a.numbers[i] * scale + shift, &case);
        }
        let (alpha, beta, gamma) = (if i % 2 == 0 { 0.75 } else { 3.0 }, -2.0, 99.0);
        let settings = ops::WeightedSumSettings { alpha, beta, gamma };
        let run = |dst: AnyViewMut<'_>| ops::weighted_sum_any(first.view(), second.view(), dst, settings, STREAM);
        dst.check(memory, None, 0.0, run, |i| a.numbers[i] * alpha + b.numbers[i] * beta + gamma, &case);
    }
}

fn flag(holds: bool) -> f64 {
    if holds { 255.0 } else { 0.0 }
}

fn rust_only_comparisons_thresholds_and_ranges(memory: Memory) {
    type Relation = fn(&f64, &f64) -> bool;
    let comparisons: [(Comparison, Relation); 6] = [
        (Comparison::Less, f64::lt),
        (Comparison::LessOrEqual, f64::le),
        (Comparison::Equal, f64::eq),
        (Comparison::NotEqual, f64::ne),
        (Comparison::GreaterOrEqual, f64::ge),
        (Comparison::Greater, f64::gt),
    ];
    use ThresholdRule::*;
    for (i, &element) in NUMERIC.iter().enumerate() {
        for (j, (comparison, holds)) in comparisons.into_iter().enumerate() {
            let (layout, case) = (LAYOUTS[(i + j) % 5], format!("{element:?}, case {j}"));
            let (mut a, b) = (Sheet::noise(element, layout, 1), Sheet::noise(element, layout, 2));
            a.numbers[4] = nearest(element, f64::NAN);
            let (first, second, channels) = (a.upload(memory), b.upload(memory), layout.channels());
            let of_pixel = |values: [f64; 4]| AnyValues::new(&values[..layout.written()]);

            let (dst, settings) = (Sheet::noise(U8, layout, 3), ops::CompareSettings { comparison });
            let run = |b, dst: AnyViewMut<'_>| ops::compare_elements_any(first.view(), b, dst, settings, STREAM);
            let want = |i: usize| flag(holds(&a.numbers[i], &b.numbers[i]));
            dst.check(memory, None, 0.0, |dst| run(AnyPixels::Image(second.view()), dst), want, &case);
            let constants = [[11.5, 127.0, 3.0, 0.0], [300.0, -200.0, 11.5, 0.0]][i % 2];
            let want = |i: usize| flag(holds(&a.numbers[i], &constants[i % channels]));
            dst.check(memory, None, 0.0, |dst| run(AnyPixels::Constant(of_pixel(constants)), dst), want, &case);

            let (rule, level) = (
                [Binary, BinaryInverted, Truncate, ToZero, ToZeroInverted, Binary][j],
                if j == 5 { -1.0 } else { 40.5 },
            );
            let settings = ops::ApplyThresholdSettings { rule, level, value: 300.0 };
            let cut = if element.is_integer() { level.floor() } else { level };
            let want = |i: usize| match (rule, a.numbers[i] > level) {
                (Binary, true) | (BinaryInverted, false) => 300.0,
                (Truncate, true) => cut,
                (Truncate | ToZeroInverted, false) | (ToZero, true) => a.numbers[i],
                _ => 0.0,
            };
            b.check(
                memory,
                None,
                0.0,
                |dst| ops::apply_threshold_any(first.view(), dst, settings, STREAM),
                want,
                &case,
            );

            let (low, high) = ([if j == 5 { 255.5 } else { 9.5 }, -500.0, 0.0, 3.0], [300.0, 90.0, 120.5, 1e4]);
            let is_within = |i: usize, c: usize| (low[c]..=high[c]).contains(&a.numbers[i * channels + c]);
            let run = |dst: AnyViewMut<'_>| ops::in_range_any(first.view(), of_pixel(low), of_pixel(high), dst, STREAM);
            let want = |i| flag((0..layout.written()).all(|c| is_within(i, c)));
            Sheet::noise(U8, LayoutType::C1, 4).check(memory, None, 0.0, run, want, &case);
        }
    }
}

fn pixels_differ_in_every_channel(memory: Memory) {
    for (element, layout) in [U8, I16, F32].into_iter().flat_map(|element| [0, 2, 3, 4].map(|i| (element, LAYOUTS[i])))
    {
        let [a, b] =
            [1, 2].map(|seed| Sheet::of(PixelType::new(element, layout), SIZE, 1, |i| (random(seed, i) % 3) as f64));
        let (first, second, channels) = (a.upload(memory), b.upload(memory), layout.channels());
        let settings = ops::CompareSettings { comparison: Comparison::NotEqual };
        let run = |dst: AnyViewMut<'_>| {
            ops::compare_any(first.view(), AnyPixels::Image(second.view()), dst, settings, STREAM)
        };
        let want =
            |i: usize| flag((0..layout.written()).all(|c| a.numbers[i * channels + c] != b.numbers[i * channels + c]));
        Sheet::noise(U8, LayoutType::C1, 3).check(memory, None, 0.0, run, want, &format!("{:?}", a.pixel));
    }
}

fn functions_and_powers(memory: Memory) {
    type Plain = fn(f64) -> f64;
    let functions: [(MathFunction, Plain); 5] = [
        (MathFunction::Abs, f64::abs),
        (MathFunction::Sqr, |x| x * x),
        (MathFunction::Sqrt, f64::sqrt),
        (MathFunction::Exp, f64::exp),
        (MathFunction::Ln, f64::ln),
    ];
    for &element in NUMERIC {
        let a = Sheet::of(PixelType::new(element, LayoutType::C2), SIZE, 1, |i| (i % 97) as f64 / 8.0 - 6.0);
        let src = a.upload(memory);
        let tolerance = match element {
            F16 => 1e-3,
            F32 => 1e-5,
            F64 => 1e-13,
            _ => 0.0,
        };
        for (function, plain) in functions {
            let run = |dst: AnyViewMut<'_>| ops::math_any(src.view(), dst, ops::MathSettings { function }, STREAM);
            a.check(memory, None, tolerance, run, |i| plain(a.numbers[i]), &format!("{function:?}"));
        }
        for (i, exponent) in [0.0, 0.5, 2.0, 3.25, 11.0, 1.75, -3.0, 0.5, 33.0].into_iter().enumerate() {
            let settings = ops::PowSettings { exponent, of_magnitude: i < 4 };
            let base = |x: f64| if settings.of_magnitude { x.abs() } else { x };
            let run = |dst: AnyViewMut<'_>| ops::pow_any(src.view(), dst, settings, STREAM);
            a.check(memory, None, tolerance, run, |i| base(a.numbers[i]).powf(exponent), &format!("{settings:?}"));
        }
    }
}

fn every_quotient_of_bytes(memory: Memory) {
    let bytes =
        |period: usize| Sheet::of(PixelType::of::<u8, C1>(), Size::new(1 << 15, 2), 0, |i| (i / period % 256) as f64);
    let (a, b) = (bytes(1), bytes(256));
    let (first, second) = (a.upload(memory), b.upload(memory));
    for (i, scale) in [1.0, 1.0, 255.0, 0.7, 1e-40, 1e38].into_iter().enumerate() {
        let settings = ArithmeticSettings { scale, truncates: i % 2 == 1, ..operator(Operator::Div) };
        let want = |i: usize| {
            let quotient = f64::from(scale as f32 * a.numbers[i] as f32 / b.numbers[i] as f32);
            if settings.truncates { quotient.trunc() } else { quotient }
        };
        let run = |dst: AnyViewMut<'_>| {
            ops::arithmetic_any(first.view(), AnyPixels::Image(second.view()), dst, None, settings, STREAM)
        };
        a.check(memory, None, 0.0, run, want, &format!("{settings:?}"));
    }
}

fn words_saturate(memory: Memory) {
    let edges = [i32::MIN, i32::MIN + 1, -46341, -1, 0, 1, 16_777_217, i32::MAX - 1, i32::MAX].map(f64::from);
    let words = |period: usize| Sheet::of(PixelType::of::<i32, C1>(), SIZE, 0, |i| edges[i / period % 9]);
    let (a, b, mask) = (words(1), words(9), Sheet::mask());
    let negated = ArithmeticSettings { scale: -1.0, ..operator(Operator::Mul) };
    let truncated = ArithmeticSettings { truncates: true, ..operator(Operator::Div) };
    for settings in OPERATORS.into_iter().map(operator).chain([negated, truncated]) {
        check_operator(memory, [&a, &b, &a], [-3.0; 4], Some(&mask), settings);
    }
}

fn masked_copies_keep_every_bit(memory: Memory) {
    let size = Size::new(333, 2);
    let flags: Vec<u8> = (0..666).map(|i| random(1, i) as u8 & 4).collect();
    // Signalling NaNs.
    let source: Vec<f64> = (0..1998).map(|i| f64::from_bits(0x7ff0_0000_0000_0001 + i)).collect();
    let want: Vec<u64> = (0..1998).map(|i| if flags[i / 3] != 0 { source[i].to_bits() } else { 0 }).collect();
    let (src, mask) = (upload::<f64, C3>(&source, size, memory), upload(&flags, size, memory));
    for_each_setting(memory, || {
        let mut dst = upload(&[0.0; 1998], size, memory);
        ops::copy_masked(src.view(), dst.view_mut(), mask.view(), STREAM).unwrap();
        assert!(dst.view().to_vec(STREAM).unwrap().into_iter().map(f64::to_bits).eq(want.iter().copied()));
    });
}

fn long_rows_are_shared_between_threads(memory: Memory) {
    let (size, constants) = (Size::new(1201, 901), [0.25, -3.0, 1e4]);
    let source = noise::<i16>(1, 3 * size.width * size.height);
    let want: Vec<f32> = source.iter().enumerate().map(|(i, x)| f32::from(*x) + constants[i % 3]).collect();
    let src = upload::<i16, C3>(&source, size, memory);
    for_each_setting(memory, || {
        let (mut dst, b) = (Image::<f32, C3>::new(size, memory).unwrap(), ops::Pixels::<f32, _>::Constant(constants));
        ops::arithmetic(src.view(), b, dst.view_mut(), None, ArithmeticSettings::DEFAULT, STREAM).unwrap();
        assert_same(&dst.view().to_vec(STREAM).unwrap(), &want, |_| String::new());
    });
}
