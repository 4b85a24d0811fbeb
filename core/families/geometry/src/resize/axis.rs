//! Which source pixels each output of a resize takes along one axis, and their weights.

use std::ops::Range;

use oxpp_base::Size;
use oxpp_base::os::memory::{self, Gather};
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::sample::{Interpolation, lagrange, lanczos, lanczos4, norm, two_parameter_cubic};

use super::params::ResizeAxis;

/// In narrower images, rounding moves a position by less than the pixel that the GPU's tiles have to spare.
pub const EXACT_WIDTH: usize = 1 << 21;

/// Output `i` is sampled at `i * scale + offset`, in a source of `size` pixels. For the area filter,
/// that is where its footprint starts.
pub fn new(filter: Interpolation, scale: f32, offset: f32, size: usize) -> ResizeAxis {
    let within = |taps: f32| ((taps.ceil() + 1.0) as i32).min(size as i32);
    let taps = match filter {
        Interpolation::Nearest => 1,
        Interpolation::Linear => 2,
        Interpolation::Cubic | Interpolation::CatmullRom => 4,
        Interpolation::Lanczos => 6,
        Interpolation::Lanczos4 => 8,
        Interpolation::Area => within(scale),
        Interpolation::WideLanczos => within(6.0 * scale.max(1.0)),
        _ => unreachable!("{filter:?} does not resize"),
    };
    ResizeAxis { filter, taps, first: 0, scale, offset }
}

/// The nearest filter in place of a linear one whose outputs all lie on source pixels, and so have one tap.
pub fn simplified(axes: [ResizeAxis; 2], src: Size) -> [ResizeAxis; 2] {
    let lies_on_pixels = |axis: &ResizeAxis| axis.scale.fract() == 0.0 && axis.offset.fract() == 0.0;
    let picks = axes.iter().all(|axis| axis.filter == Interpolation::Linear && lies_on_pixels(axis));
    let nearest = axes.map(|axis| ResizeAxis { filter: Interpolation::Nearest, taps: 1, ..axis });
    if picks && src.width.max(src.height) < EXACT_WIDTH { nearest } else { axes }
}

#[inline(always)]
fn position(axis: &ResizeAxis, output: usize) -> f32 {
    ((axis.first as usize + output) as f32).mul_add(axis.scale, axis.offset)
}

/// The end of the leading `outputs` whose positions pass a test that, once failed, stays failed.
pub fn end_of(axis: &ResizeAxis, outputs: Range<usize>, test: impl Fn(f32) -> bool) -> usize {
    let Range { start: mut low, end: mut high } = outputs;
    if low < high && test(position(axis, high - 1)) {
        return high;
    }
    while low < high {
        let middle = low.midpoint(high);
        if test(position(axis, middle)) { low = middle + 1 } else { high = middle }
    }
    low
}

/// One axis of a resize, narrowed to the source pixels that may be read and the outputs that are written.
pub struct Fitted {
    pub axis: ResizeAxis,
    pub src: Range<usize>,
    pub dst: Range<usize>,
}

/// An axis whose outputs are `centred`, or else a quarter of a pixel early. `from` and `to` are a start and a length,
/// and may reach past their images. At `most` that many outputs are written.
pub fn stretched(
    filter: Interpolation,
    centred: bool,
    from: [i32; 2],
    src_size: i32,
    to: [i32; 2],
    dst_size: i32,
    most: i32,
) -> Option<Fitted> {
    let area = filter == Interpolation::Area;
    let size = if area { src_size.min(from[0].saturating_add(from[1])) } else { src_size };
    let (first, end) =
        (-i64::from(to[0].min(0)), i64::from(to[1].min(most)).min(i64::from(dst_size) - i64::from(to[0])));
    if from[1] <= 0 || size <= 0 || first >= end {
        return None;
    }
    let scale = f64::from(from[1]) / f64::from(to[1]);
    let offset = match centred {
        _ if area => from[0] as f32,
        true => (f64::from(from[0]) - (1.0 - scale) * 0.5) as f32,
        false => from[0] as f32 - 0.25,
    };
    let axis = new(filter, scale as f32, offset, size as usize);
    let count = end_of(&axis, first as usize..end as usize, |position| position < size as f32) - first as usize;
    let start = to[0].max(0) as usize;
    Some(Fitted { axis: ResizeAxis { first: first as i32, ..axis }, src: 0..size as usize, dst: start..start + count })
}

/// Interpolating filters may reach past the image, whose edge then repeats. The others stay within it.
#[derive(Clone, Copy)]
pub struct Span {
    pub first: isize,
    pub count: usize,
}

impl Span {
    pub fn end(self) -> isize {
        self.first + self.count as isize
    }
}

/// Every output's taps, which is all that the CPU's loop knows of an axis.
pub struct TapTable {
    pub spans: Vec<Span>,
    pub taps: usize,
    /// Whether each output takes all the taps, unless it is the first of two and the second's weight is zero.
    pub uniform: bool,
    weights: Vec<f32>,
}

impl TapTable {
    pub fn new(axis: &ResizeAxis, size: usize, outputs: usize) -> Self {
        let taps = axis.taps as usize;
        let (mut spans, mut weights) = (memory::with_capacity(outputs), memory::filled(0.0, outputs * taps));
        dispatch!(Token::current(), _simd => {
            for (output, weights) in weights.chunks_exact_mut(taps).enumerate() {
                spans.push(window(axis, size, position(axis, output), weights));
            }
        });
        Self {
            spans,
            taps,
            uniform: !matches!(axis.filter, Interpolation::Nearest | Interpolation::Area | Interpolation::WideLanczos),
            weights,
        }
    }

