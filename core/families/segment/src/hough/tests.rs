use oxpp_base::{Error, Image};
use oxpp_testing::*;

use super::testing::*;
use super::*;

on_each_device!(peaks_of_noise, lines_in_radians, a_drawn_line, refusals);

fn find(src: &Image<u8, C1>, capacity: usize, settings: HoughSettings) -> Result<Vec<f32>> {
    let (mut lines, mut count) =
        (Image::new(Size::new(capacity, 1), src.memory())?, Image::new(Size::new(1, 1), src.memory())?);
    hough_lines(src.view(), lines.view_mut(), count.view_mut(), Scratch::NONE, settings, STREAM)?;
    Ok(lines.view().to_vec(STREAM)?[..2 * count.view().to_vec(STREAM)?[0] as usize].to_vec())
}

/// All of the lines, from the corner.
fn reference(pixels: &[u8], size: Size, settings: HoughSettings) -> Vec<f32> {
    let HoughSettings { rho_step, theta_step, rho_range, theta_range, .. } = settings;
    let zero = (size.width as f32 / rho_step).ceil();
    let (angles, bins) =
        ((180.0 / theta_step).ceil() as usize, 2 * zero as usize + (size.height as f32 / rho_step) as usize + 3);
    let mut votes = vec![vec![0; bins]; angles];
    for (angle, votes) in votes.iter_mut().enumerate() {
        let theta = f64::from(angle as f32 * theta_step);
        let [cos, sin] = [90.0 - theta, theta].map(|degrees| (degrees.to_radians().sin() / f64::from(rho_step)) as f32);
        for index in (0..pixels.len()).filter(|&index| pixels[index] >= settings.least_value) {
            votes[((index % size.width) as f32 * cos + (index / size.width) as f32 * sin + (zero + 0.5)) as usize] += 1;
        }
    }
    let radius = settings.peak_radius as usize;
    let around = |middle: usize, count: usize| middle.saturating_sub(radius)..count.min(middle + radius + 1);
    let line = |&(angle, bin): &(usize, usize)| [(bin as f32 - zero) * rho_step, angle as f32 * theta_step];
    let mut peaks: Vec<_> = (0..angles).flat_map(|angle| (0..bins).map(move |bin| (angle, bin))).collect();
    peaks.retain(|cell @ &(angle, bin)| {
        let own = votes[angle][bin];
        let is_wanted =
            line(cell).iter().zip([rho_range, theta_range]).all(|(value, [from, to])| (from..=to).contains(value));
        let rivals = || around(angle, angles).flat_map(|other| &votes[other][around(bin, bins)]);
        own >= settings.threshold && is_wanted && rivals().all(|&rival| rival <= own)
    });
    peaks.sort_by_key(|&(angle, bin)| !votes[angle][bin]);
    peaks.iter().flat_map(line).collect()
}

fn peaks_of_noise(memory: Memory) {
    let usual = HoughSettings { threshold: 1, least_value: 240, ..HoughSettings::DEFAULT };
    let cases = [
        (1, 1, HoughSettings { least_value: 0, ..usual }),
        (67, 45, usual),
        (67, 45, HoughSettings { rho_step: 0.3, theta_step: 7.0, peak_radius: 0, threshold: 3, ..usual }),
        (150, 99, HoughSettings { rho_range: [-20.0, 70.0], theta_range: [33.0, 120.0], peak_radius: 5, ..usual }),
        (700, 500, HoughSettings { rho_step: 2.5, theta_step: 0.7, threshold: 90, ..usual }),
        // More bins than a block of threads counts, and more peaks than it sorts in shared memory.
        (9000, 3, HoughSettings { theta_step: 45.0, least_value: 100, peak_radius: 1, ..usual }),
    ];
    for (width, height, settings) in cases {
        let (size, pixels) = (Size::new(width, height), noise::<u8>(1, width * height));
        let (src, want) = (upload(&pixels, size, memory), reference(&pixels, size, settings));
        assert!(want.len() > 6, "{size} has few lines");
        for_each_setting(memory, || {
            assert_same(&find(&src, want.len(), settings).unwrap(), &want, |_| size.to_string());
            assert_same(&find(&src, 3, settings).unwrap(), &want[..6], |_| format!("the first of {size}"));
        });
    }
}

fn lines_in_radians(memory: Memory) {
    for (size, rho_step, theta_step) in [(Size::new(67, 45), 1.0, 0.03), (Size::new(301, 90), 2.0, 0.2)] {
        let (pixels, convention) = (points(size, 40), HoughConvention::Radians);
        let (all, zero) = line_votes(&pixels, size, rho_step, theta_step);
        let (peaks, src) = (ranked_peaks(&all, 4, false), upload(&pixels, size, memory));
        let settings =
            HoughSettings { rho_step, theta_step, threshold: 4, peak_radius: 1, convention, ..Default::default() };
        let want = peaks.iter().flat_map(|&(bin, angle)| [(bin - zero) as f32 * rho_step, angle as f32 * theta_step]);
        let want_votes = Vec::from_iter(peaks.iter().map(|&(bin, angle)| all[angle as usize][bin as usize] as i32));
        for_each_setting(memory, || {
            let (row, mut count) = (Size::new(peaks.len(), 1), Image::new(Size::new(1, 1), memory).unwrap());
            let (mut lines, mut votes) = (Image::new(row, memory).unwrap(), Image::new(row, memory).unwrap());
            hough_lines_with_votes(
                src.view(),
                lines.view_mut(),
                votes.view_mut(),
                count.view_mut(),
                Scratch::NONE,
                settings,
                STREAM,
            )
            .unwrap();
            assert_same(&lines.view().to_vec(STREAM).unwrap(), &Vec::from_iter(want.clone()), |_| size.to_string());
            assert_eq!(votes.view().to_vec(STREAM).unwrap(), want_votes);
        });
    }
}

fn a_drawn_line(memory: Memory) {
    let pixels: Vec<_> = (0..300 * 200).map(|index| u8::from(index % 300 == 220)).collect();
    let src = upload(&pixels, Size::new(300, 200), memory);
    let settings = HoughSettings { threshold: 200, ..HoughSettings::DEFAULT };
    assert_eq!(find(&src, 9, settings).unwrap(), [220.0, 0.0]);
    // 70 right of the centre, and half of 425 distances.
    assert_eq!(
        find(&src, 9, HoughSettings { convention: HoughConvention::Centred, ..settings }).unwrap(),
        [282.0, 0.0]
    );
    assert!(find(&src, 9, HoughSettings { threshold: 201, ..settings }).unwrap().is_empty());
}

fn refusals(memory: Memory) {
    let (src, usual) = (Image::new(Size::new(9, 9), memory).unwrap(), HoughSettings::DEFAULT);
    let wrong = [
        HoughSettings { rho_step: 0.0, ..usual },
        HoughSettings { theta_step: f32::NAN, ..usual },
        HoughSettings { threshold: 0, ..usual },
        HoughSettings { peak_radius: 33, ..usual },
        HoughSettings { theta_range: [2.0, 1.0], ..usual },
    ];
    for settings in wrong {
        assert!(matches!(find(&src, 1, settings), Err(Error::Setting { .. })), "{settings:?}");
    }
    assert_eq!(find(&src, 1, HoughSettings { rho_step: 1e-9, ..usual }), Err(Error::TooLarge));
}
