use crate::testing::*;

on_each_device!(matches_the_definitions, flat_and_small_images);

const WEIGHTS: [f64; 5] = [0.0448, 0.2856, 0.3001, 0.2363, 0.1333];
const LOWPASS: [f64; 9] =
    [0.026726, -0.016828, -0.078201, 0.266849, 0.602913, 0.266849, -0.078201, -0.016828, 0.026726];

const SHRUNK: SimilaritySettings = SimilaritySettings { method: SimilarityMethod::Single, shrinks_first: true };
const WANG: SimilaritySettings = SimilaritySettings { method: SimilarityMethod::MultiScale, shrinks_first: false };
const STAR: SimilaritySettings = SimilaritySettings { method: SimilarityMethod::MultiScaleStar, shrinks_first: false };

type Grid = Vec<Vec<f64>>;

/// Filters both ways. `place(i, k, length)` is where tap `k` of output `i` reads.
fn filter(
    grid: &Grid,
    taps: &[f64],
    outputs: impl Fn(usize) -> usize,
    place: impl Fn(usize, usize, usize) -> usize,
) -> Grid {
    let turned = |grid: &Grid| -> Grid {
        let length = grid[0].len();
        let output = |row: &Vec<f64>, i| taps.iter().enumerate().map(|(k, tap)| tap * row[place(i, k, length)]).sum();
        (0..outputs(length)).map(|i| grid.iter().map(|row| output(row, i)).collect()).collect()
    };
    turned(&turned(grid))
}

fn shrink(grid: &Grid, taps: &[f64], factor: usize) -> Grid {
    filter(
        grid,
        taps,
        |length| length / factor + length % 2,
        |i, k, length| {
            let folded = (2 * length + i * factor + k - taps.len() / 2) % (2 * length);
            folded.min(2 * length - 1 - folded)
        },
    )
}

/// The mean of `score` of each window's two means, two variances and covariance.
fn mean_score(a: &Grid, b: &Grid, inside: bool, score: impl Fn([f64; 5]) -> f64) -> f64 {
    let bell: Vec<_> = (-5..=5).map(|i| (-f64::from(i * i) / 4.5).exp()).collect();
    let (taps, outside) =
        (bell.iter().map(|tap| tap / bell.iter().sum::<f64>()).collect::<Vec<_>>(), if inside { 0 } else { 5 });
    let blur = |grid: &Grid| {
        filter(
            grid,
            &taps,
            |length| length + 2 * outside - 10,
            |i, k, length| (i + k).saturating_sub(outside).min(length - 1),
        )
        .concat()
    };
    let product = |a: &Grid, b: &Grid| {
        blur(&a.iter().zip(b).map(|(a, b)| a.iter().zip(b).map(|(a, b)| a * b).collect()).collect())
    };
    let (aa, bb, ab, a, b) = (product(a, a), product(b, b), product(a, b), blur(a), blur(b));
    (0..a.len())
        .map(|i| score([a[i], b[i], aa[i] - a[i] * a[i], bb[i] - b[i] * b[i], ab[i] - a[i] * b[i]]))
        .sum::<f64>()
        / a.len() as f64
}

fn reference(SimilaritySettings { method, shrinks_first }: SimilaritySettings, [mut a, mut b]: [Grid; 2]) -> f64 {
    let luminance = |[a, b, ..]: [f64; 5], steady: f64| (2.0 * a * b + steady) / (a * a + b * b + steady);
    let structure = |[.., aa, bb, ab]: [f64; 5]| (2.0 * ab + 58.5225) / (aa + bb + 58.5225);
    if method == SimilarityMethod::Single {
        let factor = (a.len().min(a[0].len()) as f64 / 256.0).round() as usize;
        if shrinks_first && factor > 1 {
            [a, b] = [a, b].map(|grid| shrink(&grid, &vec![1.0 / factor as f64; factor], factor));
        }
        return mean_score(&a, &b, false, |window| luminance(window, 6.5025) * structure(window));
    }
    let (mut factors, power) = (Vec::new(), |base: f64, exponent| base.abs().powf(exponent).copysign(base));
    for (level, weight) in WEIGHTS.into_iter().enumerate() {
        let last = |window, steady| if level == 4 { luminance(window, steady) } else { 1.0 };
        if method == SimilarityMethod::MultiScale {
            factors.push(mean_score(&a, &b, false, |window| power(last(window, 6.5025) * structure(window), weight)));
            [a, b] = [a, b].map(|grid| shrink(&grid, &[0.5; 2], 2));
        } else {
            let contrast = mean_score(&a, &b, true, |[.., aa, bb, _]| 2.0 * (aa * bb).sqrt() / (aa + bb));
            let correlation = mean_score(&a, &b, true, |[.., aa, bb, ab]| ab / (aa * bb).sqrt());
            factors.push(power(contrast * correlation * mean_score(&a, &b, true, |window| last(window, 0.0)), weight));
            [a, b] = [a, b].map(|grid| shrink(&grid, &LOWPASS, 2));
        }
    }
    factors.iter().product::<f64>().copysign(factors.iter().copied().fold(1.0, f64::min))
}

