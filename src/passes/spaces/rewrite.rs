//! Gives each pointer of a function the space that it has in one copy.
//!
//! First every type changes, as the analysis chose: those of the signature, the instructions and
//! the constants. That leaves some instructions invalid, such as a cast from a space to itself or a
//! comparison across two spaces, so a second walk repairs each.

use super::report::{Reason, place};
use super::variables::{MisuseCheck, is_program_scope};
use super::{Analysis, Choice, Instance, Position, Retyper, called_definition, is_generic};
use crate::builtins::Space;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::passes::Context;

pub struct Rewritten {
    /// Calls of declarations have their new arguments but still their old callees.
    pub editor: Editor,
    /// Each call of a definition, and the copy that it now calls.
    pub calls: Vec<(InstId, Instance)>,
    /// The calls of declarations that now pass a pointer in another space.
    pub overloads: Vec<InstId>,
    pub errors: Vec<Diagnostic>,
}

/// `spaces` has one for each entry of the function's key.
pub fn rewrite(analysis: &Analysis, spaces: &[Space], cx: &dyn Context) -> Rewritten {
    let old = &*analysis.function;
    let new = Rewritten {
        editor: Editor::on_copy_of(old),
        calls: Vec::new(),
        overloads: Vec::new(),
        errors: Vec::new(),
    };
    let mut rewriter =
        Rewriter { old, analysis, spaces, cx, types: Retyper::new(cx.target()), new };
    rewriter.retype_signature();
    rewriter.retype_instructions();
    rewriter.retype_constants();
    // Repairs go by the types of operands, which a replacement keeps.
    rewriter.new.editor.allow_stale_reads();
    let misuses = MisuseCheck::new(old, &rewriter.new.editor, cx);
    for inst in old.inst_ids() {
        misuses.check(&rewriter.new.editor, inst, &mut rewriter.new.errors);
        rewriter.repair(inst);
    }
    rewriter.new.editor.flush();
    rewriter.new
}

struct Rewriter<'a> {
    old: &'a Function,
    analysis: &'a Analysis,
    spaces: &'a [Space],
    cx: &'a dyn Context,
    types: Retyper,
    new: Rewritten,
}

impl Rewriter<'_> {
    fn has_generic_space(&self) -> bool {
        self.cx.target().spaces().has_generic()
    }

    fn space(&self, position: Position) -> Option<Space> {
        Some(match *self.analysis.choices.get(&position)? {
            Choice::Fixed(space) => space,
            Choice::Key(index) => self.spaces[index],
        })
    }

    /// The new type of a pointer that the analysis chose a space for.
    fn chosen_type(&mut self, position: Position, ty: Type) -> Option<Type> {
        if !ty.is_pointer() {
            return None;
        }
        let space = self.space(position)?;
        Some(self.types.pointer(ty, space))
    }

    fn type_at(&mut self, position: Position, ty: Type) -> Type {
        self.chosen_type(position, ty).unwrap_or_else(|| self.types.ty(ty))
    }

    fn signature(&mut self, old: Signature, result: Type, params: &[Type]) -> Signature {
        let ty = Type::new(TypeKind::Function { result, params, variadic: old.is_variadic() });
        SignatureData { ty, ..self.types.signature(old) }.intern()
    }

    fn retype_signature(&mut self) {
        let old = self.old.signature;
        let mut params = Vec::new();
        for (index, &ty) in old.params().iter().enumerate() {
            params.push(self.type_at(Position::Value(Value::param(index as u32)), ty));
        }
        let result = self.type_at(Position::Result, old.result());
        let signature = self.signature(old, result, &params);
        self.new.editor.set_signature(signature);
    }

    fn retype_instructions(&mut self) {
        for inst in self.old.inst_ids() {
            self.new.editor[inst].ty =
                self.type_at(Position::Value(inst.into()), self.old[inst].ty);
            if let Op::Alloca(ty, _) | Op::Gep(ty) = &mut self.new.editor[inst].op {
                *ty = self.types.ty(*ty);
            }
        }
    }

    fn retype_constants(&mut self) {
        let old = self.old;
        let lowered: Vec<Option<Value>> = old.consts().iter().map(|it| self.lowered(it)).collect();
        let lowered = ConstMap::from(lowered);
        for inst in old.inst_ids() {
            for (position, operand) in old.operands(inst).iter().enumerate() {
                let Some(id) = operand.as_const() else { continue };
                let constant = &old[id];
                let chosen = self.chosen_type(Position::Operand(inst, position), constant.ty);
                self.new.editor.operands_mut(inst)[position] = match (chosen, lowered[id]) {
                    (Some(ty), _) => self.new.editor.constant(Const { ty, ..constant.clone() }),
                    (None, Some(value)) => value,
                    (None, None) => self.give_up_on(constant, inst),
                };
            }
        }
    }

    /// What a constant becomes wherever it is used. `None` if a pointer in it would change its space.
    fn lowered(&mut self, constant: &Const) -> Option<Value> {
        let mut has_moved_variable = false;
        if self.has_generic_space() {
            constant.for_each_global(&mut |name| {
                has_moved_variable |= self.cx.variable(name).is_some_and(|it| is_program_scope(it));
            });
        }
        let lowered = self.types.constant(constant).filter(|_| !has_moved_variable)?;
        Some(self.new.editor.constant(lowered))
    }

    fn give_up_on(&mut self, constant: &Const, user: InstId) -> Value {
        if !self.old[user].op.is_debug() {
            self.new.errors.push(Reason::Memory.at(place(self.old, user)));
        }
        let ty = self.types.ty(constant.ty);
        self.new.editor.constant(Const::poison(ty))
    }

    /// Makes an instruction valid for the new types of its operands.
    fn repair(&mut self, inst: InstId) {
        let has_generic_space = self.has_generic_space();
        let editor = &mut self.new.editor;
        match editor[inst].op {
            Op::Load(_) | Op::Store(_) => repair_access(editor, inst),
            Op::Cast(CastOp::AddrSpaceCast) if has_generic_space => self.repair_cast(inst),
            Op::ICmp(_) => repair_comparison(editor, inst),
            Op::Call(signature) => self.repair_call(inst, signature),
            _ => {}
        }
    }

    fn repair_cast(&mut self, inst: InstId) {
        let editor = &mut self.new.editor;
        let (Some(old), Some(new)) = (self.old.as_cast(inst), editor.as_cast(inst)) else { return };
        let (from, to) = (editor.type_of(new.value), editor[inst].ty);
        // In unreachable code a cast may be its own operand.
        if from == to && editor.resolve(new.value) != inst.into() {
            editor.replace(inst, new.value);
        } else if from.scalar().address_space() == to.scalar().address_space() {
            editor[inst].op = Op::Cast(CastOp::BitCast);
        } else if is_generic(self.old.type_of(old.value)) {
            // Only null may be cast to a space that it is not in.
            let null = editor.constant(Const::zero(to));
            editor.replace(inst, null);
        }
    }

    fn repair_call(&mut self, call: InstId, old: Signature) {
        let editor = &self.new.editor;
        let fixed_arguments = &editor.arguments(call)[..old.params().len()];
        let params: Vec<Type> = fixed_arguments.iter().map(|&it| editor.type_of(it)).collect();
        let new = self.signature(old, editor[call].ty, &params);
        self.new.editor[call].op = Op::Call(new);
        if let Some(original) = called_definition(self.old, call, self.cx) {
            let spaces = (0..).map_while(|index| self.space(Position::Callee(call, index)));
            let callee = Instance { spaces: spaces.collect(), ..Instance::plain(original) };
            return self.new.calls.push((call, callee));
        }
        let spaces = |signature: Signature| signature.params().iter().map(|ty| ty.address_space());
        // The builtins that 1.2 lacks are replaced altogether.
        let feature = self.old.callee(call).and_then(|callee| callee.builtin()?.feature());
        if feature.is_none() && !spaces(old).eq(spaces(new)) {
            self.new.overloads.push(call);
        }
    }
}

