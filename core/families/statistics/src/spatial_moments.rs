//! An image's spatial moments. Twin of `spatial_moments.cuh`.
//!
//! A pixel costs only additions. Going up a band's column, four running sums, each of the one before, end as the sums of
//! the values times `k` choose 0 to 3, where `k` is the row within the band. Powers of the column and the row follow.

use std::ops::{Add, Range};

use fearless_simd::{SimdBase, f64x8};
use oxpp_base::cuda::{DevicePlane, Divisor, Launcher};
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{
    AnyView, AnyViewMut, C1, Element, ElementType, Error, Location, Result, Size, Stream, Table, Temporaries, View,
    cpu, settings, shared_constants, shared_types, type_table,
};
use oxpp_loops::reduce::{ResultRow, host_row, reduce_shared};

use crate::catalog;
use crate::pass::with_short_rows;
use crate::report::one_channel;
use crate::selection::Results;

/// In the order of the results.
type Moments = [f64; MOMENTS as usize];

/// Columns whose sums stay in the first cache.
const STRIPE: usize = 1024;
/// Rows that the CPU adds before it stores those sums.
const ROWS: usize = 8;
/// Columns that it weighs at once.
const LANES: usize = 8;
/// Fewer threads than this leave a GPU idle.
const BUSY_THREADS: usize = 48 << 10;

settings! {
    /// The greatest sum of a moment's two powers.
    enum MomentOrder {
        /// m00, m10 and m01.
        First = 1,
        /// Those, and m20, m11 and m02.
        Second = 2,
        /// Those, and m30, m21, m12 and m03.
        Third = 3,
    }

    /// The choices of spatial moments.
    struct SpatialMomentsSettings {
        /// Which moments are written.
        order: MomentOrder = MomentOrder::Third,
        /// Whether each value but 0 counts as 1.
        is_binary: bool = false,
    }
}

shared_constants! {
    /// Moments up to the third order.
    MOMENTS = 10;
    /// The most rows in a band. The running sums of bytes then fit 32 bits.
    MOMENT_BAND_ROWS = 64;
    /// Threads in a block that sums moments.
    MOMENT_THREADS = 256;
    /// Columns that each of them takes.
    MOMENT_RUN = 4;
}

shared_types! {
    /// Spatial moments.
    struct MomentParams {
        /// The image.
        src: DevicePlane,
        /// Each block's total of each moment, as `f64`s, moment after moment.
        totals: *mut u8,
        /// The results.
        results: *mut u8,
        /// Runs in a row.
        runs: Divisor,
        /// The image's rows.
        height: u32,
        /// Those in a band.
        band_rows: u32,
        /// Blocks that leave totals.
        blocks: u32,
        /// The image's type.
        from: ElementType,
        /// That of the results.
        to: ElementType,
        /// Whether each value but 0 counts as 1.
        is_binary: bool,
    }
}

/// The moments of some columns of a band, with binomials in place of the row's powers.
type OfBand = fn(Token, &AnyView<'_>, Range<usize>, Range<usize>, bool) -> Moments;

type_table! {
    /// The element types of [`spatial_moments`].
    trait SpatialMoments: Scalar;
    static OF_BAND: Table<ElementType, OfBand> {
        [u8, i8] => of_band::<T, i32>;
        [u16, i16, i32, f32, f64] => of_band::<T, f64>;
    }
}

/// Writes m00, m10, m01, m20, m11, m02, m30, m21, m12 and m03, or the first 3 or 6, to `moments` as `f32`s or `f64`s. Moment
/// `pq` is the sum of each value of `src` times its column to the `p` and its row to the `q`.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut moments) = (View::<u8, C1>::from_slice(&[1, 2, 3, 4], Size::new(2, 2))?, [0.0; 10]);
/// statistics::spatial_moments(src, ViewMut::from_row(&mut moments)?, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(moments[..5], [10.0, 6.0, 7.0, 6.0, 4.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn spatial_moments<T: SpatialMoments, R: Element>(
    src: View<'_, T, C1>,
    moments: Results<'_, R>,
    settings: SpatialMomentsSettings,
    stream: Stream,
) -> Result<()> {
    spatial_moments_any(src.into(), moments.into(), settings, stream)
}

