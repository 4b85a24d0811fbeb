//! What the driver knows of a pointer.

use std::ptr;

use cudarc::driver::sys::{CUcontext, CUpointer_attribute};

use super::driver::Driver;

pub struct Attributes {
    /// A `CUmemorytype`, or 0 for memory that CUDA does not know.
    pub kind: u32,
    pub managed: u32,
    pub device: i32,
    pub context: CUcontext,
}

/// Before CUDA is initialised the query fails, rightly: no GPU memory exists yet.
pub fn attributes(driver: &Driver, pointer: *const u8) -> Attributes {
    use CUpointer_attribute::*;
    let mut found = Attributes { kind: 0, managed: 0, device: 0, context: ptr::null_mut() };
    let asked = [
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_CONTEXT,
    ];
    let places = [
        (&raw mut found.kind).cast(),
        (&raw mut found.managed).cast(),
        (&raw mut found.device).cast(),
        (&raw mut found.context).cast(),
    ];
    // SAFETY: each place has its attribute's type, and `pointer` is not read.
    unsafe { (driver.cuPointerGetAttributes)(asked.len() as u32, asked.as_ptr(), places.as_ptr(), pointer) };
    found
}
