//! Plain references that the tests of Hough's transforms share.

use std::f64::consts::PI;

use oxpp_base::Size;

/// Each angle's normal, in steps of rho.
pub fn normals(rho_step: f32, theta_step: f32) -> Vec<[f32; 2]> {
    let normal = |angle: u32| {
        let (sin, cos) = f64::from(angle as f32 * theta_step).sin_cos();
        [cos, sin].map(|part| (part / f64::from(rho_step)) as f32)
    };
    (0..(PI / f64::from(theta_step)).round() as u32).map(normal).collect()
}

/// Each angle's votes, and the bin of a rho of 0.
pub fn line_votes(pixels: &[u8], size: Size, rho_step: f32, theta_step: f32) -> (Vec<Vec<u32>>, i32) {
    let zero = ((size.width + size.height) as f32 / rho_step) as i32 + 2;
    let count = |[right, down]: [f32; 2]| {
        let mut votes = vec![0; 2 * zero as usize];
        for i in (0..pixels.len()).filter(|&i| pixels[i] != 0) {
            let rho = (i % size.width) as f32 * right + (i / size.width) as f32 * down;
            votes[(rho.round_ties_even() as i32 + zero) as usize] += 1;
        }
        votes
    };
    (normals(rho_step, theta_step).into_iter().map(count).collect(), zero)
}

/// The columns and rows of the peaks, with the most votes first.
pub fn ranked_peaks(votes: &[Vec<u32>], threshold: u32, diagonal: bool) -> Vec<(i32, i32)> {
    let at = |x: i32, y: i32| votes.get(y as usize).and_then(|row| row.get(x as usize)).copied().unwrap_or(0);
    let is_peak = |&(x, y): &(i32, i32)| {
        let mut earlier = [(-1, 0), (0, -1), (-1, -1), (1, -1)].into_iter().take(if diagonal { 4 } else { 2 });
        at(x, y) >= threshold && earlier.all(|(dx, dy)| at(x, y) > at(x + dx, y + dy) && at(x, y) >= at(x - dx, y - dy))
    };
    let cells = (0..votes.len() as i32).flat_map(|y| (0..votes[0].len() as i32).map(move |x| (x, y)));
    let mut peaks = Vec::from_iter(cells.filter(is_peak));
    peaks.sort_by_key(|&(x, y)| !at(x, y));
    peaks
}

/// Noise in which about `share` of 256 pixels are points.
pub fn points(size: Size, share: u8) -> Vec<u8> {
    let noise = oxpp_testing::noise::<u8>(3, size.width * size.height);
    noise.into_iter().map(|value| if value <= share { value | 1 } else { 0 }).collect()
}
