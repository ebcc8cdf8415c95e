//! One walk over a shader that notes where everything is, and what is said about each id.

use std::ops::{Deref, Range};

use rspirv::spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryModel, Op as Code,
};
use rustc_hash::FxHashMap;

use super::checks::{Section, extensible};
use super::decorations::{Decorations, Marks};
use super::id_map::IdMap;
use crate::front::spirv::binary::{
    HEADER_WORDS, Id, Instruction, RawInstruction, instructions, is_future_opcode,
};
use crate::front::spirv::definitions::Definitions;
use crate::front::spirv::error::*;
use crate::ir::shader::ShaderTarget;
use crate::ir::{Capabilities, DataLayout, SizeSet, Target, ValueClasses, escape};

/// An instruction outside functions.
#[derive(Clone, Copy)]
pub enum Global<'a> {
    Known(Instruction<'a>),
    Unknown(RawInstruction<'a>),
}

pub struct ShaderFunction<'a> {
    /// The `OpFunction`.
    pub opening: Instruction<'a>,
    /// From there to just before `OpFunctionEnd`.
    pub words: Range<usize>,
    /// The `OpLine` just before it.
    pub line: Option<Instruction<'a>>,
    pub parameters: Vec<Instruction<'a>>,
    pub has_body: bool,
    /// The first of its instructions that the grammar does not know.
    pub unknown: Option<RawInstruction<'a>>,
}

/// What the module's capabilities, entry points and modes come to.
#[derive(Default)]
pub struct ShaderFeatures {
    pub has_int8: bool,
    pub has_int16: bool,
    has_int64: bool,
    pub has_float16: bool,
    has_linkage: bool,
    has_memory_model: bool,
    /// Whether an invocation may move to another subgroup, as it may in a ray tracing pipeline.
    pub is_repacked: bool,
    reconverges_maximally: bool,
    pub keeps_signed_zeros: bool,
    pub flushes_denormals: bool,
    /// Other than to the nearest.
    pub may_round_otherwise: bool,
}

pub struct ShaderIndex<'a> {
    definitions: Definitions<'a>,
    pub features: ShaderFeatures,
    /// The offset of each id's `OpName`.
    names: IdMap<u32>,
    pub decorations: IdMap<Decorations>,
    /// The first `OpEntryPoint` of each function that has one.
    pub entry_points: FxHashMap<Id, Instruction<'a>>,
    /// In order, without decoration groups but with what they stand for.
    pub globals: Vec<Global<'a>>,
    /// Whether an id may be defined by an instruction that the grammar does not know.
    pub has_unknown_opcodes: bool,
    pub functions: Vec<ShaderFunction<'a>>,
    /// That of the last instruction.
    section: Section,
    /// The function that has not ended yet.
    open: Option<ShaderFunction<'a>>,
    /// Where the expansion of the decoration groups starts, until it is listed.
    expansion: Option<usize>,
}

impl<'a> Deref for ShaderIndex<'a> {
    type Target = Definitions<'a>;

    fn deref(&self) -> &Definitions<'a> {
        &self.definitions
    }
}

