//! The choices of the resizes.

use oxpp_base::{Rect, settings};
use oxpp_loops::sample::Interpolation;

use crate::regions::{Margins, WHOLE_IMAGE};

settings! {
    /// Where output i of a resize is sampled, from the start of the source region, with r source pixels for each
    /// output. The area filter always takes the mean from i * r to (i + 1) * r, within the region.
    enum ResizeSampling {
        /// At (i + 0.5) * r - 0.5, which keeps the picture in its place. Taps stop at the image's edges.
        Centred = 1301,
        /// At i * r - 0.25. Taps stop at the image's edges.
        QuarterEarly = 1302,
        /// At i * r, and a quarter of a pixel earlier along an axis that grows. Taps stop at the region's start, and at
        /// the image's end.
        QuarterEarlyIfGrowing = 1303,
        /// Centred, but taps stop at the region's start, and at the image's end.
        CentredFromRegion = 1304,
    }

    /// The choices of a resize that stretches one region onto another. Either may reach past its image.
    struct ResizeSettings {
        /// The filter. Of the two-parameter cubics, it may be Catmull-Rom.
        interpolation: Interpolation = Interpolation::Linear,
        /// Where outputs are sampled.
        sampling: ResizeSampling = ResizeSampling::Centred,
        /// The part of the source that is stretched. A side of the greatest size ends where the image does.
        src_region: Rect = WHOLE_IMAGE,
        /// The part of the destination that it is stretched onto.
        dst_region: Rect = WHOLE_IMAGE,
    }

    /// The choices of a resize that takes the source's place p, counted from its corner, to p * factor + shift.
    struct ResizeBySettings {
        /// Across and down. Each is above zero.
        factor: [f64; 2] = [1.0; 2],
        /// In destination pixels.
        shift: [f64; 2] = [0.0; 2],
        /// The filter. Of the two-parameter cubics, it may be Catmull-Rom.
        interpolation: Interpolation = Interpolation::Linear,
        /// Only outputs that come from here are written. A side of the greatest size ends where the image does.
        src_region: Rect = WHOLE_IMAGE,
        /// Only outputs that lie here are written.
        dst_region: Rect = WHOLE_IMAGE,
        /// How far outside the source region they may come from. With infinities, all are written. The area filter
        /// counts where a footprint starts, and its margin after is at least 1.
        margins: Margins = Margins::DEFAULT,
    }

    /// The choices of a resize that samples output i at start + i * spacing.
    struct ResampleSettings {
        /// Source pixels from one output to the next, across and down. Each is finite and above zero.
        spacing: [f32; 2] = [1.0; 2],
        /// Where the first output is sampled. The area filter's first footprint starts this far from the source's corner.
        start: [f32; 2] = [0.0; 2],
        /// The filter. Of the two-parameter cubics, it may be Catmull-Rom.
        interpolation: Interpolation = Interpolation::Linear,
    }

    /// The choices of a batch of resizes whose pairs have their own regions.
    struct ResizeEachSettings {
        /// The filter, as for a single resize, but not the wide Lanczos window.
        interpolation: Interpolation = Interpolation::Linear,
        /// Where outputs are sampled: centred, or always a quarter of a pixel early.
        sampling: ResizeSampling = ResizeSampling::Centred,
    }
}
