//! Products of spectra. Twin of `mul_spectra.cuh`.

use oxpp_base::{AnyView, AnyViewMut, Complex, ElementType, Layout, Result, Stream, View, ViewMut, settings};
use oxpp_loops::map::{Map, Rows};

use crate::catalog;

settings! {
    /// The settings of a product of spectra.
    struct MulSpectraSettings {
        /// Whether the second spectrum's conjugate is taken, which makes a correlation of a convolution.
        conjugates: bool = false,
        /// Multiplies each product.
        scale: f32 = 1.0,
    }
}

static MUL_SPECTRA: Map<MulSpectraSettings> = Map::new(catalog::MulSpectra::<f32>::KERNEL, product_rows);

/// Writes `scale * a * b` of each pair of elements to `dst`.
///
/// # Errors
/// [`SizeMismatch`](oxpp_base::Error::SizeMismatch) if the images differ in size.
///
/// ```
/// # use oxpp_base::*; use oxpp_linear as ops;
/// let (src, mut dst) = ([Complex { re: 3.0, im: 4.0 }], [Complex::default()]);
/// let (a, settings) = (View::from_row(&src)?, ops::MulSpectraSettings { conjugates: true, scale: 2.0 });
/// ops::mul_spectra::<C1>(a, a, ViewMut::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [Complex { re: 50.0, im: 0.0 }]);
/// # Ok::<(), Error>(())
/// ```
pub fn mul_spectra<L: Layout>(
    a: View<'_, Complex<f32>, L>,
    b: View<'_, Complex<f32>, L>,
    dst: ViewMut<'_, Complex<f32>, L>,
    settings: MulSpectraSettings,
    stream: Stream,
) -> Result<()> {
    mul_spectra_any(a.into(), b.into(), dst.into(), settings, stream)
}

/// [`mul_spectra`] for types that are known at run time.
pub fn mul_spectra_any(
    a: AnyView<'_>,
    b: AnyView<'_>,
    dst: AnyViewMut<'_>,
    settings: MulSpectraSettings,
    stream: Stream,
) -> Result<()> {
    let pixel = dst.pixel().with_element(ElementType::ComplexF32);
    MUL_SPECTRA.with(settings).run(&[a.of_type(pixel)?.into(), b.of_type(pixel)?.into()], dst.of_type(pixel)?, stream)
}

fn product_rows(rows: Rows<'_>, MulSpectraSettings { conjugates, scale }: MulSpectraSettings) {
    let sign = if conjugates { -1.0 } else { 1.0 };
    rows.apply(
        #[inline(always)]
        move |a: Complex<f32>, b: Complex<f32>| {
            let im = b.im * sign;
            Complex { re: a.re.mul_add(b.re, -(a.im * im)) * scale, im: a.im.mul_add(b.re, a.re * im) * scale }
        },
    );
}

#[cfg(test)]
mod tests {
    use oxpp_testing::*;

    use super::*;
    use crate::testing::*;

    on_each_device!(rust_only_products_have_the_same_bits);

    fn rust_only_products_have_the_same_bits(memory: Memory) {
        let size = oxpp_base::Size::new(277, 5);
        let [a, b] = [1, 2].map(|seed| Matrix::<Complex<f32>>::noise(size, true, seed, memory));
        for (conjugates, scale) in [(false, 1.0), (true, 0.3)] {
            let product = |(a, b): (&Complex<f32>, &Complex<f32>)| {
                let im = if conjugates { -b.im } else { b.im };
                [a.re.mul_add(b.re, -(a.im * im)) * scale, a.im.mul_add(b.re, a.re * im) * scale]
            };
            let wanted: Vec<f32> = a.elements().iter().zip(&b.elements()).flat_map(product).collect();
            for_each_setting(memory, || {
                let mut dst = Matrix::noise(size, true, 3, memory);
                mul_spectra(a.view(), b.view(), dst.view_mut(), MulSpectraSettings { conjugates, scale }, STREAM)
                    .unwrap();
                assert_same(bytemuck::cast_slice(&dst.elements()), &wanted, |_| String::new());
            });
        }
    }
}
