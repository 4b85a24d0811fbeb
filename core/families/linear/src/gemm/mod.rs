//! The general matrix product.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use oxpp_base::{
    AnyView, AnyViewMut, C1, Complex, ElementType, Error, LayoutType, Location, PixelType, Plane, Result, Size, Stream,
    Table, Temporaries, View, ViewMut, common_location, copy, settings, type_table,
};

use crate::staging::{dense_like, with_usual_step};

settings! {
    /// The settings of a matrix product.
    struct GemmSettings {
        /// Multiplies the product.
        alpha: f64 = 1.0,
        /// Multiplies C. With 0, C is not read.
        beta: f64 = 1.0,
        /// Whether A's transpose is taken. No transpose is conjugated.
        transposes_a: bool = false,
        /// The same for B.
        transposes_b: bool = false,
        /// The same for C.
        transposes_c: bool = false,
    }
}

/// Its rows go downwards, and are a whole number of aligned elements apart.
#[derive(Clone, Copy)]
struct Operand {
    plane: Plane,
    is_transposed: bool,
}

/// A checked call. Its planes are readable, and `dst` is writable and shares no bytes with the others.
struct Product {
    element: ElementType,
    a: Operand,
    b: Operand,
    /// What `dst` starts as, unless that is its present contents.
    c: Option<Operand>,
    dst: Plane,
    size: Size,
    /// Terms in each sum.
    depth: usize,
    alpha: f64,
    beta: f64,
}

type_table! {
    /// The element types of [`gemm`].
    trait Gemm;
    static ON_CPU: Table<ElementType, fn(&Product)> {
        [f32, f64, Complex<f32>, Complex<f64>] => cpu::run::<T>;
    }
}

/// Writes `alpha * a * b + beta * c` to `dst`. An image's rows are the matrix's.
///
/// # Errors
/// [`Error::SizeMismatch`] if the matrices' sizes do not suit each other, and [`Error::Empty`] if only the factors are
/// empty. On a GPU, [`Error::MissingLibrary`] without cuBLAS.
///
/// ```
/// # use oxpp_base::*; use oxpp_linear as ops;
/// let (a, b, mut dst) = (View::<f32, C1>::from_row(&[1.0, 2.0])?, View::from_row(&[3.0, 4.0])?, [0.0]);
/// let settings = ops::GemmSettings { transposes_b: true, ..Default::default() };
/// ops::gemm(a, b, None, ViewMut::from_row(&mut dst)?, settings, Stream::DEFAULT)?;
/// assert_eq!(dst, [11.0]);
/// # Ok::<(), Error>(())
/// ```
pub fn gemm<T: Gemm>(
    a: View<'_, T, C1>,
    b: View<'_, T, C1>,
    c: Option<View<'_, T, C1>>,
    dst: ViewMut<'_, T, C1>,
    settings: GemmSettings,
    stream: Stream,
) -> Result<()> {
    gemm_any(a.into(), b.into(), c.map(Into::into), dst.into(), settings, stream)
}

/// [`gemm`] for types that are known at run time.
pub fn gemm_any(
    a: AnyView<'_>,
    b: AnyView<'_>,
    c: Option<AnyView<'_>>,
    dst: AnyViewMut<'_>,
    settings: GemmSettings,
    stream: Stream,
) -> Result<()> {
    let GemmSettings { alpha, beta, transposes_a, transposes_b, transposes_c } = settings;
    let (element, size) = (dst.pixel().element, dst.size());
    let (on_cpu, pixel) = (ON_CPU.get(element)?, PixelType::new(element, LayoutType::C1));
    let depth = if transposes_a { a.size().height } else { a.size().width };
    let checked = |matrix: AnyView<'_>, is_transposed: bool, width: usize, height: usize| {
        let wanted = if is_transposed { Size::new(height, width) } else { Size::new(width, height) };
        match matrix.of_type(pixel)?.size() {
            given if given == wanted => Ok(Operand { plane: with_usual_step(matrix.plane()), is_transposed }),
            given => Err(Error::SizeMismatch(given, wanted)),
        }
    };
    let (a, b) = (checked(a, transposes_a, depth, size.height)?, checked(b, transposes_b, size.width, depth)?);
    let c = c.map(|c| checked(c, transposes_c, size.width, size.height)).transpose()?.filter(|_| beta != 0.0);
    let dst = with_usual_step(dst.of_type(pixel)?.plane());
    if size.is_empty() {
        return Ok(());
    } else if depth == 0 {
        return Err(Error::Empty);
    }
    let location = common_location(dst.location, [a, b].iter().chain(&c).map(|operand| operand.plane.location))?;

    let mut temporaries = Temporaries::new(stream);
    let fits = |plane: &Plane| {
        plane.step >= plane.row_bytes as isize
            && (plane.data.addr() | plane.step as usize).is_multiple_of(pixel.bytes())
    };
    let output = if fits(&dst) { dst } else { dense_like(&dst, &mut temporaries)? };
    let mut usable = |operand: Operand| {
        if fits(&operand.plane) && !operand.plane.shares_bytes_with(&output) {
            return Ok(operand);
        }
        let plane = dense_like(&operand.plane, &mut temporaries)?;
        // SAFETY: the operand comes from a view, and the temporary has its size.
        unsafe { copy(operand.plane, plane, stream) }.map(|()| Operand { plane, ..operand })
    };
    let is_elsewhere = |c: &Operand| c.is_transposed || (c.plane.data, c.plane.step) != (output.data, output.step);
    let beta = if c.is_some() { beta } else { 0.0 };
    let (a, b, c) = (usable(a)?, usable(b)?, c.filter(is_elsewhere).map(usable).transpose()?);
    let product = Product { element, a, b, c, dst: output, size, depth, alpha, beta };
    match location {
        Location::Host => oxpp_base::cpu::run(stream, || on_cpu(&product))?,
        Location::Device => gpu::run(&product, stream)?,
    }
    // SAFETY: the output is the destination, or has its size.
    unsafe { copy(output, dst, stream) }
}
