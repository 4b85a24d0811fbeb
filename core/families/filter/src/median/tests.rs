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
    // A CPU's networks in registers and in memory, and its histograms with counts of both widths.
    let windows = [(3, 3), (5, 5), (7, 7), (6, 6), (3, 18), (13, 2), (17, 17)];
    each_scene(memory, &windows, false, &[format::<u8, C3>, format::<u16, C1>, format::<f32, C1>]);
    if memory == Memory::Host {
        each_scene(memory, &[(10, 10), (255, 257), (256, 256)], false, &[format::<u8, C1>, format::<u8, C3>]);
    }
    // Each number of words that the GPU keeps a window's bits in, full and just begun, and rows of several words.
    let windows = [(8, 4), (11, 3), (8, 8), (13, 5), (16, 8), (13, 10), (16, 16), (17, 19), (16, 32), (33, 2), (65, 3)];
    each_scene(memory, &windows, false, &[format::<u8, C1>, format::<u8, C3>, format::<i16, C4>, format::<f32, C1>]);
    each_large_scene(memory, &[(9, 9)], &[format::<u8, C1>]);
}
