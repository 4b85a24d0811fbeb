//! What both back ends are told of one search for nearest sites.

use oxpp_base::cuda::{DevicePlane, Divisor};
use oxpp_base::numeric::Scalar;
use oxpp_base::{ElementType, Size, shared_constants, shared_types};

shared_constants! {
    /// The longest side of an image, with which squared distances fit 64 bits.
    DISTANCE_LONGEST = 1 << 29;
    /// The most threads in a block that finds rises.
    RISE_THREADS = 1024;
    /// Threads in a block that finds nearest sites.
    NEAREST_THREADS = 128;
    /// The most groups of pixels that one of its warps takes.
    NEAREST_GROUPS = 16;
}

shared_types! {
    /// A closed range, whose ends are values of the source's type.
    struct ValueRange {
        /// Its lower end.
        least: f64,
        /// Its upper end.
        greatest: f64,
        /// Both, for a type of up to 32 bits.
        narrow: [f32; 2],
    }

    /// How much of each pixel a shape covers, and how the way to its outline is measured.
    struct OutlineTerms {
        /// The values of pixels that it covers any of.
        touched: ValueRange,
        /// Those of pixels that it covers whole.
        full: ValueRange,
        /// What is added to a pixel's place before it is measured from.
        shift: [f64; 2],
        /// The same, rounded.
        narrow_shift: [f32; 2],
        /// Below `full`, the coverage is the value times this.
        rising: f32,
        /// Above it, the coverage is what the value lacks of `top` times this.
        falling: f32,
        /// The value of white.
        top: f32,
        /// Whether an edge's slant counts.
        is_antialiased: bool,
        /// Whether the distances outside are negative. If not, those inside are 0.
        is_signed: bool,
    }

    /// One search for each pixel's nearest site.
    struct DistanceParams {
        /// One channel.
        src: DevicePlane,
        /// The distances. Like the other outputs, it is null if it is not wanted.
        distances: DevicePlane,
        /// Each site's column and row.
        places: DevicePlane,
        /// The pixel's column and row less its site's.
        offsets: DevicePlane,
        /// On the GPU, a rise for each pixel.
        rises: *mut u8,
        /// On the GPU, what the first pass keeps of each word of rows.
        words: *mut u8,
        /// The values of the sites.
        sites: ValueRange,
        /// For a search that measures to an outline.
        outline: OutlineTerms,
        /// The source's type.
        element: ElementType,
        /// The distances' type.
        distance: ElementType,
        /// Pixels in a row.
        width: i32,
        /// Rows.
        height: i32,
        /// Rows that each warp of the first pass takes.
        run_rows: i32,
        /// Groups of pixels that each warp of the second takes.
        groups: i32,
        /// Its warps in each row.
        segments: Divisor,
        /// Whether it measures to the outline, and not to the sites' centres.
        is_to_outline: bool,
        /// Whether it measures from inside the shape, so that the sites are the pixels outside `sites`.
        is_inner: bool,
        /// Whether the offsets lose their signs.
        is_absolute: bool,
        /// Whether squared distances need 64 bits.
        is_vast: bool,
    }
}

impl ValueRange {
    /// The values of `element` from `least` to `greatest`.
    pub(super) fn within(element: ElementType, least: f64, greatest: f64) -> Self {
        let (least, greatest) = match element {
            ElementType::F64 => (least, greatest),
            ElementType::F32 => {
                let up = |end: f64| if f64::from(end as f32) < end { (end as f32).next_up() } else { end as f32 };
                (up(least).into(), (-up(-greatest)).into())
            }
            _ => {
                let lowest = if element.is_signed() { -1.0 - element.greatest() } else { 0.0 };
                (least.ceil().max(lowest), greatest.floor().min(element.greatest()))
            }
        };
        let (least, greatest) = if least <= greatest { (least, greatest) } else { (1.0, 0.0) };
        Self { least, greatest, narrow: [least as f32, greatest as f32] }
    }

    #[inline]
    pub(super) fn ends<T: Scalar>(self) -> [T; 2] {
        [self.least, self.greatest].map(T::from_f64)
    }
}

/// Whether 2^30 is less than some squared distance, from a little beyond a row's end too.
pub(super) fn is_vast(size: Size) -> bool {
    (size.width as f64 + 64.0).powi(2) + (size.height as f64).powi(2) > f64::from(1 << 30)
}
