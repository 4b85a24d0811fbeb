//! Colour from a Bayer mosaic, by linear filters. Twin of `demosaic_linear.cuh`.

use bytemuck::{cast, cast_slice, pod_read_unaligned};
use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyView, C1, ElementType, Point, Result, Stream, Table, View, require, settings, shared_types, type_table,
};
use oxpp_loops::frame::{AnyFrameMut, Conversion, FrameCall, FrameMut, STEP, Stretch};

use crate::conversion::conversion;
use crate::demosaic::{Bayer, MosaicRow, MosaicTerms, REACH, Window, walk_mosaic};
use crate::fixed::luma;

settings! {
    /// How a pixel gets the two colours that it lacks.
    enum MosaicFilter {
        /// The mean of the nearest samples, with ties upwards.
        Bilinear,
        /// That mean, corrected by the bend of the pixel's own colour, as by Malvar, He and Cutler. Ties go to even.
        Malvar,
    }

    /// The settings of demosaicing by linear filters.
    struct DemosaicLinearSettings {
        /// The colours at the origin.
        grid: Bayer = Bayer::Rggb,
        /// The place in the mosaic of the output's first pixel.
        origin: Point = Point::new(0, 0),
        /// The filters.
        filter: MosaicFilter = MosaicFilter::Bilinear,
    }
}

shared_types! {
    /// What is made of a mosaic.
    struct LinearMosaicTerms {
        /// Where the output lies in it.
        mosaic: MosaicTerms,
        /// The filters.
        filter: MosaicFilter,
        /// Whether the output has one component.
        is_grey: bool,
    }
}

type_table! {
    /// The element types of [`demosaic_linear`].
    trait DemosaicLinear;
    static DEMOSAIC: Table<ElementType, Conversion<LinearMosaicTerms>> {
        [u8, u16] => conversion!(DemosaicLinear<T>: FRAMES_WINDOW => FRAMES_FULL, linear_rows::<T>);
    }
}

/// As [`demosaic`](crate::demosaic), by filters that do not depend on the picture. An output of one component gets the
/// colour's luma by BT.601.
///
/// # Errors
/// Those of [`demosaic`](crate::demosaic).
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let (mosaic, mut out) = (View::<u8, C1>::from_slice(&[10, 20, 20, 30], Size::new(2, 2))?, [0; 12]);
/// let dst = ViewMut::<u8, C3>::from_slice(&mut out, mosaic.size())?;
/// colour::demosaic_linear(mosaic, dst, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(out[..], [10, 20, 30].repeat(4));
/// # Ok::<(), Error>(())
/// ```
pub fn demosaic_linear<'a, T: DemosaicLinear>(
    mosaic: View<'_, T, C1>,
    dst: impl Into<FrameMut<'a, T>>,
    settings: DemosaicLinearSettings,
    stream: Stream,
) -> Result<()> {
    demosaic_linear_any(mosaic.into(), dst.into().into(), settings, stream)
}

/// [`demosaic_linear`] for types that are known at run time.
pub fn demosaic_linear_any(
    mosaic: AnyView<'_>,
    dst: AnyFrameMut<'_>,
    settings: DemosaicLinearSettings,
    stream: Stream,
) -> Result<()> {
    let (DemosaicLinearSettings { grid, origin, filter }, components) = (settings, dst.planes().components());
    let conversion = DEMOSAIC.get(dst.element())?;
    require(components != 2, "the output's components", "one, three or four")?;
    let terms =
        LinearMosaicTerms { mosaic: MosaicTerms::new(mosaic, &dst, grid, origin)?, filter, is_grey: components == 1 };
    // SAFETY: the extent is the mosaic's, and every sample is taken within it.
    unsafe { conversion.run_reading(FrameCall::new(mosaic.into(), dst), &terms, &[], stream) }
}

/// Two neighbouring samples are one number, so a loop over those needs no widening, and no choice of colour.
trait Filtered: Scalar {
    /// The colour that this row has, green, and the colour that it lacks.
    fn interpolate<const CORRECTS: bool, const STARTS_GREEN: bool>(window: [&Window<Self>; 5]) -> [[Self; STEP]; 3];

    fn to_luma(rgb: [&[Self; STEP]; 3]) -> [Self; STEP];
}

