//! Extremes, medians and morphology.

use oxpp_core::ops::*;

use super::*;

on_each_device!(extremes, masks, gray_masks, two_steps, medians, extremes_pass_over_nan);

fn largest(values: impl Iterator<Item = f64>, sign: f64) -> f64 {
    sign * values.map(|value| sign * value).reduce(f64::max).unwrap_or(f32::MIN.into())
}

fn extremes(memory: Memory) {
    fn format<T: Extremes, L: Layout>(memory: Memory, scene: &Scene) {
        for (filter, sign) in
            [(filter_max::<T, L> as fn(Bordered<'_, T, L>, ViewMut<'_, T, L>, _, _) -> _, 1.0), (filter_min, -1.0)]
        {
            let run: Run<'_, T, L, T, L> = &|src, dst, _| filter(src, dst, scene.window(), STREAM);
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
}

/// A third of its entries are zero, unless it is full. The first never is.
fn mask_of(scene: &Scene, full: bool) -> Vec<u8> {
    (0..scene.area()).map(|i| if full || i == 0 { 7 } else { (random(2, i) % 3) as u8 }).collect()
}

fn under<'a>(scene: &Scene, mask: &'a [u8]) -> impl Iterator<Item = (isize, isize)> + use<'a> {
    scene.places().zip(mask).filter(|(_, entry)| **entry != 0).map(|(place, _)| place)
}

fn masks(memory: Memory) {
    fn format<T: Extremes, L: Layout>(memory: Memory, scene: &Scene) {
        for (full, sign) in [(false, 1.0), (false, -1.0), (true, -1.0)] {
            let mask = mask_of(scene, full);
            let filter = if sign > 0.0 { dilate } else { erode };
            let run: Run<'_, T, L, T, L> =
                &|src, dst, memory| filter(src, dst, Mask::new(table(&mask, memory).view(), scene.window())?, STREAM);
            check(memory, scene, run, 0.0, &|spot| largest(under(scene, &mask).map(|place| spot.at(place)), sign));
        }
    }
    each_scene(
        memory,
        &WINDOWS[..22],
        false,
        &[format::<u8, C1>, format::<f32, C3>, format::<u16, AC4>, format::<u8, C3>, format::<i16, C1>],
    );
}

fn gray_masks(memory: Memory) {
    fn format<T: GrayMorphology<K>, K: Scalar>(memory: Memory, scene: &Scene) {
        let mask: Vec<K> = noise::<i8>(2, scene.area()).iter().map(|entry| entry.cast()).collect();
        for sign in [1.0, -1.0] {
            let filter = if sign > 0.0 { gray_dilate } else { gray_erode };
            let run: Run<'_, T, C1, T, C1> =
                &|src, dst, memory| filter(src, dst, Mask::new(table(&mask, memory).view(), scene.window())?, STREAM);
            check(memory, scene, run, 0.0, &|spot| {
                largest(scene.places().zip(&mask).map(|(place, entry)| spot.at(place) + entry.cast::<f64>()), sign)
            });
        }
    }
    each_scene(memory, &WINDOWS[..9], false, &[format::<u8, i32>, format::<f32, f32>]);
}

fn two_steps(memory: Memory) {
    fn format<T: Extremes + Sub, L: Layout>(memory: Memory, scene: &Scene) {
        let mask = mask_of(scene, false);
        let once = |spot: Spot<'_>, sign| largest(under(scene, &mask).map(|place| spot.at(place)), sign);
        let twice = |spot: Spot<'_>, sign: f64| {
            // The image that the second step sees: all of it, unless there is only the region to go by.
            let Rect { origin, size } = match scene.border {
                None => scene.roi,
                _ => Rect { size: scene.image, ..Rect::default() },
            };
            let place = |at: isize, first: usize, size| {
                stand_in(spot.picture.border, at - first as isize, size).map(|at| (at + first) as isize)
            };
            let first_step =
                |(x, y)| match place(spot.x + x, origin.x, size.width).zip(place(spot.y + y, origin.y, size.height)) {
                    Some((x, y)) => once(Spot { x, y, ..spot }, -sign),
                    None => spot.picture.outside[spot.channel],
                };
            largest(under(scene, &mask).map(first_step), sign)
        };
        for kind in [Morph::Open, Morph::Close, Morph::TopHat, Morph::BlackHat, Morph::Gradient] {
            let run: Run<'_, T, L, T, L> = &|src, dst, memory| {
                let bytes = if scene.tight { 1 } else { morph_scratch_bytes::<T, L>(scene.roi.size) };
                let (mut scratch, table) = (Image::new(Size::new(bytes, 1), memory)?, table(&mask, memory));
                morph(src, dst, scratch.view_mut().into(), kind, Mask::new(table.view(), scene.window())?, STREAM)
            };
            check(memory, scene, run, 0.0, &|spot| match kind {
                Morph::Open => twice(spot, 1.0),
                Morph::Close => twice(spot, -1.0),
                Morph::TopHat => spot.at((0, 0)) - twice(spot, 1.0),
                Morph::BlackHat => twice(spot, -1.0) - spot.at((0, 0)),
                Morph::Gradient => once(spot, 1.0) - once(spot, -1.0),
            });
        }
    }
    each_scene(
        memory,
        &[(1, 1), (3, 3), (2, 4), (5, 3), (9, 8), (40, 3)],
        false,
        &[format::<u8, C3>, format::<i16, C1>, format::<f32, C1>],
    );
}

fn medians(memory: Memory) {
    fn format<T: Median, L: Layout>(memory: Memory, scene: &Scene) {
        check::<T, L, T, L>(
            memory,
            scene,
            &|src, dst, _| filter_median(src, dst, scene.window(), STREAM),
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

fn extremes_pass_over_nan(memory: Memory) {
    let row: Vec<f32> = (0..200).map(|i| [f32::NAN, -0.0, 0.0, -f32::NAN, -1.0][i % 5]).collect();
    let size = Size::new(row.len(), 1);
    let (src, mut dst) = (upload::<f32, C1>(&row, size, memory), Image::<f32, C1>::new(size, memory).unwrap());
    for width in [5, 40] {
        for_each_setting(memory, || {
            let from = Bordered::new(src.view(), Point::default(), Border::Wrap).unwrap();
            filter_max(from, dst.view_mut(), Window::centred(Size::new(width, 1)).unwrap(), STREAM).unwrap();
            assert_same(&dst.view().to_vec(STREAM).unwrap(), &[0.0; 200], |_| format!("width {width}"));
        });
    }
}
