//! Statistics: reductions, histograms, integrals and image quality.
//!
//! Results go where the images are, one for each channel but alpha, into the start of a [`Results`] row. Of an empty
//! image, a reduction writes nothing. On the GPU it works in [`scratch_bytes`] of [`Scratch`] memory, which it
//! allocates if it is given [`Scratch::NONE`].
//!
//! A signal is an image of one row and one channel. Complex images have one channel, and no mask.
//!
//! Where the results' type is the caller's choice, it is `f32` or `f64`, or for integer sources also `i16`, `i32` or `i64`.
//! A complex result has two such parts. Integers are rounded to even, and saturate.
//!
//! # Errors
//! Every reduction refuses these:
//! - [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if its images or its mask differ in size.
//! - [`MixedMemory`](oxpp_base::Error::MixedMemory) unless all of its memory is for one device.
//! - [`TooFewValues`](oxpp_base::Error::TooFewValues) if a row of results, or the scratch memory, is too short.
//! - [`TypeMismatch`](oxpp_base::Error::TypeMismatch) if its results cannot have their row's type.
//! - [`Channel`](oxpp_base::Error::Channel) if the pixels lack the selected channel.

oxpp_base::kernel_catalog!();

mod clahe;
mod count;
mod cumulative_sum;
mod detach;
mod distance;
mod dot;
mod equalize;
mod every;
mod extremes;
#[cfg(test)]
mod float_sum_tests;
mod histogram;
mod image_error;
mod integral;
mod mean_std_dev;
mod moments;
mod narrow;
mod nonzero;
mod norm;
mod normalize;
mod otsu;
mod pairs;
mod pass;
mod quality_index;
mod radial_profile;
mod reals;
mod rect_std_dev;
mod reduce_axis;
mod report;
mod selection;
mod similarity;
mod spatial_moments;
mod squared_error;
mod squared_error_batch;
mod sum;
mod sum_ln;
mod terms;
#[cfg(test)]
mod testing;
mod zero_crossings;

pub use oxpp_base::Scratch;
pub use oxpp_loops::reduce::scratch_bytes;

pub use self::clahe::{Clahe, ClaheSettings, clahe, clahe_any};
pub use self::count::{Count, count_between, count_between_any, count_in_range, count_in_range_any};
pub use self::cumulative_sum::{
    CumulativeSumSettings, cumulative_sum, cumulative_sum_any, cumulative_sum_scratch_bytes,
};
pub use self::dot::{Dot, dot, dot_any, dot_scaled, dot_scaled_any};
pub use self::equalize::{equalize_histogram, equalize_histogram_any};
pub use self::every::{MaxEvery, MinEvery, max_every, max_every_any, min_every, min_every_any};
pub use self::extremes::{
    AnyExtreme, AnyIndexed, Extreme, Indexed, MinMax, MinMaxIndicesSettings, MinMaxPlaces, MinMaxPlacesSettings,
    min_max, min_max_any, min_max_indices, min_max_indices_any, min_max_indices_masked, min_max_indices_masked_any,
    min_max_places, min_max_places_any,
};
pub use self::histogram::{
    BinSpacing, Binned, HistogramEvenSettings, even_levels, histogram_even, histogram_even_any, histogram_even_masked,
    histogram_even_masked_any, histogram_range, histogram_range_any,
};
pub use self::image_error::{ErrorMeasure, Errors, ImageErrorSettings, image_error, image_error_any};
pub use self::integral::{
    Integrated, integral, integral_any, integral_of_squares, integral_of_squares_any, sqr_integral, sqr_integral_any,
};
pub use self::mean_std_dev::{MeanStdDevSettings, Spread, mean_std_dev, mean_std_dev_any};
pub use self::nonzero::{CountNonZero, count_nonzero, count_nonzero_any};
pub use self::norm::{
    Norm, NormRelSettings, NormSettings, Normed, Norms, NormsOfDifference, norm, norm_any, norm_diff, norm_diff_any,
    norm_rel, norm_rel_any,
};
pub use self::normalize::{NormalizeTarget, NormalizeToSettings, normalize_to, normalize_to_any};
pub use self::otsu::{otsu_level, otsu_level_any};
pub use self::pairs::Pairs;
pub use self::quality_index::{Quality, quality_index, quality_index_any};
pub use self::radial_profile::{RadialProfileSettings, radial_profile, radial_profile_any};
pub use self::reals::Real;
pub use self::rect_std_dev::{Deviation, RectStdDevSettings, rect_std_dev, rect_std_dev_any};
pub use self::reduce_axis::{
    AxisStatistic, ReduceAxis, ReduceAxisSettings, ReducedShape, reduce_axis, reduce_axis_any,
};
pub use self::report::ScalingSettings;
pub use self::selection::{ChannelSelection, Mask, Results};
pub use self::similarity::{
    SimilarityMethod, SimilaritySettings, similarity, similarity_any, similarity_batch, similarity_batch_any,
    similarity_scratch_bytes,
};
pub use self::spatial_moments::{
    MomentOrder, SpatialMoments, SpatialMomentsSettings, spatial_moments, spatial_moments_any,
};
pub use self::squared_error::{mse, mse_any, psnr, psnr_any};
pub use self::squared_error_batch::{mse_batch, mse_batch_any, psnr_batch, psnr_batch_any};
pub use self::sum::{
    Sum, mean, mean_any, mean_scaled, mean_scaled_any, sum, sum_any, sum_exact, sum_masked, sum_masked_any, sum_scaled,
    sum_scaled_any,
};
pub use self::sum_ln::{SumLn, sum_ln, sum_ln_any};
pub use self::zero_crossings::{Crossing, CrossingRule, ZeroCrossingsSettings, zero_crossings, zero_crossings_any};
