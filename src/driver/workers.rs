//! The threads that a build runs on.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use rayon::prelude::*;
use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use super::fork::Fork;
use crate::workers::Workers;

/// Room for the deepest nesting that the reader accepts. It is only touched when used.
const STACK_BYTES: usize = 64 << 20;

/// With fewer, a build could not do one thing while it sets up the next.
const FIRST_THREADS: usize = 2;

/// The threads of a pool that have not been started. On a small module, each one costs more than it
/// saves. The others do all the work meanwhile, as no job is for a certain thread.
#[derive(Default)]
pub struct Reserve {
    /// The last one is started next.
    threads: Mutex<Vec<ThreadBuilder>>,
}

impl Reserve {
    /// Sees to it that so many of the pool's threads run, if it has them.
    pub fn start_up_to(&self, count: usize) {
        let mut threads = self.threads.lock();
        while let Some(thread) = threads.pop_if(|thread| thread.index() < count) {
            // If the system refuses, the build only takes longer.
            _ = start(thread);
        }
    }
}

fn start(thread: ThreadBuilder) -> io::Result<()> {
    let builder = std::thread::Builder::new().name(format!("worker {}", thread.index()));
    builder.stack_size(STACK_BYTES).spawn(|| thread.run()).map(drop)
}

/// A pool with that many threads; 0 means one for each core.
pub fn pool(threads: usize) -> io::Result<ThreadPool> {
    build(threads, start)
}

/// The same, but only the first few run until the reserve starts more.
pub fn pool_with_reserve(threads: usize) -> io::Result<(ThreadPool, Reserve)> {
    let mut waiting = Vec::new();
    let pool = build(threads, |thread| {
        if thread.index() < FIRST_THREADS {
            return start(thread);
        }
        waiting.push(thread);
        Ok(())
    })?;
    waiting.reverse();
    Ok((pool, Reserve { threads: waiting.into() }))
}

fn build(
    mut threads: usize,
    spawn: impl FnMut(ThreadBuilder) -> io::Result<()>,
) -> io::Result<ThreadPool> {
    if let Some(cap) = memory_cap() {
        // A cap counts all of each stack, as much again that the C library reserves for each
        // thread, and a second set of threads in a batch. Half should be left for the work.
        let affordable = usize::try_from(cap / (8 * STACK_BYTES as u64)).unwrap_or(usize::MAX);
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        threads = if threads == 0 { cores() } else { threads }.min(affordable.max(1));
    }
    ThreadPoolBuilder::new()
        .num_threads(threads)
        .spawn_handler(spawn)
        .build()
        .map_err(io::Error::other)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pool_works_before_its_reserve_starts_and_grows_with_it() {
        let (pool, reserve) = pool_with_reserve(6).unwrap();
        let thread_of_job = |_: &()| rayon::current_thread_index().unwrap();
        let used = pool.install(|| CurrentPool.map(&[(); 100], thread_of_job));
        assert!(used.iter().all(|&index| index < FIRST_THREADS), "{used:?}");

        reserve.start_up_to(5);
        assert_eq!(reserve.threads.lock().len(), 1);
        reserve.start_up_to(usize::MAX);
        assert_eq!(pool.broadcast(|context| context.index()), [0, 1, 2, 3, 4, 5]);
    }
}
