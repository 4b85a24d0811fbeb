//! Sharing work among threads. The caller works too, so small jobs never wake one.

use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::{ptr, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{float_mode, job};

/// The most threads that can be set.
pub const MAX_THREADS: usize = 1024;
/// A good size for one task. Costs count bytes moved, or work that takes as long.
pub const TASK_COST: usize = 256 << 10;
/// The work that repays waking one more thread.
const THREAD_COST: usize = 512 << 10;

static CHOSEN_THREADS: AtomicUsize = AtomicUsize::new(0);
static DEFAULT_THREADS: LazyLock<usize> = LazyLock::new(|| {
    let named = std::env::var("OXPP_NUM_THREADS").ok().and_then(|text| text.trim().parse().ok());
    named.filter(|&count| count > 0).unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from))
});

/// The most threads that one call uses, the caller's among them.
pub fn num_threads() -> usize {
    match CHOSEN_THREADS.load(Ordering::Relaxed) {
        0 => *DEFAULT_THREADS,
        chosen => chosen,
    }
    .min(MAX_THREADS)
}

/// Sets that for the whole process. 0 restores the default: `OXPP_NUM_THREADS`, or else the cores.
pub fn set_num_threads(count: usize) {
    CHOSEN_THREADS.store(count, Ordering::Relaxed);
}

/// Calls `worker` on as many threads as `cost` repays. Their iterators share out `0..tasks`.
pub fn share(tasks: usize, cost: usize, worker: &(dyn Fn(&mut dyn Iterator<Item = usize>) + Sync)) {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut mine = std::iter::from_fn(|| Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&task| task < tasks));
        float_mode::with_default(&mut || worker(&mut mine));
    };
    let threads = num_threads();
    let helpers = threads.min(tasks).min(cost / THREAD_COST).saturating_sub(1);
    match (helpers > 0).then(|| pool(threads - 1)).flatten() {
        Some(pool) => job::run(&pool, helpers, &work),
        None => work(),
    }
}

/// A forked child has none of its parent's threads, and may have a locked copy of its mutex, so it
/// leaves the parent's `Process` alone and makes its own.
struct Process {
    id: u32,
    pool: Mutex<Option<Arc<ThreadPool>>>,
}

fn this_process() -> &'static Process {
    static PROCESS: AtomicPtr<Process> = AtomicPtr::new(ptr::null_mut());
    let id = std::process::id();
    loop {
        let known = PROCESS.load(Ordering::Acquire);
        // SAFETY: it is null or a leaked box.
        if let Some(process) = unsafe { known.as_ref() }.filter(|process| process.id == id) {
            return process;
        }
        let fresh = Box::leak(Box::new(Process { id, pool: Mutex::new(None) }));
        let _ = PROCESS.compare_exchange(known, fresh, Ordering::AcqRel, Ordering::Acquire);
    }
}

/// `None` if the system refuses the threads.
fn pool(threads: usize) -> Option<Arc<ThreadPool>> {
    let mut pool = this_process().pool.lock().unwrap_or_else(PoisonError::into_inner);
    if pool.as_ref().is_none_or(|pool| pool.current_num_threads() != threads) {
        keep_code_mapped();
        let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("oxpp-{index}"));
        *pool = builder.build().ok().map(Arc::new);
    }
    pool.clone()
}

/// Stops `dlclose` from unmapping the code that the threads sleep in, whichever library holds it.
fn keep_code_mapped() {
    // SAFETY: `dladdr` fills the zeroed struct with a path that lives as long as this code does.
    unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(keep_code_mapped as *const _, &mut found) != 0 {
            libc::dlopen(found.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
        }
    }
}
