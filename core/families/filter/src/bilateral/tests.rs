use crate::testing::*;

on_each_device!(means_keep_edges, flat_bytes_keep_their_level);

fn format<T: FilterBilateral, L: Layout>(memory: Memory, scene: &Scene) {
    let (reach, value_variance) = (scene.window.width / 2, if size_of::<T>() == 2 { 4e8 } else { 3000.0 });
    let step = if reach > 3 && reach % 3 == 0 { 3 } else { 1 };
    let settings = BilateralSettings {
        radius: reach / step,
        step,
        value_variance,
        distance_variance: 9.0,
        border: scene.border(),
        truncates: scene.truncates,
    };
    check::<T, L, T, L>(
        memory,
        scene,
        &|src, dst, _| filter_bilateral(src, dst, settings, STREAM),
        rounding::<T>(),
        &|spot| {
            weighed_mean(scene.places().filter(|(x, y)| x % step as isize == 0 && y % step as isize == 0).map(
                |(x, y)| {
                    let value = spot.at((x, y));
                    (
                        value,
                        bell((value - spot.at((0, 0))).powi(2), value_variance.into())
                            * bell((x * x + y * y) as f64, 9.0),
                    )
                },
            ))
        },
    );
}

fn means_keep_edges(memory: Memory) {
    each_scene_both_ways(
        memory,
        &[(3, 3), (5, 5), (7, 7), (9, 9), (11, 11), (13, 13), (19, 19)],
        true,
        &[format::<u8, C3>, format::<u16, C1>, format::<f32, C3>, format::<u8, AC4>, format::<u8, C1>],
    );
}

/// Every weight is then as large as it can be, and so are the sums at the highest level.
fn flat_bytes_keep_their_level(memory: Memory) {
    let row: Vec<u8> = (0..=u8::MAX).flat_map(|level| [level; 11]).collect();
    let size = Size::new(row.len(), 1);
    let (src, mut dst) = (upload::<u8, C1>(&row, size, memory), Image::<u8, C1>::new(size, memory).unwrap());
    for (radius, truncates) in (1..=5).flat_map(|radius| [(radius, true), (radius, false)]) {
        let settings = BilateralSettings { radius, distance_variance: f32::MAX, truncates, ..Default::default() };
        for_each_setting(memory, || {
            filter_bilateral(src.view(), dst.view_mut(), settings, STREAM).unwrap();
            let middles: Vec<_> = dst.view().to_vec(STREAM).unwrap().into_iter().skip(5).step_by(11).collect();
            assert_same(&middles, &Vec::from_iter(0..=u8::MAX), |_| format!("radius {radius}"));
        });
    }
}
