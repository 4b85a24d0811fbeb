use std::any::type_name;

use oxpp_core::numeric::Scalar;
use oxpp_core::ops::statistics::{self, ErrorMeasure, Norm, Scratch, Selection};
use oxpp_core::{AC4, C1, C2, C3, C4, Complex, Error, Image, Layout, Memory, Size, View};

use super::{Choice, SIZES, Sample, assert_close, reduce, results, with_scratch};
use crate::support::{STREAM, for_each_setting, noise, on_each_device};

on_each_device!(
    sums_and_counts,
    dot_products_are_exact,
    norms,
    moments,
    errors,
    large_sums_are_exact,
    a_small_spread_survives_a_large_mean,
    float_sums_repeat,
    empty_masks_zeros_and_nan,
    totals_fit_npps_smallest_buffers,
);

fn total<T: Scalar>(terms: impl Iterator<Item = f64>) -> f64 {
    if T::INTEGER { terms.map(|term| term as i128).sum::<i128>() as f64 } else { terms.sum() }
}

fn tolerance<T: Scalar>() -> f64 {
    if T::INTEGER { 0.0 } else { 1e-10 }
}

fn sums_and_counts(memory: Memory) {
    fn check<T: statistics::Sum, L: Layout>(memory: Memory) {
        for size in SIZES {
            let src = Sample::<T, L>::noise(1, size, memory);
            let sums: Vec<_> = (0..L::WRITTEN).map(|channel| total::<T>(src.channel(channel).into_iter())).collect();
            let means: Vec<_> = sums.iter().map(|sum| sum / (size.width * size.height) as f64).collect();
            for_each_setting(memory, || {
                let got =
                    reduce(L::WRITTEN, size, memory, |out, scratch| statistics::sum(src.view(), out, scratch, STREAM));
                assert_close(&got, &sums, tolerance::<T>(), (type_name::<(T, L)>(), size));
                let got =
                    reduce(L::WRITTEN, size, memory, |out, scratch| statistics::mean(src.view(), out, scratch, STREAM));
                assert_close(&got, &means, tolerance::<T>(), (type_name::<(T, L)>(), size));
            });
        }
    }
    fn count<T: statistics::Count>(lower: [T; 3], upper: [T; 3], memory: Memory) {
        let src = Sample::<T, AC4>::noise(2, SIZES[3], memory);
        let inside =
            |c: usize| src.channel(c).iter().filter(|&x| (lower[c].cast()..=upper[c].cast()).contains(x)).count();
        let got = reduce(3, src.size, memory, |out, scratch| {
            statistics::count_in_range(src.view(), lower, upper, out, scratch, STREAM)
        });
        assert_eq!(got, [0, 1, 2].map(|channel| inside(channel) as i32));
    }
    check::<u8, C1>(memory);
    check::<u8, C3>(memory);
    check::<u16, AC4>(memory);
    check::<i16, C2>(memory);
    check::<f32, C3>(memory);
    count::<u8>([0, 7, 100], [255, 7, 180], memory);
    count::<f32>([-1e9, -3.5, 100.0], [0.0, 40.0, 180.0], memory);
}

fn dot_products_are_exact(memory: Memory) {
    fn check<T: statistics::Dot, L: Layout>(memory: Memory) {
        let [a, b] = [1, 2].map(|seed| Sample::<T, L>::noise(seed, SIZES[3], memory));
        let exact =
            |c| a.channel(c).into_iter().zip(b.channel(c)).map(|(a, b)| a as i128 * b as i128).sum::<i128>() as f64;
        let want: Vec<_> = (0..L::WRITTEN).map(exact).collect();
        for_each_setting(memory, || {
            let got = reduce(L::WRITTEN, a.size, memory, |out, scratch| {
                statistics::dot(a.view(), b.view(), out, scratch, STREAM)
            });
            assert_eq!(got, want, "{}", type_name::<T>());
        });
    }
    check::<u8, C4>(memory);
    check::<i8, C3>(memory);
    check::<u16, C1>(memory);
    check::<i16, C3>(memory);
    check::<u32, C3>(memory);
    check::<i32, AC4>(memory);
}

