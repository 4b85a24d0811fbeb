use AxisStatistic::*;

use crate::testing::*;

on_each_device!(columns_and_rows, reduce_axis_rust_only);

fn check<T: ReduceAxis, D: Real, L: Layout>(src: &Sample<T, L>, memory: Memory) {
    let (Size { width, height }, channels) = (src.size, L::CHANNELS);
    for (shape, size) in [(ReducedShape::Row, Size::new(width, 1)), (ReducedShape::Column, Size::new(1, height))] {
        for statistic in [Sum, Mean, Min, Max] {
            let result = |i: usize| {
                let (first, step, count) = match shape {
                    ReducedShape::Row => (i, width * channels, height),
                    ReducedShape::Column => (i / channels * width * channels + i % channels, channels, width),
                };
                let values = (0..count).map(|k| src.elements[first + k * step].cast::<f64>());
                let result = match statistic {
                    Sum => values.sum(),
                    Mean => values.sum::<f64>() / count as f64,
                    Min => values.fold(f64::INFINITY, f64::min),
                    Max => values.fold(f64::NEG_INFINITY, f64::max),
                };
                (result + 0.0).cast::<D>()
            };
            let want: Vec<_> = (0..size.width * size.height * channels).map(result).collect();
            let settings = ReduceAxisSettings { shape, statistic };
            for_each_setting(memory, || {
                let got = written(size, memory, |dst| reduce_axis(src.view(), dst, settings, STREAM));
                assert_same(&got, &want, |_| format!("{} {} {settings:?}", type_name::<(T, L)>(), src.size));
            });
        }
    }
}

/// Floats with so few bits that any order of summing is exact, though not in an `f32`.
fn coarse<T: Scalar, L: Layout>(size: Size, memory: Memory) -> Sample<T, L> {
    let values = noise::<i32>(1, size.width * size.height * L::CHANNELS).into_iter();
    Sample::new(values.map(|value| (f64::from(value >> 8) / 64.0).cast()).collect(), size, memory)
}

fn columns_and_rows(memory: Memory) {
    for size in SIZES {
        check::<u8, i32, C1>(&Sample::noise(1, size, memory), memory);
        check::<f32, f64, C3>(&coarse(size, memory), memory);
    }
    let size = SIZES[3];
    check::<u8, u8, C3>(&Sample::noise(1, size, memory), memory);
    check::<i8, i16, C2>(&Sample::noise(1, size, memory), memory);
    check::<u16, f32, C4>(&Sample::noise(1, size, memory), memory);
    check::<i16, u16, C3>(&Sample::noise(1, size, memory), memory);
    check::<i32, f64, C1>(&Sample::noise(1, size, memory), memory);
    check::<f64, f64, C2>(&coarse(size, memory), memory);
    check::<u8, i32, C1>(&Sample::new(vec![255; 7000 * 600], Size::new(7000, 600), memory), memory);
}

fn reduce_axis_rust_only(memory: Memory) {
    check::<u8, f32, C3>(&Sample::noise(1, Size::new(45, 70), memory), memory);
    let odd = [[f32::MAX, f32::INFINITY, f32::NAN, f32::NAN], [f32::MAX, 0.0, 2.0, f32::NAN]].repeat(8).concat();
    check::<f32, f64, C4>(&Sample::new(odd.repeat(16), Size::new(16, 16), memory), memory);
}
