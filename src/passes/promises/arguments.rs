//! `--specialize`: a constant takes the place of each use of an argument.
//!
//! The parameter stays, so the host sets the same arguments as before. The kernel lists the positions
//! and the values in `!respin.specialized`.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::{ArgumentValue, INVALID_PROMISE, Kernel, function_mut};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

const RECORD: &str = "respin.specialized";

pub(super) fn specialize(
    promises: &[ArgumentValue],
    kernel: &Kernel,
    module: &mut Module,
) -> Result<(), Box<Diagnostic>> {
    let mut own: Vec<_> = promises.iter().filter(|it| kernel.is_meant_by(&it.kernel)).collect();
    own.sort_by_key(|promise| promise.kernel.is_some());
    let strongest: BTreeMap<usize, &ArgumentValue> =
        own.into_iter().filter_map(|it| Some((it.position_in(kernel)?, it))).collect();
    let mut values = BTreeMap::new();
    for (position, promise) in strongest {
        values.insert(position, promise.constant(kernel, position, &module.target)?);
    }
    if values.is_empty() {
        return Ok(());
    }
    for &index in &kernel.launched {
        let function = function_mut(module, index);
        *function = with_constants(function, &values);
    }
    let entries = values.into_iter().flat_map(|(at, value)| [Md::i32(at as i64), Md::Const(value)]);
    let attachments = &mut function_mut(module, kernel.index).attachments;
    attachments.retain(|(kind, _)| *kind != RECORD);
    attachments.push((Symbol::new(RECORD), Md::tuple(entries.collect::<Vec<_>>())));
    Ok(())
}

fn with_constants(function: &Function, values: &BTreeMap<usize, Const>) -> Function {
    let mut editor = Editor::on_copy_of(function);
    for inst in function.inst_ids() {
        for (position, operand) in function.operands(inst).iter().enumerate() {
            if let Some(value) = operand.as_param().and_then(|it| values.get(&(it as usize))) {
                editor.operands_mut(inst)[position] = editor.constant(value.clone());
            }
        }
    }
    editor.finish()
}

impl Kernel<'_> {
    fn argument_count(&self) -> usize {
        self.function.signature.params().len()
    }

    fn argument_name(&self, position: usize) -> Option<String> {
        let in_ir = || self.function.name_text(self.function.param_names[position]).map(plain);
        self.properties.text("kernel_arg_name", position).or_else(in_ir)
    }

    /// For a note.
    fn describe_arguments(&self) -> String {
        let positions = 0..self.argument_count();
        let names: Option<Vec<String>> =
            positions.map(|it| Some(format!("`{}`", self.argument_name(it)?))).collect();
        let name = self.name();
        match names {
            Some(names) if names.is_empty() => format!("`{name}` has no arguments"),
            Some(names) => format!("the arguments of `{name}` are {}", names.join(", ")),
            None => format!(
                "the input does not name the arguments of `{name}`; their positions are 0 to {}",
                self.argument_count() - 1
            ),
        }
    }
}

impl ArgumentValue {
    pub(super) fn position(&self) -> Option<usize> {
        self.argument.parse().ok()
    }

    pub(super) fn is_about(&self, kernel: &Kernel) -> bool {
        kernel.is_meant_by(&self.kernel) && self.position_in(kernel).is_some()
    }

    fn position_in(&self, kernel: &Kernel) -> Option<usize> {
        let is_meant = |&position: &usize| match self.position() {
            Some(given) => position == given,
            None => kernel.argument_name(position).is_some_and(|name| name == self.argument),
        };
        (0..kernel.argument_count()).find(is_meant)
    }

    pub(super) fn missing_argument(&self, kernels: &[Kernel]) -> Option<Diagnostic> {
        const MAX_NOTES: usize = 4;
        let meant: Vec<&Kernel> =
            kernels.iter().filter(|it| it.is_meant_by(&self.kernel)).collect();
        let argument = &self.argument;
        let error = |message| Diagnostic::error(INVALID_PROMISE, Place::Module, message);
        if self.position().is_some() && self.kernel.is_none() && meant.len() > 1 {
            let message = format!("`--specialize` does not say whose argument {argument} it means");
            let help = format!("name the kernel, as in `{}:{argument}=...`", meant[0].name());
            return Some(error(message).help(help));
        }
        if meant.iter().any(|kernel| self.position_in(kernel).is_some()) {
            return None;
        }
        let message = format!("`--specialize` names the argument `{argument}`, which is not there");
        let mut error = match meant[..] {
            [kernel] => kernel.error(message),
            _ => error(message),
        };
        error.notes.extend(meant.iter().take(MAX_NOTES).map(|kernel| kernel.describe_arguments()));
        Some(error)
    }

