//! The core instructions that compute numbers.

use respin::internal::ir::Type;
use rspirv::spirv::Op;

use super::calculator::Calculator;
use super::datum::{Datum, Number, lane_by_lane};
use super::module::Instruction;
use crate::evaluator::{Halt, Val, floats, integers, undefined, width};

/// What an instruction does to the scalars at each place of its operands.
enum ScalarOperation {
    /// By its name in LLVM.
    Integer(&'static str),
    Whole {
        are_signed: bool,
        function: fn(&[i128]) -> Option<i128>,
    },
    Float(fn(&[f64]) -> f64),
    FloatTest(fn(&[f64]) -> bool),
    Special,
}

impl Calculator {
    /// `None` if the instruction is none of these. `ty` is that of the result's scalars.
    pub fn arithmetic(
        &mut self,
        instruction: &Instruction,
        ty: Type,
        operands: &[&Datum],
    ) -> Result<Option<Datum>, Halt> {
        let op = instruction.op;
        let Some(operation) = scalar_operation(op) else {
            return self.across_lanes(op, ty, operands);
        };
        self.has_approximated |= matches!(op, Op::FDiv | Op::FRem | Op::FMod);
        let result = lane_by_lane(operands, &mut |inputs| {
            check_division(op, inputs)?;
            Ok(match operation {
                ScalarOperation::Integer(name) => self.integer(name, ty, inputs)?,
                ScalarOperation::Whole { are_signed, function } => {
                    self.whole(ty, inputs, are_signed, function)
                }
                ScalarOperation::Float(function) => self.float(ty, inputs, |x| Some(function(x))),
                ScalarOperation::FloatTest(test) => {
                    self.of_floats(ty, inputs, |x| Some(Val::Bits(test(x).into())))
                }
                ScalarOperation::Special => self.special(op, ty, inputs),
            })
        });
        result.map(Some)
    }

    /// Those that need to know a width.
    fn special(&mut self, op: Op, ty: Type, inputs: &[&Number]) -> Number {
        let bits = i128::from(width(ty));
        let field = |offset: i128, count: i128| (offset + count <= bits).then(|| (1 << count) - 1);
        match op {
            Op::ConvertSToF | Op::ConvertUToF => {
                self.whole(ty, inputs, op == Op::ConvertSToF, |x| {
                    Some(floats::encode_integer(ty, x[0]).into())
                })
            }
            Op::ConvertFToS | Op::ConvertFToU => self.of_floats(ty, inputs, |x| {
                let least = if op == Op::ConvertFToS { -1 << (bits - 1) } else { 0 };
                let fits = !x[0].is_nan() && (least..least + (1 << bits)).contains(&(x[0] as i128));
                fits.then(|| Number::new(ty, x[0] as i128 as u64).val)
            }),
            Op::BitFieldInsert => self.whole(ty, inputs, false, |x| {
                let field: i128 = field(x[2], x[3])? << x[2];
                Some(x[0] & !field | x[1] << x[2] & field)
            }),
            _ => self.whole(ty, inputs, false, |x| {
                let field: i128 = field(x[1], x[2])? & x[0] >> x[1];
                let is_signed = op == Op::BitFieldSExtract && x[2] > 0;
                Some(if is_signed { integers::signed(field as u64, x[2] as u32) } else { field })
            }),
        }
    }

    fn across_lanes(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[&Datum],
    ) -> Result<Option<Datum>, Halt> {
        Ok(Some(match (op, operands) {
            (Op::Any | Op::All, [vector]) => {
                let name = if op == Op::Any { "or" } else { "and" };
                let mut result = Number::new(ty, (op == Op::All).into());
                for lane in vector.numbers() {
                    result = self.integer(name, ty, &[&result, &lane])?;
                }
                result.into()
            }
            (Op::Dot, [a, b]) => self.dot(&a.numbers(), &b.numbers()).into(),
            (Op::Transpose, [matrix]) => transposed(matrix),
            (Op::VectorTimesMatrix, [vector, matrix]) => self.dot_with_each(vector, matrix),
            (Op::MatrixTimesVector, [matrix, vector]) => {
                self.dot_with_each(vector, &transposed(matrix))
            }
            (Op::MatrixTimesMatrix, [left, right]) => {
                let rows = transposed(left);
                Datum::List(
                    right.members().iter().map(|it| self.dot_with_each(it, &rows)).collect(),
                )
            }
            (Op::OuterProduct, [column, row]) => {
                let scaled = |factor| column.map_numbers(&mut |it| self.multiply(it, &factor));
                Datum::List(row.numbers().into_iter().map(scaled).collect())
            }
            (Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended, _) => {
                let exact = |x: &[i128]| match op {
                    Op::IAddCarry => x[0] + x[1],
                    Op::ISubBorrow => x[0] - x[1] + (i128::from(x[0] < x[1]) << (width(ty) + 1)),
                    _ => x[0].wrapping_mul(x[1]),
                };
                let mut half = |shift: u32| {
                    lane_by_lane(operands, &mut |inputs| {
                        Ok(self
                            .whole(ty, inputs, op == Op::SMulExtended, |x| Some(exact(x) >> shift)))
                    })
                };
                Datum::List(vec![half(0)?, half(width(ty))?])
            }
            _ => return Ok(None),
        }))
    }

