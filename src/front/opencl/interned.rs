//! Values that are kept once for the whole process, so that comparing two is comparing addresses.
//!
//! A checked body remembers the declarations that it saw. Telling whether a later version of the
//! file, or another file, has the same ones is then exact, and takes no hashing.

use std::hash::{Hash, Hasher};
use std::ops::Deref;

use crate::ir::intern::Interner;

#[derive(Debug)]
pub struct Interned<T: 'static>(&'static T);

impl<T: Hash + Eq> Interned<T> {
    pub fn new(table: &'static Interner<T>, value: T) -> Interned<T> {
        Interned(table.get(table.intern_owned(value)))
    }
}

impl<T> Interned<T> {
    pub fn get(self) -> &'static T {
        self.0
    }
}

impl<T> Clone for Interned<T> {
    fn clone(&self) -> Interned<T> {
        *self
    }
}

impl<T> Copy for Interned<T> {}

impl<T> PartialEq for Interned<T> {
    fn eq(&self, other: &Interned<T>) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T> Eq for Interned<T> {}

impl<T> Hash for Interned<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl<T> Deref for Interned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}
