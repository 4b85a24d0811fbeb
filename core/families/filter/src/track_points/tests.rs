use crate::testing::*;

on_each_device!(rust_only_points_follow_a_shift, rust_only_a_step_is_the_least_squares_one);

const SIZE: Size = Size::new(97, 75);
const SHIFT: [f32; 2] = [3.3, -2.6];

/// A level of a smooth scene that has moved by `shift`.
fn level<T: Scalar, L: Layout>(size: Size, index: usize, shift: [f32; 2]) -> (Vec<T>, Size) {
    let size = Size::new(size.width.div_ceil(1 << index), size.height.div_ceil(1 << index));
    let element = |i: usize| {
        let (pixel, phase) = (i / L::CHANNELS, (i % L::CHANNELS) as f32);
        let (x, y) =
            (((pixel % size.width) << index) as f32 - shift[0], ((pixel / size.width) << index) as f32 - shift[1]);
        let waves = (0.21 * x + 0.05 * y + phase).sin() + (0.19 * y - 0.04 * x).cos() + (0.09 * (x + y) - phase).sin();
        (128.0 + 40.0 * waves).cast()
    };
    ((0..size.width * size.height * L::CHANNELS).map(element).collect(), size)
}

/// Each point's place, flag and error.
fn tracked<T: TrackPoints, L: Layout>(
    memory: Memory,
    size: Size,
    levels: usize,
    points: &[f32],
    settings: TrackPointsSettings,
) -> Vec<f32> {
    let pyramid = |shift| {
        Vec::from_iter(
            (0..levels)
                .map(|index| level::<T, L>(size, index, shift))
                .map(|(pixels, size)| upload::<T, L>(&pixels, size, memory)),
        )
    };
    let (pyramids, count) = ([pyramid([0.0; 2]), pyramid(SHIFT)], points.len() / 2);
    let [previous, next] = pyramids.each_ref().map(|pyramid| Vec::from_iter(pyramid.iter().map(Image::view)));
    let [points, mut places] =
        [points, &vec![0.0; 2 * count]].map(|values| upload::<f32, C2>(values, Size::new(count, 1), memory));
    let (mut found, mut errors) = (table(&vec![7; count], memory), table(&vec![7.0; count], memory));
    let tracks = Tracks { places: places.view_mut(), found: found.view_mut(), errors: Some(errors.view_mut()) };
    track_points(&previous, &next, points.view(), None, tracks, settings, STREAM).unwrap();
    let (places, found) = (places.view().to_vec(STREAM).unwrap(), found.view().to_vec(STREAM).unwrap());
    let errors = errors.view().to_vec(STREAM).unwrap();
    (0..count).flat_map(|i| [places[2 * i], places[2 * i + 1], found[i].into(), errors[i]]).collect()
}

/// The same, and every setting and device must give those bits.
fn agreed<T: TrackPoints, L: Layout>(
    memory: Memory,
    size: Size,
    levels: usize,
    points: &[f32],
    settings: TrackPointsSettings,
) -> Vec<f32> {
    let first = tracked::<T, L>(Memory::Host, size, levels, points, settings);
    let context = |i| format!("{i} of {size}, {settings:?}");
    for_each_setting(memory, || assert_same(&tracked::<T, L>(memory, size, levels, points, settings), &first, context));
    first
}

