//! Lists under plain numbers. [`ListMap`](crate::ir::ListMap) is the form with typed keys.

use std::ops::Index;

/// A list for each of a dense set of keys, all in one allocation.
#[derive(Clone, Debug)]
pub struct Adjacency<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Adjacency<T> {
    /// Groups `pairs` by key, keeping their order. Every key is below `keys`.
    pub fn new(keys: usize, pairs: &[(u32, T)]) -> Adjacency<T> {
        let mut starts = vec![0; keys + 1];
        pairs.iter().for_each(|pair| starts[pair.0 as usize] += 1);
        for key in 0..keys {
            starts[key + 1] += starts[key];
        }
        let mut items = vec![T::default(); pairs.len()];
        for &(key, item) in pairs.iter().rev() {
            starts[key as usize] -= 1;
            items[starts[key as usize] as usize] = item;
        }
        Adjacency { starts, items }
    }
}

impl<T> Index<usize> for Adjacency<T> {
    type Output = [T];

    #[inline]
    fn index(&self, key: usize) -> &[T] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}
