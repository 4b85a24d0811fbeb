//! Pipelines against the same operations called one by one.

use oxpp_core::numeric::Scalar;
use oxpp_core::ops::*;
use oxpp_core::*;

use oxpp_testing::*;

on_each_device!(every_half, integer_steps, alpha_is_kept, filters_and_resize, in_place, random_runs, refusals);

/// One pixel, a tail alone, blocks with a tail, and enough for threads and streaming stores.
const SIZES: [(usize, usize); 4] = [(1, 1), (37, 5), (1031, 3), (1501, 803)];

fn noisy<T: Scalar, L: Layout>(seed: u64, size: Size, memory: Memory) -> Image<T, L> {
    upload(&noise(seed, size.width * size.height * L::CHANNELS), size, memory)
}

/// What `call` writes into a new image.
fn result_of<T: Element, L: Layout>(
    size: Size,
    memory: Memory,
    call: impl FnOnce(ViewMut<'_, T, L>) -> Result<()>,
) -> Image<T, L> {
    let mut image = Image::new(size, memory).unwrap();
    call(image.view_mut()).unwrap();
    image
}

#[track_caller]
fn assert_gives<T: Scalar, L: Layout, S: Element, K: Layout>(
    pipeline: &ImagePipeline<'_, T, L, S, K>,
    src: View<'_, S, K>,
    want: &Image<T, L>,
    memory: Memory,
    passes: usize,
) {
    let (mut plan, want) = (pipeline.plan(memory).unwrap(), want.view().to_vec(STREAM).unwrap());
    assert_eq!(plan.passes(), passes);
    for_each_setting(memory, || {
        let got = result_of(pipeline.size(), memory, |dst| plan.run(src, dst, STREAM));
        assert_same(&got.view().to_vec(STREAM).unwrap(), &want, |_| format!("{:?}", pipeline.size()));
    });
}

/// Each step must round to `f16`, and overflow there, as a separate call does.
fn every_half(memory: Memory) {
    let (size, halves): (_, Vec<_>) = (Size::new(256, 256), (0..=u16::MAX).map(f16::from_bits).collect());
    let (src, other) = (upload::<f16, C1>(&halves, size, memory), noisy(1, size, memory));
    let mut want = result_of(size, memory, |dst| sqr(src.view(), dst, Default::default(), STREAM));
    sqrt(InPlace, want.view_mut(), Default::default(), STREAM).unwrap();
    mul(InPlace, Operand::constant([1.0 / 3.0]), want.view_mut(), Default::default(), STREAM).unwrap();
    sub(InPlace, other.view(), want.view_mut(), Default::default(), STREAM).unwrap();
    abs(InPlace, want.view_mut(), STREAM).unwrap();
    ln(InPlace, want.view_mut(), Default::default(), STREAM).unwrap();
    div(InPlace, Operand::constant([0.037]), want.view_mut(), Default::default(), STREAM).unwrap();
    let pipeline = ImagePipeline::new(size).square().square_root().mul_c([1.0 / 3.0]);
    let pipeline = pipeline.sub(other.view()).abs().ln().div_c([0.037]);
    assert_gives(&pipeline, src.view(), &want, memory, 1);

    let wide = result_of::<f32, C1>(size, memory, |dst| convert(want.view(), dst, Default::default(), STREAM));
    let bytes = result_of(size, memory, |dst| convert(wide.view(), dst, Default::default(), STREAM));
    assert_gives(&pipeline.convert::<u8>(), src.view(), &bytes, memory, 1);
}

fn integer_steps(memory: Memory) {
    for (width, height) in SIZES {
        let (size, whole) = (Size::new(width, height), Size::new(width + 1, height));
        let (src, other) = (noisy::<u8, C3>(1, whole, memory), noisy::<u8, C3>(2, size, memory));
        let shifted = src.view().roi(Rect { origin: Point { x: 1, y: 0 }, size }).unwrap();
        let limit = Limit { levels: [9, 90, 190], values: [1, 2, 3] };
        let mut bytes =
            result_of(size, memory, |dst| mul(shifted, other.view(), dst, ScaleSettings { scale: 7 }, STREAM));
        threshold(InPlace, bytes.view_mut(), limit, ThresholdSettings { side: Side::Below }, STREAM).unwrap();
        xor(InPlace, Operand::constant([1, 32, 128]), bytes.view_mut(), STREAM).unwrap();
        div(InPlace, other.view(), bytes.view_mut(), DivSettings { scale: -5, ..Default::default() }, STREAM).unwrap();
        not(InPlace, bytes.view_mut(), STREAM).unwrap();
        let mut floats =
            result_of::<f32, C3>(size, memory, |dst| convert(bytes.view(), dst, Default::default(), STREAM));
        add(InPlace, InPlace, floats.view_mut(), Default::default(), STREAM).unwrap();
        sub(InPlace, Operand::constant([0.5, 100.5, 300.25]), floats.view_mut(), Default::default(), STREAM).unwrap();
        let pipeline = ImagePipeline::new(size).mul_scaled(other.view(), 7).threshold(Side::Below, limit);
        let pipeline = pipeline.xor_c([1, 32, 128]).div_scaled(other.view(), -5).not();
        let pipeline = pipeline.convert::<f32>().add(InPlace).sub_c([0.5, 100.5, 300.25]);
        assert_gives(&pipeline, shifted, &floats, memory, 1);

        let rounding = Rounding::NearestAway;
        let mut want =
            result_of(size, memory, |dst| convert(floats.view(), dst, ConvertSettings { rounding, scale: 0 }, STREAM));
        mul(InPlace, InPlace, want.view_mut(), ScaleSettings { scale: 2 }, STREAM).unwrap();
        assert_gives(&pipeline.convert_rounded::<i16>(rounding, 0).mul_scaled(InPlace, 2), shifted, &want, memory, 1);
    }
}

fn alpha_is_kept(memory: Memory) {
    let size = Size::new(301, 7);
    let (src, mut want) = (noisy::<u16, AC4>(1, size, memory), noisy(2, size, memory));
    let mut got = noisy(2, size, memory);
    sqrt(src.view(), want.view_mut(), ScaleSettings { scale: -3 }, STREAM).unwrap();
    add(InPlace, Operand::constant([1, 20, 300]), want.view_mut(), ScaleSettings { scale: 0 }, STREAM).unwrap();
    let mut plan = ImagePipeline::new(size).square_root_scaled(-3).add_c([1, 20, 300]).plan(memory).unwrap();
    plan.run(src.view(), got.view_mut(), STREAM).unwrap();
    assert_eq!(got.view().to_vec(STREAM), want.view().to_vec(STREAM));
}

fn filters_and_resize(memory: Memory) {
    let (size, larger, window) = (Size::new(97, 41), Size::new(150, 66), Window::centred(Size::new(5, 3)).unwrap());
    let src = noisy::<u8, C3>(1, size, memory);
    let settings = WindowSettings { window, border: BorderFill::MIRROR };
    let median = result_of(size, memory, |dst| filter_median(src.view(), dst, settings, STREAM));
    let mut floats = result_of::<f32, C3>(size, memory, |dst| convert(median.view(), dst, Default::default(), STREAM));
    sqrt(InPlace, floats.view_mut(), Default::default(), STREAM).unwrap();
    let cubic = ResizeSettings { interpolation: Interpolation::Cubic, ..Default::default() };
    let mut want = Image::new(larger, memory).unwrap();
    resize(Pairs::new(floats.view(), want.view_mut()).unwrap(), cubic, STREAM).unwrap();
    sqr(InPlace, want.view_mut(), Default::default(), STREAM).unwrap();

    let pipeline = ImagePipeline::new(size).filter_median(window, Border::Mirror).convert::<f32>().square_root();
    assert_gives(&pipeline.resize(larger, Interpolation::Cubic).square(), src.view(), &want, memory, 4);
}

fn in_place(memory: Memory) {
    let (size, window) = (Size::new(333, 70), Window::centred(Size::new(3, 7)).unwrap());
    let start = ImagePipeline::<i16, C1>::new(size);
    let pointwise = start.clone().convert::<f32>().mul_c([0.3]).convert::<i16>().abs();
    let filter = start.clone().filter_max(window, Border::Wrap);
    for pipeline in [start, pointwise, filter.clone(), filter.filter_box(window, Border::Replicate)] {
        let (mut plan, mut image) = (pipeline.plan(memory).unwrap(), noisy(1, size, memory));
        let want = result_of(size, memory, |dst| plan.run(image.view(), dst, STREAM));
        plan.run(InPlace, image.view_mut(), STREAM).unwrap();
        assert_eq!(image.view().to_vec(STREAM), want.view().to_vec(STREAM));
        assert!(want.view().to_vec(STREAM).unwrap().iter().any(|&value| value != 0));
    }
}

/// A pipeline of one step, with the name of the element type that it takes and of the one that it gives.
type Link<'a> = (&'static str, AnyPipeline<'a>, &'static str);

