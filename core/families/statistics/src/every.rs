//! The lesser or greater of two images at each element. Twin of `every.cuh`.

use oxpp_base::numeric::Scalar;
use oxpp_base::{AnySource, AnyViewMut, ElementType, Layout, Result, Source, Stream, Table, ViewMut, type_table};
use oxpp_loops::map::{Input, Map, Rows};

use crate::catalog;

type_table! {
    /// The element types of [`min_every`].
    trait MinEvery;
    static MIN_EVERY: Table<ElementType, Map> {
        [u8, u16, i16, i32, f32, f64] => Map::new(catalog::MinEvery::<T>::KERNEL, min_rows::<T>);
    }
}

/// Writes the lesser of each element of `a` and of `b` to `dst`. Where either is NaN, it is that of `b`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (a, mut b) = (View::<u8, C1>::from_row(&[1, 9])?, [4, 5]);
/// statistics::min_every(a, InPlace, ViewMut::from_row(&mut b)?, Stream::DEFAULT)?;
/// assert_eq!(b, [1, 5]);
/// # Ok::<(), Error>(())
/// ```
pub fn min_every<T: MinEvery, L: Layout>(
    a: impl Source<T, L>,
    b: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    min_every_any(a.to_any(), b.to_any(), dst.into(), stream)
}

/// [`min_every`] for types that are known at run time.
pub fn min_every_any(a: AnySource<'_>, b: AnySource<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    run(MIN_EVERY.get(dst.pixel().element)?, [a, b], dst, stream)
}

fn min_rows<T: Scalar>(rows: Rows<'_>, (): ()) {
    rows.apply(|a: T, b: T| if a < b { a } else { b });
}

type_table! {
    /// The element types of [`max_every`].
    trait MaxEvery;
    static MAX_EVERY: Table<ElementType, Map> {
        [u8, u16, i16, i32, f32] => Map::new(catalog::MaxEvery::<T>::KERNEL, max_rows::<T>);
    }
}

/// Writes the greater of each element of `a` and of `b` to `dst`. Where either is NaN, it is that of `b`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_statistics as statistics;
/// let (a, mut b) = (View::<u8, C1>::from_row(&[1, 9])?, [4, 5]);
/// statistics::max_every(a, InPlace, ViewMut::from_row(&mut b)?, Stream::DEFAULT)?;
/// assert_eq!(b, [4, 9]);
/// # Ok::<(), Error>(())
/// ```
pub fn max_every<T: MaxEvery, L: Layout>(
    a: impl Source<T, L>,
    b: impl Source<T, L>,
    dst: ViewMut<'_, T, L>,
    stream: Stream,
) -> Result<()> {
    max_every_any(a.to_any(), b.to_any(), dst.into(), stream)
}

/// [`max_every`] for types that are known at run time.
pub fn max_every_any(a: AnySource<'_>, b: AnySource<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    run(MAX_EVERY.get(dst.pixel().element)?, [a, b], dst, stream)
}

fn max_rows<T: Scalar>(rows: Rows<'_>, (): ()) {
    rows.apply(|a: T, b: T| if a > b { a } else { b });
}

fn run(map: &'static Map, sources: [AnySource<'_>; 2], dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    for source in sources {
        if let AnySource::Image(image) = source {
            image.of_type(dst.pixel())?;
        }
    }
    map.with(()).run(&sources.map(Input::from), dst, stream)
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(the_second_wins_over_nan);

    fn the_second_wins_over_nan(memory: Memory) {
        let (size, second) = (Size::new(4, 1), [1.0, f32::NAN, 2.0, 5.0]);
        let first = upload::<f32, C1>(&[f32::NAN, 1.0, 3.0, 4.0], size, memory);
        let [mut least, mut greatest] = [(); 2].map(|()| upload::<f32, C1>(&second, size, memory));
        min_every(first.view(), InPlace, least.view_mut(), STREAM).unwrap();
        max_every(first.view(), InPlace, greatest.view_mut(), STREAM).unwrap();
        assert_same(&least.view().to_vec(STREAM).unwrap(), &[1.0, f32::NAN, 2.0, 4.0], |_| "least".into());
        assert_same(&greatest.view().to_vec(STREAM).unwrap(), &[1.0, f32::NAN, 3.0, 5.0], |_| "greatest".into());
    }
}
