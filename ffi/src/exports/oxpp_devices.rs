use std::ffi::{c_char, c_int};

use oxpp_core::Device;
use oxpp_ffi_arguments::*;

fn device(number: Named<c_int>) -> Outcome<Device> {
    Device::new(number.value).map_err(|error| number.blame(error))
}

/// Gives the number of GPUs. It is 0 where oxppGetDefaultMemory is the host's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppGetDeviceCount(pCount: *mut c_int) -> NppStatus {
    guard("oxppGetDeviceCount", &mut |_| {
        // SAFETY: the C caller's pointer is null or writable.
        *unsafe { out(named!(pCount)) }? = Device::count()? as c_int;
        Ok(())
    })
}

/// Gives the number of the GPU that this thread allocates on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppGetDevice(pDevice: *mut c_int) -> NppStatus {
    guard("oxppGetDevice", &mut |_| {
        // SAFETY: the C caller's pointer is null or writable.
        *unsafe { out(named!(pDevice)) }? = Device::current()?.number();
        Ok(())
    })
}

/// Chooses this thread's GPU, for the CUDA runtime too.
#[unsafe(no_mangle)]
pub extern "C" fn oxppSetDevice(nDevice: c_int) -> NppStatus {
    guard("oxppSetDevice", &mut |_| Ok(device(named!(nDevice))?.select()?))
}

/// Destroys all memory, streams and events on this thread's GPU, as cudaDeviceReset does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppResetDevice() -> NppStatus {
    // SAFETY: the C caller uses none of them again.
    guard("oxppResetDevice", &mut |_| Ok(unsafe { Device::current()?.reset() }?))
}

/// Gives a GPU's value of a cudaDeviceAttr.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppGetDeviceAttribute(nDevice: c_int, eAttribute: c_int, pValue: *mut c_int) -> NppStatus {
    guard("oxppGetDeviceAttribute", &mut |_| {
        let value = device(named!(nDevice))?.attribute(eAttribute);
        // SAFETY: the C caller's pointer is null or writable.
        *unsafe { out(named!(pValue)) }? = value.map_err(|error| Failure::blaming("eAttribute", error))?;
        Ok(())
    })
}

/// Gives a GPU's product name, and a zero after it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppGetDeviceName(nDevice: c_int, pName: *mut [c_char; 256]) -> NppStatus {
    guard("oxppGetDeviceName", &mut |_| {
        let name = device(named!(nDevice))?.name()?;
        let mut bytes = name.bytes().take(255);
        // SAFETY: the C caller's pointer is null or writable.
        *unsafe { out(named!(pName)) }? = std::array::from_fn(|_| bytes.next().unwrap_or(0) as c_char);
        Ok(())
    })
}

/// Gives the bytes of a GPU's memory that are free now, and those that it has in all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn oxppGetDeviceMemory(nDevice: c_int, pFree: *mut usize, pTotal: *mut usize) -> NppStatus {
    guard("oxppGetDeviceMemory", &mut |_| {
        // SAFETY: the C caller's pointers are null or writable.
        let (free, total) = unsafe { (out(named!(pFree))?, out(named!(pTotal))?) };
        let memory = device(named!(nDevice))?.memory()?;
        (*free, *total) = (memory.free, memory.total);
        Ok(())
    })
}
