//! Which functions a module has: its definitions, the forwarders that SPIR-V needs, and imports.
//!
//! Nothing may call an entry point, and a call must have just its callee's type. So a kernel that
//! is called becomes a subroutine, with an entry point that forwards to it. And a call of another
//! type, which differs in what its pointers point at, goes through an adapter.

use std::sync::Arc;

use rspirv::spirv::{LinkageType, Op as Opcode};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Linker;
use super::sections::Section;
use crate::back::spirv::body::{function_control, parameter_decorations};
use crate::back::spirv::fragment::Fragment;
use crate::back::spirv::refusal::{Refusal, Refusals, Result};
use crate::builtins::source_name;
use crate::diagnostic::Place;
use crate::ir::*;
use crate::workers::Workers;

/// One `OpFunction` that has a body.
pub struct Unit<'a> {
    /// The function of the IR that it is, or forwards to.
    pub source: &'a Function,
    pub role: Role,
    pub fragment: Arc<Fragment>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Subroutine,
    /// A kernel that nothing calls.
    Kernel,
    /// A kernel that something calls.
    KernelBody,
    /// The entry point of a kernel that something calls.
    KernelWrapper,
    Adapter,
}

impl Role {
    pub fn is_entry_point(self) -> bool {
        matches!(self, Role::Kernel | Role::KernelWrapper)
    }

    /// What its name adds to that of its source.
    pub fn suffix(self) -> &'static str {
        match self {
            Role::Subroutine | Role::Kernel | Role::KernelWrapper => "",
            Role::KernelBody => ".body",
            Role::Adapter => ".adapter",
        }
    }
}

pub struct FunctionPlan<'a> {
    /// The module's definitions, and then the forwarders.
    pub units: Vec<Unit<'a>>,
    /// The unit that has the body of each definition.
    definitions: FxHashMap<Symbol, usize>,
    /// The unit that a call of some name and function type goes to.
    callees: FxHashMap<(Symbol, Type), usize>,
}

impl<'a> FunctionPlan<'a> {
    pub fn new(
        module: &'a Module,
        fragments: Vec<Arc<Fragment>>,
        workers: &impl Workers,
        refusals: &mut Refusals,
    ) -> FunctionPlan<'a> {
        let mut units = Vec::new();
        for (Bound { item: source, .. }, fragment) in module.functions.iter().zip(fragments) {
            if source.is_definition() {
                let role =
                    if source.signature.is_kernel() { Role::Kernel } else { Role::Subroutine };
                units.push(Unit { source, role, fragment });
            }
        }
        call_own_builtins(&mut units, module, workers);
        let mut plan = FunctionPlan {
            units,
            definitions: FxHashMap::default(),
            callees: FxHashMap::default(),
        };
        plan.add_forwarders(&module.target, refusals);
        plan
    }

    /// `None` for a function that the module lacks.
    pub fn callee(&self, name: Symbol, ty: Type) -> Option<usize> {
        self.callees.get(&(name, ty)).copied()
    }

    /// The unit that runs when a block's kernel is enqueued.
    pub fn enqueued(&self, name: Symbol) -> Result<usize> {
        let Some(&unit) = self.definitions.get(&name) else {
            return Err(Refusal::new(format!("`{name}` is enqueued, but the module lacks it")));
        };
        let signature = self.units[unit].fragment.signature;
        if signature.result() != Type::VOID || !signature.params().iter().all(|it| it.is_pointer())
        {
            return Err(Refusal::new(format!("`{name}` is enqueued, but is not a block's kernel")));
        }
        Ok(unit)
    }

    fn add_forwarders(&mut self, target: &Target, refusals: &mut Refusals) {
        for (index, unit) in self.units.iter().enumerate() {
            self.definitions.insert(unit.source.name, index);
            self.callees.insert((unit.source.name, unit.fragment.signature.ty), index);
        }
        for caller in 0..self.units.len() {
            let fragment = self.units[caller].fragment.clone();
            for call in fragment.calls() {
                let Some(&callee) = self.definitions.get(&call.callee) else { continue };
                let defined = self.units[callee].fragment.signature;
                if self.units[callee].role == Role::Kernel {
                    self.units[callee].role = Role::KernelBody;
                    self.add_forwarder(Role::KernelWrapper, defined, callee, target);
                }
                if self.callee(call.callee, call.signature.ty).is_some() {
                    continue;
                }
                let unit = if can_forward(&call.signature, &defined) {
                    self.add_forwarder(Role::Adapter, call.signature, callee, target)
                } else {
                    let place = Place::at(self.units[caller].source, call.origin);
                    refusals.add(called_with_other_types(call.callee), place);
                    callee
                };
                self.callees.insert((call.callee, call.signature.ty), unit);
            }
        }
    }

    fn add_forwarder(
        &mut self,
        role: Role,
        signature: Signature,
        callee: usize,
        target: &Target,
    ) -> usize {
        let Unit { source, fragment, .. } = &self.units[callee];
        let function = forwarder(signature, source.name, fragment.signature);
        let own = FxHashSet::from_iter([source.name]);
        let fragment = Fragment::of_typed(&function, target, Dialect::default(), &own).into();
        self.units.push(Unit { source, role, fragment });
        self.units.len() - 1
    }
}

