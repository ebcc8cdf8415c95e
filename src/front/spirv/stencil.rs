//! A function's instructions in a form that edits elsewhere leave equal.
//!
//! Ids are renumbered in order of first mention, and lines and debug info are set aside. The
//! translation sees nothing else of a function, so it need not run while this stays the same.

use std::ops::Range;
use std::sync::Arc;

use rspirv::grammar::reflect::is_block_terminator;
use rspirv::spirv::Op as Code;
use rustc_hash::FxHashMap;

use super::binary::{Environment, Id, Instruction, instructions};
use super::definitions::Definitions;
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
        let mut builder = StencilBuilder::new(index, Environment::OpenCl, words.len());
        for inst in instructions(&index.words[..words.end], words.start) {
            let inst = inst?;
            add_to_kernel(&mut builder, index, inst).map_err(|error| error.at_word(inst.at))?;
        }
        Ok(builder.finish())
    }

    /// A name for a function that has none, which it keeps when others come and go.
    pub fn name_by_content(&self) -> String {
        let bytes: Vec<u8> = self.words.iter().flat_map(|word| word.to_le_bytes()).collect();
        format!("function.{:08x}", xxhash_rust::xxh3::xxh3_64(&bytes) as u32)
    }

    pub fn of_operation(index: &Index, operation: Instruction) -> Result<Stencil> {
        let mut builder = StencilBuilder::new(index, Environment::OpenCl, operation.operands.len());
        builder.copy(operation)?;
        Ok(builder.finish())
    }
}

#[inline]
fn add_to_kernel(builder: &mut StencilBuilder, index: &Index, inst: Instruction) -> Result {
    match inst.code {
        Code::Line => {
            let line = Line::of(inst)?;
            require!(index.strings.contains_key(&line.file), "the file of OpLine is no string");
            builder.set_line(Some(line));
        }
        Code::NoLine => builder.set_line(None),
        _ if index.is_ignored(inst) => {}
        _ => builder.add(inst)?,
    }
    Ok(())
}

pub struct StencilBuilder<'a> {
    definitions: &'a Definitions<'a>,
    environment: Environment,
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
    pub fn new(
        definitions: &'a Definitions,
        environment: Environment,
        words: usize,
    ) -> StencilBuilder<'a> {
        let mut stencil_ids = FxHashMap::with_capacity_and_hasher(words / 3, Default::default());
        stencil_ids.insert(0, 0);
        // An instruction has about four words, and a result.
        let mut ids = Vec::with_capacity(words / 3);
        ids.push(0);
        let offsets = Vec::with_capacity(words / 3);
        StencilBuilder {
            definitions,
            environment,
            words: Vec::with_capacity(words),
            ids,
            stencil_ids,
            places: InstPositions { offsets, ..InstPositions::default() },
            line_numbers: FxHashMap::default(),
            current_line: None,
        }
    }

    pub fn finish(self) -> Stencil {
        Stencil { words: self.words.into(), ids: self.ids.into(), places: self.places.into() }
    }

    /// Gives an instruction the next ordinal.
    #[inline]
    pub fn add(&mut self, inst: Instruction) -> Result {
        self.note_position(inst);
        self.copy(inst)
    }

    /// The ordinal of the next instruction.
    pub fn next_ordinal(&self) -> usize {
        self.places.offsets.len()
    }

    /// Sets the line of the instructions to come.
    pub fn set_line(&mut self, line: Option<Line>) {
        let lines = &mut self.places.lines;
        self.current_line = line.map(|line| {
            *self.line_numbers.entry(line).or_insert_with(|| {
                lines.push(line);
                lines.len() as u32 - 1
            })
        });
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
            let ty = self.definitions.definition(self.definitions.definition(inst.word(0)?)?.ty);
            case_words += usize::from(ty.is_ok_and(|ty| ty.operands.first() > Some(&32)));
        } else if inst.code == Code::ExtInst {
            let set = self.definitions.definition(inst.word(0)?)?;
            require!(set.code == Code::ExtInstImport, "%{} is not an instruction set", set.id);
        }
        self.words.push(((inst.end() - inst.at) as u32) << 16 | inst.code as u32);
        for id in [inst.ty, inst.id] {
            if id != 0 {
                self.push_id(id);
            }
        }
        inst.for_each_word(self.environment, case_words, &mut |word, is_id| {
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
