//! Brings a function's generic pointers into the open, as values of instructions.
//!
//! The lowering gives each pointer one type. It can do that neither for a variable that holds
//! pointers of different spaces at different times, nor for a part of a constant. So before it,
//! [`initializers`] become stores, such variables are promoted, constant expressions become
//! instructions, and comparisons of addresses become comparisons of pointers.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::types::{contains, holds, is_block_address, is_null_cast};
use super::variables::is_moved;
use super::{Purpose, initializers, is_generic};
use crate::builtins::Space;
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::{has_plain_flow, sroa};

pub fn run(function: &Arc<Function>, cx: &dyn Context, purpose: Purpose) -> Arc<Function> {
    let mut function = function.clone();
    if purpose == Purpose::Lower && cx.target().spaces().has_generic() {
        for step in [initializers::expand, promote_variables, expand_constants, compare_pointers] {
            if let Some(changed) = step(&function, cx) {
                function = Arc::new(changed);
            }
        }
    }
    function
}

/// Promotes the variables that may hold a pointer whose type changes.
fn promote_variables(function: &Function, cx: &dyn Context) -> Option<Function> {
    let uses_moved = function.consts().iter().any(|it| contains(it, &|part| is_moved(part, cx)));
    let wanted = |ty| holds(ty, is_generic) || uses_moved && Space::of(ty) == Some(Space::Global);
    let is_wanted = |&inst: &InstId| matches!(function[inst].op, Op::Alloca(ty, _) if wanted(ty));
    if !function[BlockId::ENTRY].insts.iter().any(is_wanted) || !has_plain_flow(function) {
        return None;
    }
    sroa::promote_only(function, cx, wanted).map(without_dead_pointers)
}

/// Pointers of different spaces may meet in a phi that nothing uses. Other dead code stays, as the
/// lowering also runs at `-O0`.
fn without_dead_pointers(function: Function) -> Function {
    let is_derived = |inst: InstId| {
        function[inst].ty.is_pointer()
            && matches!(function[inst].op, Op::Phi | Op::Select | Op::Gep(_) | Op::Cast(_))
    };
    let mut dead = function.inst_set();
    let mut live = Vec::new();
    for inst in function.inst_ids() {
        if is_derived(inst) {
            dead.insert(inst);
        } else if !function[inst].op.is_debug() {
            live.push(inst);
        }
    }
    while let Some(user) = live.pop() {
        for used in function.operands(user).iter().filter_map(|value| value.as_inst()) {
            if dead.remove(used) {
                live.push(used);
            }
        }
    }
    let mut editor = Editor::new(function);
    for inst in dead.iter() {
        editor.remove(inst);
    }
    editor.finish()
}

fn needs_expansion(constant: &Const, cx: &dyn Context) -> bool {
    let changes_space = |part: &Const| is_generic(part.ty) || is_moved(part, cx);
    matches!(constant.kind, ConstKind::Expr(_))
        && !is_null_cast(constant)
        && contains(constant, &changes_space)
}

/// Computes the expressions whose types may change at the top of the function.
fn expand_constants(function: &Function, cx: &dyn Context) -> Option<Function> {
    let marks: Vec<bool> = function.consts().iter().map(|it| needs_expansion(it, cx)).collect();
    if !marks.contains(&true) {
        return None;
    }
    let marks = ConstMap::from(marks);
    let expanded = |value: &Value| value.as_const().filter(|&id| marks[id]);
    // The `alloca`s stay first, unless the size of one is such an expression.
    let anchor = function.code(BlockId::ENTRY).find(|&inst| {
        !function[inst].op.is_alloca()
            || function.operands(inst).iter().any(|it| expanded(it).is_some())
    })?;
    let mut expander =
        Expander { editor: Editor::on_copy_of(function), anchor, cx, known: FxHashMap::default() };
    for inst in function.inst_ids().filter(|&inst| !function[inst].op.is_debug()) {
        for (position, operand) in function.operands(inst).iter().enumerate() {
            if let Some(constant) = expanded(operand) {
                expander.editor.operands_mut(inst)[position] = expander.expand(&function[constant]);
            }
        }
    }
    Some(expander.editor.finish())
}

