use crate::testing::*;

on_each_device!(matches_the_definition, keeps_digits_and_odd_values, refuses_bad_settings);

fn profile(
    image: &Sample<f32, C1>,
    count: usize,
    settings: RadialProfileSettings,
    memory: Memory,
) -> Vec<(i32, f32, f32)> {
    let (mut means, mut deviations) = (Vec::new(), Vec::new());
    let counts = results(count, memory, |counts| {
        means = results(count, memory, |means| {
            deviations = results(count, memory, |deviations| {
                radial_profile(image.view(), counts, means, deviations, settings, STREAM).unwrap();
            });
        });
    });
    (0..count).map(|ring| (counts[ring], means[ring], deviations[ring])).collect()
}

fn matches_the_definition(memory: Memory) {
    let shapes = [
        ([0.0, 0.0], 1.0, 0.0),
        ([200.3, 80.7], 1.0, 0.0),
        ([3.1, 1.2], 1.53, 0.47),
        ([-40.2, 300.1], 0.61, -2.09),
        ([1.3, 2100.4], 40.0, 0.01),
        ([33_000.3, 0.2], 900.0, 1.57),
    ];
    for (size, (centre, stretch, angle)) in SIZES.into_iter().flat_map(|size| shapes.map(|shape| (size, shape))) {
        let (values, count) = (noise::<u8>(3, size.width * size.height).into_iter().map(f32::from).collect(), 301);
        let (image, settings) = (Sample::new(values, size, memory), RadialProfileSettings { centre, stretch, angle });
        // A ring is doubtful if a pixel lies on one of its edges, as far as an `f32` can tell.
        let (mut rings, mut doubtful) = (vec![Vec::new(); count], vec![false; count + 1]);
        let (sin, cos) = f64::from(angle).sin_cos();
        for (i, &value) in image.elements.iter().enumerate() {
            let [dx, dy] =
                [(i % size.width, 0), (i / size.width, 1)].map(|(at, axis)| at as f64 - f64::from(centre[axis]));
            let distance = ((dx * sin - dy * cos) / f64::from(stretch)).hypot(dx * cos + dy * sin);
            if let Some(ring) = rings.get_mut(distance as usize) {
                ring.push(f64::from(value));
            }
            if distance < count as f64
                && stretch + centre[0].fract() != 1.0
                && (distance - distance.round()).abs() < 3e-7 * distance
            {
                doubtful[distance.round() as usize - 1..][..2].fill(true);
            }
        }
        assert!(doubtful.iter().filter(|&&doubtful| doubtful).count() < count / 5);
        for_each_setting(memory, || {
            for (ring, (pixels, mean, deviation)) in profile(&image, count, settings, memory).into_iter().enumerate() {
                let (values, got) = (&rings[ring], [f64::from(pixels), mean.into(), deviation.into()]);
                if !doubtful[ring] {
                    let want = [values.len() as f64, mean_of(values), covariance(values, values).sqrt()];
                    assert_close(&got, &want, 1e-7, (size, settings, ring));
                }
            }
        });
    }
}

fn keeps_digits_and_odd_values(memory: Memory) {
    let rings = |values: [f32; 7]| {
        let image = Sample::new(values.to_vec(), Size::new(7, 1), memory);
        profile(&image, 5, RadialProfileSettings { centre: [3.0, 0.0], ..Default::default() }, memory)
    };
    let (bright, huge) = (16_000_000.0, 2.0_f32.powi(126));
    assert_eq!(
        rings([-huge, bright + 1.0, 1e-30, 5.0, 1e-30, bright + 3.0, huge]),
        [(1, 5.0, 0.0), (2, 1e-30, 0.0), (2, bright + 2.0, 1.0), (2, 0.0, huge), (0, 0.0, 0.0)]
    );
    let odd = rings([1.0, f32::INFINITY, f32::NAN, 5.0, 1.0, 1.0, 3.0]);
    assert!(odd[1].1.is_nan() && odd[1].2.is_nan() && odd[2].1 == f32::INFINITY && odd[3] == (2, 2.0, 1.0), "{odd:?}");
}

fn refuses_bad_settings(memory: Memory) {
    let image = Sample::<f32, C1>::noise(1, SIZES[1], memory);
    let mut counts = upload::<i32, C1>(&[0; 2], Size::new(2, 1), memory);
    let [mut means, mut deviations] = [0; 2].map(|_| upload::<f32, C1>(&[0.0; 2], Size::new(2, 1), memory));
    for (centre, stretch, angle) in [(f32::NAN, 1.0, 0.0), (0.0, 0.0, 0.0), (0.0, 1e7, 0.0), (0.0, 1.0, f32::INFINITY)]
    {
        let settings = RadialProfileSettings { centre: [0.0, centre], stretch, angle };
        let result =
            radial_profile(image.view(), counts.view_mut(), means.view_mut(), deviations.view_mut(), settings, STREAM);
        assert!(matches!(result, Err(Error::Setting { .. })));
    }
}
