//! Bit fields, bit counts and integer dot products.

use rspirv::spirv::Op as Code;

use super::calls::SIGNED;
use super::*;
use crate::ir::BinaryOp as B;

impl BodyTranslator<'_> {
    pub(super) fn bits(&mut self) -> Option<Yield> {
        use Code::*;
        yields(match self.inst.code {
            BitCount => self.bit_count(),
            BitReverse => self.bit_reverse(),
            BitFieldInsert => self.insert_field(),
            BitFieldSExtract | BitFieldUExtract => self.extract_field(),
            SDot | SDotAccSat => self.integer_dot([true, true]),
            UDot | UDotAccSat => self.integer_dot([false, false]),
            SUDot | SUDotAccSat => self.integer_dot([true, false]),
            _ => return None,
        })
    }

    fn bit_count(&mut self) -> Result<Value> {
        let value = self.operand(0)?;
        let count = self.builtin("popcount", self.type_of(value), &[(value, SIGNED)])?;
        self.resize(count, self.result()?.scalar(), false)
    }

    fn bit_reverse(&mut self) -> Result<Value> {
        let value = self.operand(0)?;
        let ty = self.type_of(value);
        self.intrinsic("bitreverse", &[ty], ty, &[value])
    }

    /// A field's offset or count in every lane of `ty`.
    fn field_bound(&mut self, index: usize, ty: Type) -> Result<Value> {
        let scalar = self.operand_resized(index, ty.scalar())?;
        self.splat(scalar, ty)
    }

    /// The width of the field's type, less `count`.
    fn beyond(&mut self, count: Value) -> Result<Value> {
        let ty = self.type_of(count);
        let width = self.int(ty, ty.scalar().int_width().unwrap_or(0).into())?;
        Ok(self.binary(B::Sub, width, count))
    }

    fn insert_field(&mut self) -> Result<Value> {
        let base = self.operand(0)?;
        let field = self.operand(1)?;
        let ty = self.result()?;
        let offset = self.field_bound(2, ty)?;
        let count = self.field_bound(3, ty)?;
        let ones = self.int(ty, -1)?;
        let spare = self.beyond(count)?;
        let low = self.binary(B::LShr, ones, spare);
        let mask = self.binary(B::Shl, low, offset);
        let field = self.binary(B::Shl, field, offset);
        let changes = self.binary(B::Xor, base, field);
        let changes = self.binary(B::And, changes, mask);
        let merged = self.binary(B::Xor, base, changes);
        // With an empty field, the shifts may be by the whole width.
        let is_empty = self.compare_with(IntPredicate::Eq, count, 0)?;
        let result = self.select(is_empty, base, merged);
        Ok(self.without_poison(result))
    }

    fn extract_field(&mut self) -> Result<Value> {
        let base = self.operand(0)?;
        let ty = self.result()?;
        let offset = self.field_bound(1, ty)?;
        let count = self.field_bound(2, ty)?;
        let spare = self.beyond(count)?;
        let above = self.binary(B::Sub, spare, offset);
        let raised = self.binary(B::Shl, base, above);
        let shift = if self.inst.code == Code::BitFieldSExtract { B::AShr } else { B::LShr };
        let field = self.binary(shift, raised, spare);
        let is_empty = self.compare_with(IntPredicate::Eq, count, 0)?;
        let zero = self.int(ty, 0)?;
        let result = self.select(is_empty, zero, field);
        Ok(self.without_poison(result))
    }

    /// A field that does not fit gives some value in SPIR-V, but its shifts give poison in LLVM.
    fn without_poison(&mut self, value: Value) -> Value {
        self.emit(Op::Freeze, self.type_of(value), &[value]).into()
    }

    fn integer_dot(&mut self, are_signed: [bool; 2]) -> Result<Value> {
        let ty = self.result()?;
        let mut factor = |index: usize| {
            let mut value = self.operand(index)?;
            if self.type_of(value) == Type::I32 {
                value = self.cast(CastOp::BitCast, value, Type::vector(Type::I8, 4));
            }
            self.resize(value, ty, are_signed[index])
        };
        let (left, right) = (factor(0)?, factor(1)?);
        let products = self.binary(B::Mul, left, right);
        let sum = self.reduce(B::Add, products)?;
        if matches!(self.inst.code, Code::SDot | Code::UDot | Code::SUDot) {
            return Ok(sum);
        }
        let accumulator = self.operand_as(2, ty)?;
        let traits = SIGNED.signed(are_signed[0]);
        self.builtin("add_sat", ty, &[(sum, traits), (accumulator, traits)])
    }
}
