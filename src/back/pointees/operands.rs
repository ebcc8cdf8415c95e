//! Gives each operand the type that its instruction now needs.
//!
//! A constant is converted for each use. Any other value is cast once for each type, right after
//! its definition, from where the cast reaches every use.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::constants;
use super::inference::held_pointer;
use super::offsets::MemberPath;
use super::signatures::stated_pointee;
use super::types::{TypeConverter, is_handle_struct, with_pointee};
use crate::ir::*;

/// `editor` holds `opaque`, with the results typed.
pub fn adapt(editor: &mut Editor, opaque: &Function, types: &mut TypeConverter) {
    let mut is_opaque = opaque.const_map(false);
    for (constant, id) in opaque.consts().iter().zip(0..) {
        is_opaque[ConstId(id)] = constants::needs_conversion(constant, types);
    }
    let anchors = cast_anchors(opaque);
    let adapted = FxHashMap::default();
    let mut adapter = Adapter { editor, opaque, types, is_opaque, anchors, adapted };
    for inst in opaque.inst_ids() {
        adapter.visit(inst);
    }
    remove_idle_casts(editor, opaque);
}

/// For each instruction, the first from there on before which a cast may stand. Phis and pads must
/// open their block, variables stay together, and debug records must not change the order of code.
fn cast_anchors(function: &Function) -> InstMap<InstId> {
    let mut anchors = function.inst_map(InstId::default());
    let mut anchor = InstId::default();
    for inst in function.inst_ids().rev() {
        let op = function[inst].op;
        let opens_block = matches!(op, Op::Phi | Op::LandingPad | Op::CatchPad | Op::CleanupPad);
        if !opens_block && !op.is_alloca() && !op.is_debug() {
            anchor = inst;
        }
        anchors[inst] = anchor;
    }
    anchors
}

/// Removes each `bitcast` from a pointer to the same type.
fn remove_idle_casts(editor: &mut Editor, opaque: &Function) {
    let mut idle = Vec::new();
    for inst in opaque.inst_ids() {
        if let Some(Cast { op: CastOp::BitCast, value }) = editor.as_cast(inst)
            && editor.type_of(value) == editor[inst].ty
        {
            idle.push((inst, value));
        }
    }
    for (inst, value) in idle {
        bypass(editor, inst, value);
    }
}

/// Replaces an instruction by one of its operands. In unreachable code, that may be itself.
pub fn bypass(editor: &mut Editor, inst: InstId, operand: Value) {
    let is_cycle = editor.resolve(operand) == inst.into();
    let value = if is_cycle { editor.constant(Const::poison(editor[inst].ty)) } else { operand };
    editor.replace(inst, value);
}

struct Adapter<'a, 'target> {
    editor: &'a mut Editor,
    opaque: &'a Function,
    types: &'a mut TypeConverter<'target>,
    /// The constants that have pointers or handles in them.
    is_opaque: ConstMap<bool>,
    anchors: InstMap<InstId>,
    /// What stands for a value where it needs a type.
    adapted: FxHashMap<(Value, Type), Value>,
}

impl Adapter<'_, '_> {
    #[inline]
    fn visit(&mut self, inst: InstId) {
        let Inst { op, ty, .. } = self.editor[inst];
        match op {
            Op::Load(_) => self.point_at(inst, 0, ty),
            Op::Store(_) => self.visit_store(inst),
            Op::Gep(element) => {
                self.point_at(inst, 0, element);
                self.keep_types(inst, 1);
            }
            Op::AtomicRmw(..) | Op::CmpXchg(..) => {
                self.use_plain_types(inst, 1);
                let accessed = self.operand_type(inst, 1);
                self.point_at(inst, 0, accessed);
            }
            Op::Call(signature) | Op::Invoke(signature) | Op::CallBr(signature) => {
                self.visit_call(inst, signature);
            }
            Op::Phi if ty.is_pointer() => {
                for entry in 0..self.editor.incoming_count(inst) {
                    self.require(inst, 2 * entry, ty);
                }
            }
            Op::Select if ty.is_pointer() => {
                self.require(inst, 0, Type::I1);
                self.require(inst, 1, ty);
                self.require(inst, 2, ty);
            }
            Op::Freeze => self.require(inst, 0, ty),
            Op::Cast(CastOp::AddrSpaceCast | CastOp::BitCast) if ty.scalar().is_pointer() => {
                self.point_at(inst, 0, ty.scalar().pointee().unwrap_or(Type::I8));
            }
            Op::ICmp(_) => {
                // A constant adapts for free.
                let leader = usize::from(self.editor.operands(inst)[0].is_const());
                let compared = self.operand_type(inst, leader);
                self.require(inst, 0, compared);
                self.require(inst, 1, compared);
            }
            Op::Ret if self.editor.returned_value(inst).is_some() => {
                self.require(inst, 0, self.editor.signature.result());
            }
            Op::Binary(_) | Op::Cast(_) | Op::Debug(..) => self.keep_types(inst, 0),
            _ => self.use_plain_types(inst, 0),
        }
    }

