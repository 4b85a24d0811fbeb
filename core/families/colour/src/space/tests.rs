use oxpp_base::*;
use oxpp_testing::*;

use crate::testing::*;
use crate::*;

on_each_device!(spaces_return_to_rgb, every_colour_has_one_answer, results_are_rounded);

const SPACES: [Space; 6] = [Space::Hsv, Space::Hls, Space::Xyz, Space::Lab, Space::Luv, Space::PhotoYcc];

fn each_setting() -> impl Iterator<Item = ColourSpaceSettings> {
    SPACES.into_iter().flat_map(|space| [true, false].map(|truncates| ColourSpaceSettings { space, truncates }))
}

fn spaces_return_to_rgb(memory: Memory) {
    let mut rgb: Vec<u8> = noise::<u8>(1, 768 * 8).iter().map(|level| 20 + level % 200).collect();
    rgb[..9].copy_from_slice(&[0, 255, 0, 90, 90, 90, 0, 0, 0]);
    for_each_setting(memory, || {
        for settings @ ColourSpaceSettings { space, .. } in each_setting() {
            let there = convert(&rgb, memory, |src, dst| from_rgb(src, dst, settings, STREAM).unwrap());
            let back = convert(&there, memory, |src, dst| to_rgb(src, dst, settings, STREAM).unwrap());
            let worst = rgb.iter().zip(&back).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
            // PhotoYCC's luma goes in over 1.402 and comes back times 1.3584.
            assert!(worst <= if space == Space::PhotoYcc { 12 } else { 9 }, "{space:?} is off by {worst}");
            if space == Space::Hsv {
                assert_eq!(there[..9], [85, 255, 255, 0, 0, 90, 0, 0, 0]);
            }
        }
    });
}

/// The GPU divides in its own way, so it takes all 2^24 colours. The CPU's levels take a sample.
fn every_colour_has_one_answer(memory: Memory) {
    let step = if memory == Memory::Device { 1 } else { 257 };
    let colours: Vec<u8> = (0..1_u32 << 24)
        .step_by(step)
        .take((1 << 24) / step / 256 * 256)
        .flat_map(|bits| [0, 8, 16].map(|shift| (bits >> shift) as u8))
        .collect();
    for settings @ ColourSpaceSettings { space, .. } in each_setting() {
        for forward in [true, false] {
            let run = |memory| {
                convert(&colours, memory, |src, dst| {
                    if forward { from_rgb(src, dst, settings, STREAM) } else { to_rgb(src, dst, settings, STREAM) }
                        .unwrap()
                })
            };
            let want = run(Memory::Host);
            for_each_setting(memory, || assert!(run(memory) == want, "{space:?}, forward: {forward}"));
        }
    }
}

#[test]
fn frames_that_do_not_fit_are_refused() {
    let size = Size::new(4, 2);
    let (bytes, mut out) = ([0; 24], [0; 24]);
    let plane = |width, height| View::<u8, C1>::from_slice(&bytes, Size::new(width, height)).unwrap();
    assert!(matches!(Frame::new(Format::NV12, size, &[plane(4, 2), plane(3, 1)]), Err(Error::SizeMismatch(..))));
    assert!(matches!(Frame::new(Format::NV12, size, &[plane(4, 2)]), Err(Error::Setting { .. })));
    assert!(matches!(Frame::new(Format::YUYV.reversed(), size, &[plane(8, 2)]), Err(Error::Setting { .. })));
    let nv12 = Frame::new(Format::NV12, size, &[plane(4, 2), plane(4, 1)]).unwrap();
    let dst = ViewMut::<u8, C3>::from_slice(&mut out, size).unwrap();
    assert!(matches!(from_rgb(nv12, dst, ColourSpaceSettings::DEFAULT, STREAM), Err(Error::Setting { .. })));
}

fn results_are_rounded(memory: Memory) {
    let given = noise::<u8>(1, 768 * 8);
    for_each_setting(memory, || {
        for (space, forward) in SPACES.into_iter().flat_map(|space| [(space, true), (space, false)]) {
            let [cut, rounded] = [true, false].map(|truncates| {
                let settings = ColourSpaceSettings { space, truncates };
                convert(&given, memory, |src, dst| {
                    if forward { from_rgb(src, dst, settings, STREAM) } else { to_rgb(src, dst, settings, STREAM) }
                        .unwrap()
                })
            });
            assert!(cut.iter().zip(&rounded).all(|(cut, rounded)| matches!(rounded.checked_sub(*cut), Some(0 | 1))));
            for c in 0..3 {
                // HSV's value is a level already.
                let raised =
                    cut.iter().zip(&rounded).skip(c).step_by(3).filter(|(cut, rounded)| cut != rounded).count();
                assert!(raised > 200 || (space, forward, c) == (Space::Hsv, true, 2), "{space:?} {forward} {c}");
            }
        }
        let hsv = convert(&given, memory, |src, dst| from_rgb(src, dst, ColourSpaceSettings::DEFAULT, STREAM).unwrap());
        for (rgb, hsv) in given.chunks(3).zip(hsv.chunks(3)) {
            let [r, g, b] = [0, 1, 2].map(|c| f64::from(rgb[c]));
            let (value, range) = (r.max(g).max(b), r.max(g).max(b) - r.min(g).min(b));
            let sixths = match value {
                _ if range == 0.0 => 0.0,
                _ if value == r => ((g - b) / range).rem_euclid(6.0),
                _ if value == g => 2.0 + (b - r) / range,
                _ => 4.0 + (r - g) / range,
            };
            let want = [sixths * 42.5, 255.0 * range / value.max(1.0), value];
            assert!((0..3).all(|c| is_nearest(hsv[c], want[c])), "{rgb:?} gives {hsv:?}");
        }
    });
}
