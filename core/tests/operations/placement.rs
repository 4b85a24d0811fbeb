//! The CPU stores straight from its registers where an output's rows start on cache lines, and past the caches where
//! it is large. Neither may change a result, or touch the output's neighbours.

use std::any::type_name;

use oxpp_core::numeric::Scalar;
use oxpp_core::ops::colour::{from_rgb, yuv_to_rgb};
use oxpp_core::ops::{self, BorderFill, Interpolation, Pairs, Taps, Taps2d, Window};
use oxpp_core::{C1, C3, C4, Image, Layout, Memory, Rect, Result, Size, View, ViewMut};

use oxpp_testing::*;

/// Pixels beside the output: whole cache lines of any format.
const MARGIN: usize = 64;

/// Compares an aligned output with a shifted one, at a size that is cached and one that is streamed.
fn check<T: Scalar, L: Layout>(call: impl Fn(View<'_, T, L>, ViewMut<'_, T, L>) -> Result<()>) {
    let streamed_rows = (9 << 20) / (1216 * L::CHANNELS * size_of::<T>());
    for size in [Size::new(1216, 23), Size::new(1216, streamed_rows)] {
        let outer = Size::new(size.width + 2 * MARGIN, size.height);
        let src = upload::<T, L>(&noise(1, size.width * size.height * L::CHANNELS), size, Memory::Host);
        let before = noise::<T>(2, outer.width * outer.height * L::CHANNELS);
        let results = |left: usize| {
            let mut dst = upload::<T, L>(&before, outer, Memory::Host);
            call(src.view(), dst.view_mut().roi(Rect::new(left, 0, size.width, size.height)).unwrap()).unwrap();
            dst.view().to_vec(STREAM).unwrap()
        };
        let (row, inner) = (outer.width * L::CHANNELS, size.width * L::CHANNELS);
        let (shifted, mut want) = (results(1), before.clone());
        for (want, shifted) in want.chunks_mut(row).zip(shifted.chunks(row)) {
            want[MARGIN * L::CHANNELS..][..inner].copy_from_slice(&shifted[L::CHANNELS..][..inner]);
        }
        for_each_setting(Memory::Host, || {
            assert_same(&results(MARGIN), &want, |_| format!("{} of {size:?}", type_name::<L>()));
        });
    }
}

const MIRRORED: ops::ConvolveSettings = ops::ConvolveSettings { border: BorderFill::MIRROR, truncates: false };

fn taps(count: usize) -> Image<f32, C1> {
    let taps: Vec<_> = (0..count).map(|i| (2 * i + 1) as f32 / (count * count) as f32).collect();
    upload(&taps, Size::new(count, 1), Memory::Host)
}

#[test]
fn separable_filters() {
    let table = taps(3);
    let taps = Taps::new(table.view(), 1).unwrap();
    check::<f32, C3>(|src, dst| ops::filter_row(src, dst, taps, MIRRORED, STREAM));
    check::<u8, C1>(|src, dst| ops::filter_separable(src, dst, taps, taps, MIRRORED, STREAM));
}

#[test]
fn convolutions() {
    let table = taps(3);
    let taps = Taps2d::new(table.view(), Window::centred(Size::new(1, 3)).unwrap()).unwrap();
    check::<f32, C1>(|src, dst| ops::convolve(src, dst, taps, MIRRORED, STREAM));
    check::<f32, C3>(|src, dst| ops::convolve(src, dst, taps, MIRRORED, STREAM));
}

#[test]
fn enlargements() {
    fn enlarge<L: ops::GeometryLayout>(interpolation: Interpolation) {
        check::<f32, L>(|src, dst| {
            let Size { width, height } = src.size();
            let src_region = Rect::new(0, 0, width * 5 / 7, height - 3);
            ops::resize(
                Pairs::new(src, dst)?,
                ops::ResizeSettings { interpolation, src_region, ..Default::default() },
                STREAM,
            )
        });
    }
    enlarge::<C1>(Interpolation::Linear);
    enlarge::<C4>(Interpolation::Cubic);
}

#[test]
fn colour_conversions() {
    check::<u8, C3>(|src, dst| from_rgb(src, dst, Default::default(), STREAM));
    check::<u8, C4>(|src, dst| yuv_to_rgb(src, dst, Default::default(), STREAM));
}
