//! Finds data races between work-items, with vector clocks.
//!
//! In LLVM a load that races gives `undef`, and so does a byte after two stores that race. That is
//! how a lost barrier, or an access that has moved across one, comes to show.
//!
//! A load may run before the store that it races with. It is then noted as *overtaken*, and the
//! whole run is repeated with that knowledge.

use respin::internal::ir::Ordering;
use rustc_hash::{FxHashMap, FxHashSet};

use super::accesses::Place;
use super::memory::ObjectId;

pub const MAX_ITEMS: usize = 4;

/// A time for each work-item. Its own advances whenever it lets others catch up with it.
type Clock = [u32; MAX_ITEMS];

/// When each work-item last accessed a byte, in each way. 0 is never.
#[derive(Clone, Copy, Default)]
struct History {
    read: Clock,
    written: Clock,
    read_atomically: Clock,
    written_atomically: Clock,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Read {
    object: ObjectId,
    offset: usize,
    item: usize,
    time: u32,
}

#[derive(Clone, Copy, Default)]
struct Knowledge {
    /// What has happened before this work-item's next access.
    now: Clock,
    /// What its atomic stores pass on, because of an earlier release fence.
    fenced: Clock,
    /// What its atomic loads have seen, for a later acquire fence.
    seen: Clock,
}

pub struct Races {
    items: Vec<Knowledge>,
    histories: FxHashMap<ObjectId, Vec<History>>,
    /// What an acquiring load learns at each atomic variable.
    released: FxHashMap<(ObjectId, usize), Clock>,
    pub overtaken: FxHashSet<Read>,
}

impl Races {
    pub fn new(count: usize, overtaken: FxHashSet<Read>) -> Races {
        let mut items = vec![Knowledge::default(); count];
        for (item, knowledge) in items.iter_mut().enumerate() {
            knowledge.now[item] = 1;
        }
        Races { items, histories: FxHashMap::default(), released: FxHashMap::default(), overtaken }
    }

    /// Notes a load, and returns the offsets at which it races.
    pub fn read(&mut self, item: usize, place: &Place, ordering: Option<Ordering>) -> Vec<usize> {
        if let Some(ordering) = ordering
            && let Some(released) = self.released.get(&(place.object, place.bytes.start))
        {
            let knowledge = &mut self.items[item];
            merge(&mut knowledge.seen, released);
            if acquires(ordering) {
                merge(&mut knowledge.now, released);
            }
        }
        let now = self.items[item].now;
        let mut raced = Vec::new();
        for (offset, history) in histories(&mut self.histories, place) {
            let read = Read { object: place.object, offset, item, time: now[item] };
            let is_overtaken = !self.overtaken.is_empty() && self.overtaken.contains(&read);
            if is_overtaken || history.has_unordered_write(&now, ordering) {
                raced.push(offset);
            }
            match ordering {
                Some(_) => history.read_atomically[item] = now[item],
                None => history.read[item] = now[item],
            }
        }
        raced
    }

    /// Notes a store, and returns the offsets at which it races with another.
    pub fn write(&mut self, item: usize, place: &Place, ordering: Option<Ordering>) -> Vec<usize> {
        let now = self.items[item].now;
        let mut raced = Vec::new();
        for (offset, history) in histories(&mut self.histories, place) {
            if history.has_unordered_write(&now, ordering) {
                raced.push(offset);
            }
            let mut reads = history.read;
            if ordering.is_none() {
                merge(&mut reads, &history.read_atomically);
            }
            for (reader, &latest) in reads.iter().enumerate() {
                for time in now[reader] + 1..=latest {
                    self.overtaken.insert(Read {
                        object: place.object,
                        offset,
                        item: reader,
                        time,
                    });
                }
            }
            match ordering {
                Some(_) => history.written_atomically[item] = now[item],
                None => history.written[item] = now[item],
            }
        }
        if let Some(ordering) = ordering {
            let released = self.released.entry((place.object, place.bytes.start)).or_default();
            merge(released, &self.items[item].fenced);
            if releases(ordering) {
                merge(released, &now);
                self.items[item].now[item] += 1;
            }
        }
        raced
    }

    pub fn fence(&mut self, item: usize, ordering: Ordering) {
        let knowledge = &mut self.items[item];
        if acquires(ordering) {
            merge(&mut knowledge.now, &knowledge.seen);
        }
        if releases(ordering) {
            knowledge.fenced = knowledge.now;
            knowledge.now[item] += 1;
        }
    }

    /// All that these work-items have done happens before all that any of them does next.
    pub fn barrier(&mut self, items: &[usize]) {
        let mut shared = Clock::default();
        for &item in items {
            merge(&mut shared, &self.items[item].now);
        }
        for &item in items {
            self.items[item].now = shared;
            self.items[item].now[item] += 1;
        }
    }
}

impl History {
    /// Whether a store conflicts with an access at `now`. Atomics do not conflict with each other.
    fn has_unordered_write(&self, now: &Clock, ordering: Option<Ordering>) -> bool {
        is_ahead(&self.written, now)
            || ordering.is_none() && is_ahead(&self.written_atomically, now)
    }
}

fn histories<'a>(
    all: &'a mut FxHashMap<ObjectId, Vec<History>>,
    place: &Place,
) -> impl Iterator<Item = (usize, &'a mut History)> + use<'a> {
    let histories = all.entry(place.object).or_default();
    if histories.len() < place.bytes.end {
        histories.resize(place.bytes.end, History::default());
    }
    place.bytes.clone().zip(&mut histories[place.bytes.clone()])
}

fn is_ahead(times: &Clock, now: &Clock) -> bool {
    times.iter().zip(now).any(|(time, known)| time > known)
}

fn merge(into: &mut Clock, from: &Clock) {
    for (time, &other) in into.iter_mut().zip(from) {
        *time = other.max(*time);
    }
}

fn acquires(ordering: Ordering) -> bool {
    matches!(ordering, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst)
}

fn releases(ordering: Ordering) -> bool {
    matches!(ordering, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst)
}
