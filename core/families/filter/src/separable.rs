//! Filters along rows, along columns, and along both in one pass.

use std::marker::PhantomData;
use std::num::NonZeroI32;


use super::{Border, Bordered};
use crate::loops::separable::{Axis, Call, Separable, Short, Weights, cpu_float, cpu_integer};
use crate::loops::window::{Plan, kernel, small};
use oxpp_base::{C1, Element, Error, Layout, Result, Size, Stream, View, ViewMut, f16};

/// The most taps on one axis. Integer sums of this many cannot overflow.
pub const MAX_TAPS: usize = 65_535;

/// The weights of a convolution: `dst[x] = sum of taps[i] * src[x + anchor - i]`.
///
/// They must be where the images are, except that up to 24 `f32` taps in host memory serve either device.
#[derive(Clone, Copy)]
pub struct Taps<'a, K> {
    weights: Weights,
    /// Source pixels before the output's own.
    before: usize,
    divisor: i32,
    borrow: PhantomData<&'a K>,
}

impl<'a, K: Element> Taps<'a, K> {
    /// The taps in the first row of `table`.
    pub fn new(table: View<'a, K, C1>, anchor: usize) -> Result<Self> {
        let count = if table.size().is_empty() { 0 } else { table.size().width };
        if !(1..=MAX_TAPS).contains(&count) {
            return Err(Error::TapCount { count, rule: "1 to 65,535" });
        }
        let before = (count - 1).checked_sub(anchor).ok_or(Error::Anchor { count })?;
        Ok(Self {
            weights: Weights { table: table.plane, count, reversed: true },
            before,
            divisor: 1,
            borrow: PhantomData,
        })
    }

    /// Taps as `FilterGaussAdvanced` reads them: an odd number, at least 3, centred on the output,
    /// with the first weighing the first pixel.
    pub fn centred(table: View<'a, K, C1>) -> Result<Self> {
        let count = table.size().width;
        if count < 3 || count.is_multiple_of(2) {
            return Err(Error::TapCount { count, rule: "an odd number, and at least 3" });
        }
        let taps = Self::new(table, count / 2)?;
        Ok(Self { weights: Weights { reversed: false, ..taps.weights }, ..taps })
    }

    /// Taps in host memory.
    pub fn from_slice(taps: &'a [K], anchor: usize) -> Result<Self> {
        Self::new(View::from_slice(taps, Size::new(taps.len(), 1))?, anchor)
    }
}

impl Taps<'_, i32> {
    /// Divides each sum, which is exact, and truncates.
    pub fn divided_by(self, divisor: NonZeroI32) -> Self {
        Self { divisor: divisor.get(), ..self }
    }
}

/// The element types that can be filtered with taps of type `K`.
pub trait Filter<K>: Element {
    #[doc(hidden)]
    const LOOP: &'static Separable;
}

macro_rules! filters {
    ($($type:ty, $tap:ty: $output:ident, $cpu:expr, $both_axes:expr, $short:expr;)*) => {$(
        impl Filter<$tap> for $type {
            const LOOP: &'static Separable = {
                // A static, for the reason that `map!` gives.
                static LOOP: Separable = Separable {
                    one_axis: [catalog::Separable::<$type, $tap, 1>::KERNEL, catalog::Separable::<$type, $tap, 2>::KERNEL],
                    both_axes: $both_axes,
                    short: $short,
                    output: $output,
                    element_bytes: size_of::<$type>(),
                    cpu: $cpu,
                };
                &LOOP
            };
        }
    )*};
}

macro_rules! short {
    ($type:tt, i32) => {
        short!($type, i32, None)
    };
    ($type:tt, f32) => {
        short!($type, f32, Some(&small!(SmallSeparable<$type, $type> for 3 x 3, 5 x 1, 5 x 5 else Plan::Separable(kernel!(ShortSeparable<$type>)))))
    };
    ($type:tt, $tap:ty, $both_axes:expr) => {
        Some(Short {
            window: &<$type as super::Convolve<$type, $tap>>::FILTER.gpu,
            both_axes: $both_axes,
            bits_of: |value| oxpp_base::numeric::saturate_cast::<$type>(value) as u64,
        })
    };
}

