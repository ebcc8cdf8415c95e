//! The threads that a build runs on.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::fork::Fork;
use crate::llvm::Workers;

/// Room for the deepest nesting that the reader accepts. It is only touched when used.
const STACK_BYTES: usize = 64 << 20;
const READ_CHUNK_BYTES: usize = 2 << 20;

/// A pool with that many threads; 0 means one for each core.
pub fn pool(threads: usize) -> io::Result<rayon::ThreadPool> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    builder.thread_name(|index| format!("worker {index}")).build().map_err(io::Error::other)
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

/// Reads a large file in parts at once, as most of the time goes into touching fresh memory.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let length = std::fs::metadata(path)?.len() as usize;
    if length < 2 * READ_CHUNK_BYTES {
        return std::fs::read(path);
    }
    let mut bytes = vec![0; length];
    let read_chunk = |(index, chunk): (usize, &mut [u8])| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((index * READ_CHUNK_BYTES) as u64))?;
        file.read_exact(chunk)
    };
    let identity = || std::fs::metadata(path).and_then(|data| Ok((data.len(), data.modified()?)));
    let before = identity()?;
    let result = Fork::run(|fork| {
        let chunks = bytes.par_chunks_mut(READ_CHUNK_BYTES).enumerate();
        chunks.try_for_each(|chunk| fork.job(|| read_chunk(chunk)))
    });
    // The parts of a file that changed meanwhile may not belong together.
    let is_whole = result.is_ok() && before.0 == length as u64 && identity()? == before;
    if is_whole { Ok(bytes) } else { std::fs::read(path) }
}
