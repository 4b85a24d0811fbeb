use crate::testing::*;

on_each_device!(extremes, masks, extremes_pass_over_nan);

fn extremes(memory: Memory) {
    fn format<T: Extremes, L: Layout>(memory: Memory, scene: &Scene) {
        for sign in [1.0, -1.0] {
            let run: Run<'_, T, L, T, L> = &|src, dst, _| {
                if sign > 0.0 {
                    filter_max(src, dst, scene.plain(), STREAM)
                } else {
                    filter_min(src, dst, scene.plain(), STREAM)
                }
            };
            check(memory, scene, run, 0.0, &|spot| largest(scene.places().map(|place| spot.at(place)), sign));
        }
    }
    let formats = [
        format::<u8, C1>,
        format::<f32, C3>,
        format::<u16, AC4>,
        format::<u8, C3>,
        format::<i16, C1>,
        format::<f64, C1>,
        format::<u8, AC4>,
    ];
    each_scene(memory, &WINDOWS, false, &formats);
    // The CPU's way with a small square depends on a pixel's bytes.
    for format in formats.into_iter().chain([format::<u8, C2>, format::<f32, C1>, format::<u16, C3>]) {
        each_scene(memory, &[(3, 3), (5, 5)], false, &[format]);
    }
}

/// Its rows are runs of many lengths, and start at many columns.
fn wedge(Size { width, height }: Size) -> Vec<u8> {
    let run = |row: usize| row * width / height / 2..width - row * width / height / 3;
    (0..height).flat_map(|row| (0..width).map(move |column| u8::from(run(row).contains(&column)))).collect()
}

fn masks(memory: Memory) {
    fn format<T: Extremes, L: Layout>(memory: Memory, scene: &Scene) {
        let [random, full] = [false, true].map(|full| mask_of(scene, full));
        let shaped = [(wedge(scene.window), 1.0), (ellipse(scene.window), 1.0)];
        for (mask, sign) in [(random.clone(), 1.0), (random, -1.0), (full, -1.0)].into_iter().chain(shaped) {
            let settings = MorphologySettings { border: scene.border() };
            let run: Run<'_, T, L, T, L> = &|src, dst, memory| {
                let table = table(&mask, memory);
                let mask = Mask::new(table.view(), scene.window())?;
                if sign > 0.0 {
                    dilate(src, dst, mask, settings, STREAM)
                } else {
                    erode(src, dst, mask, settings, STREAM)
                }
            };
            check(memory, scene, run, 0.0, &|spot| largest(under(scene, &mask).map(|place| spot.at(place)), sign));
        }
    }
    each_scene(
        memory,
        &WINDOWS[..22],
        false,
        &[format::<u8, C1>, format::<f32, C3>, format::<u16, AC4>, format::<u8, C3>, format::<i16, C1>],
    );
    each_scene(memory, &[(3, 3), (5, 5)], true, &[format::<u8, C3>, format::<i16, AC4>, format::<f64, C1>]);
    each_large_scene(memory, &[(7, 5), (9, 21)], &[format::<u8, C1>, format::<i16, C1>]);
}

/// Of any two of its columns, one has all the other's rows.
fn ellipse(Size { width, height }: Size) -> Vec<u8> {
    let squared = |i: usize, side: usize| ((2 * i + 1) as f64 / side as f64 - 1.0).powi(2);
    (0..width * height).map(|i| u8::from(squared(i % width, width) + squared(i / width, height) <= 1.0)).collect()
}

fn extremes_pass_over_nan(memory: Memory) {
    let row: Vec<f32> = (0..200).map(|i| [f32::NAN, -0.0, 0.0, -f32::NAN, -1.0][i % 5]).collect();
    let size = Size::new(row.len(), 1);
    let (src, mut dst) = (upload::<f32, C1>(&row, size, memory), Image::<f32, C1>::new(size, memory).unwrap());
    for width in [5, 40] {
        for_each_setting(memory, || {
            let settings =
                WindowSettings { window: Window::centred(Size::new(width, 1)).unwrap(), border: BorderFill::WRAP };
            filter_max(src.view(), dst.view_mut(), settings, STREAM).unwrap();
            assert_same(&dst.view().to_vec(STREAM).unwrap(), &[0.0; 200], |_| format!("width {width}"));
        });
    }
}
