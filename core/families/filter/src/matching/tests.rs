use MatchExtent::*;
use MatchMeasure::*;

use crate::testing::*;

on_each_device!(
    bytes_are_exact,
    reals_are_near,
    a_flat_window_is_no_match,
    a_faint_texture_keeps_its_digits,
    a_wild_pixel_stays_in_its_windows,
    the_scratch_memory_is_enough,
    rust_only_channels_are_scored_jointly,
);

const MEASURES: [MatchMeasure; 3] = [CentredCorrelation, Correlation, SquaredDistance];
/// Each lies on one side of a change of algorithm, on one device or both.
const TEMPLATES: [(usize, usize); 11] =
    [(1, 1), (5, 3), (8, 8), (2, 40), (20, 20), (33, 33), (34, 21), (66, 70), (129, 129), (130, 9), (1030, 2)];

/// One call, in numbers.
struct Trial {
    src: Vec<f64>,
    size: Size,
    template: Vec<f64>,
    window: Size,
    settings: MatchSettings,
}

impl Trial {
    /// With the template cut from the source's `(x, y)`.
    fn cut(src: Vec<f64>, size: Size, [x, y]: [usize; 2], side: usize) -> Self {
        let template = (0..side * side).map(|i| src[(y + i / side) * size.width + x + i % side]).collect();
        Self { src, size, template, window: Size::new(side, side), settings: MatchSettings::DEFAULT }
    }

    fn outputs(&self) -> Size {
        self.settings.extent.size(self.size, self.window).unwrap()
    }

    fn scores<S: MatchTemplate<D>, D: Scalar, L: Layout>(&self, memory: Memory, scratch: Scratch<'_>) -> Vec<f64> {
        let image =
            |values: &[f64], size| upload::<S, L>(&values.iter().map(|x| x.cast()).collect::<Vec<_>>(), size, memory);
        let (src, template, outputs) =
            (image(&self.src, self.size), image(&self.template, self.window), self.outputs());
        let mut dst = upload::<D, L>(&vec![7.0.cast(); outputs.width * outputs.height * L::CHANNELS], outputs, memory);
        match_template(src.view(), template.view(), dst.view_mut(), scratch, self.settings, STREAM).unwrap();
        dst.view().to_vec(STREAM).unwrap().into_iter().map(D::cast).collect()
    }

    /// The score of scalar `i` by the textbook's formula, and the size beside which its error must be small.
    fn reference(&self, picture: &Picture, i: usize) -> [f64; 2] {
        let (Size { width, height }, channels, outputs) = (self.window, picture.channels, self.outputs());
        let before = |side: usize| [0, side / 2, side - 1][self.settings.extent as usize] as isize;
        let (x, y) = ((i / channels % outputs.width) as isize, (i / channels / outputs.width) as isize);
        let spot = Spot { picture, x: x - before(width), y: y - before(height), channel: i % channels };
        let mut s: Vec<_> =
            (0..width * height).map(|k| spot.at(((k % width) as isize, (k / width) as isize))).collect();
        let mut t: Vec<_> = self.template.iter().skip(spot.channel).step_by(channels).copied().collect();
        for values in [&mut s, &mut t].into_iter().filter(|_| self.settings.measure == CentredCorrelation) {
            let mean = values[0] + values.iter().map(|x| x - values[0]).sum::<f64>() / values.len() as f64;
            values.iter_mut().for_each(|x| *x -= mean);
        }
        let sum = |term: fn(f64, f64) -> f64| s.iter().zip(&t).map(|(s, t)| term(*s, *t)).sum::<f64>();
        let (is_distance, norms) =
            (self.settings.measure == SquaredDistance, (sum(|s, _| s * s) * sum(|_, t| t * t)).sqrt());
        let total = if is_distance { sum(|s, t| (s - t) * (s - t)) } else { sum(|s, t| s * t) };
        match (self.settings.normalizes, norms == 0.0) {
            (false, _) => [total, norms.max(total)],
            (true, false) => [total / norms, (total / norms).max(1.0)],
            (true, true) => [if total == 0.0 { 0.0 } else { f32::MAX.into() }, 0.0],
        }
    }

