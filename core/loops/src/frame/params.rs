//! Parameters of the frame loop and its colour operations.

use super::{Divisor, Plane};
use oxpp_base::{shared_constants, shared_types};

shared_constants! {
    /// Threads in a block of the frame loop. Each warp has its own row.
    FRAME_THREADS = 256;
    /// Bytes of its widest component that a thread takes.
    FRAME_BYTES = 16;

    /// All components are in one plane.
    PACKING_INTERLEAVED = 0;
    /// Each component has a plane.
    PACKING_PLANAR = 1;
    /// Luma has a plane, and the chromas share another.
    PACKING_SEMIPLANAR = 2;
    /// One plane of 4:2:2, with luma first.
    PACKING_YUYV = 3;
    /// One plane of 4:2:2, with chroma first.
    PACKING_UYVY = 4;

    /// A set of frames has bit `n` for those with `n` components at full resolution. This is one.
    FRAMES_GREY = 1 << 1;
    /// Three components, or four.
    FRAMES_COLOUR = 1 << 3 | 1 << 4;
    /// Any number of components.
    FRAMES_FULL = FRAMES_GREY | 1 << 2 | FRAMES_COLOUR;
    /// Subsampled chroma.
    FRAMES_SUBSAMPLED = 1 << 5;
    /// Colour at any subsampling.
    FRAMES_YUV = FRAMES_COLOUR | FRAMES_SUBSAMPLED;
    /// A source of one component and any size, which the operation reads for itself.
    FRAMES_WINDOW = 1 << 6;
    /// Among sources: each block first builds tables, so there are few blocks with much work each.
    FRAMES_TABULATED = 1 << 7;
    /// Among sources: a batch, and nothing else.
    FRAMES_LISTED = 1 << 8;
    /// Among sources: the operation takes both rows that share the output's chroma at once.
    FRAMES_PAIRED = 1 << 9;
    /// `FRAMES_COLOUR`, paired.
    FRAMES_COLOUR_PAIRED = FRAMES_COLOUR | FRAMES_PAIRED;
    /// `FRAMES_GREY`, listed.
    FRAMES_GREY_LISTED = FRAMES_GREY | FRAMES_LISTED;
    /// `FRAMES_FULL`, listed.
    FRAMES_FULL_LISTED = FRAMES_FULL | FRAMES_LISTED;
    /// `FRAMES_YUV`, listed.
    FRAMES_YUV_LISTED = FRAMES_YUV | FRAMES_LISTED;
    /// `FRAMES_GREY`, tabulated.
    FRAMES_GREY_TABULATED = FRAMES_GREY | FRAMES_TABULATED;
    /// `FRAMES_FULL`, tabulated.
    FRAMES_FULL_TABULATED = FRAMES_FULL | FRAMES_TABULATED;
    /// `FRAMES_COLOUR`, tabulated.
    FRAMES_COLOUR_TABULATED = FRAMES_COLOUR | FRAMES_TABULATED;

    /// Components are stored in their own order.
    ORDER_NATURAL = 0x3210;

    /// The fourth component is the operation's, or else the source's.
    FOURTH_COMPUTED = 0;
    /// The last channel keeps its value.
    FOURTH_KEPT = 1;
    /// The fourth component is a constant.
    FOURTH_FILLED = 2;

    /// A table holds each level's value up to the next level.
    TABLE_STEPS = 0;
    /// A table's points are joined by lines.
    TABLE_LINEAR = 1;
    /// A table's points are joined by cubics.
    TABLE_CUBIC = 2;
    /// A table has a value for each index.
    TABLE_PALETTE = 3;
    /// The table is in the parameters.
    TABLE_INLINE = 4;

    /// The largest channel.
    NORM_LARGEST = 0;
    /// The channels' sum.
    NORM_SUM = 1;
    /// The root of the sum of their squares.
    NORM_ROOT = 2;
}

shared_types! {
    /// The planes of a frame, and how its components lie in them.
    struct FramePlanes {
        /// In a batch, `data` is where the first image's pointer and step are, and `step` leads to the next's.
        /// Those that the format lacks are null.
        planes: [DevicePlane; 4],
        /// A `PACKING_` constant.
        packing: u32,
        /// How many components there are.
        components: u32,
        /// For each component of a source, or each place of an output, a nibble with the other.
        order: u32,
        /// Chroma has a sample for each `1 << shift` pixels, along x and y.
        shift: [u32; 2],
        /// What is added to the frame's size before that shift gives the chroma's size.
        round: [u32; 2],
    }

    /// One channel's lookup table, where the images are.
    struct LookupTable {
        /// Its inputs.
        levels: *mut u8,
        /// Its outputs.
        values: *mut u8,
        /// How many there are. For a palette, a power of two.
        count: u32,
    }

    /// Settings that hold for a whole call. Each operation says which it reads.
    struct ColourArgs {
        /// Four weights and a constant for each output.
        matrix: [[f32; 5]; 4],
        /// In a batch, where the first image's matrix pointer is.
        matrices: DevicePlane,
        /// The lowest and highest result.
        range: [f32; 2],
        /// A choice that is the operation's own.
        mode: u32,
        /// The place of the output's first pixel in a window's source.
        origin: [i32; 2],
        /// The size of a window's source.
        extent: [i32; 2],
        /// One for each component.
        tables: [LookupTable; 4],
        /// Up to three tables of 256 bytes from host memory.
        bytes: [[u32; 64]; 3],
    }

    /// One launch of the frame loop.
    struct FrameParams {
        /// The source.
        src: FramePlanes,
        /// The output.
        dst: FramePlanes,
        /// The width and height, or the largest in a batch.
        size: [u32; 2],
        /// Blocks across a frame.
        segments: Divisor,
        /// Blocks down a frame.
        bands: Divisor,
        /// Blocks in all. There may be fewer in the grid.
        blocks: u32,
        /// Nonzero if a block is two warps, one for each of two rows that share their chroma.
        splits_rows: u32,
        /// Where the first image's own size is, or null.
        sizes: DevicePlane,
        /// For even and odd rows, all ones in the bytes of those of four pixels that count toward chroma.
        chroma_masks: [u32; 2],
        /// The logarithm of how many pixels count toward one sample.
        chroma_shift: u32,
        /// A `FOURTH_` constant.
        fourth: u32,
        /// The constant for `FOURTH_FILLED`, repeated to fill a word.
        fill: u32,
        /// The operation's settings.
        args: ColourArgs,
    }
}