struct Expander<'a> {
    editor: Editor,
    /// The new instructions go before it.
    anchor: InstId,
    cx: &'a dyn Context,
    known: FxHashMap<Const, Value>,
}

impl Expander<'_> {
    fn expand(&mut self, constant: &Const) -> Value {
        if is_block_address(constant) {
            return self.editor.constant(Const::zero(constant.ty));
        }
        let expr = match &constant.kind {
            ConstKind::Expr(expr) if needs_expansion(constant, self.cx) => expr,
            _ => return self.editor.constant(constant.clone()),
        };
        if let Some(&value) = self.known.get(constant) {
            return value;
        }
        let operands: Vec<Value> = expr.operands.iter().map(|it| self.expand(it)).collect();
        let inst = Inst::new(expr.op, constant.ty).with_flags(expr.flags);
        let inst = self.editor.create(inst, &operands);
        self.editor.insert_before(self.anchor, inst);
        self.known.insert(constant.clone(), inst.into());
        inst.into()
    }
}

/// One side of a comparison of addresses as integers.
#[derive(Clone, Copy)]
enum Compared {
    Pointer(Value),
    Null,
}

struct AddressComparison {
    inst: InstId,
    sides: [Compared; 2],
    /// That of the first pointer. With typed pointers the other may differ.
    ty: Type,
}

impl AddressComparison {
    fn of(function: &Function, layout: &DataLayout, inst: InstId) -> Option<AddressComparison> {
        let side = |value: Value| {
            if function.as_int(value) == Some(0) {
                return Some(Compared::Null);
            }
            let cast = function.as_cast(value.as_inst()?).filter(|it| it.op == CastOp::PtrToInt)?;
            let ty = function.type_of(cast.value);
            let keeps_all_bits = layout.bits(function.type_of(value)) >= layout.bits(ty);
            (is_generic(ty) && keeps_all_bits).then_some(Compared::Pointer(cast.value))
        };
        let compare = function.as_icmp(inst).filter(|it| !it.predicate.is_signed())?;
        match [side(compare.left)?, side(compare.right)?] {
            sides @ ([Compared::Pointer(pointer), _] | [_, Compared::Pointer(pointer)]) => {
                Some(AddressComparison { inst, sides, ty: function.type_of(pointer) })
            }
            _ => None,
        }
    }
}

/// Compares generic pointers themselves rather than their bits, which is how SPIR-V before 1.4 has
/// to say it. In their own spaces, different pointers may have the same bits.
fn compare_pointers(function: &Function, cx: &dyn Context) -> Option<Function> {
    let layout = &cx.target().layout;
    let comparisons: Vec<AddressComparison> =
        function.inst_ids().filter_map(|it| AddressComparison::of(function, layout, it)).collect();
    if comparisons.is_empty() {
        return None;
    }
    let mut editor = Editor::on_copy_of(function);
    let mut casts = Vec::new();
    for AddressComparison { inst, sides, ty } in comparisons {
        casts.extend(function.operands(inst).iter().filter_map(|cast| cast.as_inst()));
        let operands = sides.map(|side| match side {
            Compared::Pointer(pointer) => editor.before(inst).cast(CastOp::BitCast, pointer, ty),
            Compared::Null => editor.constant(Const::zero(ty)),
        });
        editor.set_operands(inst, &operands);
    }
    remove_if_unused(&mut editor, &casts);
    Some(editor.finish())
}

fn remove_if_unused(editor: &mut Editor, insts: &[InstId]) {
    let mut used = editor.inst_set();
    for user in editor.inst_ids().filter(|&user| !editor[user].op.is_debug()) {
        used.extend(editor.operands(user).iter().filter_map(|value| value.as_inst()));
    }
    for &inst in insts.iter().filter(|&&inst| !used.contains(inst)) {
        editor.remove(inst);
    }
}
