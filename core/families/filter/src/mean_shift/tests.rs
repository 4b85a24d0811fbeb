use crate::testing::*;

on_each_device!(rust_only_windows_climb_to_their_means, flat_images_keep_their_level);

/// One pixel's colour and place.
fn reference(pixels: &[u8], size: Size, i: usize, settings: MeanShiftSettings) -> ([u8; 4], [i32; 2]) {
    let at = |x: i64, y: i64| {
        let pixel =
            y.clamp(0, size.height as i64 - 1) as usize * size.width + x.clamp(0, size.width as i64 - 1) as usize;
        [pixels[4 * pixel].into(), pixels[4 * pixel + 1].into(), pixels[4 * pixel + 2].into(), x, y]
    };
    let apart = |a: [i64; 5], b: [i64; 5]| (0..3).map(|c| (a[c] - b[c]).pow(2)).sum::<i64>();
    let (mut own, around) = (at((i % size.width) as i64, (i / size.width) as i64), settings.radius as i64);
    for _ in 0..settings.iterations {
        let window = (-around..=around).flat_map(|y| (-around..=around).map(move |x| at(own[3] + x, own[4] + y)));
        let similar: Vec<_> =
            window.filter(|other| apart(*other, own) <= i64::from(settings.value_radius).pow(2)).collect();
        if similar.is_empty() {
            break;
        }
        let next = std::array::from_fn(|k| {
            let mean = similar.iter().map(|other| other[k]).sum::<i64>() as f64 / similar.len() as f64;
            (if settings.truncates { mean } else { (mean + 0.5).floor() }) as i64
        });
        let moved = (next[3] - own[3]).abs() + (next[4] - own[4]).abs();
        let rests = moved == 0 || moved + apart(next, own) <= settings.tolerance.into();
        own = next;
        if rests {
            break;
        }
    }
    ([own[0] as u8, own[1] as u8, own[2] as u8, pixels[4 * i + 3]], [own[3] as i32, own[4] as i32])
}

fn rust_only_windows_climb_to_their_means(memory: Memory) {
    for (width, height, radius, value_radius) in [
        (1, 1, 3, 9),
        (37, 11, 0, 50),
        (261, 7, 2, 120),
        (19, 23, 8, 90),
        (9, 5, 20, 1),
        (3, 2, 130, 1000),
        (2, 1, 511, 150),
    ] {
        let (size, pixels) = (Size::new(width, height), noise::<u8>(4, 4 * width * height));
        for truncates in [false, true] {
            let settings = MeanShiftSettings { radius, value_radius, iterations: 3, tolerance: 2, truncates };
            let (colours, spots): (Vec<_>, Vec<_>) =
                (0..width * height).map(|i| reference(&pixels, size, i, settings)).unzip();
            for_each_setting(memory, || {
                let (src, mut dst) = (upload::<u8, C4>(&pixels, size, memory), Image::new(size, memory).unwrap());
                let mut places = Image::new(size, memory).unwrap();
                mean_shift(src.view(), dst.view_mut(), Some(places.view_mut()), settings, STREAM).unwrap();
                assert_same(&dst.view().to_vec(STREAM).unwrap(), colours.as_flattened(), |_| format!("{settings:?}"));
                assert_same(&places.view().to_vec(STREAM).unwrap(), spots.as_flattened(), |_| format!("{settings:?}"));
            });
        }
    }
}

/// A product with the count's reciprocal would lose a level for some counts.
fn flat_images_keep_their_level(memory: Memory) {
    let (size, pixels) = (Size::new(2, 2), [255, 100, 1, 7].repeat(4));
    let (src, mut dst) = (upload::<u8, C4>(&pixels, size, memory), Image::new(size, memory).unwrap());
    for radius in 0..40 {
        let settings = MeanShiftSettings { radius, truncates: true, ..Default::default() };
        mean_shift(src.view(), dst.view_mut(), None, settings, STREAM).unwrap();
        assert_same(&dst.view().to_vec(STREAM).unwrap(), &pixels, |_| format!("radius {radius}"));
    }
}
