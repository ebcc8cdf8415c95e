//! The threads that a build runs on.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::fork::Fork;
use crate::workers::Workers;

/// Room for the deepest nesting that the reader accepts. It is only touched when used.
const STACK_BYTES: usize = 64 << 20;

/// A pool with that many threads; 0 means one for each core.
pub fn pool(mut threads: usize) -> io::Result<rayon::ThreadPool> {
    if let Some(cap) = memory_cap() {
        // A cap counts all of each stack, as much again that the C library reserves for each
        // thread, and a second set of threads in a batch. Half should be left for the work.
        let affordable = usize::try_from(cap / (8 * STACK_BYTES as u64)).unwrap_or(usize::MAX);
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        threads = if threads == 0 { cores() } else { threads }.min(affordable.max(1));
    }
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    builder.thread_name(|index| format!("worker {index}")).build().map_err(io::Error::other)
}

/// The bytes of address space that `ulimit -v` allows.
#[cfg(target_os = "linux")]
pub fn memory_cap() -> Option<u64> {
    rlimit::Resource::AS.get_soft().ok().filter(|&cap| cap != rlimit::INFINITY)
}

#[cfg(not(target_os = "linux"))]
pub fn memory_cap() -> Option<u64> {
    None
}

/// The pool that the current thread belongs to.
pub struct CurrentPool;

impl Workers for CurrentPool {
    /// Starts the jobs in order, so that a caller can put the long ones first.
    fn map<T: Sync, R: Send>(&self, items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let work = || {
            let claim =
                || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < items.len());
            std::iter::from_fn(claim).map(|index| (index, job(&items[index]))).collect::<Vec<_>>()
        };
        let threads = rayon::current_num_threads().min(items.len());
        let shares: Vec<_> = Fork::run(|fork| {
            (0..threads).into_par_iter().with_max_len(1).map(|_| fork.job(work)).collect()
        });
        let mut results: Vec<_> = shares.into_iter().flatten().collect();
        results.sort_by_key(|result| result.0);
        results.into_iter().map(|result| result.1).collect()
    }
}
