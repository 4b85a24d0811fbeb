use crate::testing::*;

on_each_device!(rust_only_choices_are_greedy, many_candidates_are_sorted);

/// Each corner's column, row and strength.
type Chosen = Vec<[f32; 3]>;

struct Case<T> {
    response: Vec<T>,
    mask: Option<Vec<u8>>,
    size: Size,
    capacity: usize,
    settings: ChooseCornersSettings,
}

impl<T: ChooseCorners> Case<T> {
    fn chosen(&self, memory: Memory) -> Chosen {
        let response = upload::<T, C1>(&self.response, self.size, memory);
        let mask = self.mask.as_ref().map(|mask| upload::<u8, C1>(mask, self.size, memory));
        let mut points = upload::<f32, C2>(&vec![-1.0; 2 * self.capacity], Size::new(self.capacity, 1), memory);
        let (mut strengths, mut count) = (table(&vec![-1.0; self.capacity + 1], memory), table(&[-1], memory));
        let corners =
            Corners { points: points.view_mut(), strengths: Some(strengths.view_mut()), count: count.view_mut() };
        choose_corners(response.view(), mask.as_ref().map(Image::view), corners, self.settings, STREAM).unwrap();
        let (points, strengths) = (points.view().to_vec(STREAM).unwrap(), strengths.view().to_vec(STREAM).unwrap());
        let count = count.view().to_vec(STREAM).unwrap()[0] as usize;
        assert!(points[2 * count..].iter().chain(&strengths[count..]).all(|&value| value == -1.0));
        (0..count).map(|i| [points[2 * i], points[2 * i + 1], strengths[i]]).collect()
    }

    fn reference(&self) -> Chosen {
        let (settings, [width, height]) = (self.settings, [self.size.width as isize, self.size.height as isize]);
        let values = Vec::from_iter(self.response.iter().map(|value| value.cast::<f32>().max(0.0)));
        let threshold = settings.threshold.max(settings.quality * values.iter().copied().fold(0.0, f32::max));
        let value = |x: isize, y: isize, excludes: bool| {
            let margin = if excludes { settings.margin as isize } else { 0 };
            let (is_inside, i) = (
                (margin..width - margin).contains(&x) && (margin..height - margin).contains(&y),
                (y * width + x) as usize,
            );
            if is_inside && !(excludes && self.mask.as_ref().is_some_and(|mask| mask[i] == 0)) {
                values[i]
            } else {
                0.0
            }
        };
        let stands = |&(x, y): &(isize, isize)| {
            let neighbours =
                (0..9).filter(|&k| k != 4).map(|k| value(x + k % 3 - 1, y + k / 3 - 1, !settings.excluded_suppress));
            let (own, rival) = (value(x, y, true), neighbours.fold(0.0, f32::max));
            let is_peak = match settings.suppression {
                Suppression::Stronger => own >= rival,
                Suppression::AsStrong => own > rival,
                Suppression::Off => true,
            };
            own > threshold && is_peak
        };
        let places = (0..width * height).rev().map(|i| (i % width, i / width));
        let mut candidates =
            Chosen::from_iter(places.filter(stands).map(|(x, y)| [x as f32, y as f32, value(x, y, true)]));
        candidates.sort_by(|a, b| b[2].total_cmp(&a[2]));
        let mut chosen = Chosen::new();
        for own in candidates {
            let is_far = |other: &[f32; 3]| {
                f64::from((own[0] - other[0]).powi(2) + (own[1] - other[1]).powi(2)) >= settings.min_distance.powi(2)
            };
            if chosen.len() < self.capacity && (settings.min_distance == 0.0 || chosen.iter().all(is_far)) {
                chosen.push(own);
            }
        }
        chosen
    }

    fn check(&self, memory: Memory) -> usize {
        let want = self.reference();
        for_each_setting(memory, || {
            assert!(self.chosen(memory) == want, "{}, {}: {:?}", self.size, self.capacity, self.settings)
        });
        want.len()
    }
}

fn rust_only_choices_are_greedy(memory: Memory) {
    let mut corners = 0;
    for turn in 0..72 {
        let pick = |salt: usize, choices: usize| random(salt as u64, turn) as usize % choices;
        let (width, height) = [(1, 1), (1, 40), (70, 1), (5, 6), (63, 35), (131, 67)][turn % 6];
        let (size, capacity) = (Size::new(width, height), [1, 50, 9000][pick(0, 3)]);
        let settings = ChooseCornersSettings {
            threshold: [0.0, 40.5][pick(1, 2)],
            quality: [0.0, 0.3][pick(2, 2)],
            suppression: [Suppression::Stronger, Suppression::AsStrong, Suppression::Off][turn / 6 % 3],
            margin: [0, 0, 1, 3][pick(3, 4)],
            excluded_suppress: pick(4, 2) == 0,
            min_distance: [0.0, 1.0, 1.2, 2.0, 4.5, 30.0, f64::INFINITY][pick(5, 7)],
        };
        let mask = (pick(6, 2) == 0).then(|| Vec::from_iter((0..width * height).map(|i| (random(7, i) % 3) as u8)));
        // Few levels make many ties.
        let response = noise::<u8>(turn as u64, width * height).iter().map(|value| value & 0xf0).collect();
        corners += Case::<u8> { response, mask: mask.clone(), size, capacity, settings }.check(memory);
        let mut response = noise::<f32>(turn as u64, width * height);
        response.iter_mut().skip(3).step_by(17).for_each(|value| *value = f32::NAN);
        corners += Case { response, mask, size, capacity, settings }.check(memory);
    }
    assert!(corners > 5000);
}

/// They take several bands on the CPU, and three merges on the GPU.
fn many_candidates_are_sorted(memory: Memory) {
    let size = Size::new(1001, 603);
    for (capacity, min_distance) in [(700_000, 0.0), (3000, 0.0), (40_000, 0.0), (700, 25.0)] {
        let settings = ChooseCornersSettings { suppression: Suppression::Off, min_distance, ..Default::default() };
        let case = Case::<u8> { response: noise(1, size.width * size.height), mask: None, size, capacity, settings };
        assert!(case.check(memory) >= capacity.min(530_000));
    }
}
