//! Marking which of the input's instructions outside functions are needed, and copying those.

use std::ops::Range;

use cranelift_entity::entity_impl;
use rspirv::spirv::{
    Decoration, NonsemanticShaderDebuginfo100Op as DebugOp, Op as Opcode, StorageClass,
};
use rustc_hash::FxHashSet;

use crate::back::spirv::code::{first_word, string_words};
use crate::back::spirv::link::MAX_ID_BOUND;
use crate::back::spirv::link::sections::{Section, Sections};
use crate::ir::shader::{GlobalInstruction, ShaderModule, Strip};
use crate::ir::{EntitySet, ListMap};

const HEADER_WORDS: usize = 5;
/// The place of the bound of ids in the header.
const BOUND: usize = 3;

/// The place of the variable in a `DebugGlobalVariable`.
const DESCRIBED_VARIABLE: usize = 12;

/// An id of the module.
#[derive(Clone, Copy, PartialEq, Eq)]
struct ModuleId(u32);
entity_impl!(ModuleId);

/// An index into [`ShaderModule::globals`].
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct GlobalIndex(u32);
entity_impl!(GlobalIndex);

pub struct Globals<'a> {
    input: &'a ShaderModule,
    strip: Strip,
    by_subject: ListMap<ModuleId, GlobalIndex>,
    /// The imported instruction sets that have no semantics, and those of them that hold debug info.
    non_semantic_sets: Vec<u32>,
    debug_sets: Vec<u32>,
    marked: EntitySet<ModuleId>,
    /// Marked ids whose own instructions have not been kept yet.
    pending: Vec<u32>,
    kept: EntitySet<GlobalIndex>,
    /// The debug info that is kept, but whose uses have not been marked yet.
    kept_debug_info: Vec<GlobalIndex>,
}

pub fn words_in<'a>(input: &'a ShaderModule, range: &Range<u32>) -> &'a [u32] {
    &input.words[range.start as usize..range.end as usize]
}

/// `None` if the grammar does not know it.
pub fn opcode_of(words: &[u32]) -> Option<Opcode> {
    Opcode::from_u32(words[0] & 0xffff)
}

impl<'a> Globals<'a> {
    pub fn new(input: &'a ShaderModule, strip: Strip) -> Globals<'a> {
        let subjects = input.globals.iter().map(|global| global.subject);
        let key_count = subjects.clone().max().unwrap_or(0) as usize + 1;
        let pairs =
            subjects.enumerate().map(|(index, id)| (ModuleId(id), GlobalIndex(index as u32)));
        Globals {
            input,
            strip,
            by_subject: ListMap::new(key_count, pairs),
            non_semantic_sets: sets_named(input, "NonSemantic."),
            debug_sets: sets_named(input, "NonSemantic.Shader.DebugInfo."),
            marked: EntitySet::new(),
            pending: Vec::new(),
            kept: EntitySet::new(),
            kept_debug_info: Vec::new(),
        }
    }

    /// The first id that the input does not use.
    pub fn bound(&self) -> u32 {
        self.input.words[BOUND]
    }

    fn global(&self, index: GlobalIndex) -> &'a GlobalInstruction {
        &self.input.globals[index.0 as usize]
    }

