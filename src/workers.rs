//! Parallel work, for the layers that know nothing of threads.

/// Runs independent jobs, perhaps at once.
pub trait Workers: Sync {
    /// The results, in the order of `items`.
    fn map<T: Sync, R: Send>(&self, items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R>;
}
