//! An operation with its terms, as the two back ends see it. From here on, the loop is compiled once.

use oxpp_base::cuda::Launcher;
use oxpp_base::{ElementType, Plane, Result};

use super::params::{FRAMES_WINDOW, FrameParams};
use super::planes::Planes;
use super::stretch::Stretch;

/// What an operation's source and output may be.
#[derive(Clone, Copy)]
pub struct FrameKinds {
    pub elements: [ElementType; 2],
    /// `FRAMES_` sets.
    pub frames: [u32; 2],
}

impl FrameKinds {
    /// Whether each pixel's elements in a plane are overwritten by its own results alone.
    pub(super) fn is_in_place(&self, src: &Planes, dst: &Planes, plane: usize) -> bool {
        let place = |frame: &Planes| {
            let Plane { data, step, .. } = frame.planes[plane];
            (data, step, frame.format.lanes(plane) * frame.element.size(), frame.format.subsampling())
        };
        // A pixel whose chroma the source lacks takes its neighbour's, which may have been overwritten by then.
        let takes_neighbours = match src.format.planes() {
            1 => src.format.is_subsampled() && src.size.width % 2 == 1,
            _ => plane > 0 && src.short != dst.short,
        };
        !self.reads_window() && !takes_neighbours && plane < dst.format.planes() && place(src) == place(dst)
    }

    #[inline]
    pub(super) fn reads_window(&self) -> bool {
        self.frames[0] == FRAMES_WINDOW
    }
}

/// Whoever makes one vouches that its terms suit the call that it is run with.
pub trait Operation: Sync {
    /// # Safety
    /// The stretch must be of that call, which must be in host memory.
    unsafe fn on_cpu(&self, stretch: Stretch<'_>) -> usize;

    fn multiprocessors(&self, launcher: &Launcher) -> Result<usize>;

    fn is_busy_with(&self, launcher: &Launcher, blocks: usize) -> Result<bool>;

    /// # Safety
    /// The parameters and the grid must describe that call, which must be in the GPU's memory.
    unsafe fn launch(&self, launcher: &Launcher, blocks: usize, threads: u32, params: FrameParams) -> Result<()>;
}
