//! BfloatFuncsResolution: expands Intel's `__builtin_bf16_*` calls, which take and return bit
//! patterns, into arithmetic on LLVM's `bfloat`.
//!
//! ```text
//! %r = call i16 @__builtin_bf16_add(i16 %a, i16 %b)    %x = bitcast i16 %a to bfloat
//!                                                  =>  %y = bitcast i16 %b to bfloat
//!                                                      %s = fadd bfloat %x, %y
//!                                                      %r = bitcast bfloat %s to i16
//! ```
//!
//! It needs no other pass, and leaves the casts between two such calls to the optimiser. The code
//! has no branches, so convergence is as it was. The quirks of Intel's compiler are kept;
//! `docs/passes.md` lists them.

use super::calls::{Callee, Lowered, builtin_calls, expand_calls, signature, wrong_signature};
use crate::builtins::{Builtin, Dialect, Operation};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;

pub fn run(function: &Function, cx: &dyn Context) -> Option<Function> {
    let calls = builtin_calls(function, cx, Expansion::of);
    expand_calls(function, cx, calls, |builder, call, expansion| {
        Site { function, cx, call, arguments: function.arguments(call) }.expand(builder, expansion)
    })
}

/// What a builtin becomes.
#[derive(Clone, Copy)]
enum Expansion {
    Compare(FloatPredicate),
    Select,
    /// The first operand if it compares so to the second, and otherwise the second.
    Extreme(FloatPredicate),
    /// These steps from left to right, with a result of this type.
    Arithmetic(&'static [BinaryOp], Type),
    /// That operation's intrinsic, on each lane.
    Intrinsic(Operation),
    Unknown(&'static str),
}

impl Expansion {
    fn of(builtin: Builtin) -> Option<Expansion> {
        use {BinaryOp::*, Expansion::*, FloatPredicate::*};
        if builtin.dialect() != Dialect::Intel {
            return None;
        }
        Some(match builtin.operation() {
            Operation::Bf16IsEqual => Compare(Oeq),
            Operation::Bf16IsNotEqual => Compare(Une),
            Operation::Bf16IsGreater => Compare(Ogt),
            Operation::Bf16IsGreaterEqual => Compare(Oge),
            Operation::Bf16IsLess => Compare(Olt),
            Operation::Bf16IsLessEqual => Compare(Ole),
            Operation::Bf16IsUnordered => Compare(Uno),
            Operation::Bf16Select => Select,
            Operation::Bf16Min => Extreme(Olt),
            Operation::Bf16Max => Extreme(Ogt),
            Operation::Bf16Add => Arithmetic(&[FAdd], Type::I16),
            Operation::Bf16Sub => Arithmetic(&[FSub], Type::I16),
            Operation::Bf16Mul => Arithmetic(&[FMul], Type::I16),
            Operation::Bf16Mad => Arithmetic(&[FMul, FAdd], Type::I16),
            Operation::Bf16AddWide => Arithmetic(&[FAdd], Type::FLOAT),
            Operation::Bf16SubWide => Arithmetic(&[FSub], Type::FLOAT),
            Operation::Bf16MulWide => Arithmetic(&[FMul], Type::FLOAT),
            Operation::Bf16MadWide => Arithmetic(&[FMul, FAdd], Type::FLOAT),
            Operation::Bf16Log => Intrinsic(Operation::Log2),
            Operation::Bf16Exp => Intrinsic(Operation::Exp2),
            Operation::Bf16Sqrt => Intrinsic(Operation::Sqrt),
            Operation::Bf16Sin => Intrinsic(Operation::Sin),
            Operation::Bf16Cos => Intrinsic(Operation::Cos),
            own @ (Operation::Bf16Inv | Operation::Bf16Tanh | Operation::Bf16Sigm) => {
                Intrinsic(own)
            }
            Operation::Bf16Unknown => Unknown(builtin.name()),
            _ => return None,
        })
    }
}

/// One call that is being expanded.
struct Site<'a> {
    function: &'a Function,
    cx: &'a dyn Context,
    call: InstId,
    arguments: &'a [Value],
}

impl Site<'_> {
    fn expand(&self, b: &mut Builder, expansion: Expansion) -> Lowered<Value> {
        match expansion {
            Expansion::Compare(predicate) => self.compare(b, predicate),
            Expansion::Select => self.select(b),
            Expansion::Extreme(wins) => self.extreme(b, wins),
            Expansion::Arithmetic(steps, result) => self.arithmetic(b, steps, result),
            Expansion::Intrinsic(operation) => self.intrinsic(b, operation),
            Expansion::Unknown(name) => {
                let error = self.error("bf16-unknown", "Unhandled __builtin_bf16_ instruction!");
                Err(error.note(format!("there is no builtin `{name}`")).into())
            }
        }
    }

