//! BfloatFuncsResolution: expands `__builtin_bf16_*` calls, which take and return bit patterns.

use super::calls::{Callee, Expansion, builtin_calls, expand_calls, signature, wrong_signature};
use crate::builtins::base_name;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;

pub fn run(function: &Function, cx: &dyn Context) -> Option<Function> {
    let calls = builtin_calls(function, cx, |name| base_name(name).strip_prefix("__builtin_bf16"));
    expand_calls(function, cx, calls, |builder, call, suffix| {
        let site = Call { function, cx, call, arguments: function.arguments(call) };
        site.expand(builder, suffix)
    })
}

struct Call<'a> {
    function: &'a Function,
    cx: &'a dyn Context,
    call: InstId,
    arguments: &'a [Value],
}

impl Call<'_> {
    fn expand(&self, b: &mut Builder, suffix: &str) -> Expansion {
        use {BinaryOp::*, FloatPredicate::*};
        match suffix {
            "_isequal" => self.compare(b, Oeq),
            "_isnotequal" => self.compare(b, Une),
            "_isgreater" => self.compare(b, Ogt),
            "_isgreaterequal" => self.compare(b, Oge),
            "_isless" => self.compare(b, Olt),
            "_islessequal" => self.compare(b, Ole),
            "_isunordered" => self.compare(b, Uno),
            "_select" => self.select(b),
            "_min" => self.extreme(b, Olt),
            "_max" => self.extreme(b, Ogt),
            "_add" => self.arithmetic(b, &[FAdd], Type::I16),
            "_sub" => self.arithmetic(b, &[FSub], Type::I16),
            "_mul" => self.arithmetic(b, &[FMul], Type::I16),
            "_mad" => self.arithmetic(b, &[FMul, FAdd], Type::I16),
            "_addf" => self.arithmetic(b, &[FAdd], Type::FLOAT),
            "_subf" => self.arithmetic(b, &[FSub], Type::FLOAT),
            "_mulf" => self.arithmetic(b, &[FMul], Type::FLOAT),
            "_madf" => self.arithmetic(b, &[FMul, FAdd], Type::FLOAT),
            "_log" => self.math(b, "llvm.log2.bf16"),
            "_exp" => self.math(b, "llvm.exp2.bf16"),
            "_sqrt" => self.math(b, "llvm.sqrt.bf16"),
            "_sin" => self.math(b, "llvm.sin.bf16"),
            "_cos" => self.math(b, "llvm.cos.bf16"),
            "_inv" => self.math(b, "llvm.genx.GenISA.inv.bf16"),
            "_tanh" => self.math(b, "llvm.genx.GenISA.tanh.bf16"),
            "_sigm" => self.math(b, "llvm.genx.GenISA.sigm.bf16"),
            _ => {
                let error = self.error("bf16-unknown", "Unhandled __builtin_bf16_ instruction!");
                Err(error.note(format!("there is no builtin `__builtin_bf16{suffix}`")).into())
            }
        }
    }

    fn compare(&self, b: &mut Builder, predicate: FloatPredicate) -> Expansion {
        self.check(Type::I32, &[Type::I16; 2], "two `ushort`s and returns `int`")?;
        let [x, y] = [0, 1].map(|i| cast(b, CastOp::BitCast, self.arguments[i], Type::BFLOAT));
        let holds = b.fcmp(predicate, x, y);
        Ok(cast(b, CastOp::ZExt, holds, Type::I32))
    }

    fn select(&self, b: &mut Builder) -> Expansion {
        let integer = self.elements().next().filter(|ty| ty.is_int()).unwrap_or(Type::I32);
        let expected = "an integer and two `ushort`s, and returns `ushort`";
        self.check(Type::I16, &[integer, Type::I16, Type::I16], expected)?;
        let condition = self.arguments[0];
        let condition = if self.cx.lowering().options().bf16_select_compare {
            let ty = b.type_of(condition);
            let zero = b.int(ty, 0);
            b.icmp(
                if ty.is_vector() { IntPredicate::Slt } else { IntPredicate::Ne },
                condition,
                zero,
            )
        } else {
            self.warn_of_lost_bits(condition);
            cast(b, CastOp::Trunc, condition, Type::I1)
        };
        let [x, y] = [1, 2].map(|i| cast(b, CastOp::BitCast, self.arguments[i], Type::BFLOAT));
        let chosen = b.select(condition, x, y);
        Ok(cast(b, CastOp::BitCast, chosen, Type::I16))
    }

    fn warn_of_lost_bits(&self, condition: Value) {
        let lanes = self.function.as_const(condition).and_then(lanes).unwrap_or_default();
        if let Some(odd) = lanes.iter().filter_map(Const::as_signed).find(|n| !(-1..=1).contains(n))
        {
            let meaning = odd & 1 == 1;
            let message =
                format!("`__builtin_bf16_select` tests only bit 0, so {odd} is {meaning}");
            let warning = Diagnostic::warning("bf16-select-condition", self.place(), message);
            self.cx.report(warning.help("pass 0 or -1, or use `--bf16-select compare`"));
        }
    }

    /// Not `llvm.minnum`: a tie gives the second operand, which decides the sign of a zero.
    fn extreme(&self, b: &mut Builder, wins: FloatPredicate) -> Expansion {
        self.check(Type::I16, &[Type::I16; 2], "two `ushort`s and returns `ushort`")?;
        let [x, y] = [0, 1].map(|i| cast(b, CastOp::BitCast, self.arguments[i], Type::BFLOAT));
        let x_wins = b.fcmp(wins, x, y);
        let winner = b.select(x_wins, x, y);
        let x_is_nan = b.fcmp(FloatPredicate::Uno, x, x);
        let number = b.select(x_is_nan, y, x);
        let are_numbers = b.fcmp(FloatPredicate::Ord, x, y);
        let result = b.select(are_numbers, winner, number);
        Ok(cast(b, CastOp::BitCast, result, Type::I16))
    }

    /// Applies each step to the result so far and the next operand, rounding every time.
    fn arithmetic(&self, b: &mut Builder, steps: &[BinaryOp], result: Type) -> Expansion {
        let expected = format!(
            "{} `ushort`s, of which one may be a `float`, and returns `{}`",
            steps.len() + 1,
            if result == Type::FLOAT { "float" } else { "ushort" }
        );
        let elements: Vec<Type> = self.elements().collect();
        if elements.len() != steps.len() + 1 {
            return Err(wrong_signature(self.function, self.call, &expected));
        }
        let floats = elements.iter().filter(|&&ty| ty == Type::FLOAT).count();
        let fail = |text| {
            Err(self.error("bf16-operands", text).help(format!("it takes {expected}")).into())
        };
        if elements.iter().any(|&ty| ty != Type::FLOAT && ty != Type::I16) {
            return fail("Arguments expected to be either float or short!");
        }
        if floats > 1 {
            return fail("Only one operand expected to be float!");
        }
        self.check(result, &elements, &expected)?;

        let is_wide = floats > 0 || result == Type::FLOAT;
        let mut operands = self.arguments.to_vec();
        for (operand, _) in operands.iter_mut().zip(elements).filter(|pair| pair.1 == Type::I16) {
            *operand = cast(b, CastOp::BitCast, *operand, Type::BFLOAT);
            if is_wide {
                *operand = cast(b, CastOp::FpExt, *operand, Type::FLOAT);
            }
        }
        let steps = steps.iter().zip(&operands[1..]);
        let value = steps.fold(operands[0], |value, (&op, &next)| b.binary(op, value, next));
        if result == Type::FLOAT {
            return Ok(value);
        }
        let narrow = cast(b, CastOp::FpTrunc, value, Type::BFLOAT);
        Ok(cast(b, CastOp::BitCast, narrow, Type::I16))
    }

    fn math(&self, b: &mut Builder, intrinsic: &str) -> Expansion {
        self.check(Type::I16, &[Type::I16], "one `ushort` and returns `ushort`")?;
        let wanted =
            signature(Type::BFLOAT, &[Type::BFLOAT], &["nounwind", "readnone", "willreturn"]);
        let callee = Callee::declare(b.editor, self.cx, intrinsic, &wanted, self.place())?;
        let x = cast(b, CastOp::BitCast, self.arguments[0], Type::BFLOAT);
        let ty = b.type_of(x);
        let result = match ty.lanes() {
            None => callee.call(b, &[x]).into(),
            Some(lanes) => (0..lanes).fold(b.editor.constant(Const::undef(ty)), |result, lane| {
                let index = b.int(Type::I64, lane.into());
                let element = b.extract_element(x, index);
                let element = callee.call(b, &[element]).into();
                b.insert_element(result, element, index)
            }),
        };
        Ok(cast(b, CastOp::BitCast, result, Type::I16))
    }

    fn elements(&self) -> impl Iterator<Item = Type> {
        self.arguments.iter().map(|&argument| self.function.type_of(argument).scalar())
    }

    /// Requires these element types, in scalars or in fixed vectors of one length.
    fn check(&self, result: Type, params: &[Type], expected: &str) -> Result<(), Box<Diagnostic>> {
        let shape = self.function[self.call].ty;
        let types = self.arguments.iter().map(|&argument| self.function.type_of(argument));
        if shape.scalar() == result
            && shape.is_vector() == shape.lanes().is_some()
            && types.eq(params.iter().map(|&param| shape.with_scalar(param)))
        {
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

/// Casts each lane to `element`, at once if the value is a literal.
fn cast(b: &mut Builder, op: CastOp, value: Value, element: Type) -> Value {
    let ty = b.type_of(value).with_scalar(element);
    let fold = |lane: &Const| match (op, &lane.kind) {
        (CastOp::BitCast, &ConstKind::Int(bits)) => Some(Const::float(element, bits)),
        (CastOp::Trunc, &ConstKind::Int(bits)) => Some(Const::int(element, bits as i64)),
        // Extending a NaN may change its bits, so that is left to the device.
        (CastOp::FpExt, &ConstKind::Float(bits)) if bits & 0x7fff <= 0x7f80 => {
            Some(Const::float(element, bits << 16))
        }
        _ => None,
    };
    let literal = b.editor.as_const(value).and_then(lanes);
    match literal.and_then(|lanes| lanes.iter().map(fold).collect::<Option<Vec<_>>>()) {
        Some(lanes) if ty.is_vector() => b.editor.constant(Const::aggregate(ty, lanes)),
        Some(mut scalar) => b.editor.constant(scalar.swap_remove(0)),
        None => b.cast(op, value, ty),
    }
}

fn lanes(constant: &Const) -> Option<Vec<Const>> {
    match constant.ty.lanes() {
        Some(count) => (0..count).map(|lane| constant.member(lane.into())).collect(),
        None => Some(vec![constant.clone()]),
    }
}
