//! Least and greatest values. Twin of `extremes.cuh`.

mod search;
#[cfg(test)]
mod tests;

use bytemuck::pod_read_unaligned as read;
use oxpp_base::cuda::Divisor;
use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyView, AnyViewMut, C1, ElementType, Layout, Location, Point, Result, Scratch, Stream, Table, View, settings,
    shared_constants, shared_types, type_table,
};
use oxpp_loops::reduce::{CHANNELS, Constants, Field, Lanes, Merge, ReduceCall, Reduction, ResultRow, Totals};

use self::search::{FindPlace, first_in, first_place};
use crate::catalog;
use crate::report::one_channel;
use crate::selection::{ChannelSelection, Mask, Results};
use crate::terms::raised;

settings! {
    /// The choices of a search for extremes and their places.
    struct MinMaxPlacesSettings {
        /// The channels that have results.
        channels: ChannelSelection = ChannelSelection::All,
    }

    /// The choices of a search for extremes and their indices.
    struct MinMaxIndicesSettings {
        /// Whether magnitudes are compared and written, for `i16` and `i32`. That of the least integer saturates.
        of_magnitudes: bool = false,
    }
}

// The kernels' template arguments.
shared_constants! {
    /// Values are compared.
    PLACES_OF_VALUES = 0;
    /// Magnitudes are.
    PLACES_OF_MAGNITUDES = 1;
    /// Values are, where a mask chooses them. One kernel for both would run out of registers.
    PLACES_UNDER_MASK = 2;
}

shared_types! {
    /// Where the extremes go. Each is a row of elements, or null.
    struct RangeReport {
        /// The least values.
        least: *mut u8,
        /// The greatest.
        greatest: *mut u8,
    }

    /// Where one extreme and its place go. Any may be null.
    struct PlaceResults {
        /// A row of elements.
        values: *mut u8,
        /// A row of `i32`s.
        columns: *mut u8,
        /// Another.
        rows: *mut u8,
        /// A row of places in reading order.
        indices: *mut u8,
        /// Whether those are `i64`s, and not `i32`s.
        has_long_indices: bool,
        /// The values' type: the image's, `I32` or `F64`.
        element: ElementType,
    }

    /// What becomes of both extremes.
    struct PlacesReport {
        /// The least.
        least: PlaceResults,
        /// The greatest.
        greatest: PlaceResults,
        /// Interleaved channels, since the totals' columns count elements.
        channels: Divisor,
        /// Pixels in a row that the GPU sees.
        width: u32,
        /// The index if no pixel counts.
        no_index: i32,
    }
}

/// Where to put an extreme and its place.
#[derive(Debug)]
pub struct Extreme<'a, T> {
    /// The value.
    pub value: Results<'a, T>,
    /// The column and the row of the first pixel, in reading order, that holds it.
    pub place: Option<[Results<'a, i32>; 2]>,
}

/// An [`Extreme`] whose type is known at run time.
#[derive(Debug)]
pub struct AnyExtreme<'a> {
    /// The value, of the image's element type.
    pub value: AnyViewMut<'a>,
    /// The column and the row, as `i32`s.
    pub place: Option<[AnyViewMut<'a>; 2]>,
}

impl<'a, T: Scalar> From<Extreme<'a, T>> for AnyExtreme<'a> {
    fn from(Extreme { value, place }: Extreme<'a, T>) -> Self {
        Self { value: value.into(), place: place.map(|place| place.map(Into::into)) }
    }
}

/// Where to put an extreme and its index.
#[derive(Debug)]
pub struct Indexed<'a, T> {
    /// The value.
    pub value: Results<'a, T>,
    /// How many pixels come before the first that holds it, in reading order.
    pub index: Option<Results<'a, i64>>,
}

