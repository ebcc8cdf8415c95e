//! Linking a shader: the input's own declarations, as far as they are needed, and then new ones.
//!
//! Marking starts from the interface, and spreads through declarations and the holes of functions.
//! The holes are filled in rounds: those with a sign of their own, then those that take the usual
//! sign, and then the constants that may have any. Debug info comes last, so it sways none of that.

mod constants;
mod debug_info;
mod globals;
mod types;

use std::sync::Arc;

use rspirv::spirv::Op as Opcode;
use rustc_hash::FxHashMap;

use self::globals::Globals;
use super::MAX_ID_BOUND;
use super::sections::{Section, Sections};
use crate::back::spirv::code::string_words;
use crate::back::spirv::fragment::{Fragment, Hole, Item, ShaderItem, Sign};
use crate::back::spirv::piece::{Insertions, LinkedFunction, Numbering, Piece};
use crate::back::spirv::refusal::{Refusal, Refusals, Result};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::shader::{KeptFunction, ShaderModule, ShaderType};
use crate::ir::*;

pub fn link(
    program: &Program,
    input: &ShaderModule,
    fragments: Vec<Arc<Fragment>>,
) -> std::result::Result<Vec<Piece>, Vec<Diagnostic>> {
    let module = &*program.module;
    let mut linker = ShaderLinker::new(module, input);
    let mut units = linker.units(fragments);
    linker.mark_functions(&mut units);
    for round in [Round::Usual, Round::Any] {
        for unit in &mut units {
            linker.fill_holes(unit, round);
        }
        linker.globals.propagate();
    }
    let mut functions = linker.kept_functions();
    for unit in units.into_iter().filter(|unit| unit.is_reached) {
        functions.push(Piece::function(linker.link_function(program, unit)));
    }
    linker.finish(functions)
}

/// A function that has a body in the IR.
struct Unit<'a> {
    source: &'a Function,
    id: u32,
    fragment: Arc<Fragment>,
    is_reached: bool,
    /// The id for each of the fragment's holes, once it is filled.
    holes: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Round {
    Exact,
    Usual,
    Any,
}

impl Round {
    fn of(item: &Item) -> Round {
        use ShaderItem::{Const, Type};
        match item {
            Item::Shader(Type(_, Sign::Usual) | Const(_, Some(Sign::Usual))) => Round::Usual,
            Item::Shader(Const(_, None)) => Round::Any,
            _ => Round::Exact,
        }
    }
}

struct ShaderLinker<'a> {
    module: &'a Module,
    input: &'a ShaderModule,
    globals: Globals<'a>,
    /// What is added to the input's instructions.
    added: Sections,
    next_id: u32,
    refusals: Refusals,
    /// Of all that can be called.
    function_ids: FxHashMap<Symbol, u32>,
    types: FxHashMap<ShaderType, u32>,
    constants: FxHashMap<(Const, bool), u32>,
    /// The id of each declaration that must not be repeated, by its opcode and its operands.
    definitions: FxHashMap<Vec<u32>, u32>,
    added_sets: FxHashMap<Symbol, u32>,
    /// Whether the usual sign is signed, for each type of integer that has been asked about.
    usual_signs: FxHashMap<Type, bool>,
    /// How many more signed constants than unsigned ones the code needs.
    signed_lead: i64,
}

