//! A copy that moves by part of a pixel.

use oxpp_base::numeric::{Scalar, raised_by_half, truncate_f32, truncate_f64};
use oxpp_base::simd::dispatch;
use oxpp_base::simd::store::CHUNK;
use oxpp_base::{
    AnyView, AnyViewMut, BorderFill, ElementType, Error, Layout, LayoutType, Point, Result, Size, Stream, Table, View,
    ViewMut, settings, type_table,
};
use oxpp_loops::window::{CheckedCall, HostCall, Load, Window, WindowFilter};

use crate::catalog;

const COST: usize = 2;

settings! {
    /// The settings of a copy that moves by part of a pixel.
    struct CopySubpixelSettings {
        /// How far to the right each sample lies: at least 0, and below 1.
        dx: f32 = 0.0,
        /// How far down it lies, in the same range.
        dy: f32 = 0.0,
    }
}

type_table! {
    /// The element types of [`copy_subpixel`].
    trait CopySubpixel: Scalar;
    static SUBPIXEL: Table<ElementType, WindowFilter<CopySubpixelSettings>> {
        [u8, u16, i16, i32, f32] => WindowFilter::new::<T, T>(
            |launch, terms| launch.in_strips(catalog::Subpixel::<T>::KERNEL, terms),
            on_cpu::<T>,
        );
    }
}

/// Samples `src` linearly, a little to the right of and below each pixel. Its last column and row repeat. It computes
/// in `f32`, or for `i32` in `f64`, and rounds ties away from zero.
///
/// # Errors
/// [`Fraction`](Error::Fraction) for a shift outside its range. [`UnsupportedType`](Error::UnsupportedType) for two
/// channels.
///
/// ```
/// # use oxpp_base::*; use oxpp_filter as ops;
/// let (src, mut dst) = (View::<u8, C1>::from_row(&[0, 8, 16])?, [0; 3]);
/// let settings = ops::CopySubpixelSettings { dx: 0.25, dy: 0.0 };
/// ops::copy_subpixel(src, ViewMut::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [2, 10, 16]);
/// # Ok::<(), Error>(())
/// ```
pub fn copy_subpixel<T: CopySubpixel, L: Layout>(
    src: View<'_, T, L>,
    dst: ViewMut<'_, T, L>,
    settings: CopySubpixelSettings,
    stream: Stream,
) -> Result<()> {
    copy_subpixel_any(src.into(), dst.into(), settings, stream)
}

/// [`copy_subpixel`] for types that are known at run time.
pub fn copy_subpixel_any(
    src: AnyView<'_>,
    dst: AnyViewMut<'_>,
    settings: CopySubpixelSettings,
    stream: Stream,
) -> Result<()> {
    let filter = SUBPIXEL.get(src.pixel().element)?;
    // The GPU's strips move sums along by one, three or four scalars.
    if src.pixel().layout == LayoutType::C2 {
        return Err(Error::unsupported(&src.pixel()));
    }
    if ![settings.dx, settings.dy].iter().all(|shift| (0.0..1.0).contains(shift)) {
        return Err(Error::Fraction);
    }
    let window = Window { size: Size::new(2, 2), anchor: Point::new(0, 0) };
    filter.run(CheckedCall::new(src.into(), dst, window, BorderFill::REPLICATE)?, settings, stream)
}

#[inline(always)]
fn interpolated<T: Scalar>(corners: [T; 4], [dx, dy]: [f32; 2]) -> T {
    macro_rules! sum_in {
        ($real:ty) => {{
            let between = |a: $real, b: $real, fraction: $real| a.mul_add(1.0 - fraction, b * fraction);
            let along = |row: usize| between(corners[2 * row].cast(), corners[2 * row + 1].cast(), dx.into());
            between(along(0), along(1), dy.into())
        }};
    }
    match (T::INTEGER, size_of::<T>()) {
        (true, 4) => {
            let value = sum_in!(f64);
            truncate_f64(value + 0.5_f64.copysign(value))
        }
        (true, _) => truncate_f32(raised_by_half(sum_in!(f32))),
        (false, _) => T::from_f32(sum_in!(f32)),
    }
}

/// The samples from scalar `first` on.
#[inline(always)]
fn sample<T: Scalar>(rows: &[&[T]], first: usize, channels: usize, [dx, dy]: [f32; 2]) -> [T; CHUNK] {
    let chunk = |row: usize, offset: usize| -> &[T; CHUNK] {
        rows[row][first + offset..].first_chunk().expect("rows are padded")
    };
    let (here, right, below, diagonal) = (chunk(0, 0), chunk(0, channels), chunk(1, 0), chunk(1, channels));
    let mut results = [T::zeroed(); CHUNK];
    for (i, result) in results.iter_mut().enumerate() {
        *result = interpolated([here[i], right[i], below[i], diagonal[i]], [dx, dy]);
    }
    results
}

fn on_cpu<T: Scalar>(call: &HostCall<'_>, CopySubpixelSettings { dx, dy }: CopySubpixelSettings) {
    let channels = call.channels;
    call.walk::<T>(COST, Load::InPlace, &|block, [spare, ..]| {
        dispatch!(block.token, simd => for r in 0..block.count {
            block.store_each(simd, r, spare, #[inline(always)] |first| {
                sample(&block.rows[r..], first, channels, [dx, dy])
            });
        });
    });
}

#[cfg(test)]
mod tests {
    use crate::testing::*;

    on_each_device!(subpixel_copies);

    fn subpixel_copies(memory: Memory) {
        fn format<T: CopySubpixel, L: Layout>(memory: Memory, size: Size, outputs: Size) {
            let (roi, window) = (Rect { size: outputs, ..Rect::default() }, Size::new(2, 2));
            let scene = Scene {
                image: size,
                roi,
                border: Some(BorderFill::REPLICATE),
                window,
                anchor: [0, 0],
                tight: false,
                truncates: true,
            };
            let settings = CopySubpixelSettings { dx: 0.25, dy: 0.875 };
            let source = noise::<T>(9, size.width * size.height * L::CHANNELS);
            let run: Run<'_, T, L, T, L> =
                &|_, dst, memory| copy_subpixel(upload::<T, L>(&source, size, memory).view(), dst, settings, STREAM);
            // These fractions leave a narrow integer's sums exact.
            let tolerance = if size_of::<T>() < 4 { 0.0 } else { rounding::<T>() };
            check(memory, &scene, run, tolerance, &|spot| {
                let along = |y| 0.75 * spot.at((0, y)) + 0.25 * spot.at((1, y));
                let value = 0.125 * along(0) + 0.875 * along(1);
                if T::INTEGER { value.round() } else { value }
            });
        }
        for (size, outputs) in [((1, 1), (3, 2)), ((300, 41), (300, 41)), ((1100, 600), (1203, 598))] {
            let [size, outputs] = [size, outputs].map(|(width, height)| Size::new(width, height));
            format::<u8, C3>(memory, size, outputs);
            format::<i16, AC4>(memory, size, outputs);
            format::<i32, C1>(memory, size, outputs);
            format::<f32, C4>(memory, size, outputs);
        }
    }
}
