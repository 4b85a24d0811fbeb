//! A table of three dimensions. Twin of `cube.cuh`.

use bytemuck::{bytes_of, bytes_of_mut, cast_slice};
use oxpp_kernels::params::LookupTable;

use super::lookup::{entries, table_start};
use super::matrix::each;
use super::{Frame, FrameMut};
use crate::loops::frame::{Args, Conversion, Stretch, conversion};
use crate::{C1, Error, Result, Stream, View};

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
    stretch.convert_rows::<u8, 3, 3, false>(
        [0, 1, 2],
        #[inline(always)]
        move |rows: [&[u8; _]; 3], i| {
            let [x, y, z] = each([0, 1, 2], |c: usize| places[c][usize::from(rows[c][i])]);
            let corner = (x[0] + y[0] + z[0]) as usize;
            let [near, far] = each(
                [corner, corner + strides[2]],
                #[inline(always)]
                |face| {
                    let [top, bottom] = each(
                        [face, face + strides[1]],
                        #[inline(always)]
                        |at| mix(each(cube[at], f32::from), each(cube[at + 1], f32::from), x[1]),
                    );
                    mix(top, bottom, y[1])
                },
            );
            let [r, g, b, _] = mix(near, far, z[1]);
            [r + 0.5, g + 0.5, b + 0.5]
        },
    )
}

#[inline(always)]
fn mix(a: [f32; 4], b: [f32; 4], fraction_bits: u32) -> [f32; 4] {
    std::array::from_fn(
        #[inline(always)]
        |c| f32::from_bits(fraction_bits).mul_add(b[c] - a[c], a[c]),
    )
}
