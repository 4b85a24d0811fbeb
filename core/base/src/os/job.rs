//! Offers a call's work to a pool's threads.
//!
//! Waking a thread can take longer than a small image does, and the pool may be busy with another call. Rayon's
//! own scope would wait for every helper to start. Here one that comes too late is turned away.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use rayon::ThreadPool;

/// How long the caller stays awake for the helpers' last tasks. Sleeping would add a wake-up to the call.
const PATIENCE: Duration = Duration::from_micros(300);
const CLOSED: usize = 1 << (usize::BITS - 1);

struct Job {
    /// It dangles once the job is closed and has no helpers.
    work: *const (dyn Fn() + Sync),
    /// The helpers at work, and `CLOSED`.
    state: AtomicUsize,
    caller: Thread,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

// SAFETY: `work` is `Sync`, and is only used while the caller waits.
unsafe impl Send for Job {}
// SAFETY: threads share only `work`, which is `Sync`, and fields that lock or are atomic.
unsafe impl Sync for Job {}

/// Runs `own` here, with a function that wakes so many of a pool's threads. Those that start before `own` returns run `work`.
pub fn run(work: &(dyn Fn() + Sync), own: impl FnOnce(&dyn Fn(&ThreadPool, usize))) {
    /// Also when the caller unwinds.
    struct Closing<'a>(&'a Job);
    impl Drop for Closing<'_> {
        fn drop(&mut self) {
            self.0.close();
        }
    }

    // SAFETY: only the lifetime changes, and `Closing` waits until no helper can use it.
    let erased = unsafe { std::mem::transmute::<&(dyn Fn() + Sync), *const (dyn Fn() + Sync + 'static)>(work) };
    let job = Arc::new(Job { work: erased, state: AtomicUsize::new(0), caller: thread::current(), panic: None.into() });
    let closing = Closing(&job);
    own(&|pool, helpers| std::iter::repeat_n(Arc::clone(&job), helpers).for_each(|job| pool.spawn(move || job.help())));
    drop(closing);
    let panic = job.panic.lock().unwrap_or_else(PoisonError::into_inner).take();
    if let Some(panic) = panic {
        panic::resume_unwind(panic);
    }
}

impl Job {
    fn help(&self) {
        let enter = |state| (state < CLOSED).then_some(state + 1);
        if self.state.fetch_update(Ordering::Acquire, Ordering::Relaxed, enter).is_err() {
            return;
        }
        // SAFETY: the caller waits while this helper is counted.
        if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(|| unsafe { (*self.work)() })) {
            *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(panic);
        }
        if self.state.fetch_sub(1, Ordering::Release) == CLOSED + 1 {
            self.caller.unpark();
        }
    }

    fn close(&self) {
        self.state.fetch_or(CLOSED, Ordering::Relaxed);
        let start = Instant::now();
        while self.state.load(Ordering::Acquire) != CLOSED {
            if start.elapsed() < PATIENCE { thread::yield_now() } else { thread::park() }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Barrier, mpsc};

    use super::*;

    fn run_on(pool: &ThreadPool, work: &(dyn Fn() + Sync)) {
        run(work, |wake| {
            wake(pool, 1);
            work();
        });
    }

    fn one_helper() -> ThreadPool {
        rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap()
    }

    #[test]
    fn a_busy_pool_neither_delays_the_caller_nor_runs_its_work_later() {
        let (pool, (release, released), calls) = (one_helper(), mpsc::channel::<()>(), AtomicUsize::new(0));
        pool.spawn(move || released.recv().unwrap());
        run_on(&pool, &|| _ = calls.fetch_add(1, Ordering::Relaxed));
        release.send(()).unwrap();
        pool.install(|| {});
        assert_eq!(calls.into_inner(), 1);
    }

    #[test]
    fn the_caller_waits_for_a_slow_helper_and_takes_its_panic() {
        let (pool, both) = (one_helper(), Barrier::new(2));
        let work = || {
            both.wait();
            if rayon::current_thread_index().is_some() {
                thread::sleep(100 * PATIENCE);
                panic!("in the helper");
            }
        };
        let panic = panic::catch_unwind(AssertUnwindSafe(|| run_on(&pool, &work))).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"in the helper"));
    }
}