    /// `window` sets an output's weights. Neither end of its span may lie before the last output's.
    pub fn from_fn(
        outputs: Range<usize>,
        taps: usize,
        uniform: bool,
        mut window: impl FnMut(usize, &mut [f32]) -> Span,
    ) -> Self {
        let mut weights = memory::filled(0.0, outputs.len() * taps);
        let spans =
            outputs.zip(weights.chunks_exact_mut(taps)).map(|(output, weights)| window(output, weights)).gather();
        Self { spans, taps, uniform, weights }
    }

    /// The same from each output's span, and `taps` weights for each.
    pub fn from_parts(spans: Vec<Span>, weights: Vec<f32>, taps: usize, uniform: bool) -> Self {
        Self { spans, taps, uniform, weights }
    }

    /// Lets `change` rewrite each output's weights.
    pub fn adjust(&mut self, change: impl Fn(&mut [f32])) {
        self.weights.chunks_exact_mut(self.taps).for_each(change);
    }

    pub fn part(&self, outputs: Range<usize>) -> Self {
        let weights = self.weights[outputs.start * self.taps..outputs.end * self.taps].iter().copied().gather();
        Self { spans: self.spans[outputs].iter().copied().gather(), weights, ..*self }
    }

    /// Returns the part of a source of `size` pixels that the taps cover, and counts them from its start.
    pub fn trim(&mut self, size: usize) -> Range<usize> {
        let start = self.spans[0].first.clamp(0, size as isize - 1);
        let end = self.spans[self.spans.len() - 1].end().clamp(start + 1, size as isize);
        self.spans.iter_mut().for_each(|span| span.first -= start);
        start as usize..end as usize
    }

    /// The same, without the pixels that lie between the outputs' taps.
    pub fn compact(&mut self, size: usize) -> Vec<usize> {
        let (mut taken, mut end) = (Vec::new(), isize::MIN);
        for span in &mut self.spans {
            (end.max(span.first)..span.end())
                .map(|tap| tap.clamp(0, size as isize - 1) as usize)
                .gather_into(&mut taken);
            end = end.max(span.end());
            span.first += taken.len() as isize - end;
        }
        taken
    }

    /// Each output's span, and weights of which it takes the first.
    #[inline(always)]
    pub fn windows_from(&self, output: usize) -> impl Iterator<Item = (&Span, &[f32])> {
        self.spans[output..].iter().zip(self.weights[output * self.taps..].chunks_exact(self.taps))
    }

    /// Each output's, in a table of `TAPS` taps.
    #[inline(always)]
    pub fn all_weights<const TAPS: usize>(&self) -> &[[f32; TAPS]] {
        self.weights.as_chunks().0
    }

    #[inline(always)]
    pub fn weights(&self, output: usize) -> &[f32] {
        &self.weights[output * self.taps..][..self.spans[output].count]
    }
}

#[inline(always)]
fn window(axis: &ResizeAxis, size: usize, position: f32, weights: &mut [f32]) -> Span {
    let (taps, stretch) = (weights.len(), axis.scale.max(1.0));
    let within = |from: f32, to: f32| {
        let first = (from as usize).min(size - 1);
        Span { first: first as isize, count: (to as usize).min(size).saturating_sub(first).min(taps) }
    };
    let near = position.max(-4.0).min(size as f32 + 3.0);
    let (t, around) =
        (near - near.floor(), Span { first: near.floor() as isize - (taps as isize - 1) / 2, count: taps });
    match axis.filter {
        Interpolation::Nearest => {
            weights[0] = 1.0;
            Span { first: (near + 0.5).floor() as isize, count: 1 }
        }
        Interpolation::Linear => {
            weights.copy_from_slice(&[1.0 - t, t]);
            Span { count: if t == 0.0 { 1 } else { 2 }, ..around }
        }
        Interpolation::Cubic => {
            weights.copy_from_slice(&lagrange(t));
            around
        }
        Interpolation::CatmullRom => {
            weights.copy_from_slice(&two_parameter_cubic(Interpolation::CatmullRom, t));
            around
        }
        Interpolation::Lanczos => normalised(around, weights, |tap| lanczos(tap - near)),
        Interpolation::Lanczos4 => normalised(around, weights, |tap| lanczos4(tap - near)),
        Interpolation::Area => {
            // The mean is of what the footprint covers of the source, and at least of the nearest pixel.
            let (start, end) = (position.max(0.0), (position + axis.scale).min(size as f32));
            let span = within(start.floor(), end.ceil());
            let end = end.min(span.end() as f32);
            if span.count <= 1 {
                weights[0] = 1.0;
                return Span { count: 1, ..span };
            }
            for (tap, weight) in (span.first..span.end()).zip(weights) {
                *weight = (end.min(tap as f32 + 1.0) - start.max(tap as f32)) * (1.0 / (end - start));
            }
            span
        }
        _ => {
            let span = within((position - 3.0 * stretch).ceil(), (position + 3.0 * stretch).floor() + 1.0);
            normalised(span, weights, |tap| lanczos((tap - position) / stretch))
        }
    }
}

#[inline(always)]
fn normalised(span: Span, weights: &mut [f32], weight_at: impl Fn(f32) -> f32) -> Span {
    let mut total = 0.0;
    for (tap, weight) in (span.first..span.end()).zip(&mut *weights) {
        *weight = weight_at(tap as f32);
        total += *weight;
    }
    weights.iter_mut().for_each(|weight| *weight *= norm(total));
    span
}
