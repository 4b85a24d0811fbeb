//! The cores that the process may use. One pinned thread must not decide that for the others.

use std::{io, mem, ptr, thread};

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
