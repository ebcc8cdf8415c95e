//! The types that operations take and give.

use super::{Op, Type};

/// As much of an operand as a result's type can depend on.
#[derive(Clone, Copy)]
pub struct TypedOperand {
    pub ty: Type,
    /// Its value, if it is an integer constant or a vector of one.
    pub int: Option<u64>,
}

/// The result of an operation that is a pure function of its operands, casts aside. The error
/// says why there is none. Operands that do not affect the result's type are only counted.
#[inline]
pub fn result_type(op: Op, operands: &[TypedOperand]) -> Result<Type, String> {
    let vector = |ty: Type| match ty.is_vector() {
        true => Ok(ty),
        false => Err(format!("`{}` needs a vector, not `{ty}`", op.keyword())),
    };
    match (op, operands) {
        (Op::Gep(source), [base, indices @ ..]) => gep_type(source, base.ty, indices),
        (Op::Binary(_), [first, _]) | (Op::FNeg | Op::Freeze, [first]) => Ok(first.ty),
        (Op::ICmp(_) | Op::FCmp(_), [left, _]) => Ok(left.ty.with_scalar(Type::I1)),
        (Op::Select, [_, if_true, _]) => Ok(if_true.ty),
        (Op::ExtractElement, [source, _]) => vector(source.ty).map(Type::scalar),
        (Op::InsertElement, [source, _, _]) => vector(source.ty),
        (Op::ShuffleVector, [first, _, mask]) => {
            Ok(vector(mask.ty)?.with_scalar(vector(first.ty)?.scalar()))
        }
        (Op::ExtractValue, [aggregate, indices @ ..]) if !indices.is_empty() => {
            member_type(aggregate.ty, indices)
        }
        (Op::InsertValue, [aggregate, _, indices @ ..]) if !indices.is_empty() => {
            member_type(aggregate.ty, indices).map(|_| aggregate.ty)
        }
        _ => Err(format!("`{}` cannot have {} operands", op.keyword(), operands.len())),
    }
}

impl Type {
    /// Whether an aggregate can hold a value of this type, and an instruction can pass one on.
    #[inline]
    pub fn is_data(self) -> bool {
        !matches!(self, Type::VOID | Type::LABEL | Type::METADATA | Type::TOKEN)
            && self.as_function().is_none()
    }
}

fn member_type(aggregate: Type, indices: &[TypedOperand]) -> Result<Type, String> {
    indices.iter().try_fold(aggregate, |ty, &TypedOperand { int: index, .. }| {
        let member = index.filter(|_| ty.is_aggregate() && index < ty.member_count());
        let missing = || format!("`{ty}` has no member {}", index.unwrap_or_default());
        member.and_then(|index| ty.member(index)).ok_or_else(missing)
    })
}

#[inline]
fn gep_type(source: Type, base: Type, indices: &[TypedOperand]) -> Result<Type, String> {
    if !base.scalar().is_pointer() {
        return Err(format!("`getelementptr` needs a pointer, not `{base}`"));
    }
    let mut ty = source;
    for &TypedOperand { int: index, .. } in indices.iter().skip(1) {
        // Any index gives an array's element, and none is past every struct's last field.
        ty = ty.member(index.unwrap_or(u64::MAX)).ok_or_else(|| match index {
            Some(index) => format!("`{ty}` has no member {index}"),
            None => format!("`{ty}` cannot be indexed by a value that is not constant"),
        })?;
    }
    // One vector among the operands makes the result a vector of pointers.
    let shape = indices.iter().map(|index| index.ty).find(|ty| ty.is_vector()).unwrap_or(base);
    Ok(shape.with_scalar(base.scalar().repoint(ty)))
}
