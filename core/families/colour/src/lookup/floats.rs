//! A row of floats through a curve whose pieces are worked out once for the call.

use bytemuck::Zeroable;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::frame::STEP;

use super::cells::Cells;
use super::curve::{Joined, LookupSettings, Piece, on_line, on_spline, search};
use crate::matrix::pick;

/// What [`on_curve`](super::curve::on_curve) gives. The rows are whole steps, and each level has a piece.
pub fn follow(
    token: Token,
    [levels, values]: [&[f32]; 2],
    cells: Cells<'_>,
    pieces: &[Piece],
    rules: LookupSettings,
    from: &[f32],
    to: &mut [f32],
) {
    let (first, last, at_last) = (levels[0], levels[levels.len() - 1], values[levels.len() - 1]);
    let (maps_last, pieces) = (!rules.passes_last_level, &pieces[..levels.len()]);
    dispatch!(token, simd => {
        let (cells, mut found) = (cells, [Piece::zeroed(); STEP]);
        for (&from, to) in from.as_chunks::<STEP>().0.iter().zip(to.as_chunks_mut::<STEP>().0) {
            // Only finding the pieces is scalar.
            let (mut numbers, mut lines) = ([0; STEP], [[0.0; 4]; STEP]);
            for i in 0..STEP {
                numbers[i] = cells.cell(from[i]);
            }
            if rules.joined == Joined::Cubic {
                for i in 0..STEP {
                    found[i] = pieces[search(from[i], levels, cells.bracket(numbers[i]))];
                }
                for i in 0..STEP {
                    to[i] = on_spline(from[i], found[i]);
                }
            } else {
                let steps = rules.joined == Joined::Steps;
                for i in 0..STEP {
                    lines[i] = pieces[search(from[i], levels, cells.bracket(numbers[i]))].line;
                }
                for i in 0..STEP {
                    to[i] = pick(steps, lines[i][1], on_line(from[i], lines[i]));
                }
            }
            for (to, x) in to.iter_mut().zip(from) {
                *to = pick((x >= first) & (x < last), *to, pick((x == last) & maps_last, at_last, x));
            }
        }
    });
}
