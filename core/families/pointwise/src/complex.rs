//! Arithmetic on complex elements. Twin of `complex.cuh`.

use super::arithmetic::{add_float_rows, add_rows, sub_float_rows, sub_rows};
use oxpp_loops::map::{Args, Input, Rows, map};
use oxpp_base::numeric::{Scalar, truncate_f64};
use oxpp_base::{Complex, Layout, Result, Stream, View, ViewMut};

/// The CPU's arithmetic for one complex type.
pub(super) trait Arithmetic {
    const ADD: fn(Rows<'_>);
    const SUB: fn(Rows<'_>);

    fn mul(rows: Rows<'_>);
    fn div(rows: Rows<'_>);
}

pub(super) fn add_complex_rows<Z: Arithmetic>(rows: Rows<'_>) {
    rows.run_on_scalars(2, Z::ADD);
}

pub(super) fn sub_complex_rows<Z: Arithmetic>(rows: Rows<'_>) {
    rows.run_on_scalars(2, Z::SUB);
}

pub(super) fn mul_complex_rows<Z: Arithmetic>(rows: Rows<'_>) {
    Z::mul(rows);
}

pub(super) fn div_complex_rows<Z: Arithmetic>(rows: Rows<'_>) {
    Z::div(rows);
}

#[inline(always)]
fn each<A, B>(z: Complex<A>, function: impl Fn(A) -> B) -> Complex<B> {
    Complex { re: function(z.re), im: function(z.im) }
}

#[inline(always)]
fn norm(z: Complex<f32>) -> f32 {
    z.re.mul_add(z.re, z.im * z.im)
}

#[inline(always)]
fn divide(a: Complex<f32>, b: Complex<f32>) -> Complex<f32> {
    Complex { re: a.re.mul_add(b.re, a.im * b.im) / norm(b), im: a.im.mul_add(b.re, -(a.re * b.im)) / norm(b) }
}

impl Arithmetic for Complex<f32> {
    const ADD: fn(Rows<'_>) = add_float_rows::<f32>;
    const SUB: fn(Rows<'_>) = sub_float_rows::<f32>;

    fn mul(rows: Rows<'_>) {
        rows.apply(
            #[inline(always)]
            |a: Self, b: Self| Self { re: a.re.mul_add(b.re, -(a.im * b.im)), im: a.im.mul_add(b.re, a.re * b.im) },
        );
    }

    fn div(rows: Rows<'_>) {
        rows.apply(divide);
    }
}

/// Products are exact. As in NPP, a quotient is truncated at scale 0, and is otherwise worked out in `f32`.
impl Arithmetic for Complex<i16> {
    const ADD: fn(Rows<'_>) = add_rows::<i16>;
    const SUB: fn(Rows<'_>) = sub_rows::<i16>;

    fn mul(rows: Rows<'_>) {
        let Args { scale, factor, .. } = rows.args;
        if scale == 0 {
            return rows.apply(
                #[inline(always)]
                |a: Self, b: Self| {
                    let (a, b) = (each(a, i32::from), each(b, i32::from));
                    each(
                        Complex { re: a.re * b.re - a.im * b.im, im: (a.re * b.im).saturating_add(a.im * b.re) },
                        i16::from_i32,
                    )
                },
            );
        }
        rows.apply(
            #[inline(always)]
            move |a: Self, b: Self| {
                let (a, b) = (each(a, f64::from), each(b, f64::from));
                let product = Complex { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re };
                each(product, |part| i16::from_f64(part * f64::from(factor)))
            },
        );
    }

    fn div(rows: Rows<'_>) {
        let Args { scale, factor, .. } = rows.args;
        if scale == 0 {
            return rows.apply(
                #[inline(always)]
                |a: Self, b: Self| {
                    let (a, b) = (each(a, f64::from), each(b, f64::from));
                    let sums = Complex { re: a.re * b.re + a.im * b.im, im: a.im * b.re - a.re * b.im };
                    each(sums, |sum| truncate_f64::<i16>(sum / (b.re * b.re + b.im * b.im)))
                },
            );
        }
        rows.apply(
            #[inline(always)]
            move |a: Self, b: Self| {
                each(divide(each(a, f32::from), each(b, f32::from)), |part| i16::from_f32(part * factor))
            },
        );
    }
}

fn saturate(value: i128) -> i32 {
    value.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

/// Exact at every scale. Like NPP's, its division truncates.
impl Arithmetic for Complex<i32> {
    const ADD: fn(Rows<'_>) = add_rows::<i32>;
    const SUB: fn(Rows<'_>) = sub_rows::<i32>;

    fn mul(rows: Rows<'_>) {
        let scale = rows.args.scale.clamp(-32, 65);
        let scaled = move |x: i128| {
            saturate(if scale > 0 { (x + (1 << (scale - 1)) - 1 + (x >> scale & 1)) >> scale } else { x << -scale })
        };
        rows.apply(move |a: Self, b: Self| {
            let (a, b) = (each(a, i128::from), each(b, i128::from));
            each(Complex { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re }, scaled)
        });
    }

    fn div(rows: Rows<'_>) {
        // Adding this rounds to a whole number, in the last bits.
        const WHOLE: f64 = (1_u64 << 52) as f64;
        let scale = rows.args.scale;
        let (up, down) = ((-scale).max(0) as u64, scale.clamp(0, 63));
        let power = if scale < 64 { f64::from_bits((1023 + up) << 52) } else { 0.0 };
        let raise = if scale.abs() < 64 { 1 << up } else { 0 };
        rows.apply(
            #[inline(always)]
            move |a: Self, b: Self| {
                let (a, b) = (each(a, i64::from), each(b, i64::from));
                // These sums lie in -2^63 < sum <= 2^63, so wrapping loses nothing.
                let norm = ((b.re * b.re).wrapping_add(b.im * b.im) as u64).max(1);
                let sums = Complex { re: (a.re * b.re).wrapping_add(a.im * b.im), im: a.im * b.re - a.re * b.im };
                let inverse = power / norm as f64;
                each(
                    sums,
                    #[inline(always)]
                    |sum| {
                        let dividend = sum.unsigned_abs() >> down;
                        // `f64` gives the quotient within one, and its remainder's sign settles it. That remainder is
                        // less than the norm, so 64 bits of it are enough.
                        let raised = (dividend as f64).mul_add(inverse, WHOLE);
                        let nearest = (raised.to_bits() - WHOLE.to_bits()).min(1 << 32);
                        let remainder = dividend.wrapping_mul(raise).wrapping_sub(nearest.wrapping_mul(norm));
                        let quotient = nearest as i64 + (remainder as i64 >> 63);
                        let is_negative = sum as u64 > 1 << 63;
                        (if is_negative { -quotient.min(1 << 31) } else { quotient.min(i32::MAX.into()) }) as i32
                    },
                )
            },
        );
    }
}

/// `sqrt(re² + im²)`
pub fn magnitude<L: Layout>(src: View<'_, Complex<f32>, L>, dst: ViewMut<'_, f32, L>, stream: Stream) -> Result<()> {
    MAGNITUDES[0].run_into(&[Input::Image(src.plane)], dst, Args::default(), stream)
}

/// `re² + im²`
pub fn magnitude_sqr<L: Layout>(
    src: View<'_, Complex<f32>, L>,
    dst: ViewMut<'_, f32, L>,
    stream: Stream,
) -> Result<()> {
    MAGNITUDES[1].run_into(&[Input::Image(src.plane)], dst, Args::default(), stream)
}

static MAGNITUDES: [&oxpp_loops::map::Map; 2] =
    [map!(Magnitude<f32>, |rows| rows.apply(|z| norm(z).sqrt())), map!(MagnitudeSqr<f32>, |rows| rows.apply(norm))];
