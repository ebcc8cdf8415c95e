//! Declaring the variables of a module.

use std::borrow::Cow;

use rspirv::spirv::{BuiltIn, Decoration, LinkageType, Op as Opcode, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Linker;
use super::constants::in_chunks;
use super::sections::Section;
use crate::back::pointees;
use crate::back::spirv::fragment::TABLE_ALIGN;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::diagnostic::Place;
use crate::ir::*;

pub struct Variables<'a> {
    by_name: FxHashMap<Symbol, &'a Variable>,
    declared: FxHashMap<Symbol, Declared>,
    /// Those whose initialisers wait for the variables that they mention.
    waiting: FxHashSet<Symbol>,
    /// For the id of each variable whose initialiser mentions others, their ids.
    pub mentions: FxHashMap<u32, Vec<u32>>,
}

#[derive(Clone, Copy, Default)]
pub struct Declared {
    pub id: u32,
    /// The id of the type of its address.
    pub pointer_type: u32,
}

impl<'a> Variables<'a> {
    pub fn new(module: &'a Module) -> Variables<'a> {
        Variables {
            by_name: module.variables.iter().map(|it| (it.item.name, &*it.item)).collect(),
            declared: FxHashMap::default(),
            waiting: FxHashSet::default(),
            mentions: FxHashMap::default(),
        }
    }

    pub fn contains(&self, name: Symbol) -> bool {
        self.by_name.contains_key(&name)
    }

    pub fn id(&self, name: Symbol) -> Option<u32> {
        self.declared.get(&name).map(|declared| declared.id)
    }

    fn mentioned_by(&self, variable: &Variable) -> Vec<Symbol> {
        let mut names = Vec::new();
        if let Some(value) = &variable.value {
            value.for_each_global(&mut |name| names.push(name));
        }
        names.retain(|name| self.by_name.contains_key(name));
        names
    }
}

impl Linker<'_> {
    pub(super) fn declare_exported_variables(&mut self) {
        for Bound { item: variable, .. } in &self.module.variables {
            if variable.name.is_llvm_reserved() {
                self.check_reserved(variable);
            } else if variable.value.is_some() && !variable.placement.linkage.is_discardable() {
                self.declare_with_mentions(variable.name);
            }
        }
    }

    /// LLVM's own variables are notes to its tools, apart from the lists of constructors. For C++
    /// for OpenCL those are kernels, which the host launches.
    fn check_reserved(&mut self, variable: &Variable) {
        let is_list = matches!(variable.name.as_str(), "llvm.global_ctors" | "llvm.global_dtors");
        let (true, Some(list)) = (is_list, &variable.value) else { return };
        let mut listed = FxHashSet::default();
        list.for_each_global(&mut |name| _ = listed.insert(name));
        let mut functions = self.module.functions.iter().map(|function| &function.item);
        if functions.any(|it| listed.contains(&it.name) && !it.signature.is_kernel()) {
            let refusal = Refusal::lacks("constructors or destructors of a program");
            self.refusals.add(refusal, Place::Global(variable.name));
        }
    }

    /// A variable that cannot be declared gets the error itself, and its users none.
    pub(super) fn variable(&mut self, name: Symbol) -> Result<Declared> {
        if !self.variables.contains(name) {
            return Err(Refusal::lacks("function pointers"));
        }
        if self.variables.waiting.contains(&name) {
            return Err(Refusal::lacks("initialisers that lead back to their own variable"));
        }
        if !self.variables.declared.contains_key(&name) {
            self.declare_with_mentions(name);
        }
        Ok(self.variables.declared[&name])
    }

    /// Declares a variable after all that its initialiser leads to. A linked list may be long, so
    /// this does not recurse.
    fn declare_with_mentions(&mut self, root: Symbol) {
        enum Visit {
            Enter(Symbol),
            Leave(Symbol),
        }
        let mut visits = vec![Visit::Enter(root)];
        while let Some(visit) = visits.pop() {
            let variables = &mut self.variables;
            match visit {
                Visit::Enter(name) if variables.declared.contains_key(&name) => {}
                Visit::Enter(name) => {
                    if variables.waiting.insert(name) {
                        visits.push(Visit::Leave(name));
                        let mentioned = variables.mentioned_by(variables.by_name[&name]);
                        visits.extend(mentioned.into_iter().rev().map(Visit::Enter));
                    }
                }
                Visit::Leave(name) => {
                    let variable = variables.by_name[&name];
                    let declared = self.declare_variable(variable).unwrap_or_else(|refusal| {
                        self.refusals.add(refusal, Place::Global(name));
                        Declared::default()
                    });
                    self.variables.waiting.remove(&name);
                    self.variables.declared.insert(name, declared);
                }
            }
        }
    }

