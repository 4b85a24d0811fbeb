//! Each component through a curve of its own. Twin of `lookup/lookup.cuh`.

mod cells;
mod curve;
mod floats;
#[cfg(test)]
mod tests;

use bytemuck::{bytes_of, cast_slice, cast_slice_mut, pod_read_unaligned};
use oxpp_base::numeric::Scalar;
use oxpp_base::os::memory;
use oxpp_base::{AnyView, C1, Element, ElementType, Location, Result, Stream, Table, View, shared_types, type_table};
use oxpp_loops::frame::{AnyFrame, AnyFrameMut, Conversion, Frame, FrameCall, FrameMut, Stretch};

use self::cells::Cells;
use self::curve::{Level, Piece, on_curve};
use crate::conversion::conversion;
use crate::tables::{check_table_count, entries, table_start, translate_rows};

pub use self::curve::{Joined, LookupSettings};

/// One component's points, in the first rows of two views that are where the images are.
#[derive(Clone, Copy, Debug)]
pub struct Curve<'a, L> {
    /// The inputs, rising.
    pub levels: View<'a, L, C1>,
    /// Their outputs.
    pub values: View<'a, L, C1>,
}

/// A [`Curve`] of any type.
#[derive(Clone, Copy, Debug)]
pub struct AnyCurve<'a> {
    /// The inputs, rising: `i32`s for an image of integers, and otherwise `f32`s.
    pub levels: AnyView<'a>,
    /// Their outputs, of the same type.
    pub values: AnyView<'a>,
}

shared_types! {
    /// One component's curve, where the images are.
    struct CurvePoints {
        /// Its inputs.
        levels: *mut u8,
        /// Its outputs.
        values: *mut u8,
        /// How many there are of each.
        count: u32,
    }

    /// The curves of a call.
    struct LookupTerms {
        /// Those beyond `components` have no points.
        curves: [CurvePoints; 4],
        /// How many are looked up.
        components: u32,
        /// How a curve is followed.
        rules: LookupSettings,
    }
}

type_table! {
    /// The element types of [`lookup`].
    trait Lookup;
    // For steps and lines, and for cubics.
    static LOOKUP: Table<ElementType, [Conversion<LookupTerms>; 2]> {
        [u8] => [const {
            conversion!(Lookup<T>: (FRAMES_FULL_TABULATED or FRAMES_GREY_TABULATED) => FRAMES_FULL, byte_rows)
        }; 2];
        [u16, i16, f32] => [
            conversion!(Lookup<T>: (FRAMES_FULL or FRAMES_GREY) => FRAMES_FULL, lookup_rows::<T>),
            conversion!(
                LookupSplines<T>: (FRAMES_FULL_TABULATED or FRAMES_GREY_TABULATED) => FRAMES_FULL, lookup_rows::<T>
            ),
        ];
    }
}

/// An element type, and that of the points of its curves.
pub trait Leveled: Lookup + Scalar {
    /// `i32` for integers.
    type Level: Element;
}

macro_rules! leveled {
    ($($type:ty: $level:ty),*) => {$(
        impl Leveled for $type {
            type Level = $level;
        }
    )*};
}

leveled!(u8: i32, u16: i32, i16: i32, f32: f32);

/// Maps each component of `src` by its one of `curves` into `dst`. A value outside the curve's levels passes
/// through. Integers saturate.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the frames differ in size, and
/// [`Setting`](oxpp_base::Error::Setting) unless each component but alpha has a table.
/// [`TooFewValues`](oxpp_base::Error::TooFewValues) for a table that is too short.
///
/// ```
/// # use oxpp_base::*; use oxpp_colour as colour;
/// let curve = colour::Curve { levels: View::from_row(&[10, 13])?, values: View::from_row(&[0, 200])? };
/// let (src, mut out) = (View::<u8, C1>::from_row(&[5, 11, 13, 200])?, [0; 4]);
/// let dst = ViewMut::<u8, C1>::from_row(&mut out)?;
/// colour::lookup(src, dst, &[curve], Default::default(), Stream::DEFAULT)?;
/// assert_eq!(out, [5, 67, 200, 200]);
/// # Ok::<(), Error>(())
/// ```
pub fn lookup<'a, T: Leveled, const N: usize>(
    src: impl Into<Frame<'a, T>>,
    dst: impl Into<FrameMut<'a, T>>,
    curves: &[Curve<'_, T::Level>; N],
    settings: LookupSettings,
    stream: Stream,
) -> Result<()> {
    let curves = curves.map(|curve| AnyCurve { levels: curve.levels.into(), values: curve.values.into() });
    lookup_any(src.into().into(), dst.into().into(), &curves, settings, stream)
}

