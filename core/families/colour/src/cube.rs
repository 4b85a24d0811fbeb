//! A table of three dimensions. Twin of `cube.cuh`.

use bytemuck::cast_slice;
use oxpp_base::{AnyView, C1, ElementType, Result, Stream, View, require, shared_types};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Conversion, Frame, FrameCall, FrameMut, STEP, Stretch};

use crate::conversion::conversion;
use crate::matrix::each;
use crate::tables::{entries, table_start};

shared_types! {
    /// A cube and its edges.
    struct CubeTerms {
        /// A word for each combination of levels, where the images are.
        entries: *mut u8,
        /// How many levels each edge has.
        counts: [u32; 3],
        /// Each edge's levels.
        levels: [[u8; 256]; 3],
    }
}

static LOOKUP_CUBE: Conversion<CubeTerms> =
    conversion!(LookupCube: FRAMES_COLOUR_TABULATED => FRAMES_COLOUR, cube_rows);

/// Interpolates among the eight entries of `cube` nearest to each pixel of `src`, and writes that rounded to `dst`.
///
/// `levels` has 2 to 256 rising inputs for each component. `cube` is where the images are. In it, the first component
/// runs fastest, and an entry's low three bytes are the outputs. A component above its last level is taken as that
/// level, and one below its first is extrapolated.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) for levels that are too few or do not rise.
/// [`TooFewValues`](oxpp_base::Error::TooFewValues) for a cube that is too short.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let swapped = [0, 0xff0000, 0xff00, 0xffff00, 0xff, 0xff00ff, 0xffff, 0xffffff];
/// let (src, mut out) = (View::<u8, C3>::from_row(&[10, 20, 30])?, [0; 3]);
/// let dst = ViewMut::<u8, C3>::from_row(&mut out)?;
/// colour::lookup_cube(src, dst, View::from_row(&swapped)?, [&[0, 255]; 3], Stream::DEFAULT)?;
/// assert_eq!(out, [30, 20, 10]);
/// # Ok::<(), Error>(())
/// ```
pub fn lookup_cube<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    cube: View<'_, u32, C1>,
    levels: [&[u8]; 3],
    stream: Stream,
) -> Result<()> {
    lookup_cube_any(src.into().into(), dst.into().into(), cube.into(), levels, stream)
}

/// [`lookup_cube`] for types that are known at run time.
pub fn lookup_cube_any(
    src: AnyFrame<'_>,
    dst: AnyFrameMut<'_>,
    cube: AnyView<'_>,
    levels: [&[u8]; 3],
    stream: Stream,
) -> Result<()> {
    let rise = levels.iter().all(|levels| levels.len() >= 2 && levels.is_sorted_by(|a, b| a < b));
    require(rise, "each edge's levels", "two or more, and rising")?;
    let entries = table_start(cube, ElementType::U32, levels.iter().map(|levels| levels.len()).product())?;
    let mut terms = CubeTerms { entries, counts: levels.map(|levels| levels.len() as u32), ..CubeTerms::default() };
    for (edge, levels) in terms.levels.iter_mut().zip(levels) {
        edge[..levels.len()].copy_from_slice(levels);
    }
    // SAFETY: the cube is a borrowed view with an entry for each combination of levels.
    unsafe { LOOKUP_CUBE.run_reading(FrameCall::new(src, dst), &terms, &[cube.location()], stream) }
}

/// For each value of a component: the offset of the entries below it, and its fraction's bits.
fn places(levels: &[u8], stride: usize) -> impl Iterator<Item = [u32; 2]> {
    (0..=255_u8).map(move |x| {
        let k = levels[1..levels.len() - 1].partition_point(|&level| level <= x);
        let fraction = (f32::from(x) - f32::from(levels[k])) / f32::from(levels[k + 1] - levels[k]);
        [(k * stride) as u32, fraction.min(1.0).to_bits()]
    })
}

/// # Safety
/// The terms' cube must be in host memory.
unsafe fn cube_rows(stretch: Stretch<'_>, terms: &CubeTerms) -> usize {
    let counts = terms.counts.map(|count| count as usize);
    let strides = [1, counts[0], counts[0] * counts[1]];
    let make = || (0..3).flat_map(|c| places(&terms.levels[c][..counts[c]], strides[c])).flatten().collect();
    let places: &[[[u32; 2]; 256]] = cast_slice::<u32, [u32; 2]>(stretch.tables(make)).as_chunks().0;
    // SAFETY: the cube has an entry for each combination of levels.
    let cube = unsafe { entries::<[u8; 4]>(terms.entries, strides[2] * counts[2]) };
    stretch.convert_steps::<u8, 3, 3, false>(
        #[inline(always)]
        move |rows: [&[u8; _]; 3], results| {
            // Looking up is scalar, so it is done first, and leaves the arithmetic to vectors.
            let (mut corners, mut fractions) = ([[[0; STEP]; 2]; 4], [[0.0; STEP]; 3]);
            for i in 0..STEP {
                let found = each([0, 1, 2], |c: usize| places[c][usize::from(rows[c][i])]);
                let first = (found[0][0] + found[1][0] + found[2][0]) as usize;
                for (edge, offset) in corners.iter_mut().zip([0, strides[1], strides[2], strides[1] + strides[2]]) {
                    [edge[0][i], edge[1][i]] = [0, 1].map(|end| u32::from_le_bytes(cube[first + offset + end]));
                }
                for (fractions, [_, bits]) in fractions.iter_mut().zip(found) {
                    fractions[i] = f32::from_bits(bits);
                }
            }
            for (c, results) in results.iter_mut().enumerate() {
                for (i, result) in results.iter_mut().enumerate() {
                    let at = |edge: usize, end: usize| (corners[edge][end][i] >> (8 * c) & 0xff) as i32 as f32;
                    let [near_top, near_bottom, far_top, far_bottom] = each(
                        [0, 1, 2, 3],
                        #[inline(always)]
                        |edge| mix(at(edge, 0), at(edge, 1), fractions[0][i]),
                    );
                    let (near, far) =
                        (mix(near_top, near_bottom, fractions[1][i]), mix(far_top, far_bottom, fractions[1][i]));
                    *result = mix(near, far, fractions[2][i]) + 0.5;
                }
            }
        },
    )
}

#[inline(always)]
fn mix(a: f32, b: f32, fraction: f32) -> f32 {
    fraction.mul_add(b - a, a)
}
