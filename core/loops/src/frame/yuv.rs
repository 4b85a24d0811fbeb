//! What a frame's luma and chroma samples stand for.

use oxpp_base::settings;

settings! {
    /// The weights of red, green and blue in luma.
    #[non_exhaustive]
    #[doc(alias = "OxppYuvStandard")]
    enum Standard {
        /// Standard-definition video, and JPEG.
        #[doc(alias = "OXPP_YUV_BT601")]
        Bt601 = 601,
        /// High-definition video.
        #[doc(alias = "OXPP_YUV_BT709")]
        Bt709 = 709,
        /// Ultra-high-definition video, with non-constant luminance.
        #[doc(alias = "OXPP_YUV_BT2020")]
        Bt2020 = 2020,
    }

    /// The samples that black and white have.
    #[doc(alias = "OxppYuvRange")]
    enum YuvRange {
        /// In 8 bits, luma is 16 to 235 and chroma 16 to 240, as in most video.
        #[doc(alias = "OXPP_YUV_LIMITED")]
        Limited = 501,
        /// Every value, as in JPEG.
        #[doc(alias = "OXPP_YUV_FULL")]
        Full = 502,
    }
}

impl Standard {
    /// Those of red, green and blue.
    pub const fn weights(self) -> [f64; 3] {
        let (red, blue) = match self {
            Self::Bt601 => (0.299, 0.114),
            Self::Bt709 => (0.2126, 0.0722),
            Self::Bt2020 => (0.2627, 0.0593),
        };
        [red, 1.0 - red - blue, blue]
    }
}
