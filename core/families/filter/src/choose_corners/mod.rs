//! Lists the strongest peaks of a corner response.

mod cpu;
mod gpu;
mod params;
#[cfg(test)]
mod tests;

use oxpp_base::cuda::Divisor;
use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyView, AnyViewMut, C1, C2, ElementType, Error, LayoutType, Location, PixelType, Plane, Result, Size, Stream,
    Table, View, ViewMut, common_location, require, settings, type_table,
};

pub use self::params::*;
use crate::catalog;

settings! {
    /// Which of a pixel's eight neighbours keep it from being a corner.
    enum Suppression {
        /// Stronger ones.
        Stronger,
        /// Those that are at least as strong.
        AsStrong,
        /// None.
        Off,
    }

    /// The settings of the choice of corners.
    struct ChooseCornersSettings {
        /// A corner's response is above this, which is at least 0.
        threshold: f32 = 0.0,
        /// It is also above this share of the whole image's greatest response. That is at least 0.
        quality: f32 = 0.01,
        /// Which neighbours rule a pixel out.
        suppression: Suppression = Suppression::Stronger,
        /// The rows and columns along each edge that are excluded.
        margin: u32 = 0,
        /// Whether pixels that the mask or the margin excludes still rule their neighbours out.
        excluded_suppress: bool = true,
        /// A candidate is passed over if it is nearer than this to a corner that is already chosen. It is at least 0.
        min_distance: f64 = 0.0,
    }
}

/// Where [`choose_corners`] puts them. Each is one row.
#[derive(Debug)]
pub struct Corners<'a> {
    /// Each one's column and row. Its width is the most that are chosen.
    pub points: ViewMut<'a, f32, C2>,
    /// Each one's response. It is at least as wide.
    pub strengths: Option<ViewMut<'a, f32, C1>>,
    /// Its first element gets their number.
    pub count: ViewMut<'a, i32, C1>,
}

/// [`Corners`] whose types are known at run time.
#[derive(Debug)]
#[allow(missing_docs, reason = "they are as in the typed struct")]
pub struct AnyCorners<'a> {
    pub points: AnyViewMut<'a>,
    pub strengths: Option<AnyViewMut<'a>>,
    pub count: AnyViewMut<'a>,
}

struct Halves {
    gpu: gpu::Kernels,
    cpu: unsafe fn(&Call),
}

type_table! {
    /// The element types of [`choose_corners`].
    trait ChooseCorners: Scalar;
    static CHOICES: Table<ElementType, Halves> {
        [u8, f32] => Halves {
            gpu: gpu::Kernels {
                survey: catalog::SurveyResponse::<T>::KERNEL,
                gather: catalog::GatherCandidates::<T>::KERNEL,
            },
            cpu: cpu::choose::<T>,
        };
    }
}

/// Its planes have the types and sizes that the terms give, and one location. The outputs are apart from each other,
/// and are written only once the inputs have been read.
struct Call {
    src: Plane,
    mask: Option<Plane>,
    size: Size,
    points: Plane,
    strengths: Option<Plane>,
    count: Plane,
    terms: ChoiceTerms,
}

/// Lists the peaks of `response` where `mask` is not zero, strongest first, and of equals the last in raster order
/// first. `response` comes from [`corner_response`](crate::corner_response) or [`fast_score`](crate::fast_score), for
/// example. NaN counts as 0. Elements beyond the count keep their values.
///
/// It allocates. The GPU takes 16 bytes for each pixel that could be a candidate, and the call does not wait for it.
///
/// # Errors
/// [`Setting`](Error::Setting) if one is outside the range that its field gives, or if outputs share bytes.
/// [`Empty`](Error::Empty) for an empty response, and [`TooLarge`](Error::TooLarge) for one of 2^31 pixels or more.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (response, mut points, mut count) = (View::<u8, C1>::from_row(&[5, 0, 7, 9, 0])?, [0.0; 6], [0]);
/// let (to, counted) = (ViewMut::from_row(&mut points)?, ViewMut::from_row(&mut count)?);
/// let corners = ops::Corners { points: to, strengths: None, count: counted };
/// ops::choose_corners(response, None, corners, Default::default(), Stream::DEFAULT)?;
/// assert_eq!((count, &points[..4]), ([2], &[3.0, 0.0, 0.0, 0.0][..]));
/// # Ok::<(), Error>(())
/// ```
pub fn choose_corners<T: ChooseCorners>(
    response: View<'_, T, C1>,
    mask: Option<View<'_, u8, C1>>,
    Corners { points, strengths, count }: Corners<'_>,
    settings: ChooseCornersSettings,
    stream: Stream,
) -> Result<()> {
    let corners = AnyCorners { points: points.into(), strengths: strengths.map(Into::into), count: count.into() };
    choose_corners_any(response.into(), mask.map(Into::into), corners, settings, stream)
}

