use crate::testing::*;

on_each_device!(rust_only_responses_are_those_of_the_summed_gradients);

const GRADIENTS: [(CornerGradient, &[f64], &[f64]); 5] = [
    (CornerGradient::Sobel, &[1.0, 2.0, 1.0], &[-1.0, 0.0, 1.0]),
    (CornerGradient::Sobel5x5, &[1.0, 4.0, 6.0, 4.0, 1.0], &[-1.0, -2.0, 0.0, 2.0, 1.0]),
    (CornerGradient::Sobel7x7, &[1.0, 6.0, 15.0, 20.0, 15.0, 6.0, 1.0], &[-1.0, -4.0, -5.0, 0.0, 5.0, 4.0, 1.0]),
    (CornerGradient::Scharr, &[3.0, 10.0, 3.0], &[-1.0, 0.0, 1.0]),
    (CornerGradient::Difference, &[0.0, 1.0, 0.0], &[-1.0, 0.0, 1.0]),
];

/// Both images are ROIs, and the output's margin must keep its value.
fn responses<T: CornerResponse>(
    memory: Memory,
    pixels: &[T],
    size: Size,
    settings: CornerResponseSettings,
) -> Vec<f32> {
    let (outer, roi) = (Size::new(size.width + 2, size.height + 2), Rect { origin: Point::new(1, 1), size });
    let mut src = upload::<T, C1>(&noise(1, outer.width * outer.height), outer, memory);
    src.view_mut().roi(roi).unwrap().copy_from(View::from_slice(pixels, size).unwrap(), STREAM).unwrap();
    let mut dst = upload::<f32, C1>(&vec![0.3; outer.width * outer.height], outer, memory);
    corner_response(src.view().roi(roi).unwrap(), dst.view_mut().roi(roi).unwrap(), settings, STREAM).unwrap();
    let untouched = dst.view().to_vec(STREAM).unwrap().iter().filter(|&&value| value == 0.3).count();
    assert_eq!(untouched, outer.width * outer.height - pixels.len());
    dst.view().roi(roi).unwrap().to_vec(STREAM).unwrap()
}

fn compare<T: CornerResponse>(memory: Memory, size: Size, block: u32, turn: usize) {
    let (gradient, smoothing, slope) = GRADIENTS[turn % 5];
    let border = [Border::Replicate, Border::Mirror, Border::Reflect][turn % 3];
    let measure = [CornerMeasure::LeastEigenvalue, CornerMeasure::Harris][turn / 3 % 2];
    let settings = CornerResponseSettings { measure, gradient, block, scale: 0.125, k: 0.0625, border };
    let pixels = noise::<T>(2, size.width * size.height);
    let (got, context) = (responses(Memory::Host, &pixels, size, settings), |i| format!("{i} of {size}, {settings:?}"));
    for_each_setting(memory, || assert_same(&responses(memory, &pixels, size, settings), &got, context));

    let around = |i: usize, side: usize| {
        let inside = move |at: usize, size| stand_in(border.into(), at as isize - side as isize / 2, size).unwrap();
        let index =
            move |x, y| inside(i / size.width + y, size.height) * size.width + inside(i % size.width + x, size.width);
        (0..side * side).map(move |k| (k % side, k / side, index(k % side, k / side)))
    };
    let weighed = |i, across: &[f64], down: &[f64]| -> f64 {
        around(i, across.len()).map(|(x, y, at)| across[x] * down[y] * pixels[at].cast::<f64>() / 8.0).sum()
    };
    let gradients =
        Vec::from_iter((0..pixels.len()).map(|i| [weighed(i, slope, smoothing), weighed(i, smoothing, slope)]));
    for i in (0..pixels.len()).step_by(1 + block as usize / 10) {
        let block = around(i, block as usize).map(|(.., at)| gradients[at]);
        let [xx, xy, yy] = block.fold([0.0; 3], |[xx, xy, yy], [x, y]| [xx + x * x, xy + x * y, yy + y * y]);
        let (trace, determinant) = (xx + yy, xx * yy - xy * xy);
        let (want, magnitude) = match measure {
            CornerMeasure::Harris => (determinant - trace * trace / 16.0, trace * trace),
            CornerMeasure::LeastEigenvalue => ((trace - (xx - yy).hypot(2.0 * xy)) / 2.0, trace),
        };
        assert!((f64::from(got[i]) - want).abs() <= 1e-4 * magnitude + 1e-3, "{}, not {want}: {}", got[i], context(i));
    }
}

fn rust_only_responses_are_those_of_the_summed_gradients(memory: Memory) {
    let sizes = [(1, 1), (2, 23), (37, 2), (61, 19), (33, 21), (150, 47), (300, 120)];
    for (b, block) in [1, 2, 3, 4, 5, 6, 7, 8, 21, 140].into_iter().enumerate() {
        for (s, &(width, height)) in sizes.iter().enumerate().filter(|&(s, _)| s < 6 || block == 3) {
            let (size, turn) = (Size::new(width, height), 7 * b + s);
            compare::<u8>(memory, size, block, turn);
            compare::<f32>(memory, size, block, turn + 1);
        }
    }
}