/// [`spatial_moments`] for types that are known at run time.
pub fn spatial_moments_any(
    src: AnyView<'_>,
    moments: AnyViewMut<'_>,
    SpatialMomentsSettings { order, is_binary }: SpatialMomentsSettings,
    stream: Stream,
) -> Result<()> {
    let (from, Size { width, height }) = (src.pixel().element, with_short_rows(one_channel(src)?)?.size());
    let (of_band, count) = (OF_BAND.get(from)?, (order as usize + 1) * (order as usize + 2) / 2);
    let to = if moments.pixel().element == ElementType::F32 { ElementType::F32 } else { ElementType::F64 };
    let (mut results, tallest) = (ResultRow::new(Some(moments), to, count, src.location())?, MOMENT_BAND_ROWS as usize);
    if src.size().is_empty() {
        return Ok(());
    }
    if src.location() == Location::Host {
        let (token, stripes) = (Token::current(), width.div_ceil(STRIPE));
        let of_task = |task: usize| {
            let (x, y) = (task % stripes * STRIPE, task / stripes * tallest);
            from_top(y as f64, of_band(token, &src, x..width.min(x + STRIPE), y..height.min(y + tallest), is_binary))
        };
        return cpu::run(stream, || {
            let (tasks, add) =
                (stripes * height.div_ceil(tallest), |a: Moments, b: Moments| std::array::from_fn(|i| a[i] + b[i]));
            let moments = reduce_shared(tasks, 4 * width * height, of_task, add).expect("it is not empty");
            if to == ElementType::F32 {
                results.fill(moments.map(|moment| moment as f32))
            } else {
                results.fill(moments)
            }
        });
    }

    let runs = width.div_ceil(MOMENT_RUN as usize);
    let band_rows = (runs * height / BUSY_THREADS).next_power_of_two().clamp(tallest / 4, tallest);
    let threads = (runs * height.div_ceil(band_rows)).next_multiple_of(MOMENT_THREADS as usize);
    let blocks = i32::try_from(threads).map_err(|_| Error::TooLarge)? as u32 / MOMENT_THREADS;
    let (launcher, mut temporaries) = (Launcher::new(stream, src.plane().data)?, Temporaries::new(stream));
    let params = MomentParams {
        src: DevicePlane::new(&src.plane(), from.bytes()),
        totals: temporaries.bytes(blocks as usize * size_of::<Moments>(), &src.plane())?,
        results: results.address(),
        runs: Divisor::new(runs as u32),
        height: height as u32,
        band_rows: band_rows as u32,
        blocks,
        from,
        to,
        is_binary,
    };
    // SAFETY: the first reads the image as its own type and fills the totals. Each block of the second writes one result.
    unsafe {
        launcher.launch(catalog::SumMoments::KERNEL, blocks as usize, MOMENT_THREADS, &params)?;
        launcher.launch(catalog::ReportMoments::KERNEL, count, MOMENT_THREADS, &params)
    }
}

/// The moments of a band that starts at row `y`, from those with binomials.
fn from_top(y: f64, [b00, b10, b01, b20, b11, b02, b30, b21, b12, b03]: Moments) -> Moments {
    let squared = |of_0: f64, of_1: f64, of_2: f64| y * y * of_0 + (2.0 * y + 1.0) * of_1 + 2.0 * of_2;
    let cubed = y * y * y * b00 + (3.0 * y * (y + 1.0) + 1.0) * b01 + 6.0 * ((y + 1.0) * b02 + b03);
    [
        b00,
        b10,
        y * b00 + b01,
        b20,
        y * b10 + b11,
        squared(b00, b01, b02),
        b30,
        y * b20 + b21,
        squared(b10, b11, b12),
        cubed,
    ]
}

fn of_band<T: Scalar, A: Scalar + From<T> + Add<Output = A>>(
    token: Token,
    src: &AnyView<'_>,
    columns: Range<usize>,
    rows: Range<usize>,
    is_binary: bool,
) -> Moments {
    static ZEROS: [u64; STRIPE] = [0; STRIPE];
    let (width, padded) = (columns.len(), columns.len().next_multiple_of(LANES));
    let mut sums = memory::filled(A::zeroed(), 4 * padded);
    let mut parts = sums.chunks_mut(padded).map(|part| &mut part[..width]);
    let [plain, first, second, third] = [(); 4].map(|()| parts.next().expect("there are four"));
    for y in rows.clone().step_by(ROWS).rev() {
        // Zeros below the band come first, and leave the sums at zero.
        let row = |y| if y < rows.end { &host_row::<T>(src, y)[columns.clone()] } else { bytemuck::cast_slice(&ZEROS) };
        let rows = std::array::from_fn(|i| row(y + ROWS - 1 - i));
        dispatch!(token, simd => add_rows(rows, is_binary, plain, first, second, third));
    }
    weighed(token, &sums, columns.start)
}

