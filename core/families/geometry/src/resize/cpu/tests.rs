//! Each method against the plain sums that define a resize, bit for bit.

use oxpp_loops::sample::Interpolation::{Area, Cubic, Lanczos, Linear, Nearest};
use oxpp_loops::sample::{GeometryLayout, Pairs, Sample};

use crate::resize::axis::TapTable;
use crate::resize::{Resize, ResizeSampling, ResizeSettings, fitting, resize};
use crate::testing::*;

fn plain<T: Sample<Real = f32>>(src: &[T], from: Size, channels: usize, [columns, rows]: &[TapTable; 2]) -> Vec<T> {
    fn sum(table: &TapTable, output: usize, size: usize, value: impl Fn(usize) -> f32) -> f32 {
        let taps = (table.spans[output].first..).map(|tap| tap.clamp(0, size as isize - 1) as usize);
        taps.zip(table.weights(output)).fold(-0.0, |sum, (tap, weight)| weight.mul_add(value(tap), sum))
    }
    let scalar = |i: usize| {
        let (x, y, channel) = (i / channels % columns.spans.len(), i / channels / columns.spans.len(), i % channels);
        let down = |x: usize| sum(rows, y, from.height, |y| src[(y * from.width + x) * channels + channel].load());
        T::finish(sum(columns, x, from.width, down))
    };
    (0..columns.spans.len() * rows.spans.len() * channels).map(scalar).collect()
}

#[test]
fn every_method_gives_the_plain_sums() {
    fn check<T: Scalar + Resize + Sample<Real = f32>, L: GeometryLayout>(sizes @ [from, to]: [Size; 2]) {
        let pixels = noise::<T>(1, from.width * from.height * L::CHANNELS);
        let centred = [Nearest, Linear, Cubic, Lanczos, Area].map(|filter| (filter, ResizeSampling::Centred));
        for (interpolation, sampling) in centred.into_iter().chain([(Linear, ResizeSampling::QuarterEarly)]) {
            let settings = ResizeSettings { interpolation, sampling, ..Default::default() };
            let tables = fitting::stretched(&settings, sizes).unwrap();
            let tables = tables.map(|fitted| TapTable::new(&fitted.axis, fitted.src.len(), fitted.dst.len()));
            let want = plain(&pixels, from, L::CHANNELS, &tables);
            for_each_setting(Memory::Host, || {
                let mut got = noise(2, want.len());
                let (src, dst) = (View::<T, L>::from_slice(&pixels, from), ViewMut::from_slice(&mut got, to));
                resize(Pairs::new(src.unwrap(), dst.unwrap()).unwrap(), settings, STREAM).unwrap();
                assert_same(&got, &want, |_| format!("{settings:?} of {} channels, {from} to {to}", L::CHANNELS));
            });
        }
    }
    // Squares, each size of piece, sources that are narrower than those, and more taps than are looked up together.
    let squares = [[150, 10, 75, 5], [332, 12, 83, 3], [64, 4, 16, 1], [62, 2, 31, 1]];
    let pieces = [[224, 30, 134, 18], [100, 9, 125, 11], [37, 5, 111, 15], [500, 7, 100, 5], [900, 80, 50, 2]];
    let narrow = [[1, 1, 5, 2], [3, 2, 2, 3], [7, 3, 70, 2], [15, 40, 9, 2]];
    for [width, height, across, down] in squares.into_iter().chain(pieces).chain(narrow) {
        let sizes = [Size::new(width, height), Size::new(across, down)];
        for check in [check::<u8, C1>, check::<u8, C3>, check::<u8, C4>, check::<i16, C3>, check::<f32, C1>] {
            check(sizes);
        }
    }
}
