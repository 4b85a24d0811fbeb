//! The parameters of the map loop's kernels.

use oxpp_base::cuda::{DevicePlane, Divisor};
use oxpp_base::shared::SettingsBytes;
use oxpp_base::{Border, shared_constants, shared_types};

shared_constants! {
    /// Most inputs of a map operation.
    MAP_INPUTS = 5;
    /// Most output planes of a map operation.
    MAP_OUTPUTS = 4;
    /// Threads in a block of the map loop.
    MAP_THREADS = 256;
    /// The map loop lays its segments out from a multiple of this many bytes in the output.
    MAP_ALIGNMENT = 128;

    /// The most steps in one launch.
    FUSED_STEPS = 16;
    /// The most operands that those have in all.
    FUSED_OPERANDS = 16;
    /// A thread's chunk is this many bytes of the widest element.
    FUSED_CHUNK_BYTES = 16;

    /// A step fetches no operand before it starts.
    FETCH_NOTHING = 0;
    /// Its operand is its own first input. Any other value is the bytes in an element to load.
    FETCH_OWN_INPUT = 8;
}

shared_types! {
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
        /// What is around it.
        border: Border,
        /// The units in an output row.
        row_units: i32,
    }

    /// An image, or constants that repeat along each row.
    struct MapInput {
        /// The image, or the constants' address, which is null if they are in `values`.
        plane: DevicePlane,
        /// How many constants there are, or 0 for an image.
        count: u32,
        /// Units after which the constants repeat: 1 to 4.
        period: u32,
        /// The constants of a row's first units, up to four, or a padded input's constant border.
        values: [u64; 4],
        /// For a padded input, whose `period` is its channels.
        placement: Placement,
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
        settings: SettingsBytes,
        /// Where results go.
        outputs: [DevicePlane; MAP_OUTPUTS as usize],
        /// The operands.
        inputs: [MapInput; MAP_INPUTS as usize],
    }

    /// One operation of a run.
    struct FusedStep {
        /// Its number among the catalog's `step` rows.
        code: u32,
        /// A `FETCH_` constant, or a size.
        fetch: u32,
        /// Where its operands start in the launch's list.
        operands: u32,
        /// Nonzero if each of them is one constant for all channels, and not in a table.
        uniform: u32,
        /// Its settings.
        settings: SettingsBytes,
    }

    /// One launch of the fused map loop.
    struct FusedParams {
        /// The layout, the output and, as the first input, the source.
        map: MapParams,
        /// Bytes in an element of the source.
        source_bytes: u32,
        /// The same of the output.
        output_bytes: u32,
        /// How many steps there are.
        count: u32,
        /// The rows whose warps the GPU holds from the start.
        first_rows: u32,
        /// In order.
        steps: [FusedStep; FUSED_STEPS as usize],
        /// The steps' inputs after their first.
        operands: [MapInput; FUSED_OPERANDS as usize],
    }
}
