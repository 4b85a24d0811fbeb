//! Sharing work among threads. The caller works too, so small jobs never wake one.

use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{iter, ptr, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::float_mode::in_default_float_mode;
use super::system::{Cores, keep_code_mapped};
use super::{environment, job, memory};

/// The most threads that can be set.
pub const MAX_THREADS: usize = 1024;
/// A good size for one task. Costs count bytes moved, or work that takes as long.
pub const TASK_COST: usize = 256 << 10;
/// Work that takes longer than waking a thread does, even if it is all in the cache.
const LONG_COST: usize = 4 << 20;
/// The work that repays waking one more thread.
const HELPER_COST: usize = 512 << 10;
/// The same as a time.
const HELPER_TIME: Duration = Duration::from_micros(35);

static CHOSEN_THREADS: AtomicUsize = AtomicUsize::new(0);
static IS_EAGER: AtomicBool = AtomicBool::new(false);
static NAMED_THREADS: LazyLock<usize> =
    LazyLock::new(|| environment::read("OXPP_NUM_THREADS", "a whole number", |word| word.parse().ok()).unwrap_or(0));

/// The most threads that one call uses, the caller's among them.
pub fn num_threads() -> usize {
    fixed_threads().unwrap_or_else(|| this_process().workers().usable_cores()).min(MAX_THREADS)
}

fn fixed_threads() -> Option<usize> {
    [CHOSEN_THREADS.load(Ordering::Relaxed), *NAMED_THREADS].into_iter().find(|&count| count > 0)
}

/// As many of `wanted` threads as a call would get now.
pub fn threads_for(wanted: usize) -> usize {
    match if wanted > 1 { wanted.min(num_threads()) } else { 1 } {
        1 => 1,
        threads => threads.min(this_process().spare_cores().unwrap_or(0).max(1)),
    }
}

/// The threads that [`share`] starts at once for work of this cost. It is for a loop that does more work if it is split.
pub fn threads_at_once(cost: usize) -> usize {
    threads_for(1 + helpers_for_cost(cost))
}

/// Sets that for the whole process. 0 restores the default: `OXPP_NUM_THREADS`, or else the cores.
pub fn set_num_threads(count: usize) {
    CHOSEN_THREADS.store(count, Ordering::Relaxed);
}

/// Makes work that may be short wake threads at once too, so that tests reach them with small images.
pub fn share_eagerly() {
    IS_EAGER.store(true, Ordering::Relaxed);
}

/// Calls `worker` on as many threads as the work repays. Their iterators share out `0..tasks`.
///
/// A cost is a rough guess. It decides at the start only for work that is plainly long, and the time of the caller's first
/// task may then add threads.
///
/// A worker that runs out of memory leaves its task, which the caller repeats once the others have given theirs back.
/// So a call that has begun to write has the memory to finish.
pub fn share(tasks: usize, cost: usize, worker: &(dyn Fn(&mut dyn Iterator<Item = usize>) + Sync)) {
    if tasks < 2 || cost < 2 * TASK_COST || fixed_threads() == Some(1) {
        return worker(&mut (0..tasks));
    }
    let (process, next, left) = (this_process(), AtomicUsize::new(0), Mutex::new(Vec::new()));
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&task| task < tasks);
    let work = |mine: &mut dyn Iterator<Item = usize>| {
        let (_busy, mut latest) = (process.count_busy(), None);
        let mut work = || {
            worker(&mut mine.inspect(|&task| latest = Some(task)));
            Ok(())
        };
        if memory::catching(|| in_default_float_mode(&mut work)).is_err() {
            left.lock().unwrap_or_else(PoisonError::into_inner).extend(latest);
        }
    };
    // A helper gives way to callers that have come since. It would hold up its task whenever one had its core.
    let help = || work(&mut iter::from_fn(|| process.spare_cores().and_then(|_| take())));
    job::run(&help, |wake| {
        let (start, mut own_tasks, mut woken) = (Instant::now(), 0, 0);
        work(&mut iter::from_fn(take).inspect(|&task| {
            let untaken = tasks - task - 1;
            let repaid = match own_tasks {
                0 => helpers_for_cost(cost),
                1 => helpers_for_time(start.elapsed(), untaken),
                _ => return,
            };
            own_tasks += 1;
            let wanted = repaid.min(untaken).min(woken + process.spare_cores().unwrap_or(0));
            if let Some(pool) = (wanted > woken).then(|| process.pool()).flatten() {
                let more = wanted.min(pool.current_num_threads()).saturating_sub(woken);
                wake(&pool, more);
                woken += more;
            }
        }));
    });
    let left = left.into_inner().unwrap_or_else(PoisonError::into_inner);
    let mut undone = left.into_iter().chain(iter::from_fn(take)).peekable();
    if undone.peek().is_some() {
        memory::finishing(|| worker(&mut undone));
    }
}

fn helpers_for_cost(cost: usize) -> usize {
    if cost < LONG_COST && !IS_EAGER.load(Ordering::Relaxed) { 0 } else { (cost / HELPER_COST).saturating_sub(1) }
}

/// The first share passes while sleeping threads wake.
fn helpers_for_time(of_one_task: Duration, tasks: usize) -> usize {
    ((of_one_task.div_duration_f32(HELPER_TIME) * tasks as f32) as usize).saturating_sub(1)
}

/// A forked child has none of its parent's threads, and may have a locked copy of its mutex, so it
/// leaves the parent's `Process` alone and makes its own.
struct Process {
    id: u32,
    workers: Mutex<Workers>,
    /// Callers and helpers that are at shared work.
    busy: AtomicUsize,
    /// How many may be: the cores, or the threads that were set if those are more.
    room: AtomicUsize,
}

struct Busy<'a>(&'a AtomicUsize);

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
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
        let fresh =
            Box::leak(Box::new(Process { id, workers: Mutex::default(), busy: 0.into(), room: MAX_THREADS.into() }));
        let _ = PROCESS.compare_exchange(known, fresh, Ordering::AcqRel, Ordering::Acquire);
    }
}

impl Process {
    fn count_busy(&self) -> Busy<'_> {
        self.busy.fetch_add(1, Ordering::Relaxed);
        Busy(&self.busy)
    }

    /// `None` if too many threads are busy already.
    fn spare_cores(&self) -> Option<usize> {
        self.room.load(Ordering::Relaxed).checked_sub(self.busy.load(Ordering::Relaxed))
    }

    fn pool(&self) -> Option<Arc<ThreadPool>> {
        let mut workers = self.workers();
        let pool = workers.pool()?;
        self.room.store(workers.usable_cores().max(pool.current_num_threads() + 1), Ordering::Relaxed);
        Some(pool)
    }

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_time_wakes_helpers_for_work_that_may_be_short() {
        assert_eq!([LONG_COST - 1, LONG_COST].map(helpers_for_cost), [0, 7]);
        assert_eq!([9, 12, 500].map(|time| helpers_for_time(Duration::from_micros(time), 6)), [0, 1, 84]);
    }

    #[test]
    fn each_task_runs_once_among_many_callers() {
        thread::scope(|scope| {
            for _ in 0..6 {
                scope.spawn(|| {
                    let runs = [const { AtomicUsize::new(0) }; 40];
                    share(runs.len(), runs.len() * TASK_COST, &|tasks| {
                        for task in tasks {
                            thread::sleep(2 * HELPER_TIME);
                            runs[task].fetch_add(1, Ordering::Relaxed);
                        }
                    });
                    assert_eq!(runs.map(AtomicUsize::into_inner), [1; 40]);
                });
            }
        });
    }
}