    fn words(&self, index: GlobalIndex) -> &'a [u32] {
        words_in(self.input, &self.global(index).words)
    }

    fn all(&self) -> impl DoubleEndedIterator<Item = GlobalIndex> + use<> {
        (0..self.input.globals.len() as u32).map(GlobalIndex)
    }

    fn about(&self, id: u32) -> &[GlobalIndex] {
        if (id as usize) < self.by_subject.key_count() {
            &self.by_subject[ModuleId(id)]
        } else {
            &[]
        }
    }

    /// The `OpExtInst` that has this result.
    pub fn extended_instruction(&self, id: u32) -> Option<&'a [u32]> {
        let mut about = self.about(id).iter().map(|&index| self.words(index));
        about.find(|words| opcode_of(words) == Some(Opcode::ExtInst) && words.get(2) == Some(&id))
    }

    pub fn is_declared_by(&self, id: u32, opcode: Opcode) -> bool {
        self.about(id).iter().any(|&index| opcode_of(self.words(index)) == Some(opcode))
    }

    /// Returns the id, which may be a new one. Unchecked operands of debug info may be any number.
    #[inline]
    pub fn mark(&mut self, id: u32) -> u32 {
        if id < MAX_ID_BOUND.max(self.bound()) && self.marked.insert(ModuleId(id)) {
            self.pending.push(id);
        }
        id
    }

    pub fn is_marked(&self, id: u32) -> bool {
        self.marked.contains(ModuleId(id))
    }

    fn uses(&self, range: &Range<u32>) -> &'a [u32] {
        &self.input.used_ids[range.start as usize..range.end as usize]
    }

    /// `uses` is a range of [`ShaderModule::used_ids`].
    pub fn mark_uses(&mut self, uses: &Range<u32>) {
        for &id in self.uses(uses) {
            self.mark(id);
        }
    }

    /// Takes an id that has been marked, keeps its instructions, and marks what they use.
    pub fn next_marked(&mut self) -> Option<u32> {
        let id = self.pending.pop()?;
        for position in 0..self.about(id).len() {
            self.keep(self.about(id)[position]);
        }
        Some(id)
    }

    pub fn propagate(&mut self) {
        while self.next_marked().is_some() {}
    }

    /// Marks what the debug info uses, which has waited until now. It keeps no variable alive.
    pub fn mark_debug_info(&mut self) {
        self.propagate();
        while let Some(index) = self.kept_debug_info.pop() {
            let described = self.described_variable(self.words(index));
            for &id in self.uses(&self.global(index).uses) {
                if Some(id) != described {
                    self.mark(id);
                }
            }
            self.propagate();
        }
    }

    /// Marks the interface: all that a host, another stage or another module can see.
    pub fn mark_roots(&mut self) {
        const ALWAYS_KEPT: u32 = 0;
        self.mark(ALWAYS_KEPT);
        // Decorations precede the variables that they are about.
        let mut bindings = FxHashSet::default();
        for index in self.all() {
            let words = self.words(index);
            match (opcode_of(words), &words[1..]) {
                (Some(Opcode::Decorate), &[id, decoration, ..]) => {
                    use Decoration::*;
                    match Decoration::from_u32(decoration) {
                        Some(SpecId | BuiltIn | LinkageAttributes) => _ = self.mark(id),
                        Some(Binding) if self.strip.unused_bindings => _ = bindings.insert(id),
                        _ => {}
                    }
                }
                (Some(Opcode::Variable | Opcode::UntypedVariableKHR), &[_, id, class, ..])
                    if class != StorageClass::Private as u32 && !bindings.contains(&id) =>
                {
                    self.mark(id);
                }
                (_, &[_, id, ..]) if self.is_non_semantic_root(words) => _ = self.mark(id),
                _ => {}
            }
        }
    }

    fn keep(&mut self, index: GlobalIndex) {
        let (global, words) = (self.global(index), self.words(index));
        if self.strip.debug_info && self.is_stripped(global, words) {
            return;
        }
        self.kept.insert(index);
        match (opcode_of(words), words) {
            // Its list of variables keeps none alive.
            (Some(Opcode::EntryPoint), &[_, _, function, ..]) => _ = self.mark(function),
            _ if self.is_debug_info(words) => self.kept_debug_info.push(index),
            _ => self.mark_uses(&global.uses),
        }
    }

    fn is_debug_info(&self, words: &[u32]) -> bool {
        set_of(words).is_some_and(|set| self.debug_sets.contains(&set))
    }

    fn is_non_semantic_root(&self, words: &[u32]) -> bool {
        if self.is_debug_info(words) {
            return !self.strip.debug_info && debug_op(words).is_some_and(is_debug_root);
        }
        set_of(words).is_some_and(|set| self.non_semantic_sets.contains(&set))
    }

    /// What a `DebugGlobalVariable` is about, if that is a variable rather than a constant.
    fn described_variable(&self, words: &[u32]) -> Option<u32> {
        let id = *words.get(DESCRIBED_VARIABLE)?;
        let is_about_variable = self.is_debug_info(words)
            && debug_op(words) == Some(DebugOp::DebugGlobalVariable)
            && self.is_declared_by(id, Opcode::Variable);
        is_about_variable.then_some(id)
    }

    /// A function that is kept word for word may still need the definitions that it mentions.
    fn is_stripped(&self, global: &GlobalInstruction, words: &[u32]) -> bool {
        use Opcode::*;
        match opcode_of(words) {
            Some(Source | SourceContinued | SourceExtension | ModuleProcessed) => true,
            Some(Name | MemberName | Line | NoLine) => true,
            _ => self.is_debug_info(words) && words[2] != global.subject,
        }
    }

    /// All that precedes the functions, with what was `added` at the end of each section.
    pub fn write(&self, added: &Sections, mut bound: u32) -> Vec<u32> {
        let mut out = self.input.words[..HEADER_WORDS].to_vec();
        let mut info_none = None;
        let last_before_types = self.all().rev().find(|&index| precedes_types(self.words(index)));
        for index in self.all() {
            let words = self.words(index);
            match opcode_of(words) {
                _ if !self.kept.contains(index) || self.global(index).follows_functions => {}
                Some(Opcode::MemoryModel) => {
                    out.extend(&added[Section::Features]);
                    out.extend(words);
                }
                Some(Opcode::EntryPoint) => self.write_entry_point(words, &mut out),
                Some(Opcode::ExtInstImport) if !self.is_marked(words[1]) => {}
                Some(Opcode::Extension) if self.is_stripped_extension(words) => {}
                _ if self.described_variable(words).is_some_and(|id| !self.is_marked(id)) => {
                    let none = *info_none.get_or_insert_with(|| {
                        let (void, set, number) =
                            (words[1], words[3], DebugOp::DebugInfoNone as u32);
                        out.extend([first_word(Opcode::ExtInst, 4), void, bound, set, number]);
                        bound += 1;
                        bound - 1
                    });
                    let place = out.len() + DESCRIBED_VARIABLE;
                    out.extend(words);
                    out[place] = none;
                }
                _ => out.extend(words),
            }
            if Some(index) == last_before_types {
                out.extend(&added[Section::Decorations]);
            }
        }
        out.extend(&added[Section::Declarations]);
        out[BOUND] = bound;
        out
    }

    pub fn write_after_functions(&self) -> Vec<u32> {
        let kept = self.kept.iter().filter(|&index| self.global(index).follows_functions);
        kept.flat_map(|index| self.words(index)).copied().collect()
    }

    fn write_entry_point(&self, words: &[u32], out: &mut Vec<u32>) {
        const NAME: usize = 3;
        let name_words = words.iter().skip(NAME).take_while(|&word| word >> 24 != 0).count() + 1;
        let (head, variables) = words.split_at(words.len().min(NAME + name_words));
        let start = out.len();
        out.extend(head);
        out.extend(variables.iter().filter(|&&id| self.is_marked(id)));
        out[start] = first_word(Opcode::EntryPoint, out.len() - start - 1);
    }

    /// Whether it declares the extension for non-semantic sets, and stripping has left none.
    fn is_stripped_extension(&self, words: &[u32]) -> bool {
        self.strip.debug_info
            && words[1..].iter().copied().eq(string_words("SPV_KHR_non_semantic_info"))
            && !self.non_semantic_sets.iter().any(|&set| self.is_marked(set))
    }
}

