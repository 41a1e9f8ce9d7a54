//! Internal. Spreads independent jobs over threads, if the front end allows any. No result depends on their number.

use std::cell::Cell;
use std::iter;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, TrySendError};
use std::thread::{self, Scope, ScopedJoinHandle};

static THREADS: AtomicUsize = AtomicUsize::new(1);

// The jobs of a `map` keep every thread busy, so they start no more themselves.
thread_local!(static IS_MAPPING: Cell<bool> = const { Cell::new(false) });

pub fn set_threads(threads: usize) {
    THREADS.store(threads.max(1), Ordering::Relaxed);
}

pub fn threads() -> usize {
    if cfg!(target_arch = "wasm32") || IS_MAPPING.get() { 1 } else { THREADS.load(Ordering::Relaxed) }
}

/// The results are in the order of the jobs.
pub fn map<'a, J: Sync, R: Send>(jobs: &'a [J], work: impl Fn(&'a J) -> R + Sync) -> Vec<R> {
    if threads().min(jobs.len()) < 2 {
        return jobs.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_jobs = || {
        let positions = iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        IS_MAPPING.set(true);
        let results = Vec::from_iter(positions.map_while(|at| Some((at, work(jobs.get(at)?)))));
        IS_MAPPING.set(false);
        results
    };
    in_order(thread::scope(|scope| {
        let helpers = Vec::from_iter((1..threads().min(jobs.len())).filter_map(|_| start(scope, take_jobs)));
        let mut results = take_jobs();
        results.extend(helpers.into_iter().flat_map(finish));
        results
    }))
}

/// For work that one job does while the others wait for it. It may use every thread.
pub fn for_all_jobs<R>(work: impl FnOnce() -> R) -> R {
    let was_mapping = IS_MAPPING.replace(false);
    let result = work();
    IS_MAPPING.set(was_mapping);
    result
}

/// Does two things at once. `here` runs on this thread.
pub fn join<A, B: Send>(here: impl FnOnce() -> A, beside: impl Fn() -> B + Sync) -> (A, B) {
    if threads() < 2 {
        return (here(), beside());
    }
    thread::scope(|scope| {
        let helper = start(scope, &beside);
        (here(), helper.map_or_else(&beside, finish))
    })
}

/// Works on jobs while `produce` still hands over more, so that few wait at a time. The results are in their order.
pub fn stream<J: Send, R: Send>(produce: impl FnOnce(&mut dyn FnMut(J)), work: impl Fn(J) -> R + Sync) -> Vec<R> {
    let mut results = Vec::new();
    if threads() < 2 {
        produce(&mut |job| results.push(work(job)));
        return results;
    }
    let (sender, waiting) = mpsc::sync_channel(threads());
    let (waiting, mut jobs, mut results) = (Mutex::new(waiting), 0, Vec::new());
    let take_jobs =
        || Vec::from_iter(iter::from_fn(|| waiting.lock().ok()?.recv().ok()).map(|(at, job)| (at, work(job))));
    thread::scope(|scope| {
        let mut helpers = Vec::new();
        produce(&mut |job| {
            helpers.extend((1..threads()).contains(&jobs).then(|| start(scope, take_jobs)).flatten());
            if let Err(TrySendError::Full((at, job)) | TrySendError::Disconnected((at, job))) =
                sender.try_send((jobs, job))
            {
                results.push((at, work(job)));
            }
            jobs += 1;
        });
        drop(sender);
        results.extend(take_jobs());
        results.extend(helpers.into_iter().flat_map(finish));
    });
    in_order(results)
}

/// A thread that the system refuses only leaves more to the others.
fn start<'scope, R: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> R + Send + 'scope,
) -> Option<ScopedJoinHandle<'scope, R>> {
    thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, work).ok()
}

fn finish<R>(helper: ScopedJoinHandle<R>) -> R {
    helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn in_order<R>(mut results: Vec<(usize, R)>) -> Vec<R> {
    results.sort_unstable_by_key(|&(at, _)| at);
    results.into_iter().map(|(_, result)| result).collect()
}
