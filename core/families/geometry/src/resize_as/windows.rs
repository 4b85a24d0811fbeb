//! The taps that other libraries give each output. Positions and weights are worked out in `f64`, in
//! the order of steps that gives their results. `windows.cuh` is the twin.

use std::f64::consts::PI;
use std::hint::select_unpredictable;
use std::ops::Range;

use oxpp_base::os::memory;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::sample::Interpolation;

use super::fixed;
use super::settings::Library;
use crate::resize::axis::{Span, TapTable};

/// One axis of a resize, of which only the `wanted` outputs are made.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Axis {
    pub sources: usize,
    pub outputs: usize,
    pub wanted: Range<usize>,
}

impl Axis {
    /// Source pixels for each output.
    pub fn scale(&self) -> f64 {
        self.sources as f64 / self.outputs as f64
    }

    /// The same, rounded as OpenCV does.
    pub fn opencv_scale(&self) -> f64 {
        1.0 / self.factor()
    }

    fn factor(&self) -> f64 {
        self.outputs as f64 / self.sources as f64
    }

    pub fn is_identity(&self) -> bool {
        self.sources == self.outputs
    }

    fn picking(&self, mut source: impl FnMut(usize) -> usize) -> TapTable {
        TapTable::from_fn(self.wanted.clone(), 1, false, |output, weights| {
            weights[0] = 1.0;
            Span { first: source(output).min(self.sources - 1) as isize, count: 1 }
        })
    }
}

#[inline(always)]
fn cubic(a: f64, distance: f64) -> f64 {
    match distance.abs() {
        x @ ..1.0 => ((a + 2.0) * x - (a + 3.0)) * x * x + 1.0,
        x @ ..2.0 => (((x - 5.0) * x + 8.0) * x - 4.0) * a,
        _ => 0.0,
    }
}

/// For numbers below 2^51. Unlike the standard one, it is vectorised at every level.
#[inline(always)]
pub fn floor(number: f64) -> f64 {
    let nearest = number + 1.5 / f64::EPSILON - 1.5 / f64::EPSILON;
    if nearest > number { nearest - 1.0 } else { nearest }
}

/// By its series, so that both back ends get the same bits. For angles of up to 8 pi.
#[inline(always)]
fn sine(angle: f64) -> f64 {
    // The first part of pi is short enough that its multiples are exact.
    const PI_PARTS: [f64; 2] = [f64::from_bits(PI.to_bits() >> 20 << 20), 1.2154201013012384e-10];
    const fn term(power: u32) -> f64 {
        if power == 1 { 1.0 } else { -term(power - 2) / (power * (power - 1)) as f64 }
    }
    const HIGH: [f64; 5] = [term(21), term(19), term(17), term(15), term(13)];
    const LOW: [f64; 5] = [term(11), term(9), term(7), term(5), term(3)];
    let turns = floor(angle * (1.0 / PI) + 8.5) - 8.0;
    let rest = angle - turns * PI_PARTS[0] - turns * PI_PARTS[1];
    let (square, fourth) = (rest * rest, rest * rest * (rest * rest));
    let sum = |[a, b, c, d, e]: [f64; 5]| ((a * square + b) * square + c) * fourth + (d * square + e);
    let (high, low) = (sum(HIGH), sum(LOW));
    (rest + rest * square * (high * (fourth * fourth * square) + low))
        * (1.0 - 2.0 * (turns - 2.0 * floor(0.5 * turns)))
}

#[inline(always)]
fn lanczos(lobes: f64, distance: f64) -> f64 {
    #[inline(always)]
    fn sinc(x: f64) -> f64 {
        select_unpredictable(x == 0.0, 1.0, sine(x * PI) / (x * PI))
    }
    select_unpredictable((distance >= -lobes) & (distance < lobes), sinc(distance) * sinc(distance / lobes), 0.0)
}

/// A filter's reach to each side, and what turns distances into its weights.
type Filter = (f64, fn(Token, &mut [f64]));

