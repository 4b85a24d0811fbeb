use crate::testing::*;

on_each_device!(rust_only_thin_edges, rust_only_given_gradients, large_images, limits_are_exact, refusals);

const NORMS: [GradientNorm; 3] = [GradientNorm::Sum, GradientNorm::Length, GradientNorm::Largest];
/// Each one's smoothing weights and slope.
const APERTURES: [(CannyAperture, &[i64], &[i64]); 5] = [
    (CannyAperture::Sobel3, &[1, 2, 1], &[-1, 0, 1]),
    (CannyAperture::Sobel5, &[1, 4, 6, 4, 1], &[-1, -2, 0, 2, 1]),
    (CannyAperture::Sobel7, &[1, 6, 15, 20, 15, 6, 1], &[-1, -4, -5, 0, 5, 4, 1]),
    (CannyAperture::Scharr, &[3, 10, 3], &[-1, 0, 1]),
    (CannyAperture::Difference, &[0, 1, 0], &[-1, 0, 1]),
];

fn strength([x, y]: [i64; 2], norm: GradientNorm) -> f32 {
    let (x, y) = (x.abs() as f32, y.abs() as f32);
    match norm {
        GradientNorm::Length => x * x + y * y,
        GradientNorm::Sum => x + y,
        GradientNorm::Largest => x.max(y),
    }
}

fn magnitude(gradient: [i64; 2], norm: GradientNorm) -> f32 {
    if norm == GradientNorm::Length { strength(gradient, norm).sqrt() } else { strength(gradient, norm) }
}

/// With thresholds at which most candidates are weak.
fn reference(gradients: &[[i64; 2]], size: Size, settings: &mut CannyThinSettings) -> Vec<u8> {
    let (norm, width, height) = (settings.norm, size.width as i64, size.height as i64);
    let mut sorted = Vec::from_iter(gradients.iter().map(|&gradient| magnitude(gradient, norm)));
    sorted.sort_by(f32::total_cmp);
    (settings.low, settings.high) = (sorted[sorted.len() / 4], sorted[sorted.len() * 97 / 100]);
    let index =
        |x: i64, y: i64| ((0..width).contains(&x) && (0..height).contains(&y)).then(|| (y * width + x) as usize);
    let at = |x: i64, y: i64| index(x, y).map_or(0.0, |i| strength(gradients[i], norm));
    let is_candidate = |x: i64, y: i64, i: usize| {
        let [across, down] = gradients[i];
        let (dx, dy) = match down.abs() << 15 {
            rise if rise <= across.abs() * 13573 => (1, 0),
            rise if rise > across.abs() * 79109 => (0, 1),
            _ => (across.signum() * down.signum(), 1),
        };
        let is_cleared = settings.clears_frame && (x == 0 || y == 0 || x == width - 1 || y == height - 1);
        !is_cleared
            && magnitude(gradients[i], norm) > settings.low
            && at(x, y) > at(x - dx, y - dy)
            && at(x, y) >= at(x + dx, y + dy)
    };
    let strong = (0..width * height).filter(|&i| magnitude(gradients[i as usize], norm) > settings.high);
    let (mut edges, mut pending) = (vec![0; gradients.len()], Vec::from_iter(strong.map(|i| (i % width, i / width))));
    while let Some((x, y)) = pending.pop() {
        if let Some(i) = index(x, y).filter(|&i| edges[i] == 0 && is_candidate(x, y, i)) {
            edges[i] = 255;
            pending.extend((0..9).map(|n| (x + n % 3 - 1, y + n / 3 - 1)));
        }
    }
    edges
}

