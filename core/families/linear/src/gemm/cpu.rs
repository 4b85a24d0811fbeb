//! Matrix products on the CPU. Threads share tiles of the result, which are the same for any number of them.

use matrixmultiply::CGemmOption::Standard;
use oxpp_base::{Complex, Element, Size, cpu};

use super::{Operand, Product};
use crate::staging::require_room;

/// Each tile packs its rows of A and its columns of B anew, so it is large.
const TILE: Size = Size::new(512, 256);
/// Rows of a transposed C that are read together.
const BAND: usize = 16;
/// More than matrixmultiply takes for the packed parts of a tile, beside those of a matrix that is smaller.
const PACKED_BYTES: usize = 2 << 20;
/// The bytes of multiplied elements that take as long as moving one.
const BYTES_PER_COST: usize = 16;

/// A matrix's first element, and the elements from one row to the next and from one column to the next.
#[derive(Clone, Copy)]
pub struct Strided<T> {
    first: *mut T,
    down: isize,
    across: isize,
}

impl<T> Strided<T> {
    fn new(Operand { plane, is_transposed }: Operand) -> Self {
        let step = plane.step / size_of::<T>() as isize;
        let (down, across) = if is_transposed { (1, step) } else { (step, 1) };
        Self { first: plane.data.cast(), down, across }
    }

    fn at(self, x: usize, y: usize) -> Self {
        Self { first: self.first.wrapping_offset(y as isize * self.down + x as isize * self.across), ..self }
    }
}

pub trait Multiply: Element {
    /// # Safety
    /// The matrices must have these rows, terms and columns. The last must be writable, and apart from the others.
    unsafe fn multiply(sides: [usize; 3], factors: [f64; 2], matrices: [Strided<Self>; 3]);
}

macro_rules! multiply {
    ($($type:ty: $function:ident($($option:expr),*), $number:expr;)*) => {$(
        impl Multiply for $type {
            unsafe fn multiply([m, k, n]: [usize; 3], factors: [f64; 2], [a, b, c]: [Strided<Self>; 3]) {
                let [alpha, beta] = factors.map($number);
                // SAFETY: the caller vouches for the matrices, and the crate's complex numbers are laid out like ours.
                unsafe {
                    matrixmultiply::$function(
                        $($option,)* m, k, n,
                        alpha, a.first.cast(), a.down, a.across, b.first.cast(), b.down, b.across,
                        beta, c.first.cast(), c.down, c.across,
                    )
                }
            }
        }
    )*};
}

multiply! {
    f32: sgemm(), |factor| factor as f32;
    f64: dgemm(), |factor| factor;
    Complex<f32>: cgemm(Standard, Standard), |factor| [factor as f32, 0.0];
    Complex<f64>: zgemm(Standard, Standard), |factor| [factor, 0.0];
}

pub(super) fn run<T: Multiply>(product: &Product) {
    let &Product { a, b, c, dst, size, depth, alpha, beta, element } = product;
    assert!(element == T::TYPE);
    let (across, down) = (size.width.div_ceil(TILE.width), size.height.div_ceil(TILE.height));
    let cost = (size.width * size.height * size_of::<T>()).saturating_mul(depth.div_ceil(BYTES_PER_COST));
    let packed_bytes = PACKED_BYTES.min((size.width + size.height + 64).saturating_mul(depth * size_of::<T>()));
    cpu::share(across * down, cost, &|tasks| {
        require_room(packed_bytes);
        for (left, top) in tasks.map(|task| (task % across * TILE.width, task / across * TILE.height)) {
            let tile = Size::new(TILE.width.min(size.width - left), TILE.height.min(size.height - top));
            let dst = Strided::<T>::new(Operand { plane: dst, is_transposed: false }).at(left, top);
            let matrices = [Strided::new(a).at(0, top), Strided::new(b).at(left, 0), dst];
            // SAFETY: the tile lies within the product's matrices, and is this task's alone.
            unsafe {
                if let Some(c) = c {
                    copy_tile(Strided::new(c).at(left, top), dst, tile);
                }
                T::multiply([tile.height, depth, tile.width], [alpha, beta], matrices);
            }
        }
    });
}

/// # Safety
/// `from` must be readable, and `to` writable, apart from it and not transposed.
unsafe fn copy_tile<T: Copy>(from: Strided<T>, to: Strided<T>, size: Size) {
    if from.across == 1 {
        // SAFETY: these rows lie within both.
        return (0..size.height).for_each(|y| unsafe { to.at(0, y).first.copy_from(from.at(0, y).first, size.width) });
    }
    for columns in (0..size.width).step_by(BAND).map(|left| left..size.width.min(left + BAND)) {
        for y in 0..size.height {
            // SAFETY: these elements lie within both.
            columns.clone().for_each(|x| unsafe { *to.at(x, y).first = *from.at(x, y).first });
        }
    }
}
