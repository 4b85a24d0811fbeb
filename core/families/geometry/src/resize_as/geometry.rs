//! What follows from the sizes and the convention of a resize.

use oxpp_loops::sample::Interpolation;

use super::settings::{Convention, Library};
use super::windows::{self, Axis};

/// A resize without its images or its type.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Geometry {
    pub axes: [Axis; 2],
    pub convention: Convention,
    pub interpolation: Interpolation,
}

impl Geometry {
    /// About the most taps that an output has along each axis.
    pub fn taps(&self) -> [usize; 2] {
        let along =
            |axis| if self.only_picks() { 1 } else { windows::most_taps(axis, self.interpolation, self.library()) };
        self.axes.each_ref().map(along)
    }

    pub(super) fn library(&self) -> Library {
        self.convention.library()
    }

    pub(super) fn only_picks(&self) -> bool {
        self.interpolation == Interpolation::Nearest || self.axes.iter().all(Axis::is_identity)
    }

    /// Pillow 13 starts down the columns if the height loses more than twice what the width does.
    pub(super) fn down_first(&self) -> bool {
        let [across, down] = self.axes.each_ref().map(|axis| axis.sources as i64 - axis.outputs as i64);
        self.convention == Convention::Pillow && down > 0.max(2 * across)
    }

    pub(super) fn grows(&self) -> bool {
        self.axes.iter().any(|axis| axis.outputs > axis.sources)
    }

    /// Both libraries sum bytes as integers, except for OpenCV's true area.
    pub fn is_fixed_point(&self, scalar_bytes: usize) -> bool {
        let true_area = self.library() == Library::OpenCv && self.interpolation == Interpolation::Area && !self.grows();
        scalar_bytes == 1 && !self.only_picks() && !true_area
    }
}
