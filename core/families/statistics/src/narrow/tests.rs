use crate::testing::*;

/// Rows that are packed, that end within a round, that fill whole rounds, and whose mask is spread in parts. The last
/// but one has the most rounds that a tile can.
const SIZES: [Size; 6] =
    [Size::new(5, 700), Size::new(203, 9), Size::new(384, 3), Size::new(6211, 2), Size::new(49, 4096), Size::new(1, 1)];

/// Each channel's mean, both norms of the difference, both relative norms and, without a mask, the dot product.
fn check<T: Spread + Norms + Dot, L: Layout>(size: Size, a: &[T], b: &[T], is_masked: bool) {
    let bytes: Vec<u8> = (0..size.width * size.height).map(|i| (random(9, i) % 3 * 64) as u8).collect();
    let of_channel = |channel: usize| {
        let pairs = a.iter().zip(b).skip(channel).step_by(L::CHANNELS).zip(&bytes);
        let pairs = pairs.filter(|(_, byte)| !is_masked || **byte != 0).map(|((a, b), _)| (a.cast(), b.cast()));
        let pairs: Vec<(f64, f64)> = pairs.collect();
        let sum = |term: fn(f64, f64) -> f64| total::<T>(pairs.iter().map(|&(a, b)| term(a, b)));
        let (l1, l2) = (sum(|a, b| (a - b).abs()), sum(|a, b| (a - b) * (a - b)));
        let ratio = |top: f64, bottom: f64| if top == 0.0 { 0.0 } else { top / bottom };
        let mean = sum(|a, _| a) / pairs.len().max(1) as f64;
        [mean, l1, l2, ratio(l1, sum(|_, b| b.abs())), ratio(l2, sum(|_, b| b * b)), sum(|a, b| a * b)]
    };
    let channels: Vec<_> = (0..L::WRITTEN).map(of_channel).collect();
    let kinds = if is_masked { 5 } else { 6 };
    let want: Vec<_> = (0..kinds).flat_map(|kind| channels.iter().map(move |results| results[kind])).collect();

    let padded = [a, b].map(|elements| Sample::<T, L>::new(elements.to_vec(), size, Memory::Host));
    // Rows without gaps are joined, and these start off a cache line.
    let shifted = [a, b].map(|elements| [&[T::zeroed(); 12][..], elements].concat());
    let tight = shifted.each_ref().map(|elements| View::<T, L>::from_slice(&elements[12..], size).unwrap());
    let mask = is_masked.then(|| View::from_slice(&bytes, size).unwrap());
    for [a, b] in [padded.each_ref().map(Sample::view), tight] {
        let result = |kind: usize, out: Results<'_, f64>| {
            let norm = [Norm::L2Squared, Norm::L1][kind % 2];
            let (none, relative) = (Scratch::NONE, NormRelSettings { norm, ..Default::default() });
            match kind {
                0 => mean_std_dev(a, mask, Some(out), None, Default::default(), none, STREAM),
                1 | 2 => norm_diff(a, b, mask, out, NormSettings { norm, ..Default::default() }, none, STREAM),
                3 | 4 => norm_rel(a, b, mask, out, relative, none, STREAM),
                _ => dot(a, b, out, none, STREAM),
            }
        };
        for_each_setting(Memory::Host, || {
            let got = (0..kinds).flat_map(|kind| results(L::WRITTEN, Memory::Host, |out| result(kind, out).unwrap()));
            assert_eq!(got.collect::<Vec<_>>(), want, "{} {size} {is_masked}", type_name::<(T, L)>());
        });
    }
}

fn check_layout<T: Spread + Norms + Dot, L: Layout>() {
    let ends = [i32::MIN, i32::MAX].map(T::from_i32);
    for size in SIZES {
        let count = size.width * size.height * L::CHANNELS;
        if size.height == 4096 {
            for (a, b) in [(0, 0), (0, 1), (1, 1)] {
                check::<T, L>(size, &vec![ends[a]; count], &vec![ends[b]; count], false);
            }
        } else {
            [false, true].into_iter().for_each(|mask| check::<T, L>(size, &noise(1, count), &noise(2, count), mask));
        }
    }
}

#[test]
fn sums_are_exact_in_every_type_and_layout() {
    fn check_type<T: Spread + Norms + Dot>() {
        check_layout::<T, C1>();
        check_layout::<T, C2>();
        check_layout::<T, C3>();
        check_layout::<T, C4>();
    }
    check_type::<u8>();
    check_type::<i8>();
    check_type::<u16>();
    check_type::<i16>();
}
