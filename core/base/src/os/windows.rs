//! The same as `linux.rs`, for Windows.

use std::ffi::{CStr, OsString, c_void};
use std::os::windows::ffi::OsStringExt;
use std::path::PathBuf;
use std::{io, ptr};

use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleFileNameW, GetModuleHandleExW,
};
use windows_sys::Win32::System::ProcessStatus::K32EnumProcessModules;
use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetProcessAffinityMask};

pub const DRIVER: &str = "nvcuda.dll";

/// Null, since that runtime is built only for Linux.
pub fn host_runtime_symbol(_: &CStr) -> *mut c_void {
    ptr::null_mut()
}

pub fn loaded_libraries() -> Vec<PathBuf> {
    const LONGEST_PATH: u32 = 1 << 15;
    let mut modules = Vec::new();
    loop {
        let (room, mut needed) = (size_of_val(modules.as_slice()) as u32, 0);
        // SAFETY: it writes at most the bytes that it is told of, and one number.
        unsafe { K32EnumProcessModules(GetCurrentProcess(), modules.as_mut_ptr(), room, &mut needed) };
        modules.resize(needed as usize / size_of::<usize>(), ptr::null_mut());
        if needed <= room {
            break;
        }
    }
    let mut path = vec![0; LONGEST_PATH as usize];
    let file = |module| {
        // SAFETY: it writes at most the characters that it is told of, and none for a module that has gone.
        let length = unsafe { GetModuleFileNameW(module, path.as_mut_ptr(), LONGEST_PATH) };
        OsString::from_wide(&path[..length as usize]).into()
    };
    modules.into_iter().map(file).collect()
}

pub fn keep_code_mapped() {
    let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
    // SAFETY: with these flags it takes any address, and writes one handle.
    unsafe { GetModuleHandleExW(flags, keep_code_mapped as *const u16, &mut ptr::null_mut()) };
}

pub fn aligned_malloc(bytes: usize, alignment: usize) -> *mut c_void {
    assert!(alignment.is_power_of_two());
    // SAFETY: it takes any size, and the alignment is a power of two.
    unsafe { libc::aligned_malloc(bytes, alignment) }
}

pub use libc::aligned_free;

/// A new thread gets the process's cores, whichever thread starts it, so they only need to be watched.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Cores(usize);

impl Cores {
    pub fn with_allowed(mut self) -> Self {
        // SAFETY: it writes two words.
        unsafe { GetProcessAffinityMask(GetCurrentProcess(), &mut self.0, &mut 0) };
        self
    }

    pub fn run_apart<T: Send>(self, work: impl FnOnce() -> T + Send) -> io::Result<T> {
        Ok(work())
    }
}
