use std::num::NonZeroI32;

use crate::testing::*;

on_each_device!(integer_taps, products_of_taps, rust_only_small_integer_taps, rust_only_large_integer_taps, float_taps);

fn integer_formats<const HOST_TAPS: bool>() -> [fn(Memory, &Scene); 5] {
    fn format<S: Convolve<D, i32>, D: Scalar, L: Layout>(memory: Memory, scene: &Scene, host_taps: bool) {
        // Sums of every width, and divisors of either sign.
        for (unit, divisor) in [(1, 1), (1, 23), (1, -1), (-1, -2), (-40, -97), (1 << 20, 3 << 19)] {
            let divisor = if divisor == 1 { 1 } else { divisor * scene.area().min(1000) as i32 };
            let taps: Vec<_> = (0..scene.area()).map(|i| unit * (random(1, i) % 9) as i32 - 2 * unit).collect();
            let run: Run<'_, S, L, D, L> = &|src, dst, memory| {
                let table = table(&taps, if host_taps { Memory::Host } else { memory });
                convolve(
                    src,
                    dst,
                    Taps2d::new(table.view(), scene.window())?.divided_by(NonZeroI32::new(divisor).unwrap()),
                    scene.convolving(),
                    STREAM,
                )
            };
            check(memory, scene, run, 0.0, &|spot| {
                weighed(scene, spot, taps.iter().map(|tap| f64::from(*tap))) / f64::from(divisor)
            });
        }
    }
    [
        |memory, scene| format::<u8, u8, C3>(memory, scene, HOST_TAPS),
        |memory, scene| format::<u16, u16, C1>(memory, scene, HOST_TAPS),
        |memory, scene| format::<i16, i16, AC4>(memory, scene, HOST_TAPS),
        |memory, scene| format::<u8, i16, C1>(memory, scene, HOST_TAPS),
        |memory, scene| format::<i8, i16, C1>(memory, scene, HOST_TAPS),
    ]
}

fn rust_only_large_integer_taps(memory: Memory) {
    each_scene(memory, &[(27, 29)], false, &integer_formats::<false>());
}

/// Taps on the host are packed for the GPU if they are small enough.
fn rust_only_small_integer_taps(memory: Memory) {
    let formats = [integer_formats::<false>(), integer_formats::<true>()];
    for (format, window) in
        formats.as_flattened().iter().flat_map(|format| [(3, 3), (5, 5), (4, 2)].map(|window| (format, window)))
    {
        format(memory, &scenes_of(window, false).nth(window.0).unwrap());
    }
}

fn integer_taps(memory: Memory) {
    let formats = integer_formats::<false>();
    each_scene_both_ways(memory, &WINDOWS[..20], false, &formats);
    each_scene_both_ways(memory, &[(5, 1), (4, 1), (1, 3), (3, 2)], false, &formats);
    each_large_scene(memory, &[(3, 3)], &formats[..4]);
    // Only large images of bytes go to the tensor cores. These windows take one matrix, several, and several tiles.
    each_large_scene(memory, &[(5, 5), (70, 2), (2, 19)], &formats[3..]);
    each_large_scene(memory, &[(5, 4)], &formats[..1]);
}

/// Columns whose weights take only additions, under divisors that take a shift, a product or a whole division.
fn products_of_taps(memory: Memory) {
    fn format<D: Scalar, L: Layout>(memory: Memory, scene: &Scene)
    where
        u8: Convolve<D, i32>,
    {
        let lines: [&[i32]; 3] = match scene.window.width {
            3 => [&[1, 1, 1], &[1, 2, 1], &[1, 0, -1]],
            _ => [&[1, 1, 1, 1, 1], &[1, 4, 6, 4, 1], &[1, 2, 0, -2, -1]],
        };
        for (down, across) in lines.into_iter().flat_map(|down| [lines[0], lines[2]].map(|across| (down, across))) {
            let taps: Vec<_> = down.iter().flat_map(|a| across.iter().map(move |b| a * b)).collect();
            for divisor in [1, 16, 9, 85] {
                let run: Run<'_, u8, L, D, L> = &|src, dst, memory| {
                    let table = table(&taps, memory);
                    let taps = Taps2d::new(table.view(), scene.window())?.divided_by(NonZeroI32::new(divisor).unwrap());
                    convolve(src, dst, taps, scene.convolving(), STREAM)
                };
                check(memory, scene, run, 0.0, &|spot| {
                    weighed(scene, spot, taps.iter().map(|tap| f64::from(*tap))) / f64::from(divisor)
                });
            }
        }
    }
    each_scene_both_ways(memory, &[(3, 3), (5, 5)], false, &[format::<u8, C1>, format::<i16, C1>, format::<u8, C3>]);
}

fn float_taps(memory: Memory) {
    fn format<S: Convolve<D, K>, D: Scalar, K: Scalar, L: Layout>(memory: Memory, scene: &Scene) {
        let taps: Vec<K> =
            noise::<f32>(1, scene.area()).iter().map(|x| ((x + 150.0) / 150.0 / scene.area() as f32).cast()).collect();
        let run: Run<'_, S, L, D, L> = &|src, dst, memory| {
            convolve(src, dst, Taps2d::new(table(&taps, memory).view(), scene.window())?, scene.convolving(), STREAM)
        };
        check(memory, scene, run, rounding::<D>(), &|spot| weighed(scene, spot, taps.iter().map(|tap| tap.cast())));
    }
    let formats = [
        format::<f32, f32, f32, C1>,
        format::<u8, u8, f32, AC4>,
        format::<i8, i8, f32, C2>,
        format::<f16, f16, f32, C3>,
        format::<i32, i32, f32, C1>,
        format::<f64, f64, f64, C1>,
        format::<u8, i16, f32, AC4>,
    ];
    each_scene_both_ways(memory, &WINDOWS[..22], false, &formats);
    each_large_scene(memory, &[(3, 3), (7, 7)], &formats[..2]);
    each_scene(memory, &[(3, 3), (5, 5)], false, &[format::<f32, f32, f32, C1>, format::<f32, f32, f32, AC4>]);
    // Its output is stored past a CPU's caches.
    each_large_scene(memory, &[(3, 3)], &[format::<f32, f32, f32, C3>]);
}
