//! What the uses of each pointer want it to point at: one walk backwards over the function.
//!
//! A demand is only advice, so a use that the walk meets too late costs a cast and nothing else.

use super::signatures::Signatures;
use super::types::{TypeConverter, with_pointee};
use crate::ir::*;

pub struct Demands {
    insts: InstMap<Option<Type>>,
    params: Vec<Option<Type>>,
}

impl Demands {
    /// `signature` is the function's own typed one.
    pub fn collect(
        function: &Function,
        signature: Signature,
        signatures: &mut Signatures,
        types: &mut TypeConverter,
    ) -> Demands {
        let params = vec![None; signature.params().len()];
        let mut demands = Demands { insts: function.inst_map(None), params };
        for inst in function.inst_ids().rev() {
            match function[inst].op {
                Op::Load(_) => demands.visit_load(function, inst, types),
                Op::Store(_) => demands.visit_store(function, inst, types),
                Op::Gep(element) => {
                    demands.add(function.operands(inst)[0], types.convert(element));
                }
                Op::AtomicRmw(..) | Op::CmpXchg(..) => {
                    if let &[address, value, ..] = function.operands(inst) {
                        demands.add(address, types.convert(function.type_of(value)));
                    }
                }
                Op::Call(opaque) | Op::Invoke(opaque) | Op::CallBr(opaque) => {
                    let typed = signatures.convert(function.callee(inst), opaque, types);
                    for (&argument, param) in function.arguments(inst).iter().zip(typed.params()) {
                        if let Some(pointee) = param.pointee() {
                            demands.add(argument, pointee);
                        }
                    }
                }
                Op::Phi | Op::Select | Op::Freeze | Op::Cast(_) => demands.pass_on(function, inst),
                _ => {}
            }
        }
        demands
    }

    /// The pointee that some use of a pointer wants, unless all are content with bytes.
    #[inline]
    pub fn of(&self, value: Value) -> Option<Type> {
        match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst],
            ValueKind::Param(index) => self.params[index as usize],
            ValueKind::Const(_) | ValueKind::Block(_) => None,
        }
    }

    /// The earliest use wins, but a use of a whole struct or array says more than one of its start.
    #[inline]
    fn add(&mut self, value: Value, pointee: Type) {
        let demand = match value.kind() {
            ValueKind::Inst(inst) => &mut self.insts[inst],
            ValueKind::Param(index) => &mut self.params[index as usize],
            ValueKind::Const(_) | ValueKind::Block(_) => return,
        };
        let says_less = demand.is_some_and(Type::is_aggregate) && !pointee.is_aggregate();
        if pointee != Type::I8 && !says_less {
            *demand = Some(pointee);
        }
    }

    /// For an instruction whose result is one of its operands, in this or another address space.
    fn pass_on(&mut self, function: &Function, inst: InstId) {
        let Some(pointee) = self.insts[inst] else { return };
        for &operand in function.operands(inst) {
            if function.type_of(operand).is_pointer() {
                self.add(operand, pointee);
            }
        }
    }

    fn visit_load(&mut self, function: &Function, inst: InstId, types: &mut TypeConverter) {
        let Some(Load { pointer, .. }) = function.as_load(inst) else { return };
        let ty = function[inst].ty;
        // A walk down a linked list would ask for pointers to pointers without end.
        let is_shallow = |pointee: &Type| pointee.pointee().is_none_or(|it| !it.is_pointer());
        match self.insts[inst].filter(|pointee| ty.is_pointer() && is_shallow(pointee)) {
            Some(pointee) => self.add(pointer, with_pointee(ty, pointee)),
            // This load says nothing that another may not say better.
            None if ty.is_pointer() && self.of(pointer).is_some() => {}
            None => self.add(pointer, types.convert(ty)),
        }
    }

    fn visit_store(&mut self, function: &Function, inst: InstId, types: &mut TypeConverter) {
        let Some(Store { value, pointer, .. }) = function.as_store(inst) else { return };
        let ty = function.type_of(value);
        match self.of(pointer).and_then(Type::pointee).filter(|_| ty.is_pointer()) {
            // What is stored is wanted as whatever later loads take it for.
            Some(pointee) => self.add(value, pointee),
            None => self.add(pointer, types.convert(ty)),
        }
    }
}
