//! Colour from a Bayer mosaic. Twin of `demosaic.cuh`.

use std::ops::{Add, BitAnd, BitXor, Shr, Sub};
use std::slice;

use bytemuck::Zeroable;
use oxpp_base::numeric::Scalar;
use oxpp_base::simd::store::prefetch;
use oxpp_base::{
    AnyView, Border, C1, ElementType, LayoutType, PixelType, Point, Rect, Result, Stream, Table, View, require,
    settings, shared_types, type_table,
};
use oxpp_loops::frame::{AnyFrameMut, Conversion, FrameCall, FrameMut, STEP, Stretch};

use crate::conversion::conversion;
use crate::matrix::each;

settings! {
    /// The colours of the first two pixels of a mosaic's first two rows.
    #[allow(missing_docs, reason = "the names spell them")]
    enum Bayer {
        Rggb,
        Grbg,
        Gbrg,
        Bggr,
    }

    /// The settings of demosaicing.
    struct DemosaicSettings {
        /// The colours at the origin.
        grid: Bayer = Bayer::Rggb,
        /// The place in the mosaic of the output's first pixel.
        origin: Point = Point::new(0, 0),
        /// Whether means drop their fractions, two samples at a time. Otherwise they are rounded, with ties upwards.
        truncates: bool = false,
    }
}

shared_types! {
    /// Where an output lies in its mosaic.
    struct MosaicTerms {
        /// The column and row of its first pixel.
        origin: [i32; 2],
        /// The mosaic's width and height.
        extent: [i32; 2],
        /// Counting from the origin.
        red_in_odd_columns: bool,
        /// Counting from the origin.
        red_in_odd_rows: bool,
    }
}

impl MosaicTerms {
    pub(crate) fn new(mosaic: AnyView<'_>, dst: &AnyFrameMut<'_>, grid: Bayer, origin: Point) -> Result<Self> {
        let (whole, size) = (mosaic.of_type(PixelType::new(dst.element(), LayoutType::C1))?.size(), dst.planes().size);
        mosaic.roi(Rect { origin, size })?;
        require(size.is_empty() || whole.width.min(whole.height) >= 2, "a mosaic", "at least 2x2")?;
        Ok(Self {
            origin: [origin.x as i32, origin.y as i32],
            extent: [whole.width as i32, whole.height as i32],
            red_in_odd_columns: matches!(grid, Bayer::Grbg | Bayer::Bggr),
            red_in_odd_rows: matches!(grid, Bayer::Gbrg | Bayer::Bggr),
        })
    }
}

type_table! {
    /// The element types of [`demosaic`].
    trait Demosaic;
    // Rounding, and truncating.
    static DEMOSAIC: Table<ElementType, [Conversion<MosaicTerms>; 2]> {
        [u8, u16, u32] => [
            conversion!(DemosaicRounded<T>: FRAMES_WINDOW => FRAMES_COLOUR, demosaic_rows::<T, true>),
            conversion!(Demosaic<T>: FRAMES_WINDOW => FRAMES_COLOUR, demosaic_rows::<T, false>),
        ];
    }
}

/// Converts a part of `mosaic` that has the size of `dst`. Red and blue are bilinear. Green is taken along the axis
/// on which the pixel's own colour bends less. The mosaic is mirrored at its edges.
///
/// # Errors
/// [`OutOfBounds`](oxpp_base::Error::OutOfBounds) if that part is not within the mosaic, and
/// [`Setting`](oxpp_base::Error::Setting) for a mosaic smaller than 2x2.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (mosaic, mut out) = (View::<u8, C1>::from_slice(&[10, 20, 20, 30], Size::new(2, 2))?, [0; 12]);
/// let dst = ViewMut::<u8, C3>::from_slice(&mut out, mosaic.size())?;
/// colour::demosaic(mosaic, dst, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(out[..], [10, 20, 30].repeat(4));
/// # Ok::<(), Error>(())
/// ```
pub fn demosaic<'a, T: Demosaic>(
    mosaic: View<'_, T, C1>,
    dst: impl Into<FrameMut<'a, T>>,
    settings: DemosaicSettings,
    stream: Stream,
) -> Result<()> {
    demosaic_any(mosaic.into(), dst.into().into(), settings, stream)
}