    /// Gives the scores, which must be near the reference, and as near the CPU's, or for bytes the same.
    fn check<S: MatchTemplate<D>, D: Scalar, L: Layout>(&self, memory: Memory, tolerance: f64) -> Vec<f64> {
        let Self { size, window, settings, .. } = *self;
        let context = format!("{} {size:?} under {window:?}, {settings:?}", std::any::type_name::<(S, D, L)>());
        let outside = settings.border.value.map(|value| value.cast::<S>().cast());
        let values = self.src.iter().map(|x| x.cast::<S>().cast()).collect();
        let picture = Picture { values, size, channels: L::CHANNELS, border: settings.border, outside };
        let mut scores = self.scores::<S, D, L>(Memory::Host, Scratch::NONE);
        let one_in = (scores.len() * window.width * window.height).div_ceil(4 * REFERENCE_TERMS) as u64;
        let sampled = (0..scores.len()).filter(|i| random(5, *i).is_multiple_of(one_in));
        let wanted: Vec<_> = sampled.map(|i| (i, self.reference(&picture, i))).collect();
        for_each_setting(memory, || {
            let got = self.scores::<S, D, L>(memory, Scratch::NONE);
            if memory == Memory::Host || size_of::<S>() == 1 {
                assert_same(&got, &scores, |_| context.clone());
            }
            scores = got;
        });
        for (i, [want, scale]) in wanted {
            let (want, allowed) = match (i % L::CHANNELS < L::WRITTEN, D::INTEGER) {
                (false, _) => (7.0, 0.0),
                (true, true) => ((want * 2f64.powi(-settings.scale)).clamp(0.0, 255.0), 0.501),
                (true, false) => (want, tolerance * scale),
            };
            let agrees = (scores[i] - want).abs() <= allowed || !(want.is_finite() || scores[i].is_finite());
            assert!(agrees, "score {i} is {}, not {want}: {context}", scores[i]);
        }
        scores
    }
}

fn of_noise<S: MatchTemplate<D>, D: Scalar, L: Layout>(memory: Memory, window: Size, turn: usize) {
    let pick = |salt: usize, choices: usize| random(turn as u64, salt) as usize % choices;
    let (extent, is_long) = ([Valid, Same, Full][pick(0, 3)], window.width.min(window.height) < 64);
    // Unless the template must lie within the source, it may be the larger.
    let least = if extent == Valid { window } else { Size::new(1, 1) };
    let size = Size::new(least.width + pick(1, if is_long { 300 } else { 40 }), least.height + pick(2, 40));
    let settings = MatchSettings {
        measure: MEASURES[turn % 3],
        normalizes: D::INTEGER || pick(3, 3) > 0,
        extent,
        border: BORDERS[pick(4, BORDERS.len())],
        scale: -7,
        truncates: false,
    };
    let pixels = |seed, size: Size| noise::<S>(seed, size.width * size.height * L::CHANNELS).into_iter().map(S::cast);
    let trial = Trial { src: pixels(1, size).collect(), size, template: pixels(2, window).collect(), window, settings };
    trial.check::<S, D, L>(memory, [3e-7, 3e-6, 3e-6, 1e-11][size_of::<S>().ilog2() as usize]);
}

fn each_template(memory: Memory, formats: [fn(Memory, Size, usize); 4]) {
    for (t, (width, height)) in TEMPLATES.into_iter().enumerate() {
        (0..3).for_each(|measure| formats[(t + measure) % 4](memory, Size::new(width, height), 3 * t + measure));
    }
}

fn bytes_are_exact(memory: Memory) {
    let formats = [of_noise::<u8, f32, C1>, of_noise::<i8, f32, C1>, of_noise::<u8, u8, C3>, of_noise::<i8, f32, AC4>];
    each_template(memory, formats);
    // The greatest sums, on either side of the greatest template that the GPU sums in 32 bits.
    for side in [129, 182] {
        let size = Size::new(side + 3, side + 1);
        let src = (0..size.width * size.height).map(|i| if i % 1000 == 0 { 254.0 } else { 255.0 }).collect();
        assert_eq!(Trial::cut(src, size, [1, 0], side).check::<u8, f32, C1>(memory, 3e-7)[1], 1.0);
    }
}

