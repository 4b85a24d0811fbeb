//! Sparse optical flow, by Lucas and Kanade's method on pyramids.

mod cpu;
mod params;
#[cfg(test)]
mod tests;

use std::ptr;

use oxpp_base::cuda::{DevicePlane, Divisor, Launcher};
use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyView, AnyViewMut, C1, C2, ElementType, Error, Layout, Location, PixelType, Plane, Result, Size, Stream, Table,
    Temporaries, View, ViewMut, common_location, require, settings, type_table, write_apart,
};

pub use self::params::*;
use crate::catalog;

/// The most memory that the GPU takes for windows beyond its shared memory, unless one point needs more.
const ARRAYS_BYTES: usize = 64 << 20;

settings! {
    /// The settings of the tracker.
    struct TrackPointsSettings {
        /// The window around each point, with sides from 1 to 4096. An even side reaches further right or down.
        window: Size = Size::new(21, 21),
        /// The most steps on each level.
        iterations: u32 = 30,
        /// A level ends after a step that is shorter than this along both axes. It is not NaN.
        least_step: f32 = 0.01,
        /// A level is passed over if the summed products of the window's gradients, in levels for each pixel, have a
        /// determinant below this. It is not NaN.
        least_determinant: f32 = 0.0,
        /// Multiplies the errors. It is not NaN.
        error_scale: f32 = 1.0,
    }
}

/// Where [`track_points`] puts its results. Each is one row, with an entry for each point.
#[derive(Debug)]
pub struct Tracks<'a> {
    /// Its column and row in the next image, or the last estimate if it is lost.
    pub places: ViewMut<'a, f32, C2>,
    /// 1, or 0 if it is lost.
    pub found: ViewMut<'a, u8, C1>,
    /// The mean magnitude of the differences between its two windows, or 0 if it is lost.
    pub errors: Option<ViewMut<'a, f32, C1>>,
}

/// [`Tracks`] whose types are known at run time.
#[derive(Debug)]
#[allow(missing_docs, reason = "they are as in the typed struct")]
pub struct AnyTracks<'a> {
    pub places: AnyViewMut<'a>,
    pub found: AnyViewMut<'a>,
    pub errors: Option<AnyViewMut<'a>>,
}

type_table! {
    /// The element types of [`track_points`].
    trait TrackPoints: Scalar;
    static FETCHERS: Table<ElementType, cpu::Fetch> {
        [u8, u16, i32, f32] => cpu::fetch::<T>;
    }
}

/// Its rows have their types, an entry for each point and the images' location. An output shares no bytes with another,
/// or with an input but for the same points in place.
#[derive(Clone, Copy)]
struct Call<'a> {
    pyramids: [&'a [AnyView<'a>]; 2],
    count: usize,
    points: Plane,
    guesses: Plane,
    places: Plane,
    found: Plane,
    errors: Option<Plane>,
    terms: TrackerTerms,
}