fn filter(interpolation: Interpolation, library: Library) -> Filter {
    macro_rules! each {
        (|$x:ident| $weight:expr) => {
            |token, values| {
                dispatch!(token, _simd => for value in values {
                    let $x = *value;
                    *value = $weight;
                })
            }
        };
    }
    match (interpolation, library) {
        (Interpolation::Cubic, Library::Pillow) => (2.0, each!(|x| cubic(-0.5, x))),
        (Interpolation::Cubic, Library::OpenCv) => (2.0, each!(|x| cubic(-0.75, x))),
        (Interpolation::Lanczos, Library::Pillow) => (3.0, each!(|x| lanczos(3.0, x))),
        (Interpolation::Lanczos, Library::OpenCv) => (4.0, each!(|x| lanczos(4.0, x))),
        (Interpolation::Area, Library::Pillow) => (0.5, each!(|x| f64::from(x > -0.5 && x <= 0.5))),
        _ => (1.0, each!(|x| (1.0 - x.abs()).max(0.0))),
    }
}

/// Outputs whose taps are weighed together, unless they have many.
const BATCH: usize = 32;

/// A table whose weights add up to one. `window` gives an output's span, and sets the distances of its taps.
fn normalised(
    outputs: Range<usize>,
    (taps, uniform): (usize, bool),
    weigh: fn(Token, &mut [f64]),
    fixed_point: bool,
    window: impl Fn(usize, &mut [f64]) -> Span,
) -> TapTable {
    let (token, batch) = (Token::current(), if taps > 1 << 10 { 1 } else { BATCH });
    let (mut spans, mut weights) = (memory::with_capacity(outputs.len()), memory::filled(0.0, outputs.len() * taps));
    let (mut exact, mut totals) = (memory::filled(0.0, batch * taps), memory::filled(0.0, batch * taps));
    for (first, weights) in outputs.step_by(batch).zip(weights.chunks_mut(batch * taps)) {
        let (exact, done) = (&mut exact[..weights.len()], spans.len());
        spans.extend((first..).zip(exact.chunks_exact_mut(taps)).map(|(output, distances)| window(output, distances)));
        weigh(token, exact);
        for ((span, exact), totals) in
            spans[done..].iter().zip(exact.chunks_exact_mut(taps)).zip(totals.chunks_exact_mut(taps))
        {
            let total: f64 = exact[..span.count].iter().sum();
            exact[span.count..].fill(0.0);
            totals.fill(if total == 0.0 { 1.0 } else { total });
        }
        dispatch!(token, _simd => {
            let (fixed_point, totals) = (fixed_point, &totals[..]);
            for ((weight, exact), total) in weights.iter_mut().zip(&*exact).zip(totals) {
                *weight = if fixed_point { fixed::quantise(exact / total) } else { (exact / total) as f32 };
            }
        });
    }
    TapTable::from_parts(spans, weights, taps, uniform)
}

/// About the most taps that an output of either library has.
pub fn most_taps(axis: &Axis, interpolation: Interpolation, library: Library) -> usize {
    let stretch =
        if library == Library::Pillow || interpolation == Interpolation::Area { axis.scale().max(1.0) } else { 1.0 };
    ((2.0 * filter(interpolation, library).0 * stretch).ceil() as usize + 1).min(axis.sources)
}

/// `step / 2` after `count` additions of `step`, each rounded. While the exponent stays, all but the first of
/// them add one amount, so they can be taken together.
fn accumulated(step: f64, mut count: usize) -> f64 {
    let mut place = step * 0.5;
    while count >= 3 {
        let [a, b, c] = [place + step, place + step + step, place + step + step + step];
        let limit = 2.0 * f64::from_bits(a.to_bits() >> 52 << 52);
        let more = (((limit - c) / (c - b) - 1.0) as usize).min(count - 3);
        (place, count) = (c + more as f64 * (c - b), count - 3 - more);
    }
    (0..count).fold(place, |place, _| place + step)
}

