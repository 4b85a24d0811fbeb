use oxpp_base::numeric::Scalar;
use oxpp_base::*;
use oxpp_testing::*;

use crate::PerceptualSpace::*;
use crate::testing::MANY_PIXELS;
use crate::*;

on_each_device!(
    rust_only_floats_follow_the_definitions,
    rust_only_bytes_follow_the_definitions,
    rust_only_hsv_bytes_come_from_tables_of_twelve_bits,
);

const TO_XYZ: [[f64; 3]; 3] =
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]];

/// The textbook's formulas, with hues in turns.
fn defined(PerceptualSettings { space, is_linear, .. }: PerceptualSettings, rgb @ [r, g, b]: [f64; 3]) -> [f64; 3] {
    let (high, low) = (r.max(g).max(b), r.min(g).min(b));
    let ratio = |a: f64, b: f64| if a == 0.0 { 0.0 } else { a / b };
    let (lead, corner) = [(r, g - b, 0.0), (g, b - r, 2.0), (b, r - g, 4.0)]
        .iter()
        .find(|side| side.0 == high)
        .map(|side| (side.1, side.2))
        .unwrap();
    let hue = ((ratio(lead, high - low) + corner) / 6.0).rem_euclid(1.0);
    let srgb = |x: f64| if x <= 0.04045 { x / 12.92 } else { ((x + 0.055) / 1.055).powf(2.4) };
    let light = if is_linear { rgb } else { rgb.map(srgb) };
    let xyz = TO_XYZ.map(|row| (0..3).map(|c| row[c] * light[c]).sum::<f64>());
    let white = TO_XYZ.map(|row| row.iter().sum::<f64>());
    let curve = |x: f64| if x > 0.008856 { x.cbrt() } else { 7.787 * x + 16.0 / 116.0 };
    let [x, y, z] = [0, 1, 2].map(|c| curve(xyz[c] / white[c]));
    let (l, chromaticity) = (116.0 * y - 16.0, |c: usize, x: [f64; 3]| ratio(x[c], x[0] + 15.0 * x[1] + 3.0 * x[2]));
    let shift = |c: usize| 13.0 * l * (chromaticity(c, xyz) - chromaticity(c, white));
    match space {
        Hsv => [hue, ratio(high - low, high), high],
        Hls => [hue, (high + low) / 2.0, ratio(high - low, 1.0 - (high + low - 1.0).abs())],
        Lab => [l, 500.0 * (x - y), 200.0 * (y - z)],
        Luv => [l, 4.0 * shift(0), 9.0 * shift(1)],
    }
}

fn each_space(hue_turn: u32) -> impl Iterator<Item = PerceptualSettings> {
    let all = [(Hsv, false), (Hls, false), (Lab, false), (Lab, true), (Luv, false), (Luv, true)];
    all.into_iter().map(move |(space, is_linear)| PerceptualSettings { space, hue_turn, is_linear })
}

/// The cube's corners, and then noise that grows from near black.
fn colours() -> Vec<u8> {
    let corners = (0..24).map(|i: usize| if (i / 3) >> (i % 3) & 1 == 1 { 255 } else { 0 });
    corners.chain((24..3 * 3 * 531).map(|i| (random(1, i) % (2 + i as u64 / 8).min(256)) as u8)).collect()
}

/// Each device and level must give the bits of the CPU's present level.
fn converted<T: Perceptual + Scalar>(
    memory: Memory,
    settings: PerceptualSettings,
    forward: bool,
    given: &[T],
) -> Vec<T> {
    let run = |memory: Memory, copies: usize| {
        let size = Size::new(given.len() / 9, 3 * copies);
        let (src, mut dst) =
            (upload::<T, C3>(&given.repeat(copies), size, memory), Image::<T, C3>::new(size, memory).unwrap());
        match forward {
            true => rgb_to_perceptual(src.view(), dst.view_mut(), settings, STREAM).unwrap(),
            false => perceptual_to_rgb(src.view(), dst.view_mut(), settings, STREAM).unwrap(),
        }
        dst.view().to_vec(STREAM).unwrap()
    };
    let (want, context) =
        (run(Memory::Host, 1), |i: usize| format!("{settings:?} of {:?}", &given[i / 3 * 3 % given.len()..][..3]));
    for_each_setting(memory, || assert_same(&run(memory, 1), &want, context));
    if memory != Memory::Host {
        let copies = (3 * MANY_PIXELS).div_ceil(given.len());
        assert_same(&run(memory, copies), &want.repeat(copies), context);
    }
    want
}

