//! What only Linux does in this way.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::{io, mem, ptr, thread};

/// The file of NVIDIA's driver.
pub const DRIVER: &str = "libcuda.so.1";

/// A symbol of oxpp's host-only CUDA runtime, or null if the process does not use that.
pub fn host_runtime_symbol(name: &CStr) -> *mut c_void {
    // SAFETY: the name ends in NUL.
    unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }
}

/// The files of the libraries that the process has loaded.
pub fn loaded_libraries() -> Vec<PathBuf> {
    unsafe extern "C" fn add(library: *mut libc::dl_phdr_info, _: usize, paths: *mut c_void) -> c_int {
        // SAFETY: the loader gives a live record with a C string, and the vector that it was given.
        unsafe {
            let path = OsStr::from_bytes(CStr::from_ptr((*library).dlpi_name).to_bytes());
            (*paths.cast::<Vec<PathBuf>>()).push(path.into());
        }
        0
    }
    let mut paths = Vec::new();
    // SAFETY: `add` takes the last argument as this vector, which nothing else uses meanwhile.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut paths).cast()) };
    paths
}

/// Stops `dlclose` from unmapping code that threads sleep in or the driver calls back, whichever library holds it.
pub fn keep_code_mapped() {
    // SAFETY: `dladdr` fills the zeroed struct with a path that lives as long as this code does.
    unsafe {
        let mut found: libc::Dl_info = mem::zeroed();
        if libc::dladdr(keep_code_mapped as *const _, &mut found) != 0 {
            libc::dlopen(found.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
        }
    }
}

/// Null if there is no memory. [`aligned_free`] takes it back.
pub fn aligned_malloc(bytes: usize, alignment: usize) -> *mut c_void {
    let mut data = ptr::null_mut();
    // SAFETY: it takes any numbers, and `data` is a place for the result.
    unsafe { libc::posix_memalign(&mut data, alignment, bytes) };
    data
}

pub use libc::free as aligned_free;

/// The cores that the process may use. One pinned thread must not decide that for the others.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Cores([u64; 16]);

impl Cores {
    /// These, and those that the calling thread or the main thread is allowed.
    pub fn with_allowed(mut self) -> Self {
        for thread in [0, std::process::id() as libc::pid_t] {
            let mut allowed = Self::default();
            // SAFETY: it writes at most the bytes that it is told of, and `cpu_set_t` is an array of words.
            unsafe { libc::sched_getaffinity(thread, size_of::<Self>(), allowed.0.as_mut_ptr().cast()) };
            self.0.iter_mut().zip(allowed.0).for_each(|(word, more)| *word |= more);
        }
        self
    }

    /// Runs `work` on a new thread that has these cores, and takes no signal that is meant for the program.
    /// The threads that it starts inherit both.
    pub fn run_apart<T: Send>(self, work: impl FnOnce() -> T + Send) -> io::Result<T> {
        let on_these = move || {
            // SAFETY: it reads the bytes that it is told of. If it fails, the thread keeps the caller's cores.
            unsafe { libc::sched_setaffinity(0, size_of::<Self>(), self.0.as_ptr().cast()) };
            work()
        };
        thread::scope(|scope| {
            let started = with_signals_blocked(|| thread::Builder::new().spawn_scoped(scope, on_these))?;
            started.join().map_err(|_| io::ErrorKind::Other.into())
        })
    }
}

/// All but those that a thread's own faults raise, which the program's handlers must still see.
fn with_signals_blocked<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: a set of signals is plain bits, and each call touches only the sets that it is given.
    unsafe {
        let (mut blocked, mut callers) = mem::zeroed();
        libc::sigfillset(&mut blocked);
        for fault in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP, libc::SIGSYS] {
            libc::sigdelset(&mut blocked, fault);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut callers);
        let result = work();
        libc::pthread_sigmask(libc::SIG_SETMASK, &callers, ptr::null_mut());
        result
    }
}
