//! What the operations on complex elements share.

use oxpp_base::Complex;

#[inline(always)]
pub(crate) fn each<A, B>(z: Complex<A>, function: impl Fn(A) -> B) -> Complex<B> {
    Complex { re: function(z.re), im: function(z.im) }
}

#[inline(always)]
pub(crate) fn norm(z: Complex<f32>) -> f32 {
    z.re.mul_add(z.re, z.im * z.im)
}
