//! One search on the CPU, in bands of rows.

use std::slice;

use oxpp_base::cuda::DevicePlane;
use oxpp_base::numeric::{Scalar, truncate_f32};
use oxpp_base::simd::store::Buffer;
use oxpp_base::simd::{Token, dispatch};
use oxpp_base::{AnyView, ElementType, Size, cpu};

use super::columns::{self, BAND, NO_SITE, band_words};
use super::outline;
use super::params::DistanceParams;
use super::rows::{PADDING, RowSearch, search_vast};

/// Squares up to this are exact as floats.
const EXACT_SQUARE: i32 = 1 << f32::MANTISSA_DIGITS;

type Measure = fn(&AnyView<'_>, &DistanceParams, i32, [&[i32]; 2], &mut [f64]);

/// The parts of a search that read the source.
pub struct Readers {
    mark: fn(&AnyView<'_>, usize, &DistanceParams, &mut [i32]),
    measure: Measure,
}

impl Readers {
    pub const fn of<T: Scalar>() -> Self {
        Self { mark: columns::mark::<T>, measure: outline::measure::<T> }
    }
}

pub fn scratch_bytes(size: Size) -> usize {
    size.width.saturating_mul(size.height.div_ceil(BAND) * band_words(1) * size_of::<i32>())
}

// SAFETY: they only describe memory. Whoever reads or writes it argues for that.
unsafe impl Sync for DistanceParams {}

/// # Safety
/// `params` must describe `src`, which is of the readers' type. Its outputs must be writable host memory of that size,
/// and its `words` [`scratch_bytes`] of aligned memory. Nothing else may use them.
pub unsafe fn search(readers: &Readers, src: &AnyView<'_>, params: &DistanceParams) {
    let size = src.size();
    let (count, words, pixels) = (size.height.div_ceil(BAND), band_words(size.width), size.width * size.height);
    cpu::share(count, pixels * src.pixel().bytes(), &|bands| {
        for band in bands {
            // SAFETY: the scratch memory has these words, which belong to this task.
            let kept = unsafe { slice::from_raw_parts_mut(params.words.cast::<i32>().add(band * words), words) };
            (readers.mark)(src, band * BAND, params, kept);
        }
    });
    // SAFETY: the scratch memory has the words of all bands, and the tasks have ended.
    let kept = unsafe { slice::from_raw_parts_mut(params.words.cast::<i32>(), count * words) };
    columns::link(kept, size);
    cpu::share(count, 16 * pixels, &|bands| {
        let (mut buffer, padded) = (Buffer::default(), size.width.next_multiple_of(PADDING) + PADDING);
        let (reals, parts) = buffer.first::<i32>(8 * padded).split_at_mut(2 * padded);
        let (reals, mut parts) = (bytemuck::cast_slice_mut(reals), parts.chunks_exact_mut(padded));
        let [above, rises, heights, bounds, columns, squares] = [(); 6].map(|()| parts.next().expect("there are six"));
        let (above, rises, reals) = (&mut above[..size.width], &mut rises[..size.width], &mut reals[..size.width]);
        for y in bands.flat_map(|band| band * BAND..size.height.min((band + 1) * BAND)) {
            dispatch!(Token::current(), simd => {
                columns::rises(&kept[y / BAND * words..][..words], y, above, rises);
                if !params.is_vast {
                    RowSearch::new(simd, rises, heights).run(bounds, columns, squares);
                }
            });
            if params.is_vast {
                search_vast(rises, heights, bounds, columns);
            }
            let row = Row { params, y, rises, columns: &columns[..size.width] };
            // SAFETY: the outputs are writable, and this row belongs to this task.
            unsafe {
                if params.is_to_outline {
                    (readers.measure)(src, params, y as i32, [row.columns, row.rises], reals);
                    row.write_distances(reals);
                } else if !params.distances.data.is_null() {
                    row.write_roots(&squares[..size.width], reals);
                }
                row.write_sites(reals);
            }
        }
    });
}

/// A row's nearest sites. Its unsafe functions need that row of the outputs to be writable, and used by nothing else.
struct Row<'a> {
    params: &'a DistanceParams,
    y: usize,
    rises: &'a [i32],
    columns: &'a [i32],
}

impl Row<'_> {
    /// Each pixel of the output, or none if it is not wanted. It must be of `T`.
    #[inline(always)]
    unsafe fn of<'a, T>(&self, output: &DevicePlane) -> &'a mut [T] {
        if output.data.is_null() {
            return &mut [];
        }
        let row = output.data.wrapping_offset(self.y as isize * output.step as isize);
        // SAFETY: the row is writable and not shared, and has a `T` for each column.
        unsafe { slice::from_raw_parts_mut(row.cast(), self.columns.len()) }
    }

    /// Writes all but NaN.
    unsafe fn write_distances(&self, distances: &[f64]) {
        fn write<T: Copy>(out: &mut [T], distances: &[f64], convert: impl Fn(f64) -> T) {
            out.iter_mut().zip(distances).filter(|pair| !pair.1.is_nan()).for_each(|(out, &d)| *out = convert(d));
        }
        let output = &self.params.distances;
        // SAFETY: the row is writable, and is taken as its own type.
        unsafe {
            match self.params.distance {
                ElementType::U16 => write(self.of(output), distances, |distance| distance as u16),
                ElementType::F32 => write(self.of(output), distances, |distance| distance as f32),
                _ => write(self.of(output), distances, |distance| distance),
            }
        }
    }

    /// Writes the distances to the sites' centres.
    unsafe fn write_roots(&self, squares: &[i32], reals: &mut [f64]) {
        let (params, output) = (self.params, &self.params.distances);
        let is_done = !params.is_vast
            && dispatch!(Token::current(), _simd => {
                let greatest = squares.iter().fold(0, |greatest, &square| square.max(greatest));
                // SAFETY: the row is writable, and is taken as its own type.
                unsafe {
                    match params.distance {
                        ElementType::U16 => roots(self.of(output), squares, |s| truncate_f32::<u16>((s as f32).sqrt())),
                        ElementType::F32 => roots(self.of(output), squares, |s| (s as f32).sqrt()),
                        _ => roots(self.of(output), squares, |s| f64::from(s).sqrt()),
                    }
                }
                greatest <= EXACT_SQUARE
            });
        if is_done {
            return;
        }
        for ((x, &column), real) in (0..).zip(self.columns).zip(&mut *reals) {
            let rise = self.rises[column as usize];
            let square = i64::from(column - x).pow(2) + i64::from(rise).pow(2);
            *real = if rise.abs() == NO_SITE { f64::INFINITY } else { (square as f64).sqrt() };
        }
        // SAFETY: the row is writable.
        unsafe { self.write_distances(reals) };
    }

    /// In a search to an outline, it leaves the pixels whose `distances` are NaN.
    unsafe fn write_sites(&self, distances: &[f64]) {
        let (params, y) = (self.params, self.y as i32);
        let write = |output: &DevicePlane, none: i16, is_offset: bool| {
            // SAFETY: the row is writable, and both outputs have pairs of 16 bits.
            let pairs = unsafe { self.of::<[i16; 2]>(output) };
            for (((x, &column), out), distance) in (0..).zip(self.columns).zip(pairs).zip(distances) {
                let rise = self.rises[column as usize];
                let pair = if is_offset { [x - column, -rise] } else { [column, y + rise] };
                let pair = pair.map(|part| if params.is_absolute { part.abs() } else { part } as i16);
                if !(params.is_to_outline && distance.is_nan()) {
                    *out = if rise.abs() == NO_SITE { [none; 2] } else { pair };
                }
            }
        };
        write(&params.places, -1, false);
        write(&params.offsets, i16::MIN, true);
    }
}

#[inline(always)]
fn roots<T>(out: &mut [T], squares: &[i32], root: impl Fn(i32) -> T) {
    for (out, &square) in out.iter_mut().zip(squares) {
        *out = root(square);
    }
}
