//! The builtins of OpenCL C that only compute.

use respin::internal::ir::{Flags, Op, Type};

use super::calls::Call;
use super::compute::Operation;
use super::integers::signed;
use super::opencl::Builtin;
use super::run::Run;
use super::value::width;
use super::{Halt, Val, floats};

/// Pure functions whose exact result does not matter here.
const UNINTERPRETED: &str = "acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi \
    cbrt cos cosh cospi cross degrees distance dot erf erfc exp exp10 exp2 expm1 fast_distance \
    fast_length fast_normalize fdim fmod hypot length lgamma log log10 log1p log2 logb \
    maxmag minmag mix nextafter normalize pow pown powr radians remainder rootn rsqrt sign sin sinh \
    sinpi smoothstep step tan tanh tanpi tgamma nan";

impl Run<'_> {
    /// The result, unless no builtin here has that name and such arguments.
    pub fn call_pure_builtin(
        &mut self,
        builtin: Builtin,
        call: &Call,
    ) -> Result<Option<Val>, Halt> {
        let name = builtin.name;
        let is_number = |ty: &Type| ty.scalar().is_int() || ty.scalar().is_float();
        if call.types.is_empty() || !call.types.iter().chain([&call.result()]).all(is_number) {
            return Ok(None);
        }
        if let Some(name) = instruction(builtin, call) {
            let operands = &call.types;
            let result = call.result();
            let operation =
                Operation { name, op: Op::Nop, flags: Flags::empty(), operands, result };
            return self.compute(operation, call.arguments.clone()).map(Some);
        }
        if let Some(result) = self.call_exact_builtin(builtin, call)? {
            return Ok(Some(result));
        }
        if matches!(name, "shuffle" | "shuffle2") {
            return self.shuffle_lanes(call).map(Some);
        }
        let is_approximate = name.starts_with("native_") || name.starts_with("half_");
        if is_approximate || UNINTERPRETED.split_whitespace().any(|it| it == name) {
            return Ok(Some(self.uninterpreted(name, &with_scalars_widened(call), call.result())));
        }
        self.arithmetic(builtin, call)
    }

    /// The last argument numbers the lanes of the others, by as many of its low bits as that takes.
    fn shuffle_lanes(&mut self, call: &Call) -> Result<Val, Halt> {
        let last = call.arguments.len() - 1;
        let choices: Vec<&Val> = call.arguments[..last].iter().flat_map(Val::members).collect();
        let mut lanes = Vec::new();
        for index in call.arguments[last].members() {
            lanes.push(match self.choices.settle(call.types[last].scalar(), index)? {
                Val::Bits(index) => choices[index as usize % choices.len()].clone(),
                Val::Poison => Val::Poison,
                _ => Val::Undef,
            });
        }
        Ok(Val::List(lanes))
    }

    /// The functions that work on each lane by itself. A scalar argument counts for all lanes.
    fn arithmetic(&mut self, builtin: Builtin, call: &Call) -> Result<Option<Val>, Halt> {
        let result = call.result();
        let fits = |ty: &Type| *ty == result || *ty == result.scalar();
        let is_uniform = call.types[0] == result && call.types.iter().all(fits);
        let arity = match builtin.name {
            "clamp" | "fma" | "mad" | "mad24" | "mad_hi" | "mad_sat" | "bitselect" | "select" => 3,
            "abs" | "popcount" | "clz" | "ctz" | "fabs" | "sqrt" => 1,
            "floor" | "ceil" | "trunc" | "round" | "rint" => 1,
            // These are only the operations of collectives.
            "add" | "mul" | "and" | "or" | "xor" => return Ok(None),
            _ => 2,
        };
        if !is_uniform || call.types.len() != arity {
            let is_pure = matches!(builtin.name, "select" | "upsample");
            return Ok(is_pure.then(|| self.uninterpreted(builtin.name, call, result)));
        }
        if let Some(name) = builtin.operation(builtin.name, result) {
            let operands = &call.types;
            let operation =
                Operation { name, op: Op::Nop, flags: Flags::empty(), operands, result };
            return self.compute(operation, call.arguments.clone()).map(Some);
        }
        let mut lanes = Vec::new();
        for lane in 0..call.arguments[0].members().len() {
            let mut inputs = Vec::new();
            for argument in call.arguments.iter().map(Val::members) {
                inputs
                    .push(self.choices.settle(result.scalar(), &argument[lane % argument.len()])?);
            }
            let Some(lane) = lane_arithmetic(builtin, result, &inputs) else { return Ok(None) };
            lanes.push(lane);
        }
        Ok(Some(if result.is_vector() { Val::List(lanes) } else { lanes.remove(0) }))
    }
}

