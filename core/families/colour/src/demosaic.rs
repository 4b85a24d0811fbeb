//! Colour from a Bayer mosaic. Twin of `demosaic.cuh`.

use std::ops::{Add, BitAnd, BitXor, Shr, Sub};
use std::slice;

use bytemuck::{Zeroable, cast_slice_mut};

use super::{FrameMut, frame_operation};
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::prefetch;
use oxpp_loops::frame::{Args, BLOCK, Stretch};
use oxpp_base::numeric::Scalar;
use oxpp_base::{C1, Error, Point, Rect, Result, Stream, View};

/// The colours of the first two pixels of a mosaic's first two rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names spell them")]
pub enum Bayer {
    Rggb,
    Grbg,
    Gbrg,
    Bggr,
}

frame_operation! {
    /// The element types of [`demosaic`].
    Demosaic: FRAMES_WINDOW => FRAMES_COLOUR, demosaic_rows for u8, u16, u32;
}

/// Converts the part of `mosaic` that starts at `origin` with the colours of `grid`, and has the output's
/// size. Red and blue are bilinear. Green is taken along the axis on which the pixel's own colour bends
/// less. Means are truncated, and the mosaic is mirrored at its edges.
pub fn demosaic<'a, T: Demosaic>(
    mosaic: View<'_, T, C1>,
    origin: Point,
    dst: impl Into<FrameMut<'a, T>>,
    grid: Bayer,
    stream: Stream,
) -> Result<()> {
    let (dst, whole) = (dst.into(), mosaic.size());
    mosaic.roi(Rect { origin, size: dst.planes.size })?;
    if !dst.planes.size.is_empty() && whole.width.min(whole.height) < 2 {
        return Err(Error::Setting { name: "a mosaic", rule: "at least 2x2" });
    }
    let (origin, extent) = ([origin.x as i32, origin.y as i32], [whole.width as i32, whole.height as i32]);
    // The variants' order makes this the first red pixel's column, plus twice its row.
    dst.run(T::CONVERSION, mosaic.into(), &Args { mode: grid as u32, origin, extent, ..Args::default() }, &[], stream)
}

trait Sample: Scalar + Add<Output = Self> + BitAnd<Output = Self> + BitXor<Output = Self> + Shr<u8, Output = Self> {
    /// Holds the sum of two, with a sign.
    type Wide: Copy + Ord + From<Self> + Add<Output = Self::Wide> + Sub<Output = Self::Wide>;
}

impl Sample for u8 {
    type Wide = i16;
}

impl Sample for u16 {
    type Wide = i32;
}

impl Sample for u32 {
    type Wide = i64;
}

#[inline(always)]
fn mean<T: Sample>(a: T, b: T) -> T {
    (a & b) + ((a ^ b) >> 1)
}

#[inline(always)]
fn bend<T: Sample>(before: T, centre: T, after: T) -> T::Wide {
    let (twice, sum) = (T::Wide::from(centre) + centre.into(), T::Wide::from(before) + after.into());
    (twice - sum).max(sum - twice)
}

fn mirrored(i: isize, size: i32) -> usize {
    let (period, folded) = (2 * size as isize - 2, i.rem_euclid(2 * size as isize - 2));
    folded.min(period - folded) as usize
}

const REACH: usize = 2;
type Window<T> = [T; BLOCK + 2 * REACH];

fn demosaic_rows<T: Sample>(stretch: Stretch<'_>) -> usize {
    let &Args { mode, origin, extent: [width, height], .. } = stretch.args;
    let rows: [&[T]; 5] = std::array::from_fn(|r| {
        let y = mirrored((origin[1] as usize + stretch.y + r) as isize - REACH as isize, height);
        // SAFETY: it is a row of the mosaic's view, which no output overlaps.
        unsafe { slice::from_raw_parts(stretch.source.row(y).cast(), width as usize) }
    });
    let is_odd_row = stretch.y % 2 == 1;
    let is_blue_row = is_odd_row != (mode >> 1 == 1);
    let first_green = usize::from(is_blue_row == (mode & 1 == 1));
    let [red, green, blue, _] = stretch.outputs.map(|row| cast_slice_mut::<u8, T>(row).as_chunks_mut::<BLOCK>().0);
    let (own, other) = if is_blue_row { (blue, red) } else { (red, blue) };
    let mut edges = [[<T as Zeroable>::zeroed(); BLOCK + 2 * REACH]; 5];
    for (block, ((own, green), other)) in own.iter_mut().zip(green).zip(other).enumerate() {
        let left = (origin[0] as usize + stretch.x + block * BLOCK) as isize - REACH as isize;
        let inside = |row: usize| rows[row].get(usize::try_from(left).ok()?..)?.first_chunk();
        if inside(0).is_none() {
            for i in 0..BLOCK + 2 * REACH {
                let x = left + i as isize;
                let x = if (0..width as isize).contains(&x) { x as usize } else { mirrored(x, width) };
                edges.iter_mut().zip(rows).for_each(|(edge, row)| edge[i] = row[x]);
            }
        }
        let window: [&Window<T>; 5] = std::array::from_fn(|row| inside(row).unwrap_or(&edges[row]));
        prefetch(
            rows[4].as_ptr().wrapping_offset(left).cast::<u8>().wrapping_offset(stretch.source.step),
            size_of::<[T; BLOCK]>(),
        );
        dispatch!(stretch.token, simd => interpolate(window, first_green, is_odd_row, own, green, other));
    }
    3
}

/// `own` is the colour that this row has, and `other` the one that it lacks.
#[inline(always)]
fn interpolate<T: Sample>(
    [top, above, row, below, bottom]: [&Window<T>; 5],
    first_green: usize,
    is_odd_row: bool,
    own: &mut [T; BLOCK],
    green: &mut [T; BLOCK],
    other: &mut [T; BLOCK],
) {
    use std::hint::select_unpredictable as pick;
    let mut results = [[<T as Zeroable>::zeroed(); BLOCK]; 3];
    for x in REACH..REACH + BLOCK {
        let (i, is_green) = (x - REACH, x as u8 & 1 == first_green as u8);
        let (across, down) = (mean(row[x - 1], row[x + 1]), mean(above[x], below[x]));
        let (bend_across, bend_down) = (bend(row[x - 2], row[x], row[x + 2]), bend(top[x], row[x], bottom[x]));
        let flatter = mean(pick(bend_across <= bend_down, across, down), pick(bend_across < bend_down, across, down));
        // Odd rows pair the corners along rows first, and even ones along columns.
        let (second, third) =
            (pick(is_odd_row, above[x + 1], below[x - 1]), pick(is_odd_row, below[x - 1], above[x + 1]));
        let diagonal = mean(mean(above[x - 1], second), mean(third, below[x + 1]));
        results[0][i] = pick(is_green, across, row[x]);
        results[1][i] = pick(is_green, row[x], flatter);
        results[2][i] = pick(is_green, down, diagonal);
    }
    [*own, *green, *other] = results;
}