    /// A vector takes one number for all lanes, or one for each.
    fn constant(
        &self,
        kernel: &Kernel,
        position: usize,
        target: &Target,
    ) -> Result<Const, Box<Diagnostic>> {
        let ty = kernel.function.signature.params()[position];
        let source_type = kernel.properties.text("kernel_arg_base_type", position);
        let refuse = |why: String| {
            let (argument, name) = (&self.argument, kernel.name());
            Box::new(kernel.error(format!("the argument `{argument}` of `{name}` {why}")))
        };
        let is_handle = source_type.as_deref() == Some("sampler_t");
        if is_handle || !(ty.scalar().is_int() || ty.scalar().is_float()) {
            return Err(refuse("is not a number or a vector, so it cannot be specialised".into()));
        }
        let sign = source_type.as_deref().and_then(Sign::of_type);
        let lane = |text: &str| match ty.scalar().int_width() {
            Some(width) => integer(text.trim(), width, sign),
            None => float(text.trim(), ty.scalar(), target),
        };
        let lanes: Option<Vec<Const>> = self.value.split(',').map(lane).collect();
        match lanes {
            Some(lanes) if lanes.len() == 1 => Ok(Const::splat(ty, lanes[0].clone())),
            Some(lanes) if ty.lanes() == Some(lanes.len() as u32) => {
                Ok(Const::aggregate(ty, lanes))
            }
            _ => {
                let shown = kernel.properties.text("kernel_arg_type", position);
                let shown = shown.unwrap_or_else(|| ty.to_string());
                Err(refuse(format!("has the type `{shown}`, which cannot hold `{}`", self.value)))
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    fn of_type(name: &str) -> Option<Sign> {
        let element = name.split(|letter: char| !letter.is_ascii_alphabetic()).next()?;
        match element {
            "char" | "short" | "int" | "long" => Some(Sign::Signed),
            "uchar" | "ushort" | "uint" | "ulong" | "unsigned" => Some(Sign::Unsigned),
            _ => None,
        }
    }
}

/// A hexadecimal number gives the bits, and so may set the sign.
fn integer(text: &str, width: u32, sign: Option<Sign>) -> Option<Const> {
    if width > 64 {
        return None;
    }
    let text = match text {
        "true" => "1",
        "false" => "0",
        _ => text.trim_end_matches(['u', 'U', 'l', 'L']),
    };
    let magnitude = text.strip_prefix('-').unwrap_or(text);
    let hexadecimal = magnitude.strip_prefix("0x").or_else(|| magnitude.strip_prefix("0X"));
    let (digits, radix) = hexadecimal.map_or((magnitude, 10), |digits| (digits, 16));
    // C would read a leading zero as the mark of an octal number.
    if digits.starts_with('+') || radix == 10 && digits.len() > 1 && digits.starts_with('0') {
        return None;
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let value = if text.starts_with('-') { -magnitude } else { magnitude };
    let count = 1i128 << width;
    let least = if sign == Some(Sign::Unsigned) { 0 } else { -count / 2 };
    let end = if sign == Some(Sign::Signed) && radix == 10 { count / 2 } else { count };
    (least..end).contains(&value).then(|| Const::int(Type::int(width), value as i64))
}

/// `nearest` if it is just what the text says, and else the odd one of the two doubles around that. A
/// second rounding then finds no tie where the text has none.
fn rounded_to_odd(text: &str, nearest: f64) -> f64 {
    /// No double has more significant digits.
    const MAX_DIGITS: usize = 767;
    let bits = nearest.to_bits();
    if !nearest.is_normal() || bits % 2 == 1 {
        return nearest;
    }
    let digits = |number: &str| {
        let mantissa = number.split(['e', 'E']).next().unwrap_or(number);
        mantissa.replace(['+', '-', '.'], "").trim_matches('0').to_owned()
    };
    match digits(text).cmp(&digits(&format!("{nearest:.MAX_DIGITS$e}"))) {
        Ordering::Less => f64::from_bits(bits - 1),
        Ordering::Equal => nearest,
        Ordering::Greater => f64::from_bits(bits + 1),
    }
}

/// The nearest value, as a literal of C would have.
fn float(text: &str, ty: Type, target: &Target) -> Option<Const> {
    let text = if text.ends_with("inf") { text } else { text.strip_suffix('f').unwrap_or(text) };
    let double: f64 = text.parse().ok()?;
    let exact = Const::float(Type::DOUBLE, double.to_bits());
    let value = match ty {
        _ if ty == Type::DOUBLE => exact,
        _ if ty == Type::FLOAT => Const::float(ty, text.parse::<f32>().ok()?.to_bits().into()),
        _ => {
            let sticky = Const::float(Type::DOUBLE, rounded_to_odd(text, double).to_bits());
            fold::fold(Op::Cast(CastOp::FpTrunc), ty, &[&sticky], target)?
        }
    };
    let is_infinite = [f64::INFINITY, f64::NEG_INFINITY].iter().any(|infinity| {
        let infinity = Const::float(Type::DOUBLE, infinity.to_bits());
        value == infinity
            || fold::fold(Op::Cast(CastOp::FpTrunc), ty, &[&infinity], target).as_ref()
                == Some(&value)
    });
    let overflows = is_infinite && text.contains(|letter: char| letter.is_ascii_digit());
    (!overflows).then_some(value)
}