    fn declare_variable(&mut self, input: &Variable) -> Result<Declared> {
        let variable = match self.target.typed_pointers {
            true => Cow::Borrowed(input),
            false => Cow::Owned(pointees::variable(input, self.target)),
        };
        let Variable { name, placement, ty, .. } = &*variable;
        let class = self.variable_class(&variable)?;
        let initializer = self.initializer(&variable, class)?;
        let contents = initializer.as_ref().map_or(*ty, |value| value.ty);
        let declared = self.put_variable(class, contents, initializer.as_ref())?;
        let id = declared.id;
        if let Some(name) = self.global_name(*name) {
            self.sections.name(id, name.as_str());
        }
        if variable.kind == VariableKind::Constant {
            self.sections.decorate(id, Decoration::Constant, []);
        }
        let align = placement.align().or_else(|| self.target.layout.align(*ty));
        if let Some(bytes) = align.and_then(|bytes| u32::try_from(bytes).ok()) {
            self.sections.decorate(id, Decoration::Alignment, [bytes]);
        }
        match variable.value {
            Some(_) => self.export(id, *name, placement.linkage)?,
            None => self.link_as(id, *name, LinkageType::Import)?,
        }
        let mentioned = self.variables.mentioned_by(&variable);
        if !mentioned.is_empty() {
            let ids = mentioned.into_iter().filter_map(|name| self.variables.id(name)).collect();
            self.variables.mentions.insert(id, ids);
        }
        Ok(declared)
    }

    fn variable_class(&mut self, variable: &Variable) -> Result<StorageClass> {
        if variable.is_alias() {
            return Err(Refusal::lacks("aliases"));
        }
        if variable.name.as_str().starts_with("__spirv_BuiltIn") {
            let message = format!("`{}` cannot be read as a variable", variable.name);
            return Err(Refusal::new(message).help("call the function of the same name"));
        }
        match self.storage_class(variable.placement.address_space)? {
            StorageClass::Function | StorageClass::Generic => Err(Refusal::lacks(
                "variables of a program outside global, constant or local memory",
            )),
            class => Ok(class),
        }
    }

    /// The value that `OpVariable` gets, whose type may be a stand-in.
    fn initializer(&mut self, variable: &Variable, class: StorageClass) -> Result<Option<Const>> {
        let Some(value) = &variable.value else { return Ok(None) };
        if class == StorageClass::Workgroup {
            return match value.is_undefined() {
                true => Ok(None),
                false => Err(Refusal::lacks("initialisers of local memory")),
            };
        }
        let value = if value.is_undefined() { &Const::zero(value.ty) } else { value };
        let Some(stored) = self.memory_types.initializer(value) else {
            return Err(Refusal::lacks(format_args!("layout in memory for a `{}`", value.ty)));
        };
        Ok(Some(in_chunks(&stored).unwrap_or(stored)))
    }

    fn put_variable(
        &mut self,
        class: StorageClass,
        contents: Type,
        initializer: Option<&Const>,
    ) -> Result<Declared> {
        let pointer_type = self.pointer_type(class, contents)?;
        let initializer = initializer.map(|value| self.constant(value)).transpose()?;
        let id = self.new_id();
        let operands = [pointer_type, id, class as u32].into_iter().chain(initializer);
        self.sections.put(Section::Declarations, Opcode::Variable, operands);
        Ok(Declared { id, pointer_type })
    }

    pub(super) fn table(&mut self, contents: &Const) -> Result<u32> {
        let id = self.put_variable(StorageClass::UniformConstant, contents.ty, Some(contents))?.id;
        self.sections.decorate(id, Decoration::Alignment, [TABLE_ALIGN]);
        self.sections.decorate(id, Decoration::Constant, []);
        Ok(id)
    }

    pub(super) fn built_in(&mut self, variable: BuiltIn, ty: Type) -> Result<u32> {
        let id = self.put_variable(StorageClass::Input, ty, None)?.id;
        self.sections.name(id, &format!("__spirv_BuiltIn{variable:?}"));
        self.sections.decorate(id, Decoration::BuiltIn, [variable as u32]);
        self.sections.decorate(id, Decoration::Constant, []);
        Ok(id)
    }
}
