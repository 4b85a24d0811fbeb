//! Eight rows side by side in a vector, so that sums along rows need no gathers at any scale.

use fearless_simd::{Simd, SimdBase, SimdFloat};
use oxpp_base::simd::blockwise::{BLOCK, turn};
use oxpp_base::simd::{Token, dispatch};
use oxpp_loops::sample::Real;

use super::axis::TapTable;

/// Rows that are resized together.
pub const BAND: usize = 8;

/// One scalar of each row.
pub type Lanes<R> = [R; BAND];

/// Transposes eight by eight scalars, between rows that are `pitches` apart in the source and the output.
#[inline(always)]
fn transpose<S: Simd, R: Real>(simd: S, from: &[Lanes<R>], to: &mut [Lanes<R>], pitches: [usize; 2]) {
    let (from, to) = (&from[..=(BAND - 1) * pitches[0]], &mut to[..=(BAND - 1) * pitches[1]]);
    #[cfg(target_arch = "x86_64")]
    if size_of::<R>() == 4 && simd.level().as_avx2().is_some() {
        // SAFETY: the level has AVX, and the slices hold the rows.
        return unsafe { transpose_avx(from.as_ptr().cast(), to.as_mut_ptr().cast(), pitches) };
    }
    if size_of::<R>() == 4 && S::u8s::LEN == BLOCK {
        for (across, down) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let mut rows = [S::u8s::splat(simd, 0); BLOCK];
            for (i, row) in rows[..4].iter_mut().enumerate() {
                let quarter = &from[(4 * down + i) * pitches[0]][4 * across..][..4];
                *row = S::u8s::from_slice(simd, bytemuck::cast_slice(quarter));
            }
            turn::<S, 4>(&mut rows);
            for (i, column) in rows[..4].iter().enumerate() {
                column.store_slice(bytemuck::cast_slice_mut(&mut to[(4 * across + i) * pitches[1]][4 * down..][..4]));
            }
        }
        return;
    }
    for (row, column) in (0..BAND * BAND).map(|i| (i / BAND, i % BAND)) {
        to[row * pitches[1]][column] = from[column * pitches[0]][row];
    }
}

/// Loading halves of rows saves the shuffles that cross a register's middle.
///
/// # Safety
/// The processor must have AVX, and eight rows must be readable at `from` and writable at `to`.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
unsafe fn transpose_avx(from: *const Lanes<f32>, to: *mut Lanes<f32>, pitches: [usize; 2]) {
    use std::arch::x86_64::*;
    for half in 0..2 {
        // SAFETY: the processor has AVX, and each access lies within one of the eight rows.
        unsafe {
            let mut rows = [_mm256_setzero_ps(); 4];
            for (i, row) in rows.iter_mut().enumerate() {
                let quarter = |row: usize| from.add(row * pitches[0]).cast::<f32>().add(4 * half);
                *row = _mm256_loadu2_m128(quarter(i + 4), quarter(i));
            }
            let (a, b) = (_mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpacklo_ps(rows[2], rows[3]));
            let (c, d) = (_mm256_unpackhi_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[2], rows[3]));
            let column = |i: usize| to.add((4 * half + i) * pitches[1]).cast();
            _mm256_storeu_ps(column(0), _mm256_shuffle_ps::<0x44>(a, b));
            _mm256_storeu_ps(column(1), _mm256_shuffle_ps::<0xee>(a, b));
            _mm256_storeu_ps(column(2), _mm256_shuffle_ps::<0x44>(c, d));
            _mm256_storeu_ps(column(3), _mm256_shuffle_ps::<0xee>(c, d));
        }
    }
}

/// Takes `BAND` equal parts of `rows` as the rows of `lanes`, whose length is a multiple of `BAND`.
pub fn gather<R: Real>(token: Token, rows: &[Lanes<R>], lanes: &mut [Lanes<R>]) {
    dispatch!(token, simd => {
        let pitch = rows.len() / BAND;
        for (x, square) in lanes.as_chunks_mut::<BAND>().0.iter_mut().enumerate() {
            transpose(simd, &rows[x..], square, [pitch, 1]);
        }
    });
}

/// The reverse of [`gather`].
pub fn scatter<R: Real>(token: Token, lanes: &[Lanes<R>], rows: &mut [Lanes<R>]) {
    dispatch!(token, simd => {
        let (pitch, rows) = (rows.len() / BAND, &mut *rows);
        for (x, square) in lanes.as_chunks::<BAND>().0.iter().enumerate() {
            transpose(simd, square, &mut rows[x..], [1, pitch]);
        }
    });
}

/// Sums for the outputs from `first` on. `lanes` starts at source pixel `origin`.
pub fn sum_rows<R: Real, const C: usize>(
    token: Token,
    table: &TapTable,
    first: usize,
    origin: isize,
    lanes: &[Lanes<R>],
    sums: &mut [Lanes<R>],
) {
    let (pixels, sums) = (lanes.as_chunks::<C>().0, sums.as_chunks_mut::<C>().0);
    dispatch!(token, simd => match table.taps {
        4 if table.uniform => sum_uniform::<_, R, C, 4>(simd, table, first, origin, pixels, sums),
        6 if table.uniform => sum_uniform::<_, R, C, 6>(simd, table, first, origin, pixels, sums),
        _ => for ((span, weights), sum) in table.windows_from(first).zip(sums) {
            let pixels = &pixels[(span.first - origin) as usize..][..span.count];
            // A known length unrolls the loop.
            match span.count {
                2 => add_taps(simd, &weights[..2], pixels, sum),
                4 => add_taps(simd, &weights[..4], pixels, sum),
                6 => add_taps(simd, &weights[..6], pixels, sum),
                _ => add_taps(simd, weights, pixels, sum),
            }
        },
    });
}

/// The same where every output takes all the table's `TAPS`.
#[inline(always)]
fn sum_uniform<S: Simd, R: Real, const C: usize, const TAPS: usize>(
    simd: S,
    table: &TapTable,
    first: usize,
    origin: isize,
    pixels: &[[Lanes<R>; C]],
    sums: &mut [[Lanes<R>; C]],
) {
    for ((span, weights), sum) in table.spans[first..].iter().zip(&table.all_weights::<TAPS>()[first..]).zip(sums) {
        add_taps(simd, weights, &pixels[(span.first - origin) as usize..][..TAPS], sum);
    }
}

#[inline(always)]
fn add_taps<S: Simd, R: Real, const C: usize>(
    simd: S,
    weights: &[f32],
    pixels: &[[Lanes<R>; C]],
    sums: &mut [Lanes<R>; C],
) {
    let mut totals = [R::Vector::<S>::splat(simd, R::NOTHING); C];
    for (tap, (&weight, pixel)) in weights.iter().zip(pixels).enumerate() {
        let weight = R::Vector::<S>::splat(simd, weight.into());
        for c in 0..C {
            let values = R::Vector::<S>::from_slice(simd, &pixel[c]);
            // The same result, which SSE2 gets far sooner.
            totals[c] = if tap == 0 { weight * values } else { weight.mul_add_precise(values, totals[c]) };
        }
    }
    for c in 0..C {
        totals[c].store_slice(&mut sums[c]);
    }
}