/// An [`Indexed`] whose type is known at run time.
#[derive(Debug)]
pub struct AnyIndexed<'a> {
    /// The value, of the image's element type, as an `f64`, or for narrower integers as an `i32`.
    pub value: AnyViewMut<'a>,
    /// The index, as an `i64` or an `i32`. One that an `i32` cannot hold becomes -1.
    pub index: Option<AnyViewMut<'a>>,
}

impl<'a, T: Scalar> From<Indexed<'a, T>> for AnyIndexed<'a> {
    fn from(Indexed { value, index }: Indexed<'a, T>) -> Self {
        Self { value: value.into(), index: index.map(Into::into) }
    }
}

/// Writes a number as one of the image's elements.
type SetElement = fn(&mut ResultRow<'_>, usize, f64);

struct RangeFinder {
    reduction: Reduction<RangeReport>,
    set: SetElement,
}

type_table! {
    /// The element types of [`min_max`].
    trait MinMax: Scalar;
    static RANGE: Table<ElementType, RangeFinder> {
        [u8, u16, i16, u32, i32, f32, f64] => RangeFinder {
            reduction: Reduction {
                kernel: catalog::ReduceRange::<T>::KERNEL,
                report: catalog::ReportRange::<T>::KERNEL,
                total_bytes: size_of::<[T; 2]>(),
                cpu: range_lanes::<T, PLACES_OF_VALUES>,
            },
            set: set_element::<T>,
        };
    }
}

/// Writes the least value of each channel of `src` to `least`, and the greatest to `greatest`. NaN is the result only
/// where there is nothing else.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut least) = (View::<f32, C1>::from_row(&[3.0, f32::NAN, -1.0])?, [0.0]);
/// statistics::min_max(src, Some(ViewMut::from_row(&mut least)?), None, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!(least, [-1.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn min_max<T: MinMax, L: Layout>(
    src: View<'_, T, L>,
    least: Option<Results<'_, T>>,
    greatest: Option<Results<'_, T>>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    min_max_any(src.into(), least.map(Into::into), greatest.map(Into::into), scratch, stream)
}

/// [`min_max`] for types that are known at run time.
pub fn min_max_any(
    src: AnyView<'_>,
    least: Option<AnyViewMut<'_>>,
    greatest: Option<AnyViewMut<'_>>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (element, call) = (src.pixel().element, ReduceCall::new([src; 2], None, None)?);
    let RangeFinder { reduction, set } = RANGE.get(element)?;
    let (mut least, mut greatest) = (call.results(least, element)?, call.results(greatest, element)?);
    let report = RangeReport { least: least.address(), greatest: greatest.address() };
    let on_cpu = &mut || {
        let totals = call.all_totals(reduction.cpu, &Constants::default());
        for (index, [low, high, ..]) in totals[call.channels()].iter().enumerate() {
            let (low, high) = if low.real <= high.real { (low.real, high.real) } else { (f64::NAN, f64::NAN) };
            set(&mut least, index, low);
            set(&mut greatest, index, high);
        }
    };
    // SAFETY: the table pairs this element's kernels with their total, and the report has the call's own rows.
    unsafe { call.run(reduction, report, scratch, stream, on_cpu) }
}

struct PlaceFinder {
    reduction: Reduction<PlacesReport>,
    set: SetElement,
    find: FindPlace,
}

macro_rules! place_finder {
    ($type:ty, $of:ident) => {
        place_finder!($type, $of, $of)
    };
    ($type:ty, $of:ident, $kernel:ident) => {
        PlaceFinder {
            reduction: Reduction {
                kernel: catalog::ReducePlaces::<$type, $kernel>::KERNEL,
                report: catalog::ReportPlaces::<$type>::KERNEL,
                total_bytes: size_of::<[($type, u32, u32); 2]>(),
                cpu: range_lanes::<$type, $of>,
            },
            set: set_element::<$type>,
            find: first_in::<$type, $of>,
        }
    };
}