impl<'a> ShaderIndex<'a> {
    /// The words after `input_length` are the expansion of the decoration groups.
    pub fn new(words: &'a [u32], input_length: usize) -> Result<ShaderIndex<'a>> {
        let definitions = Definitions::new(words);
        let mut index = ShaderIndex {
            features: ShaderFeatures::default(),
            names: IdMap::new(definitions.bound()),
            decorations: IdMap::new(definitions.bound()),
            definitions,
            entry_points: FxHashMap::default(),
            globals: Vec::new(),
            has_unknown_opcodes: false,
            section: Section::default(),
            functions: Vec::new(),
            open: None,
            expansion: Some(input_length),
        };
        let mut at = HEADER_WORDS;
        while at < input_length {
            at = index.add_at(&words[..input_length], at).map_err(|error| error.at_word(at))?;
        }
        index.check_complete().map_err(|error| error.at_word(input_length))?;
        Ok(index)
    }

    /// Escaped, and never empty.
    pub fn name(&self, id: Id) -> Option<String> {
        let inst = Instruction::read(self.words, *self.names.get(id)? as usize).ok()?;
        Some(escape(&inst.string(1).ok()?)).filter(|name| !name.is_empty())
    }

    #[inline]
    pub fn marks(&self, id: Id) -> Marks {
        self.decorations.get(id).map_or(Marks::empty(), |own| own.marks)
    }

    /// Whether `id` is a parameter, a label or a result of some function.
    pub fn is_local(&self, id: Id) -> bool {
        let Some(at) = self.offset(id) else { return false };
        let earlier = self.functions.partition_point(|function| function.words.start < at);
        self.functions[..earlier].last().is_some_and(|function| at < function.words.end)
    }

    pub fn target(&self) -> Target {
        let ShaderFeatures { has_int8, has_int16, has_int64, .. } = self.features;
        let [_, major, minor, _] = self.words[1].to_be_bytes();
        let version = (major, minor);
        let widths = [(8, has_int8), (16, has_int16), (64, has_int64)];
        let widths: Vec<u32> =
            widths.into_iter().filter_map(|(width, is_there)| is_there.then_some(width)).collect();
        let mut capabilities = Capabilities::VULKAN;
        capabilities.int_widths = SizeSet::of(&widths);
        capabilities.selects.set(ValueClasses::AGGREGATES, version >= (1, 4));
        let reconverges_maximally = self.features.reconverges_maximally;
        Target {
            layout: DataLayout::parse("p:32:32").expect("the layout is valid"),
            typed_pointers: true,
            capabilities,
            shader: Some(ShaderTarget { version, reconverges_maximally }),
            ..Target::default()
        }
    }

    /// Returns the offset of the next instruction.
    #[inline]
    fn add_at(&mut self, input: &'a [u32], at: usize) -> Result<usize> {
        if is_future_opcode(input[at] & 0xffff)
            && let Some(unknown) = RawInstruction::read(input, at)
        {
            self.add_unknown(unknown)?;
            return Ok(unknown.end());
        }
        let inst = Instruction::read(input, at)?;
        self.definitions.record(inst)?;
        let Some(function) = &mut self.open else {
            self.add_outside(inst)?;
            return Ok(inst.end());
        };
        match inst.code {
            Code::Function => return Err(invalid!("a function starts inside another")),
            Code::FunctionParameter => function.parameters.push(inst),
            Code::Label => function.has_body = true,
            Code::FunctionEnd => {
                require!(inst.operands.is_empty(), "{inst} has too many operands");
                function.words.end = at;
                self.functions.extend(self.open.take());
            }
            _ => {}
        }
        Ok(inst.end())
    }

    fn add_unknown(&mut self, inst: RawInstruction<'a>) -> Result {
        self.has_unknown_opcodes = true;
        if let Some(function) = &mut self.open {
            function.unknown.get_or_insert(inst);
            return Ok(());
        }

        // If it is a new kind of decoration, this is its target.
        if let Some(Ok(target)) = inst.operands.first().map(|&id| self.decorations.entry(id)) {
            target.marks |= Marks::UNKNOWN;
        }

        self.globals.push(Global::Unknown(inst));
        Ok(())
    }

    fn add_outside(&mut self, inst: Instruction<'a>) -> Result {
        use Code::*;
        if inst.code == Nop {
            return Ok(());
        }
        self.section.advance(inst)?;
        match inst.code {
            Function => {
                self.open_function(inst);
                return Ok(());
            }
            GroupDecorate | GroupMemberDecorate => return Ok(()),
            Line | NoLine | ExtInst => {}
            GraphEntryPointARM | GraphARM => return Err(unsupported!("a module with a graph")),
            _ if !self.functions.is_empty() => {
                return Err(invalid!("{inst} cannot stand between or after the functions"));
            }
            DecorationGroup => return self.add_expansion(),
            Capability => self.features.add_capability(inst)?,
            MemoryModel => self.features.add_memory_model(inst)?,
            EntryPoint => {
                self.features.add_stage(inst)?;
                self.entry_points.entry(inst.word(1)?).or_insert(inst);
            }
            ExecutionMode | ExecutionModeId => self.features.add_mode(inst)?,
            Name => *self.names.entry(inst.word(0)?)? = inst.at as u32,
            code if code.is_annotation() => {
                let decoration = self.decorations.entry(inst.word(0)?)?.add(inst)?;
                // What feeds an invariant output is to be computed alike in every module.
                self.features.keeps_signed_zeros |= decoration == Some(Decoration::Invariant);
            }
            _ => {}
        }
        self.globals.push(Global::Known(inst));
        Ok(())
    }

    fn add_expansion(&mut self) -> Result {
        let Some(start) = self.expansion.take() else { return Ok(()) };
        for inst in instructions(self.words, start) {
            self.add_outside(inst?)?;
        }
        Ok(())
    }

    fn open_function(&mut self, opening: Instruction<'a>) {
        let mut line = None;
        if let Some(&Global::Known(last)) = self.globals.last()
            && last.code == Code::Line
            && last.end() == opening.at
        {
            self.globals.pop();
            line = Some(last);
        }
        self.open = Some(ShaderFunction {
            opening,
            words: opening.at..opening.at,
            line,
            parameters: Vec::new(),
            has_body: false,
            unknown: None,
        });
    }

    /// Catches a file that was cut between two instructions.
    fn check_complete(&self) -> Result {
        require!(self.open.is_none(), "the file is truncated: the last function has no end");
        require!(
            self.features.has_memory_model,
            "the module is truncated or damaged: it has no OpMemoryModel"
        );
        require!(
            self.features.has_linkage || !self.entry_points.is_empty(),
            "the module has neither an entry point nor the Linkage capability"
        );
        let is_function = |id| self.definition(id).is_ok_and(|it| it.code == Code::Function);
        let missing = self.entry_points.iter().filter(|(id, _)| !is_function(**id));
        if let Some((_, inst)) = missing.min_by_key(|(_, inst)| inst.at) {
            let name = escape(&inst.string(2).map_err(|error| error.at_word(inst.at))?);
            let error = invalid!("the file is truncated or damaged: `{name}` is not defined");
            return Err(error.at_word(inst.at));
        }
        Ok(())
    }
}

impl ShaderFeatures {
    fn add_capability(&mut self, inst: Instruction) -> Result {
        match extensible(inst, 0, Capability::from_u32)? {
            Some(Capability::Int8) => self.has_int8 = true,
            Some(Capability::Int16) => self.has_int16 = true,
            Some(Capability::Int64) => self.has_int64 = true,
            Some(Capability::Float16) => self.has_float16 = true,
            Some(Capability::Linkage) => self.has_linkage = true,
            // Each instruction may then say for itself what it preserves.
            Some(Capability::FloatControls2) => self.keeps_signed_zeros = true,
            _ => {}
        }
        Ok(())
    }

