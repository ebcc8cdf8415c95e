//! Where each id of a module is defined.

use std::ops::Range;

use super::binary::{Id, Instruction};
use super::error::*;

#[derive(Default)]
pub struct Definitions<'a> {
    pub words: &'a [u32],
    /// The offset of the instruction that defines each id, or 0.
    offsets: Vec<u32>,
}

impl<'a> Definitions<'a> {
    /// Has no definitions yet. `words` has a header.
    pub fn new(words: &'a [u32]) -> Definitions<'a> {
        Definitions { words, offsets: vec![0; words[3] as usize] }
    }

    /// One more than the highest id that the header allows.
    pub fn bound(&self) -> Id {
        self.offsets.len() as Id
    }

    /// Notes an instruction's result, if it has one.
    #[inline]
    pub fn record(&mut self, inst: Instruction) -> Result {
        if inst.id != 0 {
            let Some(offset) = self.offsets.get_mut(inst.id as usize) else {
                return Err(invalid!("%{} is beyond the header's id bound", inst.id));
            };
            require!(*offset == 0, "%{} is defined twice", inst.id);
            *offset = inst.at as u32;
        }
        Ok(())
    }

    #[inline]
    pub fn offset(&self, id: Id) -> Option<usize> {
        self.offsets.get(id as usize).filter(|&&at| at != 0).map(|&at| at as usize)
    }

    pub fn definition(&self, id: Id) -> Result<Instruction<'a>> {
        let at = self.offset(id).ok_or_else(|| invalid!("%{id} is not defined"))?;
        Instruction::read(self.words, at)
    }

    /// Whether `id` is defined among these words.
    #[inline]
    pub fn is_within(&self, id: Id, words: &Range<usize>) -> bool {
        self.offset(id).is_some_and(|at| words.contains(&at))
    }
}
