use std::f64::consts::PI;

use oxpp_base::Image;
use oxpp_base::numeric::Scalar;
use oxpp_testing::*;

use super::*;

on_each_device!(descriptors, refusals);

const SIZE: Size = Size::new(150, 70);

fn describe<T: HasHog<L>, L: Layout>(src: &Image<T, L>, corners: &[Point], settings: HogSettings) -> Result<Vec<f32>> {
    let mut dst = Image::new(Size::new(settings.descriptor_length()?, corners.len()), src.memory())?;
    hog(src.view(), corners, dst.view_mut(), settings, STREAM)?;
    dst.view().to_vec(STREAM)
}

fn reference(values: &[f64], corner: Point, settings: HogSettings) -> Vec<f64> {
    let (channels, side, bins) =
        (values.len() / (SIZE.width * SIZE.height), settings.cell as usize, settings.bins as usize);
    let at = |x: usize, y: usize, channel| {
        values[(y.min(SIZE.height - 1) * SIZE.width + x.min(SIZE.width - 1)) * channels + channel]
    };
    let cell = |column: usize, row: usize| {
        let mut sums = vec![0.0; bins];
        for (x, y) in (0..side * side).map(|i| (corner.x + column * side + i % side, corner.y + row * side + i / side))
        {
            let gradient = |c| (at(x + 1, y, c) - at(x.max(1) - 1, y, c), at(x, y + 1, c) - at(x, y.max(1) - 1, c));
            let square = |(dx, dy): &(f64, f64)| dx * dx + dy * dy;
            let (dx, dy) = (0..channels).rev().map(gradient).max_by(|a, b| square(a).total_cmp(&square(b))).unwrap();
            let place = dy.atan2(dx).rem_euclid(PI) / PI * bins as f64;
            sums[place as usize % bins] += dx.hypot(dy) * (1.0 - place.fract());
            sums[(place as usize + 1) % bins] += dx.hypot(dy) * place.fract();
        }
        sums
    };
    let block = |x: usize, y: usize| {
        let sums = [cell(x, y), cell(x + 1, y), cell(x, y + 1), cell(x + 1, y + 1)].concat();
        let norm = sums.iter().map(|sum| sum * sum).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
        sums.iter().map(|sum| sum / norm).collect::<Vec<_>>()
    };
    let row = |y| {
        let blocks: Vec<_> = (0..settings.window.width / side - 1).map(|x| block(x, y)).collect();
        let half = |half: usize| blocks.iter().flat_map(move |block| &block[2 * bins * half..][..2 * bins]);
        if settings.order == HogOrder::Blocks { blocks.concat() } else { half(0).chain(half(1)).copied().collect() }
    };
    (0..settings.window.height / side - 1).flat_map(row).collect()
}

fn check<T: HasHog<L> + Scalar, L: Layout>(memory: Memory) {
    let mut elements = noise::<T>(1, SIZE.width * SIZE.height * PixelType::of::<T, L>().layout.channels());
    // Blocks with no gradient.
    elements[..SIZE.width * 15].fill(T::from_i32(9));
    let values: Vec<f64> = elements.iter().map(|element| element.cast()).collect();
    let (src, on_host) = (upload::<T, L>(&elements, SIZE, memory), upload::<T, L>(&elements, SIZE, Memory::Host));
    let cases = [(2, 2, 1, 2, 300), (64, 32, 8, 9, 3), (144, 64, 16, 16, 3), (147, 69, 3, 7, 3), (100, 5, 1, 4, 3)];
    for ((width, height, cell, bins, count), order) in
        cases.into_iter().zip([HogOrder::Blocks, HogOrder::Rows].repeat(3))
    {
        let settings = HogSettings { window: Size::new(width, height), cell, bins, order };
        let corner = |i| Point::new(i * (SIZE.width - width) / (count - 1), i * (SIZE.height - height) / (count - 1));
        let corners: Vec<_> = (0..count).map(corner).collect();
        let first = describe(&on_host, &corners, settings).unwrap();
        let want: Vec<_> = corners.iter().flat_map(|&corner| reference(&values, corner, settings)).collect();
        assert_eq!(first.len(), want.len());
        for (index, (&got, want)) in first.iter().zip(want).enumerate() {
            assert!((f64::from(got) - want).abs() < 1e-5, "value {index} is {got}, not {want}, with {settings:?}");
        }
        for_each_setting(memory, || {
            assert_same(&describe(&src, &corners, settings).unwrap(), &first, |_| format!("{settings:?}"))
        });
    }
}

fn descriptors(memory: Memory) {
    check::<u8, C1>(memory);
    check::<u8, C3>(memory);
    check::<u16, C1>(memory);
    check::<i16, C3>(memory);
    check::<f32, C3>(memory);
}

fn refusals(memory: Memory) {
    let (src, usual) = (Image::<u8, C1>::new(Size::new(64, 128), memory).unwrap(), HogSettings::DEFAULT);
    assert_eq!(describe(&src, &[Point::new(0, 0)], usual).unwrap(), [0.0; 3780]);
    assert_eq!(describe(&src, &[Point::new(1, 0)], usual), Err(Error::OutOfBounds));
    for (cell, bins) in [(0, 9), (32, 9), (7, 9), (8, 1), (8, 17)] {
        assert!(matches!(HogSettings { cell, bins, ..usual }.descriptor_length(), Err(Error::Setting { .. })));
    }
}
