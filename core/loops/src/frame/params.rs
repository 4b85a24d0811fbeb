//! What the frame loop shares with its kernels.

use oxpp_base::cuda::{DevicePlane, Divisor};
use oxpp_base::{shared_constants, shared_types};

shared_constants! {
    /// Threads in a block of the frame loop. Each warp has its own row.
    FRAME_THREADS = 256;
    /// Bytes of its widest component that a thread takes.
    FRAME_BYTES = 16;
    /// Pixels that a thread takes of a frame that goes by samples.
    FRAME_SAMPLES = 4;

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
    /// Ten-bit samples that are packed into bytes.
    FRAMES_TEN_BITS = 1 << 10;
    /// `FRAMES_YUV`, or ten bits.
    FRAMES_YUV_OR_TEN_BITS = FRAMES_YUV | FRAMES_TEN_BITS;
    /// `FRAMES_SUBSAMPLED`, or ten bits.
    FRAMES_SUBSAMPLED_OR_TEN_BITS = FRAMES_SUBSAMPLED | FRAMES_TEN_BITS;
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
}

shared_types! {
    /// How a format's components are spread over its planes.
    enum Arrangement {
        /// All components are in one plane.
        Interleaved,
        /// Each component has a plane.
        Planar,
        /// Luma has a plane, and the chromas share another.
        Semiplanar,
        /// One plane of 4:2:2, with luma first.
        Yuyv,
        /// One plane of 4:2:2, with chroma first.
        Uyvy,
        /// The same in ten bits, from each byte's highest bit on.
        Uyvp,
        /// The same from each byte's lowest bit on.
        UyvpLittleEndian,
    }

    /// What becomes of an output's fourth component.
    enum AlphaRule {
        /// It is the operation's, or else the source's.
        Computed,
        /// The last channel in memory keeps its value.
        Kept,
        /// It is a constant.
        Filled,
    }

    /// How the bytes of a group of pixels become one chroma sample.
    struct ChromaGathering {
        /// For even and odd rows, all ones in the bytes of those of four pixels that count.
        masks: [u32; 2],
        /// What is added to their sum, in both halves of a word.
        bias: u32,
        /// The logarithm of how many pixels count toward one sample.
        shift: u32,
    }

    /// The planes of a frame, and how its components lie in them.
    struct FramePlanes {
        /// In a batch, `data` is where the first image's pointer and step are, and `step` leads to the next's.
        /// Those that the format lacks are null.
        planes: [DevicePlane; 4],
        /// How the components are spread over them.
        arrangement: Arrangement,
        /// How many components there are.
        components: u32,
        /// For each component of a source, or each place of an output, a nibble with the other.
        order: u32,
        /// Chroma has a sample for each `1 << shift` pixels, along x and y.
        shift: [u32; 2],
        /// What is added to the frame's size before that shift gives the chroma's size.
        round: [u32; 2],
    }

    /// Where one component of a frame is.
    struct Component {
        /// Its first sample, or null if it has none.
        data: *mut u8,
        /// Its last sample's column and row, which serve any pixels beyond.
        last: [i32; 2],
        /// Bytes from one row of samples to the next.
        step: i32,
        /// Bytes in a sample.
        bytes: u8,
        /// Bytes from one sample to the next.
        stride: u8,
        /// A pixel's column and row are shifted right by these to give its sample's.
        shift: [u8; 2],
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
        /// Whether a block is two warps, one for each of two rows that share their chroma.
        splits_rows: bool,
        /// Whether the frame is so small that threads take few pixels, and read and write single samples.
        by_samples: bool,
        /// Where the first image's own size is, or null.
        sizes: DevicePlane,
        /// For a subsampled output.
        chroma: ChromaGathering,
        /// For an output of four components.
        alpha: AlphaRule,
        /// A filled alpha's element, repeated to fill a word.
        fill: u32,
        /// If it goes by samples: the source's components, and those of the output that are written.
        components: [[Component; 4]; 2],
    }
}
