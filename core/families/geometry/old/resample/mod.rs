//! Resizing as another library does.

mod bytes;
pub mod cpu;
mod fixed;
pub mod gpu;
mod picked;
mod windows;

pub use windows::Axis;

use crate::ops::{Convention, Interpolation};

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
            |axis| if self.only_picks() { 1 } else { windows::most_taps(axis, self.interpolation, self.is_pillow()) };
        self.axes.each_ref().map(along)
    }

    fn is_pillow(&self) -> bool {
        self.convention != Convention::OpenCv
    }

    fn only_picks(&self) -> bool {
        self.interpolation == Interpolation::Nearest || self.axes.iter().all(Axis::is_identity)
    }

    /// Pillow 13 starts down the columns if the height loses more than twice what the width does.
    fn down_first(&self) -> bool {
        let [across, down] = self.axes.each_ref().map(|axis| axis.sources as i64 - axis.outputs as i64);
        self.convention == Convention::Pillow && down > 0.max(2 * across)
    }

    fn grows(&self) -> bool {
        self.axes.iter().any(|axis| axis.outputs > axis.sources)
    }

    /// Both libraries sum bytes as integers, except for OpenCV's true area.
    pub fn is_fixed_point(&self, scalar_bytes: usize) -> bool {
        let true_area = !self.is_pillow() && self.interpolation == Interpolation::Area && !self.grows();
        scalar_bytes == 1 && !self.only_picks() && !true_area
    }
}
