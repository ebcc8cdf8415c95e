//! What each id outside the functions stands for.
//!
//! A function never sees this scope: [`ShaderScope::bind`] gives it the meanings of just the ids that
//! it mentions, which can be compared with those of the last revision. No meaning has an id in it, so
//! what has no name gets one from a digest of its definition.

use std::hash::Hash;
use std::ops::Range;

use rspirv::grammar::ext_inst_table;
use rspirv::spirv::Op as Code;
use rustc_hash::{FxHashMap, FxHashSet};

use super::UNKNOWN_SPIRV;
use super::decorations::Marks;
use super::id_map::IdMap;
use super::index::{Global, ShaderIndex};
use super::listing::Listing;
use super::types::TypeInfo;
use crate::builtins::shader::GLSL_SET;
use crate::diagnostic::{Diagnostic, Place, Severity};
use crate::front::definition_graph::BufferedHasher;
use crate::front::spirv::binary::{Environment, Id, Instruction, RawInstruction, is_future_opcode};
use crate::front::spirv::error::*;
use crate::front::spirv::features::is_ignored_set;
use crate::front::spirv::literals::{can_be_set, missing_spec_ids};
use crate::front::spirv::symbols::NamePool;
use crate::front::spirv::{ModuleTranslation, SpecConstants};
use crate::ir::shader::ShaderModule;
use crate::ir::*;

/// All that the translation of a function may know of an id.
#[derive(Clone, Default, PartialEq, Hash)]
pub enum Meaning {
    /// What the grammar does not know, and all that is made of it.
    #[default]
    Unknown,
    /// Something that the function defines for itself.
    Local {
        marks: Marks,
        /// Its other decorations: each one's number, and its literals.
        decorations: Vec<Vec<u32>>,
    },
    Type(TypeInfo),
    /// A constant, or the address of a variable.
    Value {
        constant: Const,
        is_signed: bool,
        /// Whether each access through it must stay as it is.
        is_ordered: bool,
    },
    Function(Symbol, Signature),
    Set(Symbol, SetKind),
    /// Anything else that an instruction can name, by its digest.
    Token(u64),
}

/// What respin knows of an extended instruction set.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SetKind {
    Glsl,
    /// Another whose operands are all ids.
    IdsOnly,
    /// `NonSemantic.Shader.DebugInfo`, in any version.
    DebugInfo,
    /// An older kind of debug info, which is dropped.
    Obsolete,
    Unknown,
}

#[derive(Default)]
pub struct Entry {
    pub meaning: Meaning,
    /// Of its definition and all that it reaches. It decides the meaning of a type or a constant.
    pub digest: u128,
    /// For a constant, how many parts it has when it is written out.
    pub weight: u64,
}

/// What the module as a whole says, and each translation depends on.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ModuleTraits {
    pub keeps_signed_zeros: bool,
    /// Whether a pointer of unknown origin may lead to memory that is coherent or volatile.
    pub has_ordered_memory: bool,
    /// Likewise for an image.
    pub has_ordered_images: bool,
    /// Whether some numbers can be loaded only by themselves, and not as members.
    pub has_storage_only_numbers: bool,
}

pub struct ShaderScope<'a> {
    pub index: &'a ShaderIndex<'a>,
    pub spec_constants: &'a SpecConstants,
    pub translation: &'a mut ModuleTranslation,
    /// All but its words.
    pub shader: ShaderModule,
    pub listing: Listing,
    pub entries: IdMap<Entry>,
    pub traits: ModuleTraits,
    /// With their ids. They join the module once it is known which are pinned.
    pub variables: Vec<(Id, Variable)>,
    /// The ids that something mentions which passes cannot see.
    pub pinned: FxHashSet<Id>,
    pub global_names: NamePool,
    pub type_names: NamePool,
    /// How often each digest has been met.
    repeats: FxHashMap<u128, u32>,
    unknown_opcodes: FxHashSet<u32>,
    hasher: BufferedHasher,
}

