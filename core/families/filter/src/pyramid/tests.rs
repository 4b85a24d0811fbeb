use crate::testing::*;

on_each_device!(pyramids_rust_only);

fn pyramids_rust_only(memory: Memory) {
    fn format<T: Pyramid, L: Layout>(memory: Memory, scene: &Scene) {
        const TAPS: [f32; 5] = [0.1, 0.15, 0.4, 0.3, 0.05];
        if scene.border.is_none() {
            return;
        }
        let origin = [scene.roi.origin.x, scene.roi.origin.y].map(|at| at as isize);
        let check_layer = |taps: &[f32], (rate, enlarges), terms: &dyn Fn(isize) -> Vec<(isize, f64)>| {
            let settings = PyramidSettings { rate, enlarges, border: scene.border(), truncates: scene.truncates };
            let run: Run<'_, T, L, T, L> =
                &|src, dst, memory| pyramid_layer(src, dst, table(taps, memory).view(), settings, STREAM);
            check(memory, scene, run, rounding::<T>(), &|Spot { picture, x, y, channel }| {
                let across = terms(x - origin[0]);
                let line = |j| {
                    across.iter().map(|(i, tap)| tap * picture.at(origin[0] + i, origin[1] + j, channel)).sum::<f64>()
                };
                terms(y - origin[1]).into_iter().map(|(j, tap)| tap * line(j)).sum()
            });
        };
        let many: Vec<f32> = (1..=29).map(|i| i as f32 / 435.0).collect();
        for (taps, rate) in
            [(&TAPS[..], 2.0), (&TAPS, 1.25), (&many[..3], 2.75), (&many[..11], 1.5), (&many[..13], 7.5), (&many, 3.0)]
        {
            check_layer(taps, (rate, false), &|x| {
                let at = x as f64 * f64::from(rate);
                let taps = (-(taps.len() as isize / 2)..).zip(taps.iter().copied().map(f64::from));
                taps.flat_map(|(i, tap)| {
                    [(at as isize + i, tap * (1.0 - at.fract())), (at as isize + i + 1, tap * at.fract())]
                })
                .collect()
            });
        }
        // Zeros between the pixels, the filter, and a gain for each phase.
        for (taps, rate) in [(&TAPS[..], 2), (&TAPS, 3), (&many, 4)] {
            check_layer(taps, (rate as f32, true), &|x| {
                let places = (x - taps.len() as isize / 2..).zip(taps.iter().copied().map(f64::from));
                let terms: Vec<_> = places.filter(|(place, _)| place % rate == 0).collect();
                terms
                    .iter()
                    .map(|(place, tap)| (place / rate, tap / terms.iter().map(|term| term.1).sum::<f64>()))
                    .collect()
            });
        }
        // One tap reaches no other pixel, so it is spread into a line.
        check_layer(&[1.0], (2.5, true), &|x| {
            let at = x as f64 / 2.5;
            vec![(at as isize, 1.0 - at.fract()), (at as isize + 1, at.fract())]
        });
    }
    // The CPU's tasks are lower than this.
    let (size, scene) = (Size::new(21, 600), scenes_of((5, 5), true).next().unwrap());
    format::<u8, C1>(memory, &Scene { image: size, roi: Rect { size, ..Rect::default() }, ..scene });
    each_scene_both_ways(memory, &[(5, 5); 3], true, &[format::<u8, C3>, format::<u16, AC4>, format::<f32, C1>]);
}
