//! The kernels that no C function reaches, on images that are small enough for a sanitizer.

use oxpp_core::numeric::Scalar;
use oxpp_core::ops::*;
use oxpp_core::*;

use crate::support::*;

on_each_device!(have_one_answer);

fn have_one_answer(memory: Memory) {
    fn check<T: Scalar, L: Layout>(
        memory: Memory,
        to: Size,
        call: impl Fn(View<'_, T, L>, ViewMut<'_, T, L>, View<'_, f32, C1>) -> Result<()>,
    ) {
        let result = |memory| {
            let src = upload(&noise(1, FROM.width * FROM.height * L::CHANNELS), FROM, memory);
            let (mut dst, taps) = (Image::new(to, memory).unwrap(), upload(&[0.5, 0.3, -0.1], Size::new(3, 1), memory));
            call(src.view(), dst.view_mut(), taps.view()).unwrap();
            dst.view().to_vec(STREAM).unwrap()
        };
        let want = result(Memory::Host);
        assert!(want.iter().any(|value| value.cast::<f64>() != 0.0));
        for_each_setting(memory, || assert_same(&result(memory), &want, |_| format!("{} channels", L::CHANNELS)));
    }
    const FROM: Size = Size::new(128, 41);
    let to = Size::new(64, 35);
    for filter in [Interpolation::Linear, Interpolation::Cubic] {
        check::<f64, C1>(memory, to, |src, dst, _| resize_as(src, dst, Convention::OpenCv, filter, STREAM));
        check::<f64, C3>(memory, to, |src, dst, _| resize_as(src, dst, Convention::OpenCv, filter, STREAM));
        check::<f64, C4>(memory, to, |src, dst, _| resize_as(src, dst, Convention::OpenCv, filter, STREAM));
    }
    check::<f16, C1>(memory, to, |src, dst, _| {
        let [from, to] = [FROM, to].map(|size| Rect { size, ..Rect::default() });
        resize(Pairs::new(src, dst)?, from, to, Interpolation::Lanczos, STREAM)
    });
    check::<f16, C1>(memory, FROM, |src, dst, taps| {
        filter_row(Bordered::new(src, Point::default(), Border::Wrap)?, dst, Taps::new(taps, 1)?, STREAM)
    });
}