    fn visit_store(&mut self, inst: InstId) {
        const VALUE: usize = 0;
        const ADDRESS: usize = 1;
        let Store { value, pointer, .. } = self.editor.as_store(inst).expect("it is a store");
        let own = self.operand_type(inst, VALUE);
        let is_handle = |ty: Type| ty.pointee().is_some_and(is_handle_struct);
        let stored = match held_pointer(self.editor.type_of(pointer), own) {
            // A handle cannot be cast, so the address is.
            Some(held) if value.is_const() || !is_handle(own) && !is_handle(held) => held,
            _ => own,
        };
        self.require(inst, VALUE, stored);
        self.point_at(inst, ADDRESS, stored);
    }

    fn visit_call(&mut self, inst: InstId, signature: Signature) {
        self.point_at(inst, 0, signature.ty);
        for (index, &attributes) in signature.param_attributes.iter().enumerate() {
            let position = 1 + index;
            if let Some(&param) = signature.params().get(index) {
                // A `metadata` parameter takes a value of any type.
                let is_wrapped = param == Type::METADATA;
                let ty = if is_wrapped { self.operand_type(inst, position) } else { param };
                self.require(inst, position, ty);
                continue;
            }
            // An extra argument keeps its type, but an array decays, as `printf("%s")` expects.
            let own = self.operand_type(inst, position);
            let decayed = match own.pointee().map(Type::kind) {
                Some(TypeKind::Array { element, .. }) => Some(element),
                _ => None,
            };
            let pointee = stated_pointee(attributes).or(decayed);
            self.require(inst, position, pointee.map_or(own, |it| with_pointee(own, it)));
        }
        self.keep_types(inst, 1 + signature.param_attributes.len());
    }

    /// The typed form of an operand's type.
    #[inline]
    fn operand_type(&mut self, inst: InstId, position: usize) -> Type {
        let value = self.editor.operands(inst)[position];
        let ty = self.editor.type_of(value);
        if self.is_opaque_constant(value) { self.types.convert(ty) } else { ty }
    }

    #[inline]
    fn is_opaque_constant(&self, value: Value) -> bool {
        value.as_const().is_some_and(|id| self.is_opaque[id])
    }

    /// For the operands from `first` on, which may point at anything.
    #[inline]
    fn keep_types(&mut self, inst: InstId, first: usize) {
        for position in first..self.editor.operands(inst).len() {
            if self.is_opaque_constant(self.editor.operands(inst)[position]) {
                let ty = self.operand_type(inst, position);
                self.require(inst, position, ty);
            }
        }
    }

    /// For the operands from `first` on, which meet pointers in vectors and aggregates.
    fn use_plain_types(&mut self, inst: InstId, first: usize) {
        for (position, &value) in self.opaque.operands(inst).iter().enumerate().skip(first) {
            let ty = self.types.convert(self.opaque.type_of(value));
            self.require(inst, position, ty);
        }
    }

    #[inline]
    fn point_at(&mut self, inst: InstId, position: usize, pointee: Type) {
        let own = self.editor.type_of(self.editor.operands(inst)[position]);
        if own.pointee() != Some(pointee) {
            let like = self.operand_type(inst, position);
            self.require(inst, position, with_pointee(like, pointee));
        }
    }

    #[inline]
    fn require(&mut self, inst: InstId, position: usize, ty: Type) {
        let value = self.editor.operands(inst)[position];
        if self.editor.type_of(value) != ty || self.is_opaque_constant(value) {
            self.editor.operands_mut(inst)[position] = self.adapt(value, ty, inst);
        }
    }

    fn adapt(&mut self, value: Value, ty: Type, user: InstId) -> Value {
        if let Some(&known) = self.adapted.get(&(value, ty)) {
            return known;
        }
        let adapted = match value.kind() {
            ValueKind::Const(id) => {
                let converted = constants::convert_to(&self.editor[id], ty, self.types);
                self.editor.constant(converted)
            }
            ValueKind::Inst(definition) if self.opaque[definition].op.is_terminator() => {
                return self.cast(value, ty, user, self.opaque[user].origin);
            }
            ValueKind::Inst(definition) => {
                let anchor = self.anchors[InstId(definition.0 + 1)];
                self.cast(value, ty, anchor, self.opaque[definition].origin)
            }
            _ => self.cast(value, ty, self.anchors[InstId(0)], Origin::FUNCTION_LINE),
        };
        self.adapted.insert((value, ty), adapted);
        adapted
    }

    /// Adds a `getelementptr` to a leading member if one fits, and otherwise a `bitcast`.
    fn cast(&mut self, value: Value, ty: Type, anchor: InstId, origin: Origin) -> Value {
        let pointees = self.editor.type_of(value).pointee().zip(ty.pointee());
        let path = pointees.and_then(|(outer, inner)| MemberPath::leading(outer, inner));
        let is_variable = value.as_inst().is_some_and(|it| self.opaque[it].op.is_alloca());
        let mut builder = self.editor.before(anchor);
        builder.origin = origin;
        let Some(path) = path else { return builder.cast(CastOp::BitCast, value, ty) };

        let mut operands: SmallVec<[Value; 6]> = SmallVec::from_slice(&[value]);
        for index in &path.indices {
            operands.push(builder.editor.constant(index.to_const(Type::I32)));
        }
        let gep = builder.inst(Op::Gep(path.element), ty, &operands);
        // Up to LLVM 16, even an offset of zero is in bounds only of an object that is there.
        self.editor[gep].flags.set(Flags::INBOUNDS, is_variable);
        gep.into()
    }
}
