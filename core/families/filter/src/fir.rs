//! Sums along one axis on the CPU, in one body for every vector width.

use fearless_simd::{Simd, SimdBase};
use oxpp_base::f16;
use oxpp_base::numeric::Scalar;
use oxpp_loops::window::fold::Lane;

/// Output rows that the column filter makes at once, so that each source vector serves several.
pub const ROWS: usize = crate::weigh::ROWS;
/// Vectors across that the column filter makes at once.
const COLUMN_VECTORS: usize = 2;
/// Enough independent sums to hide the latency of a multiply-add.
const ROW_VECTORS: usize = 8;
/// Both filters write whole vectors, so their buffers need this many spare values at the end.
pub const SLACK: usize = 16 * ROW_VECTORS;

/// A type in which sums are kept.
pub trait Sum: Lane {
    /// Exact, for the pairs of types in use.
    fn widen<T: Scalar>(value: T) -> Self;
}

macro_rules! sums {
    ($($type:ty: through $scalar:ty;)*) => {$(
        impl Sum for $type {
            #[inline(always)]
            fn widen<T: Scalar>(value: T) -> Self {
                value.cast::<$scalar>().into()
            }
        }
    )*};
}

sums! {
    f32: through f32;
    f64: through f64;
    i32: through i32;
    i64: through i32;
}

/// One vector's worth of `values`, which has exactly that many.
#[inline(always)]
fn load<S: Simd, T: Scalar, A: Sum>(simd: S, values: &[T]) -> A::Vector<S> {
    if size_of::<T>() == size_of::<f16>()
        && !T::INTEGER
        && let Some(floats) = oxpp_base::simd::half::widen_vector(simd, bytemuck::cast_slice(values))
    {
        return SimdBase::from_fn(
            simd,
            #[inline(always)]
            |i| A::widen(floats[i]),
        );
    }
    SimdBase::from_fn(
        simd,
        #[inline(always)]
        |i| A::widen(values[i]),
    )
}

/// `out[i] = row[i]`
#[inline(always)]
pub fn convert<S: Simd, T: Scalar, A: Sum>(simd: S, row: &[T], out: &mut [A]) {
    let lanes = A::Vector::<S>::LEN;
    let whole = row.len() / lanes * lanes;
    for (values, out) in row.chunks_exact(lanes).zip(out.chunks_exact_mut(lanes)) {
        load::<S, T, A>(simd, values).store_slice(out);
    }
    for (value, out) in row[whole..].iter().zip(&mut out[whole..]) {
        *out = A::widen(*value);
    }
}

/// `out[r * pitch + i] = sum of taps[k] * rows[r + k][i]`, for `r` below [`ROWS`]. The rows have one
/// length. It may write zeros past that length, up to a whole vector.
#[inline(always)]
pub fn filter_columns<S: Simd, T: Scalar, A: Sum>(simd: S, rows: &[&[T]], taps: &[A], out: &mut [A], pitch: usize) {
    let (lanes, length) = (A::Vector::<S>::LEN, rows[0].len());
    assert!(rows.iter().all(|row| row.len() == length));
    if length >= COLUMN_VECTORS * lanes {
        return whole_blocks(simd, rows, taps, out, pitch);
    }
    for x in (0..length).step_by(lanes) {
        column_block::<S, T, A, 1>(
            simd,
            rows,
            taps,
            &mut out[x..],
            pitch,
            #[inline(always)]
            |row, _| {
                SimdBase::from_fn(
                    simd,
                    #[inline(always)]
                    |i| row.get(x + i).map_or(A::default(), |value| A::widen(*value)),
                )
            },
        );
    }
}

/// For rows of one length, which is at least a block's. The last block overlaps the one before.
#[inline(always)]
fn whole_blocks<S: Simd, T: Scalar, A: Sum>(simd: S, rows: &[&[T]], taps: &[A], out: &mut [A], pitch: usize) {
    let (lanes, block) = (A::Vector::<S>::LEN, COLUMN_VECTORS * A::Vector::<S>::LEN);
    let (last, mut x) = (rows[0].len() - block, 0);
    loop {
        column_block::<S, T, A, COLUMN_VECTORS>(
            simd,
            rows,
            taps,
            &mut out[x..],
            pitch,
            #[inline(always)]
            |row, v| {
                // SAFETY: every row is as long as the first, and this block ends within that.
                load::<S, T, A>(simd, unsafe { row.get_unchecked(x + v * lanes..x + (v + 1) * lanes) })
            },
        );
        if x == last {
            return;
        }
        x = last.min(x + block);
    }
}

