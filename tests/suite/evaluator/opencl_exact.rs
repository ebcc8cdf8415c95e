//! The builtins of OpenCL C whose results are exact, and that no instruction matches: relations,
//! conversions with a rounding mode, bit fields and integer dot products.

use std::cmp::Ordering;

use respin::internal::ir::Type;

use super::calls::Call;
use super::integers::signed;
use super::opencl::{Builtin, split_mangled};
use super::run::Run;
use super::value::{mask, width};
use super::{Halt, Val, floats};

/// A lane of an argument.
#[derive(Clone, Copy)]
struct Number {
    ty: Type,
    bits: u64,
}

impl Number {
    fn float(self) -> f64 {
        floats::decode(self.ty, self.bits)
    }

    fn integer(self, is_signed: bool) -> i128 {
        if is_signed { signed(self.bits, width(self.ty)) } else { self.bits.into() }
    }
}

impl Run<'_> {
    /// The result, unless no builtin here has that name and such arguments.
    pub fn call_exact_builtin(
        &mut self,
        builtin: Builtin,
        call: &Call,
    ) -> Result<Option<Val>, Halt> {
        let name = builtin.name;
        let to = call.result().scalar();
        let is_of_floats = call.types[0].scalar().is_float();
        let result = match (name, call.types.len()) {
            ("any" | "all", 1) if !is_of_floats => self.of_all_lanes(call, |lanes| {
                let negative = lanes.iter().filter(|lane| lane.integer(true) < 0).count();
                u64::from(if name == "any" { negative > 0 } else { negative == lanes.len() })
            }),
            (_, 2 | 3) if name.starts_with("dot") && !is_of_floats => {
                self.of_all_lanes(call, |lanes| integer_dot(call, lanes))
            }
            (_, 1) if name.starts_with("convert_") => {
                self.of_each_lane(call, |lanes| convert(builtin, lanes[0], to))
            }
            ("bit_reverse", 1) => self
                .of_each_lane(call, |lanes| Some(lanes[0].bits.reverse_bits() >> (64 - width(to)))),
            ("bitfield_insert", 4)
            | ("bitfield_extract_signed" | "bitfield_extract_unsigned", 3) => {
                self.of_each_lane(call, |lanes| bit_field(name, lanes))
            }
            (_, count) if is_of_floats && relation_arity(name) == Some(count) => {
                let truth = if call.result().is_vector() { u64::MAX } else { 1 };
                self.of_each_lane(call, |lanes| Some(if holds(name, lanes) { truth } else { 0 }))
            }
            _ => return Ok(None),
        };
        result.map(Some)
    }

    /// `compute` takes one lane of each argument, and gives `None` where any result is allowed.
    fn of_each_lane(
        &mut self,
        call: &Call,
        compute: impl Fn(&[Number]) -> Option<u64>,
    ) -> Result<Val, Halt> {
        let result = call.result();
        let mut lanes = Vec::new();
        for lane in 0..result.lanes().unwrap_or(1) as usize {
            let mut inputs = Vec::new();
            for (argument, ty) in call.arguments.iter().map(Val::members).zip(&call.types) {
                inputs.push((ty.scalar(), &argument[lane % argument.len()]));
            }
            lanes.push(self.of_scalars(result.scalar(), &inputs, &compute)?);
        }
        Ok(if result.is_vector() { Val::List(lanes) } else { lanes.remove(0) })
    }

    /// `compute` takes the lanes of the first argument, then those of the second, and so on.
    fn of_all_lanes(
        &mut self,
        call: &Call,
        compute: impl Fn(&[Number]) -> u64,
    ) -> Result<Val, Halt> {
        let mut inputs = Vec::new();
        for (argument, ty) in call.arguments.iter().zip(&call.types) {
            inputs.extend(argument.members().iter().map(|lane| (ty.scalar(), lane)));
        }
        self.of_scalars(call.result(), &inputs, |lanes| Some(compute(lanes)))
    }

    fn of_scalars(
        &mut self,
        result: Type,
        inputs: &[(Type, &Val)],
        compute: impl Fn(&[Number]) -> Option<u64>,
    ) -> Result<Val, Halt> {
        if inputs.iter().any(|&(_, input)| *input == Val::Poison) {
            return Ok(Val::Poison);
        }
        let mut numbers = Vec::new();
        for &(ty, input) in inputs {
            match self.choices.settle(ty, input)? {
                Val::Bits(bits) => numbers.push(Number { ty, bits }),
                _ => return self.choices.any(result),
            }
        }
        match compute(&numbers) {
            Some(bits) => Ok(Val::partly(result, bits, 0)),
            None => self.choices.any(result),
        }
    }
}

fn relation_arity(name: &str) -> Option<usize> {
    match name {
        "isfinite" | "isinf" | "isnan" | "isnormal" | "signbit" => Some(1),
        "isequal" | "isnotequal" | "isgreater" | "isgreaterequal" | "isless" | "islessequal"
        | "islessgreater" | "isordered" | "isunordered" => Some(2),
        _ => None,
    }
}

