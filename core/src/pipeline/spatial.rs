//! The steps that read around a pixel, and so need their whole source.

use super::ImagePipeline;
use crate::ops::{self, Border, Bordered, GeometryLayout, Interpolation, Pairs, Taps, Taps2d, Window};
use crate::{Element, Layout, Point, Rect, Result, Size, Stream, ViewMut};

macro_rules! window_filters {
    ($($name:ident: $bound:ident;)*) => {$(
        #[doc = concat!("[`ops::", stringify!($name), "`]")]
        pub fn $name(self, window: Window, border: Border) -> Self where T: ops::$bound {
            self.filter(border, move |src, dst, stream| ops::$name(src, dst, window, stream))
        }
    )*};
}

impl<'a, T: Element, L: Layout, S: Element, K: Layout> ImagePipeline<'a, T, L, S, K> {
    /// Makes a step of any filter.
    pub fn filter<D: Element>(
        self,
        border: Border,
        filter: impl Fn(Bordered<'_, T, L>, ViewMut<'_, D, L>, Stream) -> Result<()> + Send + Sync + 'a,
    ) -> ImagePipeline<'a, D, L, S, K> {
        let size = self.size();
        self.then(size, move |src, dst, stream| filter(Bordered::new(src, Point::default(), border)?, dst, stream))
    }

    window_filters! {
        filter_box: FilterBox;
        filter_min: Extremes;
        filter_max: Extremes;
        filter_median: Median;
    }

    /// [`ops::filter_separable`]
    pub fn filter_separable(self, row_taps: Taps<'a, f32>, column_taps: Taps<'a, f32>, border: Border) -> Self
    where
        T: ops::Filter<f32>,
    {
        self.filter(border, move |src, dst, stream| ops::filter_separable(src, dst, row_taps, column_taps, stream))
    }

    /// [`ops::convolve`]
    pub fn convolve<Tap: Element>(self, taps: Taps2d<'a, Tap>, border: Border) -> Self
    where
        T: ops::Convolve<T, Tap>,
    {
        self.filter(border, move |src, dst, stream| ops::convolve(src, dst, taps, stream))
    }

    /// [`ops::resize`] of the whole image.
    pub fn resize(self, size: Size, interpolation: Interpolation) -> Self
    where
        T: ops::Resize,
        L: GeometryLayout,
    {
        let [from, to] = [self.size(), size].map(|size| Rect { size, ..Rect::default() });
        self.then(size, move |src, mut dst, stream| {
            ops::resize(Pairs::new(src, dst.reborrow())?, from, to, interpolation, stream)
        })
    }
}
