//! Tables that remember what each name meant at any earlier moment.
//!
//! The outline fills them in the order of the file. Bodies are then checked in any order, each with
//! the macros and declarations that stood before it.

use super::text::Name;

/// How many entries a table had.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(u32);

impl Moment {
    pub const NOW: Moment = Moment(u32::MAX);
}

#[derive(Clone)]
pub struct History<T> {
    /// For each name's index, one more than the index of its latest entry.
    latest: Vec<u32>,
    entries: Vec<Entry<T>>,
}

#[derive(Clone)]
struct Entry<T> {
    name: Name,
    /// Likewise, for the entry before this one.
    previous: u32,
    shortcut: Shortcut,
    value: T,
}

/// As in a skew-binary list, these lead to any of a name's entries in a logarithmic number of steps.
/// That counts for a macro that is defined anew for each function.
#[derive(Clone, Copy, Default)]
struct Shortcut {
    /// One more than the index of an earlier entry.
    jump: u32,
    /// How many entries the name has, up to this one.
    count: u32,
}

impl<T> Default for History<T> {
    fn default() -> History<T> {
        History { latest: Vec::new(), entries: Vec::new() }
    }
}

impl<T> History<T> {
    pub fn moment(&self) -> Moment {
        Moment(self.entries.len() as u32)
    }

    pub fn set(&mut self, name: Name, value: T) {
        if self.latest.len() <= name.index() {
            self.latest.resize(name.index() + 1, 0);
        }
        let previous = self.latest[name.index()];
        let near = self.shortcut(previous);
        let middle = self.shortcut(near.jump);
        let far = self.shortcut(middle.jump);
        let is_even = near.count - middle.count == middle.count - far.count;
        let jump = if is_even { middle.jump } else { previous };
        self.entries.push(Entry {
            name,
            previous,
            shortcut: Shortcut { jump, count: near.count + 1 },
            value,
        });
        self.latest[name.index()] = self.entries.len() as u32;
    }

    fn shortcut(&self, number: u32) -> Shortcut {
        number
            .checked_sub(1)
            .map_or(Shortcut::default(), |index| self.entries[index as usize].shortcut)
    }

    #[inline]
    pub fn get(&self, name: Name, moment: Moment) -> Option<&T> {
        let mut number = *self.latest.get(name.index())?;
        loop {
            let entry = self.entries.get(number.checked_sub(1)? as usize)?;
            if number <= moment.0 {
                return Some(&entry.value);
            }
            let jump = entry.shortcut.jump;
            number = if jump > moment.0 { jump } else { entry.previous };
        }
    }

    /// What a name was first given to mean.
    pub fn first(&self, name: Name) -> Option<&T> {
        let entry = |number: u32| self.entries.get(number.checked_sub(1)? as usize);
        let latest = entry(*self.latest.get(name.index())?);
        std::iter::successors(latest, |later| entry(later.previous))
            .last()
            .map(|first| &first.value)
    }

    /// Each name that had been given a meaning, perhaps several times.
    pub fn names(&self, moment: Moment) -> impl Iterator<Item = Name> {
        self.entries.iter().take(moment.0 as usize).map(|entry| entry.name)
    }
}
