//! HSV and HLS. Twin of `space/hue.cuh`. A grey's hue is 0 / 0, which becomes 0.

use std::hint::{black_box, select_unpredictable};

use oxpp_loops::frame::{Conversion, STEP, Stretch};

use crate::conversion::conversion;
use crate::levels::{LEVEL, LevelTerms, colour_space, scaled, to_levels};
use crate::matrix::pick;

pub static HSV: [Conversion<LevelTerms>; 2] =
    [conversion!(RgbToHsv: FRAMES_COLOUR => FRAMES_COLOUR, rgb_to_hsv), colour_space!(HsvToRgb, hsv_to_rgb)];
pub static HLS: [Conversion<LevelTerms>; 2] =
    [conversion!(RgbToHls: FRAMES_COLOUR => FRAMES_COLOUR, rgb_to_hls), colour_space!(HlsToRgb, hls_to_rgb)];

/// The hue, and `others` of the highest and lowest component. The middle one's place between those gives the hue
/// within its sixth of the hexagon.
///
/// Bytes keep their order when scaled, so they are sorted first, four times as many to a vector. As one loop, the
/// rest would be too long a chain for the processor to overlap its turns.
#[inline(always)]
fn by_hexagon(
    stretch: Stretch<'_>,
    others: impl Fn(f32, f32) -> [f32; 2],
    finish: impl Fn([f32; 3]) -> [f32; 3],
) -> usize {
    stretch.convert_steps::<u8, 3, 3, true>(
        #[inline(always)]
        move |[&red, &green, &blue], [hues, seconds, thirds]| {
            let (mut sorted, mut corners) = ([[0; STEP]; 3], [0; STEP]);
            for i in 0..STEP {
                let (r, g, b) = (red[i], green[i], blue[i]);
                let (highest, middle, lowest) = (r.max(g).max(b), r.min(g).max(r.max(g).min(b)), r.min(g).min(b));
                (sorted[0][i], sorted[1][i], sorted[2][i]) = (highest, middle, lowest);
                corners[i] = corner([r, g, b], highest);
            }
            black_box((&mut sorted, &mut corners));
            for i in 0..STEP {
                let [highest, middle, lowest] =
                    scaled([sorted[0][i].into(), sorted[1][i].into(), sorted[2][i].into()], LEVEL);
                hues[i] = (highest - middle) / (highest - lowest);
                [seconds[i], thirds[i]] = others(highest, lowest);
            }
            black_box((&mut *hues, &mut *seconds, &mut *thirds));
            for i in 0..STEP {
                let sixths = f32::from(corners[i]) + hues[i];
                let turn = pick(sixths < 0.0, -sixths, sixths - 1.0) * 0.166_667;
                [hues[i], seconds[i], thirds[i]] = finish([pick(turn < 0.0, turn + 1.0, turn), seconds[i], thirds[i]]);
            }
        },
    )
}

/// Without a bias it needs no fused step, which some processors lack.
#[inline(always)]
fn from_hexagon(stretch: Stretch<'_>, bias: f32, others: impl Fn(f32, f32) -> [f32; 2]) -> usize {
    if bias == 0.0 {
        return by_hexagon(
            stretch,
            others,
            #[inline(always)]
            |x| scaled(x, 255.0),
        );
    }
    by_hexagon(
        stretch,
        others,
        #[inline(always)]
        move |x| to_levels(x, bias),
    )
}

/// The highest component's hue, in sixths of a turn. If the pixel's lies after that, it is the next corner's, negated.
#[inline(always)]
fn corner([r, g, b]: [u8; 3], highest: u8) -> i8 {
    let side = |own: i8, before: u8, after: u8| select_unpredictable(before < after, -(own + 1), own);
    select_unpredictable(r == highest, side(0, b, g), select_unpredictable(g == highest, side(2, r, b), side(4, g, r)))
}

fn rgb_to_hsv(stretch: Stretch<'_>, terms: &LevelTerms) -> usize {
    from_hexagon(
        stretch,
        terms.bias,
        #[inline(always)]
        |highest, lowest| [(highest - lowest) / highest, highest],
    )
}

fn rgb_to_hls(stretch: Stretch<'_>, terms: &LevelTerms) -> usize {
    from_hexagon(
        stretch,
        terms.bias,
        #[inline(always)]
        |highest, lowest| {
            let sum = highest + lowest;
            [sum * 0.5, (highest - lowest) / pick(sum * 0.5 > 0.5, 1.0 - (sum - 1.0), sum)]
        },
    )
}

#[inline(always)]
fn hsv_to_rgb(hsv: [f32; 3], bias: f32) -> [f32; 3] {
    let [h, s, v] = scaled(hsv, LEVEL);
    let sixths = pick(h == 1.0, 0.0, h * 6.0);
    let fraction = sixths - sixths.floor();
    let (low, falling, rising) =
        (v * (1.0 - s), v * (-s).mul_add(fraction, 1.0), v * (-s).mul_add(1.0 - fraction, 1.0));
    let until = |end: f32, value, later| pick(sixths < end, value, later);
    let r = until(1.0, v, until(2.0, falling, until(4.0, low, until(5.0, rising, v))));
    let g = until(1.0, rising, until(3.0, v, until(4.0, falling, low)));
    let b = until(2.0, low, until(3.0, rising, until(5.0, v, falling)));
    to_levels([r, g, b], bias)
}

#[inline(always)]
fn hls_to_rgb(hls: [f32; 3], bias: f32) -> [f32; 3] {
    #[inline(always)]
    fn channel(h: f32, low: f32, high: f32) -> f32 {
        let ramp = ((high - low) * pick(h < 0.5, h, 0.6667 - h)).mul_add(6.0, low);
        pick(h > 0.6667, low, pick((0.1667..0.5).contains(&h), high, ramp))
    }
    let [h, l, s] = scaled(hls, LEVEL);
    let high = pick(l <= 0.5, l * (1.0 + s), (-l).mul_add(s, l + s));
    let (low, ahead, behind) = (2.0 * l - high, h + 0.3333, h - 0.3333);
    let (ahead, behind) = (pick(ahead > 1.0, ahead - 1.0, ahead), pick(behind < 0.0, behind + 1.0, behind));
    to_levels([channel(ahead, low, high), channel(h, low, high), channel(behind, low, high)], bias)
}
