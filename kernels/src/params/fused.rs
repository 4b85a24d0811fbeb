//! The parameters of the fused map loop.

use super::{MapArgs, MapInput, MapParams};
use crate::shared::{shared_constants, shared_structs};

shared_constants! {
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

shared_structs! {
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
        args: MapArgs,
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
