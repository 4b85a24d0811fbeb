//! HSV and HLS. Twin of `hue.cuh`. A grey's hue is 0 / 0, which becomes 0.

use super::space::{LEVEL, colour_space, larger, pick, scaled, smaller};
use crate::loops::frame::Conversion;

pub const HSV: [&Conversion; 2] = [colour_space!(RgbToHsv, rgb_to_hsv), colour_space!(HsvToRgb, hsv_to_rgb)];
pub const HLS: [&Conversion; 2] = [colour_space!(RgbToHls, rgb_to_hls), colour_space!(HlsToRgb, hls_to_rgb)];

/// The highest and lowest component, and the hue. Of the two that are not the highest, one is the
/// lowest, so a single division places the other.
#[inline(always)]
fn hexagon(levels: [f32; 3]) -> (f32, f32, f32) {
    let [r, g, b] = scaled(levels, LEVEL);
    let (highest, lowest) = (larger(larger(r, g), b), smaller(smaller(r, g), b));
    let by_highest = |red, green, blue| pick(r == highest, red, pick(g == highest, green, blue));
    let (base, before, after) = (by_highest(0.0, 2.0, 4.0), by_highest(b, r, g), by_highest(g, b, r));
    let middle = (highest - larger(before, after)) / (highest - lowest);
    let turn = pick(before < after, base + 1.0 - middle, base + middle - 1.0) * 0.166_667;
    (highest, lowest, pick(turn < 0.0, turn + 1.0, turn))
}

#[inline(always)]
fn rgb_to_hsv(rgb: [f32; 3]) -> [f32; 3] {
    let (highest, lowest, hue) = hexagon(rgb);
    scaled([hue, (highest - lowest) / highest, highest], 255.0)
}

#[inline(always)]
fn rgb_to_hls(rgb: [f32; 3]) -> [f32; 3] {
    let (highest, lowest, hue) = hexagon(rgb);
    let sum = highest + lowest;
    scaled([hue, sum * 0.5, (highest - lowest) / pick(sum * 0.5 > 0.5, 1.0 - (sum - 1.0), sum)], 255.0)
}

#[inline(always)]
fn hsv_to_rgb(hsv: [f32; 3]) -> [f32; 3] {
    let [h, s, v] = scaled(hsv, LEVEL);
    let sixths = pick(h == 1.0, 0.0, h * 6.0);
    let fraction = sixths - sixths.floor();
    let (low, falling, rising) =
        (v * (1.0 - s), v * (-s).mul_add(fraction, 1.0), v * (-s).mul_add(1.0 - fraction, 1.0));
    let until = |end: f32, value, later| pick(sixths < end, value, later);
    let r = until(1.0, v, until(2.0, falling, until(4.0, low, until(5.0, rising, v))));
    let g = until(1.0, rising, until(3.0, v, until(4.0, falling, low)));
    let b = until(2.0, low, until(3.0, rising, until(5.0, v, falling)));
    scaled([r, g, b], 255.0)
}

#[inline(always)]
fn hls_to_rgb(hls: [f32; 3]) -> [f32; 3] {
    #[inline(always)]
    fn channel(h: f32, low: f32, high: f32) -> f32 {
        let ramp = ((high - low) * pick(h < 0.5, h, 0.6667 - h)).mul_add(6.0, low);
        pick(h > 0.6667, low, pick((0.1667..0.5).contains(&h), high, ramp))
    }
    let [h, l, s] = scaled(hls, LEVEL);
    let high = pick(l <= 0.5, l * (1.0 + s), (-l).mul_add(s, l + s));
    let (low, ahead, behind) = (2.0 * l - high, h + 0.3333, h - 0.3333);
    let (ahead, behind) = (pick(ahead > 1.0, ahead - 1.0, ahead), pick(behind < 0.0, behind + 1.0, behind));
    scaled([channel(ahead, low, high), channel(h, low, high), channel(behind, low, high)], 255.0)
}
