//! Internal. Spreads independent jobs over threads, if the front end allows any. No result depends on their number.

use std::sync::atomic::{AtomicUsize, Ordering};

static THREADS: AtomicUsize = AtomicUsize::new(1);

pub fn set_threads(threads: usize) {
    THREADS.store(threads.max(1), Ordering::Relaxed);
}

pub fn threads() -> usize {
    if cfg!(target_arch = "wasm32") { 1 } else { THREADS.load(Ordering::Relaxed) }
}

/// The results are in the order of the jobs.
pub fn map<'a, J: Sync, R: Send>(jobs: &'a [J], work: impl Fn(&'a J) -> R + Sync) -> Vec<R> {
    if threads().min(jobs.len()) < 2 {
        return jobs.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_jobs = || {
        let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        Vec::from_iter(positions.map_while(|at| Some((at, work(jobs.get(at)?)))))
    };
    let mut results = std::thread::scope(|scope| {
        // A thread that the system refuses only leaves more to the others.
        let start = |_| std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, take_jobs).ok();
        let helpers = Vec::from_iter((1..threads().min(jobs.len())).filter_map(start));
        let mut results = take_jobs();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|&(at, _)| at);
    results.into_iter().map(|(_, result)| result).collect()
}