/// [`choose_corners`] for types that are known at run time.
pub fn choose_corners_any(
    response: AnyView<'_>,
    mask: Option<AnyView<'_>>,
    AnyCorners { points, strengths, count }: AnyCorners<'_>,
    settings: ChooseCornersSettings,
    stream: Stream,
) -> Result<()> {
    let (halves, size, capacity) = (CHOICES.get(response.pixel().element)?, response.size(), points.size().width);
    if let Some(mask) = mask.filter(|mask| mask.size() != size) {
        return Err(Error::SizeMismatch(size, mask.size()));
    }
    let row = |view: AnyViewMut<'_>, pixel, length| Ok(view.of_type(pixel)?.leading(length)?.plane());
    let call = Call {
        src: response.of_type(response.pixel().with_layout(LayoutType::C1))?.plane(),
        mask: mask.map(|mask| mask.of_type(PixelType::of::<u8, C1>())).transpose()?.map(|mask| mask.plane()),
        size,
        points: row(points, PixelType::of::<f32, C2>(), capacity)?,
        strengths: strengths.map(|view| row(view, PixelType::of::<f32, C1>(), capacity)).transpose()?,
        count: row(count, PixelType::of::<i32, C1>(), 1)?,
        terms: ChoiceTerms::new(settings, size, capacity)?,
    };
    let meets = |plane: &Plane| plane.shares_bytes_with(&call.count) || plane.shares_bytes_with(&call.points);
    let are_apart = !call.points.shares_bytes_with(&call.count) && !call.strengths.as_ref().is_some_and(meets);
    require(are_apart, "the points, the strengths and the count", "apart")?;
    let others = [Some(call.src), call.mask, Some(call.points), call.strengths];
    let location = common_location(call.count.location, others.into_iter().flatten().map(|plane| plane.location))?;
    // SAFETY: the call is as its type says, and each half is for its location and its element.
    unsafe {
        match location {
            Location::Host => oxpp_base::cpu::run(stream, || (halves.cpu)(&call)),
            Location::Device => halves.gpu.choose(&call, stream),
        }
    }
}

impl ChoiceTerms {
    fn new(settings: ChooseCornersSettings, Size { width, height }: Size, capacity: usize) -> Result<Self> {
        let ChooseCornersSettings { threshold, quality, suppression, margin, excluded_suppress, min_distance } =
            settings;
        require(threshold >= 0.0 && quality >= 0.0, "the threshold and the quality", "at least 0")?;
        require(min_distance >= 0.0, "the least distance", "at least 0")?;
        if width == 0 || height == 0 {
            return Err(Error::Empty);
        }
        let cell = (min_distance.ceil() as usize).clamp(1, width.max(height));
        let (across, down) = (width.div_ceil(cell) + 2, height.div_ceil(cell) + 2);
        let cells = if min_distance > 1.0 { across * down } else { 0 };
        if (width * height).max(cells) > Plane::LIMIT || width.max(height) > Plane::LIMIT / 2 {
            return Err(Error::TooLarge);
        }
        Ok(Self {
            width: Divisor::new(width as u32),
            height: height as i32,
            threshold,
            quality,
            suppression,
            margin: margin.min(height as u32) as i32,
            excluded_suppress,
            least_square: (min_distance * min_distance).ceil() as u64,
            cell: Divisor::new(cell as u32),
            cells_across: across as u32,
            cells: cells as u32,
            capacity: capacity as u32,
        })
    }
}
