//! The window filters against plain references, with every border, and with windows from one pixel to
//! larger than the image.

mod edges;
mod linear;
mod order;

use oxpp_core::numeric::Scalar;
use oxpp_core::ops::{Border, Bordered, Window};
use oxpp_core::*;

use crate::separable::{BORDERS, stand_in};
use crate::support::*;

/// Each lies on one side of a change of algorithm.
#[rustfmt::skip]
const WINDOWS: [(usize, usize); 24] = [
    (1, 1), (3, 3), (2, 2), (5, 5), (7, 7), (4, 6), (1, 9), (9, 1), (5, 3), (9, 8), (11, 11), (14, 14), (15, 15),
    (16, 17), (21, 33), (40, 3), (2, 40), (70, 2), (66, 5), (250, 2), (1000, 1), (2, 300), (12, 12), (190, 190),
];
/// The terms that one scene's references may take. Beyond that, outputs are sampled.
const REFERENCE_TERMS: usize = 100_000;

#[derive(Clone, Copy, Debug)]
struct Scene {
    image: Size,
    roi: Rect,
    /// `None` reads around the ROI, which the image then has room for.
    border: Option<Border>,
    window: Size,
    anchor: [i32; 2],
    /// Whether the source's rows follow one another without padding, so that they are not aligned.
    tight: bool,
}

impl Scene {
    fn window(&self) -> Window {
        Window::new(self.window, self.anchor).unwrap()
    }

    fn area(&self) -> usize {
        self.window.width * self.window.height
    }

    /// The window's places from the output's own pixel, in rows.
    fn places(&self) -> impl Iterator<Item = (isize, isize)> + use<> {
        let (width, [x, y]) = (self.window.width, self.anchor.map(|anchor| anchor as isize));
        (0..self.area()).map(move |i| ((i % width) as isize - x, (i / width) as isize - y))
    }
}

/// The scenes of one window: one for each border, and one without.
fn scenes_of((width, height): (usize, usize), centred: bool) -> impl Iterator<Item = Scene> {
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
        }
    })
}

/// Takes the formats in turn, in a way that gives each every border and every kind of window.
fn each_scene(memory: Memory, windows: &[(usize, usize)], centred: bool, formats: &[fn(Memory, &Scene)]) {
    for (w, window) in windows.iter().enumerate() {
        for (s, scene) in scenes_of(*window, centred).enumerate() {
            formats[(w + s) % formats.len()](memory, &scene);
        }
    }
}

/// A GPU's threads take more rows of an image that is large enough to keep it busy.
fn each_large_scene(memory: Memory, windows: &[(usize, usize)], formats: &[fn(Memory, &Scene)]) {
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
struct Picture {
    values: Vec<f64>,
    size: Size,
    channels: usize,
    border: Border,
    outside: [f64; 4],
}

impl Picture {
    fn at(&self, x: isize, y: isize, channel: usize) -> f64 {
        let place = stand_in(self.border, x, self.size.width).zip(stand_in(self.border, y, self.size.height));
        place.map_or(self.outside[channel], |(x, y)| self.values[(y * self.size.width + x) * self.channels + channel])
    }
}

/// One output's view of the source.
#[derive(Clone, Copy)]
struct Spot<'a> {
    picture: &'a Picture,
    x: isize,
    y: isize,
    channel: usize,
}

impl Spot<'_> {
    fn at(&self, (x, y): (isize, isize)) -> f64 {
        self.picture.at(self.x + x, self.y + y, self.channel)
    }
}

/// A filter. It is told where its images are, so that it can put its taps there.
type Run<'a, S, L, D, M> = &'a dyn Fn(Bordered<'_, S, L>, ViewMut<'_, D, M>, Memory) -> Result<()>;

/// The destination, whose ROI has a margin that must keep its noise.
fn results<S: Scalar, L: Layout, D: Scalar, M: Layout>(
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
        Some(border) => Bordered::new(view, scene.roi.origin, border).unwrap(),
        // SAFETY: the scene leaves room for the windows around the ROI.
        None => unsafe { Bordered::unbounded(view.roi(scene.roi).unwrap()) },
    };
    let outer = Size::new(scene.roi.size.width + 2, scene.roi.size.height + 2);
    let mut dst = upload::<D, M>(&noise(3, outer.width * outer.height * M::CHANNELS), outer, memory);
    run(from, dst.view_mut().roi(Rect { origin: Point::new(1, 1), ..scene.roi }).unwrap(), memory).unwrap();
    dst.view().to_vec(STREAM).unwrap()
}

/// Every setting and device must give the same bits, and those must be within `tolerance` of `want`.
fn check<S: Scalar, L: Layout, D: Scalar, M: Layout>(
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

    let border = scene.border.unwrap_or(Border::Replicate);
    let outside =
        if let Border::Constant(values) = border { values.map(|value| value.cast::<S>().cast()) } else { [0.0; 4] };
    let numbers = |elements: &[D]| elements.iter().map(|value| value.cast()).collect::<Vec<f64>>();
    let values = elements.iter().map(|value| value.cast()).collect();
    let picture = Picture { values, size: scene.image, channels: L::CHANNELS, border, outside };
    let stored = |value: f64| if D::INTEGER { value.trunc() } else { value }.cast::<D>().cast();
    let expected = |spot: Spot<'_>| stored(want(spot));
    let outputs = [numbers(&first), numbers(&noise(3, first.len()))];
    if let Some(fault) = find_fault(scene, &picture, outputs, [M::WRITTEN, M::CHANNELS], tolerance, &expected) {
        panic!("{fault}: {}", context());
    }
}

fn find_fault(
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

fn table<K: Element>(entries: &[K], memory: Memory) -> Image<K, C1> {
    upload(entries, Size::new(entries.len(), 1), memory)
}

/// For results of float arithmetic on `noise`, whose floats are within about 200.
fn rounding<D: Scalar>() -> f64 {
    match (D::INTEGER, size_of::<D>()) {
        (true, 4) => 4096.0,
        (true, _) => 1.0,
        (false, 2) => 0.25,
        (false, _) => 2e-3,
    }
}

#[test]
fn windows_have_limits() {
    let is_taken = |width, height| Window::centred(Size::new(width, height)).is_ok();
    assert!(is_taken(1, 65_535) && is_taken(4096, 4096));
    assert!(!is_taken(0, 3) && !is_taken(1, 65_536) && !is_taken(4097, 4096));
}
