//! What the filters' tests share: scenes and plain references, with every border, and with windows from one pixel to
//! larger than the image.

pub use oxpp_base::numeric::Scalar;
pub use oxpp_base::*;
pub use oxpp_testing::*;

pub use crate::*;

/// Each lies on one side of a change of algorithm.
#[rustfmt::skip]
pub const WINDOWS: [(usize, usize); 24] = [
    (1, 1), (3, 3), (2, 2), (5, 5), (7, 7), (4, 6), (1, 9), (9, 1), (5, 3), (9, 8), (11, 11), (14, 14), (15, 15),
    (16, 17), (21, 33), (40, 3), (2, 40), (70, 2), (66, 5), (250, 2), (1000, 1), (2, 300), (12, 12), (190, 190),
];
/// The terms that one scene's references may take. Beyond that, outputs are sampled.
pub const REFERENCE_TERMS: usize = 100_000;

#[derive(Clone, Copy, Debug)]
pub struct Scene {
    pub image: Size,
    pub roi: Rect,
    /// `None` reads around the ROI, which the image then has room for.
    pub border: Option<BorderFill>,
    pub window: Size,
    pub anchor: [i32; 2],
    /// Whether the source's rows follow one another without padding, so that they are not aligned.
    pub tight: bool,
    /// Whether the filter is to truncate integer results. The references are truncated or rounded to match.
    pub truncates: bool,
}

impl Scene {
    /// An unbounded source must ignore it.
    pub fn border(&self) -> BorderFill {
        self.border.unwrap_or(BORDERS[0])
    }

    pub fn plain(&self) -> WindowSettings {
        WindowSettings { window: self.window(), border: self.border() }
    }

    pub fn convolving(&self) -> ConvolveSettings {
        ConvolveSettings { border: self.border(), truncates: self.truncates }
    }

    pub fn window(&self) -> Window {
        Window::new(self.window, self.anchor).unwrap()
    }

    pub fn area(&self) -> usize {
        self.window.width * self.window.height
    }

    /// The window's places from the output's own pixel, in rows.
    pub fn places(&self) -> impl Iterator<Item = (isize, isize)> + use<> {
        let (width, [x, y]) = (self.window.width, self.anchor.map(|anchor| anchor as isize));
        (0..self.area()).map(move |i| ((i % width) as isize - x, (i / width) as isize - y))
    }
}

/// The scenes of one window: one for each border, and one without.
pub fn scenes_of((width, height): (usize, usize), centred: bool) -> impl Iterator<Item = Scene> {
    let borders = BORDERS.map(Some).into_iter().chain([None]);
    borders.enumerate().map(move |(index, border)| {
        let pick =
            |salt: usize, choices: usize| random((width * 1009 + height) as u64, index * 16 + salt) as usize % choices;
        let size = match (width * height, (index + width) % 3) {
            (2000.., _) | (_, 0) => Size::new(1 + pick(0, 9), 1 + pick(1, 6)),
            (..50, 1) => Size::new(700 + pick(0, 900), 3 + pick(1, 40)),
            _ => Size::new(130 + pick(0, 60), 33 + pick(1, 40)),
        };
        let anchor = if centred { [width / 2, height / 2] } else { [pick(2, width), pick(3, height)] };
        let (origin, spare) = match border {
            // Enough for a window that is turned about its anchor, too.
            None => (Point::new(width, height), Size::new(width, height)),
            Some(_) if pick(4, 2) == 0 => Default::default(),
            Some(_) => (Point::new(pick(5, 20), pick(6, 20)), Size::new(pick(7, 20), pick(8, 4))),
        };
        Scene {
            image: Size::new(origin.x + size.width + spare.width, origin.y + size.height + spare.height),
            roi: Rect { origin, size },
            border,
            window: Size::new(width, height),
            anchor: anchor.map(|anchor| anchor as i32),
            tight: pick(9, 3) == 0,
            truncates: true,
        }
    })
}

/// Takes the formats in turn, in a way that gives each every border and every kind of window.
pub fn each_scene(memory: Memory, windows: &[(usize, usize)], centred: bool, formats: &[fn(Memory, &Scene)]) {
    for (w, window) in windows.iter().enumerate() {
        for (s, scene) in scenes_of(*window, centred).enumerate() {
            formats[(w + s) % formats.len()](memory, &scene);
        }
    }
}

