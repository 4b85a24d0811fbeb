//! NPP's rules for sizes that are not whole groups of the pixels that share their chroma.

use std::ffi::c_int;

use oxpp_base::{ElementType, Error, Point, Size};
use oxpp_colour::Format;
use oxpp_ffi_arguments::*;

const PARTIAL_GROUP: &str = "it cuts through pixels that share their chroma";

/// What a function does with an ROI that is not whole groups of the pixels that share their chroma.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Odd {
    /// Converts it all. Chroma planes round up.
    Whole,
    /// The same, but chroma planes round down.
    ShortChroma,
    /// Leaves out the partial groups, with a warning.
    TrimAndWarn,
    /// Leaves out an odd last row with a warning, whatever the subsampling.
    EvenRows,
    /// Refuses an odd width.
    RefuseOddWidth,
    /// Refuses partial groups.
    Refuse,
    /// Leaves out an odd last column, with a warning.
    EvenColumns,
    /// Converts it all, with a warning.
    Warn,
    /// Warns, and leaves out only a partial row of groups.
    WarnAndTrimRows,
}

/// The part of the ROI that is converted.
#[derive(Clone, Copy)]
pub struct Region {
    pub size: Size,
    short_chroma: bool,
    /// The leading columns whose chroma the destination has.
    chroma_columns: usize,
    /// The parameter to warn about.
    warning: Option<&'static str>,
}

impl Region {
    #[inline(never)]
    pub fn new(roi: Named<NppiSize>, odd: Odd, from: Format, to: Format) -> Outcome<Self> {
        let (asked, [from, to]) = (extent(roi)?, [from, to].map(|format| format.subsampling().group()));
        let group = Size::new(if to.width > 1 { to.width } else { from.width }, from.height.max(to.height));
        let trimmed = Size::new(asked.width / group.width * group.width, asked.height / group.height * group.height);
        let size = match odd {
            Odd::Whole | Odd::ShortChroma | Odd::Warn => asked,
            Odd::TrimAndWarn => trimmed,
            Odd::EvenRows => Size::new(asked.width, asked.height / 2 * 2),
            Odd::WarnAndTrimRows => Size::new(asked.width, trimmed.height),
            Odd::RefuseOddWidth if trimmed.width != asked.width => {
                return Err(Failure::new(NPP_SIZE_ERROR, roi.name, "the width is odd".into()));
            }
            Odd::Refuse if trimmed != asked => {
                return Err(Failure::new(NPP_SIZE_ERROR, roi.name, PARTIAL_GROUP.into()));
            }
            Odd::RefuseOddWidth | Odd::Refuse => asked,
            Odd::EvenColumns => Size::new(trimmed.width, asked.height),
        };
        let whole_groups = if matches!(odd, Odd::Warn | Odd::WarnAndTrimRows) { trimmed } else { size };
        let warns = whole_groups != asked && !asked.is_empty();
        let chroma_columns = size.width / group.width * group.width;
        Ok(Self { size, short_chroma: odd == Odd::ShortChroma, chroma_columns, warning: warns.then_some(roi.name) })
    }

    pub fn whole(size: Size) -> Self {
        Self { size, short_chroma: false, chroma_columns: size.width, warning: None }
    }

    /// The status of the call that gave `result`.
    #[inline(never)]
    pub fn report(self, result: oxpp_base::Result<()>) -> Outcome {
        result?;
        let warn = |name| Err(Failure::new(NPP_DOUBLE_SIZE_WARNING, name, PARTIAL_GROUP.into()));
        self.warning.map_or(Ok(()), warn)
    }

    /// A chroma plane also rounds down where its step has no room for more.
    pub(crate) fn plane_size(self, format: Format, element: ElementType, plane: usize, step: c_int) -> Size {
        let group = format.subsampling().group();
        let (width, height) =
            (self.size.width / group.width * group.width, self.size.height / group.height * group.height);
        let size_for = |width, height| format.plane_size(plane, Size::new(width, height));
        let wanted = match plane {
            0 => return size_for(self.size.width, self.size.height),
            // Of a 4:1:1 source, half a group may still be a whole one of the destination's.
            _ if self.short_chroma => size_for(width.max(self.chroma_columns), height),
            _ => size_for(self.size.width, self.size.height),
        };
        let has_room = step.unsigned_abs() as usize >= wanted.width * element.bytes();
        if has_room { wanted } else { Size::new(size_for(width, height).width, wanted.height) }
    }
}

/// Its corner and size, which must be even. The size is cut to the image.
pub fn mosaic_region(whole: Size, roi: Named<NppiRect>) -> Outcome<(Point, Region)> {
    let NppiRect { x, y, width, height } = roi.value;
    let [x, y, width, height] =
        try_each(|i| Named { name: roi.name, value: [x, y, width, height][i] }.count(NPP_SIZE_ERROR))?;
    if (x | y | width | height) % 2 == 1 || width == 0 || height == 0 {
        return Err(Failure::new(NPP_SIZE_ERROR, roi.name, "it is empty, or its corner or size is odd".into()));
    }
    if x >= whole.width || y >= whole.height {
        return Err(Failure::blaming(roi.name, Error::OutOfBounds));
    }
    Ok((Point::new(x, y), Region::whole(Size::new(width.min(whole.width - x), height.min(whole.height - y)))))
}
