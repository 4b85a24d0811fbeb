use std::ffi::c_int;
use std::sync::{PoisonError, RwLock};

use oxpp_core::ops::{self, Border, Bordered, Taps};
use oxpp_core::{C1, Point, Size, Stream, ViewMut};

use crate::arguments::{Call, Named, host_array, named};
use crate::enums::NPP_SIZE_ERROR;
use crate::guard::{Outcome, guard};

/// The radius of the kernel that setConvolutionKernel takes.
pub const KERNEL_RADIUS: usize = 8;
/// Its length.
pub const KERNEL_LENGTH: usize = 2 * KERNEL_RADIUS + 1;

/// Kept on the host and sent with each launch, so that no device state is written.
/// cbindgen:ignore
static KERNEL: RwLock<[f32; KERNEL_LENGTH]> = RwLock::new([0.0; KERNEL_LENGTH]);

/// cbindgen:ignore
type Pass = fn(Bordered<'_, f32, C1>, ViewMut<'_, f32, C1>, Taps<'_, f32>, Stream) -> oxpp_core::Result<()>;

/// dst[x] = sum of src[x + k] * kernel[radius - k] along rows. Rows are tight, and pixels outside
/// are zero. The result is ready on return. A failure is reported by oxppGetLastErrorMessage.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn convolutionRowCPU(
    dst: *mut f32,
    src: *mut f32,
    kernel: *mut f32,
    w: c_int,
    h: c_int,
    radius: c_int,
) {
    // SAFETY: the C caller vouches for its pointers.
    guard("convolutionRowCPU", &mut |_| unsafe { with_given_kernel(ops::filter_row, dst, src, kernel, w, h, radius) });
}

/// The same along columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn convolutionColumnCPU(
    dst: *mut f32,
    src: *mut f32,
    kernel: *mut f32,
    w: c_int,
    h: c_int,
    radius: c_int,
) {
    // SAFETY: the C caller vouches for its pointers.
    guard("convolutionColumnCPU", &mut |_| unsafe {
        with_given_kernel(ops::filter_column, dst, src, kernel, w, h, radius)
    });
}

/// Copies KERNEL_LENGTH taps for the two functions below. Calls already queued keep their taps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setConvolutionKernel(host_kernel: *mut f32) {
    guard("setConvolutionKernel", &mut |_| {
        // SAFETY: the C caller vouches for its pointer.
        let taps = unsafe { host_array(named!(host_kernel).cast_const()) }?;
        *KERNEL.write().unwrap_or_else(PoisonError::into_inner) = taps;
        Ok(())
    });
}

/// convolutionRowCPU's sum with those taps, queued in the default stream. Host memory works too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn convolutionRowsGPU(dst: *mut f32, src: *mut f32, w: c_int, h: c_int) {
    // SAFETY: the C caller vouches for its pointers.
    guard("convolutionRowsGPU", &mut |call| unsafe { with_set_kernel(call, ops::filter_row, dst, src, w, h) });
}

/// The same along columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn convolutionColumnsGPU(dst: *mut f32, src: *mut f32, w: c_int, h: c_int) {
    // SAFETY: the C caller vouches for its pointers.
    guard("convolutionColumnsGPU", &mut |call| unsafe { with_set_kernel(call, ops::filter_column, dst, src, w, h) });
}

unsafe fn with_set_kernel(call: &mut Call, pass: Pass, dst: *mut f32, src: *const f32, w: c_int, h: c_int) -> Outcome {
    let kernel = *KERNEL.read().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the caller vouches for the images.
    unsafe { convolve(call, pass, dst, src, w, h, Taps::from_slice(&kernel, KERNEL_RADIUS)?) }
}

unsafe fn with_given_kernel(
    pass: Pass,
    dst: *mut f32,
    src: *const f32,
    kernel: *const f32,
    w: c_int,
    h: c_int,
    radius: c_int,
) -> Outcome {
    let length = Named { name: "radius", value: radius.saturating_mul(2).saturating_add(1) };
    let (mut call, mut kernel_call) = (Call::default(), Call::default());
    // SAFETY: the caller vouches for the images and the taps. The loop checks that they can meet.
    unsafe {
        let taps = kernel_call.taps(named!(kernel), length, named!(radius))?;
        convolve(&mut call, pass, dst, src, w, h, taps)?;
    }
    // Pinned and managed memory went to the GPU, and the caller expects to read the result.
    if call.is_for_gpu() {
        Stream::DEFAULT.synchronize()?;
    }
    Ok(())
}

unsafe fn convolve(
    call: &mut Call,
    pass: Pass,
    dst: *mut f32,
    src: *const f32,
    w: c_int,
    h: c_int,
    taps: Taps<'_, f32>,
) -> Outcome {
    let size = Size::new(named!(w).count(NPP_SIZE_ERROR)?, named!(h).count(NPP_SIZE_ERROR)?);
    let step = Named { name: "w", value: w.saturating_mul(size_of::<f32>() as c_int) };
    // SAFETY: the caller vouches for the images.
    let (src, dst) = unsafe { (call.view(named!(src), step, size)?, call.view_mut(named!(dst), step, size)?) };
    if !size.is_empty() {
        pass(Bordered::new(src, Point::default(), Border::Constant([0.0; 4]))?, dst, taps, Stream::DEFAULT)?;
    }
    Ok(())
}
