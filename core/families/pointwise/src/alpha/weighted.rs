//! The mean of two images, by a weight for each pixel of each.

use oxpp_base::numeric::{Scalar, truncate_f32};
use oxpp_base::{
    AnySource, AnyView, AnyViewMut, C1, C2, C3, C4, ElementType, Layout, LayoutType, PixelType, Result, Source, Stream,
    Table, View, ViewMut, settings, type_table,
};
use oxpp_loops::map::{Map, Rows};

use crate::catalog;
use crate::operand::source;

settings! {
    /// The choices of blend_linear.
    struct BlendLinearSettings {
        /// What is added to the sum of the weights, so that two of zero give zero.
        epsilon: f32 = 0.0,
        /// Whether integers drop their fractions. Otherwise they are rounded, with ties upwards.
        truncates: bool = false,
    }
}

type_table! {
    /// The element types and layouts of [`blend_linear`].
    trait BlendLinear<L>;
    static BLEND: Table<(ElementType, LayoutType), Map<BlendLinearSettings>> {
        [u8, f32] (C1) => Map::new(catalog::BlendLinear::<T, 1>::KERNEL, blend_rows::<T, 1>);
        [u8, f32] (C2) => Map::new(catalog::BlendLinear::<T, 2>::KERNEL, blend_rows::<T, 2>);
        [u8, f32] (C3) => Map::new(catalog::BlendLinear::<T, 3>::KERNEL, blend_rows::<T, 3>);
        [u8, f32] (C4) => Map::new(catalog::BlendLinear::<T, 4>::KERNEL, blend_rows::<T, 4>);
    }
}

/// Writes the weighted mean of `a` and `b` to `dst`. Beside each is an image with a weight for each of its pixels.
/// Integers saturate, and are 0 where the mean is not a number.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_pointwise as ops;
/// let (a, b, mut dst) = (View::<u8, C1>::from_row(&[100])?, View::from_row(&[200])?, [0]);
/// let (a, b) = ((a, View::from_row(&[3.0])?), (b, View::from_row(&[1.0])?));
/// ops::blend_linear(a, b, ViewMut::from_row(&mut dst)?, Default::default(), Stream::DEFAULT)?;
/// assert_eq!(dst, [125]);
/// # Ok::<(), Error>(())
/// ```
pub fn blend_linear<T: BlendLinear<L>, L: Layout>(
    (a, a_weights): (impl Source<T, L>, View<'_, f32, C1>),
    (b, b_weights): (impl Source<T, L>, View<'_, f32, C1>),
    dst: ViewMut<'_, T, L>,
    settings: BlendLinearSettings,
    stream: Stream,
) -> Result<()> {
    blend_linear_any((a.to_any(), a_weights.into()), (b.to_any(), b_weights.into()), dst.into(), settings, stream)
}

/// [`blend_linear`] for types that are known at run time.
pub fn blend_linear_any(
    (a, a_weights): (AnySource<'_>, AnyView<'_>),
    (b, b_weights): (AnySource<'_>, AnyView<'_>),
    dst: AnyViewMut<'_>,
    settings: BlendLinearSettings,
    stream: Stream,
) -> Result<()> {
    let (map, weight) = (BLEND.get((dst.pixel().element, dst.pixel().layout))?, PixelType::of::<f32, C1>());
    let inputs =
        [source(a, &dst)?, source(b, &dst)?, a_weights.of_type(weight)?.into(), b_weights.of_type(weight)?.into()];
    map.with(settings).run(&inputs, dst, stream)
}

fn blend_rows<T: Scalar, const C: usize>(rows: Rows<'_>, settings: BlendLinearSettings) {
    let (epsilon, bias) = (settings.epsilon, if settings.truncates { 0.0 } else { 0.5 });
    rows.apply(
        #[inline(always)]
        move |mut a: [T; C], b: [T; C], a_weight: f32, b_weight: f32| {
            let inverse = 1.0 / (a_weight + b_weight + epsilon);
            let (a_share, b_share) = (a_weight * inverse, b_weight * inverse);
            for c in 0..C {
                let mean = a[c].cast::<f32>() * a_share + b[c].cast::<f32>() * b_share;
                a[c] = if T::INTEGER { truncate_f32(mean + bias) } else { mean.cast() };
            }
            a
        },
    );
}

#[cfg(test)]
mod tests {
    use oxpp_base::numeric::Scalar;
    use oxpp_base::*;
    use oxpp_testing::*;

    use crate as ops;
    use crate::testing::elements;

    on_each_device!(rust_only_blends_are_weighted_means);

    fn check<T: Scalar + ops::BlendLinear<L>, L: Layout>(memory: Memory, truncates: bool) {
        let (size, pixels) = (Size::new(301, 3), 301 * 3);
        let [a, b] = [1, 2].map(|seed| noise::<T>(seed, pixels * L::CHANNELS));
        let weights = [3, 4].map(|seed| (0..pixels).map(|i| (random(seed, i) % 9) as f32 / 7.0).collect::<Vec<_>>());
        let [first, second] = [&a, &b].map(|values| upload::<T, L>(values, size, memory));
        let [p, q] = weights.each_ref().map(|values| upload(values, size, memory));
        let (mut dst, settings) =
            (Image::new(size, memory).unwrap(), ops::BlendLinearSettings { epsilon: 0.01, truncates });
        ops::blend_linear((first.view(), p.view()), (second.view(), q.view()), dst.view_mut(), settings, STREAM)
            .unwrap();
        for (i, got) in elements(&dst).into_iter().enumerate() {
            let [p, q] = [0, 1].map(|side| f64::from(weights[side][i / L::CHANNELS]));
            let exact = (a[i].cast::<f64>() * p + b[i].cast::<f64>() * q) / (p + q + 0.01);
            let (centre, reach) = if T::INTEGER { (exact - f64::from(truncates) / 2.0, 0.5) } else { (exact, 0.0) };
            assert!((got.cast::<f64>() - centre).abs() <= reach + 1e-4, "element {i} is {got:?}, not {exact}");
        }
    }

    fn rust_only_blends_are_weighted_means(memory: Memory) {
        for_each_setting(memory, || {
            check::<u8, C1>(memory, false);
            check::<u8, C2>(memory, true);
            check::<u8, C3>(memory, true);
            check::<u8, C4>(memory, false);
            check::<f32, C1>(memory, false);
            check::<f32, C2>(memory, false);
            check::<f32, C3>(memory, true);
            check::<f32, C4>(memory, false);
        });
    }
}
