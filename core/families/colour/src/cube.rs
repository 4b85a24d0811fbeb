//! A table of three dimensions. Twin of `cube.cuh`.

use bytemuck::{bytes_of, bytes_of_mut, cast_slice};

use super::lookup::{entries, table_start};
use super::matrix::each;
use super::{Frame, FrameMut};
use oxpp_loops::frame::{Args, Conversion, STEP, Stretch, conversion};
use oxpp_base::{C1, Error, Result, Stream, View};

const LOOKUP_CUBE: &Conversion = conversion!(LookupCube: FRAMES_COLOUR_TABULATED => FRAMES_COLOUR, cube_rows);

/// Interpolates among a cube's eight nearest entries, and rounds. `levels` has 2 to 256 rising inputs for
/// each component. In `cube`, the first component runs fastest, and an entry's low three bytes are the
/// outputs. A component above its last level is taken as that level, and one below its first is extrapolated.
pub fn lookup_cube<'a>(
    src: impl Into<Frame<'a, u8>>,
    dst: impl Into<FrameMut<'a, u8>>,
    cube: View<'_, u32, C1>,
    levels: [&[u8]; 3],
    stream: Stream,
) -> Result<()> {
    if levels.iter().any(|levels| levels.len() < 2 || !levels.is_sorted_by(|a, b| a < b)) {
        return Err(Error::Setting { name: "each edge's levels", rule: "two or more, and rising" });
    }
    let (mut args, values) = (Args::default(), table_start(&cube, levels.iter().map(|levels| levels.len()).product())?);
    for ((table, bytes), levels) in args.tables.iter_mut().zip(&mut args.bytes).zip(levels) {
        *table = LookupTable { values, count: levels.len() as u32, ..LookupTable::default() };
        bytes_of_mut(bytes)[..levels.len()].copy_from_slice(levels);
    }
    dst.into().run(LOOKUP_CUBE, src.into(), &args, &[cube.location()], stream)
}

/// For each value of a component: the offset of the entries below it, and its fraction's bits.
fn places(levels: &[u8], stride: usize) -> impl Iterator<Item = [u32; 2]> {
    (0..=255_u8).map(move |x| {
        let k = levels[1..levels.len() - 1].partition_point(|&level| level <= x);
        let fraction = (f32::from(x) - f32::from(levels[k])) / f32::from(levels[k + 1] - levels[k]);
        [(k * stride) as u32, fraction.min(1.0).to_bits()]
    })
}

fn cube_rows(stretch: Stretch<'_>) -> usize {
    let args = stretch.args;
    let counts: [_; 3] = std::array::from_fn(|c| args.tables[c].count as usize);
    let strides = [1, counts[0], counts[0] * counts[1]];
    let make = || (0..3).flat_map(|c| places(&bytes_of(&args.bytes[c])[..counts[c]], strides[c])).flatten().collect();
    let places: &[[[u32; 2]; 256]] = cast_slice::<u32, [u32; 2]>(stretch.tables(make)).as_chunks().0;
    // SAFETY: the cube has an entry for each combination of levels.
    let cube = unsafe { entries::<[u8; 4]>(args.tables[0].values, strides[2] * counts[2]) };
    stretch.convert_steps::<u8, 3, 3, false>(
        [0, 1, 2],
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