/// The ids of the imported instruction sets whose names start so.
fn sets_named(input: &ShaderModule, prefix: &str) -> Vec<u32> {
    let all = input.globals.iter().map(|global| words_in(input, &global.words));
    let imports = all.filter(|words| opcode_of(words) == Some(Opcode::ExtInstImport));
    let has_prefix = |words: &&[u32]| {
        let name = words[2..].iter().flat_map(|word| word.to_le_bytes());
        name.take(prefix.len()).eq(prefix.bytes())
    };
    imports.filter(has_prefix).map(|words| words[1]).collect()
}

/// `None` unless it is an extended instruction.
fn set_of(words: &[u32]) -> Option<u32> {
    match opcode_of(words)? {
        Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR => words.get(3).copied(),
        _ => None,
    }
}

fn debug_op(words: &[u32]) -> Option<DebugOp> {
    DebugOp::from_u32(*words.get(4)?)
}

/// Whether such debug info stands on its own. The rest stays only while something refers to it.
fn is_debug_root(op: DebugOp) -> bool {
    use DebugOp::*;
    matches!(op, DebugCompilationUnit | DebugEntryPoint | DebugGlobalVariable | DebugSource)
        || matches!(op, DebugBuildIdentifier | DebugStoragePath | DebugImportedEntity)
        || matches!(op, DebugMacroDef | DebugMacroUndef)
}

/// Whether it is a decoration, or belongs between the memory model and those.
fn precedes_types(words: &[u32]) -> bool {
    use Opcode::*;
    opcode_of(words).is_some_and(|opcode| {
        matches!(opcode, MemoryModel | SamplerImageAddressingModeNV | EntryPoint)
            || matches!(
                opcode,
                ExecutionMode | ExecutionModeId | ModuleProcessed | Name | MemberName
            )
            || matches!(opcode, String | Source | SourceContinued | SourceExtension)
            || opcode.is_annotation()
    })
}
