//! Sharing work among threads. The caller works too, so small jobs never wake one.

use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::{ptr, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::float_mode::in_default_float_mode;
use super::system::{Cores, keep_code_mapped};
use super::{environment, job, memory};

/// The most threads that can be set.
pub const MAX_THREADS: usize = 1024;
/// A good size for one task. Costs count bytes moved, or work that takes as long.
pub const TASK_COST: usize = 256 << 10;
/// The work that repays waking one more thread.
const THREAD_COST: usize = 512 << 10;

static CHOSEN_THREADS: AtomicUsize = AtomicUsize::new(0);
static NAMED_THREADS: LazyLock<usize> =
    LazyLock::new(|| environment::read("OXPP_NUM_THREADS", "a whole number", |word| word.parse().ok()).unwrap_or(0));

/// The most threads that one call uses, the caller's among them.
pub fn num_threads() -> usize {
    fixed_threads().unwrap_or_else(|| this_process().workers().usable_cores()).min(MAX_THREADS)
}

fn fixed_threads() -> Option<usize> {
    [CHOSEN_THREADS.load(Ordering::Relaxed), *NAMED_THREADS].into_iter().find(|&count| count > 0)
}

/// As many of `wanted` threads as a call may use.
pub fn threads_for(wanted: usize) -> usize {
    if wanted > 1 { wanted.min(num_threads()) } else { 1 }
}

/// Sets that for the whole process. 0 restores the default: `OXPP_NUM_THREADS`, or else the cores.
pub fn set_num_threads(count: usize) {
    CHOSEN_THREADS.store(count, Ordering::Relaxed);
}

/// Calls `worker` on as many threads as `cost` repays. Their iterators share out `0..tasks`.
///
/// A worker that runs out of memory leaves its task, which the caller repeats once the others have given theirs back.
/// So a call that has begun to write has the memory to finish.
pub fn share(tasks: usize, cost: usize, worker: &(dyn Fn(&mut dyn Iterator<Item = usize>) + Sync)) {
    let wanted = tasks.min(cost / THREAD_COST);
    let Some(pool) = (wanted > 1 && fixed_threads() != Some(1)).then(|| this_process().workers().pool()).flatten()
    else {
        return worker(&mut (0..tasks));
    };
    let (next, left) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let untaken = || std::iter::from_fn(|| Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&task| task < tasks));
    job::run(&pool, pool.current_num_threads().min(wanted - 1), &|| {
        let mut latest = None;
        let mut work = || {
            worker(&mut untaken().inspect(|&task| latest = Some(task)));
            Ok(())
        };
        if memory::catching(|| in_default_float_mode(&mut work)).is_err() {
            left.lock().unwrap_or_else(PoisonError::into_inner).extend(latest);
        }
    });
    let mut undone = left.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().chain(untaken()).peekable();
    if undone.peek().is_some() {
        memory::finishing(|| worker(&mut undone));
    }
}

/// A forked child has none of its parent's threads, and may have a locked copy of its mutex, so it
/// leaves the parent's `Process` alone and makes its own.
struct Process {
    id: u32,
    workers: Mutex<Workers>,
}

#[derive(Default)]
struct Workers {
    /// All that a caller or the main thread has been allowed.
    cores: Cores,
    /// How many of them the control group's quota pays for.
    usable_cores: Option<usize>,
    pool: Option<Arc<ThreadPool>>,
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
        let fresh = Box::leak(Box::new(Process { id, workers: Mutex::default() }));
        let _ = PROCESS.compare_exchange(known, fresh, Ordering::AcqRel, Ordering::Acquire);
    }
}

impl Process {
    fn workers(&self) -> MutexGuard<'_, Workers> {
        let mut workers = self.workers.lock().unwrap_or_else(PoisonError::into_inner);
        let cores = workers.cores.with_allowed();
        if cores != workers.cores {
            *workers = Workers { cores, ..Workers::default() };
        }
        workers
    }
}

impl Workers {
    fn usable_cores(&mut self) -> usize {
        let count = || self.cores.run_apart(thread::available_parallelism).ok()?.ok().map(usize::from);
        self.usable_cores = self.usable_cores.or_else(count);
        self.usable_cores.unwrap_or(1)
    }

    /// `None` if the caller works alone, or the system refuses the threads.
    fn pool(&mut self) -> Option<Arc<ThreadPool>> {
        let helpers = fixed_threads().unwrap_or_else(|| self.usable_cores()).min(MAX_THREADS) - 1;
        if self.pool.as_ref().map_or(0, |pool| pool.current_num_threads()) != helpers {
            keep_code_mapped();
            let build = || ThreadPoolBuilder::new().num_threads(helpers).thread_name(|i| format!("oxpp-{i}")).build();
            self.pool = (helpers > 0).then(|| self.cores.run_apart(build).ok()?.ok()).flatten().map(Arc::new);
        }
        self.pool.clone()
    }
}
