//! Dilation and erosion by a mask of levels. Each is a maximum, after a change of sign.

use fearless_simd::{Select, Simd, SimdBase};
use oxpp_base::numeric::Scalar;
use oxpp_base::{
    AnyViewMut, BorderFill, Element, ElementType, Layout, Result, Stream, Table, ViewMut, settings, shared_types,
    type_table,
};
use oxpp_loops::window::fold;
use oxpp_loops::window::{AnyFilterSource, CheckedCall, FilterSource, HostCall, WindowFilter};

use crate::catalog;
use crate::centred::{Summand, accumulate};
use crate::taps::{AnyMask, Mask};

settings! {
    /// The settings of grey-scale morphology.
    struct GrayMorphologySettings {
        /// What stands outside the source.
        border: BorderFill = BorderFill::REPLICATE,
        /// Whether an erosion adds its mask's entries, as a dilation does. Otherwise it subtracts them.
        erosion_adds_mask: bool = false,
    }
}

shared_types! {
    /// The result is `sign` times the greatest of `sign * pixel + entry_sign * entry`.
    struct GrayTerms {
        /// 1 or -1.
        sign: f32,
        /// 1 or -1.
        entry_sign: f32,
    }
}

type_table! {
    /// The element types of [`gray_dilate`] and [`gray_erode`], with masks of type `K`.
    trait GrayMorphology<K>: Scalar;
    static GRAY: Table<(ElementType, ElementType), WindowFilter<GrayTerms>> {
        [u8] (i32) => WindowFilter::new::<T, T>(
            |launch, terms| launch.in_windows(catalog::GrayMaximum::<T>::KERNEL, terms),
            on_cpu::<T, i32>,
        );
        [f32] (f32) => WindowFilter::new::<T, T>(
            |launch, terms| launch.in_windows(catalog::GrayMaximum::<T>::KERNEL, terms),
            on_cpu::<T, f32>,
        );
    }
}

/// Writes to `dst` the greatest sum of a pixel of `src` and its entry of `mask`, saturated. The mask is not mirrored.
///
/// # Errors
/// [`MixedMemory`](oxpp_base::Error::MixedMemory) if the images, or a table that must be with them, are not for one
/// device.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[10, 50, 253])?, [0; 3]);
/// let mask = ops::Mask::new(View::from_row(&[0, 5, 0])?, ops::Window::centred(Size::new(3, 1))?)?;
/// ops::gray_dilate(src, ViewMut::from_row(&mut dst)?, mask, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [50, 253, 255]);
/// # Ok::<(), Error>(())
/// ```
pub fn gray_dilate<'a, T: GrayMorphology<K>, K: Element, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    mask: Mask<'_, K>,
    settings: GrayMorphologySettings,
    stream: Stream,
) -> Result<()> {
    gray_dilate_any(src.into().into(), dst.into(), mask.into(), settings, stream)
}

/// [`gray_dilate`] for types that are known at run time.
pub fn gray_dilate_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    mask: AnyMask<'_>,
    settings: GrayMorphologySettings,
    stream: Stream,
) -> Result<()> {
    run(src, dst, mask, settings.border, GrayTerms { sign: 1.0, entry_sign: 1.0 }, stream)
}

/// Writes to `dst` the least difference of a pixel of `src` and its entry of `mask`, saturated.
///
/// # Errors
/// [`MixedMemory`](oxpp_base::Error::MixedMemory) if the images, or a table that must be with them, are not for one
/// device.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[3, 50, 52])?, [0; 3]);
/// let mask = ops::Mask::new(View::from_row(&[0, 5, 0])?, ops::Window::centred(Size::new(3, 1))?)?;
/// ops::gray_erode(src, ViewMut::from_row(&mut dst)?, mask, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [0, 3, 47]);
/// # Ok::<(), Error>(())
/// ```
pub fn gray_erode<'a, T: GrayMorphology<K>, K: Element, L: Layout>(
    src: impl Into<FilterSource<'a, T, L>>,
    dst: ViewMut<'_, T, L>,
    mask: Mask<'_, K>,
    settings: GrayMorphologySettings,
    stream: Stream,
) -> Result<()> {
    gray_erode_any(src.into().into(), dst.into(), mask.into(), settings, stream)
}

/// [`gray_erode`] for types that are known at run time.
pub fn gray_erode_any(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    mask: AnyMask<'_>,
    settings: GrayMorphologySettings,
    stream: Stream,
) -> Result<()> {
    let terms = GrayTerms { sign: -1.0, entry_sign: if settings.erosion_adds_mask { -1.0 } else { 1.0 } };
    run(src, dst, mask, settings.border, terms, stream)
}

fn run(
    src: AnyFilterSource<'_>,
    dst: AnyViewMut<'_>,
    mask: AnyMask<'_>,
    border: BorderFill,
    terms: GrayTerms,
    stream: Stream,
) -> Result<()> {
    let filter = GRAY.get((src.pixel().element, mask.entries.element()))?;
    filter.run(CheckedCall::new(src, dst, mask.window, border)?.with_taps([Some(mask.entries), None]), terms, stream)
}

fn on_cpu<T: Scalar, K: Scalar>(call: &HostCall<'_>, GrayTerms { sign, entry_sign }: GrayTerms) {
    let entry_at = call.window_taps::<K>().expect("grey morphology has a mask");
    let places = fold::terms(call, |column, row| Some(entry_sign * entry_at(column, row).cast::<f32>()));
    accumulate::<T>(call, &places, Greatest { sign }, &|sums, out| {
        sums.finish(out, 0.0, move |_, most| most * sign + 0.0)
    });
}

#[derive(Clone, Copy)]
struct Greatest {
    sign: f32,
}

impl Summand for Greatest {
    const START: f32 = f32::NEG_INFINITY;

    #[inline(always)]
    fn add<S: Simd>(self, _: S::f32s, value: S::f32s, entry: S::f32s, [most, _]: &mut [S::f32s; 2]) {
        let raised = value * self.sign + entry;
        *most = raised.simd_gt(*most).select(raised, *most);
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(gray_masks);

    fn gray_masks(memory: Memory) {
        fn format<T: GrayMorphology<K>, K: Scalar>(memory: Memory, scene: &Scene) {
            let mask: Vec<K> = noise::<i8>(2, scene.area()).iter().map(|entry| entry.cast()).collect();
            for (sign, entry_sign) in [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)] {
                let settings = GrayMorphologySettings { border: scene.border(), erosion_adds_mask: entry_sign > 0.0 };
                let run: Run<'_, T, C1, T, C1> = &|src, dst, memory| {
                    let table = table(&mask, memory);
                    let mask = Mask::new(table.view(), scene.window())?;
                    if sign > 0.0 {
                        gray_dilate(src, dst, mask, settings, STREAM)
                    } else {
                        gray_erode(src, dst, mask, settings, STREAM)
                    }
                };
                check(memory, scene, run, 0.0, &|spot| {
                    largest(
                        scene
                            .places()
                            .zip(&mask)
                            .map(|(place, entry)| spot.at(place) + entry_sign * entry.cast::<f64>()),
                        sign,
                    )
                });
            }
        }
        each_scene(memory, &WINDOWS[..9], false, &[format::<u8, i32>, format::<f32, f32>]);
    }
}
