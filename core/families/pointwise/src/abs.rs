//! Each element's magnitude.

use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnySource, AnyViewMut, ElementType, Layout, PixelType, Result, Source, Stream, Table, ViewMut, f16, type_table,
};
use oxpp_loops::map::{Map, Rows, Step};

use crate::abs_diff::distance;
use crate::catalog;
use crate::elements::Cpu;

type_table! {
    /// The element types of [`abs`].
    trait Abs;
    static ABS: Table<ElementType, Map> {
        [i16, f16, f32] => Map::new(catalog::Abs::<T>::KERNEL, abs_rows::<Cpu<T>>);
        [i32] => Map::new(catalog::Abs::<T>::KERNEL, |rows, ()| rows.apply(T::saturating_abs));
        [f64] => Map::new(catalog::Abs::<T>::KERNEL, |rows, ()| rows.apply(T::abs));
    }
}

/// Writes the magnitude of each element of `src` to `dst`, saturated.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let mut dst = [0; 3];
/// ops::abs(View::<i16, C1>::from_row(&[-3, 4, i16::MIN])?, ViewMut::from_row(&mut dst)?, Stream::DEFAULT)?;
/// assert_eq!(dst, [3, 4, i16::MAX]);
/// # Ok::<(), Error>(())
/// ```
pub fn abs<T: Abs, L: Layout>(src: impl Source<T, L>, dst: ViewMut<'_, T, L>, stream: Stream) -> Result<()> {
    abs_any(src.to_any(), dst.into(), stream)
}

/// [`abs`] for types that are known at run time.
pub fn abs_any(src: AnySource<'_>, dst: AnyViewMut<'_>, stream: Stream) -> Result<()> {
    abs_step(dst.pixel())?.run(src, dst, stream)
}

/// [`abs`] as a pipeline's step.
pub fn abs_step(pixel: PixelType) -> Result<Step<'static>> {
    Ok(Step::new(ABS.get(pixel.element)?.with(()), pixel, &[]))
}

fn abs_rows<T: Scalar>(rows: Rows<'_>, (): ()) {
    rows.apply(|x: T| distance(x, T::zeroed()));
}

#[cfg(test)]
mod tests {
    use oxpp_base::{C3, InPlace, Memory, Size};
    use oxpp_testing::*;

    on_each_device!(magnitudes_saturate);

    fn magnitudes_saturate(memory: Memory) {
        let (size, given) = (Size::new(333, 7), noise::<i16>(1, 333 * 7 * 3));
        for_each_setting(memory, || {
            let mut image = upload::<i16, C3>(&given, size, memory);
            super::abs(InPlace, image.view_mut(), STREAM).unwrap();
            assert!(image.view().to_vec(STREAM).unwrap().into_iter().eq(given.iter().map(|x| x.saturating_abs())));
        });
    }
}