type_table! {
    /// The element types of [`min_max_places`] and [`min_max_indices`].
    trait MinMaxPlaces: Scalar;
    static PLACES: Table<ElementType, [PlaceFinder; 2]> {
        [u8, i8, u16, i16, u32, i32, f32, f64] =>
            [place_finder!(T, PLACES_OF_VALUES), place_finder!(T, PLACES_OF_VALUES, PLACES_UNDER_MASK)];
    }
}

static MAGNITUDES: Table<ElementType, PlaceFinder> = Table(&[
    (ElementType::I16, place_finder!(i16, PLACES_OF_MAGNITUDES)),
    (ElementType::I32, place_finder!(i32, PLACES_OF_MAGNITUDES)),
]);

/// Writes the least of the values of `src` that `mask` chooses, and its place, to `least`, and likewise the greatest.
/// NaN is passed over, and with nothing else all results are 0.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let src = View::<u8, C1>::from_slice(&[1, 2, 9, 9], Size::new(2, 2))?;
/// let (mut value, mut x, mut y) = ([0], [0], [0]);
/// let place = Some([ViewMut::from_row(&mut x)?, ViewMut::from_row(&mut y)?]);
/// let greatest = Some(statistics::Extreme { value: ViewMut::from_row(&mut value)?, place });
/// statistics::min_max_places(src, None, None, greatest, Default::default(), Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!((value, x, y), ([9], [0], [1]));
/// # Ok::<(), Error>(())
/// ```
pub fn min_max_places<T: MinMaxPlaces, L: Layout>(
    src: View<'_, T, L>,
    mask: Mask<'_>,
    least: Option<Extreme<'_, T>>,
    greatest: Option<Extreme<'_, T>>,
    settings: MinMaxPlacesSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (least, greatest) = (least.map(Into::into), greatest.map(Into::into));
    min_max_places_any(src.into(), mask.map(Into::into), least, greatest, settings, scratch, stream)
}

/// [`min_max_places`] for types that are known at run time.
pub fn min_max_places_any<'a>(
    src: AnyView<'_>,
    mask: Option<AnyView<'_>>,
    least: Option<AnyExtreme<'a>>,
    greatest: Option<AnyExtreme<'a>>,
    settings: MinMaxPlacesSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (element, call) = (src.pixel().element, ReduceCall::new([src; 2], mask, settings.channels.index())?);
    let finder = &PLACES.get(element)?[usize::from(call.walk().is_masked())];
    let rows = |extreme: Option<AnyExtreme<'a>>| {
        let (values, place) = extreme.map(|extreme| (extreme.value, extreme.place)).unzip();
        let (columns, rows) = place.flatten().map(|[columns, rows]| (columns, rows)).unzip();
        let (columns, rows) = (call.results(columns, ElementType::I32)?, call.results(rows, ElementType::I32)?);
        Ok(PlaceRows { values: call.results(values, element)?, element, columns, rows, ..PlaceRows::NONE })
    };
    find_places(&call, finder, &mut [rows(least)?, rows(greatest)?], 0, scratch, stream)
}

/// Writes the least value of `src` and its index to `least`, and likewise the greatest. NaN is passed over, and with
/// nothing else all results are 0.
///
/// # Errors
/// [`UnsupportedType`](oxpp_base::Error::UnsupportedType) for the magnitudes of other types than `i16` and `i32`, and
/// [those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mut value, mut index) = (View::<i16, C1>::from_row(&[3, -9, 9])?, [0], [0]);
/// let (value_row, index_row) = (ViewMut::from_row(&mut value)?, ViewMut::from_row(&mut index)?);
/// let greatest = Some(statistics::Indexed { value: value_row, index: Some(index_row) });
/// let settings = statistics::MinMaxIndicesSettings { of_magnitudes: true };
/// statistics::min_max_indices(src, None, greatest, settings, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!((value, index), ([9], [1]));
/// # Ok::<(), Error>(())
/// ```
pub fn min_max_indices<T: MinMaxPlaces>(
    src: View<'_, T, C1>,
    least: Option<Indexed<'_, T>>,
    greatest: Option<Indexed<'_, T>>,
    settings: MinMaxIndicesSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    min_max_indices_any(src.into(), least.map(Into::into), greatest.map(Into::into), settings, scratch, stream)
}