/// The filter widens as the image shrinks, and taps outside the image are left out. With `fixed_point`,
/// the weights are rounded as they are for 8-bit images.
pub fn pillow(axis: &Axis, interpolation: Interpolation, fixed_point: bool) -> TapTable {
    let scale = axis.scale();
    if axis.is_identity() {
        return axis.picking(|output| output);
    }
    if interpolation == Interpolation::Nearest {
        // Pillow adds the scale up, and its rounding errors decide the ties.
        let mut places =
            std::iter::successors(Some(accumulated(scale, axis.wanted.start)), |place| Some(place + scale));
        return axis.picking(|_| places.next().unwrap_or_default() as usize);
    }
    let ((reach, weigh), stretch) = (filter(interpolation, Library::Pillow), scale.max(1.0));
    let (reach, taps) = (reach * stretch, most_taps(axis, interpolation, Library::Pillow));
    normalised(axis.wanted.clone(), (taps, false), weigh, fixed_point, |output, distances| {
        let centre = (output as f64 + 0.5) * scale;
        let taps = (centre - reach + 0.5) as usize..((centre + reach + 0.5) as usize).min(axis.sources);
        for (i, distance) in (0..).zip(distances) {
            *distance = (taps.start as f64 + f64::from(i) - centre + 0.5) * (1.0 / stretch);
        }
        Span { first: taps.start as isize, count: taps.len() }
    })
}

/// The filter keeps its width, and the edge repeats. The area is true only if neither axis `grows`.
pub fn opencv(axis: &Axis, interpolation: Interpolation, grows: bool) -> TapTable {
    let (factor, scale) = (axis.factor(), axis.opencv_scale());
    if axis.is_identity() {
        return axis.picking(|output| output);
    }
    match interpolation {
        Interpolation::Nearest => axis.picking(|output| (output as f64 * scale) as usize),
        Interpolation::Area if grows => interpolating(axis, filter(Interpolation::Linear, Library::OpenCv), |output| {
            let pixel = (output * scale).floor();
            // OpenCV rounds this to a float first, so one that is nearly whole has no fraction.
            pixel + f64::from(((output + 1.0 - (pixel + 1.0) * factor) as f32).max(0.0).fract())
        }),
        Interpolation::Area => TapTable::from_fn(
            axis.wanted.clone(),
            most_taps(axis, interpolation, Library::Pillow),
            false,
            |output, weights| {
                let (from, to) = (output * axis.sources, (output + 1) * axis.sources);
                let taps = from / axis.outputs..to.div_ceil(axis.outputs);
                for (tap, weight) in taps.clone().zip(weights) {
                    let covered = to.min((tap + 1) * axis.outputs) - from.max(tap * axis.outputs);
                    *weight = (covered as f64 / axis.sources as f64) as f32;
                }
                Span { first: taps.start as isize, count: taps.len() }
            },
        ),
        _ => interpolating(axis, filter(interpolation, Library::OpenCv), |output| (output + 0.5) * scale - 0.5),
    }
}

fn interpolating(axis: &Axis, (reach, weigh): Filter, position: impl Fn(f64) -> f64) -> TapTable {
    let taps = 2 * reach as usize;
    let mut table = normalised(axis.wanted.clone(), (taps, true), weigh, false, |output, distances| {
        let position = position(output as f64);
        let first = floor(position) - reach + 1.0;
        (0..).zip(distances).for_each(|(tap, distance)| *distance = first + f64::from(tap) - position);
        Span { first: first as isize, count: taps }
    });
    for output in 0..table.spans.len() {
        if matches!(table.weights(output), [_, 0.0]) {
            table.spans[output].count = 1;
        }
    }
    table
}

#[test]
fn the_sine_is_within_a_few_roundings() {
    for angle in (-4000..=4000).map(|i| f64::from(i) / 1000.0 * PI) {
        assert!((sine(angle) - angle.sin()).abs() <= 2.0 * f64::EPSILON * angle.sin().abs() + 1e-24, "{angle}");
    }
}

#[test]
fn additions_taken_together_round_as_each_does() {
    for step in (1..60).flat_map(|sources| (1..60).map(move |outputs| f64::from(sources) / f64::from(outputs))) {
        let places = std::iter::successors(Some(step * 0.5), |place| Some(place + step)).enumerate();
        for (count, place) in places.take(20_000).filter(|(count, _)| *count < 40 || count % 997 == 0) {
            assert_eq!(accumulated(step, count), place, "{count} of {step}");
        }
    }
}