fn rust_only_points_follow_a_shift(memory: Memory) {
    fn format<T: TrackPoints, L: Layout>(memory: Memory, width: usize, height: usize) {
        let settings = TrackPointsSettings { window: Size::new(width, height), ..Default::default() };
        let inner = (0..12).flat_map(|i| [38.0 + 1.7 * i as f32, 33.0 + 0.9 * (i * 5 % 12) as f32]);
        let outside = [-0.1, 5.0, 5.0, 75.0, f32::NAN, 5.0, 1e30, f32::NEG_INFINITY];
        let rim = [0.0, 0.0, 96.9, 74.9, 1.5, 40.0, 95.0, 1.0, 50.0, 2.7];
        let points = Vec::from_iter(inner.chain(outside).chain(rim));
        let results = agreed::<T, L>(memory, SIZE, 3, &points, settings);
        let pairs = || results.as_chunks::<4>().0.iter().zip(points.as_chunks::<2>().0);
        for (&[x, y, found, error], point) in pairs().take(12) {
            let miss = (x - point[0] - SHIFT[0]).hypot(y - point[1] - SHIFT[1]);
            assert!(found == 1.0 && miss < 0.1 && error < 1.0, "{miss} and {error} with {settings:?}");
        }
        assert!(pairs().skip(12).take(4).all(|(result, _)| result[2..] == [0.0; 2]));
        assert_eq!(agreed::<T, L>(memory, Size::new(1, 1), 2, &[0.5, 0.5], settings), [0.5, 0.5, 0.0, 0.0]);
        agreed::<T, L>(memory, Size::new(5, 3), 2, &[0.5, 0.5, 4.0, 2.0], settings);
    }
    format::<u8, C1>(memory, 21, 21);
    format::<u8, C3>(memory, 9, 12);
    format::<u8, C4>(memory, 21, 21);
    format::<u16, C2>(memory, 30, 15);
    format::<i32, C1>(memory, 55, 53);
    format::<f32, C1>(memory, 13, 13);
    format::<f32, C3>(memory, 31, 31);
}

fn rust_only_a_step_is_the_least_squares_one(memory: Memory) {
    let settings =
        TrackPointsSettings { window: Size::new(8, 11), iterations: 1, error_scale: 2.0, ..Default::default() };
    let images = [[0.0; 2], SHIFT].map(|shift| level::<f64, C1>(SIZE, 0, shift).0);
    let sample = |image: usize, x: f64, y: f64| {
        let at = |x: f64, y: f64| images[image][y.clamp(0.0, 74.0) as usize * SIZE.width + x.clamp(0.0, 96.0) as usize];
        let along = |y: f64| at(x.floor(), y) * (x.floor() + 1.0 - x) + at(x.floor() + 1.0, y) * (x - x.floor());
        along(y.floor()) * (y.floor() + 1.0 - y) + along(y.floor() + 1.0) * (y - y.floor())
    };
    let window = || (0..88).map(|i| (f64::from(i % 8 - 3), f64::from(i / 8 - 5)));
    for point in [[40.25, 30.5], [0.5, 1.75], [95.5, 73.0]] {
        let (mut matrix, mut pull, [x, y]) = ([0.0; 3], [0.0; 2], point.map(f64::from));
        for (x, y) in window().map(|(right, down)| (x + right, y + down)) {
            let scharr = |slope: &dyn Fn(f64) -> f64| (3.0 * slope(-1.0) + 10.0 * slope(0.0) + 3.0 * slope(1.0)) / 32.0;
            let across = scharr(&|k| sample(0, x + 1.0, y + k) - sample(0, x - 1.0, y + k));
            let down = scharr(&|k| sample(0, x + k, y + 1.0) - sample(0, x + k, y - 1.0));
            let difference = sample(0, x, y) - sample(1, x, y);
            matrix = [matrix[0] + across * across, matrix[1] + across * down, matrix[2] + down * down];
            pull = [pull[0] + across * difference, pull[1] + down * difference];
        }
        let ([xx, xy, yy], determinant) = (matrix, matrix[0] * matrix[2] - matrix[1] * matrix[1]);
        let place = [x + (yy * pull[0] - xy * pull[1]) / determinant, y + (xx * pull[1] - xy * pull[0]) / determinant];
        let differences =
            window().map(|(right, down)| sample(0, x + right, y + down) - sample(1, place[0] + right, place[1] + down));
        let want = [place[0], place[1], 1.0, differences.map(f64::abs).sum::<f64>() / 44.0];
        let got = agreed::<f32, C1>(memory, SIZE, 1, &point, settings);
        assert!(got.iter().zip(want).all(|(&got, want)| (f64::from(got) - want).abs() < 2e-3), "{got:?}, not {want:?}");

        let demanding = TrackPointsSettings { least_determinant: 1.01 * determinant as f32, ..settings };
        assert_eq!(agreed::<f32, C1>(memory, SIZE, 1, &point, demanding), [point[0], point[1], 0.0, 0.0]);
    }
}
