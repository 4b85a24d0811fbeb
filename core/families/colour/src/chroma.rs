//! How an output that is subsampled gets its chroma.

use oxpp_base::settings;
use oxpp_loops::frame::ChromaSampling;

settings! {
    /// Which of the pixels that share a chroma sample give it.
    enum Chroma {
        /// All: it is the mean of their own samples.
        Mean,
        /// The top left one.
        First,
    }
}

impl Chroma {
    pub(crate) fn sampling(self, truncates: bool) -> ChromaSampling {
        match self {
            Self::First => ChromaSampling::First,
            Self::Mean if truncates => ChromaSampling::TruncatedMean,
            Self::Mean => ChromaSampling::RoundedMean,
        }
    }
}