#[track_caller]
fn assert_near<T: Scalar>(settings: PerceptualSettings, got: &[T], want: impl Iterator<Item = f64>, bound: f64) {
    for (i, (got, want)) in got.iter().zip(want).enumerate() {
        assert!((got.cast::<f64>() - want).abs() <= bound, "{settings:?}: element {i} is {got:?}, not {want}");
    }
}

fn rust_only_floats_follow_the_definitions(memory: Memory) {
    let rgb: Vec<f32> = colours().into_iter().map(|level| f32::from(level) / 255.0).collect();
    let strange = [f32::NAN, f32::INFINITY, -0.0, 0.0, 1e-41, -3.5, 0.25, 1.0, 77.0, -1e30, 1e30];
    let strange: Vec<_> = (0..9 * 150).map(|i| strange[random(2, i) as usize % strange.len()]).collect();
    for settings in each_space(1) {
        let has_hue = matches!(settings.space, Hsv | Hls);
        let want = rgb.as_chunks().0.iter().flat_map(|pixel: &[f32; 3]| defined(settings, pixel.map(f64::from)));
        let mut got = converted(memory, settings, true, &rgb);
        assert_near(settings, &got, want, if has_hue { 4e-5 } else { 3e-4 });
        if has_hue {
            got.iter_mut().step_by(3).enumerate().for_each(|(i, hue)| *hue += (i % 5) as f32 - 2.0);
        }
        // Luv's divisor is clamped near black.
        let bound = if settings.space == Luv { 5e-3 } else { 4e-5 };
        assert_near(settings, &converted(memory, settings, false, &got), rgb.iter().map(|&x| x.into()), bound);
        converted(memory, settings, true, &strange);
        converted(memory, settings, false, &strange);
    }
}

fn rust_only_bytes_follow_the_definitions(memory: Memory) {
    let given = colours();
    for settings in each_space(180) {
        let [lows, spans] = match settings.space {
            Hsv | Hls => [[0.0; 3], [255.0 / 180.0, 1.0, 1.0]],
            Lab => [[0.0, -128.0, -128.0], [100.0, 255.0, 255.0]],
            Luv => [[0.0, -134.0, -140.0], [100.0, 354.0, 262.0]],
        };
        let pixels = given.as_chunks::<3>().0.iter();
        let exact = pixels.flat_map(|pixel| defined(settings, pixel.map(|level| f64::from(level) / 255.0)));
        let want = exact.enumerate().map(|(i, x)| (x - lows[i % 3]) / spans[i % 3] * 255.0);
        // The next test has HSV's, whose hue wraps when it is rounded.
        if settings.space != Hsv {
            let bound = if settings.space == Lab { 2.7 } else { 0.501 };
            assert_near(settings, &converted(memory, settings, true, &given), want, bound);
        }

        let numbers = given.iter().enumerate().map(|(i, &level)| f64::from(level) / 255.0 * spans[i % 3] + lows[i % 3]);
        let numbers: Vec<_> = numbers.map(|x| x as f32).collect();
        let floats = converted(memory, PerceptualSettings { hue_turn: 1, ..settings }, false, &numbers);
        let want = floats.into_iter().map(|x| 255.0 * f64::from(x));
        assert_near(settings, &converted(memory, settings, false, &given), want, 0.53);
    }
}

fn rust_only_hsv_bytes_come_from_tables_of_twelve_bits(memory: Memory) {
    let pixel = |i: usize| {
        let [high, low] = [(i >> 8).max(i & 255), (i >> 8).min(i & 255)];
        let mut pixel = [high, low + random(1, i) as usize % (high - low + 1), low].map(|level| level as u8);
        pixel.swap(1, 1 + i % 2);
        pixel.rotate_left(i % 3);
        pixel
    };
    let given: Vec<u8> = (0..0x10002).flat_map(|i| pixel(i & 0xffff)).collect();
    for turn in [180, 256] {
        let scaled = |x: i32, dividend: f64, divisor: i32| match divisor {
            0 => 0,
            _ => (x * (4096.0 * dividend / f64::from(divisor)).round() as i32 + 2048) >> 12,
        };
        let want = given.as_chunks::<3>().0.iter().flat_map(|pixel| {
            let [r, g, b] = pixel.map(i32::from);
            let (high, chroma) = (r.max(g).max(b), r.max(g).max(b) - r.min(g).min(b));
            let places = [(r, g - b), (g, b - r + 2 * chroma), (b, r - g + 4 * chroma)];
            let hue = scaled(places.iter().find(|place| place.0 == high).unwrap().1, f64::from(turn) / 6.0, chroma);
            [hue.rem_euclid(turn), scaled(chroma, 255.0, high), high].map(f64::from)
        });
        let settings = PerceptualSettings { hue_turn: turn as u32, ..Default::default() };
        assert_near(settings, &converted(memory, settings, true, &given), want, 0.0);
    }
}
