//! The fixed-point passes against plain sums of integers.

use oxpp_loops::sample::GeometryLayout;

use super::super::{Axis, OPENCV_PRECISION, PILLOW_PRECISION};
use super::*;
use crate::testing::*;

/// One pass along the rows, which turns the image so that the next goes down its columns.
fn turned_pass(values: &[i64], [width, channels]: [usize; 2], table: &TapTable, bits: u32) -> Vec<i64> {
    let height = values.len() / width / channels;
    let sum = |i: usize| {
        let (output, y, channel) = (i / channels / height, i / channels % height, i % channels);
        let taps = (table.spans[output].first..).map(|tap| tap.clamp(0, width as isize - 1) as usize);
        let weights = table.weights(output).iter().map(|weight| (weight * (1 << bits) as f32) as i64);
        taps.zip(weights).map(|(x, weight)| weight * values[(y * width + x) * channels + channel]).sum()
    };
    (0..table.spans.len() * height * channels).map(sum).collect()
}

fn rounded(sums: Vec<i64>, bits: u32) -> Vec<i64> {
    sums.into_iter().map(|sum| ((sum + (1 << (bits - 1))) >> bits).clamp(0, 255)).collect()
}

fn plain(pixels: &[u8], channels: usize, geometry: &Geometry) -> Vec<u8> {
    let mut values: Vec<i64> = pixels.iter().copied().map(i64::from).collect();
    let mut sizes = geometry.axes.each_ref().map(|axis| axis.sources);
    let is_pillow = geometry.library() == Library::Pillow;
    // Down first is a round in which the rows stay, and then one in which the columns do.
    let rounds: &[[bool; 2]] = if geometry.down_first() { &[[false, true], [true, false]] } else { &[[true; 2]] };
    for (i, resized) in rounds.iter().flat_map(|round| round.iter().enumerate()) {
        let kept = Axis { sources: sizes[i], outputs: sizes[i], wanted: 0..sizes[i] };
        let (axis, shape) = (if *resized { &geometry.axes[i] } else { &kept }, [sizes[i], channels]);
        values = if is_pillow {
            let table = windows::pillow(axis, geometry.interpolation, true);
            rounded(turned_pass(&values, shape, &table, PILLOW_PRECISION), PILLOW_PRECISION)
        } else {
            let mut table = windows::opencv(axis, geometry.interpolation, geometry.grows());
            table.adjust(picked::quantise);
            turned_pass(&values, shape, &table, OPENCV_PRECISION)
        };
        sizes[i] = axis.outputs;
    }
    if is_pillow { values } else { rounded(values, 2 * OPENCV_PRECISION) }
        .into_iter()
        .map(|value| value as u8)
        .collect()
}

#[test]
fn fixed_point_gives_the_plain_sums() {
    fn check<L: GeometryLayout>([from, to]: [Size; 2]) {
        let pixels = noise::<u8>(1, from.width * from.height * L::CHANNELS);
        let axes = [(from.width, to.width), (from.height, to.height)];
        let axes = axes.map(|(sources, outputs)| Axis { sources, outputs, wanted: 0..outputs });
        for how @ (convention, interpolation) in methods() {
            let geometry = Geometry { axes: axes.clone(), convention, interpolation };
            if geometry.is_fixed_point(1) {
                let want = plain(&pixels, L::CHANNELS, &geometry);
                for_each_setting(Memory::Host, || {
                    let got = resized(View::<u8, L>::from_slice(&pixels, from).unwrap(), to, how);
                    assert_same(&got, &want, |_| format!("{how:?} of {} channels, {from} to {to}", L::CHANNELS));
                });
            }
        }
    }
    // Several strips and bands, each size of piece, one axis that stays, the pass down first, and narrow sources.
    let wide = [[1100, 400, 661, 240], [150, 10, 75, 5], [37, 9, 111, 70], [500, 7, 100, 5], [900, 80, 50, 2]];
    let uneven = [[70, 90, 70, 33], [90, 21, 41, 21], [50, 400, 43, 150], [1, 1, 5, 2], [3, 20, 2, 3], [15, 4, 70, 9]];
    for [width, height, across, down] in wide.into_iter().chain(uneven) {
        for check in [check::<C1>, check::<C3>, check::<C4>] {
            check([Size::new(width, height), Size::new(across, down)]);
        }
    }
}
