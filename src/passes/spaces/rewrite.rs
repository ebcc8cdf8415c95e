//! Gives each pointer of a function the space that it has in one copy.

use super::report::{Reason, place};
use super::*;
use crate::builtins::version2_builtin;

pub struct Rewritten {
    /// Calls of declarations have their new arguments but still their old callees.
    pub editor: Editor,
    /// Each call of a definition, and the copy that it now calls.
    pub calls: Vec<(InstId, Instance)>,
    /// The calls of declarations that now pass a pointer in another space.
    pub overloads: Vec<InstId>,
    pub errors: Vec<Diagnostic>,
}

struct Rewriter<'a> {
    old: &'a Function,
    analysis: &'a Analysis,
    spaces: &'a [Space],
    cx: &'a dyn Context,
    types: Retyper,
    /// By constant: what it becomes wherever it is used.
    constants: Vec<Option<Value>>,
    new: Rewritten,
}

/// The overload of an intrinsic for pointer arguments of these types.
pub fn intrinsic_for(name: &str, params: &[Type]) -> String {
    let mut spaces = params.iter().filter_map(|ty| ty.address_space());
    let rename = |part: &str| {
        let rest = part.strip_prefix('p').filter(|it| it.starts_with(|c: char| c.is_ascii_digit()));
        match rest.and_then(|rest| Some((spaces.next()?, rest))) {
            Some((space, rest)) => {
                format!("p{space}{}", rest.trim_start_matches(|c: char| c.is_ascii_digit()))
            }
            None => part.to_owned(),
        }
    };
    name.split('.').map(rename).collect::<Vec<_>>().join(".")
}

pub fn rewrite(analysis: &Analysis, spaces: &[Space], cx: &dyn Context) -> Rewritten {
    let old = &*analysis.function;
    let (editor, types) = (Editor::on_copy_of(old), Retyper::new(cx.target()));
    let new = Rewritten { editor, calls: Vec::new(), overloads: Vec::new(), errors: Vec::new() };
    let mut rewriter = Rewriter { old, analysis, spaces, cx, types, constants: Vec::new(), new };
    rewriter.retype();
    old.inst_ids().for_each(|inst| rewriter.constants_of(inst));
    let leaks = variables::leaking_casts(old, &rewriter.new.editor);
    for inst in old.inst_ids() {
        let Rewritten { editor, errors, .. } = &mut rewriter.new;
        errors.extend(variables::misuses(old, editor, inst, leaks.contains(&inst), cx));
        rewriter.repair(inst);
    }
    rewriter.new.editor.flush();
    rewriter.new
}