fn reals_are_near(memory: Memory) {
    let formats =
        [of_noise::<f32, f32, C1>, of_noise::<u16, f32, C3>, of_noise::<f64, f64, C1>, of_noise::<f32, f32, AC4>];
    each_template(memory, formats);
}

const FIELD: Size = Size::new(120, 60);

/// Noise from 0 to 1 in `level(x, y, noise)`.
fn field(level: impl Fn(usize, usize, f64) -> f64) -> Vec<f64> {
    let noise = |i| (random(3, i) % 1024) as f64 / 1024.0;
    (0..FIELD.width * FIELD.height).map(|i| level(i % FIELD.width, i / FIELD.width, noise(i))).collect()
}

fn a_flat_window_is_no_match(memory: Memory) {
    for side in [7, 40] {
        let src = field(|x, _, noise| if x < 60 { 201.0 } else { (noise * 256.0).floor() });
        let mut trial = Trial::cut(src, FIELD, [70, 5], side);
        let width = trial.outputs().width;
        for scores in [trial.check::<u8, f32, C1>(memory, 3e-7), trial.check::<f32, f32, C1>(memory, 3e-6)] {
            assert!(scores.chunks(width).all(|row| row[..=60 - side].iter().all(|score| *score == 0.0)));
            assert!((1.0 - 1e-6..=1.0).contains(&scores[5 * width + 70]));
        }
        trial.template.fill(0.1_f32.into());
        assert!(trial.check::<f32, f32, C1>(memory, 0.0).iter().all(|score| *score == 0.0));
    }
}

fn a_faint_texture_keeps_its_digits(memory: Memory) {
    for (side, measure) in [7, 40].into_iter().flat_map(|side| MEASURES.map(|measure| (side, measure))) {
        // The dark stripe is in the bright windows' tile, and in some windows' pivots.
        let src = field(|x, _, noise| (if x < 4 { 0.0 } else { 65000.0 }) + (noise * 3.0).floor());
        let mut trial = Trial::cut(src, FIELD, [50, 9], side);
        trial.settings.measure = measure;
        trial.check::<u16, f32, C1>(memory, 3e-6);
        trial.src.iter_mut().chain(&mut trial.template).for_each(|pixel| *pixel += 1e7);
        trial.check::<f32, f32, C1>(memory, 3e-6);
    }
}

fn a_wild_pixel_stays_in_its_windows(memory: Memory) {
    for (w, wild) in [f64::NAN, f64::INFINITY, 2f64.powi(100)].into_iter().enumerate() {
        for (side, measure) in [7, 21].into_iter().flat_map(|side| MEASURES.map(|measure| (side, measure))) {
            let mut trial =
                Trial::cut(field(|x, y, noise| if (x, y) == (90, 30) { wild } else { noise }), FIELD, [3, 2], side);
            trial.settings = MatchSettings { measure, normalizes: w != 0 || measure != Correlation, ..trial.settings };
            trial.check::<f32, f32, C1>(memory, 3e-6);
        }
    }
}

fn the_scratch_memory_is_enough(memory: Memory) {
    let (trial, pixel) =
        (Trial::cut(field(|_, _, noise| noise), FIELD, [3, 2], 30), PixelType::new(ElementType::F32, LayoutType::C1));
    let bytes = match_template_scratch_bytes(FIELD, trial.window, pixel, Valid).unwrap();
    let mut buffer = upload::<u8, C1>(&vec![0xff; bytes + 64], Size::new(bytes + 64, 1), memory);
    let part = buffer.view_mut().roi(Rect { origin: Point::new(1, 0), size: Size::new(bytes, 1) }).unwrap();
    let scores = trial.scores::<f32, f32, C1>(memory, part.into());
    assert_same(&scores, &trial.scores::<f32, f32, C1>(memory, Scratch::NONE), |_| String::new());
    let after = buffer.view().to_vec(STREAM).unwrap();
    assert!(after[..1].iter().chain(&after[1 + bytes..]).all(|byte| *byte == 0xff));
}