/// Every pointwise step of every real type. `other` holds the second operands.
fn links<L: Layout>(other: View<'_, u8, C1>, size: Size, seed: u64) -> Vec<Link<'_>> {
    fn values<T: Scalar, L: Layout>(seed: u64) -> L::Values<T> {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&noise::<T>(seed, L::WRITTEN)))
    }
    let (mut links, scale) = (Vec::new(), (seed % 5) as i32 - 1);
    let rounding = [Rounding::NearestEven, Rounding::NearestAway, Rounding::TowardZero][seed as usize % 3];
    macro_rules! steps {
        ($($type:ty),+: $steps:tt) => {$(steps!(@one $type => $type: $steps);)+};
        ($from:ty => $($to:ty),+: $steps:tt) => {$(steps!(@one $from => $to: $steps);)+};
        (@one $from:ty => $to:ty: [$($step:ident($($argument:expr),*)),*]) => {$({
            #[allow(dead_code, reason = "some steps name it")]
            type T = $from;
            let step: ImagePipeline<'_, $to, L, $from, L> = ImagePipeline::new(size).$step($($argument),*);
            links.push((stringify!($from), step.into_any().unwrap(), stringify!($to)));
        })*};
    }
    fn image<T: Element, L: Layout>(bytes: View<'_, u8, C1>, size: Size) -> View<'_, T, L> {
        // SAFETY: the rows are aligned, and have room for any pixels.
        unsafe { View::from_raw_parts(bytes.as_ptr().cast(), bytes.step(), size) }.unwrap()
    }
    let limit = seed + 1;
    steps!(u8, u16, i16: [square_scaled(scale + 6), square_root_scaled(-scale), ln_scaled(-3), exp_scaled(scale)]);
    steps!(u8, u16, i16, i32: [add_scaled(image(other, size), scale), sub_c_scaled(values::<T, L>(seed), scale), add(InPlace)]);
    steps!(u8, u16, i16, i32: [mul_c_scaled(values::<T, L>(seed), 8 * size_of::<T>() as i32 - 1), div_scaled(image(other, size), -6)]);
    steps!(f16, f32: [square(), square_root(), ln(), abs(), add(image(other, size)), mul(InPlace), abs_diff(image(other, size))]);
    steps!(f16, f32: [add_c(values::<f32, L>(seed)), sub_c(values::<f32, L>(seed)), mul_c(values::<f32, L>(seed))]);
    steps!(f16, f32: [div_c(values::<f32, L>(seed)), abs_diff_c(values::<f32, L>(seed)), sub(image(other, size)), div(image(other, size))]);
    steps!(u8, u16, i32: [not(), and(image(other, size)), or_c(values::<T, L>(seed)), xor(image(other, size))]);
    steps!(u8, u16, i16, f32: [clamp(values::<T, L>(seed), values::<T, L>(limit))]);
    steps!(u8, u16, i16, f32: [threshold(Side::Above, Limit { levels: values::<T, L>(seed), values: values::<T, L>(limit) })]);
    steps!(u8, u16: [abs_diff(image(other, size))]);
    steps!(i16: [abs()]);
    steps!(f32: [exp()]);
    steps!(u8 => i8, u16, i16, i32, f16, f32: [convert()]);
    steps!(i8 => u8, u16, i16, u32, i32, f32: [convert()]);
    steps!(u16 => u8, i8, i16, u32, i32, f32: [convert()]);
    steps!(i16 => u8, i8, u16, u32, i32, f32: [convert()]);
    steps!(i32 => u8, i8, u16, i16, u32, f32: [convert()]);
    steps!(u32 => u8, i8, u16, i16, i32: [convert_rounded(rounding, 4 * scale)]);
    steps!(u32 => f32: [convert()]);
    steps!(f16 => u8, f32: [convert()]);
    steps!(f32 => u8, i8, u16, i16, u32, i32: [convert_rounded(rounding, scale)]);
    steps!(f32 => f16: [convert_rounded(rounding, ())]);
    links
}

