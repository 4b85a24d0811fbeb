//! Whose resize is followed.

use oxpp_base::settings;
use oxpp_loops::sample::Interpolation;

settings! {
    /// Whose sampling positions, filters and rounding a resize has.
    #[non_exhaustive]
    enum Convention {
        /// Pillow 13's `Image.resize`, which is antialiased. 8-bit results are identical to it. The area filter is its
        /// `BOX`.
        Pillow = 301,
        /// Pillow before version 13, whose first pass is along the rows at any size. That rounds differently.
        #[doc(alias = "OXPP_CONVENTION_PILLOW_12")]
        Pillow12 = 302,
        /// `cv::resize`. Nearest is identical to it, and other 8-bit results are within one level. The Lanczos filter
        /// is its `INTER_LANCZOS4`.
        #[doc(alias = "OXPP_CONVENTION_OPENCV")]
        OpenCv = 303,
    }

    /// The choices of a resize that follows another library.
    struct ResizeAsSettings {
        /// The library.
        convention: Convention = Convention::Pillow,
        /// Its filter: nearest, linear, cubic, Lanczos or area.
        interpolation: Interpolation = Interpolation::Linear,
    }
}

/// Whose taps a convention has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Library {
    Pillow,
    OpenCv,
}

impl Convention {
    pub(crate) fn library(self) -> Library {
        match self {
            Self::Pillow | Self::Pillow12 => Library::Pillow,
            Self::OpenCv => Library::OpenCv,
        }
    }
}
