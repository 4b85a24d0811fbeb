//! The gradients that vectors, edges and corners are made from. Twin of `operator.cuh`.

use oxpp_base::simd::store::{Buffer, CHUNK};
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{
    Border, C1, C3, Error, Layout, LayoutType, PixelType, Result, settings, shared_constants, shared_types,
};
use oxpp_loops::window::lanewise::zip_rows;
use oxpp_loops::window::{Axis, Block, Window, WindowCall, WindowKernel, WindowLaunch};

pub const COST: usize = 8;

shared_constants! {
    /// Gradients across a tile.
    GRADIENT_WIDTH = 64;
    /// Rows of gradients in a tile.
    GRADIENT_ROWS = 32;
}

settings! {
    /// A gradient's operator.
    enum GradientOperator {
        /// 3x3, with weights of 1, 2 and 1.
        Sobel,
        /// 5x5, with binomial weights.
        Sobel5x5,
        /// 3x3, with weights of 1, 1 and 1.
        Prewitt,
        /// 3x3, with weights of 3, 10 and 3.
        Scharr,
    }

    /// How a gradient's magnitude is measured.
    enum GradientNorm {
        /// Its length.
        Length,
        /// The sum of its components' magnitudes.
        Sum,
        /// The larger of those.
        Largest,
    }
}

shared_types! {
    /// An operator as numbers.
    struct OperatorTerms {
        /// 3 or 5. A detector's window is that and a margin.
        side: u32,
        /// A 3x3 operator's outer weights.
        outer: f32,
        /// Its middle weight.
        middle: f32,
        /// 1 if X grows with the columns to the right, and otherwise -1.
        x_sign: f32,
    }
}

/// The layouts that have a gradient. Of three channels, the one with the longest gives it.
pub trait GradientLayout: Layout {}
impl GradientLayout for C1 {}
impl GradientLayout for C3 {}

/// Refuses a source that is not of such a layout.
pub fn check_layout(pixel: PixelType) -> Result<()> {
    if matches!(pixel.layout, LayoutType::C1 | LayoutType::C3) { Ok(()) } else { Err(Error::unsupported(&pixel)) }
}

impl OperatorTerms {
    pub fn new(operator: GradientOperator, x_grows_left: bool) -> Self {
        let (side, outer, middle) = match operator {
            GradientOperator::Sobel => (3, 1.0, 2.0),
            GradientOperator::Sobel5x5 => (5, 1.0, 2.0),
            GradientOperator::Prewitt => (3, 1.0, 1.0),
            GradientOperator::Scharr => (3, 3.0, 10.0),
        };
        Self { side, outer, middle, x_sign: if x_grows_left { -1.0 } else { 1.0 } }
    }

    /// `margin` is the gradients that a detector needs on each side of its own.
    pub fn window(&self, margin: usize) -> Window {
        Window::square(self.side as usize + 2 * margin)
    }

    /// The outputs of a block on the GPU.
    pub fn tile(&self, call: &WindowCall<'_>) -> [usize; 2] {
        [GRADIENT_WIDTH, GRADIENT_ROWS].map(|gradients| (gradients + self.side) as usize - call.x.window)
    }

    /// Starts the one of the kernels for sides of 3 and 5.
    pub fn start<Terms: Copy>(
        &self,
        launch: WindowLaunch<'_>,
        kernels: [WindowKernel<Terms>; 2],
        terms: Terms,
        threads: u32,
    ) -> Result<()> {
        launch.in_grid(
            kernels[self.side as usize / 5],
            terms,
            threads,
            launch.call().size.width,
            self.tile(launch.call()),
        )
    }
}

#[inline(always)]
fn squared_length(x: f32, y: f32) -> f32 {
    x.mul_add(x, y * y)
}

/// Weighs the rows that `at` gives across the operator, and multiplies by `sign`.
fn smooth<'a>(operator: OperatorTerms, token: Token, at: &dyn Fn(usize) -> &'a [f32], sign: f32, out: &mut [f32]) {
    let OperatorTerms { outer, middle, .. } = operator;
    match operator.side {
        3 => zip_rows(token, std::array::from_fn(at), out, move |[a, b, c]| sign * outer.mul_add(a + c, middle * b)),
        _ => zip_rows(token, std::array::from_fn(at), out, move |[a, b, c, d, e]| {
            sign * c.mul_add(6.0, (b + d).mul_add(4.0, a + e))
        }),
    }
}

fn slope<'a>(operator: OperatorTerms, token: Token, at: &dyn Fn(usize) -> &'a [f32], out: &mut [f32]) {
    match operator.side {
        3 => zip_rows(token, [0, 2].map(at), out, move |[a, c]| c - a),
        _ => zip_rows(token, [0, 1, 3, 4].map(at), out, move |[a, b, d, e]| (d - b).mul_add(2.0, e - a)),
    }
}