/// Each step starts a run, which goes on at random. Some runs are longer than one launch takes.
fn random_runs(memory: Memory) {
    fn elements<T: Element>(bytes: &[u8]) -> Vec<T> {
        bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }
    fn check<L: Layout>(size: Size, seed: u64, memory: Memory) {
        let bytes = Size::new(4 * L::CHANNELS * size.width, size.height);
        let (src, other) = (noisy::<u8, C1>(seed, bytes, memory), noisy::<u8, C1>(seed + 1, bytes, memory));
        let run = |pipeline: &AnyPipeline<'_>, src: &Image<u8, C1>| {
            let [from, to] = [pipeline.input_pixel(), pipeline.output_pixel()];
            let start = |pixel: PixelType| Rect::new(0, 0, size.width * pixel.bytes(), size.height);
            let src = AnyView::from(src.view()).roi(start(from)).unwrap().cast(from).unwrap();
            let mut plan = pipeline.plan(memory).unwrap();
            result_of(bytes, memory, |dst| {
                plan.run(src.into(), AnyViewMut::from(dst).roi(start(to))?.cast(to)?, STREAM)
            })
        };
        let links = links::<L>(other.view(), size, seed);
        for (first, (_, step, element)) in links.iter().enumerate() {
            let (mut whole, mut want, mut element, mut taken) = (step.clone(), run(step, &src), *element, vec![first]);
            for i in 0..if first % 16 == 0 { 40 } else { 1 + first % 2 } {
                let choices: Vec<_> = (0..links.len()).filter(|&link| links[link].0 == element).collect();
                taken.push(choices[random(seed, 64 * first + i) as usize % choices.len()]);
                let (_, step, next) = &links[taken[i + 1]];
                whole.append(step.clone()).unwrap();
                (want, element) = (run(step, &want), next);
            }
            let [got, want] = [run(&whole, &src), want].map(|image| image.view().to_vec(STREAM).unwrap());
            let context = |_| format!("steps {taken:?} of {} channels", L::CHANNELS);
            match element {
                "f16" => assert_same::<f16>(&elements(&got), &elements(&want), context),
                "f32" => assert_same::<f32>(&elements(&got), &elements(&want), context),
                _ => assert_same(&got, &want, context),
            }
        }
    }
    check::<C1>(Size::new(2309, 3), 1, memory);
    check::<C3>(Size::new(701, 2), 2, memory);
    check::<AC4>(Size::new(333, 2), 3, memory);
}