/// Finds in `next` each of the `points` of `previous`, starting from its guess or else from its own place.
///
/// Both are pyramids, whose first level is the whole image. Pixel `i` of a level lies at pixel `2 * i` of the one before,
/// as [`pyramid_layer`](crate::pyramid_layer) has it. Samples are linear, gradients are Scharr's, and the border is
/// replicated. A point is lost if it is outside the image, or if on the first level its window has too little texture, or
/// it moves past the top or left edge, or its window past the other two.
///
/// # Errors
/// [`Setting`](Error::Setting) if one is outside the range that its field gives, if the pyramids do not both have from 1
/// to 30 levels, or if outputs share bytes. [`SizeMismatch`](Error::SizeMismatch) if a level has two sizes.
/// [`TooFewValues`](Error::TooFewValues) if a row is shorter than that of the points.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let bowl = |centre: i32| Vec::from_iter((0..1600).map(|i| ((i % 40 - centre).pow(2) + (i / 40 - 20).pow(2)) as f32));
/// let (before, after, size) = (bowl(20), bowl(22), Size::new(40, 40));
/// let (before, after) = (View::<f32, C1>::from_slice(&before, size)?, View::from_slice(&after, size)?);
/// let (mut place, mut found) = ([0.0; 2], [0]);
/// let tracks = ops::Tracks { places: ViewMut::from_row(&mut place)?, found: ViewMut::from_row(&mut found)?, errors: None };
/// ops::track_points(&[before], &[after], View::from_row(&[20.0, 20.0])?, None, tracks, Default::default(), Stream::DEFAULT)?;
/// assert_eq!((place.map(f32::round), found), ([22.0, 20.0], [1]));
/// # Ok::<(), Error>(())
/// ```
pub fn track_points<T: TrackPoints, L: Layout>(
    previous: &[View<'_, T, L>],
    next: &[View<'_, T, L>],
    points: View<'_, f32, C2>,
    guesses: Option<View<'_, f32, C2>>,
    Tracks { places, found, errors }: Tracks<'_>,
    settings: TrackPointsSettings,
    stream: Stream,
) -> Result<()> {
    check_levels(previous.len(), next.len())?;
    let previous: Vec<AnyView<'_>> = previous.iter().map(|&level| level.into()).collect();
    let next: Vec<AnyView<'_>> = next.iter().map(|&level| level.into()).collect();
    let tracks = AnyTracks { places: places.into(), found: found.into(), errors: errors.map(Into::into) };
    track_points_any(&previous, &next, points.into(), guesses.map(Into::into), tracks, settings, stream)
}

fn check_levels(previous: usize, next: usize) -> Result<()> {
    let holds = previous == next && (1..=MAX_TRACKED_LEVELS as usize).contains(&next);
    require(holds, "the pyramids' levels", "as many in each, from 1 to 30")
}

/// [`track_points`] for types that are known at run time.
pub fn track_points_any(
    previous: &[AnyView<'_>],
    next: &[AnyView<'_>],
    points: AnyView<'_>,
    guesses: Option<AnyView<'_>>,
    AnyTracks { places, found, errors }: AnyTracks<'_>,
    settings: TrackPointsSettings,
    stream: Stream,
) -> Result<()> {
    check_levels(previous.len(), next.len())?;
    let (pixel, count) = (previous[0].pixel(), if points.size().is_empty() { 0 } else { points.size().width });
    let (fetch, terms) = (*FETCHERS.get(pixel.element)?, TrackerTerms::new(settings, pixel)?);
    for (before, after) in previous.iter().zip(next) {
        match (before.of_type(pixel)?.size(), after.of_type(pixel)?.size()) {
            (size, other) if size != other => return Err(Error::SizeMismatch(size, other)),
            (size, _) if size.is_empty() => return Err(Error::Empty),
            (size, _) if size.width.max(size.height) > Plane::LIMIT / 2 => return Err(Error::TooLarge),
            _ => {}
        }
    }
    if count == 0 {
        return Ok(());
    }
    let row = |view: AnyView<'_>, pixel| Ok(view.of_type(pixel)?.leading(count)?.plane());
    let (pair, single) = (PixelType::of::<f32, C2>(), PixelType::of::<f32, C1>());
    let (points, guesses) = (row(points, pair)?, row(guesses.unwrap_or(points), pair)?);
    let (places, found) = (row(places.as_view(), pair)?, row(found.as_view(), PixelType::of::<u8, C1>())?);
    let errors = errors.map(|errors| row(errors.as_view(), single)).transpose()?;
    let meets = |plane: Plane| plane.shares_bytes_with(&places) || plane.shares_bytes_with(&found);
    require(!places.shares_bytes_with(&found) && !errors.is_some_and(meets), "the places, flags and errors", "apart")?;

    let images = || previous.iter().chain(next).map(AnyView::plane);
    let location = common_location(
        places.location,
        images().chain([points, guesses, found]).chain(errors).map(|plane| plane.location),
    )?;
    // A point is read before its own place is written, so those may be one.
    let mut inputs = [None; 2 * MAX_TRACKED_LEVELS as usize + 2];
    let planes = images().chain([points, guesses].into_iter().filter(|plane| plane.data != places.data));
    inputs.iter_mut().zip(planes).for_each(|(input, plane)| *input = Some(plane));
    // SAFETY: the outputs come from mutable views, and with what stands for them the call is as its type says.
    unsafe {
        write_apart([Some(places), Some(found), errors], &inputs, false, stream, &mut |[to, flags, errors]| {
            let (places, found) = (to.unwrap_or(places), flags.unwrap_or(found));
            let call = Call { pyramids: [previous, next], count, points, guesses, places, found, errors, terms };
            match location {
                Location::Host => oxpp_base::cpu::run(stream, || cpu::track(&call, fetch)),
                Location::Device => on_gpu(&call, stream),
            }
        })
    }
}

impl TrackerTerms {
    fn new(settings: TrackPointsSettings, pixel: PixelType) -> Result<Self> {
        let TrackPointsSettings {
            window: Size { width, height },
            iterations,
            least_step,
            least_determinant,
            error_scale,
        } = settings;
        if pixel.layout.keeps_alpha() {
            return Err(Error::unsupported(&pixel.layout));
        }
        require((1..=4096).contains(&width) && (1..=4096).contains(&height), "the window's sides", "from 1 to 4096")?;
        let are_numbers = ![least_step, least_determinant, error_scale].iter().any(|value| value.is_nan());
        require(are_numbers, "the least step, the least determinant and the errors' scale", "numbers")?;
        let channels = pixel.layout.channels();
        let pitch = (width + 3) * channels;
        Ok(Self {
            window: [width as i32, height as i32],
            channels: Divisor::new(channels as u32),
            pitch: Divisor::new(pitch as u32),
            cells: ((height - 1) * pitch + width * channels) as u32,
            array: ((height + 3) * pitch) as u32,
            iterations,
            least_step,
            least_determinant,
            error_scale: error_scale / (width * height * channels) as f32,
        })
    }
}

/// # Safety
/// The call must be in the GPU's memory.
unsafe fn on_gpu(call: &Call<'_>, stream: Stream) -> Result<()> {
    let (launcher, mut temporaries) = (Launcher::new(stream, call.places.data)?, Temporaries::new(stream));
    let ([previous, next], terms) = (call.pyramids, call.terms);
    let (kernel, blocks, arrays) = match terms.array {
        ..=FEW_CELLS => (catalog::TrackPoints::<FEW_CELLS>::KERNEL, call.count, ptr::null_mut()),
        cells if cells <= MANY_CELLS => (catalog::TrackPoints::<MANY_CELLS>::KERNEL, call.count, ptr::null_mut()),
        cells => {
            let bytes = 4 * cells as usize * size_of::<f32>();
            let blocks = (ARRAYS_BYTES / bytes).clamp(1, call.count);
            (catalog::TrackPoints::<0>::KERNEL, blocks, temporaries.bytes(blocks * bytes, &call.places)?)
        }
    };
    let element = previous[0].pixel().element;
    let mut params = TrackerParams {
        points: call.points.data,
        guesses: call.guesses.data,
        places: call.places.data,
        found: call.found.data,
        errors: call.errors.map_or(ptr::null_mut(), |plane| plane.data),
        arrays,
        count: call.count as u32,
        element,
        terms,
        level_count: previous.len() as i32,
        ..Default::default()
    };
    for (level, (before, after)) in params.levels.iter_mut().zip(previous.iter().zip(next)) {
        level.images = [before.plane(), after.plane()].map(|plane| DevicePlane::new(&plane, element.bytes()));
        level.size = [before.size().width as i32, before.size().height as i32];
    }
    // SAFETY: the kernel clamps what it reads to the images, and has room for the arrays and for each point's results.
    unsafe { launcher.launch(kernel, blocks, TRACKER_THREADS, &params) }
}
