//! Gives each instruction's result its typed form, in one walk from the function's start.
//!
//! A pointer takes its pointee from its operands where they decide, and else from its [`Demands`].
//! Constants and later instructions are still opaque, and decide nothing.

use smallvec::SmallVec;

use super::demands::Demands;
use super::offsets::{MemberPath, addressed_type};
use super::signatures::Signatures;
use super::types::{TypeConverter, first_member, is_handle_struct, with_pointee};
use crate::ir::*;

pub fn type_results(
    editor: &mut Editor,
    demands: &Demands,
    signatures: &mut Signatures,
    types: &mut TypeConverter,
) {
    let mut inference = Inference { editor, demands, signatures, types };
    for inst in inference.editor.inst_ids() {
        inference.editor[inst].ty = inference.visit(inst);
    }
}

struct Inference<'a, 'target> {
    editor: &'a mut Editor,
    demands: &'a Demands,
    signatures: &'a mut Signatures,
    types: &'a mut TypeConverter<'target>,
}

impl Inference<'_, '_> {
    /// Converts the types within the operation, and returns that of the result.
    #[inline]
    fn visit(&mut self, inst: InstId) -> Type {
        let Inst { op, ty, .. } = self.editor[inst];
        match op {
            Op::Gep(_) => with_pointee(ty, self.visit_gep(inst)),
            Op::Alloca(allocated, align) => {
                let allocated = self.allocated_type(inst, allocated);
                self.editor[inst].op = Op::Alloca(allocated, align);
                with_pointee(ty, allocated)
            }
            Op::Call(opaque) | Op::Invoke(opaque) | Op::CallBr(opaque) => {
                let typed = self.signatures.convert(self.editor.callee(inst), opaque, self.types);
                self.editor[inst].op = match op {
                    Op::Invoke(_) => Op::Invoke(typed),
                    Op::CallBr(_) => Op::CallBr(typed),
                    _ => Op::Call(typed),
                };
                typed.result()
            }
            Op::Cast(_) if ty.is_pointer() => with_pointee(ty, self.cast_pointee(inst)),
            Op::Load(_) if ty.is_pointer() => with_pointee(ty, self.loaded_pointee(inst)),
            Op::Phi | Op::Select | Op::Freeze if ty.is_pointer() => {
                with_pointee(ty, self.merged_pointee(inst))
            }
            _ => self.types.convert(ty),
        }
    }

    fn pointee_of(&self, value: Value) -> Option<Type> {
        self.editor.type_of(value).pointee()
    }

    fn demand(&self, inst: InstId) -> Option<Type> {
        self.demands.of(inst.into())
    }

    /// A variable that holds one pointer is declared as its loads want it.
    fn allocated_type(&mut self, alloca: InstId, opaque: Type) -> Type {
        match self.demand(alloca) {
            Some(wanted) if is_same_kind_of_pointer(wanted, opaque) => wanted,
            _ => self.types.convert(opaque),
        }
    }

    /// SPIR-V's casts between address spaces keep the pointee.
    fn cast_pointee(&self, cast: InstId) -> Type {
        let operand = self.editor.operands(cast)[0];
        self.pointee_of(operand).or(self.demand(cast)).unwrap_or(Type::I8)
    }

    fn loaded_pointee(&self, load: InstId) -> Type {
        let address = self.editor.accessed_pointer(load).expect("a load has an address");
        let held = held_pointer(self.editor.type_of(address), self.editor[load].ty);
        match (held.and_then(Type::pointee), self.demand(load)) {
            // A handle cannot be cast, so its address is.
            (_, Some(wanted)) if is_handle_struct(wanted) => wanted,
            (held, wanted) => held.or(wanted).unwrap_or(Type::I8),
        }
    }

    /// For a phi, a `select` or a `freeze`.
    fn merged_pointee(&self, inst: InstId) -> Type {
        let operands = self.editor.operands(inst);
        // The result of an `invoke` goes straight onto an edge, where no cast can stand.
        let ends_block = |value: &Value| {
            value.as_inst().is_some_and(|definition| self.editor[definition].op.is_terminator())
        };
        if operands.iter().any(ends_block) {
            return Type::I8;
        }
        let incoming = || operands.iter().find_map(|&operand| self.pointee_of(operand));
        self.demand(inst).or_else(incoming).unwrap_or(Type::I8)
    }

    /// Returns what the result points at.
    fn visit_gep(&mut self, inst: InstId) -> Type {
        let gep = self.editor.as_gep(inst).expect("the caller has seen the operation");
        let base_pointee = self.pointee_of(gep.base);
        let mut element = self.types.convert(gep.element);
        if let &[index] = gep.indices {
            if let Some(path) = self.path_for_bytes(inst, gep, index) {
                return self.follow(inst, gep.base, self.editor.type_of(index), &path);
            }
            let is_as_wide = |&own: &Type| {
                self.types.layout.alloc_size(own) == self.types.layout.alloc_size(element)
            };
            if stands_for_its_size(gep.element)
                && let Some(own) = base_pointee.filter(is_as_wide)
            {
                element = own;
            }
        }
        let constant = |&index: &Value| self.editor.as_const(index).and_then(Const::lane_int);
        let addressed = addressed_type(element, gep.indices.iter().map(constant));
        self.editor[inst].op = Op::Gep(element);
        addressed
    }

    /// The members that `getelementptr i8, base, offset` leads to, if the offset is constant.
    fn path_for_bytes(&self, inst: InstId, gep: Gep, offset: Value) -> Option<MemberPath> {
        if gep.element != Type::I8 || !self.editor[inst].ty.is_pointer() {
            return None;
        }
        let bytes = self.editor.as_const(offset)?.as_signed()?;
        MemberPath::find(self.pointee_of(gep.base), bytes, self.demand(inst), self.types.layout)
    }

    /// Makes a `getelementptr` take that path.
    fn follow(&mut self, inst: InstId, base: Value, index_type: Type, path: &MemberPath) -> Type {
        let mut operands: SmallVec<[Value; 6]> = SmallVec::from_slice(&[base]);
        for index in &path.indices {
            operands.push(self.editor.constant(index.to_const(index_type)));
        }
        self.editor[inst].op = Op::Gep(path.element);
        self.editor.set_operands(inst, &operands);
        path.member
    }
}

/// Whether stepping over this type says nothing of what is there: `ptr`, or `[4 x i8]`.
fn stands_for_its_size(element: Type) -> bool {
    element.is_pointer() || matches!(element.kind(), TypeKind::Array { element: Type::I8, .. })
}

fn is_same_kind_of_pointer(typed: Type, opaque: Type) -> bool {
    opaque.is_pointer() && typed.address_space() == opaque.address_space()
}

/// The type of the pointer that lies at an address, if it is in the same space as `accessed`.
pub fn held_pointer(address: Type, accessed: Type) -> Option<Type> {
    let innermost = std::iter::successors(address.pointee(), |&ty| first_member(ty)).last()?;
    is_same_kind_of_pointer(innermost, accessed).then_some(innermost)
}
