use std::ffi::c_int;
use std::sync::{PoisonError, RwLock};

use oxpp_base::{AnyViewMut, Border, BorderFill, C1, Location, PixelType, Size, Stream};
use oxpp_ffi_arguments::{Call, NPP_SIZE_ERROR, Named, Outcome, guard, host_array, named};
use oxpp_filter::{AnyFilterSource, AnyTaps, ConvolveSettings, Taps, filter_column_any, filter_row_any};

use crate::taps::line_taps;

/// The radius of the kernel that setConvolutionKernel takes.
pub const KERNEL_RADIUS: usize = 8;
/// Its length.
pub const KERNEL_LENGTH: usize = 2 * KERNEL_RADIUS + 1;

/// Kept on the host and sent with each launch, so that no device state is written.
/// cbindgen:ignore
static KERNEL: RwLock<[f32; KERNEL_LENGTH]> = RwLock::new([0.0; KERNEL_LENGTH]);

/// cbindgen:ignore
type Pass = fn(AnyFilterSource<'_>, AnyViewMut<'_>, AnyTaps<'_>, ConvolveSettings, Stream) -> oxpp_base::Result<()>;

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
    // SAFETY: both images have `w * h` floats, and the kernel has `2 * radius + 1`.
    guard("convolutionRowCPU", &mut |_| unsafe { with_given_kernel(filter_row_any, dst, src, kernel, w, h, radius) });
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
    // SAFETY: both images have `w * h` floats, and the kernel has `2 * radius + 1`.
    guard("convolutionColumnCPU", &mut |_| unsafe {
        with_given_kernel(filter_column_any, dst, src, kernel, w, h, radius)
    });
}

/// Copies KERNEL_LENGTH taps for the two functions below. Calls already queued keep their taps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn setConvolutionKernel(host_kernel: *mut f32) {
    guard("setConvolutionKernel", &mut |_| {
        // SAFETY: the pointer is null or leads to KERNEL_LENGTH floats.
        let taps = unsafe { host_array(named!(host_kernel).cast_const()) }?;
        *KERNEL.write().unwrap_or_else(PoisonError::into_inner) = taps;
        Ok(())
    });
}

/// convolutionRowCPU's sum with those taps, queued in the default stream. Host memory works too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn convolutionRowsGPU(dst: *mut f32, src: *mut f32, w: c_int, h: c_int) {
    // SAFETY: both images have `w * h` floats.
    guard("convolutionRowsGPU", &mut |call| unsafe { with_set_kernel(call, filter_row_any, dst, src, w, h) });
}

/// The same along columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn convolutionColumnsGPU(dst: *mut f32, src: *mut f32, w: c_int, h: c_int) {
    // SAFETY: both images have `w * h` floats.
    guard("convolutionColumnsGPU", &mut |call| unsafe { with_set_kernel(call, filter_column_any, dst, src, w, h) });
}

/// # Safety
/// As for `convolve`.
unsafe fn with_set_kernel(call: &mut Call, pass: Pass, dst: *mut f32, src: *const f32, w: c_int, h: c_int) -> Outcome {
    let kernel = *KERNEL.read().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the images are as `convolve` asks.
    unsafe { convolve(call, pass, dst, src, w, h, Taps::from_slice(&kernel, KERNEL_RADIUS)?.into()) }
}

/// # Safety
/// As for `convolve`, and `kernel` must be null or have `2 * radius + 1` taps.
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
    // SAFETY: the images are as `convolve` asks, and there are `length` taps. The loop checks that they can meet.
    unsafe {
        let taps = line_taps(&mut kernel_call, named!(kernel), length, named!(radius))?;
        convolve(&mut call, pass, dst, src, w, h, taps)?;
    }
    // Pinned and managed memory went to the GPU, and the caller expects to read the result.
    if call.location() == Some(Location::Device) {
        Stream::DEFAULT.synchronize()?;
    }
    Ok(())
}

/// # Safety
/// Each image must be null or `h` tight rows of `w` floats.
unsafe fn convolve(
    call: &mut Call,
    pass: Pass,
    dst: *mut f32,
    src: *const f32,
    w: c_int,
    h: c_int,
    taps: AnyTaps<'_>,
) -> Outcome {
    let size = Size::new(named!(w).count(NPP_SIZE_ERROR)?, named!(h).count(NPP_SIZE_ERROR)?);
    let step = Named { name: "w", value: w.saturating_mul(size_of::<f32>() as c_int) };
    let pixel = PixelType::of::<f32, C1>();
    // SAFETY: each pointer is null, which is refused, or leads to tight rows of that size.
    let (src, dst) = unsafe {
        (call.view(named!(src).cast(), step, size, pixel)?, call.view_mut(named!(dst).cast(), step, size, pixel)?)
    };
    if !size.is_empty() {
        let settings = ConvolveSettings { border: BorderFill::by(Border::Constant), ..Default::default() };
        pass(src.into(), dst, taps, settings, Stream::DEFAULT)?;
    }
    Ok(())
}