impl<'a> ShaderScope<'a> {
    /// A scope in which nothing is defined yet.
    pub fn new(
        index: &'a ShaderIndex<'a>,
        spec_constants: &'a SpecConstants,
        translation: &'a mut ModuleTranslation,
    ) -> ShaderScope<'a> {
        translation.module.target = index.target();
        let keeps_signed_zeros = index.features.keeps_signed_zeros;
        let mut shader = ShaderModule::default();
        shader.globals.reserve(index.globals.len());
        ShaderScope {
            index,
            spec_constants,
            translation,
            shader,
            listing: Listing::new(index),
            entries: IdMap::new(index.bound()),
            traits: ModuleTraits { keeps_signed_zeros, ..ModuleTraits::default() },
            variables: Vec::new(),
            pinned: FxHashSet::default(),
            global_names: NamePool::default(),
            type_names: NamePool::default(),
            repeats: FxHashMap::default(),
            unknown_opcodes: FxHashSet::default(),
            hasher: BufferedHasher::default(),
        }
    }

    pub fn define_all(&mut self) -> Result {
        let index = self.index;
        let spec_ids = index.globals.iter().filter_map(|global| match global {
            Global::Known(inst) if can_be_set(*inst) => index.decorations.get(inst.id)?.spec_id,
            _ => None,
        });
        // Vulkan ignores those, so that the stages of a pipeline can be given the same values.
        for error in missing_spec_ids(self.spec_constants, spec_ids) {
            let mut warning = error.into_diagnostic();
            warning.severity = Severity::Warning;
            self.translation.diagnostics.push(warning);
        }
        for &global in &index.globals {
            match global {
                Global::Known(inst) => self.add(inst).map_err(|error| error.at_word(inst.at))?,
                Global::Unknown(inst) => self.add_unknown(inst, inst.opcode),
            }
        }
        Ok(())
    }

    fn add(&mut self, inst: Instruction) -> Result {
        match inst.code {
            Code::TypeForwardPointer => self.define_forward_pointer(inst)?,
            _ if inst.id == 0 => {}
            Code::ExtInstImport => self.define_set(inst)?,
            // A source may be long, so a string gets its meaning when a function mentions it.
            Code::String => _ = inst.string(0)?,
            Code::ExtInst | Code::ExtInstWithForwardRefsKHR => return self.add_extended(inst),
            Code::SpecConstantOp if is_future_opcode(inst.word(0)?) => {
                let raw = RawInstruction::read(self.index.words, inst.at);
                self.add_unknown(raw.expect("it has been read"), inst.word(0)?);
                return self.define(inst.id, Entry::default());
            }
            _ if self.entries.get(inst.id).is_some() && inst.code == Code::TypePointer => {}
            _ if self.mentions_unknown(inst)? => self.define(inst.id, Entry::default())?,
            Code::Variable => self.define_variable(inst)?,
            code if code.is_type() => self.define_type(inst)?,
            code if code.is_constant()
                || matches!(code, Code::Undef | Code::UntypedVariableKHR) =>
            {
                return self.add_constant(inst);
            }
            _ if inst.is_of_extension() => self.define(inst.id, Entry::default())?,
            _ => return Err(invalid!("{inst} cannot stand outside a function")),
        }
        self.list(inst)
    }

    fn add_unknown(&mut self, inst: RawInstruction, opcode: u32) {
        self.list_unknown(inst);
        if self.unknown_opcodes.insert(opcode) {
            let message = format!("the opcode {opcode} is not known, and is copied as it is");
            let place = Place::Text(inst.at..inst.at + 1);
            self.translation.diagnostics.push(Diagnostic::remark(UNKNOWN_SPIRV, place, message));
        }
    }

    fn define_set(&mut self, inst: Instruction) -> Result {
        let bytes = inst.string(0)?;
        let name = escape(&bytes);
        let kind = match name.as_str() {
            GLSL_SET => SetKind::Glsl,
            _ if name.starts_with("NonSemantic.Shader.DebugInfo.") => SetKind::DebugInfo,
            _ if name.starts_with("NonSemantic.") => SetKind::IdsOnly,
            _ if name.starts_with("SPV_AMD_") && ext_inst_table(&name).is_some() => {
                SetKind::IdsOnly
            }
            _ if is_ignored_set(&bytes) => SetKind::Obsolete,
            _ => SetKind::Unknown,
        };
        let name = Symbol::new(&name);
        self.shader.set_ids.entry(name).or_insert(inst.id);
        self.define(inst.id, Entry { meaning: Meaning::Set(name, kind), ..Entry::default() })
    }

    /// The kind of the set that an `OpExtInst` names.
    #[inline]
    pub fn set_kind(&self, inst: Instruction) -> Result<SetKind> {
        match self.meaning(inst.word(0)?) {
            Some(Meaning::Set(_, kind)) => Ok(*kind),
            _ => Err(invalid!("%{} is not an instruction set", inst.word(0)?)),
        }
    }

    pub fn define(&mut self, id: Id, entry: Entry) -> Result {
        *self.entries.entry(id)? = entry;
        Ok(())
    }

    #[inline]
    pub fn meaning(&self, id: Id) -> Option<&Meaning> {
        self.entries.get(id).map(|entry| &entry.meaning)
    }

    /// Whether an id stands for what the grammar does not know. It must be defined by now.
    pub fn is_unknown(&self, id: Id) -> Result<bool> {
        match self.meaning(id) {
            Some(meaning) => Ok(matches!(meaning, Meaning::Unknown)),
            None if self.is_defined_by_unknown(id) => Ok(true),
            None if self.index.definition(id)?.code == Code::String => Ok(false),
            None => Err(invalid!("%{id} is not defined before its use")),
        }
    }

    pub fn is_defined_by_unknown(&self, id: Id) -> bool {
        let index = self.index;
        index.has_unknown_opcodes && (1..index.bound()).contains(&id) && index.offset(id).is_none()
    }

    fn mentions_unknown(&self, inst: Instruction) -> Result<bool> {
        let mut found = if inst.ty == 0 { Ok(false) } else { self.is_unknown(inst.ty) };
        inst.for_each_word(Environment::Vulkan, 1, &mut |word, is_id| {
            if is_id && let Ok(earlier) = found {
                found = self.is_unknown(word).map(|is_unknown| earlier | is_unknown);
            }
        })?;
        found
    }

    pub fn digest_of(&mut self, parts: impl Hash) -> u128 {
        parts.hash(&mut self.hasher);
        self.hasher.take_digest()
    }

    /// A digest of a definition, its decorations and `name`. No other definition in the module has it,
    /// as SPIR-V tells equal definitions apart.
    pub fn distinct_digest(&mut self, inst: Instruction, name: &str) -> Result<u128> {
        let ShaderScope { entries, hasher, .. } = self;
        let digest_of = |id| entries.get(id).map_or(0, |entry| entry.digest);
        let decorations = self.index.decorations.get(inst.id).map(|own| own.digest);
        (inst.code as u32, digest_of(inst.ty), decorations, name).hash(hasher);
        inst.for_each_word(Environment::Vulkan, 1, &mut |word, is_id| {
            if is_id { digest_of(word).hash(hasher) } else { word.hash(hasher) }
        })?;
        let digest = hasher.take_digest();
        Ok(self.made_distinct(digest))
    }

    pub fn made_distinct(&mut self, digest: u128) -> u128 {
        let count = self.repeats.entry(digest).or_default();
        let earlier = std::mem::replace(count, *count + 1);
        if earlier == 0 { digest } else { self.digest_of((digest, earlier)) }
    }

    /// A name for a function or a variable that no other has.
    pub fn global_name(&mut self, id: Id, wanted: &str) -> Symbol {
        let name = self.global_names.unique_global(wanted);
        self.shader.symbol_ids.insert(name, id);
        name
    }

    /// The meanings of a stencil's ids. Those that are not defined in `inside` must be global.
    pub fn bind(&self, ids: &[Id], inside: &Range<usize>) -> Result<Vec<Meaning>> {
        let mut meanings = Vec::with_capacity(ids.len());
        meanings.push(Meaning::Unknown);
        for &id in &ids[1..] {
            let is_local = self.index.is_within(id, inside);
            meanings.push(if is_local {
                self.local_meaning(id)?
            } else {
                self.global_meaning(id)?
            });
        }
        Ok(meanings)
    }

    #[inline]
    fn local_meaning(&self, id: Id) -> Result<Meaning> {
        let Some(own) = self.index.decorations.get(id) else {
            return Ok(Meaning::Local { marks: Marks::empty(), decorations: Vec::new() });
        };
        if own.marks.intersects(Marks::UNKNOWN | Marks::REFERS_TO_ID) {
            let error = unsupported!("a decoration of %{id}");
            return Err(error.at_word(self.index.definition(id)?.at));
        }
        let words =
            |&at: &u32| Ok(Instruction::read(self.index.words, at as usize)?.rest(1).into());
        let decorations = own.others.iter().map(words).collect::<Result<_>>()?;
        Ok(Meaning::Local { marks: own.marks, decorations })
    }

    fn global_meaning(&self, id: Id) -> Result<Meaning> {
        match self.meaning(id) {
            Some(Meaning::Unknown) => {}
            Some(meaning) => return Ok(meaning.clone()),
            None if self.is_defined_by_unknown(id) => {}
            None => {
                let definition = self.index.definition(id)?;
                require!(definition.code == Code::String, "%{id} is used where it is not defined");
                return Ok(Meaning::Token(xxhash_rust::xxh3::xxh3_64(&definition.string(0)?)));
            }
        }
        Err(unsupported!("the definition of %{id}"))
    }
}

/// The symbol of something that is known by its digest. Messages show only `name`.
pub fn content_symbol(name: &str, digest: u64) -> Symbol {
    Symbol::new(&format!("{name}{CONTENT_MARK}{digest:016x}"))
}
