//! Least and greatest values. Twin of `extremes.cuh`.

mod search;
#[cfg(test)]
mod tests;

use oxpp_base::cuda::Divisor;
use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyView, AnyViewMut, ElementType, Layout, Result, Scratch, Stream, Table, View, settings, shared_types, type_table,
};
use oxpp_loops::reduce::{CHANNELS, Field, Lanes, Merge, ReduceCall, Reduction, ResultRow, Totals};

use self::search::{FindPlace, Search, first_place};
use crate::catalog;
use crate::selection::{ChannelSelection, Mask, Results};
use crate::terms::raised;

settings! {
    /// The choices of a search for extremes and their places.
    struct MinMaxPlacesSettings {
        /// The channels that have results.
        channels: ChannelSelection = ChannelSelection::All,
    }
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
    }

    /// What becomes of both extremes.
    struct PlacesReport {
        /// The least.
        least: PlaceResults,
        /// The greatest.
        greatest: PlaceResults,
        /// Interleaved channels, since the totals' columns count elements.
        channels: Divisor,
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

/// Writes numbers as the image's elements.
type FillElements = fn(&mut ResultRow<'_>, &mut dyn Iterator<Item = f64>);

struct RangeFinder {
    reduction: Reduction<RangeReport>,
    fill: FillElements,
}

type_table! {
    /// The element types of [`min_max`].
    trait MinMax: Scalar;
    static RANGE: Table<ElementType, RangeFinder> {
        [u8, u16, i16, f32] => RangeFinder {
            reduction: Reduction {
                kernel: catalog::ReduceRange::<T>::KERNEL,
                report: catalog::ReportRange::<T>::KERNEL,
                total_bytes: size_of::<[T; 2]>(),
                cpu: range_lanes::<T>,
            },
            fill: fill_elements::<T>,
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
    let RangeFinder { reduction, fill } = RANGE.get(element)?;
    let (mut least, mut greatest) = (call.results(least, element)?, call.results(greatest, element)?);
    let report = RangeReport { least: least.address(), greatest: greatest.address() };
    let on_cpu = &mut || {
        let ranges = call
            .totals(reduction.cpu)
            .map(|[low, high, ..]| if low.real <= high.real { (low.real, high.real) } else { (f64::NAN, f64::NAN) });
        fill(&mut least, &mut ranges.clone().map(|(low, _)| low));
        fill(&mut greatest, &mut ranges.map(|(_, high)| high));
    };
    // SAFETY: the table pairs this element's kernels with their total, and the report has the call's own rows.
    unsafe { call.run(reduction, report, scratch, stream, on_cpu) }
}

struct PlaceFinder {
    reduction: Reduction<PlacesReport>,
    fill: FillElements,
    find: FindPlace,
}

type_table! {
    /// The element types of [`min_max_places`].
    trait MinMaxPlaces: Scalar;
    static PLACES: Table<ElementType, PlaceFinder> {
        [u8, i8, u16, i16, f32] => PlaceFinder {
            reduction: Reduction {
                kernel: catalog::ReducePlaces::<T>::KERNEL,
                report: catalog::ReportPlaces::<T>::KERNEL,
                total_bytes: size_of::<[(f32, u32, u32); 2]>(),
                cpu: range_lanes::<T>,
            },
            fill: fill_elements::<T>,
            find: first_place::<T>,
        };
    }
}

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
pub fn min_max_places_any(
    src: AnyView<'_>,
    mask: Option<AnyView<'_>>,
    least: Option<AnyExtreme<'_>>,
    greatest: Option<AnyExtreme<'_>>,
    settings: MinMaxPlacesSettings,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let (element, call) = (src.pixel().element, ReduceCall::new([src; 2], mask, settings.channels.index())?);
    let finder = PLACES.get(element)?;
    let mut rows = [PlaceRows::new(&call, least, element)?, PlaceRows::new(&call, greatest, element)?];
    let [least, greatest] = rows.each_ref().map(PlaceRows::addresses);
    let report = PlacesReport { least, greatest, channels: Divisor::new(call.walk().channels() as u32) };
    // SAFETY: the table pairs this element's kernels with their total, and the report has the call's own rows.
    unsafe { call.run(&finder.reduction, report, scratch, stream, &mut || places_on_cpu(&call, finder, &mut rows)) }
}

/// The checked rows of one extreme.
struct PlaceRows<'a> {
    values: ResultRow<'a>,
    columns: ResultRow<'a>,
    rows: ResultRow<'a>,
}

impl<'a> PlaceRows<'a> {
    fn new(call: &ReduceCall<'_>, extreme: Option<AnyExtreme<'a>>, element: ElementType) -> Result<Self> {
        let (values, place) = extreme.map(|extreme| (extreme.value, extreme.place)).unzip();
        let (columns, rows) = place.flatten().map(|[columns, rows]| (columns, rows)).unzip();
        Ok(Self {
            values: call.results(values, element)?,
            columns: call.results(columns, ElementType::I32)?,
            rows: call.results(rows, ElementType::I32)?,
        })
    }

    fn addresses(&self) -> PlaceResults {
        PlaceResults { values: self.values.address(), columns: self.columns.address(), rows: self.rows.address() }
    }
}

/// `extremes` are the least and the greatest, like the fold's fields.
fn places_on_cpu(call: &ReduceCall<'_>, finder: &PlaceFinder, extremes: &mut [PlaceRows<'_>; 2]) {
    let searches: [[Search; CHANNELS]; 2] = Default::default();
    let wanted = extremes.each_ref().map(|extreme| extreme.values.is_wanted());
    let totals = call.totals_with(finder.reduction.cpu, &Default::default(), &|tile, totals| {
        for (field, sign) in [(0, -1.0), (1, 1.0)].into_iter().filter(|(field, _)| wanted[*field]) {
            for channel in call.channels() {
                let value = totals[channel][field].real;
                searches[field][channel].consider(call.walk(), tile, channel, value, sign, finder.find);
            }
        }
    });
    for (field, PlaceRows { values, columns, rows }) in extremes.iter_mut().enumerate() {
        let places = searches[field][call.channels()].iter().map(Search::place);
        let mut found =
            places.clone().zip(totals.clone()).map(|(place, totals)| place.map_or(0.0, |_| totals[field].real));
        (finder.fill)(values, &mut found);
        columns.fill(places.clone().map(|place| place.unwrap_or_default().x as i32));
        rows.fill(places.map(|place| place.unwrap_or_default().y as i32));
    }
}

/// Adding zero makes both of a float's zeros one, whichever was met first.
fn fill_elements<T: Scalar>(row: &mut ResultRow<'_>, values: &mut dyn Iterator<Item = f64>) {
    row.fill(values.map(|value| (value + 0.0).cast::<T>()));
}

fn range_lanes<T: Scalar + Field>(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [Merge::Least, Merge::Greatest],
        #[inline(always)]
        |[least, greatest]: [T; 2], a: T, _| [if a < least { a } else { least }, raised(greatest, a)],
    )
}
