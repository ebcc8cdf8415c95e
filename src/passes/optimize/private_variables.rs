//! Private to Function: makes a shader's Private variables locals of its entry point, and promotes
//! them as `sroa` does.
//!
//! ```text
//! @v = internal global float 1.0                 %v = alloca float
//! main: %x = load float, @v            =>        store float 1.0, %v
//!                                                %x = load float, %v
//! ```
//!
//! An entry point runs once for each invocation, and that is how long such a variable lives. So each
//! entry point may have a copy of its own, if nothing that it calls mentions the variable and if it
//! only loads and stores through it. It does best after inlining. No control flow changes.

use rspirv::spirv::StorageClass;
use rustc_hash::FxHashSet;

use super::PassState;
use super::memory::is_simple_access;
use super::sroa::by_member;
use crate::ir::shader::attributes::{ENTRY_POINT, RELAXED};
use crate::ir::shader::{ShaderType, space_of_class};
use crate::ir::*;
use crate::passes::Context;

const PRIVATE: u32 = space_of_class(StorageClass::Private as u32);

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    function.signature.attributes.string(ENTRY_POINT)?;
    if !function.consts().iter().any(|constant| constant.ty.address_space() == Some(PRIVATE)) {
        return None;
    }
    let shared = mentioned_by_callees(function, context);
    PassState::run(function, context, |pass| {
        let uses = PointerUses::of(pass);
        let mut locals: ConstMap<Option<InstId>> = pass.editor.const_map(None);
        for &id in uses.variables.iter().filter(|&&id| !uses.escaping.contains(id)) {
            let name = pass.editor[id].as_global().filter(|name| !shared.contains(name));
            if let Some(variable) = name.and_then(|name| context.variable(name))
                && variable.placement.linkage.is_local()
            {
                locals[id] = Some(add_local(&mut pass.editor, id, variable));
            }
        }
        for &(user, variable) in &uses.users {
            if let Some(local) = locals[variable] {
                redirect(&mut pass.editor, user, variable, local);
            }
        }
        pass.editor.flush();
        if pass.has_changed() {
            by_member::promote(pass);
        }
    })
}

/// The globals that the functions which this one may call mention. The variables of a function that
/// is only declared are external, and stay anyway.
fn mentioned_by_callees(function: &Function, context: &dyn Context) -> FxHashSet<Symbol> {
    let mut mentioned = FxHashSet::default();
    let mut visited = FxHashSet::default();
    let mut worklist: Vec<Symbol> = callees_of(function).collect();
    while let Some(name) = worklist.pop() {
        if !visited.insert(name) {
            continue;
        }
        match context.callees().body(name) {
            Some(body) => {
                body.for_each_global(&mut |global| _ = mentioned.insert(global));
                worklist.extend(callees_of(body));
            }
            // A definition out of sight may mention anything.
            None if context.header(name).is_some_and(|header| header.is_definition) => {
                function.for_each_global(&mut |global| _ = mentioned.insert(global));
            }
            None => {}
        }
    }
    mentioned
}

fn callees_of(function: &Function) -> impl Iterator<Item = Symbol> {
    let is_function = |it: &&Const| it.ty.pointee().is_none_or(|ty| ty.as_function().is_some());
    function.consts().iter().filter(is_function).filter_map(Const::as_global)
}

/// What a function does with pointers into Private variables.
#[derive(Default)]
struct PointerUses {
    /// In the order of their first uses by code.
    variables: Vec<ConstId>,
    /// The chains, loads and stores, each with its variable.
    users: Vec<(InstId, ConstId)>,
    /// The variables that have other uses too.
    escaping: EntitySet<ConstId>,
}

impl PointerUses {
    fn of(pass: &PassState) -> PointerUses {
        let function: &Function = &pass.editor;
        let mut uses = PointerUses::default();
        let mut seen = EntitySet::<ConstId>::new();
        for inst in function.placed_insts().filter(|&inst| function[inst].op.is_code()) {
            let op = function[inst].op;
            let address_position = match op {
                Op::Gep(_) => Some(0),
                _ => op.pointer_position().filter(|_| is_simple_access(&function[inst])),
            };
            for (position, &operand) in function.operands(inst).iter().enumerate() {
                let Some(variable) = variable_behind(function, operand) else { continue };
                if seen.insert(variable) {
                    uses.variables.push(variable);
                }
                if address_position == Some(position) {
                    uses.users.push((inst, variable));
                } else {
                    uses.escaping.insert(variable);
                }
            }
        }
        uses
    }
}

/// The Private variable that a chain starts at.
#[inline]
fn variable_behind(function: &Function, mut pointer: Value) -> Option<ConstId> {
    while let Some(inst) = pointer.as_inst() {
        pointer = function.as_gep(inst)?.base;
    }
    pointer.as_const().filter(|&id| function[id].ty.address_space() == Some(PRIVATE))
}

fn add_local(editor: &mut Editor, id: ConstId, variable: &Variable) -> InstId {
    let is_relaxed = variable.attributes.string(RELAXED).is_some();
    let flags = if is_relaxed { Flags::RELAXED } else { Flags::empty() };
    let alloca = Inst::new(Op::Alloca(variable.ty, Align::UNSTATED), as_local(editor[id].ty));
    let alloca = editor.create(alloca.with_flags(flags), &[]);
    editor.place_at_start(BlockId::ENTRY, &[alloca]);
    if let Some(initial) = variable.value.as_ref().filter(|value| !value.is_undefined()) {
        let operands = [editor.constant(initial.clone()), alloca.into()];
        let store = editor.create(Inst::new(Op::Store(Access::default()), Type::VOID), &operands);
        let after_allocas = editor.code(BlockId::ENTRY).find(|&inst| !editor[inst].op.is_alloca());
        editor.insert_before(after_allocas.expect("a block ends in a terminator"), store);
    }
    alloca
}

fn as_local(pointer: Type) -> Type {
    ShaderType::from(pointer).pointee().map_or(pointer, |pointee| pointee.pointer(0))
}

fn redirect(editor: &mut Editor, user: InstId, variable: ConstId, local: InstId) {
    if matches!(editor[user].op, Op::Gep(_)) {
        editor[user].ty = as_local(editor[user].ty);
    }
    for operand in editor.operands_mut(user) {
        if *operand == variable.into() {
            *operand = local.into();
        }
    }
}
