//! What each id outside the functions stands for, and the module's variables.
//!
//! Definitions are translated in the order of the module, each to an [`Entity`]. A function never
//! sees this scope: [`GlobalScope::bind`] gives it a table of just the ids that it mentions, which
//! can be compared with that of the last revision.

use std::sync::Arc;

use rspirv::spirv::{BuiltIn, LinkageType, Op as Code, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::SpecConstants;
use super::binary::{Environment, Id, Instruction};
use super::body::ModuleContext;
use super::decorations::{Decorations, Marks, alignment};
use super::digests::digests;
use super::error::*;
use super::index::Index;
use super::symbols::{NamePool, Symbols};
use super::types::{CONSTANT, GLOBAL, MAX_FORWARD_STEPS};
use crate::front::stem;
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
    Variable {
        address: Const,
        /// Whether it is constant, and all zero.
        is_zero: bool,
    },
    /// With the type of its components.
    BuiltIn(BuiltIn, Type),
    /// A literal sampler's type, and its bits as OpenCL C has them.
    Sampler(Type, u32),
    Function(Symbol, Signature),
    InstructionSet,
}

/// All that the translation of a function may know of an id.
#[derive(Clone, Default, PartialEq)]
pub struct IdInfo {
    pub entity: Entity,
    pub decorations: Decorations,
    /// Of a local value. A global's name may change with edits elsewhere.
    pub name: Option<Arc<str>>,
}

/// The meaning of each id of a stencil. Most locals have none.
pub type IdTable = Vec<Option<Arc<IdInfo>>>;

#[derive(Clone, Copy)]
struct DefinitionSize {
    depth: u32,
    /// How many parts a constant has when it is written out. A type has none.
    weight: u64,
}

pub struct GlobalScope<'a> {
    pub index: &'a Index<'a>,
    pub context: &'a ModuleContext,
    pub spec_constants: &'a SpecConstants,
    pub symbols: Symbols,
    pub digests: FxHashMap<Id, u128>,
    pub meanings: FxHashMap<Id, Arc<IdInfo>>,
    sizes: FxHashMap<Id, DefinitionSize>,
    pub named_types: FxHashSet<Type>,
    pub type_names: NamePool,
    pub has_generic_pointers: bool,
    /// Has the types, the variables and their names so far.
    pub module: Module,
    /// The id of each variable.
    pub variable_ids: Vec<Id>,
}