/// With typed pointers, memory may be declared to hold a pointer of another space.
fn repair_access(editor: &mut Editor, inst: InstId) {
    let ty = editor.as_store(inst).map_or(editor[inst].ty, |store| editor.type_of(store.value));
    let Some(position) = editor[inst].op.pointer_position() else { return };
    let address = editor.operands(inst)[position];
    let wanted = editor.type_of(address).repoint(ty);
    editor.operands_mut(inst)[position] =
        editor.before(inst).cast(CastOp::BitCast, address, wanted);
}

/// Pointers into different spaces are equal only if both are null.
fn repair_comparison(editor: &mut Editor, inst: InstId) {
    let Some(ICmp { predicate, left, right }) = editor.as_icmp(inst) else { return };
    if editor.type_of(left) == editor.type_of(right) {
        return;
    }
    let is_null =
        |value| editor.as_const(value).is_some_and(|it| it.is_zero() || it.is_undefined());
    let null_like =
        |editor: &mut Editor, value| editor.constant(Const::zero(editor.type_of(value)));
    if is_null(left) {
        let null = null_like(editor, right);
        return editor.set_operands(inst, &[null, right]);
    }
    if is_null(right) {
        let null = null_like(editor, left);
        return editor.set_operands(inst, &[left, null]);
    }
    let mut builder = editor.before(inst);
    let result = if predicate.is_equality() {
        let [left, right] = [left, right].map(|pointer| {
            let null = null_like(builder.editor, pointer);
            builder.icmp(predicate, pointer, null)
        });
        let both = if predicate == IntPredicate::Eq { BinaryOp::And } else { BinaryOp::Or };
        builder.binary(both, left, right)
    } else {
        // As if the spaces lay one after the other, so that a test for overlap finds none.
        let [left, right] = [left, right].map(|pointer| {
            let space = builder.type_of(pointer).address_space().unwrap_or(0);
            builder.int(Type::I32, space.into())
        });
        builder.icmp(predicate, left, right)
    };
    editor.replace(inst, result);
}

/// The overload of an intrinsic for pointer arguments of these types. Each suffix such as `p4` or
/// `p4i8` gets the space of the next pointer.
pub fn intrinsic_for(name: &str, params: &[Type]) -> String {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let mut spaces = params.iter().filter_map(|ty| ty.address_space());
    let mut parts = Vec::new();
    for part in name.split('.') {
        if let Some(numbered) = part.strip_prefix('p').filter(|rest| rest.starts_with(is_digit))
            && let Some(space) = spaces.next()
        {
            parts.push(format!("p{space}{}", numbered.trim_start_matches(is_digit)));
        } else {
            parts.push(part.to_owned());
        }
    }
    parts.join(".")
}
