use crate::testing::*;

on_each_device!(means, crops_keep_their_float_sums);

fn means(memory: Memory) {
    fn mean<T: FilterBox, L: Layout>(memory: Memory, scene: &Scene) {
        let tolerance = if T::INTEGER { 0.0 } else { rounding::<T>() };
        let settings = BoxSettings { window: scene.window(), border: scene.border(), truncates: scene.truncates };
        let run: Run<'_, T, L, T, L> = &|src, dst, _| filter_box(src, dst, settings, STREAM);
        check(memory, scene, run, tolerance, &|spot| total(scene, spot) / scene.area() as f64);
    }
    fn sum<T: SumWindow, L: Layout>(memory: Memory, scene: &Scene) {
        let run: Run<'_, T, L, f32, L> = &|src, dst, _| sum_window(src, dst, scene.plain(), STREAM);
        check(memory, scene, run, 0.0, &|spot| total(scene, spot));
    }
    let formats = [
        mean::<u8, C1>,
        mean::<f32, C3>,
        mean::<u16, AC4>,
        mean::<u8, C3>,
        mean::<i16, C1>,
        mean::<f64, C1>,
        mean::<u8, AC4>,
    ];
    each_scene_both_ways(memory, &WINDOWS, false, &formats);
    each_scene(memory, &WINDOWS[..13], false, &[sum::<u8, C3>, sum::<u16, C1>, sum::<i16, C4>]);
    each_scene_both_ways(
        memory,
        &[(2, 2), (4, 4), (2, 3), (6, 7), (2, 1), (4, 1)],
        false,
        &[mean::<i16, C1>, mean::<u16, C3>],
    );
    each_scene(memory, &[(3, 3), (5, 5)], false, &[mean::<f32, C1>, mean::<u8, C3>]);
    each_large_scene(memory, &[(5, 4)], &[mean::<u8, AC4>, mean::<f32, C3>, mean::<i16, C1>, sum::<u8, C3>]);
}

fn crops_keep_their_float_sums(memory: Memory) {
    let (size, roi) = (Size::new(300, 90), Rect::new(37, 21, 200, 50));
    let src = upload::<f32, C1>(&noise(1, size.width * size.height), size, memory);
    let mean = |origin, size| {
        let mut dst = Image::<f32, C1>::new(size, memory).unwrap();
        let from = FilterSource::at(src.view(), origin).unwrap();
        let window = Window::centred(Size::new(31, 45)).unwrap();
        filter_box(from, dst.view_mut(), BoxSettings { window, border: BorderFill::MIRROR, truncates: false }, STREAM)
            .unwrap();
        dst
    };
    let whole = mean(Point::default(), size).view().roi(roi).unwrap().to_vec(STREAM).unwrap();
    assert_same(&mean(roi.origin, roi.size).view().to_vec(STREAM).unwrap(), &whole, |_| "a crop".into());
}