macro_rules! filtered {
    ($($type:ty: paired in $pair:ty, summed in $sum:ty;)*) => {$(
        const _: () = {
            /// The pair that starts at an even column.
            #[inline(always)]
            fn pair(samples: &[$type], column: usize) -> $pair {
                pod_read_unaligned(cast_slice(&samples[column..column + 2]))
            }

            #[inline(always)]
            fn at(samples: &[$type], column: usize) -> $sum {
                (pair(samples, column & !1) >> (column as u32 % 2 * <$type>::BITS) & <$type>::MAX as $pair) as $sum
            }

            #[inline(always)]
            fn nearest(sixteenths: $sum) -> $sum {
                ((sixteenths + 7 + (sixteenths >> 4 & 1)) >> 4).clamp(0, <$type>::MAX.into())
            }

            #[inline(always)]
            fn pixel<const CORRECTS: bool>(window: [&[$type]; 5], x: usize, is_green: bool) -> [$sum; 3] {
                let [top, above, row, below, bottom] = window;
                let (centre, across, down) = (at(row, x), at(row, x - 1) + at(row, x + 1), at(above, x) + at(below, x));
                let corners = at(above, x - 1) + at(above, x + 1) + at(below, x - 1) + at(below, x + 1);
                let bend_across = 2 * centre - at(row, x - 2) - at(row, x + 2);
                let bend_down = 2 * centre - at(top, x) - at(bottom, x);
                let (bends, slanted) = (bend_across + bend_down, 8 * centre - 2 * corners);
                match (CORRECTS, is_green) {
                    (false, true) => [(across + 1) >> 1, centre, (down + 1) >> 1],
                    (false, false) => [centre, (across + down + 2) >> 2, (corners + 2) >> 2],
                    (true, true) => [
                        nearest(8 * across + slanted + 2 * bend_across - bend_down),
                        centre,
                        nearest(8 * down + slanted + 2 * bend_down - bend_across),
                    ],
                    (true, false) => [centre, nearest(4 * (across + down) + 2 * bends), nearest(4 * corners + 3 * bends)],
                }
            }

            impl Filtered for $type {
                #[inline(always)]
                fn interpolate<const CORRECTS: bool, const STARTS_GREEN: bool>(
                    [a, b, c, d, e]: [&Window<Self>; 5],
                ) -> [[Self; STEP]; 3] {
                    let mut results = [[0; STEP / 2]; 3];
                    for i in 0..STEP / 2 {
                        let window = [&a[2 * i..], &b[2 * i..], &c[2 * i..], &d[2 * i..], &e[2 * i..]];
                        let even = pixel::<CORRECTS>(window, REACH, STARTS_GREEN);
                        let odd = pixel::<CORRECTS>(window, REACH + 1, !STARTS_GREEN);
                        for c in 0..3 {
                            results[c][i] = even[c] as $pair | (odd[c] as $pair) << <$type>::BITS;
                        }
                    }
                    cast(results)
                }

                #[inline(always)]
                fn to_luma([r, g, b]: [&[Self; STEP]; 3]) -> [Self; STEP] {
                    let mut results = [0; STEP / 2];
                    for (i, result) in results.iter_mut().enumerate() {
                        let (r, g, b, low) = (pair(r, 2 * i), pair(g, 2 * i), pair(b, 2 * i), <$type>::MAX as $pair);
                        let odd = luma([r >> <$type>::BITS, g >> <$type>::BITS, b >> <$type>::BITS]);
                        *result = luma([r & low, g & low, b & low]) | odd << <$type>::BITS;
                    }
                    cast(results)
                }
            }
        };
    )*};
}

filtered! {
    u8: paired in u16, summed in i16;
    u16: paired in u32, summed in i32;
}

