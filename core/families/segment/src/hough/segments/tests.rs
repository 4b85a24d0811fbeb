use oxpp_base::{Error, Image, Size};
use oxpp_testing::*;

use super::*;
use crate::hough::testing::*;

on_each_device!(rust_only_segments_of_noise, many_lines, refusals);

const USUAL: HoughSegmentsSettings =
    HoughSegmentsSettings { threshold: 3, min_length: 6, max_gap: 2, ..HoughSegmentsSettings::DEFAULT };

fn find(src: &Image<u8, C1>, capacity: usize, settings: HoughSegmentsSettings) -> Result<Vec<i32>> {
    let (mut found, mut count) =
        (Image::new(Size::new(capacity, 1), src.memory())?, Image::new(Size::new(1, 1), src.memory())?);
    hough_segments(src.view(), found.view_mut(), count.view_mut(), settings, STREAM)?;
    Ok(found.view().to_vec(STREAM)?[..4 * count.view().to_vec(STREAM)?[0] as usize].to_vec())
}

fn reference(pixels: &[u8], size: Size, settings: HoughSegmentsSettings) -> Vec<i32> {
    let (votes, zero) = line_votes(pixels, size, settings.rho_step, settings.theta_step);
    let (normals, mut ends) = (normals(settings.rho_step, settings.theta_step), Vec::new());
    for (bin, angle) in ranked_peaks(&votes, settings.threshold, true) {
        let (normal, sides) = (normals[angle as usize], [size.width, size.height]);
        let axis = usize::from(normal[0].abs() > normal[1].abs());
        let (start, slope) = ((bin - zero) as f32 / normal[1 - axis], -normal[axis] / normal[1 - axis]);
        let pixel = |step: i32| {
            let mut place = [(step as f32 * slope + start).round_ties_even() as i32; 2];
            place[axis] = step;
            place
        };
        let is_point = |&[x, y]: &[i32; 2]| {
            (x as usize) < size.width && (y as usize) < size.height && pixels[y as usize * size.width + x as usize] != 0
        };
        let met = Vec::from_iter((0..sides[axis] as i32).map(pixel).filter(is_point));
        for stretch in met.chunk_by(|a, b| (b[axis] - a[axis] - 1) as u32 <= settings.max_gap) {
            let (first, last) = (stretch[0], stretch[stretch.len() - 1]);
            if (last[axis] - first[axis]) as u32 >= settings.min_length {
                ends.extend(first.into_iter().chain(last));
            }
        }
    }
    ends
}

fn check(memory: Memory, size: Size, share: u8, settings: HoughSegmentsSettings) {
    let pixels = points(size, share);
    let (src, want) = (upload(&pixels, size, memory), reference(&pixels, size, settings));
    assert!(!want.is_empty(), "{size} has no segments");
    for_each_setting(memory, || {
        for capacity in [want.len(), want.len().div_ceil(12)] {
            let want = &want[..want.len().min(4 * capacity)];
            assert_same(&find(&src, capacity, settings).unwrap(), want, |_| format!("{size}, {settings:?}"));
        }
    });
}

fn rust_only_segments_of_noise(memory: Memory) {
    let coarse = HoughSegmentsSettings { theta_step: 0.3, ..USUAL };
    check(memory, Size::new(1, 1), 255, HoughSegmentsSettings { threshold: 1, min_length: 0, ..coarse });
    check(memory, Size::new(67, 45), 80, HoughSegmentsSettings { rho_step: 2.0, ..coarse });
    check(memory, Size::new(45, 67), 80, HoughSegmentsSettings { min_length: 0, max_gap: 0, ..coarse });
    check(
        memory,
        Size::new(2100, 5),
        12,
        HoughSegmentsSettings { min_length: 70, max_gap: 31, theta_step: 1.570_5, ..USUAL },
    );
    check(memory, Size::new(5, 2100), 12, HoughSegmentsSettings { min_length: 70, max_gap: 40, ..coarse });
    check(memory, Size::new(5, 2100), 12, HoughSegmentsSettings { max_gap: u32::MAX, ..coarse });
}

/// More peaks than a block sorts, or places in a turn.
fn many_lines(memory: Memory) {
    check(
        memory,
        Size::new(333, 250),
        50,
        HoughSegmentsSettings { rho_step: 0.7, min_length: 20, max_gap: 5, ..USUAL },
    );
}

fn refusals(memory: Memory) {
    let src = upload(&[0; 81], Size::new(9, 9), memory);
    assert!(find(&src, 1, USUAL).unwrap().is_empty());
    for settings in [HoughSegmentsSettings { rho_step: -1.0, ..USUAL }, HoughSegmentsSettings { threshold: 0, ..USUAL }]
    {
        assert!(matches!(find(&src, 1, settings), Err(Error::Setting { .. })), "{settings:?}");
    }
}