/// The instruction that does just what a product of scalars or a plain conversion to a float does.
fn instruction(builtin: Builtin, call: &Call) -> Option<&'static str> {
    let result = call.result();
    let is_plain_conversion = builtin.name.starts_with("convert_") && !builtin.name.contains("_rt");
    match call.types[..] {
        [_] if builtin.name == "ilogb" => Some("ilogb"),
        _ if !result.scalar().is_float() || call.types[0].lanes() != result.lanes() => None,
        [_, _] if builtin.name == "ldexp" => Some("ldexp"),
        [_, _] if builtin.name == "dot" => Some("fmul"),
        [from] if is_plain_conversion && from.scalar().is_float() => Some("fptrunc"),
        [_] if is_plain_conversion && builtin.is_unsigned => Some("uitofp"),
        [_] if is_plain_conversion => Some("sitofp"),
        _ => None,
    }
}

/// A scalar argument of a function of vectors stands for itself in every lane.
pub fn with_scalars_widened(call: &Call) -> Call {
    let result = call.result();
    let mut wide = Call { arguments: call.arguments.clone(), types: call.types.clone(), ..*call };
    for (argument, ty) in wide.arguments.iter_mut().zip(&mut wide.types) {
        if let Some(lanes) = result.lanes().filter(|_| !ty.is_vector()) {
            *argument = Val::List(vec![argument.clone(); lanes as usize]);
            *ty = result.with_scalar(*ty);
        }
    }
    wide
}

/// One lane of a function that no single instruction or intrinsic matches.
fn lane_arithmetic(builtin: Builtin, result: Type, inputs: &[Val]) -> Option<Val> {
    let ty = result.scalar();
    let bits = width(ty);
    let raw = |index: usize| match inputs.get(index) {
        Some(&Val::Bits(number)) => number,
        _ => 0,
    };
    let number = if ty.is_float() && builtin.name != "bitselect" {
        let [x, low, high] = [0, 1, 2].map(|index| floats::decode(ty, raw(index)));
        match builtin.name {
            "clamp" => floats::encode(ty, x.max(low).min(high)).into(),
            _ => return None,
        }
    } else {
        let read = |raw: u64| if builtin.is_unsigned { raw.into() } else { signed(raw, bits) };
        let [a, b, c] = [0, 1, 2].map(|index| read(raw(index)));
        let least = if builtin.is_unsigned { 0 } else { -(1 << (bits - 1)) };
        let turn = raw(1) % u64::from(bits);
        match builtin.name {
            "abs" => a.abs(),
            "abs_diff" => (a - b).abs(),
            "hadd" => (a + b) >> 1,
            "rhadd" => (a + b + 1) >> 1,
            "clamp" => a.max(b).min(c),
            "mul24" | "mad24" => a.wrapping_mul(b).wrapping_add(c),
            "mul_hi" | "mad_hi" => (a.wrapping_mul(b) >> bits) + c,
            "mad_sat" => {
                a.saturating_mul(b).saturating_add(c).clamp(least, least + (1 << bits) - 1)
            }
            "rotate" => i128::from(raw(0)) << turn | i128::from(raw(0)) >> (u64::from(bits) - turn),
            "bitselect" => a & !c | b & c,
            // A vector's lanes are chosen by their top bits.
            "select" if result.is_vector() => [a, b][(raw(2) >> (bits - 1)) as usize],
            "select" => [a, b][usize::from(c != 0)],
            _ => return None,
        }
    };
    Some(match inputs {
        _ if inputs.contains(&Val::Poison) => Val::Poison,
        _ if inputs.iter().all(|input| matches!(input, Val::Bits(_))) => {
            Val::partly(ty, number as u64, 0)
        }
        _ => Val::Undef,
    })
}