/// [`min_max_indices`] for types that are known at run time.
pub fn min_max_indices_any<'a>(
    src: AnyView<'_>,
    least: Option<AnyIndexed<'a>>,
    greatest: Option<AnyIndexed<'a>>,
    settings: MinMaxIndicesSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (element, call) = (src.pixel().element, ReduceCall::new([one_channel(src)?; 2], None, None)?);
    let finder = if settings.of_magnitudes { MAGNITUDES.get(element)? } else { &PLACES.get(element)?[0] };
    find_indices(&call, finder, [least, greatest], 0, scratch, stream)
}

/// Writes the least of the values of `src` that `mask` chooses, and its index, to `least`, and likewise the greatest. NaN
/// is passed over, and with nothing else the values are 0 and the indices -1.
///
/// # Errors
/// [Those of all reductions](crate#errors).
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (src, mask) = (View::<u8, C1>::from_row(&[1, 9, 4])?, View::from_row(&[0, 1, 1])?);
/// let (mut value, mut index) = ([0], [0]);
/// let least = statistics::Indexed { value: ViewMut::from_row(&mut value)?, index: Some(ViewMut::from_row(&mut index)?) };
/// statistics::min_max_indices_masked(src, Some(mask), Some(least), None, Scratch::NONE, Stream::DEFAULT)?;
/// assert_eq!((value, index), ([4], [2]));
/// # Ok::<(), Error>(())
/// ```
pub fn min_max_indices_masked<T: MinMaxPlaces>(
    src: View<'_, T, C1>,
    mask: Mask<'_>,
    least: Option<Indexed<'_, T>>,
    greatest: Option<Indexed<'_, T>>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (least, greatest) = (least.map(Into::into), greatest.map(Into::into));
    min_max_indices_masked_any(src.into(), mask.map(Into::into), least, greatest, scratch, stream)
}

/// [`min_max_indices_masked`] for types that are known at run time.
pub fn min_max_indices_masked_any<'a>(
    src: AnyView<'_>,
    mask: Option<AnyView<'_>>,
    least: Option<AnyIndexed<'a>>,
    greatest: Option<AnyIndexed<'a>>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let call = ReduceCall::new([one_channel(src)?; 2], mask, None)?;
    let finder = &PLACES.get(src.pixel().element)?[usize::from(mask.is_some())];
    find_indices(&call, finder, [least, greatest], -1, scratch, stream)
}

fn find_indices(
    call: &ReduceCall<'_>,
    finder: &PlaceFinder,
    wanted: [Option<AnyIndexed<'_>>; 2],
    no_index: i32,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (element, mut extremes) = (call.walk().source(0).pixel().element, [PlaceRows::NONE; 2]);
    for (rows, extreme) in extremes.iter_mut().zip(wanted) {
        let Some(AnyIndexed { value, index }) = extreme else { continue };
        rows.has_long_indices = index.as_ref().is_none_or(|index| index.pixel().element != ElementType::I32);
        rows.indices = call.results(index, if rows.has_long_indices { ElementType::I64 } else { ElementType::I32 })?;
        rows.element = match value.pixel().element {
            ElementType::F64 => ElementType::F64,
            ElementType::I32 if element.bytes() < 4 => ElementType::I32,
            _ => element,
        };
        rows.values = call.results(Some(value), rows.element)?;
    }
    find_places(call, finder, &mut extremes, no_index, scratch, stream)
}

/// The checked rows of one extreme.
struct PlaceRows<'a> {
    values: ResultRow<'a>,
    columns: ResultRow<'a>,
    rows: ResultRow<'a>,
    indices: ResultRow<'a>,
    has_long_indices: bool,
    element: ElementType,
}

