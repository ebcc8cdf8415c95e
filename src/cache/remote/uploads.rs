//! The values that wait to be uploaded.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashMap;

use crate::cache::{Key, Kind};

/// No more is taken once so many bytes wait. As many again may be on their way.
const MAX_BYTES: usize = 64 << 20;

pub struct Upload {
    pub kind: Kind,
    pub sealed: Arc<Vec<u8>>,
}

/// Values that may be sent at the same time.
pub type Round = Vec<(Key, Arc<Vec<u8>>)>;

#[derive(Debug, PartialEq, Eq)]
pub enum Pushed {
    /// Nothing is left to do.
    Left,
    /// The caller must see to it that [`Uploads::next`] is called until it gives `None`.
    NeedsSender,
    Full,
}

#[derive(Default)]
pub struct Uploads {
    queue: Mutex<Queue>,
    idle: Condvar,
}

#[derive(Default)]
struct Queue {
    waiting: FxHashMap<Key, Upload>,
    bytes: usize,
    /// There is at most one, so that an older version of a list cannot overtake a newer one.
    has_sender: bool,
    is_closed: bool,
}

impl Uploads {
    pub fn push(&self, key: Key, upload: Upload) -> Pushed {
        let mut queue = self.queue.lock();
        if queue.is_closed {
            return Pushed::Left;
        } else if queue.bytes >= MAX_BYTES {
            return Pushed::Full;
        }
        queue.bytes += upload.sealed.len();
        queue.bytes -= queue.waiting.insert(key, upload).map_or(0, |old| old.sealed.len());
        match std::mem::replace(&mut queue.has_sender, true) {
            true => Pushed::Left,
            false => Pushed::NeedsSender,
        }
    }

    /// All that waits. Lists come after the entries that they lead to.
    pub fn next(&self) -> Option<[Round; 2]> {
        let mut queue = self.queue.lock();
        queue.bytes = 0;
        if queue.waiting.is_empty() {
            queue.has_sender = false;
            self.idle.notify_all();
            return None;
        }
        let mut entries = Round::new();
        let mut lists = Round::new();
        for (key, Upload { kind, sealed }) in queue.waiting.drain() {
            let round = if kind == Kind::Index { &mut lists } else { &mut entries };
            round.push((key, sealed));
        }
        Some([entries, lists])
    }

    /// Drops what waits, and all that comes later.
    pub fn close(&self) {
        *self.queue.lock() = Queue { is_closed: true, ..Queue::default() };
        self.idle.notify_all();
    }

    /// Returns whether the sender ended within `limit`.
    pub fn drain(&self, limit: Duration) -> bool {
        let mut queue = self.queue.lock();
        !self.idle.wait_while_for(&mut queue, |it| it.has_sender, limit).timed_out()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_queue_is_bounded_and_sends_the_newest_list_last() {
        let (uploads, [list, module]) = (Uploads::default(), [1, 2].map(|it| Key([it; 32])));
        let push =
            |key, kind, size| uploads.push(key, Upload { kind, sealed: vec![0; size].into() });
        assert_eq!(push(list, Kind::Index, 1), Pushed::NeedsSender);
        assert_eq!(push(list, Kind::Index, 2), Pushed::Left);
        assert_eq!(push(module, Kind::Module, MAX_BYTES), Pushed::Left);
        assert_eq!(push(list, Kind::Index, 3), Pushed::Full);
        let sizes = |round: Round| round.iter().map(|it| it.1.len()).collect::<Vec<_>>();
        assert_eq!(uploads.next().unwrap().map(sizes), [[MAX_BYTES], [2]]);
        assert!(!uploads.drain(Duration::ZERO));
        assert!(uploads.next().is_none() && uploads.drain(Duration::ZERO));
    }
}
