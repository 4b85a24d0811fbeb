//! What the CPU knows of one pair's resize.

use std::ops::Range;
use std::slice;
use std::sync::Arc;

use bytemuck::Pod;
use oxpp_base::os::memory::Gather;
use oxpp_base::simd::Token;
use oxpp_base::simd::blockwise::BLOCK;
use oxpp_base::{Plane, Size};
use oxpp_loops::sample::{Interpolation, PixelFormat};

use super::axis::TapTable;
use super::direct::{Arithmetic, Direct};
use super::params::ResizeAxis;
use super::permuted::{self, Permutes};
use super::recent::Recent;
use super::squares::Squares;

/// Scalars across a strip, in the source or the output, whichever has more.
const STRIP: usize = 512;
/// How many output rows before its use a source row is asked for.
const ROWS_AHEAD: usize = 2;

/// Everything about a resize but its images and its rows' taps.
pub struct RowPlan {
    pub(super) columns: TapTable,
    pub(super) method: Method,
}

pub(super) enum Method {
    /// An output is a source pixel.
    Copies,
    Squares(Squares),
    Direct(Direct),
    /// Sums down the columns of a strip, and then along its rows.
    Sums {
        strips: Vec<Range<usize>>,
        permutes: Option<Permutes>,
    },
}

/// One pair's images and taps.
pub struct Job<'a> {
    src: Plane,
    pub(super) dst: Plane,
    pub(super) plan: &'a RowPlan,
    pub(super) rows: &'a TapTable,
}

/// The plan for these axes, and its rows' taps.
pub fn plan(axes @ [x, y]: &[ResizeAxis; 2], src: Size, dst: Size, format: PixelFormat) -> Arc<(RowPlan, TapTable)> {
    type Key = ([(Interpolation, [i32; 2], [u32; 2]); 2], [Size; 2], [usize; 2]);
    static PLANS: Recent<Key, (RowPlan, TapTable)> = Recent::new();

    let exact = axes.map(|axis| (axis.filter, [axis.taps, axis.first], [axis.scale, axis.offset].map(f32::to_bits)));
    let weights = dst.width * format.channels * x.taps as usize + dst.height * y.taps as usize;
    PLANS.get((exact, [src, dst], [format.scalar_bytes, format.channels]), weights, || {
        let copies = x.filter == Interpolation::Nearest && y.filter == Interpolation::Nearest;
        let (columns, rows) = (TapTable::new(x, src.width, dst.width), TapTable::new(y, src.height, dst.height));
        let arithmetic = if copies { Arithmetic::Copies } else { Arithmetic::Floats };
        (RowPlan::new(columns, &rows, src, x.scale, format, arithmetic), rows)
    })
}

impl RowPlan {
    /// There are `scale` pixels of a row of `src` for each output. Fixed point is for bytes with at most two taps.
    pub fn new(
        columns: TapTable,
        rows: &TapTable,
        src: Size,
        scale: f32,
        format: PixelFormat,
        arithmetic: Arithmetic,
    ) -> Self {
        // Where both axes grow much, most of the direct method's sums would be repeats, and permutes do better.
        let repeats = arithmetic == Arithmetic::Floats && scale < 0.5 && 2 * src.height < rows.spans.len();
        let repeats = repeats && !matches!(Token::current(), Token::Baseline(_));
        let short = (format.scalar_bytes == 1 && !repeats)
            .then(|| Method::for_bytes([&columns, rows], src, format.channels, arithmetic));
        let method = short.flatten().unwrap_or_else(|| match arithmetic {
            Arithmetic::Copies => Method::Copies,
            Arithmetic::Floats => Method::sums(&columns, scale, format),
            Arithmetic::Fixed => unreachable!("the direct method takes these"),
        });
        Self { columns, method }
    }
}

impl Method {
    fn for_bytes(
        tables @ [columns, _]: [&TapTable; 2],
        src: Size,
        channels: usize,
        arithmetic: Arithmetic,
    ) -> Option<Self> {
        if tables.iter().any(|table| table.spans.is_empty()) {
            return None;
        }
        if let Some(squares) = Squares::of(tables, [src.width, src.height], channels) {
            return Some(Self::Squares(squares));
        }
        let direct =
            tables.into_iter().all(Direct::suits).then(|| Direct::new(columns, src.width, channels, arithmetic))?;
        // Pixels that are far apart are quicker to copy than to shuffle.
        (arithmetic != Arithmetic::Copies || direct.piece() >= BLOCK).then_some(Self::Direct(direct))
    }

    fn sums(columns: &TapTable, scale: f32, format: PixelFormat) -> Self {
        // Strips of whole cache lines let streaming stores fill them.
        let width = (((STRIP / format.channels) as f32 / scale.max(1.0)) as usize).max(1);
        let width = width.next_multiple_of(width.next_power_of_two().min(64 / format.scalar_bytes));
        let permutes = columns.uniform
            && matches!(columns.taps, 2 | 4 | 6)
            && format.scalar_bytes <= size_of::<f32>()
            && width.is_multiple_of(permuted::WIDEST);
        let permutes = permutes.then(|| Permutes::new(Token::current(), columns, format.channels)).flatten();
        // Permutes keep few rows at a time, so more of them fits.
        let width = if permutes.is_some() { 2 * width } else { width };
        let outputs = columns.spans.len();
        Self::Sums { strips: (0..outputs).step_by(width).map(|x| x..outputs.min(x + width)).gather(), permutes }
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

    /// The last source row of the output row [`ROWS_AHEAD`] below `y`.
    #[inline(always)]
    pub(super) fn ahead_of(&self, y: usize) -> *const u8 {
        self.src.translated(0, self.rows.spans[(y + ROWS_AHEAD).min(self.rows.spans.len() - 1)].end() - 1).data
    }

    #[inline(always)]
    pub(super) fn source_row<T: Pod>(&self, y: isize) -> &[T] {
        let row = self.src.row(y.clamp(0, self.src.height as isize - 1) as usize);
        assert!(row.cast::<T>().is_aligned());
        // SAFETY: a job's source is readable host memory, and any aligned bits are a `T`.
        unsafe { slice::from_raw_parts(row.cast(), self.src.row_bytes / size_of::<T>()) }
    }
}