#[inline(always)]
fn add_rows<T: Scalar, A: Scalar + From<T> + Add<Output = A>>(
    rows: [&[T]; ROWS],
    is_binary: bool,
    plain: &mut [A],
    first: &mut [A],
    second: &mut [A],
    third: &mut [A],
) {
    let width = plain.len();
    assert!(rows.iter().all(|row| row.len() >= width) && [first.len(), second.len(), third.len()] == [width; 3]);
    for x in 0..width {
        let mut sums = [plain[x], first[x], second[x], third[x]];
        for row in rows {
            // SAFETY: the assertion shows that each row has that column.
            let value = unsafe { *row.get_unchecked(x) };
            let value = if is_binary & (value != T::zeroed()) { T::from_i32(1) } else { value };
            sums = [sums[0] + value.into(), sums[1] + sums[0], sums[2] + sums[1], sums[3] + sums[2]];
        }
        [plain[x], first[x], second[x], third[x]] = sums;
    }
}

/// The four kinds of `sums`, one after another and from column `left` on, times the columns' powers.
#[inline(never)]
fn weighed<A: Scalar>(token: Token, sums: &[A], left: usize) -> Moments {
    /// Each moment's power of the column, and its kind of sum.
    const TERMS: [[usize; 2]; MOMENTS as usize] =
        [[0, 0], [1, 0], [0, 1], [2, 0], [1, 1], [0, 2], [3, 0], [2, 1], [1, 2], [0, 3]];
    let (groups, mut totals) = (sums.as_chunks::<LANES>().0, [[0.0; LANES]; MOMENTS as usize]);
    dispatch!(token, simd => {
        let count = groups.len() / 4;
        let (mut lanes, mut x) = ([f64x8::splat(simd, 0.0); MOMENTS as usize], f64x8::from_fn(simd, |i| (left + i) as f64));
        for group in 0..count {
            let (mut sums, powers) = ([x; 4], [f64x8::splat(simd, 1.0), x, x * x, x * x * x]);
            for kind in 0..4 {
                sums[kind] = f64x8::from_fn(simd, #[inline(always)] |i| groups[kind * count + group][i].cast());
            }
            for (lanes, [power, kind]) in lanes.iter_mut().zip(TERMS) {
                *lanes += powers[power] * sums[kind];
            }
            x += LANES as f64;
        }
        totals = lanes.map(|lanes| lanes.to_array());
    });
    totals.map(|lanes| lanes.iter().sum())
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(moments_of_each_type, spatial_moments_rust_only);

    fn check<T: SpatialMoments>(src: &Sample<T, C1>, memory: Memory) {
        for is_binary in [false, true] {
            let terms = |[p, q]: [i32; 2]| {
                let values = src
                    .channel(0)
                    .into_iter()
                    .map(move |value| if is_binary { f64::from(value != 0.0) } else { value });
                values.enumerate().map(move |(i, v)| {
                    v * ((i % src.size.width) as f64).powi(p) * ((i / src.size.width) as f64).powi(q)
                })
            };
            let powers = [[0, 0], [1, 0], [0, 1], [2, 0], [1, 1], [0, 2], [3, 0], [2, 1], [1, 2], [0, 3]];
            let want = powers.map(|powers| (terms(powers).sum::<f64>(), terms(powers).map(f64::abs).sum::<f64>()));
            let settings = SpatialMomentsSettings { is_binary, ..Default::default() };
            for_each_setting(memory, || {
                let got = results::<f64>(10, memory, |out| spatial_moments(src.view(), out, settings, STREAM).unwrap());
                for (got, (want, magnitude)) in got.iter().zip(want) {
                    let slack = if T::INTEGER && magnitude < 9e15 { 0.0 } else { 1e-11 * magnitude };
                    assert!((got - want).abs() <= slack, "{got} is not {want}: {} {}", type_name::<T>(), src.size);
                }
                let second = SpatialMomentsSettings { order: MomentOrder::Second, ..settings };
                let short = results::<f32>(6, memory, |out| spatial_moments(src.view(), out, second, STREAM).unwrap());
                assert!(short.iter().zip(got).all(|(short, long)| *short == long as f32));
            });
        }
    }

    fn moments_of_each_type(memory: Memory) {
        for size in SIZES {
            check::<u8>(&Sample::noise(1, size, memory), memory);
            check::<f32>(&Sample::noise(1, size, memory), memory);
        }
        check::<i8>(&Sample::noise(1, SIZES[3], memory), memory);
        check::<u16>(&Sample::noise(1, SIZES[3], memory), memory);
        check::<i16>(&Sample::noise(1, SIZES[3], memory), memory);
        check::<i32>(&Sample::noise(1, SIZES[3], memory), memory);
        check::<f64>(&Sample::noise(1, SIZES[3], memory), memory);
    }

    fn spatial_moments_rust_only(memory: Memory) {
        check::<u8>(&Sample::new(vec![255; 9 * 130], Size::new(9, 130), memory), memory);
        check::<f32>(&Sample::new(vec![f32::MAX; 5 * 7], Size::new(5, 7), memory), memory);
    }
}
