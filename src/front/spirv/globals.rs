//! What each id outside the functions stands for, and the module's variables.

use std::sync::Arc;

use rspirv::spirv::{BuiltIn, LinkageType, Op as Code, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::SpecConstants;
use super::binary::{Id, Instruction};
use super::body::Environment;
use super::decorations::{Decorations, Marks, alignment};
use super::error::*;
use super::index::Index;
use super::symbols::{Names, Symbols, stem};
use super::types::{CONSTANT, GLOBAL, MAX_FORWARD_STEPS};
use crate::ir::*;

/// Bounds the recursion of whatever walks a type or a constant.
const MAX_DEPTH: u32 = 256;

#[derive(Clone, Default, PartialEq)]
pub enum Entity {
    /// Something that a function defines for itself.
    #[default]
    Local,
    Type(Type),
    Const(Const),
    /// A variable's address, and whether it is constant and all zero.
    Variable(Const, bool),
    /// With the type of its components.
    BuiltIn(BuiltIn, Type),
    /// A literal sampler's type, and its bits as OpenCL C has them.
    Sampler(Type, u32),
    Function(Symbol, Signature),
    InstructionSet,
}

/// All that the translation of a function may know of an id.
#[derive(Clone, Default, PartialEq)]
pub struct Meaning {
    pub entity: Entity,
    pub decorations: Decorations,
    /// Of a local value. A global's name may change with edits elsewhere.
    pub name: Option<Arc<str>>,
}

/// The meaning of each id of a stencil. Most locals have none.
pub type Meanings = Vec<Option<Arc<Meaning>>>;

pub struct Globals<'a> {
    pub index: &'a Index<'a>,
    pub environment: &'a Environment,
    pub spec_constants: &'a SpecConstants,
    pub symbols: Symbols,
    pub digests: FxHashMap<Id, u128>,
    pub meanings: FxHashMap<Id, Arc<Meaning>>,
    /// How deep each definition nests, and how many scalars it has when written out.
    pub sizes: FxHashMap<Id, (u32, u64)>,
    pub named_types: FxHashSet<Type>,
    pub type_names: Names,
    pub has_generic_pointers: bool,
    /// Has the types, the variables and their names so far.
    pub module: Module,
    /// The id of each variable.
    pub variable_ids: Vec<Id>,
}

