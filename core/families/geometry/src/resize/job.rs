//! What the CPU knows of one pair's resize.

use std::ops::Range;
use std::slice;

use bytemuck::Pod;
use oxpp_base::Plane;
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::Token;
use oxpp_loops::sample::PixelFormat;

use super::axis::TapTable;
use super::permuted::{self, Ahead, Permutes};

/// Scalars across a strip, in the source or the output, whichever has more.
const STRIP: usize = 512;
/// How many output rows before its use the permutes ask for a source row.
const ROWS_AHEAD: usize = 2;

/// Everything about a resize but its images and its rows' taps.
pub struct RowPlan {
    pub(super) columns: TapTable,
    pub(super) strips: Vec<Range<usize>>,
    pub(super) permutes: Option<Permutes>,
    pub(super) copies: bool,
}

/// One pair's images and taps.
pub struct Job<'a> {
    src: Plane,
    pub(super) dst: Plane,
    pub(super) plan: &'a RowPlan,
    pub(super) rows: &'a TapTable,
}

impl RowPlan {
    /// There are `scale` source pixels for each output. With `copies`, an output is one of them.
    pub fn new(columns: TapTable, scale: f32, format: PixelFormat, copies: bool) -> Self {
        // Strips of whole cache lines let streaming stores fill them.
        let width = (((STRIP / format.channels) as f32 / scale.max(1.0)) as usize).max(1);
        let width = width.next_multiple_of(width.next_power_of_two().min(64 / format.scalar_bytes));
        let permutes = columns.uniform
            && matches!(columns.taps, 2 | 4 | 6)
            && format.scalar_bytes <= size_of::<f32>()
            && width.is_multiple_of(permuted::WIDEST);
        let permutes = permutes.then(|| Permutes::new(Token::current(), &columns, format.channels)).flatten();
        // Permutes keep one row at a time, so more of it fits.
        let width = if permutes.is_some() { 2 * width } else { width };
        let outputs = columns.spans.len();
        let strips = (0..outputs).step_by(width).map(|x| x..outputs.min(x + width)).gather();
        Self { columns, strips, permutes, copies }
    }
}

impl<'a> Job<'a> {
    /// # Safety
    /// While the job lives, `src` must be readable host memory that is not empty, and `dst` writable and apart from it.
    /// `dst` must have a column for each output of the plan, and a row for each of `rows`.
    pub unsafe fn new([src, dst]: [Plane; 2], plan: &'a RowPlan, rows: &'a TapTable) -> Self {
        Self { src, dst, plan, rows }
    }

    #[inline(always)]
    pub(super) fn src(&self) -> Plane {
        self.src
    }

    /// Whether these output rows are as close as the source's, or closer.
    pub(super) fn grows_over(&self, band: &Range<usize>) -> bool {
        self.rows.spans[band.end - 1].end() - self.rows.spans[band.start].end() < band.len() as isize
    }

    /// The last source row of the output row [`ROWS_AHEAD`] below `y`.
    pub(super) fn ahead_of<T: Pod>(&self, y: usize) -> Ahead {
        let span = self.rows.spans[(y + ROWS_AHEAD).min(self.rows.spans.len() - 1)];
        Ahead { row: self.source_row::<T>(span.end() - 1).as_ptr().cast(), scalar_bytes: size_of::<T>() }
    }

    #[inline(always)]
    pub(super) fn source_row<T: Pod>(&self, y: isize) -> &[T] {
        let row = self.src.row(y.clamp(0, self.src.height as isize - 1) as usize);
        assert!(row.cast::<T>().is_aligned());
        // SAFETY: a job's source is readable host memory, and any aligned bits are a `T`.
        unsafe { slice::from_raw_parts(row.cast(), self.src.row_bytes / size_of::<T>()) }
    }
}
