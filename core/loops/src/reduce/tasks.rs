//! Gathers the results of shared tasks in a fixed order.

use oxpp_base::cpu;
use oxpp_base::os::memory::Gather;

/// `work` of each of `0..tasks`, in that order, whichever threads did it.
pub fn collect_shared<R: Send + Sync>(tasks: usize, cost: usize, work: impl Fn(usize) -> R + Sync) -> Vec<R> {
    let results: Vec<_> = (0..tasks).map(|_| std::sync::OnceLock::new()).gather();
    cpu::share(tasks, cost, &|mine| mine.for_each(|task| drop(results[task].set(work(task)))));
    results.into_iter().map(|result| result.into_inner().expect("each task has run")).gather()
}

/// Merges `work` of each of `0..tasks` in that order, and keeps only some of the results at a time.
pub fn reduce_shared<R: Send + Sync>(
    tasks: usize,
    cost: usize,
    work: impl Fn(usize) -> R + Sync,
    merge: impl FnMut(R, R) -> R,
) -> Option<R> {
    /// Enough that threads seldom wait for each other.
    const TASKS_PER_THREAD: usize = 128;
    if cost <= 2 * cpu::TASK_COST || cpu::threads_for(tasks) == 1 {
        return (0..tasks).map(work).reduce(merge);
    }
    let batch = TASKS_PER_THREAD * cpu::threads_for(tasks.div_ceil(TASKS_PER_THREAD));
    let results = |first: usize| {
        let count = batch.min(tasks - first);
        collect_shared(count, cost / tasks * count, |task| work(first + task))
    };
    (0..tasks).step_by(batch).flat_map(results).reduce(merge)
}
