//! Debug records, which linking turns into `DebugDeclare` and `DebugValue`.
//!
//! A record takes its value as it is written, with whatever sign, and so changes no code.

use super::ShaderBody;
use super::layout::Layout;
use crate::back::spirv::code::Id;
use crate::back::spirv::fragment::{DebugRecord, DescribedValue};
use crate::ir::*;

impl ShaderBody<'_> {
    pub(super) fn note_record(&mut self, inst: InstId, kind: DebugKind, layout: &Layout) {
        let function = self.function;
        let held = |role: DebugOperand| function.attachment(inst, role.keyword());
        let Some(Md::Slot(variable)) = held(DebugOperand::Variable) else { return };
        let is_address = kind == DebugKind::Declare;
        let value = match *function.operands(inst) {
            [address] if is_address => self.declared_variable(address, layout),
            [value] => self.described_value(value, layout),
            _ if is_address => None,
            _ => Some(undefined(Type::I32)),
        };
        let indices = held(DebugOperand::Expression).map_or(&[][..], Md::operands);
        let (Some(value), Some(member)) = (value, indices.iter().map(Md::as_int).collect()) else {
            return;
        };
        let fragment = &mut self.body.fragment;
        fragment.debug_records.push(DebugRecord {
            next_mark: fragment.line_marks.len() as u32,
            origin: function[inst].origin,
            variable: variable.clone(),
            member,
            is_address,
            value,
        });
    }

    /// `DebugDeclare` takes only a variable or a parameter.
    fn declared_variable(&self, address: Value, layout: &Layout) -> Option<DescribedValue> {
        let is_variable = match address.kind() {
            ValueKind::Inst(inst) => self.function[inst].op.is_alloca(),
            kind => matches!(kind, ValueKind::Param(_)),
        };
        self.described_value(address, layout)
            .filter(|it| is_variable && matches!(it, DescribedValue::Result(_)))
    }

    /// A value that is not written, or not on every path to here, counts as undefined.
    fn described_value(&self, value: Value, layout: &Layout) -> Option<DescribedValue> {
        let ty = self.function.type_of(value);
        let result = match value.kind() {
            ValueKind::Inst(inst) => {
                let written = self.written[inst];
                written.filter(|it| layout.dominates(it.block, self.block)).map(|it| it.id)
            }
            ValueKind::Param(index) => Some(Id::local(index)),
            _ => None,
        };
        match (result, self.function.as_const(value)) {
            (Some(id), _) => Some(DescribedValue::Result(id)),
            // It must keep no variable alive.
            _ if ty.is_pointer() || matches!(ty.kind(), TypeKind::Target { .. }) => None,
            (_, Some(constant)) => Some(DescribedValue::Constant(constant.clone())),
            _ => Some(undefined(ty)),
        }
    }
}

/// Any type will do, and not every aggregate can be undefined.
fn undefined(ty: Type) -> DescribedValue {
    let ty = if ty.is_aggregate() { Type::I32 } else { ty };
    DescribedValue::Constant(Const::undef(ty))
}