/// The same for a filter that can truncate or round.
pub fn each_scene_both_ways(memory: Memory, windows: &[(usize, usize)], centred: bool, formats: &[fn(Memory, &Scene)]) {
    each_scene(memory, windows, centred, formats);
    for (w, window) in windows.iter().enumerate() {
        for (s, scene) in scenes_of(*window, centred).enumerate() {
            formats[(w + s + 1) % formats.len()](memory, &Scene { truncates: false, ..scene });
        }
    }
}

/// A GPU's threads take more rows of an image that is large enough to keep it busy.
pub fn each_large_scene(memory: Memory, windows: &[(usize, usize)], formats: &[fn(Memory, &Scene)]) {
    for (w, &(width, height)) in windows.iter().enumerate() {
        for (f, format) in formats.iter().enumerate() {
            let scene = scenes_of((width, height), false).nth((w + f) % (BORDERS.len() + 1)).unwrap();
            let grown = |size: Size| Size::new(size.width + 1300, size.height + 750);
            format(
                memory,
                &Scene { image: grown(scene.image), roi: Rect { size: grown(scene.roi.size), ..scene.roi }, ..scene },
            );
        }
    }
}

/// A source with its border, as numbers.
pub struct Picture {
    pub values: Vec<f64>,
    pub size: Size,
    pub channels: usize,
    pub border: BorderFill,
    pub outside: [f64; 4],
}

impl Picture {
    pub fn at(&self, x: isize, y: isize, channel: usize) -> f64 {
        let place = stand_in(self.border, x, self.size.width).zip(stand_in(self.border, y, self.size.height));
        place.map_or(self.outside[channel], |(x, y)| self.values[(y * self.size.width + x) * self.channels + channel])
    }
}

/// One output's view of the source.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    pub picture: &'a Picture,
    pub x: isize,
    pub y: isize,
    pub channel: usize,
}

impl Spot<'_> {
    pub fn at(&self, (x, y): (isize, isize)) -> f64 {
        self.picture.at(self.x + x, self.y + y, self.channel)
    }
}

/// A filter. It is told where its images are, so that it can put its taps there.
pub type Run<'a, S, L, D, M> = &'a dyn Fn(FilterSource<'_, S, L>, ViewMut<'_, D, M>, Memory) -> Result<()>;

/// The destination, whose ROI has a margin that must keep its noise.
pub fn results<S: Scalar, L: Layout, D: Scalar, M: Layout>(
    memory: Memory,
    scene: &Scene,
    elements: &[S],
    run: Run<'_, S, L, D, M>,
) -> Vec<D> {
    let stored = if scene.tight { Size::new(scene.image.width * scene.image.height, 1) } else { scene.image };
    let src = upload::<S, L>(elements, stored, memory);
    let step =
        if scene.tight { (scene.image.width * L::CHANNELS * size_of::<S>()) as isize } else { src.view().step() };
    // SAFETY: these are the pixels of `src`, which outlives the view.
    let view = unsafe { View::<S, L>::from_raw_parts(src.view().as_ptr(), step, scene.image) }.unwrap();
    let from = match scene.border {
        Some(_) => FilterSource::at(view, scene.roi.origin).unwrap(),
        // SAFETY: the scene leaves room for the windows around the ROI.
        None => unsafe { FilterSource::unbounded(view.roi(scene.roi).unwrap()) },
    };
    let outer = Size::new(scene.roi.size.width + 2, scene.roi.size.height + 2);
    let mut dst = upload::<D, M>(&noise(3, outer.width * outer.height * M::CHANNELS), outer, memory);
    run(from, dst.view_mut().roi(Rect { origin: Point::new(1, 1), ..scene.roi }).unwrap(), memory).unwrap();
    dst.view().to_vec(STREAM).unwrap()
}