fn norms(memory: Memory) {
    fn check<T: statistics::Norms, L: Layout>(size: Size, memory: Memory) {
        let [a, b] = [1, 2].map(|seed| Sample::<T, L>::noise(seed, size, memory));
        for (choice, kind) in
            Choice::each::<L>(size, memory).iter().flat_map(|c| [Norm::Inf, Norm::L1, Norm::L2].map(|k| (c, k)))
        {
            let norm = |values: Vec<f64>| match kind {
                Norm::Inf => values.into_iter().fold(0.0, |peak: f64, value| peak.max(value.abs())),
                Norm::L1 => total::<T>(values.into_iter().map(f64::abs)),
                Norm::L2 => total::<T>(values.into_iter().map(|value| value * value)).sqrt(),
            };
            let of =
                |image| choice.channels::<L>().map(|channel| norm(choice.values(image, channel))).collect::<Vec<_>>();
            let difference = |c| choice.values(&a, c).iter().zip(choice.values(&b, c)).map(|(a, b)| a - b).collect();
            let differences: Vec<_> = choice.channels::<L>().map(|channel| norm(difference(channel))).collect();
            let ratios =
                differences.iter().zip(of(&b)).map(|(&top, bottom)| if top == 0.0 { 0.0 } else { top / bottom });
            let want = [of(&a), differences.clone(), ratios.collect()].concat();
            let (count, a, b, chosen) = (differences.len(), a.view(), b.view(), choice.selection());
            for_each_setting(memory, || {
                let got = [
                    reduce(count, size, memory, |out, scratch| statistics::norm(a, chosen, kind, out, scratch, STREAM)),
                    reduce(count, size, memory, |out, scratch| {
                        statistics::norm_diff(a, b, chosen, kind, out, scratch, STREAM)
                    }),
                    reduce(count, size, memory, |out, scratch| {
                        statistics::norm_rel(a, b, chosen, kind, out, scratch, STREAM)
                    }),
                ];
                assert_close(&got.concat(), &want, tolerance::<T>(), (type_name::<(T, L)>(), size, kind));
            });
        }
    }
    for size in SIZES {
        check::<u8, C3>(size, memory);
        check::<f32, C1>(size, memory);
    }
    check::<i8, C2>(SIZES[3], memory);
    check::<u16, C3>(SIZES[3], memory);
    check::<i16, AC4>(SIZES[3], memory);
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

fn covariance(a: &[f64], b: &[f64]) -> f64 {
    let means = (mean(a), mean(b));
    mean(&a.iter().zip(b).map(|(a, b)| (a - means.0) * (b - means.1)).collect::<Vec<_>>())
}

/// The means, and then the deviations.
fn spread<T: statistics::Spread, L: Layout>(src: &Sample<T, L>, choice: &Choice, memory: Memory) -> Vec<f64> {
    let (count, mut deviations) = (choice.channels::<L>().len(), Vec::new());
    let means = results(count, memory, |means| {
        deviations = reduce(count, src.size, memory, |out, scratch| {
            statistics::mean_std_dev(src.view(), choice.selection(), Some(means), Some(out), scratch, STREAM)
        });
    });
    [means, deviations].concat()
}

fn check_spread<T: statistics::Spread, L: Layout>(src: &Sample<T, L>, choice: &Choice, memory: Memory) {
    let channels: Vec<_> = choice.channels::<L>().map(|channel| choice.values(src, channel)).collect();
    let deviations = channels.iter().map(|values| covariance(values, values).sqrt());
    let want: Vec<_> = channels.iter().map(|values| mean(values)).chain(deviations).collect();
    for_each_setting(memory, || {
        assert_close(&spread(src, choice, memory), &want, 1e-9, (type_name::<(T, L)>(), src.size))
    });
}

fn moments(memory: Memory) {
    fn check<T: statistics::Spread, L: Layout>(size: Size, memory: Memory) {
        let src = Sample::<T, L>::noise(1, size, memory);
        Choice::each::<L>(size, memory).iter().for_each(|choice| check_spread(&src, choice, memory));
    }
    fn quality<T: statistics::Quality>(memory: Memory) {
        let [a, b] = [1, 2].map(|seed| Sample::<T, C3>::noise(seed, SIZES[3], memory));
        let want = [0, 1, 2].map(|channel| {
            let (a, b) = (a.channel(channel), b.channel(channel));
            let energy = (mean(&a).powi(2) + mean(&b).powi(2)) * (covariance(&a, &a) + covariance(&b, &b));
            4.0 * covariance(&a, &b) * mean(&a) * mean(&b) / energy
        });
        let got = reduce(3, a.size, memory, |out, scratch| {
            statistics::quality_index(a.view(), b.view(), out, scratch, STREAM)
        });
        assert_close(&got.into_iter().map(f64::from).collect::<Vec<_>>(), &want, 1e-7, type_name::<T>());
    }
    for size in SIZES {
        check::<u8, C1>(size, memory);
        check::<f32, C3>(size, memory);
    }
    check::<i8, C3>(SIZES[3], memory);
    check::<u16, C1>(SIZES[3], memory);
    quality::<u8>(memory);
    quality::<u16>(memory);
    quality::<f32>(memory);
}

fn errors(memory: Memory) {
    fn check<T: statistics::Errors>(
        make: impl Fn(u64, usize) -> Vec<T>,
        parts: impl Fn(&T) -> (f64, f64),
        memory: Memory,
    ) {
        let size = SIZES[3];
        let [a, b] = [1, 2].map(|seed| Sample::<T, C2>::new(make(seed, 2 * size.width * size.height), size, memory));
        let pairs = a.elements.iter().map(&parts).zip(b.elements.iter().map(&parts));
        let errors: Vec<_> = pairs.clone().map(|(a, b)| (a.0 - b.0).hypot(a.1 - b.1)).collect();
        let scales = pairs.map(|(a, b)| a.0.hypot(a.1).max(b.0.hypot(b.1)).max(f64::MIN_POSITIVE));
        let relative: Vec<_> = errors.iter().zip(scales).map(|(error, scale)| error / scale).collect();
        let peak = |values: &[f64]| values.iter().copied().fold(0.0, f64::max);
        let want = [peak(&errors), mean(&errors), peak(&relative), mean(&relative)];
        for_each_setting(memory, || {
            use ErrorMeasure::*;
            let got = [Maximum, Average, MaximumRelative, AverageRelative].map(|measure| {
                reduce(1, size, memory, |out, scratch| {
                    statistics::error(a.view(), b.view(), measure, out, scratch, STREAM)
                })[0]
            });
            assert_close(&got, &want, 1e-11, type_name::<T>());
        });
    }
    fn real<T: statistics::Errors + Scalar>(memory: Memory) {
        check(noise::<T>, |value| (value.cast(), 0.0), memory);
    }
    fn complex<P: Scalar>(memory: Memory)
    where
        Complex<P>: statistics::Errors,
    {
        let make = |seed, count| bytemuck::cast_slice::<P, Complex<P>>(&noise(seed, 2 * count)).to_vec();
        check(make, |value| (value.re.cast(), value.im.cast()), memory);
    }
    [real::<u8>, real::<i8>, real::<u16>, real::<i16>, real::<u32>, real::<i32>, real::<f32>, real::<f64>]
        .iter()
        .for_each(|test| test(memory));
    [complex::<i16>, complex::<i32>, complex::<f32>].iter().for_each(|test| test(memory));
}

/// Every row is the same memory, so the image can hold more than 2^32 of the largest values.
fn large_sums_are_exact(memory: Memory) {
    let size = Size::new(1 << 16, if memory == Memory::Device { 70_001 } else { 1101 });
    let row = Sample::<u8, C1>::new(vec![255; size.width], Size::new(size.width, 1), memory);
    // SAFETY: the row outlives the view, and is only read.
    let src = unsafe { View::<u8, C1>::from_raw_parts(row.view().as_ptr(), 0, size) }.unwrap();
    let pixels = (size.width * size.height) as i64;
    assert_eq!(
        reduce(1, size, memory, |out, scratch| statistics::sum_exact(src, out, scratch, STREAM)),
        [255 * pixels]
    );
    assert_eq!(
        reduce(1, size, memory, |out, scratch| statistics::dot(src, src, out, scratch, STREAM)),
        [(255 * 255 * pixels) as f64]
    );
}

fn a_small_spread_survives_a_large_mean(memory: Memory) {
    let size = SIZES[3];
    let [all, masked] = Choice::each::<C1>(size, memory);
    let near = |i: usize| 16e6 + (i % 3) as f32;
    check_spread(
        &Sample::<f32, C1>::new((0..size.width * size.height).map(near).collect(), size, memory),
        &all,
        memory,
    );
    let elements =
        (0..size.width * size.height).map(|i| if masked.has(i) { near(i) } else { [f32::NAN, -1e30][i % 2] });
    check_spread(&Sample::<f32, C1>::new(elements.collect(), size, memory), &masked, memory);
    let elements = (0..size.width * size.height).map(|i| u16::MAX - u16::from(i == 5));
    check_spread(&Sample::<u16, C1>::new(elements.collect(), size, memory), &all, memory);
}

fn float_sums_repeat(memory: Memory) {
    let size = Size::new(1001, 701);
    let wild = noise::<f32>(3, size.width * size.height).into_iter().map(|value| value.powi(7));
    let (src, mut seen) = (Sample::<f32, C1>::new(wild.collect(), size, memory), Vec::new());
    let aligned = crate::support::upload::<f32, C1>(&src.elements, size, memory);
    for_each_setting(memory, || {
        for view in [src.view(), aligned.view(), src.view()] {
            seen.extend(reduce(1, size, memory, |out, scratch| statistics::sum(view, out, scratch, STREAM)));
        }
    });
    assert!(seen.iter().all(|sum| *sum == seen[0]), "{seen:?}");
}

fn empty_masks_zeros_and_nan(memory: Memory) {
    let size = Size::new(3, 1);
    let [odd, zeros] =
        [vec![f32::NAN, -4.0, 2.0], vec![0.0; 3]].map(|values| Sample::<f32, C1>::new(values, size, memory));
    let nothing = Choice { mask: Some(Sample::new(vec![0; 3], size, memory)), channel: None };
    assert_eq!(spread(&odd, &nothing, memory), [0.0; 2]);
    assert!(spread(&odd, &Choice { mask: None, channel: None }, memory).iter().all(|value| value.is_nan()));
    let relative = |a: &Sample<f32, C1>, chosen, kind| {
        reduce(1, size, memory, |out, scratch| {
            statistics::norm_rel(a.view(), zeros.view(), chosen, kind, out, scratch, STREAM)
        })[0]
    };
    assert_eq!(relative(&odd, Selection::ALL, Norm::Inf), f32::MAX.into());
    assert!(relative(&odd, Selection::ALL, Norm::L1).is_nan());
    assert_eq!([relative(&zeros, Selection::ALL, Norm::L2), relative(&odd, nothing.selection(), Norm::L1)], [0.0; 2]);
    let flat = Sample::<u8, C1>::new(vec![9; 3], size, memory);
    assert_eq!(
        reduce(1, size, memory, |out, scratch| statistics::psnr(flat.view(), flat.view(), out, scratch, STREAM)),
        [f32::INFINITY]
    );
    let beyond = Selection { mask: None, channel: Some(1) };
    results(1, memory, |out| {
        assert_eq!(statistics::norm(flat.view(), beyond, Norm::L1, out, Scratch::NONE, STREAM), Err(Error::Channel(1)))
    });
}

/// Relative to what we use, NPP asks least for `Min_8u`, at 3 bytes a row, and `QualityIndex`, at 4.
fn totals_fit_npps_smallest_buffers(memory: Memory) {
    for size in [Size::new(640, 480), Size::new(1920, 1080), Size::new(3840, 2160)] {
        let (bytes, floats) =
            (Image::<u8, C1>::new(size, memory).unwrap(), Image::<f32, C1>::new(size, memory).unwrap());
        let least = results(1, memory, |out| {
            with_scratch(3 * size.height, memory, |scratch| {
                statistics::min_max(bytes.view(), Some(out), None, scratch, STREAM)
            });
        });
        let quality = results(1, memory, |out| {
            with_scratch(4 * size.height + 20, memory, |scratch| {
                statistics::quality_index(floats.view(), floats.view(), out, scratch, STREAM)
            });
        });
        assert!(least == [0] && quality == [1.0]);
    }
}
