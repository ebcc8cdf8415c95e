//! A table for some of a module's ids, which finds them without hashing.

use crate::front::spirv::binary::Id;
use crate::front::spirv::error::*;

pub struct IdMap<T> {
    /// For each id below the bound, one more than its place in `items`, or 0.
    places: Vec<u32>,
    items: Vec<T>,
}

impl<T: Default> IdMap<T> {
    pub fn new(bound: Id) -> IdMap<T> {
        IdMap { places: vec![0; bound as usize], items: Vec::new() }
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<&T> {
        self.items.get((*self.places.get(id as usize)? as usize).checked_sub(1)?)
    }

    /// The item of an id, which is the default if it had none.
    #[inline]
    pub fn entry(&mut self, id: Id) -> Result<&mut T> {
        let Some(place) = self.places.get_mut(id as usize).filter(|_| id != 0) else {
            return Err(invalid!("%{id} is beyond the header's id bound"));
        };
        if *place == 0 {
            self.items.push(T::default());
            *place = self.items.len() as u32;
        }
        Ok(&mut self.items[*place as usize - 1])
    }
}
