//! What a map operation reads.

use std::marker::PhantomData;

use oxpp_base::{AnySource, AnyValues, AnyView, Border, Error, InPlace, LayoutType, Plane, Result, Size};

use super::{Placement, Unit};

/// One input of a call. It converts from an image, a source or [`InPlace`].
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub(super) kind: InputKind,
    borrow: PhantomData<AnyView<'a>>,
}

/// Its planes come from views that outlive the call.
#[derive(Clone, Copy)]
pub(super) enum InputKind {
    Image(Plane),
    /// The first output, before it is written. In a step, that step's first input.
    Output,
    Constants(Constants),
    Padded(Padded),
}

/// An image of any size at some place in the output's frame, with a border around it.
#[derive(Clone, Copy)]
pub(super) struct Padded {
    pub plane: Plane,
    /// In pixels. The image is empty only if the border is constant.
    pub placement: Placement,
    pub channels: usize,
    /// A constant border's pixel.
    pub values: [u64; 4],
}

/// `count` units that repeat every `period` units of a row. The last fills any gap.
#[derive(Clone, Copy)]
pub(super) struct Constants {
    /// Where they are when the work runs, if not in `values`.
    pub table: Option<Plane>,
    pub values: [u64; 4],
    pub count: usize,
    pub period: usize,
}

impl<'a> Input<'a> {
    #[inline]
    fn of(kind: InputKind) -> Self {
        Self { kind, borrow: PhantomData }
    }

    #[inline]
    fn repeating(table: Option<Plane>, values: [u64; 4], layout: LayoutType) -> Self {
        Self::of(InputKind::Constants(Constants { table, values, count: layout.written(), period: layout.channels() }))
    }

    /// A constant for each written channel, for an operation whose unit is an element.
    #[inline]
    pub fn per_channel(values: &AnyValues, layout: LayoutType) -> Self {
        Self::repeating(None, values.words(), layout)
    }

    /// One constant unit, whose bytes are those of all the values.
    #[inline]
    pub fn uniform(values: &AnyValues) -> Self {
        Self::per_channel(values, LayoutType::C1)
    }

    /// As [`per_channel`](Self::per_channel), from the start of a table that is where the images are.
    pub fn table(table: AnyView<'a>, layout: LayoutType) -> Result<Self> {
        let elements = table.cast(table.pixel().with_layout(LayoutType::C1))?;
        Ok(Self::repeating(Some(elements.leading(layout.written())?.plane()), [0; 4], layout))
    }

    /// An image whose pixels start at one of their channels. Only that channel of the last pixel is read.
    pub fn channel(image: AnyView<'a>, channel: usize) -> Result<Self> {
        from_channel(image, channel).map(|plane| Self::of(InputKind::Image(plane)))
    }

    /// `image` at column `left` and row `top` of an output of `size`, and `border` around it. A constant is `values`.
    pub fn padded(
        image: AnyView<'a>,
        [left, top]: [i32; 2],
        size: Size,
        border: Border,
        values: &AnyValues,
    ) -> Result<Self> {
        if border != Border::Constant && image.size().is_empty() && !size.is_empty() {
            return Err(Error::Empty);
        }
        // The kernel's coordinates are 32-bit, and a warp may overshoot a row.
        let reach = |outputs: usize, start: i32| {
            i32::try_from(outputs as i64 + 4096 - i64::from(start)).map_err(|_| Error::TooLarge)
        };
        let (channels, Size { width, height }) = (image.pixel().layout.channels(), image.size());
        reach(size.width * channels, left.min(0)).and(reach(size.height, top))?;
        let row_units = (size.width * channels) as i32;
        let placement = Placement { left, top, width: width as i32, height: height as i32, border, row_units };
        Ok(Self::of(InputKind::Padded(Padded { plane: image.plane(), placement, channels, values: values.words() })))
    }
}

/// From one channel of the first pixel to that channel of the last.
pub(super) fn from_channel(image: AnyView<'_>, channel: usize) -> Result<Plane> {
    let (pixel, plane) = (image.pixel(), image.plane());
    if channel >= pixel.layout.channels() {
        return Err(Error::Channel(channel));
    }
    let row_bytes = plane.row_bytes.saturating_sub(pixel.bytes() - pixel.element.bytes());
    Ok(Plane { row_bytes, ..plane.translated((channel * pixel.element.bytes()) as isize, 0) })
}

impl<'a> From<AnyView<'a>> for Input<'a> {
    #[inline]
    fn from(image: AnyView<'a>) -> Self {
        Self::of(InputKind::Image(image.plane()))
    }
}

impl From<InPlace> for Input<'_> {
    #[inline]
    fn from(_: InPlace) -> Self {
        Self::of(InputKind::Output)
    }
}

impl<'a> From<AnySource<'a>> for Input<'a> {
    #[inline]
    fn from(source: AnySource<'a>) -> Self {
        match source {
            AnySource::Image(image) => image.into(),
            AnySource::InPlace => InPlace.into(),
        }
    }
}

impl InputKind {
    /// What it reads from the caller's memory.
    pub fn memory(&self) -> Option<&Plane> {
        match self {
            Self::Image(plane) | Self::Padded(Padded { plane, .. }) => Some(plane),
            Self::Constants(constants) => constants.table.as_ref(),
            Self::Output => None,
        }
    }

    /// Whether reading it in these units stays within it. An image's size is the call's to check.
    pub fn holds(&self, unit: Unit) -> bool {
        let has_room = match self {
            // The loop has room for four constants of 8 bytes.
            Self::Constants(Constants { period: 2.., .. }) if unit.bytes() > 8 => false,
            Self::Constants(Constants { table: Some(table), count, .. }) => table.row_bytes == count * unit.bytes(),
            Self::Padded(Padded { plane, placement, channels, .. }) => {
                plane.row_bytes == placement.width as usize * channels * unit.bytes()
            }
            _ => true,
        };
        has_room && self.memory().is_none_or(|plane| is_aligned(plane, unit))
    }
}

pub(super) fn is_aligned(plane: &Plane, unit: Unit) -> bool {
    (plane.data.addr() | plane.step as usize) & (unit.scalar_bytes - 1) == 0
}
