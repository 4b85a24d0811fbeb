//! How NPP's releases differ. The headers are generated from this too.

/// The NPP of one release of CUDA.
#[derive(Debug)]
pub struct Release {
    /// CUDA's major and minor version, which name it.
    pub cuda: [u8; 2],
    /// NPP's own version in that release's last update.
    pub npp: [i32; 4],
    /// The lowest version of NPP that belongs to it.
    pub first_npp: [i32; 3],
}

const fn release(cuda: [u8; 2], first_npp: [i32; 3], npp: [i32; 4]) -> Release {
    Release { cuda, npp, first_npp }
}

pub const RELEASES: [Release; 15] = [
    release([11, 8], [11, 0, 0], [11, 8, 0, 86]),
    release([12, 0], [12, 0, 0], [12, 0, 1, 104]),
    release([12, 1], [12, 0, 2], [12, 1, 0, 40]),
    release([12, 2], [12, 1, 1], [12, 2, 1, 4]),
    release([12, 3], [12, 2, 2], [12, 2, 3, 2]),
    release([12, 4], [12, 2, 5], [12, 2, 5, 30]),
    release([12, 5], [12, 3, 0], [12, 3, 0, 159]),
    release([12, 6], [12, 3, 1], [12, 3, 1, 54]),
    release([12, 8], [12, 3, 3], [12, 3, 3, 100]),
    release([12, 9], [12, 4, 0], [12, 4, 1, 87]),
    release([13, 0], [13, 0, 0], [13, 0, 1, 2]),
    release([13, 1], [13, 0, 2], [13, 0, 3, 3]),
    release([13, 2], [13, 1, 0], [13, 1, 0, 59]),
    release([13, 3], [13, 1, 2], [13, 1, 2, 81]),
    release([13, 4], [13, 2, 0], [13, 2, 0, 93]),
];

pub const NAMES: &str = "11.8, 12.0 to 12.6, 12.8, 12.9 or 13.0 to 13.4";

/// What liboxpp is unless it learns otherwise.
pub const DEFAULT_RELEASE: [u8; 2] = [13, 0];

/// The statuses that CUDA 13.4 renumbers: each one's name, its number before, and its number since.
pub const RENUMBERED: [(&str, i32, i32); 14] = [
    ("NPP_NOT_SUPPORTED_MODE_ERROR", -9999, -14),
    ("NPP_ZERO_MASK_VALUE_ERROR", -59, -62),
    ("NPP_RESIZE_FACTOR_ERROR", -23, -24),
    ("NPP_INTERPOLATION_ERROR", -22, -23),
    ("NPP_MIRROR_FLIP_ERROR", -21, -22),
    ("NPP_MOMENT_00_ZERO_ERROR", -20, -21),
    ("NPP_THRESHOLD_NEGATIVE_LEVEL_ERROR", -19, -20),
    ("NPP_THRESHOLD_ERROR", -18, -19),
    ("NPP_CONTEXT_MATCH_ERROR", -17, -13),
    ("NPP_FFT_FLAG_ERROR", -16, -18),
    ("NPP_FFT_ORDER_ERROR", -15, -17),
    ("NPP_STEP_ERROR", -14, -16),
    ("NPP_SCALE_RANGE_ERROR", -13, -12),
    ("NPP_DATA_TYPE_ERROR", -12, -59),
];

impl Release {
    /// An update's number, as in 12.8.1, changes nothing.
    pub fn by_name(name: &str) -> Option<&'static Self> {
        let numbers: Vec<u8> = name.split('.').map(|number| number.parse().ok()).take(2).collect::<Option<_>>()?;
        RELEASES.iter().find(|release| release.cuda[..] == numbers)
    }

    /// As `OXPP_NPP_RELEASE` gives it.
    pub fn name(&self) -> String {
        format!("{}.{}", self.cuda[0], self.cuda[1])
    }

    /// Whether the statistics' size queries write an `int`, and a signal's length is one. Otherwise it is a `size_t`.
    pub fn counts_in_ints(&self) -> bool {
        self.cuda < [12, 4]
    }

    /// The same for the watershed's query.
    pub fn watershed_counts_in_ints(&self) -> bool {
        self.cuda < [12, 8]
    }

    /// Whether the histograms' `_Ctx` size queries take a stream context. oxpp never reads it.
    pub fn histogram_queries_take_context(&self) -> bool {
        self.cuda >= [12, 2]
    }

    /// Whether the twists from YUV to RGB add their last column before the matrix. Otherwise it is after.
    pub fn twists_add_constants_first(&self) -> bool {
        ([12, 9]..=[13, 2]).contains(&self.cuda)
    }

    /// Whether its statuses are [`RENUMBERED`].
    pub fn renumbers_statuses(&self) -> bool {
        self.cuda >= [13, 4]
    }

    /// Whether integer twists, and some conversions of YUV, round. Otherwise they truncate.
    pub fn rounds_colours(&self) -> bool {
        self.cuda >= [13, 4]
    }

    /// Whether the batches of resizes, and those of 16f, take the Lanczos filter.
    pub fn resizes_all_by_lanczos(&self) -> bool {
        self.cuda >= [13, 4]
    }

    /// Whether `nppiGetAffineTransform` warns of a quadrilateral that is no parallelogram.
    pub fn checks_affine_quads(&self) -> bool {
        self.cuda >= [13, 4]
    }

    /// Whether `nppiResize` and its batches keep the picture centred.
    pub fn centres_resizes(&self) -> bool {
        self.cuda >= [13, 4]
    }
}
