//! The types that operations take and give.

use super::{Op, Type};

/// An operand's type and, if it is an integer constant or a vector of one, that integer.
pub type Shape = (Type, Option<u64>);

/// The result of an operation that is a pure function of its operands, casts aside. The error
/// says why there is none. Operands that do not affect the result's type are only counted.
#[inline]
pub fn result_type(op: Op, operands: &[Shape]) -> Result<Type, String> {
    let vector = |ty: Type| match ty.is_vector() {
        true => Ok(ty),
        false => Err(format!("`{}` needs a vector, not `{ty}`", op.keyword())),
    };
    match (op, operands) {
        (Op::Gep(source), [base, indices @ ..]) => gep_type(source, base.0, indices),
        (Op::Binary(_), [(ty, _), _]) | (Op::FNeg | Op::Freeze, [(ty, _)]) => Ok(*ty),
        (Op::ICmp(_) | Op::FCmp(_), [(ty, _), _]) => Ok(ty.with_scalar(Type::I1)),
        (Op::Select, [_, (ty, _), _]) => Ok(*ty),
        (Op::ExtractElement, [(ty, _), _]) => vector(*ty).map(Type::scalar),
        (Op::InsertElement, [(ty, _), _, _]) => vector(*ty),
        (Op::ShuffleVector, [(ty, _), _, (mask, _)]) => {
            Ok(vector(*mask)?.with_scalar(vector(*ty)?.scalar()))
        }
        (Op::ExtractValue, [(ty, _), indices @ ..]) if !indices.is_empty() => {
            member_type(*ty, indices)
        }
        (Op::InsertValue, [(ty, _), _, indices @ ..]) if !indices.is_empty() => {
            member_type(*ty, indices).map(|_| *ty)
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

fn member_type(aggregate: Type, indices: &[Shape]) -> Result<Type, String> {
    indices.iter().try_fold(aggregate, |ty, &(_, index)| {
        let member = index.filter(|_| ty.is_aggregate() && index < ty.member_count());
        let missing = || format!("`{ty}` has no member {}", index.unwrap_or_default());
        member.and_then(|index| ty.member(index)).ok_or_else(missing)
    })
}

#[inline]
fn gep_type(source: Type, base: Type, indices: &[Shape]) -> Result<Type, String> {
    if !base.scalar().is_pointer() {
        return Err(format!("`getelementptr` needs a pointer, not `{base}`"));
    }
    let mut ty = source;
    for &(_, index) in indices.iter().skip(1) {
        // Any index gives an array's element, and none is past every struct's last field.
        ty = ty.member(index.unwrap_or(u64::MAX)).ok_or_else(|| match index {
            Some(index) => format!("`{ty}` has no member {index}"),
            None => format!("`{ty}` cannot be indexed by a value that is not constant"),
        })?;
    }
    let shape = indices.iter().map(|index| index.0).find(|ty| ty.is_vector()).unwrap_or(base);
    Ok(shape.with_scalar(base.scalar().repoint(ty)))
}
