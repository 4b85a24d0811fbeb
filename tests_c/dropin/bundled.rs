//! Calls NPP through a crate that has bundled the `_static` libraries, as `-sys` crates do.

extern crate bindings;

#[repr(C)]
struct Size {
    width: i32,
    height: i32,
}

unsafe extern "C" {
    fn nppiNot_8u_C1IR(pixels: *mut u8, step: i32, size: Size) -> i32;
    fn nppsCauchy_32f_I(signal: *mut f32, length: i32, parameter: f32) -> i32;
}

fn main() {
    let (mut pixel, mut sample) = (5, 1.0);
    // SAFETY: each pointer is to the one element that the call's size names.
    let statuses = unsafe {
        (nppiNot_8u_C1IR(&mut pixel, 1, Size { width: 1, height: 1 }), nppsCauchy_32f_I(&mut sample, 1, 1.0))
    };
    assert_eq!((statuses, pixel), ((0, -3), 250));
    println!("right");
}
