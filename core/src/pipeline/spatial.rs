//! The steps that read around a pixel, and so need their whole source.

use oxpp_base::{BorderFill, Element, Layout, Result, Size, Stream, View, ViewMut};

use super::ImagePipeline;
use crate::ops::{
    self, BoxSettings, ConvolveSettings, GeometryLayout, Interpolation, Pairs, ResizeSettings, Taps, Taps2d, Window,
    WindowSettings,
};

macro_rules! rank_filters {
    ($($name:ident: $bound:ident;)*) => {$(
        #[doc = concat!("[`ops::", stringify!($name), "`]")]
        pub fn $name(self, window: Window, border: impl Into<BorderFill>) -> Self where T: ops::$bound {
            let settings = WindowSettings { window, border: border.into() };
            self.filter(move |src, dst, stream| ops::$name(src, dst, settings, stream))
        }
    )*};
}

/// These have their operations' default settings. [`filter`](Self::filter) makes a step with any others.
impl<'a, T: Element, L: Layout, S: Element, K: Layout> ImagePipeline<'a, T, L, S, K> {
    /// Makes a step of any operation that keeps the size and the layout.
    pub fn filter<D: Element>(
        self,
        filter: impl Fn(View<'_, T, L>, ViewMut<'_, D, L>, Stream) -> Result<()> + Send + Sync + 'a,
    ) -> ImagePipeline<'a, D, L, S, K> {
        let size = self.size();
        self.then(size, filter)
    }

    /// [`ops::filter_box`]
    pub fn filter_box(self, window: Window, border: impl Into<BorderFill>) -> Self
    where
        T: ops::FilterBox,
    {
        let settings = BoxSettings { window, border: border.into(), ..BoxSettings::DEFAULT };
        self.filter(move |src, dst, stream| ops::filter_box(src, dst, settings, stream))
    }

    rank_filters! {
        filter_min: Extremes;
        filter_max: Extremes;
        filter_median: Median;
    }

    /// [`ops::filter_separable`]
    pub fn filter_separable(self, rows: Taps<'a, f32>, columns: Taps<'a, f32>, border: impl Into<BorderFill>) -> Self
    where
        T: ops::Filter<f32>,
    {
        let settings = ConvolveSettings { border: border.into(), ..ConvolveSettings::DEFAULT };
        self.filter(move |src, dst, stream| ops::filter_separable(src, dst, rows, columns, settings, stream))
    }

    /// [`ops::convolve`]
    pub fn convolve<Tap: Element>(self, taps: Taps2d<'a, Tap>, border: impl Into<BorderFill>) -> Self
    where
        T: ops::Convolve<T, Tap>,
    {
        let settings = ConvolveSettings { border: border.into(), ..ConvolveSettings::DEFAULT };
        self.filter(move |src, dst, stream| ops::convolve(src, dst, taps, settings, stream))
    }

    /// [`ops::resize`] of the whole image.
    pub fn resize(self, size: Size, interpolation: Interpolation) -> Self
    where
        T: ops::Resize,
        L: GeometryLayout,
    {
        let settings = ResizeSettings { interpolation, ..ResizeSettings::DEFAULT };
        self.then(size, move |src, mut dst, stream| ops::resize(Pairs::new(src, dst.reborrow())?, settings, stream))
    }
}
