use oxpp_base::Image;
use oxpp_testing::*;

use super::*;
use crate::hough::testing::*;

on_each_device!(rust_only_circles_of_noise, many_centres, refusals);

const USUAL: HoughCirclesSettings = HoughCirclesSettings {
    centre_step: 1.0,
    min_distance: 4.5,
    centre_threshold: 3,
    radius_threshold: 4,
    min_radius: 2,
    max_radius: 21,
};

fn find([edges, image]: &[Image<u8, C1>; 2], capacity: usize, settings: HoughCirclesSettings) -> Result<Vec<f32>> {
    let (mut found, mut count) =
        (Image::new(Size::new(capacity, 1), edges.memory())?, Image::new(Size::new(1, 1), edges.memory())?);
    hough_circles(edges.view(), image.view(), found.view_mut(), count.view_mut(), settings, STREAM)?;
    Ok(found.view().to_vec(STREAM)?[..3 * count.view().to_vec(STREAM)?[0] as usize].to_vec())
}

fn reference(edges: &[u8], image: &[u8], size: Size, settings: HoughCirclesSettings) -> Vec<f32> {
    let HoughCirclesSettings { centre_step, min_radius, .. } = settings;
    let (width, height, scale) = (size.width as i32, size.height as i32, 1.0 / centre_step);
    let (points, max_radius) = ((0..width * height).filter(|&i| edges[i as usize] != 0), settings.max_radius.min(500));
    let points = Vec::from_iter(points.map(|i| (i % width, i / width)));
    let mut votes = vec![vec![0; (width as f32 * scale).ceil() as usize]; (height as f32 * scale).ceil() as usize];
    for &(x, y) in &points {
        let at = |dx: i32, dy: i32| {
            i32::from(image[((y + dy).clamp(0, height - 1) * width + (x + dx).clamp(0, width - 1)) as usize])
        };
        let gradient =
            [-1, 0, 0, 1].iter().fold([0; 2], |[a, b], &i| [a + at(1, i) - at(-1, i), b + at(i, 1) - at(i, -1)]);
        let length = ((gradient[0].pow(2) + gradient[1].pow(2)) as f32).sqrt();
        let fixed = |value: i32, divisor: f32| (value as f32 * scale * 1024.0 / divisor).round_ties_even() as i32;
        for radius in
            (min_radius as i32..=max_radius as i32).flat_map(|radius| [radius, -radius]).filter(|_| length > 0.0)
        {
            let [column, row] = [(x, gradient[0]), (y, gradient[1])]
                .map(|(from, slope)| (fixed(from, 1.0) + radius * fixed(slope, length)) >> 10);
            votes
                .get_mut(row as usize)
                .and_then(|row| row.get_mut(column as usize))
                .into_iter()
                .for_each(|cell| *cell += 1);
        }
    }
    let (mut kept, mut circles) = (Vec::<(i32, i32)>::new(), Vec::new());
    for (column, row) in ranked_peaks(&votes, settings.centre_threshold, false) {
        if kept
            .iter()
            .any(|(x, y)| (((x - column).pow(2) + (y - row).pow(2)) as f32) < (settings.min_distance * scale).powi(2))
        {
            continue;
        }
        kept.push((column, row));
        let ([x, y], mut counts) =
            ([column, row].map(|cell| (cell as f32 + 0.5) * centre_step), vec![0; max_radius as usize + 1]);
        let radii = points.iter().map(|point| ((x - point.0 as f32).powi(2) + (y - point.1 as f32).powi(2)).sqrt());
        for radius in radii.filter(|radius| (min_radius as f32..=max_radius as f32).contains(radius)) {
            counts[(radius - min_radius as f32).round_ties_even() as usize] += 1;
        }
        let peaks = ranked_peaks(&[counts], settings.radius_threshold, false);
        circles.extend(peaks.into_iter().flat_map(|(bin, _)| [x, y, (bin as u32 + min_radius) as f32]));
    }
    circles
}

fn check(memory: Memory, size: Size, share: u8, settings: HoughCirclesSettings) {
    let pixels = [points(size, share), noise::<u8>(5, size.width * size.height)];
    let (want, images) =
        (reference(&pixels[0], &pixels[1], size, settings), pixels.map(|pixels| upload(&pixels, size, memory)));
    assert!(!want.is_empty(), "{size} has no circles");
    for_each_setting(memory, || {
        for capacity in [want.len(), want.len().div_ceil(9)] {
            let want = &want[..want.len().min(3 * capacity)];
            assert_same(&find(&images, capacity, settings).unwrap(), want, |_| format!("{size}, {settings:?}"));
        }
    });
}

fn rust_only_circles_of_noise(memory: Memory) {
    check(memory, Size::new(67, 45), 30, USUAL);
    check(memory, Size::new(45, 67), 30, HoughCirclesSettings { centre_step: 2.3, min_distance: 0.0, ..USUAL });
    check(
        memory,
        Size::new(33, 20),
        90,
        HoughCirclesSettings { centre_step: 0.6, min_radius: 0, max_radius: u32::MAX, ..USUAL },
    );
    check(
        memory,
        Size::new(300, 2),
        200,
        HoughCirclesSettings { min_distance: f32::INFINITY, radius_threshold: 1, max_radius: 290, ..USUAL },
    );
}

/// More centres than a block sorts or spaces at once, and enough votes for several threads.
fn many_centres(memory: Memory) {
    check(memory, Size::new(401, 300), 25, USUAL);
    check(
        memory,
        Size::new(401, 300),
        25,
        HoughCirclesSettings { centre_step: 1.5, min_distance: 37.0, max_radius: 70, ..USUAL },
    );
}

fn refusals(memory: Memory) {
    let images = [0; 2].map(|_| upload(&[1], Size::new(1, 1), memory));
    assert!(find(&images, 1, HoughCirclesSettings { min_radius: 99, max_radius: 100, ..USUAL }).unwrap().is_empty());
    let wrong = [
        HoughCirclesSettings { centre_step: 0.0, ..USUAL },
        HoughCirclesSettings { min_distance: f32::NAN, ..USUAL },
        HoughCirclesSettings { centre_threshold: 0, ..USUAL },
        HoughCirclesSettings { min_radius: 22, ..USUAL },
    ];
    for settings in wrong {
        assert!(matches!(find(&images, 1, settings), Err(Error::Setting { .. })), "{settings:?}");
    }
    assert_eq!(find(&images, 1, HoughCirclesSettings { centre_step: 1e-9, ..USUAL }), Err(Error::TooLarge));
}