#[test]
fn sizes_must_fit() {
    let (short, long) = (View::<u8, C1>::from_row(&[1, 2]).unwrap(), View::from_row(&[1, 2, 3]).unwrap());
    let mut scores = [7.0_f32; 3];
    for (src, template) in [(short, long), (long, short)] {
        let dst = ViewMut::from_row(&mut scores).unwrap();
        let outcome = match_template(src, template, dst, Scratch::NONE, MatchSettings::DEFAULT, STREAM);
        assert!(matches!(outcome, Err(Error::SizeMismatch(..))));
    }
    assert_eq!(scores, [7.0; 3]);
}

fn rust_only_channels_are_scored_jointly(memory: Memory) {
    fn format<S: MatchTemplate<f32>, L: Layout>(memory: Memory, window: Size, spare: Size, normalizes: bool) {
        let size = Size::new(window.width + spare.width, window.height + spare.height);
        let [src, template] =
            [size, window].map(|size| noise::<S>(size.width as u64, size.width * size.height * L::CHANNELS));
        let images = [(&src, size), (&template, window)].map(|(pixels, size)| upload::<S, L>(pixels, size, memory));
        for measure in MEASURES {
            let channel = |pixels: &[S], width: usize, first: usize, c: usize| {
                let at =
                    |k: usize| pixels[(first + k / window.width * width + k % window.width) * L::CHANNELS + c].cast();
                let values: Vec<f64> = (0..window.width * window.height).map(at).collect();
                let mean =
                    if measure == CentredCorrelation { values.iter().sum::<f64>() / values.len() as f64 } else { 0.0 };
                values.into_iter().map(move |value| value - mean)
            };
            let all =
                |pixels, width, first| Vec::from_iter((0..L::WRITTEN).flat_map(|c| channel(pixels, width, first, c)));
            let settings = MatchSettings { measure, normalizes, ..Default::default() };
            let scores_in = |[src, template]: &[Image<S, L>; 2], memory| {
                let mut dst = Image::new(Size::new(spare.width + 1, spare.height + 1), memory).unwrap();
                match_template_jointly(src.view(), template.view(), dst.view_mut(), settings, STREAM).unwrap();
                dst.view().to_vec(STREAM).unwrap()
            };
            let on_host = [(&src, size), (&template, window)].map(|(pixels, size)| upload(pixels, size, Memory::Host));
            let first = scores_in(&on_host, Memory::Host);
            for_each_setting(memory, || assert_same(&scores_in(&images, memory), &first, |_| format!("{settings:?}")));
            for (i, score) in first.iter().enumerate().step_by(5) {
                let s = all(&src, size.width, i / (spare.width + 1) * size.width + i % (spare.width + 1));
                let t = all(&template, window.width, 0);
                let term = |(s, t): (&f64, &f64)| if measure == SquaredDistance { (s - t).powi(2) } else { s * t };
                let norms =
                    [&s, &t].map(|values| values.iter().map(|x| x * x).sum::<f64>().sqrt()).iter().product::<f64>();
                let got = f64::from(*score) * if normalizes { norms } else { 1.0 };
                let want: f64 = s.iter().zip(&t).map(term).sum();
                assert!((got - want).abs() <= 1e-5 * norms, "score {i} is {got}, not {want}: {window:?}, {settings:?}");
            }
        }
    }
    format::<u8, C3>(memory, Size::new(5, 3), Size::new(290, 33), true);
    format::<i8, C2>(memory, Size::new(40, 34), Size::new(9, 4), true);
    format::<u8, AC4>(memory, Size::new(190, 180), Size::new(2, 1), true);
    format::<f32, C4>(memory, Size::new(4, 6), Size::new(70, 2), false);
}
