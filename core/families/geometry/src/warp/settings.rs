//! The choices of the warps.

use oxpp_base::{BorderFill, Rect, settings};
use oxpp_loops::sample::Interpolation;

use crate::regions::{Margins, WHOLE_IMAGE};

settings! {
    /// The choices of a warp. An output whose position is not sampled, or is NaN, keeps its value.
    struct WarpSettings {
        /// The filter, which is none of those that only resizes have.
        interpolation: Interpolation = Interpolation::Linear,
        /// The positions that are sampled. Taps may lie outside it, and stop at the image's edge. A side of the
        /// greatest size ends where the image does.
        src_region: Rect = WHOLE_IMAGE,
        /// Only outputs that lie here are written.
        dst_region: Rect = WHOLE_IMAGE,
        /// Each is from 0 to 1. A position before the source region is taken as its start.
        margins: Margins = Margins::DEFAULT,
        /// Whether a two-parameter cubic gives way to the linear filter where it would reach past the image.
        linear_at_edges: bool = false,
    }

    /// The choices of a warp whose source has a border, so that every output is written.
    struct WarpBorderedSettings {
        /// The filter, which is none of those that only resizes have.
        interpolation: Interpolation = Interpolation::Linear,
        /// What each tap outside the source reads.
        border: BorderFill = BorderFill::constant([0.0; 4]),
        /// Whether the nearest filter drops a position's fraction, towards zero, in place of rounding it.
        truncates: bool = false,
    }

    /// The same for positions from maps.
    struct RemapBorderedSettings {
        /// Whether the maps hold distances from each output's own place.
        relative: bool = false,
        /// How the source is sampled.
        warp: WarpBorderedSettings = WarpBorderedSettings::DEFAULT,
    }

    /// The choices of a rotation.
    struct RotateSettings {
        /// The turn, anticlockwise on the screen about the centre of the source's first pixel.
        degrees: f64 = 0.0,
        /// Where in the destination that centre goes.
        shift: [f64; 2] = [0.0; 2],
        /// How the source is sampled.
        warp: WarpSettings = WarpSettings::DEFAULT,
    }
}