pub fn magnitudes(norm: GradientNorm, token: Token, gradients: [&[f32]; 2], out: &mut [f32]) {
    match norm {
        GradientNorm::Length => zip_rows(token, gradients, out, move |[x, y]| squared_length(x, y).sqrt()),
        GradientNorm::Sum => zip_rows(token, gradients, out, move |[x, y]| x.abs() + y.abs()),
        GradientNorm::Largest => zip_rows(token, gradients, out, move |[x, y]| x.abs().max(y.abs())),
    }
}

/// A block's gradients, with the detector's margin.
pub struct Gradients<'a> {
    pub x: &'a [f32],
    y: &'a [f32],
    pub pitch: usize,
}

impl<'a> Gradients<'a> {
    pub fn of(block: &Block<'_, f32>, operator: OperatorTerms, across: &mut Buffer, planes: &'a mut Buffer) -> Self {
        let (call, token, channels) = (block.call, block.token, block.call.channels);
        let margins = call.x.window - operator.side as usize;
        let (width, height) = (block.width + margins, block.count + margins);
        let (pitch, lines) = (width * channels, height + operator.side as usize - 1);
        let (slopes, sums) = across.first::<f32>(2 * lines * pitch).split_at_mut(lines * pitch);
        for (row, (slopes, sums)) in
            block.rows.iter().zip(slopes.chunks_exact_mut(pitch).zip(sums.chunks_exact_mut(pitch)))
        {
            slope(operator, token, &|i| &row[i * channels..], slopes);
            smooth(operator, token, &|i| &row[i * channels..], 1.0, sums);
        }
        let (x, y) = planes.first::<f32>(2 * height * pitch).split_at_mut(height * pitch);
        smooth(operator, token, &|j| &slopes[j * pitch..], operator.x_sign, x);
        slope(operator, token, &|j| &sums[j * pitch..], y);
        if channels == 3 {
            keep_longest(token, x, y);
        }
        if margins > 0 && call.border == Border::Replicate {
            repeat_edges(block, operator, &mut x[..width * height], width);
            repeat_edges(block, operator, &mut y[..width * height], width);
        }
        Self { x: &x[..width * height], y: &y[..width * height], pitch: width }
    }

    pub fn from(&self, row: usize, column: usize) -> [&'a [f32]; 2] {
        [self.x, self.y].map(|plane| &plane[row * self.pitch + column..])
    }
}

/// Leaves one channel: the longest of each pixel's three gradients, and of equal ones the first.
fn keep_longest(token: Token, x: &mut [f32], y: &mut [f32]) {
    const C: usize = 3;
    let pixels = x.len() / C;
    dispatch!(token, simd => for first in (0..pixels).step_by(CHUNK) {
        // The compiler does not vectorise a loop that writes where it reads.
        let (count, mut longest) = (CHUNK.min(pixels - first), [[0.0; CHUNK]; 2]);
        let [xs, ys] = [&*x, &*y].map(|plane| &plane.as_chunks::<C>().0[first..][..count]);
        for i in 0..count {
            let (mut best, mut length) = ((xs[i][0], ys[i][0]), squared_length(xs[i][0], ys[i][0]));
            for c in 1..C {
                let other = squared_length(xs[i][c], ys[i][c]);
                (best, length) = if other > length { ((xs[i][c], ys[i][c]), other) } else { (best, length) };
            }
            (longest[0][i], longest[1][i]) = best;
        }
        x[first..][..count].copy_from_slice(&longest[0][..count]);
        y[first..][..count].copy_from_slice(&longest[1][..count]);
    });
}

/// A replicated border repeats the edge's gradients.
fn repeat_edges(block: &Block<'_, f32>, operator: OperatorTerms, plane: &mut [f32], width: usize) {
    let (call, height) = (block.call, plane.len() / width);
    let inside = |axis: &Axis, first: i64, count: usize| {
        let origin = axis.start + first + i64::from(operator.side / 2);
        [0, axis.size as i64 - 1].map(|edge| (edge - origin).clamp(0, count as i64 - 1) as usize)
    };
    let ([left, right], [top, bottom]) = (inside(&call.x, block.x, width), inside(&call.y, block.y, height));
    for row in plane.chunks_exact_mut(width) {
        let (first, last) = (row[left], row[right]);
        row[..left].fill(first);
        row[right..].fill(last);
    }
    for row in (0..top).chain(bottom + 1..height) {
        let from = row.clamp(top, bottom) * width;
        plane.copy_within(from..from + width, row * width);
    }
}