    fn add_memory_model(&mut self, inst: Instruction) -> Result {
        require!(!self.has_memory_model, "the module has two memory models");
        self.has_memory_model = true;
        extensible(inst, 1, MemoryModel::from_u32)?;
        match inst.choice(0, AddressingModel::from_u32)? {
            AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64 => Ok(()),
            other => Err(unsupported!("a shader with the addressing model {other:?}")),
        }
    }

    fn add_stage(&mut self, entry_point: Instruction) -> Result {
        use ExecutionModel::*;
        match extensible(entry_point, 0, ExecutionModel::from_u32)? {
            Some(Kernel) => return Err(invalid!("a shader has a Kernel entry point")),
            Some(RayGenerationKHR | IntersectionKHR | AnyHitKHR | ClosestHitKHR | MissKHR)
            | Some(CallableKHR)
            | None => self.is_repacked = true,
            Some(_) => {}
        }
        Ok(())
    }

    fn add_mode(&mut self, inst: Instruction) -> Result {
        match extensible(inst, 1, ExecutionMode::from_u32)? {
            Some(ExecutionMode::MaximallyReconvergesKHR) => self.reconverges_maximally = true,
            Some(ExecutionMode::SignedZeroInfNanPreserve) => self.keeps_signed_zeros = true,
            Some(ExecutionMode::DenormFlushToZero) => self.flushes_denormals = true,
            Some(ExecutionMode::RoundingModeRTZ) => self.may_round_otherwise = true,
            Some(_) => {}
            // It may mean any of those.
            None => {
                self.reconverges_maximally = true;
                self.keeps_signed_zeros = true;
                self.may_round_otherwise = true;
            }
        }
        Ok(())
    }
}