impl<'a> GlobalScope<'a> {
    /// A scope in which nothing is defined yet. The definitions will go to `module`.
    pub fn new(
        index: &'a Index<'a>,
        context: &'a ModuleContext,
        spec_constants: &'a SpecConstants,
        module: Module,
    ) -> Result<GlobalScope<'a>> {
        Ok(GlobalScope {
            index,
            context,
            spec_constants,
            symbols: Symbols::new(index)?,
            digests: digests(index, spec_constants)?,
            meanings: FxHashMap::default(),
            sizes: FxHashMap::default(),
            named_types: FxHashSet::default(),
            type_names: NamePool::default(),
            has_generic_pointers: false,
            module,
            variable_ids: Vec::new(),
        })
    }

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
        self.meanings.insert(id, Arc::new(IdInfo { entity, decorations, name: None }));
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
        let mut depth = 1;
        let mut weight = 1u64;
        if inst.code != Code::Variable {
            inst.for_each_word(Environment::OpenCl, 1, &mut |word, is_id| {
                if is_id {
                    let size = self.size_so_far(word);
                    depth = depth.max(size.depth + 1);
                    weight = weight.saturating_add(size.weight);
                }
            })?;
        }
        if depth > MAX_DEPTH {
            return Err(unsupported!("nesting more than {MAX_DEPTH} levels deep"));
        }
        if inst.ty != 0 && weight > (1 << 22) + self.index.words.len() as u64 {
            return Err(unsupported!("a constant of {weight} parts"));
        }
        let weight = if inst.ty == 0 { 0 } else { weight };
        self.sizes.insert(inst.id, DefinitionSize { depth, weight });
        Ok(())
    }

    /// A pointer that is declared forward is not measured yet, but what it leads to may be.
    fn size_so_far(&self, mut id: Id) -> DefinitionSize {
        for steps in 0..=MAX_FORWARD_STEPS {
            if let Some(&size) = self.sizes.get(&id) {
                return DefinitionSize { depth: size.depth + steps, ..size };
            }
            id = match self.index.definition(id).map(|inst| (inst.code, inst.operands)) {
                Ok((Code::TypePointer, &[_, inner]) | (Code::TypeArray, &[inner, _])) => inner,
                _ => return DefinitionSize { depth: steps, weight: 0 },
            };
        }
        DefinitionSize { depth: MAX_FORWARD_STEPS, weight: 0 }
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
    pub fn bind(&self, ids: &[Id], is_local: impl Fn(Id) -> bool) -> Result<IdTable> {
        let info = |&id: &Id| match id {
            0 => Ok(None),
            _ if is_local(id) => self.local_info(id),
            _ => self.global_info(id).map(Some),
        };
        ids.iter().map(info).collect()
    }

    fn local_info(&self, id: Id) -> Result<Option<Arc<IdInfo>>> {
        let decorations = self.decorations(id)?;
        let name = self.index.names.get(&id).cloned();
        if name.is_none() && decorations == Decorations::default() {
            return Ok(None);
        }
        Ok(Some(Arc::new(IdInfo { entity: Entity::Local, decorations, name })))
    }

    fn global_info(&self, id: Id) -> Result<Arc<IdInfo>> {
        if let Some(info) = self.meanings.get(&id) {
            return Ok(info.clone());
        }
        let is_set = self.index.definition(id)?.code == Code::ExtInstImport;
        require!(is_set, "%{id} is used where it is not defined");
        Ok(Arc::new(IdInfo { entity: Entity::InstructionSet, ..IdInfo::default() }))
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
        let value = self.initializer(inst, ty, space)?;
        let is_constant = space == CONSTANT || decorations.has(Marks::CONSTANT);
        let mut placement = Placement::external(space);
        let align = decorations.alignment.map(|bytes| Property::Align(Align::new(bytes.into())));
        placement.properties.extend(align);
        let (name, linkage) = match self.symbols.linkage(inst.id, value.is_some()) {
            Some(linked) => linked,
            None => self.internal_variable(inst.id, is_constant),
        };
        placement.linkage = linkage;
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
        Ok(Entity::Variable { address: Const::global(pointer, name), is_zero })
    }

    /// `None` if another module has it.
    fn initializer(
        &mut self,
        variable: Instruction,
        ty: Type,
        space: u32,
    ) -> Result<Option<Const>> {
        if let Some(&id) = variable.operands.get(1) {
            return self.constant_as(id, ty).map(Some);
        }
        if let Some((_, LinkageType::Import)) = self.symbols.linked.get(&variable.id) {
            return Ok(None);
        }
        let is_shared = matches!(space, GLOBAL | CONSTANT);
        Ok(Some(if is_shared { Const::zero(ty) } else { Const::undef(ty) }))
    }

    /// The symbol of a variable that a front end named stands for its content, so that its users do
    /// not notice when `.str.1` becomes `.str.2`.
    fn internal_variable(&mut self, id: Id, is_constant: bool) -> (Symbol, Linkage) {
        let name = self.index.names.get(&id).map(|name| self.symbols.internal(name));
        let is_generated = |name: &str| is_constant && name.starts_with(['.', '_']);
        if let Some(name) = name.filter(|name| !is_generated(name.as_str())) {
            return (name, Linkage::Internal);
        }
        let stem = name.map_or("", |name| stem(name.as_str()));
        let digest = self.digests[&id] as u64;
        let symbol = self.symbols.internal(&format!("{stem}{CONTENT_MARK}{digest:016x}"));
        self.module.renamed.insert(symbol, name);
        (symbol, if is_constant { Linkage::Private } else { Linkage::Internal })
    }
}
