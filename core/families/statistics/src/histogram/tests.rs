use std::ops::Range;

use crate::testing::*;

on_each_device!(even_bins, given_levels, masked_bytes);

fn levels(spacing: BinSpacing, range: Range<i32>, count: usize) -> Vec<i32> {
    let mut levels = vec![0; count];
    even_levels(range, &mut levels, HistogramEvenSettings { spacing }).unwrap();
    levels
}

#[test]
fn the_first_levels_can_be_wider() {
    let levels = |range, count| levels(BinSpacing::WiderFirst, range, count);
    assert_eq!(levels(0..256, 7), [0, 43, 86, 129, 172, 214, 256]);
    assert_eq!(levels(-10..1, 4), [-10, -6, -2, 1]);
    assert_eq!(levels(0..2, 5), [0, 1, 2, 2, 2]);
    assert_eq!(levels(i32::MIN..i32::MAX, 8)[3..], [-306783377, 306783379, 920350135, 1533916891, i32::MAX]);
    assert!(even_levels(0..1, &mut [0], Default::default()).is_err());
}

/// `count` must fill each channel's dirty counts as `levels` say.
fn check<T: Scalar, Level: Scalar, L: Layout, const N: usize>(
    src: &Sample<T, L>,
    levels: &[Vec<Level>; N],
    memory: Memory,
    count: impl Fn([Results<'_, i32>; N]) -> oxpp_base::Result<()>,
) {
    let want: [Vec<i32>; N] = std::array::from_fn(|channel| {
        let (levels, mut counts) = (&levels[channel], vec![0; levels[channel].len() + 1]);
        src.channel(channel)
            .iter()
            .for_each(|value| counts[levels.partition_point(|level| level.cast::<f64>() <= *value)] += 1);
        counts[1..levels.len()].to_vec()
    });
    for_each_setting(memory, || {
        let mut rows = want
            .each_ref()
            .map(|counts| upload::<i32, C1>(&vec![77; counts.len()], Size::new(counts.len(), 1), memory));
        count(rows.each_mut().map(|row| row.view_mut())).unwrap();
        assert!(rows.map(|row| row.view().to_vec(STREAM).unwrap()) == want, "{} {}", type_name::<(T, L)>(), src.size);
    });
}

fn even_bins(memory: Memory) {
    fn even<T: Binned<i32>, L: Layout, const N: usize>(bins: [(Range<i32>, usize); N], memory: Memory) {
        let flat = Sample::new(vec![T::from_i32(100); 999 * 99 * L::CHANNELS], Size::new(999, 99), memory);
        for src in SIZES.into_iter().map(|size| Sample::<T, L>::noise(1, size, memory)).chain([flat]) {
            for spacing in [BinSpacing::Equal, BinSpacing::WiderFirst, BinSpacing::RoundedUp] {
                let levels = bins.clone().map(|(range, bins)| levels(spacing, range, bins + 1));
                let settings = HistogramEvenSettings { spacing };
                check(&src, &levels, memory, |counts| {
                    histogram_even(src.view(), bins.clone().map(|bins| bins.0), counts, settings, STREAM)
                });
            }
        }
    }
    even::<u8, C1, 1>([(0..256, 256)], memory);
    even::<u8, C3, 3>([(10..201, 8), (-5..1000, 99), (0..100, 300)], memory);
    even::<u8, AC4, 3>([(0..256, 1), (7..7, 2), (i32::MIN..i32::MAX, 1 << 14)], memory);
    even::<u16, C1, 1>([(0..65536, 65536)], memory);
    even::<u16, C3, 3>([(0..65536, 256), (3..60001, 4999), (100..101, 1)], memory);
    even::<u16, C2, 2>([(0..3000, 4096), (50..1050, 2000)], memory);
    even::<u16, C1, 1>([(90..1090, 2500)], memory);
    even::<u16, C4, 4>([(0..65536, 1), (0..65536, 3), (1..65536, 4093), (-9..65527, 2)], memory);
    even::<i16, C2, 2>([(-40000..40000, 7), (-32768..32768, 255)], memory);
    even::<i16, C4, 4>([(-32768..32768, 9000), (-300..-7, 8), (i32::MIN..i32::MAX, 7), (0..1000, 10)], memory);
}

fn masked_bytes(memory: Memory) {
    for size in SIZES {
        let src = Sample::<u8, C1>::noise(1, size, memory);
        let patchy = (0..size.width * size.height).map(|i| [0, 7, i % 3][i / 100 % 3] as u8);
        let choice = Choice { mask: Some(Sample::new(patchy.collect(), size, memory)), channel: None };
        let mut want = vec![0; 128];
        choice.values(&src, 0).into_iter().for_each(|value| want[value as usize / 2] += 1);
        for_each_setting(memory, || {
            let count = |counts: Results<'_, i32>| {
                histogram_even_masked(src.view(), choice.mask(), 0..256, counts, Default::default(), STREAM).unwrap()
            };
            assert_eq!(results(128, memory, count), want);
        });
    }
}

fn given_levels(memory: Memory) {
    fn given<T: Binned<Level>, Level: Scalar, L: Layout, const N: usize>(
        src: Sample<T, L>,
        levels: [Vec<Level>; N],
        memory: Memory,
    ) {
        let tables = levels.each_ref().map(|levels| upload::<Level, C1>(levels, Size::new(levels.len(), 1), memory));
        check(&src, &levels, memory, |counts| {
            histogram_range(src.view(), tables.each_ref().map(|table| table.view()), counts, STREAM)
        });
    }
    let squares = |count: i32| (0..count).map(|i| i * i / 3 - 20).collect::<Vec<_>>();
    let fine = (0..10_000).map(|i| i as f32 / 30.0 - 150.0).collect::<Vec<_>>();
    for size in [SIZES[1], SIZES[3]] {
        given(Sample::<u8, C1>::noise(1, size, memory), [vec![-5, 3, 3, 100, 255, 300]], memory);
        given(Sample::<i16, AC4>::noise(1, size, memory), [squares(300), squares(2), squares(33)], memory);
        given(
            Sample::<f32, C3>::noise(1, size, memory),
            [fine.clone(), vec![0.0, 1e9], vec![-90.0, -1.5, 20.0]],
            memory,
        );
    }
    let odd = vec![f32::NAN, 0.0, 1.0, 2.0, f32::NEG_INFINITY, f32::INFINITY, -0.0];
    given(Sample::<f32, C1>::new(odd, Size::new(7, 1), memory), [vec![0.0, 1.0, 2.0]], memory);
}

#[test]
fn equal_bins_are_those_of_the_formula() {
    for (range, bins) in [(0..256, 6), (-7..93, 300), (0..10, 30), (i32::MIN..i32::MAX, 1000), (-9..i32::MAX, 77_777)] {
        let (even, span) = (super::EvenBins::new(range.clone(), bins, BinSpacing::Equal), range.len() as i64);
        let bin = |value: i32| ((i64::from(value) - i64::from(range.start)) * i64::from(bins) / span) as u32;
        for (index, level) in levels(BinSpacing::default(), range.clone(), bins as usize + 1).into_iter().enumerate() {
            let below = level.checked_sub(1).filter(|below| range.contains(below));
            assert!(bin(level) >= index as u32 && below.is_none_or(|below| bin(below) < index as u32));
            for value in [level.saturating_sub(1), level] {
                assert_eq!(even.bin_of(value), range.contains(&value).then(|| bin(value)));
            }
        }
    }
}