impl Globals<'_> {
    pub fn define_all(&mut self) -> Result {
        for &inst in &self.index.globals {
            let entity = self.entity_of(inst).map_err(|error| error.at_word(inst.at))?;
            self.define(inst.id, entity);
        }
        Ok(())
    }

    pub fn define(&mut self, id: Id, entity: Entity) {
        let marks = self.index.decorations(id).marks & Marks::VOLATILE;
        let decorations = Decorations { marks, ..Decorations::default() };
        self.meanings.insert(id, Arc::new(Meaning { entity, decorations, name: None }));
    }

    fn entity_of(&mut self, inst: Instruction) -> Result<Entity> {
        self.measure(inst)?;
        match inst.code {
            Code::Variable => self.variable(inst),
            _ if self.index.decorations(inst.id).builtin.is_some() => {
                Err(unsupported!("a built-in that is no variable"))
            }
            _ if inst.ty == 0 => self.define_type(inst).map(Entity::Type),
            _ => self.define_constant(inst),
        }
    }

    /// A few words can describe a constant of any size, as its parts may be shared.
    fn measure(&mut self, inst: Instruction) -> Result {
        let (mut depth, mut weight) = (1, 1u64);
        if inst.code != Code::Variable {
            inst.for_each_word(1, &mut |word, is_id| {
                if is_id {
                    let size = self.size_so_far(word);
                    (depth, weight) = (depth.max(size.0 + 1), weight.saturating_add(size.1));
                }
            })?;
        }
        if depth > MAX_DEPTH {
            return Err(unsupported!("nesting more than {MAX_DEPTH} levels deep"));
        }
        if inst.ty != 0 && weight > (1 << 22) + self.index.words.len() as u64 {
            return Err(unsupported!("a constant of {weight} parts"));
        }
        self.sizes.insert(inst.id, (depth, if inst.ty == 0 { 0 } else { weight }));
        Ok(())
    }

    /// A pointer that is declared forward is not measured yet, but what it leads to may be.
    fn size_so_far(&self, mut id: Id) -> (u32, u64) {
        for steps in 0..=MAX_FORWARD_STEPS {
            if let Some(&(depth, weight)) = self.sizes.get(&id) {
                return (depth + steps, weight);
            }
            id = match self.index.definition(id).map(|inst| (inst.code, inst.operands)) {
                Ok((Code::TypePointer, &[_, inner]) | (Code::TypeArray, &[inner, _])) => inner,
                _ => return (steps, 0),
            };
        }
        (MAX_FORWARD_STEPS, 0)
    }

    pub fn entity(&self, id: Id) -> Result<&Entity> {
        let meaning = self.meanings.get(&id);
        meaning
            .map(|own| &own.entity)
            .ok_or_else(|| invalid!("%{id} is not defined before its use"))
    }

    /// The decorations of an id, with the value of an `AlignmentId`.
    pub fn decorations(&self, id: Id) -> Result<Decorations> {
        let mut decorations = self.index.decorations(id);
        if let Some(constant) = decorations.alignment_id.take() {
            decorations.alignment = alignment(self.integer(constant)? as u32);
        }
        Ok(decorations)
    }

    /// The meanings of a stencil's ids. Those that `is_local` rejects must be global.
    pub fn bind(&self, ids: &[Id], is_local: impl Fn(Id) -> bool) -> Result<Meanings> {
        let meaning = |&id: &Id| {
            if id == 0 {
                Ok(None)
            } else if is_local(id) {
                let (decorations, name) = (self.decorations(id)?, self.index.names.get(&id));
                let is_plain = name.is_none() && decorations == Decorations::default();
                let meaning =
                    || Meaning { entity: Entity::Local, decorations, name: name.cloned() };
                Ok((!is_plain).then(|| Arc::new(meaning())))
            } else if let Some(meaning) = self.meanings.get(&id) {
                Ok(Some(meaning.clone()))
            } else if self.index.definition(id)?.code == Code::ExtInstImport {
                Ok(Some(Arc::new(Meaning { entity: Entity::InstructionSet, ..Meaning::default() })))
            } else {
                Err(invalid!("%{id} is used where it is not defined"))
            }
        };
        ids.iter().map(meaning).collect()
    }

    fn variable(&mut self, inst: Instruction) -> Result<Entity> {
        let decorations = self.decorations(inst.id)?;
        let pointer = self.ty(inst.ty)?;
        let (Some(ty), Some(space)) = (pointer.pointee(), pointer.address_space()) else {
            return Err(invalid!("a variable has type `{pointer}`, which is no pointer"));
        };
        if let Some(builtin) = decorations.builtin {
            return Ok(Entity::BuiltIn(builtin, ty.scalar()));
        }
        if inst.choice(0, StorageClass::from_u32)? == StorageClass::Input {
            return Err(unsupported!("an Input variable that is no built-in"));
        }
        let mut value = inst.operands.get(1).map(|&id| self.constant_as(id, ty)).transpose()?;
        let is_import = matches!(self.symbols.linked.get(&inst.id), Some((_, LinkageType::Import)));
        if value.is_none() && !is_import {
            let is_shared = matches!(space, GLOBAL | CONSTANT);
            value = Some(if is_shared { Const::zero(ty) } else { Const::undef(ty) });
        }
        let is_constant = space == CONSTANT || decorations.has(Marks::CONSTANT);
        let mut placement = Placement::external(space);
        let align = decorations.alignment.map(|bytes| Property::Align(Align::new(bytes.into())));
        placement.properties.extend(align);
        let name;
        (name, placement.linkage) = match self.symbols.linkage(inst.id, value.is_some()) {
            Some(linked) => linked,
            None => self.internal_variable(inst.id, is_constant),
        };
        let variable = Variable {
            name,
            kind: if is_constant { VariableKind::Constant } else { VariableKind::Global },
            placement,
            externally_initialized: false,
            ty,
            value,
            attributes: Attributes::NONE,
            attachments: Vec::new(),
        };
        let is_zero = variable.constant_value().is_some_and(Const::is_zero);
        self.module.variables.push(Bound { item: Arc::new(variable), binding: Arc::default() });
        self.variable_ids.push(inst.id);
        Ok(Entity::Variable(Const::global(pointer, name), is_zero))
    }

    /// The symbol of a variable that a front end named stands for its content, so that its users do
    /// not notice when `.str.1` becomes `.str.2`.
    fn internal_variable(&mut self, id: Id, is_constant: bool) -> (Symbol, Linkage) {
        let name = self.index.names.get(&id).map(|name| self.symbols.internal(name));
        let is_generated = |name: &str| is_constant && name.starts_with(['.', '_']);
        if let Some(name) = name.filter(|name| !is_generated(name.as_str())) {
            return (name, Linkage::Internal);
        }
        let (stem, digest) =
            (name.map_or("", |name| stem(name.as_str())), self.digests[&id] as u64);
        let symbol = self.symbols.internal(&format!("{stem}{CONTENT_MARK}{digest:016x}"));
        self.module.renamed.insert(symbol, name);
        (symbol, if is_constant { Linkage::Private } else { Linkage::Internal })
    }
}
