//! Integral images.


use crate::loops::integral::{Integral, Integrator, integrate_on_cpu};
use oxpp_base::numeric::Scalar;
use oxpp_base::{C1, Result, Stream, Temporaries, View, ViewMut};

/// The output types of [`integral`] and [`sqr_integral`].
pub trait Integrated: Scalar {
    #[doc(hidden)]
    const INTEGRATOR: &'static Integrator;
}

macro_rules! integrated {
    ($($type:ty),*) => {$(
        impl Integrated for $type {
            const INTEGRATOR: &'static Integrator = {
                static INTEGRATOR: Integrator = Integrator {
                    kernels: [
                        <catalog::SumBandColumns<$type> as Instance<IntegralParams>>::KERNEL,
                        <catalog::ScanBands<$type> as Instance<IntegralParams>>::KERNEL,
                        <catalog::IntegrateBands<$type> as Instance<IntegralParams>>::KERNEL,
                    ],
                    output_bytes: size_of::<$type>(),
                    cpu: integrate_on_cpu::<$type>,
                };
                &INTEGRATOR
            };
        }
    )*};
}

integrated!(i32, f32, f64);

/// Each output is `start` plus the pixels above and to the left, so `dst` is one wider and one taller than
/// `src`. An `i32` is the sum modulo 2^32, so the sum of a rectangle that four outputs give is exact in an image of any
/// size. A float is rounded from the exact sum.
pub fn integral<T: Integrated>(src: View<'_, u8, C1>, dst: ViewMut<'_, T, C1>, start: T, stream: Stream) -> Result<()> {
    integrate(
        &[(T::INTEGRATOR, Integral { src: src.plane, dst: dst.plane, start: start.cast(), squared: false })],
        stream,
    )
}

/// The integrals have one source.
fn integrate(integrals: &[(&Integrator, Integral)], stream: Stream) -> Result<()> {
    integrals.iter().try_for_each(|(integrator, integral)| integrator.validate(integral).map(drop))?;
    let (mut src, mut temporaries) = (integrals[0].1.src, Temporaries::new(stream));
    // SAFETY: the source comes from a view.
    unsafe { temporaries.detach(&mut src, integrals.iter().map(|(_, integral)| &integral.dst)) }?;
    integrals.iter().try_for_each(|(integrator, integral)| integrator.run(&Integral { src, ..*integral }, stream))
}

/// That, and the same of the pixels' squares.
pub fn sqr_integral<T: Integrated, Q: Integrated>(
    src: View<'_, u8, C1>,
    sums: ViewMut<'_, T, C1>,
    squares: ViewMut<'_, Q, C1>,
    start: T,
    square_start: Q,
    stream: Stream,
) -> Result<()> {
    let second = Integral { src: src.plane, dst: squares.plane, start: square_start.cast(), squared: true };
    let first = Integral { src: src.plane, dst: sums.plane, start: start.cast(), squared: false };
    integrate(&[(T::INTEGRATOR, first), (Q::INTEGRATOR, second)], stream)
}
