use crate::testing::*;

on_each_device!(tiles_are_equalized, clahe_rust_only);

fn reference<T: Clahe>(src: &Sample<T, C1>, ClaheSettings { clip_limit, grid, tile }: ClaheSettings) -> Vec<T> {
    let (size, bins) = (src.size, 1 << (8 * size_of::<T>()));
    let (width, height) =
        (tile.width.max(size.width.div_ceil(grid.width)), tile.height.max(size.height.div_ceil(grid.height)));
    let mirrored = |at: usize, size| Border::Mirror.index(at as i64, size).unwrap();
    let pixel =
        |x, y| src.elements[mirrored(y, size.height) * size.width + mirrored(x, size.width)].cast::<i32>() as usize;
    let table = |tile: usize| {
        let (mut counts, area) = (vec![0; bins], width * height);
        (0..area).for_each(|i| {
            counts[pixel(tile % grid.width * width + i % width, tile / grid.width * height + i / width)] += 1
        });
        let limit = if clip_limit == 0.0 { area } else { ((clip_limit * area as f64) as usize / bins).max(1) };
        let excess: usize = counts.iter().map(|&count: &usize| count.saturating_sub(limit)).sum();
        let (mut sum, rest) = (0, excess % bins);
        let entry = |bin: usize| {
            let has_one_more = rest > 0 && bin.is_multiple_of(bins / rest) && bin / (bins / rest) < rest;
            sum += counts[bin].min(limit) + excess / bins + usize::from(has_one_more);
            (sum as f32 * ((bins - 1) as f32 / area as f32)).round_ties_even()
        };
        (0..bins).map(entry).collect::<Vec<_>>()
    };
    let tables: Vec<_> = (0..grid.width * grid.height).map(table).collect();
    let between = |at: usize, length: usize, tiles: usize, of_tile: &dyn Fn(usize) -> f32| {
        let (after, halves) = ((2 * at + length) / (2 * length), (2 * at + length) % (2 * length));
        let (first, second) = (of_tile(after.saturating_sub(1)), of_tile(after.min(tiles - 1)));
        first + (second - first) * (halves as f32 / 2.0 * (1.0 / length as f32))
    };
    let blended = |x, y| {
        let of_row =
            |row: usize| between(x, width, grid.width, &|column| tables[row * grid.width + column][pixel(x, y)]);
        between(y, height, grid.height, &of_row).cast()
    };
    (0..src.elements.len()).map(|i| blended(i % size.width, i / size.width)).collect()
}

fn check<T: Clahe>(size: Size, clip_limit: f64, grid: [usize; 2], tile: [usize; 2], memory: Memory) {
    let greatest = T::TYPE.greatest();
    let crowded = |(i, value): (usize, T)| {
        ((value.cast::<f64>() / greatest).powi(1 + (i % size.width / 9 % 5) as i32) * greatest).cast()
    };
    let src = Sample::<T, C1>::new(
        noise(1, size.width * size.height).into_iter().enumerate().map(crowded).collect(),
        size,
        memory,
    );
    let settings = ClaheSettings { clip_limit, grid: Size::new(grid[0], grid[1]), tile: Size::new(tile[0], tile[1]) };
    let want = reference(&src, settings);
    for_each_setting(memory, || {
        let got = written(size, memory, |dst| clahe(src.view(), dst, settings, STREAM));
        assert_same(&got, &want, |_| format!("{size} {settings:?}"));
        let mut image = upload::<T, C1>(&src.elements, size, memory);
        clahe(InPlace, image.view_mut(), settings, STREAM).unwrap();
        assert_same(&image.view().to_vec(STREAM).unwrap(), &want, |_| format!("{size} {settings:?} in place"));
    });
}

fn tiles_are_equalized(memory: Memory) {
    for size in SIZES {
        check::<u8>(size, 2.0, [8, 8], [0, 0], memory);
        check::<u16>(size, 40.0, [3, 2], [0, 0], memory);
    }
    check::<u8>(SIZES[3], 0.0, [1, 1], [0, 0], memory);
    check::<u8>(SIZES[3], 1.5, [31, 17], [16, 11], memory);
    check::<u16>(Size::new(640, 300), 0.0, [1, 2], [0, 0], memory);
    check::<u16>(Size::new(640, 300), 1.0, [1, 1], [700, 0], memory);
}

fn clahe_rust_only(memory: Memory) {
    check::<u8>(Size::new(77, 21), 2.0, [2, 2], [0, 0], memory);
    check::<u8>(Size::new(333, 211), 2.0, [1, 1], [340, 0], memory);
    check::<u16>(Size::new(77, 21), 2.0, [2, 1], [0, 0], memory);
}

#[test]
fn wrong_settings_are_refused() {
    let refusal = |settings| clahe(InPlace, ViewMut::from_row(&mut [0_u8; 20]).unwrap(), settings, STREAM).unwrap_err();
    let usual = ClaheSettings::DEFAULT;
    assert!(matches!(
        refusal(ClaheSettings { clip_limit: f64::NAN, ..usual }),
        Error::Setting { name: "clip_limit", .. }
    ));
    assert!(matches!(refusal(ClaheSettings { grid: Size::new(0, 8), ..usual }), Error::Setting { name: "grid", .. }));
    assert!(matches!(refusal(ClaheSettings { tile: Size::new(2, 0), ..usual }), Error::Setting { name: "tile", .. }));
    assert_eq!(refusal(ClaheSettings { tile: Size::new(1 << 16, 1 << 15), ..usual }), Error::TooLarge);
}