fn refusals(memory: Memory) {
    let (size, other) = (Size::new(8, 4), Size::new(8, 5));
    let (src, wrong) = (noisy::<u8, C1>(1, size, memory), noisy::<u8, C1>(2, other, memory));
    let start = ImagePipeline::<u8, C1>::new(size);
    assert_eq!(start.clone().add(wrong.view()).plan(memory).err(), Some(Error::SizeMismatch(size, other)));
    assert_eq!(start.clone().resize(Size::new(0, 4), Interpolation::Linear).plan(memory).err(), Some(Error::Empty));
    assert_eq!(
        start.clone().resize(Size::new(usize::MAX, 4), Interpolation::Linear).plan(memory).err(),
        Some(Error::TooLarge)
    );
    let elsewhere = if memory == Memory::Host { Memory::Device } else { Memory::Host };
    assert_eq!(start.clone().add(src.view()).plan(elsewhere).err(), Some(Error::MixedMemory));

    let mut plan = start.convert::<u16>().square().plan(memory).unwrap();
    let mut dst = Image::new(size, memory).unwrap();
    assert_eq!(plan.run(wrong.view(), dst.view_mut(), STREAM), Err(Error::SizeMismatch(size, other)));
    assert!(plan.run(InPlace, dst.view_mut(), STREAM).is_err());
    assert_eq!(dst.view().to_vec(STREAM).unwrap(), [0; 32]);
}
