//! The choices of the warps.

use oxpp_base::{Rect, settings};
use oxpp_loops::sample::Interpolation;

use crate::regions::{Margins, WHOLE_IMAGE};

settings! {
    /// The choices of a warp. An output whose position is not sampled, or is NaN, keeps its value.
    struct WarpSettings {
        /// The filter, which is neither the area nor the wide Lanczos window.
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
