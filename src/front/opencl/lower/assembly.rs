//! Inline assembly, as a call whose result holds its outputs.

use super::Lowerer;
use super::lanes::Target;
use crate::front::opencl::tree::Assembly;
use crate::front::opencl::types::Layouts;
use crate::ir::*;

impl Lowerer<'_> {
    pub(super) fn assembly(&mut self, assembly: &Assembly) {
        let token = self.token;
        let targets: Vec<Target> = assembly.outputs.iter().map(|&it| self.target(it)).collect();
        let old: Vec<Value> = assembly.updated.iter().map(|&it| self.read(&targets[it])).collect();
        let mut arguments: Vec<Value> = assembly.inputs.iter().map(|&it| self.value(it)).collect();
        arguments.extend(old);
        self.token = token;

        let outputs = assembly.outputs.iter();
        let types: Vec<Type> =
            outputs.map(|&it| self.environment.value_type(self.tree[it].ty)).collect();
        let result_type = match types[..] {
            [] => Type::VOID,
            [only] => only,
            _ => Type::new(TypeKind::Struct { fields: &types, packed: false }),
        };
        let params: Vec<Type> = arguments.iter().map(|&it| self.type_of(it)).collect();
        let signature = SignatureData {
            attributes: Attributes::flags(&["convergent", "nounwind"]),
            ..SignatureData::new(result_type, &params)
        };
        let effects = if assembly.is_volatile { " sideeffect" } else { "" };
        let (code, constraints) = (escape(&assembly.code), escape(&assembly.constraints));
        let kind =
            ConstKind::InlineAsm(format!("asm{effects} \"{code}\", \"{constraints}\"").into());
        arguments.insert(0, self.editor.constant(Const { ty: Type::opaque_pointer(0), kind }));
        let call = self.emit(Op::Call(signature.intern()), result_type, Flags::empty(), &arguments);
        for (index, target) in targets.iter().enumerate() {
            let value = match types.len() {
                1 => call.into(),
                _ => self.member_of(call.into(), index as u64),
            };
            self.write(target, value);
        }
    }
}