/// [`lookup`] for types that are known at run time.
pub fn lookup_any(
    src: AnyFrame<'_>,
    dst: AnyFrameMut<'_>,
    curves: &[AnyCurve<'_>],
    settings: LookupSettings,
    stream: Stream,
) -> Result<()> {
    let (element, call) = (dst.element(), FrameCall::new(src, dst));
    let conversion = &LOOKUP.get(element)?[usize::from(settings.joined == Joined::Cubic)];
    check_table_count(&call, curves.len())?;
    let level = if element.is_integer() { ElementType::I32 } else { ElementType::F32 };
    let mut terms = LookupTerms { components: curves.len() as u32, rules: settings, ..LookupTerms::default() };
    let mut locations = [[Location::Host; 2]; 4];
    for (c, &AnyCurve { levels, values }) in curves.iter().enumerate() {
        let count = levels.size().width.max(2);
        terms.curves[c] = CurvePoints {
            levels: table_start(levels, level, count)?,
            values: table_start(values, level, count)?,
            count: count as u32,
        };
        locations[c] = [levels.location(), values.location()];
    }
    // SAFETY: each curve's points are in borrowed views, of the element's level type.
    unsafe { conversion.run_reading(call, &terms, locations[..curves.len()].as_flattened(), stream) }
}

/// Component `c`'s levels and values.
///
/// # Safety
/// They must be `L`s, in host memory that lasts for `'a`.
unsafe fn points<'a, L>(terms: &LookupTerms, c: usize) -> [&'a [L]; 2] {
    let CurvePoints { levels, values, count } = terms.curves[c];
    // SAFETY: a curve has `count` levels and values.
    [levels, values].map(|points| unsafe { entries(points, count as usize) })
}

#[inline(always)]
fn function_of<T: Leveled<Level: Level>>(
    [levels, values]: [&[T::Level]; 2],
    brackets: &[[u32; 2]],
    rules: LookupSettings,
) -> impl Fn(T) -> T {
    let cells = Cells::new(levels, brackets);
    #[inline(always)]
    move |x| {
        let index = x.cast::<u32>() as usize;
        let is_own_level = size_of::<T>() == 1 && levels.len() == 256 && levels[index] == x.cast();
        if is_own_level { values[index] } else { on_curve(x.cast(), levels, values, &cells, rules) }.cast()
    }
}

/// # Safety
/// The terms' curves must be `i32`s in host memory.
unsafe fn byte_rows(stretch: Stretch<'_>, terms: &LookupTerms) -> usize {
    translate_rows(stretch, terms.components as usize, |c, x| {
        // SAFETY: each of these components has such a curve.
        function_of::<u8>(unsafe { points(terms, c) }, &[[0, terms.curves[c].count - 1]], terms.rules)(x)
    })
}

/// # Safety
/// The terms' curves must be `T`'s levels in host memory.
unsafe fn lookup_rows<T: Leveled<Level: Level>>(stretch: Stretch<'_>, terms: &LookupTerms) -> usize {
    const VALUES: usize = 1 << 16;
    // SAFETY: each component that is looked up has such a curve.
    let (count, points) = (terms.components as usize, |c| unsafe { points::<T::Level>(terms, c) });
    // A curve of 16 bits is worked out for every value, if there are more pixels than that.
    let tabulated = if size_of::<T>() == 2 && stretch.frame_pixels > VALUES { VALUES } else { 0 };
    let most_levels = terms.curves.iter().map(|curve| curve.count as usize).fold(0, usize::max);
    let cells = Cells::count(most_levels, stretch.frame_pixels);
    // With enough pixels, a curve of floats has its pieces worked out.
    let pieces = if !T::INTEGER && cells > 1 { most_levels } else { 0 };
    // Each component has its brackets, and then one of those tables.
    let words = 2 * cells + tabulated / 2 + pieces * size_of::<Piece>() / size_of::<u32>();
    let tables = stretch.tables(|| {
        let mut tables = memory::filled(0, count * words);
        for (c, own) in tables.chunks_mut(words).enumerate() {
            let (brackets, table) = own.split_at_mut(2 * cells);
            Cells::fill(points(c)[0], cast_slice_mut(brackets));
            if !T::INTEGER {
                let [levels, values] = points(c);
                let pieces = cast_slice_mut(table).iter_mut().take(levels.len() - 1);
                pieces.enumerate().for_each(|(k, piece)| *piece = Piece::new(levels, values, k));
                continue;
            }
            let function = function_of::<T>(points(c), cast_slice(brackets), terms.rules);
            for (x, entry) in (0_u32..).zip(cast_slice_mut::<u32, T>(table)) {
                *entry = function(pod_read_unaligned(&bytes_of(&x)[..size_of::<T>()]));
            }
        }
        tables
    });
    for (c, ((from, to), own)) in stretch.inputs[0].iter().zip(stretch.outputs).zip(tables.chunks(words)).enumerate() {
        let (brackets, table) = own.split_at(2 * cells);
        if pieces > 0 {
            let [levels, values] = points(c).map(cast_slice::<_, f32>);
            let (cells, pieces) = (Cells::new(levels, cast_slice(brackets)), cast_slice(table));
            floats::follow(
                stretch.token,
                [levels, values],
                cells,
                pieces,
                terms.rules,
                cast_slice(from),
                cast_slice_mut(to),
            );
        } else if let Some(table) = cast_slice::<u32, u16>(table).first_chunk::<VALUES>() {
            cast_slice_mut(to)
                .iter_mut()
                .zip(cast_slice::<u8, u16>(from))
                .for_each(|(to, &x)| *to = table[usize::from(x)]);
        } else {
            let function = function_of::<T>(points(c), cast_slice(brackets), terms.rules);
            cast_slice_mut(to).iter_mut().zip(cast_slice(from)).for_each(|(to, &x)| *to = function(x));
        }
    }
    count
}
