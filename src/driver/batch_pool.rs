//! Working on many modules at once, each within a time limit.
//!
//! A worker is a thread that takes one module after another. That shares the work better than many
//! threads on one module do, and bounds the memory. Only a module that would otherwise run on alone
//! at the end gets all the threads.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;
use parking_lot::Mutex;

use super::{Canceller, Resources};

/// How long cancelled work may take to notice. Its thread is then given up.
const GRACE: Duration = Duration::from_secs(2);
const TICK: Duration = Duration::from_millis(20);

/// Why a task has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfinished {
    Panicked,
    TimedOut,
}

/// Does task number `index`, and returns `None` if it was cancelled.
pub type Work<T> = dyn Fn(usize, &Resources, &Canceller) -> Option<T> + Send + Sync;

pub struct BatchPool<T> {
    /// How much work each task seems to be. They start in this order.
    pub sizes: Vec<u64>,
    pub work: Box<Work<T>>,
    pub time_limit: Duration,
    /// Once this is used, running tasks are cancelled and no more start.
    pub interrupt: Canceller,
}

struct Progress<T> {
    pool: BatchPool<T>,
    /// The total size from each task on.
    remaining: Vec<u64>,
    all_threads: Resources,
    next: AtomicUsize,
    running: Mutex<Vec<RunningTask>>,
}

struct RunningTask {
    index: usize,
    started: Instant,
    canceller: Canceller,
    cancelled_at: Option<Instant>,
}

/// A task's index, and its result unless it was interrupted.
type Done<T> = (usize, Option<Result<T, Unfinished>>);

impl<T: Send + 'static> BatchPool<T> {
    /// Runs as many tasks at once as `resources` has threads, and tells `report` of each as it ends.
    pub fn run(
        self,
        resources: &Resources,
        mut report: impl FnMut(usize, Result<T, Unfinished>),
    ) -> io::Result<()> {
        let count = self.sizes.len();
        let mut remaining = self.sizes.clone();
        for index in (1..count).rev() {
            remaining[index - 1] += remaining[index];
        }
        let progress = Arc::new(Progress {
            pool: self,
            remaining,
            all_threads: resources.clone(),
            next: AtomicUsize::new(0),
            running: Mutex::default(),
        });
        let (sender, results) = crossbeam_channel::unbounded();
        for _ in 0..resources.threads().min(count) {
            progress.start_worker(&sender)?;
        }
        let mut ended = 0;
        while ended < count {
            if let Ok((index, result)) = results.recv_timeout(TICK) {
                ended += 1;
                if let Some(result) = result {
                    report(index, result);
                }
            }
            // What the cache has gathered must not wait for the end of a slow task.
            resources.commit_cache();
            for index in progress.supervise() {
                progress.end(index, None, &sender);
                progress.start_worker(&sender)?;
            }
        }
        Ok(())
    }
}

impl<T: Send + 'static> Progress<T> {
    fn start_worker(self: &Arc<Self>, results: &Sender<Done<T>>) -> io::Result<()> {
        let one_thread = self.all_threads.narrowed()?;
        let this = self.clone();
        let results = results.clone();
        one_thread.pool.clone().spawn(move || while this.run_next(&one_thread, &results) {});
        Ok(())
    }

    /// Returns whether the worker goes on.
    fn run_next(&self, one_thread: &Resources, results: &Sender<Done<T>>) -> bool {
        let index = self.next.fetch_add(1, Ordering::Relaxed);
        let Some(&size) = self.pool.sizes.get(index) else { return false };
        if self.pool.interrupt.is_cancelled() {
            return results.send((index, None)).is_ok();
        }
        let canceller = Canceller::default();
        let started = Instant::now();
        let entry =
            RunningTask { index, started, canceller: canceller.clone(), cancelled_at: None };
        self.running.lock().push(entry);
        let is_large =
            size.saturating_mul(self.all_threads.threads() as u64) > self.remaining[index];
        let resources = if is_large { &self.all_threads } else { one_thread };
        let work = AssertUnwindSafe(|| (self.pool.work)(index, resources, &canceller));
        let result = catch_unwind(work).map_err(|_| Unfinished::Panicked).transpose();
        // If the task is not listed, it was given up, and another worker has taken this one's place.
        let is_listed = self.running.lock().extract_if(.., |task| task.index == index).count() > 0;
        if is_listed {
            self.end(index, result, results);
        }
        is_listed
    }

    fn end(&self, index: usize, result: Option<Result<T, Unfinished>>, to: &Sender<Done<T>>) {
        let is_late = !self.pool.interrupt.is_cancelled();
        let _ = to.send((index, result.or(is_late.then_some(Err(Unfinished::TimedOut)))));
    }

    /// Cancels the tasks whose time is up, and returns those that have not stopped for that.
    fn supervise(&self) -> Vec<usize> {
        let mut running = self.running.lock();
        for task in running.iter_mut() {
            if task.started.elapsed() > self.pool.time_limit || self.pool.interrupt.is_cancelled() {
                task.canceller.cancel();
                task.cancelled_at.get_or_insert_with(Instant::now);
            }
        }
        let is_stuck =
            |task: &mut RunningTask| task.cancelled_at.is_some_and(|at| at.elapsed() > GRACE);
        running.extract_if(.., is_stuck).map(|task| task.index).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_that_panics_or_never_ends_fails_alone() {
        let work = |index, _: &Resources, canceller: &Canceller| match index {
            1 => panic!("on purpose"),
            2 => loop {
                std::thread::park();
            },
            3 => std::iter::repeat_with(|| canceller.is_cancelled()).find(|&it| it).and(None),
            _ => Some(index),
        };
        let time_limit = Duration::from_millis(50);
        let interrupt = Canceller::default();
        let pool = BatchPool { sizes: vec![0; 5], work: Box::new(work), time_limit, interrupt };
        let mut results = Vec::new();
        pool.run(&Resources::new(1, None).unwrap(), |_, result| results.push(result)).unwrap();
        let panicked = Err(Unfinished::Panicked);
        let late = Err(Unfinished::TimedOut);
        assert_eq!(results, [Ok(0), panicked, late, late, Ok(4)]);
    }
}
