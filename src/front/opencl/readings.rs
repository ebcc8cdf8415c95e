//! Source that the options leave open to more than one reading, such as OpenCL C 1.2 or else 2.0.

use std::sync::Arc;

use super::edits::Unit;
use super::reader::Reader;
use crate::front::Revision;
use crate::workers::Workers;

/// One program's units under different settings, in order of preference. There is one at least.
#[derive(Clone, Debug)]
pub struct Readings {
    units: Vec<Arc<Unit>>,
}

impl Readings {
    pub fn new(units: Vec<Unit>) -> Readings {
        assert!(!units.is_empty(), "a program has a reading");
        Readings { units: units.into_iter().map(Arc::new).collect() }
    }

    pub fn units(&self) -> impl Iterator<Item = &Unit> {
        self.units.iter().map(|unit| &**unit)
    }

    /// Stands for all the files, in the key of a cache entry.
    pub fn digest(&self) -> Vec<u8> {
        self.units().flat_map(|unit| *unit.digest().as_bytes()).collect()
    }
}

/// Chooses among readings. Each has a reader of its own, which remembers its bodies.
#[derive(Default)]
pub struct ReadingChooser {
    readers: Vec<Reader>,
}

impl ReadingChooser {
    /// The first of the revisions that have the fewest errors.
    pub fn read(
        &mut self,
        readings: &Readings,
        salvages: bool,
        workers: &impl Workers,
    ) -> Revision {
        let (_, revision) = self.choose(readings, salvages, workers);
        revision
    }

    /// That revision, after the index of its reading.
    pub fn choose(
        &mut self,
        readings: &Readings,
        salvages: bool,
        workers: &impl Workers,
    ) -> (usize, Revision) {
        self.readers.resize_with(readings.units.len(), Reader::default);
        let mut best = self.readers[0].read(&readings.units[0], salvages, workers);
        let mut chosen = 0;
        for (index, unit) in readings.units.iter().enumerate().skip(1) {
            if error_count(&best) == 0 {
                break;
            }
            let other = self.readers[index].read(unit, salvages, workers);
            if error_count(&other) < error_count(&best) {
                best = other;
                chosen = index;
            }
        }
        (chosen, best)
    }
}

fn error_count(revision: &Revision) -> usize {
    revision.diagnostics.iter().filter(|message| message.is_error()).count()
}
