//! Filters of a window of pixels, and morphology.
//!
//! A filter's source is a view, or a [`FilterSource`] that starts inside one. The destination gives the size of the
//! region that is filtered, and may share bytes with the source. A call whose destination is empty checks its types and
//! settings, and does nothing else.

oxpp_base::kernel_catalog!();

mod adaptive;
mod bilateral;
mod canny;
mod centred;
mod choose_corners;
mod colour_bilateral;
mod convolve;
mod corner_response;
mod correlate;
mod division;
mod extremes;
mod fast;
mod fir;
mod fixed;
mod gauss;
mod gradient;
mod gray;
mod harris;
mod keys;
mod matching;
mod mean;
mod mean_shift;
mod median;
mod morph;
mod operator;
mod pyramid;
mod rounding;
mod separable;
mod short_sums;
mod sixteen;
mod subpixel;
mod taps;
#[cfg(test)]
mod testing;
mod threshold;
mod track_points;
mod unsharp;
mod weigh;
mod wiener;

pub use oxpp_loops::window::{AnyFilterSource, FilterSource, MAX_TAPS, MAX_WINDOW_AREA, Window};

pub use self::bilateral::{BilateralSettings, FilterBilateral, filter_bilateral, filter_bilateral_any};
pub use self::canny::{
    CannyAperture, CannyOfGradients, CannySettings, CannyThinSettings, canny, canny_any, canny_of_gradients,
    canny_of_gradients_any, canny_scratch_bytes, canny_thin, canny_thin_any,
};
pub use self::choose_corners::{
    AnyCorners, ChooseCorners, ChooseCornersSettings, Corners, Suppression, choose_corners, choose_corners_any,
};
pub use self::colour_bilateral::{
    ColourBilateralSettings, FilterColourBilateral, filter_colour_bilateral, filter_colour_bilateral_any,
};
pub use self::convolve::{Convolve, ConvolveSettings, convolve, convolve_any};
pub use self::corner_response::{
    CornerGradient, CornerMeasure, CornerResponse, CornerResponseSettings, corner_response, corner_response_any,
};
pub use self::extremes::{
    Extremes, MorphologySettings, dilate, dilate_any, erode, erode_any, filter_max, filter_max_any, filter_min,
    filter_min_any,
};
pub use self::fast::{FastScore, FastSettings, fast_score, fast_score_any};
pub use self::fixed::{FilterFixed, Fixed, FixedSettings, filter_fixed, filter_fixed_any};
pub use self::gauss::{GaussSettings, filter_gauss, filter_gauss_any};
pub use self::gradient::{
    AnyGradientVectors, Gradient, GradientSettings, GradientVectors, gradient_vectors, gradient_vectors_any,
};
pub use self::gray::{
    GrayMorphology, GrayMorphologySettings, gray_dilate, gray_dilate_any, gray_erode, gray_erode_any,
};
pub use self::harris::{HarrisSettings, harris, harris_any};
pub use self::matching::{
    MatchExtent, MatchMeasure, MatchSettings, MatchTemplate, match_template, match_template_any,
    match_template_jointly, match_template_jointly_any, match_template_scratch_bytes,
};
pub use self::mean::{BoxSettings, FilterBox, SumWindow, filter_box, filter_box_any, sum_window, sum_window_any};
pub use self::mean_shift::{MeanShiftSettings, mean_shift, mean_shift_any};
pub use self::median::{Median, filter_median, filter_median_any};
pub use self::morph::{Morph, MorphElement, MorphSettings, morph, morph_any, morph_scratch_bytes};
pub use self::operator::{GradientLayout, GradientNorm, GradientOperator};
pub use self::pyramid::{Pyramid, PyramidSettings, pyramid_layer, pyramid_layer_any};
pub use self::separable::{
    Filter, filter_column, filter_column_any, filter_row, filter_row_any, filter_separable, filter_separable_any,
    filter_separable_into,
};
pub use self::subpixel::{CopySubpixel, CopySubpixelSettings, copy_subpixel, copy_subpixel_any};
pub use self::taps::{AnyMask, AnyTaps, AnyTaps2d, Aperture, MAX_HOST_TAPS, Mask, Taps, Taps2d, WindowSettings};
pub use self::threshold::{ThresholdAdaptiveSettings, threshold_adaptive, threshold_adaptive_any};
pub use self::track_points::{
    AnyTracks, MAX_TRACKED_LEVELS, TrackPoints, TrackPointsSettings, Tracks, track_points, track_points_any,
};
pub use self::unsharp::{FilterUnsharp, UnsharpSettings, filter_unsharp, filter_unsharp_any};
pub use self::wiener::{FilterWiener, WienerSettings, filter_wiener, filter_wiener_any};