/// A fragment cannot know that its module defines a function with a builtin's name. That is rare,
/// so those that call one are simply written again.
fn call_own_builtins(units: &mut [Unit], module: &Module, workers: &impl Workers) {
    let functions = units.iter().map(|unit| unit.source.name);
    let variables = module.variables.iter().map(|variable| variable.item.name);
    let own: FxHashSet<Symbol> =
        functions.chain(variables).filter(|name| name.builtin().is_some()).collect();
    if own.is_empty() {
        return;
    }
    let rewritten = workers.map(units, |unit| {
        let is_mistaken = unit.fragment.builtins.iter().any(|name| own.contains(name));
        is_mistaken.then(|| Fragment::among(unit.source, &module.target, module.dialect, &own))
    });
    for (unit, fragment) in units.iter_mut().zip(rewritten) {
        if let Some(fragment) = fragment {
            unit.fragment = fragment.into();
        }
    }
}

fn called_with_other_types(callee: Symbol) -> Refusal {
    Refusal::new(format!("`{}` is called with other types than it has", source_name(callee)))
}

fn can_forward(call: &SignatureData, defined: &SignatureData) -> bool {
    let is_castable = |(from, to): (&Type, &Type)| {
        from == to || from.is_pointer() && from.address_space() == to.address_space()
    };
    call.params().len() == defined.params().len()
        && call.params().iter().zip(defined.params()).all(is_castable)
        && is_castable((&defined.result(), &call.result()))
}

/// A function with the `outer` signature that only calls `callee`.
fn forwarder(outer: Signature, callee: Symbol, inner: Signature) -> Function {
    let outer = SignatureData { attributes: Attributes::NONE, ..outer.data() }.intern();
    let mut editor = Editor::new(Function::new(callee, outer));
    let entry = editor.add_block();
    let end = editor.append(entry, Inst::new(Op::Ret, Type::VOID), &[]);
    let address = Type::new(TypeKind::Pointer { space: 0, pointee: Some(inner.ty) });
    let address = editor.constant(Const::global(address, callee));
    let mut builder = editor.before(end);
    let mut arguments = Vec::new();
    for (&ty, index) in inner.params().iter().zip(0..) {
        arguments.push(builder.cast(CastOp::BitCast, Value::param(index), ty));
    }
    let result = builder.call(address, inner, &arguments);
    if outer.result() != Type::VOID {
        let result = builder.cast(CastOp::BitCast, result.into(), outer.result());
        editor.set_operands(end, &[result]);
    }
    editor.finish()
}

impl Linker<'_> {
    /// Declares a function of another module, or of the driver, as it is first called.
    pub(super) fn import(&mut self, name: Symbol, signature: Signature) -> Result<u32> {
        if self.variables.contains(name) {
            return Err(Refusal::lacks("aliases, and no calls of variables"));
        }
        match self.imports.get(&name) {
            Some(&(id, ty)) if ty == signature.ty => return Ok(id),
            Some(_) => return Err(called_with_other_types(name)),
            None => {}
        }
        let control = function_control(&signature)?.bits();
        let (result, ty) = (self.value_type(signature.result())?, self.value_type(signature.ty)?);
        let id = self.new_id();
        self.sections.put(Section::Imports, Opcode::Function, [result, id, control, ty]);
        for (index, &param) in signature.params().iter().enumerate() {
            let (ty, param) = (self.value_type(param)?, self.new_id());
            self.sections.put(Section::Imports, Opcode::FunctionParameter, [ty, param]);
            for (decoration, literal) in parameter_decorations(&signature, index) {
                self.sections.decorate(param, decoration, [literal]);
            }
        }
        self.sections.put(Section::Imports, Opcode::FunctionEnd, []);
        self.sections.name(id, name.as_str());
        self.link_as(id, name, LinkageType::Import)?;
        self.imports.insert(name, (id, signature.ty));
        Ok(id)
    }
}