/// Every setting and device must give the same bits, and those must be within `tolerance` of `want`.
pub fn check<S: Scalar, L: Layout, D: Scalar, M: Layout>(
    memory: Memory,
    scene: &Scene,
    run: Run<'_, S, L, D, M>,
    tolerance: f64,
    want: &dyn Fn(Spot<'_>) -> f64,
) {
    let elements = noise::<S>(9, scene.image.width * scene.image.height * L::CHANNELS);
    let context = || {
        format!(
            "{} {} to {}, {scene:?}",
            std::any::type_name::<S>(),
            std::any::type_name::<L>(),
            std::any::type_name::<D>()
        )
    };
    let first = results(Memory::Host, scene, &elements, run);
    for_each_setting(memory, || assert_same(&results(memory, scene, &elements, run), &first, |_| context()));

    let border = scene.border.unwrap_or(BorderFill::REPLICATE);
    let outside = border.value.map(|value| value.cast::<S>().cast());
    let numbers = |elements: &[D]| elements.iter().map(|value| value.cast()).collect::<Vec<f64>>();
    let values = elements.iter().map(|value| value.cast()).collect();
    let picture = Picture { values, size: scene.image, channels: L::CHANNELS, border, outside };
    let (least, greatest) = (f64::MIN.cast::<D>().cast(), f64::MAX.cast::<D>().cast());
    // A rounded result is within little more than half a level of the number itself.
    let is_near = D::INTEGER && !scene.truncates && tolerance == 1.0;
    let stored = |value: f64| match (D::INTEGER, scene.truncates) {
        _ if is_near => value.clamp(least, greatest),
        (true, true) => value.trunc().cast::<D>().cast(),
        (true, false) => value.round().cast::<D>().cast(),
        (false, _) => value.cast::<D>().cast(),
    };
    let tolerance = if is_near { 0.6 } else { tolerance };
    let expected = |spot: Spot<'_>| stored(want(spot));
    let outputs = [numbers(&first), numbers(&noise(3, first.len()))];
    if let Some(fault) = find_fault(scene, &picture, outputs, [M::WRITTEN, M::CHANNELS], tolerance, &expected) {
        panic!("{fault}: {}", context());
    }
}

pub fn find_fault(
    scene: &Scene,
    picture: &Picture,
    [after, before]: [Vec<f64>; 2],
    [written, channels]: [usize; 2],
    tolerance: f64,
    want: &dyn Fn(Spot<'_>) -> f64,
) -> Option<String> {
    let Rect { origin, size } = scene.roi;
    let one_in = (size.width * size.height * written * scene.area()).div_ceil(REFERENCE_TERMS) as u64;
    (0..after.len()).find_map(|i| {
        let (x, y, channel) = (i / channels % (size.width + 2), i / channels / (size.width + 2), i % channels);
        let (want, tolerance) = if !(1..=size.width).contains(&x)
            || !(1..=size.height).contains(&y)
            || channel >= written
        {
            (before[i], 0.0)
        } else if random(5, i).is_multiple_of(one_in) {
            (want(Spot { picture, x: (origin.x + x - 1) as isize, y: (origin.y + y - 1) as isize, channel }), tolerance)
        } else {
            return None;
        };
        let agrees = after[i] == want || (after[i] - want).abs() <= tolerance;
        (!agrees).then(|| {
            format!("channel {channel} at ({}, {}) is {}, not {want}", x as isize - 1, y as isize - 1, after[i])
        })
    })
}

pub fn table<K: Element>(entries: &[K], memory: Memory) -> Image<K, C1> {
    upload(entries, Size::new(entries.len(), 1), memory)
}

/// For results of float arithmetic on `noise`, whose floats are within about 200.
pub fn rounding<D: Scalar>() -> f64 {
    match (D::INTEGER, size_of::<D>()) {
        (true, 4) => 4096.0,
        (true, _) => 1.0,
        (false, 2) => 0.25,
        (false, _) => 2e-3,
    }
}

pub const BORDERS: [BorderFill; 5] = [
    BorderFill::constant([7.0, -3.0, 300.5, 0.0]),
    BorderFill::REPLICATE,
    BorderFill::WRAP,
    BorderFill::REFLECT,
    BorderFill::MIRROR,
];

/// Follows the border's pattern one pixel at a time.
pub fn stand_in(border: BorderFill, mut i: isize, size: usize) -> Option<usize> {
    let last = size as isize - 1;
    while i < 0 || i > last {
        i = match (border.rule, i < 0) {
            (Border::Constant, _) => return None,
            (Border::Wrap, before) => {
                if before {
                    i + last + 1
                } else {
                    i - last - 1
                }
            }
            (Border::Reflect, before) => {
                if before {
                    -1 - i
                } else {
                    2 * last + 1 - i
                }
            }
            (Border::Mirror, before) if last > 0 => {
                if before {
                    -i
                } else {
                    2 * last - i
                }
            }
            _ => i.clamp(0, last),
        };
    }
    Some(i as usize)
}

pub fn weighed(scene: &Scene, spot: Spot<'_>, taps: impl Iterator<Item = f64>) -> f64 {
    scene.places().zip(taps).map(|((x, y), tap)| tap * spot.at((-x, -y))).sum()
}

pub fn total(scene: &Scene, spot: Spot<'_>) -> f64 {
    scene.places().map(|place| spot.at(place)).sum()
}

pub fn bell(squared_distance: f64, variance: f64) -> f64 {
    (-0.5 * squared_distance / variance).exp()
}

pub fn weighed_mean(terms: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (sum, weights) =
        terms.fold((0.0, 0.0), |(sum, weights), (value, weight)| (sum + value * weight, weights + weight));
    sum / weights
}

pub fn largest(values: impl Iterator<Item = f64>, sign: f64) -> f64 {
    sign * values.map(|value| sign * value).reduce(f64::max).unwrap_or(f32::MIN.into())
}

/// A third of its entries are zero, unless it is full. The first never is.
pub fn mask_of(scene: &Scene, full: bool) -> Vec<u8> {
    (0..scene.area()).map(|i| if full || i == 0 { 7 } else { (random(2, i) % 3) as u8 }).collect()
}

pub fn under<'a>(scene: &Scene, mask: &'a [u8]) -> impl Iterator<Item = (isize, isize)> + use<'a> {
    scene.places().zip(mask).filter(|(_, entry)| **entry != 0).map(|(place, _)| place)
}

