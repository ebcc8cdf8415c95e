//! Linking: all of a module that stands outside its functions.
//!
//! Types, constants, variables and imports are declared when a hole first asks for them, so the
//! module has nothing that it does not use or export, and its order follows that of its functions.

mod call_trees;
mod constants;
mod entry_points;
mod functions;
mod lines;
mod sections;
mod shader;
mod types;
mod variables;

use std::sync::Arc;

use rspirv::spirv::{
    AddressingModel, Capability, Decoration, LinkageType, MAGIC_NUMBER, MemoryModel, Op as Opcode,
    SourceLanguage,
};
use rustc_hash::FxHashMap;

use self::functions::{FunctionPlan, Unit};
use self::lines::LineTables;
use self::sections::{Section, Sections};
use self::types::Types;
use self::variables::Variables;
use super::code::{first_word, literal_string, string_words};
use super::environment::{Needs, Offer};
use super::fragment::{Fragment, Item};
use super::memory_types::MemoryTypes;
use super::piece::{LinkedFunction, Numbering, Piece};
use super::refusal::{Refusal, Refusals, Result};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::workers::Workers;

/// The code of a module that is not for a SPIR target.
const SPIRV_TARGET: &str = "spirv-target";
/// SPIR-V's universal limit.
const MAX_ID_BOUND: u32 = 4_194_303;

/// The module, given the fragment of each of its functions.
pub fn link(
    program: &Program,
    fragments: Vec<Arc<Fragment>>,
    workers: &impl Workers,
) -> std::result::Result<Vec<Piece>, Vec<Diagnostic>> {
    let module = &*program.module;
    if let Some(input) = &module.shader {
        return shader::link(program, input, fragments);
    }
    let addressing = addressing_model(&module.target).map_err(|error| vec![*error])?;
    let mut linker = Linker::new(module);
    let plan = FunctionPlan::new(module, fragments, workers, &mut linker.refusals);
    linker.declare_built_ins(&plan);
    linker.number_functions(&plan);
    linker.declare_exported_variables();
    let mut line_tables = module.dialect.locations.then(|| LineTables::new(program));
    let mut functions = Vec::with_capacity(plan.units.len());
    for (index, unit) in plan.units.iter().enumerate() {
        let mut linked = linker.link_function(&plan, index);
        if let Some(tables) = &mut line_tables {
            linked.insertions = tables.of(unit, &mut linker);
        }
        functions.push(linked);
    }
    linker.declare_entry_points(&plan, &functions);
    let preamble = linker.finish(addressing)?;
    Ok(preamble.into_iter().chain(functions.into_iter().map(Piece::function)).collect())
}

fn addressing_model(target: &Target) -> std::result::Result<AddressingModel, Box<Diagnostic>> {
    let bits = target.layout.pointer_bits(0);
    let is_uniform = (1..=4).all(|space| target.layout.pointer_bits(space) == bits);
    let problem = match (&target.triple, bits) {
        (None, _) => "this one has no target".into(),
        (Some(triple), _) if !target.is_spir() => format!("this one has the target `{triple}`"),
        _ if target.layout.big_endian => "this one is big-endian".into(),
        (_, 32) if is_uniform => return Ok(AddressingModel::Physical32),
        (_, 64) if is_uniform => return Ok(AddressingModel::Physical64),
        _ => "this one's pointers are not all of 32 or all of 64 bits".into(),
    };
    let message = format!("SPIR-V needs a SPIR module, and {problem}");
    let help = "compile it with `--target=spir64`, or write bitcode";
    Err(Diagnostic::error(SPIRV_TARGET, Place::Module, message).help(help).into())
}

/// A module that is being linked. Here, unlike in a fragment, an id is its final number.
struct Linker<'a> {
    module: &'a Module,
    target: &'a Target,
    sections: Sections,
    next_id: u32,
    needs: Needs,
    refusals: Refusals,
    memory_types: MemoryTypes<'a>,
    types: Types,
    constants: FxHashMap<Const, u32>,
    variables: Variables<'a>,
    /// The items that have no table of their own.
    items: FxHashMap<Item, u32>,
    /// The first id of each unit.
    first_locals: Vec<u32>,
    /// Each imported function's id and type.
    imports: FxHashMap<Symbol, (u32, Type)>,
    opencl_std: Option<u32>,
}

impl<'a> Linker<'a> {
    fn new(module: &'a Module) -> Linker<'a> {
        Linker {
            module,
            target: &module.target,
            sections: Sections::default(),
            next_id: 1,
            needs: Needs::default(),
            refusals: Refusals::default(),
            memory_types: MemoryTypes::new(&module.target.layout),
            types: Types::new(module),
            constants: FxHashMap::default(),
            variables: Variables::new(module),
            items: FxHashMap::default(),
            first_locals: Vec::new(),
            imports: FxHashMap::default(),
            opencl_std: None,
        }
    }

    fn new_id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }

    fn require(&mut self, capability: Capability) -> Result {
        self.needs.require(capability, &self.target.device)
    }

    /// These come first, as Intel's compiler misreads an entry point that lists an id above 65,535.
    fn declare_built_ins(&mut self, plan: &FunctionPlan) {
        let holes = plan.units.iter().flat_map(|unit| &unit.fragment.holes);
        for hole in holes.filter(|hole| matches!(hole.item, Item::BuiltIn(..))) {
            // A refusal comes again, with its place, when the function is linked.
            _ = self.fill(&hole.item, plan, &mut Vec::new());
        }
    }

    /// Gives each function its ids, so that a call may come before its callee.
    fn number_functions(&mut self, plan: &FunctionPlan) {
        for unit in &plan.units {
            self.first_locals.push(self.next_id);
            self.next_id = self.next_id.saturating_add(unit.fragment.local_count).min(1 << 31);
        }
    }

    fn function_id(&self, plan: &FunctionPlan, unit: usize) -> u32 {
        self.first_locals[unit] + plan.units[unit].fragment.signature.params().len() as u32
    }

    fn link_function(&mut self, plan: &FunctionPlan, index: usize) -> LinkedFunction {
        let unit = &plan.units[index];
        let fragment = &unit.fragment;
        let mut numbering = Numbering {
            first_local: self.first_locals[index],
            holes: Vec::with_capacity(fragment.holes.len()),
        };
        let mut casts = Vec::new();
        for hole in &fragment.holes {
            let id = self.fill(&hole.item, plan, &mut casts).unwrap_or_else(|refusal| {
                self.refusals.add(refusal, Place::at(unit.source, hole.origin));
                0
            });
            numbering.holes.push(id);
        }
        for error in &fragment.errors {
            self.refusals.add_placed(error.clone());
        }
        self.needs.add(&fragment.needs);
        if let Err(refusal) = self.name_function(unit, self.function_id(plan, index)) {
            self.refusals.add(refusal, Place::Global(unit.source.name));
        }
        self.sections[Section::Names].extend(numbering.words(&fragment.names));
        self.sections[Section::Decorations].extend(numbering.words(&fragment.decorations));
        LinkedFunction {
            fragment: fragment.clone(),
            numbering,
            casts,
            insertions: Default::default(),
        }
    }

    /// A variable whose type is not the stated one adds an instruction to the function's `casts`.
    fn fill(&mut self, item: &Item, plan: &FunctionPlan, casts: &mut Vec<u32>) -> Result<u32> {
        match item {
            Item::Type(ty) => self.value_type(*ty),
            Item::Handle(handle) => self.handle_type(*handle),
            Item::Const(constant) => self.constant(constant),
            Item::Enqueued(name) => Ok(self.function_id(plan, plan.enqueued(*name)?)),
            Item::Function(name, signature) => match plan.callee(*name, signature.ty) {
                Some(unit) => Ok(self.function_id(plan, unit)),
                None => self.import(*name, *signature),
            },
            Item::Variable(name, stated) if self.is_block_body(*name) => {
                self.constant(&Const::zero(*stated))
            }
            Item::Variable(name, stated) => {
                let (variable, stated) = (self.variable(*name)?, self.value_type(*stated)?);
                if variable.pointer_type == stated {
                    return Ok(variable.id);
                }
                let id = self.new_id();
                casts.extend([first_word(Opcode::Bitcast, 3), stated, id, variable.id]);
                Ok(id)
            }
            Item::OpenClStd => {
                let id = self.opencl_std.unwrap_or_else(|| self.new_id());
                Ok(*self.opencl_std.insert(id))
            }
            Item::Shader(_) => unreachable!("only a shader has such a hole"),
            Item::Sampler(operands) => self.once(item, |linker| linker.sampler(*operands)),
            Item::Table(contents) => self.once(item, |linker| linker.table(contents)),
            Item::BuiltIn(variable, ty) => self.once(item, |it| it.built_in(*variable, *ty)),
        }
    }

    fn once(&mut self, item: &Item, declare: impl FnOnce(&mut Self) -> Result<u32>) -> Result<u32> {
        if let Some(&known) = self.items.get(item) {
            return Ok(known);
        }
        let id = declare(self)?;
        self.items.insert(item.clone(), id);
        Ok(id)
    }