    /// The argument at that position, as the number that its bits stand for.
    fn number(&self, b: &mut Builder, position: usize) -> Value {
        cast(b, CastOp::BitCast, self.arguments[position], Type::BFLOAT)
    }

    fn compare(&self, b: &mut Builder, predicate: FloatPredicate) -> Lowered<Value> {
        self.check(Type::I32, &[Type::I16; 2], "two `ushort`s and returns `int`")?;
        let [x, y] = [0, 1].map(|position| self.number(b, position));
        let holds = b.fcmp(predicate, x, y);
        Ok(cast(b, CastOp::ZExt, holds, Type::I32))
    }

    fn select(&self, b: &mut Builder) -> Lowered<Value> {
        let integer = self.elements().next().filter(|ty| ty.is_int()).unwrap_or(Type::I32);
        let expected = "an integer and two `ushort`s, and returns `ushort`";
        self.check(Type::I16, &[integer, Type::I16, Type::I16], expected)?;
        let condition = self.test(b, self.arguments[0]);
        let [x, y] = [1, 2].map(|position| self.number(b, position));
        let chosen = b.select(condition, x, y);
        Ok(as_bits(b, chosen))
    }

    /// Whether the condition of a `select` holds.
    fn test(&self, b: &mut Builder, condition: Value) -> Value {
        if !self.cx.lowering().options().bf16_select_compare {
            self.warn_of_lost_bits(condition);
            return cast(b, CastOp::Trunc, condition, Type::I1);
        }
        let ty = b.type_of(condition);
        let predicate = if ty.is_vector() { IntPredicate::Slt } else { IntPredicate::Ne };
        let zero = b.int(ty, 0);
        b.icmp(predicate, condition, zero)
    }

    fn warn_of_lost_bits(&self, condition: Value) {
        let lanes = self.function.as_const(condition).and_then(lanes).unwrap_or_default();
        let mut numbers = lanes.iter().filter_map(Const::as_signed);
        let Some(number) = numbers.find(|number| !(-1..=1).contains(number)) else { return };
        let meaning = number & 1 == 1;
        let message = format!("`__builtin_bf16_select` tests only bit 0, so {number} is {meaning}");
        let warning = Diagnostic::warning("bf16-select-condition", self.place(), message);
        self.cx.report(warning.help("pass 0 or -1, or use `--bf16-select compare`"));
    }

    /// Not `llvm.minnum`: a tie gives the second operand, which decides the sign of a zero.
    fn extreme(&self, b: &mut Builder, wins: FloatPredicate) -> Lowered<Value> {
        self.check(Type::I16, &[Type::I16; 2], "two `ushort`s and returns `ushort`")?;
        let [x, y] = [0, 1].map(|position| self.number(b, position));
        let x_wins = b.fcmp(wins, x, y);
        let winner = b.select(x_wins, x, y);
        let x_is_nan = b.fcmp(FloatPredicate::Uno, x, x);
        let number = b.select(x_is_nan, y, x);
        let are_numbers = b.fcmp(FloatPredicate::Ord, x, y);
        let result = b.select(are_numbers, winner, number);
        Ok(as_bits(b, result))
    }

    /// Applies each step to the result so far and the next operand, rounding every time.
    fn arithmetic(&self, b: &mut Builder, steps: &[BinaryOp], result: Type) -> Lowered<Value> {
        self.check_arithmetic(steps.len() + 1, result)?;
        let is_wide = result == Type::FLOAT || self.elements().any(|ty| ty == Type::FLOAT);
        let mut operands = Vec::new();
        for (position, element) in self.elements().enumerate() {
            let mut operand = self.arguments[position];
            if element == Type::I16 {
                operand = self.number(b, position);
                if is_wide {
                    operand = cast(b, CastOp::FpExt, operand, Type::FLOAT);
                }
            }
            operands.push(operand);
        }
        let mut value = operands[0];
        for (&op, &next) in steps.iter().zip(&operands[1..]) {
            value = b.binary(op, value, next);
        }
        if result == Type::FLOAT {
            return Ok(value);
        }
        let narrow = cast(b, CastOp::FpTrunc, value, Type::BFLOAT);
        Ok(as_bits(b, narrow))
    }

