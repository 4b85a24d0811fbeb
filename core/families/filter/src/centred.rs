//! The CPU's loop for filters that take each pixel of a window in turn, beside the output's own. A vector of the source
//! serves four output rows, whose sums stay in registers.

use fearless_simd::{Simd, SimdBase};
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::store::Buffer;
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::window::fold::{Term, load};
use oxpp_loops::window::lanewise::zip_rows;
use oxpp_loops::window::{Block, HostCall, load_reals, padded};

use crate::rounding::finished;

/// Output rows that are made at once.
const ROWS: usize = 4;
/// Terms that take as long as moving a byte.
const TERMS_PER_COST: usize = 2;

/// How a pixel joins an output's sums.
pub trait Summand: Copy + Sync {
    /// Whether it has a second sum.
    const HAS_TWO: bool = false;
    /// What the first starts from. The second starts from zero.
    const START: f32 = 0.0;

    fn add<S: Simd>(self, centre: S::f32s, value: S::f32s, tap: S::f32s, sums: &mut [S::f32s; 2]);
}

/// A row of outputs' own pixels and their two sums.
#[derive(Clone, Copy)]
pub struct Sums<'a> {
    pub token: Token,
    pub centres: &'a [f32],
    pub first: &'a [f32],
    pub second: &'a [f32],
}

impl Sums<'_> {
    /// `finish(centre, first)`
    #[inline(always)]
    pub fn finish<T: Scalar>(self, out: &mut [T], rounder: f32, finish: impl Fn(f32, f32) -> f32) {
        zip_rows(self.token, [self.centres, self.first], out, move |[centre, first]| {
            finished(finish(centre, first), rounder)
        });
    }
}

/// The first and second sums of [`ROWS`] rows of a block.
struct SumRows<'a> {
    sums: [&'a mut [f32]; 2],
    pitch: usize,
}

impl<'a> SumRows<'a> {
    fn new(block: &Block<'_, f32>, buffer: &'a mut Buffer) -> Self {
        let pitch = padded::<f32>(block.scalars());
        let (first, second) = buffer.first(2 * ROWS * pitch).split_at_mut(ROWS * pitch);
        Self { sums: [first, second], pitch }
    }

    /// Those of the block's row `r`.
    fn row<'r>(&'r self, block: &'r Block<'_, f32>, r: usize) -> Sums<'r> {
        let [first, second] = [0, 1].map(|i| &self.sums[i][r % ROWS * self.pitch..]);
        Sums { token: block.token, centres: centres(block, r), first, second }
    }
}

/// The own pixels of the block's row `r`.
pub fn centres<'a>(block: &Block<'a, f32>, r: usize) -> &'a [f32] {
    &block.rows[r + block.call.y.centre][block.call.x.centre * block.call.channels..]
}

/// A window's terms, in runs down its columns.
struct Places<'a>(Vec<&'a [Term<f32>]>);

impl<'a> Places<'a> {
    fn new(terms: &'a [Term<f32>]) -> Self {
        Self(terms.chunk_by(|a, b| (a.row + 1, a.offset) == (b.row, b.offset)).gather())
    }

    /// Makes the sums, up to two whole vectors, of the block's [`ROWS`] rows from `top` on.
    fn sum<F: Summand>(&self, summand: F, block: &Block<'_, f32>, top: usize, out: &mut SumRows<'_>) {
        // Eight independent sums hide a multiply-add's latency.
        dispatch!(block.token, simd => match F::HAS_TWO {
            true => self.sum_in::<_, F, 1>(simd, summand, block, top, out),
            false => self.sum_in::<_, F, 2>(simd, summand, block, top, out),
        });
    }

    #[inline(always)]
    fn sum_in<S: Simd, F: Summand, const VECTORS: usize>(
        &self,
        simd: S,
        summand: F,
        block: &Block<'_, f32>,
        top: usize,
        out: &mut SumRows<'_>,
    ) {
        let (lanes, zero) = (S::f32s::LEN, S::f32s::splat(simd, 0.0));
        let rows = &block.rows[top..top + ROWS + block.call.y.window - 1];
        let shortest = rows.iter().map(|row| row.len()).min().unwrap_or(0);
        let end = block.scalars().next_multiple_of(VECTORS * lanes);
        assert!(self.0.iter().all(|run| end + run[0].offset <= shortest));
        for x in (0..end).step_by(VECTORS * lanes) {
            let (mut own, mut sums) =
                ([[zero; VECTORS]; ROWS], [[[S::f32s::splat(simd, F::START), zero]; VECTORS]; ROWS]);
            for (r, v) in (0..ROWS * VECTORS).map(|i| (i / VECTORS, i % VECTORS)) {
                own[r][v] = SimdBase::from_slice(simd, &centres(block, top + r)[x + v * lanes..][..lanes]);
            }
            for run in &self.0 {
                let (rows, first) = (&rows[run[0].row..][..run.len() + ROWS - 1], x + run[0].offset);
                // The run's pixels for each output row, which move up a row at each term.
                let mut values = [[zero; VECTORS]; ROWS];
                for (r, v) in (0..(ROWS - 1) * VECTORS).map(|i| (i / VECTORS, i % VECTORS)) {
                    // SAFETY: the assertion covers each run's last vector.
                    values[r + 1][v] = unsafe { load::<S, f32, f32>(simd, rows[r], first + v * lanes) };
                }
                for (term, row) in run.iter().zip(&rows[ROWS - 1..]) {
                    let tap = S::f32s::splat(simd, term.tap);
                    for v in 0..VECTORS {
                        // SAFETY: the same assertion.
                        let entering = unsafe { load::<S, f32, f32>(simd, row, first + v * lanes) };
                        for r in 0..ROWS {
                            values[r][v] = if r + 1 < ROWS { values[r + 1][v] } else { entering };
                            summand.add::<S>(own[r][v], values[r][v], tap, &mut sums[r][v]);
                        }
                    }
                }
            }
            for (r, v) in (0..ROWS * VECTORS).map(|i| (i / VECTORS, i % VECTORS)) {
                let place = r * out.pitch + x + v * lanes;
                sums[r][v][0].store_slice(&mut out.sums[0][place..][..lanes]);
                if F::HAS_TWO {
                    sums[r][v][1].store_slice(&mut out.sums[1][place..][..lanes]);
                }
            }
        }
    }
}

/// Sums each output's `terms`, and stores what `finish` makes of that.
pub fn accumulate<T: Scalar>(
    call: &HostCall<'_>,
    terms: &[Term<f32>],
    summand: impl Summand,
    finish: &(dyn Fn(Sums<'_>, &mut [T]) + Sync),
) {
    let places = Places::new(terms);
    call.walk(terms.len() / TERMS_PER_COST, load_reals::<T, f32>(), &|block, [sums, results, ..]| {
        let (mut sums, results) = (SumRows::new(block, sums), results.first(block.scalars()));
        for r in 0..block.count {
            if r % ROWS == 0 {
                places.sum(summand, block, r, &mut sums);
            }
            finish(sums.row(block, r), results);
            block.store(r, results);
        }
    });
}