fn holds(relation: &str, lanes: &[Number]) -> bool {
    let x = lanes[0].float();
    let order = x.partial_cmp(&lanes[lanes.len() - 1].float());
    match relation {
        "isfinite" => x.is_finite(),
        "isinf" => x.is_infinite(),
        "isnormal" => {
            let exponent = lanes[0].bits & floats::encode(lanes[0].ty, f64::INFINITY);
            x.is_finite() && exponent != 0
        }
        "signbit" => lanes[0].integer(true) < 0,
        "isnan" | "isunordered" => order.is_none(),
        "isordered" => order.is_some(),
        "isequal" => order.is_some_and(Ordering::is_eq),
        "isnotequal" => order.is_none_or(Ordering::is_ne),
        "isgreater" => order.is_some_and(Ordering::is_gt),
        "isgreaterequal" => order.is_some_and(Ordering::is_ge),
        "isless" => order.is_some_and(Ordering::is_lt),
        "islessequal" => order.is_some_and(Ordering::is_le),
        _ => order.is_some_and(Ordering::is_ne),
    }
}

fn convert(builtin: Builtin, from: Number, to: Type) -> Option<u64> {
    let mode = builtin.name.split_once("_rt").map(|(_, letter)| letter);
    let integer = from.ty.is_int().then(|| from.integer(!builtin.is_unsigned));
    if to.is_float() {
        return to_float(from, integer, to, mode.unwrap_or("e"));
    }
    let saturates = builtin.name.contains("_sat");
    let whole = match (integer, mode) {
        (Some(whole), _) => whole,
        _ if from.float().is_nan() => return saturates.then_some(0),
        (_, Some("e")) => from.float().round_ties_even() as i128,
        (_, Some("p")) => from.float().ceil() as i128,
        (_, Some("n")) => from.float().floor() as i128,
        _ => from.float() as i128,
    };
    let size = 1i128 << width(to);
    let least = if builtin.name.starts_with("convert_u") { 0 } else { -size / 2 };
    let nearest = whole.clamp(least, least + size - 1);
    if saturates {
        return Some(nearest as u64);
    }
    (integer.is_some() || nearest == whole).then_some(whole as u64)
}

/// Rounds to the nearest, and then takes one step if that was on the wrong side.
fn to_float(from: Number, integer: Option<i128>, to: Type, mode: &str) -> Option<u64> {
    let nearest = match integer {
        Some(whole) => floats::encode_integer(to, whole),
        None => floats::encode(to, from.float()),
    };
    let rounded = floats::decode(to, nearest);
    // Which NaN a NaN gives is open.
    let side = match integer {
        Some(whole) => (rounded as i128).cmp(&whole),
        None => rounded.partial_cmp(&from.float())?,
    };
    let is_negative = rounded.is_sign_negative();
    let grew = if is_negative { side.is_lt() } else { side.is_gt() };
    let is_wrong = match mode {
        "z" => grew,
        "p" => side.is_lt(),
        "n" => side.is_gt(),
        _ => false,
    };
    Some(match (is_wrong, grew) {
        (false, _) => nearest,
        (true, true) => nearest - 1,
        (true, false) => nearest + 1,
    })
}

fn bit_field(name: &str, lanes: &[Number]) -> Option<u64> {
    let &[base, .., offset, count] = lanes else { unreachable!() };
    if offset.bits + count.bits > width(base.ty).into() {
        return None;
    }
    let (offset, count) = (offset.bits as u32, count.bits as u32);
    if count == 0 {
        return Some(if name == "bitfield_insert" { base.bits } else { 0 });
    }
    let field = base.bits >> offset & mask(count);
    Some(match name {
        "bitfield_insert" => base.bits ^ (field ^ lanes[1].bits & mask(count)) << offset,
        "bitfield_extract_signed" => signed(field, count) as u64,
        _ => field,
    })
}

fn integer_dot(call: &Call, lanes: &[Number]) -> u64 {
    let (name, params) = split_mangled(call.name).unwrap();
    let are_signed = match name.split_once("packed_") {
        Some((_, signs)) => [0, 1].map(|factor| signs.as_bytes()[factor] == b's'),
        // The second parameter is spelled only if it differs.
        None => [
            params.starts_with("Dv4_c"),
            params.starts_with("Dv4_cS") || params[5..].starts_with("Dv4_c"),
        ],
    };
    let byte = |factor: usize, index: usize| {
        let bits = match call.types[0].is_vector() {
            true => lanes[4 * factor + index].bits,
            false => lanes[factor].bits >> (8 * index) & 0xff,
        };
        Number { ty: Type::I8, bits }.integer(are_signed[factor])
    };
    let sum: i128 = (0..4).map(|index| byte(0, index) * byte(1, index)).sum();
    if call.types.len() == 2 {
        return sum as u64;
    }
    let is_signed = are_signed.contains(&true);
    let least = if is_signed { -(1 << 31) } else { 0 };
    (sum + lanes[lanes.len() - 1].integer(is_signed)).clamp(least, least + (1 << 32) - 1) as u64
}