    fn dot_with_each(&mut self, vector: &Datum, others: &Datum) -> Datum {
        let vector = vector.numbers();
        let products = others.members().iter().map(|it| self.dot(&vector, &it.numbers()).into());
        Datum::List(products.collect())
    }
}

fn transposed(matrix: &Datum) -> Datum {
    let columns = matrix.members();
    let row =
        |row: usize| Datum::List(columns.iter().map(|it| it.members()[row].clone()).collect());
    Datum::List((0..columns[0].members().len()).map(row).collect())
}

/// A division faults if any value that its operands may have makes it.
fn check_division(op: Op, inputs: &[&Number]) -> Result<(), Halt> {
    let is_signed = matches!(op, Op::SDiv | Op::SRem | Op::SMod);
    if !is_signed && !matches!(op, Op::UDiv | Op::UMod) {
        return Ok(());
    }
    let may_be = |input: &Number, number: u64| {
        let known = input.partial();
        Some(known.bits) == Number::new(input.ty, number & !known.open).bits()
    };
    if may_be(inputs[1], 0) {
        return undefined("division by zero");
    }
    if is_signed && may_be(inputs[0], 1 << (width(inputs[0].ty) - 1)) && may_be(inputs[1], u64::MAX)
    {
        return undefined("division overflows");
    }
    Ok(())
}

fn scalar_operation(op: Op) -> Option<ScalarOperation> {
    use ScalarOperation::{Float, FloatTest, Integer, Special, Whole};
    let unsigned = |function| Whole { are_signed: false, function };
    let signed = |function| Whole { are_signed: true, function };
    fn is_unordered(x: &[f64]) -> bool {
        x[0].is_nan() || x[1].is_nan()
    }
    Some(match op {
        Op::IAdd => Integer("add"),
        Op::ISub => Integer("sub"),
        Op::IMul => Integer("mul"),
        Op::UDiv => Integer("udiv"),
        Op::SDiv => Integer("sdiv"),
        Op::UMod => Integer("urem"),
        Op::SRem => Integer("srem"),
        Op::SMod => signed(|x| Some((x[0] % x[1] + x[1]) % x[1])),
        Op::SNegate => signed(|x| Some(-x[0])),
        Op::ShiftLeftLogical => Integer("shl"),
        Op::ShiftRightLogical => Integer("lshr"),
        Op::ShiftRightArithmetic => Integer("ashr"),
        Op::BitwiseAnd | Op::LogicalAnd => Integer("and"),
        Op::BitwiseOr | Op::LogicalOr => Integer("or"),
        Op::BitwiseXor | Op::LogicalNotEqual => Integer("xor"),
        Op::Not | Op::LogicalNot => unsigned(|x| Some(!x[0])),
        Op::BitReverse => Integer("bitreverse"),
        Op::BitCount => Integer("ctpop"),
        // These also truncate.
        Op::UConvert => Integer("zext"),
        Op::SConvert => Integer("sext"),

        Op::IEqual | Op::LogicalEqual => unsigned(|x| Some((x[0] == x[1]).into())),
        Op::INotEqual => unsigned(|x| Some((x[0] != x[1]).into())),
        Op::ULessThan => unsigned(|x| Some((x[0] < x[1]).into())),
        Op::ULessThanEqual => unsigned(|x| Some((x[0] <= x[1]).into())),
        Op::UGreaterThan => unsigned(|x| Some((x[0] > x[1]).into())),
        Op::UGreaterThanEqual => unsigned(|x| Some((x[0] >= x[1]).into())),
        Op::SLessThan => signed(|x| Some((x[0] < x[1]).into())),
        Op::SLessThanEqual => signed(|x| Some((x[0] <= x[1]).into())),
        Op::SGreaterThan => signed(|x| Some((x[0] > x[1]).into())),
        Op::SGreaterThanEqual => signed(|x| Some((x[0] >= x[1]).into())),

        Op::FAdd => Float(|x| x[0] + x[1]),
        Op::FSub => Float(|x| x[0] - x[1]),
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => Float(|x| x[0] * x[1]),
        Op::FDiv => Float(|x| x[0] / x[1]),
        Op::FRem => Float(|x| x[0] % x[1]),
        Op::FMod => Float(|x| x[0] - x[1] * (x[0] / x[1]).floor()),
        Op::FNegate => Float(|x| -x[0]),
        Op::FConvert => Float(|x| x[0]),

        Op::IsNan => FloatTest(|x| x[0].is_nan()),
        Op::IsInf => FloatTest(|x| x[0].is_infinite()),
        Op::FOrdEqual => FloatTest(|x| x[0] == x[1]),
        Op::FOrdNotEqual => FloatTest(|x| x[0] != x[1] && !is_unordered(x)),
        Op::FOrdLessThan => FloatTest(|x| x[0] < x[1]),
        Op::FOrdLessThanEqual => FloatTest(|x| x[0] <= x[1]),
        Op::FOrdGreaterThan => FloatTest(|x| x[0] > x[1]),
        Op::FOrdGreaterThanEqual => FloatTest(|x| x[0] >= x[1]),
        Op::FUnordEqual => FloatTest(|x| x[0] == x[1] || is_unordered(x)),
        Op::FUnordNotEqual => FloatTest(|x| x[0] != x[1]),
        Op::FUnordLessThan => FloatTest(|x| x[0] < x[1] || is_unordered(x)),
        Op::FUnordLessThanEqual => FloatTest(|x| x[0] <= x[1] || is_unordered(x)),
        Op::FUnordGreaterThan => FloatTest(|x| x[0] > x[1] || is_unordered(x)),
        Op::FUnordGreaterThanEqual => FloatTest(|x| x[0] >= x[1] || is_unordered(x)),

        Op::ConvertSToF | Op::ConvertUToF | Op::ConvertFToS | Op::ConvertFToU => Special,
        Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract => Special,
        _ => return None,
    })
}
