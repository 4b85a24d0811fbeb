//! The launches that choose corners. The host never learns how many candidates there are, so it queues enough merges
//! for the most that there could be, and those that are not needed do nothing.

use std::ptr;

use oxpp_base::cuda::{DevicePlane, Divisor, Kernel, Launcher, WARP};
use oxpp_base::{Result, Size, Stream, Temporaries};

use super::params::*;
use super::{Call, Suppression};
use crate::catalog;

const CELL_BYTES: usize = 16;

/// The kernels that read one element type.
pub struct Kernels {
    pub survey: &'static Kernel<ChoiceParams>,
    pub gather: &'static Kernel<ChoiceParams>,
}

impl Kernels {
    /// # Safety
    /// The call must be in the GPU's memory, and of the kernels' element.
    pub(super) unsafe fn choose(&self, call: &Call, stream: Stream) -> Result<()> {
        let (Size { width, height }, terms, threads) = (call.size, call.terms, CHOICE_THREADS as usize);
        let (launcher, mut temporaries) = (Launcher::new(stream, call.count.data)?, Temporaries::new(stream));
        let most = match terms.suppression {
            Suppression::AsStrong => width.div_ceil(2) * height.div_ceil(2),
            _ => width * height,
        };
        let (grid_bytes, list_bytes) = (terms.cells as usize * CELL_BYTES, most * size_of::<u64>());
        let totals_bytes = (1 + SURVEY_BLOCKS as usize) * size_of::<u32>();
        let grid = temporaries.bytes(grid_bytes + 2 * list_bytes + totals_bytes, &call.count)?;
        let after_lists = |lists: usize| grid.wrapping_add(grid_bytes + lists * list_bytes);

        let pieces_across = width.div_ceil(SURVEY_PIXELS as usize);
        let surveyed = if terms.quality > 0.0 { pieces_across * height * WARP } else { 0 };
        let surveyors = surveyed.max(terms.cells as usize).div_ceil(threads).clamp(1, SURVEY_BLOCKS as usize);
        let mut params = ChoiceParams {
            src: DevicePlane::new(&call.src, call.src.row_bytes / width),
            mask: call.mask.map(|mask| DevicePlane::new(&mask, 1)).unwrap_or_default(),
            points: call.points.data,
            strengths: call.strengths.map_or(ptr::null_mut(), |plane| plane.data),
            count: call.count.data,
            totals: after_lists(2),
            keys: [after_lists(0), after_lists(1)],
            grid,
            surveyors: surveyors as u32,
            across: Divisor::new(pieces_across as u32),
            merges: 0,
            terms,
        };
        let (strips_across, strips_down) =
            (width.div_ceil(GATHER_COLUMNS as usize), height.div_ceil(GATHER_ROWS as usize));
        let multiprocessors = launcher.multiprocessors(self.survey)?;
        // SAFETY: the kernels keep within the images, the capacity, and the memory that was taken for the most candidates.
        unsafe {
            launcher.launch(self.survey, surveyors, CHOICE_THREADS, &params)?;
            params.across = Divisor::new(strips_across as u32);
            launcher.launch(
                self.gather,
                (strips_across * strips_down * WARP).div_ceil(threads),
                CHOICE_THREADS,
                &params,
            )?;
            let (mut run, blocks) = (SORTED_RUN as usize, most.div_ceil(RANKED_KEYS as usize).min(4 * multiprocessors));
            launcher.launch(catalog::SortRuns::KERNEL, blocks, CHOICE_THREADS, &params)?;
            while run < most {
                launcher.launch(catalog::MergeRuns::KERNEL, blocks, CHOICE_THREADS, &params)?;
                (run, params.merges) = (run * MERGED_RUNS as usize, params.merges + 1);
            }
            if terms.cells > 0 {
                return launcher.launch(catalog::SpaceCorners::KERNEL, 1, SPACING_THREADS, &params);
            }
            let blocks = most.min(terms.capacity as usize).div_ceil(threads).clamp(1, 4 * multiprocessors);
            launcher.launch(catalog::ListCorners::KERNEL, blocks, CHOICE_THREADS, &params)
        }
    }
}
