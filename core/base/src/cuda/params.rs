//! What the parameters of most kernels have.

use crate::{Plane, shared_types};

shared_types! {
    /// Rows of elements in the GPU's memory.
    struct DevicePlane {
        /// The first row.
        data: *mut u8,
        /// Bytes from one row to the next. Negative if rows go upwards.
        step: i32,
        /// Scalars that may be touched in each row.
        scalars: u32,
    }

    /// A number to divide by, by multiplying.
    struct Divisor {
        /// The number.
        value: u32,
        /// `2^(31 + shift) / value`, rounded up.
        reciprocal: u32,
        /// Large enough that the quotient of any 31-bit number is exact.
        shift: u32,
    }
}

impl DevicePlane {
    #[inline]
    pub fn new(plane: &Plane, scalar_bytes: usize) -> Self {
        Self { data: plane.data, step: plane.step as i32, scalars: (plane.row_bytes / scalar_bytes) as u32 }
    }
}

impl Divisor {
    /// `value` is from 1 to `2^31`.
    #[inline]
    pub fn new(value: u32) -> Self {
        let shift = value.next_power_of_two().ilog2();
        Self { value, reciprocal: (1_u64 << (31 + shift)).div_ceil(value.into()) as u32, shift }
    }
}
