//! A rectangle of bytes that an operation walks by itself, so that a row costs only its pixels.
//!
//! A few steps at a time are read from the source, converted and written to the output. Reading and writing are compiled
//! once for each shape, and an operation once for all of them.

use std::array::from_fn;
use std::mem::MaybeUninit;

use oxpp_base::Size;
use oxpp_base::simd::Token;
use oxpp_base::simd::permute::Line;
use oxpp_base::simd::store::OnLines;

use super::ahead::Ahead;
use super::shape::{Starts, Writing};
use super::side::{BATCH, Batch, Side, Steps};
use super::stretch::STEP;

/// Its maker vouches that the source's pixels are readable and the output's writable, that they are whole groups of
/// both and at least a step wide, and that it does not stream in place.
#[derive(Clone, Copy)]
pub struct Band {
    /// It has no places if the operation reads a window.
    pub source: Side,
    /// For a staged row, which is whole steps of four planes and is converted where it is, the row that shares its output
    /// chroma.
    pub staged_partner: Option<Side>,
    pub output: Side,
    pub size: Size,
    pub writing: Writing,
    /// What the output has in place of a fourth component.
    pub fill: Option<u8>,
}

impl Band {
    /// One row of `width` pixels, with no alpha or chroma to see to.
    #[inline]
    pub fn of_row(source: Side, output: Side, width: usize) -> Self {
        let (size, writing) = (Size::new(width, 1), Writing::default());
        Self { source, staged_partner: None, output, size, writing, fill: None }
    }

    /// How far the second step of row `y` goes back over the first, so that it can be streamed.
    #[inline(always)]
    pub fn overlap(&self, y: usize) -> usize {
        if !self.writing.streams {
            return 0;
        }
        let whole_groups = !usize::from(self.source.shape.is_subsampled() || self.output.shape.is_subsampled());
        (self.output.shape.aligned_column(&self.output.row(y)) & whole_groups).wrapping_neg() % STEP
    }

    /// Sets the leading `K` components of each step by `convert`, and the others pass through. It gets the step's column
    /// and row, its own components, and those of the row that shares their output chroma.
    #[inline(always)]
    pub fn walk<const K: usize>(
        &self,
        token: Token,
        ahead: &Ahead,
        mut convert: impl FnMut([usize; 2], [[&Line; 4]; 2], [&mut Line; K]),
    ) {
        let &Self { ref source, ref output, size: Size { width, height }, .. } = self;
        let mut batches = OnLines(MaybeUninit::<[Batch; 2]>::uninit());
        let batch = batches.0.as_mut_ptr().cast::<[Line; BATCH]>();
        let lines_of = |first: usize| {
            [0, 1, 2, 3].map(
                #[inline(always)]
                |c| batch.wrapping_add(first + c).cast::<u8>(),
            )
        };
        let ([inputs, partners, results], most) = match &self.staged_partner {
            Some(partner) => ([source.row(0), partner.row(0), output.row(0)], 1 << (usize::BITS - 1)),
            None => {
                // SAFETY: the batches are this function's. Absent components stay zero.
                unsafe { batch.write_bytes(0, 8) };
                ([lines_of(0), lines_of(0), lines_of(4)], BATCH >> u32::from(output.pairs_rows))
            }
        };
        // A fill has the lines of the fourth result.
        let is_result = |c: usize| c < K || (c == 3 && self.fill.is_some());
        let finished = output
            .order
            .map(usize::from)
            .map(|c| if is_result(c) { results[c] } else { inputs[c] }.cast_const().cast());
        let (rows, is_staged, mut is_filled) =
            (1 + usize::from(output.pairs_rows), self.staged_partner.is_some(), false);
        for y in (0..height).step_by(rows) {
            // A short batch goes first. In place, the last step is then read before the one that it overlaps is written.
            let (overlap, last) = (self.overlap(y), (width - STEP) as isize);
            let all = (width + overlap).div_ceil(STEP);
            let (mut done, mut count) = (0, ((all - 1) & (most - 1)) + 1);
            while done < all {
                let steps = Steps { first: (done * STEP) as isize - overlap as isize, count, last };
                // SAFETY: the band's maker vouches for these steps of these rows. The batches have room for two rows of
                // them where there are two, and no result's line is an input's.
                unsafe {
                    for row in (0..rows).filter(|_| !is_staged && source.shape.places() > 0) {
                        source.read(token, y + row, &steps, inputs[0].cast::<Line>().add(row * count));
                    }
                    for step in 0..rows * count {
                        ahead.fetch(done + step);
                        let (column, row) = if step < count { (step, 0) } else { (step - count, 1) };
                        let other = column + (rows - 1 - row) * count;
                        let line = |lines: &Starts, c: usize, step: usize| lines[c].cast::<Line>().add(step);
                        let own = from_fn(
                            #[inline(always)]
                            |c| &*line(&inputs, c, step),
                        );
                        let partner = from_fn(
                            #[inline(always)]
                            |c| &*line(&partners, c, other),
                        );
                        let results = from_fn(
                            #[inline(always)]
                            |c| &mut *line(&results, c, step),
                        );
                        convert([steps.column(column), y + row], [own, partner], results);
                    }
                    if let Some(fill) = self.fill.filter(|_| K == 4 || !is_filled) {
                        results[3].write_bytes(fill, BATCH * STEP);
                        is_filled = true;
                    }
                    if !is_staged {
                        output.write(token, y, &steps, &finished, &self.writing);
                    }
                }
                (done, count) = (done + count, most);
            }
        }
    }
}