/// # Safety
/// As for [`walk_mosaic`].
unsafe fn linear_rows<T: Filtered>(stretch: Stretch<'_>, terms: &LinearMosaicTerms) -> usize {
    use MosaicFilter::*;
    let &LinearMosaicTerms { ref mosaic, filter, is_grey } = terms;
    // SAFETY: the same terms and stretch.
    unsafe {
        walk_mosaic::<T>(
            stretch,
            mosaic,
            #[inline(always)]
            move |window, MosaicRow { first_green, is_blue, .. }, [red, green, blue]| {
                let (own, other) = if is_blue { (&mut *blue, &mut *red) } else { (&mut *red, &mut *blue) };
                match (filter, first_green) {
                    (Bilinear, 0) => [*own, *green, *other] = T::interpolate::<false, true>(window),
                    (Bilinear, _) => [*own, *green, *other] = T::interpolate::<false, false>(window),
                    (Malvar, 0) => [*own, *green, *other] = T::interpolate::<true, true>(window),
                    (Malvar, _) => [*own, *green, *other] = T::interpolate::<true, false>(window),
                }
                if is_grey {
                    *red = T::to_luma([red, green, blue]);
                }
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use oxpp_base::numeric::Scalar;
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate::testing::*;
    use crate::*;

    on_each_device!(rust_only_linear_filters_are_the_published_ones);

    /// A quarter of each of the paper's filters, in eighths, from the centre on: for green, for the colour that is
    /// diagonal, and for that of the neighbours in the row.
    const MALVAR: [[[f64; 3]; 3]; 3] = [
        [[4.0, 2.0, -1.0], [2.0, 0.0, 0.0], [-1.0, 0.0, 0.0]],
        [[6.0, 0.0, -1.5], [0.0, 2.0, 0.0], [-1.5, 0.0, 0.0]],
        [[5.0, 4.0, -1.0], [0.0, -1.0, 0.0], [0.5, 0.0, 0.0]],
    ];

    fn check<T: DemosaicLinear + Scalar>(
        memory: Memory,
        size: Size,
        filter: MosaicFilter,
        (grid, cells): (Bayer, [usize; 4]),
    ) {
        let samples = noise::<T>(1, size.width * size.height);
        let fold = |i: usize, by: i64, size: usize| Border::Mirror.index(i as i64 + by, size).unwrap();
        let want = |c: usize, x: usize, y: usize| {
            let at = |(dx, dy)| samples[fold(y, dy, size.height) * size.width + fold(x, dx, size.width)].cast::<f64>();
            let has = |&(dx, dy): &(i64, i64)| {
                cells[((y as i64 + dy) & 1) as usize * 2 + ((x as i64 + dx) & 1) as usize] == c
            };
            let within = |reach: i64| (-reach..=reach).flat_map(move |dy| (-reach..=reach).map(move |dx| (dx, dy)));
            let weight = |(dx, dy): (i64, i64)| {
                let (dx, dy) = (dx.unsigned_abs() as usize, dy.unsigned_abs() as usize);
                match [(1, 0), (0, 1)].map(|place| has(&place)) {
                    [true, true] => MALVAR[0][dy][dx],
                    [false, false] => MALVAR[1][dy][dx],
                    [true, false] => MALVAR[2][dy][dx],
                    [false, true] => MALVAR[2][dx][dy],
                }
            };
            T::from_f64(match filter {
                _ if has(&(0, 0)) => at((0, 0)),
                MosaicFilter::Malvar => within(2).map(|place| weight(place) * at(place) / 8.0).sum(),
                _ => (within(1).filter(has).map(at).sum::<f64>() / within(1).filter(has).count() as f64).round(),
            })
        };
        let (mosaic, settings) =
            (upload(&samples, size, memory), DemosaicLinearSettings { grid, filter, ..Default::default() });
        let (mut dst, mut grey) =
            (Canvas::<T>::new(&LAYOUTS[1], size, 1, 1, memory), Image::<T, C1>::new(size, memory).unwrap());
        demosaic_linear(mosaic.view(), dst.frame_mut(), settings, STREAM).unwrap();
        dst.expect(want);
        demosaic_linear(mosaic.view(), grey.view_mut(), settings, STREAM).unwrap();
        for (i, got) in grey.view().to_vec(STREAM).unwrap().into_iter().enumerate() {
            let [r, g, b] = [0, 1, 2].map(|c| dst.at(c, i % size.width, i / size.width).cast::<f64>());
            assert_eq!(got, T::from_f64(((9798.0 * r + 19235.0 * g + 3735.0 * b) / 32768.0).round()));
        }
    }

    fn rust_only_linear_filters_are_the_published_ones(memory: Memory) {
        let grids = [(Bayer::Rggb, [0, 1, 1, 2]), (Bayer::Gbrg, [1, 2, 0, 1]), (Bayer::Bggr, [2, 1, 1, 0])];
        for_each_setting(memory, || {
            for filter in [MosaicFilter::Bilinear, MosaicFilter::Malvar] {
                for (grid, size) in grids.into_iter().zip([Size::new(531, 5), Size::new(160, 6), Size::new(2, 3)]) {
                    check::<u8>(memory, size, filter, grid);
                    check::<u16>(memory, size, filter, grid);
                }
            }
        });
    }
}
