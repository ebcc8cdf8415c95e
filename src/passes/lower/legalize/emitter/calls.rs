//! Calls of intrinsics and of OpenCL's builtins.

use super::{Emitter, Signedness};
use crate::builtins::{Element, Intrinsic, Operation, Param, intrinsic_symbol};
use crate::diagnostic::Place;
use crate::ir::*;
use crate::passes::lower::calls::{Callee, signature};

impl Emitter<'_> {
    /// Calls an intrinsic whose result has the type of its first argument. If the target lacks it,
    /// the next round expands it.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Value {
        let types = self.types_of(arguments);
        let overload_count = match intrinsic {
            Intrinsic::Ldexp | Intrinsic::Powi => 2,
            _ => 1,
        };
        self.overloaded(intrinsic, &types[..overload_count], types[0], arguments)
    }

    /// Calls any intrinsic. `overloads` are the types that its name lists.
    pub fn overloaded(
        &mut self,
        intrinsic: Intrinsic,
        overloads: &[Type],
        result: Type,
        arguments: &[Value],
    ) -> Value {
        let declared = SignatureData::new(result, &self.types_of(arguments)).intern();
        let name = intrinsic_symbol(intrinsic.stem(), overloads);
        let callee = self.editor.introduce(name, declared, self.context.target());
        self.call(callee, declared, arguments)
    }

    /// Tells a call how the pointer that is its argument at `position` is aligned.
    pub fn state_alignment(&mut self, call: Value, position: usize, align: Align) {
        if let Some(call) = call.as_inst()
            && let Op::Call(signature) = self.editor[call].op
            && let Some(bytes) = align.bytes()
        {
            let mut stated = signature.data();
            let attributes = &mut stated.param_attributes[position];
            *attributes = attributes.with(Attribute::align(bytes));
            self.editor[call].op = Op::Call(stated.intern());
        }
    }

    /// The number of zeros above the highest set bit, or the width if there is none.
    pub fn leading_zeros(&mut self, value: Value) -> Value {
        let is_zero_poison = self.int(Type::I1, 0);
        self.intrinsic(Intrinsic::Ctlz, &[value, is_zero_poison])
    }

    /// Calls a function of OpenCL C that works lane by lane, on integers of this signedness. `None`
    /// if the target has no such function, or the module means something else by its name.
    pub fn builtin(
        &mut self,
        operation: Operation,
        signedness: Signedness,
        result: Type,
        arguments: &[Value],
    ) -> Option<Value> {
        if self.limits.is_split(result) {
            return self.lane_by_lane(result, arguments, |emitter, lanes| {
                emitter.builtin(operation, signedness, result.scalar(), lanes)
            });
        }
        let types = self.types_of(arguments);
        let params: Option<Vec<Param>> = types.iter().map(|&ty| param(ty, signedness)).collect();
        let name = operation.opencl_symbol(&params?)?;
        let wanted = SignatureData {
            convention: Some(self.context.target().function_convention()?),
            result_attributes: extension(result, signedness),
            param_attributes: types.iter().map(|&ty| extension(ty, signedness)).collect(),
            ..signature(result, &types, &["nounwind", "readnone", "willreturn"])
        };
        if self.context.header_unlike(name, wanted.intern()).is_some_and(|it| it.is_definition) {
            return None;
        }
        let callee = Callee::declare(&mut self.editor, self.context, name, &wanted, Place::Module);
        let Callee { address, signature } = callee.ok()?;
        Some(self.call(address, signature, arguments))
    }

    fn call(&mut self, callee: Value, declared: Signature, arguments: &[Value]) -> Value {
        let signature = SignatureData { attributes: Attributes::NONE, ..declared.data() }.intern();
        self.inst(Op::Call(signature), signature.result(), &[&[callee], arguments].concat())
    }

    pub fn types_of(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.type_of(value)).collect()
    }
}

fn param(ty: Type, signedness: Signedness) -> Option<Param<'static>> {
    let element = Element::of(ty.scalar(), signedness.is_signed())?.into();
    Some(match ty.lanes() {
        Some(lanes) => Param::Vector(lanes, Box::new(element)),
        None => element,
    })
}

/// clang has callers extend a `char` or a `short`, and drivers' libraries rely on it.
fn extension(ty: Type, signedness: Signedness) -> Attributes {
    match (ty, signedness) {
        (Type::I8 | Type::I16, Signedness::Signed) => Attributes::flags(&["signext"]),
        (Type::I8 | Type::I16, Signedness::Unsigned) => Attributes::flags(&["zeroext"]),
        _ => Attributes::NONE,
    }
}
