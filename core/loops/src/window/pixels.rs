//! Moving single pixels of any size, for borders on the CPU.

use bytemuck::{bytes_of, bytes_of_mut};

use super::call::WindowCall;

/// The bytes of any pixel, aligned for any element.
pub type Pixel = [u64; 4];

/// Calls the function for pixels of that many bytes.
macro_rules! by_pixel_size {
    ($bytes:expr, $function:ident $arguments:tt) => {
        by_pixel_size!($bytes, $function $arguments, 1 2 3 4 6 8 12 16 24 32)
    };
    ($bytes:expr, $function:ident $arguments:tt, $($size:literal)*) => {
        (match $bytes {
            $($size => $function::<$size>,)*
            other => unreachable!("no pixel has {other} bytes"),
        }) $arguments
    };
}
pub(super) use by_pixel_size;

/// What stands outside the source, if the border is constant.
pub fn constant_pixel(call: &WindowCall<'_>) -> Pixel {
    let size = call.element_bytes;
    let mut constant = Pixel::default();
    for (to, bits) in bytes_of_mut(&mut constant).chunks_exact_mut(size).zip(call.border_bits) {
        to.copy_from_slice(&bits.to_le_bytes()[..size]);
    }
    constant
}

/// Fills `to` with a row's pixels at the given columns, and with the constant wherever there is none.
pub fn gather<const BYTES: usize>(row: &[u8], columns: &[Option<usize>], constant: &Pixel, to: &mut [u8]) {
    let (pixels, constant) = (row.as_chunks::<BYTES>().0, bytes_of(constant).as_chunks::<BYTES>().0[0]);
    let (chosen, rest) = to.as_chunks_mut::<BYTES>().0.split_at_mut(columns.len());
    chosen.iter_mut().zip(columns).for_each(|(to, column)| *to = column.map_or(constant, |x| pixels[x]));
    if !rest.is_empty() {
        rest.fill(constant);
    }
}