    /// Names a function and its parameters, and exports it if other modules may call it.
    fn name_function(&mut self, unit: &Unit, id: u32) -> Result {
        let source = unit.source;
        if let Some(name) = self.global_name(source.name) {
            self.sections.name(id, &format!("{}{}", name.as_str(), unit.role.suffix()));
        }
        // An entry point's parameters are named with the rest of its argument info.
        if !unit.role.is_entry_point() {
            let first = id - unit.fragment.signature.params().len() as u32;
            for (param, &name) in (first..id).zip(&source.param_names) {
                if let Some(name) = source.name_text(name) {
                    self.sections.name(param, name);
                }
            }
        }
        if unit.role == functions::Role::Subroutine {
            self.export(id, source.name, source.placement.linkage)?;
        }
        Ok(())
    }

    /// What the input calls a global, if anything.
    fn global_name(&self, symbol: Symbol) -> Option<Symbol> {
        self.module.renamed.get(&symbol).copied().unwrap_or(Some(symbol))
    }

    fn export(&mut self, id: u32, symbol: Symbol, linkage: Linkage) -> Result {
        // Another module has the definition that an `available_externally` one stands for.
        if linkage.is_local() || linkage == Linkage::AvailableExternally {
            return Ok(());
        }
        let may_repeat = matches!(linkage, Linkage::LinkOnceOdr | Linkage::WeakOdr);
        let merges = may_repeat && self.needs.take(Offer::LinkOnce, &self.target.device);
        self.link_as(
            id,
            symbol,
            if merges { LinkageType::LinkOnceODR } else { LinkageType::Export },
        )
    }

    fn link_as(&mut self, id: u32, symbol: Symbol, linkage: LinkageType) -> Result {
        self.require(Capability::Linkage)?;
        let name = self.public_name(symbol)?;
        let literals = string_words(&name).chain([linkage as u32]);
        self.sections.decorate(id, Decoration::LinkageAttributes, literals);
        Ok(())
    }

    /// The name by which a host or another module knows a global.
    fn public_name(&self, symbol: Symbol) -> Result<String> {
        let name = self.global_name(symbol).and_then(|name| literal_string(name.as_str()));
        name.ok_or_else(|| Refusal::new("SPIR-V needs a name in UTF-8 for what others can see"))
    }

    /// Everything before the first definition of a function.
    fn finish(
        mut self,
        addressing: AddressingModel,
    ) -> std::result::Result<Vec<Piece>, Vec<Diagnostic>> {
        if let Err(refusal) = self.describe_module(addressing) {
            self.refusals.add(refusal, Place::Module);
        }
        if !self.refusals.is_empty() {
            return Err(self.refusals.into_errors());
        }
        const UNREGISTERED_GENERATOR: u32 = 0;
        let (major, minor) = self.needs.version;
        let version = u32::from(major) << 16 | u32::from(minor) << 8;
        let header = vec![MAGIC_NUMBER, version, UNREGISTERED_GENERATOR, self.next_id, 0];
        Ok(std::iter::once(header).chain(self.sections.into_words()).map(Piece::words).collect())
    }

    fn describe_module(&mut self, addressing: AddressingModel) -> Result {
        if !self.module.assembly.is_empty() {
            return Err(Refusal::lacks("inline assembly"));
        }
        if self.next_id > MAX_ID_BOUND {
            return Err(Refusal::past_limit(MAX_ID_BOUND as usize, "ids in a module"));
        }
        self.require(Capability::Addresses)?;
        self.require(Capability::Kernel)?;
        if self.sections[Section::EntryPoints].is_empty() {
            self.require(Capability::Linkage)?;
        }
        let sections = &mut self.sections;
        for &capability in &self.needs.capabilities {
            sections.put(Section::Features, Opcode::Capability, [capability as u32]);
        }
        for extension in &self.needs.extensions {
            sections.put(Section::Features, Opcode::Extension, string_words(extension));
        }
        if let Some(id) = self.opencl_std {
            let operands = [id].into_iter().chain(string_words("OpenCL.std"));
            sections.put(Section::Features, Opcode::ExtInstImport, operands);
        }
        let models = [addressing as u32, MemoryModel::OpenCL as u32];
        sections.put(Section::Features, Opcode::MemoryModel, models);
        // The environment specification suggests a byte for each part of the version, but drivers
        // read it in decimal, as the Khronos translator writes it.
        let (major, minor) = self.target.opencl_version.unwrap_or((1, 2));
        let version = major.wrapping_mul(100_000).wrapping_add(minor.wrapping_mul(1000));
        sections.put(Section::Strings, Opcode::Source, [SourceLanguage::OpenCL_C as u32, version]);
        Ok(())
    }
}