impl PlaceRows<'_> {
    const NONE: Self = Self {
        values: ResultRow::NONE,
        columns: ResultRow::NONE,
        rows: ResultRow::NONE,
        indices: ResultRow::NONE,
        has_long_indices: false,
        element: ElementType::F64,
    };

    fn addresses(&self) -> PlaceResults {
        let [values, columns, rows, indices] =
            [&self.values, &self.columns, &self.rows, &self.indices].map(ResultRow::address);
        PlaceResults { values, columns, rows, indices, has_long_indices: self.has_long_indices, element: self.element }
    }
}

/// `extremes` are the least and the greatest, like the fold's fields.
fn find_places(
    call: &ReduceCall<'_>,
    finder: &PlaceFinder,
    extremes: &mut [PlaceRows<'_>; 2],
    no_index: i32,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (walk, mut report) = (call.walk(), PlacesReport::default());
    if walk.location() == Location::Device {
        let ([least, greatest], channels) = (extremes.each_ref().map(PlaceRows::addresses), walk.channels());
        let width = (walk.gpu_rows().0 / channels) as u32;
        report = PlacesReport { least, greatest, channels: Divisor::new(channels as u32), width, no_index };
    }
    let on_cpu = &mut || {
        let totals = call.all_totals(finder.reduction.cpu, &Constants::default());
        // All is read before anything is written, since a result may lie within the image.
        let mut places = [[Point::default(); 2]; CHANNELS];
        for channel in call.channels().filter(|&channel| totals[channel][0].real <= totals[channel][1].real) {
            for (field, rows) in extremes.iter().enumerate() {
                if rows.columns.is_wanted() || rows.indices.is_wanted() {
                    places[channel][field] =
                        first_place(walk, channel, &totals[channel][field], finder.find).unwrap_or_default();
                }
            }
        }
        for (index, channel) in call.channels().enumerate() {
            let [low, high, ..] = &totals[channel];
            for ((extreme, rows), place) in [low, high].into_iter().zip(&mut *extremes).zip(places[channel]) {
                let set = match rows.element {
                    ElementType::F64 => set_element::<f64>,
                    ElementType::I32 => set_element::<i32>,
                    _ => finder.set,
                };
                let is_found = low.real <= high.real;
                set(&mut rows.values, index, if is_found { extreme.real } else { 0.0 });
                rows.columns.set(index, place.x as i32);
                rows.rows.set(index, place.y as i32);
                match if is_found { (place.y * walk.size().width + place.x) as i64 } else { no_index.into() } {
                    at if rows.has_long_indices => rows.indices.set(index, at),
                    at => rows.indices.set(index, i32::try_from(at).unwrap_or(-1)),
                }
            }
        }
    };
    // SAFETY: the table pairs this element's kernels with their total, and the report has the call's own rows.
    unsafe { call.run(&finder.reduction, report, scratch, stream, on_cpu) }
}

/// Adding zero makes both of a float's zeros one, whichever was met first.
fn set_element<T: Scalar>(row: &mut ResultRow<'_>, index: usize, value: f64) {
    row.set(index, (value + 0.0).cast::<T>());
}

#[inline(always)]
fn compared<T: Scalar, const OF: u32>(element: T) -> T {
    let bytes = bytemuck::bytes_of(&element);
    match (OF, T::TYPE) {
        (PLACES_OF_MAGNITUDES, ElementType::I16) => read(&read::<i16>(bytes).max(-i16::MAX).abs().to_ne_bytes()),
        (PLACES_OF_MAGNITUDES, ElementType::I32) => read(&read::<i32>(bytes).max(-i32::MAX).abs().to_ne_bytes()),
        _ => element,
    }
}

fn range_lanes<T: Scalar + Field, const OF: u32>(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [Merge::Least, Merge::Greatest],
        #[inline(always)]
        |[least, greatest]: [T; 2], a: T, _: T| {
            let a = compared::<T, OF>(a);
            [if a < least { a } else { least }, raised(greatest, a)]
        },
    )
}