impl<'a> ShaderLinker<'a> {
    fn new(module: &'a Module, input: &'a ShaderModule) -> ShaderLinker<'a> {
        let globals = Globals::new(input, module.strip);
        ShaderLinker {
            module,
            input,
            next_id: globals.bound(),
            globals,
            added: Sections::default(),
            refusals: Refusals::default(),
            function_ids: FxHashMap::default(),
            types: FxHashMap::default(),
            constants: FxHashMap::default(),
            definitions: types::definitions(input),
            added_sets: FxHashMap::default(),
            usual_signs: FxHashMap::default(),
            signed_lead: 0,
        }
    }

    fn new_id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }

    fn units(&mut self, fragments: Vec<Arc<Fragment>>) -> Vec<Unit<'a>> {
        let input = self.input;
        let mut units = Vec::new();
        for (Bound { item: source, .. }, fragment) in self.module.functions.iter().zip(fragments) {
            if source.is_definition() {
                let own_id = input.symbol_ids.get(&source.name).copied();
                let id = own_id.unwrap_or_else(|| self.new_id());
                self.function_ids.insert(source.name, id);
                units.push(Unit { source, id, fragment, is_reached: false, holes: Vec::new() });
            }
        }
        for kept in &input.kept_functions {
            self.function_ids.insert(kept.name, self.id_of_kept(kept));
        }
        units
    }

    fn id_of_kept(&self, function: &KeptFunction) -> u32 {
        self.input.words[function.words.start as usize + 2]
    }

    /// Finds the functions that are reached, and fills the holes that leave no choice.
    fn mark_functions(&mut self, units: &mut [Unit]) {
        let input = self.input;
        let mut waiting: FxHashMap<u32, &mut Unit> =
            units.iter_mut().map(|unit| (unit.id, unit)).collect();
        let kept: FxHashMap<u32, &KeptFunction> =
            input.kept_functions.iter().map(|kept| (self.id_of_kept(kept), kept)).collect();
        self.globals.mark_roots();
        while let Some(id) = self.globals.next_marked() {
            if let Some(unit) = waiting.remove(&id) {
                unit.is_reached = true;
                unit.holes = vec![0; unit.fragment.holes.len()];
                self.fill_holes(unit, Round::Exact);
            } else if let Some(function) = kept.get(&id) {
                self.globals.mark_uses(&function.uses);
            }
        }
    }

    fn fill_holes(&mut self, unit: &mut Unit, round: Round) {
        for (id, Hole { item, origin }) in unit.holes.iter_mut().zip(&unit.fragment.holes) {
            if Round::of(item) == round {
                match self.fill(item) {
                    Ok(filling) => *id = filling,
                    Err(refusal) => self.refusals.add(refusal, Place::at(unit.source, *origin)),
                }
            }
        }
    }

    fn fill(&mut self, item: &Item) -> Result<u32> {
        match item {
            Item::Type(ty) => self.type_id((*ty).into()),
            Item::Const(constant) => self.constant(constant, Some(Sign::Unsigned)),
            Item::Function(name, _) => self.function(*name),
            Item::Shader(ShaderItem::Type(ty, sign)) => {
                let is_signed = self.is_signed(*ty, *sign);
                self.type_id(ShaderType { ty: *ty, is_signed })
            }
            Item::Shader(ShaderItem::Const(constant, sign)) => self.constant(constant, *sign),
            Item::Shader(ShaderItem::FunctionType(ty, signs)) => self.function_type(*ty, signs),
            Item::Shader(ShaderItem::InstructionSet(name)) => Ok(self.instruction_set(*name)),
            _ => Err(Refusal::vulkan_lacks("builtins of OpenCL")),
        }
    }

    fn function(&mut self, name: Symbol) -> Result<u32> {
        match self.function_ids.get(&name) {
            Some(&id) => Ok(self.globals.mark(id)),
            None => Err(Refusal::new(format!("`{name}` is called, but the module lacks it"))),
        }
    }

    fn instruction_set(&mut self, name: Symbol) -> u32 {
        if let Some(&id) = self.input.set_ids.get(&name).or(self.added_sets.get(&name)) {
            return self.globals.mark(id);
        }
        let id = self.new_id();
        self.added_sets.insert(name, id);
        let operands = [id].into_iter().chain(string_words(name.as_str()));
        self.added.put(Section::Features, Opcode::ExtInstImport, operands);
        id
    }

    /// They come first, as those without a body must.
    fn kept_functions(&self) -> Vec<Piece> {
        let all = self.input.kept_functions.iter();
        let reached = all.filter(|kept| self.globals.is_marked(self.id_of_kept(kept)));
        reached
            .map(|kept| Piece::words(globals::words_in(self.input, &kept.words).into()))
            .collect()
    }

    fn link_function(&mut self, program: &Program, unit: Unit) -> LinkedFunction {
        let Unit { source, fragment, holes, .. } = unit;
        let numbering = Numbering { first_local: self.next_id, holes };
        self.next_id = self.next_id.saturating_add(fragment.local_count).min(1 << 31);
        for error in &fragment.errors {
            self.refusals.add_placed(error.clone());
        }
        self.added[Section::Decorations].extend(numbering.words(&fragment.decorations));
        let mut insertions = Insertions::default();
        if !self.module.strip.debug_info {
            match self.debug_info(program, source, &fragment, &numbering) {
                Ok(debug_info) => insertions = debug_info,
                Err(refusal) => self.refusals.add(refusal, Place::Global(source.name)),
            }
        }
        LinkedFunction { fragment, numbering, casts: Vec::new(), insertions }
    }

    /// The whole module.
    fn finish(mut self, functions: Vec<Piece>) -> std::result::Result<Vec<Piece>, Vec<Diagnostic>> {
        if self.next_id > MAX_ID_BOUND {
            let refusal = Refusal::past_limit(MAX_ID_BOUND as usize, "ids in a module");
            self.refusals.add(refusal, Place::Module);
        }
        if !self.refusals.is_empty() {
            return Err(self.refusals.into_errors());
        }
        self.globals.mark_debug_info();
        let mut pieces = vec![Piece::words(self.globals.write(&self.added, self.next_id))];
        pieces.extend(functions);
        pieces.push(Piece::words(self.globals.write_after_functions()));
        Ok(pieces)
    }
}
