//! Whether there is a GPU, and whether this build can run on it.

use std::sync::OnceLock;

use cudarc::driver::sys::CUdevice_attribute::*;
use cudarc::driver::sys::{CUdevice, CUresult};

use super::compiler;
use super::device::name_of;
use super::driver::{Driver, call};
use crate::os::environment;
use crate::{Error, Result};

pub const OLDEST_COMPUTE_CAPABILITY: (i32, i32) = (7, 5);

/// The driver, with CUDA started.
pub fn initialised() -> Result<&'static Driver> {
    const WITHOUT_GPU: [u32; 2] = [CUresult::CUDA_ERROR_NO_DEVICE as u32, CUresult::CUDA_ERROR_STUB_LIBRARY as u32];
    let driver = Driver::get()?;
    // SAFETY: it takes no pointer.
    unsafe { call!(driver, cuInit(0)) }.map(|()| driver).map_err(|error| match error {
        Error::Cuda { code, .. } if WITHOUT_GPU.contains(&code) => Error::NoGpu(error.to_string()),
        _ => Error::UnusableGpu(error.to_string()),
    })
}

/// Whether a program on this machine would expect to be given GPU memory.
pub fn is_gpu_preferred() -> bool {
    static PREFERRED: OnceLock<bool> = OnceLock::new();
    *PREFERRED.get_or_init(|| {
        let on_cpu = |word: &str| ["auto", "gpu", "cuda", "cpu"].contains(&word).then_some(word == "cpu");
        let forced = environment::read("OXPP_BACKEND", "auto or cpu", on_cpu) == Some(true);
        !forced && !compiler::CPU_ONLY && !matches!(initialised(), Err(Error::NoGpu(_)))
    })
}

/// A build that is meant for the CPU alone gives GPU memory only to those who name it, and then to any GPU.
pub fn check_for_allocation() -> Result<()> {
    let driver = initialised()?;
    match (compiler::CPU_ONLY, compiler::COMPILED) {
        (true, _) => Ok(()),
        (false, false) => Err(Error::UnusableGpu("it was made without nvcc".into())),
        (false, true) => check(driver, thread_device(driver)),
    }
}

/// Whether the driver can load this build's kernels for the device.
pub fn check(driver: &Driver, device: CUdevice) -> Result<()> {
    let major = driver.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device)?;
    let minor = driver.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device)?;
    if (major, minor) < OLDEST_COMPUTE_CAPABILITY {
        return Err(Error::UnusableGpu(format!("it has compute capability {major}.{minor}, which is below 7.5")));
    }
    let needed = oldest_driver(compiler::CUDA_VERSION, compiler::ARCHITECTURES, (major, minor));
    let dotted = |version: u32| format!("{}.{}", version / 1000, version % 1000 / 10);
    match driver.version()? {
        found if found >= needed => Ok(()),
        found => Err(Error::UnusableGpu(format!(
            "the driver is for CUDA {}, and on compute capability {major}.{minor} the build needs {}",
            dotted(found),
            dotted(needed)
        ))),
    }
}

/// Machine code loads on any driver of its compiler's major version, and PTX only on one as new as the compiler.
fn oldest_driver(compiler: u32, architectures: &[i32], (major, minor): (i32, i32)) -> u32 {
    let has_machine_code = architectures.iter().any(|built| built / 10 == major && built % 10 <= minor);
    if has_machine_code { compiler / 1000 * 1000 } else { compiler }
}

/// The name of the GPU that this thread allocates on, or why oxpp cannot run on it.
pub fn gpu_name() -> Result<String> {
    if !compiler::COMPILED {
        return Err(Error::NoKernels);
    }
    let driver = initialised()?;
    let device = thread_device(driver);
    check(driver, device)?;
    name_of(driver, device)
}

/// The device of the thread's context, or else the first.
pub fn thread_device(driver: &Driver) -> CUdevice {
    let mut device = 0;
    // SAFETY: it writes one integer, or fails.
    if unsafe { (driver.cuCtxGetDevice)(&mut device) } == 0 { device } else { 0 }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_ptx_needs_the_compilers_own_driver() {
        let drivers = [(8, 0), (8, 6), (8, 9), (9, 0), (10, 0)].map(|gpu| super::oldest_driver(12080, &[86, 90], gpu));
        assert_eq!(drivers, [12080, 12000, 12000, 12000, 12080]);
    }
}
