//! What linking needs to know of each instruction outside functions: what it is about, and what it
//! needs.

use std::ops::Range;

use rspirv::spirv::{Decoration, NonsemanticShaderDebuginfo100Op as DebugOp, Op as Code};
use rustc_hash::FxHashSet;

use super::decorations::has_id_operands;
use super::index::ShaderIndex;
use super::scope::{Entry, Meaning, SetKind, ShaderScope};
use crate::front::spirv::binary::{Environment, Id, Instruction, RawInstruction};
use crate::front::spirv::error::*;
use crate::ir::shader::GlobalInstruction;

pub struct Listing {
    /// The instructions that stand in place of the input's. They go after all other words.
    pub added_words: Vec<u32>,
    /// The next free id.
    pub bound: Id,
    /// The place in the list of an `OpLine` that no definition has followed yet.
    open_line: Option<usize>,
    /// The last `DebugSource`.
    source: Id,
    /// The results of the instructions that must stand after the functions.
    after_functions: FxHashSet<Id>,
}

impl Listing {
    pub fn new(index: &ShaderIndex) -> Listing {
        Listing {
            added_words: Vec::new(),
            bound: index.bound(),
            open_line: None,
            source: 0,
            after_functions: FxHashSet::default(),
        }
    }
}

impl ShaderScope<'_> {
    /// Lists an instruction of the input, unless it is to be dropped.
    pub fn list(&mut self, inst: Instruction) -> Result {
        use Code::*;
        let first_use = self.shader.used_ids.len();
        let mut subject = inst.id;
        match inst.code {
            Line | NoLine if self.follows_function(inst.at) => return Ok(()),
            Decorate if self.is_of_fixed_constant(inst) => return Ok(()),
            Name | MemberName | TypeForwardPointer => subject = inst.word(0)?,
            code if code.is_annotation() => {
                self.index.check_decoration(inst)?;
                subject = inst.word(0)?;
                if has_id_operands(inst) {
                    let operands = inst.rest(if code == DecorateId { 2 } else { 3 });
                    self.shader.used_ids.extend(operands);
                }
            }
            ExecutionMode | ExecutionModeId => {
                self.index.check_mode(inst)?;
                self.shader.used_ids.push(inst.word(0)?);
                if inst.code == ExecutionModeId {
                    self.shader.used_ids.extend(inst.rest(2));
                }
            }
            Capability | Extension | MemoryModel | EntryPoint | Line | NoLine | ModuleProcessed
            | Source | SourceContinued | SourceExtension => self.note_uses(inst)?,
            _ if inst.id != 0 || inst.is_of_extension() => {
                self.note_uses(inst)?;
                self.pin_uses_from(first_use);
            }
            _ => return Err(invalid!("{inst} cannot stand outside a function")),
        }
        if matches!(inst.code, Name | MemberName) {
            inst.for_each_word(Environment::Vulkan, 1, &mut |_, _| {})?;
        }
        self.push_checked(inst, subject, first_use)?;
        if inst.code == Line {
            self.listing.open_line = Some(self.shader.globals.len() - 1);
        }
        Ok(())
    }

    /// Defines and lists an `OpExtInst`. Outside functions only those without semantics may stand.
    pub fn add_extended(&mut self, inst: Instruction) -> Result {
        let kind = self.set_kind(inst)?;
        require!(kind != SetKind::Glsl, "{inst} of this set cannot stand outside a function");
        if kind == SetKind::Unknown {
            let raw = RawInstruction::read(self.index.words, inst.at);
            self.list_unknown(raw.expect("it has been read"));
            return self.define(inst.id, Entry::default());
        }
        let first_use = self.shader.used_ids.len();
        if kind == SetKind::Obsolete {
            // Only a kept function can come to need it.
            let uses = self.possible_ids(inst.at + 1..inst.end(), &(0..0));
            self.push(inst.at..inst.end(), inst.id, uses.start as usize);
            return self.define(inst.id, Entry::default());
        }
        let is_defined = |id: &Id| self.entries.get(*id).is_some() || self.is_string(*id);
        if self.follows_function(inst.at) && !inst.rest(2).iter().all(is_defined) {
            return if kind == SetKind::DebugInfo {
                Ok(())
            } else {
                self.list_after_functions(inst)
            };
        }
        self.note_uses(inst)?;
        let mut subject = inst.id;
        let mut meaning = Meaning::Unknown;
        if kind == SetKind::DebugInfo {
            match DebugOp::from_u32(inst.word(1)?) {
                Some(DebugOp::DebugSource) => self.listing.source = inst.id,
                Some(DebugOp::DebugSourceContinued) => subject = self.listing.source,
                _ => {}
            }
        } else {
            self.pin_uses_from(first_use);
            meaning = Meaning::Token(self.distinct_digest(inst, "")? as u64);
        }
        self.push_checked(inst, subject, first_use)?;
        self.define(inst.id, Entry { meaning, ..Entry::default() })
    }

    /// Lists a non-semantic instruction that is about a function, as clspv's reflection is. It is
    /// dropped if it names a result within one, as those get other ids.
    fn list_after_functions(&mut self, inst: Instruction) -> Result {
        let is_listed = |id: &Id| {
            let is_function = self.index.definition(*id).is_ok_and(|it| it.code == Code::Function);
            is_function
                || self.entries.get(*id).is_some()
                || self.is_string(*id)
                || self.listing.after_functions.contains(id)
        };
        if !inst.rest(2).iter().all(is_listed) {
            return Ok(());
        }
        let first_use = self.shader.used_ids.len();
        self.note_uses(inst)?;
        self.pin_uses_from(first_use);
        self.push_checked(inst, inst.id, first_use)?;
        self.shader.globals.last_mut().expect("it has just been listed").follows_functions = true;
        self.listing.after_functions.insert(inst.id);
        Ok(())
    }

    /// Lists an instruction that the grammar does not know. It stays, with all that it may mention.
    pub fn list_unknown(&mut self, inst: RawInstruction) {
        let uses = self.possible_ids(inst.at + 1..inst.end(), &(0..0));
        self.pin_uses_from(uses.start as usize);
        self.push(inst.at..inst.end(), 0, uses.start as usize);
        let follows = self.follows_function(inst.at);
        self.shader.globals.last_mut().expect("it has just been listed").follows_functions =
            follows;
    }

    /// Lists a definition that the input does not have. Its operands are literals, or else all ids.
    pub fn list_new(&mut self, code: Code, ty: Id, id: Id, operands: &[u32], are_ids: bool) {
        let first_use = self.shader.used_ids.len();
        self.shader.used_ids.push(ty);
        if are_ids {
            self.shader.used_ids.extend(operands);
        }
        let added = &mut self.listing.added_words;
        let start = self.index.words.len() + added.len();
        let length = 3 + operands.len();
        added.extend([(length as u32) << 16 | code as u32, ty, id]);
        added.extend(operands);
        self.push(start..start + length, id, first_use);
    }

    /// Adds each of these words that could be an id to the used ids, and returns their place there.
    /// The results of functions are left out, but for those among the `own` words.
    pub fn possible_ids(&mut self, words: Range<usize>, own: &Range<usize>) -> Range<u32> {
        let index = self.index;
        let could_be_id = |&word: &Id| {
            (1..index.bound()).contains(&word)
                && (index.is_within(word, own) || !index.is_local(word))
        };
        let mut ids: Vec<Id> = index.words[words].iter().copied().filter(could_be_id).collect();
        ids.sort_unstable();
        ids.dedup();
        let start = self.shader.used_ids.len() as u32;
        self.shader.used_ids.extend(ids);
        start..self.shader.used_ids.len() as u32
    }

    /// Pins the variables and functions among the latest used ids.
    pub fn pin_uses_from(&mut self, first: usize) {
        for &id in &self.shader.used_ids[first..] {
            let opcode = self.index.offset(id).map(|at| self.index.words[at] & 0xffff);
            if opcode == Some(Code::Variable as u32) || opcode == Some(Code::Function as u32) {
                self.pinned.insert(id);
            }
        }
    }

    fn note_uses(&mut self, inst: Instruction) -> Result {
        let used_ids = &mut self.shader.used_ids;
        if inst.ty != 0 {
            used_ids.push(inst.ty);
        }
        inst.for_each_word(Environment::Vulkan, 1, &mut |word, is_id| {
            if is_id {
                used_ids.push(word);
            }
        })
    }

    /// Lists an instruction, whose uses start at `first_use`, if its ids are sound.
    fn push_checked(&mut self, inst: Instruction, subject: Id, first_use: usize) -> Result {
        require!(subject < self.index.bound(), "%{subject} is beyond the header's id bound");
        for &id in &self.shader.used_ids[first_use..] {
            if self.entries.get(id).is_none() && !self.is_defined_by_unknown(id) {
                require!(self.index.offset(id).is_some(), "%{id} is not defined");
                require!(!self.index.is_local(id), "%{id} is used outside its function");
            }
        }
        self.push(inst.at..inst.end(), subject, first_use);
        Ok(())
    }

    fn push(&mut self, words: Range<usize>, subject: Id, first_use: usize) {
        if let Some(line) = self.listing.open_line.take() {
            self.shader.globals[line].subject = subject;
        }
        let words = words.start as u32..words.end as u32;
        let uses = first_use as u32..self.shader.used_ids.len() as u32;
        self.shader.globals.push(GlobalInstruction {
            words,
            subject,
            uses,
            follows_functions: false,
        });
    }

    fn follows_function(&self, at: usize) -> bool {
        self.index.functions.first().is_some_and(|first| first.words.start < at)
    }

    pub fn is_string(&self, id: Id) -> bool {
        self.index.definition(id).is_ok_and(|definition| definition.code == Code::String)
    }

    /// Whether a decoration is the `SpecId` of a constant that the user has fixed.
    fn is_of_fixed_constant(&self, inst: Instruction) -> bool {
        const SPEC_ID: u32 = Decoration::SpecId as u32;
        matches!(inst.operands, [_, SPEC_ID, id] if self.spec_constants.contains_key(id))
    }
}
