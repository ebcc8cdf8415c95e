//! A function's instructions in a form that edits elsewhere leave equal.
//!
//! Ids are renumbered in order of first mention, and lines and debug info are set aside. The
//! translation sees nothing else of a function, so it need not run while this stays the same.

use std::ops::Range;
use std::sync::Arc;

use rspirv::grammar::reflect::is_block_terminator;
use rspirv::spirv::Op as Code;
use rustc_hash::FxHashMap;

use super::binary::{Id, Instruction, instructions};
use super::error::*;
use super::index::{Index, Line};

/// Cloning it is cheap. A kernel that is also called is translated twice from one stencil.
#[derive(Clone)]
pub struct Stencil {
    pub words: Arc<Vec<u32>>,
    /// The module's id for each of the stencil's. The first is 0 in both.
    pub ids: Arc<Vec<Id>>,
    pub places: Arc<InstPositions>,
}

/// Where a function's instructions stand in this revision.
#[derive(Default)]
pub struct InstPositions {
    /// The offset of each instruction, by ordinal.
    pub offsets: Vec<u32>,
    /// Each distinct line.
    pub lines: Vec<Line>,
    /// An index into `lines` for each instruction, by ordinal. The end may be missing.
    pub line_of: Vec<Option<u32>>,
}

impl InstPositions {
    pub fn line(&self, ordinal: u32) -> Option<Line> {
        Some(self.lines[(*self.line_of.get(ordinal as usize)?)? as usize])
    }
}

impl Stencil {
    pub fn of_function(index: &Index, words: &Range<usize>) -> Result<Stencil> {
        let mut builder = StencilBuilder::new(index, words.len());
        for inst in instructions(&index.words[..words.end], words.start) {
            let inst = inst?;
            builder.add(inst).map_err(|error| error.at_word(inst.at))?;
        }
        Ok(builder.finish())
    }

    pub fn of_operation(index: &Index, operation: Instruction) -> Result<Stencil> {
        let mut builder = StencilBuilder::new(index, operation.operands.len());
        builder.copy(operation)?;
        Ok(builder.finish())
    }
}

struct StencilBuilder<'a> {
    index: &'a Index<'a>,
    words: Vec<u32>,
    ids: Vec<Id>,
    /// The inverse of `ids`.
    stencil_ids: FxHashMap<Id, Id>,
    places: InstPositions,
    /// The inverse of `places.lines`.
    line_numbers: FxHashMap<Line, u32>,
    current_line: Option<u32>,
}

impl<'a> StencilBuilder<'a> {
    fn new(index: &'a Index, words: usize) -> StencilBuilder<'a> {
        let mut stencil_ids = FxHashMap::with_capacity_and_hasher(words / 5, Default::default());
        stencil_ids.insert(0, 0);
        StencilBuilder {
            index,
            words: Vec::with_capacity(words),
            ids: vec![0],
            stencil_ids,
            places: InstPositions::default(),
            line_numbers: FxHashMap::default(),
            current_line: None,
        }
    }

    fn finish(self) -> Stencil {
        Stencil { words: self.words.into(), ids: self.ids.into(), places: self.places.into() }
    }

    #[inline]
    fn add(&mut self, inst: Instruction) -> Result {
        match inst.code {
            Code::Line => self.start_line(Line::of(inst)?)?,
            Code::NoLine => self.current_line = None,
            _ if self.index.is_ignored(inst) => {}
            _ => {
                self.note_position(inst);
                self.copy(inst)?;
            }
        }
        Ok(())
    }

    fn start_line(&mut self, line: Line) -> Result {
        require!(self.index.strings.contains_key(&line.file), "the file of OpLine is no string");
        let lines = &mut self.places.lines;
        self.current_line = Some(*self.line_numbers.entry(line).or_insert_with(|| {
            lines.push(line);
            lines.len() as u32 - 1
        }));
        Ok(())
    }

    fn note_position(&mut self, inst: Instruction) {
        let places = &mut self.places;
        if self.current_line.is_some() {
            places.line_of.resize(places.offsets.len(), None);
            places.line_of.push(self.current_line);
            // An `OpLine` holds to the end of its block.
            if is_block_terminator(inst.code) {
                self.current_line = None;
            }
        }
        places.offsets.push(inst.at as u32);
    }

    /// Appends an instruction, with the stencil's ids.
    fn copy(&mut self, inst: Instruction) -> Result {
        let mut case_words = 1;
        if inst.code == Code::Switch {
            // A case is as wide as the selector.
            let ty = self.index.definition(self.index.definition(inst.word(0)?)?.ty);
            case_words += usize::from(ty.is_ok_and(|ty| ty.operands.first() > Some(&32)));
        } else if inst.code == Code::ExtInst {
            let set = self.index.definition(inst.word(0)?)?;
            require!(set.code == Code::ExtInstImport, "%{} is not an instruction set", set.id);
        }
        self.words.push(((inst.end() - inst.at) as u32) << 16 | inst.code as u32);
        for id in [inst.ty, inst.id] {
            if id != 0 {
                self.push_id(id);
            }
        }
        inst.for_each_word(case_words, &mut |word, is_id| {
            if is_id { self.push_id(word) } else { self.words.push(word) }
        })
    }

    #[inline]
    fn push_id(&mut self, id: Id) {
        let own = *self.stencil_ids.entry(id).or_insert_with(|| {
            self.ids.push(id);
            self.ids.len() as u32 - 1
        });
        self.words.push(own);
    }
}