#[inline(always)]
fn column_block<S: Simd, T: Scalar, A: Sum, const VECTORS: usize>(
    simd: S,
    rows: &[&[T]],
    taps: &[A],
    out: &mut [A],
    pitch: usize,
    fetch: impl Fn(&[T], usize) -> A::Vector<S>,
) {
    let zero = A::Vector::<S>::splat(simd, A::default());
    let mut sums = [[zero; VECTORS]; ROWS];
    // Source row j is term j - r of output row r, which has none near either end of the window.
    macro_rules! add_row {
        ($row:expr, |$r:ident| $tap:expr) => {{
            let mut values = [zero; VECTORS];
            for v in 0..VECTORS {
                values[v] = fetch($row, v);
            }
            for $r in 0..ROWS {
                if let Some(tap) = $tap {
                    let tap = SimdBase::splat(simd, *tap);
                    for v in 0..VECTORS {
                        sums[$r][v] = A::multiply_add::<S>(values[v], tap, sums[$r][v]);
                    }
                }
            }
        }};
    }
    if let Some((first, last)) = taps.first_chunk::<{ ROWS - 1 }>().zip(taps.last_chunk::<{ ROWS - 1 }>()) {
        let (above, below) = (&rows[..ROWS - 1], &rows[taps.len()..][..ROWS - 1]);
        // Written out, so that each row's choice of taps is a constant.
        add_row!(above[0], |r| first.get(0_usize.wrapping_sub(r)));
        add_row!(above[1], |r| first.get(1_usize.wrapping_sub(r)));
        add_row!(above[2], |r| first.get(2_usize.wrapping_sub(r)));
        for (row, window) in rows[ROWS - 1..].iter().zip(taps.windows(ROWS)) {
            add_row!(row, |r| Some(&window[ROWS - 1 - r]));
        }
        add_row!(below[0], |r| last.get(ROWS - 1 - r));
        add_row!(below[1], |r| last.get(ROWS - r));
        add_row!(below[2], |r| last.get(ROWS + 1 - r));
    } else {
        for (j, row) in rows.iter().enumerate() {
            add_row!(row, |r| taps.get(j.wrapping_sub(r)));
        }
    }
    let lanes = A::Vector::<S>::LEN;
    for r in 0..ROWS {
        let out = &mut out[r * pitch..][..VECTORS * lanes];
        for v in 0..VECTORS {
            sums[r][v].store_slice(&mut out[v * lanes..][..lanes]);
        }
    }
}

/// `out[i] = sum of taps[k] * row[i + k * stride]`, in chunks of whole vectors.
#[inline(always)]
pub fn filter_row<S: Simd, A: Sum, const N: usize>(simd: S, row: &[A], stride: usize, taps: &[A], out: &mut [[A; N]]) {
    let (lanes, out) = (A::Vector::<S>::LEN, out.as_flattened_mut());
    let block = N.min(ROW_VECTORS * lanes);
    assert!(row.len() >= out.len() + (taps.len() - 1) * stride);
    for (index, out) in out.chunks_exact_mut(block).enumerate() {
        let mut sums = [A::Vector::<S>::splat(simd, A::default()); ROW_VECTORS];
        let (sums, mut start) = (&mut sums[..block / lanes], index * block);
        for tap in taps {
            // SAFETY: the assertion covers the last tap of the last block.
            let (values, tap) = (unsafe { row.get_unchecked(start..start + block) }, SimdBase::splat(simd, *tap));
            for (v, sum) in sums.iter_mut().enumerate() {
                *sum = A::multiply_add::<S>(SimdBase::from_slice(simd, &values[v * lanes..][..lanes]), tap, *sum);
            }
            start += stride;
        }
        for (v, sum) in sums.iter().enumerate() {
            sum.store_slice(&mut out[v * lanes..][..lanes]);
        }
    }
}
