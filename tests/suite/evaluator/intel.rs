//! What Intel's compiler adds: implicit arguments, the builtins that read them, and `bfloat`.
//!
//! An implicit argument may be read by a builtin, by a getter or as a parameter. All three give the
//! same value here, so lowering one to another keeps a program's behaviour.

use respin::internal::ir::{CastOp, Flags, FloatPredicate, Op, Type};

use super::calls::Call;
use super::compute::Operation;
use super::intrinsics::base_name;
use super::opencl::split_mangled;
use super::run::Run;
use super::value::{Partial, fill};
use super::{Halt, Val};

/// `assertbuffer` for `assert_buffer`, `AssertBufferPtr` and `assertBufferPointer1`.
fn plain_name(name: &str) -> String {
    let letters: String = name.chars().filter(char::is_ascii_alphabetic).collect();
    let letters = letters.to_lowercase();
    let stem = letters.trim_start_matches("deviceenqueue").trim_start_matches("get");
    stem.trim_end_matches("ptr").trim_end_matches("pointer").replace("numworkgroups", "numgroups")
}

impl Run<'_> {
    /// The implicit parameter of that name.
    pub fn implicit_argument(&self, name: &str, ty: Type) -> Val {
        let name = plain_name(name);
        let mut lanes = 0..;
        fill(ty, &mut |ty| Val::partly(ty, self.implicit_lane(&name, lanes.next().unwrap()), 0))
    }

    fn implicit_lane(&self, name: &str, lane: u64) -> u64 {
        let (name, dimension) = match (name, lane) {
            // The register `r0`.
            ("r", 1) => ("groupid", 0),
            ("r", 6 | 7) => ("groupid", lane - 5),
            ("r", 2) => ("localthreadid", 0),
            ("payloadheader", 0..3) => ("globaloffset", lane),
            ("localidx", _) => ("localid", 0),
            ("localidy", _) => ("localid", 1),
            ("localidz", _) => ("localid", 2),
            _ => (name, lane),
        };
        self.grid(name, dimension).unwrap_or_else(|| self.launch.rng((name, dimension)).u64(..256))
    }

    /// The result, if the callee is one of Intel's that is known here.
    pub fn call_intel(&mut self, call: &Call) -> Result<Option<Val>, Halt> {
        let result = call.result();
        if let Some(name) = call.name.strip_prefix("__builtin_IB_get_") {
            // The operand of the last two tells objects or blocks apart, which is not modelled.
            let has_dimension =
                call.types.len() == 1 && !matches!(name, "object_id" | "block_simd_size");
            let lane = match call.arguments.first() {
                Some(dimension) if has_dimension => self.choices.settle(Type::I32, dimension)?,
                _ => Val::Bits(0),
            };
            let Val::Bits(lane @ 0..3) = lane else { return Ok(Some(Val::Poison)) };
            return Ok(Some(Val::partly(result, self.implicit_lane(&plain_name(name), lane), 0)));
        }
        if let Some(name) = base_name(call.name).and_then(|it| it.strip_prefix("genx.GenISA.")) {
            return Ok(match name {
                // It only marks a value for the debugger.
                "dummyInstID" => Some(Val::Poison),
                "inv" | "tanh" | "sigm" => Some(self.uninterpreted(name, call, result)),
                _ if name.starts_with("get") => Some(self.implicit_argument(name, result)),
                _ => None,
            });
        }
        let name = split_mangled(call.name).map_or(call.name, |(name, _)| name);
        if let Some(name) = name.strip_prefix("__builtin_bf16_") {
            return self.bfloat(name, call);
        }
        let argument = match name {
            "__intel_GlobalInvocationId" => "globalId",
            "__intel_LocalInvocationId" => "localId",
            "__intel_WorkgroupId" => "groupId",
            "get_default_queue" => "defaultDeviceQueue",
            "__get_kernel_work_group_size_impl" => "maxWorkgroupSize",
            _ => return Ok(None),
        };
        Ok(Some(self.implicit_argument(argument, result)))
    }

    /// As docs/passes.md describes them. A `bfloat` is passed as an `i16`.
    fn bfloat(&mut self, name: &str, call: &Call) -> Result<Option<Val>, Halt> {
        let result = call.result();
        if name == "select" {
            let condition =
                self.convert(CastOp::Trunc, &call.arguments[0], call.types[0], Type::I1)?;
            let inputs = vec![condition, call.arguments[1].clone(), call.arguments[2].clone()];
            return self.select(result, inputs).map(Some);
        }
        if let "log" | "exp" | "sin" | "cos" | "inv" | "tanh" | "sigm" = name {
            let name = name.replace("log", "log2").replace("exp", "exp2");
            return Ok((!result.is_vector()).then(|| self.uninterpreted(&name, call, Type::BFLOAT)));
        }

        let is_wide = call.types.iter().chain([&result]).any(|ty| ty.scalar() == Type::FLOAT);
        let ty = result.with_scalar(if is_wide { Type::FLOAT } else { Type::BFLOAT });
        let mut inputs = Vec::new();
        for (argument, &passed) in call.arguments.iter().zip(&call.types) {
            inputs.push(if is_wide && passed != ty {
                self.convert(CastOp::FpExt, argument, ty.with_scalar(Type::BFLOAT), Type::FLOAT)?
            } else {
                argument.clone()
            });
        }
        let value = match name.trim_end_matches('f') {
            "sqrt" => self.apply("sqrt", ty, inputs)?,
            "add" => self.apply("fadd", ty, inputs)?,
            "sub" => self.apply("fsub", ty, inputs)?,
            "mul" => self.apply("fmul", ty, inputs)?,
            "mad" => {
                let addend = inputs.pop().unwrap();
                let product = self.apply("fmul", ty, inputs)?;
                self.apply("fadd", ty, vec![product, addend])?
            }
            "min" => self.apply("minnum", ty, inputs)?,
            "max" => self.apply("maxnum", ty, inputs)?,
            _ => return self.bfloat_comparison(name, result, inputs),
        };
        let narrowed = if is_wide && result != ty {
            self.convert(CastOp::FpTrunc, &value, ty, Type::BFLOAT)?
        } else {
            value
        };
        // The bits of a NaN are open, and so may be the sign of a zero from `min` or `max`.
        let work = if result == ty { ty } else { ty.with_scalar(Type::BFLOAT) };
        let is_extreme = matches!(name, "min" | "max");
        let as_bits = narrowed.map_scalars(work, &mut |ty, scalar| {
            Ok(match scalar.partial(ty) {
                Some(Partial { bits: 0 | 0x8000, open: 0 }) if is_extreme => {
                    Val::partly(ty, 0, 0x8000)
                }
                Some(known) => Val::partly(ty, known.bits, known.open),
                None => Val::Poison,
            })
        });
        as_bits.map(Some)
    }

    fn bfloat_comparison(
        &mut self,
        name: &str,
        result: Type,
        inputs: Vec<Val>,
    ) -> Result<Option<Val>, Halt> {
        let predicate = match name {
            "isequal" => FloatPredicate::Oeq,
            "isnotequal" => FloatPredicate::Une,
            "isgreater" => FloatPredicate::Ogt,
            "isgreaterequal" => FloatPredicate::Oge,
            "isless" => FloatPredicate::Olt,
            "islessequal" => FloatPredicate::Ole,
            "isunordered" => FloatPredicate::Uno,
            _ => return Ok(None),
        };
        let truth = result.with_scalar(Type::I1);
        let operands = [result.with_scalar(Type::BFLOAT); 2];
        let holds = self.compute(plain(Op::FCmp(predicate), &operands, truth), inputs)?;
        self.convert(CastOp::ZExt, &holds, truth, result.scalar()).map(Some)
    }

    /// Casts each lane to the scalar type `to`.
    fn convert(&mut self, op: CastOp, value: &Val, from: Type, to: Type) -> Result<Val, Halt> {
        self.compute(plain(Op::Cast(op), &[from], from.with_scalar(to)), vec![value.clone()])
    }

    fn select(&mut self, ty: Type, inputs: Vec<Val>) -> Result<Val, Halt> {
        self.compute(plain(Op::Select, &[ty.with_scalar(Type::I1), ty, ty], ty), inputs)
    }
}

fn plain(op: Op, operands: &[Type], result: Type) -> Operation<'_> {
    Operation { name: op.keyword(), op, flags: Flags::empty(), operands, result }
}