filters! {
    u8, f32: OUTPUT_U8, cpu_float::<u8, f32>, Some(catalog::Separable::<u8, f32, 3>::KERNEL), short!(u8, f32);
    u16, f32: OUTPUT_U16, cpu_float::<u16, f32>, Some(catalog::Separable::<u16, f32, 3>::KERNEL), short!(u16, f32);
    i16, f32: OUTPUT_I16, cpu_float::<i16, f32>, Some(catalog::Separable::<i16, f32, 3>::KERNEL), short!(i16, f32);
    f16, f32: OUTPUT_F16, cpu_float::<f16, f32>, Some(catalog::Separable::<f16, f32, 3>::KERNEL), None;
    f32, f32: OUTPUT_SUM, cpu_float::<f32, f32>, Some(catalog::Separable::<f32, f32, 3>::KERNEL), None;
    f64, f64: OUTPUT_SUM, cpu_float::<f64, f64>, None, None;
    u8, i32: OUTPUT_U8, cpu_integer::<u8>, None, short!(u8, i32);
    u16, i32: OUTPUT_U16, cpu_integer::<u16>, None, short!(u16, i32);
    i16, i32: OUTPUT_I16, cpu_integer::<i16>, None, short!(i16, i32);
}

/// Convolves each row. As in NPP, integer results are truncated.
pub fn filter_row<T: Filter<K>, K: Element, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    taps: Taps<'_, K>,
    stream: Stream,
) -> Result<()> {
    filter(src, dst, [Some(taps), None], true, stream)
}

/// Convolves each column. As in NPP, integer results are truncated.
pub fn filter_column<T: Filter<K>, K: Element, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    taps: Taps<'_, K>,
    stream: Stream,
) -> Result<()> {
    filter(src, dst, [None, Some(taps)], true, stream)
}

/// Convolves columns and then rows, and rounds once, to the nearest with ties to even.
pub fn filter_separable<T: Filter<f32>, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    row_taps: Taps<'_, f32>,
    column_taps: Taps<'_, f32>,
    stream: Stream,
) -> Result<()> {
    filter(src, dst, [Some(row_taps), Some(column_taps)], false, stream)
}

/// NPP's `FilterGaussAdvanced`: the same taps on both axes, and integer results truncated.
pub fn filter_gauss_advanced<T: Filter<f32>, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    taps: Taps<'_, f32>,
    stream: Stream,
) -> Result<()> {
    filter(src, dst, [Some(taps); 2], true, stream)
}

fn filter<T: Filter<K>, K: Element, L: Layout>(
    src: Bordered<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    taps: [Option<Taps<'_, K>>; 2],
    truncate: bool,
    stream: Stream,
) -> Result<()> {
    let size = dst.as_view().size();
    let [left, above] = taps.map(|taps| taps.map_or(0, |taps| taps.before));
    let axis = |taps: Option<Taps<'_, K>>, start: i64, size: usize, outputs: usize| {
        let taps = taps.map(|taps| taps.weights);
        match src.border {
            Some(_) => Axis { taps, start, size },
            // The source is then exactly the windows' footprint, so no border is ever reached.
            None => Axis { taps, start: 0, size: outputs + taps.map_or(0, |taps| taps.count - 1) },
        }
    };
    let (border, border_value) = src.border.unwrap_or(Border::Replicate).parts();
    let call = Call {
        src: match src.border {
            Some(_) => src.image.plane,
            None => src.image.plane.translated(-((left * L::CHANNELS * size_of::<T>()) as isize), -(above as isize)),
        },
        dst: dst.plane,
        size,
        x: axis(taps[0], src.offset.x as i64 - left as i64, src.image.size().width, size.width),
        y: axis(taps[1], src.offset.y as i64 - above as i64, src.image.size().height, size.height),
        channels: L::CHANNELS,
        keep_alpha: L::WRITTEN < L::CHANNELS,
        border,
        border_value,
        truncate,
        divisor: taps[0].or(taps[1]).map_or(1, |taps| taps.divisor),
    };
    // SAFETY: the views vouch for the images and taps, and `Bordered::unbounded`'s caller for the rest.
    unsafe { T::LOOP.run(&call, stream) }
}