pub const OPERATORS: [GradientOperator; 4] =
    [GradientOperator::Prewitt, GradientOperator::Scharr, GradientOperator::Sobel, GradientOperator::Sobel5x5];
/// Room for the largest operator and margin.
pub const REACH: [(usize, usize); 2] = [(9, 9), (9, 11)];

/// Of the channel whose gradient is the longest. X grows to the right.
pub fn gradient(spot: Spot<'_>, operator: GradientOperator) -> [f64; 2] {
    let (weights, slopes): (&[f64], &[f64]) = match operator {
        GradientOperator::Prewitt => (&[1.0, 1.0, 1.0], &[-1.0, 0.0, 1.0]),
        GradientOperator::Scharr => (&[3.0, 10.0, 3.0], &[-1.0, 0.0, 1.0]),
        GradientOperator::Sobel => (&[1.0, 2.0, 1.0], &[-1.0, 0.0, 1.0]),
        GradientOperator::Sobel5x5 => (&[1.0, 4.0, 6.0, 4.0, 1.0], &[-1.0, -2.0, 0.0, 2.0, 1.0]),
    };
    let first = -(weights.len() as isize / 2);
    let weigh = |channel, across: &[f64], down: &[f64]| -> f64 {
        let line = |y| (first..).zip(across).map(|(x, tap)| tap * Spot { channel, ..spot }.at((x, y))).sum::<f64>();
        (first..).zip(down).map(|(y, tap)| tap * line(y)).sum()
    };
    let each =
        (0..spot.picture.channels).map(|channel| [weigh(channel, slopes, weights), weigh(channel, weights, slopes)]);
    each.reduce(|a, b| if b[0].powi(2) + b[1].powi(2) > a[0].powi(2) + a[1].powi(2) { b } else { a }).unwrap()
}

/// That of a neighbour. A replicated border repeats the edge's.
pub fn nearby(scene: &Scene, spot: Spot<'_>, (x, y): (isize, isize), operator: GradientOperator) -> [f64; 2] {
    let place = |at: isize, size: usize| {
        if scene.border == Some(BorderFill::REPLICATE) { at.clamp(0, size as isize - 1) } else { at }
    };
    gradient(
        Spot { x: place(spot.x + x, scene.image.width), y: place(spot.y + y, scene.image.height), ..spot },
        operator,
    )
}
