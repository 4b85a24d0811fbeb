//! The kernels' parameters and fixed sizes. The build script turns this file into `params.cuh`, and
//! each family's into `FAMILY_params.cuh`, so that a change recompiles only that family.

pub mod colour;
pub mod filters;
pub mod fused;
pub mod geometry;
pub mod resample;
pub mod statistics;

#[allow(unused_imports, reason = "a family may have no parameters of its own")]
pub use self::{colour::*, filters::*, fused::*, geometry::*, resample::*, statistics::*};
use crate::shared::{shared_constants, shared_structs};

/// Each C++ header's name and declarations.
#[doc(hidden)]
pub fn cpp_headers() -> [(&'static str, String); 7] {
    [
        ("params.cuh", cpp_constants() + &cpp_structs()),
        ("colour_params.cuh", colour::cpp_constants() + &colour::cpp_structs()),
        ("filters_params.cuh", filters::cpp_constants() + &filters::cpp_structs()),
        ("fused_params.cuh", fused::cpp_constants() + &fused::cpp_structs()),
        ("geometry_params.cuh", geometry::cpp_constants() + &geometry::cpp_structs()),
        ("resample_params.cuh", resample::cpp_constants() + &resample::cpp_structs()),
        ("statistics_params.cuh", statistics::cpp_constants() + &statistics::cpp_structs()),
    ]
}

shared_constants! {
    /// Most inputs of a map operation.
    MAP_INPUTS = 5;
    /// Most output planes of a map operation.
    MAP_OUTPUTS = 4;
    /// Threads in a block of the map loop.
    MAP_THREADS = 256;
    /// The map loop lays its segments out from a multiple of this many bytes in the output.
    MAP_ALIGNMENT = 128;

    /// Threads in a block of the transpose loop.
    TRANSPOSE_THREADS = 256;

    /// Threads in a block of the separable loop. Each owns one column of the tile.
    SEPARABLE_THREADS = 256;
    /// Rows in a tile of the separable loop, and the pixels of a row that one thread sums.
    SEPARABLE_RUN = 16;
    /// The most runs of rows in one block of the separable loop.
    SEPARABLE_TALLEST = 16;
    /// Blocks of the separable loop that a multiprocessor holds.
    SEPARABLE_BLOCKS = 2;
    /// The separable loop filters along rows.
    AXIS_X = 1;
    /// The separable loop filters along columns.
    AXIS_Y = 2;
    /// Taps that fit in a kernel's parameters.
    INLINE_TAPS = 24;

    /// Pixels outside the image have one value.
    BORDER_CONSTANT = 0;
    /// `aaa|abc|ccc`
    BORDER_REPLICATE = 1;
    /// `abc|abc|abc`
    BORDER_WRAP = 2;
    /// `cba|abc|cba`
    BORDER_REFLECT = 3;
    /// `bcb|abc|bab`
    BORDER_MIRROR = 4;

    /// Ties go to even.
    ROUND_EVEN = 0;
    /// Ties go away from zero.
    ROUND_AWAY = 1;
    /// The fraction is dropped.
    ROUND_ZERO = 2;

    /// `a < b`
    COMPARE_LESS = 0;
    /// `a <= b`
    COMPARE_LESS_OR_EQUAL = 1;
    /// `a == b`
    COMPARE_EQUAL = 2;

    /// A compositing mode has two bits for each image's share: none, all, or by the other's alpha.
    SHARE_NONE = 0;
    /// All of the image.
    SHARE_ALL = 1;
    /// Where the other image is opaque.
    SHARE_INSIDE = 2;
    /// Where the other image is clear.
    SHARE_OUTSIDE = 3;
    /// Above those four bits: the colours are already multiplied by their alphas.
    ALPHA_PREMULTIPLIED = 16;
    /// The two terms are rounded together, not each on its own.
    ALPHA_ROUND_ONCE = 32;
    /// The first colour is rounded after its own alpha, before the other's is applied.
    ALPHA_IN_STEPS = 64;
    /// The result has the first image's alpha.
    ALPHA_KEEP_FIRST = 128;

    /// The separable loop writes `u8`.
    OUTPUT_U8 = 0;
    /// The separable loop writes `u16`.
    OUTPUT_U16 = 1;
    /// The separable loop writes `i16`.
    OUTPUT_I16 = 2;
    /// The separable loop writes `f16`.
    OUTPUT_F16 = 3;
    /// The separable loop writes its sums as they are.
    OUTPUT_SUM = 4;
}

shared_structs! {
    /// Rows of elements in device memory.
    struct Plane {
        /// The first row.
        data: *mut u8,
        /// Bytes from one row to the next. Negative if rows go upwards.
        step: i32,
        /// Scalars that may be touched in each row.
        scalars: u32,
    }

    /// A number to divide by, by multiplying.
    struct Divisor {
        /// The number.
        value: u32,
        /// `2^(31 + shift) / value`, rounded up.
        reciprocal: u32,
        /// Large enough that the quotient of any 31-bit number is exact.
        shift: u32,
    }

    /// Where a padded input lies in the output's frame, in pixels, and what is around it.
    struct Placement {
        /// The output column of its first pixel.
        left: i32,
        /// The output row of its first pixel.
        top: i32,
        /// Its width.
        width: i32,
        /// Its height.
        height: i32,
        /// A `BORDER_` constant.
        border: u32,
        /// The units in an output row.
        row_units: i32,
    }

    /// An image, or constants that repeat along each row.
    struct MapInput {
        /// The image, or the constants' address, which is null if they are in `values`.
        plane: Plane,
        /// How many constants there are, or 0 for an image.
        count: u32,
        /// Units after which the constants repeat: 1 to 4.
        period: u32,
        /// The constants of a row's first units, up to four, or a padded input's constant border.
        values: [u64; 4],
        /// For a padded input, whose `period` is its channels.
        placement: Placement,
    }

    /// Settings that hold for a whole image. Each operation says which it reads.
    struct MapArgs {
        /// The result is multiplied by 2 to the minus this.
        scale: i32,
        /// A rounding mode, comparison, channel order or the like.
        mode: u32,
        /// A multiplier or tolerance.
        factor: f32,
        /// An addend.
        offset: f32,
        /// The bits of up to two elements.
        elements: [u32; 2],
        /// A multiplier for which an `f32` is too coarse.
        precise: f64,
    }

    /// One launch of the map loop.
    struct MapParams {
        /// Warps that share a row.
        segments: Divisor,
        /// Rows.
        height: u32,
        /// Nonzero if every fourth unit of the output keeps its value.
        keep_alpha: u32,
        /// The operation's settings.
        args: MapArgs,
        /// Where results go.
        outputs: [Plane; MAP_OUTPUTS as usize],
        /// The operands.
        inputs: [MapInput; MAP_INPUTS as usize],
    }

    /// One launch of the transpose loop.
    struct TransposeParams {
        /// The source.
        src: Plane,
        /// The output, which has a row for each column of the source.
        dst: Plane,
        /// The source's width.
        width: i32,
        /// The source's height.
        height: i32,
        /// The rows by which the first tiles are short, so that the others' outputs are aligned.
        skew: i32,
        /// Tiles across the source.
        tiles_across: Divisor,
    }

    /// One axis of a separable filter.
    struct Axis {
        /// The taps' address, which is null if they are in `inline_taps`.
        taps: *mut u8,
        /// How many taps there are, or 0 if this axis is not filtered.
        count: i32,
        /// Nonzero if the last tap weighs the first pixel.
        reversed: i32,
        /// The source coordinate of the first output's first pixel.
        start: i32,
        /// That of the last output's last pixel.
        last: i32,
        /// The source image's extent. Coordinates outside it follow the border rule.
        size: i32,
        /// The output's extent.
        outputs: i32,
        /// Taps from host memory.
        inline_taps: [f32; INLINE_TAPS as usize],
    }

    /// One launch of the separable loop.
    struct SeparableParams {
        /// The whole source image.
        src: Plane,
        /// The output.
        dst: Plane,
        /// Along rows.
        x: Axis,
        /// Along columns.
        y: Axis,
        /// Scalars in a pixel.
        channels: i32,
        /// `2^16 / channels`, rounded up.
        channels_reciprocal: u32,
        /// Leading channels that are written.
        written_channels: i32,
        /// Output pixels across a block's strip.
        strip_width: i32,
        /// Strips across the output.
        strips: Divisor,
        /// Pixels by which the first strip starts early, so that stores are aligned.
        lead: i32,
        /// Runs of rows in a block's band.
        band_runs: i32,
        /// Bands, from the top, that have one run more.
        taller_bands: i32,
        /// Row taps that one filling of the tile serves: whole quads, with the padding.
        taps_per_fill: i32,
        /// A `BORDER_` constant.
        border: u32,
        /// Each channel's value outside the image, for `BORDER_CONSTANT`.
        border_value: [f32; 4],
        /// An `OUTPUT_` constant.
        output: u32,
        /// Nonzero if float sums are truncated to integers, not rounded.
        truncate: u32,
        /// Multiplies integer sums, which are then truncated.
        reciprocal: f64,
    }
}

impl Divisor {
    /// `value` is from 1 to `2^31`.
    pub fn new(value: u32) -> Self {
        let shift = value.next_power_of_two().ilog2();
        Self { value, reciprocal: (1_u64 << (31 + shift)).div_ceil(value.into()) as u32, shift }
    }
}
