use oxpp_base::numeric::Scalar;
use oxpp_testing::*;

use super::*;
use crate::patterns::*;

on_each_device!(the_seeds_region_is_filled);

/// The image and the region that a search of pixel after pixel gives.
fn expected(scalars: &[u32], size: Size, settings: &FloodFillSettings) -> (Vec<u32>, FilledRegion) {
    let (pixels, seed) = (size.width * size.height, settings.seed.y * size.width + settings.seed.x);
    let (channels, mut is_filled) = (scalars.len() / pixels, vec![false; pixels]);
    let passes = |pixel: usize, c: usize| {
        let [value, seed, low, high] =
            [scalars[pixel * channels + c], scalars[seed * channels + c], settings.low[c], settings.high[c]]
                .map(i64::from);
        (if settings.test == FillTest::InRange { low..=high } else { seed - low..=seed + high }).contains(&value)
    };
    search(size, settings.connectivity, seed, |pixel| {
        (0..channels).all(|c| passes(pixel, c)) && !std::mem::replace(&mut is_filled[pixel], true)
    });
    let is_other = |x: usize, y: usize| x < size.width && y < size.height && !is_filled[y * size.width + x];
    let filled = Vec::from_iter((0..pixels).filter(|&i| is_filled[i]).map(|i| (i % size.width, i / size.width)));
    let mut result = scalars.to_vec();
    for &(x, y) in &filled {
        let mut neighbours = (0..9).map(|i| ((x + i % 3).wrapping_sub(1), (y + i / 3).wrapping_sub(1)));
        let is_boundary = settings.has_boundary && neighbours.any(|(x, y)| is_other(x, y));
        let value = if is_boundary { settings.boundary_value } else { settings.value };
        result[(y * size.width + x) * channels..][..channels].copy_from_slice(&value[..channels]);
    }
    let extent = |axis: fn(&(usize, usize)) -> usize| {
        let least = filled.iter().map(axis).min().unwrap_or(0);
        (least, filled.iter().map(axis).max().map_or(0, |most| most - least + 1))
    };
    let ((x, width), (y, height)) = (extent(|pixel| pixel.0), extent(|pixel| pixel.1));
    let seed_value = std::array::from_fn(|c| if c < channels { scalars[seed * channels + c] } else { 0 });
    (result, FilledRegion { bounds: Rect::new(x, y, width, height), pixels: filled.len(), seed_value })
}

fn check<T: FloodFill<L> + Scalar, L: Layout>(memory: Memory, values: &[u32], size: Size, dice: u64) {
    let (roll, channels) = (|index: usize| random(dice, index) as usize >> 8, L::TYPE.channels());
    // A pattern's values lie at the ends of the type and between. In colour, one channel of each pixel has them.
    let unit = (u32::MAX >> (32 - 8 * size_of::<T>())) / 3;
    let scalar =
        |i: usize| if channels == 1 || i % 3 == roll(i / 3 + 9) % 3 { values[i / channels] * unit } else { unit };
    let scalars = Vec::from_iter((0..values.len() * channels).map(scalar));
    let tests = [(FillTest::NearSeed, 0, 0), (FillTest::NearSeed, unit - 1, unit), (FillTest::InRange, 1, 2 * unit)];
    let (test, low, high) = tests[roll(0) % 3];
    let settings = FloodFillSettings {
        seed: Point::new(roll(1) % size.width, roll(2) % size.height),
        connectivity: CONNECTIVITIES[roll(3) % 2],
        test,
        low: [low; 3],
        high: [high; 3],
        // These pass the wider tests themselves.
        value: [unit + 1, unit + 2, unit + 3],
        has_boundary: roll(4) % 2 == 0,
        boundary_value: [unit + 4, unit + 5, unit + 6],
    };
    let typed = |numbers: &[u32]| Vec::from_iter(numbers.iter().map(|&number| from_bits::<T>(number.into())));
    let (want, want_region) = expected(&scalars, size, &settings);
    let (scalars, want) = (typed(&scalars), typed(&want));
    for_each_setting(memory, || {
        let (mut image, mut region) = (upload::<T, L>(&scalars, size, memory), FilledRegion::DEFAULT);
        flood_fill(image.view_mut(), Some(&mut region), Scratch::NONE, settings, STREAM).unwrap();
        assert_same(&image.view().to_vec(STREAM).unwrap(), &want, |_| format!("{size}, {settings:?}"));
        assert_eq!(region, want_region, "{size}, {settings:?}");
    });
}

fn the_seeds_region_is_filled(memory: Memory) {
    let checks =
        [check::<u8, C1>, check::<u8, C3>, check::<u16, C1>, check::<u16, C3>, check::<u32, C1>, check::<u32, C3>];
    let mut dice = 0;
    for size in SIZES {
        for (_, values) in patterns(size) {
            for _ in 0..if values.len() < 100_000 { 5 } else { 2 } {
                dice += 1;
                checks[dice % checks.len()](memory, &values, size, dice as u64);
            }
        }
    }
}

#[test]
fn bad_settings_are_refused() {
    let mut row = [1_u8, 1];
    let mut fill =
        |settings| flood_fill(ViewMut::<_, C1>::from_row(&mut row).unwrap(), None, Scratch::NONE, settings, STREAM);
    let plain = FloodFillSettings::DEFAULT;
    assert_eq!(fill(FloodFillSettings { seed: Point::new(2, 0), ..plain }), Err(Error::OutOfBounds));
    assert!(matches!(fill(FloodFillSettings { value: [256; 3], ..plain }), Err(Error::Unrepresentable { .. })));
    assert!(matches!(
        fill(FloodFillSettings { test: FillTest::InRange, low: [1; 3], ..plain }),
        Err(Error::Setting { .. })
    ));
    assert_eq!(row, [1, 1]);
}
