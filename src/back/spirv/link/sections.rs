//! The instructions that precede a module's functions, in the order that SPIR-V prescribes.

use std::ops::{Index, IndexMut};

use rspirv::spirv::{Decoration, Op as Opcode};

use crate::back::spirv::code::{first_word, literal_string, string_words};

#[derive(Clone, Copy)]
pub enum Section {
    /// Capabilities, extensions, instruction sets and the memory model.
    Features,
    EntryPoints,
    ExecutionModes,
    /// `OpString` and `OpSource`.
    Strings,
    Names,
    Decorations,
    /// Types, constants and variables, each before its uses.
    Declarations,
    /// The functions that have no body.
    Imports,
}

#[derive(Default)]
pub struct Sections([Vec<u32>; Section::Imports as usize + 1]);

impl Sections {
    /// The operands must fit in one instruction.
    pub fn put(
        &mut self,
        section: Section,
        opcode: Opcode,
        operands: impl IntoIterator<Item = u32>,
    ) {
        let words = &mut self[section];
        let start = words.len();
        words.push(0);
        words.extend(operands);
        words[start] = first_word(opcode, words.len() - start - 1);
    }

    pub fn decorate(
        &mut self,
        id: u32,
        decoration: Decoration,
        literals: impl IntoIterator<Item = u32>,
    ) {
        let operands = [id, decoration as u32].into_iter().chain(literals);
        self.put(Section::Decorations, Opcode::Decorate, operands);
    }

    /// A name that no string can hold is left out, as it changes nothing.
    pub fn name(&mut self, id: u32, escaped: &str) {
        if let Some(text) = literal_string(escaped) {
            self.put(Section::Names, Opcode::Name, [id].into_iter().chain(string_words(&text)));
        }
    }

    pub fn string(&mut self, id: u32, text: &str) {
        self.put(Section::Strings, Opcode::String, [id].into_iter().chain(string_words(text)));
    }

    pub fn into_words(self) -> impl Iterator<Item = Vec<u32>> {
        self.0.into_iter()
    }
}

impl Index<Section> for Sections {
    type Output = Vec<u32>;

    fn index(&self, section: Section) -> &Vec<u32> {
        &self.0[section as usize]
    }
}

impl IndexMut<Section> for Sections {
    fn index_mut(&mut self, section: Section) -> &mut Vec<u32> {
        &mut self.0[section as usize]
    }
}
