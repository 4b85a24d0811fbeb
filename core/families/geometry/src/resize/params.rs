//! The parameters of the resize kernels.

use oxpp_base::{shared_constants, shared_types};
use oxpp_loops::sample::{Interpolation, PairList, TileGrid};

use super::settings::ResizeSampling;

shared_constants! {
    /// As a kernel's argument, the filter that its parameters name. The large ones are values of [`Interpolation`].
    SAMPLE_ANY = 0;
    /// The taps that its parameters' tables hold.
    SAMPLE_TABLED = 1;
    /// [`Interpolation::Nearest`]
    SAMPLE_NEAREST = 1101;
    /// [`Interpolation::Linear`]
    SAMPLE_LINEAR = 1102;
    /// [`Interpolation::Cubic`], or [`Interpolation::CatmullRom`] if the parameters name it.
    SAMPLE_CUBIC = 1103;
    /// [`Interpolation::Lanczos`]
    SAMPLE_LANCZOS = 1107;
    /// [`Interpolation::Area`]
    SAMPLE_AREA = 1108;
    /// [`Interpolation::Lanczos4`]
    SAMPLE_LANCZOS4 = 1110;

    /// Threads in a block of the resize loop.
    RESIZE_THREADS = 256;
    /// Blocks of it that a multiprocessor holds.
    RESIZE_BLOCKS = 4;
    /// Output rows in one of its tiles.
    RESIZE_ROWS = 16;
    /// Bytes of column sums in a tile's row.
    RESIZE_PITCH = 2048;
    /// The most output pixels across a tile.
    RESIZE_COLUMNS = 640;
    /// The most weights that those pixels may have together.
    RESIZE_WEIGHTS = 1536;
    /// Outputs that are more than this many windows apart do not share column sums.
    RESIZE_SPARSE = 6;
    /// Threads across a block of `ResizeSparse`.
    SPARSE_COLUMNS = 64;
    /// Bytes before the weights, in a table's entry for sums in floats.
    FLOAT_TAPS_BYTES = 8;
}

const _: () = {
    use Interpolation::*;
    assert!(SAMPLE_NEAREST == Nearest as u32 && SAMPLE_LINEAR == Linear as u32 && SAMPLE_CUBIC == Cubic as u32);
    assert!(SAMPLE_LANCZOS == Lanczos as u32 && SAMPLE_AREA == Area as u32 && SAMPLE_LANCZOS4 == Lanczos4 as u32);
};

shared_types! {
    /// Where a resize samples along one axis: output `i` at `(first + i) * scale + offset`.
    struct ResizeAxis {
        /// The filter.
        filter: Interpolation,
        /// The most taps of one output.
        taps: i32,
        /// The number of the first output.
        first: i32,
        /// Source pixels for each output pixel.
        scale: f32,
        /// The position of output 0.
        offset: f32,
    }

    /// Tables in the GPU's memory, each of one resize's taps along one axis.
    struct TapTables {
        /// The first table's first entry.
        data: *mut u8,
        /// From one table to the next.
        table_bytes: u64,
        /// From one entry to the next.
        entry_bytes: u64,
    }

    /// One image of a list.
    struct ListedImage {
        /// The first row.
        data: *mut u8,
        /// Bytes between rows.
        step: i32,
        /// Columns.
        width: i32,
        /// Rows.
        height: i32,
    }

    /// The parameters of the resize loop.
    struct ResizeParams {
        /// The images. With `regions`, only the pixel format and `dst`'s size count.
        pairs: PairList,
        /// The blocks.
        grid: TileGrid,
        /// Output pixels across a tile.
        tile_width: i32,
        /// Output rows for each thread of `ResizeSparse`.
        thread_rows: i32,
        /// Whether a tile asks for all its source rows at its start.
        prefetches: bool,
        /// Along rows, then along columns. With `regions`, only the filter counts.
        axes: [ResizeAxis; 2],
        /// Null, or a source and a destination `Region` for each pair.
        regions: *mut u8,
        /// With `regions`, a `ListedImage` for each source.
        sources: *mut u8,
        /// And one for each destination.
        destinations: *mut u8,
        /// With `regions`, where outputs are sampled.
        sampling: ResizeSampling,
        /// For `SAMPLE_TABLED`, along each axis. Of `axes`, only the scales and the taps then count.
        tables: [TapTables; 2],
    }
}
