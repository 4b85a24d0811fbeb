use crate::testing::*;

on_each_device!(integrals);

/// Integrates into an ROI at `left`, whose frame must keep its zeros.
fn check<T: Integrated, Q: Integrated>(src: &Sample<u8, C1>, left: usize, starts: (T, Q), memory: Memory) {
    fn framed<T: Scalar>(src: &Sample<u8, C1>, power: u32, start: T, left: usize) -> Vec<T> {
        let output = |&sum: &i64| {
            if T::INTEGER {
                T::from_i32((sum as i32).wrapping_add(start.cast()))
            } else {
                (sum as f64 + start.cast::<f64>()).cast()
            }
        };
        let row =
            |sums: &[i64]| [vec![T::zeroed(); left], sums.iter().map(output).collect(), vec![T::zeroed()]].concat();
        let rows = exact_integral(&src.elements, src.size, power).chunks(src.size.width + 1).flat_map(row).collect();
        [rows, vec![T::zeroed(); left + src.size.width + 2]].concat()
    }
    let (roi, frame) = (
        Rect::new(left, 0, src.size.width + 1, src.size.height + 1),
        Size::new(left + src.size.width + 2, src.size.height + 2),
    );
    let want = (framed(src, 1, starts.0, left), framed(src, 2, starts.1, left));
    for_each_setting(memory, || {
        let (mut sums, mut squares) =
            (Image::<T, C1>::new(frame, memory).unwrap(), Image::<Q, C1>::new(frame, memory).unwrap());
        let outputs = (sums.view_mut().roi(roi).unwrap(), squares.view_mut().roi(roi).unwrap());
        sqr_integral(src.view(), outputs.0, outputs.1, starts.0, starts.1, STREAM).unwrap();
        assert_same(&sums.view().to_vec(STREAM).unwrap(), &want.0, |_| format!("sums of {}", src.size));
        assert_same(&squares.view().to_vec(STREAM).unwrap(), &want.1, |_| format!("squares of {}", src.size));
    });
}

fn integrals(memory: Memory) {
    for size in
        SIZES.into_iter().chain([Size::new(16, 7), Size::new(128, 13), Size::new(4096, 19), Size::new(1001, 500)])
    {
        let bright = noise::<u8>(1, size.width * size.height).into_iter().map(|pixel| pixel | 0xc0);
        let src = Sample::new(bright.collect(), size, memory);
        check::<i32, i32>(&src, 0, (i32::MAX - 5, -3), memory);
        check::<f32, f64>(&src, 3, (0.3, 1.7), memory);
    }
    // Large enough to be stored past the caches.
    check::<i32, f32>(&Sample::noise(2, Size::new(2051, 1700), memory), 1, (0, 0.0), memory);
}
