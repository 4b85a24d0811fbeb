//! The types of `oxpp.h` that all families use. cbindgen writes them from this file.

use std::ffi::{c_int, c_void};

use oxpp_base::{ElementType as OxppElement, LayoutType as OxppChannels, shared::Shared};

/// A status: the call has GPU memory, but this build was made without nvcc and has no kernels.
pub const OXPP_NO_KERNELS_ERROR: c_int = -10001;
/// A status: the call needs a GPU, and none is usable.
pub const OXPP_NO_GPU_ERROR: c_int = -10002;

/// An image or ROI of any type, in any kind of memory. The struct itself is in host memory, and owns nothing.
/// A table of values, such as a filter's taps or a reduction's results, is an image too.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct OxppImage {
    /// The first pixel.
    pub data: *mut c_void,
    /// Bytes from one row to the next. It is negative if rows go upwards.
    pub step: c_int,
    /// Pixels in a row.
    pub width: c_int,
    /// Rows.
    pub height: c_int,
    /// The type of each channel.
    pub element: OxppElement,
    /// The interleaved channels.
    pub channels: OxppChannels,
}

/// cbindgen:ignore
impl Shared for OxppImage {
    const ZERO: Self = Self {
        data: std::ptr::null_mut(),
        step: 0,
        width: 0,
        height: 0,
        element: Shared::ZERO,
        channels: Shared::ZERO,
    };

    unsafe fn invalid_field(bytes: *const Self) -> Option<&'static str> {
        // SAFETY: both fields lie within the struct, which is readable.
        unsafe {
            let element = Shared::invalid_field(&raw const (*bytes).element).map(|_| "element");
            element.or(Shared::invalid_field(&raw const (*bytes).channels).map(|_| "channels"))
        }
    }
}
