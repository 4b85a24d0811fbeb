//! Marks the candidates on the CPU.

use oxpp_base::Plane;
use oxpp_loops::flood::Marks;
use oxpp_loops::window::lanewise::{map_row, zip_rows};
use oxpp_loops::window::{HostCall, load_reals};

use super::hysteresis::{STRONG, WEAK, marks_of};
use super::params::CannyTerms;
use crate::operator::{COST, Gradients, magnitudes};
use crate::rounding::truncated;

/// Of 22.5 degrees.
const TANGENT: f32 = 0.414_213_57;

/// # Safety
/// The terms' marks must be writable: a word for each [`Marks::PIXELS`] of each row of the output, with no gaps.
pub unsafe fn mark(call: &HostCall<'_>, terms: CannyTerms) {
    let (CannyTerms { weights, norm, .. }, low, high) = (terms, terms.low as f32, terms.high as f32);
    let row_bytes = call.size.width.div_ceil(Marks::PIXELS) * size_of::<Marks>();
    let marks = Plane { data: terms.marks, step: row_bytes as isize, row_bytes, ..call.dst };
    call.walk(COST, load_reals::<u8, f32>(), &|block, [across, planes, strengths, results, ..]| {
        let (token, gradients) = (block.token, Gradients::of(block, weights, across, planes));
        let (exact, strengths) = (across.first::<f32>(gradients.x.len()), strengths.first::<f32>(gradients.x.len()));
        magnitudes(norm, token, gradients.from(0, 0), exact);
        map_row(token, exact, strengths, move |strength| f32::from(truncated::<u16>(strength)));
        for r in 0..block.count {
            let [x, y] = gradients.from(r + 1, 1);
            let [a, b, c, d, e, f, g, h, i] =
                std::array::from_fn(|n| &strengths[(r + n / 3) * gradients.pitch + n % 3..]);
            let results = results.first::<[u8; Marks::PIXELS]>(block.width.div_ceil(Marks::PIXELS));
            let (own_results, beyond) = results.as_flattened_mut().split_at_mut(block.width);
            beyond.fill(0);
            zip_rows(
                token,
                [x, y, a, b, c, d, e, f, g, h, i],
                own_results,
                #[inline(always)]
                move |[x, y, a, b, c, d, own, f, g, h, i]| {
                    let diagonal = if x * y > 0.0 { (c, g) } else { (a, i) };
                    let steep = if x.abs() <= TANGENT * y.abs() { (b, h) } else { diagonal };
                    let (one, other) = if y.abs() <= TANGENT * x.abs() { (d, f) } else { steep };
                    let peak = if (own >= one) & (own >= other) { own } else { 0.0 };
                    (if peak >= low { WEAK } else { 0 }) | if peak >= high { STRONG } else { 0 }
                },
            );
            let words = marks.row(block.y as usize + r).cast::<Marks>().wrapping_add(block.x as usize / Marks::PIXELS);
            // SAFETY: the marks are writable. Blocks start at whole words, so these are this block's alone.
            results.iter().enumerate().for_each(|(i, bytes)| unsafe { words.add(i).write(marks_of(bytes)) });
        }
    });
}