/// The region starts within an image. The first 30 cases have few levels, so that neighbours often tie.
fn check_image(memory: Memory, size: Size, case: usize) {
    let ((aperture, smooth, slope), offset) = (APERTURES[case % 5], [Point::new(0, 0), Point::new(5, 2)][case / 2 % 2]);
    let rule = [Border::Replicate, Border::Mirror, Border::Constant, Border::Wrap][case / 3 % 4];
    let whole = Size::new(size.width + offset.x * 2, size.height + offset.y * 2);
    let pixels = Vec::from_iter(
        noise::<u8>(case as u64, whole.width * whole.height)
            .iter()
            .map(|value| if case < 30 { value % 4 * 85 } else { *value }),
    );
    let pixel = |x: i64, y: i64| match (rule.index(x, whole.width), rule.index(y, whole.height)) {
        (Some(x), Some(y)) => i64::from(pixels[y * whole.width + x]),
        _ => 77,
    };
    let gradient = |i: usize| {
        let [left, top] =
            [i % size.width + offset.x, i / size.width + offset.y].map(|place| place as i64 - slope.len() as i64 / 2);
        let taps = (0..slope.len()).flat_map(|x| (0..slope.len()).map(move |y| (x, y)));
        taps.fold([0; 2], |[across, down], (x, y)| {
            let value = pixel(left + x as i64, top + y as i64);
            [across + slope[x] * smooth[y] * value, down + smooth[x] * slope[y] * value]
        })
    };
    let border = BorderFill { rule, value: [77.0; 4] };
    let mut settings = CannyThinSettings {
        aperture,
        norm: NORMS[case % 3],
        clears_frame: case % 2 == 1,
        border,
        ..Default::default()
    };
    let want = reference(&Vec::from_iter((0..size.width * size.height).map(gradient)), size, &mut settings);
    let src = upload::<u8, C1>(&pixels, whole, memory);
    for_each_setting(memory, || {
        let mut dst = upload::<u8, C1>(&vec![7; want.len()], size, memory);
        canny_thin(FilterSource::at(src.view(), offset).unwrap(), dst.view_mut(), Scratch::NONE, settings, STREAM)
            .unwrap();
        assert_same(&dst.view().to_vec(STREAM).unwrap(), &want, |_| format!("{size}, {settings:?}"));
    });
}

fn rust_only_thin_edges(memory: Memory) {
    for (width, height) in [(1, 1), (2, 35), (64, 3), (62, 30), (125, 61)] {
        (0..30).for_each(|case| check_image(memory, Size::new(width, height), case));
    }
}

fn large_images(memory: Memory) {
    check_image(memory, Size::new(1301, 900), 0);
    check_image(memory, Size::new(1301, 900), 45);
    check_image(memory, Size::new(700, 333), 7);
}

fn rust_only_given_gradients(memory: Memory) {
    fn check<T: CannyOfGradients + Scalar + Into<i64>>(memory: Memory, size: Size, case: usize) {
        let [x, y] = [1, 2].map(|seed| noise::<T>(seed, size.width * size.height));
        let gradients = Vec::from_iter(x.iter().zip(&y).map(|(&x, &y)| [x, y].map(|value| value.into() as f32 as i64)));
        let mut settings =
            CannyThinSettings { norm: NORMS[case % 3], clears_frame: case % 2 == 1, ..Default::default() };
        let (want, [x, y]) =
            (reference(&gradients, size, &mut settings), [x, y].map(|plane| upload(&plane, size, memory)));
        for_each_setting(memory, || {
            let mut dst = upload::<u8, C1>(&vec![7; want.len()], size, memory);
            canny_of_gradients(x.view(), y.view(), dst.view_mut(), Scratch::NONE, settings, STREAM).unwrap();
            assert_same(&dst.view().to_vec(STREAM).unwrap(), &want, |_| format!("{size}, {settings:?}"));
        });
    }
    for (width, height) in [(1, 1), (124, 60), (131, 67)] {
        for case in 0..6 {
            check::<i16>(memory, Size::new(width, height), case);
            check::<i32>(memory, Size::new(width, height), case);
        }
    }
}

fn limits_are_exact(memory: Memory) {
    let [x, y] = [7, 3].map(|value| upload::<i32, C1>(&[value], Size::new(1, 1), memory));
    let length = 58_f32.sqrt();
    for (high, want) in [(length, 0), (length.next_down(), 255), (-1.0, 255), (f32::INFINITY, 0)] {
        let (mut dst, settings) =
            (Image::new(x.size(), memory).unwrap(), CannyThinSettings { low: -1.0, high, ..Default::default() });
        canny_of_gradients(x.view(), y.view(), dst.view_mut(), Scratch::NONE, settings, STREAM).unwrap();
        assert_eq!(dst.view().to_vec(STREAM).unwrap(), [want], "{high}");
    }
}

fn refusals(memory: Memory) {
    let (x, mut dst) =
        (Image::<i16, C1>::new(Size::new(4, 4), memory).unwrap(), Image::new(Size::new(4, 3), memory).unwrap());
    let result = canny_of_gradients(x.view(), x.view(), dst.view_mut(), Scratch::NONE, Default::default(), STREAM);
    assert!(matches!(result, Err(Error::SizeMismatch(..))));
    let src = Image::<u8, C1>::new(dst.size(), memory).unwrap();
    for low in [201.0, f32::NAN] {
        let result = canny_thin(
            src.view(),
            dst.view_mut(),
            Scratch::NONE,
            CannyThinSettings { low, ..Default::default() },
            STREAM,
        );
        assert!(matches!(result, Err(Error::Setting { .. })));
    }
}