impl Rewriter<'_> {
    fn space(&self, position: Position) -> Option<Space> {
        Some(match *self.analysis.choices.get(&position)? {
            Choice::Fixed(space) => space,
            Choice::Key(index) => self.spaces[index],
        })
    }

    fn type_at(&mut self, position: Position, ty: Type) -> Type {
        match ty.is_pointer().then(|| self.space(position)).flatten() {
            Some(space) => self.types.pointer(ty, space),
            None => self.types.ty(ty),
        }
    }

    fn retype(&mut self) {
        let (old, signature) = (self.old, self.old.signature);
        let params = signature.params().iter().zip(0..);
        let params: Vec<Type> = params
            .map(|(&ty, index)| self.type_at(Position::Value(Value::param(index)), ty))
            .collect();
        let result = self.type_at(Position::Result, signature.result());
        let signature = self.signature(signature, result, &params);
        self.new.editor.set_signature(signature);
        for inst in old.inst_ids() {
            self.new.editor[inst].ty = self.type_at(Position::Value(inst.into()), old[inst].ty);
            if let Op::Alloca(ty, _) | Op::Gep(ty) = &mut self.new.editor[inst].op {
                *ty = self.types.ty(*ty);
            }
        }
        for constant in old.consts() {
            let mut has_variable = false;
            constant.for_each_global(&mut |name| {
                has_variable |= has_spir_spaces(self.cx.target())
                    && self.cx.variable(name).is_some_and(|it| is_program_scope(it));
            });
            let lowered = self.types.constant(constant).filter(|_| !has_variable);
            self.constants.push(lowered.map(|constant| self.new.editor.constant(constant)));
        }
    }

    fn signature(&mut self, old: Signature, result: Type, params: &[Type]) -> Signature {
        let ty = Type::new(TypeKind::Function { result, params, variadic: old.is_variadic() });
        SignatureData { ty, ..self.types.signature(old) }.intern()
    }

    fn constants_of(&mut self, inst: InstId) {
        for (index, value) in self.old.operands(inst).iter().enumerate() {
            let Some(id) = value.as_const() else { continue };
            let constant = &self.old[id];
            let space =
                constant.ty.is_pointer().then(|| self.space(Position::Operand(inst, index)));
            let new = match (space.flatten(), self.constants[id.index()]) {
                (Some(space), _) => {
                    let ty = self.types.pointer(constant.ty, space);
                    self.new.editor.constant(Const { ty, ..constant.clone() })
                }
                (None, Some(lowered)) => lowered,
                (None, None) => {
                    if !self.old[inst].op.is_debug() {
                        self.new.errors.push(Reason::Memory.at(place(self.old, inst)));
                    }
                    let ty = self.types.ty(constant.ty);
                    self.new.editor.constant(Const::poison(ty))
                }
            };
            self.new.editor.operands_mut(inst)[index] = new;
        }
    }

    /// Makes an instruction valid for the new types of its operands.
    fn repair(&mut self, inst: InstId) {
        let editor = &mut self.new.editor;
        let type_at = |editor: &Editor, index: usize| editor.type_of(editor.operands(inst)[index]);
        match editor[inst].op {
            Op::Load(_) => self.point_at(inst, 0, self.new.editor[inst].ty),
            Op::Store(_) => {
                let ty = type_at(editor, 0);
                self.point_at(inst, 1, ty);
            }
            Op::Cast(CastOp::AddrSpaceCast) if has_spir_spaces(self.cx.target()) => self.cast(inst),
            Op::ICmp(predicate) if type_at(editor, 0) != type_at(editor, 1) => {
                compare_across_spaces(editor, inst, predicate);
            }
            Op::Call(signature) => self.call(inst, signature),
            _ => {}
        }
    }

    /// With typed pointers, memory may be declared to hold a pointer of another space.
    fn point_at(&mut self, inst: InstId, index: usize, ty: Type) {
        let editor = &mut self.new.editor;
        let address = editor.operands(inst)[index];
        let wanted = editor.type_of(address).repoint(ty);
        editor.operands_mut(inst)[index] =
            editor.before(inst).cast(CastOp::BitCast, address, wanted);
    }

    fn cast(&mut self, inst: InstId) {
        let editor = &mut self.new.editor;
        let (source, ty) = (editor.operands(inst)[0], editor[inst].ty);
        if editor.type_of(source) == ty && editor.resolve(source) != inst.into() {
            editor.replace(inst, source);
        } else if editor.type_of(source).scalar().address_space() == ty.scalar().address_space() {
            editor[inst].op = Op::Cast(CastOp::BitCast);
        } else if is_generic(self.old.type_of(self.old.operands(inst)[0])) {
            // Only null may be cast to a space that it is not in.
            let null = editor.constant(Const::zero(ty));
            editor.replace(inst, null);
        }
    }

    fn call(&mut self, call: InstId, old: Signature) {
        let editor = &self.new.editor;
        let types: Vec<Type> =
            editor.arguments(call).iter().map(|&it| editor.type_of(it)).collect();
        let signature = self.signature(old, editor[call].ty, &types[..old.params().len()]);
        self.new.editor[call].op = Op::Call(signature);
        if let Some(original) = called_definition(self.old, call, self.cx) {
            let spaces =
                (0..).map_while(|index| self.space(Position::Callee(call, index))).collect();
            self.new.calls.push((call, Instance { spaces, ..Instance::plain(original) }));
            return;
        }
        let spaces = |signature: Signature| signature.params().iter().map(|ty| ty.address_space());
        let is_lowered = |name: Symbol| version2_builtin(name.as_str()).is_some();
        if !spaces(old).eq(spaces(signature)) && !self.old.callee(call).is_some_and(is_lowered) {
            self.new.overloads.push(call);
        }
    }
}

/// Pointers into different spaces are equal only if both are null.
fn compare_across_spaces(editor: &mut Editor, inst: InstId, predicate: IntPredicate) {
    let pointers = [0, 1].map(|index| editor.operands(inst)[index]);
    let is_null =
        |value| editor.as_const(value).is_some_and(|it| it.is_zero() || it.is_undefined());
    if let Some(index) = pointers.into_iter().position(is_null) {
        let ty = editor.type_of(pointers[1 - index]);
        editor.operands_mut(inst)[index] = editor.constant(Const::zero(ty));
        return;
    }
    let mut builder = editor.before(inst);
    let result = if predicate.is_equality() {
        let [left, right] = pointers.map(|pointer| {
            let null = builder.editor.constant(Const::zero(builder.type_of(pointer)));
            builder.icmp(predicate, pointer, null)
        });
        builder.binary(
            if predicate == IntPredicate::Eq { BinaryOp::And } else { BinaryOp::Or },
            left,
            right,
        )
    } else {
        // As if the spaces lay one after the other, so that a test for overlap finds none.
        let [left, right] = pointers.map(|pointer| {
            let space = builder.type_of(pointer).address_space().unwrap_or(0);
            builder.int(Type::I32, space.into())
        });
        builder.icmp(predicate, left, right)
    };
    editor.replace(inst, result);
}
