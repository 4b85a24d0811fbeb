//! Least and greatest values. Twin of `extremes.cuh`.


use super::terms::raised;
use super::{Results, Scratch, Selection, reduced};
use oxpp_loops::reduce::{Call, Field, Kind, Lanes, Merge, Reporter, Totals, first_place};
use oxpp_base::numeric::Scalar;
use oxpp_base::{Layout, Result, Stream, View};

/// Where to put an extreme and its place.
#[derive(Debug)]
pub struct Extreme<'a, T> {
    /// The value.
    pub value: Results<'a, T>,
    /// The column and the row of the first pixel, in reading order, that holds it.
    pub place: Option<[Results<'a, i32>; 2]>,
}

fn write_element<T: Scalar>(value: f64, bytes: &mut [u8]) {
    bytes.copy_from_slice(bytemuck::bytes_of(&value.cast::<T>()));
}

const fn range<T: Scalar>() -> Reporter
where
    ReportRange<T>: Instance<ReduceParams>,
{
    Reporter::new::<ReportRange<T>>(size_of::<[T; 2]>(), Kind::Range { write: write_element::<T> })
}

const fn places<T: Scalar>() -> Reporter
where
    ReportPlaces<T>: Instance<ReduceParams>,
{
    let kind = Kind::Places { write: write_element::<T>, find: first_place::<T> };
    Reporter::new::<ReportPlaces<T>>(size_of::<[(f32, u32, u32); 2]>(), kind)
}

reduced! {
    /// The element types of [`min_max`].
    MinMax: ReduceRange for
    u8 by range_lanes::<u8>, range::<u8>();
    u16 by range_lanes::<u16>, range::<u16>();
    i16 by range_lanes::<i16>, range::<i16>();
    f32 by range_lanes::<f32>, range::<f32>();
}

/// Each channel's least and greatest value. NaN is the result only where there is nothing else.
pub fn min_max<T: MinMax, L: Layout>(
    src: View<'_, T, L>,
    least: Option<Results<'_, T>>,
    greatest: Option<Results<'_, T>>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let call = Call::new([src; 2], Selection::ALL, REPORT_EXTREMES).writing(0, least)?.writing(3, greatest)?;
    T::REDUCTION.run(&call, scratch, stream)
}

reduced! {
    /// The element types of [`min_max_places`].
    MinMaxPlaces: ReducePlaces for
    u8 by range_lanes::<u8>, places::<u8>();
    i8 by range_lanes::<i8>, places::<i8>();
    u16 by range_lanes::<u16>, places::<u16>();
    i16 by range_lanes::<i16>, places::<i16>();
    f32 by range_lanes::<f32>, places::<f32>();
}

/// The least and greatest values and their places. NaN is passed over, and with nothing else all results are 0.
pub fn min_max_places<T: MinMaxPlaces, L: Layout>(
    src: View<'_, T, L>,
    selection: Selection<'_>,
    least: Option<Extreme<'_, T>>,
    greatest: Option<Extreme<'_, T>>,
    scratch: Scratch<'_>,
    stream: Stream,
) -> Result<()> {
    let mut call = Call::new([src; 2], selection, REPORT_EXTREMES);
    for (first, extreme) in [(0, least), (3, greatest)] {
        let Some(Extreme { value, place }) = extreme else { continue };
        let [x, y] = place.map_or([None, None], |place| place.map(Some));
        call = call.writing(first, Some(value))?.writing(first + 1, x)?.writing(first + 2, y)?;
    }
    T::REDUCTION.run(&call, scratch, stream)
}

fn range_lanes<T: Scalar + Field>(lanes: Lanes<'_>) -> Totals {
    lanes.fold(
        [Merge::Least, Merge::Greatest],
        #[inline(always)]
        |[least, greatest]: [T; 2], a: T, _| [if a < least { a } else { least }, raised(greatest, a)],
    )
}