/// [`demosaic`] for types that are known at run time.
pub fn demosaic_any(
    mosaic: AnyView<'_>,
    dst: AnyFrameMut<'_>,
    settings: DemosaicSettings,
    stream: Stream,
) -> Result<()> {
    let conversion = &DEMOSAIC.get(dst.element())?[usize::from(settings.truncates)];
    let terms = MosaicTerms::new(mosaic, &dst, settings.grid, settings.origin)?;
    // SAFETY: the extent is the mosaic's, and every sample is taken within it.
    unsafe { conversion.run_reading(FrameCall::new(mosaic.into(), dst), &terms, &[], stream) }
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
fn mean<T: Sample, const ROUNDS: bool>(a: T, b: T) -> T {
    let truncated = (a & b) + ((a ^ b) >> 1);
    if ROUNDS { truncated + ((a ^ b) & T::from_u32(1)) } else { truncated }
}

/// Quarters and remainders are summed apart, so nothing overflows.
#[inline(always)]
fn rounded_mean<T: Sample>([a, b, c, d]: [T; 4]) -> T {
    let three = T::from_u32(3);
    let remainders = (a & three) + (b & three) + (c & three) + (d & three);
    (a >> 2) + (b >> 2) + (c >> 2) + (d >> 2) + ((remainders + T::from_u32(2)) >> 2)
}

#[inline(always)]
fn bend<T: Sample>(before: T, centre: T, after: T) -> T::Wide {
    let (twice, sum) = (T::Wide::from(centre) + centre.into(), T::Wide::from(before) + after.into());
    (twice - sum).max(sum - twice)
}

/// For an index that counts from [`REACH`] before the first.
#[inline(always)]
fn mirrored(i: usize, size: usize) -> usize {
    let distance = i.abs_diff(REACH);
    let index = if distance < size { distance } else { (2 * size - 2).wrapping_sub(distance) };
    if index < size { index } else { Border::Mirror.index(distance as i64, size).expect("it is not a constant border") }
}

pub const REACH: usize = 2;
pub type Window<T> = [T; STEP + 2 * REACH];

/// The colours of a step's own row.
pub struct MosaicRow {
    /// Its first green pixel, 0 or 1.
    pub first_green: usize,
    pub is_blue: bool,
    pub is_odd: bool,
}

/// # Safety
/// As for [`walk_mosaic`].
unsafe fn demosaic_rows<T: Sample, const ROUNDS: bool>(stretch: Stretch<'_>, terms: &MosaicTerms) -> usize {
    // SAFETY: the same terms and stretch.
    unsafe {
        walk_mosaic::<T>(
            stretch,
            terms,
            #[inline(always)]
            |window, row, [red, green, blue]| {
                let (own, other) = if row.is_blue { (blue, red) } else { (red, blue) };
                [*own, *green, *other] = interpolate::<T, ROUNDS>(window, row.first_green, row.is_odd);
            },
        )
    }
}

/// Lets `convert` set each step's red, green and blue from the five rows around it.
///
/// # Safety
/// The terms' extent must be that of the stretch's source, which must be in host memory.
#[inline(always)]
pub unsafe fn walk_mosaic<T: Scalar>(
    stretch: Stretch<'_>,
    terms: &MosaicTerms,
    convert: impl Fn([&Window<T>; 5], MosaicRow, [&mut [T; STEP]; 3]),
) -> usize {
    let &MosaicTerms { origin, extent, red_in_odd_columns, red_in_odd_rows } = terms;
    let (mosaic, [width, height]) = (*stretch.source, extent.map(|side| side as usize));
    let mut edges = [[<T as Zeroable>::zeroed(); STEP + 2 * REACH]; 5];
    let (mut rows, mut known_row) = ([&[][..]; 5], usize::MAX);
    stretch.generate::<T>(
        #[inline(always)]
        move |[x, y], colours| {
            let (column, row) = (origin[0] as usize + x, origin[1] as usize + y);
            if std::mem::replace(&mut known_row, row) != row {
                for (r, samples) in rows.iter_mut().enumerate() {
                    // SAFETY: it is a row of the mosaic's view, which no output overlaps.
                    *samples = unsafe { slice::from_raw_parts(mosaic.row(mirrored(row + r, height)).cast(), width) };
                }
            }
            let window = if column >= REACH && column + STEP + REACH <= width {
                // SAFETY: these samples lie within each row.
                each(
                    rows,
                    #[inline(always)]
                    |row: &[T]| unsafe { &*row.as_ptr().add(column - REACH).cast() },
                )
            } else {
                copy_edges(&rows, column, &mut edges);
                edges.each_ref()
            };
            prefetch(mosaic.row(row + REACH + 1).wrapping_add(column * size_of::<T>()), size_of::<[T; STEP]>());
            let is_odd = y % 2 == 1;
            let is_blue = is_odd != red_in_odd_rows;
            let first_green = (usize::from(is_blue == red_in_odd_columns) + x) % 2;
            convert(window, MosaicRow { first_green, is_blue, is_odd }, colours);
        },
    )
}

/// The windows of the step at `column`, which comes near an end of the rows or lies beyond it.
#[inline(always)]
fn copy_edges<T: Scalar>(rows: &[&[T]; 5], column: usize, edges: &mut [Window<T>; 5]) {
    let width = rows[0].len();
    let present = width.saturating_sub(column).min(STEP);
    let beside = [0, 1, REACH + present, REACH + present + 1];
    let places = each(
        beside,
        #[inline(always)]
        |i| mirrored(column + i, width),
    );
    for (row, edge) in rows.iter().zip(edges) {
        let rest = &row[column.min(width)..];
        match rest.first_chunk::<STEP>() {
            Some(whole) => edge[REACH..REACH + STEP].copy_from_slice(whole),
            None => edge[REACH..REACH + present].copy_from_slice(rest),
        }
        for i in 0..2 * REACH {
            edge[beside[i]] = row[places[i]];
        }
    }
}

/// The colour that this row has, green, and the colour that it lacks.
#[inline(always)]
fn interpolate<T: Sample, const ROUNDS: bool>(
    [top, above, row, below, bottom]: [&Window<T>; 5],
    first_green: usize,
    is_odd_row: bool,
) -> [[T; STEP]; 3] {
    use std::hint::select_unpredictable as choose;
    let mean = mean::<T, ROUNDS>;
    let mut results = [[<T as Zeroable>::zeroed(); STEP]; 3];
    for x in REACH..REACH + STEP {
        let (i, is_green) = (x - REACH, x as u8 & 1 == first_green as u8);
        let (across, down) = (mean(row[x - 1], row[x + 1]), mean(above[x], below[x]));
        let (bend_across, bend_down) = (bend(row[x - 2], row[x], row[x + 2]), bend(top[x], row[x], bottom[x]));
        let flatter =
            mean(choose(bend_across <= bend_down, across, down), choose(bend_across < bend_down, across, down));
        // Odd rows pair the corners along rows first, and even ones along columns.
        let (second, third) =
            (choose(is_odd_row, above[x + 1], below[x - 1]), choose(is_odd_row, below[x - 1], above[x + 1]));
        let diagonal = mean(mean(above[x - 1], second), mean(third, below[x + 1]));
        let (flatter, diagonal) = if ROUNDS {
            let tied = rounded_mean([row[x - 1], row[x + 1], above[x], below[x]]);
            (choose(bend_across == bend_down, tied, flatter), rounded_mean([above[x - 1], second, third, below[x + 1]]))
        } else {
            (flatter, diagonal)
        };
        results[0][i] = choose(is_green, across, row[x]);
        results[1][i] = choose(is_green, row[x], flatter);
        results[2][i] = choose(is_green, down, diagonal);
    }
    results
}

#[cfg(test)]
mod tests {
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate::testing::*;
    use crate::*;

    on_each_device!(demosaicing_restores_ramps_in_every_grid, rust_only_means_are_rounded);

    fn demosaicing_restores_ramps_in_every_grid(memory: Memory) {
        let colour = |c: usize, x: usize, y: usize| (4_000_000_000 - c * 70_000 + x * 12 + y * 400) as u32;
        let (whole, inner) = (Size::new(301, 13), Rect::new(3, 2, 296, 9));
        for truncates in [true, false] {
            for_each_setting(memory, || {
                for (grid, cells) in [
                    (Bayer::Rggb, [0, 1, 1, 2]),
                    (Bayer::Grbg, [1, 0, 2, 1]),
                    (Bayer::Gbrg, [1, 2, 0, 1]),
                    (Bayer::Bggr, [2, 1, 1, 0]),
                ] {
                    let sample = |x: usize, y: usize| colour(cells[y % 2 * 2 + (x + 1) % 2], x, y);
                    let mosaic: Vec<_> = (0..301 * 13).map(|i| sample(i % 301, i / 301)).collect();
                    let mut dst = Canvas::new(&LAYOUTS[1], inner.size, 1, 1, memory);
                    demosaic(
                        upload(&mosaic, whole, memory).view(),
                        dst.frame_mut(),
                        DemosaicSettings { grid, origin: inner.origin, truncates },
                        STREAM,
                    )
                    .unwrap();
                    dst.expect(|c, x, y| colour(c, x + 3, y + 2));
                }
                // Mirroring keeps each pixel's colour, so even the smallest mosaic is flat.
                let mut dst = Canvas::<u8>::new(&LAYOUTS[0], Size::new(2, 2), 0, 1, memory);
                let mosaic = upload(&[10, 20, 20, 30], Size::new(2, 2), memory);
                demosaic(mosaic.view(), dst.frame_mut(), DemosaicSettings { truncates, ..Default::default() }, STREAM)
                    .unwrap();
                dst.expect(|c, _, _| [10, 20, 30][c]);
            });
        }
    }

    fn rust_only_means_are_rounded(memory: Memory) {
        fn check<T: Demosaic + numeric::Scalar>(memory: Memory, grid: Bayer, cells: [usize; 4]) {
            // Few levels in the upper rows make the two bends tie there.
            let (size, mut samples) = (Size::new(150, 9), noise::<T>(1, 150 * 9));
            samples[..750].iter_mut().for_each(|x| *x = T::from_u32(x.cast::<u32>() % 4));
            let mut dst = Canvas::<T>::new(&LAYOUTS[0], size, 1, 1, memory);
            let settings = DemosaicSettings { grid, ..Default::default() };
            demosaic(upload(&samples, size, memory).view(), dst.frame_mut(), settings, STREAM).unwrap();
            dst.expect(|c, x, y| {
                let fold = |i: usize, by: i64, last: i64| (last - (last - (i as i64 + by).abs()).abs()) as usize;
                let at = |(dx, dy)| i64::from(samples[fold(y, dy, 8) * 150 + fold(x, dx, 149)].cast::<u32>());
                let colour = |(dx, dy)| cells[fold(y, dy, 8) % 2 * 2 + fold(x, dx, 149) % 2];
                let bend =
                    |(dx, dy): (i64, i64)| (2 * at((0, 0)) - at((2 * dx, 2 * dy)) - at((-2 * dx, -2 * dy))).abs();
                let counts = |&(dx, dy): &(i64, i64)| match colour((0, 0)) {
                    own if own == c => (dx, dy) == (0, 0),
                    _ => colour((dx, dy)) == c && (c != 1 || bend((dx, dy)) <= bend((dy, dx))),
                };
                let near: Vec<_> = (0..9).map(|i| (i % 3 - 1, i / 3 - 1)).filter(counts).map(at).collect();
                T::from_f64((near.iter().sum::<i64>() as f64 / near.len() as f64).round())
            });
        }
        for_each_setting(memory, || {
            for (grid, cells) in [(Bayer::Rggb, [0, 1, 1, 2]), (Bayer::Gbrg, [1, 2, 0, 1])] {
                check::<u8>(memory, grid, cells);
                check::<u16>(memory, grid, cells);
                check::<u32>(memory, grid, cells);
            }
        });
    }
}
