//! What the operations on complex elements share.

use oxpp_base::Complex;
use oxpp_loops::map::Rows;

use crate::real::Real;

#[inline(always)]
pub(crate) fn each<A, B>(z: Complex<A>, function: impl Fn(A) -> B) -> Complex<B> {
    Complex { re: function(z.re), im: function(z.im) }
}

#[inline(always)]
pub(crate) fn norm<T: Real>(z: Complex<T>) -> T {
    z.re.fma(z.re, z.im * z.im)
}

/// Runs a real function on both parts of complex elements.
pub(crate) fn on_parts<Terms>(rows: Rows<'_>, terms: Terms, real: fn(Rows<'_>, Terms)) {
    rows.run_on_scalars(2, |rows| real(rows, terms));
}
