//! Calls NPP through a crate that has bundled the `_static` libraries, as `-sys` crates do.

extern crate bindings;

#[repr(C)]
struct Size {
    width: i32,
    height: i32,
}

unsafe extern "C" {
    fn nppiNot_8u_C1IR(pixels: *mut u8, step: i32, size: Size) -> i32;
    /// NVIDIA exports it but does not declare it, so oxpp lacks it.
    fn nppsInitializeRectangle_8u() -> i32;
}

fn main() {
    let mut pixel = 5;
    // SAFETY: the pointer is to the one element that the call's size names.
    let statuses = unsafe {
        (nppiNot_8u_C1IR(&mut pixel, 1, Size { width: 1, height: 1 }), nppsInitializeRectangle_8u())
    };
    assert_eq!((statuses, pixel), ((0, -3), 250));
    println!("right");
}
