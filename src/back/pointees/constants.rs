//! Constants. Unlike an instruction, a constant has a copy for each type that its uses want.

use std::sync::Arc;

use super::offsets::{MemberPath, addressed_type};
use super::signatures::name;
use super::types::{TypeConverter, with_pointee};
use crate::ir::*;

/// Whether a pointer or a handle occurs anywhere in it.
pub fn needs_conversion(constant: &Const, types: &mut TypeConverter) -> bool {
    types.convert(constant.ty) != constant.ty
        || constant.children().iter().any(|child| needs_conversion(child, types))
}

/// For a use that wants no particular pointee.
pub fn convert(constant: &Const, types: &mut TypeConverter) -> Const {
    let ty = types.convert(constant.ty);
    convert_to(constant, ty, types)
}

/// `ty` is the constant's own type, with any pointee.
pub fn convert_to(constant: &Const, ty: Type, types: &mut TypeConverter) -> Const {
    if !needs_conversion(constant, types) {
        return constant.clone();
    }
    let kind = match &constant.kind {
        ConstKind::Global(global) => ConstKind::Global(name(*global)),
        ConstKind::Aggregate(members) => {
            let convert_member = |(member, index)| {
                convert_to(member, ty.member(index).expect("the type has each member"), types)
            };
            ConstKind::Aggregate(members.iter().zip(0..).map(convert_member).collect())
        }
        ConstKind::Splat(lane) => ConstKind::Splat(Arc::new(convert_to(lane, ty.scalar(), types))),
        ConstKind::Expr(expr) => return cast(expression(expr, constant.ty, ty, types), ty),
        // The address of a block is a pointer to bytes, and nothing else.
        ConstKind::BlockAddress(..) => {
            return cast(Const { ty: types.convert(constant.ty), ..constant.clone() }, ty);
        }
        ConstKind::Wrapped(wrapped) => {
            let (keyword, operands) = &**wrapped;
            let operands = operands.iter().map(|operand| convert(operand, types)).collect();
            ConstKind::Wrapped(Arc::new((*keyword, operands)))
        }
        kind => kind.clone(),
    };
    Const { ty, kind }
}

/// The result has the type `wanted` if that comes for free.
fn expression(expr: &ConstExpr, opaque: Type, wanted: Type, types: &mut TypeConverter) -> Const {
    match (expr.op, &expr.operands[..]) {
        (Op::Gep(element), [base, indices @ ..]) => {
            let address = ConstantAddress { expr, element, base, indices };
            address.convert(wanted, types)
        }
        (Op::Cast(CastOp::BitCast), [operand]) if operand.ty == opaque => {
            convert_to(operand, wanted, types)
        }
        (Op::Cast(op @ CastOp::AddrSpaceCast), [operand]) => {
            let pointee = wanted.scalar().pointee().unwrap_or(Type::I8);
            let operand = convert_to(operand, with_pointee(operand.ty, pointee), types);
            Const::expr(wanted, Op::Cast(op), expr.flags, vec![operand])
        }
        (Op::Cast(op), [operand]) => {
            let operand = convert(operand, types);

            Const::expr(wanted, Op::Cast(op), expr.flags, vec![operand])
        }
        (op, operands) => {
            let operands = operands.iter().map(|operand| convert(operand, types)).collect();
            Const::expr(types.convert(opaque), op, expr.flags, operands)
        }
    }
}

/// A constant `getelementptr`.
struct ConstantAddress<'a> {
    expr: &'a ConstExpr,
    element: Type,
    base: &'a Const,
    indices: &'a [Const],
}

impl ConstantAddress<'_> {
    fn convert(&self, wanted: Type, types: &mut TypeConverter) -> Const {
        let mut element = types.convert(self.element);
        let mut indices: Vec<Const> = self.indices.iter().map(|it| convert(it, types)).collect();
        if let (Type::I8, [offset]) = (element, self.indices)
            && let Some(bytes) = offset.as_signed()
            && let Some(path) = MemberPath::find(None, bytes, wanted.pointee(), types.layout)
        {
            element = path.element;
            indices = path.indices.iter().map(|index| index.to_const(offset.ty)).collect();
        }
        let addressed = addressed_type(element, indices.iter().map(Const::lane_int));
        let base = convert_to(self.base, with_pointee(self.base.ty, element), types);
        let operands = std::iter::once(base).chain(indices).collect();
        let ty = with_pointee(wanted, addressed);
        Const::expr(ty, Op::Gep(element), self.expr.flags, operands)
    }
}

/// A typed pointer with another pointee.
fn cast(constant: Const, ty: Type) -> Const {
    if constant.ty == ty {
        return constant;
    }
    let pointees = constant.ty.pointee().zip(ty.pointee());
    match pointees.and_then(|(outer, inner)| MemberPath::leading(outer, inner)) {
        Some(path) => {
            let indices = path.indices.iter().map(|index| index.to_const(Type::I32));
            let operands = std::iter::once(constant).chain(indices).collect();
            Const::expr(ty, Op::Gep(path.element), Flags::empty(), operands)
        }
        None => Const::expr(ty, Op::Cast(CastOp::BitCast), Flags::empty(), vec![constant]),
    }
}
