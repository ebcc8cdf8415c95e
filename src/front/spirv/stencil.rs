//! A function's instructions in a form that edits elsewhere leave equal.
//!
//! Ids are renumbered in order of first mention, and lines and debug info are set aside. The
//! translation sees nothing else of a function, so it need not run while this stays the same.

use std::ops::Range;

use rspirv::spirv::Op as Code;
use rustc_hash::FxHashMap;

use super::binary::{Id, Instruction, instructions};
use super::error::*;
use super::index::{Index, Line};

#[derive(Default)]
pub struct Stencil {
    pub words: Vec<u32>,
    /// The module's id for each of the stencil's. The first is 0 in both.
    pub ids: Vec<Id>,
    pub places: Places,
}

/// Where a function's instructions stand in this revision.
#[derive(Default)]
pub struct Places {
    /// The offset of each instruction, by ordinal.
    pub offsets: Vec<u32>,
    /// Each distinct line.
    pub lines: Vec<Line>,
    /// An index into `lines` for each instruction, by ordinal. The end may be missing.
    pub line_of: Vec<Option<u32>>,
}

impl Places {
    pub fn line(&self, ordinal: u32) -> Option<Line> {
        Some(self.lines[(*self.line_of.get(ordinal as usize)?)? as usize])
    }
}

struct Cutter<'a> {
    index: &'a Index<'a>,
    stencil: Stencil,
    numbers: FxHashMap<Id, Id>,
}

impl Stencil {
    pub fn of_function(index: &Index, words: &Range<usize>) -> Result<Stencil> {
        let mut cutter = Cutter::new(index, words.len());
        let (mut line, mut known_lines) = (None, FxHashMap::default());
        for inst in instructions(&index.words[..words.end], words.start) {
            let inst = inst?;
            let places = &mut cutter.stencil.places;
            match inst.code {
                Code::Line => {
                    let new = Line::of(inst).map_err(|error| error.at_word(inst.at))?;
                    if !index.strings.contains_key(&new.file) {
                        return Err(invalid!("the file of OpLine is no string").at_word(inst.at));
                    }
                    line = Some(*known_lines.entry(new).or_insert_with(|| {
                        places.lines.push(new);
                        places.lines.len() as u32 - 1
                    }));
                }
                Code::NoLine => line = None,
                _ if index.is_ignored(inst) => {}
                _ => {
                    if line.is_some() {
                        places.line_of.resize(places.offsets.len(), None);
                        places.line_of.push(line);
                    }
                    places.offsets.push(inst.at as u32);
                    cutter.add(inst).map_err(|error| error.at_word(inst.at))?;
                    line =
                        line.filter(|_| !rspirv::grammar::reflect::is_block_terminator(inst.code));
                }
            }
        }
        Ok(cutter.stencil)
    }

    pub fn of_operation(index: &Index, operation: Instruction) -> Result<Stencil> {
        let mut cutter = Cutter::new(index, operation.operands.len());
        cutter.add(operation)?;
        Ok(cutter.stencil)
    }
}

impl<'a> Cutter<'a> {
    fn new(index: &'a Index, words: usize) -> Cutter<'a> {
        let stencil =
            Stencil { words: Vec::with_capacity(words), ids: vec![0], ..Stencil::default() };
        let mut numbers = FxHashMap::with_capacity_and_hasher(words / 5, Default::default());
        numbers.insert(0, 0);
        Cutter { index, stencil, numbers }
    }

    fn add(&mut self, inst: Instruction) -> Result {
        let mut case_words = 1;
        if inst.code == Code::Switch {
            let ty = self.index.definition(self.index.definition(inst.word(0)?)?.ty);
            case_words += usize::from(ty.is_ok_and(|ty| ty.operands.first() > Some(&32)));
        } else if inst.code == Code::ExtInst {
            let set = self.index.definition(inst.word(0)?)?;
            require!(set.code == Code::ExtInstImport, "%{} is not an instruction set", set.id);
        }
        let Stencil { words, ids, .. } = &mut self.stencil;
        words.push(((inst.end() - inst.at) as u32) << 16 | inst.code as u32);
        let mut put = |word: u32, is_id: bool| {
            let number = || {
                ids.push(word);
                ids.len() as u32 - 1
            };
            words.push(if is_id { *self.numbers.entry(word).or_insert_with(number) } else { word });
        };
        [inst.ty, inst.id].into_iter().filter(|&id| id != 0).for_each(|id| put(id, true));
        inst.for_each_word(case_words, &mut put)
    }
}