    fn check_arithmetic(&self, count: usize, result: Type) -> Lowered<()> {
        let returned = if result == Type::FLOAT { "float" } else { "ushort" };
        let expected =
            format!("{count} `ushort`s, of which one may be a `float`, and returns `{returned}`");
        let elements: Vec<Type> = self.elements().collect();
        if elements.len() != count {
            return Err(wrong_signature(self.function, self.call, &expected));
        }
        let message = if elements.iter().any(|&ty| ty != Type::FLOAT && ty != Type::I16) {
            "Arguments expected to be either float or short!"
        } else if elements.iter().filter(|&&ty| ty == Type::FLOAT).count() > 1 {
            "Only one operand expected to be float!"
        } else {
            return self.check(result, &elements, &expected);
        };
        Err(self.error("bf16-operands", message).help(format!("it takes {expected}")).into())
    }

    fn intrinsic(&self, b: &mut Builder, operation: Operation) -> Lowered<Value> {
        self.check(Type::I16, &[Type::I16], "one `ushort` and returns `ushort`")?;
        let name = operation.intrinsic_symbol(&[Type::BFLOAT]).expect("the row has an intrinsic");
        let wanted =
            signature(Type::BFLOAT, &[Type::BFLOAT], &["nounwind", "readnone", "willreturn"]);
        let callee = Callee::declare(b.editor, self.cx, name, &wanted, self.place())?;
        let x = self.number(b, 0);
        let Some(lanes) = b.type_of(x).lanes() else {
            let result = callee.call(b, &[x]).into();
            return Ok(as_bits(b, result));
        };
        let mut result = b.editor.constant(Const::undef(b.type_of(x)));
        for lane in 0..lanes {
            let index = b.int(Type::I64, lane.into());
            let element = b.extract_element(x, index);
            let element = callee.call(b, &[element]).into();
            result = b.insert_element(result, element, index);
        }
        Ok(as_bits(b, result))
    }

    /// The type of each argument's lanes.
    fn elements(&self) -> impl Iterator<Item = Type> {
        self.arguments.iter().map(|&argument| self.function.type_of(argument).scalar())
    }

    /// Requires these element types, in scalars or in fixed vectors of one length.
    fn check(&self, result: Type, params: &[Type], expected: &str) -> Lowered<()> {
        let ty = self.function[self.call].ty;
        let is_scalable = ty.is_vector() && ty.lanes().is_none();
        let types = self.arguments.iter().map(|&argument| self.function.type_of(argument));
        let params_fit = types.eq(params.iter().map(|&param| ty.with_scalar(param)));
        if ty.scalar() == result && !is_scalable && params_fit {
            return Ok(());
        }
        let expected = format!("{expected}: all scalars, or all vectors of one length");
        Err(wrong_signature(self.function, self.call, &expected))
    }

    fn place(&self) -> Place {
        Place::of(self.function, self.call)
    }

    fn error(&self, code: &'static str, message: &str) -> Diagnostic {
        Diagnostic::error(code, self.place(), message)
    }
}

fn as_bits(b: &mut Builder, number: Value) -> Value {
    cast(b, CastOp::BitCast, number, Type::I16)
}

/// Casts each lane to `element`, at once if the value is a literal.
fn cast(b: &mut Builder, op: CastOp, value: Value, element: Type) -> Value {
    let ty = b.type_of(value).with_scalar(element);
    match b.editor.as_const(value).and_then(|literal| cast_literal(op, literal, ty)) {
        Some(result) => b.editor.constant(result),
        None => b.cast(op, value, ty),
    }
}

fn cast_literal(op: CastOp, literal: &Const, ty: Type) -> Option<Const> {
    const MAGNITUDE: u64 = 0x7fff;
    const INFINITY: u64 = 0x7f80;
    let element = ty.scalar();
    let cast_lane = |lane: &Const| match (op, &lane.kind) {
        (CastOp::BitCast, &ConstKind::Int(bits)) => Some(Const::float(element, bits)),
        (CastOp::Trunc, &ConstKind::Int(bits)) => Some(Const::int(element, bits as i64)),
        // Extending a NaN may change its bits, so that is left to the device.
        (CastOp::FpExt, &ConstKind::Float(bits)) if bits & MAGNITUDE <= INFINITY => {
            Some(Const::float(element, bits << 16))
        }
        _ => None,
    };
    let mut results: Vec<Const> = lanes(literal)?.iter().map(cast_lane).collect::<Option<_>>()?;
    if ty.is_vector() { Some(Const::aggregate(ty, results)) } else { results.pop() }
}

fn lanes(constant: &Const) -> Option<Vec<Const>> {
    match constant.ty.lanes() {
        Some(count) => (0..count).map(|lane| constant.member(lane.into())).collect(),
        None => Some(vec![constant.clone()]),
    }
}
