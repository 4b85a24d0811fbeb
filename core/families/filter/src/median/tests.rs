use crate::testing::*;

on_each_device!(medians);

fn medians(memory: Memory) {
    fn format<T: Median, L: Layout>(memory: Memory, scene: &Scene) {
        check::<T, L, T, L>(
            memory,
            scene,
            &|src, dst, _| filter_median(src, dst, scene.plain(), STREAM),
            0.0,
            &|spot| {
                let mut values: Vec<_> = scene.places().map(|place| spot.at(place)).collect();
                values.sort_unstable_by(f64::total_cmp);
                let [a, b] = [values.len() - 1, values.len()].map(|count| values[count / 2]);
                let halves = (a / 2.0).trunc() + (b / 2.0).trunc() + ((a % 2.0 + b % 2.0) / 2.0).trunc();
                if T::INTEGER { halves } else { (a + b) / 2.0 }
            },
        );
    }
    each_scene(
        memory,
        &WINDOWS[..23],
        false,
        &[format::<u8, C1>, format::<f32, C3>, format::<u16, AC4>, format::<u8, AC4>, format::<i16, C1>],
    );
}