fn measure<L: Layout>(settings: SimilaritySettings, [a, b]: &[Sample<u8, L>; 2], memory: Memory) -> Vec<f64> {
    let got = results(L::WRITTEN, memory, |out| {
        with_scratch(similarity_scratch_bytes(a.size, L::TYPE, settings), memory, |scratch| {
            similarity(a.view(), b.view(), out, settings, scratch, STREAM)
        });
    });
    got.into_iter().map(f64::from).collect()
}

fn matches_the_definitions(memory: Memory) {
    fn check<L: Layout>(settings: SimilaritySettings, width: usize, height: usize, memory: Memory) {
        let (size, count) = (Size::new(width, height), width * height * L::CHANNELS);
        let shared = |i: usize| (i / L::CHANNELS % width * 3 + i / L::CHANNELS / width * 2) % 128;
        let image = |seed| {
            noise::<u8>(seed, count).into_iter().enumerate().map(|(i, grain)| shared(i) as u8 + grain / 2).collect()
        };
        let images = [1, 2].map(|seed| Sample::<u8, L>::new(image(seed), size, memory));
        let grids = |channel| {
            images.each_ref().map(|image| image.channel(channel).chunks(width).map(<[f64]>::to_vec).collect())
        };
        let (want, mut seen) =
            ((0..L::WRITTEN).map(|channel| reference(settings, grids(channel))).collect::<Vec<_>>(), None);
        for_each_setting(memory, || {
            let got = measure(settings, &images, memory);
            assert_close(&got, &want, 1e-5, (settings, size));
            assert_eq!(*seen.get_or_insert(got.clone()), got);
        });
    }
    check::<C1>(SHRUNK, 1, 1, memory);
    check::<C3>(SHRUNK, 131, 70, memory);
    check::<C1>(SHRUNK, 645, 700, memory);
    check::<C3>(SHRUNK, 1401, 384, memory);
    check::<C1>(SimilaritySettings::DEFAULT, 645, 700, memory);
    check::<C1>(WANG, 16, 16, memory);
    check::<C3>(WANG, 1403, 37, memory);
    check::<C1>(STAR, 176, 176, memory);
    check::<C1>(STAR, 301, 179, memory);
}

fn flat_and_small_images(memory: Memory) {
    let flat =
        |size: Size| [100, 50].map(|value| Sample::<u8, C1>::new(vec![value; size.width * size.height], size, memory));
    let (images, steadied) = (flat(Size::new(176, 180)), 10_006.502_5 / 12_506.502_5_f64);
    assert_close(&measure(SHRUNK, &images, memory), &[steadied], 1e-6, "SSIM");
    assert_close(&measure(WANG, &images, memory), &[steadied.powf(WEIGHTS[4])], 1e-6, "Wang's");
    assert_close(&measure(STAR, &images, memory), &[0.8_f64.powf(WEIGHTS[4])], 1e-6, "MS-SSIM*");
    let allocating = results(1, memory, |out| {
        similarity(images[0].view(), images[1].view(), out, WANG, Scratch::NONE, STREAM).unwrap()
    });
    assert_eq!([f64::from(allocating[0])], *measure(WANG, &images, memory));
    for settings in [WANG, STAR] {
        let [a, b] = flat(Size::new(200, settings.method.shortest_side() - 1));
        results(1, memory, |out| {
            assert_eq!(similarity(a.view(), b.view(), out, settings, Scratch::NONE, STREAM), Err(Error::OutOfBounds))
        });
    }
}
